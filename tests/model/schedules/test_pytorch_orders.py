"""Each schedule that splits backward runs its passes in the order of PyTorch's schedule of that name."""

import itertools
import json
import re
from types import SimpleNamespace

import pytest
import torch
from torch.distributed.pipelining import schedules

CLASSES = {
    "zero-bubble": schedules.ScheduleInterleavedZeroBubble,
    "zbv": schedules.ScheduleZBVZeroBubble,
    "dualpipev": schedules.ScheduleDualPipeV,
}
LETTERS = {"forward": "F", "backward": "B", "backward input": "I", "backward weight": "W"}
CASES = [
    *[("zero-bubble", *size) for size in [(2, 1, 4), (4, 1, 8), (4, 1, 3), (3, 2, 9), (4, 3, 8), (3, 2, 5)]],
    *[("zbv", *size) for size in [(2, 2, 4), (3, 2, 7), (4, 2, 12), (4, 2, 3), (5, 2, 9)]],
    *[("dualpipev", *size) for size in [(2, 2, 4), (3, 2, 7), (4, 2, 12), (5, 2, 10)]],
]


def pytorch_orders(name, stages, chunks, micro_batches):
    held = [
        SimpleNamespace(
            stage_index=index * stages,
            num_stages=stages * chunks,
            group_size=stages,
            group_rank=0,
            group=None,
            submod=torch.nn.Identity(),
        )
        for index in range(chunks)
    ]
    orders = CLASSES[name](held, micro_batches).pipeline_order
    return [
        [str(each) for action in orders[rank] if action is not None for each in action.sub_actions or [action]]
        for rank in range(stages)
    ]


@pytest.mark.parametrize(("name", "stages", "chunks", "micro_batches"), CASES)
def test_the_order_is_pytorchs(meshplan, job_file, tmp_path, name, stages, chunks, micro_batches):
    layers = stages * chunks
    job = {
        "model": {"layers": layers, "hidden": 256, "heads": 4, "ffn": 512, "vocab": 512},
        "training": {"global_batch": micro_batches, "framework": "torchtitan"},
        "cluster": {"gpu": "h100-sxm", "gpus": stages},
        "layout": {"strategy": "fsdp", "pp": stages, "virtual_stages": chunks, "schedule": name},
    }
    meshplan.json("estimate", job_file(job), "--trace", tmp_path / "trace.json")
    orders = [[] for _ in range(stages)]
    for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]:
        found = re.fullmatch(r"(.*) block (\d+), micro-batch (\d+)", event["args"].get("action", ""))
        # Block 0 is the embedding, and each chunk has one layer.
        if found and 1 <= int(found[2]) <= layers:
            orders[event["pid"] - 1].append(f"{int(found[2]) - 1}{LETTERS[found[1]]}{found[3]}")
    ours = [[action for action, _ in itertools.groupby(order)] for order in orders]
    assert ours == pytorch_orders(name, stages, chunks, micro_batches)
