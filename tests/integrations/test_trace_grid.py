"""Traces the whole grid again, which takes about 45 minutes of one core."""

import json
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "model/traces"))
import trace_grid as grid


@pytest.mark.parametrize("name", grid.NAMES)
def test_the_record_is_what_a_dry_run_gives(name, tmp_path):
    allocated, _ = json.loads(grid.RECORD.read_text())[name]
    assert grid.figures(grid.dry_run(name, tmp_path))[0] == pytest.approx(allocated, rel=0.005)
