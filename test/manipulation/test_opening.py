"""Opening and closing, judged by the engine's own joints."""

import numpy as np
import pytest

from harness import furniture
from harness.drawn_furniture import KINDS, drawn_piece
from harness.furniture import box, furnished, joint, robot, shell
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.goals import In
from robolab_ros.manipulation.opening import Opened
from robolab_ros.models import ObjectSpec, WorldSpec
from robolab_ros.robots import load_robot
from robolab_ros.tasks import TASKS
from robolab_ros.teleop import Station
from robolab_ros.teleop.picking import _meet as meet

pytest.importorskip("mujoco")
envs = pytest.importorskip("robolab_ros.envs")

CHEST = ObjectSpec(shape="chest", position_m=(-0.36, 0), fixed=True)
BLOCK = ObjectSpec(shape="box", size_m=(0.04, 0.04, 0.04), position_m=(-0.08, -0.28))
BALL_HANDLED = (5001, "flap"), (5003, "drawers")


def move(station, name, share):
    """Where its joint then is."""
    meet(station, goal := Opened.of(station.snapshot(), name, share))
    return station.world.joints(goal.spec.owner)[goal.joint]


def panda(spec, engine="mujoco"):
    return Station("panda", world=spec, engine=engine)


@pytest.mark.parametrize(("seed", "kind"), [*enumerate(KINDS), *BALL_HANDLED])
def test_any_kind_of_furniture_opens_and_closes(seed, kind, tmp_path):
    cell = load_robot("panda")
    spec, link, _ = drawn_piece(tmp_path, cell, kind, seed)
    with Station(cell, world=spec, engine="mujoco") as station:
        is_hinged = kind in ("door", "flap", "lid")
        assert abs(move(station, link, 1)) > (1.1 if is_hinged else 0.07)
        assert sum(abs(at) > 0.003 for at in station.world.joints("thing").values()) == 1
        assert abs(move(station, link, 0)) < (0.035 if is_hinged else 0.003)


@pytest.mark.parametrize("engine", ["mujoco", "pybullet"])
def test_a_loose_chest_with_no_friction_and_a_low_square_bar_takes_a_block(engine, tmp_path):
    """The hand has room for neither pair of the bar's faces."""
    tray = shell((-0.18, 0.005), (-0.095, 0.095), (0.012, 0.085), 0.005, "+z")
    bar = box((0.029, 0.041), (-0.04, 0.04), (0.056, 0.068))
    posts = "".join(box((0.005, 0.035), (y, y + 0.008), (0.058, 0.066)) for y in (-0.039, 0.031))
    case = shell((-0.2, 0), (-0.11, 0.11), (0, 0.12), 0.01, "+x")
    urdf = robot([joint("j", "prismatic", "a", "b", stops=(0, 0.14))], a=case, b=tray + bar + posts)
    spec = furnished(tmp_path, urdf, {"block": BLOCK}, position_m=(-0.36, 0), fixed=False, mass_kg=5)
    with panda(spec, engine) as station:
        assert move(station, "thing", 1) > 0.13
        meet(station, In("block", "thing_b"))
        assert move(station, "thing", 0) < 0.003
        assert station.world.touching("block") == {"thing_b"}


def test_a_lid_with_only_a_lip_is_lifted_by_that(tmp_path):
    hinge = joint("j", "revolute", "a", "b", "-0.06 0 0.081", "0 -1 0", (0, 1.57), friction=0.1)
    tin = shell((-0.06, 0.06), (-0.07, 0.07), (0, 0.08), 0.005, "+z")
    urdf = robot([hinge], a=tin, b=box((0, 0.15), (-0.07, 0.07), (0, 0.008)))
    with panda(furnished(tmp_path, urdf, position_m=(-0.2, 0))) as station:
        assert move(station, "thing", 1) > 1.25


def test_what_stands_before_a_drawer_is_set_aside_and_it_stops_part_way():
    block = BLOCK.model_copy(update={"position_m": (-0.19, 0.07)})
    with panda(WorldSpec(objects={"chest": CHEST, "block": block})) as station:
        assert move(station, "chest", 0.8) == pytest.approx(0.1, abs=0.003)
        assert station.world.touching("block") == {"table"}


def test_what_cannot_be_done_is_refused_before_any_motion(tmp_path):
    bottle = ObjectSpec(shape="bottle", position_m=(-0.22, 0, 0.901))
    opened = CHEST.model_copy(update={"joints": {"drawer": 0.12}})
    wall = BLOCK.model_copy(update={"position_m": (-0.19, 0.07), "fixed": True})
    (tmp_path / "two").mkdir()
    for spec, share, message in [
        (WorldSpec(objects={"thing": opened, "bottle": bottle}), 0, "bottle sticks out of it"),
        (WorldSpec(objects={"thing": CHEST, "wall": wall}), 1, "wall is in the way"),
        (WorldSpec(objects={"thing": BLOCK}), 1, "has nothing that opens"),
        (furnished(tmp_path, furniture.lid()), 0.4, "would not stay 40% open"),
        (furnished(tmp_path / "two", furniture.two_drawers()), 1, "2 parts that open; choose from thing_b"),
    ]:
        with panda(spec) as station, pytest.raises(RefusedError, match=message):
            try:
                move(station, "thing", share)
            finally:
                assert station.world.time_s == 0


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_the_drawer_task_is_done_only_when_all_of_it_is(steps):
    class Partly(TASKS["Drawer"]):
        def demonstrate(self, expert):
            goals = Opened.of(expert.now, "chest"), In("red_block", "chest_drawer")
            for goal in (*goals, Opened.of(expert.now, "chest", 0.15))[:steps]:
                yield from expert.achieve(goal)

    def played(task):
        with envs.TaskEnv(task, "ur5", reward_type="dense") as env:
            env.reset(seed=steps)
            expert, rewards = env.expert(), []
            while len(rewards) < 160 and not env.referee.success:
                rewards.append(env.step(expert())[1])
            assert not expert.failure
            return env.referee.grade(), rewards

    (whole, rewards), (part, fewer) = played("Drawer"), played(Partly)
    assert (whole.success, whole.drops, whole.collisions) == (True, 0, 0)
    assert not part.success and "chest_drawer is open by" in part.reason
    thirds = [np.mean(each) for each in np.array_split(rewards[:-1], 3)]
    assert thirds == sorted(thirds) and rewards[0] < fewer[-1] < 0
