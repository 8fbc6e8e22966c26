"""flash-attn is rarely installed where there is no GPU. If transformers asks for it, PyTorch's copy stands in."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from typing import Any

import torch

from . import patching

_NAME = "flash_attention_2"
_UTILITIES = "transformers.modeling_flash_attention_utils"


# transformers reads from these signatures what it may pass. A soft cap changes no tensor's size.
def _attend(
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    cu_seqlens_q: torch.Tensor | None = None,
    cu_seqlens_k: torch.Tensor | None = None,
    max_seqlen_q: int | None = None,
    max_seqlen_k: int | None = None,
    dropout_p: float = 0.0,
    softmax_scale: float | None = None,
    causal: bool = False,
    window_size: tuple[int, int] = (-1, -1),
    softcap: float = 0.0,
    deterministic: bool = False,
) -> torch.Tensor:
    lengths = (cu_seqlens_q, cu_seqlens_k, int(max_seqlen_q or q.shape[1]), int(max_seqlen_k or k.shape[1]))
    window = {"window_size_left": window_size[0], "window_size_right": window_size[1]}
    forward = torch.ops.aten._flash_attention_forward
    return forward(q, k, v, *lengths, dropout_p, causal, False, scale=softmax_scale, **window)[0]


def _check(original: Callable[..., Any], model: Any, attn_implementation: str | None, *args: Any, **kwargs: Any) -> Any:
    if attn_implementation == _NAME and getattr(model, "_supports_flash_attn", False):
        return _NAME
    return original(model, attn_implementation, *args, **kwargs)


def _functions(original: Callable[..., Any], implementation: str | None, *args: Any, **kwargs: Any) -> Any:
    if implementation not in (_NAME, None):
        return original(implementation, *args, **kwargs)
    utilities = sys.modules[_UTILITIES]
    for_decoding = [None] if hasattr(utilities, "_flash_with_kvcache_fn") else []
    return _attend, _attend, *for_decoding, utilities._pad_input, utilities._unpad_input


def install() -> None:
    if importlib.util.find_spec("flash_attn") is None:
        patching.wrap("transformers.modeling_utils:PreTrainedModel._check_and_adjust_attn_implementation", _check)
        patching.wrap(f"{_UTILITIES}:_lazy_imports", _functions)
