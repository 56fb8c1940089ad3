"""The tutorial's node and the Python client, on a live arm."""

import sys

import pytest

from harness.live import Live
from harness.waiting import TIMEOUT_S
from robolab_ros.client import CrateArm
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import common


@pytest.fixture(scope="module")
def graph():
    with Live() as live:
        live.start("arm", "--without", "bridge")
        assert live.set_parameter("physics_sim", common.TIME_SCALE, 4.0).successful
        yield live


@pytest.fixture
def arm(graph):
    with CrateArm(graph.domain, timeout_s=TIMEOUT_S) as client:
        client.reset()
        yield client


def test_the_tutorial_prints_its_node_whole(repository):
    node = (repository / "examples/pick_a_crate.py").read_text()
    assert f"```python\n{node}```" in (repository / "docs/tutorial.md").read_text()
    assert "robolab_ros" not in node


def test_the_tutorials_node_picks_up_a_crate(graph, arm, repository):
    assert graph.spawn(sys.executable, repository / "examples/pick_a_crate.py").wait(4 * TIMEOUT_S) == 0
    assert graph.output.count(" succeeded: ") == 4
    assert "lower succeeded: the joints are at the goal. The gripper is 0.14 m up" in graph.output
    assert "lift succeeded: the gripper has closed on something. The gripper is 0.54 m up" in graph.output
    assert arm.objects["crate_2"].position_m == pytest.approx(arm.pose.position_m, abs=0.01)


def test_goals_and_commands_give_handles_with_their_results(arm):
    reach, opening = arm.move_to((1.1, 0.3, 0.8)), arm.grip(0.5)
    assert [reach.result().state, opening.result().state] == ["succeeded", "succeeded"] and reach.done
    assert arm.pose.position_m == pytest.approx((1.1, 0.3, 0.8), abs=0.005)
    slow = arm.move_joints({"base": 2.0}, duration_s=300.0)
    with pytest.raises(RobolabError, match="for the result"):
        slow.result(0.1)
    slow.cancel()
    assert slow.result().code == "cancelled"
    assert arm.move_joints({"knee": 1.0}).result().code == "invalid_joints"
    with pytest.raises(RefusedError, match="out of reach"):
        arm.move_to((3.0, 0.0, 0.2))
    nonsense, home = arm.do("knit a scarf"), arm.do("go home")
    assert [home.result().state, nonsense.result().state] == ["succeeded", "refused"]


def test_the_goal_of_a_killed_controller_gets_its_result(graph, arm):
    slow = arm.move_joints({"base": 2.0}, duration_s=300.0)
    graph.kill("motor_controller")
    assert slow.result().code == "controller_restarted"
    assert arm.move_joints({"base": 0.2}, duration_s=0.5).result().state == "succeeded"
