"""From anyone's URDF of a drawer, a door or a lid to an `Assembly`. The robots' reader does the checking."""

import math
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import trimesh

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.models import household
from robolab_ros.models.mesh_file import read_mesh
from robolab_ros.physics import materials
from robolab_ros.physics.jointed import Assembly, PassiveJoint, RigidLink
from robolab_ros.physics.meshes import PreparedMesh, prepare_mesh, prepare_pieces
from robolab_ros.robots.files import PackageFinder, read_robot
from robolab_ros.robots.solids import Hulls, read_solids
from robolab_ros.robots.tree import Tree, TreeJoint, inertia_of, numbers, origin_of, spell, transform

MAX_JOINTS = 32

_LARGEST_M = 3.0
# A link with no shape is a speck of this size, and a mesh that is thinner has no hollow to keep.
_SMALLEST_M = 0.003
_LENGTHS = {"origin": {"xyz": 3}, "box": {"size": 3}, "sphere": {"radius": 1}}
_LENGTHS |= {tag: {"radius": 1, "length": 1} for tag in ("cylinder", "capsule")}


def read_assembly(name: str, path: Path | None, scale: float) -> Assembly:
    """With no `path`, the household's chest. Raises InputError."""
    return _read(name, path, scale, os.path.getmtime(path) if path and os.path.isfile(path) else 0.0)  # noqa: PTH113, PTH204


@lru_cache(maxsize=128)
def _read(name: str, path: Path | None, scale: float, _saved_s: float) -> Assembly:
    if not path:
        return _assemble(name, fromstring(household.chest().to_urdf()), scale)
    robot = read_robot(path, PackageFinder(path.parent, ()), {})
    try:
        return _assemble(name, robot, scale)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _assemble(name: str, robot: Element, scale: float) -> Assembly:
    if robot.find("link/*/geometry/*") is None:
        raise InputError("none of its links has a <visual> or a <collision> shape")
    for element in robot.iterfind("joint"):
        if (kind := element.get("type")) in ("floating", "planar"):
            raise InputError(
                f"joint {element.get('name')!r} is {kind}, and an object's joints are prismatic, revolute, "
                "continuous or fixed. Its base is loose unless the world file says `fixed: true`"
            )
    _resize(robot, scale)
    tree = Tree(robot)
    moving = [joint for joint in tree.below(tree.root) if _moves(tree, joint)]
    if len(moving) > MAX_JOINTS:
        raise InputError(f"it has {len(moving)} joints that move, and the limit is {MAX_JOINTS}")
    hulls, dynamics = read_solids(tree), {each.get("name"): each for each in robot.iterfind("joint")}
    links: list[RigidLink] = []
    # For each of the file's links: the rigid link that it is part of, and its frame in that one's.
    within: dict[str, tuple[str, Floats]] = {}
    for first, carrier in [(tree.root, None), *((joint.child, joint) for joint in moving)]:
        own = name + "_" + re.sub(r"\W", "_", first) if carrier else name
        if own in (link.name for link in links):
            raise InputError(f"two of its links would both be called {own}: rename {first!r}")
        frames = {part: frame for part, frame in tree.frames(first).items() if part in tree.body(first)}
        mesh = _mesh(own, tree, frames, hulls)
        painted_uri = materials.with_materials(mesh, _patches(tree, frames))
        middle_m = np.array(mesh.middle_m)
        frames = {part: transform(-middle_m, np.eye(3)) @ frame for part, frame in frames.items()}
        within |= {part: (own, frame) for part, frame in frames.items()}
        joint = None
        if carrier:
            joint = _passive(carrier, dynamics[carrier.name], name, own, middle_m, *within[carrier.parent])
        links.append(RigidLink(own, mesh, painted_uri, _color(tree, frames), *_inertia(tree, frames), joint))
    return Assembly(tuple(links), tree.root == "world")


def _resize(robot: Element, scale: float) -> None:
    """Its masses stay as they are."""

    def multiply(element: Element, key: str, default: tuple[float, ...], by: float) -> None:
        element.set(key, spell(by * numbers(element, key, default, "it")))

    for element in robot.iter() if scale != 1 else ():
        for key, count in _LENGTHS.get(element.tag, {}).items():
            multiply(element, key, (0.0,) * count, scale)
        if element.tag == "mesh":
            multiply(element, "scale", (1.0,) * (len(element.get("scale", "").split()) or 3), scale)
        for key in element.keys() if element.tag == "inertia" else ():
            multiply(element, key, (0.0,), scale**2)
        for limit in element.iterfind("limit") if element.get("type") == "prismatic" else ():
            for key in ("lower", "upper"):
                multiply(limit, key, (0.0,), scale)


def _moves(tree: Tree, joint: TreeJoint) -> bool:
    """One whose two limits are the same is made a fixed joint."""
    if joint.kind in ("prismatic", "revolute") and not joint.limit.lower < joint.limit.upper:
        if joint.limit.lower > joint.limit.upper or not {"lower", "upper"} & joint.stated.keys():
            raise InputError(
                f"joint {joint.name!r} is {joint.kind}, so needs a <limit> with lower below upper"
            )
        tree.lock(joint)
    return joint.moves


