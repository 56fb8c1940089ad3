"""The sustain pedal's motion."""

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.physics.key_action import PEDAL_DOWN_TRAVEL, PEDAL_UP_TRAVEL

CATCH_S = 0.008
"""How far a key's release keeps from the pedal's descent, to be surely before it or surely after."""

_TRAVEL_PER_S = 40.0
_SHORTEST_S = 0.016
_WORTH_A_TOUCH_S = 0.06


def pedal_spans_s(wanted_s: tuple[tuple[float, float], ...]) -> Floats:
    """Rows of down and up. The pedal lifts on time, and comes down late if a change is too quick."""
    spans_s: list[tuple[float, float]] = []
    for down_s, up_s in wanted_s:
        if spans_s:
            down_s = max(down_s, spans_s[-1][1] + _SHORTEST_S)
        if up_s - down_s >= _SHORTEST_S:
            spans_s.append((down_s, up_s))
    return np.array(spans_s).reshape(-1, 2)


def touches_s(releases_s: Floats, ends_s: Floats, leaves_early: Bools) -> Floats:
    """Rows of down and up that hold a note while its hand leaps, for a score with no pedalling of its own.

    The pedal comes up at the first written end of any note that it could catch, so it blurs nothing.
    """
    order = np.argsort(releases_s, kind="stable")
    releases_s, first_end_s = releases_s[order], np.minimum.accumulate(ends_s[order][::-1])[::-1]
    spans_s: list[tuple[float, float]] = []
    for release_s in releases_s[leaves_early[order]].tolist():
        down_s = release_s - CATCH_S
        up_s = float(first_end_s[np.searchsorted(releases_s, down_s - CATCH_S)])
        if up_s - release_s >= _WORTH_A_TOUCH_S and not (spans_s and down_s < spans_s[-1][1] + _SHORTEST_S):
            spans_s.append((down_s, up_s))
    return np.array(spans_s).reshape(-1, 2)


def pedal_travel(spans_s: Floats, times_s: Floats) -> Floats:
    """From 0 to 1, passing the thresholds at the spans' ends."""
    if not len(spans_s):
        return np.zeros(len(times_s))
    centres_s = spans_s - np.array([PEDAL_DOWN_TRAVEL - 0.5, 0.5 - PEDAL_UP_TRAVEL]) / _TRAVEL_PER_S
    edges_s = np.concatenate([[-np.inf], centres_s.ravel(), [np.inf]])
    passed = np.searchsorted(edges_s, times_s)
    from_edge_s = np.minimum(times_s - edges_s[passed - 1], edges_s[passed] - times_s)
    travel: Floats = 0.5 + np.where(passed % 2, -1, 1) * np.minimum(0.5, _TRAVEL_PER_S * from_edge_s)
    return travel
