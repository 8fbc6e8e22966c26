"""What a dry run reports, against sizes worked out by hand and against PyTorch's own counters."""

import json
import os
import subprocess

import pytest

MIB = 1 / 1024

LINEAR = """
    import sys, torch
    model = torch.nn.Linear(4096, 4096, bias=False).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    for step in range(100):
        x = torch.empty(int(sys.argv[1]), 4096, device="cuda")
        loss = model(x).exp().sum()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        del x
        if loss.item() < 0.1:
            break
"""


def test_a_linear_layer_by_hand(dry_run, meshplan, tmp_path):
    result = dry_run(LINEAR, 16384, options=["--trace=trace.json"])
    # The weight and its two moments are 64 MiB each. The input, the product and its exponential are 256 MiB each,
    # and so is the gradient that replaces the product. cuBLAS has a workspace of 8.125 MiB for each of two threads.
    assert result["memory"]["peak_allocated_gib"] == pytest.approx((3 * 64 + 3 * 256 + 16.25) * MIB, abs=0.01 * MIB)
    assert result["memory"]["at_peak"]["weights"] == 64 * MIB
    assert result["memory"]["at_peak"]["optimizer"] == pytest.approx(128 * MIB, abs=0.01 * MIB)
    # Forward and the weight's gradient are one product each, and an A100 does 19.5 TFLOP/s in fp32.
    flops = 2 * 2 * 16384 * 4096 * 4096
    assert result["flops_per_sample"] == flops / 16384
    assert flops / 19.5e12 < result["time"]["forward"] + result["time"]["backward"] < 1.3 * flops / 19.5e12
    assert sum(result["time"].values()) == pytest.approx(result["step_seconds"])

    assert result["steps"] == 3
    assert result["job"]["training"]["global_batch"] == 16384
    assert result["job"]["stack"]["optimizer_impl"] == "fused"
    made = {(each["line"], each["shape"]) for each in result["largest_tensors"]}
    assert ("train.py:6", "fp32[16384, 4096]") in made
    assert result["made_up_reads"] == [{"line": "train.py:12", "branches": True}]
    assert [each["line"] for each in result["synchronisations"]] == ["train.py:12"]
    spans = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert [span["cat"] for span in spans if span["name"] == "aten.mm"] == ["forward", "backward"]

    forecast = meshplan.json("estimate", "--model=gpt2", "--gpu=a100-sxm-80gb")
    assert forecast.keys() <= result.keys()
    assert forecast["memory"].keys() == result["memory"].keys()


def test_running_out_says_where_and_what_it_needs(dry_run):
    # Each of the three tensors is 30 GiB, so the third does not fit in 80.
    result = dry_run(LINEAR, 30 * 65536)
    assert (result["fits"], result["limit"]) == (False, "gpu-memory")
    failure = result["out_of_memory"]
    assert (failure["line"], failure["phase"], failure["step"], failure["requested_gib"]) == (
        "train.py:7",
        "forward",
        1,
        30,
    )
    assert result["memory"]["peak_allocated_gib"] == pytest.approx(90.2, abs=0.05)
    assert result["plan"]["set"][0].startswith("layout.micro_batch=")


def test_watching_changes_no_allocation(dry_run, meshplan, root, tmp_path):
    """Under a dispatch mode, summing a tied weight's gradients and the backward of gather each take a buffer more."""
    script = """
        import torch
        table = torch.nn.Embedding(50000, 1024).cuda()
        optimizer = torch.optim.SGD(table.parameters(), 0.1)
        tokens = torch.zeros(2048, 1, dtype=torch.long, device="cuda")
        for step in range(3):
            (table(tokens[:, 0]) @ table.weight.T).gather(1, tokens).sum().backward()
            optimizer.step()
            optimizer.zero_grad()
        stats = torch.cuda.memory_stats()
        names = ("allocated_bytes", "reserved_bytes")
        print(*(stats[f"{name}.all.{figure}"] for name in names for figure in ("peak", "allocated")))
    """
    result = dry_run(script, options=["--log=log.txt"])
    folder = meshplan.path.parent.parent / "lib/meshplan/virtual"
    (tmp_path / "libnvidia-ml.so.1").symlink_to(folder / "libcuda.so.1")
    part = {"FOLDER": tmp_path, "MAJOR": 8, "SMS": 108, "DEVICES": 1, "MEMORY": 80 << 30}
    env = {f"MESHPLAN_VIRTUAL_{name}": str(value) for name, value in part.items()}
    env |= {"LD_PRELOAD": str(folder / "libcuda.so.1"), "LD_LIBRARY_PATH": str(tmp_path)}
    unwatched = subprocess.check_output(
        [root / ".deps/tests/bin/python", "train.py"], cwd=tmp_path, env=os.environ | env
    )
    assert (tmp_path / "log.txt").read_text().split() == unwatched.decode().split()
    assert result["memory"]["peak_allocated_gib"] == int(unwatched.split()[0]) / 2**30


