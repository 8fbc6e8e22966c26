"""Plans distributed training: which layout, whether it fits, how long it takes and what it costs.

A job is the path of a job file, or a dict of the same form. Keyword arguments are the command's flags.
Results are the command line's JSON.
"""

from __future__ import annotations

import html
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Union

__all__ = ["InputError", "Job", "MeshplanError", "Result", "dry_run", "estimate", "explain", "export", "plan"]
__version__ = version("meshplan")

PROGRAM = Path(__file__).parent / "bin" / "meshplan"
_BAD_INPUT = 2

Job = Union[str, "os.PathLike[str]", Mapping[str, Any]]


class MeshplanError(RuntimeError):
    """There is no answer. The message is the command line's."""


class InputError(MeshplanError, ValueError):
    """The job is wrong. The message names the key, the value and what to change."""


class Result(dict[str, Any]):
    """A dict that a notebook shows as a table with charts."""

    _html = ""

    def _repr_html_(self) -> str:
        return self._html


def _plain(value: object) -> object:
    """What JSON has no form for: paths, other mappings, and the numbers of NumPy and pandas."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"{value!r} cannot be part of a job. Use text, numbers, lists and dicts.")


def _call(command: str, job: Job, *options: str) -> Result:
    if isinstance(job, Mapping):
        file, text = "-", json.dumps(job, default=_plain)
    else:
        name = os.fspath(job)
        file, text = f"./{name}" if name.startswith("-") else name, ""
    # Data files are read, and scripts are run, with the libraries of this Python.
    environment = {"MESHPLAN_PYTHON": sys.executable, **os.environ}
    words = [str(PROGRAM), command, file, "--json", *options]
    done = subprocess.run(words, input=text.encode(), capture_output=True, env=environment, check=False)
    if done.stdout:
        return Result(json.loads(done.stdout))
    before, _, last = done.stderr.decode(errors="replace").strip().rpartition("\n")
    message = last.removeprefix("meshplan: ") + (f"\n{before}" if before and command == "dry-run" else "")
    raise (InputError if done.returncode == _BAD_INPUT else MeshplanError)(message or f"status {done.returncode}")


def _flags(flags: Mapping[str, object]) -> list[str]:
    """`seq_len=4096` is `--seq-len=4096`, True is a bare flag, and `set` maps dotted keys to values."""
    words = []
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{flag}={key}={json.dumps(each, default=_plain)}" for key, each in value.items()]
        elif value is not None and value is not False:
            words.append(flag if value is True else f"{flag}={value}")
    return words


def _with_charts(command: str, job: Job | None, flags: Mapping[str, object]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        fragment = Path(folder, "fragment.html")
        result = _call(command, job or {}, f"--fragment={fragment}", *_flags(flags))
        result._html = fragment.read_text(encoding="utf-8")
    return result


def plan(job: Job | None = None, **flags: object) -> Result:
    """Searches what the job leaves open. `result["plans"]` has the recommended one first, or none if nothing fits."""
    return _with_charts("plan", job, flags)


def estimate(job: Job | None = None, **flags: object) -> Result:
    """Predicts one layout, whether or not it fits."""
    return _with_charts("estimate", job, flags)


def explain(file: str | os.PathLike[str], *files: str | os.PathLike[str], **flags: object) -> Result:
    """Says why a job died or ran slowly. The files are logs, traces and snapshots, and the job or its configs."""
    result = _call("explain", file, *map(os.path.abspath, files), *_flags(flags))
    causes = [f"{cause['cause']}: {cause['evidence']} {cause['fix']}" for cause in result["causes"]]
    lines = [*result["findings"], *causes, result["undecided"] or "", *result["notes"]]
    result._html = "".join(f"<p>{html.escape(line)}</p>" for line in lines if line)
    return result


def export(
    job: Job,
    to: str | Sequence[str],
    output: str | os.PathLike[str] = "launch",
    *,
    script: str | os.PathLike[str] | None = None,
    pretrained: str | None = None,
    data: str | None = None,
    image: str | None = None,
    arguments: Sequence[str] = (),
    force: bool = False,
) -> Result:
    """Writes launch files for a trainer, a launcher or one of each. `result["command"]` starts them."""
    given = {"output": output, "script": script, "pretrained": pretrained, "data": data, "image": image}
    options = [f"--to={target}" for target in ([to] if isinstance(to, str) else to)]
    options += [f"--{name}={os.fspath(value)}" for name, value in given.items() if value]
    result = _call("export", job, *options, *(["--force"] if force else []), "--", *arguments)
    lines = [*(f"Wrote {name}" for name in result["files"]), *result["notes"], f"Start it with: {result['command']}"]
    result._html = "<pre>{}</pre>".format(html.escape("\n".join(lines)))
    return result


def dry_run(
    command: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    job: Job | None = None,
    *,
    node: str | None = None,
    gpu: str | None = None,
    gpus: int | None = None,
    python: str | os.PathLike[str] | None = None,
    steps: int | None = None,
    rank: int | None = None,
    timeout: str | None = None,
    output: str | os.PathLike[str] | None = None,
    trace: str | os.PathLike[str] | None = None,
) -> Result:
    """Runs a script, or a list of words such as `["torchrun", "train.py"]`, on a virtual GPU.

    It runs that code with your rights. If the script fails, the error has its traceback.
    """
    words = [command] if isinstance(command, (str, os.PathLike)) else command
    cluster = {"node": node, "gpu": gpu, "gpus": gpus}
    given = {"python": python, "steps": steps, "rank": rank, "timeout": timeout, "output": output, "trace": trace}
    options = [f"--{name}={value}" for name, value in {**cluster, **given}.items() if value is not None]
    result = _call("dry-run", job or {}, *options, "--", *map(str, words))
    verdict = "It fits" if result["fits"] else "It does not fit"
    step = f", {result['step_seconds']:.3g} s a step" if result["step_seconds"] else ""
    lines = [f"{verdict}: {result['memory']['peak_allocated_gib']:.3g} GiB allocated{step}.", *result["notes"]]
    result._html = "<pre>{}</pre>".format(html.escape("\n".join(lines)))
    return result
