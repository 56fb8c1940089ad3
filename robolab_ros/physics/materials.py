"""A mesh as cameras draw it: in its own materials, and with few triangles, since each costs CPU time."""

import hashlib
import io
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats, Ints
from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.models import mesh_store
from robolab_ros.models.mesh_file import material_files, read_mesh, read_painted
from robolab_ros.paths import cache_dir

if TYPE_CHECKING:
    from robolab_ros.physics.meshes import PreparedMesh

Patch = dict[str, NDArray[Any]]
"""The triangles of one material. It has `corners`, `normals` and `uv`, and may have `rgba` and `image`."""

_VERSION = 1
OBJECT_TRIANGLES, _FEWEST_TRIANGLES = 2500, 48
_TEXTURE_PIXELS = 512
_CREASE_COSINE, _OPEN_SHARE = 0.8, 0.1
_LEVELS = 32


def patches(path: Path, most_triangles: int = OBJECT_TRIANGLES) -> list[Patch]:
    """Of a mesh file, or of the materials that `with_materials` stored beside it. Raises InputError."""
    if (stored := path.with_name(mesh_store.PATCHES)).is_file():
        return _unpacked(stored)
    files = mesh_store.read_mesh_file(path), *material_files(path).values()
    digest = hashlib.sha256(b"".join(files) + repr((_VERSION, most_triangles)).encode()).hexdigest()[:20]
    cached = cache_dir() / "patches" / f"{digest}.npz"
    with suppress(InputError):
        return _unpacked(cached)
    require("robots", "trimesh", "fast_simplification")
    parts = read_painted(path) or [(read_mesh(path), None, None)]
    area = sum(mesh.area for mesh, _, _ in parts) or 1.0
    shares = [max(round(most_triangles * mesh.area / area), _FEWEST_TRIANGLES) for mesh, _, _ in parts]
    made = [_patch(*part, share) for part, share in zip(parts, shares, strict=True)]
    mesh_store.write_whole(cached, _packed(_facing_out([each for each in made if len(each["corners"])])))
    return _unpacked(cached)


def with_materials(mesh: "PreparedMesh", painted: list[Patch]) -> str:
    """The name of its stored copy, once that has these patches, which are in the coordinates that it came in.

    They then go wherever the mesh does: to the cameras' process, and into a bag.
    """
    if not (any("rgba" in patch for patch in painted) and (stored := mesh_store.locate(mesh.uri))):
        return mesh.uri
    to_unit = np.column_stack([np.eye(3), np.negative(mesh.middle_m)]) / np.array(mesh.size_m)[:, None]
    packed = _packed([moved(patch, to_unit) for patch in painted])
    return mesh_store.share(stored.name, stored.read_bytes(), {mesh_store.PATCHES: packed})


def moved(patch: Patch, matrix: Floats) -> Patch:
    """By the first three rows of `matrix`, which may also stretch and mirror."""
    linear = matrix[:3, :3]
    corners, normals = patch["corners"] @ linear.T + matrix[:3, 3], patch["normals"] @ np.linalg.pinv(linear)
    patch = patch | {"corners": corners, "normals": normals}
    return turned_over(patch) if np.linalg.det(linear) < 0 else patch


def plain_patch(mesh: Any) -> Patch:
    """Of a trimesh mesh that has few triangles and no material."""
    corners = mesh.triangles.reshape(-1, 3)
    return {"corners": corners, "normals": _normals(mesh.vertices, mesh.faces), "uv": 0 * corners[:, :2]}


def turned_over(patch: Patch) -> Patch:
    """Each triangle with its corners in the other order. The renderer draws only its anticlockwise side."""
    return patch | {key: patch[key][::-1] for key in ("corners", "normals", "uv")}


def _facing_out(made: list[Patch]) -> list[Patch]:
    """A solid that was saved inside out is turned, and an open or a muddled surface gets both sides."""
    corners = np.vstack([np.empty((0, 3)), *(patch["corners"] for patch in made)])
    first, second, third = corners.reshape(-1, 3, 3).swapaxes(0, 1)
    areas = np.cross(second - first, third - first)
    backs = [turned_over(patch | {"normals": -patch["normals"]}) for patch in made]
    # The areas of a closed surface cancel, and give its volume by the divergence theorem.
    if np.linalg.norm(areas.sum(axis=0)) > _OPEN_SHARE * np.linalg.norm(areas, axis=1).sum():
        return made + backs
    return backs if ((first - first[:1]) * areas).sum() < 0 else made


