"""Bags that this lab did not record, as data sets."""

import io
import json

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from robolab_ros.cli.main import main

STORE = get_typestore(Stores.ROS2_JAZZY)
ORANGE, NOTHING = (240, 120, 20), np.zeros(0)


def message(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


HEADER = message("std_msgs/Header", message("builtin_interfaces/Time", 0, 0), "")


def joints(**at):
    return message(
        "sensor_msgs/JointState", HEADER, list(at), np.array([*at.values()], float), NOTHING, NOTHING
    )


def picture(encoding):
    rgb = np.full((16, 18, 3), ORANGE, np.uint8)
    if encoding in ("jpeg", "png"):
        Image.fromarray(rgb).save(file := io.BytesIO(), encoding)
        return message(
            "sensor_msgs/CompressedImage", HEADER, encoding, np.frombuffer(file.getvalue(), np.uint8)
        )
    rows = {
        "bgr8": rgb[..., ::-1].reshape(16, -1),
        "yuv422": np.tile(np.uint8([68, 140, 188, 140]), (16, 9)),
        "bayer_rggb8": np.tile(np.uint8([[240, 120], [120, 20]]), (8, 9)),
    }.get(encoding, rgb.reshape(16, -1))
    padded = np.pad(rows, ((0, 0), (0, 5)))
    return message("sensor_msgs/Image", HEADER, 16, 18, encoding, 0, padded.shape[1], padded.ravel())


def record(path, encoding="bgr8", start_s=100):
    """A second of a joint at 50 Hz, a gripper that another node reports, a leader arm and a late camera."""
    timed = [(n / 50, "/arm/joints", joints(elbow=n / 50)) for n in range(51)]
    timed += [(0.01 + n / 10, "/arm/joints", joints(jaw=7)) for n in range(10)]
    timed += [(0.15 + n / 10, "/cam/color", picture(encoding)) for n in range(9)]
    timed += [(0.45, "/leader", joints(elbow=5)), (0.15, "/cam/depth", picture("16UC1"))]
    second = message("builtin_interfaces/Duration", 1, 0)
    point = message(
        "trajectory_msgs/JointTrajectoryPoint", np.array([17.0]), NOTHING, NOTHING, NOTHING, second
    )
    timed.append((0.3, "/goal", message("trajectory_msgs/JointTrajectory", HEADER, ["jaw"], [point])))
    return written(path, timed, start_s)


def written(path, timed, start_s=100):
    with Writer(path, version=9) as writer:
        kinds = {topic: each.__msgtype__ for _, topic, each in timed}
        connections = {
            topic: writer.add_connection(topic, kind, typestore=STORE) for topic, kind in kinds.items()
        }
        for time_s, topic, each in sorted(timed, key=lambda row: row[0]):
            writer.write(
                connections[topic], round((start_s + time_s) * 1e9), STORE.serialize_cdr(each, kinds[topic])
            )
    return str(path)


def export(folder, *words):
    return main(["export", "--fps", "10", *words, "--out", str(folder / "data"), "--joints", "arm/joints"])


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (["--action", "/leader"], [[0.3], [0.4], [5], [5]]),
        (["--action", "/goal"], [[7], [8], [9], [10]]),
        (["--action", "/goal", "--action", "/leader"], [[0.3, 7], [0.4, 8], [5, 9], [5, 10]]),
        ([], [[0.3, 7], [0.4, 7], [0.5, 7], [0.6, 7]]),
    ],
)
def test_an_action_is_what_was_commanded_after_its_observation(tmp_path, action, expected):
    assert export(tmp_path, record(tmp_path / "bag"), *action) == 0
    frames = pq.read_table(tmp_path / "data/data").to_pydict()
    assert np.array(frames["observation.state"][:4]) == pytest.approx(
        np.array([(n / 10, 7) for n in range(2, 6)])
    )
    assert np.reshape(frames["action"][:4], (4, -1)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("encoding", ["rgb8", "bgr8", "yuv422", "bayer_rggb8", "jpeg", "png"])
def test_pictures_keep_their_colours(tmp_path, encoding):
    assert export(tmp_path, record(tmp_path / "bag", encoding), "--image", "front=/cam/color") == 0
    with av.open(tmp_path / "data/videos/observation.images.front/chunk-000/file-000.mp4") as video:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])
    assert frames.shape == (7, 16, 18, 3) and np.abs(frames - np.array(ORANGE)).max() < 16


def test_a_resumed_export_adds_only_what_is_new_in_any_order(tmp_path):
    first, second = record(tmp_path / "first"), record(tmp_path / "second", start_s=200)
    assert export(tmp_path, first) == 0
    assert export(tmp_path, second) == 2
    assert export(tmp_path, second, first, second, "--resume") == 0
    assert pq.read_table(tmp_path / "data/meta/episodes")["tasks"].to_pylist() == [["first"], ["second"]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--action", "/leeder"], "did you mean '/leader'"),
        (["--image", "/cam/depth"], "16UC1"),
        (["--image", "/leader"], "no topic /leader of type"),
        (["--action", "/leader", "--action", "jaw,elbow=/arm/joints"], "columns"),
        (["--joints", "/leader"], "a joint of the same name, elbow"),
        (["--fps", "1"], "do not overlap"),
    ],
)
def test_a_wrong_topic_is_named_and_nothing_is_written(tmp_path, capsys, words, cause):
    assert export(tmp_path, record(tmp_path / "bag"), *words) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "data").exists()


