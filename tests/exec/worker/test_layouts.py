"""Every layout trains the same model as one process does, in the memory that was predicted."""

import functools
import json
import os

import pytest

LLAMA = {"layers": 4, "hidden": 128, "heads": 8, "kv_heads": 2, "ffn": 384, "vocab": 509}
QWEN3 = {
    "model_type": "qwen3",
    "num_hidden_layers": 2,
    "hidden_size": 128,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 32,
    "intermediate_size": 256,
    "vocab_size": 512,
    "attention_bias": True,
    "tie_word_embeddings": True,
}
GPT2 = {"model_type": "gpt2", "n_layer": 2, "n_embd": 128, "n_head": 4, "n_positions": 128, "vocab_size": 301}
BERT = {
    "model_type": "bert",
    "num_hidden_layers": 2,
    "hidden_size": 128,
    "num_attention_heads": 4,
    "intermediate_size": 512,
    "vocab_size": 509,
    "max_position_embeddings": 128,
}
ENCODER = LLAMA | {"kind": "encoder", "layers": 2}
MODELS = {
    "llama": LLAMA,
    "tied": LLAMA | {"tied_embeddings": True},
    "moe": LLAMA
    | {"layers": 2, "experts": 4, "experts_per_token": 2, "expert_ffn": 128, "shared_expert_ffn": 128, "bias": True},
    "qwen3": QWEN3,
    "gpt2": GPT2,
    "phi3": QWEN3 | {"model_type": "phi3"},
    "glm4": QWEN3 | {"model_type": "glm4"},
    "bert": BERT,
    "encoder": ENCODER,
    "classifier": ENCODER | {"head": "classifier", "labels": 5},
}
# Every token goes to every expert, so the loads are as even as the forecast takes them to be.
MODELS["balanced-moe"] = MODELS["moe"] | {"experts_per_token": 4}
NETWORKS = {
    "mlp": {"kind": "mlp", "widths": [100, 512, 256, 10]},
    "resnet": {"kind": "resnet", "stages": [3, 4, 6, 3], "image_size": 48},
    "dlrm": {"kind": "dlrm", "rows": [9001, 3, 8000], "dim": 32, "lookups": 2, "bottom": [13, 32], "top": [64, 1]},
    "towers": {"kind": "two-tower", "rows": 10000, "dim": 32, "tower": [64, 16]},
}
PLAIN = {
    "strategy": "ddp",
    "tp": 1,
    "pp": 1,
    "cp": 1,
    "ep": 1,
    "micro_batch": 1,
    "recompute": "none",
    "offload": "none",
}
SP = {"tp": 2, "sequence_parallel": True}
TP = {"tp": 2, "sequence_parallel": False}

