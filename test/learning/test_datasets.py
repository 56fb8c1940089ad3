import errno
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import av
import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest

from harness.waiting import wait_until
from robolab_ros.cli.main import main
from robolab_ros.envs import TaskEnv
from robolab_ros.errors import InputError, OutputError
from robolab_ros.learning import DatasetWriter, Episode, read_episode
from robolab_ros.learning.dataset import read_dataset
from robolab_ros.robots import load_robot
from robolab_ros.tasks.features import ENVIRONMENT, STATE
from robolab_ros.tasks.motors import motors_of

NAMES = {"observation.state": ["a", "b"], "action": ["a", "b"]}
EXAMPLE = Path(__file__).parents[2] / "examples/sort_task.py"


def episode(level, frames=4, instruction="Wave."):
    made = Episode(instruction, seed=level)
    for n in range(frames):
        picture = np.full((33, 48, 3), (level, 40 * n, 0), np.uint8)
        made.add({"observation.state": np.array([level, n]), "observation.images.top": picture}, [n, -level])
    made.finish(True)
    return made


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(folder, name):
    return json.loads((folder / "meta" / name).read_text())


def test_frames_videos_and_statistics_agree(tmp_path):
    with DatasetWriter(tmp_path, NAMES, "toy") as data:
        data.add(episode(50))
        data.add(episode(200, 6, "Bow."))
    info, stats, frames = (
        read(tmp_path, "info.json"),
        read(tmp_path, "stats.json"),
        pq.read_table(tmp_path / "data"),
    )
    assert (info["total_episodes"], info["total_frames"], info["total_tasks"]) == (2, 10, 2)
    assert frames["index"].to_pylist() == list(range(10))
    assert frames["task_index"].to_pylist() == [0] * 4 + [1] * 6
    assert stats["action"]["std"] == pytest.approx(np.std(frames["action"].to_pylist(), axis=0))
    assert stats["action"]["q10"] == pytest.approx(np.quantile(frames["action"].to_pylist(), 0.1, axis=0))
    reds = np.array([50] * 4 + [200] * 6) / 255
    seen = stats["observation.images.top"]
    assert [seen[name][0][0][0] for name in ("min", "mean", "std")] == pytest.approx(
        [reds.min(), reds.mean(), reds.std()]
    )
    path = info["video_path"].format(video_key="observation.images.top", chunk_index=0, file_index=1)
    with av.open(tmp_path / path) as video:
        decoded = [(frame.time, frame.to_ndarray(format="rgb24")[5, 5, 1]) for frame in video.decode(video=0)]
    assert [time_s for time_s, _ in decoded] == pytest.approx(frames["timestamp"].to_pylist()[4:])
    assert [green for _, green in decoded] == pytest.approx(range(0, 240, 40), abs=5)


