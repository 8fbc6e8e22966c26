"""Jobs with a fault put in. The simulator gives the healthy step, and the evidence is written as the tools write it."""

import json
import random
from collections import Counter

LOGITS = """Traceback (most recent call last):
  File "loss_utils.py", line 55, in ForCausalLMLoss
    logits = logits.float()
"""
MODELS = {"llama-3.2-1b": 128256, "qwen3-8b": 151936, "llama-3.1-8b": 128256}
TIME_FAULTS = ["as-forecast", "network", "input", "host-bound", "straggler", "throttling", "kernel-fallback"]
MEMORY_FAULTS = ["other-process", "allocator", "logits", "activations", "state"]
WAITS = ("data_parallel", "tensor_parallel", "context_parallel", "pipeline_transfers", "pipeline_bubble")


def message(asked, allocated, unused=0.2, capacity=79.2):
    own = allocated + unused + 0.6
    return (
        f"torch.OutOfMemoryError: CUDA out of memory. Tried to allocate {asked:.2f} GiB. GPU 0 has a total capacity of "
        f"{capacity} GiB of which {asked / 2:.2f} GiB is free. Including non-PyTorch memory, this process has "
        f"{own:.2f} GiB memory in use. Of the allocated memory {allocated:.2f} GiB is allocated by PyTorch, and "
        f"{unused:.2f} GiB is reserved by PyTorch but unallocated.\n"
    )


def trace(rank, compute, waiting, loading=0, gaps=0):
    events, now = [], 0

    def add(category, name, seconds):
        nonlocal now
        events.append({"ph": "X", "cat": category, "name": name, "ts": now, "dur": seconds * 1e6})
        now += seconds * 1e6

    add("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", loading)
    kernels = int(gaps / 8e-4) + 1
    for _ in range(kernels):
        add("kernel", "gemm", compute / kernels)
        now += gaps / kernels * 1e6
    add("kernel", "ncclDevKernel_AllGather", waiting)
    events.append({"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#3", "ts": 0, "dur": now})
    return json.dumps({"distributedInfo": {"rank": rank}, "traceEvents": events})


def time_evidence(fault, estimate, draw):
    healthy = estimate()
    noise, harm = draw.uniform(0.95, 1.05), draw.uniform(0.4, 2) * healthy["step_seconds"]
    waiting = sum(healthy["time"][part] for part in WAITS)
    compute = healthy["step_seconds"] * noise - waiting

    def log(step):
        return f"train_step_timing in s: {step * noise}\n"

    if fault == "network":
        slow = estimate(f"--set=cluster.network.measured_all_reduce_gb_s={draw.uniform(0.5, 2)}")["step_seconds"]
        sockets = "n0:1:2 [0] NCCL INFO Channel 00/0 : 8[0] -> 0[0] [receive] via NET/Socket/0\n"
        return draw.choice([[log(slow)], [sockets + log(slow)], [trace(i, compute, slow - compute) for i in (0, 1)]])
    if fault == "kernel-fallback":
        return [log(estimate("--set=training.attention=eager")["step_seconds"])]
    rows = "".join(
        f"{i % 2}, 100 %, {825 if i % 2 and fault == 'throttling' else 1275} MHz, 1410 MHz\n" for i in range(8)
    )
    table = "index, utilization.gpu [%], clocks.current.sm [MHz], clocks.max.sm [MHz]\n" + rows
    return {
        "as-forecast": lambda: [table, *draw.choice([[log(healthy["step_seconds"])], [trace(0, compute, waiting)]])],
        "input": lambda: [trace(0, compute, waiting, loading=harm)],
        "host-bound": lambda: [trace(0, compute, waiting, gaps=harm)],
        "straggler": lambda: [trace(i, compute + harm * (i == 2), waiting + harm * (i != 2)) for i in range(4)],
        "throttling": lambda: [table, log(compute + harm)],
    }[fault]()


def seeded(meshplan, job_file, fault, draw):
    model, length = draw.choice(list(MODELS)), draw.choice([2048, 4096])
    job = {
        "model": model,
        "training": {"seq_len": length, "global_batch": 16, "framework": "transformers"},
        "cluster": {"node": "p4de.24xlarge", "nodes": 2},
        "layout": {"strategy": "fsdp", "micro_batch": 1, "recompute": "full"},
    }
    small = draw.uniform(0.1, 1)
    if fault in ("logits", "activations"):
        batch = draw.choice([64, 96]) * 2048 // length
        job["layout"] |= {"micro_batch": batch, "recompute": "full" if fault == "logits" else "none"}
        job["training"] |= {"global_batch": 16 * batch, "fused_loss": fault != "logits"}
    if fault == "state":
        job |= {"model": draw.choice(list(MODELS)[1:]), "layout": job["layout"] | {"strategy": "ddp"}}
    path = job_file(job)
    if fault in TIME_FAULTS:
        texts = time_evidence(fault, lambda *more: meshplan.json("estimate", path, *more), draw)
    elif fault == "logits":
        asked = job["layout"]["micro_batch"] * length * MODELS[model] * 4 / 2**30
        texts = [draw.choice([LOGITS, ""]) + message(asked, max(30, 78 - asked / 2))]
    else:
        allocated = draw.uniform(20, 60) if fault in ("other-process", "allocator") else 78
        texts = [message(small, allocated, 78.2 - allocated if fault == "allocator" else 0.2)]
    files = [job_file(text, f"evidence-{i}") for i, text in enumerate(texts)]
    return [each["cause"] for each in meshplan.json("explain", path, *files)["causes"]]


def test_the_first_cause_is_right_nine_times_in_ten_and_healthy_jobs_get_no_alarm(meshplan, job_file):
    draw, faults = random.Random(0), TIME_FAULTS + MEMORY_FAULTS
    cases = [(fault, seeded(meshplan, job_file, fault, draw)) for fault in faults * 19]
    wrong = Counter((fault, *causes[:1]) for fault, causes in cases if causes[:1] != [fault])
    print("wrong:", wrong)
    assert all(causes == [fault] for fault, causes in cases if fault == "as-forecast")
    assert sum(wrong.values()) <= 0.1 * sum(fault != "as-forecast" for fault, _ in cases), wrong


def test_a_failed_allocation_is_named_and_the_fix_is_in_the_trainers_words(meshplan, job_file):
    config = "model_name_or_path: Qwen/Qwen3-8B\nmax_length: 4096\nper_device_train_batch_size: 16\n"
    config += "gradient_accumulation_steps: 1\nbf16: true\ngradient_checkpointing: true\nuse_peft: true\n"
    # 16 x 4096 x 151,936 values of 4 bytes are 37.09 GiB.
    files = [job_file(config, "sft.yaml"), job_file(message(37.09, 60), "slurm.out")]
    result = meshplan.json("explain", *files, "--node=p4de.24xlarge", "--gpus=8")
    cause = result["causes"][0]
    assert any("ran with training.fused_loss=false" in note for note in result["notes"])
    assert cause["cause"] == "logits"
    assert "one fp32 copy of the logits (16 x " in cause["evidence"]
    assert "per_device_train_batch_size: " in cause["fix"]
