"""Makes torchrun, accelerate, deepspeed and torch.multiprocessing start one rank, and open no port."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from . import patching, settings

DEEPSPEED = "deepspeed.launcher.runner"


def _check_rank(ranks: int) -> None:
    if ranks <= settings.RANK:
        settings.refuse("rank", ranks)


def _set_rank(ranks: int, per_node: int) -> None:
    """Sets what torchrun would."""
    variables = {
        "RANK": settings.RANK,
        "LOCAL_RANK": settings.RANK % per_node,
        "GROUP_RANK": settings.RANK // per_node,
        "WORLD_SIZE": ranks,
        "LOCAL_WORLD_SIZE": per_node,
        "MASTER_ADDR": "localhost",
        "MASTER_PORT": 29500,
        "TORCHELASTIC_RUN_ID": "none",
        "MESHPLAN_VIRTUAL_DEVICES": per_node,
        "MESHPLAN_VIRTUAL_HAS_RANK": 1,
    }
    os.environ.update({name: str(value) for name, value in variables.items()})


def _become_rank(command: list[str], nodes: int, per_node: int) -> NoReturn:
    """The job's own size holds where it has one."""
    settings.answer("launcher", {"ranks": nodes * per_node})
    if settings.setting("IS_SIZED") == "1":
        _set_rank(int(settings.setting("GPUS")), int(settings.setting("DEVICES")))
    else:
        _check_rank(nodes * per_node)
        _set_rank(nodes * per_node, per_node)
    os.environ.pop("CUDA_VISIBLE_DEVICES", None)
    command = [word.replace("${local_rank}", os.environ["LOCAL_RANK"]) for word in command]
    sys.stdout.flush()
    os.execvp(command[0], command)


def _launch_agent(original: Any, config: Any, entrypoint: Any, args: list[Any], *more: Any, **kwargs: Any) -> NoReturn:
    if not isinstance(entrypoint, str):
        settings.refuse("unsupported", "a launcher that is given a function, as by torchrun --run-path")
    _become_rank([entrypoint, *map(str, args)], config.max_nodes, config.nproc_per_node)


def _deepspeed(original: Any, args: list[str] | None = None) -> NoReturn:
    options = sys.modules[DEEPSPEED].parse_args(args)
    command = [] if options.no_python else [sys.executable, "-u", *(["-m"] if options.module else [])]
    command += [options.user_script, *([] if options.no_local_rank else ["--local_rank=${local_rank}"])]
    per_node = options.num_gpus if options.num_gpus > 0 else int(settings.setting("DEVICES"))
    _become_rank(command + options.user_args, max(1, options.num_nodes), per_node)


def _start_processes(
    original: Any, fn: Callable[..., Any], args: tuple[Any, ...] = (), nprocs: int = 1, *more: Any, **kwargs: Any
) -> None:
    _check_rank(nprocs)
    fn(settings.RANK, *args)


def install() -> None:
    if int(settings.setting("GPUS") or 1) > 1 and not settings.setting("HAS_RANK"):
        _set_rank(int(settings.setting("GPUS")), int(settings.setting("DEVICES")))
    patching.wrap("torch.distributed.launcher.api:launch_agent", _launch_agent)
    patching.wrap(f"{DEEPSPEED}:main", _deepspeed)
    if DEEPSPEED in sys.orig_argv:
        # Under -m the launcher is a second copy of its module, which no patch reaches.
        words = sys.orig_argv[sys.orig_argv.index(DEEPSPEED) + 1 :]
        patching.after_import("deepspeed", lambda _: importlib.import_module(DEEPSPEED).main(words))
    patching.wrap("torch.multiprocessing.spawn:start_processes", _start_processes)
    # accelerate would try the main process's port, which may be on another machine.
    patching.skip("accelerate.utils.other:is_port_in_use", False)
