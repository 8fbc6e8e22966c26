"""Prints docs/keys.md from the key table of the `meshplan` whose path is given."""

import json
import subprocess
import sys
from itertools import groupby
from typing import Any

HEADING = """# The keys of a job

`make golden` generates this page from `meshplan list keys`. [The job file](job.md) has the defaults."""


def section_of(row: dict[str, Any]) -> str:
    return str(row["key"]).partition(".")[0]


def main() -> None:
    rows = json.loads(subprocess.check_output([sys.argv[1], "list", "keys", "--json"]))["keys"]
    print(HEADING)
    for section, members in groupby(rows, section_of):
        print(f"\n## {section}\n\n| Key | Meaning | Values |\n| --- | --- | --- |")
        for row in members:
            key = ", ".join(f"`{name}`" for name in (row["key"].removeprefix(f"{section}."), row["flag"]) if name)
            values = "boolean" if row["values"] == ["true", "false"] else " ".join(f"`{v}`" for v in row["values"])
            print(f"| {key} | {row['meaning']} | {values} |")


if __name__ == "__main__":
    main()
