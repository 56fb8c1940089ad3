"""Paths through joint space: straight lines of the tool, routes that touch nothing, and their timing."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.compiled import compiled
from robolab_ros.manipulation.bodies import UP
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.motion.pose import Pose, rotation_matrix, rotation_vector
from robolab_ros.motion.rrt import connect
from robolab_ros.robots.kinematics import Records, column, descend, dot, minus, place, turn_between, vector
from robolab_ros.robots.model import MARGIN_M, ArmModel

CLOSE_M = 0.001
"""What an arm keeps from the neighbours of the object that it takes or leaves."""
ROUTE_MARGIN_M = MARGIN_M - 5e-4
"""What a path keeps from the table and the arms: a little less than its ends do."""
OBSTACLE_NAMES = {"table": "the table", "itself": "its own links", "other_arm": "the other arm"}

# Lengths are for an arm of the built-in size, at its farthest point.
_TRAVEL_GAP_M, _RESOLUTION_M, _STRIDE_M = 0.015, 0.025, 2.2
_LINE_STEP_M, _LINE_STEP_RAD, _WAY_OUT_M = 0.025, 0.15, 0.3
_LIFTS_M = (0.05, 0.1, 0.18, 0.28)
# The distance that counts as a radian: in an even trade, and where position comes first.
_EVEN_M, _POSITION_FIRST_M = 0.1, 0.01
_EXACT_M, _EXACT_RAD = 2e-4, 0.01
# An arm with four axes cannot choose its heading, and one of a box's sides is always within 45° of it.
_MOST_LEAN_RAD, _MOST_TURN_RAD = math.radians(25), math.radians(50)
_ROUNDS, _STRAIGHT_TRIES, _WAYS_IN = 250, 3, 8
# A container with something in it leans no more than this, and is shaken about as little: atan(a / g).
_MOST_TILT_RAD, _GENTLE_M_S2 = math.radians(15), 2.5
# Of each joint's limits.
_SPEED_SHARE, _ACCELERATION_SHARE = 0.8, 0.8


def prepare(model: ArmModel) -> None:
    """Work the arm's shapes out and load the compiled code now, so that no move waits for that."""
    home = np.array(model.arm.home)
    Surroundings(model, ()).gaps_m(line(model, home, UP / 100)[0], 0.0)


def solve(model: ArmModel, pose: Pose, thorough: bool = False) -> Floats | None:
    """The angles that continue from home, so that a pose always gets the same and no joint winds up."""
    home = np.array(model.arm.home)
    rows, errors = _track(model, home, np.array([pose.position_m], float), pose.rotation[None], 30, False)
    if errors[0, 0] < _EXACT_M and errors[0, 1] < _EXACT_RAD:
        return np.asarray(rows[1])
    if thorough and len(rows := model.inverse(pose, home)):
        rows = rows[(model.pose_errors_m(rows, pose) < _EXACT_M) & model.is_clear(rows, None, MARGIN_M)]
        for row in sorted(rows, key=lambda row: float(np.abs(row - home).sum())):
            if model.tool_pose(row).is_near(pose, _EXACT_M, _EXACT_RAD):
                return np.asarray(row)
    return None


def solve_leaning(model: ArmModel, pose: Pose) -> Floats | None:
    """For an arm that cannot take the pose: angles for its position, with the tool a little off."""
    home = np.array(model.arm.home)
    rows, errors = _track(model, home, np.array([pose.position_m], float), pose.rotation[None], 30, True)
    alike = (model.jacobian(rows[1])[1] * pose.rotation).sum(axis=0)
    is_near = alike[2] > math.cos(_MOST_LEAN_RAD) and alike[0] > math.cos(_MOST_TURN_RAD)
    return np.asarray(rows[1]) if is_near and errors[0, 0] < 0.002 * model.scale else None


