"""Objects with passive joints, such as a chest and its drawer, as rigid links and the joints between them.

Links that are fixed together count as one. The base has the object's name, and each other link is
OBJECT_LINK. Like any object, a link has its frame in the middle of its bounding box. Frames here are 4 × 4.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Mimic
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.motion.pose import Pose, rotation_matrix
from robolab_ros.physics.meshes import PreparedMesh
from robolab_ros.physics.robot_simulation import STEP_S
from robolab_ros.robots.tree import MOMENTS, fixed_joint, set_origin, spell, transform, urdf_text

# A start may be written to fewer places than its limit, as 1.571 is for π/2.
_ROUNDED = 0.001
_LEAST_FRICTION = 0.02
"""Of a link's weight. Many files give a joint none, and a drawer would then drift for ever."""


@dataclass(frozen=True, eq=False)
class PassiveJoint:
    """Nothing but contact and gravity moves it. Positions are in metres or radians."""

    name: str
    kind: str
    """`prismatic`, `revolute` or `continuous`."""
    owner: str
    """The object."""
    parent: str
    link: str
    origin: Floats
    """Its own frame, in the parent's."""
    axis: Floats
    middle_m: Floats
    """Where the link's frame is in the joint's, at 0."""
    lower: float
    upper: float
    damping: float
    friction: float
    mimic: Mimic | None

    def placed(self, position: float) -> Floats:
        """The link's frame in its parent's."""
        if self.kind == "prismatic":
            return self.origin @ transform(self.middle_m + position * self.axis, np.eye(3))
        turn = rotation_matrix(position * self.axis)
        return self.origin @ transform(turn @ self.middle_m, turn)

    def frame(self, parent: Pose) -> Floats:
        """Its own, in the world."""
        return transform(np.array(parent.position_m), parent.rotation) @ self.origin

    def position(self, parent: Pose, link: Pose) -> float:
        """From where its two links are."""
        moved = np.linalg.solve(self.frame(parent), transform(np.array(link.position_m), link.rotation))
        if self.kind == "prismatic":
            return float((moved[:3, 3] - self.middle_m) @ self.axis)
        skew = moved[:3, :3] - moved[:3, :3].T
        angle = math.atan2(skew[[2, 0, 1], [1, 2, 0]] @ self.axis, np.trace(moved[:3, :3]) - 1)
        middle = 0.0 if self.kind == "continuous" else (self.lower + self.upper) / 2
        return middle + math.remainder(angle - middle, math.tau)


@dataclass(frozen=True, eq=False)
class RigidLink:
    name: str
    mesh: PreparedMesh
    painted_uri: str
    """Of the mesh with the materials of its visuals."""
    rgba: tuple[float, float, float, float] | None
    mass_kg: float
    mass_centre_m: Floats
    inertia_kg_m2: Floats
    joint: PassiveJoint | None
    """The one that carries it."""

    @property
    def origin_m(self) -> Floats:
        """Where an engine has its frame: on its joint, or for the base at its centre of mass."""
        return -self.joint.middle_m if self.joint else self.mass_centre_m

    @property
    def lever_m(self) -> float:
        """How far its centre of mass moves, for each metre or radian of its joint."""
        assert self.joint
        arm_m = np.cross(self.joint.axis, self.mass_centre_m - self.origin_m)
        return 1.0 if self.joint.kind == "prismatic" else math.hypot(*arm_m)

    @property
    def friction(self) -> float:
        """That of its joint, in N or N·m."""
        assert self.joint
        return max(self.joint.friction, _LEAST_FRICTION * self.mass_kg * GRAVITY_M_S2 * self.lever_m)


