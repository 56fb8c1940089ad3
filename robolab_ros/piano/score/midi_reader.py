"""A MIDI file's events as notes, pedal and tracks."""

from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import replace
from statistics import fmean

from robolab_ros.physics.midi_event import (
    ALL_NOTES_OFF,
    ALL_SOUND_OFF,
    CONTROL_CHANGE,
    NOTE_OFF,
    NOTE_ON,
    RESET_CONTROLLERS,
    SUSTAIN,
)
from robolab_ros.piano.score.formats import MAX_DURATION_S
from robolab_ros.piano.score.midi_events import (
    DRUM_CHANNEL,
    PROGRAM_CHANGE,
    TEMPO,
    TIME_SIGNATURE,
    FileEvent,
    MidiEvents,
    read_events,
)
from robolab_ros.piano.score.notes import Note, Score, Track
from robolab_ros.piano.score.tracks import check_choice, with_hands
from robolab_ros.piano.score.voices import SHORTEST_NOTE_S, merge_voices, spans_of
from robolab_ros.text import printable

_UNRELEASED_NOTE_S = 0.5


def read_midi(data: bytes, tracks: Collection[int], channels: Collection[int]) -> Score:
    """Raises InputError."""
    file = read_events(data)
    chosen = _chosen(file, tracks, channels)
    end_s = min(file.events[-1].time_s, MAX_DURATION_S) if file.events else 0.0
    by_track = _listed(file, chosen, "track")
    by_channel = _listed(file, chosen, "channel") if any(len(one.channels) > 1 for one in by_track) else ()
    # A type 0 file has one track, and can tell the hands apart only by channel.
    one_track = len(by_track) == 1 and by_channel
    hands = {track.number: track.hand for track in (by_channel if one_track else by_track)}
    notes = tuple(
        replace(note, hand=hands[note.channel if one_track else note.track])
        for note in _notes(chosen, end_s, file.warnings)
    )
    # There is one pedal, so the latest message of any channel says where it is.
    pedal = [
        (one.time_s, one.number == SUSTAIN and one.value >= 64)
        for one in chosen
        if one.kind == CONTROL_CHANGE and one.number in (SUSTAIN, RESET_CONTROLLERS)
    ]
    return Score(
        notes,
        spans_of(pedal, end_s),
        warnings=tuple(file.warnings),
        tracks=by_track,
        channels=by_channel,
        tempos=tuple((one.time_s, 60e6 / one.number) for one in file.events if one.kind == TEMPO),
        metres=tuple(
            (one.time_s, one.number, one.value) for one in file.events if one.kind == TIME_SIGNATURE
        ),
    )


def _chosen(file: MidiEvents, tracks: Collection[int], channels: Collection[int]) -> list[FileEvent]:
    strikes = [one for one in file.events if one.kind == NOTE_ON]
    check_choice("track", tracks, {one.track for one in strikes})
    check_choice("channel", channels, {one.channel for one in strikes})
    strikes = [one for one in strikes if not tracks or one.track in tracks]
    if not channels:
        channels = set(range(1, 17)) - {DRUM_CHANNEL}
        if drums := sum(one.channel == DRUM_CHANNEL for one in strikes):
            file.warnings.append(f"{drums} drum notes (channel {DRUM_CHANNEL}) were left out")
    if tracks:
        channels = {one.channel for one in strikes if one.channel in channels}
    # The pedal often has a track of its own, so controllers go by channel alone.
    return [
        one
        for one in file.events
        if one.channel in channels and (not tracks or one.track in tracks or one.kind == CONTROL_CHANGE)
    ]


def _listed(file: MidiEvents, chosen: list[FileEvent], by: str) -> tuple[Track, ...]:
    """Each "track", or each "channel", that has notes."""
    strikes: dict[int, list[FileEvent]] = defaultdict(list)
    programs: dict[int, int] = {}
    for event in file.events:
        if event.kind == NOTE_ON:
            strikes[getattr(event, by)].append(event)
        elif event.kind == PROGRAM_CHANGE:
            programs.setdefault(event.channel, event.number)
    playing = {getattr(event, by) for event in chosen if event.kind == NOTE_ON}
    tracks = []
    for number, struck in sorted(strikes.items()):
        pitches, channels = [one.number for one in struck], tuple(sorted({one.channel for one in struck}))
        drums = channels == (DRUM_CHANNEL,)
        name = printable(file.track_names.get(number, "").strip(" \0")) if by == "track" else ""
        program = None if drums else programs.get(channels[0])
        track = Track(number, name, len(pitches), min(pitches), max(pitches), channels, program, drums)
        tracks.append((replace(track, chosen=number in playing), fmean(pitches)))
    return with_hands(tracks)


def _notes(events: list[FileEvent], end_s: float, warnings: list[str]) -> tuple[Note, ...]:
    # For each channel and pitch, the places in `events` of all that is done to the key.
    lines: dict[tuple[int, int], list[int]] = defaultdict(list)
    struck: dict[int, set[int]] = defaultdict(set)
    for place, event in enumerate(events):
        if event.kind in (NOTE_ON, NOTE_OFF):
            lines[event.channel, event.number].append(place)
            struck[event.channel].add(event.number)
        elif event.kind == CONTROL_CHANGE and event.number in (ALL_SOUND_OFF, ALL_NOTES_OFF):
            for pitch in struck.pop(event.channel, ()):
                lines[event.channel, pitch].append(place)
    released_s: dict[int, float] = {}
    for line in lines.values():
        paired = _paired(events, line, one_release_ends_all=False)
        if len(paired) < sum(events[place].kind == NOTE_ON for place in line):
            # Too few releases: the file's writer meant, as a keyboard does, that one ends every strike.
            paired = _paired(events, line, one_release_ends_all=True)
        released_s |= paired
    voices = []
    for place, (time_s, track, kind, channel, pitch, velocity) in enumerate(events):
        if kind == NOTE_ON:
            shortest_s = SHORTEST_NOTE_S if place in released_s else _UNRELEASED_NOTE_S
            duration_s = max(released_s.get(place, end_s) - time_s, shortest_s)
            voices.append(Note(time_s, pitch, duration_s, velocity, track=track, channel=channel))
    if unreleased := len(voices) - len(released_s):
        warnings.append(f"notes never released, and so held to the end: {unreleased}")
    return merge_voices(voices)


def _paired(events: list[FileEvent], line: list[int], *, one_release_ends_all: bool) -> dict[int, float]:
    """When each strike of one key is released."""
    released_s: dict[int, float] = {}
    held: deque[int] = deque()
    for place in line:
        time_s = events[place].time_s
        if events[place].kind == NOTE_ON:
            held.append(place)
        elif held:
            released_s[held.popleft()] = time_s
            # A strike at this very time stays held: writers often put it before the last one's release.
            while one_release_ends_all and held and events[held[0]].time_s < time_s:
                released_s[held.popleft()] = time_s
    return released_s
