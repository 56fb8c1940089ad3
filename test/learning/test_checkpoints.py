"""What the lab makes of a LeRobot checkpoint's files. benchmarks/lerobot_loop.py runs real ones."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from robolab_ros.cli.main import main
from robolab_ros.errors import InputError
from robolab_ros.graph.demos import load_demo
from robolab_ros.learning import load_policy
from robolab_ros.learning.checkpoint import Checkpoint
from robolab_ros.robots import load_robot
from robolab_ros.tasks.features import IMAGES, STATE
from robolab_ros.tasks.motors import motors_of
from robolab_ros.tasks.views import View, views_of

DEGREES = np.array([[-40.3, -60.1, -30.7, 20.2, -45.9, 0], [35.2, 50.4, 70.8, 90.1, 50.3, 90]])
RADIANS = np.array([[-0.7, -1, -0.5, 0.3, -0.8, 0], [0.6, 0.9, 1.2, 1.6, 0.9, 1]])
AT_REST = np.array([[-30.2, -99.4, -94.6, 27.1, -11.1, 0.3], [11.9, 60.7, 98.4, 95.3, 3.6, 63.4]])
# In place of LeRobot: it turns the base to 20, and notes what it was shown.
STAND_IN = """
import json
def act(seen):
    noted = {key: each.tolist() if each.ndim == 1 else each.shape for key, each in seen.items()}
    with open("seen.jsonl", "a") as file:
        print(json.dumps(noted), file=file)
    return [20, *seen["observation.state"][1:]]
"""


def checkpoint(folder, ends, fps=30, cameras=(), actions=None, inputs=None, renamed=None):
    """The files that lerobot-train writes, but for the weights. `ends` are the least and greatest states."""
    stats = {"frame_index.max": [299], "timestamp.max": [299 / fps]}
    for key, (least, most) in {STATE: ends, "action": ends if actions is None else actions}.items():
        stats |= {f"{key}.min": least, f"{key}.max": most, f"{key}.mean": np.add(least, most) / 2}
    stats |= {f"{IMAGES}{name}.mean": [0.5] * 3 for name in cameras}
    index, data = {}, b""
    for name, values in stats.items():
        span = [len(data), len(data := data + np.array(values, "<f4").tobytes())]
        index[name] = {"dtype": "F32", "shape": [len(values)], "data_offsets": span}
    shapes = inputs or {STATE: [len(ends[0])]} | {IMAGES + name: [3, 48, 64] for name in cameras}
    steps = [{"config": {"rename_map": renamed or {}}}, {"config": {}, "state_file": "stats.safetensors"}]
    files = {
        "config.json": {
            "input_features": {key: {"shape": shape} for key, shape in shapes.items()},
            "output_features": {"action": {"shape": [len(stats["action.min"])]}},
        },
        "policy_preprocessor.json": {"steps": steps},
        "train_config.json": {"dataset": {"repo_id": "me/demos", "root": "demos"}},
    }
    (folder := folder / "policy").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    header = json.dumps(index).encode()
    (folder / "stats.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + data)
    return Checkpoint(folder)


def data_set(folder, ends, names, robot_type):
    (meta := folder / "demos/meta").mkdir(parents=True, exist_ok=True)
    features = {key: {"names": names} for key in (STATE, "action")}
    (meta / "info.json").write_text(json.dumps({"robot_type": robot_type, "fps": 30, "features": features}))
    (meta / "stats.json").write_text(json.dumps({"action": {"mean": ends.mean(axis=0).tolist()}}))


@pytest.fixture(scope="module")
def so101():
    return load_robot("so101")


@pytest.mark.parametrize(
    ("ends", "fps", "units"),
    [(RADIANS, 10, "radians"), (DEGREES, 25, "degrees"), (AT_REST, 30, "normalized")],
)
def test_the_rate_and_the_units_follow_from_the_statistics(tmp_path, so101, ends, fps, units):
    found = checkpoint(tmp_path, ends, fps)
    assert (found.rate(), found.rate(fps), found.motors(so101).units) == (fps, fps, units)
    with pytest.raises(InputError, match=f"learnt at {fps} frames a second, not 50"):
        found.rate(50)


@pytest.mark.parametrize("seed", range(20))
def test_a_real_arms_ticks_tell_degrees_from_the_normalised_range(tmp_path, so101, seed):
    """Both are worked out as LeRobot's motor bus does, for any calibration and any part of the range."""
    random = np.random.default_rng(seed)
    spans = np.array([*(np.array([2680, 2270, 2200, 2270]) + random.integers(-100, 100, 4)), 4095, 1400])
    ticks = np.sort(random.integers(0.1 * spans, 0.9 * spans, (2, 6)), axis=0)
    for units, ends in (
        ("degrees", (ticks - spans / 2) * 360 / 4095),
        ("normalized", ticks / spans * 200 - 100),
    ):
        ends[:, 5] = 2, 60
        assert checkpoint(tmp_path, ends).motors(so101).units == units


