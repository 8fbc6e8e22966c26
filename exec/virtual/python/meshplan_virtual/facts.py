"""Reads the job off the script's own objects, in the keys of a job file."""

from __future__ import annotations

import collections
import math
import os
import sys
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch
from torch import Tensor

from . import tensors
from .sites import Sites
from .work import Work

Keys = dict[str, Any]

_TASKS = {
    "SFTTrainer": "sft",
    "DPOTrainer": "dpo",
    "RewardTrainer": "reward",
    "GKDTrainer": "distill",
    "DistillationTrainer": "distill",
    "GRPOTrainer": "grpo",
}
_LORA_TARGETS = ("q", "k", "v", "o", "gate", "up", "down")
# Liger's kernels have these words in their names.
_FUSIONS = {"norm": "_norm_", "rope": "_rope", "gate": "glu_"}


def _class_names(value: object) -> set[str]:
    return {kind.__name__ for kind in type(value).__mro__}


@dataclass
class Seen:
    """What can only be seen while the script runs."""

    batch: tuple[int, ...] = ()
    is_tokens: bool = False
    micro_batches: int = 0
    ranks: int = 1
    autocast: bool = False
    recomputes: bool = False
    lacks_hub_kernels: bool = False
    updated: torch.dtype | None = None  # DeepSpeed hands the optimizer its master weights only while it steps.
    trainer: set[str] = field(default_factory=set)

    def begin_micro_batch(self, call: FrameType | None) -> None:
        self.ranks = torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1
        if call is None:
            return
        named = call.f_locals["kwargs"]
        given = [named.get("input_ids"), *call.f_locals["args"], *named.values()]
        given += [value for each in given if isinstance(each, dict) for value in each.values()]
        first = next((tensor for tensor in tensors.among(given) if tensor.dim() > 0), None)
        if first is not None:
            self.batch, self.is_tokens = tuple(first.shape), first.dim() == 2 and not tensors.is_float(first)

    def meet_optimizer(self, optimizer: torch.optim.Optimizer) -> None:
        held = [each for group in optimizer.param_groups for each in group["params"]]
        self.updated = max(held, key=Tensor.numel).dtype if held else self.updated
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            if frame.f_code.co_name == "train" and frame.f_code.co_filename.endswith("transformers/trainer.py"):
                self.trainer = _class_names(frame.f_locals["self"])
            frame = frame.f_back


@dataclass
class Weight:
    """A parameter as the model has it, however it is sharded or packed."""

    owner: torch.nn.Module
    shape: tuple[int, ...]
    dtype: torch.dtype
    trainable: bool
    quantised: bool
    tied: bool = False  # An earlier module holds it.

    @property
    def elements(self) -> int:
        return 0 if self.tied else math.prod(self.shape)


def _weights(root: torch.nn.Module) -> list[Weight]:
    found = []
    flattened = set()
    met = set()
    for flat in {id(p): p for m in root.modules() if (p := vars(m).get("_handle")) is not None}.values():
        flat = flat.flat_param
        for info, shape, own in zip(flat._param_infos, flat._shapes, flat._params or [flat] * len(flat._shapes)):
            found.append(Weight(info.module, tuple(shape), flat.dtype, own.requires_grad, False))
            flattened |= {id(flat), id(own)}
    for module in root.modules():
        for parameter in module.parameters(recurse=False):
            if id(parameter) not in flattened:
                packing = getattr(parameter, "quant_state", None)
                shape = getattr(packing, "shape", None) or getattr(parameter, "ds_shape", parameter.shape)
                quantised = packing is not None or parameter.dtype is torch.int8
                found.append(Weight(module, tuple(shape), parameter.dtype, parameter.requires_grad, quantised))
                found[-1].tied = id(parameter) in met
                met.add(id(parameter))
    return found


def _commonest_dtype(weights: list[Weight]) -> torch.dtype:
    counts: collections.Counter[torch.dtype] = collections.Counter()
    for weight in weights:
        counts[weight.dtype] += 0 if weight.quantised else weight.elements
    return max(counts, key=counts.__getitem__, default=torch.float32)


def _having(root: torch.nn.Module, class_name: str) -> Any:
    return next((module for module in root.modules() if class_name in _class_names(module)), None)


