"""Reads traces with `meshplan explain` and with Holistic Trace Analysis, and compares the time and the parts of a step.

Run it with a Python that has HolisticTraceAnalysis. With --gigabyte it also reads a made-up trace of that size.
"""

import argparse
import json
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parent.parent / "build/bin/meshplan"


def explain(trace: Path) -> tuple[float, Any]:
    start = time.perf_counter()
    done = subprocess.run([PROGRAM, "explain", trace, "--json"], capture_output=True, check=True)
    return time.perf_counter() - start, json.loads(done.stdout)["measured"]


def compare(trace: Path, folder: Path) -> None:
    # The import's memory would count toward that of a child that is measured.
    from hta.trace_analysis import TraceAnalysis

    ours, measured = explain(trace)
    shutil.copy(trace, folder)
    start = time.perf_counter()
    analysis = TraceAnalysis(trace_dir=str(folder))
    theirs = time.perf_counter() - start
    idle = analysis.get_temporal_breakdown(visualize=False)["idle_time_pctg"].iloc[0]
    own_idle = 100 * measured["time"]["idle"] / measured["step_seconds"]
    print(f"{trace.name}: {theirs / ours:.0f} times as fast; idle {own_idle:.1f}% against {idle:.1f}%")


def read_a_gigabyte(trace: Path) -> None:
    event = '{"ph": "X", "cat": "%s", "name": "%s", "ts": %d, "dur": %d, "args": {"grid": "%s"}},\n'
    with trace.open("w") as file:
        file.write('{"traceEvents": [' + event % ("user_annotation", "ProfilerStep#1", 0, 3 * 10**7, ""))
        file.writelines(event % ("kernel", "gemm", 10 * i, 9, "1" * 250) for i in range(3 * 10**6))
        file.write("]}")
    seconds, _ = explain(trace)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
    print(f"{trace.stat().st_size / 1e9:.1f} GB of kernels: {seconds:.1f} s, {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path)
    parser.add_argument("--gigabyte", action="store_true")
    args = parser.parse_args()
    if args.gigabyte:
        with tempfile.TemporaryDirectory() as folder:
            read_a_gigabyte(Path(folder, "trace.json"))
    for trace in args.traces:
        with tempfile.TemporaryDirectory() as folder:
            compare(trace, Path(folder))


if __name__ == "__main__":
    main()
