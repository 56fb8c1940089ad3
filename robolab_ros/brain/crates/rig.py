"""The controller and the simulation in one process, run as fast as they go."""

from collections.abc import Callable

from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.models.arm import GRIP_FORCE_N
from robolab_ros.physics.arm import ArmSimulation
from robolab_ros.physics.runner import Runner
from robolab_ros.robots.crate_arm.controller import STEP_S, CrateArmController

# After its last keyframe a motion is watched for this long, so that whatever is going to fall has fallen.
WATCH_AFTER_S = 0.6
_STEPS_PER_SAMPLE = 24


class Rig:
    """It rehearses plans for the live arm, and is the arm itself for `robolab do`."""

    def __init__(self, layout: int = 0, grip_force_n: float = GRIP_FORCE_N) -> None:
        self.simulation = ArmSimulation(layout, grip_force_n)
        self.controller = CrateArmController()
        self._runner = Runner(self.simulation, self.controller, _STEPS_PER_SAMPLE * STEP_S)

    def world(self) -> CrateWorld:
        return CrateWorld.measured(self.simulation.joint_sample(), self.simulation.objects())

    def restore(self, world: CrateWorld) -> None:
        self.simulation.restore(world.pose, list(world.crates.values()))
        self._runner.restart()

    def reset(self) -> None:
        self.simulation.reset()
        self.restore(self.world())

    def perform(
        self, sequence: MotionSequence, checkpoint: Callable[[], None] = lambda: None
    ) -> list[CrateWorld]:
        """Run the motion, and return what was measured. `checkpoint` may raise CancelledError."""
        self.controller.accept(sequence.trajectory().shifted(self.simulation.time_s))
        return self.run(sequence.duration_s + WATCH_AFTER_S, checkpoint)

    def run(self, seconds: float, checkpoint: Callable[[], None] = lambda: None) -> list[CrateWorld]:
        trace: list[CrateWorld] = []

        def watch() -> None:
            checkpoint()
            trace.append(self.world())

        self._runner.run(seconds, watch)
        return trace

    def close(self) -> None:
        self.simulation.close()
