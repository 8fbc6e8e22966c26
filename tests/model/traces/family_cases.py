"""Each newer family, cut down to a few layers, under transformers' Trainer."""

from few_layers import few_layers, preset_config, write_config

# Kimi K2 has the layers of K2.5, and GLM-5 those of GLM-5.2.
TEXT = ["deepseek-v3.2", "deepseek-v4-flash", "gemma-3n-e4b", "gemma-4-26b-a4b", "gemma-4-31b", "gemma-4-e4b"]
TEXT += ["glm-4.7-flash", "glm-5.2", "granite-4.0-h-small", "kimi-k2", "lfm2-1.2b", "lfm2-8b-a1b", "minimax-m2.5"]
TEXT += ["mistral-small-4-119b", "qwen3-next-80b-a3b", "qwen3-vl-30b-a3b", "smollm3-3b", "whisper-small"]
# Gemma 3n's towers are left out, since transformers builds them only with timm.
IMAGES = ["gemma-4-31b", "gemma-4-e4b", "internvl3-8b", "kimi-k2.5", "ministral-3-8b", "qwen3-vl-8b"]
# Whisper has no longer transcripts, and DeepSeek-V4's eager attention would not fit the card.
SHORTER = {"whisper-small": {"seq_len": 448, "global_batch": 8}, "deepseek-v4-flash": {"seq_len": 3072}}
INPUTS = {preset: (preset, SHORTER.get(preset, {})) for preset in TEXT}
INPUTS |= {f"{preset}, images": (preset, {"seq_len": 2048, "images": 4}) for preset in IMAGES}
INPUTS["gemma-4-e4b, audio"] = ("gemma-4-e4b", {"seq_len": 1024, "audio_seconds": 30})

# These have this many layers, so that each kind is among them.
LAYERS = {"gemma-3n-e4b": 10, "gemma-4-e4b": 8, "gemma-4-26b-a4b": 6, "gemma-4-31b": 6, "granite-4.0-h-small": 6}
# Each is a job's `training` and its `recompute`. Only the last keeps the vocabulary, whose logits hide the layers.
WAYS = {
    "bf16": ({"precision": "bf16"}, "none"),
    "recomputed": ({"precision": "bf16"}, "full"),
    "autocast": ({"precision": "bf16-mixed"}, "none"),
    "LoRA": ({"precision": "bf16", "lora": {"rank": 16}}, "full"),
}
# PEFT 0.22 finds these types' routed experts under `all-linear`.
ADAPTED_EXPERTS = {"deepseek_v3", "deepseek_v32", "glm4_moe_lite", "glm_moe_dsa", "minimax_m2", "qwen3_next"}

CASES = {f"{name}, {way}": (*inputs, way) for name, inputs in INPUTS.items() for way in WAYS}
del CASES["deepseek-v4-flash, LoRA"]  # PEFT 0.22 cannot adapt its grouped output projection.


def job_of(case, folder):
    preset, more, way = case
    config = preset_config(preset)
    if config["model_type"] == "gemma3n":
        config = config["text_config"]
    config = few_layers(config, LAYERS.get(preset, 4), keep_vocab=way == "LoRA")
    training, recompute = WAYS[way]
    training = {"framework": "transformers", "seq_len": 4096, "global_batch": 1} | training | more
    if way == "LoRA":
        training["lora"] = training["lora"] | {"experts": config["model_type"] in ADAPTED_EXPERTS}
    return {
        "model": write_config(config, folder),
        "training": training,
        "cluster": {"gpu": "a100-sxm-80gb", "gpus": 1},
        "layout": {"strategy": "ddp", "micro_batch": training["global_batch"], "recompute": recompute},
    }
