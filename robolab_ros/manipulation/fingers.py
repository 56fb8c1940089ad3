"""A gripper's own shape, and how it fits round an object: how wide it opens, and how deep it gets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.casts import CastShapes, cast, opposite_faces
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.obstacles import in_the_world, packed
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.hulls import box_corners
from robolab_ros.robots.model import MARGIN_M, TABLE_GAP_M, ArmModel

JAW_CLEARANCE_M = 0.002
ROOM = 0.12
"""What the open fingers leave on each side of an object, as a share of their widest gap."""
DEPTH = 0.4
"""The deepest grip behind the tool frame, in the same share."""

# The least room beside an object, and the gaps to keep from it and from its neighbours on the way in.
_TIGHT_M, _BRUSHING_M, _BESIDE_M = 0.003, 0.0004, 0.0013
# The fingertips keep the first from what an object lies on, or for a thin object as little as the second.
_CLEARANCES_M = MARGIN_M + 0.002, TABLE_GAP_M + 0.0011
# A pinch is thin as it gets lower, from the second of these heights to the first.
_THIN_M = 0.006, 0.01
# How much of the pads a firm grip takes, as a share of the fingertips; and the least that any does.
_FIRM, _LEAST_BITE_M = 0.7, 0.0012
_OPENINGS = 12


@dataclass(frozen=True, eq=False)
class Grasp:
    pose: Pose
    """Of the tool frame, as the fingers close. They come in along its z."""
    pinch_m: Floats
    """Half-way between the pads, once they hold it."""
    width_m: float
    """Of the object, between the fingers."""
    opening: float
    """With which they come in."""
    slant_rad: float = 0.0
    """Between their travel and the surface's normal, at the worse of the two."""
    is_shallow: bool = False
    """Whether only their very tips hold it."""
    off_centre_m: float = 0.0
    """How far they push it as they close."""
    cost: float = 0.0


