"""The pacer against a made-up wall clock."""

import pytest

from robolab_ros.nodes.pacing import Pacer


def run(pacer, seconds, time_scale=1.0, most_steps=10**6):
    total = 0
    for _ in range(round(seconds / 0.017)):
        steps = min(pacer.steps_due(pacer.last_wall_s + 0.017, time_scale), most_steps)
        pacer.stepped(steps)
        total += steps
    return total


@pytest.mark.parametrize("time_scale", [0.0, 0.01, 1.0, 4.0])
def test_steps_follow_the_wall_clock_without_drift(time_scale):
    pacer = Pacer(0.002, 0.0)
    assert run(pacer, 17, time_scale) == pytest.approx(8500 * time_scale, abs=1)
    assert not pacer.overloaded


def test_an_overload_is_measured_and_not_made_up_for():
    pacer = Pacer(0.002, 0.0)
    run(pacer, 17, most_steps=4)
    assert pacer.overloaded
    assert pacer.real_time_factor == pytest.approx(0.008 / 0.017)
    assert run(pacer, 3.4) * 0.002 <= 3.4 + 0.11
    assert not pacer.overloaded
