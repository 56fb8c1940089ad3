"""The committed URDF files are what the models generate, and ROS's own parser accepts them."""

import shutil
import subprocess

import pytest

from robolab_ros.models.catalogue import catalogue
from robolab_ros.paths import urdf_dir

MODELS = catalogue()


def test_every_committed_file_is_generated():
    assert sorted(path.name for path in urdf_dir().iterdir()) == sorted(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_the_file_is_current(name):
    is_current = (urdf_dir() / name).read_text(encoding="utf-8") == MODELS[name].to_urdf()
    assert is_current, f"urdf/{name} is out of date: run `make urdf`"


@pytest.mark.skipif(not shutil.which("check_urdf"), reason="needs check_urdf, from liburdfdom-tools")
@pytest.mark.parametrize("name", MODELS)
def test_urdfdom_reads_every_link(name):
    done = subprocess.run(["check_urdf", urdf_dir() / name], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("child(") - done.stdout.count("child(ren)") == len(MODELS[name].links) - 1
