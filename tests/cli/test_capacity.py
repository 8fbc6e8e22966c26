import csv
import html.parser
import re

import pytest

SMALL = ["--model=llama-3.2-1b", "--tokens=3B", "--max-nodes=4"]
EIGHT_B = ["--model=llama-3.1-8b", "--node=p5.48xlarge", "--nodes=1", "--set=layout.strategy=fsdp", "--tokens=20B"]


def test_the_catalogue_is_searched_under_a_deadline(meshplan, root, job_file):
    result = meshplan.json("plan", root / "examples/by-friday.yaml")
    best = result["plans"][0]
    assert best["run"]["hours"] <= 72
    assert best["run"]["usd"] == pytest.approx(min(each["usd"] for each in result["frontier"] if each["hours"] <= 72))
    assert {"a10g", "a100-sxm-80gb", "h100-sxm"} <= {each["gpu"] for each in result["by_gpu"]}
    assert all(each["usd"] > 0 and each["price_date"] for each in result["frontier"] + result["by_gpu"])
    assert meshplan.json("estimate", job_file(best["job"])) == best


def test_an_impossible_goal_gets_the_nearest_possible_ones(meshplan):
    job = [*SMALL, "--providers=aws"]
    soonest, cheapest = meshplan.json("plan", *job, "--deadline=1h", "--budget=30", status=1)["nearest"][:2]
    assert meshplan.json("plan", *job, f"--deadline={soonest['hours'] * 1.001}h", f"--budget={soonest['usd'] + 1}")[
        "plans"
    ]
    assert meshplan.json("plan", *job, "--deadline=1h", f"--budget={cheapest['usd'] + 0.01}")["plans"]
    meshplan.json("plan", *job, "--deadline=1h", f"--budget={cheapest['usd'] - 1}", status=1)


def test_filters_and_own_prices(meshplan, job_file):
    result = meshplan.json("plan", *SMALL, "--providers=aws", "--gpu-types=a100")
    assert {each["node"] for each in result["by_gpu"]} == {"p4d.24xlarge", "p4de.24xlarge"}
    assert "dgx-h100" in " ".join(meshplan.json("plan", *SMALL)["notes"])
    prices = job_file("Our rates;\n\nNode;USD per hour\ndgx-h100;1,50\n", "prices.csv")
    best = meshplan.json("plan", *SMALL, "--prices", prices)["plans"][0]
    assert (best["job"]["cluster"]["node"], best["job"]["cluster"]["usd_per_node_hour"]) == ("dgx-h100", 1.5)
    best = meshplan.json("plan", *SMALL, "--node=dgx-h100,g5.xlarge")["plans"][0]
    assert best["job"]["cluster"]["node"] == "g5.xlarge"


def test_spot_is_cheaper_and_interrupted(meshplan):
    plain, spot = (
        meshplan.json("estimate", *EIGHT_B, "--set=cluster.node=p4d.24xlarge", *more)["run"]
        for more in ([], ["--spot"])
    )
    assert spot["usd"] < plain["usd"]
    assert spot["failures"] > 10 * plain["failures"]
    assert plain["training_hours"] <= plain["hours"] < spot["hours"] < spot["hours_p90"]


def test_a_slow_loader_sets_the_pace(meshplan):
    result = meshplan.json("estimate", *EIGHT_B, "--set=run.loader_samples_per_second=2")
    assert any("The loader cannot feed the GPUs" in note for note in result["notes"])
    assert result["run"]["hours"] == pytest.approx(20e9 / 2048 / 2 / 3600, rel=0.02)


def test_each_rank_loading_its_own_copy_can_exhaust_the_host(meshplan):
    job = [
        "--model=llama-3.1-70b",
        "--node=p4de.24xlarge",
        "--nodes=4",
        "--set=layout={strategy: fsdp, recompute: full}",
        "--set=stack.sync_each_batch=true",
    ]
    assert meshplan.json("estimate", *job, "--set=training.loading=one-rank")["fits"]
    result = meshplan.json("estimate", *job, "--set=training.loading=each-rank")
    assert result["limit"] == "host-memory"
    assert result["memory"]["host_gib"] > 8 * 2 * 70e9 / 2**30


