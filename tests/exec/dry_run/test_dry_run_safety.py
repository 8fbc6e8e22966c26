"""A dry run loses nothing and leaves nothing, however the script ends."""

from pathlib import Path

import pytest


def test_nothing_that_was_there_changes(dry_run, tmp_path):
    (tmp_path / "old").mkdir()
    names = ["model.pt", "model.safetensors", "state.pkl", "renamed.pt", "old/weights.pt", "log.txt"]
    for name in names:
        (tmp_path / name).write_text("real")
    script = """
        import os, pickle, shutil, torch
        from huggingface_hub import HfApi, create_repo
        from safetensors.torch import save_file
        torch.save(torch.arange(3), "cache.pt")
        assert torch.load("cache.pt").tolist() == [0, 1, 2]
        model = torch.nn.Linear(8, 8).cuda()
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for step in range(2):
            model(torch.ones(8, 8).cuda()).sum().backward()
            optimizer.step()
            state = {name: value.cpu() for name, value in model.state_dict().items()}
            torch.save(state, "model.pt")
            torch.save(state, "new.pt")
            save_file(state, "model.safetensors")
            with open("state.pkl", "wb") as file:
                pickle.dump(state, file)
            torch.save(state, "draft.pt")
            os.replace("draft.pt", "renamed.pt")
            shutil.rmtree("old")
            with open("log.txt", "a") as file:
                file.write("!")
            assert open("log.txt").read() == "real" + "!" * (step + 1)
            create_repo("someone/model")
            HfApi().upload_folder(repo_id="someone/model", folder_path=".")
    """
    (tmp_path / "run.sh").write_text("python train.py\nrm model.pt\n")
    dry_run(script, launcher=["run.sh"], options=["--steps=5"])
    assert [(tmp_path / name).read_text() for name in names] == ["real"] * len(names)
    assert not (tmp_path / "new.pt").exists()


def test_a_script_that_fails_shows_its_own_traceback(dry_run):
    script = """
        import torch
        torch.ones(2, 3).cuda() @ torch.ones(2, 3).cuda()
    """
    done = dry_run(script, status=1)
    assert 'train.py", line 3' in done.stderr
    assert "shapes cannot be multiplied" in done.stderr
    assert "meshplan_virtual" not in done.stderr
    assert not done.stdout


def test_a_script_that_hangs_ends_with_all_that_it_started(dry_run, tmp_path):
    script = """
        import pathlib, subprocess, time
        child = subprocess.Popen(["sleep", "1000"], start_new_session=True)
        pathlib.Path("child").write_text(str(child.pid))
        time.sleep(1000)
    """
    (tmp_path / "tmp").mkdir()
    done = dry_run(script, options=["--timeout=2s"], status=1, env={"TMPDIR": str(tmp_path / "tmp")})
    assert "without finishing step 1" in done.stderr
    status = Path("/proc", (tmp_path / "child").read_text(), "stat")
    assert not status.exists() or status.read_text().split()[2] == "Z"
    assert not any((tmp_path / "tmp").iterdir())


def test_a_script_without_a_gpu_says_so(dry_run):
    assert "without using the GPU" in dry_run("print('hello')", status=1).stderr


def test_a_cpu_torch_gets_the_command_for_the_right_one(dry_run, tmp_path):
    (tmp_path / "torch.py").write_text("__version__ = '2.9.1+cpu'\nclass version:\n    cuda = None\n")
    assert "-m pip install --force-reinstall torch==2.9.1 " in dry_run("import torch", status=2).stderr


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("torch.nn.LSTM(8, 8).cuda()", "recurrent layers"),
        ("with torch.cuda.graph(torch.cuda.CUDAGraph()): pass", "CUDA graphs"),
    ],
)
def test_what_is_missing_is_refused_by_name(dry_run, code, name):
    assert name in dry_run(f"import torch\n{code}", status=2).stderr


def test_an_output_never_replaces_the_script(dry_run, tmp_path):
    assert "is one of the inputs" in dry_run("kept = 1", options=["-o", "train.py"], status=2).stderr
    assert (tmp_path / "train.py").read_text() == "kept = 1"
