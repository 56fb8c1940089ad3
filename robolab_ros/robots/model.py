"""The robot seam: all that a controller or a planner may ask about an arm."""

import itertools
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.pose import Pose
from robolab_ros.robots import distances, kinematics
from robolab_ros.robots.distances import OBSTACLES, Obstacle, Pairs, Shape
from robolab_ros.robots.linkage import Linkage

MARGIN_M = 0.005
"""What goals and routes keep clear."""
TABLE_GAP_M = 0.0004
"""The nearest that an arm may be driven to the table, so that its fingertips can take a thin object."""

Reason = Obstacle | Literal["reach", "orientation", "joint_limit", "object"]
"""What keeps an arm from a pose."""

_JERK_PER_ACCELERATION_1_S = 25.0
_BOX_CORNERS = 8


class ArmModel(ABC):
    """One arm of a cell, in the world frame.

    `angles` are its n joints from the base out, in radians (metres for one that slides), and `rows` are N × n
    of those. `other` is the same for the cell's other arm, or None to leave that arm out. The fingers count
    as filling their whole travel, because a gripper that squeezes something is not where it was told to be.
    """

    turn_weight_m: float
    """The distance that counts the same as a radian, when a pose cannot be met."""
    sunk_m = 0.0
    _padding_m = 0.0

    def __init__(self, cell: Cell, side: Side) -> None:
        self.side, self.arm, self._cell = side, cell.arms[side], cell
        self.scale = cell.scale
        """Its size against the built-in arms'."""
        limits = [cell.limits[name] for name in self.arm.joints]
        self.lower = np.array([limit.lower for limit in limits])
        self.upper = np.array([limit.upper for limit in limits])
        self.speed = np.array([limit.velocity for limit in limits])
        self.grip_force_n = self.arm.gripper.force_n(cell.limits)
        self.acceleration = np.array(self.arm.accelerations)
        self.jerk = np.minimum(_JERK_PER_ACCELERATION_1_S * self.acceleration, self.arm.jerks or np.inf)
        self._linkages = {each: Linkage(cell, each) for each in sorted(cell.arms, key=side.__ne__)}
        self._linkage = self._linkages[side]
        self.chain = self._linkage.chain
        """For compiled code: the functions of `kinematics` take this, and those of `distances` `pairs`."""
        self.pairs, self._pair_links = self._pair_up()
        levers_m = np.array([self._linkage.levers_m(shape) for shape in self.shapes()])
        self.levers_m: Floats = (levers_m @ distances.gearing(self.chain)).max(axis=0)
        """For each joint, a bound on how far any point of the arm moves for one unit of it."""

    @abstractmethod
    def inverse(self, pose: Pose, near: Floats, attempt: int = 0) -> Floats:
        """Rows within the limits that hold `pose` or come close to it; `pose_errors_m` tells which.

        Collisions are not considered. A later attempt gives other rows, or none if there are no more.
        """

    @abstractmethod
    def nearest(self, target: Pose, near: Floats, anywhere: bool = True) -> tuple[Pose, Reason]:
        """`target` and "", or else the nearest pose that the arm and the table allow, and why.

        Unless `anywhere`, it need only look in the configuration of `near`, which is quicker.
        """

    @abstractmethod
    def _shapes(self, side: Side, opening: float | None) -> list[Shape]: ...

    def shapes(self, opening: float | None = None) -> list[Shape]:
        """Convex shapes that hold the arm. With no `opening`, the fingers fill their whole travel."""
        return self._shapes(self.side, opening)

    def balls(self, rows: Floats) -> tuple[Floats, Floats]:
        """A sphere around each of the K moving shapes: centres, N × K × 3, and radii."""
        shapes = [shape for shape in self.shapes() if shape.frame]
        centres_m, radii_m = (
            np.array(each) for each in zip(*(shape.ball() for shape in shapes), strict=True)
        )
        frames = self.frames(rows)[:, [shape.frame for shape in shapes], :3]
        return (frames[..., :3] @ centres_m[..., None])[..., 0] + frames[..., 3], radii_m

    def frames(self, rows: Floats) -> Floats:
        """N × F × 4 × 4: the world's frame, that of each joint, and the tool's."""
        return kinematics.place_all(self.chain, self._plain(rows, 2))

    def tool_frames(self, rows: Floats) -> tuple[Floats, Floats]:
        """The tool frame's positions, N × 3, and rotations, N × 3 × 3."""
        frames = self.frames(rows)
        return frames[:, -1, :3, 3], frames[:, -1, :3, :3]

    def tool_pose(self, angles: Floats) -> Pose:
        position_m, rotation, _ = self.jacobian(angles)
        return Pose.from_matrix(position_m.tolist(), rotation)

    def jacobian(self, angles: Floats) -> tuple[Floats, Floats, Floats]:
        """The tool frame's position and rotation, and J, 6 × n: (velocity, spin) = J · joint speeds."""
        return kinematics.jacobian(self.chain, self._plain(angles, 1))

    def gravity(self, angles: Floats) -> Floats:
        """The effort with which each joint holds the arm still, with the gripper open and empty."""
        return self.dynamics(angles)[0]

    def mass_matrix(self, angles: Floats) -> Floats:
        """M, n × n: at rest, efforts = M · accelerations + gravity."""
        return self.dynamics(angles)[1]

    def dynamics(self, angles: Floats) -> tuple[Floats, Floats]:
        """`gravity` and `mass_matrix`, for the cost of one."""
        return self._linkage.dynamics(self._plain(angles, 1))

    def sink_hand(self, depth_m: float) -> None:
        """From now on the table counts as this much lower for the hand, which may then be aimed into it."""
        pairs, frames = self.pairs.pairs, self.pairs.shapes["frame"]
        is_hand = frames[pairs["first"]] == self._linkage.palm
        pairs["radii_m"][is_hand & (pairs["obstacle"] == OBSTACLES.index("table"))] -= depth_m - self.sunk_m
        pairs["known_m"], self.sunk_m = -np.inf, depth_m

    def obstacle(self, rows: Floats, other: Floats | None, margin_m: float, leaving: bool = False) -> Reason:
        """What comes within `margin_m` of the arm in any row: "table", "itself", "other_arm" or "".

        `other` has one row, or as many as `rows`. With `leaving`, what is that near in the first row already
        counts only if it gets nearer.
        """
        found = distances.first_obstacle(
            self.pairs, self._plain(rows, 2), self._rows(other), float(margin_m), leaving
        )
        return OBSTACLES[found]

    def is_clear(self, rows: Floats, other: Floats | None, margin_m: float) -> Bools:
        """For each row, whether everything is farther off than `margin_m`."""
        return np.asarray(self._gaps_m(rows, other, margin_m).min(axis=1) >= margin_m)

    def link_gaps_m(self, rows: Floats, within_m: float) -> dict[tuple[str, str], Floats]:
        """For each pair of its own links, or a link and `table`: the gap in each row, up to `within_m`."""
        gaps_m: dict[tuple[str, str], Floats] = {}
        for links, column in zip(self._pair_links, self._gaps_m(rows, None, within_m).T, strict=True):
            gaps_m[links] = np.minimum(gaps_m.get(links, within_m), column)
        return gaps_m

    def distances(
        self, angles: Floats, other: Floats | None, within_m: float
    ) -> tuple[Floats, Floats, float]:
        """The G gaps under `within_m`, their derivatives by the joints, G × n, and the gap to the other arm.

        The last is `within_m` if that is less.
        """
        return distances.slopes(self.pairs, self._plain(angles, 1), self._rows(other), float(within_m))

    def freedom(self, angles: Floats) -> Floats:
        """For each joint, 1, or less where a singularity is near that would make it spin."""
        return np.ones(len(angles))

    def pose_errors_m(self, rows: Floats, pose: Pose) -> Floats:
        """For each row, √(distance² + (turn_weight_m × the turn's chord)²) from the tool to `pose`."""
        positions_m, rotations = self.tool_frames(rows)
        chords = ((rotations - pose.rotation) ** 2).sum(axis=(1, 2)) / 2
        errors_m: Floats = np.sqrt(
            ((positions_m - pose.position_m) ** 2).sum(axis=1) + self.turn_weight_m**2 * chords
        )
        return errors_m

    def _gaps_m(self, rows: Floats, other: Floats | None, within_m: float) -> Floats:
        return distances.gaps(self.pairs, self._plain(rows, 2), self._rows(other), float(within_m))[0]

    def _rows(self, other: Floats | None) -> Floats:
        return np.empty((0, len(self.lower))) if other is None else self._plain(np.atleast_2d(other), 2)

    def _plain(self, values: Floats, dimensions: int) -> Floats:
        """Compiled loops check no index, and would be compiled anew for each other kind of array."""
        plain = np.ascontiguousarray(values, float)
        if plain.ndim != dimensions or plain.shape[-1] != len(self.lower):
            wanted = "rows of " * (dimensions > 1) + f"{len(self.lower)} angles"
            raise InputError(f"this takes {wanted}, not an array of the shape {plain.shape}")
        return plain if plain.flags.writeable else plain.copy()

    def _may_touch(self, first: Shape, second: Shape | None) -> bool:
        """Whether two of the arm's own shapes, or one and the table, need no watching."""
        links = first.link, second.link if second else "table"
        return links in self._cell.touching or links[::-1] in self._cell.touching

    def _pair_up(self) -> tuple[Pairs, list[tuple[str, str]]]:
        mine, chain = self.shapes(), self.chain
        # A box can meet the table at any corner, and a step that tilts it must mind them all.
        feet = [
            replace(shape, corners_m=corners_m)
            for shape in mine
            if shape.frame and not self._may_touch(shape, None)
            for corners_m in (
                shape.corners_m[:, None] if len(shape.corners_m) <= _BOX_CORNERS else [shape.corners_m]
            )
        ]
        shapes = mine + feet
        levers_m = np.array([self._linkage.levers_m(shape) for shape in shapes])
        for side, linkage in list(self._linkages.items())[1:]:
            theirs, onward = self._shapes(side, None), linkage.chain.copy()
            onward["parent"] += len(chain) * (onward["parent"] > 0)
            onward["column"] += len(self.lower)
            their_levers_m = np.array([linkage.levers_m(shape) for shape in theirs])
            levers_m = np.vstack(
                [np.hstack([levers_m, 0 * levers_m]), np.hstack([0 * their_levers_m, their_levers_m])]
            )
            shapes += [replace(shape, frame=shape.frame and shape.frame + len(chain)) for shape in theirs]
            chain = np.array([*chain, *onward], kinematics.JOINT)
        own, end = range(len(mine)), len(mine) + len(feet)
        pairs: list[tuple[Obstacle, int, int]] = [
            ("other_arm", a, b) for a in own for b in range(end, len(shapes)) if mine[a].frame
        ]
        pairs += [
            ("itself", a, b)
            for a, b in itertools.combinations(own, 2)
            if mine[a].frame != mine[b].frame and not self._may_touch(mine[a], mine[b])
        ]
        pairs += [("table", a, a) for a in range(len(mine), end)]
        links = [(shapes[a].link, "table" if a == b else shapes[b].link) for _, a, b in pairs]
        return distances.make_pairs(chain, shapes, levers_m, pairs, self._padding_m), links
