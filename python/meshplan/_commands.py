"""A function for each command."""

from __future__ import annotations

import html
import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._flags import Amount, Job, JobFlags, PathLike, file_words, flag_words, to_json, words_of
from ._process import result_of, text_of
from ._results import Records, Result, figures_of, paragraphs, to_html

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _call(command: str, files: Iterable[Job | None], rest: object = (), /, **flags: object) -> Result:
    """`rest` holds the words after two dashes."""
    names, given = file_words(file for file in files if file is not None)
    after = words_of(rest)
    return result_of(command, [*names, *flag_words(**flags), *(["--", *after] if after else [])], given)


def _with_charts(command: str, job: Job | None, fragment: PathLike | None, /, **flags: object) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(fragment or Path(folder, "fragment.html"))
        result = _call(command, [job or {}], fragment=file, **flags)
        result._html = file.read_text(encoding="utf-8")
    return result


def _preformatted(lines: Iterable[str]) -> str:
    return "<pre>{}</pre>".format(html.escape("\n".join(lines)))


def _typed(text: str) -> object:
    """A value of a sweep as a number or a boolean, if it was given as one."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return text if isinstance(value, (list, dict)) else value


def plan(
    job: Job | None = None,
    *,
    report: PathLike | None = None,
    fragment: PathLike | None = None,
    **flags: Unpack[JobFlags],
) -> Result:
    """Searches what the job leaves open. `result["plans"]` has the recommended one first, or none if nothing fits."""
    return _with_charts("plan", job, fragment, report=report, **flags)


def estimate(
    job: Job | None = None,
    *,
    trace: PathLike | None = None,
    fragment: PathLike | None = None,
    **flags: Unpack[JobFlags],
) -> Result:
    """Predicts one layout, whether or not it fits."""
    return _with_charts("estimate", job, fragment, trace=trace, **flags)


def scale(job: Job | None = None, **flags: Unpack[JobFlags]) -> Records:
    """Plans the job on each size of cluster, such as `nodes=range(1, 9)`, and gives a record for each."""
    result = _call("scale", [job or {}], **flags)
    keys = ("nodes", "speedup", "efficiency")
    rows = [{key: size[key] for key in keys} | figures_of(size["plan"]) for size in result["sizes"]]
    return Records(rows, result, result["advice"])


def sweep(
    job: Job | None = None,
    vary: Mapping[str, Iterable[object]] | Iterable[str] = (),
    *,
    csv: PathLike | None = None,
    **flags: Unpack[JobFlags],
) -> Records:
    """Plans each combination of `vary={"training.seq_len": [2048, 8192]}`, and gives a record for each."""
    result = _call("sweep", [job or {}], vary=vary, csv=csv, **flags)
    rows = []
    for row in result["rows"]:
        values = {key: _typed(text) for key, text in row["values"].items()}
        rows.append(values | figures_of(row["plan"]) | {"refusal": row["refusal"]})
    return Records(rows, result)


def compare(*jobs: Job, **flags: Unpack[JobFlags]) -> Result:
    """Sets jobs side by side, and says what makes up each difference from the first. Flags apply to every job."""
    result = result_of("compare", ["-", *flag_words(**flags)], to_json(jobs))
    rows = [{"name": each["name"]} | figures_of(each["plan"]) for each in result["jobs"]]
    result._html = Records(rows, result, result["explanation"])._repr_html_()
    return result


def list_(what: str) -> Records:
    """The built-in `models`, `gpus`, `nodes`, `frameworks`, `targets` or `keys`."""
    result = _call("list", [what])
    return Records(next(value for value in result.values() if isinstance(value, list)), result)


def explain(file: Job, *files: Job, report: PathLike | None = None, **flags: Unpack[JobFlags]) -> Result:
    """Says why a job died or ran slowly. The files are logs, traces and snapshots, and the job or its configs."""
    result = _call("explain", [file, *files], report=report, **flags)
    causes = [f"{cause['cause']}: {cause['evidence']} {cause['fix']}" for cause in result["causes"]]
    result._html = paragraphs([*result["findings"], *causes, result["undecided"], *result["notes"]])
    return result


def export(
    job: Job | None = None,
    to: str | Sequence[str] = (),
    output: PathLike = "launch",
    *,
    script: PathLike | None = None,
    pretrained: PathLike | None = None,
    data: PathLike | None = None,
    reward: str | None = None,
    image: str | None = None,
    arguments: Sequence[str] = (),
    exact: bool = False,
    check: bool = False,
    python: PathLike | None = None,
    force: bool = False,
    **flags: Unpack[JobFlags],
) -> Result:
    """Writes launch files for a trainer, a launcher or one of each. `result["command"]` starts them."""
    names = {"output": output, "script": script, "pretrained": pretrained, "data": data, "image": image}
    options = {name: value for name, value in names.items() if value}
    switches = {"exact": exact, "check": check, "force": force}
    result = _call(
        "export", [job or {}], arguments, to=to, reward=reward, python=python, **options, **switches, **flags
    )
    lines = [*(f"Wrote {name}" for name in result["files"]), *result["notes"], f"Start it with: {result['command']}"]
    result._html = _preformatted(lines) + to_html(result.get("conformance"))
    return result


def import_(
    file: PathLike,
    *files: PathLike,
    var: Mapping[str, object] | Iterable[str] | None = None,
    model: PathLike | None = None,
    node: PathLike | None = None,
    nodes: Amount | None = None,
    gpus: Amount | None = None,
    seq_len: Amount | None = None,
) -> Result:
    """Reads a trainer's configs and launch scripts. `result["job"]` is the job that they describe."""
    return _call("import", [file, *files], var=var, model=model, node=node, nodes=nodes, gpus=gpus, seq_len=seq_len)


