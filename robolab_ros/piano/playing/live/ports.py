"""MIDI ports, through RtMidi. A port may be unplugged and plugged in again while it is in use."""

import queue
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.playing.live.listener import ACTIVE_SENSING, SYSTEM_RESET
from robolab_ros.piano.sound.midi_output import MidiOutput, OutputClock
from robolab_ros.quiet import silenced
from robolab_ros.text import printable

Direction = Literal["in", "out"]

_OUT_DELAY_S = 0.04
_WAYS: tuple[Direction, Direction] = ("in", "out")
_CLIENT = "robolab"
_OWN_PORT = re.compile(rf"{_CLIENT}(-\d+)?:(in|out)\b")
_POLL_S = 0.003
_CHECK_S = 0.25
_OLDEST_STAMP_S = 0.25
_QUEUE = 4096
_LAST_WORDS_S = 0.1


def port_names(direction: Direction) -> dict[str, int]:
    """Each with its MIDI system, of all that answer, such as ALSA and JACK."""
    require("midi", "rtmidi")
    import rtmidi

    systems: dict[str, int] = {}
    for system in rtmidi.get_compiled_api():
        # One that is absent says so at length, and is no fault while another is there.
        with suppress(rtmidi.RtMidiError), silenced():
            client = _client(direction, system)
            try:
                systems |= {name: system for name in client.get_ports() if not _OWN_PORT.match(name)}
            finally:
                client.delete()
    return systems


def check_ports(midi_in: str, midi_out: str) -> None:
    """Either may be empty. Raises InputError."""
    source, sink = (
        name and chosen_port(way, name) for way, name in zip(_WAYS, (midi_in, midi_out), strict=True)
    )
    if source == sink and "Midi Through" in source:
        raise InputError(f"{source!r} passes on all that it is sent, so the hands would copy themselves")


def chosen_port(direction: Direction, wanted: str) -> str:
    """The one port that has this name, or this in its name. Raises InputError."""
    names = list(port_names(direction))
    fitting = [name for name in names if wanted in (name, _lasting(name))]
    fitting = fitting or [name for name in names if wanted.casefold() in name.casefold()]
    if len(fitting) == 1:
        return fitting[0]
    kind, listed = f"MIDI {direction}put", ", ".join(repr(printable(name)) for name in fitting or names)
    if fitting:
        raise InputError(f"{wanted[:60]!r} is in the names of several {kind}s: {listed}")
    others = (
        f"the {kind}s are: {listed}" if names else "none is plugged in, or neither ALSA nor JACK is running"
    )
    raise InputError(f"there is no {kind} {wanted[:60]!r}; {others}")


def _client(direction: Direction, system: int) -> Any:
    """It must be deleted: one that is only forgotten stays in JACK's graph, and can stall it."""
    import rtmidi

    return rtmidi.MidiIn(system, _CLIENT, _QUEUE) if direction == "in" else rtmidi.MidiOut(system, _CLIENT)


def _lasting(name: str) -> str:
    """Without ALSA's numbers, which change when a device is plugged in again."""
    return re.sub(r" \d+:\d+$", "", name)


class _Port:
    """Runs on a thread of its own, so that the node's other work cannot bend the rhythm."""

    def __init__(self, direction: Direction, wanted: str) -> None:
        self.name = _lasting(chosen_port(direction, wanted))
        self._direction: Direction = direction
        self._client: Any = None
        self._opened_as = ""
        self._closing = threading.Event()
        self._check()
        self._thread = threading.Thread(target=self._run, name=f"midi {direction}", daemon=True)
        self._thread.start()

    @property
    def connected(self) -> bool:
        return self._client is not None

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1.0)

    def _work(self) -> None:
        """A moment's reading or writing."""
        raise NotImplementedError

    def _on_change(self) -> None:
        """The port has just been opened, or is about to be let go."""
        raise NotImplementedError

    def _run(self) -> None:
        checked_s = time.monotonic()
        while not self._closing.is_set():
            self._work()
            if time.monotonic() - checked_s > _CHECK_S * (1 if self._client else 4):
                self._check()
                checked_s = time.monotonic()
        self._let_go()

    def _check(self) -> None:
        import rtmidi

        with suppress(rtmidi.RtMidiError, ValueError):
            if self._client is None:
                self._open()
            if self._client is None or self._opened_as in self._client.get_ports():
                return
        self._let_go()

    def _open(self) -> None:
        for name, system in port_names(self._direction).items():
            if _lasting(name) == self.name:
                self._client, self._opened_as = _client(self._direction, system), name
                self._client.open_port(self._client.get_ports().index(name), self._direction)
                self._on_change()
                return

    def _let_go(self) -> None:
        if self._client is not None:
            self._on_change()
            time.sleep(_LAST_WORDS_S)
            self._client.delete()
            self._client = None


class InputPort(_Port):
    """Calls `deliver` with each message and its time on the steady clock, and says when it is unplugged."""

    def __init__(self, wanted: str, deliver: Callable[[list[int], float], object]) -> None:
        self._deliver, self._stamp_s, self._sensed_s = deliver, 0.0, 0.0
        super().__init__("in", wanted)

    def _on_change(self) -> None:
        # Each time is given as a step from the message before, so none may be filtered out on the way.
        self._client.ignore_types(sysex=False, timing=False, active_sense=False)
        self._deliver([SYSTEM_RESET], time.monotonic())

    def _work(self) -> None:
        time.sleep(_POLL_S)
        while self._client and (received := self._client.get_message()):
            (data, step_s), now_s = received, time.monotonic()
            stamp_s = self._stamp_s + step_s
            self._stamp_s = stamp_s if now_s - _OLDEST_STAMP_S < stamp_s < now_s else now_s
            if data and (data[0] < 0xF0 or data[0] == SYSTEM_RESET):
                self._deliver(data, self._stamp_s)
        if self._client and (now_s := time.monotonic()) - self._sensed_s > _CHECK_S:
            self._sensed_s = now_s
            self._deliver([ACTIVE_SENSING], now_s)


class OutputPort(_Port):
    """Whenever it finds or leaves a synthesiser, it releases every key there."""

    def __init__(self, wanted: str) -> None:
        self._due: queue.SimpleQueue[tuple[float, tuple[int, int, int]]] = queue.SimpleQueue()
        self._clock = OutputClock(_OUT_DELAY_S)
        super().__init__("out", wanted)

    def send(self, event: MidiEvent) -> None:
        self._due.put((self._clock.due_s(event.time_s, time.monotonic()), event.data))

    def release_all(self) -> None:
        for event in MidiOutput().others_off(0.0):
            self._due.put((0.0, event.data))

    def _on_change(self) -> None:
        for event in MidiOutput().others_off(0.0):
            self._write(event.data)

    def _work(self) -> None:
        with suppress(queue.Empty):
            due_s, data = self._due.get(timeout=_CHECK_S)
            time.sleep(max(0.0, due_s - time.monotonic()))
            self._write(data)

    def _write(self, data: tuple[int, int, int]) -> None:
        import rtmidi

        if self._client:
            with suppress(rtmidi.RtMidiError):
                self._client.send_message(data)
