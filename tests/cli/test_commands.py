import collections
import itertools
import json
import math
import os
import pty
import shlex
import shutil
import subprocess

import pytest

SHAPE = {"layers": 4, "hidden": 512, "heads": 8, "ffn": 2048, "vocab": 1000}
JOBS = [
    {"model": "gpt2"},
    {
        "model": SHAPE | {"name": 'a "b" 日本', "experts": 4, "experts_per_token": 2},
        "training": {"lora": {"rank": 4, "targets": ["q", "v"]}, "samples": "1M", "epochs": 2.5},
        "cluster": {"gpu": "a10g", "gpus": 4, "gpus_per_node": 2, "usd_per_node_hour": 1.1},
        "layout": {"strategy": "hsdp", "ep": 2},
        "goal": {"deadline": "1m", "budget_usd": 1},
    },
    {
        "model": SHAPE | {"kind": "encoder", "positions": "learned"},
        "training": {"tokens": 1.5e9, "framework": "megatron"},
        "cluster": {"node": "gpu_8x_h100_sxm5", "nodes": 2, "network": {"measured_all_reduce_gb_s": 2.2}},
        "layout": {"tp": 2, "pp": 2, "schedule": "interleaved"},
    },
    {"model": "qwen3-8b", "training": {"steps": 10}, "cluster": {"node": "g5.12xlarge", "spot": True}},
]


@pytest.mark.parametrize("job", JOBS)
def test_the_resolved_job_gives_the_same_result(meshplan, job_file, job):
    result = meshplan.json("estimate", job_file(job))
    assert meshplan.json("estimate", job_file(result["job"])) == result
    assert sum(result["time"].values()) == pytest.approx(result["step_seconds"])
    memory = result["memory"]
    assert sum(memory["at_peak"].values()) == pytest.approx(memory["peak_allocated_gib"])
    assert memory["peak_allocated_gib"] <= memory["peak_reserved_gib"] <= memory["peak_device_gib"]
    assert result["step_seconds_range"][0] < result["step_seconds"] < result["step_seconds_range"][1]


def test_an_8b_model_needs_sharding(meshplan, job_file, root):
    result = meshplan.json("plan", root / "examples/llama-8b.yaml")
    best = result["plans"][0]
    assert best["job"]["layout"]["strategy"] in ("fsdp", "hsdp", "zero3")
    assert [(each["family"], each["limit"]) for each in result["rejected"]] == [("ddp", "gpu-memory"), ("3d", None)]
    assert result["search"]["gap"] == 0
    hours = math.ceil(2e9 / (128 * 8192)) * best["step_seconds"] / 3600
    assert best["run"]["training_hours"] == pytest.approx(hours)
    assert best["run"]["usd"] == pytest.approx(best["run"]["hours"] * 2 * 55.04)
    for plan in result["plans"]:
        assert meshplan.json("estimate", job_file(plan["job"])) == plan


@pytest.mark.parametrize(("example", "family"), [("lora-qwen-3b", "ddp"), ("llama-405b", "3d")])
def test_examples_get_their_family(meshplan, root, example, family):
    assert meshplan.json("plan", root / f"examples/{example}.yaml")["plans"][0]["family"] == family


def test_the_suggested_command_shows_the_recommendation(meshplan, root, tmp_path):
    folder = shutil.copytree(root / "examples", tmp_path / "it's here")
    job = folder / "own-model-and-node.yaml"
    words = shlex.split(meshplan.run("plan", job).stdout.splitlines()[-2])
    assert words[:3] == ["In", "detail:", "meshplan"]
    assert meshplan.json(*words[3:]) == meshplan.json("plan", job)["plans"][0]


@pytest.mark.parametrize("folder", ["a #b", "a: b", "[a], {b}"])
def test_a_path_is_never_read_as_yaml(meshplan, root, tmp_path, folder):
    (tmp_path / folder).mkdir()
    job = ["--model", "gpt2", "--node", "g5.xlarge", "--nodes", 2, "--framework"]
    original = root / "model/profiles/frameworks/torchtitan.yaml"
    result = meshplan.json("plan", *job, shutil.copy(original, tmp_path / folder))
    assert result["on_one_node"]["step_seconds"] == meshplan.json("plan", *job, original)["on_one_node"]["step_seconds"]


