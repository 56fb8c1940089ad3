"""A five-finger hand on a gantry: three slides and a wrist hinge, then four joints a finger."""

import math
from dataclasses import dataclass
from typing import Literal

from robolab_ros.arrays import Vector3
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.piano_materials import (
    ACCENT,
    ALUMINIUM,
    BRASS,
    CARBON,
    GRAPHITE,
    GUNMETAL,
    RUBBER,
    SHELL,
    STEEL,
)
from robolab_ros.models.shapes import ALONG_X, ALONG_Y, Box, Cylinder, Material, Origin, Part, Sphere
from robolab_ros.models.urdf import Joint, Limit, Link

RAIL_X_M, RAIL_Z_M = -0.34, -0.045

# A hand's joints, in the order of every array of them: the wrist's four, then four for each finger.
WRIST_JOINTS = ("wrist_x", "wrist_y", "wrist_z", "wrist_pitch")
THUMB_JOINTS = ("cmc", "spread", "mcp", "ip")
FINGER_JOINTS = ("spread", "mcp", "pip", "dip")
JOINTS_PER_HAND = 24
WRIST_X, WRIST_Y, WRIST_Z, WRIST_PITCH = range(4)
SLIDES = slice(0, 3)
FINGER_COLUMNS = slice(4, JOINTS_PER_HAND)

_X: Vector3 = (1.0, 0.0, 0.0)
_Y: Vector3 = (0.0, 1.0, 0.0)
_Z: Vector3 = (0.0, 0.0, 1.0)
_UPRIGHT: Vector3 = (0.0, 0.0, 0.0)

_Segment = tuple[Joint, Link]


def _box(size_m: Vector3, at_m: Vector3, finish: Material, kg: float = 0.0, solid: bool = False) -> Part:
    return Part(Box(size_m), Origin(at_m), finish, kg, solid)


def _rod(
    radius_m: float,
    length_m: float,
    at_m: Vector3,
    turn: Vector3,
    finish: Material,
    kg: float = 0.0,
    solid: bool = False,
) -> Part:
    return Part(Cylinder(radius_m, length_m), Origin(at_m, turn), finish, kg, solid)


def _hinge(radius_m: float, width_m: float, turn: Vector3, kg: float = 0.0) -> tuple[Part, Part]:
    """A joint's barrel, and the pin that shows at both its ends."""
    return (
        _rod(radius_m, width_m, (0, 0, 0), turn, CARBON, kg),
        _rod(radius_m * 0.45, width_m + 0.0006, (0, 0, 0), turn, BRASS),
    )


def _phalanx(length_m: float, depth_m: float, kg: float, finish: Material) -> tuple[Part, ...]:
    """A blade 10 mm wide, so that two fingers fit over neighbouring semitones."""
    middle_m = (length_m / 2, 0.0, 0.0)
    return (
        *_hinge(depth_m * 0.56, 0.0098, ALONG_Y),
        Part(Cylinder(0.005, length_m), Origin(middle_m, ALONG_X), collides=True),
        _box((length_m - 0.004, 0.007, depth_m * 0.7), middle_m, CARBON, kg),
        _box((length_m - depth_m * 1.1, 0.010, depth_m), middle_m, finish),
        _rod(0.0011, length_m * 0.8, (length_m / 2, 0, depth_m / 2 + 0.0006), ALONG_X, STEEL),
    )