def test_zero3_over_10gbe_is_ten_times_slower_and_the_advice_is_ddp(meshplan, root):
    job = root / "examples/lora-over-10gbe.yaml"
    result = meshplan.json("scale", job)
    one, two = (size["plan"]["step_seconds"] for size in result["sizes"])
    assert two > 10 * one
    assert result["pays_until_nodes"] == 1
    assert "on 2 nodes, DDP" in " ".join(result["advice"])
    assert meshplan.json("plan", job, "--set=layout=null")["plans"][0]["family"] == "ddp"


def test_the_second_node_helps_from_the_speed_that_is_named(meshplan):
    job = ["--model=llama-3.2-1b", "--node=g5.12xlarge", "--global-batch=32", "--framework=transformers"]
    result = meshplan.json("scale", *job, "--nodes=1-2")
    gbps = result["second_node"][0]["helps_from_gbps"]

    def on_two(rate):
        network = f"--set=cluster.network.gbps_per_node={rate}"
        return meshplan.json("plan", *job, "--nodes=2", network)["plans"][0]["step_seconds"]

    assert on_two(gbps) <= result["sizes"][0]["plan"]["step_seconds"] < on_two(gbps / 1.1)


def test_a_small_batch_is_named_as_the_limit(meshplan):
    job = ["--model=llama-3.2-1b", "--node=p5.48xlarge", "--nodes=1-4"]
    assert meshplan.json("scale", *job, "--global-batch=16")["sizes"][3]["batch_limits"]
    assert not meshplan.json("scale", *job, "--global-batch=2048")["sizes"][3]["batch_limits"]


def test_trials_run_narrow_and_side_by_side(meshplan):
    job = ["--model=llama-3.2-1b", "--node=g5.48xlarge", "--nodes=1", "--tokens=10M", "--set=training.method=lora"]
    result = meshplan.json("plan", *job, "--trials=16")
    assert [result["chosen"][key] for key in ("gpus_per_trial", "at_once", "rounds")] == [1, 8, 2]
    assert result["chosen"]["hours"] == pytest.approx(2 * result["plans"][0]["run"]["hours"])
    assert [each["gpus_per_trial"] for each in result["widths"]] == [1, 2, 4, 8]


def test_compare_explains_by_part(meshplan, job_file):
    files = [
        job_file({"layout": {"recompute": each, "micro_batch": 1, "tp": 1, "pp": 1, "cp": 1}}, f"{each}.json")
        for each in ("none", "full")
    ]
    result = meshplan.json("compare", *files, *EIGHT_B)
    plain, full = result["jobs"]
    assert sum(full["time_change"].values()) == pytest.approx(
        full["plan"]["step_seconds"] - plain["plan"]["step_seconds"]
    )
    assert ": recompute +" in result["explanation"][0]
    assert ": activations -" in result["explanation"][1]


def test_a_sweep_has_every_combination_and_keeps_text_as_text(meshplan, job_file, tmp_path):
    job = job_file({"model": {"name": "=cmd|x", "layers": 2, "hidden": 64, "heads": 4, "ffn": 64, "vocab": 64}})
    varied = ["--vary=layout.tp=1,3", "--vary=training.seq_len=128,1k"]
    meshplan.json("sweep", job, "--node=p5.48xlarge", "--nodes=1", *varied, "--csv", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["layout.tp"], row["training.seq_len"]) for row in rows] == [
        ("1", "128"),
        ("1", "1k"),
        ("3", "128"),
        ("3", "1k"),
    ]
    assert rows[0]["model"] == "'=cmd|x"
    assert "does not divide" in rows[2]["notes"]
    assert meshplan.run("sweep", job, "--vary=layout.tpp=1,2").returncode == 2


