"""The grasps that an object's shape allows, the best first.

Each of its pinches can be come at from any direction square to its line. Those are ranked all at once, and
the gripper is fitted to one after the other as they are asked for. Whether an arm can take a grasp is for
`approaches` to say.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.bodies import UP, MeasuredObject, level_axis
from robolab_ros.manipulation.fingers import ROOM, Grasp, GripperShape, gripper_shape, solid_of
from robolab_ros.manipulation.pinches import Pinches, pinches, unit
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.motion.pose import Pose
from robolab_ros.robots import arm_models
from robolab_ros.robots.model import ArmModel

# A pinch this near to level is taken level. The pads square the object up as they close.
_LEVEL = math.sin(math.radians(12))
_TURNS_RAD = np.linspace(0, math.tau, 16, endpoint=False)
_ALL_FITTED, _MOST_FITTED = 300, 2400
# Grasps count as one within this share of the widest gap, with their approach and their closing axis alike.
_APART, _APPROACH_ALIKE, _CLOSING_ALIKE = 0.2, math.cos(math.radians(20)), math.cos(math.radians(40))
# Costs. A radian of tilt or of turn, a pinch as wide as the gripper, a grip by the very tips, and lengths in
# widest gaps: from the centre of mass, from the wanted point, and off centre between the fingers.
_TILT, _TURN, _WIDTH, _SHALLOW, _LEVER, _NEAR, _OFF_CENTRE = 0.6, 0.01, 0.3, 0.5, 1.0, 2.0, 4.0
_POINTED = 0.8


@dataclass(frozen=True, eq=False)
class Purpose:
    """What a grasp is for."""

    later: Sequence[MeasuredObject] = ()
    """Other poses in which the object is to be held, such as stood up or tipped."""
    near_m: Floats | None = None
    """Where to grasp it, if not at its centre of mass."""
    along: Floats = field(default_factory=lambda: -UP)
    """The direction in which the fingers should come in."""
    carried: bool = True
    """Whether the fingers are to bear its weight, which for a drawer they are not."""
    room: float = ROOM
    """What the open fingers should leave on each side of it, as a share of their widest gap."""


CARRYING = Purpose()


def grasps(
    body: MeasuredObject,
    shape: GripperShape,
    now: Pose,
    purpose: Purpose = CARRYING,
    neighbours: Sequence[MeasuredObject] = (),
) -> Iterator[Grasp]:
    """With room for the gripper among the `neighbours`. Of equal ones, the least turn from `now` is first.

    Raises RefusedError at once if no pose of the object would have any.
    """
    widest_m, name = shape.gripper.widest_m, body.name
    if body.fixed and purpose.carried:
        raise RefusedError(f"{name} is fixed in place")
    found = pinches(body, widest_m)
    if not len(found.axes):
        raise RefusedError(
            f"{name} cannot be grasped: it has no opposite sides less than the gripper's "
            f"{1000 * widest_m:.0f} mm apart"
        )
    if purpose.carried and body.mass_kg * GRAVITY_M_S2 > (most_n := 2.4 * body.friction * shape.force_n):
        raise RefusedError(
            f"{name} would slip out of the fingers: it weighs {body.mass_kg:.3g} kg, and their friction "
            f"holds {most_n / GRAVITY_M_S2:.2g} kg"
        )
    return _Search(body, shape, purpose).best_first(found, now, neighbours)


def at_the_end(body: MeasuredObject, towards_m: Floats, lean_rad: float, inset_m: float) -> Purpose:
    """At the end of a long object that is nearer to a point, and leaning out over that end."""
    out = level_axis(body.length_heading_rad)
    out *= math.copysign(1.0, float(out @ (towards_m - body.centre_m)))
    near_m = body.centre_m + (body.length_m / 2 - inset_m) * out + 0.003 * UP
    return Purpose(near_m=near_m, along=-math.cos(lean_rad) * UP - math.sin(lean_rad) * out)


def no_grasp(body: MeasuredObject, shape: GripperShape) -> RefusedError:
    """Why an object that has pinches has no grasp, with no neighbour in the way."""
    widest = f"the gripper's {1000 * shape.gripper.widest_m:.0f} mm"
    if body.height_m < shape.thinnest_m:
        why = (
            f"it is {1000 * body.height_m:.1f} mm high, and the fingers need {1000 * shape.thinnest_m:.1f} mm"
        )
    else:
        why = f"the fingers cannot get at two opposite sides less than {widest} apart"
    return RefusedError(f"{body.name} cannot be grasped as it lies: {why}")


def prepare_grasps(model: ArmModel) -> None:
    """Work the gripper's shape out and load the compiled code now, so that no command waits for that."""
    shape, tool = gripper_shape(model), model.tool_pose(np.array(model.arm.home))
    size_m = np.full(3, shape.gripper.widest_m / 2)
    any(grasps(MeasuredObject("", "box", "", size_m, np.array(tool.position_m), np.eye(3)), shape, tool))


