"""Crates are held by friction and by nothing else."""

import math
from contextlib import closing

import numpy as np
import pytest

from harness.crates import composed
from robolab_ros.brain.crates.motions import CrateRig
from robolab_ros.brain.skills import Pick
from robolab_ros.models.arm import HOME, JOINTS
from robolab_ros.motion.trajectory import Trajectory


def pick(rig, name="crate_1"):
    for _, segment in composed(rig.world(), Pick(object=name)).segments:
        rig.follow(segment.trajectory)
        world = rig.run(segment.trajectory.end_s + 0.6)
    return world


def send(rig, seconds, **angles):
    times_s = np.array([rig.simulation.time_s + seconds])
    rig.runner.controller.accept(Trajectory(tuple(angles), times_s, np.array([list(angles.values())])))


# Two jaws with a coefficient of 0.6 need 12.3 N each to carry 1.5 kg.
@pytest.mark.parametrize(("grip_force_n", "height_m"), [(60, 0.4), (25, 0.4), (11, 0.14), (4, 0.14)])
def test_too_weak_a_grip_drops_the_crate(grip_force_n, height_m):
    with closing(CrateRig(grip_force_n=grip_force_n)) as rig:
        pick(rig)
        assert rig.run(3.0).position("crate_1")[2] == pytest.approx(height_m, abs=0.005)


def test_a_crate_stays_in_the_jaws_through_two_turns_and_falls_when_they_open():
    with closing(CrateRig()) as rig:
        pick(rig, "crate_22")
        send(rig, 1.5, shoulder=HOME[1], elbow=HOME[2], wrist=HOME[3])
        rig.run(2.0)
        send(rig, 9.0, base=-3.5 * math.pi)
        world = rig.run(20.0)
        assert math.dist(world.position("crate_22"), world.gripper_m) < 0.01
        send(rig, 0.2, left_finger=0.4, right_finger=-0.4)
        assert rig.run(2.0).position("crate_22")[2] == pytest.approx(0.14, abs=0.002)


def test_a_sleeping_crate_falls_when_the_one_under_it_is_pulled_away():
    with closing(CrateRig()) as rig:
        rig.run(3.0)
        send(rig, 2.0, base=math.radians(90), shoulder=1.2, elbow=1.05, wrist=0.9)
        rig.run(2.5)
        send(rig, 1.0, base=math.radians(62))
        world = rig.run(4.0)
        assert math.dist(world.position("crate_22"), (0.54, 1.4, 0.42)) > 0.1
        for name in world.objects:
            assert world.position(name)[2] < 0.25 or world.pile_at(world.position(name))[0] != name


def test_with_no_setpoints_the_arm_brakes_and_keeps_its_grip():
    with closing(CrateRig()) as rig:
        pick(rig, "crate_22")
        send(rig, 2.0, base=4.0)
        rig.run(0.4)
        rig.simulation.advance(480)
        sample = rig.simulation.joint_sample()
        assert np.abs(sample.velocities).max() < 0.01 and sample.positions[JOINTS.index("base")] < 2
        assert rig.world().load == "crate_22"