@pytest.mark.parametrize("setting", ["gradient_compression=8", "local_steps=8", "parameter_servers=8"])
def test_relaxations_save_traffic_and_carry_a_note(meshplan, setting):
    job = ["--model=llama-3.2-1b", "--node=g6e.12xlarge", "--nodes=2", "--global-batch=8"]
    plain, relaxed = (meshplan.json("estimate", *job, *more) for more in ([], [f"--set=training.{setting}"]))
    assert relaxed["time"]["data_parallel"] != plain["time"]["data_parallel"]
    assert "servers" in setting or relaxed["time"]["data_parallel"] < plain["time"]["data_parallel"] / 4
    assert any("convergence" in note for note in relaxed["notes"])


def test_an_asynchronous_pipeline_has_no_bubble_and_stashes_weights(meshplan):
    job = ["--model=llama-2-7b", "--framework=megatron", "--gpus=4", "--global-batch=4", "--set=layout.pp=4"]
    plain, relaxed = (meshplan.json("estimate", *job, f"--set=training.async_pipeline={on}") for on in (False, True))
    assert plain["time"]["pipeline_bubble"] > relaxed["time"]["pipeline_bubble"] == 0
    assert relaxed["memory"]["at_peak"]["weights"] == pytest.approx(4 * plain["memory"]["at_peak"]["weights"])


def test_the_report_is_one_page_in_which_names_stay_text(meshplan, job_file, tmp_path):
    name = '</title><script>alert("x")</script> & 日本'
    job = job_file({"model": {"name": name, "layers": 4, "hidden": 1024, "heads": 8, "ffn": 4096, "vocab": 1000}})
    meshplan.json("plan", job, "--tokens=1B", "--max-nodes=2", "--report", tmp_path / "plan.html")
    tags, attributes, texts = [], set(), []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (tags.append(tag), attributes.update(dict(pairs)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "plan.html").read_text())
    assert "script" not in tags
    assert not {"src", "href"} & attributes
    assert any(name in text for text in texts)
    assert {"Cost against time", "Scaling", "GPU memory at its peak", "Assumptions"} <= set(texts)


@pytest.mark.parametrize("example", ["by-friday", "sft-on-a-data-file", "grpo", "dpo"])
def test_the_report_answers_first_and_has_no_raw_keys(meshplan, root, tmp_path, example):
    job, report = root / f"examples/{example}.yaml", tmp_path / "plan.html"
    run = meshplan.json("plan", job, "--report", report, *["--providers=aws"] * (example == "by-friday"))["plans"][0][
        "run"
    ]
    text = re.sub(r"<style>.*?</style>|<[^>]*>", "\n", report.read_text(), flags=re.DOTALL)
    parts = [f"${run['usd']:,.0f}" if run["usd"] > 100 else "$", "Provider", "aws", run["price_date"], "9 in 10"]
    parts += ["Risk of not fitting", "Alternatives", "Assumptions"]
    assert re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)
    keys = [row["key"] for row in meshplan.json("list", "keys")["keys"]]
    raw = {key for key in keys if "." in key} | {key.rpartition(".")[2] for key in keys if "_" in key}
    assert raw & set(re.findall(r"\w[\w.]*\w", text)) == set()


def test_where_offload_lacks_only_host_memory_the_reason_says_so(meshplan):
    result = meshplan.json("plan", "--model=llama-3.1-70b", "--gpu=a100-sxm-80gb", "--gpus=4", status=1)
    assert {each["family"]: each["limit"] for each in result["rejected"]}["zero"] == "host-memory"


def test_an_export_and_a_sweep_keep_the_framework_with_which_the_cluster_won(meshplan, tmp_path):
    job = ["--model=llama-3.1-8b", "--task=pretrain", "--tokens=50B", "--seq-len=8192", "--deadline=3d"]
    job += ["--providers=aws"]
    planned = meshplan.json("plan", *job)["plans"][0]
    exported = meshplan.json("export", *job, "--to=slurm", cwd=tmp_path)["predicted"]
    swept = meshplan.json("sweep", *job, "--vary=training.global_batch=128")["rows"][0]["plan"]
    assert planned["step_seconds"] == exported["step_seconds"] == swept["step_seconds"]
