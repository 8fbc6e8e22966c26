"""No output replaces an input, and a user's text stays text in a CSV file."""

import pytest

CONFIG = {"model_type": "gpt2", "n_layer": 2, "n_embd": 64, "n_head": 4, "n_positions": 256, "vocab_size": 99}
JOB = {"model": "./config.json", "training": {"global_batch": 8}, "cluster": {"gpu": "h100", "gpus": 1}}


@pytest.mark.parametrize(
    "words",
    [
        ["plan", "job.json", "--report=./job.json"],
        ["plan", "job.json", "--report=config.json"],
        ["estimate", "job.json", "--trace=link"],
        ["sweep", "job.json", "--vary=training.seq_len=128,256", "--csv=sub/../job.json"],
        ["run", "job.json", "-o", "job.json"],
        ["validate", "runs.json", "--svg=runs.json"],
        ["calibrate", "runs.json", "-o", "runs.json"],
        ["explain", "train.log", "--report=train.log"],
    ],
    ids=" ".join,
)
def test_an_output_that_is_an_input_is_refused(meshplan, job_file, tmp_path, words):
    files = [job_file(JOB), job_file(CONFIG, "config.json"), job_file("NCCL INFO", "train.log")]
    files.append(job_file({"job": JOB, "measured": {"step_seconds": 1}}, "runs.json"))
    (tmp_path / "link").symlink_to("job.json")
    (tmp_path / "sub").mkdir()
    before = [path.read_text() for path in files]
    done = meshplan.run(*words, cwd=tmp_path)
    assert done.returncode == 2
    assert "is one of the inputs" in done.stderr
    assert [path.read_text() for path in files] == before


def test_a_csv_file_gets_no_control_character(meshplan):
    done = meshplan.run("sweep", "--gpu=h100", "--vary=model=gpt2,\x1b[2Jx", "--csv=-")
    assert "[2Jx" in done.stdout
    assert "\x1b" not in done.stdout


def test_validate_does_not_score_a_run_that_it_leaves_out(meshplan, job_file):
    job = JOB | {"model": "gpt2"}
    step = meshplan.json("estimate", job_file(job))["step_seconds"]
    runs = [{"job": each, "measured": {"step_seconds": step}} for each in (job, job | {"model": "nonesuch"})]
    score = meshplan.json("validate", job_file(runs, "runs.json"))["score"]
    assert score["time"] == pytest.approx(0, abs=0.01)
