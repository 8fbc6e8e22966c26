import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

JOB = {
    "model": "llama-3.1-8b",
    "training": {"global_batch": 16},
    "cluster": {"node": "p4d.24xlarge", "nodes": 2},
    "layout": {"strategy": "fsdp", "recompute": "full"},
}
SIZES = [2**power for power in range(26, 33)]


def nccl_log(bus_gb_s, device="NVIDIA A100-SXM4-40GB"):
    """An all-gather over two nodes of eight, in the layout of nccl-tests 2.17."""
    lines = ["# Collective test starting: all_gather_perf"]
    lines += [f"#  Rank {r} Group 0 Pid 1 on host{r // 8} device {r % 8} [0000:0f:00] {device}" for r in range(16)]
    lines += ["# out-of-place in-place", "# size count type redop root" + " time algbw busbw #wrong" * 2]
    for size in SIZES:
        rate = bus_gb_s * 16 / 15
        lines.append(f"{size} {size // 64} float none -1" + f" {size / rate / 1e3:.1f} {rate:.2f} {bus_gb_s:.2f} 0" * 2)
    return "\n".join(lines) + "\n"


@pytest.fixture
def calibrate(meshplan, tmp_path):
    return lambda *arguments: meshplan.json("calibrate", *arguments, "-o", tmp_path / "ours.yaml")


@pytest.fixture
def step(meshplan, job_file):
    return lambda *options: meshplan.json("estimate", job_file(JOB), *options)["step_seconds"]


def test_nccl_tests_move_the_network_and_not_the_kernels(calibrate, job_file, step, tmp_path):
    result = calibrate(job_file(nccl_log(10), "a.log"), "--node", "p4d.24xlarge", "--fit-faults")
    # A ring's bus bandwidth is what a node's network carries: 10 of 50 GB/s.
    assert result["constants"]["network_efficiency"]["after"] == pytest.approx(0.2, rel=0.1)
    assert "gemm_efficiency" not in result["constants"]
    assert result["errors"]["collectives"]["held_out"] < 5 < result["errors"]["collectives"]["before"]
    assert step("--node", tmp_path / "ours.yaml") > 1.5 * step()
    profile = (tmp_path / "ours.yaml").read_text()
    assert all(words in profile for words in ("format: 1", "date: '20", "8 x A100", "a.log"))


def test_broken_rows_are_named_and_left_out(calibrate, job_file):
    lines = nccl_log(10).splitlines()
    lines[-3] = lines[-3].replace("10.00", "99.00")
    lines[-1] = lines[-1][:40]
    result = calibrate(job_file("\n".join(lines), "a.log"), "--node", "p4d.24xlarge", "--fit-faults")
    assert result["errors"]["collectives"]["points"] == len(SIZES) - 2
    assert "a.log:26: this row is cut short" in result["left_out"][0]
    assert "a.log:24: its size, time and bandwidths contradict" in result["left_out"][1]


def test_every_layout_of_nccl_tests_is_read(calibrate, meshplan, reference, tmp_path):
    for sample in (reference / "hardware/nccl-tests-samples").iterdir():
        hint = meshplan.run("calibrate", sample, "-o", tmp_path / "ours.yaml").stderr
        node = hint.partition("These have its GPU: ")[2].replace(",", " ").split()[0]
        result = calibrate(sample, "--node", node, "--fit-faults")
        errors = result["errors"]["collectives"]
        assert errors["points"] >= 3
        # The old log is fitted to 18.6%, so 15 cannot hold for it. Its bus bandwidth is a quarter of its peak at
        # 4 MiB but only two thirds at 128 MiB, a slower rise than one latency and one bandwidth can give.
        most = 19 if sample.name.startswith("old-layout") else 15
        assert errors["fitted"] < min(most, errors["before"] / 2)


def test_one_step_time_moves_time_and_not_memory(calibrate, meshplan, job_file, step, tmp_path):
    measured = 1.3 * step()
    result = calibrate("--job", job_file(JOB), "--step-seconds", measured)
    assert step("--node", tmp_path / "ours.yaml") == pytest.approx(measured, rel=0.03)
    assert not {"context_gib", "fragmentation_factor", "fp8_efficiency"} & set(result["constants"])
    runs = job_file(json.dumps({"job": JOB, "measured": {"step_seconds": measured}}), "runs.jsonl")
    assert meshplan.json("validate", runs)["score"]["time"] == pytest.approx(100 * (1 - 1 / 1.3))
    assert meshplan.json("validate", runs, "--node", tmp_path / "ours.yaml")["score"]["time"] < 3


