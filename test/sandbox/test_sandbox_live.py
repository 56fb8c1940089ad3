"""The sandbox's wiring, on an install without the extras. test_sandbox_gestures.py has each gesture."""

import math
import os

import pytest
from sensor_msgs.msg import Joy, PointCloud2
from visualization_msgs.msg import Marker

from harness.live import ROBOLAB, Live
from harness.sandbox import LiveRig, a_pinch_nearby_grabs_lifts_and_drops
from harness.viewer import Viewer
from robolab_ros.graph import common
from robolab_ros.graph.demos.sandbox import EDITS, MOUSE, STATE
from robolab_ros.graph.inputs import HAND_STATUS, HANDS, PLAY_DEMO, STOP_DEMO, VOICE_STATUS
from robolab_ros.hands.recording import write_recording
from robolab_ros.sandbox.mime import Mime


@pytest.fixture(scope="module")
def graph():
    with Live() as live:
        hidden = "import sys; sys.modules.update(cv2=None, mediapipe=None, faster_whisper=None, av=None)"
        (live.folder / "sitecustomize.py").write_text(hidden)
        live.env["PYTHONPATH"] += f"{os.pathsep}{live.folder}"
        yield live.start("sandbox", "--without", "bridge")


@pytest.fixture
def rig(graph):
    assert graph.set_parameter("physics_sim", common.TIME_SCALE, LiveRig.SPEED).successful
    rig = LiveRig(graph)
    rig.reset()
    yield rig
    rig.mime.empty().wait(0.2)
    rig.play()
    graph.wait_for(STATE, lambda state: state["pointer"]["screen"] is None)


def test_it_says_what_to_install(graph):
    graph.wait_for(HAND_STATUS, lambda status: 'pip install ".[vision]"' in status["message"])
    graph.wait_for(VOICE_STATUS, lambda status: 'pip install ".[voice]"' in status["message"])


def test_a_hand_moves_an_object(rig):
    a_pinch_nearby_grabs_lifts_and_drops(rig)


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


def test_the_scene_outlives_the_sandbox_node_and_starts_empty_after_physics(rig):
    held, graph = rig.grab_new(), rig.graph
    pid = graph.kill("sandbox")
    graph.until(lambda: rig.objects()[0].position_m[2] < 0.6, "the cube to fall")
    graph.wait_rejoined("sandbox", pid)
    rig.mime.empty()
    assert rig.say("add a cube")["ok"]
    graph.until(lambda: len({held.name, *(item.name for item in rig.objects())}) == len(rig.objects()) == 2)

    graph.wait_rejoined("physics_sim", graph.kill("physics_sim"))
    graph.wait_for(STATE, lambda state: (state["objects"], state["selected"]) == (0, None))
    assert rig.say("add a pyramid")["ok"]
    graph.until(lambda: [item.shape for item in rig.objects()] == ["pyramid"])


def test_a_recording_waits_for_a_page_keeps_the_clocks_pace_and_does_the_same_from_a_bag(rig, live):
    mime = Mime().show((0.35, 0.1)).close().open().move(0.6, (0.32, 0.48)).wait(1.2).close()
    write_recording(live.folder / "hands.jsonl", mime.move(0.6, (0.7, 0.4)).wait(1).open().frames)

    def outcome(watcher):
        watcher.graph.wait_for(STATE, lambda state: state["objects"] and state["pointer"]["screen"] is None)
        watcher.graph.let_pass(1.5)
        return [tuple(item.position_m) for item in watcher.objects()]

    hands, first = live.watch(HANDS), LiveRig(live)
    options = "--camera", "hands.jsonl", "--page-wait", 1000, "--record", "bag", "--without", "voice"
    live.start("sandbox", *options)
    live.wait_for(HAND_STATUS, lambda status: "waiting for the page" in status["message"])
    assert not hands and live.set_parameter("physics_sim", common.PAUSED, True).successful
    with Viewer(live.port) as page:
        page.subscribe("/hands")
        live.wait_for(HAND_STATUS, lambda status: status["state"] == "playing")
        live.wait_ready()
        assert len(hands) <= 2
        live.set_parameter("physics_sim", common.PAUSED, False)
        (place,) = outcome(first)
    assert place[1] < -3 and place[2] == pytest.approx(0.5, abs=0.01) and live.stop() == 0

    assert rig.graph.set_parameter("physics_sim", common.TIME_SCALE, 1).successful
    assert rig.graph.spawn(*ROBOLAB, "replay", live.folder / "bag", "--inputs").wait(180) == 0
    assert outcome(rig) == [pytest.approx(place, abs=0.5)]


def test_the_tour_clears_the_floor_first_and_can_be_stopped(graph, rig):
    assert rig.say("add a sphere")["ok"] and graph.call(PLAY_DEMO).success
    graph.wait_for(HAND_STATUS, lambda status: "tile" in status["caption"], since=0)
    graph.until(lambda: [item.shape for item in rig.objects()] == ["cube"], "the tour's first object")
    assert graph.call(STOP_DEMO).success
    graph.wait_for(HAND_STATUS, lambda status: status["state"] == "unavailable")
