"""The task seam: a seeded start, an instruction, and a goal that is measured."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import Cell
from robolab_ros.models.default_world import default_world
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.world_file import SCENERY, CameraSpec, ObjectSpec, WorldSpec
from robolab_ros.physics.trace import Trace

Span = tuple[float, float]

_HALF_NEAR_M = 0.1


@contextmanager
def blaming(what: str, kind: type[RobolabError] = RobolabError) -> Iterator[None]:
    """Around a user's code, whose mistake or `sys.exit` must end the command as a failure, with its cause."""
    try:
        yield
    except RobolabError as error:
        raise type(error)(f"{what}: {error}") from error
    except (Exception, SystemExit) as error:
        raise kind(f"{what}: {type(error).__name__}: {error}") from error


class Task:
    """Subclass it: give `instruction`, `objects` and `is_done`, and `demonstrate` if it is to have an expert.

    An episode starts with the arms at home and the objects drawn from their ranges by a seed. Lengths that
    should suit any robot are multiplied by `cell.scale`, which is 1 for the built-in arm.
    """

    name: ClassVar[str]
    """The class's name, unless it is set."""
    instruction: ClassVar[str]
    arms: ClassVar[int] = 1
    """How many it needs. With two, a task for one is the right arm's."""
    time_limit_s: ClassVar[float] = 12.0
    observes_orientation: ClassVar[bool] = False
    """Whether the environment's state has whole orientations, for a task in which things are tilted."""
    cameras: ClassVar[dict[str, CameraSpec]] = {}
    """Besides `scene` and `wrist`, or in their place."""
    robot: ClassVar[str] = ""
    """The one to use unless another is named."""
    bounds: ClassVar[dict[str, Span]] = {}
    """The least and the most that each of its `quantities` may be."""
    shows_poses: ClassVar[bool] = True
    """Whether a node that is graded may read where the objects are."""
    goal_kinds: ClassVar[Sequence[str] | None] = None
    """The only ones that such a node may send, of trajectory, pose, gripper, home, effort and velocity."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(self, cell: Cell) -> None:
        if len(cell.arms) < self.arms:
            raise InputError(f"{self.name} needs {self.arms} arms")
        self.cell = cell
        spacing_m = min(cell.arms["right"].gripper.widest_m, 0.11 * cell.scale * cell.area.share)
        with blaming(f"the objects of {self.name}", InputError):
            self.spec = WorldSpec(objects=self.objects(), spacing_m=spacing_m, cameras=self.cameras)

    def objects(self) -> dict[str, ObjectSpec]:
        """By name, with a range wherever the seed is to choose."""
        raise NotImplementedError

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        """Whether the goal holds. The referee adds that it must last, with everything at rest and let go."""
        raise NotImplementedError

    def quantities(self, arms: Mapping[Side, Trace], seen: Sequence[Snapshot]) -> Mapping[str, float]:
        """A figure for each name in `bounds`, such as an overshoot, once the goal is met."""
        raise InputError("`bounds` needs this method of the task")

    def brief(self, start: Snapshot) -> Mapping[str, ArrayLike]:
        """Numbers that a node is told on `episode/brief`, such as a target."""
        return {}

    def reward(self, now: Snapshot) -> float:
        """A step's dense reward, to which success adds 1. Keep it below 0, or an agent puts success off."""
        raise InputError("a dense reward needs this method of the task")

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        """What to tell the user while the goal does not hold."""
        touched = [name for name in self.spec.objects if not all(then.is_let_go(name) for then in before)]
        told = [
            now.whereabouts(name) + ("" if any(then.holders(name) for then in before) else ", never gripped")
            for name in touched
            if name not in now.fixed
        ]
        return "the goal is not met: " + ("; ".join(told) or self._nearest_miss([*before, now]))

    def nearness(self, first_m: Sequence[float] | Floats, second_m: Sequence[float] | Floats) -> float:
        """For `reward`: 1 where two points meet, a half at 10 cm × `cell.scale`, and 0 far apart."""
        return 1 / (1 + math.dist(first_m, second_m) / (_HALF_NEAR_M * self.cell.scale))

    def gripped(self, now: Snapshot, name: str, side: Side = "right") -> float:
        """For `reward`: 1 if that gripper holds it, and up to a half for being near."""
        near = self.nearness(now.tools[side].position_m, now.objects[name].position_m)
        return 1.0 if now.held[side] == name else near / 2

    def demonstrate(self, expert: Any) -> Iterator[Floats]:
        """The actions of an `Expert`: `yield from expert.pick("red_block")`, and so on."""
        raise InputError(f"{self.name} has no expert: give it a `demonstrate` method")

    def with_cameras_of(self, other: WorldSpec | None) -> WorldSpec:
        """`spec`, with a world file's cameras, light and surfaces. The task brings its own objects."""
        other = other or WorldSpec()
        scenery = {key: getattr(other, key) for key in SCENERY}
        return self.spec.model_copy(update=scenery | {"cameras": self.cameras | other.cameras})

    def block(
        self, color: str, ahead: Span = (0.34, 0.5), left: Span = (0.02, 0.24), **other: Any
    ) -> ObjectSpec:
        """A cube that suits the gripper, at any angle. `other` replaces fields of its ObjectSpec.

        `ahead` and `left` are from the right arm's base, as that arm faces, in metres × `cell.scale`.
        """
        return self._placed("green_block", ahead, left, {"color": color} | other)

    def tray(self, ahead: Span = (0.38, 0.44), left: Span = (-0.25, -0.21), **other: Any) -> ObjectSpec:
        """As `block`. It is fixed to the table."""
        return self._placed("tray", ahead, left, {"fixed": True} | other)

    def thing(self, shape: str, ahead: Span, left: Span, **other: Any) -> ObjectSpec:
        """As `block`, for one of the household set, such as "cup"."""
        pose = {"position_m": self._position_m(ahead, left), "rpy_deg": (0, 0, (-180, 180))}
        return ObjectSpec.model_validate({"shape": shape} | pose | other)

    def _nearest_miss(self, seen: Sequence[Snapshot]) -> str:
        text = "no arm has touched a loose object"
        for name in [name for name in self.spec.objects if name not in seen[0].fixed][:1]:
            gaps_m = (
                math.dist(tool.position_m, then.position(name))
                for then in seen
                for tool in then.tools.values()
            )
            text += f", or come nearer than {1000 * min(gaps_m):.0f} mm to the middle of {name}"
        return text

    def _placed(self, name: str, ahead: Span, left: Span, changes: dict[str, Any]) -> ObjectSpec:
        usual = default_world(self.cell, drawn=True).objects[name].model_dump()
        return ObjectSpec.model_validate(usual | {"position_m": self._position_m(ahead, left)} | changes)

    def _position_m(self, ahead: Span, left: Span) -> list[list[float]]:
        cell, (x_m, y_m, _) = self.cell, self.cell.arms["right"].mount_m
        aheads, lefts = zip(*map(cell.area.spot_m, ahead, left), strict=True)
        spans = (x_m, aheads), (y_m, lefts if len(cell.arms) == 1 else left)
        return [sorted(base_m - cell.scale * end for end in span) for base_m, span in spans]
