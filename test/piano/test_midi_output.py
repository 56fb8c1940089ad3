import pytest

from robolab_ros.physics.midi_event import CONTROL_CHANGE, NOTE_ON, SUSTAIN, MidiEvent
from robolab_ros.piano.sound.midi_output import MidiOutput
from robolab_ros.piano.sound.sounding import Dampers

PEDAL = (CONTROL_CHANGE, SUSTAIN, 127)


@pytest.mark.parametrize(
    ("played", "held", "pedal"),
    [([], set(), False), ([(NOTE_ON, 64, 80)], {64}, False), ([PEDAL, (NOTE_ON, 64, 80)], {64}, True)],
)
def test_a_listener_from_before_a_restart_keeps_only_what_is_down_now(played, held, pedal):
    output, listener = MidiOutput(), Dampers()
    for stale in (PEDAL, (NOTE_ON, 60, 80), (NOTE_ON, 64, 80)):
        listener.apply(stale)
    output.pass_on(MidiEvent(0.0, data, "link") for data in played)
    for event in output.others_off(1.0):
        listener.apply(event.data)
    assert (listener.held, listener.pedal) == (held, pedal)
