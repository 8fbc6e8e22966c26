import ast
import json
import subprocess
import tomllib

import pytest
import yaml

FSDP = {"strategy": "fsdp", "micro_batch": 2, "recompute": "full", "cp": 1, "tp": 1, "pp": 1}
LAYOUTS = [
    ("accelerate", FSDP | {"strategy": "hsdp", "shard_group": 8, "cp": 2}),
    ("accelerate", FSDP | {"strategy": "zero2", "offload": "optimizer"}),
    ("trl", FSDP | {"strategy": "zero3", "offload": "all"}),
    ("trl", FSDP | {"strategy": "ddp", "recompute": "none"}),
    ("deepspeed", FSDP | {"strategy": "zero1"}),
    ("axolotl", FSDP | {"offload": "all"}),
    ("automodel", FSDP | {"tp": 2, "pp": 2, "virtual_stages": 1}),
    ("torchtitan", FSDP | {"tp": 2, "pp": 2, "virtual_stages": 4, "recompute": "selective"}),
    ("torchtitan", FSDP | {"strategy": "hsdp", "shard_group": 8, "cp": 2}),
    ("megatron", FSDP | {"strategy": "zero1", "tp": 2, "pp": 2, "virtual_stages": 4, "cp": 2, "cp_kind": "ulysses"}),
    ("lightning", FSDP),
    ("unsloth", FSDP | {"strategy": "ddp"}),
]
NASTY = "a b'\"$(touch pwned)`touch pwned`: #日本\\"


@pytest.fixture
def export(meshplan, job_file, tmp_path):
    def export(*options, layout=None, status=0):
        job = {"model": "llama-3.1-8b", "training": {"global_batch": 64, "steps": 100}, "layout": layout or {}}
        job["cluster"] = {"node": "p5.48xlarge", "nodes": 2}
        if (layout or {}).get("strategy") == "ddp":
            job["training"]["method"] = "lora"
        done = meshplan.run("export", job_file(job), "-o", "out", "--json", *options, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if status == 0 else done.stderr

    return export


@pytest.mark.parametrize(("target", "layout"), LAYOUTS)
@pytest.mark.parametrize("with_our_variables", [True, False])
def test_export_then_import_gives_the_same_layout(
    meshplan, export, job_file, tmp_path, target, layout, with_our_variables
):
    planned = export("--to", target, layout=layout)["predicted"]["job"]
    if not with_our_variables:
        if target in ("lightning", "unsloth", "torchtitan"):
            pytest.skip("its settings are Python, which is not read")
        script = tmp_path / "out/launch.sh"
        script.write_text("".join(line for line in script.read_text().splitlines(True) if "MESHPLAN_" not in line))
    job = meshplan.json("import", "out", "--model=llama-3.1-8b", "--seq-len=2048", cwd=tmp_path)["job"]
    again = meshplan.json("estimate", job_file(job))["job"]
    assert again["layout"] == planned["layout"]
    for key in ("framework", "global_batch", "precision", "method"):
        assert again["training"][key] == planned["training"][key]


def test_every_target_writes_files_that_parse_and_keep_text_as_text(meshplan, export, tmp_path):
    parsers = {".json": json.loads, ".yaml": yaml.safe_load, ".toml": tomllib.loads, ".py": ast.parse}
    for target in meshplan.json("list", "targets")["targets"]:
        options = ["--to", target["name"], "--nodes=1", "--force", "--model=llama-3.2-1b"]
        options += ["--task=grpo"] if target["name"] == "verl" else []
        options += ["--node=v5p-8"] if target["name"] == "maxtext" else []
        options += [f"{flag}={NASTY}" for flag in ("--reward", "--script", "--data", "--pretrained", "--image")]
        files = [tmp_path / name for name in export(*options)["files"]]
        assert any(target["written_for"].split(" and ")[0] in file.read_text() for file in files), target["name"]
        for file in files:
            if file.suffix in parsers:
                parsed = repr(parsers[file.suffix](file.read_text()))
                assert file.suffix == ".py" or "pwned" not in parsed or "日本" in parsed
            elif file.suffix != ".txt":
                subprocess.run(["bash", "-n", file], check=True)


def test_a_script_gets_its_name_and_arguments_unchanged(export, tmp_path):
    export("--to=torchrun", "--nodes=1", "--script", NASTY, "--", NASTY)
    (tmp_path / "torchrun").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "torchrun").chmod(0o755)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    done = subprocess.run(["bash", tmp_path / "out/launch.sh"], env=env, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-2:] == [NASTY, NASTY]
    assert not (tmp_path / "pwned").exists()


