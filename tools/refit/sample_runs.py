"""Writes the sample that `meshplan validate` scores by default: sample_runs.py REFERENCE CHECKOUT.

It takes up to ten evenly spaced runs of each study, without looking at any forecast.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

MOST = 10
KEYS = ("id", "study", "source", "job", "measured")


def main() -> None:
    reference, checkout = map(Path, sys.argv[1:])
    studies: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path in sorted(reference.glob("*runs/*.jsonl")):
        for run in map(json.loads, path.read_text().splitlines()):
            if run["measured"]:
                studies[run["study"]].append({key: run[key] for key in KEYS})
    lines = []
    for _, runs in sorted(studies.items()):
        count = min(MOST, len(runs))
        lines += [json.dumps(runs[(2 * i + 1) * len(runs) // (2 * count)], separators=(",", ":")) for i in range(count)]
    (checkout / "planner/calibration/published/sample.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
