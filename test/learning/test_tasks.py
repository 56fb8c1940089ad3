import math
import pickle
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from robolab_ros.envs import TaskEnv
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.models.cell import builtin_cell
from robolab_ros.physics.world import World
from robolab_ros.tasks import TASKS, Features, Referee, Snapshot, Task, load_task
from robolab_ros.teleop.controller import ArmController


def play(env, policy, steps):
    """The rewards, until success."""
    rewards = []
    while len(rewards) < steps and not env.referee.success:
        observation, reward, *_ = env.step(policy())
        assert observation in env.observation_space
        rewards.append(reward)
    return rewards


@pytest.mark.parametrize(
    ("task", "robot", "arms", "engine", "fps"),
    [
        ("Reach", "ur5", 1, "mujoco", 50),
        ("Lift", "", 2, "pybullet", 10),
        ("PickPlace", "panda", 1, "mujoco", 30),
        ("Stack", "so101", 1, "mujoco", 10),
        ("Handover", "", None, "mujoco", 10),
    ],
)
@pytest.mark.slow
def test_the_expert_succeeds_and_earns_more_and_more_where_waiting_does_not(task, robot, arms, engine, fps):
    with closing(TaskEnv(task, robot, arms, engine=engine, fps=fps, reward_type="dense")) as env:
        home = env.reset(seed=5)[0]["observation.state"]
        waiting = play(env, lambda: home, fps * 7 // 10)
        assert not env.referee.success and -1 <= min(waiting) <= max(waiting) < -0.5
        rewards = play(env, env.expert(), 10 * fps)
        assert env.referee.success and (env.referee.grade().drops, env.referee.grade().collisions) == (0, 0)
        thirds = [np.mean(each) for each in np.array_split(rewards[:-1], 3)]
        assert thirds == sorted(thirds) and max(rewards[:-1]) <= 0 < 0.8 < rewards[-1]
        assert env.world.time_s == pytest.approx(env.steps / fps, abs=0.0026)


@pytest.mark.slow
def test_a_bar_that_is_held_by_its_end_stays_level():
    with closing(TaskEnv("Handover", "panda", engine="pybullet")) as env:
        env.reset(seed=5012)
        assert play(env, env.expert(), 100)[-1] == 1
        assert abs(env.snapshot.pose("red_bar").rotation[2, 1]) < 0.02


@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"action_type": "end_effector", "obs_type": "pixels", "cameras": ["scene"]},
        {"obs_type": "vector", "reward_type": "dense", "fps": 30},
    ],
)
def test_gymnasium_accepts_the_environment(options):
    with gymnasium.make("robolab_ros.envs:robolab/Lift-v0", render_mode="rgb_array", **options) as env:
        check_env(env.unwrapped)
        assert env.spec.max_episode_steps == 8 * options.get("fps", 10) == 8 * env.metadata["render_fps"]
        if "cameras" in options:
            assert list(env.reset()[0]) == ["observation.state", "observation.images.scene"]


@pytest.mark.parametrize(
    ("options", "steps"),
    [({}, 50), ({"fps": 30}, 150), ({"max_episode_steps": 3}, 3), ({"max_episode_steps": 60}, 60)],
)
def test_a_vector_environment_gives_each_seed_its_own_episode_until_the_time_limit(options, steps):
    with closing(gymnasium.make_vec("robolab_ros.envs:robolab/Reach-v0", 3, **options)) as envs:
        action = envs.reset(seed=[1, 2, 1])[0]["observation.state"] + 0.1
        steps = [envs.step(action) for _ in range(steps)]
    first, other, again = steps[-1][0]["observation.environment_state"]
    assert (first == again).all() and (first != other).any()
    assert steps[-1][3].all() and not steps[-2][3].any()


