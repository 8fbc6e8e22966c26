"""What `meshplan dry-run` asks for, and the files through which it is answered."""

from __future__ import annotations

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any, NoReturn

OLDEST_TORCH = (2, 6)


def setting(name: str) -> str:
    return os.environ.get(f"MESHPLAN_VIRTUAL_{name}", "")


FOLDER = Path(setting("FOLDER"))
RANK = int(setting("RANK") or 0)


def answer(name: str, content: dict[str, Any]) -> None:
    """The driver never sees half a file."""
    draft = FOLDER / f"{name}.{os.getpid()}"
    draft.write_text(json.dumps(content, default=str))
    draft.replace(FOLDER / f"{name}.json")


def wait_for_the_end() -> NoReturn:
    """Exiting would let a shell script around this one go on to its next command."""
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not stream.closed:
            stream.flush()
    threading.Event().wait()
    raise SystemExit(1)


def refuse(reason: str, detail: object = "") -> NoReturn:
    """Ends the dry run. The driver has the words for each reason."""
    answer("refusal", {"reason": reason, "detail": str(detail), "python": sys.executable})
    wait_for_the_end()
