"""A segment: one motion of the arms, written down path by path, and what it must leave behind."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import routes
from robolab_ros.manipulation.approaches import HOVER_M, Approach, backing_off
from robolab_ros.manipulation.axes import closing_s, gearing, stroke_s
from robolab_ros.manipulation.reach import ArmReach, Stance, stances_in
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.model import ArmModel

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
    milestones: tuple[Milestone, ...]
    handled: tuple[str, ...]
    """The objects that it is meant to move, the one that it touches first."""
    fault: Callable[[Relations], str]
    """What is wrong with the world after it, if anything is."""
    remark: str = ""
    rehearse_from_s: float = 0.0
    """An empty gripper's way through the open comes before this, and needs no rehearsal."""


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
        self._times_s, self._rehearse_from_s = [0.0], 0.0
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
            self._rehearse_from_s = self._times_s[-1]

    def follow(
        self,
        side: Side,
        path: Floats,
        label: str,
        speed_m_s: float,
        opening: float | None = None,
        least_s: float = 0.0,
    ) -> None:
        load = self.stances[side].load
        gently = bool(load and (load.riders or load.may_swing))
        quickest_s, braking_s = routes.timed(self._models[side], path, speed_m_s, gently)
        gripping_s = 0.0 if opening is None else self._grip_s(side, opening)
        duration_s = max(quickest_s, gripping_s, least_s, 2 * _KEYFRAME_S) / self._speed
        rows = routes.eased(path, math.ceil(duration_s / _KEYFRAME_S))
        phase = np.arange(1, len(rows) + 1) / len(rows)
        now = self._openings[side][-1]
        self._extend(
            phase * duration_s, side, rows, now + phase * ((now if opening is None else opening) - now)
        )
        self.stances[side] = replace(self.stances[side], angles=path[-1])
        if opening is not None:
            self.stances[side] = Stance(path[-1], opening)
        # The controller trails its aim by its braking distance, v²/2a, and needs up to v/a to make that up.
        braking_s *= quickest_s / duration_s
        self.wait(_CATCH_UP_S + _BRAKING_SHARE * braking_s, label)

    def grip(self, side: Side, opening: float, label: str) -> None:
        angles = self.stances[side].angles
        seconds = self._grip_s(side, opening)
        self._extend(np.array([seconds]), side, angles[None], np.array([opening]))
        self.stances[side] = Stance(angles, opening)
        self.wait(_SQUEEZE_S, label)

    def grasp(self, reach: ArmReach, approach: Approach) -> None:
        """Go to an object and close on it."""
        side, name, way = reach.side, approach.load.body.name, approach.retreat
        # The fingers change their opening on the way, so the way is checked with the wider of the two.
        wider = Stance(self.stances[side].angles, max(self.stances[side].opening, approach.opening))
        try:
            route = reach.route({**self.stances, side: wider}, way[-1])
        except RefusedError:
            route = reach.route({**self.stances, side: replace(wider, opening=approach.opening)}, way[-1])
        over, down = ("over", "down") if reach.model.tool_pose(way[0]).rotation[2, 2] < -0.7 else ("to", "in")
        self.travel(side, route, f"Move {over} {name}", approach.opening)
        self.follow(side, way[::-1], f"Come {down} around {name}", CAREFUL_M_S)
        self.grip(side, 0.0, f"Close on {name}")

    def take(self, reach: ArmReach, approach: Approach) -> None:
        self.grasp(reach, approach)
        self.stances[reach.side] = replace(self.stances[reach.side], load=approach.load)
        self.follow(reach.side, approach.rise, f"Lift {approach.load.body.name}", CAREFUL_M_S)

    def leave(self, reach: ArmReach, approach: Approach, where: str) -> None:
        side, name, rise = reach.side, approach.load.body.name, approach.rise
        self.travel(side, reach.route(self.stances, rise[-1]), f"Carry {name}")
        self.follow(side, rise[::-1], f"Set {name} {where}", CAREFUL_M_S)
        self.release(reach, approach.opening, name, approach.retreat)

    def release(self, reach: ArmReach, opening: float, name: str, retreat: Floats | None = None) -> None:
        """Open the fingers and draw them back: by `retreat`, or else along the tool's axis to a hover."""
        side, angles = reach.side, self.stances[reach.side].angles
        if retreat is None:
            back = -reach.model.jacobian(angles)[1][:, 2]
            retreat = reach.line(angles, HOVER_M * reach.scale * back, exact=False)
        self.grip(side, opening, f"Let go of {name}")
        if len(aside := backing_off(reach, angles)) > 1:
            self.follow(side, aside, "", CAREFUL_M_S)
        self.follow(side, retreat + (aside[-1] - angles), "Lift clear", CAREFUL_M_S)

    def wait(self, seconds: float, label: str = "") -> None:
        side = next(iter(self.stances))
        self._extend(
            np.array([seconds]), side, self._angles[side][-1][None], np.array(self._openings[side][-1:])
        )
        if label:
            self._labels.append((len(self._times_s) - 1, label))

    def segment(self, handled: Iterable[str], fault: Callable[[Relations], str], remark: str = "") -> Segment:
        axes = [each[side] for side in self._models for each in (self._angles, self._openings)]
        gears, offsets = gearing(self._world.cell)
        rows = np.column_stack(axes) @ gears + offsets
        milestones = tuple(
            Milestone(self._times_s[index], label, rows[index]) for index, label in self._labels
        )
        trajectory = Trajectory(tuple(self._world.cell.limits), np.array(self._times_s), rows)
        return Segment(
            self._world, trajectory, milestones, tuple(handled), fault, remark, self._rehearse_from_s
        )

    def _grip_s(self, side: Side, opening: float) -> float:
        whole_s = (stroke_s if opening else closing_s)(self._world.cell, self._models[side].arm.gripper)
        return 0.05 + whole_s * abs(opening - self._openings[side][-1])

    def _extend(self, after_s: Floats, moving: Side, rows: Floats, openings: Floats) -> None:
        self._times_s += (self._times_s[-1] + after_s).tolist()
        for side in self.stances:
            self._angles[side] += list(rows) if side == moving else self._angles[side][-1:] * len(rows)
            self._openings[side] += (
                openings.tolist() if side == moving else self._openings[side][-1:] * len(rows)
            )
