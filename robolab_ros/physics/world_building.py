"""Puts a table's objects into an engine, with the surfaces, drives and solver that make a grip hold."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Vector3
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.models.urdf import Limit
from robolab_ros.physics.engine.forms import Ground
from robolab_ros.physics.engine.protocol import Engine, Motor, Solver, Surface
from robolab_ros.physics.jointed import Assembly
from robolab_ros.physics.robot_simulation import STEP_S
from robolab_ros.physics.things import Thing

FARTHEST_M = 10.0
"""That an object may be put from the origin."""

_PAD_FRICTION, _TABLE_FRICTION = 1.2, 0.7
_GRIP_GAIN, _LUNGE_M_S, _LUNGE_M_S_PER_N = 1.0, 0.8, 0.02
_CONTACT_GAIN, _SLOP_M = 0.4, 0.00005
_SINKING_M, _ITERATIONS, _MOST_GRIP_ITERATIONS = 0.0015, (80, 400), 3000
# With no anchor, what is held would creep round between the pads: a block until it stood on an edge.
_PAD = Surface(_PAD_FRICTION, anchored=True, renewal_steps=12, patch_m=0.002)
# A weight lies on a thing for longer than a grip lasts, so it may sink this many times less.
_PILE_MARGIN = 5
_GEAR_EFFORT = 1000.0
_SLEEP_SPEED = 0.005


def build(engine: Engine, cell: Cell, limits: Mapping[str, Limit], things: Mapping[str, Thing]) -> None:
    """For an engine that has the cell's URDF already."""
    anchored = not any(thing.rolling_friction_m for thing in things.values())
    engine.set_surface("table", Surface(_TABLE_FRICTION, anchored=anchored))
    for pair in cell.touching:
        engine.ignore_pair(*pair)
    for name, mimic in cell.mimics.items():
        # Two drives that both push at their limit would let what they hold drift sideways.
        if mimic.multiplier:
            effort = 7 * cell.limits[mimic.leader].effort
            engine.couple(mimic.leader, name, mimic.multiplier, mimic.offset, effort)
    for finger in (name for arm in cell.arms.values() for name in arm.gripper.finger_links):
        engine.set_surface(finger, _PAD)
    engine.add(Ground(), name="floor")
    # Neither can move, but PyBullet would solve their contacts in every step.
    engine.ignore_pair("table", "floor")
    force_n = max(arm.gripper.force_n(limits) for arm in cell.arms.values())
    for row, (name, thing) in enumerate(things.items(), 1):
        # Out of the way, so that the world as it is made owes nothing to its first layout.
        away_m = (0.0, 0.0, row * FARTHEST_M)
        if not thing.assembly:
            engine.add(thing.form, thing.mass_kg, away_m, name=name)
        elif not thing.joint:
            _add_jointed(engine, thing.assembly, thing.spec.fixed, away_m)
        holds_others = anchored and thing.spec.shape == "container"
        surface = Surface(thing.spec.friction, thing.rolling_friction_m, holds_others)
        engine.set_surface(name, replace(surface, grip_iterations=_iterations(thing, force_n)))
    engine.track([*(arm.tool_link for arm in cell.arms.values()), *things])


def solver_for(cell: Cell, things: Mapping[str, Thing]) -> Solver:
    heaviest_kg = max((thing.mass_kg for thing in things.values() if not thing.spec.fixed), default=0.0)
    piled = (_iterations(thing, _PILE_MARGIN * heaviest_kg * GRAVITY_M_S2) for thing in things.values())
    # A small arm's drives converge slowly: with the fewest, the SO-101 rests 0.7 mm off its setpoints.
    iterations = int(np.clip(max([_ITERATIONS[0] / cell.scale, *piled]), *_ITERATIONS))
    # Each of a mesh's pieces has contacts of its own, so at rest it costs ten times what a block does.
    has_meshes = any(thing.hull_m is not None for thing in things.values())
    sleep_speed = _SLEEP_SPEED if has_meshes else 0.0
    return Solver(iterations, contact_gain=_CONTACT_GAIN, slop_m=_SLOP_M, sleep_speed=sleep_speed)


def finger_drives(cell: Cell, limits: Mapping[str, Limit]) -> dict[str, Motor]:
    """A blocked finger lunges no faster than it must: if it loses its contact, it goes that far."""
    drives = {}
    for gripper in (arm.gripper for arm in cell.arms.values()):
        lunge_m_s = max(_LUNGE_M_S, _LUNGE_M_S_PER_N * gripper.force_n(limits))
        lunge_m_s *= len(gripper.finger_links) - (gripper.fixed_jaw_m is not None)
        for name, per_m in gripper.force_per_effort().items():
            drives[name] = Motor(limits[name].effort, _GRIP_GAIN, limits[name].velocity, lunge_m_s * per_m)
    return drives


def weakened(cell: Cell, grip_force_n: float | None) -> dict[str, Limit]:
    limits = dict(cell.limits)
    if grip_force_n is not None:
        if not 0 <= grip_force_n < math.inf:
            raise InputError(f"a grip's force is 0 N or more, not {grip_force_n}")
        for gripper in (arm.gripper for arm in cell.arms.values()):
            effort = grip_force_n / sum(gripper.force_per_effort().values())
            for name in gripper.joints:
                limits[name] = replace(limits[name], effort=min(effort, limits[name].effort))
    return limits


def _add_jointed(engine: Engine, assembly: Assembly, fixed: bool, position_m: Vector3) -> None:
    engine.add_jointed(assembly.urdf(engine.hull_skin_m), fixed, position_m)
    links = {joint.name: joint.link for joint in assembly.joints}
    for joint in assembly.joints:
        if (gear := joint.mimic) and gear.multiplier:
            engine.couple(links[gear.leader], joint.link, gear.multiplier, gear.offset, _GEAR_EFFORT)


def _iterations(thing: Thing, force_n: float) -> int:
    """Enough that such a force does not push it into a finger, or into what it lies on.

    Each iteration passes on only that object's momentum, so it sinks by F·Δt² / (m · gain · iterations).
    """
    needed = force_n * STEP_S**2 / ((_felt_mass_kg(thing) or math.inf) * _CONTACT_GAIN * _SINKING_M)
    return int(min(needed, _MOST_GRIP_ITERATIONS))


def _felt_mass_kg(thing: Thing) -> float:
    """At the end of a long object a finger turns it too, and so feels less: m / (1 + m·r² / I)."""
    _, width_m, length_m = sorted(thing.parts[0].size_m)
    return thing.mass_kg / (1 + 3 * (length_m - width_m) ** 2 / (length_m**2 + width_m**2))
