"""What the hands can reach at once, and how long they take to get from one key to another.

Sideways, the whole robot is a few positions along the keyboard: each hand's wrist and its five
fingertips, measured towards the treble. Reach, finger order, span and the room between hands are all
bounds on the difference of two such positions. Bounds of that kind can be met together whenever they
can be met in pairs, so one table over pairs of notes says everything that fingering needs to know.
"""

from functools import cache

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models.instrument import Instrument
from robolab_ros.piano.planning import stroke
from robolab_ros.piano.planning.abilities import Abilities

SPEED_M_S = 2.8
ACCELERATION_M_S2 = 80.0
FINGER_SPEED_M_S = 0.9
"""Sideways from the wrist. At full stretch this turns a finger joint nearly as fast as it may go."""
PER_HAND = 6
"""Positions in a hand: the wrist, then thumb to little finger."""

# All in metres across the hand, from the wrist towards the little finger.
_RELAXED_M = np.array([0.0, -0.058, -0.030, -0.005, 0.020, 0.046])
_REACH_M = ((-0.112, 0.020), (-0.081, 0.009), (-0.057, 0.033), (-0.033, 0.057), (-0.009, 0.102))
_NEIGHBOURS_M = 0.0133
# The span also has to cover the thumb's setback, and one pad being raised while the other is down.
_ACROSS_SPAN_M = 0.2145
# How far the bent thumb juts out from the wrist, with a margin.
_THUMB_KNUCKLE_M = 0.102
_BETWEEN_HANDS_M = 0.018
# How much of a journey a finger may have to make by itself, without its wrist.
_UNAIDED_M = 0.075
# A leap is timed as up to this much longer, or a wrist would have to cross a finger's whole reach while
# that finger plays one short note between two leaps.
_LEAP_M, _SLACK_M = 0.04, 0.06


def _travel_s(metres: Floats) -> Floats:
    """From rest to rest."""
    finger_s = np.minimum(metres, _UNAIDED_M) / FINGER_SPEED_M_S
    metres = metres + np.clip(metres - _LEAP_M, 0.0, _SLACK_M)
    cruising = metres > SPEED_M_S**2 / ACCELERATION_M_S2
    flat_out_s = metres / SPEED_M_S + SPEED_M_S / ACCELERATION_M_S2
    hand_s = np.where(cruising, flat_out_s, 2 * np.sqrt(metres / ACCELERATION_M_S2))
    return np.maximum(hand_s, finger_s)


