"""Each gesture, from landmarks to what the physics does. The scenarios run offline and live."""

import math
import time

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import Marker

from harness.waiting import TIMEOUT_S
from robolab_ros.graph import common
from robolab_ros.graph.demos.sandbox import ANSWERS, EDITS, MOUSE, STATE
from robolab_ros.graph.hand_messages import hands_to_message
from robolab_ros.graph.inputs import HANDS, TRANSCRIPT
from robolab_ros.graph.messages import to_seconds
from robolab_ros.graph.sandbox_messages import mouse_message
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.sandbox.camera import OrbitCamera
from robolab_ros.sandbox.controls import MouseEvent, state_of
from robolab_ros.sandbox.mime import Mime
from robolab_ros.sandbox.offline import OfflineSandbox
from robolab_ros.sandbox.settings import sandbox_settings

CAMERA = OrbitCamera.initial(sandbox_settings().camera)


def on_screen(position_m):
    return tuple(CAMERA.project(np.array(position_m))[0].tolist())


class _Rig:
    """`mime` writes the hands, and `play` sends them. Waiting keeps them in view, as still as they were."""

    def hold_until(self, condition, what):
        deadline_s = time.monotonic() + TIMEOUT_S
        self.play()
        while not (value := condition()):
            assert time.monotonic() < deadline_s, f"never saw {what}: {self.objects()}, {self.state()}"
            self.mime.wait(0.1)
            self.play()
        return value

    def at_rest(self):
        """The objects, once none has moved for half a simulated second."""
        self.play()
        anchor = [self.time_s(), self.objects()]

        def rested():
            now = self.objects()
            pairs = zip(now, anchor[1], strict=False)
            if len(now) != len(anchor[1]) or any(_apart(*pair) > 0.003 for pair in pairs):
                anchor[:] = self.time_s(), now
            return self.time_s() > anchor[0] + 0.5

        self.hold_until(rested, "everything at rest")
        return self.objects()

    def grab_new(self, shape="cube", to=(0.5, 0.35)):
        """Make an object in the middle of the floor, pick it up, and return it as it hangs at `to`."""
        assert self.say(f"create {shape}")["ok"]
        (item,) = self.at_rest()
        self.mime.show(on_screen(item.position_m)).wait(0.2).close().move(0.5, to).wait(0.8)
        self.hold_until(lambda: self.objects()[0].position_m[2] > 1.5, "the object lifted")
        return self.at_rest()[0]


def _apart(first, second):
    return math.dist(first.position_m + first.orientation, second.position_m + second.orientation)


class OfflineRig(_Rig):
    def __init__(self, settings=None, **mime):
        self.sandbox, self.mime = OfflineSandbox(settings), Mime(**mime)

    def play(self):
        self.sandbox.play(self.mime.take())

    def objects(self):
        return self.sandbox.simulation.objects()

    def time_s(self):
        return self.sandbox.simulation.time_s

    def state(self):
        return state_of(self.sandbox.editor, self.sandbox.hands.gesture).model_dump(mode="json")

    def say(self, text):
        self.play()
        return vars(self.sandbox.command(text))


