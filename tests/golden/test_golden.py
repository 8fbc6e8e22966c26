import difflib
import math
import re

import pytest
from recording import EXPECTED, cases, transcript

DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?)")


def agree(expected, actual):
    """The last digits of a number in JSON depend on the order of a sum, so they may differ."""
    left, right = DECIMAL.split(expected), DECIMAL.split(actual)
    numbers = zip(left[1::2], right[1::2], strict=True)
    return left[::2] == right[::2] and all(
        a == b or (max(len(a), len(b)) > 12 and math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-12))
        for a, b in numbers
    )


@pytest.mark.parametrize("name", cases())
def test_output_is_as_recorded(name):
    expected, actual = (EXPECTED / f"{name}.txt").read_text(), transcript(cases()[name])
    if not agree(expected, actual):
        changes = difflib.unified_diff(expected.splitlines(), actual.splitlines(), "recorded", "now", n=1, lineterm="")
        pytest.fail("\n".join(list(changes)[:40]), pytrace=False)


def test_only_the_last_digits_of_a_long_number_may_differ():
    assert agree("step 0.3 s", "step 0.30000000000000004 s")
    assert not agree("step 0.3 s", "step 0.30000100000000000 s")
    assert not agree("step 0.3 s", "step 0.30 s")
    assert not agree("step 0.3 s", "step 0.3 ms")


def test_every_command_and_target_has_a_case(meshplan):
    words = {word for commands in cases().values() for command in commands for word in command}
    commands = re.findall(r"^  ([a-z-]+)  ", meshplan.run("--help").stdout.split("Subcommands:")[1], re.MULTILINE)
    targets = [f"--to={target['name']}" for target in meshplan.json("list", "targets")["targets"]]
    assert "plan" in commands
    assert set(commands + targets) - words == set()