def test_nothing_is_overwritten_without_force(export, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/launch.sh").write_text("mine")
    assert "--force" in export("--to=trl", status=2)
    assert [(file.name, file.read_text()) for file in (tmp_path / "out").iterdir()] == [("launch.sh", "mine")]
    assert "out/job.sbatch" in export("--to=trl", "--to=slurm", "--force")["files"]


def test_what_a_target_cannot_run_is_refused_with_those_that_can(export):
    message = export("--to=databricks-notebook", status=2)
    assert "one node" in message
    assert "slurm" in message
    message = export("--to=deepspeed", layout={"strategy": "zero3", "pp": 2}, status=2)
    assert "refuses ZeRO-2 and ZeRO-3" in message
    assert "megatron" in export("--to=trl", layout={"strategy": "zero1", "tp": 2}, status=2)


def test_an_open_layout_keeps_to_the_target(export):
    assert export("--to=deepspeed")["predicted"]["job"]["layout"]["strategy"].startswith("zero")
    assert "Nothing fits" in export("--to=tf-distribute", status=1)


RELAXATIONS = [("gradient_compression", 8), ("local_steps", 4), ("parameter_servers", 2), ("async_pipeline", True)]


@pytest.mark.parametrize(("key", "value"), RELAXATIONS)
def test_a_relaxation_that_a_trainer_lacks_is_noted_and_not_forecast(export, tmp_path, key, value):
    options = ["--to=megatron", "--force", "--model=llama-3.2-1b", "--set=training.method=full"]
    layout = FSDP | {"strategy": "ddp", "pp": 2, "schedule": "1f1b"}
    plain = export(*options, layout=layout)
    script = (tmp_path / "out/launch.sh").read_text()
    relaxed = export(*options, f"--set=training.{key}={value}", layout=layout)
    assert (tmp_path / "out/launch.sh").read_text() == script
    assert relaxed["predicted"] == plain["predicted"]
    assert f"training.{key}" in relaxed["notes"][0]
    assert relaxed["notes"][1:] == plain["notes"]


@pytest.mark.parametrize(("key", "value"), RELAXATIONS)
def test_a_plain_script_is_told_of_a_relaxation(meshplan, export, tmp_path, key, value):
    options = ["--to=torchrun", "--framework=megatron-legacy", "--model=gpt2", "--seq-len=128"]
    layout = FSDP | {"strategy": "ddp", "pp": 2, "schedule": "1f1b"}
    result = export(*options, "--set=training.method=full", f"--set=training.{key}={value}", layout=layout)
    assert result["predicted"]["job"]["training"][key] == value
    assert any(note.startswith("The forecast needs") and "EFA" not in note for note in result["notes"])
    assert meshplan.json("import", "out", cwd=tmp_path)["job"]["training"][key] == value


def test_a_job_that_fitted_only_with_parameter_servers_is_exported_with_a_warning(export):
    # Weights, gradients, buckets and two moments in bf16 take 10 bytes for each of 8B parameters; the servers take 4.
    options = ["--to=pytorch", "--set=training.method=full", "--seq-len=128", "--set=training.precision=bf16"]
    layout = FSDP | {"strategy": "ddp", "micro_batch": 1}
    assert "Nothing fits" in export(*options, layout=layout, status=1)
    notes = export(*options, "--set=training.parameter_servers=2", layout=layout)["notes"]
    assert "training.parameter_servers" in notes[0]
    assert "Nothing fits" in notes[1]
