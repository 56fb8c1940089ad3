"""The arm and the crates at one instant, as measured or as a plan expects them."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.relations import Relations
from robolab_ros.models.arm import CLOSED_BELOW_RAD, GRIPPER_M, JOINTS
from robolab_ros.models.crates import CRATE_SIDE_M
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.robots.crate_arm.collision import Obstacles, rotation_matrix
from robolab_ros.robots.crate_arm.kinematics import grasp_point, link_frames

# How far a crate's centre can be from the grasp point, in the palm's frame, with both pads still on it.
_GRASP_REGION_M = np.array([0.2, 0.03, 0.18])


def level_of(height_m: float) -> int:
    """How many crates fit under one whose centre is at that height."""
    return max(0, round(height_m / CRATE_SIDE_M - 0.5))


class CrateWorld(Relations):
    ground, ground_m = "floor", 0.0

    def __init__(self, joints: Floats, crates: Mapping[str, SceneObject], time_s: float = 0.0) -> None:
        self.joints, self.objects, self.time_s = joints, crates, time_s
        self.gripper_m = grasp_point(joints)
        self.grasp = self._find_grasp()
        """The crate between the closed jaws, and its centre in the palm's frame."""
        self.load = self.grasp[0] if self.grasp else None
        self.held, self.angles = {"right": self.load}, {"right": joints[:4]}
        self.tools = {"right": Pose(tuple(self.gripper_m))}

    @staticmethod
    def measured(joints: JointSample, objects: Iterable[SceneObject]) -> "CrateWorld":
        pose = joints.positions[[joints.joint_names.index(name) for name in JOINTS]]
        return CrateWorld(pose, {item.name: item for item in objects}, joints.time_s)

    def without(self, *names: str) -> "CrateWorld":
        return CrateWorld(
            self.joints, {name: item for name, item in self.objects.items() if name not in names}
        )

    @cached_property
    def unheld(self) -> dict[str, SceneObject]:
        return {name: item for name, item in self.objects.items() if name != self.load}

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles(list(self.unheld.values()), self.grasp)

    def body(self, name: str) -> MeasuredObject:
        self.position(name)
        return self.bodies[name]

    def position(self, name: str) -> Floats:
        if name not in self.objects:
            raise RefusedError(f"there is no {name}: the crates are crate_1 to crate_{len(self.objects)}")
        return np.array(self.objects[name].position_m)

    def placing(self, name: str) -> Floats:
        """With no wrist roll, a crate's place decides its yaw."""
        return self.position(name)

    def tilt_rad(self, name: str) -> float:
        """How far the crate is from lying flat on one of its faces."""
        return math.acos(min(1.0, np.abs(rotation_matrix(self.objects[name].orientation)[2]).max()))

    def skew_rad(self, name: str) -> float:
        """How far the crate is from turning one of its faces to the base."""
        x_m, y_m, _ = self.objects[name].position_m
        outward = np.array([x_m, y_m, 0.0]) / max(math.hypot(x_m, y_m), 1e-9)
        return math.acos(min(1.0, np.abs(outward @ rotation_matrix(self.objects[name].orientation)).max()))

    def pile_at(self, point_m: Floats) -> list[str]:
        """The standing crates that cover a point of the floor, or part of a crate there, bottom first."""
        here = point_m[:2].tolist()
        names = [
            name
            for name, item in self.unheld.items()
            if math.dist(item.position_m[:2], here) < 0.9 * CRATE_SIDE_M
        ]
        return sorted(names, key=lambda name: self.objects[name].position_m[2])

    def nearest(self, point_m: Floats) -> list[str]:
        """The standing crates, nearest first."""
        here = point_m.tolist()
        return sorted(self.unheld, key=lambda name: round(math.dist(self.objects[name].position_m, here), 3))

    def _find_grasp(self) -> tuple[str, Floats] | None:
        if np.abs(self.joints[4:]).max() >= CLOSED_BELOW_RAD or not self.objects:
            return None
        name = min(self.objects, key=lambda name: math.dist(self.objects[name].position_m, self.gripper_m))
        rotations, origins = link_frames(self.joints[None])["palm"]
        centre_m = rotations[0].T @ (self.position(name) - origins[0])
        return (name, centre_m) if (np.abs(centre_m - (0, 0, GRIPPER_M)) < _GRASP_REGION_M).all() else None
