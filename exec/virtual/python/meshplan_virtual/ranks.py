"""Lets torch.distributed run as one rank of many, with nobody to meet."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.distributed as dist

from . import library, patching, settings, tensors

NCCL_ID_BYTES = 128


class AnsweringStore(dist.Store):  # type: ignore[misc]
    """Never waits. All that a rank asks of another through the store is NCCL's identifier."""

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, bytes] = {}

    def set(self, key: str, value: str | bytes) -> None:
        self.values[key] = value.encode() if isinstance(value, str) else value

    def get(self, key: str) -> bytes:
        return self.values.get(key, bytes(NCCL_ID_BYTES))

    def add(self, key: str, amount: int) -> int:
        total = int(self.values.get(key, b"0")) + amount * (dist.get_world_size() if dist.is_initialized() else 1)
        self.set(key, str(total))
        return total

    def check(self, keys: list[str]) -> bool:
        return all(key in self.values for key in keys)

    def wait(self, *args: Any) -> None:
        pass

    def delete_key(self, key: str) -> bool:
        return self.values.pop(key, None) is not None

    def clone(self) -> AnsweringStore:
        return self


_store = AnsweringStore()


def _rendezvous(original: Any, url: str, rank: int = -1, size: int = -1, **options: Any) -> Iterator[Any]:
    size = options.get("world_size", size)
    yield _store, rank if rank >= 0 else int(os.environ["RANK"]), size if size > 0 else int(os.environ["WORLD_SIZE"])


def _new_group(original: Callable[..., Any], size: int, rank: int, ranks: list[int], *args: Any, **kwargs: Any) -> Any:
    # NCCL works out the size of a communicator that is split from another by asking every rank.
    library.set_group(size, 1)
    return original(size, rank, ranks, *args, **kwargs)


def announce_group(named: dict[str, Any]) -> None:
    """NCCL is not told which ranks a communicator has, and a collective's price depends on that."""
    group = dist.ProcessGroup.unbox(named["process_group"])
    if dist.get_backend(group) == "gloo":
        settings.refuse("unsupported", "Gloo on GPU tensors")
    ranks = dist.get_process_group_ranks(group)
    library.set_group(len(ranks), abs(ranks[1] - ranks[0]) if len(ranks) > 1 else 1)


def collective_on_host(op: Any, named: dict[str, Any]) -> Any:
    """As with NCCL, every other rank is taken to hold what this one holds."""
    group = dist.ProcessGroup.unbox(named["process_group"])
    outputs = tensors.among(value for name, value in named.items() if name.startswith("output"))
    inputs = tensors.among(value for name, value in named.items() if name.startswith("input"))
    if op._schema.name == "c10d::allreduce_" and named["reduce_op"].op() == int(dist.ReduceOp.SUM):
        for tensor in named["tensors"]:
            tensor.copy_(tensor * group.size())
    for output in outputs if inputs and inputs[0].numel() else []:
        repeats = -(-output.numel() // inputs[0].numel())
        output.copy_(inputs[0].flatten().repeat(repeats)[: output.numel()].view(output.shape))
    done = torch.futures.Future()
    done.set_result(outputs or named.get("tensors"))
    work = torch._C._distributed_c10d._create_work_from_future(done).boxed()
    return (next(iter(named.values())), work) if len(op._schema.returns) > 1 else work


def _lone_gloo(module: Any) -> None:
    class LoneGloo(module.ProcessGroupGloo):  # type: ignore[misc]
        """It waits for nobody. `collective_on_host` does its work."""

        def __init__(self, store: Any, rank: int, size: int, **options: Any) -> None:
            super().__init__(dist.HashStore(), 0, 1, **options)

    module.ProcessGroupGloo = LoneGloo


def install() -> None:
    c10d = "torch.distributed.distributed_c10d"
    patching.wrap(f"{c10d}:rendezvous", _rendezvous)
    patching.wrap(f"{c10d}:_new_process_group_helper", _new_group)
    patching.after_import(c10d, _lone_gloo)
    for module in (c10d, "torch.distributed"):
        patching.skip(f"{module}:broadcast_object_list")
        patching.skip(f"{module}:monitored_barrier")
