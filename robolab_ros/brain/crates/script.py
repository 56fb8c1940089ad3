"""One motion of the crate arm as it is written down: its keyframes so far, and the world that they leave."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.skills import Keyframes
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.goals import PLACED_WITHIN_M
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.segments import Milestone, Segment
from robolab_ros.models.arm import GRIPPER_M, JOINTS
from robolab_ros.models.crates import crate
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, link_frames, pose_at
from robolab_ros.robots.crate_arm.routes import (
    CONTACT_MARGIN_M,
    TRAVEL_MARGIN_M,
    find_route,
    gripper_line,
    way_out,
)

# Inside the controller's limits, so that its springs never saturate and the path is kept.
_SPEED_RAD_S = 1.7
_ACCELERATION_RAD_S2 = 4.0
_KEYFRAME_S = 0.05
# The springs trail their keyframes by about 0.1 s, and have all but caught up after this long.
_SETTLE_S = 0.3
# Free keyframes turn back at once, and above these speeds the springs would overshoot the turn.
_GESTURE_SPEEDS_RAD_S = np.array([1.1, 1.1, 1.1, 2.0, 1.5, 1.5])
_CARRIED_WITHIN_M, _SQUARE_WITHIN_RAD, _ARRIVED_WITHIN_RAD = 0.02, math.radians(2), 0.02
# The usual opening, a narrow one for a tight spot, and wide ones for a crate that stands askew.
_OPENINGS_RAD = (0.14, 0.095, 0.25, 0.4, 0.6)
# Ways from a crate into open space, as (outward, upward) offsets. The last draws back towards the base,
# for the top of a tower that the arm cannot rise above.
_EXITS_M = ([(0.0, 0.26)], [(0.0, 0.34)], [(0.0, 0.62)], [(0.0, 0.9)], [(0.0, 0.04), (-0.33, 0.12)])
_CLOSE_MARGIN_M = 0.003
_RELEASE_HEIGHT_M = 0.001
_MAX_TILT_RAD = math.radians(10)


@dataclass(frozen=True, eq=False)
class CrateScript:
    """Every method returns a longer script and leaves this one as it is, so a dead end costs no undoing."""

    start: CrateWorld
    world: CrateWorld
    times_s: tuple[float, ...]
    poses: tuple[Floats, ...]
    milestones: tuple[Milestone, ...] = ()
    speed: float = 1.0

    @staticmethod
    def starting(world: CrateWorld, speed: float = 1.0) -> "CrateScript":
        # A measured jaw stops short of its target by the crate's width. Asking for that angle lets go.
        pose = np.append(world.joints[:4], (0.0, 0.0)) if world.load else world.joints
        return CrateScript(world, CrateWorld(pose, world.objects), (0.0,), (pose,), speed=speed).waited(0.1)

    @property
    def pose(self) -> Floats:
        return self.world.joints

    @property
    def duration_s(self) -> float:
        return self.times_s[-1]

    @property
    def handled(self) -> tuple[str, ...]:
        return tuple(filter(None, {self.start.load, self.world.load}))

    def segment(self, remark: str = "") -> Segment:
        motion = Trajectory(JOINTS, np.array(self.times_s), np.array(self.poses))
        return Segment(self.start, motion, self.milestones, self.handled, self.fault, remark)

    def fault(self, end: Relations) -> str:
        """How the measured world differs from the one that the keyframes were to leave."""
        assert isinstance(end, CrateWorld)
        for name in self.handled:
            is_carried = name == self.world.load
            miss_m = math.dist(end.position(name), self.world.position(name))
            if is_carried and (end.load != name or miss_m > _CARRIED_WITHIN_M):
                return f"{name} slipped out of the jaws"
            if not is_carried and miss_m > PLACED_WITHIN_M:
                return f"{name} ended {miss_m * 1000:.0f} mm from its target"
            if (
                not is_carried
                and (turn_rad := max(end.body(name).tilt_rad, end.skew_rad(name))) > _SQUARE_WITHIN_RAD
            ):
                return f"{name} ended {math.degrees(turn_rad):.0f}° out of square"
        if (off_rad := np.abs(end.joints - self.pose).max()) > _ARRIVED_WITHIN_RAD:
            return f"the arm ended {off_rad:.2f} rad from its last keyframe"
        return ""

    def extended(self, after_s: Floats, poses: Floats, label: str) -> "CrateScript":
        """Go on through `poses`, at times counted from the present end. A held crate comes along."""
        crates, last = self.world.objects, poses[-1]
        if self.world.grasp and not last[4:].any():
            name, centre_m = self.world.grasp
            rotations, origins = link_frames(last[None])["palm"]
            x_m, y_m, z_m = origins[0] + rotations[0] @ centre_m
            facing = (0.0, 0.0, math.sin(last[0] / 2), math.cos(last[0] / 2))
            crates = {**crates, name: replace(crates[name], position_m=(x_m, y_m, z_m), orientation=facing)}
        times_s = (*self.times_s, *(self.duration_s + after_s).tolist())
        reached = (Milestone(times_s[-1], label, last),) if label else ()
        return replace(
            self,
            world=CrateWorld(last, crates),
            times_s=times_s,
            poses=(*self.poses, *poses),
            milestones=self.milestones + reached,
        )

    def waited(self, seconds: float) -> "CrateScript":
        return replace(
            self, times_s=(*self.times_s, self.duration_s + seconds), poses=(*self.poses, self.pose)
        )

    def followed(self, path: Floats, label: str) -> "CrateScript":
        """Follow `path`, which starts at the present pose, from rest to rest."""
        lengths = np.append(0.0, np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1)))
        if (length := float(lengths[-1])) < 1e-6:
            return self
        # The eased profile below peaks at 1.5 times its mean speed, and starts with 6 · length / duration².
        duration_s = (
            max(1.5 * length / _SPEED_RAD_S, math.sqrt(6 * length / _ACCELERATION_RAD_S2)) / self.speed
        )
        phase = np.linspace(0.0, 1.0, math.ceil(duration_s / _KEYFRAME_S) + 1)[1:]
        along = length * phase**2 * (3 - 2 * phase)
        poses = np.column_stack([np.interp(along, lengths, column) for column in path.T])
        return self.extended(phase * duration_s, poses, label)

    def with_jaws(self, opening_rad: float, label: str) -> "CrateScript":
        """Move the jaws alone, and give them time to get there."""
        pose = np.append(self.pose[:4], (opening_rad, -opening_rad))
        travel_s = 0.1 + float(np.abs(pose - self.pose).max())
        return self.extended(np.array([travel_s, travel_s + 0.4]), np.array([pose, pose]), label)

    def in_open_space(self) -> "CrateScript":
        """Lift clear, if the gripper is down among the crates."""
        obstacles = self.world.obstacles
        if obstacles.first_hit(self.pose[None], TRAVEL_MARGIN_M) is None:
            return self
        path = way_out(self.pose, obstacles)
        return self if path is None else self.followed(path, "Lift clear")

    def travelled(self, goal: Floats, label: str) -> "CrateScript":
        """Go to `goal` by a route that touches nothing. Raises RefusedError."""
        if np.abs(goal - self.pose).max() < 1e-6:
            return self
        script = self.in_open_space()
        *stops, _ = find_route(script.pose, goal, script.world.obstacles)
        for stop in stops:
            script = script.followed(np.array([script.pose, stop]), "Keep clear of the crates")
        return script.followed(np.array([script.pose, goal]), label)

    def gestured(self, gesture: Keyframes) -> "CrateScript":
        """By a planned route to the first keyframe, and then in straight lines. Raises RefusedError."""
        poses, times_s = [self.pose], [frame.time_ms / 1000 for frame in gesture.keyframes]
        for number, frame in enumerate(gesture.keyframes, start=1):
            if number > 1 and times_s[number - 1] <= times_s[number - 2]:
                raise RefusedError(f"keyframe {number} is not later than the one before")
            angles = dict(zip(JOINTS, poses[-1], strict=True)) | frame.joints
            poses.append(self._checked(np.array([angles[name] for name in JOINTS])))
        label = gesture.name.capitalize()
        script = self.travelled(poses[1], label)
        if len(poses) > 2 and (
            hit := script.world.obstacles.first_hit(np.array(poses[1:]), CONTACT_MARGIN_M)
        ):
            raise RefusedError(f"along the keyframes, {hit}")
        for pose, asked_s in zip(poses[2:], np.diff(times_s), strict=True):
            needed_s = (np.abs(pose - script.pose) / _GESTURE_SPEEDS_RAD_S).max()
            script = script.extended(np.array([max(asked_s, needed_s, 0.01) / self.speed]), pose[None], label)
        return script

    def _checked(self, pose: Floats) -> Floats:
        for joint, angle, now, lower, upper in zip(JOINTS, pose, self.pose, LOWER, UPPER, strict=True):
            if angle != now and not lower - 1e-9 <= angle <= upper + 1e-9:
                raise RefusedError(
                    f"the {joint} joint cannot go to {angle:.2f} rad ({math.degrees(angle):.0f}°): "
                    f"it turns from {lower:.2f} to {upper:.2f} rad"
                )
        if self.world.load and pose[4:].any():
            raise RefusedError(f"moving the jaws would drop {self.world.load}; put it down first")
        return pose


def lifted(script: CrateScript, name: str) -> CrateScript:
    """With empty jaws, grasp a crate that has nothing on it and lift it clear. Raises RefusedError."""
    world, centre_m = script.world, script.world.position(name)
    try:
        if world.body(name).tilt_rad > _MAX_TILT_RAD:
            raise RefusedError("it is not lying flat")
        pose = pose_at(centre_m, script.pose)
        approach = _empty_exit(world, pose)[::-1]
        script = script.travelled(approach[0], f"Move over {name}").waited(0.1)
        script = script.followed(approach, f"Lower around {name}").waited(0.1).with_jaws(0.0, f"Grip {name}")
        script = script.followed(_loaded_exit(script.world, script.pose), f"Lift {name}")
    except RefusedError as error:
        raise RefusedError(f"{name} cannot be picked up: {error}") from None
    return script


def set_down(script: CrateScript, centre_m: Floats, where: str) -> CrateScript:
    """Set the held crate down with its centre at `centre_m`, and draw away. Raises RefusedError."""
    world = script.world
    assert world.grasp is not None
    # Pointing down, the palm's x is towards the base and its z is towards the floor.
    name, (inward_m, _, depth_m) = world.grasp
    x_m, y_m, z_m = centre_m
    stretch = 1 + inward_m / max(math.hypot(x_m, y_m), 1e-6)
    try:
        pose = pose_at(
            np.array([x_m * stretch, y_m * stretch, z_m + depth_m - GRIPPER_M + _RELEASE_HEIGHT_M]),
            world.joints,
        )
        approach = _loaded_exit(world, pose)[::-1]
        crates = {**world.objects, name: crate(name, (x_m, y_m, z_m))}
        leaving = _empty_exit(CrateWorld(pose, crates), pose)
        script = script.travelled(approach[0], f"Carry {name}").waited(0.1)
    except RefusedError as error:
        raise RefusedError(f"{name} cannot be set {where}: {error}") from None
    script = script.followed(approach, f"Lower {name} {where}").waited(_SETTLE_S)
    script = script.with_jaws(float(leaving[0, 4]), f"Release {name}")
    return replace(script, world=CrateWorld(script.pose, crates)).followed(leaving, "Draw away")


def _exits(pose: Floats) -> Iterator[Floats]:
    return (path for offsets_m in _EXITS_M if (path := gripper_line(pose, offsets_m)) is not None)


def _empty_exit(world: CrateWorld, pose: Floats) -> Floats:
    """A path from around a crate into open space, with the jaws as far open as there is room for."""
    reasons = []
    for opening_rad in _OPENINGS_RAD:
        opened = np.append(pose[:4], (opening_rad, -opening_rad))
        obstacles = CrateWorld(opened, world.objects).obstacles
        if hit := obstacles.first_hit(opened[None], _CLOSE_MARGIN_M):
            reasons.append(hit)
            continue
        for path in _exits(opened):
            hit = obstacles.first_hit(path[-1:], TRAVEL_MARGIN_M) or obstacles.first_hit(
                path, _CLOSE_MARGIN_M
            )
            if hit is None:
                return path
            reasons.append(hit)
    raise RefusedError(reasons[0] if reasons else "the arm cannot rise clear of that place")


def _loaded_exit(world: CrateWorld, pose: Floats) -> Floats:
    """A path from `pose` into open space for the crate that `world` holds."""
    reasons, obstacles = [], world.obstacles
    for path in _exits(pose):
        hit = obstacles.first_hit(path[:1], CONTACT_MARGIN_M) or obstacles.first_hit(
            path[-1:], TRAVEL_MARGIN_M
        )
        if (hit := hit or obstacles.first_hit(path[1:], _CLOSE_MARGIN_M)) is None:
            return path
        reasons.append(hit)
    raise RefusedError(reasons[0] if reasons else "the arm cannot rise clear of that place")
