"""Meshes as physics and planning need them: in convex pieces, which are slow to make and so are cached."""

import dataclasses
import functools
import hashlib
import io
import sys
import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import InputError
from robolab_ros.models import mesh_store
from robolab_ros.models.mesh_file import read_mesh, stl_bytes
from robolab_ros.paths import cache_dir
from robolab_ros.physics.engine.forms import Hulls
from robolab_ros.physics.geometry import Geometry, mesh_geometry
from robolab_ros.physics.hollows import Hollow
from robolab_ros.physics.hulls import hull_triangles, inset, outline
from robolab_ros.text import point_text, printable

if TYPE_CHECKING:
    from robolab_ros.physics.voxels import Voxels

_VERSION = 6
# In shares of a gripper's widest gap, along the tool's z. What lies behind them grips nothing.
_SLICE_LEVELS = np.arange(-1.25, 1.0, 1 / 6)
_THINNEST_SLICE_M = 0.001
_SMALLEST_M, _LARGEST_M = 0.003, 3.0
_UNREADABLE = OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile


@dataclasses.dataclass(frozen=True, eq=False)
class PreparedMesh:
    """A world's mesh, in a frame at the middle of its bounding box."""

    uri: str
    """A copy of unit size, for viewers to scale by `size_m`."""
    size_m: Vector3
    middle_m: Vector3
    """Where that frame is, in the coordinates that the mesh came in."""
    geometry: Geometry
    fault: str = ""
    """Where the pieces fill a hollow, if they do."""

    @property
    def volume_m3(self) -> float:
        return self.geometry.volume_m3

    @property
    def mass_centre_m(self) -> Vector3:
        return _vector(self.geometry.mass_centre_m)

    @property
    def hull_m(self) -> tuple[Vector3, ...]:
        return tuple(map(_vector, self.geometry.hull_m))

    @property
    def pieces_m(self) -> list[Floats]:
        return [corners_m for corners_m, _ in self.geometry.pieces]

    def form(self, skin_m: float) -> Hulls:
        """About the centre of mass, for an engine that adds `skin_m` to each piece."""
        pieces_m = [each - self.geometry.mass_centre_m for each in self.pieces_m]
        path = _cache_path(".obj", np.vstack(pieces_m).tobytes(), skin_m)
        return Hulls(
            _cached(path, lambda: _obj(inset(each, skin_m) if skin_m else each for each in pieces_m))
        )


def prepare_mesh(path: Path, scale: float) -> PreparedMesh:
    """Says on standard error how far it has got, and where it has filled a hollow. Raises InputError."""
    note = _cache_path(".npz", mesh_store.read_mesh_file(path), scale)
    prepared = _prepared(note, lambda: _from_file(path, scale))
    if prepared.fault:
        _say_once(f"{printable(path.name)}: {prepared.fault}")
    return prepared


def prepare_pieces(name: str, pieces_m: Sequence[Floats], triangles_m: Floats | None = None) -> PreparedMesh:
    """From the corners of exact convex pieces. It is drawn as `triangles_m`, or else as their hulls."""

    def make() -> PreparedMesh:
        from robolab_ros.physics.voxels import Voxels

        solid_m = np.concatenate([hull_triangles(each) for each in pieces_m])
        look_m = solid_m if triangles_m is None else triangles_m
        return _assembled(name, look_m, pieces_m, Voxels(solid_m), look_m)

    data = np.vstack(pieces_m).tobytes() + (b"" if triangles_m is None else triangles_m.tobytes())
    return _prepared(_cache_path(".npz", data, name, [len(each) for each in pieces_m]), make)


def shown_geometry(uri: str, size_m: Vector3) -> Geometry | None:
    """Of a mesh as the scene names it. None unless a world that has it was made on this computer."""
    with suppress(InputError, *_UNREADABLE):
        return _shown(uri, size_m).geometry
    return None


def hulls_file(pieces_m: Iterable[Floats]) -> Path:
    """An OBJ with an object for each piece."""
    text = _obj(pieces_m)
    return _cached(_cache_path(".obj", text), lambda: text)


