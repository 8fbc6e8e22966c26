"""Sees every operation on its way from autograd to its kernel.

A dispatch mode would be simpler, but autograd allocates differently while one is active. So each operation gets a
kernel under the dispatch key `Fake`, which PyTorch leaves unused.
"""

from __future__ import annotations

import functools
import threading
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import host, library, patching, ranks, tensors, values, work
from .library import MADE_UP, REAL, Phase

_C = torch._C
KEY = _C._parse_dispatch_key("Fake")
_PYTHON = _C.DispatchKey.Python
_ABOVE_PYTHON = _C._dispatch_keyset_full() - _C._dispatch_keyset_full_after(_PYTHON).add(_PYTHON)
# These launch nothing, or take arguments that do not survive the trip through Python.
_UNWATCHED = ("aten::set_", "aten::record_stream", "aten::is_", "aten::sym_", "aten::_unsafe_view", "aten::_assert")
_UNWATCHED_LIBRARIES = ("prim", "prims", "profiler", "quantized", "static_runtime", "_c10d_functional", "_dtensor")
_SIZED_BY_VALUES = {"_unique", "_unique2", "unique_dim", "unique_consecutive", "bincount", "repeat_interleave"}
_USES_CUDNN = ("convolution", "_scaled_dot_product_cudnn")


class Operator:
    """What is worked out once for each operator."""

    def __init__(self, qualified: str) -> None:
        library_name, _, rest = qualified.partition("::")
        self.name, _, overload = rest.partition(".")
        self.op = getattr(getattr(getattr(torch.ops, library_name), self.name), overload or "default")
        self.title = f"{library_name}.{self.name}"
        self.is_aten = library_name == "aten"
        self.is_collective = library_name == "c10d"
        self.pointwise = torch.Tag.pointwise in self.op.tags
        arguments = self.op._schema.arguments
        self.names = [argument.name for argument in arguments]
        self.written = [each.name for each in arguments if each.alias_info is not None and each.alias_info.is_write]
        self.unread = {each.name for each in arguments if each.is_out}
        if self.name in values.OVERWRITING or self.name.startswith(values.SHAPE_ONLY):
            self.unread.add("self")
        self.is_uninitialised = "empty" in self.name.split("_")


def _is_symbolic(found: list[Tensor]) -> bool:
    """torch.compile is working out shapes."""
    if _C._get_dispatch_mode(_C._TorchDispatchModeKey.FAKE) is not None:
        return True
    return any(_C._dispatch_keys(tensor).has(_PYTHON) for tensor in found)


