"""A wheel, installed elsewhere, runs the live piano with its page and its sampled sound."""

import json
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


def install(repository, folder, environment=None):
    """Build a wheel from a copy of the sources, and unpack it. Returns the folder, and what pip said."""
    source, site = folder / "source", folder / "site"
    for name in SOURCES:
        shutil.copytree(repository / name, source / name, ignore=BUILT)
    for name in FILES:
        shutil.copy(repository / name, source)
    (source / "web/node_modules").symlink_to(repository / "web/node_modules")
    command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--verbose",
        "--no-deps",
        "--no-compile",
        "--target",
        site,
    ]
    done = subprocess.run([*command, source], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    shutil.rmtree(source)
    return site, done.stdout + done.stderr


def test_the_installed_piano_plays_and_serves_its_page(repository, tmp_path):
    if not (repository / "web/node_modules").is_dir():
        pytest.skip("needs the page's packages: run `make setup`")
    site, _ = install(repository, tmp_path / "dossier à part")
    with Live(env={"PYTHONPATH": str(site)}) as graph:
        where = [sys.executable, "-c", "import robolab_ros.paths as p; print(p.page_dir(), p.config_dir())"]
        assert graph.spawn(*where).wait() == 0 and graph.output.count(str(site)) == 2
        outputs = ("--wav", tmp_path / "out.wav", "--report", tmp_path / "report.json")
        graph.start("piano", "--mute", "--once", *outputs, robolab=[sys.executable, site / "bin/robolab"])
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"<script" in direct.open(f"http://127.0.0.1:{graph.port}/").read()
        assert graph.wait_exit() == 0
        assert "synthesised" not in graph.output
    assert json.loads((tmp_path / "report.json").read_text())["notes"]["played"] == 13
    assert np.abs(soundfile.read(tmp_path / "out.wav")[0]).max() > 0.05


def test_without_node_the_build_says_what_it_leaves_out_and_the_rest_works(repository, tmp_path, robolab):
    site, said = install(repository, tmp_path, {**os.environ, "PATH": str(tmp_path)})
    assert "the 3D page and the piano samples are left out" in said
    done = robolab("play", "--wav", "out.wav", env={"PYTHONPATH": str(site)}, cwd=tmp_path)
    assert done.returncode == 0 and "synthesised" in done.stdout + done.stderr
