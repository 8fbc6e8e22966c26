import html
import importlib
import inspect
import io
import os
import re
import sys

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from traitlets.config import Config

JOB = {"model": "llama-3.2-1b", "training": {"tokens": "1B"}, "cluster": {"node": "p4d.24xlarge", "nodes": 1}}


@pytest.fixture(scope="module")
def module(python_site):
    sys.path.insert(0, str(python_site))
    return importlib.import_module("meshplan")


def test_a_dict_and_a_path_give_the_command_lines_result(module, meshplan, job_file):
    path = job_file(JOB)
    assert module.plan(JOB) == module.plan(path) == meshplan.json("plan", path)
    assert module.estimate(JOB | {"layout": {"tp": np.int64(1)}}) == meshplan.json("estimate", path)


def test_bad_input_raises_the_command_lines_message(module, meshplan, job_file):
    path = job_file(JOB | {"layout": {"tp": 3}})
    with pytest.raises(module.InputError) as raised:
        module.estimate(path)
    assert f"meshplan: {raised.value}\n" == meshplan.run("estimate", path).stderr


def test_nothing_fitting_is_an_answer(module):
    result = module.plan({"model": "llama-3.1-405b", "cluster": {"node": "g5.xlarge", "nodes": 1}})
    assert result["plans"] == []
    assert "Nothing fits" in result._repr_html_()


def test_a_notebook_gets_a_table_and_charts_with_names_as_text(module):
    shape = {"name": "<script>😀", "layers": 2, "hidden": 64, "heads": 4, "ffn": 128, "vocab": 100}
    page = module.plan(JOB | {"model": shape})._repr_html_()
    assert all(part in page for part in ("<table", "<svg", "😀"))
    assert "<script" not in page