@pytest.mark.parametrize("stored", [0, 1])
@pytest.mark.parametrize(("call", "after"), [("fsync", 0), ("fsync", 4), *(("replace", n) for n in range(5))])
def test_a_failure_at_any_write_loses_one_episode_and_resumes_to_the_same_bytes(
    tmp_path, monkeypatch, stored, call, after
):
    with DatasetWriter(tmp_path / "whole", NAMES, "toy") as data:
        for level in range(stored + 1):
            data.add(episode(level))
    calls = iter([getattr(Path if call == "replace" else os, call)] * after)

    def failing(*arguments):
        if real := next(calls, None):
            return real(*arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    with DatasetWriter(tmp_path / "cut", NAMES, "toy") as data, monkeypatch.context() as patch:
        for level in range(stored):
            data.add(episode(level))
        patch.setattr(Path if call == "replace" else os, call, failing)
        lost = episode(9, 7)
        lost.engine = "mujoco"
        with pytest.raises(OutputError, match="No space"):
            data.add(lost)
    with DatasetWriter(tmp_path / "cut", NAMES, "toy", resume=True) as data:
        assert len(data) == stored
        data.add(episode(stored))
    assert files(tmp_path / "cut") == files(tmp_path / "whole")


def test_each_episodes_engine_is_recorded(tmp_path):
    for engine in ("mujoco", "pybullet", "mujoco"):
        with DatasetWriter(tmp_path, NAMES, "toy", resume=True) as data:
            (made := episode(1)).engine = engine
            data.add(made)
    assert read(tmp_path, "robolab.json") == {"version": 2, "engine": "mujoco"}
    assert pq.read_table(tmp_path / "meta/episodes")["engine"].to_pylist() == ["mujoco", "pybullet", "mujoco"]


def test_version_1_takes_no_episode_that_it_would_mislabel(tmp_path, repository):
    folder = shutil.copytree(repository / "test/contract/releases/0.2.0/lift_state", tmp_path / "old")
    made, stored = read_episode(folder, 0, load_robot("so101")), read_dataset(folder, resume=True)
    assert (made.engine, made.fps, made.seed) == ("pybullet", 10, 0)
    made.engine = "mujoco"
    data = DatasetWriter(folder, stored.names, stored.robot, resume=True)
    with data, pytest.raises(InputError, match="an engine other than pybullet"):
        data.add(made)


def test_a_real_arms_episode_is_read_in_its_own_units(tmp_path):
    """Each row is worked out from ticks, as LeRobot's motor bus does, and the first is the arm at rest."""
    cell, spans = load_robot("so101"), np.array([2684, 2366, 2206, 2320, 4095, 1400])
    ticks = np.array([[1301, 61, 2150, 1921, 2011, 28], [907, 1277, 1409, 1603, 1517, 547]])
    degrees, names = (ticks - spans / 2) * 360 / 4095, motors_of(cell).names

    def read_back(name, rows):
        made = Episode("Wave.")
        for row in np.c_[rows[:, :5], [2, 6 if name == "radians" else 40]]:
            made.add({STATE: row}, row)
        with DatasetWriter(tmp_path / name, {STATE: names, "action": names}, "so_follower") as data:
            data.add(made)
        # LeRobot's own rows have no seed.
        (path,) = (tmp_path / name / "meta/episodes").rglob("*.parquet")
        pq.write_table(pq.read_table(path).drop_columns("seed"), path)
        return np.degrees(read_episode(tmp_path / name, 0, cell).vectors["action"])[:, :5]

    assert read_back("degrees", degrees) == pytest.approx(degrees[:, :5], abs=0.1)
    assert read_back("normalized", ticks / spans * 200 - 100) == pytest.approx(degrees[:, :5], abs=0.1)
    with pytest.raises(InputError, match="export it with --robot"):
        read_back("radians", np.radians(degrees))


def test_nothing_is_overwritten_or_mixed(tmp_path):
    with DatasetWriter(tmp_path / "set", NAMES, "toy") as data:
        data.add(episode(1))
        with pytest.raises(InputError, match="another program"):
            DatasetWriter(tmp_path / "set", NAMES, "toy", resume=True)
    before = files(tmp_path)
    for folder, robot, resume, cause in (
        ("set", "toy", False, "--resume"),
        ("set", "other", True, "its robot is toy"),
        (".", "toy", True, "no data set of ours"),
    ):
        with pytest.raises(InputError, match=cause):
            DatasetWriter(tmp_path / folder, NAMES, robot, resume=resume)
    assert files(tmp_path) == before


@pytest.mark.slow
def test_a_killed_collect_leaves_no_worker_and_resumes_and_replays_exactly(tmp_path):
    task = f"{EXAMPLE}:Sort"
    command = [
        "collect",
        "--task",
        task,
        "--cameras",
        "none",
        "--seed",
        "7",
        "--out",
        str(tmp_path),
        "--episodes",
    ]
    with subprocess.Popen([sys.executable, "-m", "robolab_ros", *command, "999", "--jobs", "2"]) as first:
        try:
            wait_until(lambda: (tmp_path / "meta/info.json").exists() or first.poll(), "an episode")
            workers = psutil.Process(first.pid).children(recursive=True)
        finally:
            first.kill()
    try:
        wait_until(lambda: not any(map(is_alive, workers)), "the workers to end")
    finally:
        for worker in filter(is_alive, workers):
            worker.kill()
    assert len(workers) >= 2
    command.append(str(count := read(tmp_path, "info.json")["total_episodes"] + 1))
    for wrong in ([], ["--resume", "--fps", "10"], ["--resume", "--engine", "pybullet"]):
        assert main([*command, *wrong]) == 2
    assert main([*command, "--resume"]) == 0
    assert pq.read_table(tmp_path / "meta/episodes")["seed"].to_pylist() == list(range(7, 7 + count))
    for index in (0, count - 1):
        stored = read_episode(tmp_path, index, cell := load_robot(arms=1))
        assert (stored.fps, stored.success, stored.randomize) == (30, True, False)
        with closing(TaskEnv(task, cell, engine=stored.engine, fps=stored.fps)) as env:
            seen = [env.reset(seed=stored.seed)[0]]
            seen += [env.step(action)[0] for action in stored.vectors["action"]]
            assert env.referee.success
        # The objects' poses are not converted, so they show that the replay is exact.
        assert np.array_equal([each[ENVIRONMENT] for each in seen[:-1]], stored.vectors[ENVIRONMENT])
        assert np.allclose([each[STATE] for each in seen[:-1]], stored.vectors[STATE], 0, 1e-6)


def test_an_so101s_data_set_has_the_features_that_lerobot_records(tmp_path):
    options = "--task Reach --robot so101 --cameras front=scene:64x48 --episodes 1 --out"
    assert main(["collect", *options.split(), str(tmp_path)]) == 0
    info = read(tmp_path, "info.json")
    motors = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
    joints = {"dtype": "float32", "shape": [6], "names": [f"{name}.pos" for name in motors]}
    video = {"height": 48, "width": 64, "codec": "av1", "pix_fmt": "yuv420p", "fps": 30, "channels": 3}
    video |= {"g": 2, "crf": 30, "preset": 12, "fast_decode": 0, "video_backend": "pyav", "extra_options": {}}
    counts = ("frame_index", "episode_index", "index", "task_index")
    assert (info["robot_type"], info["fps"]) == ("so_follower", 30)
    assert info["features"] == {
        "action": joints,
        STATE: joints,
        "observation.images.front": {
            "dtype": "video",
            "shape": [48, 64, 3],
            "names": ["height", "width", "channels"],
            "info": {f"video.{key}": value for key, value in video.items()}
            | {"has_audio": False, "is_depth_map": False},
        },
        "timestamp": {"dtype": "float32", "shape": [1], "names": None},
        **{key: {"dtype": "int64", "shape": [1], "names": None} for key in counts},
    }
    with av.open(next(tmp_path.rglob("*.mp4"))) as file:
        assert file.streams.video[0].codec.canonical_name == "av1"
    first = pq.read_table(tmp_path / "data")[STATE][0].as_py()
    assert first == pytest.approx([*np.degrees(load_robot("so101").arms["right"].home), 90], abs=0.1)
    with pytest.raises(InputError, match="not those of dual_arms"):
        read_episode(tmp_path, 0, load_robot())


@pytest.mark.parametrize(
    ("cameras", "asked", "has_poses"),
    [
        ("wrist:32x24", [], False),
        ("wrist:32x24", ["--true-poses"], True),
        ("none", ["--no-true-poses"], False),
    ],
)
def test_a_data_set_has_true_poses_as_asked_and_resumes_as_it_is(tmp_path, cameras, asked, has_poses):
    command = ["collect", "--task", "Reach", "--cameras", cameras, "--out", str(tmp_path), "--episodes"]
    assert main([*command, "1", *asked]) == 0 and main([*command, "2", "--resume"]) == 0
    assert ("observation.environment_state" in read(tmp_path, "info.json")["features"]) == has_poses


def test_a_demonstration_that_drops_the_block_is_left_out(tmp_path, capsys):
    (tmp_path / "clumsy.py").write_text(
        "from robolab_ros.tasks import TASKS\n"
        "class Clumsy(TASKS['Lift']):\n"
        "    tries = 0\n"
        "    def demonstrate(self, expert):\n"
        "        yield from expert.pick('red_block')\n"
        "        self.tries += 1\n"
        "        if self.tries == 1:\n"
        "            yield from expert.release()\n"
        "            yield from expert.pick('red_block')\n"
    )
    options = ["--cameras", "none", "--episodes", "1", "--out", str(tmp_path / "set")]
    assert main(["collect", "--task", f"{tmp_path}/clumsy.py:Clumsy", *options]) == 0
    assert "dropped something: seeds 0" in capsys.readouterr().out
    assert pq.read_table(tmp_path / "set/meta/episodes")["seed"].to_pylist() == [1]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
