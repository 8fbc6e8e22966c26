"""A quick sample of the grid in tests/integrations/test_trl_grid.py."""

import pytest
from trl_cases import CASES, TOLERANCE, forecast_and_dry_run


@pytest.mark.parametrize("name", ["sft, padding-free, LoRA", "dpo, padded, LoRA"])
def test_the_forecast_is_the_dry_runs_memory(meshplan, tmp_path, name):
    forecast, dry_run = forecast_and_dry_run(meshplan, CASES[name], tmp_path)
    assert forecast == pytest.approx(dry_run, rel=TOLERANCE)
