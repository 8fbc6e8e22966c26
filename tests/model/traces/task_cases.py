"""Each task and each kind of batching, under TRL."""

import json

LLAMA = {
    "model_type": "llama",
    "num_hidden_layers": 4,
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 128256,
    "max_position_embeddings": 8192,
}
LORA = {"lora": {"rank": 16}}
UNEVEN = {"lengths": {"mean": 700, "std": 400}, "steps": 100}
# SDPA keeps the samples of a row apart with a mask.
MASKED = {"stack": {"attention_mask": True}}
ROLLOUT = {"rollout": {"engine": "transformers", "prompt_len": 1016, "completion_len": 8, "generations": 2}}
DISTILL = {"task": "distill", "rollout": ROLLOUT["rollout"] | {"generations": 1}}
FULL = {"recompute": "full"}
FSDP = {"strategy": "fsdp", "gpus": 4}

CASES = {
    "sft": {"task": "sft"},
    "sft, padded": {"task": "sft", "batching": "padded"} | UNEVEN,
    "sft, padded, LoRA": {"task": "sft", "batching": "padded"} | UNEVEN | LORA,
    "sft, padded, eager": {"task": "sft", "batching": "padded", "attention": "eager"} | UNEVEN | LORA | FULL,
    "sft, max-length, LoRA": {"task": "sft", "batching": "max-length"} | UNEVEN | LORA,
    "sft, padding-free, LoRA": {"task": "sft", "batching": "padding-free"} | UNEVEN | MASKED | LORA,
    "sft, packed, LoRA": {"task": "sft", "batching": "packed"} | UNEVEN | MASKED | LORA,
    "sft, packed, FSDP": {"task": "sft", "batching": "packed"} | UNEVEN | MASKED | FSDP | FULL,
    "sft, evaluation": {"task": "sft", "eval_samples": 8, "micro_batch": 1} | LORA | FULL,
    "sft, padded, DDP, accumulated": {"task": "sft", "gpus": 4, "accumulation": 2} | UNEVEN | FULL,
    "dpo": {"task": "dpo"} | FULL,
    "dpo, bf16, accumulated": {"task": "dpo", "precision": "bf16", "accumulation": 2},
    "dpo, padded, LoRA": {"task": "dpo"} | UNEVEN | LORA,
    "dpo, padded, FSDP": {"task": "dpo"} | UNEVEN | FSDP | FULL,
    "dpo, LoRA, FSDP, accumulated": {"task": "dpo", "accumulation": 2} | LORA | FSDP | FULL,
    "reward": {"task": "reward"},
    "reward, padded, LoRA": {"task": "reward"} | UNEVEN | LORA | FULL,
    "reward, FSDP": {"task": "reward"} | FSDP | FULL,
    "distill": DISTILL | FULL,
    "distill, LoRA": DISTILL | LORA,
    "distill, FSDP": DISTILL | FSDP | FULL,
    "grpo, FSDP": {"task": "grpo"} | ROLLOUT | FSDP | FULL,
    "grpo": {"task": "grpo"} | ROLLOUT | FULL,
    "grpo, LoRA, reference": {"task": "grpo", "reference": "model", "accumulation": 2} | ROLLOUT | LORA,
}


def job_of(case, folder):
    (folder / "model.json").write_text(json.dumps(LLAMA))
    (folder / "teacher.json").write_text(json.dumps(LLAMA | {"hidden_size": 4096, "intermediate_size": 14336}))
    training = {"framework": "trl", "precision": "bf16-mixed", "seq_len": 2048} | case
    usual = {"strategy": "ddp", "micro_batch": 4, "recompute": "none"}
    layout = {key: training.pop(key, value) for key, value in usual.items()}
    gpus = training.pop("gpus", 1)
    training["global_batch"] = layout["micro_batch"] * gpus * training.pop("accumulation", 1)
    if training["task"] == "distill":
        training["teacher"] = str(folder / "teacher.json")
    job = {"model": str(folder / "model.json"), "stack": training.pop("stack", {}), "training": training}
    return job | {"cluster": {"gpu": "a100-sxm-80gb", "gpus": gpus}, "layout": layout}
