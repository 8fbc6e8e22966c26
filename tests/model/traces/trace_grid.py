"""Traces a grid of jobs under their real trainers on the virtual GPU, and records what PyTorch's allocator held.

trace_grid.py [PATTERN]    traces the jobs whose names match, and rewrites their lines of allocator.json
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import family_cases
import stack_cases
import task_cases

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
RECORD = HERE / "allocator.json"
PROGRAM = Path(os.environ.get("MESHPLAN_BIN", ROOT / "build/bin")) / "meshplan"
GROUPS = {"task": task_cases, "family": family_cases, "stack": stack_cases}
NAMES = [f"{group}: {name}" for group, module in GROUPS.items() for name in module.CASES]
ENVIRONMENT = {"HF_HUB_OFFLINE": "1", "USE_HUB_KERNELS": "0", "OMP_NUM_THREADS": "1"}


def meshplan(*words):
    done = subprocess.run([PROGRAM, *words], env=os.environ | ENVIRONMENT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-3000:])
    return json.loads(done.stdout)


def write_job(name, folder):
    group, _, case = name.partition(": ")
    job = GROUPS[group].job_of(GROUPS[group].CASES[case], folder)
    (folder / "job.json").write_text(json.dumps(job))
    return job


def forecast(name, folder):
    write_job(name, folder)
    return meshplan("estimate", folder / "job.json", "--json")


def worst_batch(job, forecast):
    """Lengths that make the micro-batch which the forecast calls the run's worst."""
    training = job["training"]
    count = job["layout"]["micro_batch"] * (2 if training["task"] in ("dpo", "reward") else 1)
    if "lengths" not in training:
        return [training["seq_len"]] * count
    tokens = round(forecast["data"]["worst_batch_tokens"])
    each = tokens // count
    return {
        "padded": [each, *[300] * (count - 1)],
        "max-length": [300] * count,
        "padding-free": [*[each - 100] * (count - 1), tokens - (each - 100) * (count - 1)],
        "packed": [each // 2, each // 4, each // 4] * count,
    }[training.get("batching", "padded")]


def dry_run(name, folder):
    job = write_job(name, folder)
    script = [HERE / "trainer_job.py", folder / "job.json"]
    if job["training"]["framework"] == "trl":
        script = [HERE / "trl_job.py", folder / "job.json", json.dumps(worst_batch(job, forecast(name, folder)))]
    tools = "trainers" if job["layout"]["strategy"].startswith("zero") else "tests"
    options = [f"--{key}={value}" for key, value in job["cluster"].items()]
    options += [f"--python={ROOT}/.deps/{tools}/bin/python", "--steps=2", "--json"]
    return meshplan("dry-run", *options, "--", *script)


def figures(result):
    """Allocated and reserved GiB."""
    assert result["fits"]
    return [round(result["memory"][key], 3) for key in ("peak_allocated_gib", "peak_reserved_gib")]


def main():
    def trace(name):
        with tempfile.TemporaryDirectory() as folder:
            return figures(dry_run(name, Path(folder)))

    record = json.loads(RECORD.read_text())
    names = [name for name in NAMES if re.search(" ".join(sys.argv[1:]), name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, found in zip(names, pool.map(trace, names), strict=True):
            print(name, found, flush=True)
            record[name] = found
    RECORD.write_text("{\n" + ",\n".join(f'"{name}": {record[name]}' for name in NAMES if name in record) + "\n}\n")


if __name__ == "__main__":
    main()
