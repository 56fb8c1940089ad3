"""A robot, its table, the floor and the measured objects, as the solids that the renderer draws."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models import mesh_store
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.scenery import GroundSpec
from robolab_ros.models.shapes import Box, Part
from robolab_ros.models.world_file import WALLS, WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.physics import materials
from robolab_ros.physics.engine.drawable import Drawable, Texture, Triangles
from robolab_ros.physics.engine.forms import urdf_vector
from robolab_ros.physics.textures import pattern, photograph
from robolab_ros.robots.tree import Tree, origin_of

_ROBOT_TRIANGLES, _MESH_TRIANGLES = 11_000, (400, 3000)
_UNPAINTED = (0.7, 0.7, 0.7, 1.0)
_FLOOR_M, _REPEAT_M = 16.0, 0.8
_TABLE = GroundSpec(color=(0.8, 0.66, 0.5), texture="wood")
_FLOOR = GroundSpec(color=(0.6, 0.6, 0.62), texture="tiles")
_QUARTER_TURN = np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
_STAYING = np.eye(4)


class SceneDrawables:
    """`ground` is the top of the table, in place of the first part of the link `table`."""

    def __init__(self, urdf: str, ground: Part, world: WorldSpec) -> None:
        assert isinstance(ground.shape, Box)
        self._tree, self._ground, self._ground_size_m = Tree(fromstring(urdf)), ground, ground.shape.size_m
        self._joints = self._tree.below(self._tree.root)
        self.links = ["world", *self._tree.links]
        self.centre_m, self.radius_m = np.array(ground.origin.xyz_m), math.hypot(*ground.shape.size_m) / 2
        self.paint(world)

    def paint(self, world: WorldSpec) -> None:
        """Take the finish of its table, floor, arm and objects. Raises InputError for an image."""
        top = _frame(self._ground.origin.xyz_m, self._ground_size_m)
        floor = _frame((0, 0, -0.05), (_FLOOR_M, _FLOOR_M, 0.1))
        self._world = world
        self._room = [_ground(top, world.table or _TABLE, 2), _ground(floor, world.floor or _FLOOR, 1)]

    def frames(self, positions: Mapping[str, float]) -> dict[str, Floats]:
        """Each link in `world`. A joint that follows another is drawn where it was measured."""
        frames = {"world": _STAYING, self._tree.root: _STAYING}
        for joint in self._joints:
            frames[joint.child] = frames[joint.parent] @ joint.motion(positions.get(joint.name, 0.0))
        return frames

    def placed(
        self, frames: Mapping[str, Floats], objects: Sequence[SceneObject]
    ) -> tuple[list[Drawable], tuple[str, ...]]:
        """The solids, and the names that their labels stand for."""
        names = dict.fromkeys(["", "floor", "table", *self._visuals])
        labels = {name: label for label, name in enumerate(names)}
        repainted = {self._main_rgba: self._world.arm.rgba} if self._world.arm else {}
        solids = [
            solid._replace(
                frame=frames[link] @ solid.frame,
                rgba=repainted.get(solid.rgba, solid.rgba),
                label=labels[link],
            )
            for link, visuals in self._visuals.items()
            for solid in visuals
        ]
        for item in objects:
            frame, owner = _frame(item.position_m, item.size_m), _owner(item.name, labels)
            frame[:3, :3] = Pose(item.position_m, item.orientation).rotation * item.size_m
            label, finish = labels.setdefault(owner, len(labels)), self._world.objects.get(owner)
            own = _object_solids(item, finish.texture if finish else None)
            solids += [solid._replace(frame=frame, label=label) for solid in own]
        # What is behind comes last, where the renderer can pass over its hidden pixels.
        return solids + self._room, tuple(labels)

    @cached_property
    def _main_rgba(self) -> tuple[float, ...]:
        """The plain colour that covers most of the robot, by the boxes round its parts."""
        areas = defaultdict[tuple[float, ...], float](float, {(): 0.0})
        for solid in chain(*(visuals for link, visuals in self._visuals.items() if link != "table")):
            unit = 1.0 if isinstance(solid.form, str) else np.ptp(solid.form.corners, axis=0)
            sides_m = np.linalg.norm(solid.frame[:3, :3], axis=0) * unit
            areas[solid.rgba] += 0.0 if solid.texture else sides_m @ np.roll(sides_m, 1)
        return max(areas, key=areas.__getitem__)

    @cached_property
    def _visuals(self) -> dict[str, list[Drawable]]:
        """Of each link that has any, in its frame."""
        visuals = {name: link.findall("visual") for name, link in self._tree.links.items()}
        del visuals.get("table", [])[:1]
        meshes = sum(len(link.findall("visual/geometry/mesh")) for link in self._tree.links.values())
        most_triangles = int(np.clip(_ROBOT_TRIANGLES / max(meshes, 1), *_MESH_TRIANGLES))
        return {
            name: [solid for visual in found for solid in _visual_solids(visual, most_triangles)]
            for name, found in visuals.items()
            if found
        }


def _visual_solids(visual: Element, most_triangles: int) -> Iterator[Drawable]:
    """A mesh's own materials go before the URDF's colour, as in RViz."""
    shape, color = visual.findall("geometry/*")[0], visual.find("material/color")
    rgba = _UNPAINTED if color is None else tuple(map(float, color.attrib["rgba"].split()))
    across_m = 2 * float(shape.get("radius", 0))
    size = {
        "box": urdf_vector(shape, "size"),
        "cylinder": (across_m, across_m, float(shape.get("length", 0))),
        "sphere": (across_m, across_m, across_m),
        "mesh": urdf_vector(shape, "scale", 1.0),
    }[shape.tag]
    frame = origin_of(visual, "a visual") @ _frame((0, 0, 0), size)
    if shape.tag != "mesh":
        yield Drawable(shape.tag, frame, rgba)
        return
    path = Path(shape.attrib["filename"])
    for solid in _mesh_solids(path, most_triangles, math.prod(size) < 0, path.stat().st_mtime_ns):
        yield solid._replace(frame=frame, rgba=solid.rgba or rgba)


def _object_solids(item: SceneObject, texture: str | None) -> list[Drawable]:
    if not (item.mesh and (path := mesh_store.locate(item.mesh))):
        form = item.shape if item.shape in ("sphere", "cylinder") else "box"
        return [Drawable(form, _STAYING, item.rgba, texture=_texture(texture, True) if texture else None)]
    solids = _mesh_solids(path, materials.OBJECT_TRIANGLES)
    return [solid._replace(rgba=solid.rgba or item.rgba) for solid in solids]


@lru_cache(maxsize=512)
def _mesh_solids(
    path: Path, most_triangles: int, is_mirrored: bool = False, _saved_ns: int = 0
) -> list[Drawable]:
    """One with no material of its own has an empty `rgba`."""
    patches = materials.patches(path, most_triangles)
    return [
        Drawable(
            Triangles(patch["corners"], patch["normals"], patch["uv"]),
            _STAYING,
            tuple(patch.get("rgba", ())),
            texture=Texture(patch["image"]) if "image" in patch else None,
        )
        for patch in (map(materials.turned_over, patches) if is_mirrored else patches)
    ]


def _ground(frame: Floats, spec: GroundSpec, label: int) -> Drawable:
    """Seen from above with x up, as `top` sees it, an image is upright and by default as wide as the box."""
    (depth_m, width_m), rgba, texture = frame.diagonal()[:2], spec.rgba, None
    if spec.image:
        rgba, texture = (1.0, 1.0, 1.0, 1.0), _photograph(spec.image)
    elif spec.texture:
        texture = _texture(spec.texture)
    repeat_m = spec.repeat_m or (width_m if spec.image else _REPEAT_M)
    rows, columns = texture.rgb.shape[:2] if texture else (1, 1)
    # MuJoCo lays a picture's rows along x, and twice over a box of unit size.
    repeats = 2 * width_m / repeat_m, 2 * depth_m / repeat_m * columns / rows
    return Drawable("box", frame @ _QUARTER_TURN, rgba, label, texture, repeats, True)


@cache
def _texture(name: str, wraps: bool = False) -> Texture:
    return Texture(pattern(name), wraps)


@lru_cache(maxsize=8)
def _photograph(path: Path) -> Texture:
    return Texture(photograph(path))


def _owner(name: str, known: Mapping[str, int]) -> str:
    """The object that a part belongs to, which is listed before it."""
    owners = (name.removesuffix(f"_{wall}") for wall in WALLS)
    return next((owner for owner in owners if owner in known), name)


def _frame(position_m: Vector3, size_m: Vector3) -> Floats:
    frame = np.diag((*size_m, 1.0))
    frame[:3, 3] = position_m
    return frame
