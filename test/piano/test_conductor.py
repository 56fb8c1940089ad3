"""The planner's decisions, against the goal tracker and with no ROS."""

import base64
from types import SimpleNamespace

import numpy as np
import pytest

from harness.midi import midi, note, track
from harness.sheet import fingers, sheet
from harness.sheet import note as written
from harness.waiting import wait_until
from robolab_ros.errors import RobolabError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.goals import Ending, GoalStatus, GoalTracker, OpenGoal
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.piano.playing.conductor import Conductor
from robolab_ros.piano.playing.goal_driver import GoalDriver
from robolab_ros.piano.playing.messages import PianoCommand, PianoEdit, PianoUpload, Pin
from robolab_ros.piano.playing.transport import Transport
from robolab_ros.piano.score.reference import reference_phrase
from robolab_ros.piano.score.transforms import Settings


class Graph(GoalDriver):
    """Hands that stand still, a clock, and a controller that reads its goals only while it is `awake`."""

    def __init__(self):
        super().__init__()
        self.now_s, self.awake = 0.0, True
        self.inbox, self.sent, self.statuses, self.results = [], [], [], []
        self.clock = {"session": "p", "paused": False, "time_scale": 1.0, "controller": "c"}
        self.tracker = GoalTracker(self.statuses.append)
        self.transport = Transport(self, reference_phrase(), Settings())
        self.conductor = Conductor(self, self.transport, self.results.append)
        self.conductor.hear_health([])
        self.conductor.hear_controller(SimpleNamespace(session="c", ready=True))
        self.run(1.0)

    def clock_s(self):
        return self.now_s

    def measured(self):
        piano = instrument(25)
        names = tuple(piano.robot.limits())
        positions = np.zeros(len(names))
        positions[[names.index(name) for name in piano.driven_joints]] = piano.rest_positions
        return JointSample(self.now_s, names, positions, 0 * positions, 0 * positions)

    def send_plan(self, plan):
        self.plan = plan

    def send_keys(self, keys):
        self.keys = keys

    def send_goal(self, goal_id, goal):
        self.inbox.append((goal_id, "stop" if goal is None else "trajectory"))
        self.sent.append(self.inbox[-1])

    def send_clock(self, values):
        self.clock |= values
        return True

    def run(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.now_s += 0.0 if self.clock["paused"] else 0.05
            while self.awake and self.inbox:
                name, kind = self.inbox.pop(0)
                if not any(goal.status.id == name for goal in self.tracker.open):
                    status = GoalStatus(id=name, kind=kind, state="accepted", session="c")
                    self.tracker.begin(OpenGoal(status, lambda _: None, np.inf, ["hands"]))
            while self.statuses:
                self.conductor.hear_goal(self.statuses.pop(0))
            self.conductor.hear_physics(SimpleNamespace(**self.clock))
            wait_until(lambda: self.conductor.tick() or self.conductor.state().state != "planning")
        return self.conductor.state()

    def endings(self):
        return [(result.id, result.state) for result in self.results]


@pytest.fixture
def graph():
    return Graph()


def test_a_take_is_one_goal_and_a_command_ends_once_whatever_the_transport_does(graph):
    assert len({name for name, kind in graph.sent if kind == "trajectory"}) == 1
    graph.conductor.command(PianoCommand(id="a"))
    graph.run(1.0)
    graph.transport.seek(2.0)
    graph.transport.loop = True
    assert graph.run(1.0).state == "playing" and not graph.results
    graph.run(12.0)
    assert graph.endings() == [("a", "succeeded")] and graph.results[0].take.complete


def test_a_refused_command_leaves_the_running_one_and_a_later_one_cancels_it(graph):
    graph.conductor.command(PianoCommand(id="a"))
    for bad in (
        PianoCommand(id="b", piece="nocturne"),
        PianoCommand(id="b", piece="ode-to-joy", position_s=1e4),
    ):
        with pytest.raises(RobolabError):
            graph.conductor.command(bad)
    with pytest.raises(RobolabError, match="base64"):
        graph.conductor.upload(PianoUpload(id="b", data="?"))
    assert graph.run(0.5).name == "Reference phrase"
    graph.conductor.command(PianoCommand(id="c", piece="ode-to-joy", position_s=5))
    graph.run(0.1)
    assert graph.plan.name == "Ode to Joy" and graph.plan.from_s >= 5
    graph.conductor.close()
    assert graph.endings() == [*[("b", "refused")] * 3, ("a", "cancelled"), ("c", "failed")]


@pytest.mark.parametrize("kind", ["stop", "trajectory"])
def test_the_music_gives_way_to_somebody_elses_goal(graph, kind):
    graph.conductor.command(PianoCommand(id="a"))
    graph.run(2.0)
    graph.inbox.append(("theirs", kind))
    assert graph.run(1.0).state == "paused" and graph.endings() == [("a", "cancelled")]
    assert kind == "stop" or [goal.status.id for goal in graph.tracker.open] == ["theirs"]
    graph.transport.play()
    assert graph.run(6.0).state == "finished"


def test_a_refused_motion_is_a_failure_with_the_reason(graph):
    graph.conductor.command(PianoCommand(id="a"))
    graph.run(1.0)
    graph.tracker.end(graph.tracker.open[0], Ending("refused", "too wide"))
    assert "too wide" in graph.run(0.1).message and graph.endings() == [("a", "failed")]


def test_after_pause_seek_and_play_the_clock_waits_until_the_old_motion_is_stopped(graph):
    graph.transport.pause()
    graph.awake = False
    graph.transport.seek(2.5)
    graph.transport.play()
    graph.run(1.0)
    assert graph.clock["paused"]
    graph.awake = True
    assert graph.run(4.0).state == "finished"


def test_a_change_of_keyboard_is_called_that(graph):
    graph.transport.change(Settings(keys=88))
    graph.run(0.05)
    graph.conductor.hear_controller(SimpleNamespace(session="d", ready=False))
    assert graph.run(0.1).message == "Changing to 88 keys"


def upload(graph, data, name="u"):
    graph.conductor.upload(PianoUpload(id=name, name="tune", data=base64.b64encode(data).decode()))


def replanned(graph):
    wait_until(lambda: graph.run(0.05) or graph.conductor.state().state != "planning", "the plan")
    return graph.plan


def test_a_pin_is_planned_around_and_every_note_keeps_its_finger_after_a_seek():
    graph = Graph()
    graph.conductor.edit(PianoEdit(id="e", pins=[Pin(note=1, hand="right", finger=4)]))
    whole = [one.finger for one in replanned(graph).notes]
    assert whole[1] == 4 and graph.plan.pins == [Pin(note=1, hand="right", finger=4)]
    graph.transport.seek(1.0)
    assert [one.finger for one in replanned(graph).notes] == whole and graph.plan.notes[1].status == "skipped"
    assert [finger for _, finger in graph.conductor.fingering()[1]] == whole
    graph.conductor.edit(PianoEdit(pins=[Pin(note=1)]))
    assert not replanned(graph).pins
    with pytest.raises(RobolabError, match="no note 13"):
        graph.conductor.edit(PianoEdit(id="bad", pins=[Pin(note=13, hand="left")]))
    assert (graph.conductor.state().answer.id, graph.conductor.state().answer.ok) == ("bad", False)


def test_tracks_are_chosen_again_from_the_file_and_pins_stay():
    graph = Graph()
    upload(graph, midi(*(track(*note(at, 60 + at)) for at in range(3))))
    replanned(graph)
    graph.conductor.edit(PianoEdit(pins=[Pin(note=2, hand="right", finger=5)], tracks=[1, 3]))
    assert [one.chosen for one in replanned(graph).tracks] == [True, False, True]
    graph.conductor.edit(PianoEdit(tracks=[]))
    assert [(one.pitch, one.finger) for one in replanned(graph).notes][2:] == [(62, 5)]


def test_sheet_music_is_read_behind_the_music_and_a_corrected_file_is_planned_anew():
    pytest.importorskip("lxml")
    graph = Graph()
    for finger in (2, 4):
        upload(graph, sheet(written("C4", marks=fingers(finger))))
        assert replanned(graph).notes[0].finger == finger
    upload(graph, b"<score-partwise>", "broken")
    replanned(graph)
    assert (graph.results[-1].id, graph.results[-1].state) == ("broken", "refused")
    upload(graph, sheet(written("D4")), "overtaken")
    graph.conductor.command(PianoCommand(id="c", piece="ode-to-joy"))
    assert [one.state for one in graph.results if one.id == "overtaken"] == ["cancelled"]
    assert len(replanned(graph).notes) > 1


def test_live_playing_takes_over_from_the_piece_and_gives_it_back():
    graph = Graph()
    graph.conductor.set_live(True)
    assert not replanned(graph).notes and graph.keys == 88
    graph.transport.change(Settings(keys=25))
    assert replanned(graph).keys == graph.keys == 25
    graph.run(1.0)
    state = graph.conductor.state()
    assert state.live and state.state == "playing" and state.take.plan == graph.plan.id
    graph.conductor.set_live(False)
    assert len(replanned(graph).notes) == 13 and graph.conductor.state().state == "paused"
