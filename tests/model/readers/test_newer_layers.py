"""The presets of the newer families, and how the cost of their own layers grows."""

import json
from pathlib import Path

import pytest
import transformers
import yaml

PRESETS = Path(__file__).resolve().parents[3] / "model/profiles/presets"
ONE_GPU = ["--node", "p5.48xlarge", "--gpus", 1, "--set", "training.global_batch=1"]


def estimate(meshplan, model, *words, **keys):
    changes = [word for key, value in keys.items() for word in ("--set", f"{key.replace('__', '.')}={value}")]
    return meshplan.json("estimate", "--model", model, *ONE_GPU, *words, *changes)


def preset(name):
    return yaml.safe_load((PRESETS / f"{name}.yaml").read_text())


# transformers 5.27.1 counts these on the meta device. The first needs timm, and it lacks the second's type.
@pytest.mark.parametrize(("name", "count"), [("gemma-3n-e4b", 7_818_517_072), ("kimi-k2", 1_026_408_209_408)])
def test_models_that_the_tests_cannot_build_have_their_counts(meshplan, name, count):
    assert estimate(meshplan, name)["parameters"] == count


SAVED_OTHERWISE = ["deepseek-v4-flash", "gemma-4-26b-a4b", "gemma-4-e4b", "glm-4.7-flash", "glm-5.2", "lfm2-1.2b"]
SAVED_OTHERWISE += ["granite-4.0-h-small", "internvl3-8b", "kimi-k2.5", "qwen3-next-80b-a3b", "smollm3-3b"]


@pytest.mark.parametrize("name", SAVED_OTHERWISE)
def test_a_config_that_transformers_saved_again_means_the_same(meshplan, tmp_path, name):
    transformers.AutoConfig.for_model(**preset(name)).save_pretrained(tmp_path)
    saved, original = estimate(meshplan, tmp_path), estimate(meshplan, name)
    for key in ("parameters", "flops_per_sample", "saved_gib_per_sample"):
        assert saved[key] == original[key]


def test_sparse_kernels_pay_for_the_chosen_keys_and_the_indexer(meshplan):
    config = preset("deepseek-v3.2")
    length, chosen, layers = 65536, config["index_topk"], config["num_hidden_layers"]

    def flops(model):
        return estimate(meshplan, model, "--seq-len", length, stack__model_kernels="true")["flops_per_sample"]

    # DeepSeek-V3 is the same model with every key and no indexer. A pair of tokens takes six passes' FLOPs.
    spared_pairs = (length - chosen) * (length - chosen + 1) / 2
    spared = spared_pairs * 6 * 128 * (192 + 128)
    indexer = 2 * length * (1536 * 64 * 128 + 7168 * (128 + 64)) + length**2 * 64 * 128
    assert flops("deepseek-v3") - flops("deepseek-v3.2") == pytest.approx(layers * (spared - indexer), rel=1e-3)


def test_transformers_makes_every_score_of_sparse_attention(meshplan):
    masked, dense = (estimate(meshplan, name, "--seq-len", 16384) for name in ("deepseek-v3.2", "deepseek-v3"))
    assert masked["flops_per_sample"] > dense["flops_per_sample"]
    assert any("every score is made" in note for note in masked["notes"])


def test_sound_runs_the_audio_tower(meshplan):
    silent, heard = (estimate(meshplan, "gemma-4-e4b", training__audio_seconds=seconds) for seconds in (0, 30))
    # The tower and its projection hold 308,756,768 parameters, and 30 s are 750 positions.
    added = heard["flops_per_sample"] - silent["flops_per_sample"]
    assert added == pytest.approx(6 * 308_756_768 * 750, rel=0.05)
    # Only then do they have AdamW's two fp32 moments.
    moments = heard["memory"]["at_peak"]["optimizer"] - silent["memory"]["at_peak"]["optimizer"]
    assert moments == pytest.approx(8 * 308_756_768 / 2**30)


@pytest.mark.parametrize(
    ("model", "seconds", "words"),
    [("qwen3-vl-8b", 5, "without an audio tower"), ("gemma-4-e4b", 100, "take 2500 tokens")],
)
def test_sound_that_the_model_cannot_take_is_refused(meshplan, model, seconds, words):
    done = meshplan.run("estimate", "--model", model, "--set", f"training.audio_seconds={seconds}")
    assert done.returncode == 2
    assert words in done.stderr


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("smollm3-3b", {"model_type": "next_year"}, "dry-run -o FILE"),
        ("internvl3-8b", {"text_config": {"model_type": "next_year"}}, "dry-run -o FILE"),
        ("gemma-3n-e4b", {"vision_config": {"architecture": "resnet50"}}, "dry-run -o FILE"),
        ("granite-4.0-h-small", {"num_hidden_layers": 4}, "one entry a layer"),
        ("deepseek-v4-flash", {"compress_ratios": [0, 4]}, "one entry a layer"),
        ("glm-5.2", {"index_topk_pattern": "FS"}, "one entry a layer"),
    ],
)
def test_a_config_that_cannot_be_read_says_why(meshplan, job_file, name, change, words):
    done = meshplan.run("estimate", "--model", job_file(json.dumps(preset(name) | change), "config.json"))
    assert done.returncode == 2
    assert words in done.stderr
