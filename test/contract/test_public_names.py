"""Each package declares its public names, and docs/api.md lists them."""

import importlib
import pkgutil
import runpy
import subprocess
import sys

import robolab_ros

PACKAGES = [f"robolab_ros.{each.name}" for each in pkgutil.iter_modules(robolab_ros.__path__) if each.ispkg]


def test_the_page_is_current_and_each_name_on_it_imports(repository):
    page = runpy.run_path(str(repository / "scripts/api_page.py"))["page"]()
    assert (repository / "docs/api.md").read_text("utf-8") == page, "run `make reference`"
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            assert getattr(package, name) is not None
            assert f"[`{name}" in page.partition(f"## `{package.__name__}`")[2].partition("\n## ")[0]


def test_importing_a_package_loads_no_engine_and_no_ros():
    light = ", ".join(name for name in PACKAGES if not name.endswith("client"))
    heavy = "{'pybullet', 'numba', 'mediapipe', 'anthropic', 'rclpy'} & set(sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", f"import sys, {light}; print({heavy})"], text=True)
    assert said.strip() == "set()"
