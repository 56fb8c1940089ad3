"""ShadowPianist in RoboPianist's own environment. docs/robopianist.md says how to install it."""

import importlib.util

import numpy as np
import pytest

from robolab_ros.errors import InputError, MissingDependencyError
from robolab_ros.piano import ShadowPianist
from robolab_ros.piano.planning.abilities import Abilities

needs_the_extra = pytest.mark.skipif(
    not importlib.util.find_spec("robopianist"), reason="needs the robopianist extra"
)


def environment(**options):
    from robopianist import suite, wrappers

    options = {"gravity_compensation": True, "trim_silence": True, **options}
    song = "RoboPianist-debug-DMajorScaleTwoHands-v0"
    return wrappers.MidiEvaluationWrapper(suite.load(song, seed=0, stretch=0.4, task_kwargs=options))


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _name: None)
    with pytest.raises(MissingDependencyError, match=r"\.\[robopianist\]"):
        ShadowPianist(None)


def test_the_shared_search_gives_up_the_fewest_frames():
    pytest.importorskip("mujoco")
    from robolab_ros.piano.shadow.touches import fingering

    # One thumb, which needs an empty frame between two keys.
    thumb = Abilities(
        pitches=range(60, 63),
        sides=("right",),
        gap_s=np.full((15, 15), 0.05 - 1e-6),
        possible=np.arange(15) % 5 == 0,
        wrist_m=np.zeros(15),
        descent_s=0.0,
        ascent_s=0.0,
        shortest_hold_s=0.05,
        lift_to_silence_s=0.0,
    )
    roll = np.zeros((12, 3), dtype=bool)
    roll[:5, 0] = roll[5:, 1] = roll[7, 2] = True
    assert fingering(roll, thumb, 0.05)[:, 0].tolist() == [0] * 4 + [-1] + [1] * 7
    assert (fingering(np.zeros_like(roll), thumb, 0.05) == -1).all()


@pytest.mark.slow
@needs_the_extra
def test_it_plays_a_scale_by_its_actions_alone():
    env = environment(randomize_hand_positions=True)
    timestep = env.reset()
    policy, spec = ShadowPianist(env), env.action_spec()
    while not timestep.last():
        before = env.physics.get_state()
        action = spec.validate(policy(timestep))
        assert np.array_equal(env.physics.get_state(), before)
        timestep = env.step(action)
    assert env.get_musical_metrics()["f1"] > 0.85
    with pytest.raises(InputError, match="reset"):
        policy(timestep)
    spec.validate(policy(env.reset()))


@pytest.mark.slow
@needs_the_extra
def test_it_refuses_other_hands_and_other_environments():
    with pytest.raises(InputError, match="reduced_action_space"):
        ShadowPianist(environment(reduced_action_space=True))
    with pytest.raises(InputError, match=r"suite\.load"):
        ShadowPianist(object())
