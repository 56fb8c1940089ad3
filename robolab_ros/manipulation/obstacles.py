"""Loose objects as a planned move sees them: boxes, against spheres around an arm and what it holds."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.robots.model import MARGIN_M, ArmModel

# In metres, on an arm of the built-in size: a step of a straight line, and the longest way out.
_STEP_M, _WAY_OUT_M = 0.02, 0.3
_MOST_STEPS = 30
_ALONG_AXIS = math.cos(math.radians(30))
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_UP = np.array((0.0, 0.0, 1.0))


class Objects:
    """What is around one arm now. It holds an object that is between its fingers and wider than its grip.

    The spheres are too coarse to tell a grasp from a collision. So a move may touch what its start or its
    goal touches, but only while it goes straight in or out, along the tool's axis or the vertical.
    """

    def __init__(
        self,
        model: ArmModel,
        objects: Sequence[SceneObject],
        angles: Floats,
        opening: float,
        others: Sequence[tuple[ArmModel, Floats]] = (),
    ) -> None:
        self._model = model
        self._centres_m = np.array([item.position_m for item in objects])
        self._halves_m = np.array([item.size_m for item in objects]) / 2
        self._rotations = np.array([Pose((0, 0, 0), item.orientation).rotation for item in objects])
        self._extents_m = (np.abs(self._rotations) @ self._halves_m[..., None])[..., 0]
        self._counted = np.ones(len(objects) + 2, dtype=bool)
        """A column for each object, then two for a held one: against the table, and against the arms."""
        tool, gripper = model.tool_pose(angles), model.arm.gripper
        widths_m = self._widths_m(tool)
        gripped = (widths_m > max(gripper.gap_m(opening) - 0.004, 0.0)) & (widths_m < gripper.gaps_m[-1])
        self._held = int(np.argmax(widths_m * gripped)) if gripped.any() else None
        if self._held is not None:
            self._counted[self._held] = False
            self._carry(self._held, tool, angles, others)

    def hits(self, rows: Floats, margin_m: float = MARGIN_M) -> Bools:
        """For each row, the columns that are within `margin_m`."""
        hits = np.zeros((len(rows), len(self._counted)), dtype=bool)
        centres_m, radii_m = self._model.balls(rows)
        if self._held is not None:
            positions_m, rotations = self._model.tool_frames(rows)
            corners_m, load_m = (
                positions_m[:, None] + points @ rotations.swapaxes(1, 2)
                for points in (self._corners_m, self._load_m)
            )
            hits[:, -2] = corners_m[..., 2].min(axis=1) < TABLE_HEIGHT_M + margin_m
            hits[:, -1] = (self._arm_gaps_m(centres_m, radii_m, corners_m)[:, self._apart] < margin_m).any(
                axis=1
            )
            centres_m = np.concatenate([centres_m, load_m], axis=1)
            radii_m = np.append(radii_m, np.full(len(self._load_m), self._load_radius_m))
        tops_m = (self._centres_m + self._extents_m)[:, 2]
        row, ball = np.nonzero(
            centres_m[..., 2] - radii_m < tops_m[self._counted[:-2]].max(initial=0.0) + margin_m
        )
        offsets_m, reaches_m = centres_m[row, ball][:, None] - self._centres_m, radii_m[ball] + margin_m
        near, item = np.nonzero(
            (np.abs(offsets_m) - self._extents_m).max(axis=2, initial=-np.inf) < reaches_m[:, None]
        )
        local_m = np.einsum("pi,pij->pj", offsets_m[near, item], self._rotations[item])
        touches = (
            np.linalg.norm(np.maximum(np.abs(local_m) - self._halves_m[item], 0.0), axis=1) < reaches_m[near]
        )
        hits[row[near[touches]], item[touches]] = True
        return hits & self._counted

    def allows_line(self, angles: Floats, goal: Pose) -> bool:
        """Whether the tool may go to `goal` in a straight line."""
        start = self._model.tool_pose(angles)
        hits = self.hits(straight_line(self._model, angles, goal))
        way = np.subtract(goal.position_m, start.position_m)
        for end, pose, sign in ((0, start, -1), (-1, goal, 1)):
            if max(sign * way @ axis for axis in (pose.rotation[:, 2], -_UP)) > _ALONG_AXIS * math.hypot(
                *way
            ):
                hits &= ~hits[end]
        return not hits.any() and not self.fills(goal)

    def fills(self, pose: Pose) -> bool:
        """Whether something too wide to grasp is where the fingers would be."""
        too_wide = self._widths_m(pose) >= self._model.arm.gripper.gaps_m[-1]
        return bool((too_wide & self._counted[:-2]).any())

    def way_out(self, angles: Floats, other: Floats | None) -> Floats | None:
        """Rows in a straight line from `angles` into the open, if they are not there; None if no way is."""
        touched = self.hits(angles[None])[0]
        if not touched.any():
            return angles[None]
        model, pose = self._model, self._model.tool_pose(angles)
        back = -pose.rotation[:, 2]
        for way in (_UP, back) if self._held is not None else (back, _UP):
            rows = straight_line(model, angles, pose.moved(_WAY_OUT_M * model.scale * way))
            hits = self.hits(rows, 2 * MARGIN_M)
            if len(free := np.flatnonzero(~hits.any(axis=1))):
                rows = rows[: max(free[0], 1) + 1]
                if not (self.hits(rows) & ~touched).any() and not model.obstacle(
                    rows, other, MARGIN_M / 2, leaving=True
                ):
                    return rows
        return None

    def excuse(self, angles: Floats) -> None:
        """Leave out whatever the arm touches there."""
        self._counted &= ~self.hits(angles[None])[0]

    def _widths_m(self, tool: Pose) -> Floats:
        """How much of the line between the open fingers lies inside each object."""
        span_m, count = 1.1 * self._model.arm.gripper.gaps_m[-1], 45
        points_m = (
            tool.position_m + np.linspace(-span_m / 2, span_m / 2, count)[:, None] * tool.rotation[:, 0]
        )
        local_m = (points_m - self._centres_m[:, None]) @ self._rotations
        inside = (np.abs(local_m) <= self._halves_m[:, None] + 0.001).all(axis=2)
        widths_m: Floats = inside.sum(axis=1) * span_m / (count - 1)
        return widths_m

    def _carry(
        self, item: int, tool: Pose, angles: Floats, others: Sequence[tuple[ArmModel, Floats]]
    ) -> None:
        half_m = self._halves_m[item]
        counts = np.ceil(half_m / (0.012 * self._model.scale)).clip(1, 6).astype(int)
        cells = np.array(
            list(itertools.product(*((2 * np.arange(count) + 1) / count - 1 for count in counts)))
        )
        self._load_radius_m = float(np.linalg.norm(half_m / counts))
        self._corners_m, self._load_m = (
            (shares * half_m @ self._rotations[item].T + self._centres_m[item] - tool.position_m)
            @ tool.rotation
            for shares in (_CORNERS, cells)
        )
        balls = [model.balls(at[None]) for model, at in others]
        self._other_m = np.vstack([np.empty((0, 3)), *(centres_m[0] for centres_m, _ in balls)])
        self._other_radii_m = np.concatenate([np.empty(0), *(radii_m for _, radii_m in balls)])
        corners_m = (tool.position_m + self._corners_m @ tool.rotation.T)[None]
        # What is that near already is the gripper that holds it, or the one that hands it over.
        self._apart = self._arm_gaps_m(*self._model.balls(angles[None]), corners_m)[0] > 3 * MARGIN_M

    def _arm_gaps_m(self, centres_m: Floats, radii_m: Floats, corners_m: Floats) -> Floats:
        """From the sphere around the held object to each sphere of the arms."""
        middles_m = corners_m.mean(axis=1, keepdims=True)
        own, others = (np.linalg.norm(each - middles_m, axis=2) for each in (centres_m, self._other_m))
        gaps_m: Floats = np.hstack([own - radii_m, others - self._other_radii_m]) - math.dist(
            corners_m[0, 0], middles_m[0, 0]
        )
        return gaps_m


def straight_line(model: ArmModel, angles: Floats, goal: Pose) -> Floats:
    """Roughly the rows that take the tool straight to `goal`: one damped least-squares step for each."""
    distance_m, turn_rad = model.tool_pose(angles).distance_to(goal)
    count = min(math.ceil(max(distance_m / (_STEP_M * model.scale), turn_rad / 0.15)) + 1, _MOST_STEPS)
    weights, rows = np.repeat((1.0, max(model.turn_weight_m, 0.03 * model.scale)), 3), [angles]
    for left in range(count, 0, -1):
        position_m, rotation, jacobian = model.jacobian(rows[-1])
        error = (
            np.append(goal.position_m - position_m, rotation_vector(goal.rotation @ rotation.T))
            * weights
            / left
        )
        jacobian = jacobian * weights[:, None]
        step = np.linalg.solve(
            jacobian.T @ jacobian + (error @ error + 1e-8) * np.eye(len(angles)), error @ jacobian
        )
        rows.append(np.clip(rows[-1] + step, model.lower, model.upper))
    return np.array(rows)
