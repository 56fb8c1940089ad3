"""The one measured scene of a table: its arms and its objects."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.axes import is_squeezing
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.manipulation.relations import Relations
from robolab_ros.models.cell import Cell, builtin_cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import ObjectSpec, WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.things import rigid_specs
from robolab_ros.robots.model import ArmModel

if TYPE_CHECKING:
    from robolab_ros.physics.world import World

_TOUCHING_M = 0.0005


@dataclass(eq=False)
class Snapshot(Relations):
    """What is measured at one instant, in the `world` frame. A world gives one, and so does a live frame."""

    time_s: float
    angles: dict[Side, Floats]
    openings: dict[Side, float]
    tools: dict[Side, Pose]
    held: dict[Side, str | None]
    objects: dict[str, SceneObject]
    """A container is its floor, and its walls are objects too."""
    collisions: Set[tuple[str, str]] = frozenset()
    """Each link that touches the table, another link or a fixed object, with what it touches."""
    touched: Set[str] = frozenset()
    """The objects that an arm touches."""
    fixed: Set[str] = frozenset()
    cell: Cell = field(default_factory=builtin_cell, repr=False)
    joints: Floats = field(default_factory=lambda: np.empty(0))
    """In the order of the cell's limits."""
    specs: Mapping[str, ObjectSpec] = field(default_factory=dict, repr=False)
    steps: Sequence[Floats] = field(default=(), repr=False)
    """The world's own list of rows for `traces`, if it keeps one. It goes on past this instant."""
    seed: int | None = None
    """Of the layout, for a task that draws more by it."""

    @classmethod
    def of(cls, world: "World") -> Self:
        """With the engine's own contacts."""
        measured, cell, specs = world.measure(), world.cell, world.rigid_specs
        fixed = {name for name, item in specs.items() if item.fixed}
        # A drawer is there to be touched, and is never carried.
        links = specs.keys() - world.spec.objects.keys()
        touches = [
            (link, name)
            for link, name in world.contacts()
            if name in specs and link not in specs and link not in ("table", "floor")
        ]
        now = cls(
            measured.time_s,
            {},
            {},
            {},
            {},
            {item.name: item for item in world.objects()},
            world.collisions().union(touch for touch in touches if touch[1] in fixed - links),
            {name for _, name in touches},
            fixed,
            cell,
            measured.positions,
            specs,
            world.trace,
            world.seed,
        )
        at = dict(zip(cell.limits, measured.positions.tolist(), strict=True))
        for (side, arm), frame in zip(cell.arms.items(), measured.frames.tolist(), strict=False):
            now.angles[side] = np.array([at[name] for name in arm.joints])
            now.openings[side] = world.opening(side)
            now.tools[side] = Pose(tuple(frame[:3]), tuple(frame[3:7]))
            held = world.held(side) if touches else None
            now.held[side] = None if held in links else held
        return now

    @classmethod
    def measured(
        cls,
        cell: Cell,
        spec: WorldSpec,
        models: Mapping[Side, ArmModel],
        sample: JointSample,
        objects: Iterable[SceneObject],
    ) -> Self:
        """From `joint_states` and `scene`, which tell of no contacts.

        What lies between a gripper's fingers counts as touched, and as held if they squeeze. What hangs
        on one finger is touched too.
        """
        specs = rigid_specs(spec.objects, cell)
        column = {name: index for index, name in enumerate(sample.joint_names)}
        now = cls(
            sample.time_s,
            {},
            {},
            {},
            {},
            {item.name: item for item in objects},
            fixed={name for name, item in specs.items() if item.fixed},
            cell=cell,
            specs=specs,
            joints=sample.positions[[column[name] for name in cell.limits]],
        )
        for side, arm in cell.arms.items():
            fingers, gripper = [column[name] for name in arm.gripper.joints], arm.gripper
            now.angles[side] = sample.positions[[column[name] for name in arm.joints]]
            now.tools[side] = models[side].tool_pose(now.angles[side])
            now.openings[side] = gripper.opening(sample.positions[fingers])
            squeezes = is_squeezing(cell, gripper, sample) and now.openings[side] > 0.02
            # What is squeezed is between the pads, though a neighbour may be nearer the line's ends.
            span_m = gripper.gap_m(now.openings[side]) if squeezes else gripper.widest_m
            loose = [
                body for body in now.bodies.values() if not body.fixed and (squeezes or not body.is_container)
            ]
            between = _between_fingers(loose, now.tools[side], span_m)
            now.held[side] = between if squeezes else None
            now.touched |= {between} if between else set()
            near = (body for body in now.bodies.values() if _is_near(body, now.tools[side], gripper.widest_m))
            now.touched |= _hooked(near, models[side], now.angles[side], now.openings[side])
        return now


def _between_fingers(bodies: Iterable[MeasuredObject], tool: Pose, span_m: float) -> str | None:
    """The object that takes up most of the line between the fingers. Of two, it is the nearer."""
    widths_m = {
        body.name: sum(body.width_between_m(tool, span_m, margin_m) for margin_m in (0.008, 0.002))
        for body in bodies
    }
    return max(filter(widths_m.get, widths_m), key=widths_m.__getitem__, default=None)


def _is_near(body: MeasuredObject, tool: Pose, within_m: float) -> bool:
    return math.dist(body.centre_m, tool.position_m) < math.hypot(*body.size_m) / 2 + within_m


def _hooked(bodies: Iterable[MeasuredObject], model: ArmModel, angles: Floats, opening: float) -> set[str]:
    """Those that the arm touches, of the objects with a loop or a notch for a finger to catch in."""
    concave = [body for body in bodies if body.mesh and not body.fixed and len(body.geometry.pieces) > 1]
    if not concave:
        return set()
    (gaps_m,) = Surroundings(model, concave, opening).gaps_m(angles[None], 2 * _TOUCHING_M)
    return {body.name for body, gap_m in zip(concave, gaps_m, strict=True) if gap_m < _TOUCHING_M}
