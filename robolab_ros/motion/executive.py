"""All that `motor_controller` does with a goal, with no ROS: check it, limit it, run it and judge it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.motion.arrival import Arrival, Passing, Rest, Tolerances, measured_state
from robolab_ros.motion.controller import Drive
from robolab_ros.motion.goals import (
    Ending,
    GoalCode,
    GoalKind,
    GoalStatus,
    GoalTracker,
    JointGroup,
    Judge,
    OpenGoal,
    new_goal_id,
)
from robolab_ros.motion.limits import SetpointGuard
from robolab_ros.motion.spline import splined
from robolab_ros.motion.trajectory import JointSample, Trajectory

MAX_POINTS = 20_000
MAX_JOINTS = 1000
MAX_ID_CHARACTERS = 200
MAX_STAMP_AHEAD_S = 3600.0
MAX_DURATION_S = 1e6
# A sender's reading of the clock is a little old by the time its goal arrives.
_STAMP_GRACE_S = 0.25
_STREAM_GAP_S = 0.3
_LAST_SAMPLES_S = 0.25
_STAMP_ADVICE = "leave the stamp zero to mean now, or run your node with use_sim_time:=true"


class GoalRefusedError(RefusedError):
    def __init__(self, code: GoalCode, reason: str) -> None:
        super().__init__(reason)
        self.code: GoalCode = code


@dataclass(frozen=True, eq=False)
class Waypoints:
    """A trajectory as its sender wrote it, with times that count from the stamp. A zero stamp means now."""

    path: Trajectory
    stamp_s: float = 0.0
    velocities: Floats | None = None
    """Shaped as the positions, with NaN for a point that gives none; `accelerations` likewise."""
    accelerations: Floats | None = None


def check_size(points: int, joints: int) -> None:
    """Reading a longer message would keep the controller from physics for longer than its timeout."""
    if points > MAX_POINTS:
        raise RefusedError(f"a trajectory has at most {MAX_POINTS} points, not {points}; send it in parts")
    if joints > MAX_JOINTS:
        raise RefusedError(f"a trajectory names at most {MAX_JOINTS} joints, not {joints}")


class _Deferred:
    """A judge that is made when it is first asked. Most goals of a stream are replaced before that."""

    def __init__(self, make: Callable[[Trajectory], Judge], path: Trajectory) -> None:
        self._make, self._path = make, path
        self._judge: Judge | None = None

    def __call__(self, sample: JointSample) -> Ending | None:
        self._judge = self._judge or self._make(self._path)
        return self._judge(sample)


class Executive:
    """Runs goals on a `Drive`. `measure` gives the newest joints; `listeners` hear each status."""

    drive: Drive

    def __init__(self, measure: Callable[[], JointSample]) -> None:
        self.listeners: list[Callable[[GoalStatus], object]] = []
        self.tracker, self.guard = GoalTracker(self._announce), SetpointGuard()
        self.session, self.ready = "", False
        self.committed_s = 0.0
        """Setpoints have been given out up to here, so this is the earliest that a new goal can act."""
        self.measure = measure
        self.allowed: Sequence[str] | None = None
        """The only kinds of goal that are taken, besides a stop, if a task wants the work done by hand."""
        self._streams: dict[tuple[GoalKind, tuple[str, ...]], OpenGoal] = {}

    def take(self, drive: Drive) -> None:
        self.drive, drive.goals = drive, self

    @property
    def groups(self) -> tuple[JointGroup, ...]:
        return self.drive.groups or (
            JointGroup("joint_trajectory", tuple(self.drive.controller.joint_names)),
        )

    def start(self, measured: JointSample) -> None:
        self.abandon(Ending("world_changed", "the simulation was reset"))
        self.drive.reset(measured)
        self.guard.reset(measured)
        self.ready, self.committed_s, self.tracker.now_s = True, measured.time_s, measured.time_s

    def abandon(self, ending: Ending) -> None:
        """The session is over, and its goals with it."""
        self.ready = False
        for goal in list(self.tracker.open):
            self.tracker.end(goal, ending)

    def require_ready(self, kind: str = "") -> None:
        if kind and self.allowed is not None and kind not in self.allowed:
            raise RefusedError(f"{kind} is not allowed in this task, which takes {', '.join(self.allowed)}")
        if not self.ready:
            raise GoalRefusedError("not_ready", "motor_controller is still waiting for physics_sim")

    def update(self, now_s: float) -> None:
        self.tracker.update(now_s, self.measure)

    def setpoints(self, until_s: float) -> Trajectory | None:
        setpoints = self.drive.setpoints(until_s)
        if setpoints is not None and self.drive.keeps_limits:
            self.guard.note(setpoints)
        else:
            setpoints = self.guard.passed(setpoints, self.committed_s, until_s, self.measure)
        if setpoints is not None:
            self.committed_s = setpoints.end_s
        return setpoints

    @contextmanager
    def answering(
        self, goal_id: str, kind: GoalKind, joints: Sequence[str] = (), stamped: bool = False
    ) -> Iterator[None]:
        """Take a goal inside this. An exception aborts the goal, with its message, and is raised again."""
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, RobolabError) else f"internal error: {error!r}"
            ending = Ending(error.code if isinstance(error, GoalRefusedError) else "refused", reason)
            if stamped and (continued := self._open(goal_id, kind, joints)):
                self.tracker.end(continued, ending)
            else:
                self._announce(self._status(goal_id, kind, joints).ended(ending, self.tracker.now_s))
            raise

    def follow(
        self,
        goal_id: str,
        waypoints: Waypoints,
        tolerances: Tolerances | None = None,
        kind: GoalKind = "trajectory",
    ) -> OpenGoal:
        """Run a trajectory. With a stamp, and the id and joints of an open goal, it continues that goal."""
        self.require_ready(kind)
        asked = self._timed(waypoints)
        continued = self._open(goal_id, kind, asked.joint_names) if waypoints.stamp_s else None
        led_in, velocities, accelerations = self._led_in(asked, waypoints, bool(continued))
        if waypoints.velocities is None:
            self.drive.controller.accept(self.guard.limits.clamped(asked))
        else:
            led_in = splined(led_in, velocities, accelerations)
            led_in.check(asked.joint_names)
            self.drive.controller.accept(self.guard.limits.clamped(led_in).shifted(-self.drive.lag_s))
        judge = self.arrival(led_in, tolerances)
        from_s = self.committed_s if judge.watches_path else asked.end_s - _LAST_SAMPLES_S
        if continued:
            continued.judge, continued.judge_from_s = judge, max(from_s, self.committed_s)
            self.tracker.change(continued, end_s=asked.end_s)
            return continued
        start_s = max(waypoints.stamp_s, self.committed_s)
        return self._begin(
            self._status(goal_id, kind, asked.joint_names, start_s, asked.end_s), judge, from_s
        )

    def steer(self, path: Trajectory) -> OpenGoal:
        """Run one of a stream of trajectories, such as a policy's actions. Its times are on the clock."""
        self.require_ready("trajectory")
        self.drive.controller.accept(path)
        return self.begin("", "trajectory", path.joint_names, _Deferred(self.arrival, path))

    def begin(self, goal_id: str, kind: GoalKind, joints: Sequence[str], judge: Judge) -> OpenGoal:
        """Track a goal that a plug-in has given its controller, such as a pose.

        Unnamed goals that follow each other closely, as from a hand or a jog pad, are one goal that moves.
        """
        if goal_id:
            return self._begin(self._status(goal_id, kind, joints), judge, self.committed_s)
        key, from_s = (kind, tuple(joints)), self.committed_s + _STREAM_GAP_S
        goal = self._streams.get(key)
        if goal and not goal.status.done and self.committed_s < goal.judge_from_s:
            goal.judge, goal.judge_from_s = judge, from_s
        else:
            goal = self._streams[key] = self._begin(self._status("", kind, joints), judge, from_s)
        return goal

    def arrival(self, path: Trajectory, tolerances: Tolerances | None = None) -> Arrival:
        """The judge of joints that are to follow `path`."""
        kind = Arrival if self.drive.holds_last_point else Passing
        return kind(path, self.guard.limits, self.groups, tolerances, self.drive.obstacle)

    def stop(self, goal_id: str = "") -> None:
        """A stop is a goal too, which pre-empts all others and succeeds when the robot is at rest."""
        names = self.drive.controller.joint_names
        judge = Rest(names, self.committed_s, self.groups)
        goal = self._begin(self._status(goal_id, "stop", names), judge, self.committed_s)
        if self.ready:
            self._hold(names)
        else:
            self.tracker.end(goal, Ending("arrived", "no goal was running"))

    def cancel(self, goal_id: str) -> None:
        """Brake the joints of that goal, and no others."""
        goal_id = goal_id[:MAX_ID_CHARACTERS]
        if not (goals := [goal for goal in self.tracker.open if goal.status.id == goal_id]):
            raise RefusedError(f"no goal named {goal_id!r} is running")
        for goal in goals:
            self.tracker.end(goal, Ending("cancelled", "the goal was cancelled"))
            self.hold(goal)

    def stop_joints(self, joints: Sequence[str], reason: str) -> None:
        """Brake these joints, which are whole groups, and end the goals that have them."""
        for goal in [goal for goal in self.tracker.open if set(goal.claims) & set(joints)]:
            self.tracker.end(goal, Ending("stopped", reason))
            self.hold(goal)
        self._hold(joints)

    def hold(self, goal: OpenGoal) -> None:
        """Brake the joints of a goal that has just ended."""
        self._hold(tuple(goal.claims))

    def _hold(self, joints: Sequence[str]) -> None:
        if self.guard.behind is not None:
            # The controller believes the robot to be where the limits have not yet let it get.
            sample = self.measure()
            positions = self.guard.state(sample.joint_names)[0]
            self.drive.reset(replace(sample, time_s=self.committed_s, positions=positions))
            self.guard.behind = None
        if set(joints) >= set(self.drive.controller.joint_names):
            self.drive.stop()
        else:
            self.drive.hold(joints)

    def _timed(self, waypoints: Waypoints) -> Trajectory:
        """On the simulation clock. Raises RefusedError."""
        names, stamp_s, now_s = waypoints.path.joint_names, waypoints.stamp_s, self.tracker.now_s
        known = self.drive.controller.joint_names
        check_size(len(waypoints.path.times_s), len(names))
        try:
            waypoints.path.check(known)
        except RefusedError as error:
            wrong_joints = len(set(names) & set(known)) < len(names) or not names
            raise GoalRefusedError("invalid_joints" if wrong_joints else "refused", str(error)) from None
        if stamp_s > now_s + MAX_STAMP_AHEAD_S:
            raise RefusedError(
                f"the stamp is {stamp_s:.0f} s and the simulation's clock reads {now_s:.1f} s, "
                f"so it is probably on the wall clock: {_STAMP_ADVICE}"
            )
        if waypoints.path.end_s > MAX_DURATION_S:
            raise RefusedError(
                f"time_from_start is at most {MAX_DURATION_S:.0f} s, not {waypoints.path.end_s:.0f}: "
                "it counts from the stamp, and is no reading of a clock"
            )
        asked = waypoints.path.shifted(stamp_s or self.committed_s)
        if asked.end_s < now_s - _STAMP_GRACE_S:
            raise GoalRefusedError(
                "old_stamp",
                f"the trajectory ended at {asked.end_s:.2f} s, in the past, since the simulation's clock "
                f"reads {now_s:.2f} s: {_STAMP_ADVICE}",
            )
        return asked

    def _led_in(
        self, asked: Trajectory, waypoints: Waypoints, continues: bool
    ) -> tuple[Trajectory, Floats, Floats]:
        """With velocities and accelerations, and from the present setpoint if the first point is later."""
        velocities, accelerations = (
            np.full_like(asked.positions, math.nan) if given is None else given
            for given in (waypoints.velocities, waypoints.accelerations)
        )
        if continues or asked.times_s[0] <= self.committed_s + 1e-9:
            return asked, velocities, accelerations
        position, velocity = self.guard.state(asked.joint_names)
        if not self.guard.is_current(self.committed_s):
            position = np.nan_to_num(measured_state(self.measure(), asked.joint_names)[0])
        times_s, rows = np.append(self.committed_s, asked.times_s), np.vstack([position, asked.positions])
        return (
            Trajectory(asked.joint_names, times_s, rows),
            np.vstack([velocity, velocities]),
            np.vstack([np.zeros_like(velocity), accelerations]),
        )

    def _begin(self, status: GoalStatus, judge: Judge, judge_from_s: float) -> OpenGoal:
        named = set(status.joints)
        claims = named.union(*(group.joints for group in self.groups if named & set(group.joints)))
        self.tracker.begin(goal := OpenGoal(status, judge, judge_from_s, claims))
        return goal

    def _open(self, goal_id: str, kind: GoalKind, joints: Sequence[str]) -> OpenGoal | None:
        key = goal_id[:MAX_ID_CHARACTERS], kind, tuple(joints)
        matches = (
            each
            for each in self.tracker.open
            if (each.status.id, each.status.kind, each.status.joints) == key
        )
        return next(matches, None)

    def _status(
        self, goal_id: str, kind: GoalKind, joints: Sequence[str], start_s: float = 0.0, end_s: float = 0.0
    ) -> GoalStatus:
        return GoalStatus(
            id=goal_id[:MAX_ID_CHARACTERS] or new_goal_id(kind),
            kind=kind,
            state="accepted",
            joints=tuple(joints),
            start_s=float(start_s or self.committed_s),
            end_s=float(end_s or self.committed_s),
            session=self.session,
        )

    def _announce(self, status: GoalStatus) -> None:
        for listener in self.listeners:
            listener(status)
