"""Real trainers on two CPU processes. tests/integrations has the rest."""

import json
import os
import sys
from pathlib import Path


def test_torchrun(launch):
    launch(["pytorch", "torchrun"], "train_pytorch.py", "fsdp")


def test_mpi(launch):
    env = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    launch(["pytorch", "mpi"], "train_pytorch.py", "ddp", env=env)


def test_accelerate(launch):
    launch(["accelerate"], "train_trainer.py", "ddp")


def test_run_starts_a_script_with_the_plan(meshplan, job_file, tmp_path):
    script = job_file(
        "import json, os, sys\n"
        "seen = [sys.argv[1:], os.environ['WORLD_SIZE'], os.environ['MESHPLAN_MICRO_BATCH']]\n"
        "open('seen' + os.environ['RANK'], 'w').write(json.dumps(seen))\n"
        "sys.exit('--fail' in sys.argv)\n",
        "my train.py",
    )
    job = [
        "run",
        "--model=gpt2",
        "--seq-len=64",
        "--gpus=2",
        "--device=cpu",
        "--set=layout.micro_batch=4",
        "--",
        script,
    ]
    options = {"cwd": tmp_path, "env": {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}}
    assert meshplan.run(*job, "--name", "a b; $(c)", **options).returncode == 0
    assert json.loads((tmp_path / "seen1").read_text()) == [["--name", "a b; $(c)"], "2", "4"]
    assert meshplan.run(*job, "--fail", **options).returncode == 1
