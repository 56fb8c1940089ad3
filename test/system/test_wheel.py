"""A wheel, installed elsewhere, runs live nodes, with its page and its sampled sound."""

import os
import shutil
import subprocess
import sys
import urllib.request

import numpy as np
import pytest
import soundfile

from harness.live import Live

SOURCES = ("robolab_ros", "config", "fixtures", "launch", "resource", "urdf", "web")
FILES = ("setup.py", "setup.cfg", "pyproject.toml", "package.xml", "LICENSE", "NOTICE")
BUILT = shutil.ignore_patterns("web_dist", "node_modules", "test-results", "__pycache__")


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in found if not BUILT(folder, path.parts))


def copy_sources(repository, folder):
    source = folder / "source"
    for name in SOURCES:
        shutil.copytree(repository / name, source / name, ignore=BUILT)
    for name in FILES:
        shutil.copy(repository / name, source)
    (source / "web/node_modules").symlink_to(repository / "web/node_modules")
    return source


def install(repository, folder):
    """Build a wheel from a copy of the sources, and unpack it."""
    source, site = copy_sources(repository, folder), folder / "site"
    options = "--no-deps", "--no-compile", "--target", site
    done = subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, source], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    shutil.rmtree(source)
    return site


def test_the_installed_package_has_its_files_and_replays_with_its_page_and_sound(repository, tmp_path):
    if not (repository / "web/node_modules").is_dir():
        pytest.skip("needs the page's packages: run `make setup`")
    site = install(repository, tmp_path / "dossier à part")
    for folder in ("config", "fixtures", "launch", "urdf"):
        assert files_in(site / "robolab_ros/share" / folder) == files_in(repository / folder)
    assert {*files_in(repository / "robolab_ros")} - {*files_in(site / "robolab_ros")} == set()
    with Live(env={"PYTHONPATH": str(site)}) as graph:
        where = [sys.executable, "-c", "import robolab_ros.paths as p; print(p.page_dir(), p.config_dir())"]
        assert graph.spawn(*where).wait() == 0 and graph.output.count(str(site)) == 2
        bag = repository / "test/contract/releases/0.1.0/piano"
        options = bag, "--once", "--rate", 4, "--mute", "--wav", tmp_path / "out.wav"
        graph.start("replay", *options, wait=False, robolab=[sys.executable, site / "bin/robolab"])
        graph.until(lambda: "The page is at" in graph.output, "the bridge")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"<script" in direct.open(f"http://127.0.0.1:{graph.port}/").read()
        assert graph.wait_exit() == 0 and "synthesised" not in graph.output
    assert np.abs(soundfile.read(tmp_path / "out.wav")[0]).max() > 0.05


def test_without_node_the_build_says_what_it_leaves_out_and_the_rest_works(repository, tmp_path, robolab):
    pytest.importorskip("setuptools")
    build = [sys.executable, "setup.py", "-q", "build_py", "--build-lib", tmp_path / "site"]
    source, environment = copy_sources(repository, tmp_path), {**os.environ, "PATH": str(tmp_path)}
    built = subprocess.run(build, cwd=source, env=environment, capture_output=True, text=True, check=True)
    assert "the 3D page and the piano samples are left out" in built.stderr
    done = robolab("play", "--wav", "out.wav", env={"ROBOLAB_WEB_DIR": str(tmp_path / "site")}, cwd=tmp_path)
    assert done.returncode == 0 and "synthesised" in done.stdout + done.stderr
