"""Solid primitives, and the inertia of a rigid body made of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats, Vector3

GRAVITY_M_S2 = 9.81


@dataclass(frozen=True)
class Origin:
    """A child frame in its parent, as URDF gives it: roll, pitch and yaw about the fixed axes."""

    xyz_m: Vector3 = (0.0, 0.0, 0.0)
    rpy_rad: Vector3 = (0.0, 0.0, 0.0)

    def rotation(self) -> Floats:
        (cr, cp, cy), (sr, sp, sy) = np.cos(self.rpy_rad), np.sin(self.rpy_rad)
        return np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
                [-sp, cp * sr, cp * cr],
            ]
        )


# Turn a cylinder, whose own axis is z, onto another axis.
ALONG_X: Vector3 = (0.0, math.pi / 2, 0.0)
ALONG_Y: Vector3 = (math.pi / 2, 0.0, 0.0)


@dataclass(frozen=True)
class Box:
    """Centred on its frame."""

    size_m: Vector3

    def inertia_per_kg(self) -> Vector3:
        x, y, z = (side**2 / 12 for side in self.size_m)
        return y + z, x + z, x + y


@dataclass(frozen=True)
class Cylinder:
    """Centred on its frame, and along its z."""

    radius_m: float
    length_m: float

    def inertia_per_kg(self) -> Vector3:
        across = (3 * self.radius_m**2 + self.length_m**2) / 12
        return across, across, self.radius_m**2 / 2


@dataclass(frozen=True)
class Sphere:
    """Centred on its frame."""

    radius_m: float

    def inertia_per_kg(self) -> Vector3:
        moment = 0.4 * self.radius_m**2
        return moment, moment, moment


Shape = Box | Cylinder | Sphere


@dataclass(frozen=True)
class Material:
    """A colour. The page picks a surface finish from the name."""

    name: str
    rgba: tuple[float, float, float, float]


@dataclass(frozen=True)
class Part:
    """One solid of a link. It is drawn if it has a material, and touches things if it `collides`."""

    shape: Shape
    origin: Origin = Origin()
    material: Material | None = None
    mass_kg: float = 0.0
    collides: bool = False


def combined_inertia(parts: Sequence[Part]) -> tuple[float, Floats, Floats]:
    """Mass, centre of mass, and the inertia tensor about that centre, in the link's frame."""
    parts = [part for part in parts if part.mass_kg]
    mass_kg = sum(part.mass_kg for part in parts)
    centre_m = np.sum([part.mass_kg * np.array(part.origin.xyz_m) for part in parts], axis=0) / mass_kg
    tensor = np.zeros((3, 3))
    for part in parts:
        rotation, offset_m = part.origin.rotation(), np.array(part.origin.xyz_m) - centre_m
        own = rotation @ np.diag(part.shape.inertia_per_kg()) @ rotation.T
        tensor += part.mass_kg * (own + offset_m @ offset_m * np.eye(3) - np.outer(offset_m, offset_m))
    return mass_kg, centre_m, tensor
