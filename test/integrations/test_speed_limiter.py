"""A real arm's targets never jump, whatever the lab, the loop and the arm itself do."""

import math
import random

import pytest

from robolab_link.lab import Axis
from robolab_link.limiter import JOINING_SHARE, LONGEST_STEP_S, MAX_LEAD, SpeedLimiter

AXES = {"pan": Axis(False, -110, 110), "lift": Axis(False, -100, 100), "grip": Axis(True, 0, 90)}
SPEED, FRAME_S = 90.0, 1 / 30


def pose(pan=0.0, lift=0.0, grip=0.0):
    return {"pan": pan, "lift": lift, "grip": grip}


class Rig:
    """An arm that goes to each target at once, unless it is said to be elsewhere."""

    def __init__(self, start):
        self.limiter, self.now_s = SpeedLimiter(AXES, SPEED), 0.0
        self.targets = self.limiter.step(start, start, 0.0)

    def run(self, goal, frames=1, after_s=FRAME_S, **measured):
        for _ in range(frames):
            self.now_s += after_s
            self.targets = self.limiter.step(goal, self.targets | measured, self.now_s)
        return self.targets


@pytest.mark.parametrize("seed", range(40))
def test_no_target_is_too_fast_or_further_past_a_limit_and_silence_holds(seed):
    rng = random.Random(seed)
    speed, now_s = rng.uniform(10, 360), rng.uniform(0, 1e6)
    limiter, arm = SpeedLimiter(AXES, speed), {name: rng.uniform(-120, 120) for name in AXES}
    goal, before = pose(), limiter.step(pose(), arm, now_s)
    assert before == arm
    for _ in range(600):
        if rng.random() < 0.05:
            jumped = {name: rng.uniform(-200, 200) for name in AXES}
            goal = rng.choice([None, jumped, jumped, jumped | {"lift": math.nan}])
        now_s += (elapsed_s := rng.choice([0.0, 0.001, FRAME_S, FRAME_S, FRAME_S, 0.2, 30.0]))
        share = rng.choice([0.0, 0.3, 1.0])
        arm = {name: at + share * (before[name] - at) for name, at in arm.items()}
        targets = limiter.step(goal, arm, now_s)
        for name, axis in AXES.items():
            assert abs(targets[name] - before[name]) <= speed * min(elapsed_s, LONGEST_STEP_S) + 1e-6
            assert min(axis.lower, before[name]) <= targets[name] <= max(axis.upper, before[name])
            assert abs(targets[name] - arm[name]) <= MAX_LEAD + 1e-6
        assert targets == before or (goal and math.isfinite(goal["lift"]))
        before = targets


def test_a_far_goal_is_joined_slowly_along_a_line_and_then_followed_exactly():
    rig = Rig(pose())
    assert rig.run(pose(60, -30), 30) == pytest.approx(
        pose(SPEED * JOINING_SHARE, -SPEED * JOINING_SHARE / 2)
    )
    assert rig.limiter.is_behind
    assert rig.run(pose(60, -30), 31) == pytest.approx(pose(60, -30))
    for frame in range(20):
        goal = pose(60 - 2.5 * frame, -30, 2.5 * frame)
        assert rig.run(goal) == pytest.approx(goal) and not rig.limiter.is_behind


def test_after_a_stall_it_starts_from_where_something_else_has_put_the_arm():
    targets = Rig(pose()).run(pose(), after_s=2.0, pan=70)
    assert targets["pan"] == pytest.approx(70 - SPEED * JOINING_SHARE * LONGEST_STEP_S)


def test_a_slow_loop_does_not_let_a_loaded_arm_sink_or_a_grip_loosen():
    rig = Rig(pose(grip=30))
    held = rig.run(pose(), 60, grip=30)
    assert held == pytest.approx(pose(grip=30 - MAX_LEAD))
    for _ in range(20):
        assert rig.run(None, after_s=1.0, lift=rig.targets["lift"] - 3, grip=30) == held


def test_an_arm_that_is_held_back_does_not_keep_the_lab_waiting():
    rig = Rig(pose())
    assert rig.run(pose(40), 30, pan=0)["pan"] == MAX_LEAD and not rig.limiter.is_behind


def test_one_wild_reading_moves_no_target_far():
    assert abs(Rig(pose()).run(pose(), pan=180)["pan"]) <= SPEED * FRAME_S


@pytest.mark.parametrize("measured", [{}, pose(lift=math.nan)])
def test_with_no_position_there_is_no_target(measured):
    with pytest.raises(ValueError, match=r"does not say where its .*lift"):
        SpeedLimiter(AXES, SPEED).step(pose(), measured, 0.0)
