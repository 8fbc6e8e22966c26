"""Holds the ledger to what PyTorch's allocator did for the jobs of trace_grid.py."""

import json
import statistics

import pytest
import trace_grid as grid

RECORDED = json.loads(grid.RECORD.read_text())
# No forecast may be further off than its group's limit. A new stack has more unknowns than a task or a family.
WORST = {"task": 0.03, "family": 0.03, "stack": 0.05}
# At the embedding's backward, PyTorch holds a buffer of the head's size that the ledger does not know.
BEYOND = {"task: grpo, FSDP": 0.055}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """Each job's relative errors in allocated and in reserved memory."""
    folder = tmp_path_factory.mktemp("grid")
    forecasts = {name: grid.forecast(name, folder)["memory"] for name in grid.NAMES}
    return {
        name: (
            memory["peak_allocated_gib"] / RECORDED[name][0] - 1,
            memory["peak_reserved_gib"] / RECORDED[name][1] - 1,
        )
        for name, memory in forecasts.items()
    }


def test_every_job_is_recorded():
    assert list(RECORDED) == grid.NAMES
    assert len(RECORDED) >= 200


def test_allocated_memory(errors):
    assert statistics.median(abs(allocated) for allocated, _ in errors.values()) < 0.01
    limits = {name: BEYOND.get(name, WORST[name.partition(":")[0]]) for name in errors}
    assert {name: error for name, (error, _) in errors.items() if abs(error) > limits[name]} == {}


def test_reserved_memory(errors):
    assert statistics.median(abs(reserved) for _, reserved in errors.values()) < 0.07


@pytest.mark.parametrize(
    "name", ["task: sft, padding-free, LoRA", "task: dpo, padded, LoRA", "family: gemma-4-26b-a4b, bf16"]
)
def test_the_record_is_what_a_dry_run_gives(name, tmp_path):
    """tests/integrations traces all of them again."""
    assert grid.figures(grid.dry_run(name, tmp_path)) == pytest.approx(RECORDED[name], rel=0.005)
