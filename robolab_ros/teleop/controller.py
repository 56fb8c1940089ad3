"""The controller of a cell's arms: poses, gripper openings or joint trajectories in, safe setpoints out."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.cell import Cell, Gripper, builtin_cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.robots.table_arm.model import arm_models
from robolab_ros.teleop.guard import choose_courses
from robolab_ros.teleop.pilot import Pilot, PilotStatus
from robolab_ros.teleop.profile import TICK_S, Profile

# A gripper's acceleration and jerk, for each unit of its top speed.
_GRIP_ACCELERATION_1_S, _GRIP_JERK_1_S2 = 20.0, 1000.0
_SQUEEZING_SHARE = 1 / 3
# Over fewer ticks than this, a stride that is refused costs more than one that is taken saves.
_STRIDE_TICKS = 5


class _Gripper:
    """All the fingers as one joint, whose position is the opening."""

    def __init__(self, cell: Cell, gripper: Gripper, measured: JointSample) -> None:
        self.joints, self._closed = gripper.joints, np.array(gripper.closed)
        self._travel = np.subtract(gripper.open, gripper.closed)
        speeds, efforts = np.array(
            [(cell.limits[name].velocity, cell.limits[name].effort) for name in self.joints]
        ).T
        speed = 1 / np.abs(self._travel / speeds).max(keepdims=True)
        columns = [measured.joint_names.index(name) for name in self.joints]
        # Fingers that are squeezing something must go on squeezing, and not relax to where they are.
        squeezing = (np.sign(self._travel) * measured.efforts[columns] / efforts).min() < -_SQUEEZING_SHARE
        opening = 0.0 if squeezing else gripper.opening(measured.positions[columns])
        self.motion = Profile(
            speed, _GRIP_ACCELERATION_1_S * speed, _GRIP_JERK_1_S2 * speed, np.array([opening])
        )
        self.path: Trajectory | None = None

    def follow(self, times_s: Floats, openings: Floats) -> None:
        self.path = Trajectory(self.joints[:1], times_s, openings[:, None])

    def openings(self, given: dict[str, Floats]) -> list[Floats]:
        """What each of the joints that is named asks for."""
        ends = zip(self.joints, self._closed, self._travel, strict=True)
        return [
            np.clip((given[name] - at) / travel, 0, 1)
            for name, at, travel in ends
            if name in given and travel
        ]

    def ticks(self, times_s: Floats) -> Floats:
        proposal = None
        if self.path is not None:
            aims = self.path.at(times_s)
            if times_s[0] >= self.path.end_s and self.motion.is_at(aims[0]):
                self.path = None
            else:
                proposal = self.motion.propose_along(aims)
        openings = self.motion.stride(proposal or self.motion.braking, len(times_s))
        positions: Floats = self._closed + openings.clip(0.0, 1.0) * self._travel
        return positions


class ArmController:
    """A Controller for any cell. Each arm and each gripper follows the last goal that named it."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.models = arm_models(cell)
        """The ArmModel of each side."""
        self._names = names = tuple(cell.limits)
        self._columns = {
            side: [names.index(name) for name in arm.joints + arm.gripper.joints]
            for side, arm in cell.arms.items()
        }
        driven = {name for arm in cell.arms.values() for name in arm.joints}
        self._followers = [
            (names.index(name), names.index(mimic.leader), mimic)
            for name, mimic in cell.mimics.items()
            if mimic.leader in driven
        ]
        self._objects: Callable[[], Sequence[SceneObject]] = tuple
        home = np.array(cell.home_positions)
        self.reset(JointSample(0.0, names, home, 0 * home, 0 * home))

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._names

    def watch(self, objects: Callable[[], Sequence[SceneObject]]) -> None:
        """Keep planned moves clear of what `objects` gives. It is called whenever one is planned."""
        self._objects = objects
        for model in self.models.values():
            # A model may work its spheres out on first use, which would delay the first move.
            model.balls(np.array([model.arm.home]))

    def reset(self, measured: JointSample) -> None:
        self._time_s = measured.time_s
        self._pilots: dict[Side, Pilot] = {}
        self._grippers: dict[Side, _Gripper] = {}
        motions, coasting = [], []
        for side, model in self.models.items():
            columns = [measured.joint_names.index(name) for name in model.arm.joints]
            pilot = self._pilots[side] = Pilot(
                side, np.clip(measured.positions[columns], model.lower, model.upper), model
            )
            pilot.look = partial(self._look, side)
            motions.append(pilot.motion)
            coasting.append(pilot.motion.propose_coasting(measured.real_velocities[columns]))
            self._grippers[side] = _Gripper(self.cell, model.arm.gripper, measured)
        courses, _ = choose_courses(motions, coasting, list(self.models.values()))
        for motion, course in zip(motions, courses, strict=True):
            motion.advance(course)

    def accept(self, goal: Trajectory) -> None:
        """Angles past a limit are clamped. A gripper's joints move as one, to the mean of those named."""
        goal.check(self._names)
        times_s = np.append(self._time_s, goal.times_s[goal.times_s > self._time_s + 1e-9])
        first = 0 if goal.times_s[0] <= self._time_s + 1e-9 else 1
        given = dict(zip(goal.joint_names, goal.at(times_s[first:]).T, strict=True))
        for side, model in self.models.items():
            names, pilot, gripper = model.arm.joints, self._pilots[side], self._grippers[side]
            if any(name in given for name in names):
                rows = np.tile(pilot.motion.braking.positions[-1], (len(times_s), 1))
                for column, name in enumerate(names):
                    rows[first:, column] = given.get(name, rows[first:, column])
                pilot.follow(Trajectory(names, times_s, np.clip(rows, model.lower, model.upper)))
            if openings := gripper.openings(given):
                gripper.follow(
                    times_s, np.append(gripper.motion.positions[:first], np.mean(openings, axis=0))
                )

    def set_pose(self, side: Side, target: Pose) -> None:
        """Take the gripper to `target`, or as near to it as is possible and safe."""
        self._pilots[self._present(side)].go_to(target, self._time_s)

    def set_gripper(self, side: Side, opening: float) -> None:
        """From 0, closed, to 1, fully open."""
        if not 0 <= opening <= 1:
            raise RefusedError(f"a gripper's opening is from 0 (closed) to 1 (open), not {opening}")
        self._grippers[self._present(side)].follow(np.array([self._time_s]), np.array([opening], float))

    def go_home(self) -> None:
        """Open the grippers and take the arms back to their first angles."""
        for side, arm in self.cell.arms.items():
            self._pilots[side].go_to_angles(np.array(arm.home))
            self.set_gripper(side, 1.0)

    def opening(self, side: Side) -> float:
        """What the gripper was last told. Around a block, it is measured to be wider."""
        gripper = self._grippers[self._present(side)]
        return round(
            float(gripper.motion.positions[0] if gripper.path is None else gripper.path.positions[-1, 0]), 9
        )

    def stop(self) -> None:
        """Brake and hold. A grip is kept."""
        self.hold(self._names)

    def hold(self, joints: Sequence[str]) -> None:
        """Brake only the arms and grippers that have one of these joints."""
        for side, arm in self.cell.arms.items():
            if set(joints) & set(arm.joints):
                self._pilots[side].hold()
            if set(joints) & set(arm.gripper.joints):
                self._grippers[side].path = None

    def status(self, side: Side) -> PilotStatus:
        return self._pilots[self._present(side)].status(self._other(side))

    def setpoints(self, until_s: float) -> Trajectory | None:
        ticks = math.floor((until_s - self._time_s) / TICK_S + 1e-6)
        if ticks <= 0:
            return None
        times_s = self._time_s + TICK_S * np.arange(1, ticks + 1)
        self._time_s = float(times_s[-1])
        angles = self._stride(times_s) or zip(*map(self._tick, times_s.tolist()), strict=True)
        rows = np.empty((ticks, len(self._names)))
        for side, own in zip(self._pilots, angles, strict=True):
            rows[:, self._columns[side]] = np.hstack([np.asarray(own), self._grippers[side].ticks(times_s)])
        for column, leader, mimic in self._followers:
            rows[:, column] = mimic.multiplier * rows[:, leader] + mimic.offset
        return Trajectory(self._names, times_s, rows)

    def _present(self, side: Side) -> Side:
        if side not in self._pilots:
            raise RefusedError(f"there is no {side} arm: the only arm is `right`")
        return side

    def _other(self, side: Side) -> Pilot | None:
        return self._pilots.get("right" if side == "left" else "left")

    def _look(self, side: Side) -> tuple[Sequence[SceneObject], float]:
        return self._objects(), self.opening(side)

    def _stride(self, times_s: Floats) -> list[Floats] | None:
        """Each arm's angles for many ticks, with one check for collisions; or None, to go tick by tick.

        Setpoints that are given out are never taken back, so the arms need room to brake only after the last.
        """
        if len(times_s) < _STRIDE_TICKS:
            return None
        pilots = list(self._pilots.values())
        proposals = [pilot.course_ahead(times_s) for pilot in pilots]
        if not all(proposals):
            return None
        motions = [pilot.motion for pilot in pilots]
        courses, refusal = choose_courses(motions, proposals, list(self.models.values()))
        if refusal:
            return None
        angles = [
            motion.stride(course, len(times_s)) for motion, course in zip(motions, courses, strict=True)
        ]
        for pilot in pilots:
            pilot.refused_ticks = 0
            # It notices here that its path has ended.
            pilot.aim(self._time_s, self._other(pilot.side))
        return angles

    def _tick(self, now_s: float) -> list[Floats]:
        """Each arm's angles."""
        pilots = list(self._pilots.values())
        aims = [pilot.aim(now_s, self._other(pilot.side)) for pilot in pilots]
        proposals = [
            None if aim is None or pilot.motion.is_at(aim) else pilot.motion.propose(aim, pilot.pace)
            for pilot, aim in zip(pilots, aims, strict=True)
        ]
        courses, refusal = choose_courses(
            [pilot.motion for pilot in pilots], proposals, [pilot.model for pilot in pilots]
        )
        for pilot, aim, proposal, course in zip(pilots, aims, proposals, courses, strict=True):
            stuck = aim is not None and course is not proposal and pilot.motion.is_still
            if stuck and aim is not None and not pilot.motion.is_at(aim):
                pilot.refused_ticks, pilot.refusal = pilot.refused_ticks + 1, refusal
            else:
                pilot.refused_ticks = 0
            pilot.motion.advance(course)
        return [pilot.motion.positions for pilot in pilots]


class DualArmController(ArmController):
    """The controller of the two built-in arms."""

    def __init__(self) -> None:
        super().__init__(builtin_cell())
