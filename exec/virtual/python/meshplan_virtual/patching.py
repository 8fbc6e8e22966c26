"""Changes a library once the script has imported it."""

from __future__ import annotations

import functools
import importlib.abc
import importlib.machinery
import inspect
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

Patch = Callable[[ModuleType], None]
_waiting: dict[str, list[Patch]] = {}
# Most patches are known only once torch is there, and one of these may be what imports it.
_IMPORT_TORCH = ("transformers.", "diffusers.", "deepspeed.", "accelerate.", "peft.")
_loading: set[str] = set()


class _Loader(importlib.abc.Loader):
    def __init__(self, loader: importlib.abc.Loader) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType | None:
        return self.loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        _loading.add(name)
        self.loader.exec_module(module)
        _loading.discard(name)
        for patch in _waiting.pop(name, []):
            patch(module)


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in _waiting and ("torch" in sys.modules or not name.startswith(_IMPORT_TORCH)):
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec is not None and spec.loader is not None:
                spec.loader = _Loader(spec.loader)
                return spec
        return None


def watch_imports() -> None:
    sys.meta_path.insert(0, _Finder())


def after_import(name: str, patch: Patch) -> None:
    if name in sys.modules and name not in _loading:
        patch(sys.modules[name])
    else:
        _waiting.setdefault(name, []).append(patch)


def wrap(target: str, wrapper: Callable[..., Any]) -> None:
    """Sends calls of `module:Class.function` to `wrapper(original, *args, **kwargs)`, in versions that have it."""
    module_name, _, path = target.partition(":")
    *owners, name = path.split(".")

    def patch(module: ModuleType) -> None:
        owner = functools.reduce(lambda outer, inner: getattr(outer, inner, None), owners, module)  # type: ignore[arg-type,return-value]
        found = inspect.getattr_static(owner, name, None)
        if found is None:
            return
        kind = type(found) if isinstance(found, (staticmethod, classmethod)) else None
        original = found.__func__ if kind else found

        @functools.wraps(original, updated=())
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        setattr(owner, name, kind(replacement) if kind else replacement)

    after_import(module_name, patch)


def skip(target: str, result: object = None) -> None:
    wrap(target, lambda *args, **kwargs: result)
