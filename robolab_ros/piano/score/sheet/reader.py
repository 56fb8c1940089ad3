"""A MusicXML score as the notes that a pianist would play from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from robolab_ros.errors import InputError
from robolab_ros.piano.score.midi_cleanup import MAX_EVENTS, MAX_NOTES
from robolab_ros.piano.score.notes import Note, Score, Track
from robolab_ros.piano.score.sheet.digits import Fingering, chord_fingers, remarked
from robolab_ros.piano.score.sheet.document import Element, number, open_sheet
from robolab_ros.piano.score.sheet.layout import Item, ScorePart, lay_out
from robolab_ros.piano.score.sheet.marks import (
    FORTE_VELOCITY,
    Clock,
    Loudness,
    Mark,
    pedal_changes,
    tempos_of,
)
from robolab_ros.piano.score.sheet.order import playing_order
from robolab_ros.piano.score.sheet.staves import Staff, is_fingered, staff_of, tracks_of
from robolab_ros.piano.score.tracks import check_choice
from robolab_ros.piano.score.voices import SHORTEST_NOTE_S, merge_voices, spans_of

_GRACE_S = (0.04, 0.07)
_ROLL_S = 0.03
_HELD_SHARE = {"staccatissimo": 0.33, "staccato": 0.5, "detached-legato": 0.75}
_ORNAMENTS = ("trill-mark", "mordent", "inverted-mordent", "turn", "inverted-turn", "tremolo")
# A tie may cross a rest that only the layout needed, but not a whole passage.
_TIE_REACH = 1.0


@dataclass
class _Strike:
    """One written note, on one pass. Places are in quarter notes since the music began."""

    element: Element
    pitch: int
    place: float
    end: float
    track: Track
    fingering: Fingering
    velocity: int
    attack: float
    release: float
    graces_to_go: int = 0
    """For a grace note: how many of them, from this one on, come before the main note."""


def read_sheet(data: bytes, tracks: Collection[int], channels: Collection[int]) -> Score:
    """Raises InputError."""
    root = open_sheet(data)
    parts = lay_out(root)
    staves = _chosen(root, parts, tracks, channels)
    order = playing_order(parts)
    _check_size(parts, order)
    lengths = _bar_lengths(parts)
    starts = list(accumulate((lengths[bar] for bar in order), initial=0.0))
    bars = list(zip(order, starts, strict=False))
    marks = {part.id: _marks(part, bars) for part in parts}
    clock = Clock(tempos := _tempos(parts, bars, lengths))
    index = {element: place for place, element in enumerate(root.iter("note"))}
    playing = [part for part in parts if any(id == part.id and one.chosen for (id, _), one in staves.items())]
    notes: list[Note] = []
    for part in playing:
        strikes = _tied(_strikes(part, bars, staves, Loudness(marks[part.id])))
        notes += _notes(list(strikes), clock, index)
    pedal = sorted((one for part in playing for one in pedal_changes(marks[part.id])), key=lambda one: one[0])
    pedal_s = spans_of([(round(clock.time_s(at), 9), down) for at, down in pedal], clock.time_s(starts[-1]))
    playable = [note for note in notes if 0 <= note.pitch < 128]
    counts = {
        "drum notes were left out": sum(part.drum_notes for part in parts),
        "notes past MIDI's range were left out": len(notes) - len(playable),
        "trills, turns, mordents and tremolos are played as plain notes": sum(
            1 for part in playing for bar in part.bars for _ in bar.iter(*_ORNAMENTS)
        ),
    }
    warnings = tuple(f"{count} {what}" for what, count in counts.items() if count)
    return Score(
        merge_voices(playable),
        pedal_s,
        warnings=warnings,
        tracks=tuple(staves.values()),
        tempos=tuple((clock.time_s(at), tempo) for at, tempo in sorted(tempos.items())),
        metres=tuple((clock.time_s(start), *_metre(lengths[bar])) for bar, start in bars),
    )


def _metre(quarters: float) -> tuple[int, int]:
    unit = next(
        (unit for unit in (4, 8, 16) if abs(quarters * unit / 4 - round(quarters * unit / 4)) < 1e-6), 32
    )
    return max(1, round(quarters * unit / 4)), unit


def _chosen(
    root: Element, parts: list[ScorePart], tracks: Collection[int], channels: Collection[int]
) -> dict[Staff, Track]:
    staves = tracks_of(root, parts, list(tracks))
    check_choice("track", tracks, {track.number for track in staves.values()})
    check_choice("channel", channels, {track.channels[0] for track in staves.values()})
    return {
        staff: replace(track, chosen=track.chosen and (not channels or track.channels[0] in channels))
        for staff, track in staves.items()
    }


def _check_size(parts: list[ScorePart], order: list[int]) -> None:
    times, notes, items = Counter(order), 0, 0
    for part in parts:
        for place, bar in enumerate(part.items):
            notes += times[place] * sum(item.pitch is not None for item in bar)
            items += times[place] * (len(bar) + 1)
    if notes > MAX_NOTES or items > MAX_EVENTS:
        most = f"{MAX_NOTES:,} notes" if notes > MAX_NOTES else f"{MAX_EVENTS:,} events"
        raise InputError(f"the file is too large: with its repeats it has more than {most}")


def _bar_lengths(parts: list[ScorePart]) -> dict[int, float]:
    """What the fullest part puts in each bar, as in a pickup or a cadenza. An empty bar is a full one."""
    lengths: dict[int, float] = defaultdict(float)
    for part in parts:
        for place, length in enumerate(part.lengths):
            lengths[place] = max(lengths[place], length)
    metre = 4.0
    for place, bar in enumerate(parts[0].bars if parts else ()):
        if (time := bar.find("attributes/time[beats]")) is not None:
            beats = sum(map(number, (time.findtext("beats") or "").split("+")))
            metre = 4 * beats / max(1, number(time.findtext("beat-type"), 4))
        lengths[place] = lengths[place] or metre * (bar.find("note") is None)
    return lengths


def _marks(part: ScorePart, bars: Sequence[tuple[int, float]]) -> list[Mark]:
    marks = [
        (max(0.0, start + item.start + _offset(item)), item.element)
        for bar, start in bars
        for item in (part.items[bar] if bar < len(part.items) else ())
        if item.pitch is None
    ]
    return sorted(marks, key=lambda mark: mark[0])


def _offset(mark: Item) -> float:
    """A hairpin's offset is where it is drawn to, and so counts. Another counts if the file says so."""
    heard = "offset" if mark.element.find("*/wedge") is not None or mark.element.tag == "sound" else None
    text = mark.element.findtext("sound/offset") or mark.element.findtext(heard or "offset[@sound='yes']")
    return number(text) * mark.quarters_per_division