def stream(topic, make, times_s):
    return [(time_s, topic, make(time_s)) for time_s in times_s]


def stored(folder):
    features = json.loads((folder / "data/meta/info.json").read_text())["features"]
    return pq.read_table(folder / "data/data").to_pydict(), features["action"]["names"]


ALWAYS = [n / 10 for n in range(50)]
PAUSED = ALWAYS[:10] + ALWAYS[40:]


@pytest.mark.parametrize(
    ("pan", "elbow", "camera", "told", "episodes"),
    [
        (ALWAYS, ALWAYS, ALWAYS[:10], "/cam is silent from 0.9 to 4.9 s", 1),
        (ALWAYS, ALWAYS, PAUSED, "/cam is silent from 0.9 to 4.0 s", 2),
        (PAUSED, PAUSED, ALWAYS, "/arm/joints is silent from 0.9 to 4.0 s", 2),
        (ALWAYS, PAUSED, ALWAYS, "elbow on /arm/joints is silent from 0.9 to 4.0 s", 2),
    ],
)
def test_no_frame_is_written_while_a_sensor_has_stopped(tmp_path, capsys, pan, elbow, camera, told, episodes):
    timed = stream("/arm/joints", lambda time_s: joints(pan=time_s), pan)
    timed += stream("/arm/joints", lambda time_s: joints(elbow=time_s), elbow)
    bag = written(tmp_path / "bag", timed + stream("/cam", lambda _: picture("rgb8"), camera))
    for again in ([], ["--resume"]):
        assert export(tmp_path, bag, *again) == 0 and told in capsys.readouterr().err
    frames, _ = stored(tmp_path)
    assert frames["episode_index"][-1] == episodes - 1
    for state, action in zip(frames["observation.state"], frames["action"], strict=True):
        assert np.subtract(action, state) == pytest.approx(0.1, abs=1e-5) and not 0.95 < state[0] < 3.95
    assert main(["analyze", bag]) == 0 and told in capsys.readouterr().out


def test_joints_are_matched_by_name_and_one_with_no_action_is_named(tmp_path, capsys):
    bags = []
    for number, at in enumerate([{"pan": 1, "elbow": 2, "grip": 3}, {"grip": 3, "elbow": 2, "pan": 1}] * 2):
        timed = stream("/arm/joints", lambda _, at=at: joints(**at), ALWAYS[:4])
        timed += stream("/goal", lambda _: joints(elbow=20, pan=10), ALWAYS[:4])
        bags.append(written(tmp_path / f"bag{number}", timed))
    assert export(tmp_path, *bags[:2], "--action", "/goal") == 0
    assert "no --action commands grip" in capsys.readouterr().err
    assert export(tmp_path, bags[3], "--action", "/goal", "--resume") == 0
    frames, names = stored(tmp_path)
    assert frames["observation.state"] == [[1, 2, 3]] * 6 and frames["action"] == [[10, 20]] * 6
    assert names == ["pan.pos", "elbow.pos"]


def test_with_its_robot_a_bag_gets_lerobots_names_and_units(tmp_path, capsys):
    arm = dict.fromkeys(["wrist_roll", "wrist_flex", "elbow_flex", "shoulder_lift"], 0.0)
    timed = stream("/arm/joints", lambda _: joints(gripper=np.radians(45), shoulder_pan=1, **arm), ALWAYS[:4])
    bag = written(tmp_path / "bag", timed + stream("/goal", lambda _: joints(wrist_roll=-1), ALWAYS[:4]))
    assert export(tmp_path, bag, "--robot", "so101", "--arms", "2") == 2
    assert "has the robot's left_shoulder_pan" in capsys.readouterr().err
    assert export(tmp_path, bag, "--robot", "so101", "--action", "/goal") == 0
    frames, names = stored(tmp_path)
    assert (names[0], names[-1]) == ("shoulder_pan.pos", "gripper.pos")
    assert frames["action"][0] == pytest.approx([57.296, 0, 0, 0, -57.296, 50], abs=1e-3)


def test_columns_with_no_names_must_be_named(tmp_path, capsys):
    layout = message("std_msgs/MultiArrayLayout", [], 0)
    numbers = message("std_msgs/Float64MultiArray", layout, np.array([10.0, 20.0]))
    timed = stream("/arm/joints", lambda _: joints(elbow=2, pan=1), ALWAYS[:4])
    bag = written(tmp_path / "bag", timed + stream("/commands", lambda _: numbers, ALWAYS[:4]))
    for given in ("/commands", "pan=/commands"):
        assert export(tmp_path, bag, "--action", given) == 2
        assert "--action JOINT,JOINT,...=/commands" in capsys.readouterr().err
    assert export(tmp_path, bag, "--action", "pan,elbow=/commands") == 0
    frames, names = stored(tmp_path)
    assert (names, frames["action"][0]) == (["elbow.pos", "pan.pos"], [20, 10])
