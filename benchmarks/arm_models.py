"""What one question to an ArmModel costs, in microseconds of CPU time.

python benchmarks/arm_models.py [ROBOT...]

The arm swings by up to 0.4 rad about its home. The guard's question is 15 rows of that swing, as long as a
braking path, and each call starts one row later. The inverse gets poses from all over the joint space.
"""

import sys
import time

import numpy as np

from robolab_ros.robots import arm_models, load_robot


def microseconds(ask, questions):
    ask(questions[0])
    start_s = time.process_time()
    for question in questions:
        ask(question)
    return 1e6 * (time.process_time() - start_s) / len(questions)


def report(robot):
    cell = load_robot(robot)
    model = arm_models(cell)["right"]
    home = np.array(model.arm.home)
    other = home if len(cell.arms) > 1 else None
    swing = home + 0.4 * np.sin(np.outer(np.arange(215), np.arange(1, len(home) + 1)) / 150)
    paths = [swing[start : start + 15] for start in range(200)]
    rows = np.random.default_rng(0).uniform(model.lower, model.upper, (30, len(home)))
    costs = {
        "jacobian": microseconds(model.jacobian, swing),
        "guard": microseconds(lambda path: model.obstacle(path, other, 0.0025, leaving=True), paths),
        "distances": microseconds(lambda angles: model.distances(angles, other, 0.06 * cell.scale), swing),
        "inverse": microseconds(lambda pose: model.inverse(pose, home), list(map(model.tool_pose, rows))),
    }
    print(f"{cell.name}: " + ", ".join(f"{name} {cost:.0f}" for name, cost in costs.items()))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("", "so101", "panda", "ur5"):
        report(name)