def _strategy(root: torch.nn.Module, optimizers: list[Any]) -> Keys:
    if (engine := _having(root, "DeepSpeedEngine")) is not None:
        stage = int(engine.zero_optimization_stage())
        offloads = [
            each and each.device != "none" for each in (engine.zero_offload_param(), engine.zero_offload_optimizer())
        ]
        offload = "all" if offloads[0] else ("optimizer" if offloads[1] else "none")
        return {"layout.strategy": f"zero{stage}" if stage else "ddp", "layout.offload": offload}
    if (first := _having(root, "FullyShardedDataParallel")) is not None:
        name = {"NO_SHARD": "ddp", "SHARD_GRAD_OP": "zero2", "FULL_SHARD": "fsdp"}.get(
            first.sharding_strategy.name, "hsdp"
        )
        keys: Keys = {"layout.strategy": name, "layout.offload": "all" if first.cpu_offload.offload_params else "none"}
        return keys | {"stack.fsdp_version": 1} | ({"layout.shard_group": first.world_size} if name == "hsdp" else {})
    keys = {"layout.strategy": "ddp"}
    if any("ZeroRedundancyOptimizer" in _class_names(each) for each in optimizers):
        keys["layout.strategy"] = "zero1"
    meshes = [each for each in root.parameters() if hasattr(each, "device_mesh")]
    if not meshes:
        return keys
    widest = max(meshes, key=lambda each: each.device_mesh.ndim)
    sizes = list(widest.device_mesh.shape)
    if _having(root, "FSDPModule") is None:
        return keys | {"layout.tp": sizes[-1]}
    is_hybrid = len(sizes) > 1 and widest.placements[0].is_replicate()
    keys = {"layout.strategy": "hsdp" if is_hybrid else "fsdp", "stack.fsdp_version": 2}
    keys |= {"layout.shard_group": sizes[1]} if is_hybrid else {}
    keys |= {"layout.offload": "all"} if widest.is_cpu else {}
    return keys | ({"layout.tp": sizes[-1]} if len(sizes) > 1 + is_hybrid else {})


def _optimizer(optimizer: Any) -> Keys:
    """An optimizer that no job can name is left out, and the report says so."""
    name, group = type(optimizer).__name__.lower(), optimizer.param_groups[0]
    settings = getattr(optimizer, "args", None)
    if "adam" in name:
        eight_bits = "8bit" in name or getattr(settings, "optim_bits", 32) == 8
        known = ("paged-" if getattr(optimizer, "is_paged", False) else "") + ("adamw-8bit" if eight_bits else "adamw")
    elif name == "sgd":
        known = "sgd-momentum" if group.get("momentum") else "sgd"
    else:
        known = next((each for each in ("lion", "adafactor", "muon") if each in name), "")
    is_foreach = type(optimizer).__module__.startswith("torch.optim") and not group.get("fused")
    keys = {"stack.optimizer_impl": "foreach" if is_foreach else "fused"}
    return keys | ({"training.optimizer": known} if known else {})


def _adapters(root: torch.nn.Module, weights: list[Weight]) -> Keys:
    layers = [(name, module) for name, module in root.named_modules() if "LoraLayer" in _class_names(module)]
    if not layers:
        return {"training.method": "full"}
    names = {name.rpartition(".")[2] for name, _ in layers}
    keys: Keys = {
        "training.method": "qlora" if any(each.quantised for each in weights) else "lora",
        "training.lora.rank": max(layers[0][1].r.values()),
        "stack.adapter_dtype": "fp32"
        if _commonest_dtype([w for w in weights if w.trainable]).itemsize == 4
        else "bf16",
    }
    if dropout := max(getattr(each, "p", 0.0) for each in layers[0][1].lora_dropout.values()):
        keys["training.lora.dropout"] = dropout
    targets = [each for each in _LORA_TARGETS if f"{each}_proj" in names]
    return keys | ({"training.lora.targets": targets} if len(targets) == len(names) < len(_LORA_TARGETS) else {})


def _precision(seen: Seen, weights: list[Weight], calls: list[Work]) -> Keys:
    operations: collections.Counter[str] = collections.Counter()
    for product in (each for call in calls for each in call.get("products", [])):
        operations[product["dtype"]] += product["m"] * product["n"] * product["k"] * product["batch"]
    arithmetic = "fp8" if operations["fp8"] else max(operations, key=operations.__getitem__, default="fp32")
    if arithmetic not in ("fp16", "bf16"):
        return {"training.precision": arithmetic}
    has_masters = (seen.updated or _commonest_dtype(weights)).itemsize == 4
    keys: Keys = {"training.precision": f"{arithmetic}-mixed" if has_masters else arithmetic}
    if (
        2 * sum(each.elements for each in weights if each.trainable) < sum(each.elements for each in weights)
        and _commonest_dtype(weights).itemsize == 4
    ):
        keys |= {} if any(each.quantised for each in weights) else {"training.base_dtype": "fp32"}
    return keys | ({"stack.autocast": True} if seen.autocast and not has_masters else {})


