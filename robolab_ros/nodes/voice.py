"""Publishes what is said at the microphone, a page's or in an audio file, as transcripts."""

from std_msgs.msg import String, UInt8MultiArray

from robolab_ros.graph import inputs
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.sound_messages import read_sound
from robolab_ros.imports import load_object
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.browser import BrowserDevice
from robolab_ros.nodes.playback import playback_clock, when_heard
from robolab_ros.speech.listener import Listener, ListenerStatus
from robolab_ros.speech.recogniser import Grammar
from robolab_ros.text import printable


class Voice(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "voice")
        self._commands_out, self._speech_out, self._status_out = map(
            self.publisher, (inputs.TRANSCRIPT, inputs.SPEECH, inputs.VOICE_STATUS)
        )
        grammar, microphone = self.parameters[inputs.GRAMMAR], self.parameters[inputs.MICROPHONE]
        self._grammar: Grammar | None = load_object(grammar) if grammar else None
        self._reported, self._command = ListenerStatus(), ""
        self._browser = BrowserDevice(
            self,
            inputs.BROWSER_MICROPHONE,
            page_of=lambda message: read_sound(message)[2],
            taken=lambda: self._listener.borrow("the browser's microphone"),
            deliver=self._on_browser_sound,
            released=lambda message: self._listener.give_back(message),
        )
        self._listener = Listener(
            self.parameters[inputs.SPEECH_MODEL],
            self.parameters[inputs.VOCABULARY],
            self._grammar,
            emit=self._emit,
            report=self._report,
            clock=playback_clock(self),
        )
        self.subscribe(inputs.BROWSER_MICROPHONE.turn_off, lambda _: self._listener.turn_microphone_off())
        if microphone == "default":
            self._listener.listen(None)
        # After a restart, the file's commands would be carried out twice.
        elif (path := inputs.microphone_file(microphone)) and not self.restarts:
            when_heard(self, self._commands_out, lambda: self._listener.listen(path))

    def close(self) -> None:
        self._listener.close()

    def _on_browser_sound(self, message: UInt8MultiArray, shared: bool) -> None:
        self._listener.offer(*read_sound(message)[:2])

    def _emit(self, text: str) -> None:
        is_command = self._grammar and self._grammar.meaning(text)
        self._command = text if is_command else self._command
        # In a graph of the user's own, transcripts are what this node was started for.
        (self._commands_out if is_command or not self.demo.name else self._speech_out).publish(
            String(data=text)
        )

    def _report(self, status: ListenerStatus) -> None:
        message, before, self._reported = printable(status.message), self._reported, status
        if status.message != before.message:
            self.get_logger().info(message)
        shown = inputs.VoiceStatus(
            state=status.state,
            message=message,
            heard=status.heard,
            holder=self._browser.holder,
            own_device=status.own_device,
        )
        self._status_out.confide(shown, shown.model_copy(update={"heard": self._command}))
        self.set_status("ok", message)