CASES = [
    *[("llama", gpus, {"strategy": name}) for name in ("ddp", "zero1", "zero2", "zero3", "fsdp") for gpus in (2, 4, 8)],
    *[("llama", 1, {"strategy": name}) for name in ("zero1", "zero2", "zero3", "fsdp", "hsdp")],
    *[("llama", gpus, {"strategy": "hsdp", "shard_group": 2}) for gpus in (2, 4, 8)],
    *[("llama", 1, {"recompute": name}) for name in ("attention", "selective", "full")],
    ("llama", 1, {"micro_batch": 8}),
    ("llama", 2, TP),
    ("llama", 2, SP | {"recompute": "selective"}),
    ("llama", 4, {"pp": 4, "schedule": "gpipe"}),
    ("llama", 3, {"pp": 3, "virtual_stages": 1}),
    ("llama", 2, {"pp": 2, "virtual_stages": 2}),
    ("llama", 4, {"pp": 4, "virtual_stages": 1, "schedule": "zero-bubble"}),
    ("llama", 2, {"pp": 2, "virtual_stages": 2, "schedule": "zero-bubble", "recompute": "full"}),
    ("llama", 4, SP | {"pp": 2, "schedule": "zbv"}),
    ("llama", 3, {"pp": 3, "schedule": "dualpipev"}),
    ("tied", 4, {"pp": 2, "schedule": "dualpipev", "strategy": "fsdp"}),
    ("moe", 4, {"pp": 2, "schedule": "zbv", "ep": 2, "strategy": "zero1"}),
    ("llama", 4, {"cp": 4, "cp_kind": "ring", "micro_batch": 2}),
    ("llama", 4, {"cp": 4, "cp_kind": "ulysses", "micro_batch": 2}),
    ("llama", 8, TP | {"pp": 2, "virtual_stages": 1}),
    ("llama", 8, SP | {"pp": 2, "virtual_stages": 2, "strategy": "zero1"}),
    ("llama", 8, SP | {"pp": 2, "virtual_stages": 1, "cp": 2, "cp_kind": "ring", "strategy": "fsdp"}),
    ("llama", 2, {"strategy": "zero2", "offload": "optimizer"}),
    ("llama", 2, {"strategy": "fsdp", "offload": "all", "recompute": "full"}),
    ("tied", 2, {"strategy": "zero2"}),
    ("tied", 2, {"strategy": "fsdp"}),
    ("tied", 4, {"pp": 2, "virtual_stages": 1, "strategy": "zero1", "offload": "optimizer"}),
    ("tied", 4, {"pp": 2, "virtual_stages": 2, "strategy": "zero3"}),
    ("qwen3", 4, TP | {"strategy": "fsdp"}),
    ("gpt2", 4, SP | {"cp": 2, "cp_kind": "ring", "micro_batch": 2}),
    ("moe", 2, {"ep": 2, "recompute": "full"}),
    ("moe", 4, {"ep": 2, "strategy": "fsdp"}),
    ("moe", 8, SP | {"pp": 2, "schedule": "1f1b", "ep": 4, "strategy": "zero1"}),
    ("balanced-moe", 4, SP | {"pp": 2, "schedule": "zero-bubble", "virtual_stages": 1, "ep": 2, "strategy": "zero1"}),
    ("phi3", 2, TP),
    ("glm4", 2, SP),
    ("bert", 2, {"strategy": "fsdp", "recompute": "full"}),
    ("bert", 4, TP | {"pp": 2, "virtual_stages": 1}),
    ("encoder", 2, {}),
    ("encoder", 4, SP | {"cp": 2, "cp_kind": "ulysses"}),
    ("classifier", 2, {"strategy": "zero2", "micro_batch": 2}),
    ("classifier", 4, SP | {"cp": 2, "cp_kind": "ulysses"}),
]
NETWORK_CASES = [
    ("mlp", 2, {}),
    ("mlp", 2, {"strategy": "fsdp", "recompute": "selective"}),
    *[("dlrm", 2, {"tables": name}) for name in ("replicated", "table", "row")],
    ("dlrm", 4, {"tables": "table", "recompute": "full"}),
    ("dlrm", 4, {"tables": "row", "offload": "optimizer"}),
    ("towers", 2, {"tables": "table"}),
    ("towers", 2, {"tables": "replicated", "strategy": "fsdp"}),
]
LORA_CASES = [
    ("llama", 2, {"strategy": "fsdp"}),
    ("llama", 4, TP | {"strategy": "zero1"}),
    ("gpt2", 2, SP),
    ("classifier", 2, TP),
]


def name_of(value):
    return "-".join(f"{key}={each}" for key, each in value.items()) if isinstance(value, dict) else None


def keep_to_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


