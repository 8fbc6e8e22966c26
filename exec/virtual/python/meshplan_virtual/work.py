"""What an operation does, in the terms of meshplan's cost models: products, attention, and bytes moved."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from . import tensors, values

Work = dict[str, Any]

PRODUCTS = {"mm", "addmm", "bmm", "baddbmm", "addbmm", "mv", "addmv", "_addmm_activation", "_int_mm"}
# These are bitsandbytes' own kernels, and are taken to run as fast as a 16-bit product.
QUANTISED_PRODUCTS = {"gemm_4bit", "gemv_4bit", "int8_linear_matmul"}
# These read only as much of their first argument as they write, or write only as much of it as they read.
GATHERS = {"embedding", "index", "index_select", "gather", "take", "nll_loss_forward", "nll_loss2d_forward"}
SCATTERS = {"index_put_", "_index_put_impl_", "index_add_", "index_copy_", "scatter_", "scatter_add_"}
# Besides those that PyTorch tags as pointwise, memory bandwidth limits the operations with these words in their names.
STREAMING_WORDS = (
    "foreach fused_adam fused_sgd copy cat stack clone fill zero ones full empty arange rand normal uniform bernoulli "
    "dropout norm softmax loss sum mean max min any all var std prod pool upsample pad index scatter gather embedding "
    "tril triu where backward repeat roll flip scalar nonzero masked equal gelu silu relu glu eq ne lt le gt ge div "
    "mul add sub clamp sqrt lerp amp bitwise logical"
)
_STREAMING = set(STREAMING_WORDS.split())


def _bytes(tensor: Tensor) -> int:
    """A broadcast dimension is read once."""
    if tensor.layout is not torch.strided:
        return 0
    return int(math.prod(size for size, stride in zip(tensor.shape, tensor.stride()) if stride) * tensor.element_size())


def _traffic(name: str, reads: list[Tensor], writes: list[Tensor]) -> int:
    read, written = list(map(_bytes, reads)), sum(map(_bytes, writes))
    if name in GATHERS:
        return sum(read[1:]) + 2 * written
    if name in SCATTERS:
        return 2 * sum(read[1:])
    return sum(read) + written


def _arithmetic(tensor: Tensor, allows_tf32: bool) -> str:
    name = tensors.dtype_name(tensor.dtype)
    if name == "fp32" and allows_tf32:
        return "tf32"
    return name if name in ("fp16", "bf16", "fp8") else ("bf16" if name == "int8" else "fp32")


def _allows_tf32(backend: Any) -> bool:
    # PyTorch refuses the old switch once a script has used the new one.
    return (
        getattr(backend, "fp32_precision", None) == "tf32" if hasattr(backend, "fp32_precision") else backend.allow_tf32
    )


def _product(name: str, reads: list[Tensor], result: Tensor) -> Work:
    left, right = reads[:2] if name in ("_scaled_mm", "_grouped_mm", "_scaled_grouped_mm") else reads[-2:]
    m, n, k = left.shape[-2], right.shape[-1] if right.dim() > 1 else 1, min(left.shape[-1], right.shape[-2:][0])
    batch = left.shape[0] if left.dim() == 3 else 1
    if name == "mm":  # A DTensor may have been gathered on its way in.
        m, n = result.shape
    elif "grouped" in name and left.dim() == 2 and right.dim() == 3:
        batch = right.shape[0]
        m /= batch
    elif "grouped" in name and left.dim() == 2:
        batch = result.shape[0]
        k /= batch
    dtype = _arithmetic(left, _allows_tf32(torch.backends.cuda.matmul))
    return {"m": m, "n": n, "k": k, "batch": batch, "dtype": dtype, "result": result.element_size()}


def _convolution(named: dict[str, Any], output: Tensor) -> Work:
    """cuDNN runs a convolution as an implicit product, and so does each of its two gradients."""
    (source, weight), groups = tensors.among([named["input"], named["weight"]]), named["groups"]
    if weight.shape[1] == 1 and groups > 1:
        return {}  # A depthwise convolution is bound by memory.
    positions = (source if named["transposed"] else output).numel() // weight.shape[0]
    depth, width = weight[0].numel(), weight.shape[0] // groups
    dtype = _arithmetic(source, _allows_tf32(getattr(torch.backends.cudnn, "conv", torch.backends.cudnn)))
    traffic = (source.nbytes + weight.nbytes + output.nbytes) / groups
    common = {"batch": groups, "dtype": dtype, "result": output.element_size(), "traffic": traffic}
    if "output_mask" not in named:
        bias = 0 if named["bias"] is None else 2 * output.nbytes
        return {"products": [{"m": positions, "n": width, "k": depth, **common}], "bytes": bias}
    shapes = [{"m": positions, "n": depth, "k": width}, {"m": width, "n": depth, "k": positions, "sums_batch": True}]
    products = [{**shape, **common} for shape, wanted in zip(shapes, named["output_mask"]) if wanted]
    return {"products": products, "bytes": output.nbytes if named["output_mask"][2] else 0}


def _first(named: dict[str, Any], *names: str) -> Any:
    return next((named[name] for name in names if named.get(name) is not None), None)


def _attention(name: str, named: dict[str, Any]) -> Work:
    query, key = tensors.among([_first(named, "query", "q"), _first(named, "key", "k")])
    if query.dim() == 3:  # The sequences are packed, and are taken to be of one length.
        sequences = max(1, _first(named, "cum_seq_q", "cu_seqlens_q").numel() - 1)
        heads, queries, keys = sequences * query.shape[1], query.shape[0] / sequences, key.shape[0] / sequences
    else:
        head, position = (1, 2) if name.startswith("_scaled_dot_product") else (2, 1)
        heads, queries, keys = query.shape[0] * query.shape[head], query.shape[position], key.shape[position]
    if _first(named, "is_causal", "causal", "custom_mask_type") and queries > 1:
        window = min(keys, _first(named, "window_size_left") or keys)
        window = window if window > 0 else keys
        keys = window - window * (window - 1) / (2 * keys)
    # PyTorch's memory-efficient kernel is of the first FlashAttention's design.
    kind = "flash1" if "efficient" in name else ("flash3" if "cudnn" in name else "flash2")
    return {
        "heads": heads,
        "queries": queries,
        "keys": keys,
        "head_dim": query.shape[-1],
        "kind": kind,
        "dtype": _arithmetic(query, allows_tf32=True),
        "backward": "backward" in name,
        "masked": named.get("attn_bias") is not None,
    }


def _is_attention(name: str, named: dict[str, Any]) -> bool:
    return ("attention" in name or "flash_attn" in name) and _first(named, "query", "q") is not None


def describe(title: str, named: dict[str, Any], reads: list[Tensor], writes: list[Tensor], pointwise: bool) -> Work:
    """`named` has the arguments by their names in the schema."""
    library, _, name = title.partition(".")
    work: Work = {"bytes": _traffic(name, reads, writes), "modelled": True}
    if name in PRODUCTS or name in ("_scaled_mm", "_grouped_mm", "_scaled_grouped_mm"):
        work.update(products=[_product(name, reads, writes[0])], bytes=0)
    elif name in ("convolution", "convolution_backward"):
        work.update(
            _convolution(named, tensors.among([named["grad_output"]])[0] if "grad_output" in named else writes[0])
        )
    elif name in QUANTISED_PRODUCTS:
        k = reads[0].shape[-1]
        product = {"m": reads[0].numel() // k, "n": writes[0].shape[-1], "k": k, "result": writes[0].element_size()}
        work.update(products=[{**product, "batch": 1, "dtype": _arithmetic(reads[0], allows_tf32=True)}], bytes=0)
    elif _is_attention(name, named):
        work.update(attention=_attention(name, named), bytes=0)
    else:
        words = name.strip("_").split("_")
        streams = not _STREAMING.isdisjoint([*words, "_".join(words[:2]).removesuffix("w")])
        is_known = library == "aten" and (pointwise or streams or name in values.OVERWRITING)
        # All of Inductor's kernels but its templates are pointwise or reductions.
        work["modelled"] = is_known or (library == "inductor" and not name.startswith("tem_"))
    return work


def cudnn_workspace(name: str, args: tuple[Any, ...]) -> int:
    """An estimate, since only cuDNN's heuristics on a real GPU know."""
    if "attention" in name:
        return int(4 * args[1].numel()) if "backward" in name else 0  # The queries' gradient accumulates in fp32.
    # Tensor cores want channels last, so other layouts are transposed into the workspace.
    if name == "convolution":
        source, weight = args[:2]
        channels = weight.shape[1] * args[8] if args[6] else weight.shape[0]
        scale = math.prod(args[3]) if args[6] else 1 / math.prod(args[3])
        output = source.nbytes * channels / source.shape[1] * scale
    else:
        source, weight, output = args[1], args[2], args[0].nbytes
    is_last = source.dim() > 2 and source.stride(1) == 1
    return 0 if is_last else int(source.nbytes + weight.nbytes + output)
