import json
import os
import shutil
import socket
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


# No test reaches the hub or the user's cache unless it says so.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(ROOT / "build" / "no-cache")}


class Program:
    path = Path(os.environ.get("MESHPLAN_BIN", ROOT / "build" / "bin")) / "meshplan"

    def run(self, *arguments, env=None, **options):
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), **options)

    def json(self, *arguments, status=0, rest=(), **options):
        done = self.run(*arguments, "--json", *rest, **options)
        assert done.returncode == status, done.stderr[-1500:]
        return json.loads(done.stdout)


@pytest.fixture(scope="session")
def meshplan():
    return Program()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def reference():
    if "MESHPLAN_REFERENCE" not in os.environ:
        pytest.skip("the reference data is not part of the repository; MESHPLAN_REFERENCE names its folder")
    return Path(os.environ["MESHPLAN_REFERENCE"])


@pytest.fixture(scope="session")
def python_site(meshplan, tmp_path_factory):
    """The module, laid out as the wheel lays it out. tests/integrations/test_install.py builds the wheel itself."""
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "python/meshplan", site / "meshplan")
    (site / "meshplan/bin").symlink_to(meshplan.path.parent)
    (site / "meshplan-0.dist-info").mkdir()
    (site / "meshplan-0.dist-info/METADATA").write_text("Name: meshplan\nVersion: 0\n")
    return site


@pytest.fixture
def job_file(tmp_path):
    def write(job, name="job.json"):
        path = tmp_path / name
        path.write_text(job if isinstance(job, str) else json.dumps(job))
        return path

    return write


@pytest.fixture
def launch(meshplan, job_file, tmp_path):
    """Exports a job for two CPU processes, starts it as `export` says, and checks what the trainer saw."""

    def launch(targets, script, strategy, *options, tools="tests", env=None, wrap=str):
        folder = shutil.copytree(ROOT / "tests/planner/export/scripts", tmp_path / "it's $HERE")
        training = {"seq_len": 16, "global_batch": 12, "precision": "fp32", "steps": 2}
        layout = {"strategy": strategy, "micro_batch": 2, "recompute": "none"}
        job = {"model": "gpt2", "training": training, "cluster": {"node": "local", "gpus": 2}, "layout": layout}
        words = ["export", job_file(job), *(f"--to={name}" for name in targets), "--script", script, *options]
        command = meshplan.json(*words, cwd=folder, env={"CUDA_VISIBLE_DEVICES": ""})["command"]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        python = ROOT / ".deps" / tools / "bin"
        # The launchers of the tests' own environment would start its Python, which lacks the trainers.
        for name, module in {
            "torchrun": "torch.distributed.run",
            "accelerate": "accelerate.commands.accelerate_cli",
        }.items():
            (tmp_path / name).write_text(f'#!/bin/sh\nexec "{python}/python" -m {module} "$@"\n')
            (tmp_path / name).chmod(0o755)
        env = {"PATH": f"{tmp_path}:{python}:{os.environ['PATH']}", "SEEN": str(tmp_path / "seen.json")} | (env or {})
        env |= {
            "MASTER_PORT": str(port),
            "GLOO_SOCKET_IFNAME": "lo",
            "CUDA_VISIBLE_DEVICES": "",
            "HF_HOME": str(tmp_path),
        }
        done = subprocess.run(
            wrap(command), shell=True, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-5000:]
        seen = json.loads((tmp_path / "seen.json").read_text())
        assert seen == {"world": 2, "strategy": strategy, "micro_batch": 2, "effective_batch": 12}

    return launch


@pytest.fixture
def dry_run(meshplan, tmp_path):
    """Runs a script's text, or a command, on a virtual A100. Returns the JSON, or with `status` the process."""

    def dry_run(script, *arguments, options=(), launcher=(), status=None, tools="tests", env=None):
        if isinstance(script, str):
            (tmp_path / "train.py").write_text(textwrap.dedent(script))
            script = "train.py"
        python = ROOT / ".deps" / tools / "bin/python"
        cluster = [] if any(word.startswith(("--gpu=", "--node=")) for word in options) else ["--gpu=a100-sxm-80gb"]
        words = ["dry-run", f"--python={python}", "--json", *cluster, *options, "--", *launcher, script, *arguments]
        done = meshplan.run(*words, cwd=tmp_path, env={"OMP_NUM_THREADS": "1", "USE_HUB_KERNELS": "0"} | (env or {}))
        assert done.returncode == (status or 0), done.stderr
        return json.loads(done.stdout) if status is None else done

    return dry_run


@pytest.fixture
def model_folder(tmp_path):
    """A config and a tokenizer of a few words, which are all that the virtual GPU needs of a model."""

    def model_folder(model_type="llama", name="model", **config):
        folder = tmp_path / name
        folder.mkdir()
        sizes = {"hidden_size": 1024, "intermediate_size": 4096, "num_hidden_layers": 6, "vocab_size": 32768}
        sizes |= {"num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 128, "max_position_embeddings": 4096}
        ids = {
            "bos_token_id": 1,
            "eos_token_id": 1,
            "pad_token_id": 2,
            "tie_word_embeddings": False,
            "dtype": "bfloat16",
        }
        (folder / "config.json").write_text(json.dumps({"model_type": model_type} | sizes | ids | config))
        model = {
            "type": "WordLevel",
            "unk_token": "?",
            "vocab": {w: i for i, w in enumerate(["?", "</s>", "_", *"ab"])},
        }
        tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"}, "model": model}
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        special = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "</s>", "pad_token": "_"}
        (folder / "tokenizer_config.json").write_text(json.dumps(special))
        return folder

    return model_folder


@pytest.fixture
def conformance(meshplan, model_folder, tmp_path):
    """Exports a job with --check, and returns the figures on which forecast and dry run differ."""

    def conformance(target, settings, *options, tools="tests", model=None):
        folder = model_folder(**model or {"architectures": ["LlamaForCausalLM"]})
        words = [
            "export",
            f"--model={folder}",
            "--node=p4de.24xlarge",
            "--gpus=4",
            "--seq-len=2048",
            "--global-batch=16",
        ]
        words += ["--set=layout.micro_batch=2", *(f"--set={each}" for each in settings.split()), f"--to={target}"]
        words += ["--exact", f"--framework={'transformers' if target == 'accelerate' else target}", "--check"]
        env = {"OMP_NUM_THREADS": "1", "USE_HUB_KERNELS": "0", "HF_HOME": str(tmp_path)}
        result = meshplan.json(*words, f"--python={ROOT}/.deps/{tools}/bin/python", cwd=tmp_path, env=env, rest=options)
        assert result["check"]["fits"]
        print(
            target,
            settings,
            {
                name: (round(row["forecast"], 3), round(row["dry_run"], 3))
                for name, row in result["conformance"].items()
            },
        )
        return {name: row for name, row in result["conformance"].items() if row["differs"]}

    return conformance
