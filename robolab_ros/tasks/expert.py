"""The scripted expert. It sees the true poses, but acts only as a policy can: one action a frame."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import routes
from robolab_ros.manipulation.approaches import Approach, Effort, backing_off, leaving
from robolab_ros.manipulation.axes import closing_s, stroke_s
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.goals import Free, Goal, In, On, Resting
from robolab_ros.manipulation.grasps import Purpose, no_grasp
from robolab_ros.manipulation.inserting import Inserted
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.planner import SEGMENTS_A_GOAL, no_way, offers
from robolab_ros.manipulation.pouring import Poured
from robolab_ros.manipulation.reach import ArmReach, Stance, stances_in
from robolab_ros.manipulation.relations import RestWatch
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.manipulation.turning import Stood
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.arrival import STALL_S, Stillness
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.model import ArmModel
from robolab_ros.tasks.features import FPS, yaw_rad
from robolab_ros.tasks.task import Task

# Lengths and the tool's top speeds are for an arm of the built-in size.
_LIFT_M, _TRAVEL_M_S, _LINE_M_S = 0.08, 1.2, 0.8
_EXACT_M, _ROUGH_M = 0.004, 0.012
# Shares of the gripper's widest gap, beside the fingers and beside a fixed jaw. A policy that learns from the
# expert is less exact, so it is shown as much room as there is.
_ROOM, _JAW_ROOM = 0.3, 0.15
_SQUEEZE_S, _PLACEMENTS_TRIED = 0.06, 32
_SETTLED_S, _LONGEST_SETTLING_S = 0.09, 2.0
_AT_HOME_RAD = 0.01
# When it varies: its slowest pace, and how far a path may bow out, as a share of its length.
_SLOWEST, _BOW, _BOW_ROWS = 0.7, 0.2, 16
_WAITING_RAD_S, _TRIM_1_S, _TRIM_RAD = 0.05, 7.0, 0.025


class Expert:
    """A policy that runs the task's `demonstrate`, whose moves are the methods here.

    `look` gives the latest snapshot, and it is called for an action `fps` times a second. Call `reset` at the
    start of each episode. If a move cannot be made, it sets down what it holds, and `failure` says why.
    If `random` gives a generator as an episode starts, that varies the expert's pace and path.
    """

    def __init__(
        self,
        task: Task,
        models: Mapping[Side, ArmModel],
        look: Callable[[], Snapshot],
        fps: float = FPS,
        random: Callable[[], np.random.Generator | None] = lambda: None,
    ) -> None:
        self._task, self._models, self._look, self._fps = task, models, look, fps
        self._scale, self._new_random = task.cell.scale, random
        self.reset()

    def reset(self) -> None:
        self._angles = {side: np.array(model.arm.home) for side, model in self._models.items()}
        self._openings = dict.fromkeys(self._models, 1.0)
        self._random: np.random.Generator | None = None
        self._trims = {side: 0 * angles for side, angles in self._angles.items()}
        self._aimed: dict[Side, Floats] = {}
        self._script, self.failure = self._guarded(self._task.demonstrate(self)), ""

    def __call__(self, observation: object = None) -> Floats:
        action = next(self._script, None)
        return self._action() if action is None else action

    @property
    def now(self) -> Snapshot:
        return self._look()

    def achieve(self, goal: Goal) -> Iterator[Floats]:
        """Meet a goal as the brain would: by segments, each planned from what was just measured."""
        for _ in range(SEGMENTS_A_GOAL):
            if goal.holds(self.now):
                return
            segment = next(offers(Moves(self.now, self._models), goal))
            yield from self._play(segment.trajectory)
            yield from self._settle()
            if fault := segment.fault(self.now):
                self.failure = self.failure or fault
        raise no_way(goal)

    def pick(self, name: str, side: Side = "right", at_m: Vector3 = (0, 0, 0)) -> Iterator[Floats]:
        """Grasp it and lift it."""
        yield from self.grasp(name, side, at_m)
        yield from self._lift(side)
        if self.now.held[side] != name:
            self.failure = self.failure or f"{name} slipped out of the fingers"

    def grasp(self, name: str, side: Side = "right", at_m: Vector3 = (0, 0, 0)) -> Iterator[Floats]:
        """Close on it: near the point `at_m` of its own frame, or with none where it holds best."""
        reach, body, stances = self._reach(side), self.now.body(name), self._stances()
        purpose = Purpose(near_m=body.centre_m + body.rotation @ at_m if any(at_m) else None, room=_ROOM)
        moves = Moves(self.now, self._models)
        takings = (each for _ in moves.rounds() for each in moves.takings(side, body, purpose, stances))
        if (approach := next(takings, None)) is None:
            raise moves.error or no_grasp(body, reach.shape)
        paths = reach.route(stances, approach.retreat[-1])
        self._openings[side] = approach.opening
        yield from self._travel(paths, side)
        yield from self.grip(approach.opening, side)
        yield from self._follow(approach.retreat[::-1], side, _LINE_M_S, _EXACT_M)
        if self.now.holder(name):
            yield from self._meet_jaw(name, side)
        yield from self.grip(0.0, side)
        if self.now.held[side] != name:
            self.failure = self.failure or f"the fingers did not close on {name}"

    def place(self, base: str, side: Side = "right") -> Iterator[Floats]:
        """Stand what is held on an object or in a container, in the middle if there is room, and let go."""
        if name := self.now.held[side]:
            body, under = self.now.body(name).levelled(), self.now.body(base)
            arm = self._models[side].arm
            turn_rad = arm.bearing_rad(under.centre_m) - arm.bearing_rad(body.centre_m)
            middle = body.turned(turn_rad).standing(under.centre_m, self.now.heights_m(base)[1])
            yield from self._set_down((In if under.is_container else On)(name, base), side, [middle])

    def stand(self, name: str) -> Iterator[Floats]:
        """Set it upright on the table."""
        yield from self.achieve(Stood(name))

    def pour(self, source: str, target: str) -> Iterator[Floats]:
        """Tip all that is in one container into another, and stand it back."""
        yield from self.achieve(Poured.of(self.now, source, target))

    def insert(self, name: str, socket: str) -> Iterator[Floats]:
        """Lower it to the bottom of a hole that it only just fits."""
        yield from self.achieve(Inserted(name, socket))

    def carry(self, target: Pose, side: Side = "right", within_m: float = _EXACT_M) -> Iterator[Floats]:
        """Take what is held to the position and the yaw of `target`."""
        if name := self.now.held[side]:
            tool, item = self.now.tools[side], self.now.pose(name)
            turn_rad = yaw_rad(tool) + yaw_rad(target) - yaw_rad(item)
            pose = Pose(target.position_m).moved(turn_rad=(0, 0, turn_rad))
            grip_m = tool.rotation.T @ np.subtract(tool.position_m, item.position_m)
            yield from self.move(pose.moved(pose.rotation @ grip_m), side, within_m)

    def release(self, side: Side = "right") -> Iterator[Floats]:
        """Open, and draw the fingers back."""
        gripper = self._models[side].arm.gripper
        gap_m = gripper.gap_m(self.now.openings[side]) + 2 * _ROOM * gripper.widest_m
        yield from self._let_go(gripper.opening_for(gap_m), side, _JAW_ROOM)

    def move(self, target: Pose, side: Side = "right", within_m: float = _EXACT_M) -> Iterator[Floats]:
        """In a straight line, until the tool is measured within `within_m` × the scale, or has stopped."""
        start = self._commanded(side)
        shift_m = np.subtract(target.position_m, start.position_m)
        turn_rad = rotation_vector(target.rotation @ start.rotation.T)
        path, errors = routes.line(self._models[side], self._angles[side], shift_m, turn_rad)
        if errors[-1, 0] > _ROUGH_M * self._scale:
            self.failure = self.failure or f"a move ended {1000 * errors[-1, 0]:.0f} mm short of its target"
        yield from self._follow(path, side, _LINE_M_S, within_m)

    def grip(self, opening: float, side: Side = "right") -> Iterator[Floats]:
        """Until the fingers are there, or have stopped."""
        cell, gripper = self._task.cell, self._models[side].arm.gripper
        whole_s = stroke_s(cell, gripper)
        # Fingers that go on at a fifth of their speed have not stopped, however slow that is.
        stillness = Stillness(0.2 * _SQUEEZE_S / closing_s(cell, gripper))
        step = math.inf if gripper.fixed_jaw_m is None else 1 / (closing_s(cell, gripper) * self._fps)
        while abs((now := self.now).openings[side] - opening) > 0.02:
            self._openings[side] = max(opening, self._openings[side] - step)
            grips = now.held[side] and opening < now.openings[side]
            # Those that squeeze something stand still until their setpoint has come back out to them.
            patience_s = _SQUEEZE_S if grips else STALL_S + whole_s
            if stillness.seconds(now.time_s, [now.openings[side]]) >= patience_s:
                break
            yield self._action()
        self._openings[side] = opening

    def _guarded(self, script: Iterable[Floats]) -> Iterator[Floats]:
        self._random = self._new_random()
        # An arm need not start at home. Where it does, the script is spared its servos' slight errors.
        for side, angles in self.now.angles.items():
            if np.abs(angles - self._angles[side]).max() > _AT_HOME_RAD:
                self._angles[side] = angles
        try:
            yield from script
        except RefusedError as error:
            self.failure = str(error)
            for side in self._models:
                if name := self.now.held[side]:
                    with suppress(RefusedError):
                        yield from self._set_down(Free(name, self.now.position(name)[:2]), side)

    def _set_down(self, goal: Resting, side: Side, first: Iterable[MeasuredObject] = ()) -> Iterator[Floats]:
        now, reach, stances = self.now, self._reach(side), self._stances()
        body, what = now.body(goal.subject), f"the place for {goal.subject} {goal.wanted()}"
        load = stances_in(now)[side].load
        assert load

        def placements() -> Iterator[MeasuredObject]:
            yield from first
            yield from itertools.islice(goal.poses(now, body.levelled(), ()), _PLACEMENTS_TRIED)

        approach = _first(
            partial(leaving, reach, stances, load, placed, what, effort, _ROOM)
            for effort in Effort
            for placed in placements()
        )
        stances[side] = Stance(self._angles[side], now.openings[side], load)
        yield from self._travel(reach.route(stances, approach.rise[-1]), side)
        yield from self._follow(approach.rise[::-1], side, _LINE_M_S, _EXACT_M / 2)
        yield from self._let_go(approach.opening, side, _JAW_ROOM / 2)

    def _meet_jaw(self, name: str, side: Side) -> Iterator[Floats]:
        """What the other arm holds cannot slide over to a fixed jaw, so the jaw goes to it."""
        reach, body, tool = self._reach(side), self.now.body(name), self.now.tools[side]
        if (jaw_m := reach.gripper.fixed_jaw_m) is not None:
            across = math.copysign(1.0, jaw_m) * tool.rotation[:, 0]
            face_m = float(across @ (body.centre_m - tool.position_m)) + body.radius_m(across)
            path = reach.line(self._angles[side], min(face_m - abs(jaw_m), 0.0) * across, exact=False)
            yield from self._follow(path, side, _LINE_M_S, _EXACT_M)

    def _let_go(self, opening: float, side: Side, jaw_room: float) -> Iterator[Floats]:
        yield from self.grip(opening, side)
        reach = self._reach(side)
        if len(aside := backing_off(reach, self._angles[side], jaw_room * reach.gripper.widest_m)) > 1:
            yield from self._follow(aside, side, _LINE_M_S, _EXACT_M)
        yield from self._lift(side, -self._commanded(side).rotation[:, 2])

    def _lift(self, side: Side, way: Floats = UP) -> Iterator[Floats]:
        shift_m = _LIFT_M * self._scale * way
        path = routes.line_as_far_as_it_goes(self._models[side], self._angles[side], shift_m)
        yield from self._follow(path, side, _LINE_M_S, _ROUGH_M)

    def _travel(self, paths: Iterable[Floats], side: Side) -> Iterator[Floats]:
        for path in paths:
            yield from self._follow(self._bowed(path, side), side, _TRAVEL_M_S, _ROUGH_M)

    def _bowed(self, path: Floats, side: Side) -> Floats:
        """A straight way through joint space, bent upwards and to a side, if that touches nothing."""
        if self._random is None or len(path) > 2:
            return path
        reach, rows = self._reach(side), np.linspace(path[0], path[1], _BOW_ROWS)
        length_m = math.dist(*reach.model.tool_frames(path)[0])
        shift_m = _BOW * length_m * self._random.uniform((-1, -1, 0), 1)
        bow = reach.line(middle := path.mean(axis=0), shift_m, exact=False)[-1] - middle
        rows += np.sin(np.linspace(0, math.pi, _BOW_ROWS))[:, None] * bow
        stances = self._stances() | {side: replace(stances_in(self.now)[side], stays=True)}
        try:
            reach.check(rows, stances, _EXACT_M * self._scale)
        except RefusedError:
            return path
        return rows

    def _frames(self, seconds: float) -> int:
        """For a move that takes that long at the full pace."""
        pace = 1.0 if self._random is None else self._random.uniform(_SLOWEST, 1.0)
        return math.ceil(seconds / pace * self._fps)

    def _play(self, path: Trajectory) -> Iterator[Floats]:
        """A segment's path, as actions."""
        at_s = np.linspace(0, path.end_s, self._frames(path.end_s) + 1)[1:]
        rows = np.array([np.interp(at_s, path.times_s, joint) for joint in path.positions.T]).T
        for row in rows.tolist():
            at = dict(zip(path.joint_names, row, strict=True))
            for side, arm in self._task.cell.arms.items():
                self._angles[side] = np.array([at[name] for name in arm.joints])
                self._openings[side] = arm.gripper.opening([at[name] for name in arm.gripper.joints])
            yield self._action()

    def _settle(self) -> Iterator[Floats]:
        """Until the objects have stayed where they are for a moment. The next plan relies on that."""
        watch, end_s = RestWatch(), self.now.time_s + _LONGEST_SETTLING_S
        watch.see(self.now)
        while self.now.time_s < end_s and any(watch.still_s(name) < _SETTLED_S for name in self.now.objects):
            yield self._action()
            watch.see(self.now)

    def _follow(self, path: Floats, side: Side, speed_m_s: float, within_m: float) -> Iterator[Floats]:
        """Then wait until the tool is measured to be at the path's end, or has stopped short of it."""
        model, stillness = self._models[side], Stillness()
        duration_s, _ = routes.timed(model, path, speed_m_s)
        for row in routes.eased(path, self._frames(duration_s)):
            self._angles[side] = row
            yield self._action()
        end_m = model.jacobian(path[-1])[0].tolist()
        while (off_m := math.dist(at_m := self.now.tools[side].position_m, end_m)) > within_m * self._scale:
            if stillness.seconds(self.now.time_s, at_m) >= STALL_S:
                self.failure = (
                    self.failure or f"{self.now.arm_text(side)} stopped {1000 * off_m:.0f} mm short"
                )
                break
            yield self._action()

    def _action(self) -> Floats:
        aims = self._angles if self._random is None else self._trimmed()
        return np.array(
            [part for side in self._models for part in (*aims[side].tolist(), self._openings[side])]
        )

    def _trimmed(self) -> dict[Side, Floats]:
        """Servos that vary sag and have play. So while an arm waits, the expert aims off by what it lacks."""
        for side, angles in self._angles.items():
            if np.abs(angles - self._aimed.get(side, math.inf)).max() * self._fps < _WAITING_RAD_S:
                lack = (angles - self.now.angles[side]) * min(_TRIM_1_S / self._fps, 1.0)
                self._trims[side] = np.clip(self._trims[side] + lack, -_TRIM_RAD, _TRIM_RAD)
        self._aimed = dict(self._angles)
        return {
            side: np.clip(self._angles[side] + self._trims[side], model.lower, model.upper)
            for side, model in self._models.items()
        }

    def _commanded(self, side: Side) -> Pose:
        return self._models[side].tool_pose(self._angles[side])

    def _reach(self, side: Side) -> ArmReach:
        return ArmReach(self.now, side, self._models)

    def _stances(self) -> dict[Side, Stance]:
        return {
            side: Stance(angles, self._openings[side], stays=True) for side, angles in self._angles.items()
        }


def _first(attempts: Iterable[Callable[[], Approach]]) -> Approach:
    """The first that is not refused. Raises the first refusal if all are."""
    refusals = []
    for attempt in attempts:
        try:
            return attempt()
        except RefusedError as error:
            refusals.append(error)
    raise refusals[0] if refusals else RefusedError("there is no room to set it down")