def dry_run(
    command: PathLike | Sequence[PathLike],
    job: Job | None = None,
    *,
    python: PathLike | None = None,
    steps: int | None = None,
    rank: int | None = None,
    timeout: Amount | None = None,
    output: PathLike | None = None,
    trace: PathLike | None = None,
    log: PathLike | None = None,
    **flags: Unpack[JobFlags],
) -> Result:
    """Runs a script, or a list of words such as `["torchrun", "train.py"]`, on a virtual GPU.

    It runs that code with your rights. If the script fails, the error has its traceback.
    """
    files = {"python": python, "output": output, "trace": trace, "log": log}
    result = _call("dry-run", [job or {}], command, steps=steps, rank=rank, timeout=timeout, **files, **flags)
    verdict = "It fits" if result["fits"] else "It does not fit"
    step = f", {result['step_seconds']:.3g} s a step" if result["step_seconds"] else ""
    peak = result["memory"]["peak_allocated_gib"]
    result._html = _preformatted([f"{verdict}: {peak:.3g} GiB allocated{step}.", *result["notes"]])
    return result


def run(
    job: Job | None = None,
    script: PathLike | Sequence[PathLike] = (),
    *,
    steps: int | None = None,
    seed: int | None = None,
    data: PathLike | None = None,
    lr: Amount | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_every: int | None = None,
    rehearse: bool = False,
    rank: int | None = None,
    force: bool = False,
    timeout: Amount | None = None,
    device: str | None = None,
    share_gpus: bool = False,
    transport: str | None = None,
    output: PathLike | None = None,
    trace: PathLike | None = None,
    to: str | Sequence[str] = (),
    dump: PathLike | None = None,
    **flags: Unpack[JobFlags],
) -> Result:
    """Trains with the plan, and gives predicted beside measured.

    With `script`, it starts that instead, prints what it prints, and gives an empty result.
    """
    options: dict[str, Any] = {"steps": steps, "seed": seed, "data": data, "lr": lr, "to": to, **flags}
    options |= {"checkpoint": checkpoint, "checkpoint_every": checkpoint_every, "rehearse": rehearse, "rank": rank}
    options |= {"force": force, "timeout": timeout, "device": device, "share_gpus": share_gpus, "transport": transport}
    options |= {"output": output, "trace": trace, "dump": dump}
    if script:
        names, given = file_words([job or {}])
        text_of(["run", *names, *flag_words(**options), "--", *words_of(script)], given, relays=True)
        return Result()
    result = _call("run", [job or {}], **options)
    rows = [
        {"": side, "step_seconds": result[side]["step_seconds"], "peak_allocated_gib": memory["peak_allocated_gib"]}
        for side, memory in (("predicted", result["predicted"]["memory"]), ("measured", result["measured"]))
    ]
    result._html = to_html(rows) + paragraphs(result["notes"])
    return result


def calibrate(
    *files: PathLike,
    output: PathLike,
    node: PathLike | None = None,
    job: Job | None = None,
    step_seconds: float | None = None,
    here: bool = False,
    fit_faults: bool = False,
    time: Amount | None = None,
    gpus: int | None = None,
    device: str | None = None,
) -> Result:
    """Fits a node's profile to measurements, or without any to this machine, and writes it to `output`."""
    job_names, given = file_words([] if job is None else [job])
    words = flag_words(output=output, node=node, job=job_names or None, step_seconds=step_seconds)
    words += flag_words(here=here, fit_faults=fit_faults, time=time, gpus=gpus, device=device)
    return result_of("calibrate", [*file_words(files)[0], *words], given)


def validate(*files: PathLike, node: PathLike | None = None, svg: PathLike | None = None) -> Result:
    """Scores forecasts against measured runs, or without any against a sample of published ones."""
    result = _call("validate", files, node=node, svg=svg)
    result._html = to_html({key: result[key] for key in ("score", "studies", "left_out")})
    return result


def send(folder: PathLike, *folders: PathLike) -> list[str]:
    """Logs to MLflow what was kept while its server was out of reach, and gives a line for each folder."""
    return text_of(["send", *file_words([folder, *folders])[0]]).splitlines()


def doctor() -> Result:
    """What this machine has for planning and running."""
    return _call("doctor", [])


def schema() -> dict[str, Any]:
    """A JSON Schema for jobs."""
    return dict(_call("schema", []))


def completion(shell: str) -> str:
    """A script that completes commands in `bash`, `zsh` or `fish`."""
    return text_of(["completion", shell])
