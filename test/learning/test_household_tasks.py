"""Upright, Pour and Insert: what succeeds, and what must not."""

import numpy as np
import pytest

from robolab_ros.envs import TaskEnv
from robolab_ros.learning.rollouts import Setup, workers

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("task", "robot", "engine"),
    [
        ("Upright", "panda", "pybullet"),
        ("Upright", "so101", "mujoco"),
        ("Pour", "panda", "mujoco"),
        ("Pour", "so101", "mujoco"),
        ("Insert", "ur5", "pybullet"),
        ("Insert", "panda", "mujoco"),
    ],
)
def test_the_expert_succeeds_and_earns_more_and_more(task, robot, engine):
    with TaskEnv(task, robot, engine=engine, reward_type="dense") as env:
        env.reset(seed=0)
        expert, rewards = env.expert(), []
        while not env.referee.success and env.world.time_s < env.task.time_limit_s:
            rewards.append(env.step(expert())[1])
        grade = env.referee.grade()
    assert (grade.success, grade.drops, grade.collisions, expert.failure) == (True, 0, 0, "")
    thirds = [np.mean(each) for each in np.array_split(rewards[:-1], 3)]
    assert thirds == sorted(thirds) and -1 <= min(rewards) < -0.5 and max(rewards[:-1]) <= 0 < rewards[-1]


@pytest.mark.parametrize(
    ("task", "reason"),
    [("Upright", "from upright"), ("Pour", "cup is held"), ("Insert", "from the hole")],
)
def test_a_policy_that_stops_on_the_way_fails_and_is_told_why(task, reason):
    with TaskEnv(task, "ur5") as env:
        env.reset(seed=1)
        expert, held = env.expert(), []
        while not env.referee.success and env.world.time_s < env.task.time_limit_s:
            env.step(action := expert())
            if env.snapshot.held["right"] and action[-1] == 0:
                held.append((env.get_state(), action))
        assert env.referee.success
        reasons = []
        # The last stop is with all done but the letting go.
        for state, action in (held[round(share * (len(held) - 1))] for share in (0, 0.25, 0.5, 0.75, 1)):
            env.set_state(state)
            assert not any(env.step(action)[2] for _ in range(20))
            reasons.append(env.referee.grade().reason)
    assert reason in reasons[0]


@pytest.mark.parametrize("policy", ["idle", "random"])
@pytest.mark.parametrize("task", ["Upright", "Pour", "Insert"])
def test_no_task_is_done_by_chance(task, policy):
    with workers(Setup(task, "ur5", policy=policy), 1, "") as attempts:
        assert [each.grade.success for each in attempts(range(2))] == [False, False]


def test_a_cup_too_near_the_base_is_moved_out_before_it_is_poured():
    with TaskEnv("Pour", "so101") as env:
        env.reset(seed=8)
        expert = env.expert()
        assert any(env.step(expert())[2] for _ in range(300)) and not expert.failure
        holds = [bool(then.holders("cup")) for then in env.referee.seen]
    assert np.count_nonzero(np.diff(holds)) == 4
