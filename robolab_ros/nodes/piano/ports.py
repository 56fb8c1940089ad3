"""The piano's MIDI ports: a keyboard in, and a synthesiser out."""

from sensor_msgs.msg import Joy

from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.piano import MIDI_IN, MIDI_OUT_PORT
from robolab_ros.graph.messages import to_stamp
from robolab_ros.graph.piano_messages import event_from_joy
from robolab_ros.nodes.base import LabNode
from robolab_ros.piano.playing.live.ports import InputPort, OutputPort

_STATUS_S = 0.5


class _PortNode(LabNode):
    _port: InputPort | OutputPort

    def close(self) -> None:
        self._port.close()

    def _show_status(self) -> None:
        if self._port.connected:
            self.set_status("ok", f"connected to {self._port.name}")
        else:
            self.set_status(
                "warning", f"{self._port.name} is unplugged, and will be used again when it is back"
            )


class PianoMidiIn(_PortNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "piano_midi_in")
        self._midi_out = self.publisher(piano_topics.MIDI_IN)
        self._port = InputPort(self.parameters[MIDI_IN], self._publish)
        self.every(_STATUS_S, self._show_status)

    def _publish(self, data: list[int], stamp_s: float) -> None:
        message = Joy(buttons=data)
        message.header.stamp, message.header.frame_id = to_stamp(stamp_s), self.parameters[MIDI_IN]
        self._midi_out.publish(message)


class PianoMidiOut(_PortNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "piano_midi_out")
        self._port = port = OutputPort(self.parameters[MIDI_OUT_PORT])
        self._physics_is_up = True
        self.subscribe(piano_topics.MIDI, lambda message: port.send(event_from_joy(message)))
        self.receive(common.HEALTH, lambda health: self._on_health(port, health))
        self.every(_STATUS_S, self._show_status)

    def _on_health(self, port: OutputPort, health: common.Health) -> None:
        """A synthesiser would hold for ever the notes of a simulation that has died."""
        is_up = all(node.state == "up" for node in health.nodes if node.name == "physics_sim")
        if self._physics_is_up and not is_up:
            port.release_all()
        self._physics_is_up = is_up
