"""The grippers' actions, against stand-ins for control_msgs, which is not on PyPI."""

import importlib
import sys
from types import SimpleNamespace as Fields
from unittest import mock

import pytest
from rclpy.action import GoalResponse
from sensor_msgs.msg import JointState

from harness.goals import Bench
from robolab_ros.physics.arm import ArmSimulation
from robolab_ros.robots.crate_arm.controller import CrateArmController, CrateArmDrive

KINDS = {
    name: Fields(name=name, Feedback=Fields, Result=Fields)
    for name in ("FollowJointTrajectory", "GripperCommand", "ParallelGripperCommand")
}


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setitem(sys.modules, "control_msgs", Fields(action=Fields(**KINDS)))
    module = importlib.import_module("robolab_ros.nodes.action_servers")
    del sys.modules[module.__name__]
    monkeypatch.setattr(module, "ActionServer", made := mock.Mock())
    monkeypatch.setattr(module, "Future", future := mock.Mock())
    drive = CrateArmDrive()
    drive.controller = CrateArmController()
    with Bench(simulation := ArmSimulation(), drive) as bench:

        def gripper(distribution):
            monkeypatch.setenv("ROS_DISTRO", distribution)
            module.serve_actions(node := mock.Mock(), bench.goals, simulation.joint_sample)
            (_, kind, name, _), callbacks = made.call_args
            assert name == "gripper_controller/gripper_cmd"

            def send(command):
                if callbacks["goal_callback"](Fields(command=command)) == GoalResponse.REJECT:
                    return node.refuse.call_args.args[1]
                callbacks["handle_accepted_callback"](mock.Mock())
                bench.run(3.0)
                return future.return_value.set_result.call_args.args[0][1]

            return kind.name, send

        yield gripper


def test_jazzy_gets_gripper_command(serve):
    kind, send = serve("jazzy")
    result = send(Fields(position=0.3))
    assert (
        kind == "GripperCommand" and result.reached_goal and result.position == pytest.approx(0.3, abs=0.01)
    )


@pytest.mark.parametrize("distribution", ["kilted", "rolling"])
def test_later_distributions_get_parallel_gripper_command(serve, distribution):
    kind, send = serve(distribution)
    result = send(JointState(name=["right_finger"], position=[-0.3]))
    assert kind == "ParallelGripperCommand" and result.reached_goal and not result.stalled
    assert result.state.name == ["left_finger", "right_finger"]
    assert result.state.position == pytest.approx([0.3, -0.3], abs=0.01)
    assert "one position" in send(JointState(position=[0.1, 0.1]))
    assert "no joint of gripper" in send(JointState(name=["base"], position=[0.1]))
