"""Runs the program, shows its progress, and stops it when the call is interrupted."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ._results import Result

PROGRAM = Path(__file__).parent / "bin" / "meshplan"
_BAD_INPUT = 2
_OWN_MESSAGE = "meshplan: "
# `run` promises to end its ranks within 10 seconds.
_SECONDS_TO_STOP = 15


class MeshplanError(RuntimeError):
    """There is no answer. The message is the command line's, and `result` is the report of a run that failed."""

    result: Result | None = None


class InputError(MeshplanError, ValueError):
    """The job is wrong. The message names the key, the value and what to change."""


class Finished(NamedTuple):
    status: int
    output: str
    messages: list[str]
    other_lines: list[str]

    def error(self, *, with_other_lines: bool = False) -> MeshplanError:
        lines = [*self.messages, *(self.other_lines if with_other_lines or not self.messages else [])]
        return (InputError if self.status == _BAD_INPUT else MeshplanError)("\n".join(lines) or f"status {self.status}")


class _ProgressLine:
    """One line of standard error, which terminals and notebooks both rewrite after a carriage return."""

    width = 0

    def show(self, text: str) -> None:
        if text or self.width:
            print("\r" + text.ljust(self.width), end="" if text else "\r", file=sys.stderr, flush=True)
        self.width = len(text)


def _stop(process: subprocess.Popen[str]) -> None:
    process.terminate()
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()


def execute(words: Sequence[str], given: str = "", *, relays: bool = False) -> Finished:
    """With `relays`, all that the program prints is printed here as it comes."""
    # Data files are read, and scripts are run, with the libraries of this Python.
    environment = {"MESHPLAN_PYTHON": sys.executable, **os.environ}
    messages, other_lines = [], []
    progress = _ProgressLine()
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(os.fsencode(given))
        stdin.seek(0)
        with subprocess.Popen(
            [PROGRAM, *words],
            stdin=stdin,
            stdout=subprocess.PIPE if relays else stdout,
            stderr=subprocess.STDOUT if relays else subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                for line in (each.rstrip("\n") for each in process.stdout or process.stderr or ()):
                    if line.startswith(_OWN_MESSAGE):
                        messages.append(line.removeprefix(_OWN_MESSAGE))
                    elif relays:
                        print(line, flush=True)
                    else:
                        other_lines.append(line)
                        progress.show(line)
            except BaseException:
                _stop(process)
                raise
            finally:
                progress.show("")
        stdout.seek(0)
        return Finished(process.returncode, stdout.read().decode(), messages, other_lines)


def text_of(words: Sequence[str], given: str = "", *, relays: bool = False) -> str:
    finished = execute(words, given, relays=relays)
    if finished.status != 0:
        raise finished.error()
    return finished.output


def result_of(command: str, words: Sequence[str], given: str = "") -> Result:
    finished = execute([command, "--json", *words], given)
    if not finished.output:
        raise finished.error(with_other_lines=command in ("dry-run", "export"))
    result = Result(json.loads(finished.output))
    if result.get("error"):
        error = finished.error()
        error.result = result
        raise error
    for message in finished.messages:
        warnings.warn(message, stacklevel=2)
    return result
