"""A seeded draw of models, trainers, methods, strategies and GPUs."""

import random

from few_layers import few_layers, preset_config, write_config

COUNT = 96
LAYERS = 6
MODELS = ["llama-3.1-8b", "llama-3.2-1b", "llama-2-7b", "qwen3-8b", "qwen2.5-3b", "mistral-nemo-12b", "phi-3-mini"]
MODELS += ["olmo-2-7b", "granite-3.3-8b", "qwen3-30b-a3b", "pythia-6.9b", "gemma-3-1b"]
# Liger has kernels for all of these models' layers. Its loss fails on a frozen head under FSDP2.
LIGER = {"llama-3.1-8b", "llama-3.2-1b", "llama-2-7b", "qwen3-8b", "qwen2.5-3b", "mistral-nemo-12b"}
STRATEGIES = ["one GPU", "ddp", "fsdp", "fsdp1", "zero1", "zero2", "zero3", "zero3 with offload"]
LARGE_GPUS = ["a100-sxm-80gb", "h100-sxm", "h200-sxm", "b200"]


def draw(index):
    pick = random.Random(index).choice
    strategy, model = STRATEGIES[index % len(STRATEGIES)], pick(MODELS)
    is_whole = strategy in ("one GPU", "ddp")
    method = pick(["full", "lora", "qlora"] if is_whole and model != "qwen3-30b-a3b" else ["full", "full", "lora"])
    return {
        "model": model,
        "framework": pick(["transformers", "trl"]),
        "method": method,
        "strategy": strategy,
        "precision": "bf16-mixed" if strategy.startswith("zero") else pick(["bf16", "bf16-mixed"]),
        "recompute": pick(["none", "full"]),
        "liger": pick([False, False, True]) and model in LIGER and (strategy, method) != ("fsdp", "lora"),
        "optimizer": pick(["fused", "fused", "foreach", "adamw-8bit"]) if is_whole else "fused",
        "gpu": pick(LARGE_GPUS + ([] if method == "full" else ["l40s", "l40s"])),
        "seq_len": pick([512, 1024, 2048]),
        "micro_batch": pick([1, 2, 4]),
        "accumulation": pick([1, 2]),
    }


def name_of(case):
    words = [case[key] for key in ("model", "framework", "method", "strategy", "precision", "gpu")]
    words.append(f"{case['accumulation']} x {case['micro_batch']} x {case['seq_len']}")
    more = {"recomputed": case["recompute"] == "full", "Liger": case["liger"]}
    more[case["optimizer"]] = case["optimizer"] != "fused"
    words += [word for word, holds in more.items() if holds]
    return ", ".join(words + [f"{key}={value}" for key, value in case.get("switches", {}).items()])


def switched(switches, **changes):
    """A job with switches that the planner turns on."""
    plain = {"model": "llama-3.1-8b", "framework": "transformers", "method": "full", "strategy": "fsdp"}
    plain |= {"precision": "bf16-mixed", "recompute": "none", "liger": False, "optimizer": "fused", "gpu": "h100-sxm"}
    return plain | {"seq_len": 4096, "micro_batch": 2, "accumulation": 2, "switches": switches} | changes


SWITCHED = [
    switched({"training.fused_kernels": True, "stack.sync_each_batch": True}),
    switched({"training.fused_kernels": True}, method="lora"),
    switched({"stack.reshard_after_forward": False}, liger=True),
    switched({"stack.reshard_after_forward": False, "stack.sync_each_batch": True}, recompute="full"),
    switched({"layout.offload_activations": True}, framework="trl", recompute="full", micro_batch=8),
]
CASES = {name_of(case): case for case in [*map(draw, range(COUNT)), *SWITCHED]}


def job_of(case, folder):
    gpus = 1 if case["strategy"] == "one GPU" else 8
    training = {key: case[key] for key in ("framework", "method", "precision", "seq_len")}
    training |= {"task": "sft", "global_batch": gpus * case["micro_batch"] * case["accumulation"]}
    layout = {key: case[key] for key in ("strategy", "micro_batch", "recompute")} | {"offload": "none"}
    stack = {"reentrant": False}
    if case["method"] != "full":
        training["lora"] = {"rank": 16, "experts": case["model"] == "qwen3-30b-a3b"}
    if case["liger"]:
        training |= {"fused_kernels": True, "fused_loss": True}
        stack["fuses"] = ["norm", "rope", "gate"]
    if case["optimizer"] == "foreach":
        stack["optimizer_impl"] = "foreach"
    elif case["optimizer"] != "fused":
        training["optimizer"] = case["optimizer"]
    if case["strategy"] == "fsdp1":
        stack["fsdp_version"] = 1
    layout |= {
        "one GPU": {"strategy": "ddp"},
        "fsdp1": {"strategy": "fsdp"},
        "zero3 with offload": {"strategy": "zero3", "offload": "optimizer"},
    }.get(case["strategy"], {})
    for key, value in case.get("switches", {}).items():
        section, _, name = key.partition(".")
        {"training": training, "stack": stack, "layout": layout}[section][name] = value
    return {
        "model": write_config(few_layers(preset_config(case["model"]), LAYERS, keep_vocab=True), folder),
        "training": training,
        "stack": stack,
        "cluster": {"gpu": case["gpu"], "gpus": gpus},
        "layout": layout,
    }
