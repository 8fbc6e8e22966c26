"""Weights in host memory are blank too: nothing initialises, converts or updates them, so their pages cost nothing."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from . import tensors

# Smaller tensors are computed as usual.
SMALLEST_BLANK = 256 << 10
# glibc maps fresh pages, which are zeros already, for any allocation this large.
SMALLEST_MAPPED = 64 << 20


def _can_be_blank(tensor: Tensor) -> bool:
    return bool(tensor.is_cpu and tensor.layout is torch.strided and tensor.nbytes > SMALLEST_BLANK)


def is_blank(tensor: Tensor) -> bool:
    return bool(
        tensor.is_cpu and tensor.layout is torch.strided and hasattr(tensor.untyped_storage(), "meshplan_blank")
    )


def mark(tensor: Tensor) -> Tensor:
    tensor.untyped_storage().meshplan_blank = True
    return tensor


def blank(shape: Any, dtype: torch.dtype, pinned: bool = False) -> Tensor:
    tensor = torch.empty(shape, dtype=dtype, device="cpu", pin_memory=pinned)
    return mark(tensor) if _can_be_blank(tensor) else tensor.fill_(1 if tensors.is_float(tensor) else 0)


def received_blank(tensor: Tensor) -> None:
    if _can_be_blank(tensor):
        mark(tensor)


def on_parameter(module: torch.nn.Module, name: str, parameter: Tensor | None) -> None:
    if type(parameter) is torch.nn.Parameter:
        received_blank(parameter)


def converted_for_copy(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """A blocking copy to the GPU converts on the host first, which would touch every page."""
    if name == "_to_copy" and not kwargs.get("non_blocking") and is_blank(args[0]):
        return (blank(args[0].shape, kwargs.get("dtype") or args[0].dtype),)
    if name == "copy_" and not any(args[2:]) and isinstance(args[1], Tensor) and is_blank(args[1]):
        return (args[0], blank(args[1].shape, args[0].dtype))
    return args


def _on_meta(value: Any) -> Any:
    if isinstance(value, Tensor):
        return torch.empty_strided(value.shape, value.stride(), dtype=value.dtype, device="meta")
    return torch.device("meta") if isinstance(value, torch.device) else value


def zeros(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tensor:
    """An offloaded optimizer's state starts as zeros, and is then left blank."""
    tensor = torch.ops.aten.empty.memory_format(*args, **kwargs)
    return tensor if _can_be_blank(tensor) and tensor.nbytes >= SMALLEST_MAPPED else tensor.zero_()


def run(op: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], written: list[Tensor]) -> Any:
    """An operation on the host that has a blank input."""
    if written:
        if not any(is_blank(tensor) or _can_be_blank(tensor) for tensor in written):
            return op(*args, **kwargs)
        for tensor in written:
            received_blank(tensor)
        returns = len(op._schema.returns)
        return tuple(written[:returns]) if returns > 1 else (written[0] if returns else None)
    pinned = bool(kwargs.get("pin_memory")) or name == "_pin_memory"
    if name in ("_to_copy", "clone", "_pin_memory") and (kwargs.get("device") or args[0].device).type == "cpu":
        return blank(args[0].shape, kwargs.get("dtype") or args[0].dtype, pinned)
    try:
        shapes = op(*tensors.mapped(_on_meta, args), **tensors.mapped(_on_meta, kwargs))
    except (RuntimeError, NotImplementedError):
        return op(*args, **kwargs)  # Its result depends on values.
    if (kwargs.get("device") or torch.device("cpu")).type == "meta":
        return shapes
    return tensors.mapped(lambda out: blank(out.shape, out.dtype, pinned) if isinstance(out, Tensor) else out, shapes)
