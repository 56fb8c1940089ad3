"""A MIDI event as the Joy message on `piano/midi`, and back."""

from sensor_msgs.msg import Joy

from robolab_ros.errors import RefusedError
from robolab_ros.graph.messages import to_seconds, to_stamp
from robolab_ros.physics.midi_event import MidiEvent


def joy_from_event(event: MidiEvent) -> Joy:
    message = Joy(buttons=[int(byte) for byte in event.data])
    message.header.stamp, message.header.frame_id = to_stamp(event.time_s), event.link
    return message


def event_from_joy(message: Joy) -> MidiEvent:
    """Raises RefusedError unless the buttons are a three-byte MIDI message."""
    if len(message.buttons) != 3:
        raise RefusedError(f"a MIDI event has 3 buttons, not {len(message.buttons)}")
    status, number, value = map(int, message.buttons)
    if not (0x80 <= status < 0xF0 and 0 <= number < 128 and 0 <= value < 128):
        raise RefusedError(f"[{status}, {number}, {value}] is not a status byte and two values below 128")
    return MidiEvent(to_seconds(message.header.stamp), (status, number, value), message.header.frame_id)
