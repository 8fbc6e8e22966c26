"""The keys that say how a stack runs a job. Expected values are derived by hand."""

import json
import math

import pytest

GIB = 2**30
H, F, LAYERS, VOCAB, TOKENS = 4096, 14336, 8, 32000, 4096
SHAPE = {"layers": LAYERS, "hidden": H, "heads": 32, "ffn": F, "vocab": VOCAB}
MATRICES = LAYERS * (4 * H * H + 3 * H * F)
PARAMETERS = MATRICES + 2 * VOCAB * H + (2 * LAYERS + 1) * H
EXPERTS = {"experts": 64, "experts_per_token": 8, "expert_ffn": 1024}


def job_of(model=(), training=(), stack=(), cluster=(), layout=()):
    return {
        "model": SHAPE | dict(model),
        "training": {"framework": "megatron", "seq_len": TOKENS, "global_batch": 32} | dict(training),
        "stack": dict(stack),
        "cluster": {"gpu": "h100-sxm", "gpus": 1} | dict(cluster),
        "layout": dict(layout),
    }


@pytest.fixture
def estimate(meshplan, job_file):
    return lambda **sections: meshplan.json("estimate", job_file(job_of(**sections)))


@pytest.fixture
def refusal(meshplan, job_file):
    def refusal(**sections):
        done = meshplan.run("estimate", job_file(job_of(**sections)))
        assert done.returncode == 2
        return done.stderr

    return refusal


def held(result, part):
    return result["memory"]["at_peak"][part] * GIB


def test_a_shape_can_be_qwen3(meshplan, estimate):
    shape = {"layers": 36, "kv_heads": 8, "ffn": 12288, "vocab": 151936, "qk_norm": True}
    assert estimate(model=shape)["parameters"] == 8190735360


def test_a_joint_projection_takes_one_adapter(estimate):
    lora = {"method": "lora", "lora": {"rank": 8, "targets": ["q", "k", "v"]}}
    assert estimate(model={"joint_qkv": True}, training=lora)["trainable_parameters"] == LAYERS * 8 * (H + 3 * H)


def test_parallel_branches_save_their_input_once(estimate):
    apart, together = (estimate(model={"parallel_residual": each})["saved_gib_per_sample"] for each in (False, True))
    assert (apart - together) * GIB == pytest.approx(LAYERS * TOKENS * 2 * H)


