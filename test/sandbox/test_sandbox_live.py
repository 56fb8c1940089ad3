import math

import pytest
from sensor_msgs.msg import Joy, PointCloud2
from visualization_msgs.msg import Marker

from harness.live import Live
from harness.sandbox import SCENARIOS, LiveRig
from robolab_ros.graph import common
from robolab_ros.graph.demos.sandbox import EDITS, MOUSE, STATE
from robolab_ros.graph.inputs import HANDS


@pytest.fixture(scope="module")
def graph():
    with Live() as live:
        live.start("sandbox", "--without", "bridge,voice,hand_tracker")
        yield live


@pytest.fixture
def rig(graph):
    assert graph.set_parameter("physics_sim", common.TIME_SCALE, LiveRig.SPEED).successful
    rig = LiveRig(graph)
    rig.reset()
    yield rig
    rig.mime.empty().wait(0.2)
    rig.play()
    graph.wait_for(STATE, lambda state: state["pointer"]["screen"] is None)


def test_malformed_input_is_refused_with_the_reason(rig):
    assert "float32 fields" in rig.graph.refusal(HANDS, PointCloud2(height=1, width=21))
    assert "from 0 to 1" in rig.graph.refusal(
        MOUSE, Joy(axes=[math.nan, 0, 1, 1, 0, 1, 0, 0], buttons=[1, 1])
    )
    assert "create, restore, hold" in rig.graph.refusal(EDITS, Marker(text="melt"))
    assert rig.say("do not add a cube")["ok"] is False and rig.say("add a cube")["ok"]


def test_a_tracker_that_goes_silent_lets_go(rig):
    rig.grab_new()
    rig.graph.wait_for(STATE, lambda state: state["mode"] == "idle")
    rig.graph.until(lambda: rig.objects()[0].position_m[2] < 0.6, "the cube to fall")


def test_a_killed_sandbox_node_drops_its_hold_and_rejoins_the_same_scene(rig):
    held = rig.grab_new()
    pid = rig.graph.kill("sandbox")
    rig.graph.until(lambda: rig.objects()[0].position_m[2] < 0.6, "the cube to fall")
    rig.graph.wait_rejoined("sandbox", pid)
    rig.mime.empty()
    assert rig.say("add a cube")["ok"]
    assert len({held.name, *(item.name for item in rig.at_rest())}) == len(rig.objects()) == 2


def test_a_killed_physics_starts_empty_and_takes_commands_again(rig):
    rig.say("add a sphere")
    rig.graph.wait_rejoined("physics_sim", rig.graph.kill("physics_sim"))
    rig.graph.wait_for(STATE, lambda state: (state["objects"], state["selected"]) == (0, None))
    assert rig.say("add a pyramid")["ok"]
    assert [item.shape for item in rig.at_rest()] == ["pyramid"]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_gesture(rig, scenario):
    scenario(rig)
