"""The arm and the crates at one instant, as measured or as a plan expects them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robolab_ros import text
from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import CLOSED_BELOW_RAD, GRIPPER_M, JOINTS
from robolab_ros.models.crates import CRATE_SIDE_M
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.robots.crate_arm.collision import Obstacles, rotation_matrix
from robolab_ros.robots.crate_arm.kinematics import grasp_point, link_frames

# How far a crate's centre can be from the grasp point, in the palm's frame, with both pads still on it.
_GRASP_REGION_M = np.array([0.2, 0.03, 0.18])


def point_text(point_m: Iterable[float]) -> str:
    return text.point_text(point_m)


def level_of(height_m: float) -> int:
    """How many crates fit under one whose centre is at that height."""
    return max(0, round(height_m / CRATE_SIDE_M - 0.5))


@dataclass(frozen=True, eq=False)
class CrateWorld:
    pose: Floats
    crates: Mapping[str, SceneObject]

    @staticmethod
    def measured(joints: JointSample, objects: Iterable[SceneObject]) -> "CrateWorld":
        pose = joints.positions[[joints.joint_names.index(name) for name in JOINTS]]
        return CrateWorld(pose, {item.name: item for item in objects})

    @cached_property
    def gripper_m(self) -> Floats:
        return grasp_point(self.pose)

    @cached_property
    def grasp(self) -> tuple[str, Floats] | None:
        """The crate between the closed jaws, and its centre in the palm's frame."""
        if np.abs(self.pose[4:]).max() >= CLOSED_BELOW_RAD or not self.crates:
            return None
        name = min(self.crates, key=lambda name: math.dist(self.crates[name].position_m, self.gripper_m))
        rotations, origins = link_frames(self.pose[None])["palm"]
        centre_m = rotations[0].T @ (self.position(name) - origins[0])
        return (name, centre_m) if (np.abs(centre_m - (0, 0, GRIPPER_M)) < _GRASP_REGION_M).all() else None

    @property
    def held(self) -> str | None:
        return self.grasp[0] if self.grasp else None

    @cached_property
    def standing(self) -> dict[str, SceneObject]:
        """Every crate but the one in the jaws."""
        return {name: item for name, item in self.crates.items() if name != self.held}

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles(list(self.standing.values()), self.grasp)

    def position(self, name: str) -> Floats:
        if name not in self.crates:
            raise RefusedError(f"there is no {name}: the crates are crate_1 to crate_{len(self.crates)}")
        return np.array(self.crates[name].position_m)

    def tilt_rad(self, name: str) -> float:
        """How far the crate is from lying flat on one of its faces."""
        return math.acos(min(1.0, np.abs(rotation_matrix(self.crates[name].orientation)[2]).max()))

    def skew_rad(self, name: str) -> float:
        """How far the crate is from turning one of its faces to the base."""
        x_m, y_m, _ = self.crates[name].position_m
        outward = np.array([x_m, y_m, 0.0]) / max(math.hypot(x_m, y_m), 1e-9)
        return math.acos(min(1.0, np.abs(outward @ rotation_matrix(self.crates[name].orientation)).max()))

    def pile_at(self, point_m: Floats) -> list[str]:
        """The standing crates that cover a point of the floor, or part of a crate there, bottom first."""
        here = point_m[:2].tolist()
        names = [
            name
            for name, item in self.standing.items()
            if math.dist(item.position_m[:2], here) < 0.9 * CRATE_SIDE_M
        ]
        return sorted(names, key=lambda name: self.crates[name].position_m[2])

    def above(self, name: str) -> list[str]:
        """The crates piled on this one, bottom first."""
        centre_m = self.position(name)
        pile = [] if name == self.held else self.pile_at(centre_m)
        return [other for other in pile if self.position(other)[2] > centre_m[2] + CRATE_SIDE_M / 2]

    def below(self, name: str) -> str | None:
        """The crate that this one stands on."""
        return None if name == self.held else self.support_at(self.position(name))

    def support_at(self, centre_m: Floats) -> str | None:
        """The crate that would carry one whose centre is at `centre_m`."""
        wanted_m = centre_m[2] - CRATE_SIDE_M
        return next(
            (name for name in self.pile_at(centre_m) if abs(self.position(name)[2] - wanted_m) < 0.05), None
        )

    def nearest(self, point_m: Floats) -> list[str]:
        """The standing crates, nearest first."""
        here = point_m.tolist()
        return sorted(self.standing, key=lambda name: round(math.dist(self.crates[name].position_m, here), 3))