def line(
    model: ArmModel, angles: Floats, shift_m: Floats, turn_rad: Floats | Vector3 = (0, 0, 0)
) -> tuple[Floats, Floats]:
    """Rows from `angles` that take the tool along a straight line, and their errors in metres and radians.

    Position comes first where the wrist can no longer keep up.
    """
    start_m, rotation, _ = model.jacobian(angles)
    length_m, angle_rad = math.hypot(*shift_m), math.hypot(*turn_rad)
    count = max(2, math.ceil(max(length_m / (_LINE_STEP_M * model.scale), angle_rad / _LINE_STEP_RAD)))
    rotations = [rotation] * (count + 1)
    if angle_rad:
        step = rotation_matrix(np.divide(turn_rad, count))
        rotations = list(itertools.accumulate([step] * count, lambda now, by: by @ now, initial=rotation))
    positions_m = start_m + np.arange(1, count + 1)[:, None] / count * shift_m
    return _track(model, angles, positions_m, np.array(rotations[1:]), 8, True)


def line_as_far_as_it_goes(
    model: ArmModel, angles: Floats, shift_m: Floats, turn_rad: Floats | Vector3 = (0, 0, 0)
) -> Floats:
    """The tool may tilt on the way."""
    rows, errors = line(model, angles, shift_m, turn_rad)
    strays = (errors > (0.01 * model.scale, 0.6)).any(axis=1)
    return rows[: strays.argmax() + 1] if strays.any() else rows


def timed(model: ArmModel, path: Floats, speed_m_s: float, gently: bool = False) -> tuple[float, float]:
    """The least time for `eased` to follow a path from rest to rest, and the least time to brake on it.

    `speed_m_s` is the tool's top speed, on an arm of the built-in size. `gently` spills nothing.
    """
    steps = np.abs(path[1:] - path[:-1])
    lengths = steps.max(axis=1, keepdims=True) + 1e-9
    # Each joint's travel, if it moved all along as it does where it moves most.
    travels = (steps / lengths).max(axis=0, initial=0.0) * lengths.sum()
    ramp_s2, (first_m, last_m) = (
        float((travels / model.acceleration).max()),
        model.tool_frames(path[[0, -1]])[0],
    )
    # The eased profile peaks at 1.5 times its mean speed, and starts with 6 · travel / duration².
    duration_s = max(
        1.5 * float((travels / model.speed).max()) / _SPEED_SHARE,
        math.sqrt(6 * ramp_s2 / _ACCELERATION_SHARE),
        1.5 * math.dist(first_m, last_m) / (speed_m_s * model.scale),
        math.sqrt(6 * _length_m(model, path) / _GENTLE_M_S2) if gently else 0.0,
        1e-3,
    )
    return duration_s, 1.5 * ramp_s2 / duration_s


def _length_m(model: ArmModel, path: Floats) -> float:
    """Of the tool's way."""
    rows = between(model, path[0], path[1]) if len(path) == 2 else path
    return float(np.linalg.norm(np.diff(model.tool_frames(rows)[0], axis=0), axis=1).sum())


def eased(path: Floats, count: int) -> Floats:
    """That many rows after the path's first, at even times, starting and ending at rest."""
    lengths = np.append(0.0, (np.abs(path[1:] - path[:-1]).max(axis=1) + 1e-9).cumsum())
    phase = np.arange(1, count + 1) / count
    along = lengths[-1] * phase**2 * (3 - 2 * phase)
    return np.array([np.interp(along, lengths, joint) for joint in path.T]).T


def between(model: ArmModel, first: Floats, second: Floats) -> Floats:
    """A straight line through joint space, in rows that are close enough together to check."""
    way = second - first
    count = math.ceil(float(np.abs(way) @ model.levers_m) / (_RESOLUTION_M * model.scale)) + 1
    rows: Floats = first + np.arange(count + 1)[:, None] / count * way
    return rows


