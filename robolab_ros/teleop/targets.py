"""What a pilot asks about a target pose: which angles hold it, and whether objects allow a straight line."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation import routes
from robolab_ros.manipulation.bodies import UP, measured_objects
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.obstacles import Surroundings, left_behind
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.robots.model import MARGIN_M, ArmModel

CLEAR_M = MARGIN_M - 1e-5

_EXACT_M = 1e-4
_ALONG_AXIS = math.cos(math.radians(30))


def ways_to_hold(model: ArmModel, pose: Pose, near: Floats, other: Floats | None, every: bool) -> Floats:
    """Rows that hold `pose` or come close. It stops at the first that is exact and clear, unless `every`."""
    ways = np.empty((0, len(near)))
    for attempt in itertools.count():
        if not len(found := model.inverse(pose, near, attempt)):
            break
        ways = np.vstack([ways, found])
        ways = ways[np.sort(np.unique(ways.round(2), axis=0, return_index=True)[1])]
        if not every and _errors_m(model, ways, pose, other).min() < _exact_m(model):
            break
    return ways


def best_ways(model: ArmModel, ways: Floats, pose: Pose, start: Floats, other: Floats | None) -> Floats:
    """The ways worth going to: the exact ones, or else those much nearer than the start."""
    errors_m = _errors_m(model, ways, pose, other)
    least_m, now_m = errors_m.min(initial=math.inf), model.pose_errors_m(start[None], pose)[0]
    worth_it = least_m < _EXACT_M or least_m < now_m - 0.02 * model.scale
    best: Floats = ways[(errors_m < least_m + _exact_m(model)) & worth_it]
    return best


def surroundings(
    model: ArmModel,
    angles: Floats,
    objects: Sequence[SceneObject],
    opening: float,
    others: Sequence[tuple[ArmModel, Floats]],
) -> Surroundings:
    """The arm holds an object that is between its fingers and wider than their commanded `opening`."""
    # One by one, so that a container's wall can be grasped.
    bodies = [measured_objects({item.name: item}, set(), {})[item.name] for item in objects]
    tool, gripper = model.tool_pose(angles), model.arm.gripper
    widths_m = {body: body.width_between_m(tool, 1.1 * gripper.gaps_m[-1], 0.001) for body in bodies}
    least_m = max(gripper.gap_m(opening) - 0.004, 0.0)
    gripped = (body for body in bodies if least_m < widths_m[body] < gripper.gaps_m[-1])
    held = max(gripped, key=widths_m.__getitem__, default=None)
    load = Load.of(held, tool) if held else None
    return Surroundings(model, left_behind(bodies, load), None, load, others)


def is_filled(model: ArmModel, around: Surroundings, pose: Pose) -> bool:
    """Whether something too wide to grasp is where the fingers would be."""
    widest_m = model.arm.gripper.gaps_m[-1]
    return any(body.fills_m(pose, 1.1 * widest_m, 0.001) >= widest_m for body in around.bodies)


def allows_line(model: ArmModel, around: Surroundings, angles: Floats, goal: Pose) -> bool:
    """It may touch what an end touches, if it goes in or out along the tool's axis or the vertical."""
    if not (around.bodies or around.load):
        return True
    start = model.tool_pose(angles)
    way_m = np.subtract(goal.position_m, start.position_m)
    rows, _ = routes.line(model, angles, way_m, rotation_vector(goal.rotation @ start.rotation.T))
    hits = around.all_gaps_m(rows, MARGIN_M) < MARGIN_M
    for end, pose, sign in ((0, start, -1), (-1, goal, 1)):
        if max(sign * way_m @ axis for axis in (pose.rotation[:, 2], -UP)) > _ALONG_AXIS * math.hypot(*way_m):
            hits &= ~hits[end]
    return not hits.any() and not is_filled(model, around, goal)


def _errors_m(model: ArmModel, ways: Floats, pose: Pose, other: Floats | None) -> Floats:
    """Infinite for the rows that collide."""
    return np.where(model.is_clear(ways, other, CLEAR_M), model.pose_errors_m(ways, pose), math.inf)


def _exact_m(model: ArmModel) -> float:
    return _EXACT_M * min(1.0, 10 * model.turn_weight_m / model.scale)
