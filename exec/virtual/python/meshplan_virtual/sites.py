"""Where an operation comes from: its module, its line and its phase of the step."""

from __future__ import annotations

import dis
import enum
import linecache
import re
import sys
import threading
import weakref
from pathlib import Path
from types import CodeType, FrameType

import torch

from .library import Phase

_MODULE_CALL = torch.nn.Module._wrapped_call_impl.__code__
_NOT_THE_USERS = (str(Path(torch.__file__).parent) + "/", str(Path(__file__).parent), "<frozen")
_WRAPPERS = ("_fsdp_wrapped_module", "_checkpoint_wrapped_module", "_orig_mod", "module")
_MOVES_STATE = re.compile(r"/torch/distributed/fsdp/|/torch/nn/parallel/|/deepspeed/runtime/(?!zero/linear|activation)")
_UPDATES = re.compile(r"/torch/optim/|/torch/nn/utils/clip_grad|/torch/amp/grad_scaler")
_CHECKS_FINITENESS = re.compile(r"is_?(nan|inf|finite)|overflow|inf_or_nan|found_inf")
_CONDITION_LINES = 3
_UPDATING_FUNCTIONS = ("step", "clip_grad_norm_")


class _Role(enum.Enum):
    OTHER = enum.auto()
    MODULE_CALL = enum.auto()
    MOVES_STATE = enum.auto()
    UPDATES = enum.auto()
    RUNS_BACKWARD = enum.auto()
    CHECKPOINTS = enum.auto()


def _role_of(code: CodeType) -> _Role:
    if code is _MODULE_CALL:
        return _Role.MODULE_CALL
    if _MOVES_STATE.search(code.co_filename):
        return _Role.UPDATES if code.co_name in _UPDATING_FUNCTIONS else _Role.MOVES_STATE
    if _UPDATES.search(code.co_filename):
        return _Role.UPDATES
    if "checkpoint" in Path(code.co_filename).stem:
        return _Role.CHECKPOINTS
    return _Role.RUNS_BACKWARD if code.co_name == "_engine_run_backward" else _Role.OTHER


def short_path(file: str) -> str:
    _, found, inside = file.rpartition("-packages/")
    path = Path(file)
    return inside if found else str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def outermost_call() -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    found = None
    while frame is not None:
        found = frame if frame.f_code is _MODULE_CALL else found
        frame = frame.f_back
    return found