def warm_up() -> None:
    prepare_grasps(arm_models(builtin_cell(1))["right"])


class _Search:
    def __init__(self, body: MeasuredObject, shape: GripperShape, purpose: Purpose) -> None:
        self._body, self._shape, self._purpose = body, shape, purpose
        self._widest_m, self._cone_rad = shape.gripper.widest_m, max(math.atan(body.friction), 0.05)
        self._downs = np.array([-body.rotation @ each.rotation[2] for each in (body, *purpose.later)])
        """Which way gravity pulls it now and later, turned back to how it lies now."""

    def best_first(self, found: Pinches, now: Pose, neighbours: Sequence[MeasuredObject]) -> Iterator[Grasp]:
        """A fitted grasp costs more than its estimate, so it waits until no estimate is lower."""
        frames, costs, slants_rad = self._candidates(found, now)
        estimates = costs + self._holding_costs(frames[:, :3, 3], frames[:, :3, 0], slants_rad)
        around = solid_of(*neighbours) if neighbours else None
        waiting: list[tuple[float, int, Grasp]] = []
        given: list[Floats] = []
        order = np.argsort(estimates, kind="stable")
        order = order[np.isfinite(self._shape.back_from_table_m(frames))[order]]
        for index in itertools.chain(self._thinned(frames, order), [-1]):
            while waiting and (index < 0 or waiting[0][0] < estimates[index] + 0.005):
                _, first, grasp = heapq.heappop(waiting)
                frame = frames[first].copy()
                frame[:3, 3] = grasp.pose.position_m
                if not self._is_among(frame, given):
                    given += [frame, frames[first]]
                    yield grasp
            if index < 0 or self._is_among(frames[index], given):
                continue
            fitted = self._shape.fitted(self._body, around, frames[index], self._purpose.room)
            if fitted and fitted.slant_rad < self._cone_rad and self._serves(fitted.pose):
                cost = costs[index] + self._fitting_cost(fitted, frames[index], slants_rad[index])
                heapq.heappush(waiting, (cost, index, replace(fitted, cost=cost)))

    def _thinned(self, frames: Floats, order: Ints) -> Iterator[int]:
        """The best, and then one of each kind, since thousands may be alike and out of the fingers' reach."""
        yield from order[:_ALL_FITTED].tolist()
        rest = order[_ALL_FITTED:]
        kinds = np.round(frames[rest, :3][..., [0, 2, 3]] / (1.0, 0.7, 1.5 * _APART * self._widest_m))
        firsts = np.unique(kinds.reshape(-1, 9).astype(int), axis=0, return_index=True)[1]
        yield from rest[np.sort(firsts)[:_MOST_FITTED]].tolist()

    def _candidates(self, found: Pinches, now: Pose) -> tuple[Floats, Floats, Floats]:
        """Frames about the pinches, the cost of coming at each from its direction, and its pinch's slant."""
        body, purpose = self._body, self._purpose
        centres_m, axes = found.centres_m @ body.rotation.T + body.centre_m, found.axes @ body.rotation.T
        axes[np.abs(axes[:, 2]) < _LEVEL, 2] = 0.0
        axes, rows = unit(axes), np.flatnonzero(found.slants_rad < self._cone_rad)
        centres_m = centres_m[rows]
        if purpose.near_m is not None:
            near = np.linalg.norm(centres_m - purpose.near_m, axis=1) < _APART * self._widest_m
            moved_m = purpose.near_m + _along(centres_m[near] - purpose.near_m, axes[rows[near]])
            centres_m, rows = np.vstack([centres_m, moved_m]), np.append(rows, rows[near])
        axes = axes[rows]
        wanted = np.where(np.abs(axes @ purpose.along)[:, None] < 0.95, purpose.along, self._across())
        first = unit(wanted - _along(wanted, axes))
        ways = np.cos(_TURNS_RAD)[:, None, None] * first + np.sin(_TURNS_RAD)[:, None, None] * np.cross(
            axes, first
        )
        # No arm comes at an object from below.
        turns, at = np.nonzero((ways @ self._downs.T).min(axis=2) > -_LEVEL)
        ways, at = np.tile(ways[turns, at], (2, 1)), np.tile(at, 2)
        axes = axes[at] * np.repeat([1.0, -1.0], len(at) // 2)[:, None]
        frames = np.zeros((len(at), 4, 4))
        frames[:, :3] = np.stack([axes, np.cross(ways, axes), ways, centres_m[at]], axis=2)
        costs = self._reaching_costs(ways) + _TURN * np.arccos((axes @ now.rotation[:, 0]).clip(-1, 1))
        own = _WIDTH * found.widths_m / self._widest_m + _POINTED * (1 - found.flatness)
        return frames, costs + own[rows[at]], found.slants_rad[rows[at]]

    def _across(self) -> Floats:
        """For pinches that lie along the wanted approach: the object's own axis that is most square to it."""
        return self._body.rotation[:, int(np.abs(self._purpose.along @ self._body.rotation).argmin())]

    def _reaching_costs(self, ways: Floats) -> Floats:
        model, wanted = self._shape.model, np.vstack([self._purpose.along, self._downs[1:]])
        x_m, y_m, _ = self._body.centre_m - model.arm.mount_m
        outward = level_axis(math.atan2(y_m, x_m))
        costs: Floats = _TILT * np.arccos((ways @ wanted.T).min(axis=1).clip(-1, 1))
        costs += _TILT / 2 * (-ways @ outward).clip(0)
        # With fewer than six axes, the tool stays in the upright plane through the arm's base.
        costs += 3 * np.abs(ways @ np.cross(UP, outward)) * (len(model.lower) < 6)
        return costs

    def _holding_costs(self, centres_m: Floats, axes: Floats, slants_rad: Floats) -> Floats:
        """The shares of the friction cone and of the pads' hold that it takes, and its distance."""
        body, purpose = self._body, self._purpose
        costs: Floats = slants_rad / self._cone_rad
        if purpose.near_m is not None:
            costs += _NEAR * np.linalg.norm(centres_m - purpose.near_m, axis=1) / self._widest_m
        if not purpose.carried:
            return costs
        torques_m = np.cross((body.mass_centre_m - centres_m)[:, None], self._downs)
        levers_m = np.linalg.norm(torques_m, axis=2).max(axis=1)
        # About the pinch's own line only the width of the pads resists.
        twists = np.abs((torques_m * axes[:, None]).sum(axis=2)).max(axis=1) + 0.3 * levers_m
        weight = body.mass_kg * GRAVITY_M_S2 / max(body.friction * self._shape.force_n, 1e-9)
        costs += np.sqrt(weight * twists / (self._shape.gripper.fingertip_m / 2) + 1) * 2 - 2
        if purpose.near_m is None:
            far_m = np.linalg.norm(body.mass_centre_m - centres_m, axis=1)
            costs += (
                _LEVER
                * (np.tanh(2 * levers_m / self._widest_m) + np.tanh(3 * far_m / self._widest_m) / 2)
                / 2
            )
        return costs

    def _fitting_cost(self, grasp: Grasp, frame: Floats, slant_rad: float) -> float:
        """With the pads where they got to. Backing off changes nothing if gravity acts along that line."""
        way, centre_m = frame[:3, 2], frame[:3, 3]
        back_m = float((centre_m - grasp.pose.position_m) @ way)
        is_plumb = (self._downs @ way).min() > 0.999 and self._purpose.near_m is None
        at_m = centre_m - (0.0 if is_plumb else back_m) * way
        slants_rad = np.array([max(slant_rad, grasp.slant_rad)])
        cost = float(self._holding_costs(at_m[None], frame[None, :3, 0], slants_rad)[0])
        return cost + _SHALLOW * grasp.is_shallow + _OFF_CENTRE * grasp.off_centre_m / self._widest_m

    def _serves(self, tool: Pose) -> bool:
        """Whether the gripper is above the table in each later pose."""
        if not self._purpose.later:
            return True
        body = self._body
        own_m = (self._shape.swept_m @ tool.rotation.T + tool.position_m - body.centre_m) @ body.rotation
        return all(
            (own_m @ each.rotation[2]).min() + each.centre_m[2] > TABLE_HEIGHT_M + 0.002
            for each in self._purpose.later
        )

    def _is_among(self, frame: Floats, others: list[Floats]) -> bool:
        if not others:
            return False
        known = np.array(others)[:, :3]
        alike = (known[..., :3] * frame[:3, :3]).sum(axis=1)
        near = ((known[..., 3] - frame[:3, 3]) ** 2).sum(axis=1) < (_APART * self._widest_m) ** 2
        return bool((near & (alike[:, 0] > _CLOSING_ALIKE) & (alike[:, 2] > _APPROACH_ALIKE)).any())


def _along(vectors: Floats, axes: Floats) -> Floats:
    parts: Floats = (vectors * axes).sum(axis=1, keepdims=True) * axes
    return parts
