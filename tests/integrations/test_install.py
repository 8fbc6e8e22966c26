"""Each way to install, used outside the checkout. Those that build take the last commit, and minutes each."""

import json
import os
import subprocess
import sys

import pytest

PLAN = ["plan", "--model=llama-3.1-8b", "--node=p5.48xlarge", "--nodes=2", "--json"]
PROGRAM = """#include <iostream>
#include <meshplan/meshplan.hpp>
int main() { std::cout << meshplan::api::plan("{model: llama-3.1-8b, cluster: {node: p5.48xlarge, nodes: 2}}").json; }
"""


def dry_run_words(root):
    return ["dry-run", "--gpu=h100", f"--python={sys.executable}", "--", root / "examples/train.py"]


@pytest.fixture
def run(tmp_path):
    def run(*command, status=0, **env):
        done = subprocess.run(
            list(map(str, command)), cwd=tmp_path, env=os.environ | env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout if status == 0 else done.stderr

    return run


@pytest.fixture
def is_the_plan(meshplan):
    step = meshplan.json(*PLAN[:-1])["plans"][0]["step_seconds"]
    return lambda text: json.loads(text)["plans"][0]["step_seconds"] == pytest.approx(step)


def test_a_wheel_from_a_git_url(run, root, tmp_path, is_the_plan):
    run(sys._base_executable, "-m", "venv", "venv")
    run("venv/bin/pip", "wheel", f"git+file://{root}")
    run("venv/bin/pip", "install", *tmp_path.glob("meshplan-*.whl"))
    assert is_the_plan(run("venv/bin/meshplan", *PLAN))
    assert (
        run("venv/bin/python", "-c", "import meshplan; print(meshplan.estimate({'model': 'gpt2'})['fits'])") == "True\n"
    )
    assert "It fits." in run("venv/bin/meshplan", *dry_run_words(root))


@pytest.mark.parametrize("how", ["find_package", "FetchContent"])
def test_a_program_links_the_library(run, root, meshplan, tmp_path, is_the_plan, how):
    if how == "find_package":
        run("cmake", "--install", meshplan.path.parent.parent, "--prefix", tmp_path / "usr", "--component", "dev")
        find = "find_package(meshplan REQUIRED)"
    else:
        commit = run("git", "-C", root, "rev-parse", "HEAD").strip()
        find = (
            f'include(FetchContent)\nFetchContent_Declare(meshplan GIT_REPOSITORY "file://{root}" GIT_TAG {commit})\n'
        )
        find += "FetchContent_MakeAvailable(meshplan)"
    (tmp_path / "main.cpp").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n{find}\n"
        "add_executable(user main.cpp)\ntarget_link_libraries(user PRIVATE meshplan::meshplan)\n"
    )
    run("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={tmp_path}/usr")
    run("cmake", "--build", "build", "--target", "user", "-j2")
    assert is_the_plan(run("build/user"))


def test_the_debian_packages(run, root, meshplan, tmp_path, is_the_plan):
    run("cpack", "--config", meshplan.path.parent.parent / "CPackConfig.cmake", "-B", tmp_path)
    packages = {path.name.partition("_")[0]: path for path in tmp_path.glob("*.deb")}
    assert set(packages) == {"meshplan", "meshplan-gui", "meshplan-worker", "libmeshplan-dev"}
    assert "qt" not in run("dpkg-deb", "--field", packages["meshplan"], "Depends")
    for package in packages.values():
        run("dpkg-deb", "--extract", package, "root")
    assert is_the_plan(run("root/usr/bin/meshplan", *PLAN))
    assert "It fits." in run("root/usr/bin/meshplan", *dry_run_words(root))
    run("root/usr/bin/meshplan-gui", "--screenshot", "window.png")
    train = ["root/usr/bin/meshplan", "run", root / "examples/tiny.yaml", "--device=cpu", "--steps=1"]
    assert "needs torch 2.11" in run(*train, status=1, MESHPLAN_TORCH=str(tmp_path))
    assert "1 of 1 steps ran" in run(*train, PATH=f"{root}/.deps/tests/bin:{os.environ['PATH']}")
