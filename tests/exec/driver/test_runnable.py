"""Every family of the presets trains, or is refused by name."""

from pathlib import Path

import pytest
import yaml

PRESETS = {
    path.stem: yaml.safe_load(path.read_text())
    for path in sorted((Path(__file__).parents[3] / "model/profiles/presets").glob("*.yaml"))
}
FAMILIES = {preset.get("model_type", preset.get("kind")): name for name, preset in PRESETS.items()}
REFUSED = {
    "bloom": "ALiBi",
    "deepseek_v2": "latent attention",
    "deepseek_v3": "latent attention",
    "deepseek_v32": "sparse or compressed attention",
    "deepseek_v4": "several residual streams",
    "gemma2": "a soft cap",
    "gemma3": "a vision tower",
    "gemma3n": "a vision tower",
    "gemma4": "a vision tower",
    "glm4_moe_lite": "latent attention",
    "glm_moe_dsa": "sparse or compressed attention",
    "gpt_oss": "attention sinks",
    "granitemoehybrid": "Mamba layers",
    "internvl": "a vision tower",
    "kimi_k2": "latent attention",
    "kimi_k25": "a vision tower",
    "lfm2": "gated convolutions",
    "lfm2_moe": "gated convolutions",
    "llama4": "a vision tower",
    "minimax_m2": "a norm of queries and keys across heads",
    "mistral3": "a vision tower",
    "mpt": "ALiBi",
    "nemotron_h": "Mamba layers",
    "olmo2": "a norm of queries and keys across heads",
    "olmo3": "a norm of queries and keys across heads",
    "qwen2_5_vl": "a vision tower",
    "qwen2_moe": "a gate on the shared expert",
    "qwen3_5": "a vision tower",
    "qwen3_5_moe": "a vision tower",
    "qwen3_next": "gated delta-net layers",
    "qwen3_vl": "a vision tower",
    "qwen3_vl_moe": "a vision tower",
    "retinanet": "a detector's feature pyramid",
    "t5": "relative position biases",
    "vit": "a transformer of images",
    "whisper": "an encoder of sound or pixels",
}
SMALL = {
    ("num_hidden_layers", "n_layer", "num_key_value_heads", "num_kv_heads", "num_experts_per_tok"): 2,
    ("hidden_size", "n_embd", "word_embed_proj_dim", "image_size"): 32,
    ("num_attention_heads", "n_head", "num_local_experts", "num_experts", "n_routed_experts"): 4,
    ("intermediate_size", "moe_intermediate_size", "ffn_dim", "vocab_size", "rows"): 48,
    ("head_dim",): 8,
    ("first_k_dense_replace",): 1,
    ("stages",): [1, 1, 1, 1],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_trains_or_is_refused(meshplan, job_file, family):
    model = preset = PRESETS[FAMILIES[family]]
    if family not in REFUSED:
        model = preset | {key: value for keys, value in SMALL.items() for key in keys if key in preset}
    training = {"global_batch": 4, "precision": "bf16-mixed"}
    if "model_type" in preset:
        model = str(job_file(model, "config.json"))
        training |= {} if family == "vit" else {"seq_len": 16}
    job = job_file({"model": model, "training": training})
    if family in REFUSED:
        done = meshplan.run("run", job, "--device=cpu")
        assert done.returncode == 2
        assert f"cannot train {REFUSED[family]}" in done.stderr
        return
    report = meshplan.json("run", job, "--device=cpu", "--steps=2")
    assert len(report["measured"]["losses"]) == 2
    assert min(report["measured"]["grad_norms"]) > 0


@pytest.mark.parametrize("model", ["mlp-10-64-64-1", "two-tower"])
def test_text_is_refused_for_a_model_without_tokens(meshplan, root, model):
    done = meshplan.run("run", "--model", model, "--device=cpu", "--data", root / "README.md")
    assert done.returncode == 2
    assert "this model is no language model" in done.stderr


@pytest.mark.parametrize("tables", ["table", "row"])
@pytest.mark.parametrize("rank", [0, 15])
def test_a_rehearsal_has_its_share_of_the_tables(meshplan, job_file, tables, rank):
    model = {"kind": "dlrm", "rows": [160_000, 16, 80_000], "dim": 16, "bottom": [4, 16], "top": [8, 1]}
    job = {
        "model": model,
        "training": {"global_batch": 64, "precision": "fp32"},
        "cluster": {"node": "dgx-h100", "nodes": 2},
        "layout": {"tables": tables},
    }
    report = meshplan.json("run", job_file(job), "--rehearse", f"--rank={rank}", "--device=cpu", "--steps=2")
    # The largest table goes to the first rank, and the last has none. A value has two moments, all in fp32.
    rows = sum(model["rows"]) / 16 if tables == "row" else 160_000 if rank == 0 else 0
    assert report["measured"]["resting_gib"] * 2**30 == pytest.approx(rows * 16 * 12, abs=10_000)
