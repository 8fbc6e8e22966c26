import json
import re
import subprocess

import jsonschema
import pytest
import yaml


def test_the_version_is_the_projects(meshplan, root):
    version = re.search(r"meshplan VERSION (\S+)", (root / "CMakeLists.txt").read_text())[1]
    assert meshplan.run("--version").stdout == f"meshplan {version}\n"


def test_the_doctor_finds_the_worker_or_says_how_to_get_it(meshplan):
    assert "LibTorch 2.11" in meshplan.json("doctor")["worker"]["detail"]
    missing = meshplan.json("doctor", env={"MESHPLAN_WORKER": "/absent", "PATH": "", "CUDA_VISIBLE_DEVICES": ""})
    assert [missing[name]["present"] for name in ("planner", "worker", "torch", "gpus")] == [True, False, False, False]
    assert "pip install torch==2.11.0" in missing["torch"]["advice"]


@pytest.mark.parametrize(
    ("words", "offered"),
    [("pl", "plan"), ("plan --seq", "--seq-len"), ("export --to ax", "axolotl"), ("list g", "gpus")],
)
def test_bash_completes(meshplan, words, offered):
    ask = f'COMP_WORDS=(meshplan {words}); COMP_CWORD={len(words.split())}; _meshplan; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(
        ["bash", "-c", meshplan.run("completion", "bash").stdout + ask], text=True
    ).split() == [offered]


def test_the_schema_takes_the_examples_and_what_they_resolve_to(meshplan, root):
    schema = jsonschema.Draft7Validator(meshplan.json("schema"))
    schema.check_schema(schema.schema)
    for path in [*root.glob("examples/*.yaml"), *root.glob("examples/workloads/*.yaml")]:
        schema.validate(yaml.safe_load(path.read_text()))
        if result := meshplan.run("estimate", path, "--json").stdout:
            schema.validate(json.loads(result)["job"])
    assert not schema.is_valid({"model": "gpt2", "layout": {"strategy": "zero4"}})
    assert not schema.is_valid({"model": "gpt2", "layuot": {}})


def test_the_schema_has_the_readers_keys(meshplan):
    sections = meshplan.json("schema")["properties"]
    for name in ("training", "cluster", "layout", "goal", "run"):
        keys = set(sections[name]["properties"])
        listed = meshplan.run("estimate", "--model=gpt2", f"--set={name}.qqqqqqqqqqqq=1").stderr.rpartition(" Use ")[2]
        assert keys == set(re.findall(r"\w+", listed)) - {"or"}