def test_an_existing_profile_is_never_lost(calibrate, meshplan, job_file, tmp_path):
    profile = job_file("gpu: t4\ngpus: 1\n", "ours.yaml")
    wrong = job_file(nccl_log(10, "NVIDIA H100 80GB HBM3"), "b.log")
    done = meshplan.run("calibrate", wrong, "--node", "p4d.24xlarge", "-o", profile)
    assert (done.returncode, profile.read_text()) == (2, "gpu: t4\ngpus: 1\n")
    assert "the measurements are of the NVIDIA H100" in done.stderr
    kept = calibrate(job_file(nccl_log(10), "a.log"), "--node", "p4d.24xlarge")["kept"]
    assert (tmp_path / kept).read_text() == "gpu: t4\ngpus: 1\n"


def test_a_spreadsheet_of_runs_is_scored_and_plotted(meshplan, job_file, step, tmp_path):
    measured = f"{2 * step():.4f}".replace(".", ",")
    text = (
        "Our runs;;;;;;;;\n\nID;Model;Node;Nodes;Global batch;Strategy;Recompute;Step seconds;OOM\n"
        f"<b>&;llama-3.1-8b;p4d.24xlarge;2;16;FSDP;full;{measured};no\n"
        "two;llama-3.1-8b;p4d.24xlarge;2;16;DDP;full;;yes\n"
        "three;llama-3.1-8b;p4d.24xlarge;2;16;DDP;full;1,5;yes\n"
    )
    result = meshplan.json("validate", job_file(text, "runs.csv"), "--svg", tmp_path / "plot.svg")
    expected = {"runs": 2, "refused": 0, "time": 50, "missed_oom": 0, "false_oom": 0}
    assert [result["score"].pop(key) for key in ("memory", "regret")] == [None, None]
    assert result["score"] == pytest.approx(expected, rel=1e-3)
    assert "runs.csv:6" in result["left_out"][0]
    assert "<b>&" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.txt", json.dumps), ("a.json", lambda run: json.dumps(run, indent=2)), ("a.yaml", "- {}".format)],
)
def test_a_run_is_read_in_each_format(meshplan, job_file, name, write):
    runs = job_file(write({"job": JOB, "measured": {"step_seconds": 7}}), name)
    result = meshplan.json("validate", runs)
    assert (result["score"]["runs"], result["score"]["refused"], result["left_out"]) == (1, 0, [])


def test_a_file_of_no_known_format_is_refused(meshplan, job_file):
    done = meshplan.run("validate", job_file("loss 2.3\nloss 2.1\n", "train.log"))
    assert (done.returncode, "holds no measurements" in done.stderr) == (2, True)


def test_validate_gives_the_reference_score(meshplan, reference):
    runs = sorted((reference / "runs").glob("[fuv]*.jsonl"))
    command = [sys.executable, "-B", reference / "score.py", meshplan.path, *runs]
    theirs = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])
    ours = meshplan.json("validate", *runs)["score"]
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=0.051)


def test_a_step_three_times_too_slow_is_a_fault_and_not_a_profile(calibrate, job_file, step, tmp_path):
    slow = ["--job", job_file(JOB), "--step-seconds", 3 * step()]
    result = calibrate(*slow)
    assert result["constants"] == {}
    assert all(cause in result["faults"][0] for cause in ("NCCL on sockets", "data loader", "throttled"))
    assert step("--node", tmp_path / "ours.yaml") == pytest.approx(step())
    assert calibrate(*slow, "--fit-faults")["faults"] == result["faults"]
    assert step("--node", tmp_path / "ours.yaml") > 2 * step()


def test_the_shipped_sample_validates_with_no_files(meshplan, root):
    result = meshplan.json("validate")
    assert (result["score"]["refused"], result["left_out"]) == (0, [])
    assert max(study["runs"] for study in result["studies"].values()) == 10
    lines = (root / "planner/calibration/published/sample.jsonl").read_text().splitlines()
    assert result["score"]["runs"] == len(lines)
    assert all(json.loads(line)["source"] for line in lines)
