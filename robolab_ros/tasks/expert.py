"""The scripted expert. It sees the true poses, but acts only as a policy can: one action a frame."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.robots.model import MARGIN_M, ArmModel
from robolab_ros.tasks.features import FPS, yaw_rad
from robolab_ros.tasks.task import Task

# Lengths and speeds are for an arm of the built-in size.
_HOVER_M, _DROP_M, _SPEED_M_S, _TURN_RAD_S = 0.08, 0.003, 0.6, 1.8
_EXACT_M, _ROUGH_M = 0.004, 0.015
# Shares of the gripper's widest gap: the room that a fixed jaw is given, and how deep an object is taken.
_JAW_ROOM, _DEPTH = 0.15, 0.4


class Expert:
    """A policy that runs the task's `demonstrate`, whose moves are the methods here. It grasps from above.

    `look` gives the latest snapshot. Call `reset` at the start of each episode.
    """

    def __init__(self, task: Task, models: Mapping[Side, ArmModel], look: Callable[[], Snapshot]) -> None:
        self._task, self._models, self._look, self._scale = task, models, look, task.cell.scale
        self.reset()

    def reset(self) -> None:
        self._angles = {side: np.array(model.arm.home) for side, model in self._models.items()}
        self._openings = dict.fromkeys(self._models, 1.0)
        self._script = self._task.demonstrate(self)

    def __call__(self, observation: object = None) -> Floats:
        return next(self._script, self._action())

    @property
    def now(self) -> Snapshot:
        return self._look()

    def pick(self, name: str, side: Side = "right", at_m: Vector3 = (0, 0, 0)) -> Iterator[Floats]:
        """Grasp it and lift it."""
        yield from self.grasp(name, side, at_m)
        yield from self.move(self._above(self._commanded(side)), side, _ROUGH_M)

    def grasp(self, name: str, side: Side = "right", at_m: Vector3 = (0, 0, 0)) -> Iterator[Floats]:
        """Come down over the point `at_m` of the object's own frame, and close."""
        item, frame, gripper = self.now.objects[name], self.now.pose(name), self._models[side].arm.gripper
        low_m, high_m = self.now.heights_m(name)
        x_m, y_m, z_m = frame.position_m + frame.rotation @ at_m
        z_m = max(z_m, low_m + gripper.fingertip_m + MARGIN_M + 0.002, high_m - _DEPTH * gripper.widest_m)
        # Across whichever level axis fits between the fingers and needs the least turn.
        ways = [
            (width_m > gripper.widest_m, math.remainder(math.atan2(axis[1], axis[0]), math.pi), width_m)
            for axis, width_m in zip(frame.rotation.T, item.size_m, strict=True)
            if abs(axis[2]) < 0.7
        ]
        _, heading_rad, width_m = min(ways, key=lambda way: (way[0], abs(way[1])))
        pose = Pose((x_m, y_m, z_m)).moved(turn_rad=(0, 0, heading_rad))
        if (jaw_m := gripper.fixed_jaw_m) is not None:
            # The moving jaw pushes the object to the fixed one, so that one comes down close beside it.
            room_m = math.copysign(width_m / 2 + _JAW_ROOM * gripper.widest_m, jaw_m)
            pose = pose.moved((room_m - jaw_m) * pose.rotation[:, 0])
        self._openings[side] = gripper.opening_for(width_m + 0.6 * gripper.widest_m)
        yield from self.move(self._above(pose), side, _ROUGH_M)
        yield from self.move(pose, side)
        yield from self.grip(0.0, side)

    def place(self, base: str, side: Side = "right") -> Iterator[Floats]:
        """Stand what is held in the middle of an object or a container, and let go."""
        if name := self.now.held[side]:
            low_m, high_m = self.now.heights_m(name)
            z_m = self.now.heights_m(base)[1] + (high_m - low_m) / 2 + _DROP_M * self._scale
            spot = Pose((*self.now.objects[base].position_m[:2], z_m), (0, 0, 0, 1))
            spot = spot.moved(turn_rad=(0, 0, yaw_rad(self.now.pose(name)) - yaw_rad(self.now.tools[side])))
            yield from self.carry(self._above(spot), side, _ROUGH_M)
            yield from self.carry(spot, side)
            yield from self.release(side)

    def carry(self, target: Pose, side: Side = "right", within_m: float = _EXACT_M) -> Iterator[Floats]:
        """Take what is held to the position and the yaw of `target`."""
        if name := self.now.held[side]:
            tool, item = self.now.tools[side], self.now.pose(name)
            turn_rad = yaw_rad(tool) + yaw_rad(target) - yaw_rad(item)
            pose = Pose(target.position_m).moved(turn_rad=(0, 0, turn_rad))
            grip_m = tool.rotation.T @ np.subtract(tool.position_m, item.position_m)
            yield from self.move(pose.moved(pose.rotation @ grip_m), side, within_m)

    def release(self, side: Side = "right") -> Iterator[Floats]:
        """Open, and back off upwards."""
        gripper, pose = self._models[side].arm.gripper, self._commanded(side)
        gap_m = gripper.gap_m(self.now.openings[side]) + 0.5 * gripper.widest_m
        yield from self.grip(gripper.opening_for(gap_m), side)
        if gripper.fixed_jaw_m is not None:
            # That jaw still touches the object, and would drag it up.
            room_m = math.copysign(_JAW_ROOM * gripper.widest_m, gripper.fixed_jaw_m)
            yield from self.move(pose := pose.moved(room_m * pose.rotation[:, 0]), side, _ROUGH_M)
        yield from self.move(self._above(pose), side, _ROUGH_M)

    def move(self, target: Pose, side: Side = "right", within_m: float = _EXACT_M) -> Iterator[Floats]:
        """In a straight line, until the tool is measured within `within_m` × the scale, or has stopped."""
        start, model = self._commanded(side), self._models[side]
        shift_m = np.subtract(target.position_m, start.position_m)
        turn_rad = rotation_vector(target.rotation @ start.rotation.T)
        seconds = max(math.hypot(*shift_m) / self._scale / _SPEED_M_S, math.hypot(*turn_rad) / _TURN_RAD_S)
        frames = 1 + math.ceil(seconds * FPS)
        for frame in range(1, frames + 1):
            share = (1 - math.cos(math.pi * frame / frames)) / 2
            self._angles[side] = solve(
                model, self._angles[side], start.moved(share * shift_m, share * turn_rad)
            )
            yield self._action()
        before_m = (math.inf,) * 3
        while math.dist(at_m := self.now.tools[side].position_m, target.position_m) > within_m * self._scale:
            if math.dist(at_m, before_m) < 1e-4:
                break
            before_m = at_m
            yield self._action()

    def grip(self, opening: float, side: Side = "right") -> Iterator[Floats]:
        """Until the fingers are there, or have stopped."""
        self._openings[side], before = opening, math.inf
        while min(abs(self.now.openings[side] - each) for each in (opening, before)) > 0.02:
            before = self.now.openings[side]
            yield self._action()

    def _action(self) -> Floats:
        return np.hstack(
            [part for side in self._models for part in (self._angles[side], self._openings[side])]
        )

    def _commanded(self, side: Side) -> Pose:
        return self._models[side].tool_pose(self._angles[side])

    def _above(self, pose: Pose) -> Pose:
        return pose.moved((0, 0, _HOVER_M * self._scale))


def solve(model: ArmModel, angles: Floats, target: Pose) -> Floats:
    """The angles for a pose nearby, by the controller's own differential steps: within limits, and clear."""
    # SciPy takes long to import, and the nodes that only name a task need none of it.
    from robolab_ros.teleop.tracking import track

    before_m = math.inf
    for _ in range(8):
        angles, error_m = track(model, angles, target, None, math.inf, 1 / FPS)
        if error_m < 0.004 * model.scale or error_m > 0.9 * before_m:
            break
        before_m = error_m
    return angles
