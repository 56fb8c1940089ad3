"""The transport's corners, on a driver that only takes notes. test_piano_live.py has it on the real graph."""

import numpy as np
import pytest

from harness.waiting import wait_until
from robolab_ros.errors import RefusedError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.piano.planning import preparation
from robolab_ros.piano.playing.transport import Transport
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.reference import reference_phrase
from robolab_ros.piano.score.transforms import Settings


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
    driver = Rehearsal(bundled_score("ode-to-joy"))
    driver.run(5.0)
    assert 4 <= driver.goals[-1].end_s - driver.now_s <= 6
    for before, after in zip(driver.goals, driver.goals[1:], strict=False):
        assert after.times_s[0] - before.end_s == pytest.approx(0, abs=0.0021)
    for goal in driver.goals:
        goal.check(instrument(25).driven_joints)


def test_a_loop_and_a_restart_reuse_the_plan():
    driver = Rehearsal(reference_phrase())
    driver.transport.loop = True
    state = driver.run(9.0)
    assert state["previous_take"]["complete"] and state["state"] == "playing"
    driver.transport.restart()
    state = driver.run(1.0)
    assert not state["previous_take"]["complete"] and len(driver.plans) == 1


def test_a_seek_while_paused_or_finished_waits_for_play():
    driver = Rehearsal(reference_phrase())
    driver.run(2.0)
    driver.transport.pause()
    driver.transport.seek(2.5)
    assert (driver.run(1.0)["state"], driver.paused) == ("paused", True)
    driver.transport.play()
    assert driver.run(5.0)["state"] == "finished"
    driver.transport.seek(1.0)
    state = driver.run(5.0)
    assert (state["state"], state["position_s"]) == ("paused", 1.0)
    driver.transport.play()
    assert driver.run(1.0)["take"]["plan"] == driver.plans[-1]["id"] and driver.plans[-1]["from_s"] == 1.25


def test_a_seek_past_the_last_strike_finishes_and_play_starts_again():
    driver = Rehearsal(reference_phrase())
    driver.transport.seek(3.7)
    assert driver.run(1.0)["state"] == "finished" and not driver.goals
    driver.transport.play()
    assert driver.run(1.0)["take"] and driver.plans[-1]["from_s"] == 0


def test_a_setting_changed_at_the_end_is_planned_but_not_played():
    driver = Rehearsal(reference_phrase())
    take = driver.run(7.0)["take"]
    driver.transport.change(Settings(transpose=2))
    state = driver.run(2.0)
    assert (state["state"], state["take"], driver.plans[-1]["notes"][0]["pitch"]) == ("finished", take, 62)


def test_a_stop_by_somebody_else_is_not_overruled():
    driver = Rehearsal(bundled_score("ode-to-joy"))
    driver.run(5.0)
    driver.transport.halt()
    sent = len(driver.goals)
    assert driver.run(5.0)["state"] == "paused" and len(driver.goals) == sent
    driver.transport.play()
    assert driver.run(1.0)["state"] == "playing" and 3 < driver.plans[-1]["from_s"] < 5


def test_a_clock_that_starts_again_resumes_where_the_music_broke_off():
    driver = Rehearsal(bundled_score("ode-to-joy"))
    driver.run(10.0)
    driver.now_s = 0.0
    state = driver.run(1.0)
    assert 8 < state["position_s"] < 10 and state["previous_take"]["until_clock_s"] == pytest.approx(10)


def test_motion_sent_on_a_stale_clock_after_a_stall_is_played_again():
    driver = Rehearsal(bundled_score("ode-to-joy"))
    take = driver.run(3.0)["take"]
    in_time_s = driver.goals[-1].end_s
    for driver.now_s in (5.0, 20.0):
        driver.transport.tick()
    assert driver.goals[-1].end_s > in_time_s
    assert 5 < driver.run(1.0)["position_s"] <= in_time_s - take["clock_offset_s"]


def test_a_start_that_was_sent_too_late_is_made_again(monkeypatch):
    driver = Rehearsal(reference_phrase())
    with monkeypatch.context() as patch:
        patch.setattr(driver, "move", lambda goal: setattr(driver, "now_s", goal.end_s))
        assert driver.run(0.4)["take"] is None
    assert driver.run(1.0)["take"]["from_clock_s"] > 2


def test_a_failure_of_the_planner_is_told_and_the_old_piece_is_kept(monkeypatch):
    driver = Rehearsal(reference_phrase())
    monkeypatch.setattr(preparation, "plan_performance", lambda *_: 1 / 0)
    driver.transport.load(bundled_score("ode-to-joy"))
    state = driver.run(1.0)
    assert "Ode to Joy could not be planned" in state["message"] and state["name"] == "Reference phrase"
    with pytest.raises(RefusedError, match="nothing is being planned"):
        driver.transport.cancel()
    driver.transport.play()
    assert driver.run(1.0)["take"]
