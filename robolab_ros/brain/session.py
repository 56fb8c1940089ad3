"""Commands carried out one after another with no ROS: the core of `robolab do`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from robolab_ros.brain.brain import Brain, Prepared, Skills
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.planner import AmbiguousError, Answer, Planner
from robolab_ros.errors import CancelledError, RobolabError
from robolab_ros.models.arm import GRIP_FORCE_N
from robolab_ros.models.command_report import CommandOutcome
from robolab_ros.motion.trajectory import Trajectory

Progress = Callable[[str, float], None]
"""Gets `planning`, `rehearsing` or `moving`, and the share of the motion that is done. It may raise
CancelledError."""

_LOOK_S, _LONGEST_WAIT_S = 0.099, 4.0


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
        self.brain = Brain(planner, memory, grip_force_n, layout, embodiment)
        self.rig = (embodiment or Crates(grip_force_n, layout)).new_rig()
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
            return CommandOutcome(text, False, str(error), details | {"usage": asdict(brain.usage)})
        details["usage"] = asdict(brain.usage)
        if isinstance(prepared, Answer):
            return CommandOutcome(text, True, prepared.text, details)
        details |= {
            "moved": bool(prepared.sequence.milestones),
            "plan": prepared.summary(),
            "plan_s": round(time.perf_counter() - began_s, 3),
        }
        first, interruption = 0, ""
        try:
            while motion := prepared.execution.motion:
                first = len(self.trace)
                self._follow(prepared, motion, progress)
                prepared.execution.advance(
                    self.trace[first:], lambda: progress("rehearsing", prepared.execution.progress(0.0))
                )
        except CancelledError as error:
            interruption = str(error) or "stopped"
            self._come_to_rest(braking=True)
        verdict = brain.conclude(prepared, self.trace[first:], interruption)
        return CommandOutcome(text or prepared.text, verdict.ok, verdict.message, details)

    def _follow(self, prepared: Prepared, motion: Trajectory, progress: Progress) -> None:
        simulation, execution, embodiment = self.rig.simulation, prepared.execution, prepared.embodiment
        start_s = simulation.time_s
        self.rig.controller.accept(motion.shifted(start_s))
        while (elapsed_s := simulation.time_s - start_s) < motion.end_s + embodiment.watch_after_s - 1e-6:
            progress("moving", execution.progress(min(1.0, elapsed_s / max(motion.end_s, 1e-6))))
            self.trace += self.rig.run(_LOOK_S)
            if execution.is_upset(self.trace[-1]):
                self._come_to_rest(braking=True)
                return
        if embodiment.replans and not embodiment.at_rest(*self.trace[-2:]):
            self._come_to_rest(braking=False)

    def _come_to_rest(self, braking: bool) -> None:
        if braking:
            self.rig.controller.stop()
        end_s = self.rig.simulation.time_s + _LONGEST_WAIT_S
        self.trace += self.rig.run(_LOOK_S)
        while self.rig.simulation.time_s < end_s:
            self.trace += self.rig.run(_LOOK_S)
            if self.brain.embodiment.at_rest(*self.trace[-2:]):
                return
