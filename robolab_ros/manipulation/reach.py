"""Can this arm hold that pose, would it touch anything, and how does it get there?"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import routes
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.fingers import Grasp, GripperShape, gripper_shape
from robolab_ros.manipulation.grasps import CARRYING, Purpose, grasps
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.manipulation.routes import CLOSE_M, OBSTACLE_NAMES, ROUTE_MARGIN_M, RoutePlanner
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.robots.model import TABLE_GAP_M, ArmModel

_STRAIGHT_RAD = 0.03


class InTheWayError(RefusedError):
    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name
        """The object that the arm would hit."""


@dataclass(frozen=True, eq=False)
class Stance:
    """One arm at some point of a plan."""

    angles: Floats
    opening: float
    load: Load | None = None
    stays: bool = False
    """Whether the other arm is to go round it. If not, it can be asked to make way."""


Stances = Mapping[Side, Stance]


def stances_in(world: Snapshot) -> dict[Side, Stance]:
    gaps_m = {side: arm.gripper.gap_m(world.openings[side]) for side, arm in world.cell.arms.items()}
    loads = {
        side: Load.of(world.bodies[name], world.tools[side], world.contents(name), gaps_m[side])
        for side, name in world.held.items()
        if name
    }
    return {side: Stance(world.angles[side], world.openings[side], loads.get(side)) for side in world.held}


class ArmReach:
    """For one arm in one world. Whatever cannot be done raises RefusedError, with the reason."""

    def __init__(self, world: Snapshot, side: Side, models: Mapping[Side, ArmModel]) -> None:
        self.world, self.side, self.model, self._models = world, side, models[side], models
        self.gripper, self.scale, self.name = self.model.arm.gripper, self.model.scale, world.arm_text(side)

    @property
    def shape(self) -> GripperShape:
        return gripper_shape(self.model)

    def grasps(
        self, body: MeasuredObject, purpose: Purpose = CARRYING, alone: bool = False
    ) -> Iterator[Grasp]:
        """The best first. Unless `alone`, they leave room for the other objects that no gripper holds."""
        span_m = math.hypot(*body.size_m) / 2 + float(np.linalg.norm(self.shape.swept_m, axis=1).max())
        neighbours = [
            other
            for other in self.world.standing.values()
            if not alone
            and other.name != body.name
            and math.dist(other.centre_m, body.centre_m) < span_m + math.hypot(*other.size_m) / 2
        ]
        return grasps(body, self.shape, self.world.tools[self.side], purpose, neighbours)

    def solve(self, pose: Pose, what: str, thorough: bool = False) -> Floats:
        if (angles := routes.solve(self.model, pose, thorough)) is None:
            raise RefusedError(f"{what} is out of {self.name}'s reach")
        return angles

    def line(self, angles: Floats, shift_m: Floats, exact: bool = True) -> Floats:
        """Rows that take the tool along a straight line. Unless `exact`, it may tilt or end short."""
        if not exact:
            return routes.line_as_far_as_it_goes(self.model, angles, shift_m)
        return self._straight(angles, shift_m, np.zeros(3), _STRAIGHT_RAD)

    def through(self, angles: Floats, poses: Iterable[Pose], within_rad: float = _STRAIGHT_RAD) -> Floats:
        """Rows that take the tool from each pose to the next, in straight lines."""
        rows = [angles]
        for pose in poses:
            at_m, rotation, _ = self.model.jacobian(rows[-1])
            turn_rad = rotation_vector(pose.rotation @ rotation.T)
            rows += list(self._straight(rows[-1], pose.position_m - at_m, turn_rad, within_rad)[1:])
        return np.array(rows)

    def check(self, rows: Floats, stances: Stances, gap_m: float, ignoring: Collection[str] = ()) -> None:
        """The arm keeps `gap_m` from the objects. Its load may touch them if that is CLOSE_M."""
        other = self._other(stances)
        found = self.model.obstacle(rows, other, ROUTE_MARGIN_M, leaving=gap_m > CLOSE_M)
        if found == "table" and gap_m <= CLOSE_M:
            # To take a thin object, the fingertips go as near to the table as the controller lets them.
            found = self.model.obstacle(rows, other, TABLE_GAP_M + 1e-4)
        if found:
            raise RefusedError(f"{self.name} would hit {OBSTACLE_NAMES[found]}")
        around = self._around(stances, ignoring)
        floors_m = np.full(len(around.names), gap_m)
        if around.load:
            floors_m = np.append(floors_m, [gap_m if gap_m > CLOSE_M else -CLOSE_M] * (len(around.names) + 2))
        if len(hits := (around.all_gaps_m(rows, gap_m) < floors_m).nonzero()[1]):
            message = around.collision(hits[0], self.name)
            raise (
                InTheWayError(message, around.names[hits[0]])
                if hits[0] < len(around.names)
                else RefusedError(message)
            )

    def touches(self, angles: Floats, opening: float, name: str) -> bool:
        around = Surroundings(self.model, [self.world.bodies[name]], opening)
        return bool(around.gaps_m(angles[None], CLOSE_M)[0, 0] <= 0)

    def way_out(self, stances: Stances) -> Floats:
        """Straight out, if the arm is down among the objects."""
        return self._planner(stances).way_out(stances[self.side].angles)[0]

    def route(self, stances: Stances, goal: Floats) -> list[Floats]:
        """Paths to follow in turn, from rest to rest."""
        start, other, planner = stances[self.side].angles, self._other(stances), self._planner(stances)
        if any(not stance.stays for side, stance in stances.items() if side != self.side):
            rows = routes.between(self.model, planner.way_out(start)[0][-1], goal)
            if self.model.obstacle(rows, other, ROUTE_MARGIN_M, leaving=True) == "other_arm":
                raise RefusedError(f"{self.name} would hit the other arm")
        if (paths := planner.route(start, goal[None])) is None:
            raise RefusedError(f"on the way, {planner.collision}")
        return paths

    def _straight(self, angles: Floats, shift_m: Floats, turn_rad: Floats, within_rad: float) -> Floats:
        rows, errors = routes.line(self.model, angles, shift_m, turn_rad)
        if (errors > (2e-3 * self.scale, within_rad)).any():
            raise RefusedError(f"{self.name} cannot move straight there: it is at the end of its reach")
        return rows

    def _other(self, stances: Stances) -> Floats | None:
        return next((stance.angles for side, stance in stances.items() if side != self.side), None)

    def _planner(self, stances: Stances) -> RoutePlanner:
        return RoutePlanner(self.model, self._around(stances), self._other(stances), self.name)

    def _around(self, stances: Stances, ignoring: Collection[str] = ()) -> Surroundings:
        own = stances[self.side]
        # What it holds now is either its load, or has been put down by then.
        loads = [name for name in (self.world.held[self.side], own.load and own.load.body.name) if name]
        skipped = {*ignoring, *loads, *(rider for name in loads for rider in self.world.contents(name))}
        bodies = (body for name, body in self.world.bodies.items() if name not in skipped)
        others = [(self._models[side], at.angles) for side, at in stances.items() if side != self.side]
        return Surroundings(self.model, bodies, own.opening, own.load, others)
