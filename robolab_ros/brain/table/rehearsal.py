"""A segment, tried in a second simulation. Only what physics decides is simulated.

The planner has checked the whole path against the objects. So those that the fingers never come near are left
out, and so is an empty gripper's way through the open. If a compact object is held far more firmly than it
needs to be, the way that it is carried is left out too: what remains is the grip, or the release, and the
first centimetre after it.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.manipulation.relations import RestWatch
from robolab_ros.manipulation.segments import Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import WALLS
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.physics.runner import Runner
from robolab_ros.robots.model import ArmModel
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive

_TICK_S, _LONGEST_SETTLING_S = 0.04, 3.0
# Friction could carry this many times the object's weight. No arm accelerates it by more than about twice.
_FIRM = 6.0
# On an arm of the built-in size.
_AFTER_GRIP_M = 0.012
# What is left out falls freely from here, where it touches nothing and so costs nothing.
_OUT_OF_THE_WAY_M = 200.0


class Rehearsal:
    def __init__(self, scene: PlanningScene, models: Mapping[Side, ArmModel]) -> None:
        self._scene, self._models, cell = scene, models, scene.cell
        self._runner = Runner(scene, ArmsDrive(ArmController(cell)), _TICK_S)
        names = list(cell.limits)
        self._columns = {side: [*map(names.index, arm.joints)] for side, arm in cell.arms.items()}
        self._is_arm = np.isin(names, [name for arm in cell.arms.values() for name in arm.joints])

    def run(self, world: Snapshot, segment: Segment, checkpoint: Callable[[], None]) -> Snapshot:
        """The world that the segment leaves, once that is at rest. Raises RefusedError."""
        path = segment.trajectory
        first, last = self._stretch(world, segment)
        rows = path.positions[first : last + 1]
        joints = np.where(self._is_arm, rows[0], world.joints) if any(world.held.values()) else rows[0]
        start = self._carried(world, joints)
        left_out = self._left_out(start, segment, rows)
        for number, (name, body) in enumerate(start.bodies.items()):
            away = Pose((_OUT_OF_THE_WAY_M + 10 * number, 0.0, _OUT_OF_THE_WAY_M))
            self._scene.stand(name, away if name in left_out else body.pose)
        self._scene.place_joints(joints)
        # Fingers that hold something are told to be closed, wherever they are.
        now_s, still = self._scene.time_s, np.zeros(len(joints))
        self._runner.goals.start(JointSample(now_s, path.joint_names, rows[0], still, still))
        stretch = replace(path, times_s=path.times_s[first : last + 1], positions=rows)
        self._runner.goals.steer(stretch.shifted(now_s - path.times_s[first]))
        self._runner.run(path.times_s[last] - path.times_s[first], checkpoint)
        if last == len(path.times_s) - 1:
            return self._settled(segment.handled, left_out)
        # Open fingers are still around what they have let go, and a jolt of their drives looks like a grip.
        released = [name for name in segment.handled if world.holder(name)]
        end = self._settled(segment.handled, left_out, released)
        return self._carried(end, np.where(self._is_arm, path.positions[-1], end.joints))

    def _stretch(self, world: Snapshot, segment: Segment) -> tuple[int, int]:
        """The first and the last keyframe to simulate."""
        rows = segment.trajectory.positions
        first = int(np.searchsorted(segment.trajectory.times_s, segment.rehearse_from_s))
        moves = np.abs(np.diff(rows[first:], axis=0)) > 1e-9
        grips = first + np.flatnonzero(moves.any(axis=1) & ~moves[:, self._is_arm].any(axis=1))
        if len(grips) != 1 or len(segment.handled) != 1 or not self._is_firm(world.body(segment.handled[0])):
            return first, len(rows) - 1
        if world.holder(segment.handled[0]) and world.cell.arms["right"].gripper.fixed_jaw_m is None:
            # Two fingers that have opened touch it no more.
            return grips[0], grips[0] + 2
        tools_m = self._tools_m(rows[grips[0] :])
        is_clear = np.linalg.norm(tools_m - tools_m[0], axis=2).max(axis=1) > _AFTER_GRIP_M * world.cell.scale
        last = grips[0] + int(is_clear.argmax()) if is_clear.any() else len(rows) - 1
        return grips[0], last

    def _is_firm(self, body: MeasuredObject) -> bool:
        span_m = self._scene.cell.arms["right"].gripper.widest_m
        is_compact = body.kind != "mesh" and not body.rolls and body.size_m.max() < 2 * span_m
        return bool(is_compact) and self._scene.grip_margin(body.name) > _FIRM

    def _tools_m(self, rows: Floats) -> Floats:
        """[row, arm, axis]"""
        each = [
            self._models[side].tool_frames(rows[:, columns])[0] for side, columns in self._columns.items()
        ]
        return np.stack(each, axis=1)

    def _left_out(self, world: Snapshot, segment: Segment, rows: Floats) -> dict[str, SceneObject]:
        """With their walls. What can roll may roll anywhere. A pile stays whole, as does what has joints."""
        handled = [world.body(name) for name in (*segment.handled, *filter(None, world.held.values()))]
        if any(body.rolls for body in handled[:1]):
            return {}
        tools_m = self._tools_m(rows)[..., :2].reshape(-1, 2)
        span_m = world.cell.arms["right"].gripper.widest_m
        reach_m = max([span_m, *(math.hypot(*body.size_m) for body in handled)])
        kept = {body.name for body in handled}
        for name, body in world.bodies.items():
            apart_m = np.linalg.norm(tools_m - body.centre_m[:2], axis=1).min() - math.hypot(*body.size_m) / 2
            if body.fixed or apart_m < reach_m or measured_joints(world, name):
                kept.add(name)
        waiting = list(kept)
        while waiting:
            name = waiting.pop()
            around = {*world.supports(name), *world.above(name), *filter(None, [world.container_of(name)])}
            waiting += around - kept
            kept |= around
        parts = {*kept, *(f"{name}_{wall}" for name in kept for wall in WALLS)}
        return {name: item for name, item in world.objects.items() if name not in parts}

    def _settled(
        self, handled: Sequence[str], left_out: Mapping[str, SceneObject], released: Sequence[str] = ()
    ) -> Snapshot:
        """What can roll may begin to very slowly."""
        scene, watch, began_s = self._scene, RestWatch(), self._scene.time_s
        while True:
            objects = (left_out.get(item.name, item) for item in scene.objects())
            end = Snapshot.measured(scene.cell, scene.spec, self._models, scene.joint_sample(), objects)
            end.held = {side: None if name in released else name for side, name in end.held.items()}
            watch.see(end)
            rolling = [name for name in handled if end.body(name).rolls and name in watch.moving]
            simulated = (name for name in end.standing if name not in left_out)
            moving = [name for name in simulated if name in rolling or not scene.is_at_rest(name)]
            if not moving:
                return end
            if scene.time_s > began_s + _LONGEST_SETTLING_S:
                raise RefusedError(f"{moving[0]} did not come to rest")
            self._runner.tick()

    def _carried(self, world: Snapshot, joints: Floats) -> Snapshot:
        """With the arms there, and what they hold as it lies in their fingers now."""
        angles = {side: joints[columns] for side, columns in self._columns.items()}
        tools = {side: self._models[side].tool_pose(at) for side, at in angles.items()}
        objects = dict(world.objects)
        for side, name in world.held.items():
            if name:
                now, pose = world.tools[side], world.pose(name)
                turn = tools[side].rotation @ now.rotation.T
                at_m = tools[side].position_m + turn @ np.subtract(pose.position_m, now.position_m)
                pose = Pose.from_matrix(at_m, turn @ pose.rotation)
                objects[name] = replace(
                    objects[name], position_m=pose.position_m, orientation=pose.orientation
                )
        touched = {name for name in world.held.values() if name}
        return replace(world, joints=joints, angles=angles, tools=tools, objects=objects, touched=touched)
