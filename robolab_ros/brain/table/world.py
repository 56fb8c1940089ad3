"""The arms and the objects at one instant, as measured, and what stands on or in what."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.table.bodies import MeasuredObject
from robolab_ros.brain.text import point_text
from robolab_ros.config import suggestion
from robolab_ros.errors import RefusedError
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.robots.model import ArmModel

RESTING_M = 0.004
"""What is this near above a surface rests on it."""

_SQUEEZING_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class ArmState:
    angles: Floats
    opening: float
    tool: Pose
    held: str | None = None


@dataclass(frozen=True, eq=False)
class TableWorld:
    cell: Cell
    joints: Floats
    """In the order of the cell's limits."""
    arms: Mapping[Side, ArmState]
    bodies: Mapping[str, MeasuredObject]
    parts: tuple[SceneObject, ...]
    """As the scene lists them."""

    @staticmethod
    def measured(
        cell: Cell,
        spec: WorldSpec,
        models: Mapping[Side, ArmModel],
        sample: JointSample,
        objects: Iterable[SceneObject],
    ) -> "TableWorld":
        parts, column = tuple(objects), {name: index for index, name in enumerate(sample.joint_names)}
        bodies = {item.name: _body(item, spec) for item in parts if item.name in spec.objects}
        arms = {}
        for side, arm in cell.arms.items():
            angles = sample.positions[[column[name] for name in arm.joints]]
            fingers, gripper = [column[name] for name in arm.gripper.joints], arm.gripper
            tool, opening = models[side].tool_pose(angles), gripper.opening(sample.positions[fingers])
            closing = np.sign(np.subtract(gripper.closed, gripper.open)) * sample.efforts[fingers]
            efforts = [cell.limits[name].effort for name in gripper.joints]
            squeezes = (closing / efforts).max() > _SQUEEZING_SHARE and opening > 0.02
            held = _between_fingers(bodies.values(), tool, gripper.widest_m) if squeezes else None
            arms[side] = ArmState(angles, opening, tool, held)
        return TableWorld(cell, sample.positions[[column[name] for name in cell.limits]], arms, bodies, parts)

    def body(self, name: str) -> MeasuredObject:
        if name not in self.bodies:
            known = suggestion(name, self.bodies) if self.bodies else "this world has none"
            raise RefusedError(f"there is no object {name[:60]!r}; {known}")
        return self.bodies[name]

    def position(self, name: str) -> Floats:
        return self.body(name).centre_m

    def placing(self, name: str) -> Floats:
        """x, y, z and yaw: all that it takes to put the object back."""
        return np.append(self.position(name), self.body(name).yaw_rad)

    def holder(self, name: str) -> Side | None:
        return next((side for side, arm in self.arms.items() if arm.held == name), None)

    def arm_text(self, side: Side, part: str = "arm") -> str:
        return f"the {side} {part}" if len(self.arms) > 1 else f"the {part}"

    @cached_property
    def standing(self) -> dict[str, MeasuredObject]:
        """All but what is held."""
        return {name: body for name, body in self.bodies.items() if not self.holder(name)}

    def supports(self, name: str) -> tuple[str, ...]:
        """What it rests on top of. That is nothing on the table, or on a container's floor."""
        if name not in self._supports:
            self._supports[name] = self._find_supports(self.body(name))
        return self._supports[name]

    def below(self, name: str) -> str | None:
        return next(iter(self.supports(name)), None)

    def above(self, name: str) -> list[str]:
        """All that it carries, a container's contents too, lowest first."""
        base, found = self.body(name), {name}
        for other in sorted(self.standing.values(), key=lambda body: body.bottom_m):
            if other.bottom_m > base.bottom_m and (
                self.container_of(other.name) == name or found.intersection(self.supports(other.name))
            ):
                found.add(other.name)
        return sorted(found - {name}, key=lambda each: (self.bodies[each].bottom_m, each))

    def container_of(self, name: str) -> str | None:
        """The container that it is in, itself or as part of a pile."""
        body = self.body(name)
        if self.holder(name):
            return None
        if below := self.below(name):
            return self.container_of(below)
        around = [
            other
            for other in self.standing.values()
            if other.kind == "container"
            and other.bottom_m < body.bottom_m < other.top_m
            and other.covers(body.centre_m)
        ]
        return max(around, key=lambda other: other.bottom_m).name if around else None

    def is_on_table(self, name: str) -> bool:
        is_level = abs(self.body(name).bottom_m - TABLE_HEIGHT_M) < RESTING_M
        return is_level and not (self.holder(name) or self.supports(name) or self.container_of(name))

    def has_fallen(self, name: str) -> bool:
        return float(self.body(name).centre_m[2]) < TABLE_HEIGHT_M - RESTING_M

    def whereabouts(self, name: str) -> str:
        centre_m = self.position(name)
        if side := self.holder(name):
            return f"{name} is held by {self.arm_text(side, 'gripper')} at {point_text(centre_m, 3)}"
        if self.has_fallen(name):
            where = "has fallen off the table, and is"
        elif supports := self.supports(name):
            where = f"stands on {' and '.join(supports)}"
        elif container := self.container_of(name):
            where = f"is in {container}"
        else:
            where = "stands on the table"
        return f"{name} {where} at {point_text(centre_m[:2], 3)}"

    def shift_m(self, other: "TableWorld", name: str) -> float:
        """How far the object's rim is from where it is in the other world."""
        here, there = self.bodies[name], other.bodies[name]
        turn = 0.0 if here.rolls else float(np.abs(here.rotation - there.rotation).max())
        return max(math.dist(here.centre_m, there.centre_m), turn * float(here.size_m.max()) / 2)

    def is_like(self, other: "TableWorld", within_m: float, within_rad: float) -> bool:
        return (
            self.bodies.keys() == other.bodies.keys()
            and all(
                arm.held == other.arms[side].held
                and np.abs(arm.angles - other.arms[side].angles).max() < within_rad
                for side, arm in self.arms.items()
            )
            and all(self.shift_m(other, name) < within_m for name in self.bodies)
        )

    @cached_property
    def _supports(self) -> dict[str, tuple[str, ...]]:
        return {}

    def _find_supports(self, body: MeasuredObject) -> tuple[str, ...]:
        if self.holder(body.name) or body.bottom_m < TABLE_HEIGHT_M + min(RESTING_M, body.height_m / 2):
            return ()
        lower = [
            other
            for other in self.standing.values()
            if other.bottom_m < body.bottom_m - 1e-3 and body.gap_m(other) < -1e-3
        ]
        flush = [other.name for other in lower if abs(other.top_m - body.bottom_m) < RESTING_M]
        # On a ramp, or leaning on a neighbour, it is lower than the top of what carries it.
        sunk = [other.name for other in lower if other.kind != "container" and other.top_m > body.bottom_m]
        return tuple(flush or sunk)