def test_export_writes_files_and_keeps_those_that_exist(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = module.export(JOB, ["accelerate", "slurm"], "out", script="train.py", arguments=["--lr", "7e-6"])
    assert result["command"].startswith("sbatch")
    assert "7e-6" in (tmp_path / "out/launch.sh").read_text()
    with pytest.raises(module.InputError, match="exists"):
        module.export(JOB, "accelerate", "out")


def test_a_dry_run_answers_or_raises_the_traceback(module, root, tmp_path):
    result = module.dry_run([root / "examples/train.py", "--layers=1"], gpu="h100", gpus=2, steps=2)
    assert (result["fits"], result["dp"], result["steps"]) == (True, 2, 2)
    (tmp_path / "bad.py").write_text("1 / 0")
    with pytest.raises(module.MeshplanError, match="ZeroDivisionError"):
        module.dry_run(tmp_path / "bad.py", gpu="h100")


def test_keyword_arguments_are_the_flags(module):
    given = module.estimate(model="llama-3.2-1b", tokens="1B", node="p4d.24xlarge", nodes=1, set={"layout.tp": 2})
    assert given == module.estimate(JOB | {"layout": {"tp": 2}})


def test_explain(module, job_file):
    result = module.explain(job_file("NCCL INFO Channel 00 via NET/Socket/0", "<b>.log"), job_file(JOB))
    assert [cause["cause"] for cause in result["causes"]] == ["network"]
    assert "&lt;b&gt;.log" in result._repr_html_()


def flags_of(meshplan, command):
    return set(re.findall(r"^  (?:-\w,)?--([\w-]+)", meshplan.run(command, "--help").stdout, re.MULTILINE))


def test_every_command_has_a_function_with_its_flags(module, meshplan):
    commands = re.findall(r"^  ([a-z-]+)  ", meshplan.run("--help").stdout.partition("Subcommands")[2], re.MULTILINE)
    assert len(commands) >= 17
    for command in commands:
        function = getattr(module, "import_" if command == "import" else command.replace("-", "_"))
        keywords = set(inspect.signature(function).parameters)
        keywords |= set(module.JobFlags.__annotations__) if "flags" in keywords else set()
        assert flags_of(meshplan, command) - {"help", "json"} <= {word.replace("_", "-") for word in keywords}, command


def test_a_sweep_is_a_data_frame_as_it_is(module):
    frame = pd.DataFrame(module.sweep(JOB, vary={"training.seq_len": np.array([1024, 2048]), "layout.tp": [1, 3]}))
    assert frame["training.seq_len"].tolist() == [1024, 1024, 2048, 2048]
    assert frame["fits"].tolist() == [True, False, True, False]
    assert frame["refusal"].notna().tolist() == [False, True, False, True]
    alone = module.plan(JOB, seq_len=2048, set={"layout.tp": 1})["plans"][0]
    assert frame.loc[2, ["step_seconds", "usd"]].tolist() == [alone["step_seconds"], alone["run"]["usd"]]


def test_a_scaling_has_a_record_for_each_size(module):
    records = module.scale(model="llama-3.2-1b", node="p4d.24xlarge", nodes=range(1, 3), tokens="1B")
    assert [(row["nodes"], row["gpus"]) for row in records] == [(1, 8), (2, 16)]
    assert records[1]["speedup"] == pytest.approx(records[0]["step_seconds"] / records[1]["step_seconds"], rel=0.01)
    assert html.escape(records.result["advice"][0]) in records._repr_html_()


def test_compare_takes_dicts_and_files(module, job_file):
    path = job_file(JOB, "<b>.json")
    result = module.compare(JOB, path, JOB | {"layout": {"tp": 2}}, seq_len=1024)
    assert [each["name"] for each in result["jobs"]] == ["job 1", str(path), "job 3"]
    assert result["jobs"][0]["plan"] == result["jobs"][1]["plan"] == module.plan(JOB, seq_len=1024)["plans"][0]
    assert "<b>" not in result._repr_html_()
    with pytest.raises(module.InputError, match=r" layout\.tp"):
        module.compare(JOB, JOB | {"layout": {"tp": "many"}})


def test_the_other_commands(module, tmp_path):
    written = module.export(JOB, "trl", tmp_path / "out", pretrained="gpt2", data="a/b", framework="trl", seq_len=512)
    job = module.import_(tmp_path / "out", model="llama-3.2-1b", node="p4d.24xlarge")["job"]
    assert job["training"]["seq_len"] == 512, written
    step = module.estimate(JOB)["step_seconds"] * 1.2
    module.calibrate(job=JOB, step_seconds=step, output=tmp_path / "ours.yaml")
    assert module.estimate(JOB, node=tmp_path / "ours.yaml")["step_seconds"] == pytest.approx(step, rel=0.08)
    assert "p5.48xlarge" in pd.DataFrame(module.list("nodes"))["name"].tolist()
    assert "<table" in module.validate()._repr_html_()
    assert "worker" in module.doctor()._repr_html_()
    assert "training" in module.schema()["properties"]
    assert "complete -c meshplan" in module.completion("fish")
    with pytest.raises(module.InputError, match="MLFLOW_TRACKING_URI"):
        module.send(tmp_path)


def test_a_run_gives_its_report(module, root):
    result = module.run(root / "examples/tiny.yaml", steps=2, seq_len=32, device="cpu")
    assert len(result["measured"]["losses"]) == 2
    assert "measured" in result._repr_html_()


def test_a_long_call_shows_progress_and_an_interrupt_ends_its_process(module, monkeypatch):
    shown = []

    class Interrupting(io.StringIO):
        def write(self, text):
            shown.append(text)
            if len(shown) == 1:
                raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stderr", Interrupting())
    with pytest.raises(KeyboardInterrupt):
        module.sweep(model="llama-3.1-405b", node="p5.48xlarge", vary={"cluster.nodes": range(64, 1000)})
    assert re.match(r"\r.* \d+% searching", shown[0])
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_the_example_notebook_runs(python_site, root, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(python_site))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(root / "examples/planning.ipynb", as_version=4)
    monkeypatch.chdir(tmp_path)
    nbclient.NotebookClient(notebook, config=Config({"KernelManager": {"transport": "ipc"}})).execute()
    pages = [
        output["data"]["text/html"] for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output
    ]
    assert len(pages) == 5
    assert "<svg" in pages[0]
    assert (tmp_path / "launch/launch.sh").exists()
