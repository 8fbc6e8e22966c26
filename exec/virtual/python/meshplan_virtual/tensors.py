"""Finding tensors among arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_PLAIN = (Tensor, torch.nn.Parameter)


def among(values: Iterable[Any]) -> list[Tensor]:
    """A wrapper such as DTensor stands for the tensors that it holds on this rank."""
    found = []
    for value in values:
        if type(value) in _PLAIN:
            found.append(value)
        elif isinstance(value, (list, tuple)):
            found += among(value)
        elif isinstance(value, Tensor):
            is_wrapper = hasattr(value, "__tensor_flatten__")
            found += among(getattr(value, name) for name in value.__tensor_flatten__()[0]) if is_wrapper else [value]
    return found


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)([mapped(change, each) for each in value])
    if isinstance(value, dict):
        return {name: mapped(change, each) for name, each in value.items()}
    return change(value)


def is_float(tensor: Tensor) -> bool:
    return bool(tensor.dtype.is_floating_point or tensor.dtype.is_complex)


def address(tensor: Tensor) -> int:
    return int(tensor.data_ptr()) if tensor.is_cuda and tensor.layout is torch.strided else 0


_SHORT_NAMES = {"float32": "fp32", "float16": "fp16", "bfloat16": "bf16", "float64": "fp64"}


def dtype_name(dtype: torch.dtype) -> str:
    name = str(dtype).removeprefix("torch.")
    return "fp8" if name.startswith("float8") else _SHORT_NAMES.get(name, name)


def described(tensor: Tensor) -> dict[str, Any]:
    size = tensor.numel() * tensor.element_size()
    return {"dtype": dtype_name(tensor.dtype), "shape": list(tensor.shape), "bytes": size}
