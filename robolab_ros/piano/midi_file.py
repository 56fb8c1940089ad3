"""A score to play, from a MIDI or MusicXML file; and what the keys did, as a MIDI file."""

import io
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import mido

from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.outputs import replacing
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.score.formats import MAX_SHEET_BYTES, is_sheet
from robolab_ros.piano.score.midi_cleanup import MAX_FILE_BYTES, clean
from robolab_ros.piano.score.notes import Score, Track
from robolab_ros.piano.score.tracks import check_choice, with_hands
from robolab_ros.piano.score.voices import TimedMessage, notes_of, pedal_spans_of
from robolab_ros.text import printable

MAX_DURATION_S = 4 * 3600.0
DRUM_CHANNEL = 10
"""Tracks and channels count from 1, as sequencers show them."""

_DEFAULT_TEMPO_US = 500_000
_WRITTEN_TICKS_PER_BEAT = 5000  # 0.1 ms at the default tempo


def read_score(
    path: str | os.PathLike[str], *, tracks: Collection[int] = (), channels: Collection[int] = ()
) -> Score:
    """The notes of a MIDI or MusicXML file: all but the drums, or only the chosen tracks and channels."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(max(MAX_FILE_BYTES, MAX_SHEET_BYTES) + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return score_from_bytes(data, path.name, tracks=tracks, channels=channels)


def score_from_bytes(
    data: bytes, name: str = "", *, tracks: Collection[int] = (), channels: Collection[int] = ()
) -> Score:
    """As `read_score`, for a file's content. `name` labels the score and its errors."""
    # A file name may hold any bytes, and this one goes into JSON, plots and terminals.
    name = printable(name)
    try:
        if is_sheet(data):
            require("sheet", "lxml", "partitura")
            from robolab_ros.piano.score.sheet.reader import read_sheet

            score = read_sheet(data, tracks, channels)
        else:
            score = _read_midi(data, tracks, channels)
        if max((note.end_s for note in score.notes), default=0.0) > MAX_DURATION_S:
            raise InputError(f"the music is too long: the limit is {MAX_DURATION_S / 3600:g} hours")
    except InputError as error:
        raise InputError(f"{name}: {error}" if name else str(error)) from error
    empty = () if score.notes else ("the file has no notes to play",)
    return replace(score, name=name, warnings=score.warnings + empty, source=data)


def _read_midi(data: bytes, tracks: Collection[int], channels: Collection[int]) -> Score:
    plain, warnings = clean(data)
    messages = list(_timed_messages(mido.MidiFile(file=io.BytesIO(plain))))
    chosen = _choose(messages, tracks, channels, warnings)
    end_s = min(messages[-1].time_s, MAX_DURATION_S) if messages else 0.0
    by_track = _listed(messages, chosen, by_channel=False)
    mixed = any(len(track.channels) > 1 for track in by_track)
    by_channel = _listed(messages, chosen, by_channel=True) if mixed else ()
    # A type 0 file has one track, and can tell the hands apart only by channel.
    one_track = len(by_track) == 1 and by_channel
    hands = {track.number: track.hand for track in (by_channel if one_track else by_track)}
    notes = tuple(
        replace(note, hand=hands[note.channel if one_track else note.track])
        for note in notes_of(chosen, end_s, warnings)
    )
    meta = [(time_s, message) for time_s, _, message in messages if message.is_meta]
    return Score(
        notes,
        pedal_spans_of(chosen, end_s),
        warnings=tuple(warnings),
        tracks=by_track,
        channels=by_channel,
        tempos=tuple((at_s, 60e6 / one.tempo) for at_s, one in meta if one.type == "set_tempo"),
        metres=tuple(
            (at_s, one.numerator, one.denominator) for at_s, one in meta if one.type == "time_signature"
        ),
    )


