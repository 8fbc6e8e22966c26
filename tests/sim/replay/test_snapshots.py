"""Replays memory snapshots from real GPUs, taken by students of Stanford's CS336, through the allocator's model."""

import gzip
import pickle
import subprocess

import pytest


class PlainData(pickle.Unpickler):
    def find_class(self, module, name):
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def requests_of(snapshot):
    """Most histories start in the middle of a run, so what was live before them is allocated first."""
    history = [
        each for each in max(snapshot["device_traces"], key=len) if each["action"] in ("alloc", "free_completed")
    ]
    live = {}
    for segment in snapshot["segments"]:
        address = segment["address"]
        for block in segment["blocks"]:
            if block["state"] != "inactive":
                live[address] = block["requested_size"]
            address += block["size"]
    for event in reversed(history):
        if event["action"] == "alloc":
            del live[event["addr"]]
        else:
            live[event["addr"]] = event["size"]
    return sorted(live.items()) + [(each["addr"], each["size"] * (each["action"] == "alloc")) for each in history]


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("from-empty.pickle", 0),
        ("train-seq1024.pickle", 0.03),
        ("train-seq512.pickle.gz", 0.03),
        ("forward-expandable.pickle", 0.03),
    ],
)
def test_it_reserves_what_pytorch_did(meshplan, reference, name, tolerance):
    with (gzip.open if name.endswith(".gz") else open)(reference / "evidence/snapshots" / name, "rb") as file:
        snapshot = PlainData(file).load()
    command = [meshplan.path.with_name("meshplan-allocator-replay"), *(["expandable"] if "expandable" in name else [])]
    lines = "".join(f"{address} {size}\n" for address, size in requests_of(snapshot))
    reserved = int(subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout)
    assert reserved == pytest.approx(sum(each["total_size"] for each in snapshot["segments"]), rel=tolerance)
