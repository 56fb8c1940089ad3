"""Turns hands, transcripts and the mouse into edits for physics, and into what the page shows."""

import time
from collections import deque
from dataclasses import asdict

from sensor_msgs.msg import Joy, PointCloud2
from std_msgs.msg import Empty, String

from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.sandbox import ANSWERS, CONFIG, EDITS, MOUSE, STATE
from robolab_ros.graph.hand_messages import hands_from_message
from robolab_ros.graph.inputs import CUE, CUE_READY, HANDS, SPEECH, TRANSCRIPT
from robolab_ros.graph.sandbox_messages import edit_message, read_mouse
from robolab_ros.graph.scene import scene_from_bytes
from robolab_ros.models.sandbox import MAX_OBJECTS, Edit
from robolab_ros.nodes.base import LabNode
from robolab_ros.sandbox.commands import MAX_CHARACTERS, NO_COMMAND
from robolab_ros.sandbox.controls import HandControl, MouseControl, state_of
from robolab_ros.sandbox.documents import SandboxAnswer, SandboxState
from robolab_ros.sandbox.editor import Editor
from robolab_ros.sandbox.settings import sandbox_settings

_TICK_S = 0.1
# Counted in ticks, so that a stall of this process is not held against the others.
_SILENT_TICKS = 15
_UNANSWERED_TICKS = 100
# The hands must not queue behind the decoding of crowded scenes.
_SHARE_FOR_SCENES = 0.1


class Sandbox(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "sandbox")
        self._edits_out, self._state_out = self.publisher(EDITS), self.publisher(STATE)
        self._answers_out, self._ready_out = self.publisher(ANSWERS), self.publisher(CUE_READY)
        self._editor = Editor(sandbox_settings(self.parameters[CONFIG]), self._send)
        self._hands, self._mouse = HandControl(self._editor), MouseControl(self._editor)
        self._scene: bytes | None = None
        self._has_scene, self._next_scene_s = False, 0.0
        self._early: deque[str] = deque()
        self._hand_ticks = self._mouse_ticks = self._waiting_ticks = 0
        self._shown: SandboxState | None = None
        self._cued = False
        self.set_status("ok", "waiting for physics_sim", waiting=True)
        self.subscribe(common.SCENE, self._on_scene, raw=True)
        self.subscribe(HANDS, self._on_hands)
        self.subscribe(MOUSE, self._on_mouse)
        self.subscribe(TRANSCRIPT, self._on_transcript)
        self.subscribe(SPEECH, self._on_speech)
        self.subscribe(CUE, self._on_cue)
        self.every(_TICK_S, self._tick)

    @property
    def _connected(self) -> bool:
        return self._has_scene and self._edits_out.listeners > 0

    def close(self) -> None:
        self._editor.release()

    def _send(self, edit: Edit) -> None:
        self._edits_out.publish(edit_message(edit, self.get_clock().now().to_msg()))

    def _on_scene(self, data: bytes) -> None:
        self._scene = data
        if self._editor.waiting and time.monotonic() >= self._next_scene_s:
            self._look()
            self._report()

    def _look(self) -> None:
        if self._scene is None:
            return
        data, self._scene, began_s = self._scene, None, time.thread_time()
        try:
            self._editor.observe(scene_from_bytes(data))
            self._has_scene = True
        except RefusedError as error:
            self.refuse(common.SCENE.name, str(error))
        self._next_scene_s = time.monotonic() + (time.thread_time() - began_s) / _SHARE_FOR_SCENES

    def _look_before_picking(self) -> None:
        if self._editor.device is None and time.monotonic() >= self._next_scene_s:
            self._look()

    def _on_hands(self, message: PointCloud2) -> None:
        self._look_before_picking()
        self._hands.update(hands_from_message(message))
        self._hand_ticks = 0
        self._report()

    def _on_mouse(self, message: Joy) -> None:
        self._look_before_picking()
        self._mouse.update(read_mouse(message))
        self._mouse_ticks = 0
        self._report()

    def _on_transcript(self, message: String) -> None:
        if len(self._early) >= MAX_OBJECTS:
            raise RefusedError("too many commands are waiting for physics_sim")
        self._early.append(message.data)
        self._run_commands()
        self._report()

    def _on_speech(self, message: String) -> None:
        """It is no command, so only the speaker is answered."""
        self._answers_out.confide(
            SandboxAnswer(number=0, text=message.data[:MAX_CHARACTERS], ok=False, message=NO_COMMAND)
        )

    def _on_cue(self, _: Empty) -> None:
        self._look()
        self._hands.forget()
        self._editor.start_afresh()
        self._cued = True

    def _run_commands(self) -> None:
        while self._early and self._connected:
            self._editor.command(self._early.popleft())

    def _tick(self) -> None:
        self._hand_ticks, self._mouse_ticks = self._hand_ticks + 1, self._mouse_ticks + 1
        if self._hand_ticks == _SILENT_TICKS:
            self._hands.forget()
        if self._mouse_ticks == _SILENT_TICKS:
            self._mouse.forget()
        if time.monotonic() >= self._next_scene_s:
            self._look()
        if self._connected:
            self.set_status("ok", "running")
        self._run_commands()
        self._waiting_ticks = self._waiting_ticks + 1 if self._editor.waiting or self._early else 0
        if self._waiting_ticks > _UNANSWERED_TICKS:
            self._editor.give_up("physics_sim did not carry it out", self._early)
            self._early.clear()
        if self._cued and not self._editor.waiting:
            self._cued = False
            self._ready_out.publish(Empty())
        self._report()

    def _report(self) -> None:
        if (state := state_of(self._editor, self._hands.gesture)) != self._shown:
            self._shown = state
            self._state_out.publish(state)
        for answer in self._editor.take_answers():
            self._waiting_ticks = 0
            self._answers_out.publish(SandboxAnswer(**asdict(answer)))