@dataclass(frozen=True, eq=False)
class Assembly:
    links: tuple[RigidLink, ...]
    """Parents first."""
    is_anchored: bool
    """The file itself fixes it to the world."""

    @cached_property
    def joints(self) -> tuple[PassiveJoint, ...]:
        return tuple(link.joint for link in self.links if link.joint)

    @property
    def mass_kg(self) -> float:
        return sum(link.mass_kg for link in self.links)

    @cached_property
    def ends(self) -> dict[str, tuple[float, float]]:
        """Where each joint with limits is closed, and where it is open.

        It is closed where the whole object takes the least room, and open at the limit furthest from that.
        """
        from scipy.spatial import ConvexHull

        def room_m3(joint: PassiveJoint, position: float) -> float:
            corners_m = np.vstack(list(self.corners_m(self.start({}) | {joint.name: position})))
            # Most files close at 0, and a sliding door takes the same room anywhere.
            return float(ConvexHull(corners_m).volume) * (1.02 if position else 1.0)

        ends = {}
        for joint in (joint for joint in self.joints if joint.kind != "continuous"):
            stops = (joint.upper, joint.lower, min(max(0.0, joint.lower), joint.upper))
            closed = min(stops[::-1], key=lambda position: room_m3(joint, position))
            ends[joint.name] = closed, max(stops, key=lambda position: abs(position - closed))
        return ends

    def start(self, given: Mapping[str, float]) -> dict[str, float]:
        """A position for every joint, from those of a world file. Raises InputError."""
        free = {joint.name: joint for joint in self.joints if not joint.mimic}
        owner = self.links[0].name
        for name, position in given.items():
            if not (joint := free.get(name)):
                known = suggestion(name, free) if free else "it has none"
                raise InputError(f"{owner} has no joint {name[:60]!r} that moves by itself; {known}")
            if not joint.lower - _ROUNDED <= position <= joint.upper + _ROUNDED:
                unit = "m" if joint.kind == "prismatic" else "rad"
                raise InputError(
                    f"the joint {name} of {owner} goes from {joint.lower:g} to {joint.upper:g} {unit}, "
                    f"so it cannot start at {position:g}"
                )
        at = {name: min(max(given.get(name, 0.0), each.lower), each.upper) for name, each in free.items()}
        gears = {joint.name: joint.mimic or Mimic(joint.name) for joint in self.joints}
        return {name: gear.multiplier * at[gear.leader] + gear.offset for name, gear in gears.items()}

    def corners_m(self, positions: Mapping[str, float]) -> Iterator[Floats]:
        """Of each link's hull, in the base's frame."""
        frames = {self.links[0].name: np.eye(4)}
        for joint in self.joints:
            frames[joint.link] = frames[joint.parent] @ joint.placed(positions[joint.name])
        for link in self.links:
            yield link.mesh.geometry.hull_m @ frames[link.name][:3, :3].T + frames[link.name][:3, 3]

    @cached_property
    def bounds_m(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of a box around all the room that it moves in."""
        stops = np.clip([(joint.lower, joint.upper) for joint in self.joints], -math.tau, math.tau)
        lower, upper = stops.reshape(-1, 2).T
        travel = np.linspace(lower, upper, 17)
        poses = (dict(zip((joint.name for joint in self.joints), row, strict=True)) for row in travel)
        swept_m = np.vstack([corners_m for positions in poses for corners_m in self.corners_m(positions)])
        return swept_m.min(axis=0), swept_m.max(axis=0)

    def weighing(self, mass_kg: float) -> "Assembly":
        """With that mass in all, shared out as before."""
        share = mass_kg / self.mass_kg
        links = (
            replace(link, mass_kg=share * link.mass_kg, inertia_kg_m2=share * link.inertia_kg_m2)
            for link in self.links
        )
        return replace(self, links=tuple(links))

    def urdf(self, skin_m: float) -> str:
        """For an engine. Each joint has the name of its link, which no other in the world has."""
        origins_m = {link.name: link.origin_m for link in self.links}
        elements = [_link_element(link, skin_m) for link in self.links]
        for link, joint in zip(self.links[1:], self.joints, strict=True):
            origin = transform(-origins_m[joint.parent], np.eye(3)) @ joint.origin
            elements.append(element := fixed_joint(joint.link, joint.parent, joint.link, origin))
            element.set("type", joint.kind)
            SubElement(element, "axis", xyz=spell(joint.axis))
            SubElement(element, "dynamics", damping=spell([joint.damping]), friction=spell([link.friction]))
            if joint.kind != "continuous":
                stops = {"lower": spell([joint.lower]), "upper": spell([joint.upper])}
                SubElement(element, "limit", stops, effort="0", velocity="0")
        return urdf_text(self.links[0].name, elements)


def _link_element(link: RigidLink, skin_m: float) -> Element:
    mass_kg, tensor = link.mass_kg, link.inertia_kg_m2
    if not (joint := link.joint):
        # PyBullet would turn the base's frame onto its principal axes.
        tensor = np.diag(np.diag(tensor))
    # PyBullet damps by the last step's speed, which overshoots unless inertia ≥ damping × step.
    elif joint.kind == "prismatic":
        mass_kg = max(mass_kg, joint.damping * STEP_S)
    else:
        about_axis = float(joint.axis @ tensor @ joint.axis) + mass_kg * link.lever_m**2
        tensor = tensor + max(joint.damping * STEP_S - about_axis, 0.0) * np.eye(3)
    element = Element("link", name=link.name)
    inertial, collision = SubElement(element, "inertial"), SubElement(element, "collision")
    set_origin(inertial, transform(link.mass_centre_m - link.origin_m, np.eye(3)))
    SubElement(inertial, "mass", value=spell([mass_kg]))
    SubElement(inertial, "inertia", {key: spell([tensor[i, j]]) for key, i, j in MOMENTS})
    set_origin(collision, transform(link.mesh.geometry.mass_centre_m - link.origin_m, np.eye(3)))
    SubElement(SubElement(collision, "geometry"), "mesh", filename=str(link.mesh.form(skin_m).path))
    return element
