"""Cuts a real config down to a few layers, experts and words, so that its layers decide the memory."""

import copy
import json
import re
from pathlib import Path

import yaml

PRESETS = Path(__file__).resolve().parents[3] / "model/profiles/presets"
VOCAB = 8192
EXPERTS = 16
IMAGE_TOKEN, AUDIO_TOKEN, FIRST_WORD = 2, 3, 4
LAYER_LISTS = ("layer_types", "mlp_layer_types", "indexer_types", "intermediate_size", "activation_sparsity_pattern")
TOWER_DEPTHS = ("depth", "num_hidden_layers", "vt_num_hidden_layers", "conf_num_hidden_layers")


def preset_config(name: str) -> dict:
    # PyYAML reads 1e-05 as text, unless it has a point.
    return yaml.safe_load(re.sub(r"(?<![\w.])(\d+)(e-\d+)", r"\1.0\2", (PRESETS / f"{name}.yaml").read_text()))


def write_config(config: dict, folder: Path) -> str:
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder / "config.json")


def few_layers(config: dict, layers: int, keep_vocab: bool = False) -> dict:
    config = copy.deepcopy(config)
    text = config.get("text_config", config)
    for part in (config, text):
        for key in ("quantization_config", "auto_map", "hub_id"):
            part.pop(key, None)
        for key in [key for key in part if key.endswith(("_token_id", "_token_index"))]:
            del part[key]
    if "vision_config" in config:
        config |= {"image_token_id": IMAGE_TOKEN, "audio_token_id": AUDIO_TOKEN}
    if "decoder_layers" in config:
        config["decoder_start_token_id"] = 1
    text |= {"pad_token_id": 1} if keep_vocab else {"vocab_size": VOCAB, "pad_token_id": 1}
    smaller = {"num_hidden_layers": layers, "encoder_layers": layers, "decoder_layers": layers}
    smaller |= {"vocab_size_per_layer_input": VOCAB, "num_kv_shared_layers": layers // 4}
    smaller |= dict.fromkeys(("num_experts", "num_local_experts", "n_routed_experts"), EXPERTS)
    text |= {key: size for key, size in smaller.items() if text.get(key)}
    text |= {key: text[key][:layers] for key in LAYER_LISTS if isinstance(text.get(key), list)}
    if text.get("first_k_dense_replace"):
        text["first_k_dense_replace"] = 1
    for tower in filter(None, (config.get("vision_config"), config.get("audio_config"))):
        tower |= {key: layers for key in TOWER_DEPTHS if key in tower}
        if "vt_num_hidden_layers" in tower:
            tower["num_hidden_layers"] = layers  # transformers does not read the checkpoint's key.
        if tower.get("deepstack_visual_indexes"):
            tower["deepstack_visual_indexes"] = [0, 1]
    if config["model_type"] == "kimi_k2":
        config["model_type"] = "deepseek_v3"  # transformers lacks the type, and the layers are the same.
    return config
