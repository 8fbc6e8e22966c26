"""Values for the tensors that scripts branch on: masks, counts, indices and losses.

Kernels compute nothing, so an operation on small tensors is repeated on the CPU, in the same memory. Anything else
is blank, and is given made-up values only when something needs them.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from . import host, library, tensors
from .library import BLANK, CONTENT_BITS, MADE_UP, REAL, UNWRITTEN

# No larger block has values. Attention masks are the largest integer tensors that scripts look into.
LARGEST_FLOATS = 256 << 10
LARGEST_INTEGERS = 32 << 20
# The caching allocator rounds a request up by less than this, or a large one by less than 1 MiB.
ROUNDING = 512

CPU = torch.device("cpu")
# These choose among scores. On scores that are not real they deal the choices out evenly.
CHOOSING = {"topk", "argmax", "argmin", "multinomial", "max", "min", "sort"}
# These do not read their first argument.
SHAPE_ONLY = ("new_", "empty", "zeros_like", "ones_like", "full_like", "rand_like", "randn_like", "randint_like")
OVERWRITING = {"copy_", "fill_", "zero_", "normal_", "uniform_", "random_", "bernoulli_", "exponential_"}


def is_small(tensor: Tensor, block: int) -> bool:
    if not tensor.is_cuda:
        return not tensor.is_meta
    limit = LARGEST_FLOATS if tensors.is_float(tensor) else LARGEST_INTEGERS
    return tensor.numel() == 0 or (0 < block <= limit + CONTENT_BITS and tensor.nbytes <= limit)


def content_of(tensor: Tensor, block: int) -> int:
    if tensor.numel() == 0:
        return REAL
    if tensor.is_cuda:
        return max(BLANK, block & CONTENT_BITS)
    return BLANK if host.is_blank(tensor) else REAL


def _memory(address: int, size: int, dtype: torch.dtype) -> Tensor:
    storage = torch._C._construct_storage_from_data_pointer(address, CPU, size)
    return torch.empty(0, dtype=dtype, device=CPU).set_(storage)


def on_cpu(value: Any) -> Any:
    """A device tensor's memory as a CPU tensor, or any other argument as the CPU takes it."""
    if isinstance(value, Tensor):
        if not value.is_cuda:
            return value
        if value.numel() == 0:
            return torch.empty(value.shape, dtype=value.dtype, device=CPU)
        extent = 1 + sum((size - 1) * stride for size, stride in zip(value.shape, value.stride()))
        memory = _memory(value.data_ptr(), extent * value.element_size(), value.dtype)
        return memory.as_strided(value.shape, value.stride())
    if isinstance(value, torch.device):
        return CPU
    return None if isinstance(value, torch.Generator) else value


def make_up(tensor: Tensor) -> None:
    """Ones are safe to divide by, and zeros are safe as indices and as flags of overflow."""
    address = tensors.address(tensor)
    block = library.block(address)
    if block > CONTENT_BITS and block & CONTENT_BITS < MADE_UP:
        whole = _memory(library.block_start(address), block & ~CONTENT_BITS, tensor.dtype)
        whole.fill_(1 if tensors.is_float(tensor) else 0)
        library.set_content(address, MADE_UP)


