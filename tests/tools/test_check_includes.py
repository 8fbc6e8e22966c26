import subprocess
import sys

import pytest

SCRIPTS = {
    "CMakeLists.txt": "set(MESHPLAN_FOLDERS base model sim exec cli)",
    "model/CMakeLists.txt": 'meshplan_library(model FOLDERS "arch ops" "."\n PUBLIC meshplan::base)',
    "exec/CMakeLists.txt": "add_subdirectory(worker)",
}


@pytest.fixture
def check(root, tmp_path):
    def check(includes):
        for folder in ("base", "model/arch", "model/ops", "model/stray", "sim", "exec/worker", "cli"):
            (tmp_path / folder).mkdir(parents=True)
        for name, text in (SCRIPTS | {name: f'#include "{header}"' for name, header in includes.items()}).items():
            (tmp_path / name).write_text(text)
        command = [sys.executable, root / "tools/check_includes.py", tmp_path]
        return subprocess.run(command, capture_output=True, text=True)

    return check


@pytest.mark.parametrize(
    ("source", "include", "status"),
    [
        ("model/c.cpp", "base/a.hpp", 0),
        ("model/c.cpp", "vector", 0),
        ("model/c.cpp", "cli/b.hpp", 1),
        ("model/c.cpp", "../cli/b.hpp", 1),
        ("model/c.cpp", "model/ops/a.hpp", 0),
        ("model/ops/c.cpp", "model/arch/a.hpp", 0),
        ("model/arch/c.cpp", "model/ops/a.hpp", 1),
        ("model/ops/c.cpp", "model/a.hpp", 1),
        ("model/stray/c.cpp", "base/a.hpp", 1),
        ("sim/c.cpp", "base/wording.hpp", 1),
        ("cli/c.cpp", "base/wording.hpp", 0),
        ("exec/c.cpp", "sim/a.hpp", 0),
        ("exec/c.cpp", "exec/worker/a.hpp", 1),
        ("cli/c.cpp", "exec/worker/a.hpp", 1),
        ("exec/worker/c.cpp", "model/a.hpp", 0),
        ("exec/worker/c.cpp", "exec/worker/a.hpp", 0),
        ("exec/worker/c.cpp", "sim/a.hpp", 1),
        ("exec/worker/c.cpp", "exec/a.hpp", 1),
    ],
)
def test_an_include_against_the_order_fails(check, source, include, status):
    done = check({source: include})
    assert done.returncode == status
    assert (f"{source}:1" in done.stdout) == bool(status)


def test_modules_that_include_each_other_fail(check):
    done = check({"sim/a.cpp": "sim/b.hpp", "sim/b.hpp": "sim/a.hpp"})
    assert done.returncode == 1
    assert all(words in done.stdout for words in ("circle", "sim/a", "sim/b"))