@pytest.fixture(scope="module")
def train(meshplan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")

    @functools.cache
    def run(text, seed, one_thread):
        (folder / "job.json").write_text(text)
        options = ["--device=cpu", "--steps=3", "--lr=1e-3", f"--seed={seed}"]
        return meshplan.json("run", folder / "job.json", *options, preexec_fn=keep_to_one_core if one_thread else None)

    def train(name, gpus, layout, seed=1, **training):
        model = (MODELS | NETWORKS)[name]
        if "model_type" in model:
            (folder / f"{name}.json").write_text(json.dumps(model))
            model = f"./{name}.json"
        sizes = (
            {"seq_len": 128, "global_batch": 8} if name in MODELS else {"global_batch": 8 if name == "resnet" else 16}
        )
        job = {
            "model": model,
            "training": sizes | {"precision": "fp32"} | training,
            "cluster": {"gpus": gpus},
            "layout": PLAIN | layout,
        }
        # A ResNet amplifies rounding until it flips ReLUs, and threads change the order of its sums.
        return run(json.dumps(job), seed, name == "resnet")

    return train


def assert_same_training(report, alone, tolerance):
    assert len(report["measured"]["losses"]) == 3
    assert report["measured"]["losses"] == pytest.approx(alone["measured"]["losses"], abs=tolerance)
    assert report["measured"]["grad_norms"] == pytest.approx(alone["measured"]["grad_norms"], rel=tolerance)


def assert_memory_as_predicted(report):
    tolerance = 0.05 if report["predicted"]["job"]["cluster"]["gpus"] == 1 else 0.10
    predicted = report["predicted"]["memory"]["peak_allocated_gib"]
    assert predicted == pytest.approx(report["measured"]["peak_allocated_gib"], rel=tolerance)


@pytest.mark.parametrize(("name", "gpus", "layout"), CASES, ids=name_of)
def test_a_layout_trains_as_one_process_does(train, name, gpus, layout):
    report = train(name, gpus, layout)
    assert_same_training(report, train(name, 1, {}), 1e-4)
    assert_memory_as_predicted(report)


@pytest.mark.parametrize(("name", "gpus", "layout"), LORA_CASES, ids=name_of)
def test_so_does_lora(train, name, gpus, layout):
    report = train(name, gpus, layout, method="lora")
    assert_same_training(report, train(name, 1, {}, method="lora"), 1e-4)
    assert_memory_as_predicted(report)


# Sharded tables update only the rows that were read, on one process too.
@pytest.mark.parametrize(("name", "gpus", "layout"), NETWORK_CASES, ids=name_of)
def test_so_does_a_model_of_features(train, name, gpus, layout):
    alone = {"micro_batch": 4} | ({"tables": layout["tables"]} if "tables" in layout else {})
    report = train(name, gpus, alone | layout)
    assert_same_training(report, train(name, 1, alone), 1e-4)
    assert_memory_as_predicted(train(name, 1, alone))
    assert_memory_as_predicted(report)


# Batch norm sees a micro-batch, so those must be of one size.
def test_so_does_resnet_50(train):
    assert_same_training(train("resnet", 2, {"micro_batch": 4}), train("resnet", 1, {"micro_batch": 4}), 1e-4)


def test_a_resnet_takes_the_predicted_memory(meshplan):
    job = ["--model=resnet-50", "--global-batch=8", "--set=training.precision=fp32", "--set=layout.micro_batch=8"]
    assert_memory_as_predicted(meshplan.json("run", *job, "--device=cpu", "--steps=1"))


@pytest.mark.parametrize("layout", [{"strategy": "zero2"}, {"pp": 2, "virtual_stages": 1}], ids=name_of)
def test_so_does_a_step_without_overlap(train, layout):
    assert_same_training(train("llama", 2, layout, overlap=False), train("llama", 1, {}), 1e-4)


@pytest.mark.parametrize("precision", ["bf16-mixed", "bf16"])
@pytest.mark.parametrize(
    ("gpus", "layout"), [(1, {}), (2, {"strategy": "zero1"}), (2, {"strategy": "fsdp"})], ids=name_of
)
def test_16_bits_stay_near_fp32(train, precision, gpus, layout):
    report = train("llama", gpus, layout, precision=precision)
    assert_same_training(report, train("llama", 1, {}), 0.02)
    assert_memory_as_predicted(report)


@pytest.mark.parametrize("name", MODELS)
def test_one_process_takes_the_predicted_memory(train, name):
    assert_memory_as_predicted(train(name, 1, {}))


# In fp32 with AdamW: 4 bytes each of weights and gradients, and 8 of moments.
@pytest.mark.parametrize(("strategy", "whole"), [("ddp", 16), ("zero1", 8), ("zero2", 4), ("zero3", 0), ("fsdp", 0)])
def test_what_rests_shrinks_with_the_ranks(train, strategy, whole):
    for gpus in (2, 4, 8):
        report = train("llama", gpus, {"strategy": strategy})
        per_parameter = report["measured"]["resting_gib"] * 2**30 / report["predicted"]["parameters"]
        assert per_parameter == pytest.approx(whole + (16 - whole) / gpus, rel=0.01)


def test_the_seed_matters(train):
    assert train("llama", 1, {}, seed=2)["measured"]["losses"] != train("llama", 1, {})["measured"]["losses"]


# 4,096 tokens make the loss take its logits in two chunks, and tensor parallelism takes them whole.
def test_the_own_kernels_and_the_chunked_loss_train_as_aten_does(meshplan, job_file):
    training = {"seq_len": 128, "global_batch": 32, "precision": "fp32"}
    job = job_file({"model": LLAMA | {"layers": 1}, "training": training, "layout": PLAIN | {"micro_batch": 32}})
    command = ["run", job, "--device=cpu", "--steps=3", "--lr=1e-3"]
    own = meshplan.json(*command)
    aten = meshplan.json(*command, "--gpus=2", "--set=layout.tp=2", env={"MESHPLAN_KERNELS": "aten"})
    assert [[each["used"] for each in report["kernels"].values()] for report in (own, aten)] == [
        [True] * 4,
        [False] * 4,
    ]
    assert_same_training(own, aten, 1e-4)
    assert_memory_as_predicted(own)
    assert any("gate kernel is not used" in note for note in aten["notes"])
    assert "gate" not in aten["predicted"]["job"]["stack"]["fuses"]
