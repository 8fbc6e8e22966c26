"""What `plan` prints, what `export` writes and what `import` reads are one job."""

import json
import random
import shlex

import pytest

CHOICES = {
    "--model": [
        "llama-3.2-1b",
        "llama-3.1-8b",
        "qwen3-8b",
        "mistral-7b",
        "gemma-2-9b",
        "qwen3-30b-a3b",
        "gpt2",
        "dlrm",
    ],
    "--node": ["p5.48xlarge", "p4d.24xlarge", "g5.12xlarge", "g4dn.12xlarge"],
    "--nodes": ["1", "1", "2"],
    "--seq-len": [None, "1024", "8192"],
    "--task": [None, None, "pretrain", "pretrain", "dpo", "grpo"],
    "--method": [None, None, "lora", "qlora"],
    "--framework": [None] * 7
    + ["trl", "axolotl", "llamafactory", "ms-swift", "verl", "megatron", "torchtitan", "pytorch"],
    "--tokens": [None, "1B"],
    "--lengths": [None, None, "{mean: 500, std: 300}"],
    "--set": [None] * 4 + ["training.optimizer=lion", "training.optimizer=adafactor", "training.precision=fp8"],
}


def test_the_next_line_exports_exactly_the_plan(meshplan, tmp_path):
    draw = random.Random(20261231)
    exported = 0
    for index in range(60):
        flags = [f"{flag}={value}" for flag, values in CHOICES.items() if (value := draw.choice(values))]
        printed = meshplan.run("plan", *flags)
        if printed.returncode != 0:
            continue
        line = printed.stdout.splitlines()[-1]
        done = meshplan.run(*shlex.split(line)[2:], "-o", str(index), "--json", cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)
        result, best = json.loads(done.stdout), meshplan.json("plan", *flags)["plans"][0]
        assert result["predicted"]["job"] == best["job"], line
        assert (result["predicted"]["step_seconds"], result["predicted"]["memory"]) == (
            best["step_seconds"],
            best["memory"],
        )
        exported += 1
    assert exported >= 20


def test_the_warnings_travel_with_the_files(meshplan, tmp_path):
    flags = ["--model=mistral-7b", "--seq-len=65536", "--tokens=2B", "--deadline=1h", "--node=p5.48xlarge", "--nodes=1"]
    notes = meshplan.json("export", *flags, "--to=trl", cwd=tmp_path)["notes"]
    (warning,) = [note for note in notes if "deadline" in note]
    assert f"# Note: {warning}\n" in (tmp_path / "launch/launch.sh").read_text()


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (
            "--model=gemma-2-9b --set=training.attention=eager --set=layout.cp=2 "
            "--set=layout.strategy=zero3 --set=layout.cp_kind=ulysses",
            "Ulysses",
        ),
        ("--model=mistral-7b --set=layout.cp=2 --set=layout.strategy=fsdp", "sliding window"),
        ("--model=llama-3.1-8b --set=layout.strategy=fsdp --set=training.optimizer=adafactor", "optimizer"),
    ],
)
def test_what_the_tool_cannot_run_is_never_recommended(meshplan, flags, reason):
    result = meshplan.json(
        "plan", "--node=p5.48xlarge", "--nodes=1", "--framework=transformers", *flags.split(), status=1
    )
    assert reason in json.dumps(result["rejected"])


ROLLOUT = "training.task=grpo training.rollout.engine=colocate training.rollout.completion_len=512"
JOBS = [
    "training.method=qlora training.lora.targets=[q,v,down] training.lora.dropout=0.1 "
    "training.samples=5000 training.epochs=2",
    "layout.strategy=zero3 layout.offload=optimizer training.tokens=1B training.fused_kernels=true",
    "layout.strategy=fsdp stack.sync_each_batch=true layout.recompute=full "
    "training.steps=50 training.allocator=expandable",
    "training.task=dpo training.method=lora training.lora.modules_to_save=[head] layout.recompute=full",
    "training.task=reward layout.strategy=zero2",
    f"{ROLLOUT} layout.strategy=fsdp training.reference=model training.rollout.gpu_memory_utilization=0.3",
]


@pytest.mark.parametrize("target", ["trl", "axolotl", "llamafactory", "ms-swift", "verl", "accelerate"])
def test_export_then_import_gives_the_same_job(meshplan, job_file, tmp_path, target):
    flags = [
        "--model=llama-3.2-1b",
        "--node=p5.48xlarge",
        "--nodes=2",
        f"--to={target}",
        "--data=a/b",
        "--force",
        "--exact",
    ]
    flags.append(f"--framework={'transformers' if target == 'accelerate' else target}")
    compared = 0
    for settings in JOBS:
        done = meshplan.run("export", *flags, *(f"--set={each}" for each in settings.split()), "--json", cwd=tmp_path)
        if done.returncode != 0:
            assert "arget" in done.stderr, done.stderr
            continue
        planned = json.loads(done.stdout)
        imported = meshplan.json("import", *planned["files"], cwd=tmp_path)
        assert (imported["not_understood"], imported["missing"]) == ([], []), settings
        assert meshplan.json("estimate", job_file(imported["job"]))["job"] == planned["predicted"]["job"], settings
        compared += 1
    assert compared >= (1 if target == "verl" else 2)
