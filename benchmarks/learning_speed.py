"""The environments' speed beside two peers', and `collect`'s beside an earlier release's.

    python benchmarks/learning_speed.py [--nexus PYTHON] [--aloha PYTHON] [--earlier PYTHON]
    python benchmarks/learning_speed.py --profile so101|two|collect

Each PYTHON is that of an environment of its own, with `so101-nexus==0.10.0` (Python 3.12), `gym-aloha`, or
the earlier release. Times are of the processor: the median of `--rounds`, in which each takes its turn.

Every environment comes from `gymnasium.make`, at 50 actions a second, and is given the same function: it
resets, and steps a list of actions that was made beforehand. Resets are counted. Ours keeps its limits and
collision guard, which the peers do not have, and is timed with its defaults, and also with the flat
observation and the dense reward, which so101-nexus always computes.

- A sweep goes in a straight line to a new random pose each second, anywhere in the joints' ranges.
- The expert's motion is our expert's joint actions. so101-nexus has the same arm, and is given the same
  angles, though its cube lies elsewhere. gym-aloha has other arms, and swings them in the open,
  with no contact, which is its cheapest motion. It has no state-only mode, so its renderer is taken out.
- `collect` is the whole command at the earlier 10 frames a second, from state, with start-up and writing.
"""

import argparse
import cProfile
import json
import os
import pstats
import resource
import statistics
import subprocess
import sys
import tempfile
import time

import gymnasium
import numpy as np

FPS, EPISODE_S, EPISODES = 50, 6, 10
OURS = {"so101": ("PickPlace", "so101"), "two": ("Handover", "")}
RICH = {"obs_type": "vector", "reward_type": "dense"}
ALOHA_HOME = np.array([0, -0.96, 1.16, 0, -0.3, 0, 0.1] * 2)


def sweeps(home: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> list[np.ndarray]:
    random, episodes = np.random.default_rng(0), []
    for _ in range(EPISODES):
        poses = np.vstack([home, random.uniform(lower, upper, (EPISODE_S, len(home)))])
        episodes.append(np.vstack([np.linspace(*poses[at : at + 2], FPS) for at in range(EPISODE_S)]))
    return episodes


def step_us(env: gymnasium.Env, episodes: list) -> float:
    episodes = [np.array(actions, np.float32) for actions in episodes]
    for timed in (episodes[:1], episodes):
        began_s = time.process_time()
        for seed, actions in enumerate(timed):
            env.reset(seed=seed)
            for action in actions:
                env.step(action)
    return 1e6 * (time.process_time() - began_s) / sum(map(len, episodes))


def ours(case: str, **options: str) -> gymnasium.Env:
    task, robot = OURS[case]
    return gymnasium.make(f"robolab_ros.envs:robolab/{task}-v0", robot=robot, fps=FPS, **options)


def our_motions(case: str) -> dict[str, list[np.ndarray]]:
    with ours(case) as env:
        home = env.reset(seed=0)[0]["observation.state"]
        expert, shown = env.unwrapped.expert(), []
        for seed in range(EPISODES):
            env.reset(seed=seed)
            expert.reset()
            shown.append([expert()])
            while not any(env.step(shown[-1][-1])[2:4]):
                shown[-1].append(expert())
        return {"sweeps": sweeps(home, env.action_space.low, env.action_space.high), "expert": shown}


def nexus(motion: str, shown: list) -> float:
    import so101_nexus.mujoco  # noqa: F401

    env = gymnasium.make("MuJoCoPickAndPlace-v1")
    lower, upper = env.action_space.low, env.action_space.high
    if motion == "sweeps":
        return step_us(env, sweeps(env.reset(seed=0)[0][:6], lower, upper))
    # Its gripper is an angle, where ours is a share of the range.
    scale, offset = [1] * 5 + [upper[5] - lower[5]], [0] * 5 + [lower[5]]
    return step_us(env, [np.array(actions) * scale + offset for actions in shown])


def aloha(motion: str, shown: list) -> float:
    import gym_aloha  # noqa: F401
    from dm_control import mujoco

    mujoco.Physics.render = lambda *_, **__: np.zeros((1, 1, 3), np.uint8)
    env = gymnasium.make(
        "gym_aloha/AlohaTransferCube-v0", obs_type="pixels_agent_pos", disable_env_checker=True
    )
    if motion == "sweeps":
        return step_us(env, sweeps(ALOHA_HOME, env.action_space.low, env.action_space.high))
    return step_us(env, [ALOHA_HOME + 0.2 * np.sin(np.arange(len(each)) / 25)[:, None] for each in shown])


def peer_us(python: str, peer: str, motion: str, episodes: list) -> float:
    request = json.dumps([peer, motion, [np.array(actions).tolist() for actions in episodes]])
    command = [python, "-W", "ignore", __file__, "--as-peer"]
    environment = os.environ | {"MUJOCO_GL": "disable", "PYTHONPATH": ""}
    return float(subprocess.check_output(command, input=request, text=True, env=environment).split()[-1])


def collect_words(folder: str, episodes: int) -> list[str]:
    return [
        *f"collect --task PickPlace --robot so101 --cameras none --episodes {episodes} --out".split(),
        folder,
    ]


def collect_s(python: str, episodes: int, *options: str) -> float:
    before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-P", "-m", "robolab_ros", *collect_words(folder, episodes), *options]
        subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s


def compare(given: argparse.Namespace) -> None:
    print("| case | motion | ours | with vector and dense | the peer | times as fast |\n" + "|---" * 6 + "|")
    for case, peer, python in (("so101", "nexus", given.nexus), ("two", "aloha", given.aloha)):
        with ours(case) as plain, ours(case, **RICH) as rich:
            for motion, episodes in our_motions(case).items():
                rounds = [
                    (
                        step_us(plain, episodes),
                        step_us(rich, episodes),
                        peer_us(python, peer, motion, episodes) if python else np.nan,
                    )
                    for _ in range(given.rounds)
                ]
                times_us = list(map(statistics.median, zip(*rounds, strict=True)))
                cells = " | ".join(f"{each:.0f} µs" for each in times_us)
                ratios = f"{times_us[2] / times_us[0]:.1f}, and {times_us[2] / times_us[1]:.1f}"
                print(f"| {case} | {motion} | {cells} | {ratios} |", flush=True)
    if given.earlier:
        now_s = collect_s(sys.executable, given.episodes, "--fps", "10")
        then_s = collect_s(given.earlier, given.episodes)
        print(f"collect: {now_s:.1f} s, and earlier {then_s:.1f} s: {then_s / now_s:.1f} times as fast")


def profile(case: str) -> None:
    profiler = cProfile.Profile()
    if case == "collect":
        from robolab_ros.cli.main import main

        for episodes, run in ((1, lambda work, words: work(words)), (30, profiler.runcall)):
            with tempfile.TemporaryDirectory() as folder:
                run(main, collect_words(folder, episodes))
    else:
        with ours(case) as env:
            for motion, episodes in our_motions(case).items():
                print(f"{motion}: {step_us(env, episodes[:4]):.0f} µs a step")
                profiler.runcall(step_us, env, episodes[:2])
    pstats.Stats(profiler).strip_dirs().sort_stats("cumulative").print_stats(45)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("--nexus", "--aloha", "--earlier"):
        parser.add_argument(name, metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--episodes", type=int, default=200, help="for collect")
    parser.add_argument("--profile", choices=[*OURS, "collect"])
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.as_peer:
        peer, *request = json.load(sys.stdin)
        print({"nexus": nexus, "aloha": aloha}[peer](*request))
    elif given.profile:
        profile(given.profile)
    else:
        compare(given)
