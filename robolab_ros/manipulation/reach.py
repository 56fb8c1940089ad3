"""One question in three parts: can this arm hold that pose, would it touch anything, and how does it get
there."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.obstacles import Objects
from robolab_ros.manipulation.routes import RoutePlanner
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.robots.model import MARGIN_M, ArmModel

CLOSE_M = 0.001
"""What the fingers keep from the neighbours of the object that they take or leave."""

# Lengths are for an arm of the built-in size.
_TRAVEL_GAP_M, _CHECK_EVERY_M, _LINE_STEP_M = 0.015, 0.03, 0.025
_LIFTS_M = (0.0, 0.05, 0.1, 0.18, 0.28)
_EXACT_M, _EXACT_RAD = 2e-4, 0.01
_OBSTACLES = {"table": "the table", "itself": "its own links", "other_arm": "the other arm"}


class InTheWayError(RefusedError):
    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name
        """The object that the arm would hit."""


@dataclass(frozen=True, eq=False)
class Load:
    """An object in the fingers: its centre and axes in the tool frame."""

    body: MeasuredObject
    centre_m: Floats
    rotation: Floats

    @staticmethod
    def of(body: MeasuredObject, tool: Pose) -> "Load":
        inverse = tool.rotation.T
        return Load(body, inverse @ (body.centre_m - tool.position_m), inverse @ body.rotation)

    def tool_for(self, placed: MeasuredObject) -> Pose:
        rotation = placed.rotation @ self.rotation.T
        return Pose.from_matrix(placed.centre_m - rotation @ self.centre_m, rotation)

    def carried(self, tool_m: Floats, rotation: Floats) -> MeasuredObject:
        return replace(
            self.body, centre_m=tool_m + rotation @ self.centre_m, rotation=rotation @ self.rotation
        )


@dataclass(frozen=True, eq=False)
class Stance:
    """One arm at some point of a plan."""

    angles: Floats
    opening: float
    load: Load | None = None


Stances = Mapping[Side, Stance]


def stances_in(world: Snapshot) -> dict[Side, Stance]:
    return {
        side: Stance(
            world.angles[side],
            world.openings[side],
            Load.of(world.bodies[held], world.tools[side]) if held else None,
        )
        for side, held in world.held.items()
    }


def joint_rows(world: Snapshot, angles: Mapping[Side, Floats], openings: Mapping[Side, Floats]) -> Floats:
    """Every joint of the cell, in the order of its limits, for N rows of each arm's angles and openings."""
    cell, columns = world.cell, dict[str, Floats]()
    for side, arm in cell.arms.items():
        fingers = np.array(arm.gripper.closed) + np.outer(
            openings[side], np.subtract(arm.gripper.open, arm.gripper.closed)
        )
        columns.update(
            zip(arm.joints + arm.gripper.joints, np.hstack([angles[side], fingers]).T, strict=True)
        )
    for name, mimic in cell.mimics.items():
        columns.setdefault(name, mimic.multiplier * columns[mimic.leader] + mimic.offset)
    return np.column_stack([columns[name] for name in cell.limits])


