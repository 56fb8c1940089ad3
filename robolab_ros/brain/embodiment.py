"""The embodiment seam: what a brain can observe, which skills it has, and how they are rehearsed and
judged."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pydantic import BaseModel

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.judge import Verdict
from robolab_ros.brain.documents import PlanKeyframe
from robolab_ros.brain.plan import Plan
from robolab_ros.brain.planner import Request
from robolab_ros.manipulation.segments import Milestone
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import JointSample, Trajectory

if TYPE_CHECKING:
    from robolab_ros.brain.language.reader import Reader
    from robolab_ros.physics.cameras import Cameras

W = TypeVar("W")
_W_contra = TypeVar("_W_contra", contravariant=True)


class Execution(Protocol[_W_contra]):
    """A rehearsed plan as it is carried out, one motion at a time. It moves nothing itself."""

    moved_from: dict[str, Floats]
    """Each object that was measured to be moved, and where it stood before."""
    verdict: Verdict | None
    """None until it is over."""

    @property
    def motion(self) -> Trajectory | None:
        """To be run now, with times that count from its start. None once it is over."""

    def progress(self, share: float) -> float:
        """Of the whole, from 0 to 1, when that share of the present motion is done."""

    def is_upset(self, world: _W_contra) -> bool:
        """Whether the world has so changed that the motion should end early. `advance` follows, at rest."""

    def note(self, trace: Sequence[_W_contra]) -> None:
        """Take in what was measured of a motion that was interrupted."""

    def advance(self, trace: Sequence[_W_contra], checkpoint: Callable[[], None]) -> None:
        """Judge the motion from what was measured, and then plan the next, or give the verdict."""


class Embodiment(Protocol[W]):
    """A robot in its scene. `W` is the world at one instant. A sequence is its account of a rehearsed plan:
    it has the `start` world, `milestones` and a `duration_s`."""

    scene: str
    plan_type: type[Plan]
    skills: tuple[type[BaseModel], ...]
    memory_path: Path
    watch_after_s: float
    """After a motion, for whatever is going to fall."""
    replans: bool
    """Whether a motion that fell short is for the execution to judge, and not the end of the command."""

    def measured(self, joints: JointSample, objects: Iterable[SceneObject]) -> W: ...

    def at_rest(self, earlier: W, now: W) -> bool: ...

    def beginnings(self, world: W) -> dict[str, Floats]:
        """Where each object stood at the start: by its layout if that is known, and else as in `world`."""

    def describe(self, world: W) -> dict[str, Any]:
        """For a model or an agent, with every object by name."""

    def system_prompt(self) -> str: ...

    def conventions(self) -> str:
        """What an agent must know of the frame, the robot and the skills."""

    def reader(self, request: Request[W]) -> "Reader": ...

    def rehearsed(
        self,
        world: W,
        plan: Plan,
        claims: Sequence[Any],
        sequence: Any | None,
        checkpoint: Callable[[], None],
    ) -> Any:
        """The sequence of a plan that works and makes the claims true. Raises RefusedError."""

    def keyframe(self, milestone: Milestone) -> PlanKeyframe: ...

    def begin(self, sequence: Any) -> Execution[W]: ...

    def new_rig(self) -> Any:
        """The robot itself, for a run with no ROS. Like `Rig`, it has a `simulation`, a `controller`, and
        `world`, `run`, `reset` and `close`."""

    def cameras(self) -> "Cameras": ...

    def close(self) -> None: ...


def embodiment_of(request: Request[Any]) -> Embodiment[Any]:
    """A request that names none is for the crate arm."""
    from robolab_ros.brain.crates.embodiment import Crates

    return request.embodiment or Crates()
