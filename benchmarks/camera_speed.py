"""A camera's frame beside so101-nexus's: python benchmarks/camera_speed.py --nexus PYTHON.

PYTHON is that of an environment with `so101-nexus==0.10.0`. Both sides draw the SO-101 at its pick-and-place
task, 320 × 240, lit and with shadows, through MuJoCo, EGL and Mesa, as `env.render()` after each step of a
moving arm. Times are of the processor, in all threads, for `render` alone: the median of `--rounds`, in which
each takes its turn.

so101-nexus is timed with its defaults, which are 8 samples a pixel and a shadow map of 8192 pixels, and with
ours, which are 1 and 512. That is the like-for-like figure. What is left of the difference is in the meshes:
it draws the maker's whole, and we simplify them. Ours also has textures, and reads the depth back.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time

import gymnasium
import numpy as np

FRAMES = 10
CASES = ("ours", "ours randomised", "nexus like ours", "nexus default")


def make(case: str) -> gymnasium.Env:
    if case.startswith("ours"):
        name = "robolab_ros.envs:robolab/PickPlace-v0"
        return gymnasium.make(name, robot="so101", render_mode="rgb_array", randomize=case != "ours")
    import so101_nexus.mujoco  # noqa: F401
    from so101_nexus.config import PickAndPlaceConfig, RenderConfig
    from so101_nexus.rendering import RenderingQuality

    quality = RenderingQuality(msaa_samples=0, shadow_map_size=512) if case == "nexus like ours" else None
    config = PickAndPlaceConfig(render=RenderConfig(320, 240, "side", quality=quality))
    return gymnasium.make("MuJoCoPickAndPlace-v1", config=config, render_mode="rgb_array")


def frame_ms(case: str) -> float:
    with make(case) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        times_s = []
        for _ in range(FRAMES + 2):
            env.step(0.3 * env.action_space.sample())
            began_s = time.process_time()
            rgb = env.render()
            times_s.append(time.process_time() - began_s)
        assert rgb.shape == (240, 320, 3) and rgb.std() > 10
    # The first frames compile Mesa's shaders.
    return 1000 * float(np.mean(times_s[2:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nexus", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--case", choices=CASES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        print(frame_ms(arguments.case))
        return
    pythons = {case: sys.executable if case.startswith("ours") else arguments.nexus for case in CASES}
    times_ms = {case: [] for case, python in pythons.items() if python}
    for _ in range(arguments.rounds):
        for case, found in times_ms.items():
            command = [pythons[case], __file__, "--case", case]
            said = subprocess.check_output(command, env=os.environ | {"MUJOCO_GL": "egl", "PYTHONPATH": ""})
            found.append(float(said.split()[-1]))
    medians_ms = {case: statistics.median(found) for case, found in times_ms.items()}
    for case, median_ms in medians_ms.items():
        print(f"{case:16} {median_ms:6.1f} ms   ours takes {medians_ms['ours'] / median_ms:.2f} of that")


if __name__ == "__main__":
    main()
