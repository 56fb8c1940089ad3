"""The next segment towards a goal, from the world as it is now. Each method offers several, best first."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.acts import Held, Passable
from robolab_ros.manipulation.approaches import HOVER_M, Approach, Effort, leaving, taking
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.fingers import Grasp
from robolab_ros.manipulation.goals import Free, Goal, Resting
from robolab_ros.manipulation.grasps import CARRYING, Purpose, at_the_end, no_grasp
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.placements import EASY_REACH
from robolab_ros.manipulation.reach import ArmReach, InTheWayError, Stance, Stances, stances_in
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.routes import CLOSE_M
from robolab_ros.manipulation.segments import CAREFUL_M_S, Script, Segment
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose, rotation_matrix
from robolab_ros.robots.model import ArmModel

_POSES_TRIED, _POSES_TRIED_HARD = 32, 6
# For each round, how many grasps have been tried by its end, and how much more than the best they may cost.
_ROUNDS = ((8, 0.2), (20, math.inf), (48, math.inf))
_UPRIGHT = math.cos(math.radians(15))
_ASIDE_RAD = 0.8
_TIPPED_RAD = np.radians((2.0, 40.0))
_LEANS_RAD = np.radians((25.0, 40.0))
# Shares of the gripper's widest gap: how long an object must be for two, and how far from its end each grips.
_LONG_ENOUGH, _INSET = 1.5, 0.3
# A hand's size along the tool's axes, in the same shares.
_HAND = np.array([2.6, 1.0, 1.0])


class Moves:
    """`reserved` are places that later goals need. `error` is why the best idea came to nothing."""

    def __init__(
        self,
        world: Snapshot,
        models: Mapping[Side, ArmModel],
        speed: float = 1.0,
        reserved: Sequence[MeasuredObject] = (),
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        self.world, self._models, self._speed, self._checkpoint = world, models, speed, checkpoint
        self.reaches = {side: ArmReach(world, side, models) for side in models}
        self.error: RefusedError | None = None
        self._reserved, self._effort, self._round = list(reserved), Effort.FROM_HOME, 0
        self._grasps: dict[tuple[Side, MeasuredObject, Purpose], Iterator[Grasp]] = {}
        self._freed: set[str] = set()
        self._clearing: set[str] = set()
        self._offered: list[tuple[Side, Pose]] = []

    @contextmanager
    def trying(self) -> Iterator[None]:
        self._checkpoint()
        try:
            yield
        except RefusedError as error:
            # That something is out of one arm's reach says least.
            if self.error is None or ("reach" in str(self.error)[-6:] and "reach" not in str(error)[-6:]):
                self.error = error

    def scripted(self, side: Side, write: Callable[[Script], object]) -> Script:
        """If the other arm is in the way, it first swings out of it."""
        script = Script(self.world, self._models, self._speed)
        try:
            write(script)
        except RefusedError as error:
            if "other arm" not in str(error):
                raise
            script, other = Script(self.world, self._models, self._speed), other_side(side)
            script.stances = {each: replace(stance, stays=True) for each, stance in script.stances.items()}
            script.travel(other, self.reaches[other].route(script.stances, self._parked(other)), "Make way")
            write(script)
        return script

    def nearest_first(self, point_m: Floats) -> list[Side]:
        arms = self.world.cell.arms
        return sorted(
            arms, key=lambda side: (bool(self.world.held[side]), math.dist(arms[side].mount_m, point_m))
        )

    def rounds(self) -> Iterator[None]:
        """Each makes `takings` and `leaving` look harder: for other angles, and then for other grasps."""
        for self._round, self._effort in itertools.product(range(len(_ROUNDS)), Effort):
            yield

    def put(self, goal: Resting, remark: str = "") -> Iterator[Segment]:
        world, name = self.world, goal.subject
        body, holder = world.body(name), world.holder(name)
        blockers, cover = goal.blockers(world), self.cover(name)
        if not holder:
            self._require_a_grasp(body, bool(blockers or cover))
        if cover:
            yield from self.aside(cover, f"to uncover {name}", [body])
            return
        if blockers:
            top = [blockers[-1], *world.above(blockers[-1])][-1]
            yield from self.aside(
                top, f"to make room for {name}", [world.bodies[top]] * (not world.holder(top))
            )
            return
        ways = _ways_down(body) if holder else [body.levelled()]
        each = _POSES_TRIED // len(ways)
        poses = [at for way in ways for at in itertools.islice(goal.poses(world, way, self._reserved), each)]
        if not poses:
            raise RefusedError(f"there is no room for {name} {goal.wanted()}")
        turns_over = (poses[0].rotation[2] @ body.rotation[2]) < _UPRIGHT
        if turns_over and poses[0].up[2] < _UPRIGHT and (contents := world.contents(name)):
            yield from self.aside(contents[-1], f"to empty {name}", [body])
        elif holder:
            yield from self._put_held(holder, goal, poses, remark)
        else:
            purpose = Purpose(later=poses[:1] if turns_over else ())
            for _ in self.rounds():
                for segment in self._fetch(goal, poses, purpose):
                    yield replace(segment, remark=segment.remark or remark)
            yield from self._make_room(body)

    def aside(self, name: str, why: str, reserved: Sequence[MeasuredObject] = ()) -> Iterator[Segment]:
        if name in self._clearing:
            raise RefusedError(f"{name} cannot be set aside {why}: each is in the other's way")
        self._reserved += [replace(body, name="") for body in reserved]
        self._clearing.add(name)
        try:
            yield from self.put(Free(name, self.world.position(name)[:2]), f"{name} was set aside {why}")
        finally:
            self._clearing.remove(name)

    def hold(self, goal: Held) -> Iterator[Segment]:
        world, name = self.world, goal.subject
        body, holder = world.body(name), world.holder(name)
        if holder:
            yield from self._pass(holder, None)
            return
        self._require_a_grasp(body, bool(cover := self.cover(name)))
        if cover:
            yield from self.aside(cover, f"to uncover {name}", [body])
            return
        for _ in self.rounds():
            if isinstance(goal, Passable) and goal.side:
                yield from self._pick_to_pass(goal.side, body)
                continue
            for side in [goal.side] if goal.side else self.nearest_first(body.centre_m):
                for approach in self.takings(side, body):
                    yield from self.pick(side, approach)
            if goal.side and len(world.cell.arms) > 1:
                yield from self._pick_to_pass(other_side(goal.side), body)
        yield from self._make_room(body)

    def takings(
        self, side: Side, body: MeasuredObject, purpose: Purpose = CARRYING, stances: Stances | None = None
    ) -> Iterator[Approach]:
        """Of this round's grasps, those that the arm can take: among `stances`, or else `alone`."""
        reach, key = self.reaches[side], (side, body, purpose)
        self._grasps[key], found = itertools.tee(self._grasps.get(key) or reach.grasps(body, purpose))
        least = math.inf
        for index, grasp in enumerate(itertools.islice(found, _ROUNDS[self._round][0])):
            least = min(least, grasp.cost)
            is_due = [index < count and grasp.cost <= least + more for count, more in _ROUNDS]
            if not is_due[self._round]:
                return
            if is_due.index(True) == self._round:
                with self.trying():
                    yield taking(reach, stances or self.alone, body, grasp, self._effort, purpose.carried)

    def pick(self, side: Side, approach: Approach) -> Iterator[Segment]:
        name, riders = approach.load.body.name, approach.load.riders
        if held := self.world.held[side]:
            # It may have been picked up to make room for this grasp, so the hand's room is kept too.
            reach = self.reaches[side]
            tool, size_m = reach.model.tool_pose(approach.rise[0]), _HAND * reach.gripper.widest_m
            hand = MeasuredObject("", "box", "", size_m, np.array(tool.position_m), tool.rotation)
            yield from self.aside(held, "to free the gripper", [approach.load.body, hand])
            return

        # More is asked for only if a pick has failed, and with the hand turned round it would fail again.
        tool = approach.load.tool_for(approach.load.body)
        if any(side == each and _is_mirrored(tool, other) for each, other in self._offered):
            return

        def fault(world: Relations) -> str:
            lifted = world.body(name).bottom_m > approach.load.body.bottom_m + 0.005
            is_held = lifted and world.held[side] == name
            return _spilt(world, approach.load) if is_held else f"{name} slipped out of the fingers"

        with self.trying():
            script = self.scripted(side, lambda on: on.take(self.reaches[side], approach))
            self._offered.append((side, tool))
            yield script.segment([name, *riders], fault)

    def leaving(self, side: Side, load: Load, placed: MeasuredObject, goal: Goal) -> Approach | None:
        with self.trying():
            what = f"the place for {goal.subject} {goal.wanted()}"
            return leaving(self.reaches[side], self.alone, load, placed, what, self._effort)
        return None

    def cover(self, name: str) -> str | None:
        """The topmost of what it carries. What it contains goes with it."""
        contents = self.world.contents(name)
        return next((each for each in self.world.above(name)[::-1] if each not in contents), None)

    def _require_a_grasp(self, body: MeasuredObject, as_it_lies: bool) -> None:
        """What cannot be grasped is refused before anything is cleared for it."""
        reach = self.reaches["right"]
        found = reach.grasps(body, alone=True)
        if as_it_lies and not any(found):
            raise no_grasp(body, reach.shape)

    def _pick_to_pass(self, side: Side, body: MeasuredObject) -> Iterator[Segment]:
        reach, purposes = self.reaches[side], [CARRYING]
        if self._is_long(body):
            own_side_m = np.array(reach.model.arm.mount_m) * (0, 9, 0)
            purposes.insert(0, at_the_end(body, own_side_m, _LEANS_RAD[0], _INSET * reach.gripper.widest_m))
        for purpose in purposes:
            for approach in self.takings(side, body, purpose):
                yield from self.pick(side, approach)

    def _fetch(self, goal: Resting, poses: list[MeasuredObject], purpose: Purpose) -> Iterator[Segment]:
        """A grasp is chosen with the place in mind: it must leave the wrist its turn, and the fingers
        room."""
        body, takers = self.world.body(goal.subject), []
        is_costly = self._round and self._effort is not Effort.FROM_HOME
        for side in self.nearest_first(body.centre_m):
            approaches, offered = self.takings(side, body, purpose), []
            for placed in self._handiest(side, poses)[: _POSES_TRIED_HARD if is_costly else None]:
                approaches, again = itertools.tee(approaches)
                for approach in again:
                    if approach not in offered and self.leaving(side, approach.load, placed, goal):
                        offered.append(approach)
                        yield from self.pick(side, approach)
            takers += [side] * any(approaches)
        for side in takers if len(self.world.cell.arms) > 1 else ():
            if self._could_leave(other_side(side), body, goal, poses):
                yield from self._pick_to_pass(side, body)

    def _put_held(
        self, side: Side, goal: Resting, poses: list[MeasuredObject], remark: str
    ) -> Iterator[Segment]:
        load, reach, other = stances_in(self.world)[side].load, self.reaches[side], other_side(side)
        assert load
        may_pass = len(self.world.cell.arms) > 1 and not isinstance(goal, Free)
        for self._effort in Effort:
            for placed in self._handiest(side, poses):
                if approach := self.leaving(side, load, placed, goal):
                    with self.trying():
                        write = partial(Script.leave, reach=reach, approach=approach, where=goal.wanted())
                        yield self.scripted(side, write).segment(
                            [goal.subject, *load.riders],
                            lambda world: goal.fault(world) or _spilt(world, load),
                            remark,
                        )
            if (
                may_pass
                and not self._could_leave(side, load.body, goal, poses)
                and self._could_leave(other, load.body, goal, poses)
            ):
                yield from self._pass(
                    side, lambda load: any(self.leaving(other, load, at, goal) for at in poses)
                )
        if not isinstance(goal, Free) and self._could_leave(side, load.body, goal, poses):
            yield from self.aside(goal.subject, "to be grasped another way", poses[:1])

    def _pass(self, giver: Side, is_useful: Callable[[Load], bool] | None) -> Iterator[Segment]:
        """From hand to hand if the object is long enough for two grippers, and else by way of the table."""
        world, taker = self.world, other_side(giver)
        load = stances_in(world)[giver].load
        assert load
        if other := world.held[taker]:
            yield from self.aside(other, f"to free the {taker} gripper")
            return
        name, mounts_m = load.body.name, [arm.mount_m for arm in world.cell.arms.values()]
        meeting_m = np.mean(mounts_m, axis=0) + world.cell.scale * np.array([-0.4, 0.0, 0.0])
        for height_m in (0.16, 0.26) if self._is_long(load.body) else ():
            with self.trying():
                at_m = meeting_m + np.array([0, 0, height_m * world.cell.scale])
                script = self._in_the_air(giver, load, at_m, is_useful)
                yield script.segment([name], Held(name, taker).fault, f"{name} was handed to the {taker} arm")
        remark = f"{name} was handed to the {taker} arm by way of the table"
        yield from self.put(Free(name, meeting_m[:2], shared=True), remark)

    def _in_the_air(
        self, giver: Side, load: Load, at_m: Floats, is_useful: Callable[[Load], bool] | None
    ) -> Script:
        taker, body = other_side(giver), load.body.levelled()
        giving, receiving = self.reaches[giver], self.reaches[taker]
        # The end that the giver holds points to its own side.
        ways = [body.turned(heading - body.length_heading_rad) for heading in (math.pi / 2, -math.pi / 2)]
        shown = max(
            (replace(way, centre_m=at_m) for way in ways),
            key=lambda way: (load.tool_for(way).position_m[1] - at_m[1]) * giving.model.arm.mount_m[1],
        )
        offered, name = giving.solve(load.tool_for(shown), "the hand-over"), body.name
        own_side_m, inset_m = np.array(receiving.model.arm.mount_m), _INSET * receiving.gripper.widest_m
        ends = (receiving.grasps(shown, at_the_end(shown, own_side_m, lean, inset_m)) for lean in _LEANS_RAD)
        for pose in (grasp.pose for found in ends for grasp in itertools.islice(found, 2)):
            with self.trying():
                if is_useful and not is_useful(Load.of(shown, pose)):
                    continue
                script = Script(self.world, self._models, self._speed)
                back = [
                    reach.line(angles, -HOVER_M * reach.scale * reach.model.tool_pose(angles).rotation[:, 2])
                    for reach, angles in (
                        (giving, offered),
                        (receiving, receiving.solve(pose, "the hand-over")),
                    )
                ]
                script.travel(
                    taker, receiving.route(script.stances, self._parked(taker, 0.3)), "Make way", 1.0
                )
                script.travel(giver, giving.route(script.stances, offered), f"Hold {name} out")
                receiving.check(back[1], script.stances, CLOSE_M, [name])
                script.travel(taker, receiving.route(script.stances, back[1][-1]), f"Come to {name}")
                script.follow(taker, back[1][::-1], f"Reach around {name}", CAREFUL_M_S)
                script.grip(taker, 0.0, f"Close on {name}")
                script.grip(giver, 1.0, f"Let go of {name}")
                giving.check(back[0], script.stances, CLOSE_M, [name])
                script.follow(giver, back[0], "Back off", CAREFUL_M_S)
                return script
        raise RefusedError(f"the two grippers have no room to hold {name} at once")

    def _make_room(self, body: MeasuredObject) -> Iterator[Segment]:
        """The last resort for an object that is hemmed in: move what is in the way of its best grasps."""
        self._freed.add(body.name)
        neighbours = []
        for reach in self.reaches.values():
            if not (best := list(itertools.islice(reach.grasps(body, alone=True), 4))):
                raise no_grasp(body, reach.shape)
            for effort, grasp in itertools.product(Effort, best):
                with self.trying():
                    try:
                        taking(reach, self.alone, body, grasp, effort)
                        return
                    except InTheWayError as error:
                        neighbours.append(error.name)
                        raise
        for name in dict.fromkeys(neighbours):
            if name not in self._freed and not self.world.holder(name):
                with self.trying():
                    yield from self.aside(name, f"to reach {body.name}", [body, self.world.bodies[name]])

    def _handiest(self, side: Side, poses: list[MeasuredObject]) -> list[MeasuredObject]:
        """In their own order, but those at the end of this arm's reach last: a failed solve costs most."""
        mount_m, easy_m = self.world.cell.arms[side].mount_m, EASY_REACH[1] * self.world.cell.reach_m
        return sorted(poses, key=lambda placed: round(max(easy_m, math.dist(mount_m, placed.centre_m)), 2))

    def _could_leave(self, side: Side, body: MeasuredObject, goal: Goal, poses: list[MeasuredObject]) -> bool:
        """With the best grasp that the arm could have."""
        return any(
            self.leaving(side, Load.of(placed, grasp.pose, self.world.contents(body.name)), placed, goal)
            for placed in poses[:: 4 if len(poses) > 8 else 1]
            for grasp in itertools.islice(self.reaches[side].grasps(placed, alone=True), 4)
        )

    @cached_property
    def alone(self) -> Stances:
        """With the other arm out of the way, as it can be."""
        return {each: Stance(self._parked(each), 1.0) for each in self.world.cell.arms}

    def _parked(self, side: Side, share: float = 1.0) -> Floats:
        """Its home pose, swung outwards about its base."""
        reach, home = self.reaches[side], np.array(self._models[side].arm.home)
        if len(self.world.cell.arms) == 1:
            return home
        pose: Pose = reach.model.tool_pose(home)
        mount_m = np.array(reach.model.arm.mount_m)
        turn_rad, arm_m = (0, 0, -math.copysign(share * _ASIDE_RAD, mount_m[1])), pose.position_m - mount_m
        try:
            return reach.solve(pose.moved(rotation_matrix(turn_rad) @ arm_m - arm_m, turn_rad), "")
        except RefusedError:
            return home

    def _is_long(self, body: MeasuredObject) -> bool:
        reach = self.reaches["right"]
        can_lean = len(reach.model.lower) >= 6
        return can_lean and body.kind == "box" and body.length_m > _LONG_ENOUGH * reach.gripper.widest_m


def _ways_down(body: MeasuredObject) -> list[MeasuredObject]:
    """A mesh that has tipped in the fingers is best righted, or it rocks off its place when it is let go."""
    if body.mesh and _TIPPED_RAD[0] < body.tilt_rad < _TIPPED_RAD[1] and not body.rolls:
        return [max(body.rests(), key=lambda rest: float(rest.rotation[2] @ body.rotation[2])), body]
    return [body.levelled()]


def _is_mirrored(tool: Pose, other: Pose) -> bool:
    return tool.is_near(other.moved(turn_rad=math.pi * other.rotation[:, 2]), 0.001, 0.05)


def _spilt(world: Relations, load: Load) -> str:
    contents = world.contents(load.body.name) if load.riders else []
    return next((f"{name} fell out of {load.body.name}" for name in load.riders if name not in contents), "")


def other_side(side: Side) -> Side:
    return "left" if side == "right" else "right"
