"""Keeps a dry run from harming anything: it saves no weights, changes no existing file and reports to no service."""

from __future__ import annotations

import os
import shutil
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import patching, settings

# What was kept from happening, for the report.
blocked: set[str] = set()
# From the first forward pass on, any tensor may hold values that are not real.
has_trained = False

_SAVES = (
    "safetensors.torch:save_file",
    "safetensors.torch:save_model",
    "torch.distributed.checkpoint.state_dict_saver:save",
    "torch.distributed.checkpoint.state_dict_saver:save_state_dict",
    "torch.jit._serialization:save",
    "transformers.modeling_utils:PreTrainedModel.save_pretrained",
    "transformers.trainer:Trainer._save_checkpoint",
    "transformers.trainer:Trainer.save_model",
    "transformers.trainer:Trainer.save_state",
    "peft.peft_model:PeftModel.save_pretrained",
    "diffusers.models.modeling_utils:ModelMixin.save_pretrained",
    "diffusers.pipelines.pipeline_utils:DiffusionPipeline.save_pretrained",
    "accelerate.accelerator:Accelerator.save_state",
    "accelerate.accelerator:Accelerator.save_model",
    "deepspeed.runtime.engine:DeepSpeedEngine.save_checkpoint",
    "deepspeed.runtime.engine:DeepSpeedEngine.save_16bit_model",
    "lightning.pytorch.trainer.trainer:Trainer.save_checkpoint",
    "pytorch_lightning.trainer.trainer:Trainer.save_checkpoint",
)
_HUB_WRITES = (
    "create_",
    "upload_",
    "delete_",
    "update_",
    "move_",
    "super_squash",
    "preupload_",
    "batch_bucket",
    "sync_",
)
_PUSHES = (
    "transformers.trainer:Trainer.init_hf_repo",
    "transformers.trainer:Trainer.push_to_hub",
    "transformers.utils.hub:PushToHubMixin.push_to_hub",
    "datasets.arrow_dataset:Dataset.push_to_hub",
    "datasets.dataset_dict:DatasetDict.push_to_hub",
)
_TRACKER_LISTS = (
    "transformers.integrations.integration_utils:get_reporting_integration_callbacks",
    "accelerate.tracking:filter_trackers",
)


def _block(target: str, what: str, result: Callable[..., Any] = lambda *args, **kwargs: None) -> None:
    def instead(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        blocked.add(what)
        return result(*args, **kwargs)

    patching.wrap(target, instead)


# Existing files.

_copies: dict[str, Path] = {}
_unsaved: set[str] = set()


def _resolved(path: Any) -> str | None:
    return os.path.realpath(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else None


def _is_protected(path: str | None) -> bool:
    """It was there before the run, and is not a device or part of a library's cache."""
    if path is None or path.endswith((".lock", ".pyc")):
        return False
    caches = [os.environ.get(name) for name in ("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_DATASETS_CACHE")]
    free = [str(settings.FOLDER), "/dev", "/proc", "/sys", os.path.expanduser("~/.cache"), *filter(None, caches)]  # noqa: PTH111
    if any(Path(path).is_relative_to(os.path.realpath(folder)) for folder in free):
        return False
    try:
        return Path(path).stat().st_ctime_ns <= (settings.FOLDER / "lib").stat().st_ctime_ns
    except OSError:
        return False


def _open(original: Callable[..., Any], file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    writes = any(letter in mode for letter in "wa+")
    path = _resolved(file) if writes or _copies else None
    if path is not None and writes and path not in _copies and _is_protected(path) and Path(path).is_file():
        blocked.add("files")
        copy = settings.FOLDER / f"copy.{os.getpid()}.{len(_copies)}"
        if "w" not in mode:
            shutil.copyfile(path, copy)
        _copies[path] = copy
    return original(_copies.get(path or "", file), mode, *args, **kwargs)


def _holds_protected(path: str | None) -> bool:
    if path is None:
        return False
    return _is_protected(path) or (Path(path).is_dir() and any(_is_protected(str(p)) for p in Path(path).rglob("*")))


def _remove(original: Callable[..., Any], path: Any, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dir_fd") is None and (_resolved(path) in _unsaved or _holds_protected(_resolved(path))):
        return blocked.add("files")
    return original(path, *args, **kwargs)


def _rename(original: Callable[..., Any], src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
    source, target = _resolved(src), _resolved(dst)
    if source in _unsaved or _holds_protected(source) or (_is_protected(target) and Path(dst).is_file()):
        return blocked.add("files")
    return original(src, dst, *args, **kwargs)


def _holds_weights(value: Any) -> bool:
    from . import host

    torch = sys.modules["torch"]
    leaves = torch.utils._pytree.tree_leaves(value)
    found = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
    return any(isinstance(leaf, torch.nn.Module) for leaf in leaves) or any(
        t.is_cuda or host.is_blank(t) for t in found
    )


def _torch_save(original: Callable[..., None], obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
    """A script may cache its data this way, and pickle sends tensors between processes through it."""
    path = _resolved(f)
    is_file = path is not None or hasattr(f, "name")
    if not is_file or not (has_trained or _is_protected(path) or _holds_weights(obj)):
        return original(obj, f, *args, **kwargs)
    _unsaved.add(path or _resolved(f.name) or "")
    return blocked.add("checkpoints")


# Services.


def _block_hub(module: types.ModuleType) -> None:
    def repository(api: Any, repo_id: str = "", *args: Any, **kwargs: Any) -> Any:
        return module.RepoUrl(f"{api.endpoint}/{repo_id}", api.endpoint)

    for name in filter(lambda name: name.startswith(_HUB_WRITES), list(vars(module.HfApi))):
        _block(f"{module.__name__}:HfApi.{name}", "hub", *([repository] if name == "create_repo" else []))
        if hasattr(module, name):
            setattr(module, name, getattr(module.api, name))


def _without_trackers(original: Any, wanted: Any = None, *args: Any, **kwargs: Any) -> list[Any]:
    if wanted and wanted not in ("none", ["none"]):
        blocked.add("trackers")
    return []


def _offline_wandb(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    blocked.add("trackers")
    return original(*args, **kwargs | {"mode": "disabled"})


def _events_in_scratch(original: Callable[..., None], writer: Any, log_dir: Any, *args: Any, **kwargs: Any) -> None:
    blocked.add("trackers")
    original(writer, str(settings.FOLDER / "tensorboard"), *args, **kwargs)


def _finished_future(*args: Any, **kwargs: Any) -> Any:
    import concurrent.futures

    future: concurrent.futures.Future[None] = concurrent.futures.Future()
    future.set_result(None)
    return future


def install() -> None:
    for target in ("builtins:open", "io:open"):
        patching.wrap(target, _open)
    for target in ("os:remove", "os:unlink", "shutil:rmtree"):
        patching.wrap(target, _remove)
    for target in ("os:rename", "os:replace"):
        patching.wrap(target, _rename)
    patching.wrap("torch.serialization:save", _torch_save)
    for target in _SAVES:
        _block(target, "checkpoints")
    _block("torch.distributed.checkpoint.state_dict_saver:async_save", "checkpoints", _finished_future)

    patching.after_import("huggingface_hub.hf_api", _block_hub)
    for target in _PUSHES:
        _block(target, "hub")
    for target in _TRACKER_LISTS:
        patching.wrap(target, _without_trackers)
    patching.wrap("wandb:init", _offline_wandb)
    patching.skip("wandb:login", True)
    _block("mlflow.tracking._tracking_service.utils:set_tracking_uri", "trackers")
    patching.wrap("torch.utils.tensorboard.writer:FileWriter.__init__", _events_in_scratch)
