"""What the brain needs of a robot in its scene. Everything else is the same for all."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol

from robolab_ros.brain.conversation import Conversation
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.sequence import Motions, MotionSequence, W
from robolab_ros.brain.skills import Skill
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.runner import Runner

if TYPE_CHECKING:
    from robolab_ros.physics.cameras import Cameras

LOOK_S = 0.1
"""How often the brain measures the world."""


class Rig(Generic[W]):
    """A robot and its controller in this process, run as fast as they go."""

    def __init__(self, runner: Runner, measure: Callable[[], W], reset: Callable[[], None]) -> None:
        self.runner, self.simulation = runner, runner.simulation
        self.world, self.reset = measure, reset

    def follow(self, motion: Trajectory) -> None:
        """Start a motion now."""
        self.runner.goals.steer(motion.shifted(self.simulation.time_s))

    def stop(self) -> None:
        self.runner.goals.stop()

    def run(self, seconds: float = LOOK_S) -> W:
        self.runner.run(seconds)
        return self.world()

    def close(self) -> None:
        self.simulation.close()


class Embodiment(Protocol[W]):
    """A robot in its scene. `W` is its measured world at one instant."""

    scene: str
    """Its name, which its memory file has too."""
    skills: Sequence[type[Skill]]

    @property
    def motions(self) -> Motions[W]:
        """How it carries out the skills."""

    def measured(self, joints: JointSample, objects: Iterable[SceneObject]) -> W: ...

    def start(self) -> W:
        """The world as it is set out."""

    def describe(self, world: W) -> dict[str, Any]:
        """For a model or an agent, with every object by name."""

    def conventions(self) -> str:
        """What a model or an agent must know of the frame, the robot and the skills."""

    def reader(self, sequence: MotionSequence[W], conversation: Conversation) -> Reader[W]:
        """What the offline planner's words mean in this scene."""

    def new_rig(self) -> Rig[W]:
        """The robot itself, for a run with no ROS."""

    def cameras(self) -> "Cameras": ...

    def close(self) -> None: ...
