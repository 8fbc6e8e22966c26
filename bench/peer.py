"""One rank of the same training in PyTorch and transformers, under DDP or FSDP2. bench/worker.py starts it."""

import argparse
import contextlib
import json
import os
import statistics
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import AutoConfig, AutoModelForCausalLM


class CpuPeak(TorchDispatchMode):  # type: ignore[misc]
    """The most bytes in tensors after any operation. It misses kernels' own temporaries, in PyTorch's favour."""

    def __init__(self) -> None:
        super().__init__()
        self.storages: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.peak = 0

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if DTensor in types:
            return NotImplemented
        result = function(*args, **(kwargs or {}))
        for tensor in tree_leaves(result):
            if type(tensor) is torch.Tensor and tensor.device.type == "cpu":
                self.storages[id(tensor.untyped_storage())] = tensor.untyped_storage()
        self.peak = max(self.peak, sum(storage.nbytes() for storage in self.storages.values()))
        return result


def make_step(args: argparse.Namespace, device: Any) -> Callable[[], None]:
    config = AutoConfig.from_pretrained(args.config)
    with device:
        model = AutoModelForCausalLM.from_config(config, attn_implementation="sdpa", dtype=torch.float32)
    if args.compile:
        for layer in model.model.layers:
            layer.compile()
    mixed = args.precision == "bf16-mixed"
    if args.strategy == "ddp":
        model = torch.nn.parallel.DistributedDataParallel(model, gradient_as_bucket_view=True)
    else:
        policy = MixedPrecisionPolicy(torch.bfloat16 if mixed else None, torch.float32)
        for unit in [*model.model.layers, model]:
            fully_shard(unit, mp_policy=policy)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4, betas=(0.9, 0.95), weight_decay=0.1, fused=True)

    def step() -> None:
        tokens = torch.randint(config.vocab_size, (args.micro_batch, args.seq_len), device=device)
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed and args.strategy == "ddp"):
            loss = model(input_ids=tokens, labels=tokens, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        loss.item()

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("config", "strategy", "precision", "device", "folder"):
        parser.add_argument(f"--{name}", required=True)
    for name in ("rank", "ranks", "seq-len", "micro-batch", "steps"):
        parser.add_argument(f"--{name}", type=int, required=True)
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    on_gpu = args.device == "cuda"
    device = torch.device("cuda", args.rank) if on_gpu else torch.device("cpu")
    if on_gpu:
        torch.cuda.set_device(device)
    torch.set_num_threads(max(1, len(os.sched_getaffinity(0)) // args.ranks))
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    store = dist.FileStore(f"{args.folder}/store", args.ranks)
    dist.init_process_group("nccl" if on_gpu else "gloo", store=store, rank=args.rank, world_size=args.ranks)

    counter = CpuPeak()
    with contextlib.nullcontext() if on_gpu else counter:
        step = make_step(args, device)
        step()
        step()
        counter.peak = 0
        step()
    if on_gpu:
        torch.cuda.reset_peak_memory_stats()
    times = []
    for _ in range(args.steps):
        dist.barrier()
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    peak = torch.cuda.max_memory_allocated() if on_gpu else counter.peak
    result = {"step_seconds": statistics.median(times), "peak_allocated_gib": peak / 2**30}
    Path(args.folder, f"{args.rank}.json").write_text(json.dumps(result))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
