"""A robot as a tree of links and joints, and its URDF text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from robolab_ros.arrays import Vector3
from robolab_ros.models.shapes import Box, Cylinder, Origin, Part, combined_inertia


@dataclass(frozen=True)
class Limit:
    """In radians and N·m for a revolute joint, in metres and newtons for a prismatic one."""

    lower: float
    upper: float
    effort: float
    velocity: float


@dataclass(frozen=True)
class Link:
    """A rigid body, made of parts."""

    name: str
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Joint:
    """How a child link moves against its parent."""

    name: str
    kind: Literal["revolute", "prismatic", "fixed"]
    parent: str
    child: str
    origin: Origin = field(default_factory=Origin)
    axis: Vector3 = (0.0, 0.0, 1.0)
    limit: Limit | None = None
    damping: float = 0.0
    friction: float = 0.0


@dataclass(frozen=True)
class Robot:
    """A tree of links and joints."""

    name: str
    links: tuple[Link, ...]
    joints: tuple[Joint, ...]

    def limits(self) -> dict[str, Limit]:
        """The limit of each joint that moves, in the order of `joints`."""
        return {joint.name: joint.limit for joint in self.joints if joint.limit is not None}

    def to_urdf(self) -> str:
        root = Element("robot", name=self.name)
        materials = {part.material for link in self.links for part in link.parts if part.material}
        for material in sorted(materials, key=lambda material: material.name):
            SubElement(SubElement(root, "material", name=material.name), "color", rgba=_text(material.rgba))
        root.extend([_link_element(link) for link in self.links])
        root.extend([_joint_element(joint) for joint in self.joints])
        # PyBullet cannot parse a URDF that stands on one line.
        ElementTree.indent(root)
        return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _text(numbers: Iterable[float]) -> str:
    # Rounding first keeps the text the same on every platform, and adding zero removes "-0".
    return " ".join(f"{round(float(number), 13) + 0.0:.8g}" for number in numbers)


def _add_origin(parent: Element, origin: Origin) -> None:
    SubElement(parent, "origin", xyz=_text(origin.xyz_m), rpy=_text(origin.rpy_rad))


def _add_solid(link: Element, tag: str, part: Part) -> Element:
    solid = SubElement(link, tag)
    _add_origin(solid, part.origin)
    geometry, shape = SubElement(solid, "geometry"), part.shape
    if isinstance(shape, Box):
        SubElement(geometry, "box", size=_text(shape.size_m))
    elif isinstance(shape, Cylinder):
        SubElement(geometry, "cylinder", radius=_text([shape.radius_m]), length=_text([shape.length_m]))
    else:
        SubElement(geometry, "sphere", radius=_text([shape.radius_m]))
    return solid


def _link_element(link: Link) -> Element:
    element = Element("link", name=link.name)
    if any(part.mass_kg for part in link.parts):
        mass_kg, (x, y, z), tensor = combined_inertia(link.parts)
        inertial = SubElement(element, "inertial")
        _add_origin(inertial, Origin((x, y, z)))
        SubElement(inertial, "mass", value=_text([mass_kg]))
        moments = {f"i{'xyz'[i]}{'xyz'[j]}": _text([tensor[i, j]]) for i in range(3) for j in range(i, 3)}
        SubElement(inertial, "inertia", moments)
    for part in link.parts:
        if part.material:
            SubElement(_add_solid(element, "visual", part), "material", name=part.material.name)
        if part.collides:
            _add_solid(element, "collision", part)
    return element


def _joint_element(joint: Joint) -> Element:
    element = Element("joint", name=joint.name, type=joint.kind)
    SubElement(element, "parent", link=joint.parent)
    SubElement(element, "child", link=joint.child)
    _add_origin(element, joint.origin)
    if joint.limit is not None:
        SubElement(element, "axis", xyz=_text(joint.axis))
        SubElement(element, "limit", {name: _text([value]) for name, value in vars(joint.limit).items()})
    if joint.damping or joint.friction:
        SubElement(element, "dynamics", damping=_text([joint.damping]), friction=_text([joint.friction]))
    return element
