"""Checks from the joints and the objects' poses alone that nothing moves an object but touch and gravity.

Whenever an object's lowest point rises, two fingers must be on it. The exceptions are those of physics: it
rides on or against another object that the robot moves, or it flies as high as its speed allows. And no
object may get further between two scenes than its speed, a fall or a blow could take it, or slide
off from rest untouched. Contact with a mesh is with its surface.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.audit import solids
from robolab_ros.audit.findings import Finding, GraspCounts
from robolab_ros.audit.mechanism import LinkSolid, Mechanism

KINDS = ("rise_without_grip", "teleport")
CONTACT_M = 0.003
"""A finger this close to an object is on it."""
RISE_M = 0.004
"""An object may rise by this much unexplained, as when it comes back out of a surface that it hit."""
BLIND_S = 0.25
"""A move between joint samples that are further apart than this is counted as unchecked."""

_GRAVITY_M_S2 = 9.81
# A link that is this near at one sample may have struck between two, and sent the object off this fast.
_NEAR_M, _STRUCK_M_S = 0.02, 2.0
_STILL_M, _LEVEL_M, _SLACK_M = 1e-5, 1e-4, 0.005
_MOST_SAMPLES, _EXAMPLES, _SAME_FAULT_S = 8, 10, 1.0
_WALLS = ("_far_wall", "_near_wall", "_left_wall", "_right_wall")


@dataclass(frozen=True)
class SeenObject:
    """As `scene` lists it. A container's walls are objects too, named after it."""

    name: str
    shape: Literal["box", "cylinder", "sphere"]
    size_m: Sequence[float]
    position_m: Sequence[float]
    orientation: Sequence[float]
    mesh: str = ""
    """Of unit size. The shape is then its bounding box."""


@dataclass
class _Body:
    """One rigid object at one instant."""

    poses: Floats
    sizes: Floats
    parts: list[LinkSolid]
    lowest_m: float
    speed_m_s: float = 0.0
    rest_m: Floats | None = None
    """Where it last stood still, unless it has been struck or has gone up or down since."""
    ceilings_m: deque[float] = field(default_factory=lambda: deque(maxlen=3))
    """How high its motion could take it, by the last few scenes: one of them may straddle a bounce."""