def _kernels(calls: list[Work], has_tokens: bool) -> Keys:
    keys: Keys = {}
    kernels = " ".join({call["name"] for call in calls if call["name"].startswith("triton.")})
    attention = [call["attention"] for call in calls if "attention" in call]
    if attention:
        masked = any(each["masked"] for each in attention)
        keys |= {"stack.attention_mask": True} if masked else {"training.attention": attention[-1]["kind"]}
    elif has_tokens:
        keys["training.attention"] = "eager"
    fuses = [fusion for fusion, word in _FUSIONS.items() if word in kernels]
    if fuses or any(call["name"].startswith("inductor.") for call in calls):
        keys |= {"training.fused_kernels": True} | ({"stack.fuses": fuses} if fuses else {})
    return keys | ({"training.fused_loss": True} if "cross_entropy" in kernels else {})


def _batch(seen: Seen, task: str | None, replicas: int) -> Keys:
    if not seen.batch:
        return {}
    # Both halves of each pair go through the model together.
    size = max(1, seen.batch[0] // 2) if task in ("dpo", "reward") else seen.batch[0]
    keys = {"layout.micro_batch": size, "training.global_batch": size * max(1, seen.micro_batches) * replicas}
    return keys | ({"training.seq_len": seen.batch[1]} if seen.is_tokens else {})


def _modules(sites: Sites, weights: list[Weight]) -> list[dict[str, Any]]:
    """A block is a module that FSDP and checkpointing would wrap: a child of an outermost list of modules."""
    rows: list[dict[str, Any]] = [
        {"name": name, "pattern": pattern, "block": 0, "parameters": []} for name, pattern in sites.module_names
    ]
    lists = (torch.nn.ModuleList, torch.nn.Sequential)
    for reference in sites.modules:
        module = reference() if reference is not None else None
        if isinstance(module, lists) and not rows[sites.number_of(module)]["block"]:
            for child in module:
                for inner in child.modules():
                    rows[sites.number_of(inner)]["block"] = sites.number_of(child)
    rows[0]["block"] = 0
    for weight in weights:
        entry = {key: getattr(weight, key) for key in ("shape", "trainable", "quantised", "tied")}
        rows[sites.number_of(weight.owner)]["parameters"].append(entry)
    return rows


def read_off(seen: Seen, sites: Sites, optimizers: list[Any], calls: list[Work]) -> dict[str, Any]:
    roots = [root for root in (reference() for reference in sites.roots) if root is not None]
    owned = [(root, _weights(root)) for root in roots] or [(torch.nn.Module(), [])]
    root, weights = max(owned, key=lambda each: (sum(w.elements for w in each[1] if w.trainable), len(each[1])))
    task = next((task for trainer, task in _TASKS.items() if trainer in seen.trainer), None)

    framework = "trl" if task else ("transformers" if seen.trainer else "pytorch")
    job: Keys = {"training.framework": framework} | ({"training.task": task} if task else {})
    job |= _strategy(root, optimizers) | _adapters(root, weights) | _precision(seen, weights, calls)
    job |= _batch(seen, task, seen.ranks // job.get("layout.tp", 1)) | _kernels(calls, seen.is_tokens)
    job |= (_optimizer(optimizers[-1]) if optimizers else {}) | {
        "layout.recompute": "full" if seen.recomputes else "none"
    }
    allocator = " ".join(os.environ.get(name, "") for name in ("PYTORCH_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"))
    job |= {"training.allocator": "expandable"} if "expandable_segments:True" in allocator else {}

    pretrained = _having(root, "PreTrainedModel")
    config = pretrained.config if pretrained is not None else None
    classes = [call["writes"][0]["shape"][-1] for call in calls if call["name"] == "aten._log_softmax"]
    every, counted = [], set()
    for _, held in sorted(owned, key=lambda each: -len(each[1])):  # One root may lie inside another.
        every += [weight for weight in held if id(weight.owner) not in counted]
        counted |= {id(weight.owner) for weight in held}
    return {
        "job": job,
        "ranks": seen.ranks,
        "lacks_hub_kernels": seen.lacks_hub_kernels,
        "micro_batches": seen.micro_batches,
        "model_class": type(pretrained or getattr(root, "module", root)).__name__,
        "model_name": getattr(config, "name_or_path", ""),
        "config": config.to_json_string(use_diff=False) if config is not None else "",
        "vocabulary": getattr(config.get_text_config(), "vocab_size", 0) if config else max(classes, default=0),
        "parameters": sum(each.elements for each in weights),
        "trainable_parameters": sum(each.elements for each in weights if each.trainable),
        "modules": _modules(sites, every),
    }
