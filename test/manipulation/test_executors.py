"""The expert and pick_and_place, on the arms and the mishaps that once made them drop things."""

import numpy as np
import pytest
from numpy.random import default_rng
from scipy.spatial.distance import cdist

from harness import urdfs
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import Snapshot
from robolab_ros.manipulation.goals import In
from robolab_ros.models import ObjectSpec
from robolab_ros.motion import Pose
from robolab_ros.robots import arm_models, load_robot
from robolab_ros.tasks import TASKS, Expert
from robolab_ros.teleop import Station, pick_and_place

pytest.importorskip("mujoco")
envs = pytest.importorskip("robolab_ros.envs")


def demonstrated(task, seed=1, **options):
    with envs.TaskEnv(task, **options) as env:
        env.reset(seed=seed)
        expert = env.expert()
        for _ in range(round(env.task.time_limit_s * env.fps)):
            if env.step(expert())[2]:
                break
        return env.referee.grade(), expert.failure, env.snapshot


@pytest.mark.parametrize("fps", [10, 30, 50])
def test_the_expert_acts_at_any_rate(fps):
    grade, failure, _ = demonstrated("Stack", fps=fps)
    assert (grade.success, grade.drops, failure) == (True, 0, "") and 2 < grade.time_s < 4


def test_the_expert_meets_a_goal_by_the_segments_of_the_brain():
    class Planned(TASKS["PickPlace"]):
        def demonstrate(self, expert):
            yield from expert.achieve(In("red_block", "tray"))

    grade, failure, _ = demonstrated(Planned)
    assert (grade.success, grade.drops, failure) == (True, 0, "")


def test_a_generator_varies_the_experts_pace_and_path():
    with envs.TaskEnv("PickPlace") as env:

        def tool_path_m(random):
            env.reset(seed=1)
            expert = Expert(env.task, arm_models(env.task.cell), lambda: env.snapshot, random=lambda: random)
            assert any(env.step(expert())[2] for _ in range(100))
            return np.array([then.tools["right"].position_m for then in env.referee.seen])

        plain_m, varied_m, again_m = map(tool_path_m, (None, default_rng(0), default_rng(0)))
    assert np.array_equal(varied_m, again_m) and len(varied_m) > len(plain_m)
    assert cdist(varied_m, np.linspace(plain_m[:-1], plain_m[1:]).reshape(-1, 3)).min(axis=1).max() > 0.01


@pytest.mark.parametrize(("robot", "engine", "seed"), [("ur5", "mujoco", 8000), ("panda", "pybullet", 8007)])
def test_the_bar_neither_droops_nor_is_lost_in_a_handover(robot, engine, seed):
    grade, failure, end = demonstrated("Handover", seed, robot=robot, engine=engine)
    assert (grade.success, grade.drops, failure) == (True, 0, "") and end.body("red_bar").tilt_rad < 0.05


def test_the_bar_does_not_pivot_in_an_so101s_jaws_so_the_engines_agree():
    ends = [demonstrated("Handover", 103, robot="so101", engine=each)[2] for each in ("mujoco", "pybullet")]
    assert ends[0].position("red_bar") == pytest.approx(ends[1].position("red_bar"), abs=0.002)


@pytest.mark.parametrize("seed", [1, 3, 5])
def test_a_block_off_a_tower_does_not_creep_round_in_an_so101s_jaws(seed):
    with Station("so101", seed=seed) as station:
        before = station.snapshot().body("red_block")
        pick_and_place(station, "red_block", "green_block")
        tilts_rad = []
        station.watch = lambda: tilts_rad.append(station.snapshot().body("red_block").tilt_rad)
        pick_and_place(station, "red_block", tuple(before.centre_m[:2]))
    assert max(tilts_rad) < 0.15


def test_slow_fingers_have_let_go_before_the_arm_lifts(tmp_path):
    def slow(palm):
        return urdfs.sliding_fingers(palm).replace('velocity="0.1"', 'velocity="0.015"')

    cell = load_robot(urdfs.save(tmp_path / "slow.urdf", urdfs.arm(6, slow)))
    grade, failure, _ = demonstrated("PickPlace", robot=cell)
    assert (grade.success, grade.drops, failure) == (True, 0, "")
    with Station(cell, engine="mujoco") as station:
        station.move_to("right", Pose(station.world.pose("green_block")[0]))
        assert station.grip("right", 0.0) > 0.3 and station.grip("right", 1.0) > 0.98


def test_the_expert_sets_down_what_it_cannot_place_and_says_why():
    class TooFar(TASKS["PickPlace"]):
        def objects(self):
            far = ObjectSpec(shape="container", size_m=(0.1, 0.1, 0.03), position_m=(-0.44, 0.64), fixed=True)
            return super().objects() | {"tray": far}

    grade, failure, end = demonstrated(TooFar)
    assert "in tray is out of the arm's reach" in failure
    assert end.is_on_table("red_block") and end.is_let_go("red_block") and not grade.drops


def test_pick_and_place_sets_down_what_it_cannot_place():
    with Station(arms=1, engine="mujoco") as station:

        def take_the_base_away():
            if station.world.held("right"):
                station.world.set_pose("purple_block", (-0.45, -0.65, 0.83))
                station.watch = None

        station.watch = take_the_base_away
        with pytest.raises(RefusedError, match="out of the arm's reach"):
            pick_and_place(station, "green_block", "purple_block")
        end = Snapshot.of(station.world)
        assert end.is_on_table("green_block") and end.is_let_go("green_block")
