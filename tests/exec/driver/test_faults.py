"""A fault ends the whole run, with its rank and cause named, and leaves no process."""

import json
import os
import signal
import socket
import subprocess
import time

import pytest

ENDLESS = ["--device=cpu", "--steps=1M", "--json"]
# Only for faults that nothing but time reveals. It must outlast the start of four ranks on a busy machine.
TIMEOUT = 8
IMPATIENT = f"--timeout={TIMEOUT}s"
DEADLINE = TIMEOUT + 10


@pytest.fixture
def running(meshplan, tiny, start, request):
    run = start(meshplan.path, "run", tiny, "--gpus=4", *ENDLESS, *getattr(request, "param", []))
    run.wait_for_a_step()
    return run


@pytest.mark.parametrize(
    ("running", "sent", "cause"),
    [([], signal.SIGKILL, "rank 2 died of signal 9"), ([IMPATIENT], signal.SIGSTOP, "stopped responding")],
    indirect=["running"],
)
def test_a_rank_dies_or_hangs(running, all_gone, sent, cause):
    workers = running.workers()
    os.kill(workers[2], sent)
    assert running.finish(DEADLINE) == 1
    assert "meshplan: rank 2 " in running.stderr
    assert cause in running.stderr
    assert all_gone(workers)


def test_ctrl_c_keeps_the_steps_so_far(running, all_gone):
    workers = running.workers()
    running.process.send_signal(signal.SIGINT)
    assert running.finish() == 1
    report = json.loads(running.stdout)
    assert "interrupted" in report["error"]
    assert len(report["measured"]["losses"]) >= 1
    assert all_gone(workers)


def test_workers_do_not_outlive_a_killed_driver(running, all_gone):
    workers = running.workers()
    running.process.kill()
    assert all_gone(workers)


def test_ranks_listen_on_loopback_only(running):
    listing = subprocess.run(["ss", "-Hltnp"], capture_output=True, text=True, check=True).stdout.splitlines()
    ours = [line.split()[3] for line in listing if any(f"pid={pid}," in line for pid in running.workers())]
    assert len(ours) >= 4
    assert all(address.startswith(("127.0.0.1:", "[::1]:")) for address in ours)


def test_what_will_not_fit_needs_force_and_then_runs_out_of_memory(meshplan, tiny):
    job = ["run", tiny, "--device=cpu", "--set=cluster={gpus: 2, gpu_memory_gib: 0.001}", "--seq-len=512"]
    refused = meshplan.run(*job)
    assert refused.returncode == 1
    assert "predicted not to fit" in refused.stderr
    assert "--force" in refused.stderr
    assert "ran out of memory" in meshplan.json(*job, "--force", status=1)["error"]


def test_a_missing_worker_is_a_message(meshplan, tiny, tmp_path):
    done = meshplan.run("run", tiny, "--device=cpu", env={"MESHPLAN_WORKER": str(tmp_path / "absent")})
    assert done.returncode == 1
    assert "there is no worker at" in done.stderr


@pytest.fixture
def rank(meshplan, tiny, start):
    """Starts one of four ranks as a launcher would, each under a driver of its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shared = {"WORLD_SIZE": "4", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    return lambda number, *more: start(meshplan.path, "run", tiny, *ENDLESS, *more, env=shared | {"RANK": str(number)})


def assert_all_say(runs, words, seconds=60):
    end = time.monotonic() + seconds
    for run in runs:
        assert run.finish(max(0.1, end - time.monotonic())) == 1
        assert words in run.stderr


def test_a_rank_never_joins(rank):
    assert_all_say([rank(number, IMPATIENT) for number in (0, 1, 3)], "rank 2 never joined")


def test_the_first_rank_never_joins(rank):
    assert_all_say([rank(1, IMPATIENT)], "rank 0 never joined")


def test_jobs_that_differ_are_refused(rank):
    runs = [rank(0), rank(1), rank(2), rank(3, "--seq-len=32")]
    assert_all_say(runs, "rank 3 came with a job")
    assert json.loads(runs[0].stdout)["measured"]["losses"] == []


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("victim", [0, 2])
def test_the_others_name_a_rank_on_another_node(rank, victim, sent):
    options = [IMPATIENT] if sent == signal.SIGSTOP else []
    runs = [rank(number, *options) for number in range(4)]
    runs[0].wait_for_a_step()
    os.kill(runs[victim].workers()[0], sent)
    assert_all_say(runs, f"meshplan: rank {victim} ", DEADLINE)
