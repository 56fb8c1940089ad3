"""When a key or the pedal speaks. `travel` runs from 0 at rest to 1 fully down."""

from robolab_ros.arrays import Floats
from robolab_ros.models.keyboard import DIP_M

NOTE_ON_TRAVEL = 0.60
NOTE_OFF_TRAVEL = 0.35
PEDAL_DOWN_TRAVEL = 0.55
PEDAL_UP_TRAVEL = 0.45

# The speed of a white key's front edge, in m/s, at MIDI velocity 1 and 127, and a straight line between.
_SOFTEST_M_S, _LOUDEST_M_S = 0.10, 0.70


def travel_per_s(velocity: Floats) -> Floats:
    """How fast a key must pass the threshold to sound at this MIDI velocity."""
    return (_SOFTEST_M_S + (velocity - 1) / 126 * (_LOUDEST_M_S - _SOFTEST_M_S)) / DIP_M


def midi_velocity(travel_per_s: float) -> int:
    share = (travel_per_s * DIP_M - _SOFTEST_M_S) / (_LOUDEST_M_S - _SOFTEST_M_S)
    return min(127, max(1, round(1 + 126 * share)))


def crossing_share(before: float, after: float, threshold: float) -> float:
    """How far through a step the travel passed `threshold`; 1 if it was already past it."""
    if (before - threshold) * (after - threshold) > 0 or before == after:
        return 1.0
    return (threshold - before) / (after - before)
