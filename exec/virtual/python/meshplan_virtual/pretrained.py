"""Makes `from_pretrained` work from a model's config alone. The library still places and quantises the weights."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import torch

from . import host, patching, session, settings


def _blank_weights(model: torch.nn.Module, dtype: torch.dtype | None = None) -> dict[str, torch.Tensor]:
    tied = getattr(model, "all_tied_weights_keys", None) or {}
    weights = {}
    for name, held in model.state_dict(keep_vars=True).items():
        if name not in tied and isinstance(held, torch.Tensor):
            is_quantised = type(held) not in (torch.Tensor, torch.nn.Parameter)
            wanted = (dtype or torch.bfloat16) if is_quantised else held.dtype
            weights[name] = host.blank(getattr(held, "ds_shape", held.shape), wanted)
    return weights


def _load(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    position = next(index for index, each in enumerate(args) if isinstance(each, torch.nn.Module))
    model, given = args[position : position + 2]
    if given is not None:
        return original(*args, **kwargs)
    if len(args) > position + 3 and hasattr(args[position + 3], "weight_mapping"):
        # The blank weights have the model's own names, and not those of its files.
        object.__setattr__(args[position + 3], "weight_mapping", [])
    weights = _blank_weights(model, getattr(model.config, "dtype", None))
    return original(*args[: position + 1], weights, *args[position + 2 :], **kwargs)


def _dtype(original: Callable[..., Any], dtype: Any, files: Any, config: Any, *args: Any, **kwargs: Any) -> Any:
    if dtype == "auto" and getattr(config, "dtype", None) is None:
        dtype = torch.float32  # Only the weights would say, and a config that does not is from before 16-bit files.
    return original(dtype, files, config, *args, **kwargs)


def _quantiser(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Weights that bitsandbytes quantised before they were saved take what they would if it did so now."""
    result = original(*args, **kwargs)
    quantiser = result[0]
    if quantiser is not None and quantiser.pre_quantized:
        method = quantiser.quantization_config.quant_method
        if method != "bitsandbytes":
            settings.refuse("unsupported", f"a checkpoint quantised with {getattr(method, 'value', method)}")
        quantiser.pre_quantized = False
    return result


def _hub_kernels(original: Callable[..., Any], model: Any, *args: Any, **kwargs: Any) -> Any:
    """transformers fetches kernels from the hub when it sees a GPU. Where it cannot, the model keeps its own code."""
    try:
        return original(model, *args, **kwargs)
    except (OSError, ValueError):
        session.current().seen.lacks_hub_kernels = True
        return model


def _diffusers(original: Any, cls: Any, name: Any, **options: Any) -> Any:
    if options.get("quantization_config") is not None:
        settings.refuse("unsupported", "quantised models of diffusers")
    where = ("subfolder", "revision", "cache_dir", "token", "local_files_only")
    config = cls.load_config(name, **{key: options[key] for key in where if options.get(key) is not None})
    model = cls.from_config(config, **{key: value for key, value in options.items() if key in config})
    dtype = options.get("torch_dtype") or options.get("dtype")
    return (model.to(dtype) if isinstance(dtype, torch.dtype) else model).eval()


def _without_weights(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    weights = ["*.safetensors", "*.bin", "*.ckpt", "*.msgpack", "*.onnx", "*.onnx_data", "*.pb"]
    return original(*args, **kwargs | {"ignore_patterns": [*(kwargs.get("ignore_patterns") or []), *weights]})


def install() -> None:
    # Threads would allocate in another order each time.
    os.environ["HF_DEACTIVATE_ASYNC_LOAD"] = "1"
    modeling = "transformers.modeling_utils"
    patching.skip(f"{modeling}:_get_resolved_checkpoint_files", (None, None))
    patching.wrap(f"{modeling}:PreTrainedModel._load_pretrained_model", _load)
    patching.wrap(f"{modeling}:get_hf_quantizer", _quantiser)
    patching.wrap("transformers.integrations.hub_kernels:_kernels_kernelize", _hub_kernels)
    patching.after_import(modeling, _patch_dtype)
    patching.wrap("diffusers.models.modeling_utils:ModelMixin.from_pretrained", _diffusers)
    patching.wrap("diffusers.pipelines.pipeline_utils:snapshot_download", _without_weights)


def _patch_dtype(module: Any) -> None:
    # Before version 5 the function took the class first, and did not read the weights unless it was told to.
    if hasattr(module, "LoadStateDictConfig"):
        patching.wrap(f"{module.__name__}:_get_dtype", _dtype)
