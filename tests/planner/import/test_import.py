import pytest
import yaml

MEGATRON = """#!/bin/bash
# --tensor-model-parallel-size 64 is a comment
GPUS=8; NODES=${NODES:-4}
TP=2
MODEL=(
    --num-layers 32 --hidden-size 4096 --num-attention-heads 32 --swiglu
    --vocab-size 32000 --seq-length 4096
)
SPLIT="--tensor-model-parallel-size $TP \\
   --pipeline-model-parallel-size=4 --num-layers-per-virtual-pipeline-stage 2"
touch ran
torchrun --nproc_per_node $GPUS --nnodes $NODES pretrain_gpt.py ${MODEL[@]} $SPLIT --bf16 \\
    --micro-batch-size 1 --global-batch-size $((GPUS * NODES * 8)) --use-distributed-optimizer \\
    --train-iters $(touch ran) --lr 1e-4
"""


def test_megatron_arguments_are_parsed_and_never_run(meshplan, job_file, tmp_path):
    result = meshplan.json("import", job_file(MEGATRON, "pretrain.sh"), cwd=tmp_path)
    job = result["job"]
    assert job["layout"].items() >= {"strategy": "zero1", "tp": 2, "pp": 4, "virtual_stages": 4}.items()
    assert (job["cluster"], job["training"]["global_batch"]) == ({"gpus": 32, "nodes": 4}, 256)
    # 8 x 4096 / 3, rounded down to a multiple of 64.
    assert job["model"]["ffn"] == 10880
    assert "--train-iters" in result["ignored"][0]
    assert not (tmp_path / "ran").exists()
    assert meshplan.json("estimate", job_file(job))["accumulation"] == 64


def test_a_workload_leads_to_the_files_that_it_names(meshplan, job_file):
    job_file(
        {"train_micro_batch_size_per_gpu": 2, "gradient_accumulation_steps": 3, "zero_optimization": {"stage": 2}},
        "ds.json",
    )
    workload = (
        "compute: {accelerator_type: GPU_8xH100, num_accelerators: 16}\ncommand: torchrun t.py --deepspeed ds.json\n"
    )
    job = meshplan.json("import", job_file(workload, "workload.yaml"))["job"]
    assert (job["cluster"], job["layout"]["strategy"]) == ({"gpus": 16, "node": "GPU_8xH100"}, "zero2")
    assert job["training"]["global_batch"] == 16 * 2 * 3


def test_files_that_disagree_are_refused(meshplan, job_file):
    files = job_file({"train_micro_batch_size_per_gpu": 2}), job_file("per_device_train_batch_size: 4", "a.yaml")
    done = meshplan.run("import", *files)
    assert done.returncode == 2
    assert "a.yaml:1: per_device_train_batch_size: '4' makes layout.micro_batch 4" in done.stderr
    assert meshplan.run("import", job_file("colour: red", "b.yaml")).returncode == 2


@pytest.mark.parametrize(
    ("names", "expected", "missing"),
    [
        ("deepspeed-zero3-offload-auto.json", {"strategy": "zero3", "offload": "all", "overlap": False}, "model"),
        ("accelerate-fsdp1.yaml", {"strategy": "fsdp", "gpus": 8, "precision": "bf16-mixed"}, "model"),
        ("accelerate-fsdp2-cp.yaml", {"strategy": "fsdp", "cp": 2, "gpus": 2, "recompute": "full"}, "model"),
        (
            "trl-sft-mistral-7b.yaml accelerate-deepspeed-zero3.yaml",
            {"strategy": "zero3", "offload": "none", "global_batch": 128, "seq_len": 2048, "precision": "bf16-mixed"},
            "cluster.node",
        ),
        (
            "axolotl-llama3-70b-qlora-fsdp.yaml",
            {"strategy": "fsdp", "offload": "all", "method": "qlora", "lora": {"rank": 8}, "recompute": "full"},
            "cluster.gpus",
        ),
        ("torchtitan-llama3-70b.toml", {"strategy": "fsdp", "tp": 8, "micro_batch": 8, "steps": 1000}, "cluster.gpus"),
    ],
)
def test_the_configs_that_projects_ship(meshplan, reference, names, expected, missing):
    files = [reference / "configs" / name for name in names.split()]
    result = meshplan.json("import", *files)
    job = result["job"]
    assert (job["layout"] | job["training"] | job.get("cluster", {})).items() >= expected.items()
    assert any(line.startswith(missing + ":") for line in result["missing"])
    assert yaml.safe_load(meshplan.run("import", *files).stdout) == job
