"""When each string sounds: while its key is down, and then for as long as the pedal holds it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from robolab_ros.physics.midi_event import (
    ALL_NOTES_OFF,
    CONTROL_CHANGE,
    NOTE_OFF,
    NOTE_ON,
    SUSTAIN,
    MidiEvent,
)

Spans = dict[int, list[tuple[float, float]]]


def is_strike(data: tuple[int, int, int]) -> bool:
    return data[0] & 0xF0 == NOTE_ON and data[2] > 0


class Dampers:
    """The keys that are down, the pedal, and so the pitches that sound."""

    def __init__(self) -> None:
        self.held: set[int] = set()
        self.sounding: set[int] = set()
        self.pedal = False

    def apply(self, data: tuple[int, int, int]) -> set[int]:
        """Follow one MIDI message, and give the pitches that it silences."""
        kind, number, value = data[0] & 0xF0, data[1], data[2]
        if is_strike(data):
            self.held.add(number)
            self.sounding.add(number)
        elif kind in (NOTE_ON, NOTE_OFF):
            self.held.discard(number)
        elif kind == CONTROL_CHANGE and number == SUSTAIN:
            self.pedal = value >= 64
        elif kind == CONTROL_CHANGE and number == ALL_NOTES_OFF:
            self.held, self.pedal = set(), False
        silenced = set() if self.pedal else self.sounding - self.held
        self.sounding -= silenced
        return silenced


@dataclass
class Strike:
    time_s: float
    pitch: int
    velocity: int
    link: str
    release_s: float = math.inf


def listen(events: Iterable[MidiEvent]) -> tuple[list[Strike], Spans]:
    """Each strike, and each pitch's stretches of sound. What has not ended yet ends at infinity."""
    dampers = Dampers()
    strikes: list[Strike] = []
    down: dict[int, Strike] = {}
    since_s: dict[int, float] = {}
    spans: Spans = defaultdict(list)
    for event in events:
        _, pitch, velocity = event.data
        for silenced in dampers.apply(event.data):
            spans[silenced].append((since_s.pop(silenced), event.time_s))
        if is_strike(event.data):
            if pitch in down:
                down[pitch].release_s = event.time_s
            down[pitch] = Strike(event.time_s, pitch, velocity, event.link)
            strikes.append(down[pitch])
            since_s.setdefault(pitch, event.time_s)
        else:
            for released in down.keys() - dampers.held:
                down.pop(released).release_s = event.time_s
    for pitch, start_s in since_s.items():
        spans[pitch].append((start_s, math.inf))
    return strikes, spans


def overlap_s(first: Spans, second: Spans, since_s: float, until_s: float) -> float:
    """For how long, between two times, the same pitch sounds in both, summed over the pitches."""
    total_s = 0.0
    for pitch in sorted(first.keys() & second.keys()):
        ours, theirs = first[pitch], second[pitch]
        i = j = 0
        while i < len(ours) and j < len(theirs):
            start_s = max(ours[i][0], theirs[j][0], since_s)
            if start_s >= until_s:
                break
            total_s += max(0.0, min(ours[i][1], theirs[j][1], until_s) - start_s)
            i, j = (i + 1, j) if ours[i][1] < theirs[j][1] else (i, j + 1)
    return total_s
