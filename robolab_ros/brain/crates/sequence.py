"""A motion as it is being composed: its keyframes so far, and the world that they should leave."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.claims import Claim, first_unmet
from robolab_ros.brain.crates.routes import TRAVEL_MARGIN_M, find_route, way_out
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.segments import Milestone
from robolab_ros.models.arm import JOINTS
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.robots.crate_arm.kinematics import link_frames

# Inside the controller's limits, so that its springs never saturate and the path is kept.
_SPEED_RAD_S = 1.7
_ACCELERATION_RAD_S2 = 4.0
_KEYFRAME_S = 0.05
# The springs trail their keyframes by about 0.1 s, and have all but caught up after this long.
SETTLE_S = 0.3


@dataclass(frozen=True, eq=False)
class MotionSequence:
    """Every method returns a longer sequence and leaves this one as it is, so a dead end costs no undoing."""

    start: CrateWorld
    world: CrateWorld
    times_s: tuple[float, ...]
    poses: tuple[Floats, ...]
    milestones: tuple[Milestone, ...] = ()
    picked_from: Mapping[str, Floats] = field(default_factory=dict)
    """Each crate that is lifted, and where it stood before."""
    remarks: tuple[str, ...] = ()
    """What is done without having been asked for, such as clearing a crate that was in the way."""
    speed: float = 1.0
    claims: tuple[Claim, ...] = ()
    """What was asked for, and must be true at the end."""

    @staticmethod
    def starting(world: CrateWorld) -> "MotionSequence":
        # A measured jaw stops short of its target by the crate's width. Asking for that angle lets go.
        pose = np.append(world.pose[:4], (0.0, 0.0)) if world.held else world.pose
        sequence = MotionSequence(world, CrateWorld(pose, world.crates), (0.0,), (pose,))
        return sequence.waited(SETTLE_S) if world.held else sequence

    @property
    def pose(self) -> Floats:
        return self.world.pose

    @property
    def duration_s(self) -> float:
        return self.times_s[-1]

    def trajectory(self) -> Trajectory:
        return Trajectory(JOINTS, np.array(self.times_s), np.array(self.poses))

    def claiming(self, *claims: Claim) -> "MotionSequence":
        """Raises RefusedError unless the motion so far makes these claims true, and leaves the others so."""
        if unmet := first_unmet(claims := (*self.claims, *claims), self.world):
            raise RefusedError(f"that would not end as asked: {'; '.join([unmet, *self.remarks])}")
        return replace(self, claims=claims)

    def remarking(self, remark: str) -> "MotionSequence":
        return replace(self, remarks=(*self.remarks, remark))

    def extended(self, after_s: Floats, poses: Floats, label: str) -> "MotionSequence":
        """Go on through `poses`, at times counted from the present end. A held crate comes along."""
        crates, last = self.world.crates, poses[-1]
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

    def waited(self, seconds: float) -> "MotionSequence":
        return replace(
            self, times_s=(*self.times_s, self.duration_s + seconds), poses=(*self.poses, self.pose)
        )

    def followed(self, path: Floats, label: str) -> "MotionSequence":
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

    def with_jaws(self, opening_rad: float, label: str) -> "MotionSequence":
        """Move the jaws alone, and give them time to get there."""
        pose = np.append(self.pose[:4], (opening_rad, -opening_rad))
        travel_s = 0.1 + float(np.abs(pose - self.pose).max())
        return self.extended(np.array([travel_s, travel_s + 0.4]), np.array([pose, pose]), label)

    def in_open_space(self) -> "MotionSequence":
        """Lift clear, if the gripper is down among the crates."""
        obstacles = self.world.obstacles
        if obstacles.first_hit(self.pose[None], TRAVEL_MARGIN_M) is None:
            return self
        path = way_out(self.pose, obstacles)
        return self if path is None else self.followed(path, "Lift clear")

    def travelled(self, goal: Floats, label: str) -> "MotionSequence":
        """Go to `goal` by a route that touches nothing. Raises RefusedError."""
        if np.abs(goal - self.pose).max() < 1e-6:
            return self
        sequence = self.in_open_space()
        *stops, _ = find_route(sequence.pose, goal, sequence.world.obstacles)
        for stop in stops:
            sequence = sequence.followed(np.array([sequence.pose, stop]), "Keep clear of the crates")
        return sequence.followed(np.array([sequence.pose, goal]), label)
