"""Commands carried out one after another with no ROS: the core of `robolab do`."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from robolab_ros.brain.brain import Brain, Prepared, Skills
from robolab_ros.brain.conversation import AmbiguousError
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.brain.execution import Execution
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.planner import Answer, Planner
from robolab_ros.errors import CancelledError, RobolabError
from robolab_ros.models.arm import GRIP_FORCE_N
from robolab_ros.models.command_report import CommandOutcome
from robolab_ros.motion.trajectory import Trajectory

Progress = Callable[[str, float], None]
"""Gets `planning`, `rehearsing` or `moving`, and the share of the motion that is done. It may raise
CancelledError."""


class Session:
    """A brain and the robot that it commands, which is not the one that it rehearses on.

    With no `embodiment` it is the crate arm, in that layout and with that grip.
    """

    def __init__(
        self,
        planner: Planner,
        memory: Memory,
        layout: int = 0,
        grip_force_n: float = GRIP_FORCE_N,
        embodiment: Embodiment[Any] | None = None,
    ) -> None:
        embodiment = embodiment or Crates(grip_force_n, layout)
        self.brain, self.rig = Brain(planner, memory, embodiment), embodiment.new_rig()
        self.trace: list[Any] = []
        """What was measured during the last command."""

    def do(self, text: str, progress: Progress = lambda phase, share: None) -> CommandOutcome:
        """A command or a question in plain words."""
        return self._outcome(text, text, progress)

    def run_skills(
        self, skills: Sequence[object], progress: Progress = lambda phase, share: None
    ) -> CommandOutcome:
        """Typed skills as JSON values, such as {"skill": "home"}. No planner is asked."""
        return self._outcome(Skills(skills), "", progress)

    def reset(self) -> None:
        self.rig.reset()
        self.brain.forget_turns()

    def close(self) -> None:
        self.brain.close()
        self.rig.close()

    def _outcome(self, command: str | Skills, text: str, progress: Progress) -> CommandOutcome:
        self.trace, brain, began_s = [], self.brain, time.perf_counter()
        details: dict[str, object] = {
            "planner": brain.planner.label if isinstance(command, str) else "skills",
            "moved": False,
        }
        try:
            prepared = brain.consider(command, self.rig.world(), lambda phase: progress(phase, 0.0))
        except RobolabError as error:
            details |= {"choices": list(error.names)} if isinstance(error, AmbiguousError) else {}
            return CommandOutcome(text, False, str(error), details | {"usage": brain.usage.model_dump()})
        details["usage"] = brain.usage.model_dump()
        if isinstance(prepared, Answer):
            return CommandOutcome(text, True, prepared.text, details)
        details |= {
            "moved": prepared.moves,
            "plan": prepared.document().model_dump(),
            "plan_s": round(time.perf_counter() - began_s, 3),
        }
        verdict = brain.conclude(prepared, self._carry_out(prepared, progress))
        details |= {
            "measured": [each.model_dump() for each in verdict.measured or ()],
            "notes": verdict.notes,
        }
        return CommandOutcome(text or prepared.text, verdict.ok, verdict.message, details)

    def _carry_out(self, prepared: Prepared, progress: Progress) -> str:
        """Returns why it was cut short, if it was."""
        execution = prepared.execution
        try:
            while motion := execution.motion:
                self._follow(execution, motion, progress)
                self._settle(execution)
                execution.advance(lambda: progress("rehearsing", execution.progress(0.0)))
        except CancelledError as error:
            self.rig.stop()
            self._settle(execution)
            return str(error) or "stopped"
        return ""

    def _follow(self, execution: Execution[Any], motion: Trajectory, progress: Progress) -> None:
        start_s = self.rig.simulation.time_s
        self.rig.follow(motion)
        while (elapsed_s := self.rig.simulation.time_s - start_s) < motion.end_s - 1e-6:
            progress("moving", execution.progress(elapsed_s / motion.end_s))
            self._look(execution)
            if execution.is_upset():
                self.rig.stop()
                return

    def _settle(self, execution: Execution[Any]) -> None:
        ended_s = self.rig.simulation.time_s
        self._look(execution)
        while not execution.has_settled(self.rig.simulation.time_s - ended_s):
            self._look(execution)

    def _look(self, execution: Execution[Any]) -> None:
        self.trace.append(self.rig.run())
        execution.see(self.trace[-1])
