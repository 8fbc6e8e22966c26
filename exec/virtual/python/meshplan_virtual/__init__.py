"""The part of the virtual GPU that runs inside the user's Python. docs/dry-run.md says what it does.

It imports nothing that the script does not: each library is patched when the script has imported it.
"""

from __future__ import annotations

from types import ModuleType

from . import guards, launchers, patching, settings


def start() -> None:
    patching.watch_imports()
    guards.install()
    launchers.install()
    patching.after_import("torch", _attach)


def _attach(torch: ModuleType) -> None:
    if torch.version.cuda is None:
        settings.refuse("cpu-torch", torch.__version__)
    if tuple(int(part) for part in torch.__version__.split(".")[:2]) < settings.OLDEST_TORCH:
        settings.refuse("old-torch", torch.__version__)

    from . import extensions, flash, pretrained, ranks, session

    ranks.install()
    pretrained.install()
    extensions.install()
    flash.install()
    session.install()
