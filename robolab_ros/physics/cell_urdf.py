"""A cell's URDF in two versions: for viewers and for the engine."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import mesh_store
from robolab_ros.models.cell import Cell
from robolab_ros.models.shapes import Origin
from robolab_ros.physics.engine.forms import urdf_vector
from robolab_ros.physics.engine.frames import euler_rad, relative
from robolab_ros.physics.engine.protocol import Engine, Solver
from robolab_ros.physics.meshes import finger_file, hulls_file


def for_viewers(cell: Cell) -> str:
    """Each mesh has the name that the bridge serves it by."""
    if "<mesh" not in cell.urdf:
        return cell.urdf
    root = ElementTree.fromstring(cell.urdf)
    uris: dict[str, str] = {}
    for mesh in root.iterfind("link/*/geometry/mesh"):
        name = mesh.get("filename", "")
        uris[name] = uris.get(name) or mesh_store.share_file(Path(name))
        mesh.set("filename", uris[name])
    return _text(root)


def for_engine(cell: Cell, kind: type[Engine]) -> str:
    """Each collision mesh is its convex hull, and a finger's is a stack of them."""
    if "<mesh" not in cell.urdf:
        return cell.urdf
    root = ElementTree.fromstring(cell.urdf)
    meshes: dict[str, list[Element]] = {}
    links = {link.get("name", ""): link for link in root.iterfind("link")}
    for name, link in links.items():
        meshes[name] = link.findall("collision/geometry/mesh/../..")
        for element in (*link.findall("visual"), *meshes[name]):
            link.remove(element)
    tools = _tools_in_fingers(cell, _text(root), kind)
    widest_m = min(arm.gripper.widest_m for arm in cell.arms.values())
    for name, link in links.items():
        if name in tools:
            for collision in meshes[name]:
                path, placement = _placed_mesh(collision)
                to_tool = tools[name].rotation().T @ (placement - np.outer(tools[name].xyz_m, (0, 0, 0, 1)))
                _add_collision(link, finger_file(path, to_tool, widest_m, kind.hull_skin_m), tools[name])
        elif meshes[name]:
            # These hulls cover the link's primitives too.
            for primitive in link.findall("collision"):
                link.remove(primitive)
            _add_collision(link, hulls_file(map(np.array, cell.hulls[name])), Origin())
    return _text(root)


def link_names(cell: Cell) -> list[str]:
    return [link.get("name", "") for link in ElementTree.fromstring(cell.urdf).iterfind("link")]


def links_after(cell: Cell, joint: str) -> set[str]:
    """All that it moves."""
    joints = ElementTree.fromstring(cell.urdf).findall("joint")
    ends = {
        each.get("name"): [each.findall(end)[0].attrib["link"] for end in ("parent", "child")]
        for each in joints
    }
    links = [ends[joint][1]]
    for link in links:
        links += [child for parent, child in ends.values() if parent == link]
    return set(links)


def _tools_in_fingers(cell: Cell, bare_urdf: str, kind: type[Engine]) -> Mapping[str, Origin]:
    """The tool frame in each finger's own frame, with the gripper closed."""
    tools = {}
    with closing(kind(1.0, Solver())) as engine:
        engine.load(bare_urdf)
        for arm in cell.arms.values():
            engine.place_joints(dict(zip(arm.gripper.joints, arm.gripper.closed, strict=True)))
            for finger in arm.gripper.finger_links:
                at_m, turn = relative(engine.pose(finger), *engine.pose(arm.tool_link))
                tools[finger] = Origin(at_m, euler_rad(turn))
    return tools


def _placed_mesh(collision: Element) -> tuple[Path, Floats]:
    """The file, and the 3×4 matrix that takes its points into the link's frame."""
    origin, mesh = collision.find("origin"), collision.find("geometry/mesh")
    assert mesh is not None
    rotation = Origin(rpy_rad=urdf_vector(origin, "rpy")).rotation()
    matrix = np.column_stack([rotation * urdf_vector(mesh, "scale", 1.0), urdf_vector(origin, "xyz")])
    return Path(mesh.get("filename", "")), matrix


def _add_collision(link: Element, path: Path, origin: Origin) -> None:
    collision = SubElement(link, "collision")
    xyz, rpy = (" ".join(map(repr, values)) for values in (origin.xyz_m, origin.rpy_rad))
    SubElement(collision, "origin", xyz=xyz, rpy=rpy)
    SubElement(SubElement(collision, "geometry"), "mesh", filename=str(path.resolve()))


def _text(root: Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
