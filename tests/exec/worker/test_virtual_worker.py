"""The worker's CUDA and NCCL path, with every rank on a virtual GPU."""

import json
import time

import pytest
from replay import Call, Entry, deadlock, launches_of, races, read_log, work_of

LLAMA = {"layers": 4, "hidden": 1024, "heads": 8, "kv_heads": 4, "ffn": 4096, "vocab": 8192}
# PyTorch allocates these for cuBLAS and cuBLASLt on Hopper. They are no tensors, and the ledger leaves them out.
WORKSPACES_GIB = (32 + 1) / 1024
PLAIN = {"strategy": "ddp", "tp": 1, "pp": 1, "cp": 1, "micro_batch": 1, "recompute": "none", "offload": "none"}
PIPELINE = {"pp": 2, "virtual_stages": 1}
PARTS = {"A100-SXM4-80GB": 80, "H100 80GB HBM3": 90, "B200": 100, "T4": 75, "V100": 70}
# Experts are left out, since the sizes of their messages are values, which the virtual GPU does not compute.
CASES = [
    *[(2, {"strategy": name}, {}) for name in ("ddp", "zero1", "zero2", "zero3", "fsdp")],
    (4, {"strategy": "hsdp", "shard_group": 2}, {}),
    (2, {"strategy": "zero2", "offload": "optimizer"}, {}),
    (2, {"strategy": "fsdp", "offload": "all", "recompute": "full"}, {}),
    (2, {"cp": 2, "cp_kind": "ring"}, {}),
    (2, {"cp": 2, "cp_kind": "ulysses"}, {}),
    (2, PIPELINE | {"schedule": "gpipe"}, {}),
    (4, {"pp": 4, "virtual_stages": 1}, {}),
    (4, {"pp": 2, "virtual_stages": 2, "strategy": "fsdp"}, {"tied_embeddings": True}),
    (2, PIPELINE | {"schedule": "zero-bubble"}, {}),
    (3, {"pp": 3, "schedule": "zbv"}, {}),
    (2, {"pp": 2, "schedule": "dualpipev"}, {"tied_embeddings": True}),
    (4, {"pp": 2, "virtual_stages": 2, "tp": 2, "sequence_parallel": True}, {}),
]


@pytest.fixture
def virtual(meshplan, job_file, tmp_path):
    """Runs a job, and returns the process and the ranks' logs. `fault` is rank 1's."""
    libraries = tmp_path / "lib"
    libraries.mkdir()
    for name in ("libcuda.so.1", "libnvidia-ml.so.1"):
        (libraries / name).symlink_to(meshplan.path.parent.parent / "lib/meshplan/virtual/libcuda.so.1")
    scripts = {
        "nvidia-smi": 'for i in 0 1 2 3; do echo "$i, GPU-$i, $MESHPLAN_VIRTUAL_NAME, 81920"; done',
        "worker": f"""case "$2" in '[1,'*) export MESHPLAN_VIRTUAL_FAULT="$FAULT";; esac
            export LD_PRELOAD={libraries}/libcuda.so.1 LD_LIBRARY_PATH={libraries}
            exec {meshplan.path}-worker "$@" """,
    }
    for name, text in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)

    def run(gpus, layout, *options, model=None, part="H100 80GB HBM3", fault="", steps=2, status=0):
        training = {"seq_len": 2048, "global_batch": 8, "precision": "bf16-mixed"}
        job = {
            "model": LLAMA | (model or {}),
            "training": training,
            "cluster": {"gpus": gpus},
            "layout": PLAIN | layout,
        }
        major, minor = divmod(PARTS[part], 10)
        name = f"{'NVIDIA' if major > 7 else 'Tesla'} {part}" + "-SXM2-32GB" * (part == "V100")
        card = {"FOLDER": tmp_path, "NAME": name, "MAJOR": major, "MINOR": minor, "SMS": 132, "DEVICES": 4}
        card |= {"MEMORY": 80 * 2**30, "HAS_PEERS": 1}
        env = {f"MESHPLAN_VIRTUAL_{key}": str(value) for key, value in card.items()}
        env |= {"PATH": f"{tmp_path}:/usr/bin:/bin", "MESHPLAN_WORKER": str(tmp_path / "worker"), "FAULT": fault}
        env |= {"CUDA_VISIBLE_DEVICES": "0,1,2,3", "TMPDIR": str(tmp_path)}
        for path in tmp_path.glob("records.*"):
            path.unlink()
        done = meshplan.run("run", job_file(job), "--device=cuda", f"--steps={steps}", "--json", *options, env=env)
        assert done.returncode == status, done.stderr
        return done, [read_log(path) for path in sorted(tmp_path.glob("records.*"))]

    return run