def _store(output: Tensor, value: Tensor | None, content: int) -> None:
    address = tensors.address(output)
    block = library.block(address)
    before = block & CONTENT_BITS
    if address and before != UNWRITTEN and output.nbytes + max(ROUNDING, output.nbytes // 2) < block:
        content = min(content, before)  # The rest of the block is as it was.
    if value is not None:
        on_cpu(output).copy_(value)
    library.set_content(address, content)


def _deal(name: str, args: tuple[Any, ...], kwargs: dict[str, Any], indices: Tensor) -> None:
    position = 2 if name == "topk" else 1
    dim = args[position] if len(args) > position and name != "multinomial" else kwargs.get("dim")
    dim = dim if type(dim) is int else -1
    choices = max(1, args[0].shape[dim])
    if name == "sort":
        dealt = torch.arange(choices, device=CPU).expand(indices.movedim(dim, -1).shape).movedim(-1, dim)
    else:
        # Starting in the middle keeps generated tokens away from the special ones at a vocabulary's ends.
        dealt = ((torch.arange(indices.numel(), device=CPU) + choices // 2) % choices).view(indices.shape)
    _store(indices, dealt, MADE_UP)


class Inputs:
    """What is known of an operation's inputs before it runs."""

    def __init__(self, inputs: list[Tensor], blocks: list[int]) -> None:
        self.tensors = inputs
        self.small = all(map(is_small, inputs, blocks))
        contents = list(map(content_of, inputs, blocks)) if self.small else [BLANK]
        self.content = min(contents, default=REAL)
        blank = [tensor for tensor, content in zip(inputs, contents) if content == BLANK]
        self.has_blank_floats = any(map(tensors.is_float, blank))
        self.is_large_and_blank = len(blank) == len(inputs) and any(each.nbytes > LARGEST_FLOATS for each in blank)

    def compute(self, op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        for tensor in self.tensors:
            make_up(tensor)
        args, kwargs = tensors.mapped(on_cpu, (args, kwargs))
        if op is torch.ops.aten.histc.default:  # Only the CUDA kernel takes integers.
            return op(args[0].double(), *args[1:], **kwargs)
        return op(*args, **kwargs)


def _is_worth_computing(inputs: Inputs, outputs: list[Tensor]) -> bool:
    if not inputs.small or inputs.is_large_and_blank:
        return False
    if not all(is_small(output, library.block(tensors.address(output))) for output in outputs):
        return False
    only_floats_on_gpu = all(output.is_cuda and tensors.is_float(output) for output in outputs)
    return not (outputs and inputs.has_blank_floats and only_floats_on_gpu)


def _leave_blank(name: str, outputs: list[Tensor]) -> None:
    for output in outputs:
        address = tensors.address(output)
        if not output.is_cuda:
            host.received_blank(output)
        elif name == "all" and output.dim() == 0 and is_small(output, library.block(address)):
            _store(output, torch.ones((), dtype=output.dtype, device=CPU), MADE_UP)  # Checks of finiteness pass.
        else:
            # What had values keeps them, so that a gradient scaler's flag of overflow stays clear.
            library.set_content(address, MADE_UP if library.block(address) & CONTENT_BITS >= MADE_UP else BLANK)


def follow(
    op: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], inputs: Inputs, outputs: list[Tensor]
) -> tuple[Any, bool]:
    """Brings the values up to date with an operation that has run. Returns its result on the CPU, and if it dealt."""
    last = outputs[-1] if outputs else None
    chooses = name in CHOOSING and last is not None and last.dtype is torch.int64 and tensors.is_float(args[0])
    if chooses and inputs.content < REAL and args[0].dim() > 0:
        _leave_blank(name, outputs)
        if is_small(last, library.block(tensors.address(last))):
            _deal(name, args, kwargs, last)
        return None, True
    if _is_worth_computing(inputs, outputs):
        try:
            result = inputs.compute(op, args, kwargs)
        except (RuntimeError, IndexError):
            pass  # The CPU lacks the kernel, or made-up values do not suit it.
        else:
            content = max(MADE_UP, inputs.content)
            results = [None] * len(outputs) if op._schema.is_mutable else tensors.among([result])
            for output, value in zip(outputs, results):
                if value is None or value.shape == output.shape:  # Scratch results differ between devices.
                    _store(output, value, content)
            return result, False
    _leave_blank(name, outputs)
    return None, False


def run_on_cpu(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, int]:
    """For an operation whose kernel asks the device for the size of its result. Also returns the content."""
    found = tensors.among(args)
    inputs = Inputs(found, [library.block(tensors.address(tensor)) for tensor in found])
    device = next(tensor.device for tensor in found if tensor.is_cuda)
    content = max(MADE_UP, inputs.content)

    def stand_in(value: Any) -> Any:
        return (
            torch.zeros((), dtype=value.dtype, device=CPU).expand(value.shape) if isinstance(value, Tensor) else value
        )

    def to_device(result: Tensor) -> Tensor:
        output = torch.empty_like(result, device=device)
        if is_small(output, library.block(tensors.address(output))):
            _store(output, result, content)
        return output

    result = inputs.compute(op, args, kwargs) if inputs.small else op(*tensors.mapped(stand_in, args), **kwargs)
    stream = torch.cuda.current_stream(device)
    library.launch(stream.cuda_stream)
    stream.synchronize()
    return tensors.mapped(to_device, result), content
