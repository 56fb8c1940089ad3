"""The transport's corners, on a stage that only takes notes. test_piano_live.py has it on the real graph."""

import numpy as np
import pytest

from harness.waiting import wait_until
from robolab_ros.errors import RefusedError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.piano import preparation
from robolab_ros.piano.pieces import bundled_score
from robolab_ros.piano.reference import reference_phrase
from robolab_ros.piano.transforms import Settings
from robolab_ros.piano.transport import Transport


class Rehearsal:
    def __init__(self, score):
        self.plans, self.goals, self.stops, self.paused, self.now_s = [], [], 0, False, 0.0
        self.transport = Transport(self, score, Settings())
        self.transport.wait_for("")
        self.run(0.0)

    def clock_s(self):
        return self.now_s

    def show_plan(self, plan):
        self.plans.append(plan)

    def move(self, goal):
        self.goals.append(goal)

    def stop_hands(self):
        self.stops += 1

    def hold_clock(self, paused):
        self.paused = paused

    def slow_clock(self, slow):
        pass

    def run(self, seconds):
        """Let planning end, then the clock run with the hands at rest. Returns the state."""
        piano = instrument(25)
        names = tuple(piano.robot.limits())
        positions = np.zeros(len(names))
        positions[[names.index(name) for name in piano.driven_joints]] = piano.rest_positions
        wait_until(lambda: self.transport.tick() or self.transport.state()["state"] != "planning")
        for _ in range(round(seconds / 0.02)):
            self.now_s += 0.0 if self.paused else 0.02
            self.transport.measure(JointSample(self.now_s, names, positions, 0 * positions, 0 * positions))
            self.transport.tick()
        return self.transport.state()


def test_the_stream_has_no_gap_and_stays_seconds_ahead():
    stage = Rehearsal(bundled_score("ode-to-joy"))
    stage.run(5.0)
    assert 4 <= stage.goals[-1].end_s - stage.now_s <= 6
    for before, after in zip(stage.goals, stage.goals[1:], strict=False):
        assert after.times_s[0] - before.end_s == pytest.approx(0, abs=0.0021)
    for goal in stage.goals:
        goal.check(instrument(25).driven_joints)


def test_a_loop_and_a_restart_reuse_the_plan():
    stage = Rehearsal(reference_phrase())
    stage.transport.loop = True
    state = stage.run(9.0)
    assert state["previous_take"]["complete"] and state["state"] == "playing"
    stage.transport.restart()
    state = stage.run(1.0)
    assert not state["previous_take"]["complete"] and len(stage.plans) == 1


def test_a_seek_while_paused_or_finished_waits_for_play():
    stage = Rehearsal(reference_phrase())
    stage.run(2.0)
    stage.transport.pause()
    stage.transport.seek(2.5)
    assert (stage.run(1.0)["state"], stage.paused) == ("paused", True)
    stage.transport.play()
    assert stage.run(5.0)["state"] == "finished"
    stage.transport.seek(1.0)
    state = stage.run(5.0)
    assert (state["state"], state["position_s"]) == ("paused", 1.0)
    stage.transport.play()
    assert stage.run(1.0)["take"]["plan"] == stage.plans[-1]["id"] and stage.plans[-1]["from_s"] == 1.25


def test_a_seek_past_the_last_strike_finishes_and_play_starts_again():
    stage = Rehearsal(reference_phrase())
    stage.transport.seek(3.7)
    assert stage.run(1.0)["state"] == "finished" and not stage.goals
    stage.transport.play()
    assert stage.run(1.0)["take"] and stage.plans[-1]["from_s"] == 0


def test_a_setting_changed_at_the_end_is_planned_but_not_played():
    stage = Rehearsal(reference_phrase())
    take = stage.run(7.0)["take"]
    stage.transport.change(Settings(transpose=2))
    state = stage.run(2.0)
    assert (state["state"], state["take"], stage.plans[-1]["notes"][0]["pitch"]) == ("finished", take, 62)


def test_a_stop_by_somebody_else_is_not_overruled():
    stage = Rehearsal(bundled_score("ode-to-joy"))
    stage.run(5.0)
    stage.transport.halt()
    sent = len(stage.goals)
    assert stage.run(5.0)["state"] == "paused" and len(stage.goals) == sent
    stage.transport.play()
    assert stage.run(1.0)["state"] == "playing" and 3 < stage.plans[-1]["from_s"] < 5


def test_a_clock_that_starts_again_resumes_where_the_music_broke_off():
    stage = Rehearsal(bundled_score("ode-to-joy"))
    stage.run(10.0)
    stage.now_s = 0.0
    state = stage.run(1.0)
    assert 8 < state["position_s"] < 10 and state["previous_take"]["until_clock_s"] == pytest.approx(10)


def test_motion_sent_on_a_stale_clock_after_a_stall_is_played_again():
    stage = Rehearsal(bundled_score("ode-to-joy"))
    take = stage.run(3.0)["take"]
    in_time_s = stage.goals[-1].end_s
    for stage.now_s in (5.0, 20.0):
        stage.transport.tick()
    assert stage.goals[-1].end_s > in_time_s
    assert 5 < stage.run(1.0)["position_s"] <= in_time_s - take["clock_offset_s"]


def test_a_start_that_was_sent_too_late_is_made_again(monkeypatch):
    stage = Rehearsal(reference_phrase())
    with monkeypatch.context() as patch:
        patch.setattr(stage, "move", lambda goal: setattr(stage, "now_s", goal.end_s))
        assert stage.run(0.4)["take"] is None
    assert stage.run(1.0)["take"]["from_clock_s"] > 2


def test_a_failure_of_the_planner_is_told_and_the_old_piece_is_kept(monkeypatch):
    stage = Rehearsal(reference_phrase())
    monkeypatch.setattr(preparation, "plan_performance", lambda *_: 1 / 0)
    stage.transport.load(bundled_score("ode-to-joy"))
    state = stage.run(1.0)
    assert "Ode to Joy could not be planned" in state["message"] and state["name"] == "Reference phrase"
    with pytest.raises(RefusedError, match="nothing is being planned"):
        stage.transport.cancel()
    stage.transport.play()
    assert stage.run(1.0)["take"]