class GripperShape:
    """All that an arm's last joint carries, in the tool frame."""

    thinnest_m = _CLEARANCES_M[1] + _LEAST_BITE_M
    """The lowest object that it can take from the table."""

    def __init__(self, model: ArmModel) -> None:
        self.model, self.gripper, self.force_n = model, model.arm.gripper, model.grip_force_n
        self._steps = [self._shapes(step / _OPENINGS) for step in range(_OPENINGS + 1)]
        self.swept_m = np.vstack([_boxed(*shape[1:]) for shape in _in_tool_frame(model, None)])
        """Points around it, wherever its fingers are."""
        tip_m, corners_m = self.gripper.fingertip_m, self._steps[0].corners_m
        half_m = float(np.abs(corners_m[corners_m[:, 2] > corners_m[:, 2].max() - tip_m, 1]).max())
        self._pad, self._firm_pad = (
            CastShapes.of(
                packed(
                    [
                        (
                            0,
                            np.array(
                                [(0, y, z) for y in (-half_m, half_m) for z in (-tip_m, tip_m - bite_m)]
                            ),
                            0.0,
                            0,
                        )
                    ]
                )
            )
            for bite_m in (_LEAST_BITE_M, _FIRM * tip_m)
        )

    def fitted(
        self, body: MeasuredObject, around: CastShapes | None, frame: Floats, room: float = ROOM
    ) -> Grasp | None:
        """The grasp about a 4 × 4 frame, backed off along its z as far as the gripper needs; or None.

        `around` is what else it must not touch.
        """
        gripper, solid = self.gripper, solid_of(body)
        low_m = min(body.height_m / 2, frame[2, 3] - body.bottom_m)
        clearance_m = float(np.interp(low_m, _THIN_M, _CLEARANCES_M[::-1]))
        if (back_m := float(self.back_from_table_m(frame[None], clearance_m)[0])) == math.inf:
            return None
        frame = _shifted(frame, 2, -back_m)
        low_x_m, high_x_m = opposite_faces(frame[None], gripper.widest_m, self._pad, solid)[0, :, 0].tolist()
        if not (width_m := high_x_m - low_x_m) < gripper.widest_m - JAW_CLEARANCE_M:
            return None
        frame, found = _shifted(frame, 0, (low_x_m + high_x_m) / 2), None
        for room_m in self._rooms_m(room):
            # Where only one jaw moves, it pushes the object to the other. So that one comes in close by.
            jaw_m, is_roomy = gripper.fixed_jaw_m, room_m > ROOM * gripper.widest_m
            beside_m = room_m / 2 if is_roomy else JAW_CLEARANCE_M
            aside_m = 0.0 if jaw_m is None else math.copysign(width_m / 2 + beside_m, jaw_m) - jaw_m
            tool, opening = _shifted(frame, 0, aside_m), gripper.opening_for(width_m + 2 * room_m)
            short_m = self._short_m(tool, opening, clearance_m, (solid, _BRUSHING_M), (around, _BESIDE_M))
            # Of a thin object the fingers have all that there is, once they are down at the table.
            firm = self._pad if low_m < _THIN_M[1] and short_m < _LEAST_BITE_M else self._firm_pad
            grasp = self._closed(solid, _shifted(tool, 2, -short_m), opening, -aside_m, firm)
            if grasp and not grasp.is_shallow:
                return grasp
            found = found or grasp
        return found

    def back_from_table_m(self, frames: Floats, clearance_m: float = _CLEARANCES_M[1]) -> Floats:
        """How far it must back off along each frame's z to clear the table. Infinite if that is no use."""
        sunk_m = (
            TABLE_HEIGHT_M + clearance_m - frames[:, 2, 3] - (frames[:, 2, :3] @ self.swept_m.T).min(axis=1)
        )
        back_m = sunk_m.clip(0) / (-frames[:, 2, 2]).clip(1e-9)
        return np.where(back_m > 2 * DEPTH * self.gripper.widest_m, math.inf, back_m)

    def openings_round(self, load: Load, room: float = ROOM) -> Iterator[float]:
        """Those that let go of an object, the widest first, and do not press on another part of it."""
        gripper, solid, frame = self.gripper, solid_of(load.body), frame_of(load.tool_for(load.body))
        middle = _shifted(frame, 0, 0.9 * (gripper.fixed_jaw_m or 0.0))
        width_m = float(
            np.ptp(opposite_faces(middle[None], 1.2 * gripper.widest_m, self._pad, solid)[0, :, 0])
        )
        for room_m in self._rooms_m(room):
            gap_m = max(width_m, load.width_m) + 2 * room_m
            opening = gripper.opening_for(gap_m) if math.isfinite(gap_m) else 1.0
            moving = [x_m for x_m in self._pads_m(opening) if x_m != gripper.fixed_jaw_m]
            starts = (_shifted(frame, 0, x_m) for x_m in moving)
            back = _vector(-frame[:3, 2])
            if room_m == _TIGHT_M or all(
                cast(at, back, 0.02, 0.0, self._pad, solid)[0] == 0.02 for at in starts
            ):
                yield opening

    def _rooms_m(self, room: float) -> list[float]:
        return list(dict.fromkeys((room * self.gripper.widest_m, ROOM * self.gripper.widest_m, _TIGHT_M)))

    def _short_m(
        self, tool: Floats, opening: float, clearance_m: float, *solids: tuple[CastShapes | None, float]
    ) -> float:
        """How far short of `tool` the open gripper must stop. Each solid comes with the gap to keep."""
        run_m, shapes, way = 2 * DEPTH * self.gripper.widest_m, self._at(opening), _vector(tool[:3, 2])
        start = _shifted(tool, 2, -run_m)
        frees_m = (
            cast(start, way, run_m + clearance_m, gap_m, shapes, solid)[0] + gap_m - clearance_m
            for solid, gap_m in solids
            if solid
        )
        return max(run_m - min(frees_m), 0.0)

    def _closed(
        self, solid: CastShapes, tool: Floats, opening: float, middle_m: float, firm: CastShapes
    ) -> Grasp | None:
        """Where the pads meet the object as they close. Its middle was expected at that x."""
        pads_m, x = self._pads_m(opening), tool[:3, 0]
        gap_m, faces_m, slant_rad, is_shallow = pads_m[1] - pads_m[0], [], 0.0, False
        for sign, pad_m in zip((1.0, -1.0), pads_m, strict=True):
            start, way = _shifted(tool, 0, pad_m), _vector(sign * x)
            gone_m, normal = cast(start, way, gap_m, _BRUSHING_M / 2, self._pad, solid)
            if not 0 < gone_m < gap_m:
                return None
            is_shallow |= cast(start, way, gap_m, _BRUSHING_M / 2, firm, solid)[0] > gone_m + 0.002
            slant_rad = max(slant_rad, math.acos(min(1.0, -sign * float(x @ normal))))
            faces_m.append(pad_m + sign * (gone_m + _BRUSHING_M / 2))
        pose, at_m = Pose.from_matrix(tool[:3, 3], tool[:3, :3]), sum(faces_m) / 2
        width_m, off_m = faces_m[1] - faces_m[0], abs(at_m - middle_m)
        return Grasp(pose, tool[:3, 3] + at_m * x, width_m, opening, slant_rad, is_shallow, off_m)

    def _pads_m(self, opening: float) -> tuple[float, float]:
        """The x of each pad, the lower first."""
        gap_m, jaw_m = self.gripper.gap_m(opening), self.gripper.fixed_jaw_m
        if jaw_m is None:
            return -gap_m / 2, gap_m / 2
        return (jaw_m - gap_m, jaw_m) if jaw_m > 0 else (jaw_m, jaw_m + gap_m)

    def _at(self, opening: float) -> CastShapes:
        step = min(int(opening * _OPENINGS), _OPENINGS - 1)
        below, above, share = self._steps[step], self._steps[step + 1], opening * _OPENINGS - step
        corners_m, balls_m = (
            low + share * (high - low) for low, high in zip(below[2:], above[2:], strict=True)
        )
        return CastShapes(below.layout, below.radii_m, corners_m, balls_m)

    def _shapes(self, opening: float) -> CastShapes:
        """A finger's hull may fill the space that it closes on. So that is cut out, down to `DEPTH`."""
        gripper, (low_m, high_m) = self.gripper, self._pads_m(opening)
        throat_m = ((low_m + high_m) / 2, 0.0, -DEPTH * gripper.widest_m - _CLEARANCES_M[0])
        shapes = [(0, box_corners((high_m - low_m, 2 * gripper.fingertip_m, 0.0)) + throat_m, 0.0, 0)]
        for (link, corners_m, radius_m), (_, opened_m, _) in zip(
            _in_tool_frame(self.model, opening), _in_tool_frame(self.model, 1.0), strict=True
        ):
            if link in gripper.finger_links and opened_m[:, 2].max() > -2 * DEPTH * gripper.widest_m:
                is_high = opened_m[opened_m[:, 2].argmax(), 0] > 0
                corners_m[:, 0] = corners_m[:, 0].clip(*((high_m, None) if is_high else (None, low_m)))
            shapes.append((0, corners_m, radius_m, 0))
        return CastShapes.of(packed(shapes))


