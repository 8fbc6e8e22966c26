"""A traced model, planned at other sizes, against a dry run there and against a preset."""

import json
import resource

import pytest

TRAINER = """
    import sys, torch, transformers
    model = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.bfloat16, use_cache=False)
    rows = [{"input_ids": row, "labels": row} for row in torch.randint(1000, (64, 2048))]
    arguments = transformers.TrainingArguments("out", per_device_train_batch_size=2, save_steps=1, push_to_hub=True)
    transformers.Trainer(model, arguments, train_dataset=rows).train()
"""


def estimate(meshplan, model, *settings, gpus=1):
    options = [f"--set={setting}" for setting in settings]
    return meshplan.json("estimate", f"--model={model}", "--gpu=a100-sxm-80gb", f"--gpus={gpus}", *options)


def test_another_batch_size_is_what_a_dry_run_finds(dry_run, meshplan, root, tmp_path):
    script = root / "examples/train.py"
    dry_run(script, "--layers=4", "--micro-batch=2", options=["-o", "traced.json", "--steps=2"])
    found = dry_run(script, "--layers=4", "--micro-batch=12", options=["--steps=2"])
    planned = estimate(
        meshplan,
        tmp_path / "traced.json",
        "stack.optimizer_impl=fused",
        "layout.micro_batch=12",
        "training.global_batch=12",
    )
    assert planned["parameters"] == found["parameters"]
    assert planned["memory"]["peak_allocated_gib"] == pytest.approx(found["memory"]["peak_allocated_gib"], rel=0.03)
    assert planned["step_seconds"] == pytest.approx(found["step_seconds"], rel=0.05)


def test_a_traced_llama_plans_as_its_preset(dry_run, meshplan, root, tmp_path):
    # Llama 3.2 1B. There are no weights beside it.
    shape = {"hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16, "vocab_size": 128256}
    heads = {"num_attention_heads": 32, "num_key_value_heads": 8, "tie_word_embeddings": True}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama"} | shape | heads))
    found = dry_run(TRAINER, tmp_path, options=["-o", "traced.json", "--steps=2"])
    assert found["parameters"] == 1235814400
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 2 << 20  # In KiB. Its weights alone are more.
    assert not list((tmp_path / "out").glob("*"))
    job = ["training={seq_len: 2048, global_batch: 32, precision: bf16, framework: transformers}"]
    for layout in (
        "strategy: ddp, micro_batch: 4, recompute: none",
        "strategy: fsdp, micro_batch: 1, recompute: none",
        "strategy: zero3, micro_batch: 4, recompute: full",
    ):
        traced, preset = (
            estimate(meshplan, model, *job, f"layout={{{layout}}}", gpus=8)
            for model in (tmp_path / "traced.json", "llama-3.2-1b")
        )
        assert traced["memory"]["peak_allocated_gib"] == pytest.approx(preset["memory"]["peak_allocated_gib"], rel=0.03)
        assert traced["step_seconds"] == pytest.approx(preset["step_seconds"], rel=0.05)


@pytest.fixture
def stored(root):
    return root / "tests/cli/stored/traced-1.json"


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("training.seq_len=128", "at which the model was traced"),
        ("training.precision=fp32", "activations of another size"),
        ("training.method=lora", "trains what its script trained"),
    ],
)
def test_a_trace_is_refused_where_it_does_not_hold(meshplan, stored, setting, reason):
    done = meshplan.run("estimate", f"--model={stored}", "--gpu=h100", f"--set={setting}")
    assert done.returncode == 2
    assert reason in done.stderr


def test_the_first_format_opens(meshplan, stored, tmp_path):
    # It is examples/train.py with 2 layers of 256: two tables, and 12 h^2 + 13 h for each layer.
    assert estimate(meshplan, stored)["parameters"] == 2 * 32000 * 256 + 2 * (12 * 256**2 + 13 * 256)
    (tmp_path / "newer.json").write_text(json.dumps(json.loads(stored.read_text()) | {"format": 2}))
    assert "newer format" in meshplan.run("plan", f"--model={tmp_path}/newer.json").stderr
