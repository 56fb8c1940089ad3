"""Each link's shapes as convex hulls, and an inertia for a link that has none."""

import copy
import itertools
import math
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import trimesh
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.models.mesh_file import read_mesh
from robolab_ros.quiet import silenced
from robolab_ros.robots.tree import (
    MOMENTS,
    Tree,
    inertia_of,
    listing,
    numbers,
    origin_of,
    set_origin,
    spell,
    transform,
)

Hulls = dict[str, list[Floats]]
"""By link: the corners of each collision shape, in the link's frame."""

MAX_SIZE_M = 10.0

# An arm is mostly hollow: about half as dense as water, over its hulls.
_DENSITY_KG_M3 = 500.0
_SMALL_M, _MARKER_M = 0.35, 0.021
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_TOLERANCE_M = 2e-4
_DIRECTIONS = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)])
_SPECK_M = 1e-5 * np.vstack([np.eye(3), -np.eye(3)])


def read_solids(tree: Tree) -> Hulls:
    """Also gives the links the shapes and inertias that they lack, with a warning."""
    if not any(link.find("*/geometry") is not None for link in tree.links.values()):
        _add_rods(tree)
        tree.warnings.append("the file has no shapes, so each link is a rod")
    hulls, unsolid, weightless = {}, [], []
    has_solids = any(link.find("collision") is not None for link in tree.links.values())
    for name, link in tree.links.items():
        link[:] = [part for part in link if part.tag == "inertial" or part.find("geometry/*") is not None]
        seen = [_points(visual, name) for visual in link.findall("visual")]
        # Such as a dot that shows the tool centre point, in a file whose solid links say that they are.
        is_marker = has_solids and seen and np.ptp(np.vstack(seen), axis=0).max() < _MARKER_M
        if link.find("collision") is None and seen and not is_marker:
            unsolid.append(name)
            _copy_shapes(link, "visual", "collision")
        hulls[name] = link_hulls(tree, name)
        if give_inertia(tree, name, hulls[name]) and hulls[name]:
            weightless.append(name)
    if not any(link.find("visual") is not None for link in tree.links.values()):
        for link in tree.links.values():
            _copy_shapes(link, "collision", "visual")
    if unsolid:
        tree.warnings.append(f"no collision shape, so the visual one is used: {listing(unsolid)}")
    if weightless:
        tree.warnings.append(f"no usable inertia, so it is estimated from the shape: {listing(weightless)}")
    return hulls


def link_hulls(tree: Tree, name: str) -> list[Floats]:
    return [hull_corners(_points(part, name)) for part in tree.links[name].findall("collision")]


def hull_corners(points_m: Floats) -> Floats:
    """Few of the points, such that no other stands over 0.2 mm out of any face of their hull."""
    if len(points_m) < 4 or np.linalg.svd(points_m - points_m[0], compute_uv=False)[-1] < 1e-5:
        # A flat shape has no hull until it is given some thickness.
        points_m = (points_m[:, None] + _SPECK_M).reshape(-1, 3)
    axes = np.linalg.svd(points_m - points_m.mean(axis=0), full_matrices=False)[2]
    chosen = np.unique((points_m @ (_DIRECTIONS @ axes).T).argmax(axis=0))
    left = np.arange(len(points_m))
    while True:
        hull = ConvexHull(points_m[chosen], qhull_options="QJ")
        heights_m = hull.equations @ np.column_stack([points_m[left], np.ones(len(left))]).T
        outside = np.setdiff1d(left[heights_m.argmax(axis=1)[heights_m.max(axis=1) > _TOLERANCE_M]], chosen)
        if not len(outside):
            corners: Floats = points_m[chosen[np.sort(hull.vertices)]]
            return corners
        # The hull only grows, so a point that is in it need not be measured again.
        chosen, left = np.union1d(chosen, outside), left[heights_m.max(axis=0) > 0]


def give_inertia(tree: Tree, name: str, hulls: list[Floats]) -> bool:
    """Whether the link needed one. An engine would give it a kilogram, or hold it still."""
    mass_kg, frame, tensor = inertia_of(link := tree.links[name])
    points = np.vstack(hulls) if hulls else 0.01 * _CORNERS
    # Many files say 1 kg·m² for every link, which no body of that size and mass could have.
    most = mass_kg * max(2 * np.linalg.norm(np.ptp(points, axis=0)), _SMALL_M) ** 2
    moments = np.linalg.eigvalsh(tensor)
    lacking = bool(mass_kg < 1e-6 or moments[0] <= 0 or moments[-1] > most)
    if lacking:
        moves = any(joint.moves and joint.child == name for joint in tree.joints.values())
        if mass_kg < 1e-6:
            volume_m3 = sum(ConvexHull(hull).volume for hull in hulls)
            mass_kg = max(_DENSITY_KG_M3 * volume_m3, 0.01 if moves else 1e-4)
            frame[:3, 3] = (points.min(axis=0) + points.max(axis=0)) / 2
        sides = np.ptp(points, axis=0) ** 2
        frame[:3, :3], tensor = np.eye(3), np.diag(mass_kg * (sides.sum() - sides) / 12)
    inertial = Element("inertial")
    set_origin(inertial, frame)
    SubElement(inertial, "mass", value=spell([mass_kg]))
    SubElement(inertial, "inertia", {key: spell([tensor[i, j]]) for key, i, j in MOMENTS})
    link[:] = [inertial, *(part for part in link if part.tag != "inertial")]
    return lacking


