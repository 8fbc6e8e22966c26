"""What `plan` and `estimate` advise, and that their answers hold together."""

import json
import random
import re
import shlex
import signal
import subprocess

import pytest

EXAMPLE = ["--model=llama-3.1-8b", "--node=p5.48xlarge", "--nodes=2", "--seq-len=8192", "--tokens=2B"]
GEMMA = ["--model=gemma-2-9b", "--seq-len=4096", "--set=layout={strategy: fsdp, micro_batch: 4, recompute: full}"]
# One feature's 10% and the simpler family's 3%, with the switches' ties.
MARGIN = 1.1 * 1.03 * 1.02
SEEDS = range(8)


def flags(settings):
    return [f"--set={setting}" for setting in settings]


@pytest.fixture
def plan(meshplan):
    return lambda *words: json.loads(meshplan.run("plan", "--json", *words).stdout)


def any_job(seed):
    pick = random.Random(seed).choice
    model = pick(["llama-3.2-1b", "qwen2.5-3b", "qwen3-8b", "mistral-nemo-12b", "gemma-2-9b"])
    words = [f"--model={model}", f"--seq-len={pick([1024, 4096, 16384])}", f"--global-batch={pick([32, 128])}"]
    return [*words, *pick([["--method=full"], ["--method=lora"], ["--task=pretrain"], ["--task=dpo"]]), "--tokens=1B"]


def extras(forecast):
    layout = forecast["job"]["layout"]
    return sum(layout.get(key, 1) > 1 for key in ("tp", "pp", "cp")) + (layout["offload"] != "none")


def test_the_example_is_plain_fsdp_with_liger(plan):
    result = plan(*EXAMPLE)
    best = result["plans"][0]
    assert (best["family"], extras(best), best["job"]["training"]["framework"]) == ("fsdp", 0, "transformers")
    liger = next(each for each in result["switches"] if each["switch"] == "fused-kernels")
    assert liger["install"] == ["liger-kernel"]
    assert liger["step_seconds_without"] > 1.1 * best["step_seconds"]
    assert best["usd_per_million_tokens"] == pytest.approx(best["run"]["usd"] / 2000, rel=0.001)


def test_a_key_that_the_job_gives_stays(plan):
    best = plan(*EXAMPLE, "--set=training.fused_kernels=false", "--set=stack.sync_each_batch=false")["plans"][0]
    assert (best["job"]["training"]["fused_kernels"], best["job"]["stack"]["sync_each_batch"]) == (False, False)


def test_no_switch_is_used_where_it_does_not_exist(plan):
    def used(*words):
        return {each["switch"] for each in plan(*words, "--nodes=1")["switches"]}

    assert "fused-kernels" in used("--model=llama-3.2-1b", "--node=g5.xlarge", "--method=lora")
    assert "fused-loss" not in used("--model=gpt2", "--node=g5.xlarge")
    on_t4 = ["--model=llama-3.2-1b", "--node=g4dn.xlarge", "--method=lora", "--set=training.precision=fp16-mixed"]
    assert "fused-kernels" not in used(*on_t4)
    sharded = ["--model=qwen2.5-3b", "--node=g5.12xlarge", "--set=layout.strategy=fsdp"]
    assert "fused-loss" in used(*sharded)
    assert "fused-loss" not in used(*sharded, "--method=lora")


def test_options_are_priced_and_never_chosen(plan):
    result = plan(*EXAMPLE)
    training = result["plans"][0]["job"]["training"]
    assert (training["method"], training["precision"], training["optimizer"]) == ("full", "bf16-mixed", "adamw")
    assert {"training.method=lora", "training.precision=fp8"} <= {each["set"][0] for each in result["options"]}
    for option in result["options"]:
        again = plan(*EXAMPLE, *flags(option["set"]))["plans"][0]
        assert (again["step_seconds"], again["run"]["usd"]) == (option["step_seconds"], option["usd"])


def test_packing_is_offered_for_short_samples(plan):
    result = plan("--model=qwen3-0.6b", "--node=g5.xlarge", "--nodes=1", "--lengths={mean: 200, std: 200}")
    assert any("training.batching=packed" in each["set"] for each in result["options"])