def _timed_messages(midi: mido.MidiFile) -> Iterator[TimedMessage]:
    """Every message in order of time. The tracks of a type 2 file follow one another."""
    numbered = list(enumerate(midi.tracks, start=1))
    time_s = 0.0
    for together in [[track] for track in numbered] if midi.type == 2 else [numbered]:
        ticked: list[tuple[int, int, Any]] = []
        for number, track in together:
            tick = 0
            for message in track:
                tick += message.time
                ticked.append((tick, number, message))
        ticked.sort(key=lambda entry: entry[0])
        since_tick, since_s, tick_s = 0, time_s, _tick_s(midi.ticks_per_beat, _DEFAULT_TEMPO_US)
        for tick, number, message in ticked:
            time_s = since_s + (tick - since_tick) * tick_s
            if message.type == "set_tempo":
                since_tick, since_s, tick_s = tick, time_s, _tick_s(midi.ticks_per_beat, message.tempo)
            yield TimedMessage(round(time_s, 9), number, message)


def _tick_s(division: int, tempo_us: int) -> float:
    if division > 0:
        return tempo_us / 1e6 / division
    # SMPTE time, which no tempo changes. 29 stands for drop-frame video.
    frames_per_s = -(division >> 8)
    return 1 / ((30_000 / 1001 if frames_per_s == 29 else frames_per_s) * (division & 0xFF))


def _is_strike(message: Any) -> bool:
    return bool(message.type == "note_on" and message.velocity)


def _choose(
    messages: list[TimedMessage], tracks: Collection[int], channels: Collection[int], warnings: list[str]
) -> list[TimedMessage]:
    strikes = [(timed.track, timed.message.channel + 1) for timed in messages if _is_strike(timed.message)]
    check_choice("track", tracks, {track for track, _ in strikes})
    check_choice("channel", channels, {channel for _, channel in strikes})
    if not channels:
        channels = set(range(1, 17)) - {DRUM_CHANNEL}
        drums = sum(channel == DRUM_CHANNEL and (not tracks or track in tracks) for track, channel in strikes)
        if drums:
            warnings.append(f"{drums} drum notes (channel {DRUM_CHANNEL}) were left out")
    if tracks:
        channels = {channel for track, channel in strikes if track in tracks and channel in channels}
    # The pedal often has a track of its own, so controllers go by channel alone.
    return [
        timed
        for timed in messages
        if timed.message.type in ("note_on", "note_off", "control_change")
        and timed.message.channel + 1 in channels
        and (not tracks or timed.track in tracks or timed.message.type == "control_change")
    ]


def _listed(messages: list[TimedMessage], chosen: list[TimedMessage], by_channel: bool) -> tuple[Track, ...]:
    """Each track, or each channel, that has notes."""

    def number_of(timed: TimedMessage) -> int:
        return timed.message.channel + 1 if by_channel else timed.track

    strikes: dict[int, list[Any]] = defaultdict(list)
    names: dict[int, str] = {}
    programs: dict[int, int] = {}
    for timed in messages:
        if _is_strike(message := timed.message):
            strikes[number_of(timed)].append(message)
        elif message.type == "track_name" and not by_channel:
            names.setdefault(timed.track, message.name.encode("latin-1").decode(errors="replace"))
        elif message.type == "program_change":
            programs.setdefault(message.channel + 1, message.program)
    playing = {number_of(timed) for timed in chosen if _is_strike(timed.message)}
    tracks = []
    for number, struck in sorted(strikes.items()):
        pitches = [message.note for message in struck]
        channels = tuple(sorted({message.channel + 1 for message in struck}))
        drums = channels == (DRUM_CHANNEL,)
        name = printable(names.get(number, "").strip(" \0"))
        program = None if drums else programs.get(channels[0])
        track = Track(number, name, len(pitches), min(pitches), max(pitches), channels, program, drums)
        tracks.append((replace(track, chosen=number in playing), fmean(pitches)))
    return with_hands(tracks)


def write_performance(events: Iterable[MidiEvent], path: str | os.PathLike[str]) -> None:
    """Write key and pedal events as a type 0 file with ticks of 0.1 ms. Times before zero become zero."""
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=_DEFAULT_TEMPO_US)])
    last_tick = 0
    for event in sorted(events, key=lambda event: event.time_s):
        tick = max(0, round(event.time_s / _tick_s(_WRITTEN_TICKS_PER_BEAT, _DEFAULT_TEMPO_US)))
        track.append(mido.Message.from_bytes(event.data, time=tick - last_tick))
        last_tick = tick
    with replacing(path) as draft:
        mido.MidiFile(type=0, ticks_per_beat=_WRITTEN_TICKS_PER_BEAT, tracks=[track]).save(os.fspath(draft))