def _tempos(
    parts: list[ScorePart], bars: Sequence[tuple[int, float]], lengths: dict[int, float]
) -> dict[float, float]:
    """A bar has the tempo that it has on the page, also when a jump leads to it."""
    count = max(lengths, default=-1) + 1
    printed = list(enumerate(accumulate((lengths[bar] for bar in range(count)), initial=0.0)))
    written = tempos_of(
        sorted((one for part in parts for one in _marks(part, printed)), key=lambda one: one[0])
    )
    changes, current = sorted(written.items(), reverse=True), 120.0
    of_bar: list[dict[float, float]] = []
    for bar, start in printed[:-1]:
        of_bar.append({0.0: current})
        while changes and changes[-1][0] < start + lengths[bar] - 1e-9:
            place, current = changes.pop()
            of_bar[-1][max(0.0, round(place - start, 9))] = current
    return {start + at: tempo for bar, start in bars for at, tempo in of_bar[bar].items()}


def _strikes(
    part: ScorePart, bars: Sequence[tuple[int, float]], staves: dict[Staff, Track], loudness: Loudness
) -> list[_Strike]:
    strikes: list[_Strike] = []
    for bar, start in bars:
        graces: list[list[_Strike]] = []
        for chord in _chords(part.items[bar] if bar < len(part.items) else []):
            own = [
                strike
                for staff, items in groupby(chord, lambda item: staff_of(part, item))
                if staves[staff].chosen
                for strike in _chord_strikes(list(items), start, staves[staff], loudness)
            ]
            graces = [*graces, own] if chord[0].element.find("grace") is not None else []
            for to_go, earlier in enumerate(reversed(graces[-100:]), start=1):
                for strike in earlier:
                    strike.graces_to_go = to_go
            strikes += own
    return strikes


def _chords(items: list[Item]) -> list[list[Item]]:
    chords: list[list[Item]] = []
    for item in items:
        if item.pitch is not None:
            if not chords or item.element.find("chord") is None:
                chords.append([])
            chords[-1].append(item)
    return chords


