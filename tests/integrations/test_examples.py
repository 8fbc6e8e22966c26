"""`import` over the example folders of four tools. MESHPLAN_CHECKOUTS names a folder with a checkout of each."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import example_oracle
import pytest

GPUS = 8


def commands_in_docstrings(root, folder):
    for script in sorted([*root.glob("examples/scripts/*.py"), *root.glob("trl/scripts/*.py")]):
        commands = re.findall(
            r"^\s*((?:\w+=\S+ )*(?:python|accelerate launch) (?:.*\\\n)*.*)", script.read_text(), re.M
        )
        for index, command in enumerate(each for each in commands if "--model_name_or_path" in each):
            (folder / f"{script.stem}-{index}.sh").write_text(command)
    return sorted(folder.glob("*.sh"))


def tally_of(meshplan, tmp_path, tool):
    root = Path(os.environ["MESHPLAN_CHECKOUTS"], tool)
    files = commands_in_docstrings(root, tmp_path) if tool == "trl" else sorted(root.glob("examples/**/*.*"))
    tally, wrong = Counter(), []
    for file in files:
        expected = getattr(example_oracle, tool)(file, root, tmp_path, GPUS)
        if expected is None:
            continue
        done = meshplan.run("import", file, "--json", *([] if tool == "swift" else [f"--gpus={GPUS}"]), cwd=root)
        if done.returncode != 0:
            tally["refused"] += 1
            print(done.stderr.strip())
            continue
        result = json.loads(done.stdout)
        training, layout = result["job"]["training"], result["job"]["layout"]
        seen = {
            "method": training.get("method", "full"),
            "task": training.get("task", "sft"),
            "batch": training.get("global_batch"),
            "strategy": layout.get("strategy"),
        }
        said = " ".join(result["not_understood"] + result["missing"])
        hints = {
            "method": "_type|training.method",
            "task": "training.task",
            "batch": "global_batch",
            "strategy": "strategy",
        }
        differing = [key for key in seen if seen[key] != expected[key]]
        if differing:
            print("meshplan:", file, {key: (seen[key], expected[key]) for key in differing})
        tally["flagged" if differing else "read"] += 1
        wrong += [(str(file), key, seen[key], expected[key]) for key in differing if not re.search(hints[key], said)]
    print(tool, dict(tally))
    return tally, wrong


def test_nine_examples_in_ten_are_read_and_none_is_silently_misread(meshplan, tmp_path):
    if "MESHPLAN_CHECKOUTS" not in os.environ:
        pytest.skip("the tools' wheels have no examples; MESHPLAN_CHECKOUTS names a folder of their checkouts")
    results = [tally_of(meshplan, tmp_path, tool) for tool in ("trl", "axolotl", "llamafactory", "swift")]
    assert not [each for _, wrong in results for each in wrong], "\n".join(
        str(e) for _, wrong in results for e in wrong
    )
    tally = sum((tally for tally, _ in results), Counter())
    assert tally["read"] >= 0.9 * tally.total()