def finger_file(path: Path, to_tool: Floats, widest_m: float, skin_m: float) -> Path:
    """A finger's mesh in slices across its length, each of them convex, in the tool frame.

    One hull around a finger would fill the space that it closes on. `to_tool` is 3×4, and may scale.
    """

    def make() -> bytes:
        mesh = read_mesh(path)
        points_m = mesh.vertices @ to_tool[:, :3].T + to_tool[:, 3]
        start_m, end_m = points_m[mesh.edges_unique].swapaxes(0, 1)
        back_m, front_m, levels_m = points_m[:, 2].min(), points_m[:, 2].max(), widest_m * _SLICE_LEVELS
        inner = (levels_m > back_m + _THINNEST_SLICE_M) & (levels_m < front_m - _THINNEST_SLICE_M)
        levels_m = np.array([back_m, *levels_m[inner], front_m])
        cuts_m = []
        for level_m in levels_m:
            crossing = (start_m[:, 2] - level_m) * (end_m[:, 2] - level_m) < 0
            first_m, along_m = start_m[crossing], end_m[crossing] - start_m[crossing]
            cuts_m.append(first_m + along_m * (level_m - first_m[:, 2:]) / along_m[:, 2:])
        slices_m = []
        for index in range(len(levels_m) - 1):
            within = (points_m[:, 2] >= levels_m[index]) & (points_m[:, 2] <= levels_m[index + 1])
            if len(slice_m := np.vstack([points_m[within], *cuts_m[index : index + 2]])) >= 4:
                slices_m.append(_without_skin(outline(slice_m, 40), skin_m))
        return _obj(slices_m)

    return _cached(
        _cache_path(".obj", mesh_store.read_mesh_file(path), to_tool.round(5).tolist(), widest_m, skin_m),
        make,
    )


def _from_file(path: Path, scale: float) -> PreparedMesh:
    from robolab_ros.physics import decomposition
    from robolab_ros.physics.voxels import Voxels, patches_m

    mesh, name = read_mesh(path).apply_scale(scale), printable(path.name)
    _check_size(path, mesh.extents, scale)

    done = -1.0

    def progress(share: float) -> None:
        nonlocal done
        # A second try, with a wider tolerance, starts again from nothing.
        if share > done:
            print(f"Cutting {name} into convex pieces, once: {share:.0%}", file=sys.stderr, flush=True)
            done = share

    progress(0)
    triangles_m = np.array(mesh.triangles[:, :: -1 if mesh.is_watertight and mesh.volume < 0 else 1])
    is_rim = np.bincount(mesh.edges_unique_inverse)[mesh.edges_unique_inverse] == 1
    closed_m = np.concatenate([triangles_m, patches_m(mesh.vertices, mesh.edges[is_rim], mesh.area)])
    pieces_m = decomposition.decompose(
        closed_m, voxels := Voxels(closed_m), lambda share: progress(0.7 * share)
    )
    progress(0.7)
    made = _assembled(path.stem, triangles_m, pieces_m, voxels, closed_m)
    depth_m, place_m = decomposition.worst_fault(pieces_m, voxels)
    progress(1)
    fault = (
        f"its {len(pieces_m)} convex pieces fill a hollow by up to {1000 * depth_m:.1f} mm, at "
        f"{point_text(place_m / scale, 3)} in the file's coordinates"
    )
    return dataclasses.replace(made, fault=fault * (depth_m > decomposition.TOLERANCE_M))


def _check_size(path: Path, size_m: Floats, scale: float) -> None:
    if size_m.max() > _LARGEST_M:
        advice = "Give `scale: 0.001` for a file in millimetres, 0.01 for centimetres, or 0.0254 for inches"
    elif size_m.min() < _SMALLEST_M:
        is_shrunk = scale < 1 and size_m.max() < _SMALLEST_M
        advice = (
            "If the file is in metres, leave out `scale`" if is_shrunk else "Make it thicker, or use a box"
        )
    else:
        return
    raise InputError(
        f"{path} measures {' × '.join(f'{side:.3g}' for side in size_m)} m, and each side must be "
        f"from {_SMALLEST_M} to {_LARGEST_M:g} m. {advice}"
    )


def _assembled(
    name: str, triangles_m: Floats, pieces_m: Sequence[Floats], voxels: "Voxels", closed_m: Floats
) -> PreparedMesh:
    from robolab_ros.robots.solids import hull_corners

    low_m, high_m = triangles_m.min(axis=(0, 1)), triangles_m.max(axis=(0, 1))
    middle_m, size_m = (low_m + high_m) / 2, high_m - low_m
    triangles_m, pieces_m = triangles_m - middle_m, [each - middle_m for each in pieces_m]
    hull_m = hull_corners(np.vstack(pieces_m))
    volume_m3, mass_centre_m = voxels.volume(closed_m)
    geometry = mesh_geometry(
        triangles_m,
        pieces_m,
        hull_m,
        volume_m3,
        mass_centre_m - middle_m,
        lambda points_m: voxels.are_outside(points_m + middle_m),
    )
    uri = mesh_store.share(f"{name}.stl", stl_bytes(triangles_m / size_m))
    return PreparedMesh(uri, _vector(size_m), _vector(middle_m), geometry)


