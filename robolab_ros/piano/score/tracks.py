"""A file's tracks: which are a pianist's two hands, and which might better be left out."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from robolab_ros.errors import InputError
from robolab_ros.piano.score.notes import Hand, Note, Score, Track

_KEYBOARD_PROGRAMS = range(8)
"""General MIDI's pianos, harpsichord and clavinet."""
_MANY_DROPPED, _MANY_DROPPED_SHARE = 5, 0.02
_HAND_NAMES: dict[Hand, re.Pattern[str]] = {
    "left": re.compile(r"(?<![a-z])(left|l\.? ?h|linke?s?|gauche|sinistra|izquierda)(?![a-z])", re.I),
    "right": re.compile(r"(?<![a-z])(right|r\.? ?h|recht[es]|droite|destra|derecha)(?![a-z])", re.I),
}


def is_keyboard(track: Track) -> bool:
    return not track.drums and (track.program or 0) in _KEYBOARD_PROGRAMS


def with_hands(tracks: Sequence[tuple[Track, float]]) -> tuple[Track, ...]:
    """The tracks, given with their mean pitches, each with its hand if the file shows one.

    Keyboard tracks show it by their names, or by being the only two of the file or of the choice.
    """
    hands = {track.number: _named_hand(track) for track, _ in tracks}
    pitched = [entry for entry in tracks if not entry[0].drums]
    pair = pitched if len(pitched) == 2 else [entry for entry in pitched if entry[0].chosen]
    if len(pair) == 2 and all(is_keyboard(track) for track, _ in pair):
        lower, upper = (track.number for track, _ in sorted(pair, key=lambda entry: entry[1]))
        if not (hands[lower] and hands[upper]):
            if hands[lower] == "right" or hands[upper] == "left":
                lower, upper = upper, lower
            hands[lower], hands[upper] = "left", "right"
    return tuple(replace(track, hand=hands[track.number]) for track, _ in tracks)


def _named_hand(track: Track) -> Hand | None:
    named = [hand for hand, pattern in _HAND_NAMES.items() if pattern.search(track.name)]
    return named[0] if len(named) == 1 and is_keyboard(track) else None


def check_choice(what: str, chosen: Collection[int], with_notes: set[int]) -> None:
    if silent := sorted(set(chosen) - with_notes):
        others = ", ".join(map(str, sorted(with_notes))) or "none"
        raise InputError(f"{what} {silent[0]} has no notes; the {what}s with notes are: {others}")


def advice_on_tracks(score: Score, dropped: Sequence[Note]) -> list[str]:
    """A warning if many notes were dropped from more parts than a pianist's own."""
    what, listed = ("channel", score.channels) if score.channels else ("track", score.tracks)
    chosen = {track.number: track for track in listed if track.chosen}
    many = len(dropped) >= max(_MANY_DROPPED, _MANY_DROPPED_SHARE * len(score.notes))
    if not many or len(chosen) < 2 or (len(chosen) == 2 and all(track.hand for track in chosen.values())):
        return []
    counts = Counter(note.channel if score.channels else note.track for note in dropped)
    worst = [chosen[number] for number, _ in counts.most_common(min(2, len(chosen) - 1)) if number in chosen]
    names = " and ".join(f"{what} {one.number} ({one.label})" for one in worst)
    return [
        f"{len(dropped)} of {len(score.notes)} notes were dropped, most of all from {names}. Choose fewer "
        f"{what}s, on the page or with --{what}s; `robolab score` lists them"
    ]
