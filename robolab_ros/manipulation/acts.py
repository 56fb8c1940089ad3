"""The goals that are not about setting an object down: holding it, pushing it, and the arm's own moves."""

import math
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.goals import PLACED_WITHIN_M, TURNED_WITHIN_RAD, Goal
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import Quaternion
from robolab_ros.motion.pose import Pose
from robolab_ros.text import point_text


@dataclass(frozen=True)
class Held(Goal):
    subject: str
    side: Side | None = None

    def holds(self, world: Relations) -> bool:
        return any(self.side in (side, None) for side in world.holders(self.subject))

    def wanted(self) -> str:
        return f"in the {self.side} gripper" if self.side else "in a gripper"


@dataclass(frozen=True)
class Passable(Held):
    """Held so that the other gripper has room too."""


@dataclass(frozen=True, eq=False)
class Pushed(Goal):
    """What slides also turns, so it is less exact than what is carried."""

    subject: str
    place_m: Floats
    within_m: float

    def holds(self, world: Relations) -> bool:
        return self.error_m(world) <= self.within_m and not world.holder(self.subject)

    def wanted(self) -> str:
        return f"pushed to {point_text(self.place_m, 3)}"

    def found(self, world: Relations) -> str:
        error_mm = self.error_m(world) * 1000
        return f"{world.whereabouts(self.subject)}, pushed to {error_mm:.0f} mm from its target"

    def error_m(self, world: Relations) -> float:
        return math.dist(world.position(self.subject)[:2], self.place_m)


@dataclass(frozen=True, eq=False)
class ToolAt(Goal):
    sides: tuple[Side, ...]
    """Any one of them."""
    point_m: Floats
    orientation: Quaternion | None = None
    """Of the tool. With none it points down, or keeps what it holds the same way up."""
    subject = ""

    def holds(self, world: Relations) -> bool:
        miss_m, side = self._nearest(world)
        return miss_m <= PLACED_WITHIN_M and self._miss_rad(world, side) <= TURNED_WITHIN_RAD

    def wanted(self) -> str:
        return f"at {point_text(self.point_m, 3)}" + ", in that orientation" * bool(self.orientation)

    def found(self, world: Relations) -> str:
        miss_m, side = self._nearest(world)
        at = point_text(world.tools[side].position_m, 3)
        miss = f"{miss_m * 1000:.1f} mm"
        miss += f" and {math.degrees(self._miss_rad(world, side)):.0f}°" * bool(self.orientation)
        return f"{world.arm_text(side, 'gripper')} is at {at}, {miss} from its target"

    def error_m(self, world: Relations) -> float:
        return self._nearest(world)[0]

    def _miss_rad(self, world: Relations, side: Side) -> float:
        return (
            world.tools[side].distance_to(Pose((0, 0, 0), self.orientation))[1] if self.orientation else 0.0
        )

    def _nearest(self, world: Relations) -> tuple[float, Side]:
        return min((math.dist(world.tools[side].position_m, self.point_m), side) for side in self.sides)


@dataclass(frozen=True)
class AtHome(Goal):
    side: Side
    subject = ""

    def holds(self, world: Relations) -> bool:
        assert isinstance(world, Snapshot)
        return bool(np.abs(world.angles[self.side] - world.cell.arms[self.side].home).max() < 0.01)

    def wanted(self) -> str:
        return "at home"

    def found(self, world: Relations) -> str:
        return f"{world.arm_text(self.side)} is {'at' if self.holds(world) else 'not at'} home"


@dataclass(frozen=True)
class Fingers(Goal):
    side: Side
    closed: bool
    subject = ""

    def holds(self, world: Relations) -> bool:
        assert isinstance(world, Snapshot)
        held, opening = world.held[self.side], world.openings[self.side]
        return bool(held or opening < 0.03) if self.closed else not held and opening > 0.97

    def wanted(self) -> str:
        return "closed" if self.closed else "open"

    def found(self, world: Relations) -> str:
        assert isinstance(world, Snapshot)
        held, opening = world.held[self.side], world.openings[self.side]
        gap_m = world.cell.arms[self.side].gripper.gap_m(opening)
        state = f"holds {held}" if held else f"is {self.wanted()}" if self.holds(world) else "is stuck"
        return (
            f"{world.arm_text(self.side, 'gripper')} {state}, with {gap_m * 1000:.0f} mm between its fingers"
        )


@dataclass(frozen=True)
class Shown(Goal):
    """A gesture leaves no trace in the world: it is met by a segment whose keyframes were all passed."""

    side: Side
    name: str
    times: int
    subject = ""

    def holds(self, world: Relations) -> bool:
        return False

    def wanted(self) -> str:
        return f"seen to {self.name}"

    def found(self, world: Relations) -> str:
        return f"{world.arm_text(self.side)} passed every keyframe of its {self.name}"
