"""The limits of speed, acceleration and jerk, for any aims."""

import numpy as np
import pytest

from robolab_ros.teleop.profile import TICK_S, Profile


def some_profile(rng, axes):
    speed, acceleration = rng.uniform(0.2, 6, axes), rng.uniform(2, 60, axes)
    limits = np.array(
        [[-9] * axes, [9] * axes, speed, acceleration, rng.uniform(10, 300, axes) * acceleration]
    )
    return Profile([limits], np.zeros(axes)), limits


def run(profile, aim, ticks, pace=1.0):
    course = profile.propose(np.tile(aim, (ticks, 1)), np.array([pace]))
    profile.advance(course, ticks)
    return course.positions[1 : ticks + 1]


@pytest.mark.parametrize("seed", range(20))
def test_no_aims_break_a_limit_and_braking_ends_where_it_was_foreseen(seed):
    rng = np.random.default_rng(seed)
    profile, limits = some_profile(rng, axes := int(rng.integers(1, 8)))
    rows = [np.zeros((3, axes))]
    for _ in range(40):
        aim = profile.positions + rng.normal(size=axes) * rng.choice([1e-4, 0.02, 2])
        rows.append(run(profile, aim, int(rng.integers(1, 20)), rng.choice([0.0, 1.0, 1.0])))
    foreseen = profile.resting
    rows.append(run(profile, aim, 400, pace=0.0))
    assert profile.is_at(0, foreseen)
    for order in (1, 2, 3):
        assert (
            np.abs(np.diff(np.vstack(rows), order, axis=0)) / TICK_S**order <= 1.0001 * limits[1 + order]
        ).all()


@pytest.mark.parametrize("seed", range(10))
def test_from_rest_it_goes_straight_to_its_aim_and_never_past_it(seed):
    rng = np.random.default_rng(seed)
    (profile, _), aim = some_profile(rng, 6), rng.normal(size=6) * rng.choice([0.01, 1])
    shares = run(profile, aim, 3000, rng.choice([0.6, 1.0])) / aim
    assert np.ptp(shares, axis=1).max() < 1e-6 and np.diff(shares[:, 0]).min() > -1e-9
    assert (profile.positions == aim).all() and profile.is_still(0)
