"""A preset with few layers: its forecast, and what transformers' Trainer allocates for it on the virtual GPU."""

import json
import sys
from pathlib import Path

import yaml
from few_layers import few_layers

HERE = Path(__file__).resolve().parent
PRESETS = HERE.parents[2] / "model/profiles/presets"
# These have this many layers, so that each kind is among them.
LAYERS = {"gemma-3n-e4b": 10, "gemma-4-e4b": 8, "gemma-4-26b-a4b": 6, "gemma-4-31b": 6, "granite-4.0-h-small": 6}
# Each is a job's `training` and its `recompute`. Only the last keeps the vocabulary, whose logits hide the layers.
WAYS = {
    "bf16": ({"precision": "bf16"}, "none"),
    "recomputed": ({"precision": "bf16"}, "full"),
    "autocast": ({"precision": "bf16-mixed"}, "none"),
    "lora": ({"precision": "bf16", "lora": {"rank": 16}}, "full"),
}
# PEFT 0.22 finds these types' routed experts under `all-linear`.
ADAPTED_EXPERTS = {"deepseek_v3", "deepseek_v32", "glm4_moe_lite", "glm_moe_dsa", "minimax_m2", "qwen3_next"}


def both_peaks(meshplan, job_file, preset: str, way: str, **more) -> tuple[float, float]:
    """The forecast's allocated GiB, and the dry run's."""
    config = yaml.safe_load((PRESETS / f"{preset}.yaml").read_text())
    if config["model_type"] == "gemma3n" and not more.keys() & {"images", "audio_seconds"}:
        config = config["text_config"]  # The whole model needs timm.
    config = few_layers(config, LAYERS.get(preset, 4), keep_vocab=way == "lora")
    training, recompute = WAYS[way]
    training = {"framework": "transformers", "seq_len": 4096, "global_batch": 1} | training | more
    if way == "lora":
        training["lora"] = training["lora"] | {"experts": config["model_type"] in ADAPTED_EXPERTS}
    job = {
        "model": str(job_file(config, "config.json")),
        "training": training,
        "cluster": {"node": "p4de.24xlarge", "gpus": 1},
        "layout": {"micro_batch": training["global_batch"], "recompute": recompute},
    }
    path = job_file(job)
    script = ["--", HERE / "train_family.py", path]
    dry = meshplan.run(
        "dry-run", "--json", "--steps", 2, "--node", "p4de.24xlarge", "--gpus", 1, "--python", sys.executable, *script
    )
    assert dry.returncode == 0, dry.stderr[-12000:]
    real = json.loads(dry.stdout)
    assert real["fits"]
    return meshplan.json("estimate", path)["memory"]["peak_allocated_gib"], real["memory"]["peak_allocated_gib"]