def test_one_rank_of_a_sharded_job(dry_run, tmp_path):
    script = """
        import os, torch, torch.distributed as dist
        from torch.distributed.fsdp import fully_shard
        assert (os.environ["RANK"], os.environ["LOCAL_RANK"], os.environ["WORLD_SIZE"]) == ("11", "3", "16")
        torch.cuda.set_device(3)
        dist.init_process_group()
        assert torch.cuda.get_device_capability() == (9, 0) and "H100" in torch.cuda.get_device_name()
        for device in ("cpu", "cuda"):
            count = torch.tensor([2], device=device)
            dist.all_reduce(count)
            assert count.item() == 32
        with torch.device("meta"):
            model = torch.nn.Sequential(*(torch.nn.Linear(8192, 8192, bias=False) for _ in range(4)))
        for module in [*model, model]:
            fully_shard(module)
        model.to_empty(device="cuda")
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        while True:
            model(torch.randn(64, 8192, device="cuda")).sum().backward()
            optimizer.step()
            optimizer.zero_grad()
    """
    launcher = ["torchrun", "--nnodes=2", "--nproc-per-node=8", "--rdzv-endpoint=127.0.0.1:1"]
    result = dry_run(script, launcher=launcher, options=["--node=p5.48xlarge", "--rank=11", "--trace=trace.json"])
    assert (result["dp"], result["family"], result["job"]["cluster"]["nodes"]) == (16, "fsdp", 2)
    assert result["memory"]["at_peak"]["weights"] == pytest.approx(4 * 256 / 16 * MIB, abs=0.01 * MIB)
    names = [event["name"] for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]]
    assert names.count("all-gather 256 MiB over 16 ranks") == 8
    assert names.count("reduce-scatter 256 MiB over 16 ranks") == 4
    # A product of 64 rows hides next to nothing of twelve collectives, which cannot beat NVLink's 450 GB/s.
    assert result["time"]["data_parallel"] > 0.7 * 12 * 2**28 * 15 / 16 / 450e9


def test_values_experts_convolutions_and_expandable_segments(dry_run):
    script = """
        import torch
        class Model(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.stem = torch.nn.Sequential(torch.nn.Conv2d(3, 128, 3, padding=1), torch.nn.BatchNorm2d(128))
                self.router = torch.nn.Linear(128, 8)
                self.experts = torch.nn.ModuleList(torch.nn.Linear(128, 128) for _ in range(8))
            def forward(self, images):
                x = self.stem(images).flatten(2).transpose(1, 2).contiguous()[:, None]
                x = torch.nn.functional.scaled_dot_product_attention(x, x, x).flatten(0, 2)
                chosen = self.router(x).topk(2).indices
                shares = [x[(chosen == index).any(1)] for index in range(8)]
                assert [len(share) for share in shares] == [len(x) // 4] * 8
                return sum(expert(share).sum() for expert, share in zip(self.experts, shares))
        labels = torch.tensor([3, -100, 3, 5]).cuda()
        assert labels[labels > 0].unique().tolist() == [3, 5]
        model, scaler = Model().cuda(), torch.amp.GradScaler()
        optimizer = torch.optim.AdamW(model.parameters())
        while True:
            with torch.autocast("cuda"):
                loss = model(torch.randn(8, 3, 64, 64).cuda())
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
            assert any(segment["is_expandable"] for segment in torch.cuda.memory_snapshot())
    """
    result = dry_run(script, options=["--gpu=h100"], env={"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"})
    training = result["job"]["training"]
    assert (training["precision"], training["attention"], training["allocator"]) == (
        "fp16-mixed",
        "flash3",
        "expandable",
    )
    notes = " ".join(result["notes"])
    assert "dealt evenly" in notes
    assert "branched on one at train.py:13" in notes
