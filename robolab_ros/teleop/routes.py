"""Collision-free routes through joint space, for a goal that is too far for differential steps.

The search is RRT-Connect. It is a generator that pauses after each edge, so that the controller can spread
it over its ticks and never keeps the drives waiting.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.dual_arms import Side
from robolab_ros.teleop import clearance, kinematics
from robolab_ros.teleop.kinematics import LOWER_RAD, TOP_SPEED_RAD_S, UPPER_RAD
from robolab_ros.teleop.pose import Pose

Search = Generator[None, None, list[Floats] | None]

LEVERS_M = np.array([0.98, 0.98, 0.59, 0.21, 0.21, 0.07])
"""The farthest that any point of the arm is from each joint's axis."""

_RESOLUTION_M = 0.025
_ROUNDS = 250
_STRIDE_RAD = 1.0
_TURN_WEIGHT_M = 0.1


@dataclass(frozen=True)
class Space:
    """One arm's joint space, with the other arm standing still in it as the skeleton `other_arm`."""

    side: Side
    other_arm: Floats

    def gaps_m(self, angles_rad: Floats) -> Floats:
        return clearance.gaps_m(kinematics.skeleton(self.side, angles_rad), self.other_arm)

    def is_clear(self, angles_rad: Floats, part: slice = slice(None)) -> Bools:
        clear = (self.gaps_m(angles_rad)[:, part] > clearance.MARGIN_M - 1e-5).all(axis=1)
        return np.asarray(clear)


def pose_error_m(side: Side, angles_rad: Floats, pose: Pose) -> Floats:
    """For each row of angles, the distance to `pose`, with a radian counted as 0.1 m."""
    rows = kinematics.skeleton(side, angles_rad)
    shift_m = kinematics.TOOL @ rows - pose.position_m
    chords = rows[:, kinematics.TOOL_X : kinematics.TOOL_Z + 1] - pose.rotation.T
    errors: Floats = np.sqrt((shift_m**2).sum(axis=1) + _TURN_WEIGHT_M**2 * (chords**2).sum(axis=(1, 2)) / 2)
    return errors


def find_route(space: Space, start_rad: Floats, goals_rad: Floats, seed: int) -> Search:
    """The corners after `start_rad`, up to one of the goals: the quickest if a straight line leads to it."""
    floors_m = np.minimum(space.gaps_m(start_rad), clearance.MARGIN_M) - 5e-4

    def joins(first: Floats, second: Floats) -> bool:
        count = math.ceil(float(np.abs(second - first) @ LEVERS_M) / _RESOLUTION_M) + 1
        line = np.linspace(first, second, count)
        # Most edges that fail do so at many points, so a sparse look saves the close one.
        return all((space.gaps_m(points) >= floors_m).all() for points in (line[::-8], line))

    travel_s = np.abs(goals_rad - start_rad) / TOP_SPEED_RAD_S
    goals = list(goals_rad[np.argsort(travel_s.max(axis=1) + 0.2 * travel_s.sum(axis=1))])
    for goal in goals[:3]:
        if joins(start_rad, goal):
            return [goal]
        yield

    rng = np.random.default_rng(seed)
    # Each node of a tree is kept as the whole path from its root.
    trees = [[start_rad]], [[goal] for goal in goals]
    for turn in range(_ROUNDS):
        growing, waiting = trees if turn % 2 else trees[::-1]
        sample = rng.uniform(LOWER_RAD, UPPER_RAD)
        path = _nearest(growing, sample)
        stride = sample - path[-1]
        node = path[-1] + stride * min(
            1.0, rng.uniform(0.2, 1.0) * _STRIDE_RAD / float(np.abs(stride[:3]).max())
        )
        if joins(path[-1], node):
            growing.append([*path, node])
            yield
            other = _nearest(waiting, node)
            if joins(node, other[-1]):
                corners = [*path, node, *other[::-1]]
                break
        yield
    else:
        return None

    corners = corners if turn % 2 else corners[::-1]
    route, at = [], 0
    while at < len(corners) - 1:
        ahead = len(corners) - 1
        while ahead > at + 1 and not joins(corners[at], corners[ahead]):
            ahead -= 1
            yield
        route.append(corners[ahead])
        at = ahead
    return route


def _nearest(tree: list[list[Floats]], angles_rad: Floats) -> list[Floats]:
    return tree[int(np.argmin(np.abs(np.array([path[-1] for path in tree]) - angles_rad) @ LEVERS_M))]