class LiveRig(_Rig):
    SPEED = 3.0

    def __init__(self, graph):
        self.graph, self.mime = graph, Mime(start_s=time.time(), on_frame=self._send)
        for topic in (common.SCENE, common.CLOCK, STATE, ANSWERS):
            graph.watch(topic)

    def reset(self):
        """An empty floor, with the pointer at its centre."""
        assert self.say("clear all")["ok"]
        for pressed in (True, False):
            self.graph.publish(MOUSE, mouse_message(MouseEvent(0, (0.5, 0.5), pressed)))
        self.graph.publish(MOUSE, mouse_message(MouseEvent(0, None)))
        self.graph.wait_for(STATE, lambda state: not any(state["pointer"]["position_m"][:2]))

    def _send(self, frame):
        """As each is made: on a slow machine, making a batch first would look like a dead tracker."""
        self.graph.publish(HANDS, hands_to_message(frame))
        time.sleep(1 / 30 / self.SPEED)

    def play(self):
        if len(self.mime.take()) > 3:
            # A node refuses these only when it has dealt with all that came before them.
            self.graph.refusal(HANDS, PointCloud2(height=1, width=1))
            self.graph.refusal(EDITS, Marker())

    def objects(self):
        return scene_from_markers(self.graph.wait_for(common.SCENE))

    def time_s(self):
        return to_seconds(self.graph.until(lambda: self.graph.watch(common.CLOCK))[-1].clock)

    def state(self):
        return self.graph.wait_for(STATE)

    def say(self, text):
        self.play()
        answers = self.graph.watch(ANSWERS)
        since = len(answers)
        self.graph.publish(TRANSCRIPT, String(data=text))
        answer = self.hold_until(
            lambda: [each for each in answers[since:] if each["text"] == text], "an answer"
        )
        return answer[0]


def pointing_aims_and_voice_creates_there(rig):
    spot_m = (2.0, -4.0, 0.0)
    rig.mime.show((0.4, 0.7), point=1).move(0.4, on_screen(spot_m)).wait(1)
    rig.hold_until(
        lambda: math.dist(rig.state()["pointer"]["position_m"], spot_m) < 0.15, "the pointer there"
    )
    assert rig.state()["gesture"] == "point"
    assert rig.say("Make a purple pyramid.")["ok"]
    (item,) = rig.at_rest()
    assert (item.shape, item.color) == ("pyramid", "purple")
    assert item.position_m == pytest.approx((2, -4, 0.5), abs=0.2)


def a_pinch_nearby_grabs_lifts_and_drops(rig):
    rig.say("create cube")
    (start,) = rig.at_rest()
    x, y = on_screen(start.position_m)
    rig.mime.show((x + 0.08, y + 0.05), curl=1, pinch=0.4).wait(0.2).close()
    rig.hold_until(lambda: rig.state()["mode"] == "grab", "the grab")
    assert _apart(rig.at_rest()[0], start) < 0.1
    rig.mime.move(0.5, (x + 0.23, y - 0.15)).wait(0.8)
    rig.hold_until(lambda: rig.objects()[0].position_m[2] > 2, "the cube lifted")
    (held,) = rig.at_rest()
    assert on_screen(held.position_m) == pytest.approx((x + 0.15, y - 0.2), abs=0.035)
    rig.mime.open()
    rig.hold_until(lambda: rig.objects()[0].position_m[2] < 0.6, "the cube dropped")
    assert rig.at_rest()[0].position_m == pytest.approx((*held.position_m[:2], 0.5), abs=0.1)


def a_still_noisy_hand_moves_nothing(rig):
    held, camera = rig.grab_new(), rig.state()["camera"]
    for _ in range(20):
        rig.mime.wait(0.2)
        rig.play()
        assert _apart(rig.objects()[0], held) < 0.004
        assert (rig.state()["gesture"], rig.state()["camera"]) == ("pinch", camera)


def a_nearer_hand_pushes_and_a_further_one_pulls(rig):
    start_m = math.dist(rig.grab_new(to=(0.5, 0.25)).position_m, CAMERA.position_m)
    for range_m in (0.45, 0.7):
        rig.mime.move(0.5, range_m=range_m).wait(1)
        wanted_m = pytest.approx(start_m * (0.55 / range_m) ** 1.2, rel=0.08)
        rig.hold_until(
            lambda m=wanted_m: math.dist(rig.objects()[0].position_m, CAMERA.position_m) == m, "it there"
        )


