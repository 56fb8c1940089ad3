"""The cache of machine code, tried on a small package of its own."""

import os
import subprocess
import sys

import pytest

CALLER = """
from robolab_ros.compiled import compiled
from loops.callee import doubled
from loops.constants import OFFSET

@compiled
def answer(value):
    return doubled(value) + OFFSET
"""
CALLEE = """
from robolab_ros.compiled import jitable

@jitable
def doubled(value):
    return 2 * value
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "loops"
    folder.mkdir()
    for name, source in {
        "__init__": "",
        "caller": CALLER,
        "callee": CALLEE,
        "constants": "OFFSET = 1",
    }.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def start(package):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", "from loops.caller import answer; print(answer(10))"],
        cwd=package.parent,
        env={**os.environ, "XDG_CACHE_HOME": str(package.parent / "cache")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def outcome(process):
    """The answer, and whether the process said that it was compiling."""
    printed, said = process.communicate()
    assert process.returncode == 0, said
    return int(printed), "Compiling" in said


def test_one_of_several_processes_compiles_where_the_package_cannot_be_written(package):
    # A file in the folder's place stops root too.
    (package / "__pycache__").touch()
    assert sorted(map(outcome, [start(package), start(package)])) == [(21, False), (21, True)]
    assert list((package.parent / "cache").rglob("*.nbc"))


def test_a_change_to_a_called_function_or_a_constant_is_compiled(package):
    assert outcome(start(package)) == (21, True)
    (package / "callee.py").write_text(CALLEE.replace("2 *", "3 *"))
    assert outcome(start(package)) == (31, True)
    (package / "constants.py").write_text("OFFSET = 2")
    assert outcome(start(package)) == (32, True)