def _body(item: SceneObject, world: WorldSpec) -> MeasuredObject:
    spec, rotation = world.objects[item.name], Pose(item.position_m, item.orientation).rotation
    size_m, centre_m = np.array(item.size_m), np.array(item.position_m)
    if spec.shape == "container" and spec.size_m:
        size_m = np.array(spec.size_m)
        centre_m = centre_m + (size_m[2] - spec.wall_m) / 2 * rotation[:, 2]
    rotation = np.eye(3) if spec.shape == "sphere" else rotation
    return MeasuredObject(
        item.name, spec.shape, item.color, size_m, centre_m, rotation, spec.fixed, spec.wall_m
    )


def _between_fingers(bodies: Iterable[MeasuredObject], tool: Pose, widest_m: float) -> str | None:
    """The object that most of the line between the fingers runs through."""
    line_m = tool.position_m + np.linspace(-0.5, 0.5, 21)[:, None] * widest_m * tool.rotation[:, 0]
    inside = {
        body.name: (np.abs((line_m - body.centre_m) @ body.rotation) < body.size_m / 2 + 0.008)
        .all(axis=1)
        .sum()
        for body in bodies
        if body.kind != "container" and not body.fixed
    }
    return max((name for name in inside if inside[name]), key=inside.__getitem__, default=None)
