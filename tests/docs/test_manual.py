"""Runs each page's commands in order, in a folder with the files of `inputs/`, and checks the output that it shows.

In a plain block, a command follows `$ ` and its output follows the command. A line that ends in ` ...` is cut short.
In a block marked `measured`, figures may differ. Blocks marked `sh` and `python` have only to succeed.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NOT_RUN = {
    r"make |cmake |pip |export TSAN|build-tsan/|RC_PARAMS=": "it builds or tests the project, which is what runs this",
    r"torchrun --nnodes|srun |mpirun ": "it needs several machines; tests/exec starts the same launchers on one",
    r"bash launch/|sbatch ": "it needs GPUs and weights; --check runs the same files on the virtual GPU",
    r"build/bin/meshplan-gui$": "it opens a window until it is closed",
}
NEEDS_REFERENCE = "MESHPLAN_REFERENCE"

# The sizes in Qwen/Qwen3-8B's config.json.
QWEN3_8B = {"model_type": "qwen3", "architectures": ["Qwen3ForCausalLM"], "hidden_size": 4096, "vocab_size": 151936}
QWEN3_8B |= {"intermediate_size": 12288, "num_hidden_layers": 36, "num_attention_heads": 32, "num_key_value_heads": 8}
QWEN3_8B |= {"max_position_embeddings": 40960}


def steps_of(page):
    """Each command, with the kind of its block and the lines that are shown after it."""
    text = page.read_text().replace("\\\n", "")
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if kind == "python":
            yield kind, block, ""
        elif kind == "sh":
            yield from ((kind, line.partition("  #")[0].strip(), "") for line in block.splitlines() if line)
        elif kind == "yaml" and (name := re.match(r"# (\w+\.yaml)\n", block)):
            yield "file", name[1], block
        else:
            yield from ((kind, *step) for step in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE))


def without_figures(text):
    return " ".join(re.sub(r"[-+]?\d[\d.,]*(%| \w?s\b| \wiB)?", "N", text).split())


@pytest.fixture
def hub_cache(model_folder, tmp_path):
    """It stands in for the hub, with a real config and a made-up tokenizer."""
    repository = tmp_path / "hf/hub/models--Qwen--Qwen3-8B"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("0" * 40)
    snapshot = shutil.copytree(model_folder(**QWEN3_8B), repository / "snapshots" / ("0" * 40))
    (snapshot / "chat_template.jinja").write_text("{% for m in messages %}{{ m.content }} </s> {% endfor %}")
    return tmp_path / "hf"


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps_of(page))], ids=lambda page: page.name)
def test_the_commands_run_and_print_what_is_shown(page, meshplan, python_site, hub_cache, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "inputs", tmp_path / "work")
    for name, target in {"examples": ROOT / "examples", "README.md": ROOT / "README.md"}.items():
        (folder / name).symlink_to(target)
    for name in ("build", "docs"):
        (folder / name).mkdir()
    (folder / "build/bin").symlink_to(meshplan.path.parent)
    env = os.environ | {"PYTHONPATH": str(python_site), "CUDA_VISIBLE_DEVICES": "", "USE_HUB_KERNELS": "0"}
    env |= {"PATH": f"{meshplan.path.parent}:{Path(sys.executable).parent}:{env['PATH']}"}
    env |= {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    for kind, command, shown in steps_of(page):
        if kind == "file":
            (folder / command).write_text(shown)
            continue
        if any(re.match(start, command) for start in NOT_RUN) or (
            NEEDS_REFERENCE in command and NEEDS_REFERENCE not in env
        ):
            continue
        words = [sys.executable if kind == "python" else "bash", "-c", command]
        hub = {"HF_HOME": str(hub_cache)} if "--check" in command else {}
        done = subprocess.run(words, cwd=folder, env=env | hub, capture_output=True, text=True, check=False)
        assert done.returncode in ((0, 1) if shown else (0,)), f"{command}\n{done.stderr}"
        plain = without_figures if kind == "measured" else str
        missing = [line for line in shown.splitlines() if plain(line.removesuffix(" ...")) not in plain(done.stdout)]
        assert missing == [], f"{command}\n{done.stdout}{done.stderr}"


def test_the_reference_of_keys_is_generated_and_whole(meshplan):
    def paths(schema, prefix=""):
        for name, below in schema.get("properties", {}).items():
            yield from list(paths(below, f"{prefix}{name}.")) or [prefix + name]

    generated = subprocess.check_output([sys.executable, ROOT / "tools/key_reference.py", meshplan.path], text=True)
    assert (ROOT / "docs/keys.md").read_text() == generated, "run `make golden`"
    assert set(paths(meshplan.json("schema"))) <= {row["key"] for row in meshplan.json("list", "keys")["keys"]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], name
