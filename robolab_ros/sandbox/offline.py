"""The sandbox in one process, as fast as it will go, with no ROS."""

from collections.abc import Iterable, Sequence

from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.models.command_report import CommandOutcome, CommandReport
from robolab_ros.physics.sandbox import STEP_S, SandboxSimulation
from robolab_ros.sandbox.controls import HandControl, MouseControl
from robolab_ros.sandbox.editor import Editor
from robolab_ros.sandbox.settings import SandboxSettings, sandbox_settings

_AT_REST_M_S = 0.005
_LOOK_EVERY_S = 0.25
_LONGEST_WAIT_S = 30.0


class OfflineSandbox:
    """The live demo's editor and physics, wired directly to each other."""

    def __init__(self, settings: SandboxSettings | None = None) -> None:
        settings = settings or sandbox_settings()
        self.simulation = SandboxSimulation(settings.boundary_m)
        self.editor = Editor(settings, self.simulation.apply)
        self.hands, self.mouse = HandControl(self.editor), MouseControl(self.editor)
        self._owed_s = 0.0
        self._stamp_s: float | None = None

    def advance(self, duration_s: float) -> None:
        steps, self._owed_s = divmod(self._owed_s + duration_s + 1e-9, STEP_S)
        self.simulation.advance(int(steps))
        self.editor.observe(self.simulation.objects())

    def settle(self) -> None:
        """Until everything has been at rest on two looks running: a bounce is still for an instant."""
        looks = 0
        for _ in range(round(_LONGEST_WAIT_S / _LOOK_EVERY_S)):
            self.advance(_LOOK_EVERY_S)
            looks = looks + 1 if self.simulation.fastest_m_s() < _AT_REST_M_S else 0
            if looks == 2:
                return

    def command(self, text: str) -> CommandOutcome:
        self.editor.command(text)
        self.settle()
        answer = self.editor.take_answers()[-1]
        return CommandOutcome(text, answer.ok, answer.message)

    def play(self, frames: Iterable[HandFrame]) -> None:
        for frame in frames:
            if self._stamp_s is not None:
                self.advance(min(max(frame.stamp_s - self._stamp_s, 0), _LONGEST_WAIT_S))
            self._stamp_s = frame.stamp_s
            self.hands.update(frame)

    def close(self) -> None:
        self.simulation.close()


def run_commands(texts: Sequence[str]) -> CommandReport:
    """Each text in turn, on an empty floor with the pointer at its centre."""
    sandbox = OfflineSandbox()
    try:
        before = sandbox.simulation.objects()
        outcomes = tuple(sandbox.command(text) for text in texts)
        return CommandReport(outcomes, before, sandbox.simulation.objects(), sandbox.simulation.time_s)
    finally:
        sandbox.close()
