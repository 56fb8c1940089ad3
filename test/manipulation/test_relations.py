"""The relations that the brain's judge and the tasks' referee share."""

import math
import pickle
from dataclasses import replace

import pytest

from robolab_ros.manipulation import RestWatch, Snapshot
from robolab_ros.models import ObjectSpec, WorldSpec
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.motion import Compliance, Pose
from robolab_ros.teleop import Station


def box(size_m, x_m, y_m, bottom_m=0.0, **more):
    position_m = (x_m, y_m, TABLE_HEIGHT_M + bottom_m + size_m[2] / 2)
    return ObjectSpec(shape="box", size_m=size_m, position_m=position_m, **more)


CUBE = (0.04, 0.04, 0.04)
OBJECTS = {
    "bin": ObjectSpec(shape="container", size_m=(0.15, 0.15, 0.06), wall_m=0.004, position_m=(-0.1, -0.2)),
    "inside": box(CUBE, -0.1, -0.2, 0.004),
    "piled": box(CUBE, -0.1, -0.2, 0.044),
    "lower": box(CUBE, -0.1, 0.1),
    "upper": box(CUBE, -0.1, 0.11, 0.04),
}


@pytest.fixture
def station():
    with Station(arms=1, world=WorldSpec(objects=OBJECTS)) as station:
        station.wait(0.1)
        yield station


def measured(station):
    world = station.world
    return Snapshot.measured(
        world.cell, world.spec, station.controller.models, world.joint_sample(), world.objects()
    )


def test_contacts_and_topics_agree_on_what_is_on_what(station):
    for now in (Snapshot.of(station.world), measured(station)):
        pairs = {(name, base) for name in OBJECTS for base in OBJECTS if now.is_on(name, base)}
        assert pairs == {("inside", "bin"), ("piled", "bin"), ("piled", "inside"), ("upper", "lower")}
        assert now.body("bin").size_m == pytest.approx((0.15, 0.15, 0.06))
        assert pickle.loads(pickle.dumps(now)).above("bin") == ["inside", "piled"]


def test_a_block_that_a_finger_touches_is_not_on_anything(station):
    x_m, y_m, z_m = Snapshot.of(station.world).position("upper")
    station.move_to("right", Pose((x_m, y_m, z_m + 0.005)))
    station.grip("right", 0.0)
    for now in (Snapshot.of(station.world), measured(station)):
        assert now.holder("upper") == "right"
        leaning = replace(now, held={"right": None})
        assert leaning.supports("upper") == ("lower",)
        assert not leaning.is_let_go("upper") and not leaning.is_on("upper", "lower")


@pytest.mark.parametrize(("slope_deg", "moving"), [(0.0, []), (0.1, ["upper"]), (1.0, ["upper"])])
def test_what_has_only_begun_to_roll_is_not_at_rest(station, slope_deg, moving):
    start, watch = Snapshot.of(station.world), RestWatch()
    item = start.objects["upper"]
    for time_s in (0.0, 0.1, 0.2, 0.3, 0.4, 0.5):
        assert len(watch.moving) in (0, len(start.objects))
        rolled_m = 5 / 7 * 9.81 * math.sin(math.radians(slope_deg)) * time_s**2 / 2
        at = replace(item, position_m=(item.position_m[0] + rolled_m, *item.position_m[1:]))
        watch.see(replace(start, time_s=time_s, objects=start.objects | {"upper": at}))
    assert watch.moving == moving


def test_contacts_and_topics_agree_that_one_finger_touches_a_mug():
    spec = WorldSpec(objects={"mug": ObjectSpec(shape="mug", position_m=(-0.15, 0.0))})
    with Station("panda", world=spec, engine="mujoco") as station:
        hollow = station.snapshot().body("mug").hollow
        x_m, y_m, z_m = hollow.rim_m
        station.grip("right", 0)
        for above_m, touched in ((0.03, set()), (-0.01, {"mug"}), (0.03, set())):
            station.move_to("right", Pose((x_m, y_m + hollow.opening_m / 2, z_m + above_m)))
            station.set_compliance("right", Compliance(500, 3))
            assert measured(station).touched == station.snapshot().touched == touched
