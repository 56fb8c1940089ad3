"""Episodes in a live world, their recording, and the data set and the grades that are made from it."""

import json
from contextlib import closing

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from harness.live import Live
from robolab_ros.bags.format import Recorded
from robolab_ros.bags.writer import BagWriter
from robolab_ros.cli.main import main
from robolab_ros.envs import TaskEnv
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import common
from robolab_ros.graph import learning_topics as learning
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.graph.specs import Topic
from robolab_ros.graph.transforms import Transforms
from robolab_ros.learning import read_episode
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.world import World
from robolab_ros.robots import arm_models, load_robot
from robolab_ros.tasks import TASKS, Expert, Features, Snapshot
from robolab_ros.tasks.episodes import EpisodeEvent, EpisodeFrame, Episodes

WORLD = """version: 1
cameras:
  top: {position_m: [-0.3, 0.1, 1.5], look_at_m: [-0.1, 0.1, 0.8], width: 200, height: 160}
"""


def nudge(world):
    goal = np.array([world.cell.home_positions]) - 0.02
    world.feed(Trajectory(tuple(world.cell.limits), np.array([world.time_s + 0.05]), goal))


def test_a_frames_snapshot_knows_the_robot_and_what_is_fixed():
    """The live expert plans from it."""
    task = TASKS["Drawer"](load_robot("so101"))
    episodes = Episodes(World(task.cell, task.spec, seed=1), type(task), lambda event: None)
    episodes.start()
    with closing(episodes.world) as world:
        told, measured = episodes.advance(0)[0].snapshot(task), Snapshot.of(world)
    assert told.cell is task.cell and told.fixed == measured.fixed != set()
    assert told.specs.keys() == measured.specs.keys() and told.joints == pytest.approx(measured.joints)


def test_episodes_take_turns_and_start_as_the_environment_does():
    events = []
    episodes = Episodes(World(builtin_cell(1), seed=4), None, events.append)
    for request in (episodes.keep, episodes.redo, episodes.drop):
        with pytest.raises(RefusedError, match="no episode is running"):
            request()
    with pytest.raises(RefusedError, match="no task 'Handover'"):
        episodes.choose("Handover")
    episodes.choose("Stack")
    assert episodes.advance(7) == []
    episodes.start()
    for request, cause in ((episodes.start, "is running"), (episodes.keep, "no arm has moved")):
        with pytest.raises(RefusedError, match=cause):
            request()
    frames = [frame for steps in (3, 30, 11) for frame in episodes.advance(steps)]
    assert [frame.time_s for frame in frames] == pytest.approx(
        0.035 + np.array([0, 7, 13, 20, 27, 33, 40]) / 200
    )
    with closing(TaskEnv("Stack", engine="pybullet")) as env:
        assert all(
            (values == frames[0].observation[key]).all() for key, values in env.reset(seed=4)[0].items()
        )
    episodes.redo()
    episodes.advance(25)
    with pytest.raises(RefusedError, match="no arm has moved"):
        episodes.keep()
    nudge(episodes.world)
    episodes.advance(25)
    assert "as a failure" in episodes.keep()
    episodes.start()
    episodes.world.close()
    verdicts = ["running", "dropped", "running", "kept", "running"]
    assert [(each.seed, each.verdict) for each in events] == list(zip([4, 4, 4, 4, 5], verdicts, strict=True))
    assert (episodes.status(False).kept, episodes.status(False).kept_successes) == (1, 0)


def test_the_table_comes_back_as_it_was_left_and_a_reset_keeps_only_a_success():
    events = []
    with World(builtin_cell(1)) as table:
        table.set_pose("red_block", moved_m := (-0.2, 0.3, 0.9))
        episodes = Episodes(table, None, events.append, fps=10)
        episodes.choose("Reach")
        episodes.start()
        episodes.advance(20)
        assert "dropped" in episodes.restart()
        world, task = episodes.world, episodes.task
        expert = Expert(task, arm_models(task.cell), lambda: Snapshot.of(world))
        while not episodes.status(False).success:
            world.feed(Features(task).goal(expert(), world.time_s))
            episodes.advance(20)
        assert "kept" in episodes.restart() and episodes.world is not table
        now_s = episodes.world.time_s
        episodes.drop()
        assert [each.verdict for each in events[1::2]] == ["dropped", "kept", "dropped"]
        assert episodes.world is table and table.time_s == now_s
        assert table.pose("red_block")[0] == pytest.approx(moved_m)