def _passive(
    joint: TreeJoint, element: Element, owner: str, link: str, middle_m: Floats, parent: str, frame: Floats
) -> PassiveJoint:
    damping, friction = (
        numbers(element.find("dynamics"), key, (0.0,), f"joint {joint.name!r}").item()
        for key in ("damping", "friction")
    )
    if min(damping, friction) < 0:
        raise InputError(f"joint {joint.name!r} has a damping or a friction below 0")
    stops = (-math.inf, math.inf) if joint.kind == "continuous" else (joint.limit.lower, joint.limit.upper)
    place = frame @ joint.origin, joint.axis, middle_m
    return PassiveJoint(
        joint.name, joint.kind, owner, parent, link, *place, *stops, damping, friction, joint.mimic
    )


def _mesh(name: str, tree: Tree, frames: dict[str, Floats], hulls: Hulls) -> PreparedMesh:
    pieces_m, looks = [], []
    for part, frame in frames.items():
        looks += [_surface(each).apply_transform(frame) for each in tree.links[part].iterfind("visual")]
        for collision, hull_m in zip(tree.links[part].iterfind("collision"), hulls[part], strict=True):
            pieces_m += [trimesh.transform_points(each, frame) for each in _pieces_m(collision, hull_m)]
    pieces_m = pieces_m or [trimesh.creation.box([_SMALLEST_M] * 3).vertices]
    if (size_m := np.ptp(np.vstack(pieces_m), axis=0).max()) > _LARGEST_M:
        raise InputError(
            f"link {next(iter(frames))!r} is {size_m:.3g} m across, and the limit is {_LARGEST_M:g} m: "
            "give the object a `scale`"
        )
    return prepare_pieces(name, pieces_m, np.vstack([look.triangles for look in looks]) if looks else None)


def _pieces_m(collision: Element, hull_m: Floats) -> Iterator[Floats]:
    shape = collision.findall("geometry/*")[0]
    if shape.tag != "mesh":
        yield hull_m
        return
    path, scale = Path(shape.attrib["filename"]), numbers(shape, "scale", (1.0,) * 3, "a mesh")
    most = float(np.abs(scale).max())
    if most * read_mesh(path).extents.min() < _SMALLEST_M:
        yield hull_m
        return
    mesh = prepare_mesh(path, most)
    for piece_m, _ in mesh.geometry.pieces:
        yield trimesh.transform_points(
            np.add(piece_m, mesh.middle_m) * scale / most, origin_of(collision, "")
        )


def _surface(visual: Element) -> Any:
    shape = visual.findall("geometry/*")[0]
    radius_m, length_m = (numbers(shape, key, (0.0,), "").item() for key in ("radius", "length"))
    size = numbers(shape, "size" if shape.tag == "box" else "scale", (1.0,) * 3, "")
    match shape.tag:
        case "box":
            mesh = trimesh.creation.box(size)
        case "cylinder":
            mesh = trimesh.creation.cylinder(radius_m, length_m, sections=48)
        case "sphere":
            mesh = trimesh.creation.icosphere(3, radius_m)
        case _:
            mesh = read_mesh(Path(shape.attrib["filename"])).apply_scale(size)
    return mesh.apply_transform(origin_of(visual, ""))


def _patches(tree: Tree, frames: dict[str, Floats]) -> list[materials.Patch]:
    visuals = [
        (each, frame) for part, frame in frames.items() for each in tree.links[part].iterfind("visual")
    ]
    found = []
    for visual, frame in visuals:
        color, mesh = visual.find("material/color"), visual.find("geometry/mesh")
        paint = {} if color is None else {"rgba": numbers(color, "rgba", (1.0,) * 4, "").clip(0, 1)}
        if mesh is None:
            own = [materials.plain_patch(_surface(visual))]
        else:
            own = materials.patches(
                Path(mesh.attrib["filename"]), materials.OBJECT_TRIANGLES // len(visuals) + 1
            )
            frame = frame @ origin_of(visual, "") @ np.diag([*numbers(mesh, "scale", (1.0,) * 3, ""), 1])
        found += [paint | materials.moved(patch, frame) for patch in own]
    return found


def _color(tree: Tree, frames: dict[str, Floats]) -> tuple[float, float, float, float] | None:
    """That of its largest painted shape."""
    painted = [each for part in frames for each in tree.links[part].iterfind("visual/material/..")]
    if not painted:
        return None
    largest = max(painted, key=lambda visual: _surface(visual).area)
    red, green, blue, alpha = (
        numbers(largest.find("material/color"), "rgba", (1.0,) * 4, "").clip(0, 1).tolist()
    )
    return red, green, blue, alpha


def _inertia(tree: Tree, frames: dict[str, Floats]) -> tuple[float, Floats, Floats]:
    """The mass, its centre, and the tensor about that, by the parallel axis theorem."""
    masses_kg, origins, tensors = zip(*(inertia_of(tree.links[part]) for part in frames), strict=True)
    placed = np.array(list(frames.values())) @ origins
    centre_m = np.average(placed[:, :3, 3], axis=0, weights=masses_kg)
    tensor = np.zeros((3, 3))
    for mass_kg, frame, own in zip(masses_kg, placed, tensors, strict=True):
        turn, offset_m = frame[:3, :3], frame[:3, 3] - centre_m
        tensor += turn @ own @ turn.T + mass_kg * (
            offset_m @ offset_m * np.eye(3) - np.outer(offset_m, offset_m)
        )
    return sum(masses_kg), centre_m, tensor
