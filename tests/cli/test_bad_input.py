import json

import pytest

CASES = [
    ("model: lama-3.1-8b", "job.yaml:1: model: 'lama-3.1-8b'", "Did you mean llama-3.1-8b?"),
    ("model: gpt2\ntraining:\n  seq_lne: 512", "job.yaml:3: training.seq_lne:", "Did you mean seq_len?"),
    ("model: gpt2\ncluster:\n  node: p5.48xlarg", "job.yaml:3: cluster.node:", "Did you mean p5.48xlarge?"),
    ("model: gpt2\ncluster: {gpu: A100}", "cluster.gpu: 'A100'", "a100-sxm-40gb or a100-sxm-80gb"),
    ("model: gpt2\nlayout: {strategy: fdsp}", "layout.strategy: 'fdsp'", "Did you mean fsdp?"),
    ("model: gpt2\ntraining:\n  global_batch: 100", "job.yaml:3: training.global_batch: 100", "Use 96 or 104."),
    ("model: gpt2\ntraining: {seq_len: 2048}", "training.seq_len: 2048", "Use 1024 or less."),
    ("model: gpt2\ntraining: {seq_len: -1}", "training.seq_len: '-1'", "Use 1 or more."),
    ("model: gpt2\ntraining: {steps: 1.5}", "training.steps: '1.5'", "Use 1 or 2."),
    ("model: gpt2\ntraining: {steps: 5, tokens: 1B}", "training.steps: '5'", "Keep one"),
    ("model: gpt2\ntraining: {precision: bf16}\ncluster: {gpu: t4}", "job.yaml:2: training.precision", "fp16-mixed"),
    ("model: gpt2\ncluster: {gpus: 12}", "cluster.gpus: '12'", "Use 8 or 16."),
    ("model: gpt2\nlayout: {tp: 8}", "layout.tp: 8 does not divide the 12 attention heads", "Use 6 or 12."),
    ("model: gpt2\nlayout: {ep: 2}", "layout.ep: 2", "Use 1."),
    ("model: gpt2\nlayout: {offload: all}", "layout.offload: 'all'", "zero3"),
    ("model: {layers: 2, hidden: 64, heads: 4, vocab: 10}", "model.ffn: is missing", "Add it."),
    ("model: gpt2\ngoal: {deadline: 24}", "goal.deadline: '24'", "24h"),
    ("model: [gpt2", "job.yaml:1: is not valid YAML", "brackets"),
    ("", "model: is missing", "--model"),
]


@pytest.mark.parametrize(("text", "where", "hint"), CASES)
def test_one_message_names_the_place_and_the_hint(meshplan, job_file, text, where, hint):
    done = meshplan.run("estimate", job_file(text, "job.yaml"), "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert where in done.stderr
    assert hint in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plam"], "Did you mean plan?"),
        (["plan", "--seq_len", "5"], "Did you mean --seq-len?"),
        (["plan", "absent.yaml"], "absent.yaml: cannot be read"),
        (["plan", "--model", "gpt2", "--nodes", "many"], "--nodes: cluster.nodes: 'many'"),
        (["plan", "--model", "gpt2", "--set", "layout.tp"], "is not KEY=VALUE"),
        (["plan", "--model", "gpt2", "--set", "model.layers=2"], "has no keys to set"),
        (["list", "node"], "Did you mean nodes?"),
    ],
)
def test_bad_arguments(meshplan, arguments, message):
    done = meshplan.run(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_files_from_other_systems(meshplan, tmp_path, encoding, newline):
    path = tmp_path / "job.yaml"
    path.write_bytes(newline.join(["model: GPT2", "# A comment", "layout:", "  strategy: ZeRO-3", ""]).encode(encoding))
    assert meshplan.json("estimate", path) == meshplan.json("estimate", "--model=gpt2", "--set=layout.strategy=zero3")


def test_a_spot_that_is_no_boolean_is_refused(meshplan):
    done = meshplan.run("estimate", "--model=gpt2", "--gpu=a10g", "--set=cluster.spot=2")
    assert (done.returncode, done.stderr) == (
        2,
        "meshplan: --set: cluster.spot: '2' is not a boolean. Use true or false.\n",
    )


def test_a_value_of_the_wrong_type_never_crashes_any_key(meshplan):
    def keys(schema, prefix):
        for choice in [schema, *schema.get("anyOf", []), *schema.get("oneOf", [])]:
            for name, inner in choice.get("properties", {}).items():
                yield prefix + name
                yield from keys(inner, f"{prefix}{name}.")

    statuses = {
        (key, value): meshplan.run("estimate", "--model=gpt2", "--gpus=1", f"--set={key}={value}").returncode
        for key in set(keys(json.loads(meshplan.run("schema").stdout), ""))
        for value in ("zzz", "{a: b}")
    }
    assert statuses["cluster.spot", "zzz"] == 2
    assert {case for case, status in statuses.items() if status not in (0, 2)} == set()