def _signature(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return tuple(map(_signature, value))
    return value if isinstance(value, int) else value is None


class Watcher:
    """`locate` gives an operation's site and phase, and `reads_made_up` hears when the host is given such values."""

    def __init__(
        self, locate: Callable[[list[Tensor]], tuple[int, Phase]], reads_made_up: Callable[[int, bool], None]
    ) -> None:
        self.calls: list[work.Work] = []
        self.deals_experts = False
        self._locate = locate
        self._reads_made_up = reads_made_up
        self._numbers: dict[Any, int] = {}
        self._operators: dict[str, Operator] = {}
        self._seen: set[str] = set()
        self._libraries: dict[str, Any] = {}
        self._last_site = 0
        self._products = 0

    def install(self) -> None:
        self._library("_").fallback(torch.library.fallthrough_kernel, "Fake")
        self.watch_new_operators()
        # Indexing by a mask calls this from C++.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._library("aten").m.impl("aten::nonzero", "CUDA", self._nonzero, False)
        _C._dispatch_tls_set_dispatch_key_included(KEY, True)
        patching.wrap("threading:Thread._bootstrap_inner", _in_new_thread)

    def _library(self, name: str) -> Any:
        if name not in self._libraries:
            self._libraries[name] = torch.library.Library(name, "IMPL")
        return self._libraries[name]

    def watch_new_operators(self) -> None:
        for name in set(_C._dispatch_get_all_op_names()) - self._seen:
            self._seen.add(name)
            namespace, _, rest = name.partition("::")
            if namespace in _UNWATCHED_LIBRARIES or name.startswith(_UNWATCHED):
                continue
            has_kernel = functools.partial(_C._dispatch_has_kernel_for_dispatch_key, name)
            if not _C._dispatch_has_kernel(name) or (
                has_kernel("CompositeImplicitAutograd") and not has_kernel("CUDA")
            ):
                continue
            base, _, overload = rest.partition(".")
            schema = _C._get_schema(f"{namespace}::{base}", overload)
            aliases = [each.alias_info for each in schema.arguments if each.alias_info is not None]
            is_view = bool(aliases) and not schema.is_mutable
            if not is_view and (namespace != "aten" or not base.startswith(("resize_", "as_strided_", "detach_"))):
                self._library(namespace).m.impl(name, "Fake", functools.partial(self.run, name), True)

    def _nonzero(self, mask: Tensor) -> Any:
        with _C._ExcludeDispatchKeyGuard(_ABOVE_PYTHON), _C.DisableTorchFunction():
            result, content = values.run_on_cpu(torch.ops.aten.nonzero.default, (mask,), {})
        if content < REAL:
            self._reads_made_up(self._last_site, True)
        return result

    def run(self, qualified: str, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        operator = self._operators.get(qualified) or self._operators.setdefault(qualified, Operator(qualified))
        with _C.DisableTorchFunction():
            named = dict(zip(operator.names, args), **kwargs)
            found = tensors.among(named.values())
            device = kwargs.get("device")
            on_gpu = any(tensor.is_cuda for tensor in found) or (device is not None and device.type == "cuda")
            is_symbolic = keys.has(_PYTHON) and _is_symbolic(found)
            if on_gpu and not is_symbolic:
                return self._run_on_gpu(operator, keys, args, kwargs, named, found)
            if operator.is_collective and not is_symbolic and "process_group" in named:
                return ranks.collective_on_host(operator.op, named)
            if not operator.is_aten:
                return operator.op.redispatch(keys.remove(KEY), *args, **kwargs)
            with _C._ExcludeDispatchKeyGuard(_ABOVE_PYTHON):
                if qualified == "aten::zeros" and not keys.has(_PYTHON):
                    return host.zeros(args, kwargs)
                if is_symbolic or not any(map(host.is_blank, found)):
                    return operator.op(*args, **kwargs)
                return self._run_on_host(operator, keys, args, kwargs, named, found)

    def _run_on_host(
        self, operator: Operator, keys: Any, args: Any, kwargs: Any, named: dict[str, Any], found: list[Tensor]
    ) -> Any:
        written = tensors.among(named[name] for name in operator.written)
        if keys.has(_PYTHON) and len(operator.op._schema.returns) > 0:
            return args[0] if written and operator.written == ["self"] else operator.op(*args, **kwargs)
        result = host.run(operator.op, operator.name, args, kwargs, written)
        if not operator.is_uninitialised:
            self.record_on_host(operator.title, found + (written or tensors.among([result])))
        return result

    def _run_on_gpu(
        self, operator: Operator, keys: Any, args: Any, kwargs: Any, named: dict[str, Any], found: list[Tensor]
    ) -> Any:
        site, phase = self._locate(found)
        self._last_site = site
        reads = (
            tensors.among(v for name, v in named.items() if name not in operator.unread) if operator.unread else found
        )
        written = tensors.among(named[name] for name in operator.written)
        call, title, products = 0, operator.title, self._products
        library.begin_operation(site, phase, operator.is_aten)
        try:
            blocks = [library.use(tensors.address(tensor), False) for tensor in reads]
            if operator.is_aten:
                with _C._ExcludeDispatchKeyGuard(_ABOVE_PYTHON):
                    result, writes = self._run_aten(operator, args, kwargs, values.Inputs(reads, blocks), written, site)
            else:
                # The operations inside another library's operator are watched too.
                if operator.is_collective:
                    ranks.announce_group(named)
                result = operator.op.redispatch(keys.remove(KEY), *args, **kwargs)
                writes = written + tensors.among([result])
                if self._products > products:  # Its own kernels only prepare a product that is priced already.
                    title += "_setup"
            for tensor in writes:
                library.use(tensors.address(tensor), True)
            call = self._call_number(title, named, reads, writes, operator.pointwise)
            self._products += operator.name in work.PRODUCTS
            return result
        finally:
            library.end_operation(call, operator.is_aten)

    def _run_aten(
        self, operator: Operator, args: Any, kwargs: Any, inputs: values.Inputs, written: list[Tensor], site: int
    ) -> tuple[Any, list[Tensor]]:
        op, name = operator.op, operator.name
        is_wrapped = any(hasattr(each, "__tensor_flatten__") for each in _outer(args))
        if name in _SIZED_BY_VALUES and not is_wrapped:
            result, content = values.run_on_cpu(op, args, kwargs)
            if content < REAL:
                self._reads_made_up(site, True)
            return result, tensors.among([result])
        if name.startswith(_USES_CUDNN) and not is_wrapped:
            library.set_workspace(work.cudnn_workspace(name, args))

        result = op(*(args if is_wrapped else host.converted_for_copy(name, args, kwargs)), **kwargs)

        made = [tensor for tensor in tensors.among([result]) if not any(tensor is each for each in written)]
        writes = written if written and is_wrapped else written + made
        if operator.is_uninitialised or name == "nonzero":
            return result, writes
        if is_wrapped or (written and made):
            inputs.small = False
        on_cpu, dealt = values.follow(op, name, args, kwargs, inputs, writes)
        self.deals_experts |= dealt and name == "topk" and torch.is_grad_enabled()
        reaches_host = isinstance(result, (bool, int, float, complex))
        if inputs.content <= MADE_UP and (reaches_host or (name == "_to_copy" and result.is_cpu)):
            decides = isinstance(result, int) if reaches_host else not tensors.is_float(result)
            self._reads_made_up(site, decides)
        return (on_cpu if reaches_host and on_cpu is not None else result), writes

    def _call_number(
        self, title: str, named: dict[str, Any], reads: list[Tensor], writes: list[Tensor], pointwise: bool
    ) -> int:
        """Calls of one operator on tensors of the same shapes share a description. Call 0 is one that failed."""
        shapes = tuple((tensor.shape, tensor.dtype, tensor.is_contiguous()) for tensor in reads + writes)
        key = title, shapes, _signature(list(named.values()))
        number = self._numbers.get(key)
        if number is None:
            with _C._ExcludeDispatchKeyGuard(_ABOVE_PYTHON):
                call = work.describe(title, named, reads, writes, pointwise)
            call["writes"] = list(map(tensors.described, writes))
            self.calls.append({"name": title, **call})
            number = self._numbers[key] = len(self.calls)
        return number

    def record_kernel(self, title: str, reads: list[Tensor], writes: list[Tensor]) -> None:
        """For a kernel that is launched outside PyTorch's dispatcher."""
        site, phase = self._locate(reads)
        library.begin_operation(site, phase, False)
        for group, is_written in ((reads, False), (writes, True)):
            for tensor in group:
                library.use(tensors.address(tensor), is_written)
        library.launch(torch.cuda.current_stream().cuda_stream)
        library.end_operation(self._call_number(title, {}, reads, writes, False), False)

    def record_on_host(self, title: str, moved: list[Tensor]) -> None:
        key = title, sum(tensor.nbytes for tensor in moved)
        if key not in self._numbers:
            self.calls.append({"name": title, "bytes": key[1], "modelled": True, "on_host": True, "writes": []})
            self._numbers[key] = len(self.calls)
        library.begin_operation(0, Phase.OPTIMIZER, False)
        library.end_operation(self._numbers[key], False)


def _outer(args: tuple[Any, ...]) -> list[Any]:
    return [each[0] if isinstance(each, list) and each else each for each in args]


def _in_new_thread(original: Callable[..., None], thread: threading.Thread) -> None:
    _C._dispatch_tls_set_dispatch_key_included(KEY, True)
    original(thread)
