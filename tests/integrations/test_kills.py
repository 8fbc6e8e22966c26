"""A kill at any moment leaves the last whole checkpoint."""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

JOB = {
    "model": {"layers": 2, "hidden": 64, "heads": 4, "ffn": 128, "vocab": 256},
    "training": {"seq_len": 16, "global_batch": 2, "precision": "fp32"},
    "cluster": {"gpus": 2},
    "layout": {"strategy": "fsdp", "tp": 1, "pp": 1},
}


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_50_kills_lose_no_checkpoint(meshplan, job_file, tmp_path, mode):
    job = job_file(JOB | {"run": {"checkpoint": mode}})
    saved, moments, newest, caught_saving = tmp_path / "saved", random.Random(0), 0, 0
    command = [meshplan.path, "run", job, "--device=cpu", "--checkpoint", saved, "--checkpoint-every=1"]
    for _ in range(50):
        env = os.environ | {"TMPDIR": str(tmp_path)}
        with subprocess.Popen([*command, "--steps=100000"], stderr=subprocess.PIPE, text=True, env=env) as run:
            assert any(line.startswith("step ") for line in iter(run.stderr.readline, ""))
            ranks = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
            time.sleep(moments.uniform(0, 0.05))
            for pid in [*map(int, ranks), run.pid]:
                os.kill(pid, signal.SIGKILL)
        caught_saving += any(saved.glob("*.partial"))
        steps = [json.loads(path.read_text())["step"] for path in saved.glob("step-*[0-9]/manifest.json")]
        assert max(steps, default=0) >= newest
        newest = max(steps, default=0)
    assert caught_saving > 5
    resumed = meshplan.json(*command[1:], f"--steps={newest + 3}")["measured"]["losses"]
    assert resumed == meshplan.json("run", job, "--device=cpu", f"--steps={newest + 3}")["measured"]["losses"][-3:]
