"""Says why a note does not get the hand or the finger that was asked for."""

from typing import Literal

import numpy as np

from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.demands import ANY, Demands
from robolab_ros.piano.planning.schedule import Schedule
from robolab_ros.piano.planning.search import DROPPED
from robolab_ros.piano.score.notes import Note
from robolab_ros.piano.score.transforms import pitch_name

Departure = Literal["", "hand", "finger", "pin"]

_NEARBY = 40


def departure(
    note: Note, place: int, demands: Demands, schedule: Schedule, abilities: Abilities
) -> tuple[Departure, str]:
    """What was not kept, and why, for the note at this place among the demands."""
    digit, hand, finger = int(schedule.digit[place]), int(demands.hand[place]), int(demands.finger[place])
    if note.pinned and note.hand not in abilities.sides:
        return "pin", f"its pin is not kept: this piano has no {note.hand} hand"
    wanted = [d for d in range(abilities.digits) if hand in (ANY, d // 5) and finger in (ANY, d % 5)]
    if digit in wanted or (digit == DROPPED and not note.pinned):
        return "", ""
    # Of the fingers that would have done, the one that came nearest.
    _, why = min(_obstacle(place, one, demands, schedule, abilities) for one in wanted)
    if note.pinned:
        return "pin", f"its pin is not kept: {why}"
    if hand not in (ANY, digit // 5):
        return "hand", f"written for the {abilities.sides[hand]} hand, but {why}"
    return "finger", f"written for finger {finger + 1}, but {why}"


def _obstacle(
    place: int, digit: int, demands: Demands, schedule: Schedule, abilities: Abilities
) -> tuple[float, str]:
    """How many seconds are lacking for this digit to play the note, and what is in its way."""
    touch = int(demands.pitch[place] - abilities.pitches[0]) * abilities.digits + digit
    side = abilities.sides[digit // 5]
    if not abilities.possible[touch]:
        return np.inf, f"the {side} hand cannot reach that key"
    others = np.arange(max(0, place - _NEARBY), min(len(demands.pitch), place + _NEARBY))
    others = others[(others != place) & (schedule.digit[others] != DROPPED)]
    # Two notes that have both given way are in each other's way as they were asked for.
    hands, fingers = (
        np.where(asked == ANY, played, asked)
        for asked, played in zip(
            (demands.hand[others], demands.finger[others]), np.divmod(schedule.digit[others], 5), strict=True
        )
    )
    digits = 5 * hands + fingers
    gaps_s = abilities.gap_s[touch, schedule.touch[others] - schedule.digit[others] + digits]
    arrive_s = demands.arrive_s[others] + schedule.shift_s[others]
    later = demands.onset_s[others] > demands.onset_s[place]
    lacking_s = gaps_s + np.where(
        later, demands.heard_clear_s[place] - arrive_s, schedule.clear_s[others] - demands.arrive_s[place]
    )
    if not len(others) or lacking_s.max() == -np.inf:
        return 0.0, "the notes around it would be cut short"
    other = others[lacking_s.argmax()]
    blocker, key = int(digits[lacking_s.argmax()]), pitch_name(int(demands.pitch[other]))
    apart_s = demands.onset_s[other] - demands.onset_s[place]
    when = "at that time" if abs(apart_s) < 0.005 else f"{1000 * abs(apart_s):.0f} ms "
    when += "" if abs(apart_s) < 0.005 else "later" if apart_s > 0 else "before"
    if blocker // 5 != digit // 5:
        why = f"the {abilities.sides[blocker // 5]} hand is in the way, on {key} {when}"
    elif demands.finger[place] == ANY:
        why = f"it cannot also reach {key} {when}"
    elif blocker == digit:
        why = f"that finger is needed for {key} {when}"
    else:
        why = f"finger {digit % 5 + 1} cannot reach it with finger {blocker % 5 + 1} on {key} {when}"
    return float(lacking_s.max()), why