@pytest.mark.parametrize(
    ("files", "units", "cause"),
    [
        ({"ends": np.tile(DEGREES, 2)}, None, "is 12 numbers, and this robot's is 6"),
        ({"ends": DEGREES + np.eye(6)[1] * 120}, None, "shoulder_lift.pos from 59.9 to 170"),
        ({"ends": 2048 + 10 * DEGREES}, None, "another robot or calibration"),
        ({"ends": DEGREES}, "radians", "shoulder_pan from -40.3 to 35.2"),
        ({"ends": RADIANS}, "degrees", "look like radians"),
        ({"ends": DEGREES, "actions": DEGREES / 50}, None, "not joint positions"),
        ({"ends": DEGREES, "inputs": {"observation.effort": [6]}}, None, "needs observation.effort"),
    ],
)
def test_one_that_does_not_fit_is_refused_with_the_reason(tmp_path, so101, files, units, cause):
    with pytest.raises(InputError, match=cause):
        checkpoint(tmp_path, **files).motors(so101, units)


def test_the_names_are_checked_if_the_training_data_is_here(tmp_path, so101):
    names = motors_of(so101).names
    for given, kind, cause in (
        (names[::-1], "so_follower", "is gripper.pos, "),
        (names, "koch_follower", "koch"),
    ):
        data_set(tmp_path, DEGREES, given, kind)
        with pytest.raises(InputError, match=cause):
            checkpoint(tmp_path, DEGREES).motors(so101)
        assert checkpoint(tmp_path, DEGREES).motors(so101, "degrees").units == "degrees"
    assert checkpoint(tmp_path, RADIANS).motors(so101).units == "radians", "other data has taken the folder"
    data_set(tmp_path, DEGREES, names, "so101_follower")
    assert checkpoint(tmp_path, DEGREES).motors(so101).units == "normalized"


def test_a_pretrained_models_spare_inputs_are_left_out(tmp_path, so101):
    inputs = {STATE: [32]} | {f"{IMAGES}camera{number}": [3, 256, 256] for number in (1, 2, 3)}
    found = checkpoint(tmp_path, DEGREES, 30, ["top"], None, inputs, {f"{IMAGES}top": f"{IMAGES}camera1"})
    assert found.views([]) == [View("top", "top", (256, 256))] and found.motors(so101).units == "degrees"


def test_damaged_files_and_a_missing_robot_are_named(tmp_path):
    folder = checkpoint(tmp_path, DEGREES).folder
    with pytest.raises(InputError, match="give `cell`"):
        load_policy(str(folder))
    (folder / "stats.safetensors").write_bytes(b"version https://git-lfs")
    with pytest.raises(InputError, match="is damaged"):
        load_policy(str(folder))


@pytest.mark.parametrize(("ends", "home"), [(DEGREES, 88.5), (AT_REST, 88.5 / 1.02)])
def test_it_is_evaluated_in_its_own_units_with_its_own_cameras(tmp_path, monkeypatch, capsys, ends, home):
    monkeypatch.chdir(tmp_path)
    checkpoint(tmp_path, ends, cameras=["front"])
    Path("stand_in.py").write_text(STAND_IN)
    Path("python").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -P "$3" "$4" "$5" callable stand_in.py:act ""\n'
    )
    Path("python").chmod(0o755)
    options = "--task Reach --robot so101 --policy policy --lerobot-python ./python --episodes 1"
    command = ["evaluate", *options.split()]
    assert main(command) == 2 and "--cameras front=scene" in capsys.readouterr().err
    assert main([*command, "--cameras", "front=scene", "--time-limit", "0.5"]) == 0
    assert "at 30 frames a second" in capsys.readouterr().out
    seen = [json.loads(line) for line in Path("seen.jsonl").read_text().splitlines()]
    assert len(seen) == 15 and seen[0].keys() == {STATE, f"{IMAGES}front"}
    assert seen[0][f"{IMAGES}front"] == [48, 64, 3]
    assert (seen[0][STATE][3], seen[-1][STATE][0]) == pytest.approx((home, 20), abs=0.2)


def test_the_live_demo_takes_its_rate_and_cameras_and_refuses_before_it_starts(tmp_path):
    folder = checkpoint(tmp_path, DEGREES, 25, ["wrist"]).folder
    given = {"task": "Lift", "robot": "so101", "policy": str(folder), "cameras": "scene"}
    nodes = load_demo("teleop").processes(given)
    assert (nodes["physics_sim"]["fps"], nodes["policy"]["fps"]) == (25, 25)
    assert nodes["policy"]["cameras"] == "wrist:64x48,scene"
    assert load_demo("teleop").processes(given | {"policy": "mine.py:act"})["policy"]["fps"] == 10
    with pytest.raises(InputError, match="another --robot"):
        load_demo("teleop").processes(given | {"robot": ""})


@pytest.mark.parametrize("text", ["a=b=c", "front:640", "=scene", "top,top=scene"])
def test_a_malformed_camera_is_refused(text):
    with pytest.raises(InputError, match="camera"):
        views_of(text)
