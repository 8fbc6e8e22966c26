"""Tasks, their keys and their profiles, through the command line."""

import json

import pytest

A100 = {"gpu": "a100-sxm-80gb", "gpus": 1}
# What PyTorch 2.11's allocator held under TRL 1.20's trainers on a virtual A100, which is not a GPU's reading:
# task, model, method, precision, seq_len, micro_batch, recompute, and GiB allocated and reserved.
TRACED = [
    ("sft", "qwen3-8b", "lora", "bf16-mixed", 4096, 1, "full", 18.175, 18.746),
    ("sft", "llama-3.1-8b", "lora", "bf16-mixed", 2048, 2, "none", 42.55, 44.014),
    ("sft", "llama-3.2-3b", "full", "bf16-mixed", 4096, 4, "full", 50.916, 54.49),
    ("sft", "qwen2.5-7b", "full", "bf16", 2048, 2, "full", 57.009, 59.971),
    ("sft", "qwen3-0.6b", "full", "bf16-mixed", 2048, 8, "none", 43.787, 45.051),
    ("dpo", "llama-3.2-3b", "full", "bf16", 1024, 2, "full", 31.408, 33.248),
    ("dpo", "qwen2.5-7b", "lora", "bf16-mixed", 2048, 2, "full", 19.226, 19.541),
    ("dpo", "qwen3-0.6b", "full", "bf16-mixed", 1024, 4, "none", 28.526, 30.053),
    ("reward", "llama-3.2-1b", "full", "bf16-mixed", 2048, 4, "full", 19.968, 21.422),
    ("reward", "qwen3-8b", "lora", "bf16-mixed", 1024, 2, "full", 17.013, 17.396),
]
# Whole GRPO steps in NVIDIA-NeMo/RL:docs/about/performance-summary.md@7ea279abfbeb: model, GPUs, seq_len, mean
# completion, generations, the engine's tp, layout, and seconds. The jobs are model-labelled, from its recipes.
QWEN3_235B = {"layers": 94, "hidden": 4096, "heads": 64, "kv_heads": 4, "head_dim": 128, "ffn": 12288, "vocab": 151936}
QWEN3_235B |= {"experts": 128, "experts_per_token": 8, "expert_ffn": 1536}
DEEP = {"pp": 16, "ep": 16, "stage_layers": [3, *[4] * 14, 2]}
WIDE = {"tp": 2, "pp": 8, "cp": 2, "ep": 16, "sequence_parallel": True, "stage_layers": [11, *[12] * 6, 11]}
PUBLISHED = [
    ("deepseek-v3", 256, 1536, 701, 16, 32, DEEP, 134),
    ("deepseek-v3", 512, 1536, 697, 16, 32, DEEP, 111),
    (QWEN3_235B, 128, 8192, 5698, 32, 16, WIDE, 395),
    (QWEN3_235B, 256, 8192, 5713, 32, 16, WIDE, 312),
]


@pytest.fixture
def estimate(meshplan):
    return lambda job: json.loads(meshplan.run("estimate", "--json", "-", input=json.dumps(job)).stdout)


@pytest.mark.parametrize("row", TRACED, ids=lambda row: "-".join(map(str, row[:3])))
def test_memory_is_within_three_percent_of_trls_trainers(estimate, row):
    task, model, method, precision, seq_len, batch, recompute, allocated, reserved = row
    training = {"framework": "trl", "task": task, "method": method, "precision": precision, "seq_len": seq_len}
    layout = {"micro_batch": batch, "recompute": recompute}
    job = {"model": model, "training": training | {"global_batch": batch}, "cluster": A100, "layout": layout}
    memory = estimate(job)["memory"]
    assert memory["peak_allocated_gib"] == pytest.approx(allocated, rel=0.03)
    # The forecast adds to the allocator's replay a share that is fitted to runs that ran out of memory on GPUs.
    assert -0.035 < memory["peak_reserved_gib"] / reserved - 1 < 0.06


@pytest.mark.parametrize("row", PUBLISHED, ids=lambda row: f"{row[1]}-{row[2]}")
def test_a_grpo_step_is_near_the_published_one_and_says_how_little_it_rests_on(estimate, row):
    model, gpus, seq_len, completion, generations, tp, layout, seconds = row
    rollout = {"prompt_len": 110, "mean_completion_len": completion, "generations": generations, "tp": tp}
    training = {"framework": "megatron", "seq_len": seq_len, "global_batch": 512, "reference": "model"}
    result = estimate(
        {
            "model": model,
            "training": training | {"rollout": rollout},
            "stack": {"grad_dtype": "bf16"},
            "cluster": {"node": "dgx-h100", "gpus": gpus},
            "layout": layout | {"strategy": "zero1", "recompute": "full"},
        }
    )
    assert result["fits"]
    assert 1 / 1.5 < result["step_seconds"] / seconds < 1.5
    assert any("few measurements" in note for note in result["notes"])


@pytest.mark.parametrize(
    "training",
    [
        {"task": "dpo", "method": "qlora", "lora": {"dropout": 0.1, "modules_to_save": ["head"]}},
        {"teacher": {"layers": 4, "hidden": 64, "heads": 4, "ffn": 64, "vocab": 64}, "base_dtype": "nf4"},
        {"teacher": "qwen3-8b", "rollout": {"engine": "transformers"}},
        {"rollout": {"engine": "server", "completion_len": 300}},
        {"framework": "verl", "task": "grpo"},
    ],
)
def test_the_resolved_job_gives_the_same_result(estimate, training):
    result = estimate({"model": "qwen3-0.6b", "training": training, "stack": {"fuses": ["rope"]}})
    assert estimate(result["job"]) == result


