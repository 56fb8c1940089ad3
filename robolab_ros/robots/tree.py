"""A URDF's links and joints as a checked tree, which the loader edits in place."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Mimic
from robolab_ros.models.shapes import Origin
from robolab_ros.models.urdf import Limit
from robolab_ros.motion.pose import Pose, rotation_matrix

MAX_LINKS = 200
MOMENTS = [(f"i{'xyz'[i]}{'xyz'[j]}", i, j) for i in range(3) for j in range(i, 3)]

_LIMITS = ("lower", "upper", "effort", "velocity")
_KINDS = ("revolute", "continuous", "prismatic", "fixed")


@dataclass(eq=False)
class TreeJoint:
    name: str
    kind: str
    parent: str
    child: str
    origin: Floats
    """4 × 4, in the parent link."""
    axis: Floats
    stated: dict[str, float]
    """Those of its limits that are known, by their names in a `limit` tag."""
    mimic: Mimic | None = None

    @property
    def moves(self) -> bool:
        return self.kind != "fixed"

    @property
    def limit(self) -> Limit:
        return Limit(*(self.stated.get(key, 0.0) for key in _LIMITS))

    def motion(self, position: float) -> Floats:
        """The child link in the parent link."""
        if not self.moves or not position:
            return self.origin
        moved = np.eye(4)
        if self.kind == "prismatic":
            moved[:3, 3] = position * self.axis
        else:
            moved[:3, :3] = rotation_matrix(position * self.axis)
        return self.origin @ moved


class Tree:
    """Raises InputError for what is no tree. Tags of no use here, such as gazebo, are dropped."""

    def __init__(self, robot: Element) -> None:
        self.name = robot.get("name") or "robot"
        self.warnings: list[str] = []
        self.links: dict[str, Element] = {}
        self.joints: dict[str, TreeJoint] = {}
        self.add(robot)
        if not self.links:
            raise InputError(
                "it has no links. If it only defines xacro macros, give the file that calls them"
            )
        if len(self.links) > MAX_LINKS:
            raise InputError(f"it has {len(self.links)} links, and the limit is {MAX_LINKS}")
        self.root = self._find_root()
        for joint in self.joints.values():
            joint.mimic = self._leader(joint)

    def add(self, robot: Element) -> None:
        colours = {m.get("name"): c for m in robot.iter("material") if (c := m.find("color")) is not None}
        for link in robot.findall("link"):
            self.links[_new_name(link, self.links)] = link
            link[:] = [part for part in link if part.tag in ("inertial", "visual", "collision")]
            for visual in link.findall("visual"):
                _inline_material(visual, colours)
        for element in robot.findall("joint"):
            name = _new_name(element, self.joints)
            self.joints[name] = _read_joint(element, name)

    def attach(self, name: str, parent: str, origin: Floats) -> str:
        """Fix a new, empty link to `parent`, and give its name."""
        name = self.unused(name)
        self.links[name] = Element("link", name=name)
        mount = self.unused(f"{name}_mount")
        self.joints[mount] = TreeJoint(mount, "fixed", parent, name, origin, np.eye(3)[2], {})
        return name

    def remove(self, joint: TreeJoint) -> list[str]:
        """Take out a joint and all that it carries, and give the links that went."""
        gone = [joint, *self.below(joint.child)]
        for each in gone:
            del self.joints[each.name], self.links[each.child]
        return [each.child for each in gone]

    def vacate(self, *names: str) -> None:
        """Rename whatever has one of these names."""
        new = {name: self.unused(f"robot_{name}") for name in names}
        self.root = new.get(self.root, self.root)
        self.links = {new.get(name, name): link for name, link in self.links.items()}
        for joint in self.joints.values():
            joint.parent, joint.child = new.get(joint.parent, joint.parent), new.get(joint.child, joint.child)
            joint.name = joint.name if joint.moves else new.get(joint.name, joint.name)
        self.joints = {joint.name: joint for joint in self.joints.values()}

    def unused(self, name: str) -> str:
        while name in self.links or name in self.joints:
            name = f"robolab_{name}"
        return name

    def link(self, name: str, key: str) -> str:
        if name not in self.links:
            raise InputError(f"{key}: there is no link {name!r}; {suggestion(name, self.links)}")
        return name

    def moving_joint(self, name: str, key: str) -> TreeJoint:
        moving = {joint.name: joint for joint in self.joints.values() if joint.moves}
        if name not in moving:
            raise InputError(f"{key}: there is no moving joint {name!r}; {suggestion(name, moving)}")
        return moving[name]

    def children(self, link: str) -> list[TreeJoint]:
        return [joint for joint in self.joints.values() if joint.parent == link]

    def below(self, link: str) -> list[TreeJoint]:
        """Every joint that `link` carries, parents first."""
        joints = self.children(link)
        for joint in joints:
            joints.extend(self.children(joint.child))
        return joints

    def above(self, link: str) -> list[TreeJoint]:
        """The joints from the root to `link`."""
        parents, path = {joint.child: joint for joint in self.joints.values()}, list[TreeJoint]()
        while link in parents:
            path.insert(0, parents[link])
            link = parents[link].parent
        return path

    def body(self, link: str) -> list[str]:
        """`link`, and the links fixed to it farther out."""
        links = [link]
        for name in links:
            links.extend(joint.child for joint in self.children(name) if not joint.moves)
        return links

    def branches(self, link: str) -> list[TreeJoint]:
        """The moving joints that stand on the body of `link`."""
        return [joint for name in self.body(link) for joint in self.children(name) if joint.moves]

    def frames(self, link: str, positions: dict[str, float] | None = None) -> dict[str, Floats]:
        """Each link that `link` carries, in its frame. A joint that `positions` leaves out is at zero."""
        frames, at = {link: np.eye(4)}, positions or {}
        for joint in self.below(link):
            mimic = joint.mimic or Mimic(joint.name)
            position = mimic.multiplier * at.get(mimic.leader, 0.0) + mimic.offset
            frames[joint.child] = frames[joint.parent] @ joint.motion(position)
        return frames

    def lock(self, joint: TreeJoint) -> None:
        """Make a joint a fixed one, as near to zero as its limits let it be."""
        joint.origin = joint.motion(
            min(max(0.0, joint.stated.get("lower", 0.0)), joint.stated.get("upper", math.inf))
        )
        joint.kind, joint.mimic = "fixed", None

    def elements(self, rename: dict[str, str], prefix: str) -> Iterator[Element]:
        """A copy as XML, parents first. A link's name is looked up in `rename`, or else gets the prefix."""
        joints = self.below(self.root)
        for name in (self.root, *(joint.child for joint in joints)):
            link = Element("link", name=rename.get(name, prefix + name))
            link.extend(self.links[name])
            yield link
        for joint in joints:
            parent, child = (rename.get(link, prefix + link) for link in (joint.parent, joint.child))
            element = fixed_joint(prefix + joint.name, parent, child, joint.origin)
            if joint.moves:
                element.set("type", joint.kind)
                SubElement(element, "axis", xyz=spell(joint.axis))
                SubElement(element, "limit", {key: spell([joint.stated[key]]) for key in sorted(_LIMITS)})
            if mimic := joint.mimic:
                gearing = {"multiplier": spell([mimic.multiplier]), "offset": spell([mimic.offset])}
                SubElement(element, "mimic", {"joint": prefix + mimic.leader, **gearing})
            yield element

    def _find_root(self) -> str:
        parents: dict[str, TreeJoint] = {}
        for joint in self.joints.values():
            if joint.parent == "world":
                # Gazebo supplies this link, so some files never define it.
                self.links.setdefault("world", Element("link", name="world"))
            for link in (joint.parent, joint.child):
                self.link(link, f"joint {joint.name!r}")
            if (first := parents.setdefault(joint.child, joint)) is not joint:
                raise InputError(
                    f"its joints form a loop: {first.name!r} and {joint.name!r} both carry the link "
                    f"{joint.child!r}. A URDF must be a tree"
                )
        roots = [link for link in self.links if link not in parents]
        reached = {*roots, *(joint.child for root in roots for joint in self.below(root))}
        if looped := [parents[link].name for link in self.links if link not in reached]:
            raise InputError(f"its joints form a loop: {listing(looped)}. A URDF must be a tree")
        if len(roots) > 1:
            raise InputError(f"it falls into {len(roots)} parts, because no joint carries {listing(roots)}")
        return roots[0]

    def _leader(self, joint: TreeJoint) -> Mimic | None:
        mimic, seen = joint.mimic, [joint.name]
        while mimic:
            if mimic.leader in seen:
                raise InputError(f"its mimic joints form a loop: {listing(seen)}")
            seen.append(mimic.leader)
            if not (up := self.moving_joint(mimic.leader, f"the mimic tag of {joint.name!r}").mimic):
                break
            mimic = Mimic(
                up.leader, mimic.multiplier * up.multiplier, mimic.multiplier * up.offset + mimic.offset
            )
        return mimic


