"""Counts optimizer steps, and hands the driver its report when there have been enough."""

from __future__ import annotations

import atexit
import enum
import faulthandler
import functools
import os
import signal
import sys
import threading
import time
import weakref
from typing import Any

import torch
from torch import Tensor
from torch.optim import optimizer as optimizers

from . import facts, guards, host, library, settings, sites, tensors
from .library import Kind, Phase
from .watch import Watcher


def _tag(found: Any, kind: Kind) -> None:
    for tensor in tensors.among(found):
        if tensor.is_cuda:
            library.tag(tensors.address(tensor), kind)


def _held_beside(parameter: Tensor) -> list[Any]:
    """DeepSpeed's shard of a parameter, and the scales of a quantised one."""
    packing = getattr(parameter, "quant_state", None)
    states = [each for each in (packing, getattr(packing, "state2", None)) if each is not None]
    return [getattr(parameter, "ds_tensor", None), *(list(vars(each).values()) for each in states)]


class _Forward(enum.IntEnum):
    """The batch is that of the pass that learns. A compiled pass does not show that it does."""

    NONE = 0
    BEGUN = 1
    LEARNING = 2


class Session:
    """A step ends where the next forward pass begins, so that it includes all that follows the update."""

    def __init__(self) -> None:
        self.sites = sites.Sites()
        self.watcher = Watcher(self.locate, self.reads_made_up)
        self.seen = facts.Seen()
        self.steps = 0
        self.made_up: dict[int, bool] = {}
        self._process = os.getpid()
        self._optimizers: list[weakref.ref[torch.optim.Optimizer]] = []
        self._updates_open = 0
        self._has_gradients = False
        self._has_updated = False
        self._forward = _Forward.NONE
        self._micro_batches = 0
        self._uses_gpu = False

    def locate(self, inputs: list[Tensor]) -> tuple[int, Phase]:
        site, phase, in_module = self.sites.locate(self._updates_open > 0 and not torch.is_grad_enabled())
        self._uses_gpu = True
        if phase is Phase.BACKWARD:
            self._micro_batches += self._forward is not _Forward.NONE
            self._has_gradients, self._forward = True, _Forward.NONE
        elif phase is Phase.RECOMPUTE:
            self.seen.recomputes = True
        elif phase is not Phase.OPTIMIZER:
            # A loss that is logged after the update still requires a gradient, but it is no leaf.
            learns = any(each.requires_grad and (in_module or each.is_leaf) for each in inputs)
            learns = learns and phase is Phase.FORWARD and torch.is_grad_enabled()
            if self._has_updated and (in_module or learns):
                self._end_step()
            guards.has_trained |= in_module
            forward = _Forward.LEARNING if learns else (_Forward.BEGUN if in_module else _Forward.NONE)
            if phase is Phase.FORWARD and forward > self._forward:
                self._forward = forward
                self.seen.begin_micro_batch(sites.outermost_call())
            self.seen.autocast |= in_module and torch.is_autocast_enabled()
        return site, phase

    def reads_made_up(self, site: int, decides: bool) -> None:
        if site not in self.made_up and guards.has_trained:
            self.made_up[site] = sites.is_branch(decides)

    def before_update(self, optimizer: torch.optim.Optimizer, *_: Any) -> None:
        self._updates_open += 1
        if not any(known() is optimizer for known in self._optimizers) and self._has_gradients:
            self._optimizers.append(weakref.ref(optimizer))
            self.seen.meet_optimizer(optimizer)
        self._tag_state()

    def after_update(self, optimizer: torch.optim.Optimizer, *_: Any) -> None:
        self._updates_open -= 1
        # With several optimizers, as in a GAN, a step lasts until the last of them has had its turn.
        if self._has_gradients and self._optimizers and self._optimizers[-1]() is optimizer:
            self._has_updated = True

    def _live(self, references: list[Any]) -> list[Any]:
        return [found for found in (reference() for reference in references) if found is not None]

    def _tag_state(self) -> None:
        with torch._C.DisableTorchFunction():
            for optimizer in self._live(self._optimizers):
                held = [parameter for group in optimizer.param_groups for parameter in group["params"]]
                _tag([held, [list(state.values()) for state in optimizer.state.values()]], Kind.OPTIMIZER)
                _tag([parameter.grad for parameter in held], Kind.GRADIENTS)
            # The optimizer's own parameters are master weights unless they are the model's.
            for root in self._live(self.sites.roots):
                parameters = list(root.parameters())
                _tag([parameters, list(root.buffers()), list(map(_held_beside, parameters))], Kind.WEIGHTS)
                _tag([each.grad for each in parameters if each.is_leaf], Kind.GRADIENTS)

    def _close_step(self) -> None:
        self._tag_state()
        library.end_step()
        self.steps += 1
        self.seen.micro_batches = self._micro_batches
        self._has_updated = self._has_gradients = False
        self._forward = _Forward.NONE
        self._micro_batches = 0

    def _end_step(self) -> None:
        self._close_step()
        if self.steps >= int(settings.setting("STEPS")):
            self._report("report")
            settings.wait_for_the_end()
        settings.answer("progress", {"steps": self.steps})
        self.watcher.watch_new_operators()

    def _report(self, name: str) -> None:
        with torch._C.DisableTorchFunction():
            read = facts.read_off(self.seen, self.sites, self._live(self._optimizers), self.watcher.calls)
        library.flush()
        report = {
            "process": self._process,
            "torch": torch.__version__,
            "sites": self.sites.rows(),
            "calls": self.watcher.calls,
            "made_up": [{"site": site, "branches": branches} for site, branches in self.made_up.items()],
            "deals_experts": self.watcher.deals_experts,
            "blocked": sorted(guards.blocked),
        }
        settings.answer(name, report | read)

    def at_exit(self) -> None:
        if os.getpid() != self._process or not self._uses_gpu:
            return
        if self._has_updated:
            self._close_step()
        self._tag_state()
        failure = getattr(sys, "last_value", None)
        if self.steps > 0 and (failure is None or self.steps >= int(settings.setting("STEPS"))):
            self._report("report")
            settings.wait_for_the_end()
        # A shell script may go on to the Python that trains.
        self._report("unfinished")


@functools.cache
def current() -> Session:
    return Session()


def _end_with_driver() -> None:
    """The driver ends every process of a dry run, unless it is killed first."""
    try:
        while True:
            os.kill(int(settings.setting("DRIVER")), 0)
            time.sleep(1)
    except ProcessLookupError:
        os.killpg(0, signal.SIGKILL)


def install() -> None:
    session = current()
    threading.Thread(target=_end_with_driver, daemon=True).start()
    # At a timeout the driver asks where the script is.
    faulthandler.register(signal.SIGUSR2, file=(settings.FOLDER / "stacks.txt").open("a"), all_threads=True)
    (settings.FOLDER / f"attached.{os.getpid()}").touch()
    session.watcher.install()
    torch.nn.modules.module.register_module_parameter_registration_hook(host.on_parameter)
    optimizers.register_optimizer_step_pre_hook(session.before_update)
    optimizers.register_optimizer_step_post_hook(session.after_update)
    atexit.register(session.at_exit)
