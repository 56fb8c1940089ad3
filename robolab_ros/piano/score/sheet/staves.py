"""A score's staves as tracks, each with its hand."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from robolab_ros.piano.score.notes import Hand, Track
from robolab_ros.piano.score.sheet.document import Element, number
from robolab_ros.piano.score.sheet.layout import ScorePart
from robolab_ros.piano.score.tracks import is_keyboard, with_hands
from robolab_ros.text import printable

Staff = tuple[str, int]
"""A part's id, and the staff's number in it."""

_KEYBOARD_NAME = re.compile(r"pian|pno|[ck]lav|keyb|cembal|harpsi|organ|orgel", re.I)
_SOME_OTHER_PROGRAM = 52
_CLEF_HANDS: dict[str, Hand] = {"G": "right", "F": "left"}


def tracks_of(root: Element, parts: Sequence[ScorePart], chosen: Sequence[int]) -> dict[Staff, Track]:
    """Each staff that has notes, numbered from the top of the score."""
    listed = {entry.get("id", ""): entry for entry in root.iterfind("part-list/score-part")}
    staves: list[Staff] = []
    tracks: list[tuple[Track, float]] = []
    own_hands: list[Hand | None] = []
    for part in parts:
        pitches: dict[Staff, list[int]] = defaultdict(list)
        for note in (note for bar in part.bars for note in bar.notes):
            pitches[part.id, note.staff].append(note.pitch)
        entry = listed.get(part.id, root.makeelement("score-part"))
        name = printable(" ".join((entry.findtext("part-name") or "").split()))[:120]
        count = max([1, *(staff for _, staff in pitches), *(_staves(bar.element) for bar in part.bars)])
        program = _program(entry, name, like_a_piano=count > 1 or len(parts) <= 2)
        channel = round(number(entry.findtext("midi-instrument/midi-channel"), 1))
        for staff, own in sorted(pitches.items()):
            place = len(tracks) + 1
            label = f"{name}, staff {staff[1]}".removeprefix(", ") if count > 1 else name
            track = Track(place, label, len(own), min(own), max(own), (channel,), program)
            staves.append(staff)
            tracks.append((replace(track, chosen=not chosen or place in chosen), fmean(own)))
            lone = _clef_hand(part) if len(parts) == 1 else None
            own_hands.append(_grand_staff_hand(staff[1], count) if count > 1 else lone)
    # Two parts of one staff each may be a piano too, as a MIDI file's two tracks are.
    guessed = [track for track, _ in tracks] if any(own_hands) else with_hands(tracks)
    return {
        staff: replace(track, hand=track.hand or (hand if is_fingered(track) else None))
        for staff, track, hand in zip(staves, guessed, own_hands, strict=True)
    }


def is_fingered(track: Track) -> bool:
    """A violin's or a guitar's digits mean other fingers."""
    return is_keyboard(track) or bool(_KEYBOARD_NAME.search(track.name))


def _staves(bar: Element) -> int:
    return round(number(bar.findtext("attributes/staves"), 1))


def _program(entry: Element, name: str, like_a_piano: bool) -> int | None:
    if program := round(number(entry.findtext("midi-instrument/midi-program"))):
        return min(max(program - 1, 0), 127)
    return None if like_a_piano or _KEYBOARD_NAME.search(name) else _SOME_OTHER_PROGRAM


def _grand_staff_hand(staff: int, count: int) -> Hand | None:
    return "right" if staff == 1 else "left" if staff == count else None


def _clef_hand(part: ScorePart) -> Hand | None:
    clefs = (sign for bar in part.bars for sign in bar.element.iterfind("attributes/clef/sign"))
    signs = {(sign.text or "").strip() for sign in clefs}
    return _CLEF_HANDS.get(signs.pop()) if len(signs) == 1 else None