@pytest.mark.parametrize("engine", ["mujoco", "pybullet"])
def test_a_seed_and_a_restored_state_each_give_the_same_episode(engine):
    def rest_of(env, actions):
        return [(seen.tolist(), *rest) for seen, *rest in map(env.step, actions)]

    options = {"engine": engine, "fps": 30, "obs_type": "vector", "reward_type": "dense"}
    with (
        gymnasium.make("robolab_ros.envs:robolab/Lift-v0", max_episode_steps=50, **options) as env,
        gymnasium.make("robolab_ros.envs:robolab/Lift-v0", max_episode_steps=50, **options) as other,
    ):
        env.reset(seed=3)
        expert, actions, steps, states = env.unwrapped.expert(), [], [], []
        while not env.unwrapped.referee.success and len(actions) < 200:
            states.append(env.unwrapped.get_state())
            actions.append(expert())
            steps += rest_of(env, actions[-1:])
        assert steps[-1][2] and not steps[48][3] and steps[49][3]
        for at in (len(actions) - 25, len(actions) - 4):
            for each in (other, env):
                assert (
                    each.unwrapped.set_state(pickle.loads(pickle.dumps(states[at]))).tolist()
                    == steps[at - 1][0]
                )
                assert rest_of(each, actions[at:]) == steps[at:]
        other.reset(seed=3)
        assert rest_of(other, actions) == steps
    with (
        closing(TaskEnv("Lift", engine=engine)) as slower,
        pytest.raises(InputError, match="same task and fps"),
    ):
        slower.set_state(states[0])


def test_the_flat_observation_has_named_poses_and_their_velocities():
    with closing(TaskEnv("Lift", obs_type="vector", fps=50)) as env:
        action = env.reset(seed=1)[0][:7] - 0.6
        rows = [dict(zip(env.features.vector_names, env.step(action)[0], strict=True)) for _ in range(12)]
        now, joint = env.snapshot, env.action_names[0]
        assert env.features.observe(now)["observation.state"] == pytest.approx([*rows[-1].values()][:7])
    for name, pose in (("right_tool", now.tools["right"]), ("red_block", now.pose("red_block"))):
        parts = [rows[-1][f"{name}.{part}"] for part in ("x_m", "y_m", "z_m", "qx", "qy", "qz", "qw")]
        assert parts == pytest.approx([*pose.position_m, *pose.orientation], abs=1e-6)
    for position, velocity in ((joint, f"{joint}.velocity"), ("right_tool.y_m", "right_tool.vy_m_s")):
        assert rows[-2][velocity] == pytest.approx((rows[-1][position] - rows[-3][position]) / 0.04, rel=0.15)


def test_bad_arguments_are_refused_by_name():
    class Plain(TASKS["Lift"]):
        reward = Task.reward

    for options, cause in (
        ({"fps": 0}, "fps"),
        ({"fps": 12.5}, "fps"),
        ({"engine": "mujuco"}, "mujoco"),
        ({"reward_type": "dense"}, "`reward` method"),
        ({"obs_type": "vector", "cameras": "wrist"}, "pictures"),
    ):
        with pytest.raises(InputError, match=cause):
            TaskEnv(Plain, **options)


def test_end_effector_actions_add_up_along_the_worlds_axes():
    with closing(TaskEnv("Reach", action_type="end_effector")) as env:
        start = env.reset(seed=0)[0]["observation.environment_state"][:4]
        for action in [[0.5, 0, -1, 0, 0, 0.5, -1]] * 3 + [[0] * 6 + [-1]] * 4:
            observation = env.step(action)[0]
        moved = observation["observation.environment_state"][:4] - start
        assert moved == pytest.approx([0.06, 0, -0.12, 0.3], abs=0.004)
        assert observation["observation.state"][-1] < 0.01
        for action, cause in (
            ([0] * 6, "7 numbers"),
            (None, "7 numbers"),
            ([np.nan] * 7, "NaN"),
            ([40] * 7, "units"),
        ):
            with pytest.raises(RefusedError, match=cause):
                env.step(action)


@pytest.mark.parametrize("shoulder_rad", [0.2, 2.0], ids=["in the open", "into the table"])
def test_a_step_gives_the_setpoints_that_the_live_controller_gives_tick_by_tick(shoulder_rad):
    cell = builtin_cell(2)
    features, rng = Features(TASKS["Lift"](cell)), np.random.default_rng(0)
    whole, ticked = ArmController(cell), ArmController(cell)
    action = features.pack(whole.joint_names, cell.home_positions)
    action[8] += shoulder_rad
    for step in range(12):
        goal = features.goal(action + rng.normal(0, 0.05, len(action)), step / 10)
        whole.accept(goal)
        ticked.accept(goal)
        rows = np.vstack([ticked.setpoints(step / 10 + tick / 50).positions for tick in range(1, 6)])
        assert whole.setpoints(step / 10 + 0.1).positions == pytest.approx(rows, abs=1e-6)
    assert (abs(features.pack(whole.joint_names, rows[-1])[8] - action[8]) > 0.5) == (shoulder_rad > 1)


