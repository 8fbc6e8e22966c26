"""Each task and each kind of batching, against a dry run of TRL's trainer."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "model" / "training"))
from trl_cases import CASES, TOLERANCE, forecast_and_dry_run

KNOWN = {
    "dpo, LoRA, FSDP, accumulated": pytest.mark.xfail(
        strict=True, reason="3.3% high: an adapter's backward is charged 0.1 GiB of gradients that it has freed"
    )
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=KNOWN.get(name, ())) for name in CASES])
def test_the_forecast_is_the_dry_runs_memory(meshplan, tmp_path, name):
    forecast, dry_run = forecast_and_dry_run(meshplan, CASES[name], tmp_path)
    assert forecast == pytest.approx(dry_run, rel=TOLERANCE)
