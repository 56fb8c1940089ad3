"""Says of each note how it will be played, and why if that is not as written."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.piano.planning import stroke
from robolab_ros.piano.planning.abilities import MOST_SHIFT_S, Abilities
from robolab_ros.piano.planning.demands import ANY, Demands
from robolab_ros.piano.planning.plan import Departure, PlannedNote
from robolab_ros.piano.planning.reach import HandReach
from robolab_ros.piano.planning.schedule import Schedule
from robolab_ros.piano.planning.search import DROPPED
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import pitch_name

_SHORTENED_S = 0.010
_MOVED_S = 0.001
_NEARBY = 40
_AS_ASKED: tuple[Departure, str] = ("", "")


def releases_s(demands: Demands, schedule: Schedule) -> Floats:
    return np.asarray(schedule.clear_s - stroke.ascent_s(demands.pitch) + stroke.LIFT_TO_SILENCE_S)


def planned_notes(
    score: Score,
    reach: HandReach,
    demands: Demands,
    schedule: Schedule,
    settled: Sequence[PlannedNote],
    touches_s: Floats,
) -> tuple[PlannedNote, ...]:
    instrument = reach.instrument
    players = [
        (hand.side, finger + 1, hand.tip_link(finger)) for hand in instrument.hands for finger in range(5)
    ]
    lost_s = demands.full_clear_s - schedule.clear_s
    astray = (demands.hand != ANY) & (schedule.digit // 5 != demands.hand)
    astray |= demands.pinned | ((demands.finger != ANY) & (schedule.digit % 5 != demands.finger))
    columns = (
        demands.score_index,
        schedule.digit,
        demands.onset_s + schedule.shift_s,
        releases_s(demands, schedule),
        lost_s,
        astray,
    )
    planned: dict[int, PlannedNote] = {}
    for place, (index, digit, onset_s, release_s, cut_s, may_depart) in enumerate(
        zip(*(c.tolist() for c in columns), strict=True)
    ):
        note = score.notes[index]
        departs, why = (
            _departure(note, place, demands, schedule, reach.abilities) if may_depart else _AS_ASKED
        )
        reasons = [why] if departs else []
        if digit == DROPPED:
            reasons.append(_why_dropped(place, demands, schedule))
            planned[index] = replace(_dropped(note, "; ".join(reasons)), departs=departs)
            continue
        if cut_s > _SHORTENED_S:
            reasons.append(f"released {1000 * cut_s:.0f} ms early: {_why_cut(place, demands, schedule)}")
            touch = np.searchsorted(touches_s[:, 1], release_s)
            if touch < len(touches_s) and touches_s[touch, 0] < release_s:
                reasons[-1] += (
                    f" (a touch of the pedal keeps {1000 * (touches_s[touch, 1] - release_s):.0f} ms)"
                )
        if abs(shift_s := onset_s - note.start_s) > _MOVED_S:
            when = "late" if shift_s > 0 else "early"
            reasons.append(
                f"struck {1000 * abs(shift_s):.0f} ms {when}: it cannot be reached with the notes beside it"
            )
        status: Literal["played", "shortened"] = "shortened" if cut_s > _SHORTENED_S else "played"
        hand, finger, link = players[digit]
        planned[index] = PlannedNote(
            note, hand, finger, link, onset_s, release_s, status, "; ".join(reasons), departs
        )
    outside = f"outside the keyboard, MIDI {instrument.lowest_pitch} to {instrument.highest_pitch}"
    given_up = {(one.note.start_s, one.note.pitch): one.reason for one in settled}
    return tuple(
        planned.get(index) or _dropped(note, given_up.get((note.start_s, note.pitch), outside))
        for index, note in enumerate(score.notes)
    )


def _dropped(note: Note, reason: str) -> PlannedNote:
    return PlannedNote(note, None, None, None, note.start_s, note.end_s, "dropped", reason)


def _why_cut(place: int, demands: Demands, schedule: Schedule) -> str:
    other = schedule.cut_by[place]
    pitch, digit, other_digit = demands.pitch[other], schedule.digit[place], schedule.digit[other]
    if pitch == demands.pitch[place]:
        cause = "the key is struck again"
    elif digit == other_digit:
        cause = f"the finger is needed for MIDI {pitch}"
    elif digit // 5 == other_digit // 5:
        cause = f"the hand moves to MIDI {pitch}"
    else:
        cause = f"the other hand needs the room for MIDI {pitch}"
    return (
        f"{cause} (the pedal holds it)" if schedule.clear_s[place] >= demands.heard_clear_s[place] else cause
    )


def _why_dropped(place: int, demands: Demands, schedule: Schedule) -> str:
    around = slice(max(0, place - _NEARBY), place + _NEARBY)
    near = (schedule.digit[around] != DROPPED) & (
        np.abs(demands.onset_s[around] - demands.onset_s[place]) < 0.1
    )
    pitches = sorted(set(demands.pitch[around][near].tolist()))
    if demands.pitch[place] in pitches:
        return "the key is struck again sooner than it can return"
    busy = f", while the hands play MIDI {', '.join(map(str, pitches))}" if pitches else ""
    return f"no finger can reach it within {1000 * MOST_SHIFT_S:.0f} ms of its time{busy}"


def _departure(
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