def judge(task, frames):
    """Each frame is where the red thing is, from the last object's start, and who holds it or touches it."""
    task = TASKS.get(task, task)(builtin_cell(2))
    with World(task.cell, task.spec, 0) as world:
        start = Snapshot.of(world)
    red, *_, base = [*task.spec.objects] * 2
    referee = Referee(task)
    for index, (shift_m, holders) in enumerate(frames):
        item = replace(start.objects[red], position_m=tuple(np.add(start.objects[base].position_m, shift_m)))
        held = {side: red if side in holders else None for side in start.held}
        changes = {
            "objects": start.objects | {red: item},
            "held": held,
            "touched": {red} if holders else set(),
        }
        referee.see(replace(start, time_s=index / 10, **changes))
    return referee.grade()


class Over(TASKS["Stack"]):
    def is_done(self, now, before):
        return math.dist(now.position("red_block")[:2], now.position("green_block")[:2]) < 0.02


class High(TASKS["Stack"]):
    def is_done(self, now, before):
        return now.heights_m("red_block")[0] > 0.95


def test_a_users_task_must_be_let_go_too_unless_its_goal_needs_the_grip():
    on_top, aloft = (0, 0, 0.045), (0, 0, 0.2)
    assert judge(Over, [(on_top, "")] * 7).success and judge(High, [(aloft, "right")] * 7).success
    for frame in ((on_top, "a finger"), (on_top, "right"), (aloft, "right")):
        assert judge(Over, [frame] * 7).reason == "an arm has not let go of red_block"
    creeping = [((0.0002 * n, 0, 0.045), "") for n in range(12)]
    assert judge(Over, creeping).reason == "red_block has not come to rest"


def test_success_needs_the_goal_to_hold_at_rest_and_let_go():
    on_top = (0, 0, 0.045)
    assert judge("Stack", [((0, 0.2, 0), "")] * 3 + [(on_top, "")] * 6).time_s == 0.3
    assert not judge("Stack", [(on_top, "")] * 5).success
    assert not judge("Stack", [(on_top, "right")] * 9).success
    assert not judge("Stack", [(on_top, "a finger")] * 9).success
    assert not judge("Stack", [((0, 0.04, 0.045), "")] * 9).success
    assert not judge("Stack", [((0.001 * n, 0, 0.045), "") for n in range(12)]).success
    assert not judge("Stack", [(on_top, "")] * 9 + [((0, 0.1, 0), "")]).success


def test_a_handover_must_be_in_the_air_and_a_fall_is_a_drop():
    up, down = (0, 0, 0.1), (0, 0, 0)
    assert judge("Handover", [(up, "left"), (up, "left right")] + [(up, "right")] * 6).success
    assert not judge("Handover", [(up, "left")] + [(up, "left right")] * 9).success
    dropped = judge("Handover", [(up, "left"), (down, ""), (down, "")] + [(up, "right")] * 9)
    assert (dropped.success, dropped.drops) == (False, 1) and "red_bar was dropped at 0.1 s" in dropped.reason


def test_bad_tasks_are_refused_by_name(tmp_path):
    (tmp_path / "random.py").write_text(
        "from robolab_ros.tasks import Task\nclass T(Task): instruction = 'x'"
    )
    for name, cause in (
        ("Lifts", "Lift"),
        (f"{tmp_path}/random.py:T", "no `objects`"),
        ("os:sep", "subclass"),
    ):
        with pytest.raises(InputError, match=cause):
            load_task(name)
    with pytest.raises(InputError, match="needs 2 arms"):
        TaskEnv("Handover", arms=1)


@pytest.mark.slow
def test_learning_imports_neither_ros_nor_torch():
    code = "import sys, robolab_ros.learning.rollouts; assert not {'rclpy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
