"""Kernels that are compiled on first use: Triton's, torch.compile's and DeepSpeed's. None is compiled here."""

from __future__ import annotations

import re
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

from . import library, patching, session, settings, tensors


def _record(title: str, arguments: Any, written: Any = ()) -> None:
    with torch._C.DisableTorchFunction():
        reads = [tensor for tensor in tensors.among(arguments) if tensor.is_cuda]
        writes = tensors.among(written)
        # A kernel does not say which of its arguments it writes, but it must write those that nothing has yet.
        for tensor in reads:
            if library.block(tensors.address(tensor)) & library.CONTENT_BITS == library.UNWRITTEN:
                library.set_content(tensors.address(tensor), library.BLANK)
                writes.append(tensor)
        reads = [each for each in reads if not any(each is new for new in writes[len(tensors.among(written)) :])]
        session.current().watcher.record_kernel(title, reads, writes)


def _triton_kernel(original: Any, kernel: Any, *args: Any, **kwargs: Any) -> None:
    while hasattr(kernel, "fn"):
        kernel = kernel.fn
    _record(f"triton.{kernel.__name__}", [*args, *kwargs.values()])


def _triton_utilities(original: Any, utilities: Any) -> None:
    def properties(device: int) -> dict[str, int]:
        known = torch.cuda.get_device_properties(device)
        return {
            "max_shared_mem": known.shared_memory_per_block_optin,
            "max_num_regs": known.regs_per_multiprocessor,
            "multiprocessor_count": known.multi_processor_count,
            "warpSize": known.warp_size,
        }

    utilities.get_device_properties = properties


def _inductor_kernel(original: Any, compiler: Any, name: str, source: str, *args: Any, **kwargs: Any) -> Any:
    # Inductor names a kernel for its kind, the operations that it fuses, and a serial number.
    title = "inductor." + re.sub(r"^triton_|_\d+$", "", name)
    return SimpleNamespace(run=lambda *arguments, **options: _record(title, arguments))


def _hide_from_dynamo(module: ModuleType) -> None:
    """Dynamo would compile this package's frames whenever a compiled function runs an operation."""
    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):
        never = frames._FrameExecStrategy(frames._FrameAction.SKIP, frames._FrameAction.SKIP)
        watcher = type(session.current().watcher)
        current = session.Session
        for function in (watcher.run, watcher._nonzero, _record, current.before_update, current.after_update):
            frames.set_code_exec_strategy(function.__code__, never)


def _fused_adam(chunk: int, flag: Any, lists: list[list[torch.Tensor]], *args: Any) -> None:
    _record("deepspeed.fused_adam", lists, lists[1:])


def _cpu_adam(*args: Any) -> None:
    parameters, gradients, *moments = tensors.among(args)
    session.current().watcher.record_on_host("deepspeed.cpu_adam", [gradients, *2 * [parameters, *moments]])


def _nothing(*args: Any) -> None:
    pass


_DEEPSPEED_OPS = {
    "fused_adam": SimpleNamespace(multi_tensor_adam=_fused_adam),
    "cpu_adam": SimpleNamespace(
        create_adam=_nothing,
        destroy_adam=_nothing,
        adam_update=_cpu_adam,
        # DeepSpeed does without its variants that scale or copy as they update.
        adam_copy_supported=_nothing,
        adam_grad_scale_supported=_nothing,
    ),
    "deepspeed_shm_comm": None,
}


def _deepspeed_op(original: Callable[..., Any], builder: Any, *args: Any, **kwargs: Any) -> Any:
    if builder.name not in _DEEPSPEED_OPS:
        settings.refuse("unsupported", f"DeepSpeed's {builder.name} extension")
    return _DEEPSPEED_OPS[builder.name]


def install() -> None:
    patching.wrap("triton.runtime.jit:JITFunction.run", _triton_kernel)
    patching.wrap("triton.runtime.autotuner:Autotuner.run", _triton_kernel)
    patching.wrap("triton.backends.nvidia.driver:CudaUtils.__init__", _triton_utilities)
    patching.wrap("torch._inductor.async_compile:AsyncCompile.triton", _inductor_kernel)
    patching.after_import("torch._dynamo.eval_frame", _hide_from_dynamo)
    # DeepSpeed asks nvcc for its version when it is imported on a machine with a GPU.
    for module in ("deepspeed.ops.op_builder.builder", "op_builder.builder"):
        patching.skip(f"{module}:installed_cuda_version", tuple(map(int, torch.version.cuda.split(".")[:2])))
        patching.wrap(f"{module}:OpBuilder.load", _deepspeed_op)