def test_when_nothing_fits_every_remedy_does(meshplan):
    job = ["--model", "llama-3.1-70b", "--gpu", "a100-sxm-80gb", "--gpus", 4]
    result = meshplan.json("plan", *job, status=1)
    assert result["plans"] == []
    reasons = [each["reason"] for each in result["rejected"] if each["family"] != "3d"]
    assert all("too much" in reason or "more than" in reason for reason in reasons)
    changes = " ".join(each["change"] for each in result["remedies"])
    assert all(word in changes for word in ("LoRA", "Offload", "nodes"))
    for remedy in result["remedies"]:
        best = meshplan.json("plan", *job, *(f"--set={each}" for each in remedy["set"]))["plans"][0]
        assert (best["step_seconds"], best["tight"]) == (remedy["step_seconds"], False)


def test_a_shorter_sequence_is_offered_where_activations_overflow(meshplan):
    job = [
        "--model",
        "llama-3.2-1b",
        "--node",
        "g5.xlarge",
        "--nodes=1",
        "--seq-len",
        "128k",
        "--set",
        "training.method=lora",
    ]
    remedies = meshplan.json("plan", *job, status=1)["remedies"]
    assert any(each["change"].startswith("Sequences of") for each in remedies)


def test_estimate_answers_what_does_not_fit_or_its_framework_refuses(meshplan):
    result = meshplan.json("estimate", "--model", "llama-3.1-70b", "--set", "layout.pp=2")
    assert (result["fits"], result["limit"]) == (False, "gpu-memory")
    assert "transformers has no pipeline parallelism" in result["notes"][0]


def test_a_node_without_a_price_is_not_free(meshplan):
    result = meshplan.json("estimate", "--model", "gpt2", "--node", "dgx-h100", "--tokens", "1B")
    assert "usd" not in result["run"]
    assert any("usd_per_node_hour" in note for note in result["notes"])


def test_a_users_profiles_need_no_rebuild(meshplan, root, tmp_path):
    (tmp_path / "gpus").mkdir()
    (tmp_path / "nodes").mkdir()
    gpu = (root / "hwprofiles/data/gpus/h100-sxm.yaml").read_text().replace("81559", "102400")
    (tmp_path / "gpus/big.yaml").write_text(gpu)
    (tmp_path / "nodes/mine.yaml").write_text("gpu: big\ngpus: 2\n")
    env = {"MESHPLAN_PROFILES": str(tmp_path)}
    assert meshplan.json("estimate", "--model", "gpt2", "--node", "mine", env=env)["memory"]["capacity_gib"] == 100
    assert "mine" in [node["name"] for node in meshplan.json("list", "nodes", env=env)["nodes"]]


def test_the_trace_is_the_step(meshplan, tmp_path):
    layout = "layout={tp: 2, pp: 2, strategy: zero1}"
    job = ["--model", "gpt2", "--framework", "megatron", "--global-batch", 8, "--set", layout]
    result = meshplan.json("estimate", *job, "--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    lanes = collections.defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            lanes[event["pid"], event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
    for spans in lanes.values():
        assert all(a[1] <= b[0] + 1e-6 for a, b in itertools.pairwise(sorted(spans)))
    assert max(end for spans in lanes.values() for _, end in spans) == pytest.approx(result["step_seconds"] * 1e6)
    names = {event["args"]["name"] for event in events if event["ph"] == "M"}
    assert names >= {"stage 0", "stage 1", "compute", "tensor", "data", "next-stage"}


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals(meshplan, no_color, coloured):
    assert "\x1b" not in meshplan.run("list", "frameworks").stdout
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([meshplan.path, "list", "frameworks"], stdout=theirs, env=env, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured


@pytest.mark.parametrize(
    "command", ["", "plan", "estimate", "scale", "compare", "sweep", "list", "calibrate", "validate", "export"]
)
def test_help_has_examples(meshplan, command):
    done = meshplan.run(*command.split(), "--help")
    assert done.returncode == 0
    assert "Examples:\n  meshplan " in done.stdout


def test_a_trace_that_cannot_be_written_is_an_error(meshplan, tmp_path):
    done = meshplan.run("estimate", "--model", "gpt2", "--trace", tmp_path / "absent" / "trace.json")
    assert done.returncode == 2
    assert "cannot be written" in done.stderr