def test_seeds_do_not_repeat_after_a_restart():
    with World(builtin_cell(1), seed=4) as world:
        assert [Episodes(world, None, print, restarts).next_seed for restarts in range(3)] == [
            4,
            10004,
            20004,
        ]


@pytest.fixture(scope="module")
def lifted():
    """What the demo publishes while the expert lifts the block and the episode is kept."""
    sent = []
    episodes = Episodes(World(builtin_cell(1)), TASKS["Lift"], sent.append, fps=10)
    episodes.start()
    world, task = episodes.world, TASKS["Lift"](episodes.world.cell)
    expert = Expert(task, arm_models(task.cell), lambda: Snapshot.of(world))
    while not episodes.status(False).success:
        world.feed(Features(task).goal(expert(), world.time_s))
        sent += episodes.advance(20)
    episodes.keep()
    world.close()
    return sent


def exported(folder, sent, *options):
    """Records them a tenth of a second apart. None stands for one that the recorder missed."""
    bag = BagWriter(folder / "bag", "teleop")
    topics = {EpisodeEvent: learning.EPISODE_EVENTS, EpisodeFrame: learning.EPISODE_FRAMES}
    for topic in topics.values():
        bag.add_topic(f"/{topic.name}", topic.type, "string data", topic.qos)
    for number, each in enumerate(sent, 1):
        if topic := topics.get(type(each)):
            data = serialize_message(String(data=topic.document.encode(each)))
            bag.write(Recorded(f"/{topic.name}", data, number * 10**8, number * 10**8))
    bag.close()
    status = main(
        ["export", str(folder / "bag"), "--out", str(folder / "data"), "--cameras", "none", *options]
    )
    return [] if status else pq.read_table(folder / "data/meta/episodes").to_pylist()


def as_released(event):
    return event.model_copy(update={"frames": None, "grade": None, "motors": None})


@pytest.mark.parametrize(
    ("cut", "labels", "told"),
    [
        (lambda sent: sent, [True], ""),
        (lambda sent: [*sent[:-1], as_released(sent[-1])], [True], ""),
        (lambda sent: sent[:-1], [True], "was never ended, and is kept as a success"),
        (lambda sent: sent[:12], [], "was neither kept nor done"),
        (lambda sent: [*sent[:12], sent[-1]], [], "is missing frames"),
        (lambda sent: [*sent[:12], *[None] * 15, as_released(sent[-1])], [], "is missing frames"),
        (lambda sent: [sent[0], *sent[6:-1], as_released(sent[-1])], [], "is missing frames"),
        (lambda sent: [*sent[:9], *sent[10:]], [], "is missing frames"),
        (lambda sent: [sent[0], sent[-1]], [], "is missing frames"),
    ],
)
def test_only_whole_episodes_are_exported_and_the_rest_are_named(tmp_path, capsys, lifted, cut, labels, told):
    assert [row["success"] for row in exported(tmp_path, cut(lifted))] == labels
    assert told in capsys.readouterr().err


def test_an_export_at_another_rate_passes_through_the_recorded_frames(tmp_path, lifted):
    tables = []
    for fps in ("10", "30"):
        exported(tmp_path / fps, lifted, "--fps", fps, "--cameras", "wrist")
        tables.append(pq.read_table(tmp_path / fps / "data/data").to_pydict())
    slow, fast = tables
    assert (
        fast["observation.state"][::3] == slow["observation.state"] and fast["action"][2::3] == slow["action"]
    )
    assert np.allclose(fast["action"][3], np.average(slow["action"][:2], 0, [2, 1]), atol=1e-4)
    assert "observation.environment_state" not in fast


def test_an_export_has_the_table_that_the_demo_had_unless_its_photograph_is_lost(tmp_path, capsys, lifted):
    Image.new("RGB", (8, 8), "blue").save(photograph := tmp_path / "table.png")
    events, spec = [], WorldSpec(table={"image": photograph})
    episodes = Episodes(World(builtin_cell(1), spec), TASKS["Lift"], events.append)
    episodes.start()
    episodes.world.close()
    sent = [each.model_copy(update={"scenery": events[0].scenery}) for each in lifted]

    def blueness(name, *options):
        exported(tmp_path / name, sent, "--fps", "10", "--cameras", "top:32x24", *options)
        with av.open(str(next((tmp_path / name).rglob("*.mp4")))) as video:
            red, _, blue = np.median(next(video.decode()).to_ndarray(format="rgb24"), axis=(0, 1))
        return blue - red

    assert 100 < blueness("usual") != blueness("varied", "--randomize") > 100
    photograph.unlink()
    assert blueness("lost") < 0 and "table.png is missing" in capsys.readouterr().err