class RoutePlanner:
    """Routes for one arm among its surroundings, with the other arm standing still at `other`.

    Travel keeps well clear of the objects. An end that is nearer, as a grasp is, is left or reached in a
    straight line, along the tool's axis or the vertical.
    """

    def __init__(self, model: ArmModel, around: Surroundings, other: Floats | None, name: str = "") -> None:
        self._model, self._around, self._other, self._name = model, around, other, name
        self._gap_m = max(_TRAVEL_GAP_M * model.scale, MARGIN_M)
        self._most_tilt_rad = math.inf
        self.collision = ""
        """In words, what blocked the first way that was tried."""

    def route(self, start: Floats, goals: Floats, seed: int = 0) -> list[Floats] | None:
        """Paths to follow in turn, from rest to rest, to the quickest goal that is easy to reach.

        A path of two rows is straight in joint space, and a longer one is a straight line of the tool.
        """
        travel_s = np.abs(goals - start) / self._model.speed
        ends = goals[np.argsort(travel_s.max(axis=1) + 0.2 * travel_s.sum(axis=1))]
        if self._around.load and self._around.load.riders:
            self._most_tilt_rad = max(_MOST_TILT_RAD, 0.02 + self._tilt_rad(np.vstack([start, goals])))
        out, floors_m = self.way_out(start)
        ways_in = []
        for goal in ends[: _WAYS_IN if self._around.names else None]:
            way_in, gaps_m = self.way_out(goal)
            if self._is_blocked(gaps_m[None], np.minimum(floors_m, CLOSE_M)):
                continue
            floors_m = np.minimum(floors_m, gaps_m)
            ways_in.append(way_in[::-1])
            for paths in self._usual(out[-1], way_in[-1]) if len(ways_in) <= _STRAIGHT_TRIES else ():
                if all(self._is_clear(path, floors_m) for path in paths):
                    return [path for path in (out, *paths, ways_in[-1]) if len(path) > 1]
        if not ways_in or not (corners := self._search(out[-1], [way[0] for way in ways_in], floors_m, seed)):
            return None
        way_in = next(way for way in ways_in if (way[0] == corners[-1]).all())
        paths = [np.array(pair) for pair in itertools.pairwise([out[-1], *corners])]
        return [path for path in (out, *paths, way_in) if len(path) > 1]

    def way_out(self, angles: Floats) -> tuple[Floats, Floats]:
        """Rows from `angles` into the open, or else that row alone; and the gaps at the last."""
        model, around, gap_m = self._model, self._around, self._gap_m
        here_m = around.all_gaps_m(angles[None], gap_m)[0]
        if (here_m < gap_m).any():
            back = -model.jacobian(angles)[1][:, 2]
            for way in (UP, back) if around.load else (back, UP):
                rows = line_as_far_as_it_goes(model, angles, _WAY_OUT_M * model.scale * way)
                gaps_m = around.all_gaps_m(rows, gap_m)
                if len(free := np.flatnonzero((gaps_m >= gap_m).all(axis=1))):
                    # Two rows would be taken for a line through joint space.
                    rows = rows[: max(free[0], 2) + 1]
                    nearer = gaps_m[: len(rows)] < np.where(here_m > CLOSE_M, CLOSE_M, here_m - CLOSE_M)
                    if not nearer.any() and not model.obstacle(rows, self._other, MARGIN_M / 2, leaving=True):
                        return rows, gaps_m[len(rows) - 1] - 1e-6
        return angles[None], here_m - 1e-6

    def _usual(self, first: Floats, last: Floats) -> Iterator[list[Floats]]:
        """Straight there, then over the objects. A search would find a way too, but might upend the load."""
        model, ends = self._model, np.array([first, last])
        yield [ends]
        if model.obstacle(between(model, first, last), self._other, 0.0) in ("itself", "other_arm"):
            return
        heights_m = model.tool_frames(ends)[0][:, 2]
        for lift_m in _LIFTS_M:
            up, down = (
                line_as_far_as_it_goes(model, end, rise_m * UP) if rise_m > 0 else end[None]
                for end, rise_m in zip(ends, heights_m.min() + lift_m * model.scale - heights_m, strict=True)
            )
            yield [up, self._across(up[-1], down[-1]), down[::-1]]

    def _across(self, first: Floats, last: Floats) -> Floats:
        """Straight through joint space, or along a line of the tool if that would tip a container."""
        model, ends = self._model, np.array([first, last])
        if not self._spills(between(model, first, last)):
            return ends
        (from_m, to_m), (before, after) = model.tool_frames(ends)
        rows = line(model, first, to_m - from_m, rotation_vector(after @ before.T))[0]
        # An arm with a spare joint may hold the last pose another way, and then swings its elbow over.
        return np.vstack([rows, between(model, rows[-1], last)[1:]])

    def _spills(self, rows: Floats) -> bool:
        return self._most_tilt_rad < math.pi and self._tilt_rad(rows) > self._most_tilt_rad

    def _tilt_rad(self, rows: Floats) -> float:
        """The most that the load leans."""
        load = self._around.load
        assert load
        up = load.rotation @ load.body.geometry.up
        return math.acos(np.clip((self._model.tool_frames(rows)[1][:, 2] @ up).min(), -1, 1))

    def _search(self, start: Floats, goals: list[Floats], floors_m: Floats, seed: int) -> list[Floats] | None:
        # A joint that turns twice round has no need of its whole range.
        known, model = np.array([start, *goals]), self._model
        lower = np.maximum(model.lower, np.minimum(known.min(axis=0), np.subtract(model.arm.home, math.pi)))
        upper = np.minimum(model.upper, np.maximum(known.max(axis=0), np.add(model.arm.home, math.pi)))

        def joins(first: Floats, second: Floats) -> bool:
            return self._is_clear(np.array([first, second]), floors_m)

        stride_m = _STRIDE_M * model.scale
        return connect(start, goals, joins, (lower, upper), model.levers_m, stride_m, _ROUNDS, seed)

    def _is_clear(self, path: Floats, floors_m: Floats) -> bool:
        rows = between(self._model, path[0], path[1]) if len(path) == 2 else path
        if found := self._model.obstacle(rows, self._other, ROUTE_MARGIN_M, leaving=True):
            self.collision = self.collision or f"{self._name} would hit {OBSTACLE_NAMES[found]}"
            return False
        if self._around.load and self._spills(rows):
            self.collision = self.collision or f"{self._around.load.body.name} would be tipped and spill"
            return False
        return not self._is_blocked(self._around.all_gaps_m(rows, self._gap_m), floors_m)

    def _is_blocked(self, gaps_m: Floats, floors_m: Floats) -> bool:
        if hits := np.count_nonzero(too_near := gaps_m < floors_m):
            self.collision = self.collision or self._around.collision(too_near.nonzero()[1][0], self._name)
        return bool(hits)