def _copy_shapes(link: Element, source: str, tag: str) -> None:
    for part in link.findall(source):
        SubElement(link, tag).extend(copy.deepcopy(each) for each in part if each.tag != "material")


def _add_rods(tree: Tree) -> None:
    spans_m = {name: joint.origin[:3, 3] for name, joint in tree.joints.items()}
    radius_m = 0.02 * sum(float(np.linalg.norm(span_m)) for span_m in spans_m.values())
    for name, span_m in spans_m.items():
        if (length_m := float(np.linalg.norm(span_m))) > radius_m and tree.joints[name].parent != tree.root:
            rod = SubElement(tree.links[tree.joints[name].parent], "collision")
            turn = Rotation.align_vectors(span_m, (0, 0, 1))[0].as_matrix()
            set_origin(rod, transform(span_m / 2, turn))
            SubElement(
                SubElement(rod, "geometry"), "cylinder", radius=spell([radius_m]), length=spell([length_m])
            )


def _points(part: Element, link: str) -> Floats:
    """Points whose hull holds the shape, in the link's frame. The element is left in its plainest form."""
    owner, shape = f"link {link!r}", part.findall("geometry/*")[0]
    sizes = {"box": {"size": 3}, "sphere": {"radius": 1}, "mesh": {}}.get(
        shape.tag, {"radius": 1, "length": 1}
    )
    if shape.tag not in ("box", "sphere", "cylinder", "capsule", "mesh"):
        raise InputError(f"{owner} has the shape <{shape.tag}>; URDF has box, cylinder, sphere and mesh")
    size = {key: np.maximum(np.abs(numbers(shape, key, (0.0,) * n, owner)), 1e-5) for key, n in sizes.items()}
    if shape.tag == "capsule":
        shape.tag, size["length"] = "cylinder", size["length"] + 2 * size["radius"]
    if shape.tag == "box":
        points = _CORNERS * size["size"]
    elif shape.tag == "sphere":
        # Scaled so that its faces, and not its corners, lie on the sphere.
        points = 1.018 * size["radius"] * trimesh.creation.icosphere(2).vertices
    elif shape.tag == "cylinder":
        turns = np.linspace(0, math.tau, 24, endpoint=False)
        ring = (
            size["radius"]
            / math.cos(math.pi / 24)
            * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
        )
        points = np.vstack([np.add(ring, (0, 0, end * size["length"][0])) for end in (-0.5, 0.5)])
    else:
        one_scale = len(shape.get("scale", "").split()) == 1
        size["scale"] = numbers(shape, "scale", (1.0,) * (1 if one_scale else 3), owner) * np.ones(3)
        points = size["scale"] * _mesh_points(path := Path(shape.attrib["filename"]), path.stat().st_mtime_ns)
    if (width_m := float(np.ptp(points, axis=0).max())) > MAX_SIZE_M:
        hint = '; a mesh in millimetres needs scale="0.001 0.001 0.001"' if shape.tag == "mesh" else ""
        raise InputError(f"{owner} is {width_m:.0f} m across, and the limit is {MAX_SIZE_M:.0f} m{hint}")
    frame = origin_of(part, owner)
    shape.attrib = {key: text for key, text in shape.items() if key == "filename"}
    shape.attrib |= {key: spell(values) for key, values in size.items()}
    part[:], part.attrib = part.findall("material"), {}
    set_origin(part, frame)
    SubElement(part, "geometry").append(shape)
    placed: Floats = points @ frame[:3, :3].T + frame[:3, 3]
    return placed


@lru_cache(maxsize=256)
def _mesh_points(path: Path, _changed_ns: int) -> Floats:
    """In metres, if a DAE file names its unit. Its up axis is ignored, as ROS ignores it."""
    with silenced():
        points = np.asarray(read_mesh(path).vertices, dtype=float)
    try:
        corners: Floats = points[ConvexHull(points).vertices]
    except QhullError:
        return points
    return corners
