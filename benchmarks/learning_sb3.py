"""Stable-Baselines3 learns `Reach` with no wrapper: python benchmarks/learning_sb3.py [--robot ROBOT].

Run it in an environment of its own, which has `.[learn,robots]`, `torch` and `stable-baselines3`.

PPO gets the flat observation, the dense reward and end-effector actions, from `gymnasium.make`. After
each round of training, the policy is tried on 30 layouts that it did not train on. Training ends when it does
29 of them, or at the limit of processor time, which counts everything since the start, these trials too. The
score is then taken once, on 100 further layouts.
"""

import argparse
import time

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

ROUND_STEPS, ENVIRONMENTS = 8192, 8


def successes(model: PPO, env: gymnasium.Env, seeds: range) -> int:
    count = 0
    for seed in seeds:
        observation, terminated, truncated = env.reset(seed=seed)[0], False, False
        while not (terminated or truncated):
            observation, _, terminated, truncated, _ = env.step(
                model.predict(observation, deterministic=True)[0]
            )
        count += terminated
    return count


def learn(robot: str, seed: int, limit_s: float) -> None:
    def make() -> gymnasium.Env:
        options = {"obs_type": "vector", "reward_type": "dense", "action_type": "end_effector"}
        return gymnasium.make("robolab_ros.envs:robolab/Reach-v0", robot=robot, **options)

    torch.set_num_threads(1)
    trial = make()
    model = PPO(
        "MlpPolicy",
        DummyVecEnv([make] * ENVIRONMENTS),
        n_steps=128,
        batch_size=256,
        gamma=0.8,
        gae_lambda=0.8,
        learning_rate=1e-3,
        policy_kwargs={"log_std_init": -1},
        seed=seed,
    )
    while time.process_time() < limit_s:
        model.learn(ROUND_STEPS, reset_num_timesteps=False)
        done = successes(model, trial, range(2_000_000, 2_000_030))
        print(f"{model.num_timesteps} steps, {time.process_time():.0f} s: {done} of 30", flush=True)
        if done >= 29:
            break
    used_s = time.process_time()
    print(f"{successes(model, trial, range(3_000_000, 3_000_100))} of 100, after {used_s:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", default="")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit-s", type=float, default=560)
    given = parser.parse_args()
    learn(given.robot, given.seed, given.limit_s)