class ArmReach:
    """For one arm in one world. Whatever cannot be done raises RefusedError, with the reason."""

    def __init__(self, world: Snapshot, side: Side, model: ArmModel, solids: PlanningScene) -> None:
        self.world, self.side, self.model, self._solids = world, side, model, solids
        self.gripper, self.scale, self.name = model.arm.gripper, model.scale, world.arm_text(side)

    def solve(self, pose: Pose, what: str, thorough: bool = False) -> Floats:
        """The angles that continue from home, so that a pose always gets the same and no joint winds up."""
        model, home = self.model, np.array(self.model.arm.home)
        if math.dist(pose.position_m[:2], model.arm.mount_m[:2]) <= self.world.cell.reach_m:
            angles, error_m, error_rad = self._descend(home, pose, 30)
            if error_m < _EXACT_M and error_rad < _EXACT_RAD:
                return angles
            if thorough and len(rows := model.inverse(pose, home)):
                rows = rows[
                    (model.pose_errors_m(rows, pose) < _EXACT_M) & model.is_clear(rows, None, MARGIN_M)
                ]
                for row in sorted(rows, key=lambda row: float(np.abs(row - home).sum())):
                    if model.tool_pose(row).is_near(pose, _EXACT_M, _EXACT_RAD):
                        return np.asarray(row)
        raise RefusedError(f"{what} is out of {self.name}'s reach")

    def line(self, angles: Floats, shift_m: Floats, exact: bool = True) -> Floats:
        """Rows that take the tool along a straight line. Unless `exact`, it may tilt or end short."""
        start, rows = self.model.tool_pose(angles), [angles]
        count = max(2, math.ceil(math.hypot(*shift_m) / (_LINE_STEP_M * self.scale)))
        for share in np.arange(1, count + 1) / count:
            row, error_m, error_rad = self._descend(rows[-1], start.moved(share * shift_m), 8)
            if error_m > _EXACT_M and not exact:
                # Position comes first where the wrist can no longer keep the tool upright.
                row, error_m, error_rad = self._descend(row, start.moved(share * shift_m), 8, 0.01)
            if error_m > (2e-3 if exact else 0.01) * self.scale or error_rad > (0.03 if exact else 0.6):
                if exact:
                    raise RefusedError(
                        f"{self.name} cannot move straight there: it is at the end of its reach"
                    )
                break
            rows.append(row)
        return np.array(rows)

    def check(self, rows: Floats, stances: Stances, gap_m: float, ignoring: Collection[str] = ()) -> None:
        """The arm keeps `gap_m` from the objects. Its load may touch them if that is CLOSE_M."""
        others = [stance.angles for side, stance in stances.items() if side != self.side]
        if found := self.model.obstacle(
            rows, others[0] if others else None, MARGIN_M - 5e-4, leaving=gap_m > CLOSE_M
        ):
            raise RefusedError(f"{self.name} would hit {_OBSTACLES[found]}")
        load = stances[self.side].load
        # What it holds now is either its load, or has been put down by then.
        skipped = {*ignoring, self.world.held[self.side], *([load.body.name] if load else [])}
        if not (bodies := [body for name, body in self.world.bodies.items() if name not in skipped]):
            return
        balls_m, radii_m = self.model.balls(rows)
        near = _within(bodies, balls_m, radii_m + gap_m)
        for index in np.flatnonzero(near.any(axis=1)):
            self._pose_arms({**stances, self.side: replace(stances[self.side], angles=rows[index])})
            for body in (bodies[each] for each in np.flatnonzero(near[index])):
                if self._solids.arm_is_near(body.name, gap_m):
                    raise InTheWayError(f"{self.name} would hit {body.name}", body.name)
        if load:
            self._check_load(rows, load, bodies, gap_m if gap_m > CLOSE_M else -CLOSE_M)

    def touches(self, angles: Floats, stances: Stances, name: str) -> bool:
        self._pose_arms({**stances, self.side: replace(stances[self.side], angles=angles)})
        return self._solids.arm_is_near(name, 0.0)

    def way_out(self, stances: Stances) -> Floats:
        """Straight up, if the arm is down among the objects."""
        start, gap_m = stances[self.side].angles, _TRAVEL_GAP_M * self.scale
        for lift_m in _LIFTS_M:
            rows = (
                self.line(start, np.array([0, 0, lift_m * self.scale]), exact=False)
                if lift_m
                else start[None]
            )
            try:
                self.check(rows[-1:], stances, gap_m)
                return rows
            except RefusedError:
                continue
        return start[None]

    def route(self, stances: Stances, goal: Floats) -> list[Floats]:
        """Paths to follow in turn, from rest to rest: straight, or over the objects, or as a search finds."""
        out, error = self.way_out(stances), None
        for paths in self._routes(out[-1], goal, stances):
            try:
                for path in paths:
                    self._check_travel(path, stances, out[-1], goal)
                return [out, *paths]
            except RefusedError as found:
                error = error or found
                if "other arm" in str(found):
                    raise
        raise RefusedError(f"on the way, {error}")

    def _routes(self, start: Floats, goal: Floats, stances: Stances) -> Iterator[list[Floats]]:
        heights_m = [self.model.tool_pose(end).position_m[2] for end in (start, goal)]
        yield [np.array([start, goal])]
        for lift_m in _LIFTS_M[1:]:
            rises_m = [max(0.0, min(heights_m) + lift_m * self.scale - height_m) for height_m in heights_m]
            up, down = (
                self.line(end, np.array([0, 0, rise_m]), exact=False) if rise_m else end[None]
                for end, rise_m in zip((start, goal), rises_m, strict=True)
            )
            yield [up, np.array([up[-1], down[-1]]), down[::-1]]
        other = next((stance.angles for side, stance in stances.items() if side != self.side), None)
        objects = (
            Objects(self.model, list(self.world.objects.values()), start, 1.0) if self.world.objects else None
        )
        search = RoutePlanner(self.model, start, other, objects).route(goal[None], 0)
        try:
            while True:
                next(search)
        except StopIteration as finished:
            corners = [start, *(finished.value or ()), goal]
            yield [np.array(corners[index : index + 2]) for index in range(len(corners) - 1)]

    def _check_travel(self, path: Floats, stances: Stances, start: Floats, goal: Floats) -> None:
        if len(path) == 2:
            length_m = float(np.abs(path[1] - path[0]) @ self.model.levers_m)
            path = np.linspace(path[0], path[1], math.ceil(length_m / (_CHECK_EVERY_M * self.scale)) + 2)
        # An end may be nearer to something than travel allows, as beside a tower. The arm is slow there.
        tools_m, _ = self.model.tool_frames(np.vstack([start, goal, path]))
        slow = np.linalg.norm(tools_m[2:, None, :2] - tools_m[:2, :2], axis=2).min(axis=1) < 0.03 * self.scale
        for rows, gap_m in ((path[~slow], _TRAVEL_GAP_M * self.scale), (path[slow], 2 * CLOSE_M)):
            if len(rows):
                self.check(rows, stances, gap_m)

    def _check_load(self, rows: Floats, load: Load, bodies: list[MeasuredObject], gap_m: float) -> None:
        tools_m, rotations = self.model.tool_frames(rows)
        centres_m, name = tools_m + rotations @ load.centre_m, load.body.name
        depths_m = np.abs((rotations @ load.rotation)[:, 2]) @ load.body.size_m / 2
        depths_m = np.minimum(depths_m, load.body.height_m / 2) if load.body.rolls else depths_m
        if (centres_m[:, 2] - depths_m).min() < TABLE_HEIGHT_M + gap_m - CLOSE_M:
            raise RefusedError(f"{name} would hit the table")
        near = _within(bodies, centres_m[:, None], np.array([math.hypot(*load.body.size_m) / 2 + gap_m]))
        try:
            for index in np.flatnonzero(near.any(axis=1)):
                self._solids.stand(name, load.carried(tools_m[index], rotations[index]).pose)
                others = (bodies[each].name for each in np.flatnonzero(near[index]))
                if other := self._solids.first_near(name, others, gap_m):
                    raise RefusedError(f"{name} would hit {other}")
        finally:
            self._solids.stand(name, self.world.bodies[name].pose)

    def _pose_arms(self, stances: Stances) -> None:
        angles = {side: stance.angles[None] for side, stance in stances.items()}
        openings = {side: np.array([stance.opening]) for side, stance in stances.items()}
        self._solids.pose_joints(joint_rows(self.world, angles, openings)[0])

    def _descend(
        self, angles: Floats, pose: Pose, steps: int, turn_weight_m: float = 0.1
    ) -> tuple[Floats, float, float]:
        """Damped least squares, (JᵀJ + |e|²/2) step = Jᵀe, within the limits. Also the errors that are
        left."""
        model, identity = self.model, np.eye(len(angles))
        weights = np.repeat((1.0, turn_weight_m * self.scale), 3)
        before = math.inf
        for _ in range(steps):
            position_m, rotation, jacobian = model.jacobian(angles)
            error = (
                np.append(pose.position_m - position_m, rotation_vector(pose.rotation @ rotation.T)) * weights
            )
            if not 1e-9 < error @ error < 0.97 * before:
                break
            # Only a solve from afar is worth giving up. A short step near a limit converges slowly.
            before = error @ error if steps > 10 else math.inf
            jacobian = jacobian * weights[:, None]
            pull = error @ jacobian
            free = ~(((angles <= model.lower) & (pull < 0)) | ((angles >= model.upper) & (pull > 0)))
            jacobian = jacobian * free
            step = np.linalg.solve(jacobian.T @ jacobian + (error @ error / 2 + 1e-9) * identity, pull * free)
            angles = np.clip(angles + step, model.lower, model.upper)
            if np.abs(step).max() < 2e-4:
                break
        return angles, *model.tool_pose(angles).distance_to(pose)


def _within(bodies: list[MeasuredObject], balls_m: Floats, radii_m: Floats) -> Floats:
    """[row, body]: whether any of the row's spheres touches the body's box."""
    near = np.zeros((len(balls_m), len(bodies)), dtype=bool)
    row, ball = np.nonzero(balls_m[..., 2] - radii_m < max(body.top_m for body in bodies))
    for index, body in enumerate(bodies if len(row) else ()):
        outside_m = np.abs((balls_m[row, ball] - body.centre_m) @ body.rotation) - body.size_m / 2
        near[row[(outside_m.clip(0) ** 2).sum(axis=1) < radii_m[ball] ** 2], index] = True
    return near
