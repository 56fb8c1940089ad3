"""The arm and the crates at one instant, as measured or as a plan expects them."""

import math
from collections.abc import Iterable, Mapping, Sequence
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

INNER_RING_M = 1.13
# Two rings, a crate's depth and a gap apart, pack the reachable floor best.
_RINGS_M = (INNER_RING_M, 1.49)
_BEARINGS_RAD = np.radians(np.arange(-180.0, 180.0))
_RADIAL_ROOM_M = CRATE_SIDE_M + 0.04
# Side by side, each of two crates must leave room for an open fork on the other.
_SIDE_ROOM_M = CRATE_SIDE_M + 0.085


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


def free_spots(world: CrateWorld, near_m: Floats, reserved_m: Sequence[Floats] = ()) -> list[Floats]:
    """Distinct points of free floor, the nearest to `near_m` first. None crowds a `reserved_m` point."""
    taken = np.array([item.position_m[:2] for item in world.unheld.values()] + [at[:2] for at in reserved_m])
    radii_m, bearings = (grid.ravel() for grid in np.meshgrid(_RINGS_M, _BEARINGS_RAD))
    taken_radii_m = np.hypot(taken[:, 0], taken[:, 1])
    apart = np.abs((bearings[:, None] - np.arctan2(taken[:, 1], taken[:, 0]) + np.pi) % (2 * np.pi) - np.pi)
    inner_edge_m = np.minimum(radii_m[:, None], taken_radii_m) - CRATE_SIDE_M / 2
    crowded = (np.abs(radii_m[:, None] - taken_radii_m) < _RADIAL_ROOM_M) & (
        apart * inner_edge_m < _SIDE_ROOM_M
    )
    points = np.column_stack([radii_m * np.cos(bearings), radii_m * np.sin(bearings)])[~crowded.any(axis=1)]
    points = points[np.argsort(np.linalg.norm(points - near_m[:2], axis=1), kind="stable")]
    spots = []
    while len(points):
        spots.append(points[0])
        points = points[np.linalg.norm(points - points[0], axis=1) > CRATE_SIDE_M]
    return spots