def test_one_gpu_gets_a_plain_loop_and_a_model_that_liger_lacks_is_compiled(meshplan, plan, tmp_path):
    job = ["--model=gpt2", "--node=g5.xlarge", "--nodes=1"]
    result = plan(*job)
    assert result["plans"][0]["family"] == "ddp"
    assert [each["framework"] for each in result["frameworks"]] == ["pytorch"]
    assert [(each["switch"], each["install"]) for each in result["switches"]] == [("fused-kernels", [])]
    meshplan.json("export", *job, "--to=accelerate", "-o", tmp_path / "out")
    arguments = (tmp_path / "out/training_arguments.yaml").read_text()
    assert "torch_compile: true" in arguments
    assert "use_liger_kernel: false" in arguments


def test_lora_on_a_small_instance_needs_no_offload(plan):
    best = plan("--model=llama-3.1-8b", "--method=lora", "--node=g5.xlarge", "--nodes=1")["plans"][0]
    assert (best["family"], extras(best)) == ("ddp", 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_next_command_exports_the_plan(meshplan, plan, tmp_path, seed):
    job = [*any_job(seed), "--node=p4de.24xlarge", "--nodes=2"]
    (command,) = re.findall("^Next: meshplan (.*)", meshplan.run("plan", *job).stdout, re.MULTILINE)
    exported = meshplan.json(*shlex.split(command), "-o", tmp_path / "out")["predicted"]
    assert exported["step_seconds"] == pytest.approx(plan(*job)["plans"][0]["step_seconds"], rel=0.03)


@pytest.mark.parametrize(("task", "allowed"), [("sft", {"transformers"}), ("pretrain", {"megatron", "torchtitan"})])
def test_one_framework_answers_for_every_size_and_cluster(meshplan, plan, task, allowed):
    job = ["--model=llama-3.1-8b", "--seq-len=4096", f"--task={task}"]
    sizes = meshplan.json("scale", *job, "--node=p4d.24xlarge", "--nodes=1-8")["sizes"]
    result = plan(*job, "--tokens=1B", "--providers=aws", "--max-nodes=4")
    for plans in ([each["plan"] for each in sizes if each["plan"]], result["frontier"] + result["plans"]):
        (framework,) = {each["job"]["training"]["framework"] for each in plans}
        assert framework in allowed


def test_an_efficiency_above_100_percent_is_explained(meshplan):
    result = meshplan.json("scale", "--model=mistral-nemo-12b", "--node=p4d.24xlarge", "--seq-len=4096", "--nodes=1-4")
    assert max(each["efficiency"] or 0 for each in result["sizes"]) > 1.01
    assert any("passes 100%" in sentence for sentence in result["advice"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_recommendation_is_safe_and_is_what_estimate_gives(meshplan, plan, job_file, seed):
    for forecast in plan(*any_job(seed), "--node=p4de.24xlarge", "--nodes=2")["plans"]:
        assert forecast["fit_probability"] >= 0.9
        again = meshplan.json("estimate", job_file(forecast["job"]))
        assert (again["step_seconds"], again["memory"]) == (forecast["step_seconds"], forecast["memory"])


@pytest.mark.parametrize("seed", SEEDS)
def test_complexity_pays(plan, seed):
    job = [*any_job(seed), "--node=g6e.48xlarge", "--nodes=2"]
    plain = plan(*job, "--set=layout={tp: 1, pp: 1, cp: 1, offload: none}")["plans"]
    best = plan(*job)["plans"][0]
    if plain and extras(best):
        assert plain[0]["step_seconds"] > 1.05 * best["step_seconds"]
    elif plain:
        assert plain[0]["step_seconds"] == pytest.approx(best["step_seconds"], rel=0.05)
    else:
        assert extras(best)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cheapest_cluster_is_no_dearer_than_a_pinned_size(plan, seed):
    job = [*any_job(seed), "--node=p5.48xlarge"]
    cheapest = plan(*job, "--nodes=1-8", "--minimize=cost")
    assert cheapest["chosen"]["usd"] == pytest.approx(cheapest["plans"][0]["run"]["usd"])
    pinned = [plan(*job, f"--nodes={nodes}")["plans"] for nodes in (1, 2, 4, 8)]
    assert cheapest["chosen"]["usd"] <= min(plans[0]["run"]["usd"] for plans in pinned if plans) * (1 + 1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("worse", "better"),
    [
        (["--node=p5.48xlarge"], ["--node=p5en.48xlarge"]),
        (["--node=p4d.24xlarge", "--set=cluster.gpu_memory_gib=64"], ["--node=p4de.24xlarge"]),
        (["--node=p4de.24xlarge", "--set=cluster.network.gbps_per_node=25"], ["--node=p4de.24xlarge"]),
    ],
    ids=["gpu", "memory", "link"],
)
def test_better_hardware_is_never_slower_by_more_than_the_margin(plan, seed, worse, better):
    slow, fast = (plan(*any_job(seed), "--nodes=2", *words)["plans"][0] for words in (worse, better))
    assert fast["step_seconds"] <= slow["step_seconds"] * MARGIN


def test_a_tight_fit_is_shown_and_not_recommended(meshplan, plan):
    job = ["--model=llama-3.2-1b", "--gpu=a10g", "--gpus=1", "--set=layout={strategy: ddp, offload: none}"]
    least = plan(*job, "--set=cluster.gpu_memory_gib=8")["rejected"][0]["memory"]["needed_gib"]
    tight = [*job, f"--set=cluster.gpu_memory_gib={1.002 * least}"]
    result = meshplan.json("plan", *tight, status=1)
    assert result["plans"] == []
    assert 0.5 <= result["riskier"]["fit_probability"] < 0.9
    assert result["remedies"]
    assert "meshplan dry-run" in meshplan.run("plan", *tight).stdout
    # A job that pins its micro-batch has chosen.
    assert meshplan.json("plan", *tight, "--set=layout.micro_batch=1")["plans"][0]["tight"]


def test_megatron_recomputes_only_the_layers_that_it_must(meshplan, plan):
    job = ["--model=llama-3.1-8b", "--framework=megatron", "--node=p5.48xlarge", "--nodes=1", "--seq-len=16384"]
    job.append("--set=layout={tp: 1, pp: 1, cp: 1, offload: none}")
    best = plan(*job)["plans"][0]
    assert 0 < best["job"]["layout"]["recompute_layers"] < 32
    assert best["step_seconds"] < plan(*job, "--set=layout.recompute=full")["plans"][0]["step_seconds"]


def test_estimate_names_the_logits_and_begins_with_the_micro_batch(meshplan):
    assert "logits take" in meshplan.run("estimate", *GEMMA).stdout
    remedies = meshplan.json("estimate", *GEMMA)["remedies"]
    assert remedies[0]["set"][0].startswith("layout.micro_batch=")
    assert ["training.fused_loss=true"] in [each["set"] for each in remedies]


@pytest.mark.parametrize("job", [GEMMA, ["--model=llama-3.1-8b", "--seq-len=16k"], ["--model=llama-3.1-70b"]])
def test_each_remedy_of_estimate_fits_safely(meshplan, job):
    remedies = meshplan.json("estimate", *job)["remedies"]
    assert remedies
    for remedy in remedies:
        again = meshplan.json("estimate", *job, *flags(remedy["set"]))
        assert again["fit_probability"] >= 0.9
        assert "remedies" not in again


@pytest.mark.parametrize(("batch", "asks"), [("4M", True), ("4M tokens", False), ("4096", False)])
def test_a_batch_that_may_be_tokens_gets_a_note(meshplan, batch, asks):
    notes = meshplan.json("estimate", "--model=llama-3.2-1b", "--seq-len=8192", f"--global-batch={batch}")["notes"]
    assert any("Did you mean tokens?" in note for note in notes) == asks


def test_the_command_in_detail_gives_the_plan(meshplan, plan):
    job = ["--model=qwen2.5-3b", "--node=g5.12xlarge", "--nodes=1"]
    (command,) = re.findall("^In detail: meshplan (.*)", meshplan.run("plan", *job).stdout, re.MULTILINE)
    best, again = plan(*job)["plans"][0], meshplan.json(*shlex.split(command))
    assert (again["step_seconds"], again["memory"]) == (best["step_seconds"], best["memory"])


def test_an_interrupt_prints_the_best_so_far(meshplan):
    command = [meshplan.path, "plan", "--model=deepseek-v3", "--task=pretrain", "--tokens=1T", "--max-nodes=4096"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "best so far" in line)
        process.send_signal(signal.SIGINT)
        printed, _ = process.communicate()
    assert process.returncode == 130
    assert printed.startswith("Stopped. The best so far is")
