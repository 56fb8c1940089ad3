"""Publishes what is said at the microphone, or in an audio file, as transcripts."""

from dataclasses import asdict

from std_msgs.msg import String

from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import _inputs
from robolab_ros.imports import load_object
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.cue import when_heard
from robolab_ros.speech.listener import Listener, ListenerStatus


class Voice(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "voice")
        transcripts, self._status_out = (
            self.publisher(_inputs.TRANSCRIPT),
            self.publisher(_inputs.VOICE_STATUS),
        )
        grammar, microphone = self.parameters[_inputs.GRAMMAR], self.parameters[_inputs.MICROPHONE]
        self._message = ListenerStatus().message
        self._listener = Listener(
            self.parameters[_inputs.SPEECH_MODEL],
            self.parameters[_inputs.VOCABULARY],
            load_object(grammar) if grammar else None,
            emit=lambda text: transcripts.publish(String(data=text)),
            report=self._report,
        )
        if microphone == "default":
            self._listener.listen(None)
        # After a restart, the file's commands would be carried out twice.
        elif (path := _inputs.microphone_file(microphone)) and not self.restarts:
            when_heard(self, transcripts, lambda: self._listener.listen(path))

    def close(self) -> None:
        self._listener.close()

    def _report(self, status: ListenerStatus) -> None:
        if status.message != self._message:
            self._message = status.message
            self.get_logger().info(status.message)
        self._status_out.publish(asdict(status))
        self.set_status("ok", status.message)
