"""Each newer family's forecast against a dry run of transformers' Trainer, in allocated memory."""

import importlib.util
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "model/readers"))
from trainer_check import WAYS, both_peaks

# Kimi K2 has the layers of K2.5, and GLM-5 those of GLM-5.2.
TEXT = ["deepseek-v3.2", "deepseek-v4-flash", "gemma-3n-e4b", "gemma-4-26b-a4b", "gemma-4-31b", "gemma-4-e4b"]
TEXT += ["glm-4.7-flash", "glm-5.2", "granite-4.0-h-small", "kimi-k2", "lfm2-1.2b", "lfm2-8b-a1b", "minimax-m2.5"]
TEXT += ["mistral-small-4-119b", "qwen3-next-80b-a3b", "qwen3-vl-30b-a3b", "smollm3-3b", "whisper-small"]
IMAGES = ["gemma-3n-e4b", "gemma-4-31b", "gemma-4-e4b", "internvl3-8b", "kimi-k2.5", "ministral-3-8b", "qwen3-vl-8b"]
# Whisper has no longer transcripts, and DeepSeek-V4's eager attention would not fit the card.
SHORTER = {"whisper-small": {"seq_len": 448, "global_batch": 8}, "deepseek-v4-flash": {"seq_len": 3072}}
CASES = [(preset, SHORTER.get(preset, {})) for preset in TEXT]
CASES += [(preset, {"seq_len": 2048, "images": 4}) for preset in IMAGES]
CASES += [(preset, {"seq_len": 1024, "audio_seconds": 30}) for preset in ("gemma-3n-e4b", "gemma-4-e4b")]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("preset", "more"), CASES, ids=["-".join([preset, *list(more)[1:]]) for preset, more in CASES])
def test_memory_is_within_three_percent(meshplan, job_file, preset, more, way):
    if preset == "gemma-3n-e4b" and more and importlib.util.find_spec("timm") is None:
        pytest.skip("transformers builds Gemma 3n's towers only with timm")
    if (preset, way) == ("deepseek-v4-flash", "lora"):
        pytest.skip("PEFT 0.22 cannot adapt its grouped output projection")
    forecast, real = both_peaks(meshplan, job_file, preset, way, **more)
    print(f"{preset} {more} {way}: {forecast:.2f} against {real:.2f} GiB, {forecast / real - 1:+.1%}")
    assert forecast == pytest.approx(real, rel=0.03)
