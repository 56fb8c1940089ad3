"""A real-size keyboard of independently sprung keys.

Frame `world`: x away from the player, y to the player's left (the bass), z up. The origin is at the
middle of the white keys' front edge, level with their tops. A key's `travel` runs from 0 at rest to 1
on the key bed.
"""

from dataclasses import dataclass

from robolab_ros.models.piano_materials import EBONY, IVORY
from robolab_ros.models.shapes import Box, Origin, Part
from robolab_ros.models.urdf import Joint, Limit, Link

# Key pitch, length and dip are those in RoboPianist's piano_constants.py, which draws on Kawai's regulation
# manual. The rear spacing is the equal-heads layout described at quadibloc.com/other/cnv05.htm.
OCTAVE_M = 0.1645
WHITE_PITCH_M = OCTAVE_M / 7
WHITE_LENGTH_M = 0.150
DIP_M = 0.010
# Rounded from that source and from measured pianos. A sharp tapers, so its width is that of its top.
BLACK_FRONT_X_M = 0.050
BLACK_TOP_Z_M = 0.012
BLACK_WIDTH_M = 0.0105
# Estimates, for a light sprung action without hammers.
TOUCH_N = 0.050 * 9.81
PIVOT_X_M = 0.250
KEY_MASS_KG = 0.036
_BLACK_SLOT_M = OCTAVE_M / 12
_GAP_M = 0.001
_WHITE_THICKNESS_M = 0.020
# A little play above the rest position, so that a solver has no stop to hold for a key at rest.
_UPSTOP_RAD = 0.0002

FULL_TRAVEL_RAD = DIP_M / PIVOT_X_M
RETURN_TORQUE_NM = TOUCH_N * PIVOT_X_M

_WHITE_CLASSES = (0, 2, 4, 5, 7, 9, 11)


def is_black(pitch: int) -> bool:
    return pitch % 12 not in _WHITE_CLASSES


def key_name(pitch: int) -> str:
    """The name of both the link and the joint."""
    return f"key_{pitch}"


def _head_m(pitch: int) -> tuple[float, float]:
    """The edges of a white key's wide front part, measured up the keyboard from MIDI note 0."""
    low_m = pitch // 12 * OCTAVE_M + _WHITE_CLASSES.index(pitch % 12) * WHITE_PITCH_M
    return low_m, low_m + WHITE_PITCH_M


def _lane_m(pitch: int) -> tuple[float, float]:
    """The edges of a key's share of the rear. C to E share their width evenly, and so do F to B."""
    first, whites = (0, 3) if pitch % 12 < 5 else (5, 4)
    tail_m = (whites * WHITE_PITCH_M - (whites - 1) * _BLACK_SLOT_M) / whites
    place = pitch % 12 - first
    low_m = _head_m(pitch - place)[0] + (place + 1) // 2 * tail_m + place // 2 * _BLACK_SLOT_M
    return low_m, low_m + (_BLACK_SLOT_M if is_black(pitch) else tail_m)


@dataclass(frozen=True)
class Keyboard:
    """Both end keys are white."""

    lowest_pitch: int
    highest_pitch: int

    @property
    def pitches(self) -> range:
        return range(self.lowest_pitch, self.highest_pitch + 1)

    @property
    def width_m(self) -> float:
        return _head_m(self.highest_pitch)[1] - _head_m(self.lowest_pitch)[0]

    def lane_y_m(self, pitch: int) -> float:
        """The line along which a key can be pressed at any depth, between the black keys too."""
        return self._y_m(sum(_lane_m(pitch)) / 2)

    def link(self, pitch: int) -> Link:
        # The lever is balanced on its pivot behind the fallboard, where the link's frame is.
        mass = Part(Box((2 * PIVOT_X_M, BLACK_WIDTH_M, _WHITE_THICKNESS_M)), mass_kg=KEY_MASS_KG)
        low_m, high_m = _lane_m(pitch)
        if is_black(pitch):
            inset_m = (_BLACK_SLOT_M - BLACK_WIDTH_M) / 2
            sharp = self._solid(pitch, (BLACK_FRONT_X_M, WHITE_LENGTH_M), (low_m + inset_m, high_m - inset_m))
            return Link(key_name(pitch), (mass, sharp))
        head_low_m, head_high_m = _head_m(pitch)
        low_m = head_low_m if pitch == self.lowest_pitch else low_m
        high_m = head_high_m if pitch == self.highest_pitch else high_m
        joint_x_m, inset_m = BLACK_FRONT_X_M - _GAP_M, _GAP_M / 2
        head = self._solid(pitch, (0.0, joint_x_m), (head_low_m + inset_m, head_high_m - inset_m))
        # The tail starts inside the head, so that a sliding fingertip meets no edge.
        tail = self._solid(pitch, (joint_x_m - 0.01, WHITE_LENGTH_M), (low_m + inset_m, high_m - inset_m))
        return Link(key_name(pitch), (mass, head, tail))

    def joint(self, pitch: int) -> Joint:
        name, origin = key_name(pitch), Origin((PIVOT_X_M, self.lane_y_m(pitch), 0.0))
        limit = Limit(-_UPSTOP_RAD, FULL_TRAVEL_RAD, effort=RETURN_TORQUE_NM, velocity=20.0)
        return Joint(name, "revolute", "world", name, origin, (0.0, -1.0, 0.0), limit)

    def _y_m(self, up_keyboard_m: float) -> float:
        return _head_m(self.lowest_pitch)[0] + self.width_m / 2 - up_keyboard_m

    def _solid(self, pitch: int, x_m: tuple[float, float], edges_m: tuple[float, float]) -> Part:
        top_m = BLACK_TOP_Z_M if is_black(pitch) else 0.0
        size_m = (x_m[1] - x_m[0], edges_m[1] - edges_m[0], top_m + _WHITE_THICKNESS_M)
        y_m = self._y_m(sum(edges_m) / 2) - self.lane_y_m(pitch)
        centre = Origin((sum(x_m) / 2 - PIVOT_X_M, y_m, (top_m - _WHITE_THICKNESS_M) / 2))
        return Part(Box(size_m), centre, EBONY if is_black(pitch) else IVORY, collides=True)
