"""Arm files with no YAML: whether each loads, agrees with PyBullet's kinematics, and reaches poses.

python benchmarks/robot_files.py [FILE...] [--poses 20]

With no file, it takes every fixed-base arm in example-robot-data. A pose comes from angles drawn
evenly within the limits, and is reached if physics measures the tool within 1 mm and 1° of it. For whether an
arm can grasp, run `robolab evaluate --task PickPlace --policy expert --robot FILE`.
"""

import argparse
import itertools
import math
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from harness.teleop_rig import Rig, reachable_pair
from robolab_ros.errors import RobolabError
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.engine.bullet_client import bullet
from robolab_ros.quiet import silenced
from robolab_ros.robots import ArmModel, load_robot
from robolab_ros.robots.files import PackageFinder, read_robot

FOLDERS = ("so_arm", "panda", "ur", "xarm", "z1", "kinova", "baxter")


def kinematics_error(path: Path, model: ArmModel, count: int = 200) -> tuple[float, float]:
    """The worst disagreement with PyBullet, which gets the file's own joints without the lab's edits."""
    robot = read_robot(path, PackageFinder(path.parent, ()), {})
    robot[:] = [each for each in robot if each.tag in ("link", "joint")]
    for link in robot.iter("link"):
        link[:] = []
    ElementTree.indent(robot)
    on = {"physicsClientId": bullet.connect(bullet.DIRECT)}
    with tempfile.NamedTemporaryFile(suffix=".urdf") as file, silenced():
        ElementTree.ElementTree(robot).write(file.name)
        body = bullet.loadURDF(file.name, useFixedBase=True, **on)
    names = [bullet.getJointInfo(body, n, **on)[1].decode() for n in range(bullet.getNumJoints(body, **on))]
    joints, pairs = [names.index(name) for name in model.arm.joints], []
    for angles in np.random.default_rng(0).uniform(model.lower, model.upper, (count, len(joints))):
        for joint, angle in zip(joints, angles, strict=True):
            bullet.resetJointState(body, joint, angle, **on)
        theirs = Pose(*bullet.getLinkState(body, joints[-1], computeForwardKinematics=1, **on)[4:6])
        pairs.append((model.tool_pose(angles), theirs))
    bullet.disconnect(**on)
    # The mount and the tool frame are the lab's own, so what is compared is the motion between two poses: its
    # angle, and how far it slides along its axis, are the same in any frames.
    ours, theirs = (
        np.array([_screw(*each) for each in itertools.pairwise(poses)]) for poses in zip(*pairs, strict=True)
    )
    worst_m, worst_rad = np.abs(ours - theirs).max(axis=0)
    return worst_m, worst_rad


def _screw(first: Pose, second: Pose) -> tuple[float, float]:
    turn = second.rotation @ first.rotation.T
    axis_by_sine = (turn - turn.T)[(2, 0, 1), (1, 2, 0)] / 2
    return float(np.subtract(second.position_m, first.position_m) @ axis_by_sine), first.distance_to(second)[
        1
    ]


def report(path: Path, poses: int) -> str:
    cell, rng, reached = load_robot(path), np.random.default_rng(0), 0
    with Rig(cell=cell) as rig:
        model = rig.controller.models["right"]
        for _ in range(poses):
            rig.move(**(targets := reachable_pair(rng, rig.controller.models)))
            reached += rig.pose("right").is_near(targets["right"], 0.001, math.radians(1))
        harm = [*rig.contacts, *(rig.broken_limits() if poses else ())]
    off_m, off_rad = kinematics_error(path, model)
    return (
        f"{len(model.lower)} axes, {cell.reach_m:.2f} m, gripper {'+'.join(model.arm.gripper.joints)}; "
        f"reached {reached} of {poses}; "
        f"contacts or broken limits: {harm or 'none'}; "
        f"kinematics within {1e6 * off_m:.2f} µm and {1e6 * off_rad:.2f} µrad"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--poses", type=int, default=20)
    arguments = parser.parse_args()
    files = arguments.files
    if not files:
        robots = PackageFinder(Path(), ()).package("example-robot-data") / "robots"
        files = [path for name in FOLDERS for path in sorted(robots.glob(f"{name}_description/*/*.urdf"))]
    for path in files:
        try:
            print(f"{path.name}: {report(path, arguments.poses)}", flush=True)
        except RobolabError as error:
            print(f"{path.name}: refused: {str(error).removeprefix(f'{path}: ')}")
