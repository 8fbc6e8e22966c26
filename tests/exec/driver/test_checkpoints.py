"""Runs that survive: checkpoints, another layout, and a node that leaves."""

import json
import os
import shutil
import signal
import socket
import sys
import time

import pytest
from safetensors import safe_open

PLAIN = {"strategy": "ddp", "tp": 1, "pp": 1, "cp": 1, "ep": 1, "micro_batch": 1, "recompute": "none"}
DECODER = {"layers": 2, "hidden": 32, "heads": 4, "kv_heads": 2, "ffn": 48, "vocab": 101, "tied_embeddings": True}
MOE = DECODER | {"experts": 4, "experts_per_token": 2, "expert_ffn": 32, "bias": True}
DLRM = {"kind": "dlrm", "rows": [91, 3, 80], "dim": 8, "lookups": 2, "bottom": [13, 8], "top": [16, 1]}


@pytest.fixture
def run(meshplan, job_file, tmp_path):
    def run(steps, gpus=1, layout=None, model=DECODER, folder=tmp_path / "saved", job=None, status=0, **options):
        training = {"global_batch": 8, "precision": "fp32"} | ({} if model is DLRM else {"seq_len": 16})
        whole = {"model": model, "cluster": {"gpus": gpus}, "layout": PLAIN | (layout or {})} | (job or {})
        whole["training"] = training | whole.get("training", {})
        words = [f"--steps={steps}", "--lr=0.01", "--device=cpu", "--json", *["--checkpoint", folder] * bool(folder)]
        done = meshplan.run("run", job_file(whole), *words, **options)
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    return run


@pytest.mark.parametrize(
    ("model", "job", "first", "second"),
    [
        (DECODER, {}, (4, {"strategy": "fsdp", "tp": 2}), (2, {"pp": 2, "virtual_stages": 1})),
        (DECODER, {"run": {"checkpoint": "async"}}, (2, {"pp": 2, "virtual_stages": 1}), (2, {"strategy": "zero1"})),
        (DECODER, {"training": {"method": "lora"}}, (2, {"strategy": "zero2", "offload": "optimizer"}), (2, {"tp": 2})),
        (MOE, {}, (2, {"ep": 2}), (2, {"strategy": "zero3"})),
        (DLRM, {}, (2, {"tables": "row"}), (2, {"tables": "table"})),
    ],
)
def test_a_run_resumes_under_another_layout_with_the_unbroken_losses(run, model, job, first, second):
    unbroken = run(5, *second, model, folder=None, job=job)["measured"]["losses"]
    assert run(2, *first, model, job=job)["resumed_from"] == 0
    resumed = run(5, *second, model, job=job)
    assert resumed["resumed_from"] == 2
    assert resumed["measured"]["losses"] == pytest.approx(unbroken[2:], abs=1e-4)


def test_a_stored_checkpoint_of_format_1_resumes(run, root, tmp_path):
    shutil.copytree(root / "tests/exec/driver/stored", tmp_path / "saved")
    model = {"kind": "decoder", "layers": 1, "hidden": 8, "heads": 1, "ffn": 8, "vocab": 16}
    unbroken = run(4, model=model, folder=None)["measured"]["losses"]
    assert run(4, model=model)["measured"]["losses"] == pytest.approx(unbroken[2:], abs=1e-4)


def test_the_times_are_reported_and_calibrate_takes_them(meshplan, run, job_file, tmp_path):
    run(2)
    report = run(4)
    measured = report["measured"]
    # A weight and two moments take 12 bytes.
    with safe_open(tmp_path / "saved/step-00000004/rank-0.safetensors", "pt") as saved:
        held = sum(saved.get_tensor(name).nbytes for name in saved.keys())  # noqa: SIM118
    assert held == 12 * report["predicted"]["parameters"]
    assert measured["restart_seconds"] > measured["load_seconds"] > 0
    meshplan.json("calibrate", job_file(report, "report.json"), "-o", tmp_path / "node.yaml")
    lines = dict(line.split(": ", 1) for line in (tmp_path / "node.yaml").read_text().splitlines() if ": " in line)
    rate = measured["checkpoint_gib"] * 2**30 / 1e9 / measured["save_seconds"]
    assert float(lines["storage_gb_s"]) == pytest.approx(rate, rel=0.01)
    assert "restart" in lines
    assert "nothing is left to run" in run(4)["notes"][-1]


def test_a_damaged_checkpoint_or_another_models_is_refused_by_name(run, tmp_path):
    run(2)
    assert "is a checkpoint of another model" in run(3, model=DECODER | {"ffn": 64}, status=2)
    shard = tmp_path / "saved/step-00000002/rank-0.safetensors"
    whole = shard.read_bytes()
    shard.write_bytes(whole[:-1])
    assert "rank-0.safetensors: is damaged" in run(3, status=2)
    shard.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert "rank-0.safetensors is damaged" in run(3, status=1)
    manifest = shard.with_name("manifest.json")
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    assert "format of checkpoint" in run(3, status=2)


def test_a_full_disk_leaves_the_last_good_one(run, tmp_path):
    run(2)
    partial = tmp_path / "saved/step-00000003.partial"
    partial.mkdir()
    (partial / "rank-0.safetensors").symlink_to("/dev/full")
    assert "No space left" in run(3, status=1)
    assert run(4)["resumed_from"] == 2
    assert sorted(path.name for path in partial.parent.iterdir()) == ["step-00000002", "step-00000004"]


def test_an_elastic_job_goes_on_when_a_node_dies(meshplan, tiny, start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=1:2", "--max-restarts=3", "--no-python"]
    torchrun += ["--rdzv-backend=c10d", f"--rdzv-endpoint=127.0.0.1:{port}", "--local-addr=127.0.0.1"]
    timing = "keep_alive_interval=1,last_call_timeout=6"
    steps = ["--device=cpu", "--steps=300"]
    command = [meshplan.path, "run", tiny, *steps, "--checkpoint", tmp_path / "saved", "--checkpoint-every=5"]
    command += ["--timeout=20s", "--output", tmp_path / "report.json"]
    nodes = [
        start(*torchrun, f"--rdzv-conf={timing},is_host={is_host}", *command, env={"GLOO_SOCKET_IFNAME": "lo"})
        for is_host in (1, 0)
    ]
    deadline = time.monotonic() + 90
    while not list(tmp_path.glob("saved/step-*[05]/rank-1.safetensors")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    for pid in [*nodes[1].workers(), nodes[1].process.pid]:
        os.kill(pid, signal.SIGKILL)
    assert nodes[0].finish(120) == 0, nodes[0].stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["predicted"]["job"]["cluster"]["gpus"] == 1
    assert 0 < report["resumed_from"] < 300
    unbroken = meshplan.json("run", tiny, *steps)["measured"]["losses"]
    assert report["measured"]["losses"] == pytest.approx(unbroken[report["resumed_from"] :], abs=1e-3)