@dataclass(frozen=True)
class PianoHand:
    side: Literal["left", "right"]
    travel_y_m: tuple[float, float]
    """The wrist's range along the rail."""

    @property
    def y_per_across(self) -> float:
        return 1.0 if self.side == "left" else -1.0

    @property
    def joint_names(self) -> tuple[str, ...]:
        thumb, *others = size.FINGERS
        names = [*WRIST_JOINTS, *(f"{thumb}_{joint}" for joint in THUMB_JOINTS)]
        names += [f"{finger}_{joint}" for finger in others for joint in FINGER_JOINTS]
        return tuple(f"{self.side}_{name}" for name in names)

    def tip_link(self, finger: int) -> str:
        """The pad of a finger, counted from 0 at the thumb. Its frame is at the pad's centre."""
        return f"{self.side}_{size.FINGERS[finger]}_tip"

    def segments(self) -> list[_Segment]:
        """Each joint with the link that it carries. The three slides read as the wrist's world position."""
        fingers = [segment for finger in range(1, 5) for segment in self._finger(finger)]
        return [*self._gantry(), self._palm(), *self._thumb(), *fingers]

    def _slide(
        self, name: str, parent: str, link: Link, axis: Vector3, span: tuple[float, float]
    ) -> _Segment:
        limit = Limit(*span, effort=400.0, velocity=size.MAX_WRIST_SPEED_M_S)
        return Joint(f"{self.side}_{name}", "prismatic", parent, link.name, Origin(), axis, limit), link

    def _turn(
        self,
        joint: str,
        links: tuple[str, str],
        at_m: Vector3,
        axis: Vector3,
        span_rad: tuple[float, float],
        parts: tuple[Part, ...],
        effort_nm: float = size.MAX_JOINT_TORQUE_NM,
    ) -> _Segment:
        parent, child = (f"{self.side}_{name}" for name in links)
        limit = Limit(*span_rad, effort_nm, size.MAX_JOINT_SPEED_RAD_S)
        name = f"{self.side}_{joint}"
        return Joint(name, "revolute", parent, child, Origin(at_m), axis, limit), Link(child, parts)

    def _pad(self, finger: int, at_m: Vector3) -> _Segment:
        name = self.tip_link(finger)
        pad = Part(Sphere(size.PAD_RADIUS_M), Origin(), RUBBER, mass_kg=0.0005, collides=True)
        parent = f"{self.side}_{size.FINGERS[finger]}_distal"
        return Joint(f"{name}_mount", "fixed", parent, name, Origin(at_m)), Link(name, (pad,))

    def _gantry(self) -> list[_Segment]:
        # Dark, so that the eye goes to the fingers.
        carriage = (
            _box((0.085, 0.090, 0.030), (RAIL_X_M, 0, RAIL_Z_M + 0.022), CARBON, 0.45),
            _box((0.087, 0.060, 0.004), (RAIL_X_M, 0, RAIL_Z_M + 0.026), GUNMETAL),
            *(_rod(0.005, 0.19, (RAIL_X_M, y_m, 0.08), _UPRIGHT, GUNMETAL, 0.05) for y_m in (-0.034, 0.034)),
            _box((0.022, 0.086, 0.008), (RAIL_X_M, 0, 0.175), GUNMETAL),
        )
        lift = (
            _box((0.060, 0.086, 0.046), (RAIL_X_M, 0, 0), GUNMETAL, 0.25),
            _rod(0.017, 0.050, (RAIL_X_M - 0.055, 0, 0), ALONG_X, CARBON),
        )
        forearm = (
            _rod(0.010, 0.16, (-0.20, 0, 0), ALONG_X, GUNMETAL, 0.08),
            _rod(0.023, 0.105, (-0.0925, 0, 0), ALONG_X, GRAPHITE, 0.22, solid=True),
            _rod(0.0236, 0.004, (-0.052, 0, 0), ALONG_X, GUNMETAL),
            _rod(0.020, 0.016, (-0.150, 0, 0), ALONG_X, CARBON),
            _rod(0.019, 0.016, (-0.033, 0, 0), ALONG_X, CARBON),
            _box((0.008, 0.056, 0.024), (-0.023, 0, 0), GUNMETAL),
            *(_box((0.024, 0.005, 0.022), (-0.012, y_m, 0), GUNMETAL) for y_m in (-0.0255, 0.0255)),
            *(_rod(0.014, 0.007, (0, y_m, 0), ALONG_Y, GUNMETAL) for y_m in (-0.0255, 0.0255)),
            _rod(0.006, 0.061, (0, 0, 0), ALONG_Y, BRASS),
            *(_rod(0.003, 0.075, (-0.058, y_m, 0.021), ALONG_X, GUNMETAL) for y_m in (-0.013, 0.013)),
        )
        side = self.side
        return [
            self._slide("wrist_y", "world", Link(f"{side}_carriage", carriage), _Y, self.travel_y_m),
            self._slide("wrist_z", f"{side}_carriage", Link(f"{side}_lift", lift), _Z, (0.06, 0.14)),
            self._slide("wrist_x", f"{side}_lift", Link(f"{side}_forearm", forearm), _X, (-0.16, -0.06)),
        ]

    def _palm(self) -> _Segment:
        thumb_y_m = size.THUMB_BASE_ACROSS_M * self.y_per_across
        knuckles_y_m = [across_m * self.y_per_across for across_m in size.KNUCKLES_ACROSS_M]
        parts = (
            _rod(0.0125, 0.042, (0, 0, 0), ALONG_Y, CARBON, 0.04),
            _box((0.026, 0.040, 0.018), (0.016, 0, 0), CARBON),
            _box((0.058, 0.088, 0.016), (0.053, 0, 0), CARBON, 0.20, solid=True),
            _box((0.056, 0.092, 0.008), (0.050, 0, 0.009), SHELL),
            _box((0.022, 0.052, 0.008), (0.020, 0, 0.009), SHELL),
            _rod(0.008, 0.001, (0.036, 0, 0.0132), _UPRIGHT, ACCENT),
            *(_rod(0.0036, 0.030, (0.067, y_m, 0.012), ALONG_X, ALUMINIUM) for y_m in knuckles_y_m),
            *(_box((0.018, 0.012, 0.003), (0.088, y_m, 0.0115), ALUMINIUM) for y_m in knuckles_y_m),
            _box((0.018, 0.020, 0.030), (size.THUMB_BASE_X_M - 0.014, thumb_y_m, -0.022), ALUMINIUM, 0.02),
        )
        return self._turn("wrist_pitch", ("forearm", "palm"), (0, 0, 0), _Y, (-0.5, 0.1), parts, 10.0)

    def _finger(self, finger: int) -> list[_Segment]:
        name = size.FINGERS[finger]
        knuckle, proximal, medial, distal = (
            f"{name}_{link}" for link in ("knuckle", "proximal", "medial", "distal")
        )
        base_m = (size.KNUCKLE_X_M, size.KNUCKLES_ACROSS_M[finger - 1] * self.y_per_across, 0.0)
        block = (
            _rod(0.0045, 0.026, (0, 0, 0), _UPRIGHT, STEEL, 0.004),
            _rod(0.0092, 0.017, (0, 0, 0), ALONG_Y, ALUMINIUM, 0.012),
        )
        last = (
            *_hinge(0.0055, 0.009, ALONG_Y, 0.002),
            _rod(0.004, size.DISTAL_M, (size.DISTAL_M / 2, 0, 0), ALONG_X, ALUMINIUM, 0.003, solid=True),
            _rod(0.0043, 0.005, (size.DISTAL_M - 0.0025, 0, 0), ALONG_X, RUBBER),
        )
        first = _phalanx(size.PROXIMAL_M, 0.014, 0.014, SHELL)
        second = _phalanx(size.MEDIAL_M, 0.012, 0.008, SHELL)
        return [
            self._turn(f"{name}_spread", ("palm", knuckle), base_m, _Z, (-0.85, 0.85), block),
            self._turn(f"{name}_mcp", (knuckle, proximal), (0, 0, 0), _Y, (-0.7, 1.2), first),
            self._turn(f"{name}_pip", (proximal, medial), (size.PROXIMAL_M, 0, 0), _Y, (0.0, 2.1), second),
            self._turn(f"{name}_dip", (medial, distal), (size.MEDIAL_M, 0, 0), _Y, (-0.5, 1.3), last),
            self._pad(finger, (size.DISTAL_M, 0, 0)),
        ]

    def _thumb(self) -> list[_Segment]:
        """It strikes by tilting at its base, and bends sideways, against the plane of the fingers."""

        def bone(length_m: float, kg: float) -> tuple[Part, ...]:
            middle_m = (length_m / 2, 0.0, 0.0)
            return (
                *_hinge(0.0075, 0.012, _UPRIGHT),
                _rod(size.THUMB_RADIUS_M, length_m, middle_m, ALONG_X, CARBON, kg, solid=True),
                _box((length_m - 0.018, 0.014, 0.0124), middle_m, SHELL),
            )

        forward_m, drop_m = size.THUMB_TIP_FORWARD_M, size.THUMB_TIP_DROP_M
        slant = (0.0, math.atan2(forward_m, -drop_m), 0.0)
        shaft_m = math.hypot(forward_m, drop_m)
        last = (
            *_hinge(0.006, 0.012, _UPRIGHT, 0.003),
            _rod(0.004, shaft_m, (forward_m / 2, 0, -drop_m / 2), slant, ALUMINIUM, 0.003, solid=True),
            _rod(0.0043, 0.005, (forward_m * 0.9, 0, -drop_m * 0.9), slant, RUBBER),
        )
        base_m = (size.THUMB_BASE_X_M, size.THUMB_BASE_ACROSS_M * self.y_per_across, size.THUMB_BASE_Z_M)
        inward: Vector3 = (0.0, 0.0, self.y_per_across)
        saddle = _hinge(0.0095, 0.022, ALONG_Y, 0.016)
        first, second = bone(size.THUMB_METACARPAL_M, 0.014), bone(size.THUMB_PROXIMAL_M, 0.009)
        links = ("palm", "thumb_saddle", "thumb_metacarpal", "thumb_proximal", "thumb_distal")
        return [
            self._turn("thumb_cmc", links[0:2], base_m, _Y, (-0.3, 0.5), saddle),
            self._turn("thumb_spread", links[1:3], (0, 0, 0), inward, (-1.35, 0.5), first),
            self._turn("thumb_mcp", links[2:4], (size.THUMB_METACARPAL_M, 0, 0), inward, (0, 2.0), second),
            self._turn("thumb_ip", links[3:5], (size.THUMB_PROXIMAL_M, 0, 0), inward, (-1.4, 0.8), last),
            self._pad(0, (forward_m, 0, -drop_m)),
        ]
