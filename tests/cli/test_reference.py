"""Against PyTorch's counts, the hardware tables and the measured runs of the reference data."""

import csv
import json
import subprocess
import sys

import pytest

# These are a little above the figures in docs/accuracy.md, which are over all studies, so that a slip shows.
WORST_SCORE = {"time": 9.3, "memory": 4.3, "regret": 12, "missed_oom": 11.5, "false_oom": 4, "refused": 0}
WORST_SCORE |= {"safe_oom": 5.7, "unsafe_ran": 15}


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(("prefix", "least"), [("", 55), ("more-", 23)])
def test_counts_equal_pytorchs(meshplan, reference, prefix, least):
    models = rows(reference / f"models/{prefix}parameters.csv")
    assert len(models) >= least
    wrong = []
    for row in models:
        config = reference / f"models/{prefix}configs/{row['slug']}.json"
        for model in [row["slug"], config] if row["model_type"] else [row["slug"]]:
            method = "lora" if row["lora_r16_trainable"] else "full"
            result = meshplan.json("estimate", "--model", model, "--set", f"training.method={method}")
            counted = (result["parameters"], result["trainable_parameters"])
            expected = (int(row["total_parameters"]), int(row["lora_r16_trainable"] or row["total_parameters"]))
            if counted != expected:
                wrong.append((model, counted, expected))
    assert wrong == []


def test_flops_equal_pytorchs(meshplan, reference):
    expected = {row["slug"]: row for row in rows(reference / "models/flops.csv")}
    counted = {}
    for slug, row in expected.items():
        eager = ["--seq-len", row["seq_len"] or 1, "--set", "training.attention=eager"]
        counted[slug] = meshplan.json("estimate", "--model", slug, *eager)["flops_per_sample"]
    flops = {slug: int(row["forward_backward_flops"]) for slug, row in expected.items()}
    assert counted == pytest.approx(flops, rel=0.001)


def test_every_gpu_and_node_has_a_profile(meshplan, reference):
    gpus = {gpu["name"] for gpu in meshplan.json("list", "gpus")["gpus"]}
    assert gpus >= {row["gpu"] for row in rows(reference / "hardware/gpus.csv")}
    nodes = {node["name"]: node["gpus"] for node in meshplan.json("list", "nodes")["nodes"]}
    assert (
        nodes.items() >= {row["instance"]: int(row["gpus"]) for row in rows(reference / "hardware/nodes.csv")}.items()
    )


def test_accuracy_holds(meshplan, reference):
    runs = sorted(reference.glob("*runs/*.jsonl"))
    command = [sys.executable, "-B", reference / "score.py", "--trust", meshplan.path, *runs]
    score = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])
    assert 72 <= score.pop("in_range") <= 90
    assert {name: value for name, value in score.items() if value > WORST_SCORE[name]} == {}
