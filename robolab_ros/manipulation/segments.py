"""A segment: one motion of the arms, written down path by path, and what it must leave behind."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.reach import Stance, joint_rows, stances_in
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.model import ArmModel

# Shares of each joint's limits.
_SPEED_SHARE, _ACCELERATION_SHARE = 0.8, 0.8
_KEYFRAME_S, _CATCH_UP_S, _SQUEEZE_S = 0.025, 0.04, 0.1
_BRAKING_SHARE = 0.8
FAST_M_S, CAREFUL_M_S = 1.2, 0.35
"""The tool's top speeds, on an arm of the built-in size."""


@dataclass(frozen=True, eq=False)
class Milestone:
    """A pose that the arm must be measured to pass."""

    time_s: float
    label: str
    pose: Floats


@dataclass(frozen=True, eq=False)
class Segment:
    start: Relations
    trajectory: Trajectory
    essence: Trajectory
    """What a rehearsal runs: without the waits for the controller, or an empty gripper's way through the
    open."""
    milestones: tuple[Milestone, ...]
    handled: tuple[str, ...]
    """The objects that it is meant to move, the one that it touches first."""
    fault: Callable[[Relations], str]
    """What is wrong with the world after it, if anything is."""
    remark: str = ""


def chores(segments: Sequence[Segment]) -> list[str]:
    """What the segments do unasked. An object that is picked up for one reason is put down for the same."""
    return [
        segment.remark
        for before, segment in zip((None, *segments), segments, strict=False)
        if segment.remark
        and not (
            before
            and before.remark
            and before.handled == segment.handled
            and segment.start.holder(segment.handled[0])
        )
    ]


class Script:
    """Each call adds to the motion, from rest to rest. One arm moves at a time."""

    def __init__(self, world: Snapshot, models: Mapping[Side, ArmModel], speed: float) -> None:
        self.stances = stances_in(world)
        self._world, self._models, self._speed = world, models, speed
        self._times_s, self._lags_s, self._first = [0.0], dict[int, float](), 0
        self._angles = {side: [angles] for side, angles in world.angles.items()}
        # Measured fingers stop short of their target by the object's width. Asking for that lets go.
        self._openings = {side: [0.0 if world.held[side] else at] for side, at in world.openings.items()}
        self._labels: list[tuple[int, str]] = []

    def travel(self, side: Side, paths: Iterable[Floats], label: str, opening: float | None = None) -> None:
        """The fingers go to `opening` on the longest path."""
        moves = [path for path in paths if np.abs(path[-1] - path[0]).max() > 1e-5]
        longest = max(moves, key=lambda path: float(np.abs(path[-1] - path[0]).sum()), default=None)
        for path in moves:
            said = label if path is moves[-1] else "Keep clear"
            self.follow(side, path, said, FAST_M_S, opening if path is longest else None)
        if opening is not None and not moves:
            self.grip(side, opening, "Open the fingers")
        if opening is not None and not any(self._world.held.values()):
            self._first = len(self._times_s) - 1

    def follow(
        self, side: Side, path: Floats, label: str, speed_m_s: float, opening: float | None = None
    ) -> None:
        model = self._models[side]
        steps = np.abs(np.diff(path, axis=0))
        lengths = np.append(0.0, np.cumsum(steps.max(axis=1) + 1e-9))
        # Each joint's travel, if it moved all along as it does where it moves most.
        travels = (steps / np.diff(lengths)[:, None]).max(axis=0, initial=0.0) * lengths[-1]
        tools_m, _ = model.tool_frames(path)
        # The eased profile below peaks at 1.5 times its mean speed, and starts with 6 · travel / duration².
        duration_s = max(
            1.5 * float((travels / model.speed).max()) / _SPEED_SHARE,
            math.sqrt(6 * float((travels / model.acceleration).max()) / _ACCELERATION_SHARE),
            1.5 * math.dist(tools_m[0], tools_m[-1]) / (speed_m_s * model.scale),
            0.0 if opening is None else self._grip_s(side, opening),
            2 * _KEYFRAME_S,
        )
        duration_s /= self._speed
        phase = np.linspace(0.0, 1.0, math.ceil(duration_s / _KEYFRAME_S) + 1)[1:]
        along = lengths[-1] * phase**2 * (3 - 2 * phase)
        rows = np.column_stack([np.interp(along, lengths, column) for column in path.T])
        now = self._openings[side][-1]
        self._extend(
            phase * duration_s, side, rows, now + phase * ((now if opening is None else opening) - now)
        )
        self.stances[side] = replace(self.stances[side], angles=path[-1])
        if opening is not None:
            self.stances[side] = Stance(path[-1], opening)
        # The controller trails its aim by its braking distance, v²/2a, and needs up to v/a to make that up.
        braking_s = 1.5 * float((travels / model.acceleration).max()) / duration_s
        self.wait(_CATCH_UP_S + _BRAKING_SHARE * braking_s, label)
        self._lags_s[len(self._times_s) - 1] = _BRAKING_SHARE * braking_s + _CATCH_UP_S / 2

    def grip(self, side: Side, opening: float, label: str) -> None:
        angles = self.stances[side].angles
        # A jaw that swings shut at full speed knocks the object askew.
        is_gentle = opening == 0 and self._models[side].arm.gripper.fixed_jaw_m is not None
        seconds = self._grip_s(side, opening) * (2.5 if is_gentle else 1)
        self._extend(np.array([seconds]), side, angles[None], np.array([opening]))
        self.stances[side] = Stance(angles, opening)
        self.wait(_SQUEEZE_S, label)

    def wait(self, seconds: float, label: str = "") -> None:
        side = next(iter(self.stances))
        self._extend(
            np.array([seconds]), side, self._angles[side][-1][None], np.array(self._openings[side][-1:])
        )
        if label:
            self._labels.append((len(self._times_s) - 1, label))

    def segment(self, handled: Iterable[str], fault: Callable[[Relations], str], remark: str = "") -> Segment:
        angles, openings = (
            {side: np.array(rows) for side, rows in each.items()} for each in (self._angles, self._openings)
        )
        rows = joint_rows(self._world, angles, openings)
        milestones = tuple(
            Milestone(self._times_s[index], label, rows[index]) for index, label in self._labels
        )
        trajectory = Trajectory(tuple(self._world.cell.limits), np.array(self._times_s), rows)
        lags_s = np.cumsum([self._lags_s.get(index, 0.0) for index in range(len(rows))])
        times_s = (trajectory.times_s - lags_s)[self._first :]
        essence = Trajectory(trajectory.joint_names, times_s - times_s[0], rows[self._first :])
        return Segment(self._world, trajectory, essence, milestones, tuple(handled), fault, remark)

    def _grip_s(self, side: Side, opening: float) -> float:
        gripper, limits = self._models[side].arm.gripper, self._world.cell.limits
        travels = np.abs(np.subtract(gripper.open, gripper.closed)) / [
            limits[name].velocity for name in gripper.joints
        ]
        return 0.05 + float(travels.max()) * abs(opening - self._openings[side][-1])

    def _extend(self, after_s: Floats, moving: Side, rows: Floats, openings: Floats) -> None:
        self._times_s += (self._times_s[-1] + after_s).tolist()
        for side in self.stances:
            self._angles[side] += list(rows) if side == moving else self._angles[side][-1:] * len(rows)
            self._openings[side] += (
                openings.tolist() if side == moving else self._openings[side][-1:] * len(rows)
            )