def _prepared(note: Path, make: Callable[[], PreparedMesh]) -> PreparedMesh:
    """It is kept under a second name too, which whoever reads the scene can work out."""
    with suppress(InputError, *_UNREADABLE):
        known = _load(note)
        if _shown_note(known.uri, known.size_m).is_file():
            return known
    data = _packed(made := make())
    for path in (_shown_note(made.uri, made.size_m), note):
        mesh_store.write_whole(path, data)
    return _load(note)


@functools.lru_cache(maxsize=256)
def _shown(uri: str, size_m: Vector3) -> PreparedMesh:
    return _load(_shown_note(uri, size_m))


def _shown_note(uri: str, size_m: Vector3) -> Path:
    if not (path := mesh_store.locate(uri)):
        raise InputError(f"{uri} is not in the store")
    return _cache_path(".npz", path.read_bytes(), [round(side_m, 5) for side_m in size_m])


def _packed(mesh: PreparedMesh) -> bytes:
    parts: tuple[Any, ...] = mesh, mesh.geometry, mesh.geometry.hollow
    arrays = {
        field.name: getattr(part, field.name)
        for part in filter(None, parts)
        for field in dataclasses.fields(part)
        if field.name not in ("geometry", "hollow", "pieces", "volume_m3")
    }
    arrays |= {"corners_m": np.vstack(mesh.pieces_m), "stops": np.cumsum(list(map(len, mesh.pieces_m)))}
    hollow_m3 = mesh.geometry.hollow.volume_m3 if mesh.geometry.hollow else 0.0
    np.savez(buffer := io.BytesIO(), volumes_m3=(mesh.volume_m3, hollow_m3), **arrays)
    return buffer.getvalue()


@functools.lru_cache(maxsize=256)
def _load(note: Path) -> PreparedMesh:
    with np.load(note) as arrays:
        saved: dict[str, Any] = {key: each if each.ndim else each.item() for key, each in arrays.items()}

    def build(kind: Any, **given: object) -> Any:
        return kind(**{field.name: saved.get(field.name) for field in dataclasses.fields(kind)} | given)

    solid_m3, hollow_m3 = saved["volumes_m3"].tolist()
    pieces = [(each, 0.0) for each in np.split(saved["corners_m"], saved["stops"][:-1])]
    hollow = build(Hollow, volume_m3=hollow_m3) if hollow_m3 else None
    geometry = build(Geometry, pieces=pieces, volume_m3=solid_m3, hollow=hollow)
    return PreparedMesh(
        saved["uri"], _vector(saved["size_m"]), _vector(saved["middle_m"]), geometry, saved["fault"]
    )


@functools.cache
def _say_once(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _vector(values: Floats) -> Vector3:
    x, y, z = values.tolist()
    return x, y, z


def _without_skin(slice_m: Floats, skin_m: float) -> Floats:
    """Thinner by the engine's skin, so that a pad touches where it is drawn."""
    low_m, high_m = slice_m.min(axis=0), slice_m.max(axis=0)
    shrink = np.append(np.maximum(1 - 2 * skin_m / np.maximum(high_m - low_m, 1e-9)[:2], 0.3), 1.0)
    thinner_m: Floats = (low_m + high_m) / 2 + (slice_m - (low_m + high_m) / 2) * shrink
    return thinner_m


def _obj(pieces_m: Iterable[Floats]) -> bytes:
    """The engine takes the hull of the corners that faces name, so any faces will do."""
    lines, count = [], 0
    for index, corners_m in enumerate(pieces_m):
        size = len(corners_m)
        lines += [f"o piece{index}", *(f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in corners_m)]
        lines += [
            "f " + " ".join(str(count + 1 + (at + n) % size) for n in range(3)) for at in range(0, size, 3)
        ]
        count += size
    return "\n".join([*lines, ""]).encode()


def _cache_path(suffix: str, data: bytes, *settings: object) -> Path:
    digest = hashlib.sha256(data + repr((_VERSION, settings)).encode()).hexdigest()[:20]
    return cache_dir() / "hulls" / f"{digest}{suffix}"


def _cached(path: Path, make: Callable[[], bytes]) -> Path:
    if not path.is_file():
        mesh_store.write_whole(path, make())
    return path
