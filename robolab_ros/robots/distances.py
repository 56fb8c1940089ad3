"""Gaps between an arm's convex hulls and the table, its own links and the other arm, by Coal.

A control tick asks about hundreds of pairs at dozens of configurations, and Coal takes microseconds for each.
So it is asked only where two cheap lower bounds both fail: the gap between bounding spheres, and a gap that
is already known less the most that the joints can have closed it since (conservative advancement).
"""

import itertools
from dataclasses import dataclass

import coal
import numpy as np
import pinocchio

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.robots.hulls import hull_corners
from robolab_ros.robots.linkage import Linkage
from robolab_ros.robots.model import Reason

# Physics pads each mesh by up to this, and the hulls leave out corners that stand out by less.
_PADDING_M = 0.0007
_NOISE_M = 2e-6


@dataclass(frozen=True, eq=False)
class Shape:
    link: str
    joint: int
    """Pinocchio's number for the joint that carries it, 0 for none."""
    corners_m: Floats
    """In that joint's frame."""


def arm_shapes(cell: Cell, side: Side, linkage: Linkage) -> list[Shape]:
    """A finger is one hull around its whole travel, carried by the palm."""
    arm, model, shapes = cell.arms[side], linkage.model, []
    data, palm = model.createData(), model.frames[model.getFrameId(arm.tool_link, pinocchio.BODY)].parentJoint
    columns = [model.getJointId(name) - 1 for name in arm.gripper.joints]
    for link, hulls in cell.hulls.items():
        if not link.startswith(arm.prefix):
            continue
        frame = model.frames[model.getFrameId(link, pinocchio.BODY)]
        placed = [np.array(hull) @ frame.placement.rotation.T + frame.placement.translation for hull in hulls]
        if frame.parentJoint in linkage.joints:
            shapes += [Shape(link, frame.parentJoint, corners_m) for corners_m in placed]
            continue
        positions, swept = linkage.rest.copy(), []
        for opening in np.linspace(0, 1, 13):
            positions[columns] = arm.gripper.positions(opening)
            pinocchio.forwardKinematics(model, data, positions)
            moved = data.oMi[palm].actInv(data.oMi[frame.parentJoint])
            swept.append(np.vstack(placed) @ moved.rotation.T + moved.translation)
        shapes.append(Shape(link, palm, hull_corners(np.vstack(swept))))
    return shapes


