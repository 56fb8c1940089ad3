"""Who holds an arm after a stop or a restart: the operator and the controller's goals, on a Runner."""

import pytest

from harness.teleop_rig import frames
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.motion import Pose
from robolab_ros.teleop import Station
from robolab_ros.teleop.operator import Operator
from robolab_ros.teleop.settings import MOTION_SCALE, mapping_settings

RISING = frames(
    lambda time_s: [HandPose(wrist_m=(-0.55, 0, -0.1 + 0.1 * max(time_s - 1, 0)))], 1.6, rate_hz=25
)


@pytest.fixture
def station():
    with Station(arms=1) as station:
        yield station


def operator_of(station):
    drive = station.runner.goals.drive

    def send(side, pose, opening):
        drive.go_to(side, pose)
        if opening is not None:
            drive.grip(side, opening)

    operator = Operator(mapping_settings(), MOTION_SCALE, send)
    operator.on_controller("session", ready=True)
    station.runner.goals.listeners.append(operator.on_goal)
    return operator


def risen_m(station, operator):
    start_m = station.pose("right").position_m[2]
    for frame in RISING:
        operator.measured["right"] = station.pose("right")
        operator.arms = station.runner.goals.drive.status()
        operator.on_frame(frame, station.world.time_s)
        station.wait(0.04)
    return station.pose("right").position_m[2] - start_m


def test_a_stop_presses_the_clutch(station):
    operator = operator_of(station)
    station.runner.goals.stop()
    assert abs(risen_m(station, operator)) < 1e-4 and operator.status.right.state == "clutched"
    operator.lose_hands()
    operator.clutch = False
    assert risen_m(station, operator) > 0.06


def test_after_a_restart_an_open_hand_takes_the_arm_and_leaves_its_grip_alone(station):
    block = Pose(station.world.pose("green_block")[0])
    station.move_to("right", block)
    station.grip("right", 0.0)
    station.runner.restart()
    operator = operator_of(station)
    assert risen_m(station, operator) > 0.06
    assert station.world.held("right") == "green_block" and not operator.status.right.has_grip
