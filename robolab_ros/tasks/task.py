"""The task seam, and the referee that judges an attempt from measurements alone."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import Cell
from robolab_ros.models.default_world import default_world
from robolab_ros.models.world_file import CameraSpec, ObjectSpec, WorldSpec
from robolab_ros.records import Record

if TYPE_CHECKING:
    from robolab_ros.tasks.expert import Expert

Span = tuple[float, float]

_REST_S, _REST_M, _REST_RAD = 0.5, 0.003, math.radians(5)
_FALL_M = 0.03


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
    cameras: ClassVar[dict[str, CameraSpec]] = {}
    """Besides `scene` and `wrist`, or in their place."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(self, cell: Cell) -> None:
        if len(cell.arms) < self.arms:
            raise InputError(f"{self.name} needs {self.arms} arms")
        self.cell = cell
        spacing_m = cell.arms["right"].gripper.widest_m
        try:
            self.spec = WorldSpec(objects=self.objects(), spacing_m=spacing_m, cameras=self.cameras)
        except RobolabError:
            raise
        except Exception as error:
            raise InputError(f"the objects of {self.name}: {type(error).__name__}: {error}") from error

    def objects(self) -> dict[str, ObjectSpec]:
        """By name, with a range wherever the seed is to choose."""
        raise NotImplementedError

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        """Whether the goal holds. The referee adds that it must go on holding with everything at rest."""
        raise NotImplementedError

    def demonstrate(self, expert: "Expert") -> Iterator[Floats]:
        """The expert's actions: `yield from expert.pick("red_block")`, and so on."""
        raise InputError(f"{self.name} has no expert: give it a `demonstrate` method")

    def with_cameras_of(self, other: WorldSpec | None) -> WorldSpec:
        """`spec`, and a world file's cameras. The task brings its own objects, so the file's are left out."""
        return self.spec.model_copy(update={"cameras": self.cameras | (other.cameras if other else {})})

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

    def _placed(self, name: str, ahead: Span, left: Span, changes: dict[str, Any]) -> ObjectSpec:
        spans = zip(self.cell.arms["right"].mount_m, (ahead, left), strict=False)
        position_m = [sorted(base_m - self.cell.scale * end for end in span) for base_m, span in spans]
        usual = default_world(self.cell, drawn=True).objects[name].model_dump()
        return ObjectSpec.model_validate(usual | {"position_m": position_m} | changes)


class Grade(Record):
    """How an attempt went."""

    success: bool
    time_s: float
    """Until the goal was met for good, or else the whole attempt."""
    drops: int
    """How often an object fell from a gripper."""
    collisions: int
    """How often an arm came to touch the table, a fixed object, itself or the other arm."""

    def __str__(self) -> str:
        outcome = f"succeeded in {self.time_s:.1f} s" if self.success else f"failed after {self.time_s:.1f} s"
        return f"{outcome}; drops {self.drops}, collisions {self.collisions}"


class Referee:
    """Judges one attempt. Show it a snapshot ten times a second or more."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.success = False
        """The goal has held for the last half second, in which no object moved 3 mm or turned 5°."""
        self._seen: list[Snapshot] = []
        self._done_since: Snapshot | None = None
        self._still_since: Snapshot | None = None
        self._held_at_m: dict[str, float] = {}
        self._drops = self._collisions = 0

    def see(self, now: Snapshot) -> None:
        """Raises RobolabError if the task's own code fails."""
        try:
            is_done = self.task.is_done(now, self._seen)
        except Exception as error:
            raise RobolabError(f"{self.task.name}.is_done: {type(error).__name__}: {error}") from error
        if not is_done:
            self._done_since = self._still_since = None
        elif not self._still_since or not all(
            now.pose(name).is_near(self._still_since.pose(name), _REST_M, _REST_RAD)
            for name in self.task.spec.objects
        ):
            self._done_since, self._still_since = self._done_since or now, now
        self.success = bool(self._still_since and now.time_s - self._still_since.time_s > _REST_S - 1e-6)
        self._collisions += bool(now.collisions) and not (self._seen and self._seen[-1].collisions)
        self._held_at_m |= {name: now.heights_m(name)[0] for name in now.held.values() if name in now.objects}
        for name, height_m in list(self._held_at_m.items()):
            if height_m - now.heights_m(name)[0] > _FALL_M * self.task.cell.scale:
                self._drops += 1
                del self._held_at_m[name]
        self._seen.append(now)

    def grade(self) -> Grade:
        """Of the attempt so far."""
        end = self._done_since if self.success else self._seen[-1] if self._seen else None
        time_s = round(end.time_s - self._seen[0].time_s, 3) if end else 0.0
        return Grade(success=self.success, time_s=time_s, drops=self._drops, collisions=self._collisions)