class Distances:
    """`linkages` and `shapes` are this arm's, then the other arm's if there is one."""

    def __init__(self, cell: Cell, linkages: list[Linkage], shapes: list[list[Shape]]) -> None:
        self._linkages, self._model = linkages, linkages[0].model
        self._gearing, self._rest = np.hstack([each.gearing for each in linkages]), linkages[0].rest
        self._count = linkages[0].gearing.shape[1]
        every = [(linkage, shape) for linkage, own in zip(linkages, shapes, strict=True) for shape in own]
        table, mine = len(every), range(len(shapes[0]))
        links, joints = (
            [shape.link for _, shape in every] + ["table"],
            [shape.joint for _, shape in every] + [0],
        )
        touching = {frozenset(pair) for pair in cell.touching}
        groups: dict[Reason, list[tuple[int, int]]] = {
            "other_arm": [(a, b) for a in mine for b in range(len(mine), table) if joints[a]],
            "itself": [(a, b) for a, b in itertools.combinations(mine, 2) if joints[a] != joints[b]],
            "table": [(a, table) for a in mine if joints[a]],
        }
        found = [
            (kind, a, b)
            for kind in groups
            for a, b in groups[kind]
            if frozenset((links[a], links[b])) not in touching
        ]
        self.kinds = [kind for kind, _, _ in found]
        self.links = [(links[a], links[b]) for _, a, b in found]
        self._firsts, self._seconds = np.array([pair for _, *pair in found]).T
        self._crossing = np.array(self.kinds) == "other_arm"
        self._tables = slice(len(found) - self.kinds.count("table"), None)

        self._geometry = pinocchio.GeometryModel()
        solids = [
            *(_convex(shape.corners_m) for _, shape in every),
            coal.Halfspace(np.eye(3)[2], TABLE_HEIGHT_M),
        ]
        for index, (joint, solid) in enumerate(zip(joints, solids, strict=True)):
            self._geometry.addGeometryObject(
                pinocchio.GeometryObject(str(index), joint, pinocchio.SE3.Identity(), solid)
            )
        for _, a, b in found:
            self._geometry.addCollisionPair(pinocchio.CollisionPair(a, b))
        self._data, self._placed = self._model.createData(), pinocchio.GeometryData(self._geometry)
        for request in self._placed.distanceRequests:
            # How deep an overlap is costs far more than a gap, and nothing here needs it.
            request.enable_signed_distance = False

        nothing = np.zeros(self._model.nq)
        levers_m = np.array(
            [
                *(linkage.levers_m(s.joint, s.corners_m) if s.joint else nothing for linkage, s in every),
                nothing,
            ]
        )
        self.levers_m: Floats = (levers_m[: len(mine)] @ np.abs(linkages[0].gearing)).max(axis=0)
        # A joint that carries both shapes of a pair cannot change their gap.
        self._signs = (levers_m[self._seconds] > 0).astype(float) - (levers_m[self._firsts] > 0)
        closing_m = (levers_m[self._firsts] + levers_m[self._seconds]) * np.abs(self._signs)
        self._closing_m = (closing_m @ np.abs(self._gearing)).T

        centres_m = np.array([(s.corners_m.min(axis=0) + s.corners_m.max(axis=0)) / 2 for _, s in every])
        radii_m = np.array(
            [
                *(
                    np.linalg.norm(s.corners_m - at, axis=1).max()
                    for (_, s), at in zip(every, centres_m, strict=True)
                ),
                0.0,
            ]
        )
        self._radii_m = radii_m[self._firsts] + radii_m[self._seconds] + _PADDING_M
        self._centres = np.column_stack([centres_m, np.ones(table)])[:, None, :, None]
        starts = {id(linkage): len(linkages[0].joints) * index for index, linkage in enumerate(linkages)}
        self._carriers = [starts[id(linkage)] + linkage.joints.index(shape.joint) for linkage, shape in every]
        self._known_at, self._known_m = np.zeros(self._gearing.shape[1]), np.full(len(found), -np.inf)

    def gaps_m(self, rows: Floats, other: Floats | None, within_m: float) -> Floats:
        """N × pairs: exact under `within_m`, and a lower bound above it. An overlap is 0 or less."""
        gaps_m = self._advance(rows, other, within_m, leaving=False, stop=False)[0]
        return np.where(self._crossing, np.inf, gaps_m) if other is None else gaps_m

    def obstacle(self, rows: Floats, other: Floats | None, margin_m: float, leaving: bool) -> Reason:
        return self._advance(rows, other, margin_m, leaving, stop=True)[1]

    def slopes(self, angles: Floats, other: Floats | None, within_m: float) -> tuple[Floats, Floats, float]:
        gaps_m = self.gaps_m(angles[None], other, within_m)[0]
        apart_m = float(gaps_m[self._crossing].min(initial=np.inf))
        near = np.flatnonzero((gaps_m < within_m) & (gaps_m > -_PADDING_M))
        if not len(near):
            return gaps_m[near], np.empty((0, self._count)), apart_m
        results = [self._placed.distanceResults[pair] for pair in near.tolist()]
        normals = np.array([result.normal for result in results])
        points_m = np.array([result.getNearestPoint1() for result in results])
        moments_m = points_m[:, _AHEAD] * normals[:, _BEHIND] - points_m[:, _BEHIND] * normals[:, _AHEAD]
        # Each column is a joint's twist about the world's origin; a gap grows at the rate normal · velocity.
        twists = pinocchio.computeJointJacobians(self._model, self._data)
        slopes = np.hstack([normals, moments_m]) @ twists * self._signs[near]
        return gaps_m[near], slopes @ self._linkages[0].gearing, apart_m

    def _advance(
        self, rows: Floats, other: Floats | None, within_m: float, leaving: bool, stop: bool
    ) -> tuple[Floats, Reason]:
        both = np.empty((len(rows) + 1, len(self._known_at)))
        both[:] = self._known_at
        both[1:, : self._count] = rows
        floors_m = np.full(len(self.kinds), within_m)
        if other is None:
            floors_m[self._crossing] = -np.inf
        else:
            both[1:, self._count :] = other
        closed_m = np.abs(both[1:] - both[:-1]).cumsum(axis=0) @ self._closing_m
        gaps_m = self._known_m - closed_m
        if (gaps_m >= floors_m).all():
            return gaps_m, ""
        gaps_m = np.maximum(gaps_m, self._sphere_gaps_m(both[1:]))
        doubtful = np.flatnonzero((gaps_m < floors_m).any(axis=0))
        # Plain floats from here: the arrays are too short to repay NumPy's overhead.
        pending: dict[int, list[int]] = {}
        bounds, closed = (
            dict(zip(doubtful.tolist(), each[:, doubtful].T.tolist(), strict=True))
            for each in (gaps_m, closed_m)
        )
        floors, count, reason = floors_m.tolist(), len(rows), list[Reason]()
        for pair, column in bounds.items():
            pending.setdefault(next(row for row in range(count) if column[row] < within_m), []).append(pair)
        positions = both[1:] @ self._gearing.T + self._rest
        while pending and not reason:
            pairs = pending.pop(row := min(pending))
            pinocchio.updateGeometryPlacements(
                self._model, self._data, self._geometry, self._placed, positions[row]
            )
            for pair in sorted(pairs):
                gap_m = (
                    pinocchio.computeDistance(self._geometry, self._placed, pair).min_distance - _PADDING_M
                )
                column, moved = bounds[pair], closed[pair]
                column[row] = gap_m
                if leaving and not row:
                    floors[pair] = min(within_m, gap_m - _NOISE_M)
                if stop and gap_m < floors[pair]:
                    reason.append(self.kinds[pair])
                    break
                for later in range(row + 1, count):
                    column[later] = max(column[later], gap_m - moved[later] + moved[row])
                    if column[later] < floors[pair]:
                        pending.setdefault(later, []).append(pair)
                        break
        if bounds:
            gaps_m[:, doubtful] = np.array(list(bounds.values())).T
        self._known_at, self._known_m = both[1], gaps_m[0]
        return gaps_m, reason[0] if reason else ""

    def _sphere_gaps_m(self, both: Floats) -> Floats:
        parts = (both[:, : self._count], both[:, self._count :])
        frames = np.concatenate(
            [linkage.frames(rows) for linkage, rows in zip(self._linkages, parts, strict=False)]
        )
        centres_m = (frames[self._carriers, :, :3] @ self._centres)[..., 0]
        lines_m = centres_m[self._firsts] - centres_m.take(self._seconds, axis=0, mode="clip")
        apart_m = np.sqrt(np.einsum("pni,pni->np", lines_m, lines_m))
        apart_m[:, self._tables] = centres_m[self._firsts[self._tables], :, 2].T - TABLE_HEIGHT_M
        gaps_m: Floats = apart_m - self._radii_m
        return gaps_m


_AHEAD, _BEHIND = [1, 2, 0], [2, 0, 1]


def _convex(corners_m: Floats) -> object:
    points = coal.StdVec_Vec3s()
    points.extend(list(corners_m))
    return coal.Convex.convexHull(points, False, None)
