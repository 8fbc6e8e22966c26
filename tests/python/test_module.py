"""The module, laid out as the wheel lays it out. tests/integrations/test_install.py builds the wheel itself."""

import importlib
import shutil
import sys

import numpy as np
import pytest

JOB = {"model": "llama-3.2-1b", "training": {"tokens": "1B"}, "cluster": {"node": "p4d.24xlarge", "nodes": 1}}


@pytest.fixture(scope="module")
def module(meshplan, root, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(root / "python/meshplan", site / "meshplan")
    (site / "meshplan/bin").symlink_to(meshplan.path.parent)
    (site / "meshplan-0.dist-info").mkdir()
    (site / "meshplan-0.dist-info/METADATA").write_text("Name: meshplan\nVersion: 0\n")
    sys.path.insert(0, str(site))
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
