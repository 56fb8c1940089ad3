"""A URDF read afresh, and its forward kinematics over many samples at once."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.markup import read_xml

_POINT_SPACING_M, _MOST_POINTS = 0.001, 50_000


@dataclass(frozen=True, eq=False)
class LinkSolid:
    link: str
    origin: Floats
    """Its 4×4 pose in the link."""
    size: Floats
    """As `solids` defines it."""
    triangles_m: Floats | None = None
    """Of a mesh, in the solid's frame. The solid is then its bounding box."""

    @cached_property
    def surface(self) -> Any:
        """A k-d tree of points all over a mesh, in the solid's frame. Only a mesh has one."""
        if self.triangles_m is None:
            return None
        from scipy.spatial import KDTree

        first, second, third = self.triangles_m.swapaxes(0, 1)
        areas_m2 = np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2 + 1e-18
        rng, count = np.random.default_rng(0), int(min(areas_m2.sum() / _POINT_SPACING_M**2, _MOST_POINTS))
        chosen = self.triangles_m[rng.choice(len(areas_m2), count + 1, p=areas_m2 / areas_m2.sum())]
        return KDTree(np.einsum("pc,pca->pa", rng.dirichlet(np.ones(3), len(chosen)), chosen))


@dataclass(frozen=True, eq=False)
class _Joint:
    parent: str
    column: int | None
    slides: bool
    terms: Floats
    """The child's pose is terms[0] + terms[1] sin q + terms[2] (1 − cos q), or terms[0] + terms[1] q."""


class Mechanism:
    def __init__(self, urdf: str, triangles: Callable[[str], Floats] | None = None) -> None:
        """`triangles` reads a mesh by its name. Without it, a collision mesh is refused."""
        self.columns: dict[str, int] = {}
        """Where each moving joint stands in a row of positions."""
        self.travel: dict[str, float] = {}
        """How far each moving joint can go from zero."""
        try:
            robot = read_xml(urdf, "it")
            self._joints = {
                _child(joint, "child").attrib["link"]: self._read(joint) for joint in robot.findall("joint")
            }
            self.solids = [
                _solid(link.attrib["name"], collision, triangles)
                for link in robot.findall("link")
                for collision in link.findall("collision")
            ]
            self.fixtures = [
                LinkSolid(link.attrib["name"], _origin(part), _size(shape))
                for link in robot.findall("link")
                if link.attrib["name"] not in self._joints
                for part in (*link.findall("visual"), *link.findall("collision"))
                if (shape := _child(part, "geometry")[0]).tag != "mesh"
            ]
            """The root's shapes: the case and the rail. Physics leaves them out, so drawn ones count too."""
        except (InputError, LookupError, ValueError) as error:
            raise InputError(f"the audit cannot read the URDF: {error}") from None

    def pose(self, link: str, positions: Floats, known: dict[str, Floats]) -> Floats:
        """The link's 4×4 pose in the root for each row. `known` remembers poses for these same rows."""
        if link not in self._joints:
            return np.broadcast_to(np.eye(4), (len(positions), 4, 4))
        if link not in known:
            joint = self._joints[link]
            parent = self.pose(joint.parent, positions, known)
            if joint.column is None:
                known[link] = composed(parent, joint.terms[0])
            else:
                q, weights = positions[:, joint.column], np.ones((3, len(positions)))
                weights[1:] = (q, q) if joint.slides else (np.sin(q), 1 - np.cos(q))
                known[link] = parent @ (weights.T @ joint.terms.reshape(3, 16)).reshape(-1, 4, 4)
        return known[link]

    def rigid_bodies(self) -> dict[str, str]:
        """For each link that moves, the link of the nearest moving joint that carries it."""
        bodies = {}
        for link in self._joints:
            carrier = link
            for _ in self._joints:
                if carrier in self._joints and self._joints[carrier].column is None:
                    carrier = self._joints[carrier].parent
            if carrier in self._joints:
                bodies[link] = carrier
        return bodies

    def fingers(self) -> set[str]:
        """The rigid bodies that carry no other, and each that carries only one such, as a fixed jaw does."""
        bodies = self.rigid_bodies()
        solid = {bodies[each.link] for each in self.solids if each.link in bodies}
        parents = {body: bodies.get(self._joints[body].parent, "") for body in solid}
        carried = Counter(parents.values())
        ends = {body for body in solid if not carried[body]}
        return ends | {parents[body] for body in ends if carried[parents[body]] == 1}

    def _read(self, joint: Element) -> _Joint:
        name, kind, origin = joint.attrib["name"], joint.attrib["type"], _origin(joint)
        motion = np.zeros((4, 4))
        if kind != "fixed":
            self.columns[name] = len(self.columns)
            limit = joint.find("limit")
            ends = [abs(float(limit.get(end, 0))) for end in ("lower", "upper")] if limit is not None else [0]
            self.travel[name] = max(ends)
            axis = _triple(joint.find("axis"), "xyz", "1 0 0")
            axis /= np.linalg.norm(axis)
            if kind == "prismatic":
                motion[:3, 3] = axis
            else:
                motion[:3, :3] = np.cross(np.eye(3), axis)
        terms = np.array([origin, origin @ motion, origin @ motion @ motion])
        return _Joint(
            _child(joint, "parent").attrib["link"], self.columns.get(name), kind == "prismatic", terms
        )


def composed(poses: Floats, origin: Floats) -> Floats:
    """`poses @ origin` as one large product, which is several times faster than many small ones."""
    products: Floats = poses.reshape(-1, 4) @ origin
    return products.reshape(poses.shape)


def _child(element: Element, tag: str) -> Element:
    if (child := element.find(tag)) is None:
        raise ValueError(f"a <{element.tag}> has no <{tag}>")
    return child


def _triple(element: Element | None, name: str, default: str = "0 0 0") -> Floats:
    return np.array((default if element is None else element.get(name, default)).split(), float).reshape(3)


def _origin(parent: Element) -> Floats:
    element, pose = parent.find("origin"), np.eye(4)
    for axis, angle_rad in zip(np.eye(3), _triple(element, "rpy"), strict=True):
        skew = np.cross(np.eye(3), axis)
        turn = np.eye(3) + np.sin(angle_rad) * skew + (1 - np.cos(angle_rad)) * skew @ skew
        pose[:3, :3] = turn @ pose[:3, :3]
    pose[:3, 3] = _triple(element, "xyz")
    return pose


def _solid(link: str, collision: Element, triangles: Callable[[str], Floats] | None) -> LinkSolid:
    shape, origin = _child(collision, "geometry")[0], _origin(collision)
    if shape.tag != "mesh" or triangles is None:
        return LinkSolid(link, origin, _size(shape))
    corners_m = triangles(shape.attrib["filename"]) * np.array(shape.get("scale", "1").split(), float)
    low_m, high_m = corners_m.min(axis=(0, 1)), corners_m.max(axis=(0, 1))
    origin[:3, 3] += origin[:3, :3] @ (middle_m := (low_m + high_m) / 2)
    return LinkSolid(link, origin, np.array([*(high_m - low_m) / 2, 0, 0]), corners_m - middle_m)


def _size(shape: Element) -> Floats:
    if shape.tag == "box":
        return np.array([*_triple(shape, "size") / 2, 0, 0])
    if shape.tag == "cylinder":
        return np.array([0, 0, float(shape.attrib["length"]) / 2, float(shape.attrib["radius"]), 0])
    if shape.tag == "sphere":
        return np.array([0, 0, 0, 0, float(shape.attrib["radius"])])
    raise ValueError(f"a collision shape is a <{shape.tag}>, not a box, cylinder or sphere")
