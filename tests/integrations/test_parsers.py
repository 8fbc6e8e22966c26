"""Targets that need a GPU or a cloud, read by the tool's own parser. parsers.py prints what each understood."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def parsed(meshplan, root, tmp_path):
    def parsed(target, *settings, tools="parsers"):
        words = ["--model=llama-3.1-8b", "--node=p5.48xlarge", "--nodes=2", "--tokens=1B", "--data=c4", "--image=i"]
        words += [f"--set={each}" for each in ("layout.micro_batch=2", *settings)]
        meshplan.json("export", *words, "--to", target, cwd=tmp_path)
        command = [root / f".deps/{tools}/bin/python", root / "tests/integrations/parsers.py", target]
        quiet = {
            "TORCH_CUDA_ARCH_LIST": "9.0",
            "HOME": str(tmp_path),
            "SKYPILOT_DISABLE_USAGE_COLLECTION": "1",
            "AXOLOTL_DO_NOT_TRACK": "1",
        }
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | quiet, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return json.loads((tmp_path / "understood.json").read_text())

    return parsed


def test_axolotl(parsed):
    seen = parsed("axolotl", "layout.strategy=fsdp", "layout.cp=1", "training.method=lora", "layout.recompute=full")
    assert seen == {"micro_batch": 2, "accumulation": 4, "adapter": "lora", "fsdp": 2, "unknown": []}


def test_automodel(parsed):
    assert parsed("automodel", "layout.tp=2", "layout.pp=1", "layout.cp=1") == {"batch": [2, 128], "tp": 2, "dp": 8}


@pytest.mark.parametrize("task", ["dpo", "reward", "grpo"])
def test_axolotl_with_other_tasks(parsed, task):
    engine = ["training.rollout.engine=colocate"] if task == "grpo" else []
    assert parsed("axolotl", f"training.task={task}", "training.method=lora", *engine)["unknown"] == []


@pytest.mark.parametrize(("cp", "dp"), [(1, 4), (2, 2)])
def test_torchtitan(parsed, cp, dp):
    settings = ["layout.tp=2", "layout.pp=2", f"layout.cp={cp}", "layout.virtual_stages=2", "layout.strategy=fsdp"]
    seen = parsed("torchtitan", *settings, tools="torchtitan")
    assert [seen[key] for key in ("tp", "pp", "dp", "batch")] == [2, 2, dp, 128]


@pytest.mark.parametrize(
    ("schedule", "theirs"),
    [("zero-bubble", "InterleavedZeroBubble"), ("zbv", "ZBVZeroBubble"), ("dualpipev", "DualPipeV")],
)
def test_torchtitan_with_a_split_backward_and_uneven_chunks(parsed, schedule, theirs):
    settings = [
        f"layout.schedule={schedule}",
        "layout.pp=2",
        "layout.stage_layers=[9,9,9,5]",
        "layout.virtual_stages=2",
    ]
    seen = parsed("torchtitan", *settings, "training.seq_len=512", tools="torchtitan")
    # The ends also hold the embedding, and the norm and the head.
    assert (seen["schedule"], seen["chunks"]) == (f"Schedule{theirs}", [10, 9, 9, 7])


def test_verl(parsed):
    assert parsed("verl", "training.task=grpo", "training.rollout.engine=colocate") == {"batch": 128, "nodes": 2}


def test_megatron(parsed):
    assert parsed("megatron", "layout.tp=2", "layout.pp=4") == {"tp": 2, "pp": 4, "layers": 32, "groups": 8}


def test_skypilot(parsed):
    assert parsed("skypilot") == {"nodes": 2, "instance": "p5.48xlarge"}


def test_kubeflow(parsed):
    assert parsed("kubeflow") == {"nodes": 2, "gpus": 8, "whole": True}


@pytest.mark.parametrize(
    ("words", "axes"),
    [
        (["--model=llama-3.1-8b", "--gpu=tpu-v6e", "--gpus=16"], {"fsdp": 16}),
        (["--model=llama-3.2-1b", "--gpu=tpu7x", "--gpus=8", "--set=layout.tp=2"], {"fsdp": 8, "tensor": 2}),
        (["--model=qwen3-30b-a3b", "--gpu=tpu-v5p", "--gpus=16", "--set=layout.ep=4"], {"fsdp": 4, "expert": 4}),
    ],
)
def test_maxtext(meshplan, root, tmp_path, words, axes):
    python = root / ".deps/maxtext/bin/python"
    if not python.exists():
        pytest.skip("MaxText needs Python 3.12, which tools/install did not find")
    pins = [f"--set=layout.{each}" for each in ("strategy=fsdp", "cp=1", "tp=1", "ep=1")]
    meshplan.json("export", *pins, *words, "--tokens=1B", "--data=allenai/c4", "--to=maxtext", cwd=tmp_path)
    devices = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=16"}
    command = [python, root / "tests/integrations/maxtext_parser.py"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | devices, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]
    assert json.loads((tmp_path / "understood.json").read_text()) == {"batch": 128, "axes": axes}
