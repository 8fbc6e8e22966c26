"""Fails on an include that runs against the order of the folders, closes a circle, or crosses the worker's edge.

The top CMakeLists.txt gives the order of the top folders, and each folder's own gives that of its subfolders.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
# The worker is a program of its own: it knows nothing of hardware or planning, and nothing else links LibTorch.
WORKER = Path("exec/worker")
WORKER_USES = (Path("base"), Path("model"), WORKER)
# The build writes a header for each catalogue in this folder.
MESSAGES = Path("base/messages")
# The core hands messages on as values. Only what writes for people puts words to them.
WORDING = Path("base/wording.hpp")
CORE = ("model", "hwprofiles", "sim", "planner")
WRITES_FILES = (Path("planner/export"), Path("planner/import"))


def subfolders(root: Path, folder: Path) -> Iterator[Path]:
    script = root / folder / "CMakeLists.txt"
    text = script.read_text() if script.exists() else ""
    listed = re.search(r'FOLDERS((?:\s+"[^"]*")+)', text)
    for name in listed[1].replace('"', " ").split() if listed else ["."]:
        yield folder / name
    for name in re.findall(r"add_subdirectory\((\w+)\)", text):
        yield from subfolders(root, folder / name)


def top_folders(root: Path) -> list[Path]:
    found = re.search(r"set\(MESHPLAN_FOLDERS ([^)]*)\)", (root / "CMakeLists.txt").read_text())
    if found is None:
        raise SystemExit("CMakeLists.txt does not set MESHPLAN_FOLDERS")
    return [Path(name) for name in found[1].split()]


def includes(root: Path) -> Iterator[tuple[Path, int, Path]]:
    """Each include of a header of ours: the source, the line and the header."""
    ours = {path.name for path in root.iterdir() if path.is_dir()} | {".."}
    for folder in top_folders(root):
        for path in sorted((root / folder).rglob("*.[ch]pp")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if (include := INCLUDE.match(line)) and include[1].split("/")[0] in ours:
                    yield path.relative_to(root), number, Path(include[1])


def objection(source: Path, header: Path, order: list[Path]) -> str | None:
    if header.parent == MESSAGES:
        return None
    if header == WORDING and source.parts[0] in CORE and source.parent not in WRITES_FILES:
        return "messages get their words at the edge"
    for path in (source, header):
        if path.parent not in order:
            return f"no CMakeLists.txt gives {path.parent} a place in the order"
    if order.index(header.parent) > order.index(source.parent):
        return f"{header.parent} comes after {source.parent}"
    if source.is_relative_to(WORKER):
        return None if any(map(header.is_relative_to, WORKER_USES)) else "the worker uses only base and model"
    return "that is for the worker alone" if header.is_relative_to(WORKER) else None


def violations(root: Path) -> Iterator[str]:
    order = [each for folder in top_folders(root) for each in subfolders(root, folder)]
    modules: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for source, number, header in includes(root):
        if reason := objection(source, header, order):
            yield f"{source}:{number}: includes {header}, but {reason}"
        if source.with_suffix("") != header.with_suffix(""):
            modules.add(source.with_suffix(""), header.with_suffix(""))
    try:
        modules.prepare()
    except graphlib.CycleError as error:
        yield "These include each other in a circle: " + ", ".join(map(str, error.args[1][1:]))


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    found = list(violations(root))
    print("\n".join(found) if found else "Includes run one way.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
