"""What `colcon test` needs of the tests, checked without ROS's own tools, which pip lacks."""

import re
import subprocess
import sys
from collections import Counter
from importlib.metadata import requires

from packaging.requirements import Requirement

BARE_ITEM = """
import pytest

class Bare(pytest.Item):
    def runtest(self):
        pass

def pytest_pycollect_makeitem(collector, name):
    if name == "test_each_file_has_a_name_of_its_own":
        return Bare.from_parent(collector, name="bare")
"""


def test_each_file_has_a_name_of_its_own(repository):
    """launch_testing imports every test file by its bare name."""
    names = Counter(path.name for path in (repository / "test").rglob("test_*.py"))
    assert [name for name, count in names.items() if count > 1] == []


def test_an_item_with_no_fixtures_and_no_module_runs(tmp_path):
    """launch_testing makes such items."""
    (tmp_path / "bare_item.py").write_text(BARE_ITEM)
    command = [sys.executable, "-m", "pytest", "-p", "bare_item", __file__, "-k", "bare"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout + done.stderr


def test_the_workflow_installs_the_extras_that_the_tests_need(repository):
    needed = re.search(r"^EXTRAS := (.+)", (repository / "Makefile").read_text(), re.MULTILINE)[1].split()
    workflow = (repository / ".github/workflows/colcon.yml").read_text()
    assert set(re.search(r"robolab_ros\[(.+)\]", workflow)[1].split(",")) == set(needed) - {"ros", "lint"}
    assert "'pyarrow<22'" in workflow, "the newest PyArrow refuses NumPy 1 only when it is imported"


def test_a_robot_of_ones_own_needs_nothing_that_refuses_numpy_1(repository):
    """ROS from apt is built against NumPy 1.26."""
    listed = re.findall(r'"robots": \[(.+?)\]', (repository / "setup.py").read_text(), re.DOTALL)
    waiting = [Requirement(text) for text in ["numba", *re.findall(r'"(.+?)"', "".join(listed))]]
    assert len(waiting) > 3
    for needed in waiting:
        if needed.name == "numpy":
            assert "1.26.4" in needed.specifier
        onward = map(Requirement, requires(needed.name) or ())
        waiting += [each for each in onward if not each.marker or each.marker.evaluate({"extra": ""})]
