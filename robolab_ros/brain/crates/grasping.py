"""The two moves that handle a crate: lifting one that is free, and setting the held one down."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.script import SETTLE_S, CrateScript
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import GRIPPER_M
from robolab_ros.models.crates import crate
from robolab_ros.robots.crate_arm.kinematics import pose_at
from robolab_ros.robots.crate_arm.routes import CONTACT_MARGIN_M, TRAVEL_MARGIN_M, gripper_line

# The usual opening, a narrow one for a tight spot, and wide ones for a crate that stands askew.
_OPENINGS_RAD = (0.14, 0.095, 0.25, 0.4, 0.6)
# Ways from a crate into open space, as (outward, upward) offsets. The last draws back towards the base,
# for the top of a tower that the arm cannot rise above.
_EXITS_M = ([(0.0, 0.26)], [(0.0, 0.34)], [(0.0, 0.62)], [(0.0, 0.9)], [(0.0, 0.04), (-0.33, 0.12)])
_CLOSE_MARGIN_M = 0.003
_RELEASE_HEIGHT_M = 0.001
_MAX_TILT_RAD = math.radians(10)


def lifted(script: CrateScript, name: str) -> CrateScript:
    """With empty jaws, grasp a crate that has nothing on it and lift it clear. Raises RefusedError."""
    world, centre_m = script.world, script.world.position(name)
    try:
        if world.tilt_rad(name) > _MAX_TILT_RAD:
            raise RefusedError("it is not lying flat")
        pose = pose_at(centre_m, script.pose)
        approach = _empty_exit(world, pose)[::-1]
        script = script.travelled(approach[0], f"Move over {name}").waited(0.1)
        script = script.followed(approach, f"Lower around {name}").waited(0.1).with_jaws(0.0, f"Grip {name}")
        script = script.followed(_loaded_exit(script.world, script.pose), f"Lift {name}")
    except RefusedError as error:
        raise RefusedError(f"{name} cannot be picked up: {error}") from None
    return script


def set_down(script: CrateScript, centre_m: Floats, where: str) -> CrateScript:
    """Set the held crate down with its centre at `centre_m`, and draw away. Raises RefusedError."""
    world = script.world
    assert world.grasp is not None
    # Pointing down, the palm's x is towards the base and its z is towards the floor.
    name, (inward_m, _, depth_m) = world.grasp
    x_m, y_m, z_m = centre_m
    stretch = 1 + inward_m / max(math.hypot(x_m, y_m), 1e-6)
    try:
        pose = pose_at(
            np.array([x_m * stretch, y_m * stretch, z_m + depth_m - GRIPPER_M + _RELEASE_HEIGHT_M]),
            world.joints,
        )
        approach = _loaded_exit(world, pose)[::-1]
        crates = {**world.objects, name: crate(name, (x_m, y_m, z_m))}
        leaving = _empty_exit(CrateWorld(pose, crates), pose)
        script = script.travelled(approach[0], f"Carry {name}").waited(0.1)
    except RefusedError as error:
        raise RefusedError(f"{name} cannot be set {where}: {error}") from None
    script = script.followed(approach, f"Lower {name} {where}").waited(SETTLE_S)
    script = script.with_jaws(float(leaving[0, 4]), f"Release {name}")
    return replace(script, world=CrateWorld(script.pose, crates)).followed(leaving, "Draw away")


def _exits(pose: Floats) -> Iterator[Floats]:
    return (path for offsets_m in _EXITS_M if (path := gripper_line(pose, offsets_m)) is not None)


def _empty_exit(world: CrateWorld, pose: Floats) -> Floats:
    """A path from around a crate into open space, with the jaws as far open as there is room for."""
    reasons = []
    for opening_rad in _OPENINGS_RAD:
        opened = np.append(pose[:4], (opening_rad, -opening_rad))
        obstacles = CrateWorld(opened, world.objects).obstacles
        if hit := obstacles.first_hit(opened[None], _CLOSE_MARGIN_M):
            reasons.append(hit)
            continue
        for path in _exits(opened):
            hit = obstacles.first_hit(path[-1:], TRAVEL_MARGIN_M) or obstacles.first_hit(
                path, _CLOSE_MARGIN_M
            )
            if hit is None:
                return path
            reasons.append(hit)
    raise RefusedError(reasons[0] if reasons else "the arm cannot rise clear of that place")


def _loaded_exit(world: CrateWorld, pose: Floats) -> Floats:
    """A path from `pose` into open space for the crate that `world` holds."""
    reasons, obstacles = [], world.obstacles
    for path in _exits(pose):
        hit = obstacles.first_hit(path[:1], CONTACT_MARGIN_M) or obstacles.first_hit(
            path[-1:], TRAVEL_MARGIN_M
        )
        if (hit := hit or obstacles.first_hit(path[1:], _CLOSE_MARGIN_M)) is None:
            return path
        reasons.append(hit)
    raise RefusedError(reasons[0] if reasons else "the arm cannot rise clear of that place")
