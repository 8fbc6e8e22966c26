"""The virtual GPU under the real libraries, and against readings from real A100s."""

import json
import os
import re
import resource
import statistics
from pathlib import Path

import pytest

HERE = Path(__file__).parent
LLAMA = {"model_type": "llama", "hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 2}
LLAMA |= {"num_attention_heads": 16, "vocab_size": 32000}
PARAMETERS = 2 * 32000 * 2048 + 2 * (4 * 2048**2 + 3 * 2048 * 8192 + 2 * 2048) + 2048
TRAINER = """
    import json, sys, torch, transformers
    options = json.loads(sys.argv[-1])
    arguments = transformers.TrainingArguments("out", per_device_train_batch_size=1, bf16=True, **options)
    model = transformers.AutoModelForCausalLM.from_pretrained(".", dtype=torch.bfloat16, use_cache=False)
    rows = [{"input_ids": row, "labels": row} for row in torch.randint(1000, (512, 512))]
    transformers.Trainer(model, arguments, train_dataset=rows).train()
"""
# A dispatch mode, which the trial used, makes autograd hold one more buffer here. Its README gives this figure.
WITHOUT_A_MODE = {"trl_dpo.py": 30.749}


@pytest.fixture
def trainer(dry_run, tmp_path):
    def trainer(arguments, config=LLAMA, gpus=8, **how):
        (tmp_path / "config.json").write_text(json.dumps(config))
        options = ["--steps=2", *([f"--gpus={gpus}"] if gpus else [])]
        return dry_run(TRAINER, json.dumps(arguments), options=options, tools="trainers", **how)

    return trainer


def zero(stage, **more):
    automatic = {"train_micro_batch_size_per_gpu": "auto", "optimizer": {"type": "AdamW", "params": {"lr": "auto"}}}
    return {"deepspeed": {"zero_optimization": {"stage": stage, **more}, "bf16": {"enabled": True}, **automatic}}


@pytest.mark.parametrize("stage", [1, 2, 3])
def test_zero_shards_the_state(trainer, stage):
    result = trainer(zero(stage), launcher=["deepspeed", "--num_gpus=8"], gpus=None)
    assert (result["job"]["layout"]["strategy"], result["dp"], result["parameters"]) == (f"zero{stage}", 8, PARAMETERS)
    # A master weight and two moments are 12 bytes.
    assert result["memory"]["at_peak"]["optimizer"] == pytest.approx(12 * PARAMETERS / 8 / 2**30, rel=0.01)
    weights = 2 * PARAMETERS / (8 if stage == 3 else 1) / 2**30
    assert result["memory"]["at_peak"]["weights"] == pytest.approx(weights, rel=0.01, abs=2**-10)  # blocks round up


def test_an_offloaded_optimizer_takes_the_hosts_time(trainer):
    result = trainer(zero(3, offload_optimizer={"device": "cpu", "pin_memory": True}))
    assert result["job"]["layout"]["offload"] == "optimizer"
    assert result["memory"]["at_peak"]["optimizer"] == 0
    assert result["time"]["offload"] > result["time"]["forward"]


@pytest.mark.parametrize("version", [1, 2])
def test_fsdp_under_accelerate(trainer, version):
    launcher = ["accelerate", "launch", "--multi_gpu", "--num_processes=4"]
    result = trainer({"fsdp": True, "fsdp_config": {"version": version}}, launcher=launcher, gpus=None)
    assert (result["job"]["stack"]["fsdp_version"], result["dp"], result["parameters"]) == (version, 4, PARAMETERS)
    assert result["memory"]["at_peak"]["optimizer"] == pytest.approx(8 * PARAMETERS / 4 / 2**30, rel=0.01)


@pytest.mark.parametrize("arguments", [{"torch_compile": True}, {"use_liger_kernel": True}])
def test_fused_kernels_save_memory(trainer, arguments):
    fused, plain = trainer(arguments, gpus=1), trainer({}, gpus=1)
    assert fused["job"]["training"]["fused_kernels"]
    assert fused["job"]["training"]["global_batch"] == 1
    assert fused["saved_gib_per_sample"] < 0.9 * plain["saved_gib_per_sample"]


@pytest.mark.parametrize("arguments", [{"fsdp": True, "fsdp_config": {"version": 2}}, zero(3)], ids=["fsdp", "zero3"])
def test_seventy_billion_parameters_need_no_host_memory(trainer, arguments):
    shape = {"hidden_size": 8192, "intermediate_size": 28672, "num_hidden_layers": 80, "vocab_size": 128256}
    result = trainer(arguments, LLAMA | shape | {"num_attention_heads": 64, "num_key_value_heads": 8}, gpus=64)
    assert (result["parameters"], result["fits"]) == (70553706496, True)
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 4e9 / 1024


WHISPER = """
    import sys, torch, transformers
    sizes = {"d_model": 768, "encoder_attention_heads": 12, "decoder_attention_heads": 12}
    model = transformers.WhisperForConditionalGeneration(transformers.WhisperConfig(**sizes))
    rows = [{"input_features": torch.randn(80, 3000), "labels": torch.randint(1000, (128,))}] * 64
    arguments = transformers.TrainingArguments("out", per_device_train_batch_size=int(sys.argv[1]), bf16=True)
    transformers.Trainer(model, arguments, train_dataset=rows).train()
"""
UNET = """
    import sys, diffusers, torch
    diffusers.UNet2DConditionModel(cross_attention_dim=768).save_config(".")
    model, batch = diffusers.UNet2DConditionModel.from_pretrained(".").cuda().train(), int(sys.argv[1])
    optimizer = torch.optim.AdamW(model.parameters())
    while True:
        latents, text = torch.randn(batch, 4, 64, 64).cuda(), torch.randn(batch, 77, 768).cuda()
        with torch.autocast("cuda", torch.bfloat16):
            model(latents, torch.randint(1000, (batch,)).cuda(), text).sample.square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
"""


@pytest.mark.parametrize("script", [WHISPER, UNET], ids=["whisper", "unet"])
def test_any_module_plans(dry_run, meshplan, tmp_path, script):
    dry_run(script, 4, options=["-o", "traced.json", "--steps=2"], tools="trainers")
    found = dry_run(script, 16, options=["--steps=2"], tools="trainers")
    model = f"--model={tmp_path}/traced.json"
    batch = ["--global-batch=16", "--set=layout.micro_batch=16"]
    planned = meshplan.json("estimate", model, "--gpu=a100-sxm-80gb", "--gpus=1", *batch)
    assert planned["memory"]["peak_allocated_gib"] == pytest.approx(found["memory"]["peak_allocated_gib"], rel=0.03)
    assert len(meshplan.json("plan", model, "--node=p4de.24xlarge", "--nodes=2")["plans"]) == 3


def test_torch_for_cuda_12_allocates_the_same(dry_run, root):
    script = root / "examples/train.py"
    older, newer = (dry_run(script, options=["--gpus=8"], tools=tools) for tools in ("cuda12", "tests"))
    assert older["torch"].endswith("cu128")
    assert older["memory"]["peak_allocated_gib"] == pytest.approx(newer["memory"]["peak_allocated_gib"], rel=0.01)
    assert older["step_seconds"] == pytest.approx(newer["step_seconds"], rel=0.02)


RESERVES_LESS = pytest.mark.xfail(reason="it allocates the same, but reserves 1.3% less than under the trial")


@pytest.mark.parametrize("index", [*range(6), pytest.param(6, marks=RESERVES_LESS), *range(7, 13)])
def test_the_reference_scripts(dry_run, reference, index):
    case = json.loads((reference / "virtual-gpu/scripts/expected.json").read_text())[index]
    script, (config, *arguments) = reference / "virtual-gpu/scripts" / case["script"], case["args"]
    result = dry_run(script, reference / config, *arguments, options=[f"--gpus={case['gpus']}"])
    assert result["fits"] == case["fits"]
    expected = {key: case[key] for key in ("peak_allocated_gib", "peak_reserved_gib") if case[key]}
    if case["script"] in WITHOUT_A_MODE:
        expected = {"peak_allocated_gib": WITHOUT_A_MODE[case["script"]]}
    assert {key: result["memory"][key] for key in expected} == pytest.approx(expected, rel=0.01)


HELD_MORE = pytest.mark.xfail(reason="the runs' older stack held about one more checkpoint a layer than today's does")


@pytest.mark.parametrize("sharded_adapters", [False, pytest.param(True, marks=HELD_MORE)])
def test_readings_from_real_a100s(dry_run, reference, sharded_adapters):
    """MESHPLAN_ROWS narrows the rows by a pattern of their ids. Run it with -s to see each."""
    files = (reference / "runs/fms-accel.jsonl", reference / "more-runs/fms-accel-liger.jsonl")
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    memory, time = [], []
    for row in rows:
        job, measured = row["job"], row["measured"]
        if sharded_adapters != (job["training"]["method"] != "full" and job["layout"]["strategy"] == "fsdp"):
            continue
        # transformers no longer quantises the experts that those runs did.
        is_repeatable = not (job["model"].get("experts") and job["training"]["method"] == "qlora")
        if measured["oom"] or not is_repeatable or not re.search(os.environ.get("MESHPLAN_ROWS", ""), row["id"]):
            continue
        options = [f"--gpus={job['cluster']['gpus']}", "--steps=2"]
        result = dry_run(HERE / "measured_trainer.py", json.dumps(job), options=options)
        memory.append(result["memory"]["peak_allocated_gib"] / measured["peak_allocated_gib"] - 1)
        time.append(result["step_seconds"] / measured["step_seconds"] - 1)
        print(f"{row['id']}: fits {result['fits']}, memory {memory[-1]:+.1%}, time {time[-1]:+.1%}", flush=True)
    assert statistics.median(map(abs, memory)) <= 0.02
    assert statistics.median(map(abs, time)) <= 0.15
