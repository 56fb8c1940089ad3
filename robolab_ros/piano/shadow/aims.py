"""Where a hand should be in each frame, as weighted bounds on its points and on their differences."""

from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.piano.shadow.body import DISTALS, FOREARM, MIDDLES, POINTS, TIPS, ShadowHand, ShadowKeys

FREE = -1
"""In place of a key, for a digit that presses none."""
X, Y, Z, DISTAL_Z = np.arange(20).reshape(4, 5)
"""The rows for each fingertip's position, and for the height of the joint above it."""
APART = np.arange(20, 31)
"""The rows for the room between neighbouring fingers, which collide, and so never cross."""
WALL = np.arange(31, 37)
"""The rows for the parts that face the other hand. They count outwards."""
ROWS = 37

_NEIGHBOURS = [(row[finger], row[finger + 1]) for row in (TIPS, DISTALS, MIDDLES) for finger in (1, 2, 3)]
_NEIGHBOURS += [(TIPS[0], TIPS[1]), (DISTALS[0], TIPS[1])]
_INNER = [TIPS[0], DISTALS[0], MIDDLES[0], TIPS[1], DISTALS[1], FOREARM]
# From the hand's collision shapes. The radii have a millimetre or two to spare.
_APART_M = np.array([0.016] * 3 + [0.019] * 6 + [0.018] * 2)
INNER_RADIUS_M = np.array([0.011, 0.012, 0.012, 0.010, 0.011, 0.076])

# Where a fingertip's centre may be on a key: off its middle, from its front, and from the black keys' front.
_LANE_M, _NEAR_LANE_M, _FROM_FRONT_M, _ON_BLACK_M = 0.002, 0.005, 0.006, 0.045
_BEFORE_BLACK_M = 0.013
_FORWARD_SHARE = np.array([1.0, 0.3, 0.3, 0.3, 0.3])
# Its height: over the black keys when it is free, over its key when it is near, and past the key's stop.
_CLEARANCE_M, _HOVER_M, _OVERTRAVEL_M = 0.004, 0.003, 0.001
# Times the force that just holds a key at its stop.
_FIRMNESS = 1.4
# Against 1 for a fingertip that holds a key.
_NEAR_WEIGHT, _EARLY_WEIGHT, _HEIGHT_WEIGHT, _COLLISION_WEIGHT = 0.4, 0.2, 0.5, 0.7


@dataclass
class Aims:
    """The bounds and weights are `[frame, row]`."""

    low_m: Floats
    high_m: Floats
    weight: Floats
    press_n: Floats
    """`[frame, digit]`: how hard the key is to push back."""

    def __getitem__(self, frames: slice) -> "Aims":
        return Aims(*(each[frames].copy() for each in (self.low_m, self.high_m, self.weight, self.press_n)))


def measures(hand: ShadowHand) -> Floats:
    """`[row, 3 * point + xyz]`: what each row measures."""
    rows = np.zeros((ROWS, POINTS, 3))
    rows[X, TIPS, 0] = rows[Y, TIPS, 1] = rows[Z, TIPS, 2] = rows[DISTAL_Z, DISTALS, 2] = 1.0
    inner, outer = np.transpose(_NEIGHBOURS)
    rows[APART, inner, 1], rows[APART, outer, 1] = -hand.outward, hand.outward
    rows[WALL, _INNER, 1] = hand.outward
    return rows.reshape(ROWS, -1)


def aims_of(pressed: Ints, keys: ShadowKeys) -> Aims:
    """From the key that each digit holds down, as `[frame, digit]`."""
    low_m, high_m = np.full((2, len(pressed), ROWS), [[[-np.inf]], [[np.inf]]])
    weight = np.ones((len(pressed), ROWS))
    down = pressed != FREE
    padded = np.pad(pressed, ((1, 1), (0, 0)), constant_values=FREE)
    before, after = padded[:-2], padded[2:]
    # In the frame before or after a note, a fingertip should be over its key, and may be as low as it.
    key = np.where(down, pressed, np.maximum(before, after))
    hops = (before != FREE) & (after != FREE) & (before != after)
    near = ~down & ~hops & (key != FREE)
    black, placed = keys.black[key], down | near

    black_front_m, black_top_m = keys.front_x_m[keys.black][0], keys.top_z_m[keys.black][0]
    back_m = np.where(black, black_front_m - _ON_BLACK_M, black_front_m + _BEFORE_BLACK_M)
    front_m = keys.front_x_m[key] - _FROM_FRONT_M
    lane_m = np.where(down, _LANE_M, _NEAR_LANE_M)
    low_m[:, X], high_m[:, X] = np.where(placed, back_m, -np.inf), np.where(placed, front_m, np.inf)
    low_m[:, Y] = np.where(placed, keys.y_m[key] - lane_m, -np.inf)
    high_m[:, Y] = np.where(placed, keys.y_m[key] + lane_m, np.inf)
    weight[:, X] = weight[:, Y] = np.where(down, 1.0, _NEAR_WEIGHT)
    # A fingertip comes down on a white key from in front of the black ones, and not over their edge.
    early = ~placed & np.roll(placed & ~black, -1, axis=0)
    low_m[:, X] = np.where(early, np.roll(back_m, -1, axis=0), low_m[:, X])
    weight[:, X] = np.where(early, _EARLY_WEIGHT, weight[:, X])

    # The short thumb lands at the front of a key, and the long fingers further back.
    lever_m = back_m + (front_m - back_m) * _FORWARD_SHARE - keys.hinge_x_m[key]
    bottom_m = keys.top_z_m[key] - lever_m * keys.stop_rad[key] - _OVERTRAVEL_M
    floor_m = np.where(near, keys.top_z_m[key] + _HOVER_M, black_top_m + _CLEARANCE_M)
    low_m[:, Z] = np.where(down, bottom_m, floor_m)
    high_m[:, Z] = np.where(down, low_m[:, Z], np.inf)
    weight[:, Z] = np.where(down, 1.0, _HEIGHT_WEIGHT)
    low_m[:, DISTAL_Z] = black_top_m
    low_m[:, APART] = _APART_M
    weight[:, APART] = weight[:, DISTAL_Z] = weight[:, WALL] = _COLLISION_WEIGHT
    return Aims(low_m, high_m, weight, down * _FIRMNESS * keys.spring_n_m[key] / lever_m)
