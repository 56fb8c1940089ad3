"""Opening and closing a drawer, a door or a lid: by its handle, or by pushing.

The joint leaves each point of the link one path, a line or an arc, and the tool follows the point that it
grips or pushes.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.approaches import HOVER_M, Approach, Effort, retreating, taking
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.goals import Goal
from robolab_ros.manipulation.handles import FACING, handle_grasps, handle_of, surface_of
from robolab_ros.manipulation.joints import MeasuredJoint, measured_joints, moved_by
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.manipulation.pinches import unit
from robolab_ros.manipulation.reach import ArmReach, InTheWayError, Stance
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.routes import CLOSE_M
from robolab_ros.manipulation.segments import CAREFUL_M_S, Script, Segment
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.jointed import PassiveJoint
from robolab_ros.physics.things import assembly_of
from robolab_ros.text import listed

_CLOSED_WITHIN_M, _CLOSED_WITHIN_RAD = 0.003, math.radians(2)
# Shares of a travel: where "open" aims, short of the stop; what counts as open; and any other goal's error.
_AIM, _OPEN, _WITHIN = 0.97, 0.8, 0.05
_OPEN_RAD = math.radians(80)
"""A door that swings wider than this is open, however much further it could go."""
_STEPS = 16
# The tool's top speeds, on an arm of the built-in size. What is pushed any faster runs on by itself.
_PULL_M_S, _PUSH_M_S = 0.25, 0.12
# Pads can swivel on a handle about the line between them. So a tool need not turn all the way with a lid.
_SWIVELS, _PARALLEL = (0.5, 0.0), math.cos(math.radians(15))
_SLACK_RAD = 0.1
"""A handle lets the tool turn this far from its way, as it must on an arm with few axes."""
_GRASPS_TRIED, _PUSHES_TRIED, _SLANTS = 32, 6, (0.0, 1.0, 9.0)
_RUN_UP_M, _ADVANCES = 0.008, 5


@dataclass(frozen=True, eq=False)
class Opened(Goal):
    """A joint is to be open by `share` of its travel: 1 is open, and 0 is closed."""

    subject: str
    spec: PassiveJoint
    ends: tuple[float, float]
    share: float = 1.0

    @staticmethod
    def of(world: Relations, name: str, share: float = 1.0, joint: str = "") -> "Opened":
        """`name` is an object or one of its links. Raises RefusedError unless that leaves one joint."""
        world.body(name)
        found = [each for each in measured_joints(world, name) if each.ends]
        if not found:
            raise RefusedError(f"{name} has nothing that opens")
        # A latch that turns on a door is not what opens.
        main = [each for each in found if name in (each.spec.parent, each.link) and not each.spec.mimic]
        chosen = [each for each in found if joint in (each.name, each.link)] if joint else main or found
        if len(chosen) != 1:
            cause = f"has no joint {joint[:60]!r}" if joint else f"has {len(chosen)} parts that open"
            known = listed([f"{each.link} (joint {each.name})" for each in chosen or found])
            raise RefusedError(f"{name} {cause}; choose from {known}")
        assert chosen[0].ends
        return Opened(chosen[0].link, chosen[0].spec, chosen[0].ends, min(max(share, 0.0), 1.0))

    @property
    def joint(self) -> str:
        return self.spec.name

    @property
    def target(self) -> float:
        closed, opened = self.ends
        return closed + min(self.share, _AIM) * (opened - closed)

    def measured(self, world: Relations) -> MeasuredJoint:
        return MeasuredJoint.of(world, self.spec, self.ends)

    def holds(self, world: Relations) -> bool:
        return self.is_met_at(self.measured(world).position)

    def is_met_at(self, position: float) -> bool:
        (closed, opened), slides = self.ends, self.spec.kind == "prismatic"
        if not self.share:
            return abs(position - closed) < (_CLOSED_WITHIN_M if slides else _CLOSED_WITHIN_RAD)
        share = (position - closed) / (opened - closed)
        if self.share < 1:
            return abs(share - self.share) < _WITHIN
        return share > _OPEN or (not slides and share * abs(opened - closed) > _OPEN_RAD)

    def wanted(self) -> str:
        return {0.0: "closed", 1.0: "open"}.get(self.share, f"{self.share:.0%} open")

    def found(self, world: Relations) -> str:
        joint = self.measured(world)
        if replace(self, share=0.0).is_met_at(joint.position):
            return f"{self.subject} is closed"
        by = abs(joint.position - self.ends[0])
        how_far = f"{1000 * by:.0f} mm" if joint.kind == "prismatic" else f"{math.degrees(by):.0f}°"
        return f"{self.subject} is open by {how_far}"


def move_joint(moves: Moves, goal: Opened) -> Iterator[Segment]:
    """Strokes that meet the goal come first, and then those that go only part of the way."""
    swing, world, joint = _Swing(moves, goal), moves.world, goal.spec
    if not swing.stays(_STEPS):
        raise RefusedError(
            f"{goal.subject} would not stay {goal.wanted()}: its joint has too little friction"
        )
    if (other := swing.blocker()) in world.contents(goal.subject):
        raise RefusedError(f"{goal.subject} cannot be {goal.wanted()}: {other} sticks out of it")
    if other:
        if world.bodies[other].fixed:
            raise RefusedError(f"{goal.subject} cannot be {goal.wanted()}: {other} is in the way")
        yield from moves.aside(other, f"to make room for {goal.subject}", swing.room())
        return
    sides = moves.nearest_first(world.position(goal.subject))
    if held := world.held[sides[0]]:
        yield from moves.aside(held, "to free the gripper", swing.room())
        return
    reaches = [moves.reaches[side] for side in sides if not world.held[side]]
    searches = (swing.pulls(reach, effort) for effort in Effort for reach in reaches)
    # A flap that has dropped lies on its handle.
    edges = (_Swing(moves, goal, by_edge=True).pulls(reach, Effort.ANY_CONFIGURATION) for reach in reaches)
    short: list[_Stroke] = []
    for search in itertools.chain(searches, map(swing.pushes, reaches), edges):
        found = []
        for stroke in search:
            if stroke.steps == _STEPS:
                yield from swing.segment(stroke)
            else:
                found.append(stroke)
        for stroke in sorted(found, key=lambda stroke: -stroke.steps):
            if goal.is_met_at(swing.joint.position + swing.travels[stroke.steps]):
                yield from swing.segment(stroke)
            else:
                short.append(stroke)
    for stroke in sorted(short, key=lambda stroke: -stroke.steps):
        yield from swing.segment(stroke)
    if isinstance(error := moves.error, InTheWayError) and error.name not in {*world.fixed, joint.owner}:
        with moves.trying():
            room = [*swing.room(), world.bodies[error.name]]
            yield from moves.aside(error.name, f"to reach {goal.subject}", room)


@dataclass(frozen=True, eq=False)
class _Stroke:
    reach: ArmReach
    approach: Approach | None
    """To a grasp. A push has none."""
    lead_in: Floats
    rows: Floats
    lead_out: Floats
    steps: int
    """How far it gets, out of `_STEPS`."""


class _Swing:
    """A link's way from where it is to the goal, in steps."""

    def __init__(self, moves: Moves, goal: Opened, by_edge: bool = False) -> None:
        self._moves, self._goal, self._world = moves, goal, moves.world
        self.joint = goal.measured(moves.world)
        self.travels = np.linspace(0, goal.target - self.joint.position, _STEPS + 1)
        self._links = moved_by(moves.world, self.joint)
        self._names = [name for link in self._links for name in (link.name, *moves.world.contents(link.name))]
        self._holder, handle_m = handle_of(moves.world, self.joint, by_edge)
        turn = self.joint.motion(self.travels[-1])[0]
        self._grasps = cache(partial(handle_grasps, link=self._holder, handle_m=handle_m, turn=turn))

    def room(self) -> list[MeasuredObject]:
        return [self._moved(self._links[0], by) for by in self.travels[:: _STEPS // 4]]

    def blocker(self) -> str | None:
        """An object that it would strike, or one in it that would strike its case.

        The links of one object pass through each other.
        """
        world, owner = self._world, self.joint.spec.owner
        own = {owner, *(each.link for each in measured_joints(world, owner))}
        others = [body for name, body in world.standing.items() if name not in {*own, *self._names}]
        case = [world.bodies[name] for name in own - {*self._names}]
        riders = [world.bodies[name] for name in self._names if name not in own]
        pairs = [*itertools.product(self._links, others), *itertools.product(riders, case)]
        for by, (moving, still) in itertools.product(self.travels[1:], pairs):
            if _overlaps(self._moved(moving, by), still):
                return still.name if moving.name in own else moving.name
        return None

    def stays(self, steps: int) -> bool:
        """Whether friction holds it once it is let go there, or its weight takes it on to the stop."""
        world, owner = self._world, self.joint.spec.owner
        assembly = assembly_of(owner, spec := world.specs[owner], world.cell)
        assert assembly
        links = {link.name: link for link in assembly.weighing(spec.mass_kg or assembly.mass_kg).links}
        pull = 0.0
        for body in (self._moved(each, self.travels[steps]) for each in self._links):
            mass_centre_m = body.centre_m + body.rotation @ links[body.name].mass_centre_m
            pull -= links[body.name].mass_kg * GRAVITY_M_S2 * self.joint.velocity_m(mass_centre_m)[2]
        runs_on = pull * self.travels[-1] > 0 and self._goal.share in (0, 1)
        return bool(runs_on or abs(pull) <= links[self.joint.link].friction)

    def pulls(self, reach: ArmReach, effort: Effort) -> Iterator[_Stroke]:
        """A handle that swivels between the pads may work its way out, so that is tried last."""
        swivelling = []
        with self._moves.trying():
            if not self._grasps(reach):
                raise RefusedError(f"{self._goal.subject} has no handle that the gripper can get at")
        for grasp in self._grasps(reach)[:_GRASPS_TRIED]:
            with self._moves.trying():
                approach = taking(reach, self._moves.alone, self._holder, grasp, effort, carried=False)
                if (
                    self.joint.kind != "prismatic"
                    and abs(grasp.pose.rotation[:, 0] @ self.joint.axis) > _PARALLEL
                ):
                    swivelling.append(approach)
                yield self._stroke(reach, approach, approach.retreat[::-1], 1.0)
        for turning, approach in itertools.product(_SWIVELS, swivelling):
            with self._moves.trying():
                yield self._stroke(reach, approach, approach.retreat[::-1], turning)

    def pushes(self, reach: ArmReach) -> Iterator[_Stroke]:
        """With closed fingers, on a face that is square to its way: from above, at a slant, or head on."""
        points_m, normals = surface_of(self._links[0])
        ways_m = np.sign(self.travels[-1]) * np.broadcast_to(self.joint.velocity_m(points_m), points_m.shape)
        levers_m = np.linalg.norm(ways_m, axis=1)
        is_square = (ways_m * normals).sum(axis=1) < -FACING * levers_m
        usable = np.flatnonzero(is_square & (levers_m > levers_m.max() / 2))
        # The hindmost first, and of those the highest: the least is in the way there.
        usable = usable[np.argsort(-(points_m * (normals + 0.1 * UP)).sum(axis=1)[usable])]
        turnings = (1.0,) if self.joint.kind == "prismatic" else (1.0, 0.0)
        for slant, index in itertools.product(_SLANTS, usable[:: len(usable) // _PUSHES_TRIED + 1]):
            along = unit(-UP - slant * normals[index])
            across = unit(np.cross(UP, normals[index] + 1e-3 * (reach.model.arm.mount_m - points_m[index])))
            for x, turning in itertools.product((across, -across), turnings):
                with self._moves.trying():
                    rotation = np.column_stack([x, np.cross(along, x), along])
                    tool = Pose.from_matrix(points_m[index] - reach.gripper.fingertip_m / 2 * along, rotation)
                    yield self._stroke(reach, None, self._up_to(reach, tool, normals[index]), turning)

    def segment(self, stroke: _Stroke) -> Iterator[Segment]:
        goal, left = self._goal, abs(self.travels[-1])

        def fault(after: Relations) -> str:
            is_nearer = abs(goal.target - goal.measured(after).position) < left * (1 - 1 / _STEPS)
            return "" if is_nearer else goal.fault(after)

        with self._moves.trying():
            yield self._moves.scripted(stroke.reach.side, partial(self._write, stroke)).segment(
                self._names, fault
            )

    def _write(self, stroke: _Stroke, script: Script) -> None:
        reach, side, name = stroke.reach, stroke.reach.side, self._goal.subject
        label = f"{'Open' if self._goal.share > self.joint.share else 'Close'} {name}"
        reach.check(np.vstack([stroke.rows, stroke.lead_out]), script.stances, CLOSE_M, self._world.bodies)
        if stroke.approach:
            script.grasp(reach, stroke.approach)
            script.follow(side, stroke.rows, label, _PULL_M_S)
            script.release(reach, stroke.approach.opening, name, stroke.lead_out)
        else:
            script.travel(side, reach.route(script.stances, stroke.lead_in[0]), f"Move to {name}", 0.0)
            script.follow(side, stroke.lead_in, f"Come up to {name}", CAREFUL_M_S)
            script.follow(side, stroke.rows, label, _PUSH_M_S)
            script.follow(side, stroke.lead_out, "Back off", CAREFUL_M_S)

    def _stroke(self, reach: ArmReach, approach: Approach | None, lead_in: Floats, turning: float) -> _Stroke:
        """As far as the arm can follow. The tool turns by the share `turning` of what the link does."""
        name, stance = self._goal.subject, Stance(lead_in[-1], approach.opening if approach else 0.0)
        stances, paths = {**self._moves.alone, reach.side: stance}, [lead_in[-1:]]
        error = RefusedError(f"{reach.name} cannot back clear of {name}")
        try:
            for rows in self._following(reach, stance, turning, pushing=not approach):
                reach.check(rows, stances, CLOSE_M, self._names)
                paths.append(rows[1:])
        except RefusedError as found:
            error = RefusedError(f"to move {name}, {found}")
        for steps in filter(self.stays, range(len(paths) - 1, 1, -1)):
            with suppress(RefusedError):
                rows = np.vstack(paths[: steps + 1])
                back = rows[-1:]
                if not approach:
                    way = np.sign(self.travels[-1]) * self.joint.velocity_m(reach.model.jacobian(rows[-1])[0])
                    back = reach.line(rows[-1], -_RUN_UP_M * unit(way))
                away = retreating(reach, back[-1], self._moved(self._holder, self.travels[steps]))
                reach.check(lead_out := np.vstack([back, away[1:]]), stances, CLOSE_M, self._names)
                return _Stroke(reach, approach, lead_in, rows, lead_out, steps)
        raise error

    def _following(self, reach: ArmReach, start: Stance, turning: float, pushing: bool) -> Iterator[Floats]:
        """The rows of each step. Raises RefusedError where the arm cannot go on, or would hit the link."""
        (point_m, rotation, _), angles = reach.model.jacobian(start.angles), start.angles
        # Fingers that push are let into the link a little. Open ones may have a handle inside their hulls.
        lead = (
            pushing * np.sign(self.travels[-1]) * 3 * CLOSE_M / np.linalg.norm(self.joint.velocity_m(point_m))
        )
        is_watched = pushing or not reach.touches(angles, start.opening, self._holder.name)
        for by in self.travels[1:]:
            turn, shift_m = self.joint.motion(by)
            tool = Pose.from_matrix(turn @ point_m + shift_m, self.joint.motion(turning * by)[0] @ rotation)
            rows = reach.through(angles, [tool], _SLACK_RAD)
            around = Surroundings(
                reach.model, [self._moved(each, by + lead) for each in self._links], start.opening
            )
            if is_watched and around.gaps_m(rows[-1:], CLOSE_M).min() <= 0:
                raise RefusedError(f"{reach.name} would hit {self._goal.subject}")
            angles = rows[-1]
            yield rows

    def _up_to(self, reach: ArmReach, tool: Pose, normal: Floats) -> Floats:
        """Rows that bring closed fingers in along their axis, and then towards `tool` until they touch."""
        name, around = self._goal.subject, Surroundings(reach.model, self._links[:1], 0.0)
        angles = reach.solve(tool.moved((hover_m := HOVER_M * reach.scale) * normal), name, thorough=True)
        # Each move is as long as the gap that is left, and so never passes the surface.
        for _ in range(_ADVANCES):
            gap_m = around.gaps_m(angles[None], hover_m).item()
            angles = reach.line(angles, -max(gap_m - CLOSE_M / 4, 0.0) * normal)[-1]
        if not 0 < gap_m < CLOSE_M:
            raise RefusedError(f"there is no room for the gripper behind {name}")
        run_up = reach.line(angles, _RUN_UP_M * normal)
        way_in = retreating(reach, run_up[-1], self._links[0])
        reach.check(way_in, {**self._moves.alone, reach.side: Stance(angles, 0.0)}, CLOSE_M)
        return np.vstack([run_up, way_in[1:]])[::-1]

    def _moved(self, body: MeasuredObject, by: float) -> MeasuredObject:
        turn, shift_m = self.joint.motion(by)
        return replace(body, centre_m=turn @ body.centre_m + shift_m, rotation=turn @ body.rotation)


def _overlaps(body: MeasuredObject, other: MeasuredObject) -> bool:
    if 2 * math.dist(body.centre_m, other.centre_m) > math.hypot(*body.size_m) + math.hypot(*other.size_m):
        return False
    points_m = (surface_of(body)[0] - other.centre_m) @ other.rotation
    return bool(other.geometry.contains(points_m, -CLOSE_M).any())
