"""The readers of `explain`, on real files and on bad ones."""

import gzip
import json
import os
import pickle
import subprocess

import pytest

OOM = (
    "[rank2]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 2 has a total capacity of "
    "80.00 GiB of which 1.00 GiB is free. Process 7 has 49.00 GiB memory in use. Including non-PyTorch memory, this "
    "process has 30.00 GiB memory in use. Of the allocated memory 29.00 GiB is allocated by PyTorch, and 12.00 MiB is "
    "reserved by PyTorch but unallocated.\r\n"
)


def span(category, name, start, length, **args):
    return {"ph": "X", "cat": category, "name": name, "ts": start, "dur": length, "args": args}


def trace_of(steps):
    """In a step of 100 ms, compute runs from 0 to 60, and NCCL from 50 to 90."""
    events = []
    for step in range(steps):
        start = step * 100_000
        events += [span("user_annotation", f"ProfilerStep#{step}", start, 100_000)]
        events += [span("kernel", "gemm", start, 60_000), span("kernel", "ncclDevKernel", start + 50_000, 40_000)]
    return json.dumps({"traceEvents": events}).encode()


@pytest.fixture
def explain(meshplan, tmp_path):
    def explain(content, *options, status=0):
        (tmp_path / "evidence").write_bytes(content)
        done = meshplan.run("explain", tmp_path / "evidence", "--json", *options)
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    return explain


def test_every_reference_case_is_read_as_expected(meshplan, reference):
    folder = reference / "evidence"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) > 40
    for case in cases:
        result = meshplan.json("explain", *(folder / name for name in case["files"]))
        expected, measured = case["measured"], result["measured"]
        for key, tolerance in (("step_seconds", 0.01), ("peak_allocated_gib", 0.01), ("oom", 0)):
            if key in expected:
                assert measured[key] == pytest.approx(expected[key], rel=tolerance), (case["files"], key)
        assert (measured["step_seconds"] is None) == ("step_seconds" not in expected), case["files"]
        if "time" in expected:
            assert measured["time"] == pytest.approx(expected["time"], abs=0.01 * expected["step_seconds"])
        if "cause" in case:
            assert [each["cause"] for each in result["causes"][:1]] == [case["cause"]], case["files"]


@pytest.mark.parametrize("saved", [bytes, gzip.compress, lambda text: b"\xef\xbb\xbf" + text])
def test_a_trace_gives_the_parts_of_a_step(explain, saved):
    parts = explain(saved(trace_of(3)))["measured"]["time"]
    assert parts == pytest.approx({"compute": 0.06, "exposed_communication": 0.03, "idle": 0.01})


