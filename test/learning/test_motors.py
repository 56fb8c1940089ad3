"""LeRobot's names and units for each robot."""

import numpy as np
import pytest

from robolab_ros.robots import arm_models, load_robot
from robolab_ros.tasks import Features, load_task
from robolab_ros.tasks.motors import UNITS, Motors, motors_of

SO_NAMES = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]


def test_an_so101_has_the_degrees_of_the_makers_calibrated_urdf():
    cell = load_robot("so101")
    motors = motors_of(cell)
    assert (motors.robot_type, motors.names) == ("so_follower", [f"{name}.pos" for name in SO_NAMES])
    angles = [0.1, -0.2, 0.3, -0.4, 0.5]
    assert motors.to_lerobot([*angles, 0]) == pytest.approx([*np.degrees(angles), 0], abs=1e-5)
    # The jaw's end stops are at -10° and 100°.
    zero, per_unit = motors.motors[-1].joints["gripper"]
    assert np.degrees([zero, zero + 100 * per_unit]) == pytest.approx([-10, 100], abs=1e-3)


@pytest.mark.parametrize("units", ["degrees", "normalized"])
def test_the_same_values_put_an_so100_and_an_so101_in_the_same_pose(units):
    """Their URDFs have other zeros, and turn the base in opposite directions."""
    cells = [load_robot(name) for name in ("so100", "so101")]
    assert {motors_of(cell).robot_type for cell in cells} == {"so_follower"}
    for values in np.random.default_rng(0).uniform(-60, 60, (10, 6)):
        poses = [
            arm_models(cell)["right"].tool_pose(motors_of(cell, units).from_lerobot(values)[:5])
            for cell in cells
        ]
        distance_m, turn_rad = poses[0].distance_to(poses[1])
        assert distance_m < 0.03 and turn_rad < 0.1


def test_other_robots_and_two_arms_have_the_same_style_of_names():
    two = motors_of(load_robot("so101", 2))
    assert two.robot_type == "bi_so_follower"
    assert two.names == [f"{side}_{name}.pos" for side in ("left", "right") for name in SO_NAMES]
    one = motors_of(load_robot("", 1))
    assert (one.robot_type, one.names[0], one.names[-1]) == ("single_arm", "base_yaw.pos", "gripper.pos")
    assert one.to_lerobot([np.pi / 2] * 6 + [0.5]) == pytest.approx([90] * 6 + [50])


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize(("robot", "arms"), [("", 2), ("so100", 1)])
def test_the_document_alone_gives_the_joints_that_an_action_does(robot, arms, units):
    cell = load_robot(robot, arms)
    features = Features(load_task("Reach")(cell))
    motors = Motors.model_validate_json(motors_of(cell, units).model_dump_json())
    action = np.random.default_rng(0).uniform(features.lower, features.upper)
    values = motors.to_lerobot(action)
    assert motors.from_lerobot(values) == pytest.approx(action, abs=1e-6)
    positions = dict(zip(cell.limits, features.positions(action), strict=True))
    for motor, value in zip(motors.motors, values, strict=True):
        assert motor.lower <= value <= motor.upper
        for joint, (zero, per_unit) in motor.joints.items():
            assert zero + per_unit * value == pytest.approx(positions[joint], abs=1e-5)