def is_branch(decides: bool) -> bool:
    """Whether a value that the running line reads steers it. `decides` says that it is a flag, a count or a shape."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_NOT_THE_USERS):
        frame = frame.f_back
    if frame is None:
        return decides
    # A library's check for overflow passes, as it does in a healthy run.
    file = frame.f_code.co_filename
    condition = "".join(linecache.getlines(file)[frame.f_lineno - 1 : frame.f_lineno + _CONDITION_LINES])
    if "-packages/" in file and _CHECKS_FINITENESS.search(condition + frame.f_code.co_name):
        return False
    if decides:
        return True
    starts = dict(dis.findlinestarts(frame.f_code))
    for instruction in dis.get_instructions(frame.f_code):
        if instruction.offset > frame.f_lasti:
            if starts.get(instruction.offset, frame.f_lineno) != frame.f_lineno:
                return False
            if "JUMP" in instruction.opname and "IF" in instruction.opname:
                return True
    return False


class Sites:
    """Numbers each pair of a module and a line. Module 0 is none."""

    def __init__(self) -> None:
        self.table: dict[tuple[int, str, int], int] = {(0, "", 0): 0}
        self.module_names = [("", "")]  # Each has a name, and a pattern with `*` for an index among its like.
        self.modules: list[weakref.ref[torch.nn.Module] | None] = [None]
        self.roots: list[weakref.ref[torch.nn.Module]] = []
        self._numbers: dict[int, int] = {}
        self._strays: weakref.WeakSet[torch.nn.Module] = weakref.WeakSet()
        self._codes: dict[CodeType, tuple[_Role, bool]] = {}
        # Autograd numbers its nodes in each thread, and a reentrant checkpoint makes nodes in the backward thread.
        self._forward_nodes: dict[int, int] = {}
        self._recomputed_nodes: dict[int, int] = {}
        self._last_node = {Phase.FORWARD: -1, Phase.RECOMPUTE: -1}

    def number_of(self, module: torch.nn.Module) -> int:
        number = self._numbers.get(id(module), 0)
        known = self.modules[number]
        return number if known is not None and known() is module else 0

    def _add(self, module: torch.nn.Module, name: str, pattern: str) -> None:
        if not self.number_of(module):
            self._numbers[id(module)] = len(self.modules)
            self.modules.append(weakref.ref(module))
            self.module_names.append((name or type(module).__name__, pattern or type(module).__name__))
        children = dict(module.named_children())
        are_alike = len({type(child) for child in children.values()}) == 1
        for key, child in children.items():
            if key in _WRAPPERS:
                self._add(child, name, pattern)
            else:
                outer, outer_pattern = (name, pattern) if name or not key.isdigit() else 2 * (type(module).__name__,)
                index = "*" if key.isdigit() and are_alike else key
                self._add(child, f"{outer}.{key}".lstrip("."), f"{outer_pattern}.{index}".lstrip("."))

    def _meet(self, module: torch.nn.Module) -> int:
        """A module that is nobody's child and has no parameters counts as part of the one that calls it."""
        if module in self._strays:
            return 0
        call = outermost_call()
        for root in (call.f_locals["self"] if call else module, module):
            if not self.number_of(root):
                if root is not (call and call.f_locals["self"]) and next(root.parameters(), None) is None:
                    self._strays.add(root)
                    return 0
                self.roots.append(weakref.ref(root))
            self._add(root, "", "")
        return self.number_of(module)

    def _remember_nodes(self, phase: Phase, site: int) -> None:
        # The operation's node exists already. Views are not watched, and their nodes go with the next operation.
        nodes = self._forward_nodes if phase is Phase.FORWARD else self._recomputed_nodes
        newest = torch._C._autograd._get_sequence_nr() - 1
        for number in range(self._last_node[phase] + 1, newest + 1):
            nodes[number] = site
        self._last_node[phase] = newest

    def locate(self, is_updating: bool = False) -> tuple[int, Phase, bool]:
        """The running operation's site and phase, and whether a module is being called."""
        module, file, line = 0, "", 0
        roles = set()
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and not (module and line):
            code = frame.f_code
            known = self._codes.get(code)
            if known is None:
                known = self._codes[code] = _role_of(code), not code.co_filename.startswith(_NOT_THE_USERS)
            role, is_users = known
            if is_users and not line:
                file, line = code.co_filename, frame.f_lineno
            if role is not _Role.OTHER and not module:
                roles.add(role)
                if role is _Role.MODULE_CALL:
                    # This frame's locals are the call's own arguments, so a copy of them keeps nothing alive.
                    called = frame.f_locals["self"]
                    module = self.number_of(called) or self._meet(called)
            frame = frame.f_back

        node = torch._C._current_autograd_node()
        # A checkpoint reruns its function with gradients on, and that function need not be a module.
        reruns = _Role.CHECKPOINTS in roles and torch.is_grad_enabled()
        if node is not None and not module and _Role.MOVES_STATE not in roles and not reruns:
            if "AccumulateGrad" in node.name():
                return 0, Phase.COPIES, False
            nested = _Role.RUNS_BACKWARD in roles and threading.current_thread() is not threading.main_thread()
            nodes = self._recomputed_nodes if nested else self._forward_nodes
            return nodes.get(node._sequence_nr(), 0), Phase.BACKWARD, False

        site = self.table.setdefault((module, file, line), len(self.table))
        if is_updating or (_Role.UPDATES in roles and not module):
            return site, Phase.OPTIMIZER, False
        # DDP's reducer works in a callback at the end of backward, with no Python above it.
        if _Role.MOVES_STATE in roles or (node is None and torch._C._current_graph_task_id() >= 0):
            return site, Phase.COPIES, bool(module) and node is None
        phase = Phase.FORWARD if node is None else Phase.RECOMPUTE
        self._remember_nodes(phase, site)
        return site, phase, bool(module) and node is None

    def rows(self) -> list[dict[str, object]]:
        return [
            {"module": module, "line": f"{short_path(file)}:{line}" if line else ""}
            for module, file, line in self.table
        ]
