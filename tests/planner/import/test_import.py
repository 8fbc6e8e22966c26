import json
import subprocess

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
    assert "training.steps: only running the script would tell" in result["missing"]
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
    assert "job.json:1: train_micro_batch_size_per_gpu: '2' makes layout.micro_batch 2" in done.stderr
    assert "a.yaml:1 makes it 4" in done.stderr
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
            {
                "strategy": "fsdp",
                "offload": "all",
                "method": "qlora",
                "lora": {"rank": 8, "dropout": 0.05},
                "recompute": "full",
            },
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


def value_at(job, key):
    for part in key.split("."):
        job = job.get(part) if isinstance(job, dict) else None
    return job


def test_the_configs_with_known_meanings(meshplan, reference):
    defaults = {"training.method": "full", "training.optimizer": "adamw", "training.task": "sft"}
    for case in json.loads((reference / "imports/expected.json").read_text()):
        job = meshplan.json("import", *case["files"], *case["flags"], cwd=reference / "imports")["job"]
        seen = {key: defaults.get(key) if value_at(job, key) is None else value_at(job, key) for key in case["job"]}
        assert seen == case["job"], case["files"]


RUN = "trl sft --model_name_or_path gpt2 --num_processes 1 --per_device_train_batch_size $N"
SHELL = [
    ("N=1; if [ a = b ]; then N=2; elif [[ abc == a* && 3 -gt 2 ]]; then N=3; else N=4; fi", 3),
    ("N=1; case 7b in 1b|3b) N=2;; 7*) N=5;; *) N=9;; esac", 5),
    ('N=1; [ -n "$N" ] && N=6 || N=7', 6),
    ("set_size() { N=$1; }; N=1; set_size 8", 8),
    ("N=0; for each in 1 2 3; do N=$((N + each * (3 - 1) % 5)); done", 7),
    ("sizes=(2 4 # a comment's )\n 8); N=$((${sizes[1]} * ${#sizes[@]}))", 12),
    ("name=a/b-16; N=${name##*-}", 16),
    ("N=2; if ((N ** 3 >= 8)); then N=${UNSET:-${ALSO:-10}}; fi", 10),
    ('if [ -z "$N" ]; then N=11; fi', 11),
    ("N=13; if [ ! -d data ]; then N=1; exit 1; fi", 13),
    ("N=14; N=1 true; cat <<END >/dev/null\nN=2\nEND", 14),
]


@pytest.mark.parametrize(("lines", "expected"), SHELL)
def test_a_script_is_followed_as_bash_follows_it(meshplan, job_file, tmp_path, lines, expected):
    (tmp_path / "data").mkdir()
    bash = subprocess.run(["bash", "-c", f"unset N; {lines}\necho $N"], cwd=tmp_path, capture_output=True, text=True)
    assert int(bash.stdout) == expected
    job = meshplan.json("import", job_file(f"{lines}\n{RUN}\n", "run.sh"))["job"]
    assert job["layout"]["micro_batch"] == expected


def test_an_unknown_branch_names_its_variable(meshplan, job_file):
    script = job_file(f'if [ "$MODE" = big ]; then N=1; MORE=--use_peft; else N=8; fi\n{RUN} $MORE', "run.sh")
    result = meshplan.json("import", script)
    assert {"micro_batch", "method", "global_batch"}.isdisjoint(result["job"]["layout"] | result["job"]["training"])
    for key in ("layout.micro_batch", "training.method", "training.global_batch"):
        assert f"{key}: it depends on $MODE; give --var MODE=VALUE" in result["missing"]
    job = meshplan.json("import", script, "--var", "MODE=big")["job"]
    assert (job["layout"]["micro_batch"], job["training"]["method"]) == (1, "lora")
    either = job_file('if [ "$1" = a ]; then trl sft --bf16; else trl dpo --bf16; fi', "either.sh")
    assert "--var 1=VALUE" in meshplan.run("import", either).stderr
    assert meshplan.json("import", either, "--var=1=b")["job"]["training"]["task"] == "dpo"


@pytest.mark.parametrize("text", ["A=xx\n" + "A=$A$A\n" * 60, "if a; then " * 5000, "f() { f; f; }; f", "$(" * 99999])
def test_a_script_without_end_is_refused(meshplan, job_file, text):
    assert meshplan.run("import", job_file(text, "run.sh"), timeout=5).returncode == 2


def test_what_is_not_understood_comes_first_and_on_standard_error(meshplan, job_file):
    config = job_file("model_name_or_path: gpt2\nstage: sft\nuse_galore: true\nlogging_steps: 5\n", "a.yaml")
    done = meshplan.run("import", config)
    assert "use_galore" in done.stdout.splitlines()[1]
    assert "use_galore" in done.stderr
    assert "logging_steps" not in done.stderr


def test_a_lost_sharding_config_is_not_read_as_ddp(meshplan, job_file):
    result = meshplan.json("import", job_file("swift sft --model gpt2 --deepspeed mine.json", "run.sh"))
    assert "strategy" not in result["job"]["layout"]
    assert any(line.startswith("layout.strategy: mine.json") for line in result["missing"])


def test_other_tasks_and_own_arguments_are_not_guessed(meshplan, job_file):
    done = meshplan.run("import", job_file("model_name_or_path: gpt2\nstage: ppo\n", "a.yaml"))
    assert (done.returncode, "'ppo'" in done.stderr) == (2, True)
    own = "torchrun t.py --model_name_or_path gpt2 --data_path d --per_device_train_batch_size 1 --lora_enable True"
    assert any("lora_enable" in line for line in meshplan.json("import", job_file(own, "run.sh"))["missing"])
