"""Runs the cases of cases.txt. As a script, it records them again: `make golden`."""

import datetime
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXPECTED = HERE / "expected"
PROGRAM = Path(os.environ.get("MESHPLAN_BIN", ROOT / "build" / "bin")) / "meshplan"
# A longer file, such as a page of charts, is too long to review, so only its digest is kept.
LONGEST_KEPT = 60_000
TEXT_ONLY = ("completion", "schema", "send")


def cases():
    """Each case's commands, by its name."""
    lines = (HERE / "cases.txt").read_text().replace("\n  ", " ").splitlines()
    named = (line.split(": ", 1) for line in lines if line and not line.startswith("#"))
    return {name: [shlex.split(command) for command in commands.split(" ; ")] for name, commands in named}


def compact(text):
    """JSON with its scalars run together, which takes a fifth of the lines."""
    return re.sub(r"\n *(?![^\n]*[{\[]\n)(?=[^\n])", " ", text)


def run(words, folder):
    environment = {"HOME": str(folder), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([PROGRAM, *words], cwd=folder, env=environment, capture_output=True, text=True)
    output = compact(done.stdout) if "--json" in words else done.stdout
    if words == ["schema"]:
        output = compact(json.dumps(json.loads(output), indent=2, sort_keys=True)) + "\n"
    # Whether a search lasts long enough to show its progress depends on the machine.
    output += re.sub(r".*% (searching|best so far: .*)\n", "", done.stderr)
    return done.returncode, f"$ meshplan {shlex.join(words)}\n{output}[status {done.returncode}]\n\n"


def transcript(commands):
    """What the commands print as text and as JSON, and the files that they write."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(HERE / "inputs", folder, dirs_exist_ok=True)
        given = set(folder.rglob("*"))
        text = ""
        for words in commands:
            status, printed = run(words, folder)
            text += printed
            if status != 2 and words[0] not in TEXT_ONLY and "--help" not in words:
                text += run([words[0], "--json", *words[1:]], folder)[1]
        text = text.replace(str(folder), "$PWD")
        for path in sorted(each for each in set(folder.rglob("*")) - given if each.is_file()):
            content = path.read_text().replace(str(folder), "$PWD")
            if len(content) > LONGEST_KEPT:
                content = f"sha256 {hashlib.sha256(content.encode()).hexdigest()}\n"
            text += f"==> {path.relative_to(folder)} <==\n{content}\n"
    # A calibration is dated. Prices are too, and theirs must stay.
    today = datetime.datetime.now(datetime.UTC).date().isoformat()
    return text.replace(today, "$TODAY") if commands[0][0] == "calibrate" else text


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        recorded = dict(zip(cases(), pool.map(transcript, cases().values()), strict=True))
    shutil.rmtree(EXPECTED, ignore_errors=True)
    EXPECTED.mkdir()
    for case, result in recorded.items():
        (EXPECTED / f"{case}.txt").write_text(result)
    print(f"Recorded {len(recorded)} cases. Review them with `git diff`.")
