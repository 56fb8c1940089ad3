"""Collision-free ways from one pose to another. A route is a list of poses joined by straight lines."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME
from robolab_ros.motion.rrt import connect
from robolab_ros.robots.crate_arm.collision import Obstacles
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, grasp_point, pitch_joints

TRAVEL_MARGIN_M = 0.02
# Negative, so that a crate may start from the contact that it rests on.
CONTACT_MARGIN_M = -0.003

# Heights of the grasp point at which a carried crate clears piles of one, two and three.
_CRUISING_HEIGHTS_M = (0.48, 0.76, 1.04)
_LINE_STEP_M = 0.02
_SEARCH_TRIES = 120
_SEARCH_STRIDE_RAD = 1.8


def gripper_line(pose: Floats, offsets_m: Sequence[tuple[float, float]]) -> Floats | None:
    """Poses that take the gripper, at its present pitch, through (outward, upward) offsets from `pose`."""
    x_m, y_m, z_m = grasp_point(pose)
    radius_m = x_m * math.cos(pose[0]) + y_m * math.sin(pose[0])
    pitch_rad, rows, previous = float(pose[1:4].sum()), [pose], np.zeros(2)
    for offset in np.array(offsets_m):
        count = math.ceil(math.dist(previous, offset) / _LINE_STEP_M)
        for out_m, up_m in np.linspace(previous, offset, count + 1)[1:]:
            if (angles := pitch_joints(radius_m + out_m, z_m + up_m, pitch_rad)) is None:
                return None
            rows.append(np.array([pose[0], *angles, *pose[4:]]))
        previous = offset
    return np.array(rows)


def way_out(pose: Floats, obstacles: Obstacles) -> Floats | None:
    """A short, straight move from a pose that is close to something into open space."""
    for offsets_m in (
        [(0.0, 0.06)],
        [(0.0, 0.26)],
        [(0.0, 0.54)],
        [(0.0, 0.04), (-0.33, 0.12)],
        [(-0.1, 0.0)],
    ):
        path = gripper_line(pose, offsets_m)
        if path is None or obstacles.first_hit(path[-1:], TRAVEL_MARGIN_M):
            continue
        if not obstacles.first_hit(path, CONTACT_MARGIN_M):
            return path
    return None


def find_route(start: Floats, goal: Floats, obstacles: Obstacles) -> list[Floats]:
    """The poses to pass after `start`, ending with `goal`. Raises RefusedError."""
    if hit := obstacles.first_hit(goal[None], CONTACT_MARGIN_M):
        raise RefusedError(hit)
    # An end that is itself close to something sets how much room the route can be asked to keep.
    margin_m = next(
        (
            margin_m
            for margin_m in (TRAVEL_MARGIN_M, 0.008, 0.0, CONTACT_MARGIN_M)
            if not any(obstacles.first_hit(end[None], margin_m) for end in (start, goal))
        ),
        -0.015,
    )
    for stops in _usual_stops(start, goal):
        if not obstacles.first_hit(np.array([start, *stops, goal]), margin_m):
            return [*stops, goal]
    if route := _search(start, goal, obstacles, margin_m):
        return route
    raise RefusedError(f"no clear path was found: {obstacles.first_hit(np.array([start, goal]), margin_m)}")


def _usual_stops(start: Floats, goal: Floats) -> Iterator[list[Floats]]:
    """Straight there, then over ever higher piles, then drawn in as at home."""
    yield []
    for height_m in _CRUISING_HEIGHTS_M:
        stops = [_raised(end, height_m) for end in (start, goal) if grasp_point(end)[2] < height_m]
        if stops and all(stop is not None for stop in stops):
            yield [stop for stop in stops if stop is not None]
    drawn_in = [np.array([end[0], *HOME[1:4], *end[4:]]) for end in (start, goal)]
    yield drawn_in[:1]
    yield drawn_in[1:]
    yield drawn_in
    for height_m in _CRUISING_HEIGHTS_M:
        up, down = _raised(start, height_m), _raised(goal, height_m)
        if up is not None and down is not None:
            yield [up, *drawn_in, down]


def _raised(pose: Floats, height_m: float) -> Floats | None:
    x_m, y_m, z_m = grasp_point(pose)
    for inward_m in (0.0, 0.1, 0.2):
        if (angles := pitch_joints(math.hypot(x_m, y_m) - inward_m, max(z_m, height_m))) is not None:
            return np.array([pose[0], *angles, *pose[4:]])
    return None


def _search(start: Floats, goal: Floats, obstacles: Obstacles, margin_m: float) -> list[Floats] | None:
    """RRT-Connect, seeded so that one scene always gives one route."""

    def clear(one: Floats, other: Floats) -> bool:
        return obstacles.first_hit(np.array([one, other]), margin_m) is None

    lower = np.array([max(LOWER[0], min(start[0], goal[0]) - 0.5), *LOWER[1:4], *goal[4:]])
    upper = np.array([min(UPPER[0], max(start[0], goal[0]) + 0.5), *UPPER[1:4], *goal[4:]])
    weights = np.ones(len(start))
    return connect(start, [goal], clear, (lower, upper), weights, _SEARCH_STRIDE_RAD, _SEARCH_TRIES)
