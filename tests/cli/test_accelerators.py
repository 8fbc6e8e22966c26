"""Racks, slices and the parts that are not GPUs, and pipelines that are cut unevenly."""

import re

import pytest
import yaml

LLAMA = ["--model=llama-3.1-8b", "--tokens=10B"]


def test_every_published_run_is_forecast(meshplan, reference):
    scores = meshplan.json("validate", *sorted((reference / "accelerators/runs").glob("*.jsonl")))
    assert scores["score"]["refused"] == 0
    assert scores["score"]["time"] <= 12


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--gpu=tpu-v5e", "--gpus=48"], "32 (4x8) or 64 (8x8)"),
        (["--gpu=tpu-v6e", "--gpus=384"], "256 (16x16) or 512 (2 slices of 16x16)"),
        (["--node=v5p-8", "--nodes=40"], "128 (4x4x8) or 192 (4x4x12)"),
        (["--gpu=tpu-v4", "--gpus=96", "--set=cluster.slices=2"], "64 (2 slices of 2x4x4) or 128 (2 slices of 4x4x4)"),
        (["--gpu=gb200", "--gpus=256", "--set=cluster.slices=2"], "one holds at most 72"),
        (["--gpu=h100-sxm", "--gpus=16", "--set=cluster.slices=2"], "which the H100 does not come in"),
    ],
)
def test_an_impossible_slice_is_refused_with_the_nearest_real_ones(meshplan, words, advice):
    done = meshplan.run("estimate", *LLAMA, *words)
    assert (done.returncode, advice in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("gpu", "framework"),
    [("tpu7x", "maxtext"), ("trainium2", "neuronx"), ("gaudi3", "optimum-habana"), ("cs-3", "cerebras")],
)
def test_a_part_is_planned_under_its_own_software_and_nothing_runs_it_here(meshplan, gpu, framework):
    best = meshplan.json("plan", "--model=llama-3.2-1b", f"--gpu={gpu}")["plans"][0]
    assert best["job"]["training"]["framework"] == framework
    assert best["time"]["host"] < 0.02 * best["step_seconds"]
    assert best["memory"]["peak_reserved_gib"] == best["memory"]["peak_allocated_gib"]
    for command in (["run", "--model=gpt2", f"--gpu={gpu}"], ["dry-run", f"--gpu={gpu}", "--", "train.py"]):
        assert meshplan.run(*command).returncode == 2


def test_a_wafer_holds_no_weights(meshplan):
    result = meshplan.json("estimate", "--model=llama-3.1-70b", "--gpu=cs-3", "--set=layout.recompute=full")
    assert result["fits"]
    assert result["memory"]["peak_allocated_gib"] < 41
    # MemoryX has the 70.55 billion weights in 2 bytes, and their master copy, gradient and two moments in 4.
    assert result["memory"]["host_gib"] == pytest.approx(70.55e9 * 18 / 2**30, rel=0.01)


def test_another_framework_on_such_a_part_is_flagged(meshplan):
    notes = meshplan.json("estimate", *LLAMA, "--gpu=tpu-v5p", "--framework=trl")["notes"]
    assert any("trl is not known to run on the TPU v5p, which needs maxtext" in note for note in notes)


def test_the_search_takes_such_parts_only_when_asked_and_names_a_much_cheaper_one(meshplan):
    words = ["plan", *LLAMA, "--providers=gcp", "--max-nodes=8"]
    unasked = meshplan.run(*words).stdout
    assert "v6e-4" not in unasked
    assert "would have to move to MaxText" in unasked
    assert re.search(r"Take \d x v6e-4", meshplan.run(*words, "--gpu-types=tpu,h100").stdout)
    assert re.search(r"Take \d x v6e-4", meshplan.run(*words, "--framework=maxtext").stdout)
    assert "MaxText" not in meshplan.run(*words, "--prices=a3-ultragpu-8g=20").stdout


def test_maxtext_counts_devices_where_a_job_counts_chips(meshplan, tmp_path):
    layout = "--set=layout={strategy: hsdp, shard_group: 32, tp: 2, cp: 1, micro_batch: 4, recompute: full}"
    cluster = ["--gpu=tpu7x", "--gpus=128", "--set=cluster.slices=2", "--global-batch=512"]
    meshplan.json("export", *LLAMA, *cluster, layout, "--to=maxtext", cwd=tmp_path)
    config = yaml.safe_load((tmp_path / "launch/maxtext.yml").read_text())
    assert config["per_device_batch_size"] * 256 * config["gradient_accumulation_steps"] == 512
    assert [config[f"{axis}_parallelism"] for axis in ("ici_tensor", "ici_fsdp", "dcn_fsdp")] == [2, 64, 1]
    assert "NODE_RANK" not in (tmp_path / "launch/launch.sh").read_text()
    assert meshplan.run("export", *LLAMA, "--gpu=gaudi2", "--to=trl", cwd=tmp_path).returncode == 2


def test_a_heavy_head_gets_fewer_layers_and_megatron_is_told(meshplan, tmp_path):
    # The head of Llama 3.2 1B has 263M parameters and a layer 61M, so it weighs as much as four of the sixteen.
    words = ["--model=llama-3.2-1b", "--gpu=a100-sxm-80gb", "--gpus=4", "--framework=megatron", "--seq-len=4096"]
    words += ["--set=layout={pp: 4, virtual_stages: 1}"]
    layers = meshplan.json("plan", *words)["plans"][0]["job"]["layout"]["stage_layers"]
    assert layers == [5, 5, 5, 1]
    meshplan.json("export", *words, "--to=megatron", cwd=tmp_path)
    assert "--pipeline-model-parallel-layout 'Et*5|t*5|t*5|t*1L'" in (tmp_path / "launch/launch.sh").read_text()
    again = meshplan.json("import", tmp_path / "launch/launch.sh")["job"]["layout"]["stage_layers"]
    assert again in (layers, "5,5,5,1")


def test_the_search_offers_a_split_backward_only_where_the_framework_has_one(meshplan):
    words = ["plan", "--model=llama-3.1-8b", "--gpu=h100-sxm", "--gpus=4", "--global-batch=8", "--set=layout.pp=4"]
    titan, megatron = (
        meshplan.json(*words, f"--framework={name}")["plans"][0]["job"]["layout"]["schedule"]
        for name in ("torchtitan", "megatron")
    )
    assert titan in ("zero-bubble", "zbv", "dualpipev")
    assert megatron in ("1f1b", "interleaved")
