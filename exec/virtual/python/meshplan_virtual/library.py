"""The preloaded library's own entry points, and the enumerations that it shares with this package."""

from __future__ import annotations

import ctypes
import enum
from typing import Any

_library = ctypes.PyDLL("libcuda.so.1")


def _function(name: str, arguments: int) -> Any:
    function = getattr(_library, f"meshplan_{name}")
    function.argtypes = [ctypes.c_uint64] * arguments
    function.restype = ctypes.c_uint64
    return function


begin_operation = _function("begin_operation", 3)
end_operation = _function("end_operation", 2)
use = _function("use", 2)
block = _function("block", 1)
block_start = _function("block_start", 1)
set_content = _function("set_content", 2)
tag = _function("tag", 2)
launch = _function("launch", 1)
set_group = _function("set_group", 2)
set_workspace = _function("set_workspace", 1)
end_step = _function("end_step", 0)
flush = _function("flush", 0)

# `use` and `block` return a size with one of these in its lowest bits. Plain integers compare faster than an enum.
UNWRITTEN, BLANK, MADE_UP, REAL = range(4)
CONTENT_BITS = 3


class Phase(enum.IntEnum):
    """The first of meshplan's TimePart."""

    FORWARD = 0
    BACKWARD = 1
    RECOMPUTE = 2
    OPTIMIZER = 3
    COPIES = 4


class Kind(enum.IntEnum):
    """The first of meshplan's MemoryPart."""

    WEIGHTS = 0
    GRADIENTS = 1
    OPTIMIZER = 2
