"""Picking by friction, judged from the physics. benchmarks/pick_and_place.py has the full counts."""

import numpy as np
import pytest

from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.manipulation.approaches import HOVER_M
from robolab_ros.models.world_file import ObjectSpec, WorldSpec
from robolab_ros.teleop.picking import pick_and_place
from robolab_ros.teleop.station import Station


def named(robot):
    for package in ("trimesh",) if robot else ():
        pytest.importorskip(package)
    return robot


@pytest.mark.parametrize("robot", ["so101", "panda", "ur5"])
def test_a_block_goes_into_the_tray_and_too_weak_a_grip_drops_it(robot):
    with Station(named(robot), seed=2) as station:
        world, contacts, efforts = station.world, set(), []
        station.watch = lambda: (
            contacts.update(world.collisions()),
            efforts.append(world.joint_sample().efforts),
        )
        pick_and_place(station, "green_block", "tray")
        assert world.touching("green_block") == {"tray"}
        assert not contacts
        if robot == "so101":
            assert np.abs(efforts).max() == pytest.approx(1.6), "the jaw, and nothing more, stalls"
            assert np.abs(efforts)[:, :5].max() < 1.5
        weight_n = 600 * 9.81 * np.prod(world.spec.objects["green_block"].size_m)
    # Two pads with a friction of 0.84 hold 1.68 times the force of each.
    with Station(robot, seed=2, grip_force_n=0.4 * weight_n) as station:
        with pytest.raises(RobolabError, match="green_block slipped"):
            pick_and_place(station, "green_block", "tray")
        assert station.world.touching("green_block") >= {"table"}


def test_a_jaw_that_closes_slowly_does_not_push_a_light_block_through_the_other():
    with Station(named("so101")) as station:
        pick_and_place(station, "red_block", "green_block")
        below = station.pose("right").moved((0, 0, -HOVER_M * station.cell.scale))
        station.move_to("right", below)
        depths_m = []
        for opening in np.linspace(station.world.opening("right"), 0, 40):
            station.controller.set_gripper("right", opening)
            station.wait(0.02)
            depths_m.append(-min(station.world.engine.distances_m("red_block", 0).values(), default=0))
        assert station.world.held("right") == "red_block"
        assert max(depths_m) < 0.0025


def test_two_arms_relay_what_neither_can_carry_the_whole_way():
    with Station() as station:
        pick_and_place(station, "yellow_block", "tray")
        assert station.world.touching("yellow_block") == {"tray"}


def test_round_things_are_taken_and_what_cannot_be_is_refused_before_moving():
    objects = {
        "can": ObjectSpec(shape="cylinder", radius_m=0.02, height_m=0.1, position_m=(-0.1, 0.2)),
        "crate": ObjectSpec(shape="box", size_m=(0.1, 0.1, 0.05), position_m=(-0.1, -0.2)),
        "post": ObjectSpec(shape="box", size_m=(0.03, 0.03, 0.03), position_m=(0.0, 0.35), fixed=True),
        "far": ObjectSpec(shape="sphere", radius_m=0.02, position_m=(-0.48, 0.68)),
    }
    with Station(arms=1, world=WorldSpec(objects=objects)) as station:
        for name, target, reason in [
            ("crate", (0.0, 0.0), "cannot get at two opposite sides less than the gripper's 80 mm"),
            ("post", "crate", "fixed in place"),
            ("far", "crate", "far is out of the arm's reach"),
            ("can", (-0.46, -0.66), "can at .* is out of the arm's reach"),
            ("can", "crates", "did you mean 'crate'"),
        ]:
            with pytest.raises(RefusedError, match=reason):
                pick_and_place(station, name, target)
        assert station.world.time_s == 0
        pick_and_place(station, "can", "crate")
        assert station.world.pose("can")[0] == pytest.approx((-0.1, -0.2, 0.9), abs=0.002)
