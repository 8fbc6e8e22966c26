"""Across nodes, as launchers start it."""

import json
import os
import socket
import subprocess
import sys

import pytest

OPTIONS = ["--device=cpu", "--steps=3", "--set=layout={strategy: zero1, tp: 2, pp: 1}"]


@pytest.fixture
def alone(meshplan, tiny):
    return meshplan.json("run", tiny, "--device=cpu", "--steps=3")["measured"]["losses"]


@pytest.fixture
def two_hosts():
    """Network namespaces joined by a cable, at 10.77.0.1 and 10.77.0.2."""
    names = [f"meshplan-{os.getpid()}-{i}" for i in range(2)]

    def ip(*words, check=True):
        return subprocess.run(["ip", *words], capture_output=True, check=check)

    try:
        if any(ip("netns", "add", name, check=False).returncode != 0 for name in names):
            pytest.skip("making network namespaces needs root")
        if ip("-n", names[0], "link", check=False).returncode != 0:
            pytest.skip("network namespaces cannot be entered here, as in a chroot")
        ip("link", "add", "wire", "netns", names[0], "type", "veth", "peer", "name", "wire", "netns", names[1])
        for i, name in enumerate(names):
            ip("-n", name, "address", "add", f"10.77.0.{i + 1}/24", "dev", "wire")
            ip("-n", name, "link", "set", "wire", "up")
            ip("-n", name, "link", "set", "lo", "up")
        yield names
    finally:
        for name in names:
            ip("netns", "delete", name, check=False)


def test_two_nodes_under_torchrun(meshplan, tiny, start, two_hosts, alone, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=2"]
    torchrun += ["--master-addr=10.77.0.1", "--master-port=29500", "--no-python"]
    nodes = []
    for i, host in enumerate(two_hosts):
        command = [meshplan.path, "run", tiny, *OPTIONS, "--output", tmp_path / f"node-{i}.json"]
        launcher = ["ip", "netns", "exec", host, *torchrun, f"--node-rank={i}"]
        nodes.append(start(*launcher, *command, env={"GLOO_SOCKET_IFNAME": "wire"}))
    assert [node.finish(120) for node in nodes] == [0, 0], [node.stderr for node in nodes]
    report = json.loads((tmp_path / "node-0.json").read_text())
    assert not (tmp_path / "node-1.json").exists()
    assert [report["predicted"]["job"]["cluster"][key] for key in ("nodes", "gpus")] == [2, 4]
    assert report["measured"]["losses"] == pytest.approx(alone, abs=1e-4)


def test_the_variables_that_srun_sets(meshplan, tiny, start, alone):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    step = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_STEP_NUM_NODES": "2", "SLURM_STEP_NODELIST": "127.0.0.[1-2]"}
    step |= {"SLURM_JOB_ID": "7", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    tasks = [step | {"SLURM_PROCID": str(i), "SLURM_LOCALID": str(i % 2)} for i in range(4)]
    runs = [start(meshplan.path, "run", tiny, *OPTIONS, "--json", env=task) for task in tasks]
    assert [run.finish() for run in runs] == [0] * 4, [run.stderr for run in runs]
    assert [run.stdout for run in runs[1:]] == [""] * 3
    assert json.loads(runs[0].stdout)["measured"]["losses"] == pytest.approx(alone, abs=1e-4)


def test_a_job_of_another_size_is_refused(meshplan, tiny):
    launcher = {"RANK": "0", "WORLD_SIZE": "4", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "1"}
    done = meshplan.run("run", tiny, "--gpus=8", "--device=cpu", env=launcher)
    assert done.returncode == 2
    assert "has 8 GPUs, but torchrun started 4 ranks" in done.stderr


@pytest.mark.parametrize("mpirun", ["mpirun.openmpi", "mpirun.mpich"])
def test_mpirun_starts_it(meshplan, tiny, start, alone, mpirun):
    env = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "GLOO_SOCKET_IFNAME": "lo"}
    env["OMPI_MCA_rmaps_base_oversubscribe"] = "1"
    run = start(mpirun, "-n", "2", meshplan.path, "run", tiny, "--device=cpu", "--steps=3", "--json", env=env)
    assert run.finish() == 0, run.stderr
    report = json.loads(run.stdout)
    assert report["predicted"]["job"]["cluster"]["gpus"] == 2
    assert report["measured"]["losses"] == pytest.approx(alone, abs=1e-4)