@pytest.mark.parametrize("stages", [1, 2])
def test_each_stage_recomputes_its_count_of_layers(estimate, stages):
    def with_layers(count):
        layout = {"pp": stages, "recompute": "full", "recompute_layers": count}
        return estimate(cluster={"gpus": stages}, layout=layout)

    none, one, whole = with_layers(0), with_layers(1), with_layers(LAYERS // stages)
    assert none["time"]["recompute"] == 0
    assert one["time"]["recompute"] == pytest.approx(whole["time"]["recompute"] * stages / LAYERS, rel=0.02)
    assert held(whole, "activations") < held(one, "activations") < held(none, "activations")
    assert (
        whole["step_seconds"]
        == estimate(cluster={"gpus": stages}, layout={"pp": stages, "recompute": "full"})["step_seconds"]
    )


def test_recompute_layers_needs_full_recomputation(refusal):
    assert "only to full recomputation" in refusal(layout={"recompute": "none", "recompute_layers": 2})


@pytest.mark.parametrize(
    ("module", "model", "bytes_a_token"),
    [("layernorm", {}, 2 * 2 * H), ("mlp", {}, 3 * 2 * F), ("moe_act", EXPERTS, 8 * 2 * 1024)],
)
def test_a_recomputed_module_saves_less(estimate, module, model, bytes_a_token):
    plain, less = estimate(model=model), estimate(model=model, layout={"recompute_modules": [module]})
    saved = plain["saved_gib_per_sample"] - less["saved_gib_per_sample"]
    assert saved * GIB == pytest.approx(LAYERS * TOKENS * bytes_a_token)
    assert less["time"]["recompute"] > 0


def test_a_chunk_may_have_no_layers(estimate):
    result = estimate(cluster={"gpus": 4}, layout={"pp": 4, "stage_layers": [4, 0, 4, 0]})
    assert result["step_seconds"] > estimate(cluster={"gpus": 4}, layout={"pp": 4})["step_seconds"]


def test_gathered_fp8_weights_have_no_16_bit_copy(estimate):
    both, only = (estimate(training={"precision": "fp8"}, stack={"fp8_param_gather": each}) for each in (False, True))
    assert held(both, "weights") - held(only, "weights") == pytest.approx(2 * MATRICES)


def test_mxfp8_needs_blackwell(estimate, refusal):
    assert "does not run on the H100" in refusal(training={"precision": "mxfp8"})
    narrow, wide = (estimate(training={"precision": each}, cluster={"gpu": "b200"}) for each in ("mxfp8", "bf16-mixed"))
    assert narrow["step_seconds"] < wide["step_seconds"]


def test_muon_has_one_moment_for_matrices_and_runs_products(estimate):
    muon, adamw = estimate(training={"optimizer": "muon"}), estimate()
    assert held(adamw, "optimizer") - held(muon, "optimizer") == pytest.approx(4 * MATRICES)
    # Five steps of 4.5 m^2 n FLOPs cannot beat the H100's peak.
    assert muon["time"]["optimizer"] > 22.5 * H * MATRICES / 989e12


def test_deepep_sends_a_token_once_to_each_node(estimate):
    def exchange(dispatcher):
        sections = {"model": EXPERTS, "cluster": {"gpus": 32}, "layout": {"ep": 32}}
        return estimate(stack={"dispatcher": dispatcher}, **sections)["time"]["expert_parallel"]

    # Of 8 copies 6 leave the node, where DeepEP sends 3 (1 - 0.75^8) = 2.7. Each GPU has 200 Gb/s.
    at_line_rate = 4 * LAYERS * 2.7 * TOKENS * 2 * H / 25e9
    assert at_line_rate < exchange("deepep") < 1.4 * at_line_rate
    assert exchange("all-to-all") > 6 / 2.7 * exchange("deepep")


def test_a_learned_router_costs_only_where_experts_are_split(estimate):
    def step(routing, ep):
        return estimate(model=EXPERTS, stack={"routing": routing}, cluster={"gpus": 8}, layout={"ep": ep})[
            "step_seconds"
        ]

    assert step("learned", 1) == step("balanced", 1)
    assert step("learned", 8) > 1.05 * step("balanced", 8)


def test_blocking_launches_add_the_hosts_time(estimate):
    assert estimate(stack={"launch_blocking": True})["step_seconds"] > 1.05 * estimate()["step_seconds"]


def test_an_odd_vocabulary_is_slow_unless_it_is_padded(estimate):
    def slowdown(framework):
        odd, even = (estimate(model={"vocab": each}, training={"framework": framework}) for each in (50257, 50304))
        return odd["step_seconds"] / even["step_seconds"]

    assert slowdown("megatron") == pytest.approx(1, abs=0.01)
    assert slowdown("transformers") > 1.1


def test_a_power_limit_slows_products_by_its_cube_root(estimate, refusal):
    slowdown = estimate(cluster={"power_limit_w": 350})["step_seconds"] / estimate()["step_seconds"]
    assert 1.15 < slowdown < 2 ** (1 / 3)
    assert "above the 700 W" in refusal(cluster={"power_limit_w": 800})


@pytest.mark.parametrize(
    ("typed", "gpu", "gpus"),
    [
        ("RTX 4090", "rtx-4090", 8),
        ("4xRTX 4090", "rtx-4090", 4),
        ("RTX4090 x 2", "rtx-4090", 2),
        ("RTX 5090", "rtx-5090", 8),
        ("2 x RTX PRO 6000", "rtx-pro-6000", 2),
        ("8xA800", "a800", 8),
        ("H800", "h800", 8),
        ("H20", "h20", 8),
    ],
)
def test_gpus_are_read_as_people_type_them(meshplan, typed, gpu, gpus):
    cluster = meshplan.json("estimate", "--model=gpt2", "--gpu", typed)["job"]["cluster"]
    assert (cluster["gpu"], cluster["gpus"]) == (gpu, gpus)


def test_zero3_pins_its_host_buffers_in_powers_of_two(estimate):
    sections = {"training": {"framework": "transformers"}, "cluster": {"gpus": 2}}
    result = estimate(layout={"strategy": "zero3", "offload": "all"}, **sections)
    each = PARAMETERS / 2
    wide = 8 * each * math.log2(math.e)  # Masters and gradients come in several groups.
    narrow = 2 * 2 ** math.ceil(math.log2(2 * each))
    saving, processes = 2 * PARAMETERS, 2 * 3 * GIB
    assert result["memory"]["host_gib"] * GIB == pytest.approx(2 * (8 * each + wide + narrow) + saving + processes)


def test_loader_workers_take_host_memory(estimate):
    few, many = (estimate(stack={"loader_workers": each})["memory"]["host_gib"] for each in (0, 8))
    assert many - few == pytest.approx(4)


def test_the_chance_of_fitting_follows_the_room(meshplan, job_file, estimate):
    needed = estimate()["memory"]["needed_gib"]
    results = [estimate(cluster={"gpu_memory_gib": share * needed}) for share in (0.7, 0.99, 1.01, 1.5)]
    chances = [result["fit_probability"] for result in results]
    assert chances[0] < 0.01 < chances[1] < 0.5 < chances[2] < 0.9 < 0.99 < chances[3]
    assert [(each["fits"], each["tight"]) for each in results] == [
        (False, False),
        (False, True),
        (True, True),
        (True, False),
    ]
    assert "It fits, 99%." in meshplan.run("estimate", job_file(job_of())).stdout


def test_a_stack_that_no_run_had_is_less_sure(estimate):
    def doubt(framework):
        training = {"framework": framework, "method": "lora"}
        needed = estimate(training=training)["memory"]["needed_gib"]
        result = estimate(training=training, cluster={"gpu_memory_gib": 1.1 * needed})
        return 1 - result["fit_probability"], result["step_seconds_range"][1] / result["step_seconds"]

    assert all(guess > traced for guess, traced in zip(doubt("ms-swift"), doubt("transformers"), strict=True))


@pytest.mark.parametrize("recompute", ["none", "full"])
def test_expandable_segments_do_not_hold_on_to_freed_logits(estimate, recompute):
    sections = {"model": {"vocab": 256000}, "layout": {"micro_batch": 4, "recompute": recompute}}
    native, expandable = (
        estimate(training={"framework": "transformers", "precision": "bf16", "allocator": kind}, **sections)["memory"]
        for kind in ("native", "expandable")
    )
    assert expandable["needed_gib"] <= native["needed_gib"]


def test_it_says_when_expandable_segments_would_help(estimate):
    def helps(share, allocator):
        sections = {"layout": {"micro_batch": 4}}
        training = {"framework": "transformers", "precision": "bf16"}
        needed = estimate(training=training, **sections)["memory"]["needed_gib"]
        result = estimate(
            training=training | {"allocator": allocator}, cluster={"gpu_memory_gib": share * needed}, **sections
        )
        return "expandable_segments" in json.dumps(result["notes"])

    assert [helps(1, "native"), helps(2, "native"), helps(1, "expandable")] == [True, False, False]