def _chord_strikes(items: list[Item], start: float, track: Track, loudness: Loudness) -> Iterator[_Strike]:
    fingers = chord_fingers([(item.element, item.pitch or 0) for item in items], track.hand)
    # An articulation is written on one note of its chord.
    signs = {sign.tag for item in items for sign in item.element.iterfind("notations/articulations/*")}
    share = min((_HELD_SHARE[str(sign)] for sign in signs if sign in _HELD_SHARE), default=1.0)
    for item, finger in zip(items, fingers, strict=True):
        element, place = item.element, start + item.start
        velocity = loudness.velocity(place, accented=bool(signs & {"accent", "strong-accent"}))
        if (percent := number(element.get("dynamics"), -1)) >= 0:
            velocity = min(round(percent * FORTE_VELOCITY / 100), 127)
        attack, release = (
            number(element.get(end)) * item.quarters_per_division for end in ("attack", "release")
        )
        for_piano = is_fingered(track) or element.find("notations/technical/other-technical") is not None
        fingering = Fingering(track.hand, finger if for_piano else None)
        release = release or (share - 1) * item.length
        if velocity:
            pitch = item.pitch or 0
            yield _Strike(
                element, pitch, place, place + item.length, track, fingering, velocity, attack, release
            )


def _tied(strikes: list[_Strike]) -> Iterator[_Strike]:
    """Joined here and not by partitura, because a tie may lead into either ending of a repeat."""
    open_ties: dict[int, list[_Strike]] = defaultdict(list)
    for strike in sorted(strikes, key=lambda strike: (round(strike.place, 6), -strike.graces_to_go)):
        kinds = {tie.get("type") for tie in strike.element.iter("tie", "tied")}
        waiting = open_ties[strike.pitch]
        waiting[:] = [one for one in waiting if one.end > strike.place - _TIE_REACH]
        # Editors often leave out the stop where a tie crosses voices, or enters a second ending.
        reach = _TIE_REACH if kinds & {"stop", "continue"} else 1e-6
        near = [one for one in waiting if -1e-6 < strike.place - one.end < reach]
        held = min(
            near, key=lambda one: (abs(strike.place - one.end), one.track != strike.track), default=None
        )
        if held:
            waiting.remove(held)
            held.end, held.release = strike.end, strike.release
        else:
            yield (held := strike)
        if kinds & {"start", "continue"}:
            waiting.append(held)


def _voice(strike: _Strike) -> str:
    return strike.element.findtext("voice") or ""


def _notes(strikes: list[_Strike], clock: Clock, index: dict[Element, int]) -> Iterator[Note]:
    starts_s = _starts_s(strikes, clock)
    times: Counter[Element] = Counter()
    for strike, (start_s, grace_s) in zip(strikes, starts_s, strict=True):
        times[strike.element] += 1
        hand, finger = remarked(strike.element, times[strike.element], strike.fingering)
        end_s = clock.time_s(strike.end + strike.release) if strike.end > strike.place else start_s + grace_s
        duration_s = max(round(end_s, 9) - round(start_s, 9), SHORTEST_NOTE_S)
        note = Note(round(start_s, 9), strike.pitch, duration_s, strike.velocity, hand, finger)
        yield replace(note, track=strike.track.number, written=index[strike.element])


def _starts_s(strikes: list[_Strike], clock: Clock) -> list[tuple[float, float]]:
    """When each is struck, and how long it lasts if it is a grace note.

    Grace notes come just before their beat, and a rolled chord begins on it.
    """
    starts_s: list[tuple[float, float]] = []
    last_s: dict[str, float] = {}
    for _, group in groupby(strikes, lambda strike: round(strike.place, 6)):
        together = list(group)
        beat_s = clock.time_s(together[0].place)
        rolls = {one.pitch: sign for one in together for sign in one.element.iterfind("notations/arpeggiate")}
        rolled = sorted(rolls, reverse=any(sign.get("direction") == "down" for sign in rolls.values()))
        graces: dict[str, int] = defaultdict(int)
        for strike in together:
            graces[_voice(strike)] = max(graces[_voice(strike)], strike.graces_to_go)
        for strike in together:
            count, room_s = graces[_voice(strike)], beat_s - last_s.get(_voice(strike), -1.0)
            grace_s = min(max(room_s / (count + 1), _GRACE_S[0]), _GRACE_S[1])
            # Nothing can come before the music's start, so there the main note waits.
            start_s = max(clock.time_s(strike.place + strike.attack), count * grace_s)
            if strike.pitch in rolled and not strike.graces_to_go and not strike.attack:
                held_s = clock.time_s(strike.end) - beat_s
                start_s += rolled.index(strike.pitch) * min(_ROLL_S, held_s / 2 / len(rolled))
            starts_s.append((start_s - strike.graces_to_go * grace_s, grace_s))
        last_s |= dict.fromkeys(graces, beat_s)
    return starts_s