def _patch(mesh: Any, rgba: Floats | None, image: Any, most_triangles: int) -> Patch:
    from scipy.sparse.csgraph import connected_components

    points, moved_to = _simplified(mesh, most_triangles)
    faces = moved_to[mesh.faces]
    kept = np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1]
    kept = kept[(faces[kept] != np.roll(faces[kept], 1, axis=1)).all(axis=1)]
    corners = points[faces[kept].ravel()]
    patch = {"corners": corners, "normals": _normals(points, faces[kept]), "uv": 0 * corners[:, :2]}
    if image is not None:
        # Vertices that merge share their place on the picture, unless a seam lies between them.
        islands = connected_components(mesh.edges_sparse)[1]
        groups = np.unique(moved_to.astype(np.int64) * len(islands) + islands, return_inverse=True)[1]
        uv = _means(groups, mesh.visual.uv[:, :2])[groups]
        patch["uv"] = uv[mesh.faces[kept].ravel()] * (1, -1) + (0, 1)
        image.thumbnail((_TEXTURE_PIXELS, _TEXTURE_PIXELS))
        patch["image"], rgba = np.asarray(image.convert("RGB")), np.ones(4)
    elif mesh.visual.kind == "vertex":
        # The renderer has no colours of vertices, so each triangle points at one pixel of a palette.
        colors = _means(moved_to, mesh.visual.vertex_colors[:, :3])[faces[kept]].mean(axis=1)
        red, green, blue = (colors * _LEVELS // 256).T.repeat(3, axis=1)
        patch["uv"] = (np.column_stack([green * _LEVELS + blue, red]) + 0.5) / (_LEVELS**2, _LEVELS)
        palette = np.indices((_LEVELS,) * 3).reshape(3, _LEVELS, -1).transpose(1, 2, 0)
        patch["image"], rgba = (palette * 255 // (_LEVELS - 1)).astype(np.uint8), np.ones(4)
    return patch if rgba is None else patch | {"rgba": rgba}


def _simplified(mesh: Any, most_triangles: int) -> tuple[Floats, Ints]:
    """Fewer vertices, and which of them each of the mesh's has become.

    Edges collapse by the quadric error metric. That stalls on the slivers of a CAD program's mesh, so first
    the vertices within each cell of a fine grid become one.
    """
    import fast_simplification

    is_light = len(mesh.faces) <= most_triangles
    cell = np.sqrt(mesh.area / most_triangles) / (1000 if is_light else 3.5) or 1.0
    cells = np.unique(mesh.vertices // cell, axis=0, return_inverse=True)[1].ravel()
    points, faces = _means(cells, mesh.vertices), cells[mesh.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    if len(faces) <= most_triangles:
        return points, cells
    # Its thresholds are absolute, and suit a mesh whose edges are about 1 long.
    scaled = (points - points.mean(axis=0)) / cell
    *_, collapses = fast_simplification.simplify(
        scaled, faces, target_count=most_triangles, return_collapses=True
    )
    fewer, _, moved_to = fast_simplification.replay_simplification(
        scaled.astype(np.float32), faces, collapses
    )
    return fewer * cell + points.mean(axis=0), moved_to[cells] % len(fewer)


def _means(groups: Ints, rows: Floats) -> Floats:
    sums = np.column_stack([np.bincount(groups, column) for column in rows.T])
    means: Floats = sums / np.maximum(np.bincount(groups), 1)[:, None]
    return means


def _normals(points: Floats, faces: Ints) -> Floats:
    """At each corner, the mean of the triangles round it, but for those beyond a crease."""
    from scipy.sparse import csr_array

    areas = np.cross(*(points[faces[:, 1:]] - points[faces[:, :1]]).swapaxes(0, 1)).repeat(3, axis=0)
    units = areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-30)
    at = csr_array((np.ones(faces.size), (np.arange(faces.size), faces.ravel())), (faces.size, len(points)))
    own, other = (at @ at.T).nonzero()
    is_smooth = ((units[own] * units[other]).sum(axis=1) > _CREASE_COSINE) | (own == other)
    sums = _means(own[is_smooth], areas[other[is_smooth]])
    normals: Floats = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
    return normals


def _packed(made: list[Patch]) -> bytes:
    """As `np.savez` would, but with no date, so that the same patches have the same digest."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for index, patch in enumerate(made):
            for key, values in patch.items():
                with archive.open(zipfile.ZipInfo(f"{index}/{key}.npy"), "w") as member:
                    np.save(member, values.astype(np.uint8 if key == "image" else np.float32))
    return buffer.getvalue()


def _unpacked(path: Path) -> list[Patch]:
    found: dict[str, Patch] = {}
    try:
        with np.load(path) as arrays:
            for name in arrays:
                index, key = name.split("/")
                found.setdefault(index, {})[key] = arrays[name]
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as a mesh's materials: {error}") from None
    return list(found.values())