@pytest.mark.parametrize(("gpus", "layout", "model"), CASES, ids=str)
def test_a_layout_has_no_deadlock_and_no_race_and_takes_the_predicted_memory(virtual, gpus, layout, model):
    done, logs = virtual(gpus, layout, model=model)
    launches = list(map(launches_of, logs))
    assert len(logs) == gpus
    assert all(len(own) > 8 for own in launches)
    assert deadlock(launches) == []
    assert [races(log)[:1] for log in logs] == [[]] * gpus
    report = json.loads(done.stdout)
    assert report["transport"] == "nccl"
    predicted = report["predicted"]["memory"]["peak_allocated_gib"]
    assert predicted == pytest.approx(report["measured"]["peak_allocated_gib"] - WORKSPACES_GIB, rel=0.02)


def test_the_replay_finds_a_seeded_fault_of_each_kind(virtual):
    _, logs = virtual(2, PIPELINE)
    launches = list(map(launches_of, logs))
    assert deadlock(launches) == []

    def sending_first(own):
        """Where a forward and a backward message cross, each stage sends before it receives."""
        own, calls = list(own), [group[0].call for group in own]
        for i in range(len(own) // 2, len(own) - 1):
            if calls[i : i + 2] == [Call.receive, Call.send]:
                own[i : i + 2] = own[i + 1], own[i]
        return own

    assert {each.call for each in deadlock(map(sending_first, launches))} == {Call.send}
    assert deadlock([launches[0], launches[1][:-1]])
    assert deadlock([launches[0], [[each._replace(size=each.size + 2) for each in group] for group in launches[1]]])
    assert races(logs[0]) == []
    for on_compute_stream in (True, False):
        assert races([x for x in logs[0] if x.entry != Entry.wait_event or (x.stream == 0) != on_compute_stream])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("hang:4", "rank 1 hung while computing"),
        ("error:4", "NCCL failed on rank 1"),
        ("wait:4", "every rank is waiting for another"),
    ],
)
def test_a_fault_of_the_device_ends_the_run_and_names_its_rank(virtual, fault, message):
    began = time.monotonic()
    done, _ = virtual(2, {}, "--timeout=8s", fault=fault, status=1)
    assert time.monotonic() - began < 60
    assert message in done.stderr
    assert ("the virtual GPU was told to fail" in done.stderr) == fault.startswith("error")


@pytest.mark.parametrize("part", ["A100-SXM4-80GB", "B200"])
def test_the_kernels_compile(virtual, part):
    done, _ = virtual(1, {}, part=part)
    assert json.loads(done.stdout)["kernels"] == {name: {"used": True} for name in ("norm", "gate", "rope", "loss")}


@pytest.mark.parametrize(
    ("part", "model", "message"),
    [("T4", {}, "needs an Ampere GPU"), ("V100", {}, "older than Turing"), ("B200", {"hidden": 800}, "heads of 100")],
)
def test_what_a_gpu_cannot_run_is_refused(virtual, part, model, message):
    done, logs = virtual(1, {}, part=part, model=model, status=2)
    assert message in done.stderr
    assert logs == []


def test_the_kernels_save_launches_and_bytes(virtual, monkeypatch):
    """With -s it prints the figures of docs/run.md."""

    def totals(steps):
        _, (log,) = virtual(1, {"micro_batch": 8}, steps=steps)
        kernels = [touched for record, touched in list(work_of(log)) if record.entry == Entry.kernel]
        operations = {id(touched): set(touched) for touched in kernels}.values()
        return len(kernels), sum(use.second for touched in operations for use in touched) / 1e9

    own = [after - before for before, after in zip(totals(1), totals(2), strict=True)]
    monkeypatch.setenv("MESHPLAN_KERNELS", "aten")
    aten = [after - before for before, after in zip(totals(1), totals(2), strict=True)]
    print(f"launches and GB a step: {own} with the kernels, {aten} without")
    assert all(0 < ours < theirs for ours, theirs in zip(own, aten, strict=True))