@lru_cache(maxsize=8)
def gripper_shape(model: ArmModel) -> GripperShape:
    return GripperShape(model)


@lru_cache(maxsize=16)
def solid_of(*bodies: MeasuredObject) -> CastShapes:
    """In the world's frame."""
    return CastShapes.of(in_the_world(bodies))


def frame_of(pose: Pose) -> Floats:
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = pose.rotation, pose.position_m
    return frame


def _in_tool_frame(model: ArmModel, opening: float | None) -> list[tuple[str, Floats, float]]:
    palm, tool = model.chain[-1]["parent"], model.chain[-1]["origin"]
    return [
        (shape.link, (shape.corners_m - tool[:3, 3]) @ tool[:3, :3], shape.radius_m)
        for shape in model.shapes(opening)
        if shape.frame == palm
    ]


def _boxed(corners_m: Floats, radius_m: float) -> Floats:
    return (corners_m[:, None] + box_corners([2 * radius_m] * 3)).reshape(-1, 3) if radius_m else corners_m


def _shifted(frame: Floats, axis: int, by_m: float) -> Floats:
    shifted = frame.copy()
    shifted[:3, 3] += by_m * frame[:3, axis]
    return shifted


def _vector(values: Floats) -> Vector3:
    x, y, z = values.tolist()
    return x, y, z