def listing(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def spell(values: Iterable[float]) -> str:
    return " ".join(f"{round(float(value), 14) + 0.0:.12g}" for value in values)


def numbers(element: Element | None, key: str, default: tuple[float, ...], owner: str) -> Floats:
    """As many finite numbers as `default` has."""
    if element is None or not (text := element.get(key, "").strip()):
        return np.array(default)
    try:
        values = np.array(text.split(), dtype=float)
    except ValueError:
        values = np.empty(0)
    if len(values) != len(default) or not np.isfinite(values).all():
        wanted = "a number" if len(default) == 1 else f"{len(default)} numbers"
        raise InputError(f"{owner}: <{element.tag} {key}> must be {wanted}, not {text!r}")
    return values


def origin_of(element: Element, owner: str) -> Floats:
    xyz, rpy = (numbers(element.find("origin"), key, (0.0, 0.0, 0.0), owner) for key in ("xyz", "rpy"))
    if (origin := element.find("origin")) is not None and origin.get("quat_xyzw"):
        x, y, z, w = numbers(origin, "quat_xyzw", (0.0, 0.0, 0.0, 1.0), owner)
        if rpy.any() or not 1e-6 < math.hypot(x, y, z, w) < 1e6:
            raise InputError(f"{owner}: <origin quat_xyzw> needs a length near 1, and no rpy beside it")
        return transform(xyz, Pose((0, 0, 0), (x, y, z, w)).rotation)
    return transform(xyz, Origin(rpy_rad=tuple(rpy)).rotation())


def inertia_of(link: Element) -> tuple[float, Floats, Floats]:
    """The mass, the frame of its centre in the link's, and the tensor in that frame."""
    owner, given, tensor = f"link {link.get('name')!r}", link.find("inertial"), np.zeros((3, 3))
    for key, i, j in MOMENTS:
        tensor[i, j] = tensor[j, i] = numbers(link.find("inertial/inertia"), key, (0.0,), owner)[0]
    mass_kg = float(numbers(link.find("inertial/mass"), "value", (0.0,), owner)[0])
    return mass_kg, np.eye(4) if given is None else origin_of(given, owner), tensor


def transform(position_m: Floats, rotation: Floats) -> Floats:
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = rotation, position_m
    return frame


def set_origin(element: Element, frame: Floats) -> None:
    (xx, xy, xz), (yx, yy, yz), (zx, _, _) = frame[:3, :3]
    # Roll is what yaw leaves over, so the three stay exact where the pitch is a right angle.
    yaw = math.atan2(yx, xx) if math.hypot(xx, yx) > 1e-12 else 0.0
    cosine, sine = math.cos(yaw), math.sin(yaw)
    rpy = (
        math.atan2(sine * xz - cosine * yz, cosine * yy - sine * xy),
        math.atan2(-zx, math.hypot(xx, yx)),
        yaw,
    )
    SubElement(element, "origin", xyz=spell(frame[:3, 3]), rpy=spell(rpy))


def fixed_joint(name: str, parent: str, child: str, origin: Floats) -> Element:
    element = Element("joint", name=name, type="fixed")
    SubElement(element, "parent", link=parent)
    SubElement(element, "child", link=child)
    set_origin(element, origin)
    return element


def urdf_text(name: str, elements: Iterable[Element]) -> str:
    root = Element("robot", name=name)
    root.extend(elements)
    # PyBullet cannot parse a URDF that stands on one line.
    indent(root)
    return f'<?xml version="1.0"?>\n{tostring(root, encoding="unicode")}\n'


def _new_name(element: Element, taken: Iterable[str]) -> str:
    if not (name := element.get("name", "")):
        raise InputError(f"a {element.tag} has no name")
    if name in taken:
        raise InputError(f"two {element.tag}s are named {name!r}")
    return name


def _inline_material(visual: Element, colours: dict[str | None, Element]) -> None:
    """Viewers differ over named materials and textures, so each visual gets its plain colour or none."""
    materials = visual.findall("material")
    visual[:] = [part for part in visual if part.tag in ("origin", "geometry")]
    for material in materials[:1]:
        own = material.find("color")
        if (colour := colours.get(material.get("name") or "?") if own is None else own) is not None:
            rgba = spell(numbers(colour, "rgba", (0.7, 0.7, 0.7, 1.0), "a material"))
            # PyBullet keeps one colour for each name, and exporters give every material the same empty one.
            name = f"{material.get('name') or 'paint'} {rgba}".replace(" ", "_")
            SubElement(SubElement(visual, "material", name=name), "color", rgba=rgba)


def _read_joint(element: Element, name: str) -> TreeJoint:
    owner, kind = f"joint {name!r}", element.get("type", "")
    if kind in ("floating", "planar"):
        raise InputError(f"{owner} is {kind}, and the lab takes only arms with a fixed base")
    if kind not in _KINDS:
        raise InputError(f"{owner} has the type {kind!r}; {suggestion(kind, _KINDS)}")
    ends = [element.find(tag) for tag in ("parent", "child")]
    parent, child = ("" if end is None else end.get("link", "") for end in ends)
    joint = TreeJoint(name, kind, parent, child, origin_of(element, owner), np.eye(3)[0], {})
    if not joint.moves:
        return joint
    axis = numbers(element.find("axis"), "xyz", (1.0, 0.0, 0.0), owner)
    if not axis.any():
        raise InputError(f"{owner} moves, and its axis is 0 0 0")
    joint.axis = axis / np.linalg.norm(axis)
    joint.stated = _read_limits(element, owner)
    if (mimic := element.find("mimic")) is not None:
        multiplier, offset = (
            numbers(mimic, *each, owner)[0] for each in (("multiplier", (1.0,)), ("offset", (0.0,)))
        )
        joint.mimic = Mimic(mimic.get("joint", ""), float(multiplier), float(offset))
    return joint


def _read_limits(joint: Element, owner: str) -> dict[str, float]:
    def given(tag: str, *keys: str) -> dict[str, float]:
        element = joint.find(tag)
        texts = {key: "" if element is None else element.get(key, "") for key in keys}
        # Some exporters write "inf" for no limit.
        known = [key for key, text in texts.items() if text.strip().lstrip("+-").lower() not in ("", "inf")]
        return {key: float(numbers(element, key, (0.0,), owner)[0]) for key in known}

    # Others write 0 or -1.
    rates = given("limit", "effort", "velocity", "acceleration", "deceleration", "jerk")
    stated = given("limit", "lower", "upper") | {key: value for key, value in rates.items() if value > 0}
    if "deceleration" in stated:
        stated["acceleration"] = min(stated.get("acceleration", math.inf), stated.pop("deceleration"))
    soft = given("safety_controller", "soft_lower_limit", "soft_upper_limit")
    lower, upper = soft.get("soft_lower_limit", -math.inf), soft.get("soft_upper_limit", math.inf)
    lower, upper = max(lower, stated.get("lower", 0.0)), min(upper, stated.get("upper", 0.0))
    return stated | {"lower": lower, "upper": upper} if lower < upper else stated