class GraspAudit:
    """Give it joint samples in order and scenes in order, on one clock. Either stream may run ahead.

    `triangles` gives those of the mesh that a URDF or a scene names, as `[triangle, corner, axis]`.
    """

    def __init__(self, urdf: str, triangles: Callable[[str], Floats]) -> None:
        self._mechanism, self._triangles = Mechanism(urdf, triangles), triangles
        bodies = self._mechanism.rigid_bodies()
        self._solids = [solid for solid in self._mechanism.solids if solid.link in bodies]
        self._sizes = np.array([solid.size for solid in self._solids]).reshape(-1, 5)
        fingers = self._mechanism.fingers()
        self._fingers = [
            bodies[solid.link] if bodies[solid.link] in fingers else "" for solid in self._solids
        ]
        self._parts: dict[tuple[object, ...], LinkSolid] = {}
        self._times_s: list[float] = []
        self._rows: list[list[float]] = []
        self._scenes: list[tuple[float, Sequence[SeenObject], Collection[str]]] = []
        self._last_fault_s: dict[tuple[str, str], float] = {}
        self.counts, self.violations = GraspCounts(), Counter(dict.fromkeys(KINDS, 0))
        self.examples: list[Finding] = []

    def add_joints(self, time_s: float, names: Sequence[str], positions: Sequence[float]) -> None:
        if self._times_s and time_s < self._times_s[-1]:
            self.finish()
        at = dict(zip(names, positions, strict=False))
        row = [at.get(name, math.nan) for name in self._mechanism.columns]
        if math.isfinite(sum(row)):
            self._times_s.append(time_s)
            self._rows.append(row)

    def add_scene(self, time_s: float, objects: Sequence[SeenObject], placed: Collection[str] = ()) -> None:
        """`placed` names the objects that were declared to be put there, as by a reset."""
        self._scenes.append((time_s, objects, placed))

    def finish(self) -> None:
        """Judge all that has been given. What follows is no continuation of it."""
        times_s, rows = np.array(self._times_s), np.array(self._rows)
        before, before_s = dict[str, _Body](), -math.inf
        for time_s, objects, placed in self._scenes:
            now = self._bodies(objects)
            known = {name: before[name] for name in now.keys() & before.keys() if name not in placed}
            if time_s >= before_s:
                self._judge(known, now, (before_s, time_s), times_s, rows)
            for body in now.values():
                body.ceilings_m = body.ceilings_m or deque([body.lowest_m], 3)
            before, before_s = now, time_s
        self._times_s, self._rows, self._scenes = [], [], []

    def _bodies(self, objects: Sequence[SeenObject]) -> dict[str, _Body]:
        names, parts = {item.name for item in objects}, defaultdict(list)
        for item in objects:
            owners = (item.name.removesuffix(wall) for wall in _WALLS if item.name.endswith(wall))
            if math.isfinite(sum((*item.size_m, *item.position_m, *item.orientation))):
                parts[next((owner for owner in owners if owner in names), item.name)].append(item)
        bodies = {}
        for name, items in parts.items():
            poses, own = np.array([_pose(item) for item in items]), [self._part(item) for item in items]
            sizes = np.array([part.size for part in own])
            depths_m = solids.half_extents(poses, sizes)[:, 2]
            if (triangles_m := own[0].triangles_m) is not None:
                depths_m = -(triangles_m.reshape(-1, 3) @ poses[0, 2, :3]).min()
            bodies[name] = _Body(poses, sizes, own, float((poses[:, 2, 3] - depths_m).min()))
        return bodies

    def _part(self, item: SeenObject) -> LinkSolid:
        if (key := (item.mesh, item.shape, *item.size_m)) not in self._parts:
            triangles_m = self._triangles(item.mesh) * item.size_m if item.mesh else None
            self._parts[key] = LinkSolid("", np.eye(4), np.array(_size(item)), triangles_m)
        return self._parts[key]

    def _judge(
        self,
        before: dict[str, _Body],
        now: dict[str, _Body],
        span_s: tuple[float, float],
        times_s: Floats,
        rows: Floats,
    ) -> None:
        shifts_m = {name: now[name].poses[0, :3, 3] - old.poses[0, :3, 3] for name, old in before.items()}
        moved = [name for name, shift_m in shifts_m.items() if math.hypot(*shift_m) > _STILL_M]
        joints = _joints_during(span_s, times_s, rows) if moved else None
        if moved and joints is None:
            self.counts.unchecked += len(moved)
            return
        links = self._link_poses(joints) if joints is not None else np.zeros((0, 0, 4, 4))
        pushed = {name for name in moved if self._is_near_robot(links, before[name], now[name])}
        struck = pushed | {name for name, old in before.items() if old.speed_m_s}
        while passed_on := {name for name in set(moved) - pushed if _meets(name, pushed, now, _NEAR_M)}:
            pushed |= passed_on
        seconds = span_s[1] - span_s[0]
        for name, old in before.items():
            body, shift_m = now[name], shifts_m[name]
            is_struck = name in pushed or (name in moved and _meets(name, struck, now, _NEAR_M))
            if _is_too_far(shift_m, seconds, old.speed_m_s, is_struck):
                self._add("teleport", name, span_s[1], f"jumped {1000 * math.hypot(*shift_m):.0f} mm")
                continue
            at_m = body.poses[0, :3, 3]
            if name not in moved:
                body.rest_m = at_m if seconds else old.rest_m
            elif old.rest_m is not None and not is_struck and abs(at_m[2] - old.rest_m[2]) < _LEVEL_M:
                body.rest_m = old.rest_m
                if math.dist(at_m, old.rest_m) > _SLACK_M:
                    self._add("teleport", name, span_s[1], "slid with nothing near it")
            body.speed_m_s = math.hypot(*shift_m) / seconds if name in moved and seconds else 0.0
            # What rolls has up to as much energy again in its spin.
            flight_m = body.lowest_m + body.speed_m_s**2 / _GRAVITY_M_S2
            ceiling_m, body.ceilings_m = max(old.ceilings_m), old.ceilings_m
            if name in pushed and self._is_lifted(name, before, now, links):
                body.ceilings_m.append(flight_m)
            elif body.lowest_m > ceiling_m + RISE_M:
                fingers = len(self._fingers_on(body, links[:, -1])) if name in moved else 0
                self._add("rise_without_grip", name, span_s[1], f"rose with {fingers} fingers on it")
            else:
                body.ceilings_m.append(min(flight_m, ceiling_m))

    def _is_lifted(self, name: str, before: dict[str, _Body], now: dict[str, _Body], links: Floats) -> bool:
        """Whether the robot has hold of it, or moves it on or against another object."""
        rises = now[name].lowest_m > before[name].lowest_m + _STILL_M
        if any(len(self._fingers_on(body[name], links[:, at])) > 1 for body, at in ((now, -1), (before, 0))):
            self.counts.checked += rises
            return True
        body, others = now[name], (other for each, other in now.items() if each != name)
        carried = any(
            _touches(body, pose, part)
            for other in others
            for pose, part in zip(other.poses, other.parts, strict=True)
        )
        self.counts.carried += carried and rises
        return carried

    def _link_poses(self, joints: Floats) -> Floats:
        """Of each solid that moves, as `[solid, sample]`."""
        known: dict[str, Floats] = {}
        poses = [self._mechanism.pose(solid.link, joints, known) @ solid.origin for solid in self._solids]
        return np.array(poses).reshape(-1, len(joints), 4, 4)

    def _is_near_robot(self, links: Floats, old: _Body, body: _Body) -> bool:
        sizes = np.repeat(self._sizes, links.shape[1], axis=0)
        return bool(
            solids.within(links[:, -1], self._sizes, body.poses, body.sizes, _NEAR_M).any()
            or solids.within(links.reshape(-1, 4, 4), sizes, old.poses, old.sizes, _NEAR_M).any()
        )

    def _fingers_on(self, body: _Body, links: Floats) -> set[str]:
        found = {""}
        for row in np.flatnonzero(solids.within(links, self._sizes, body.poses, body.sizes, CONTACT_M)):
            if self._fingers[row] not in found and _touches(body, links[row], self._solids[row]):
                found.add(self._fingers[row])
        return found - {""}

    def _add(self, kind: str, name: str, time_s: float, what: str) -> None:
        """A fault that lasts is counted once."""
        if abs(time_s - self._last_fault_s.get((kind, name), -math.inf)) > _SAME_FAULT_S:
            self.violations[kind] += 1
            if len(self.examples) < _EXAMPLES:
                self.examples.append(
                    Finding(kind=kind, time_s=round(time_s, 4), message=f"{name[:60]} {what}")
                )
        self._last_fault_s[kind, name] = time_s