@pytest.mark.parametrize("saved", [bytes, gzip.compress])
def test_a_trace_that_is_cut_short_gives_what_it_holds(explain, saved):
    whole = saved(trace_of(3000))
    result = explain(whole[: len(whole) // 2])
    assert result["measured"]["step_seconds"] == pytest.approx(0.1)
    assert "cut short" in result["notes"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_is_read_however_it_was_saved(explain, encoding):
    (cause,) = explain(OOM.encode(encoding))["causes"]
    assert cause["cause"] == "other-process"
    assert "49.0 GiB" in cause["evidence"]


@pytest.mark.parametrize(
    ("log", "step"),
    [
        ("{'loss': 0.4, 'train_speed(iter/s)': 0.25}", 4),
        (
            "Map: 50%|# | 5/10 [01:00<?, 9s/it]\r 1%|# | 1/99 [00:10<?, 10.0s/it]\r 9%|# | 21/99 [00:50<?, 2s/it]",
            2,
        ),
        ("".join(f"2026-01-31 23:59:5{3 * i},000 - \x1b[31mstep: {i}  \x1b[32mloss: 1\n" * 2 for i in (1, 2, 3)), 3),
    ],
)
def test_a_log_gives_the_time_of_a_step(explain, log, step):
    assert explain(log.encode())["measured"]["step_seconds"] == pytest.approx(step)


def test_a_log_from_a_web_page_and_columns_in_any_order(explain):
    table = "clocks.max.sm [MHz], clocks.current.sm [MHz], index\n1410 MHz, 700 MHz, 0\n"
    causes = explain((OOM + table).replace(" ", "\xa0").encode())["causes"]
    assert [each["cause"] for each in causes] == ["other-process", "throttling"]


def test_standard_input_and_folders(meshplan, tmp_path):
    (tmp_path / "slurm.out").write_text(OOM)
    (tmp_path / "notes.txt").write_text("nothing")
    from_folder = meshplan.json("explain", tmp_path)
    assert from_folder["causes"] == meshplan.json("explain", "-", input=OOM)["causes"] != []
    assert "1 of the files" in from_folder["notes"][0]


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_a_snapshots_history_is_undone_from_its_end(explain, protocol):
    def entry(action, size):
        return {"action": action, "addr": size, "size": size * 2**30, "frames": [{"name": "forward"}]}

    block = {"state": "active_allocated", "requested_size": 3 * 2**30}
    history = [entry("alloc", 1), entry("alloc", 5), entry("free_requested", 5)]
    snapshot = {"segments": [{"device": 0, "total_size": 2**34, "blocks": [block]}], "device_traces": [history]}
    result = explain(pickle.dumps(snapshot, protocol))
    assert result["measured"]["peak_allocated_gib"] == 8
    assert "6.00 GiB of the peak" in result["findings"][0]


def test_a_pickle_that_names_code_is_refused_and_not_run(explain, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    assert "more than plain data" in explain(pickle.dumps({"segments": [Payload()]}), status=2)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"Dear diary\n", "evidence: is no log, trace or snapshot"),
        (lambda: b'{"traceEvents": ' + b"[" * 10**6, "nested more than 64"),
        (lambda: b'{"traceEvents": ["' + b"a" * 2**25, "a value longer than"),
        (lambda: gzip.compress(b"a" * 2**27), "expands more than 200 times"),
    ],
)
def test_bad_input_is_refused_by_name(explain, content, message):
    assert message in explain(content(), status=2)


def test_no_text_of_a_log_is_shown_and_a_files_name_stays_text(meshplan, tmp_path):
    log = tmp_path / "<script>\x1b[2J.log"
    log.write_text("HF_TOKEN=hf_secret " + OOM)
    done = meshplan.run("explain", log, "--report", tmp_path / "why.html")
    page = (tmp_path / "why.html").read_text()
    assert "other-process" in done.stdout
    assert "&#60;script&#62;" in page
    assert not any(word in done.stdout + page for word in ("hf_secret", "\x1b"))


def test_a_long_log_is_streamed(meshplan):
    script = f"ulimit -v 200000; yes 'train_step_timing in s: 0.5 {'.' * 4000}' | head -c 250M | $0 explain - --json"
    done = subprocess.run(["bash", "-c", script, meshplan.path], capture_output=True, check=True)
    assert json.loads(done.stdout)["measured"]["step_seconds"] == 0.5


def test_calibrate_takes_a_traces_products_and_a_logs_step(meshplan, job_file, tmp_path):
    # At 200 TFLOP/s, where the profile has about 270.
    events = []
    for i, size in enumerate((2048, 4096, 8192), 1):
        shapes = {"Input Dims": [[size, size]] * 2, "Input type": ["c10::BFloat16"] * 2, "External id": i}
        events += [span("cpu_op", "aten::mm", 0, 1, **shapes)]
        events += [span("kernel", "gemm", 0, 2 * size**3 / 200e6, **{"External id": i})]
    trace = job_file({"deviceProperties": [{"name": "NVIDIA A100-SXM4-80GB"}], "traceEvents": events}, "trace.json")
    errors = meshplan.json("calibrate", trace, "--node=dgx-a100", "-o", tmp_path / "ours.yaml")["errors"]["gemm"]
    assert errors["points"] == 3
    assert errors["fitted"] < errors["before"] / 2
    job = job_file({"model": "gpt2", "training": {"global_batch": 8}, "cluster": {"gpu": "a100-sxm-80gb", "gpus": 1}})
    log = job_file("train_step_timing in s: 0.2", "train.log")
    assert "step_time" in meshplan.json("calibrate", log, "--job", job, "-o", tmp_path / "ours.yaml")["errors"]
