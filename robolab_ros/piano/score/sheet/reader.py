"""A MusicXML score as the notes that a pianist would play from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from robolab_ros.piano.score.notes import Note, Score, Track
from robolab_ros.piano.score.sheet.digits import Fingering, chord_fingers, remarked
from robolab_ros.piano.score.sheet.document import Element, number, open_sheet
from robolab_ros.piano.score.sheet.layout import ScorePart, WrittenNote, counts_on, lay_out, numbers_in
from robolab_ros.piano.score.sheet.marks import (
    DEFAULT_TEMPO,
    FORTE_VELOCITY,
    Clock,
    Loudness,
    pedalling_of,
    tempos_of,
)
from robolab_ros.piano.score.sheet.staves import Staff, is_fingered, tracks_of
from robolab_ros.piano.score.sheet.timeline import Beat, PlayedBar, Timeline
from robolab_ros.piano.score.tracks import check_choice
from robolab_ros.piano.score.voices import SHORTEST_NOTE_S, merge_voices, spans_of

_GRACE_S = (0.04, 0.07)
_MOST_GRACES = 100
_MOST_VOICES = 16
_ROLL_S = 0.03
_HELD_SHARE = {"staccatissimo": 0.33, "staccato": 0.5, "detached-legato": 0.75}
_ORNAMENTS = ("trill-mark", "mordent", "inverted-mordent", "turn", "inverted-turn", "tremolo")
# A tie may cross a rest that only the layout needed, but not a whole passage.
_TIE_REACH = 1.0


@dataclass
class _Strike:
    """One written note, on one pass. Places are in quarter notes since the music began."""

    written: WrittenNote
    times: set[int]
    """Which time through its bar this is."""
    place: float
    end: float
    track: Track
    fingering: Fingering
    velocity: int
    attack: float
    release: float
    held_share: float
    graces_to_go: int = 0
    """For a grace note: how many of them, from this one on, come before the main note."""


def read_sheet(data: bytes, tracks: Collection[int], channels: Collection[int]) -> Score:
    """Raises InputError."""
    root = open_sheet(data)
    parts = lay_out(root)
    staves = _chosen(root, parts, tracks, channels)
    timeline = Timeline(parts)
    clock = Clock(tempos := timeline.in_force(tempos_of(timeline.on_page(parts)), DEFAULT_TEMPO))
    index = {element: place for place, element in enumerate(root.iter("note"))}
    playing = [part for part in parts if any(id == part.id and one.chosen for (id, _), one in staves.items())]
    notes: list[Note] = []
    for part in playing:
        notes += _notes(list(_tied(_strikes(part, timeline, staves))), clock, index)
    playable = [note for note in notes if 0 <= note.pitch < 128]
    counts = {
        "drum notes were left out": len(root.findall(".//note/unpitched")),
        "notes past MIDI's range were left out": len(notes) - len(playable),
        "trills, turns, mordents and tremolos are played as plain notes": sum(
            1 for part in playing for bar in part.bars for _ in bar.element.iter(*_ORNAMENTS)
        ),
    }
    warnings = tuple(f"{count} {what}" for what, count in counts.items() if count)
    return Score(
        merge_voices(playable),
        _pedal_spans_s(timeline, playing, clock),
        warnings=warnings,
        tracks=tuple(staves.values()),
        tempos=tuple((clock.time_s(at), tempo) for at, tempo in sorted(tempos.items())),
        metres=tuple((clock.time_s(bar.start), *_metre(bar.length)) for bar in timeline.bars),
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


def _pedal_spans_s(
    timeline: Timeline, parts: list[ScorePart], clock: Clock
) -> tuple[tuple[float, float], ...]:
    beat, changes = timeline.beat_of(parts), []
    for place, down in sorted(timeline.in_force(pedalling_of(timeline.on_page(parts)), False).items()):
        time_s = round(clock.time_s(beat.swung(place)), 9)
        changes += [(time_s, False), (time_s, down)]
    return spans_of(changes, clock.time_s(timeline.end))


def _strikes(part: ScorePart, timeline: Timeline, staves: dict[Staff, Track]) -> list[_Strike]:
    loudness, beat = Loudness(timeline.as_played(part)), timeline.beat_of([part])
    strikes: list[_Strike] = []
    for bar in timeline.bars_of(part):
        graces: list[list[_Strike]] = []
        of_bar: list[_Strike] = []
        for chord in _chords(part.bars[bar.number].notes):
            own = [
                strike
                for staff, notes in groupby(chord, lambda note: (part.id, note.staff))
                if staves[staff].chosen
                for strike in _chord_strikes(list(notes), bar, staves[staff], loudness)
            ]
            graces = [*graces[-_MOST_GRACES:], own] if chord[0].element.find("grace") is not None else []
            for to_go, earlier in enumerate(reversed(graces), start=1):
                for strike in earlier:
                    strike.graces_to_go = to_go
            of_bar += own
        if beat.is_swung:
            _swing(of_bar, beat)
        strikes += of_bar
    return strikes


def _swing(strikes: list[_Strike], beat: Beat) -> None:
    """A voice plays evenly in a beat that it divides further, as into triplets."""
    even = {(_voice(one), beat.divided(at)) for one in strikes for at in (one.place, one.end)}
    for strike in strikes:
        strike.place, strike.end = (
            at if (_voice(strike), beat.pair(at)) in even else beat.swung(at)
            for at in (strike.place, strike.end)
        )


def _chords(notes: list[WrittenNote]) -> list[list[WrittenNote]]:
    chords: list[list[WrittenNote]] = []
    for note in notes:
        if not chords or note.element.find("chord") is None or note.start != chords[-1][0].start:
            chords.append([])
        chords[-1].append(note)
    return chords


def _chord_strikes(
    notes: list[WrittenNote], bar: PlayedBar, track: Track, loudness: Loudness
) -> Iterator[_Strike]:
    fingers = chord_fingers([(note.element, note.pitch) for note in notes], track.hand)
    # An articulation is written on one note of its chord.
    signs = {sign.tag for note in notes for sign in note.element.iterfind("notations/articulations/*")}
    share = min((_HELD_SHARE[str(sign)] for sign in signs if sign in _HELD_SHARE), default=1.0)
    for note, finger in zip(notes, fingers, strict=True):
        element, place = note.element, bar.start + note.start
        velocity = loudness.velocity(place, accented=bool(signs & {"accent", "strong-accent"}))
        if (percent := number(element.get("dynamics"), -1)) >= 0:
            velocity = min(round(percent * FORTE_VELOCITY / 100), 127)
        attack, release = (
            number(element.get(end)) * note.quarters_per_division for end in ("attack", "release")
        )
        for_piano = is_fingered(track) or element.find("notations/technical/other-technical") is not None
        fingering = Fingering(track.hand, finger if for_piano else None)
        if velocity and _is_played(element, bar.times):
            end = place + note.length
            yield _Strike(note, bar.times, place, end, track, fingering, velocity, attack, release, share)


def _is_played(element: Element, times: set[int]) -> bool:
    return "time-only" not in element.attrib or counts_on(numbers_in(element.get("time-only")), times)


def _tied(strikes: list[_Strike]) -> Iterator[_Strike]:
    """Ties are joined as they are played, because one may lead into either ending of a repeat."""
    open_ties: dict[int, list[_Strike]] = defaultdict(list)
    for strike in sorted(strikes, key=lambda strike: (round(strike.place, 6), -strike.graces_to_go)):
        ties = list(strike.written.element.iter("tie", "tied"))
        kinds = {tie.get("type") for tie in ties}
        not_now = {tie.get("type") for tie in ties if not _is_played(tie, strike.times)}
        waiting = open_ties[strike.written.pitch]
        waiting[:] = [one for one in waiting[-_MOST_VOICES:] if one.end > strike.place - _TIE_REACH]
        # Editors often leave out the stop where a tie crosses voices, or enters a second ending.
        reach = _TIE_REACH if kinds & {"stop", "continue"} else 1e-6
        near = [one for one in waiting if -1e-6 < strike.place - one.end < reach]
        held = min(
            near, key=lambda one: (abs(strike.place - one.end), one.track != strike.track), default=None
        )
        strike.release = strike.release or (strike.held_share - 1) * (strike.end - strike.place)
        if held and "stop" not in not_now:
            waiting.remove(held)
            held.end, held.release = strike.end, strike.release
        else:
            yield (held := strike)
        if (kinds - not_now) & {"start", "continue"}:
            waiting.append(held)


def _voice(strike: _Strike) -> str:
    return strike.written.element.findtext("voice") or ""


def _notes(strikes: list[_Strike], clock: Clock, index: dict[Element, int]) -> Iterator[Note]:
    starts_s = _starts_s(strikes, clock)
    times: Counter[Element] = Counter()
    for strike, (start_s, grace_s) in zip(strikes, starts_s, strict=True):
        element, pitch = strike.written.element, strike.written.pitch
        times[element] += 1
        hand, finger = remarked(element, times[element], strike.fingering)
        end_s = clock.time_s(strike.end + strike.release) if strike.end > strike.place else start_s + grace_s
        duration_s = max(round(end_s, 9) - round(start_s, 9), SHORTEST_NOTE_S)
        sound = round(start_s, 9), pitch, duration_s, strike.velocity
        yield (note := Note(*sound, hand, finger, track=strike.track.number, written=index[element]))
        if strike.written.doubling:
            yield replace(note, pitch=pitch + strike.written.doubling, finger=None, written=None)


def _starts_s(strikes: list[_Strike], clock: Clock) -> list[tuple[float, float]]:
    """When each is struck, and how long it lasts if it is a grace note.

    Grace notes come just before their beat, and a rolled chord begins on it.
    """
    starts_s: list[tuple[float, float]] = []
    last_s: dict[str, float] = {}
    for _, group in groupby(strikes, lambda strike: round(strike.place, 6)):
        together = list(group)
        beat_s = clock.time_s(together[0].place)
        rolls = {
            one.written.pitch: sign
            for one in together
            for sign in one.written.element.iterfind("notations/arpeggiate")
        }
        rolled = sorted(rolls, reverse=any(sign.get("direction") == "down" for sign in rolls.values()))
        graces: dict[str, int] = defaultdict(int)
        for strike in together:
            graces[_voice(strike)] = max(graces[_voice(strike)], strike.graces_to_go)
        for strike in together:
            count, room_s = graces[_voice(strike)], beat_s - last_s.get(_voice(strike), -1.0)
            grace_s = min(max(room_s / (count + 1), _GRACE_S[0]), _GRACE_S[1])
            # Nothing can come before the music's start, so there the main note waits.
            start_s = max(clock.time_s(strike.place + strike.attack), count * grace_s)
            if strike.written.pitch in rolled and not strike.graces_to_go and not strike.attack:
                held_s = clock.time_s(strike.end) - beat_s
                start_s += rolled.index(strike.written.pitch) * min(_ROLL_S, held_s / 2 / len(rolled))
            starts_s.append((start_s - strike.graces_to_go * grace_s, grace_s))
        last_s |= dict.fromkeys(graces, beat_s)
    return starts_s