@pytest.mark.parametrize(
    ("flags", "batch"),
    [
        (["--seq-len=8k"], 512),
        (["--seq-len=8k", "--task=dpo"], 256),
        (["--seq-len=3000"], 1400),  # 1,398.1 sequences, and the nearest multiple of 8 GPUs
    ],
)
def test_a_batch_may_be_given_in_tokens(meshplan, flags, batch):
    done = meshplan.run("estimate", "--json", "--model=qwen3-0.6b", "--global-batch=4M Tokens", *flags)
    assert json.loads(done.stdout)["job"]["training"]["global_batch"] == batch


@pytest.mark.parametrize("command", ["estimate", "plan"])
@pytest.mark.parametrize(
    ("training", "words"),
    [
        ({"seq_len": 1024, "rollout": {"prompt_len": 512, "completion_len": 600}}, "longer than seq_len 1024"),
        ({"rollout": {"completion_len": 100, "mean_completion_len": 101}}, "above completion_len"),
        ({"rollout": {"generations": 7}}, "training.rollout.generations"),
        ({"rollout": {"gpus": 8}}, "leaves none of the 8 GPUs"),
        ({"rollout": {"engine": "colocate", "gpus": 2}}, "means nothing to the engine colocate"),
        ({"rollout": {"tp": 3}}, "training.rollout.tp"),
        ({"rollout": {"tp": 1, "gpu_memory_utilization": 0.1}}, "for its weights and one sequence"),
        ({"task": "dpo", "rollout": {"generations": 2}}, "means nothing to the task dpo"),
        ({"task": "dpo", "teacher": "gpt2"}, "means nothing to the task dpo"),
        ({"reference": "model"}, "means nothing to the task sft"),
        ({"task": "grpo", "reference": "precomputed"}, "training.reference"),
        ({"task": "distill"}, "needs a teacher"),
        ({"teacher": "bert-base", "seq_len": 128}, "training.teacher"),
        ({"method": "qlora", "base_dtype": "bf16"}, "training.base_dtype"),
        ({"global_batch": "many tokens"}, "training.global_batch"),
    ],
)
def test_a_task_that_makes_no_sense_is_refused_by_its_cause(meshplan, command, training, words):
    job = {"model": "qwen3-8b", "training": training, "cluster": {"node": "p5.48xlarge", "nodes": 1}}
    done = meshplan.run(command, "-", input=json.dumps(job))
    assert done.returncode == 2
    assert words in done.stderr


def test_a_profile_states_only_what_it_changes(estimate, job_file):
    own = job_file("extends: trl\nsync_each_batch: true\nstrategies: {zero3: {stand_in: fsdp2}}\n", "own.yaml")
    job = {"model": "qwen3-0.6b", "training": {"framework": "trl"}, "layout": {"strategy": "fsdp"}}
    extended = estimate(job | {"training": {"framework": str(own)}})["memory"]
    assert extended == estimate(job | {"stack": {"sync_each_batch": True}})["memory"]
    assert extended != estimate(job)["memory"]


def test_profiles_that_extend_each_other_are_refused(meshplan, job_file):
    job_file("extends: a.yaml\n", "b.yaml")
    done = meshplan.run("estimate", "--model=gpt2", "--framework", job_file("extends: b.yaml\n", "a.yaml"))
    assert done.returncode == 2
    assert "circle" in done.stderr


@pytest.mark.parametrize(
    ("target", "setting", "key"),
    [
        ("accelerate", "training.task=dpo", "training.task"),
        ("trl", "training.teacher=qwen3-0.6b", "training.rollout"),
        ("trl", "training.rollout.gpus=1", "training.rollout.engine"),
        ("trl", "stack.moment_dtype=bf16", "stack.moment_dtype"),
        ("accelerate", "training.lora.dropout=0.1", "training.lora.dropout"),
    ],
)
def test_export_refuses_what_its_files_would_leave_out(meshplan, tmp_path, target, setting, key):
    job = ["--model=qwen3-0.6b", "--method=lora", "--gpus=2", "--node=p5.48xlarge", "--set=layout.strategy=ddp"]
    done = meshplan.run("export", *job, "--to", target, "--set", setting, "-o", tmp_path / "out")
    assert done.returncode == 2
    assert key in done.stderr
    assert not (tmp_path / "out").exists()


def test_export_takes_a_key_that_only_spells_out_the_default(meshplan, tmp_path):
    job = ["--model=qwen3-0.6b", "--method=lora", "--gpus=1", "--node=p5.48xlarge", "--framework=trl"]
    stack = "--set=stack={optimizer_impl: fused, autocast: true, adapter_dtype: fp32}"
    assert meshplan.json("export", *job, stack, "--set=layout.strategy=ddp", "--to=trl", "-o", tmp_path / "out")[
        "files"
    ]


@pytest.mark.parametrize("setting", ["training.task=dpo", "training.lora.dropout=0.1", "stack.moment_dtype=bf16"])
def test_run_refuses_what_the_worker_would_leave_out(meshplan, setting):
    model = "--set=model={layers: 2, hidden: 64, heads: 4, ffn: 64, vocab: 64}"
    done = meshplan.run("run", model, "--set=training.precision=bf16-mixed", "--set", setting)
    assert done.returncode == 2
    assert setting.partition("=")[0] in done.stderr
    assert "can be planned but not run" in done.stderr
