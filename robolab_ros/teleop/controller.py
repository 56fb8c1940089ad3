"""The controller of a cell's arms: poses, gripper openings or joint trajectories in, safe setpoints out.

Its axes are each arm's joints and then that arm's opening, since all the fingers move as one. The collision
guard has the last word: an arm takes a tick of motion only if it could still stop clear. Braking was checked
when the tick before was taken, so it is always a safe answer, whatever the goals are.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.axes import geared, gearing, is_squeezing, stroke_s
from robolab_ros.manipulation.routes import prepare
from robolab_ros.models.cell import Cell, Gripper, builtin_cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.robots import arm_models
from robolab_ros.robots.model import MARGIN_M, TABLE_GAP_M, ArmModel, Reason
from robolab_ros.teleop.pilot import Pilot, PilotStatus
from robolab_ros.teleop.profile import PAST_A_LIMIT, STILL, TICK_S, Course, Profile, sampled, spliced
from robolab_ros.teleop.tracking import prepare_tracking

_LEAST_GAP_M = MARGIN_M / 2
# A gripper's acceleration and jerk, for each unit of its top speed.
_GRIP_ACCELERATION_1_S, _GRIP_JERK_1_S2 = 20.0, 1000.0
# An arm trails a moving aim by about this long.
_PREVIEW_S = 0.04
# Where the guard refuses a longer stride, the arms go on by this many ticks at a time.
_SHORT_STRIDE = 2
_REMEMBERED_GOALS = 8
# How far into the table a compliant arm's hand may be aimed.
_PRESSING_M = 0.05


class ArmController:
    """A Controller for any cell. Each arm and each gripper follows the last goal that named it."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.models = arm_models(cell)
        """The ArmModel of each side."""
        self._objects: Callable[[], Sequence[SceneObject]] = tuple
        self._names = tuple(cell.limits)
        self._limits = [
            limits
            for model in self.models.values()
            for limits in (
                np.array([model.lower, model.upper, model.speed, model.acceleration, model.jerk]),
                _opening_limits(cell, model.arm.gripper),
            )
        ]
        self._gearing, self._offsets = gearing(cell)
        self._previews_s = np.hstack([[_PREVIEW_S] * len(arm.joints) + [0.0] for arm in cell.arms.values()])
        self._takeovers: dict[tuple[str, ...], tuple[Floats, list[int]]] = {}
        home = np.array(cell.home_positions)
        at_home = JointSample(0.0, self._names, home, 0 * home, 0 * home)
        # Compiled code is loaded by its first call, which must not delay the first goal.
        self.reset(at_home)
        self.accept(Trajectory(self._names, np.zeros(1), home[None]))
        self.setpoints(TICK_S)
        self.reset(at_home)

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._names

    @property
    def constants(self) -> tuple[object, ...]:
        """What a saved state need not hold."""
        return self.cell, self._objects, *self.models.values()

    def watch(self, objects: Callable[[], Sequence[SceneObject]]) -> None:
        """Keep planned moves clear of what `objects` gives. It is called whenever one is planned."""
        self._objects = objects

    def prepare(self) -> None:
        """Load all that poses need. A node that did so in mid-motion would be taken to have hung."""
        for model in self.models.values():
            prepare(model)
            prepare_tracking(model)

    def reset(self, measured: JointSample) -> None:
        positions, velocities = list[float](), list[float]()
        for model in self.models.values():
            columns = [measured.joint_names.index(name) for name in model.arm.joints]
            positions += [*np.clip(measured.positions[columns], model.lower, model.upper)]
            positions.append(_found_opening(self.cell, model.arm.gripper, measured))
            velocities += [*measured.real_velocities[columns], 0.0]
        self._time_s, self._profile = measured.time_s, Profile(self._limits, np.array(positions))
        self._path = np.array([self._time_s]), np.array([positions])
        self._paces = np.zeros(len(self._limits))
        """For each arm and then its gripper: the share of its speed that it uses, or 0 while it brakes."""
        self._pilots = {
            side: Pilot(model, self._profile, 2 * index, partial(self._look, side))
            for index, (side, model) in enumerate(self.models.items())
        }
        for side, pilot in self._pilots.items():
            pilot.other = self._pilots.get("right" if side == "left" else "left")
        if any(velocities):
            self._coast(slice(None), np.array(positions), np.array(velocities), list(self._pilots.values()))

    def accept(self, goal: Trajectory) -> None:
        """Angles past a limit are clamped. A gripper's joints move as one, to the mean of those named."""
        goal.check(self._names)
        if goal.joint_names not in self._takeovers:
            self._takeovers = dict(list(self._takeovers.items())[-_REMEMBERED_GOALS:])
            self._takeovers[goal.joint_names] = self._takeover(goal.joint_names)
        takeover, groups = self._takeovers[goal.joint_names]
        times_s, rows = np.ascontiguousarray(goal.times_s, float), np.ascontiguousarray(goal.positions, float)
        self._path = spliced(*self._path, times_s, rows, self._time_s, self._profile.resting, takeover)
        for pilot in self._pilots.values():
            if pilot.group in groups:
                pilot.follow(goal.end_s)
            if pilot.group + 1 in groups:
                self._paces[pilot.group + 1] = 1.0

    def set_pose(self, side: Side, target: Pose) -> None:
        """Take the gripper to `target`, or as near to it as is possible and safe."""
        self._pilot(side).go_to(target, self._time_s)

    def set_gripper(self, side: Side, opening: float) -> None:
        """From 0, closed, to 1, fully open."""
        if not 0 <= opening <= 1:
            raise RefusedError(f"a gripper's opening is from 0 (closed) to 1 (open), not {opening}")
        gripper = self._pilot(side).model.arm.gripper
        self.accept(Trajectory(gripper.joints, np.array([self._time_s]), gripper.positions(opening)[None]))

    def set_speeds(self, side: Side, speeds: Floats, duration_s: float) -> None:
        """Move the arm's joints at these speeds. If one is too fast, all slow down alike."""
        pilot = self._pilot(side)
        model, at = pilot.model, self._profile.columns[pilot.group]
        speeds = speeds / max(1.0, float(np.abs(speeds / model.speed).max()))
        start = self._profile.aim_for(pilot.group, speeds) - (TICK_S + self._previews_s[at]) * speeds
        # A joint that would reach its limit sooner must not be slowed by being clamped to it.
        after_s = np.linspace(0.0, duration_s, round(duration_s / _PREVIEW_S) + 1)
        self.accept(Trajectory(model.arm.joints, self._time_s + after_s, start + after_s[:, None] * speeds))

    def go_on_from(self, side: Side, angles: Floats, speeds: Floats) -> None:
        """For an arm that something else has moved."""
        pilot = self._pilot(side)
        self._coast(self._profile.columns[pilot.group], angles, speeds, [pilot])

    def let_press(self, side: Side, is_compliant: bool) -> None:
        """A compliant arm goes straight to a pose, even one that is inside the table or an object."""
        self.model(side).sink_hand(_PRESSING_M * is_compliant)

    def model(self, side: Side) -> ArmModel:
        """Raises RefusedError if there is no such arm."""
        return self._pilot(side).model

    def go_home(self) -> None:
        """Open the grippers and take the arms back to their first angles."""
        for side, arm in self.cell.arms.items():
            self._pilots[side].go_to_angles(np.array(arm.home))
            self.set_gripper(side, 1.0)

    def opening(self, side: Side) -> float:
        """What the gripper was last told. Around a block, it is measured to be wider."""
        group = self._pilot(side).group + 1
        row = self._path[1][-1] if self._paces[group] else self._profile.resting
        return round(float(row[self._profile.columns[group].start]), 9)

    def stop(self) -> None:
        """Brake and hold. A grip is kept."""
        self.hold(self._names)

    def hold(self, joints: Sequence[str]) -> None:
        """Brake only the arms and grippers that have one of these joints."""
        for pilot in self._pilots.values():
            if set(joints) & set(pilot.model.arm.joints):
                pilot.hold()
            if set(joints) & set(pilot.model.arm.gripper.joints):
                self._paces[pilot.group + 1] = 0.0

    def status(self, side: Side) -> PilotStatus:
        self._note_arrivals()
        return self._pilot(side).status()

    def setpoints(self, until_s: float) -> Trajectory | None:
        """Whole ticks, so the last may be a little later than `until_s`."""
        start_s, ticks = self._time_s, math.ceil((until_s - self._time_s) / TICK_S - 1e-6)
        if ticks <= 0:
            return None
        if any(pilot.has_pose for pilot in self._pilots.values()):
            axes = np.vstack([self._steered_tick() for _ in range(ticks)])
        else:
            axes = self._stride(ticks)
        times_s = np.array([start_s + tick * TICK_S for tick in range(1, ticks + 1)])
        self._time_s = start_s + ticks * TICK_S
        return Trajectory(self._names, times_s, geared(axes, self._gearing, self._offsets))

    def _pilot(self, side: Side) -> Pilot:
        if side not in self._pilots:
            raise RefusedError(f"there is no {side} arm: the only arm is `right`")
        return self._pilots[side]

    def _look(self, side: Side) -> tuple[Sequence[SceneObject], float]:
        return self._objects(), self.opening(side)

    def _note_arrivals(self) -> None:
        for pilot in self._pilots.values():
            pilot.note_arrival(self._time_s, self._path[1][-1])

    def _takeover(self, names: tuple[str, ...]) -> tuple[Floats, list[int]]:
        """How a goal for these joints takes axes over, as `spliced` wants it, and which groups."""
        joints = [self._names.index(name) for name in names]
        driven = {name for arm in self.cell.arms.values() for name in arm.joints + arm.gripper.joints}
        gears = self._gearing[:, joints] * [name in driven for name in names]
        counts = np.count_nonzero(gears, axis=1)
        weights = np.divide(1, gears * counts[:, None], out=np.zeros_like(gears), where=gears != 0).T
        offsets = -self._offsets[joints] @ weights
        roles, groups = np.zeros(len(counts)), []
        for group, columns in enumerate(self._profile.columns):
            if counts[columns].any():
                roles[columns] = np.where(counts[columns], 1, -1)
                groups.append(group)
        return np.ascontiguousarray(np.vstack([weights, offsets, np.hstack(self._limits)[:2], roles])), groups

    def _coast(self, axes: slice, positions: Floats, velocities: Floats, pilots: list[Pilot]) -> None:
        """Brake from the speed that the arms are found to have, or stop dead if there is no room for that."""
        for share in (1.0, 0.0):
            self._profile.put(axes, positions, share * velocities)
            course = self._profile.propose(np.empty((0, len(self._previews_s))), self._paces)
            if not self._refusal(course, pilots):
                break
        self._profile.advance(course, 0)

    def _stride(self, ticks: int) -> Floats:
        """Setpoints that are given out are never taken back, so the arms need room only after the last."""
        aims = sampled(*self._path, self._time_s, ticks, self._previews_s)
        movers = []
        for pilot in self._pilots.values():
            self._paces[pilot.group] = pilot.is_on_path
            movers += [pilot] * pilot.is_on_path
        course = self._profile.propose(aims, self._paces)
        refusal = self._refusal(course, movers)
        if refusal and ticks > _SHORT_STRIDE:
            strides = [min(_SHORT_STRIDE, left) for left in range(ticks, 0, -_SHORT_STRIDE)]
            return np.vstack([self._stride(each) for each in strides])
        return self._take(course, aims, movers, refusal)

    def _steered_tick(self) -> Floats:
        aims = sampled(*self._path, self._time_s, 1, self._previews_s)
        self._note_arrivals()
        for pilot in self._pilots.values():
            if (aim := pilot.aim()) is not None:
                aims[0, self._profile.columns[pilot.group]] = aim
            self._paces[pilot.group] = pilot.is_on_path if aim is None else pilot.pace
        movers = [pilot for pilot in self._pilots.values() if self._paces[pilot.group]]
        course = self._profile.propose(aims, self._paces)
        return self._take(course, aims, movers, self._refusal(course, movers))

    def _take(self, course: Course, aims: Floats, movers: list[Pilot], refusal: Reason) -> Floats:
        """Advance along the course. If it was refused, one arm moves alone if it can, or else all brake."""
        allowed, ticks = movers, len(aims)
        for allowed in ([[pilot] for pilot in movers] * (len(movers) > 1) + [[]]) if refusal else ():
            paces = self._paces.copy()
            for pilot in movers:
                paces[pilot.group] *= pilot in allowed
            course = self._profile.propose(aims, paces)
            if not self._refusal(course, allowed):
                break
        for pilot in movers:
            if pilot not in allowed and course.kinds[pilot.group] == STILL:
                pilot.refused_ticks, pilot.refusal = pilot.refused_ticks + ticks, refusal
            else:
                pilot.refused_ticks = 0
        self._profile.advance(course, ticks)
        self._time_s += ticks * TICK_S
        return course.positions[1 : ticks + 1]

    def _refusal(self, course: Course, movers: list[Pilot]) -> Reason:
        columns, kinds = self._profile.columns, course.kinds.tolist()
        for pilot in movers:
            if kinds[pilot.group] == PAST_A_LIMIT:
                return "joint_limit"
            if kinds[pilot.group] != STILL:
                rows = course.positions[:, columns[pilot.group]]
                other = course.positions[:, columns[pilot.other.group]] if pilot.other else None
                # An arm that starts inside the margin may move as long as it gets no nearer.
                found = pilot.model.obstacle(rows, other, _LEAST_GAP_M, leaving=True)
                if found == "table":
                    found = pilot.model.obstacle(rows, other, TABLE_GAP_M, leaving=True)
                if found:
                    return found
        return ""


def _opening_limits(cell: Cell, gripper: Gripper) -> Floats:
    speed = 1 / stroke_s(cell, gripper)
    return np.array([[0.0], [1.0], [speed], [_GRIP_ACCELERATION_1_S * speed], [_GRIP_JERK_1_S2 * speed]])


def _found_opening(cell: Cell, gripper: Gripper, measured: JointSample) -> float:
    """Fingers that are squeezing something must go on squeezing, and not relax to where they are."""
    columns = [measured.joint_names.index(name) for name in gripper.joints]
    return 0.0 if is_squeezing(cell, gripper, measured) else gripper.opening(measured.positions[columns])


def warm_up() -> None:
    ArmController(builtin_cell()).prepare()
