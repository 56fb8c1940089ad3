"""Keeps every test off the network, the user's files and the user's keys, and starts live demos."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

import harness  # noqa: F401 (it sets the environment)

os.environ.pop("ROS_DOMAIN_ID", None)


def _starts_processes(test):
    return bool({"live", "robolab"} & set(test.fixturenames)) or hasattr(test.module, "Live")


def pytest_collection_modifyitems(items):
    """Whatever starts a process of the lab is slow, and needs no mark to say so."""
    for item in items:
        # launch_testing's items are no functions, and have neither fixtures nor a module.
        if not isinstance(item, pytest.Function) or _starts_processes(item):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    os.environ["ROBOLAB_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("ros_log"))


@pytest.fixture(autouse=True)
def _short_collections(request):
    """A live graph does not wait while this process scans all that earlier tests have left in memory."""
    if hasattr(request.module, "Live") or "live" in request.fixturenames:
        gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared(repository):
    """Other people's recordings and scores, which are kept beside the checkout and not in it."""
    folder = repository.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party test data in ../shared")
    return folder


@pytest.fixture(scope="session")
def robolab():
    """Run the command to its end: `robolab("score", path, "--json").stdout`."""

    def run(*words, env=None, cwd=None, timeout_s=300):
        command = [sys.executable, "-m", "robolab_ros", *map(str, words)]
        environment = {**os.environ, **(env or {})}
        done = subprocess.run(
            command, capture_output=True, text=True, env=environment, cwd=cwd, timeout=timeout_s
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def live():
    """An empty graph for one test: `live.start("piano")`. For a whole module, use `harness.live.Live`."""
    from harness.live import Live

    with Live() as graph:
        yield graph
