"""Samples what a Shadow Hand can reach, by inverse kinematics, as a table for the fingering search."""

from itertools import combinations, product

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.shadow.aims import FREE, INNER_RADIUS_M, WALL, Aims, Y, aims_of
from robolab_ros.piano.shadow.body import FOREARM, JOINTS, TIPS, ShadowHand, ShadowKeys
from robolab_ros.piano.shadow.solver import AimSolver

_PITCHES = range(21, 109)
_TRUST_RAD = np.geomspace(0.3, 0.03, 24)
# A pull this weak stretches the hand without drawing its fingertips off their keys.
_PULL, _PULLED_TO_M = 0.25, 0.25
# A fingertip works off the centre of its key too.
_SLACK_M = 0.006
# Out of reach by no more than this, one key can follow another in the very next frame.
_LEGATO_M = 0.012
# For a leap by the forearm and the wrist together, and for the lift and the stroke that cannot overlap it.
_ACCELERATION_M_S2, _STROKE_S = 50.0, 0.04
_MOST_LATE_FRAMES = 2
# The thumb is short: on a black key it draws the whole hand in among them.
_THUMB_ON_BLACK = 3.0


def abilities_of(right: ShadowHand, keys: ShadowKeys) -> Abilities:
    """For both hands, since the left one is the mirror image."""
    span_m, side_m = _sample(right, keys)
    key, digit = np.divmod(np.arange(10 * len(_PITCHES)), 10)
    outward, finger, black = 2 * (digit // 5) - 1, digit % 5, keys.black[key].astype(int)

    apart_m = outward[:, None] * (keys.y_m[key] - keys.y_m[key, None])
    stretched_m = apart_m - span_m[finger[:, None], finger, black[:, None], black]
    crowded_m = apart_m + side_m[finger, black] + side_m[finger, black][:, None]
    same_hand = outward[:, None] == outward
    excess_m = np.where(same_hand, np.maximum(stretched_m, stretched_m.T), crowded_m) - _SLACK_M
    leap_s = _STROKE_S + 2 * np.sqrt(excess_m.clip(0) / _ACCELERATION_M_S2)
    empty_frames = np.select([excess_m > _LEGATO_M, excess_m > 0], [leap_s // right.step_s, 0.0], -np.inf)
    lifts = (digit[:, None] == digit) | (key[:, None] == key)
    empty_frames[lifts] = np.maximum(empty_frames[lifts], 1)

    from_forearm_m = right.relaxed_m[TIPS, 1] - right.relaxed_m[FOREARM, 1]
    return Abilities(
        pitches=_PITCHES,
        sides=("left", "right"),
        # Less a little, or rounding would decide whether a gap of whole frames fits.
        gap_s=empty_frames * right.step_s - 1e-6,
        possible=np.ones(len(key), dtype=np.bool_),
        wrist_m=keys.y_m[key] - outward * from_forearm_m[finger],
        descent_s=0.0,
        ascent_s=0.0,
        shortest_hold_s=right.step_s,
        lift_to_silence_s=0.0,
        most_shift_s=_MOST_LATE_FRAMES * right.step_s,
        awkwardness=_THUMB_ON_BLACK * (finger == 0) * black,
    )


def _sample(right: ShadowHand, keys: ShadowKeys) -> tuple[Floats, Floats]:
    """`span_m[a, b, a on black, b on black]` is the most by which digit b can lie to the treble of digit a
    while both hold keys down. `side_m[a, a on black]` is how far the hand must jut to the bass of a."""
    solver, limits = AimSolver(right, right.pose_gain[None]), (right.lowest, right.highest)
    away_m = np.abs(keys.y_m - right.relaxed_m[TIPS[2], 1])
    nearest = [np.where(keys.black == black, away_m, np.inf).argmin() for black in (False, True)]

    def holding(colours: dict[int, int]) -> Aims:
        return aims_of(np.array([[nearest[colours[d]] if d in colours else FREE for d in range(5)]]), keys)

    def settled_m(aims: Aims) -> Floats:
        setpoints, origin = right.relaxed[None] @ right.lengths.T, np.zeros((1, JOINTS))
        for trust_rad in _TRUST_RAD:
            setpoints, rows_m, _ = solver.improve(setpoints, origin, aims, right.relaxed, limits, trust_rad)
        return rows_m.ravel()

    def apart_m(a: int, b: int, black_a: int, black_b: int, pulled_to_m: float) -> float:
        aims = holding({a: black_a, b: black_b})
        aims.low_m[0, Y[b]] = aims.high_m[0, Y[b]] = aims.low_m[0, Y[a]] + pulled_to_m
        aims.weight[0, Y[b]] = _PULL
        rows_m = settled_m(aims)
        return float(rows_m[Y[b]] - rows_m[Y[a]])

    span_m, side_m = np.zeros((5, 5, 2, 2)), np.zeros((5, 2))
    for (a, b), black_a, black_b in product(combinations(range(5), 2), (0, 1), (0, 1)):
        span_m[a, b, black_a, black_b] = apart_m(a, b, black_a, black_b, _PULLED_TO_M)
        span_m[b, a, black_b, black_a] = -apart_m(a, b, black_a, black_b, 0.0)
    for digit, black in product(range(5), (0, 1)):
        aims = holding({digit: black})
        aims.low_m[0, WALL], aims.weight[0, WALL] = aims.low_m[0, Y[digit]] + INNER_RADIUS_M, _PULL / 2
        rows_m = settled_m(aims)
        side_m[digit, black] = rows_m[Y[digit]] - (rows_m[WALL] - INNER_RADIUS_M).min()
    return span_m, side_m
