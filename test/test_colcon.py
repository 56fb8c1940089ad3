"""What `colcon test` needs of the tests, checked without ROS's own tools, which pip lacks."""

import subprocess
import sys
from collections import Counter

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
