import json
import os
import subprocess

import pytest


def test_the_loss_falls_on_text(meshplan, tiny, root, tmp_path):
    options = ["--data", root / "README.md", "--steps=40", "--lr=3e-3", "-o", tmp_path / "report.json"]
    done = meshplan.run("run", tiny, "--gpus=2", "--device=cpu", *options, "--trace", tmp_path / "trace.json")
    assert done.returncode == 0, done.stderr
    assert "on 2 CPU processes, not on GPUs" in done.stdout
    assert "step 40 of 40 · loss" in done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    measured = report["measured"]
    assert report["device"] == "cpu"
    assert measured["losses"][-1] < measured["losses"][0] - 1.5
    assert sum(measured["time"].values()) == pytest.approx(measured["step_seconds"])
    spans = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert {"forward", "backward", "optimizer", "data_parallel"} <= {span["cat"] for span in spans}


def test_another_framework_and_other_hardware_are_noted(meshplan, tiny):
    report = meshplan.json("run", tiny, "--framework=megatron", "--node=g5.xlarge", "--device=cpu", "--steps=1")
    job = report["predicted"]["job"]
    assert (job["training"]["framework"], job["cluster"]["node"]) == ("meshplan", "local")
    assert "The job names megatron" in report["notes"][0]
    assert "for this machine instead" in report["notes"][1]


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("training.precision=fp8", "'fp8' can be planned but not run"),
        ("training.method=qlora", "'qlora' can be planned but not run"),
        ("training.optimizer=lion", "'lion' can be planned but not run"),
        ("model.sliding_window=16", "cannot train a sliding window"),
        ("model.positions=alibi", "cannot train ALiBi"),
        ("cluster={node: local, nodes: 2}", "needs a launcher"),
    ],
)
def test_what_cannot_run_is_refused_by_name(meshplan, tiny, setting, named):
    done = meshplan.run("run", tiny, "--device=cpu", "--set", setting)
    assert done.returncode == 2
    assert named in done.stderr


@pytest.mark.parametrize("layout", ["{strategy: fsdp, tp: 1, pp: 1}", "{strategy: zero1, tp: 4, pp: 2, ep: 8}"])
def test_a_rehearsal_checks_one_rank_of_512(meshplan, tiny, layout):
    model = "model={layers: 4, hidden: 256, heads: 8, ffn: 512, vocab: 2048, experts: 8, experts_per_token: 2}"
    job = [tiny, "--node=dgx-h100", "--nodes=64", "--seq-len=256", "--global-batch=512", "--set", model]
    report = meshplan.json("run", *job, f"--set=layout={layout}", "--rehearse", "--device=cpu", "--steps=2")
    predicted, measured = report["predicted"], report["measured"]
    assert predicted["job"]["cluster"]["gpus"] == 512
    assert measured["peak_allocated_gib"] == pytest.approx(predicted["memory"]["peak_allocated_gib"], rel=0.1)
    assert measured["losses"] == []
    assert "data_parallel" in report["rehearsal"]["simulated_parts"]
    assert "forward" not in report["rehearsal"]["simulated_parts"]
    assert any("time does not" in note for note in report["notes"])
    if predicted["job"]["layout"]["pp"] == 1:
        assert measured["time"]["data_parallel"] == predicted["time"]["data_parallel"]


@pytest.fixture
def gpus(tmp_path):
    """A stand-in for nvidia-smi on a machine with four cards, whose first has the given links to the others."""

    def environment(name, links):
        cards = "".join(f"{i}, GPU-{i}abc, {name}, 81920\\n" for i in range(4))
        matrix = "\\tGPU0\\tGPU1\\tGPU2\\tGPU3\\tCPU Affinity\\nGPU0\\t X \\t" + "\\t".join(links) + "\\t0-23\\n"
        script = tmp_path / "nvidia-smi"
        script.write_text(f'#!/bin/sh\nif [ "$1" = topo ]; then printf "{matrix}"; else printf "{cards}"; fi\n')
        script.chmod(0o755)
        return {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "0,1,2,3"}

    return environment


@pytest.mark.parametrize(
    ("name", "links", "expected"),
    [
        ("NVIDIA A100-SXM4-80GB", ["NV12"] * 3, {"kind": "nvswitch", "gb_s": 300}),
        ("NVIDIA A100 80GB PCIe", ["NV12", "SYS", "SYS"], {"kind": "nvlink", "gb_s": 300, "island": 2}),
        ("NVIDIA A10G", ["PHB"] * 3, {"kind": "pcie", "gb_s": 32}),
    ],
)
def test_local_finds_the_gpus_and_their_links(meshplan, gpus, name, links, expected):
    cluster = meshplan.json("estimate", "--model=gpt2", "--node=local", env=gpus(name, links))["job"]["cluster"]
    assert (cluster["gpus"], cluster["gpu_memory_gib"]) == (4, 80)
    assert cluster["intra_node"].items() >= expected.items()


def test_local_keeps_to_visible_and_known_gpus(meshplan, gpus):
    job = ["estimate", "--model=gpt2", "--node=local"]
    two = gpus("NVIDIA A10G", ["PHB"] * 3) | {"CUDA_VISIBLE_DEVICES": "3,GPU-1a"}
    assert meshplan.json(*job, env=two)["job"]["cluster"]["gpus"] == 2
    assert "has 2 GPUs, and the job wants 4" in meshplan.run(*job, "--gpus=4", env=two).stderr
    assert "no profile describes: NVIDIA X9" in meshplan.run(*job, env=gpus("NVIDIA X9", ["PHB"] * 3)).stderr


def test_the_worker_has_nccl_and_starts_without_a_driver(meshplan, gpus, tiny):
    worker = meshplan.path.with_name("meshplan-worker")
    version = subprocess.run([worker, "--version"], capture_output=True, text=True, check=True).stdout
    if "NCCL" not in version:
        assert not os.environ.get("CI"), "CI must build the CUDA path"
        pytest.skip("this worker was built without CUDA")
    if os.access("/dev/nvidiactl", os.F_OK):
        pytest.skip("this machine has a driver")
    done = meshplan.run("run", tiny, "--gpus=1", env=gpus("NVIDIA A10G", ["PHB"] * 3))
    assert done.returncode == 1
    assert "rank 0 failed: CUDA finds no GPU" in done.stderr