class HandReach:
    """A digit is one finger of one hand: `5 * place + finger`. A touch is a digit on a key."""

    def __init__(self, instrument: Instrument) -> None:
        self.instrument = instrument
        self.digits = 5 * len(instrument.hands)
        self.position_of = np.array([PER_HAND * (digit // 5) + 1 + digit % 5 for digit in range(self.digits)])
        self.treble_per_across = np.repeat([-hand.y_per_across for hand in instrument.hands], PER_HAND)
        self.relaxed_m = np.tile(_RELAXED_M, len(instrument.hands)) * self.treble_per_across
        """Each position, from its wrist, in a hand that has nothing to do."""
        self.most_m = self._bounds()
        """`most_m[a, b]` is the most by which position b may lie to the treble of position a."""

        pitches = np.array(instrument.keyboard.pitches)
        lanes_m = -np.array([instrument.keyboard.lane_y_m(pitch) for pitch in pitches])
        self.touch_m = np.repeat(lanes_m, self.digits)
        """The fingertip's position for each touch, which is numbered `digits * key + digit`."""
        positions = np.tile(self.position_of, len(pitches))
        self.wrist_m = self.touch_m - self.relaxed_m[positions]
        """Where each touch would like its wrist."""
        self.lowest_m, self.highest_m = self._rail_ends()
        self.possible: Bools = (self.lowest_m[positions] <= self.touch_m) & (
            self.touch_m <= self.highest_m[positions]
        )
        self.gap_s = self._gaps_s(lanes_m, stroke.repeat_gap_s(pitches))
        """The least time from one touch clearing the keys to another's descent; -inf if both fit at once."""
        every_pitch = np.arange(128)
        self.abilities = Abilities(
            instrument.keyboard.pitches,
            tuple(hand.side for hand in instrument.hands),
            self.gap_s,
            self.possible,
            self.wrist_m,
            stroke.descent_s(every_pitch[:, None], np.arange(128.0)),
            stroke.ascent_s(every_pitch),
            stroke.SHORTEST_HOLD_S,
            stroke.LIFT_TO_SILENCE_S,
        )

    def parted(self, wrists_m: Floats) -> Floats:
        """Where two hands would like the same room, each gives half. The wrists are `[hand, instant]`."""
        most_m = self.most_m[::PER_HAND, ::PER_HAND, None]
        lowest_m, highest_m = (wrists_m[None] - most_m).max(axis=1), (wrists_m[:, None] + most_m).min(axis=0)
        return np.asarray((lowest_m + highest_m) / 2)

    def _gaps_s(self, lanes_m: Floats, repeats_s: Floats) -> Floats:
        # The keyboard repeats itself, so its pairs of keys have few distances between them.
        apart_m, pair = np.unique(np.round(lanes_m - lanes_m[:, None], 12), return_inverse=True)
        most_m = self.most_m[np.ix_(self.position_of, self.position_of)][:, None]
        excess_m = np.maximum(apart_m[:, None] - most_m, -most_m.T - apart_m[:, None])
        by_distance_s = np.where(excess_m > 1e-9, _travel_s(np.abs(excess_m)), -np.inf)
        gap_s = np.empty((len(lanes_m), self.digits, len(lanes_m), self.digits))
        for key, pairs in enumerate(pair.reshape(len(lanes_m), -1)):
            gap_s[key] = by_distance_s.take(pairs, axis=1)
            gap_s[key, :, key] = np.maximum(gap_s[key, :, key], repeats_s[key])
        return gap_s.reshape(len(lanes_m) * self.digits, -1)

    def _bounds(self) -> Floats:
        hand = np.full((PER_HAND, PER_HAND), np.inf)
        hand[0, 1:], hand[1:, 0] = [high for _, high in _REACH_M], [-low for low, _ in _REACH_M]
        for finger in (2, 3, 4):
            hand[finger + 1, finger] = -_NEIGHBOURS_M
        # The thumb may pass under every finger but the last.
        hand[5, 1], hand[1, 5] = -_NEIGHBOURS_M, _ACROSS_SPAN_M

        count = len(self.treble_per_across)
        most_m = np.full((count, count), np.inf)
        for first in range(0, count, PER_HAND):
            own = slice(first, first + PER_HAND)
            most_m[own, own] = hand if self.treble_per_across[first] > 0 else hand.T
            if first:
                lower = slice(first - PER_HAND, first)
                most_m[own, lower] = -_BETWEEN_HANDS_M
                most_m[first, lower] = most_m[own, lower.start] = -_THUMB_KNUCKLE_M - _BETWEEN_HANDS_M / 2
                most_m[first, lower.start] = -2 * _THUMB_KNUCKLE_M
        np.fill_diagonal(most_m, 0.0)
        for via in range(count):
            most_m = np.minimum(most_m, most_m[:, via, None] + most_m[via])
        return most_m

    def _rail_ends(self) -> tuple[Floats, Floats]:
        # The margin is room to brake in.
        high_m, low_m = -np.array([hand.travel_y_m for hand in self.instrument.hands]).T + [[-0.03], [0.03]]
        lowest_m = (low_m - self.most_m[:, ::PER_HAND]).max(axis=1)
        return lowest_m, (high_m[:, None] + self.most_m[::PER_HAND]).min(axis=0)


@cache
def reach_of(instrument: Instrument) -> HandReach:
    return HandReach(instrument)