def _joints_during(span_s: tuple[float, float], times_s: Floats, rows: Floats) -> Floats | None:
    """A few rows from the span's start to its end, or None if the samples do not cover it."""
    first, last = np.searchsorted(times_s, span_s[0], "right") - 1, np.searchsorted(times_s, span_s[1])
    if first < 0 or last >= len(times_s) or (np.diff(times_s[first : last + 1]) > BLIND_S).any():
        return None
    near = slice(min(first, last), max(first, last) + 1)
    at_s = np.linspace(*span_s, int(np.clip(last - first + 1, 2, _MOST_SAMPLES)))
    return np.array([np.interp(at_s, times_s[near], column) for column in rows[near].T]).T.reshape(
        len(at_s), -1
    )


def _is_too_far(shift_m: Floats, seconds: float, speed_m_s: float, is_struck: bool) -> bool:
    # A spinning object can turn its spin into speed, and one that topples or rolls goes aside as it drops.
    reach_m = _SLACK_M + seconds * (2 * speed_m_s + _STRUCK_M_S * is_struck)
    drop_m = min(max(-float(shift_m[2]), 0.0), _GRAVITY_M_S2 * seconds**2)
    return math.hypot(*shift_m) > reach_m + 2 * drop_m


def _meets(name: str, others: Collection[str], bodies: dict[str, _Body], within_m: float) -> bool:
    body, rest = bodies[name], [bodies[other] for other in others if other != name]
    return any(solids.within(each.poses, each.sizes, body.poses, body.sizes, within_m).any() for each in rest)


def _touches(body: _Body, pose: Floats, solid: LinkSolid) -> bool:
    """A mesh's solid is only its bounding box, so its surface has the last word."""
    near = np.flatnonzero(solids.within(body.poses, body.sizes, pose[None], solid.size[None], CONTACT_M))
    return any(_surfaces_meet(body.poses[row], body.parts[row], pose, solid) for row in near)


def _surfaces_meet(pose: Floats, solid: LinkSolid, other_pose: Floats, other: LinkSolid) -> bool:
    if not solid.surface:
        return not other.surface or _surfaces_meet(other_pose, other, pose, solid)
    other_in_own = np.linalg.solve(pose, other_pose)
    rotation, centre_m = other_in_own[:3, :3], other_in_own[:3, 3]
    points_m = (solid.surface.data - centre_m) @ rotation
    points_m = points_m[(np.abs(points_m) < other.size[:3] + other.size[3:].sum() + CONTACT_M).all(axis=1)]
    if other.surface:
        return bool((other.surface.query(points_m, distance_upper_bound=CONTACT_M)[0] <= CONTACT_M).any())
    return bool((solids.distance_to_point(np.eye(4), other.size, points_m) <= CONTACT_M).any())


def _pose(item: SeenObject) -> Floats:
    length = math.hypot(*item.orientation) or 1.0
    x, y, z, w = (part / length for part in item.orientation)
    skew, pose = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    pose[:3, :3] += 2 * (w * skew + skew @ skew)
    pose[:3, 3] = item.position_m
    return pose


def _size(item: SeenObject) -> list[float]:
    x_m, y_m, z_m = (side_m / 2 for side_m in item.size_m)
    return {"sphere": [0, 0, 0, 0, x_m], "cylinder": [0, 0, z_m, x_m, 0]}.get(
        item.shape, [x_m, y_m, z_m, 0, 0]
    )
