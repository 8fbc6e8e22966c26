"""Exported files on the virtual GPU, against their forecasts: allocated memory, collectives and the batch."""

import pytest

FULL = "layout.recompute=full"
FSDP = "layout.strategy=fsdp"
SYNC = "stack.sync_each_batch=true"
LORA = "training.method=lora"
LIGER = "training.fused_kernels=true training.fused_loss=true"
TOOLS = {"accelerate": "trainers", "trl": "trainers", "llamafactory": "llamafactory", "ms-swift": "ms-swift"}
GRID = [
    ("accelerate", "layout.strategy=ddp"),
    ("accelerate", f"{FSDP} {FULL}"),
    ("accelerate", f"{FSDP} {SYNC} {LIGER} stack.reshard_after_forward=false training.tokens=1M"),
    ("accelerate", f"layout.strategy=hsdp layout.shard_group=2 {SYNC}"),
    ("accelerate", "layout.strategy=zero1"),
    ("accelerate", f"layout.strategy=zero2 {FULL}"),
    ("accelerate", f"layout.strategy=zero3 {FULL}"),
    ("accelerate", f"{LORA} training.lora.targets=[q,v]"),
    ("accelerate", f"training.method=qlora {FULL}"),
    ("trl", "layout.strategy=ddp training.tokens=1M"),
    ("trl", f"{FSDP} {SYNC} {FULL}"),
    ("trl", f"{FSDP} {LORA} {FULL}"),
    ("trl", f"layout.strategy=zero3 {LORA}"),
    ("trl", f"training.method=qlora {FULL} training.fused_kernels=true"),
    ("trl", f"training.precision=bf16 training.optimizer=adamw-8bit {FULL} layout.offload_activations=true"),
    ("trl", f"training.task=dpo {FSDP} {SYNC} {FULL}"),
    ("trl", "training.task=dpo layout.strategy=zero2"),
    ("trl", f"training.task=reward {LORA}"),
    ("trl", "training.task=grpo training.rollout.engine=transformers training.rollout.completion_len=8"),
    ("llamafactory", "layout.strategy=ddp"),
    ("llamafactory", f"{LORA} {FULL}"),
    ("llamafactory", f"layout.strategy=zero3 {FULL}"),
    ("llamafactory", f"training.task=dpo {LORA} {FULL}"),
    ("ms-swift", f"{LORA} {FULL}"),
    ("ms-swift", f"layout.strategy=zero2 {FULL}"),
    ("ms-swift", f"{FSDP} {SYNC} {FULL}"),
]
FAMILIES = [
    {"model_type": "qwen3", "architectures": ["Qwen3ForCausalLM"], "tie_word_embeddings": True},
    {"model_type": "phi3", "architectures": ["Phi3ForCausalLM"]},
    {
        "model_type": "mixtral",
        "architectures": ["MixtralForCausalLM"],
        "num_local_experts": 4,
        "num_experts_per_tok": 2,
    },
    {"model_type": "gpt_neox", "architectures": ["GPTNeoXForCausalLM"]},
]


def known_gap(settings):
    """The figure on which the forecast is known to be too high, for a model as small as this."""
    if "zero2" in settings:
        return "allocated_gib"  # DeepSpeed frees its 0.37 GiB bucket between passes, and the forecast holds it.
    return "all_gather_gib" if "zero3" in settings else None  # It keeps up to 1e9 parameters from forward to backward.


@pytest.mark.parametrize(("target", "settings"), GRID, ids=[" ".join(row) for row in GRID])
def test_the_files_do_what_was_forecast(conformance, target, settings):
    options = ["--", "--model_type=llama", "--template=dummy"] if target == "ms-swift" else []
    differing = conformance(target, settings, *options, tools=TOOLS[target])
    gap = differing.pop(known_gap(settings), None)
    assert differing == {}
    if gap:
        assert gap["forecast"] > gap["dry_run"]
        pytest.xfail(f"the forecast's {known_gap(settings)} is too high: {gap}")


@pytest.mark.parametrize("model", FAMILIES, ids=lambda model: model["model_type"])
def test_adapters_find_their_modules_in_each_family(conformance, model):
    assert conformance("trl", f"{LORA} training.lora.targets=[q,k,v,o]", model=model) == {}
