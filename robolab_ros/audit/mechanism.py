"""A URDF read afresh, and its forward kinematics over many samples at once."""

from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError


@dataclass(frozen=True, eq=False)
class LinkSolid:
    link: str
    origin: Floats
    """Its 4×4 pose in the link."""
    size: Floats
    """As `solids` defines it."""


@dataclass(frozen=True, eq=False)
class _Joint:
    parent: str
    column: int | None
    slides: bool
    terms: Floats
    """The child's pose is terms[0] + terms[1] sin q + terms[2] (1 − cos q), or terms[0] + terms[1] q."""


class Mechanism:
    def __init__(self, urdf: str) -> None:
        self.columns: dict[str, int] = {}
        """Where each moving joint stands in a row of positions."""
        self.travel: dict[str, float] = {}
        """How far each moving joint can go from zero."""
        try:
            robot = ElementTree.fromstring(urdf)
            self._joints = {
                _child(joint, "child").attrib["link"]: self._read(joint) for joint in robot.findall("joint")
            }
            self.solids = [
                LinkSolid(link.attrib["name"], _origin(collision), _size(_child(collision, "geometry")[0]))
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
        except (ElementTree.ParseError, LookupError, ValueError) as error:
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


def _size(shape: Element) -> Floats:
    if shape.tag == "box":
        return np.array([*_triple(shape, "size") / 2, 0, 0])
    if shape.tag == "cylinder":
        return np.array([0, 0, float(shape.attrib["length"]) / 2, float(shape.attrib["radius"]), 0])
    if shape.tag == "sphere":
        return np.array([0, 0, 0, 0, float(shape.attrib["radius"])])
    raise ValueError(f"a collision shape is a <{shape.tag}>, not a box, cylinder or sphere")
