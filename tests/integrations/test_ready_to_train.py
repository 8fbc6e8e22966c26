"""An export fine-tunes a pretrained model on a local file, is killed, resumes, and leaves a model."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHATS = [
    [{"role": "user", "content": f"{n} and one?"}, {"role": "assistant", "content": str(n + 1)}] for n in range(24)
]


@pytest.mark.parametrize(("target", "name"), [("trl", "sums.jsonl"), ("accelerate", "sums.csv")])
def test_it_is_killed_and_resumes(meshplan, root, tmp_path, target, name):
    (tmp_path / "sums.jsonl").write_text("".join(json.dumps({"messages": chat}) + "\n" for chat in CHATS))
    (tmp_path / "sums.csv").write_text(
        "Question,Answer\n" + "".join(f"{n} and one?, it is {n + 1}\n" for n in range(24))
    )
    env = {
        "HF_HUB_OFFLINE": "0",
        "HF_HOME": str(root / "build/hub"),
        "CUDA_VISIBLE_DEVICES": "",
        "OMP_NUM_THREADS": "1",
    }
    env |= {"PATH": f"{root}/.deps/tests/bin:{os.environ['PATH']}", "GLOO_SOCKET_IFNAME": "lo"}
    flags = [f"--model={MODEL}", "--node=local", "--gpus=2", f"--lengths={name}", "--epochs=2", "--global-batch=4"]
    flags += ["--method=lora", "--set=training.precision=fp32", "--set=run.checkpoint_interval=1s", "--seq-len=64"]
    command = meshplan.json("export", *flags, f"--to={target}", cwd=tmp_path, env=env)["command"]
    options = {"shell": True, "cwd": tmp_path, "env": os.environ | env, "text": True}
    first = subprocess.Popen(command, **options)
    while not list(tmp_path.glob("outputs/*/checkpoint-*/trainer_state.json")):
        assert first.poll() is None
        time.sleep(0.1)
    # torchrun gives each rank a process group of its own.
    for process in [*psutil.Process(first.pid).children(recursive=True), first]:
        process.kill()
    first.wait()
    (output,) = (tmp_path / "outputs").iterdir()
    (output / "checkpoint-11").mkdir()
    again = subprocess.run(command, capture_output=True, **options)
    assert again.returncode == 0, again.stderr[-2000:]
    assert "Resuming from" in again.stdout
    # Two epochs of 24 samples are 12 steps of 4.
    assert json.loads((output / "checkpoint-12/trainer_state.json").read_text())["epoch"] == 2
    load = f"import transformers; transformers.AutoModelForCausalLM.from_pretrained({str(output)!r})"
    subprocess.run([sys.executable, "-c", load], env=os.environ | env, check=True)