def _track(
    model: ArmModel, angles: Floats, positions_m: Floats, rotations: Floats, steps: int, yielding: bool
) -> tuple[Floats, Floats]:
    weights_m = model.scale * _EVEN_M, model.scale * _POSITION_FIRST_M * yielding
    limits, rotations = np.array([model.lower, model.upper]), np.array(rotations, order="C")
    return _tracked(model.chain, np.array(angles, float), positions_m, rotations, weights_m, limits, steps)


@compiled
def _tracked(
    chain: Records,
    angles: Floats,
    positions_m: Floats,
    rotations: Floats,
    weights_m: tuple[float, float],
    limits: Floats,
    steps: int,
) -> tuple[Floats, Floats]:
    """Inverse kinematics for each pose, from the one before. A second weight is a second try."""
    rows, errors = np.empty((len(positions_m) + 1, len(angles))), np.empty((len(positions_m), 2))
    frames, row = np.empty((len(chain) + 1, 4, 4)), angles.reshape(1, -1)
    for index in range(len(rows)):
        for weight_m in weights_m:
            if index and weight_m:
                goal_m, rotation = vector(positions_m[index - 1]), rotations[index - 1]
                row = descend(chain, row, goal_m, rotation, weight_m, limits, steps)
                place(chain, row[0], frames)
                miss_m, turn_rad = minus(goal_m, column(frames[-1], 3)), turn_between(frames[-1], rotation)
                errors[index - 1, 0] = math.sqrt(dot(miss_m, miss_m))
                errors[index - 1, 1] = math.sqrt(dot(turn_rad, turn_rad))
                if errors[index - 1, 0] < _EXACT_M:
                    break
        for joint in range(len(angles)):
            rows[index, joint] = row[0, joint]
    return rows, errors