def a_twist_turns_the_object_about_the_view_axis(rig):
    before = Rotation.from_quat(rig.grab_new().orientation)
    rig.mime.move(0.5, roll_rad=0.3).wait(0.6)
    rig.hold_until(lambda: rig.objects()[0].orientation[3] < 0.95, "a turn")
    turn = (Rotation.from_quat(rig.at_rest()[0].orientation) * before.inv()).as_rotvec()
    # Five times the wrist's, less the dead zone and the foreshortening of a palm seen from below.
    assert 0.9 < np.linalg.norm(turn) < 1.6
    assert turn @ CAMERA.axes[2] / np.linalg.norm(turn) > 0.999


def the_second_hand_scales_and_the_floor_feels_it(rig):
    rig.grab_new()
    rig.mime.show((0.2, 0.5), "left", pinch=0.8).wait(0.4).move(0.5, side="left", pinch=0.4).wait(0.5)
    rig.mime.hide("left").wait(0.2)
    rig.hold_until(lambda: rig.objects()[0].size_m[0] > 1.6, "the cube grown")
    rig.mime.open()
    rig.hold_until(lambda: rig.objects()[0].position_m[2] < 1.5, "the cube dropped")
    (item,) = rig.at_rest()
    assert item.size_m[0] == pytest.approx(2.05, abs=0.35)
    assert item.position_m[2] == pytest.approx(item.size_m[2] / 2, abs=0.01)


def a_quick_release_throws(rig):
    rig.grab_new(to=(0.3, 0.3))
    rig.mime.move(0.3, (0.36, 0.3), eased=False).move(0.1, (0.38, 0.3), eased=False, pinch=0).wait(0.4)
    # The hand stopped short of the middle of the screen.
    rig.hold_until(lambda: rig.objects()[0].position_m[1] < -3, "the cube across the floor")
    assert rig.state()["mode"] == "idle"


def a_pinched_tile_spawns_once(rig):
    for tile in rig.state()["tiles"][1:3]:
        left, top, width, height = tile["box"]
        rig.mime.show((left + width / 2, top + height + 0.015)).wait(0.4).close().wait(0.5).open()
    rig.hold_until(lambda: len(rig.objects()) >= 2, "two objects")
    assert [(item.color, item.shape) for item in rig.at_rest()] == [("blue", "sphere"), ("green", "cylinder")]


def a_lost_hand_drops_what_it_held(rig):
    rig.grab_new()
    rig.mime.move(0.3, (0.55, 0.35), eased=False).hide().wait(0.3)
    rig.hold_until(lambda: rig.objects()[0].position_m[2] < 0.6, "the cube dropped")
    assert rig.at_rest()[0].position_m[1] > -2.5
    assert rig.state()["pointer"]["screen"] is None


def pinching_empty_space_orbits_and_zooms(rig):
    def camera():
        x, y, z = rig.state()["camera"]["position_m"]
        return math.atan2(y, -x), math.hypot(x, y, z)

    rig.mime.show((0.3, 0.7)).wait(0.2).close().move(0.5, (0.5, 0.7)).wait(0.8)
    rig.hold_until(lambda: camera() == pytest.approx((0.55, CAMERA.distance_m), rel=0.1), "the orbit")
    rig.mime.move(0.5, range_m=0.42).wait(1)
    wanted_m = pytest.approx(CAMERA.distance_m * (0.42 / 0.55) ** 1.4, rel=0.06)
    rig.hold_until(lambda: camera()[1] == wanted_m, "the zoom")
    rig.mime.open()
    rig.hold_until(lambda: rig.state()["mode"] == "idle", "the release")


# The last leaves the camera turned.
SCENARIOS = (
    pointing_aims_and_voice_creates_there,
    a_pinch_nearby_grabs_lifts_and_drops,
    a_still_noisy_hand_moves_nothing,
    a_nearer_hand_pushes_and_a_further_one_pulls,
    a_twist_turns_the_object_about_the_view_axis,
    the_second_hand_scales_and_the_floor_feels_it,
    a_quick_release_throws,
    a_pinched_tile_spawns_once,
    a_lost_hand_drops_what_it_held,
    pinching_empty_space_orbits_and_zooms,
)