def test_a_mistake_in_a_task_drops_the_episode_and_the_world_goes_on():
    class Typo(TASKS["Lift"]):
        def is_done(self, now, before):
            return now.is_on("red_blok", "tray")

    episodes = Episodes(World(builtin_cell(1)), Typo, lambda event: None)
    episodes.start()
    with pytest.raises(RobolabError, match="is_done: KeyError: 'red_blok'"):
        episodes.advance(2)
    assert not episodes.running and episodes.advance(2) == []
    episodes.world.close()


def assert_the_block_is_where_camera_info_projects_it(live):
    image, depth, segments = (
        live.wait_for(Topic(f"cameras/top/{end}", "sensor_msgs/msg/Image", ""))
        for end in ("image_raw", "depth", "segmentation")
    )
    lens = live.wait_for(Topic("cameras/top/camera_info", "sensor_msgs/msg/CameraInfo", ""))
    frames = Transforms(live.wait_for(common.ROBOT_DESCRIPTION).data)
    at = frames.poses([], [])[frames.pairs.index(("world", image.header.frame_id))]
    (block,) = scene_from_markers(
        live.wait_for(common.SCENE, lambda scene: len(scene_from_markers(scene)) == 1)
    )
    top_m = np.add(block.position_m, (0, 0, block.size_m[2] / 2))
    point_m = (top_m - at[:3]) @ Pose(at[:3], at[3:]).rotation
    u, v, _ = np.reshape(lens.k, (3, 3)) @ point_m / point_m[2]
    rgb = np.reshape(image.data, (lens.height, lens.width, 3))
    rows, columns = np.nonzero(rgb[..., 0] > 3.0 * rgb[..., 1])
    assert (columns.mean(), rows.mean()) == pytest.approx((u, v), abs=2)
    depth_m = np.frombuffer(depth.data, np.float32).reshape(lens.height, lens.width)
    assert depth_m[round(v), round(u)] == pytest.approx(point_m[2], abs=0.003)
    label = np.frombuffer(segments.data, np.uint16).reshape(depth_m.shape)[round(v), round(u)]
    assert live.wait_for(learning.CAMERA_LABELS)["names"][label] == "red_block"


def test_a_live_episode_is_graded_exported_and_replayed(tmp_path):
    (tmp_path / "world.yaml").write_text(WORLD)
    bag, data = tmp_path / "bag", tmp_path / "data"
    options = ("--arms", 1, "--task", "Lift", "--policy", "expert", "--seed", 3, "--record", bag)
    with Live() as live:
        live.start(
            "teleop", *options, "--world", tmp_path / "world.yaml", "--without", "bridge,hand_tracker,teleop"
        )
        live.wait_for(learning.EPISODE_STATUS, lambda status: status["success"])
        assert "as a success" in live.call(learning.KEEP).message
        live.publish(learning.CHOOSE_TASK, String(data="Reach"))
        status = live.wait_for(learning.EPISODE_STATUS, lambda status: status["task"] == "Reach")
        assert (status["kept"], status["kept_successes"], status["recorded"]) == (1, 1, True)
        assert live.call(learning.START).success
        live.let_pass(0.5)
        assert_the_block_is_where_camera_info_projects_it(live)
        assert live.call(learning.DROP).success and not live.call(learning.KEEP).success
        live.wait_rejoined("physics_sim", live.kill("physics_sim"))
        assert not live.call(learning.KEEP).success and "seed is 10003" in live.call(learning.START).message
        assert live.stop() == 0
    assert main(["analyze", str(bag), "--report", str(tmp_path / "report.json")]) == 0
    graded = json.loads((tmp_path / "report.json").read_text())["episodes"]
    assert [
        [each[key] for key in ("task", "seed", "verdict", "success", "drops")] for each in graded[:2]
    ] == [
        ["Lift", 3, "kept", True, 0],
        ["Reach", 4, "dropped", False, 0],
    ]
    command = ["export", str(bag), "--out", str(data), "--cameras", "top"]
    assert [main(command), main(command), main([*command, "--resume"])] == [0, 2, 0]
    (row,) = pq.read_table(data / "meta/episodes").to_pylist()
    assert row["success"] and (data / "videos/observation.images.top").is_dir()
    stored = read_episode(data, 0, builtin_cell(1))
    with closing(TaskEnv(stored.task, engine=stored.engine, fps=stored.fps)) as env:
        env.reset(seed=stored.seed)
        rewards = [env.step(action)[1] for action in stored.vectors["action"]]
    assert (stored.fps, rewards[-1]) == (30, 1)
