"""Meshes as physics needs them: in convex pieces, which are slow to make and so are kept in the cache."""

import functools
import hashlib
import itertools
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import InputError
from robolab_ros.models import mesh_store
from robolab_ros.models.mesh_file import read_mesh
from robolab_ros.paths import cache_dir
from robolab_ros.physics.engine.forms import Hulls
from robolab_ros.records import Record
from robolab_ros.text import printable

_VERSION = 1
# In shares of a gripper's widest gap, along the tool's z. What lies behind them grips nothing.
_SLICE_LEVELS = np.arange(-1.25, 1.0, 1 / 6)
_THINNEST_SLICE_M = 0.001
_CONVEX_SHARE = 0.97
_SMALLEST_M, _LARGEST_M = 0.003, 3.0


class LooseMesh(Record):
    """A world's mesh, in a frame at the middle of its bounding box."""

    uri: str
    """A copy of unit size, for viewers to scale by `size_m`."""
    size_m: Vector3
    volume_m3: float
    mass_centre_m: Vector3
    hull_m: tuple[Vector3, ...]
    pieces: Path
    """About the centre of mass."""


def loose_mesh(path: Path, scale: float, skin_m: float) -> LooseMesh:
    """For an engine that adds `skin_m` to each piece. Raises InputError."""
    note = _cache_path(".json", mesh_store.read_mesh_file(path), scale, skin_m)
    with suppress(OSError, ValueError):
        known = LooseMesh.model_validate_json(note.read_bytes())
        if known.pieces.is_file() and mesh_store.locate(known.uri):
            return known
    mesh = read_mesh(path).apply_scale(scale)
    size_m = mesh.extents.copy()
    if not _SMALLEST_M <= size_m.min() <= size_m.max() <= _LARGEST_M:
        raise InputError(
            f"{path} measures {' × '.join(f'{side:.3g}' for side in size_m)} m, and each side must be from "
            f"{_SMALLEST_M} to {_LARGEST_M:g} m. For a file in millimetres, give `scale: 0.001`"
        )
    mesh.apply_translation(-mesh.bounds.mean(axis=0))
    hull = mesh.convex_hull
    # An open surface has no volume of its own.
    closed = mesh.is_watertight and abs(mesh.volume) > 1e-4 * hull.volume
    solid = mesh if closed else hull
    convex = closed and abs(mesh.volume) > _CONVEX_SHARE * hull.volume
    pieces_m = [_outline(hull.vertices)] if convex else _decomposed(mesh, path)
    # The pieces come out a little too large, and the engine adds a skin to them.
    low_m, high_m = np.min(points_m := np.vstack(pieces_m), axis=0), np.max(points_m, axis=0)
    fit = (size_m - 2 * skin_m) / (high_m - low_m)
    pieces_m = [(piece_m - (low_m + high_m) / 2) * fit - solid.center_mass for piece_m in pieces_m]
    made = LooseMesh(
        uri=mesh_store.share(f"{path.stem}.stl", mesh.copy().apply_scale(1 / size_m).export(file_type="stl")),
        size_m=size_m.tolist(),
        volume_m3=abs(solid.volume),
        mass_centre_m=solid.center_mass.tolist(),
        hull_m=_outline(hull.vertices).tolist(),
        pieces=hulls_file(pieces_m),
    )
    mesh_store.write_whole(note, made.model_dump_json().encode())
    return made


def convex_pieces_m(path: Path, scale: float) -> list[Floats]:
    """The corners of each piece of a world's mesh, about the middle of its bounding box."""
    return _convex_pieces_m(path, scale, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=256)
def _convex_pieces_m(path: Path, scale: float, _saved_ns: int) -> list[Floats]:
    mesh = loose_mesh(path, scale, 0.0)
    return [piece_m + mesh.mass_centre_m for piece_m in Hulls(mesh.pieces).pieces_m()]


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
                slices_m.append(_without_skin(_outline(slice_m, 40), skin_m))
        return _obj(slices_m)

    return _cached(
        _cache_path(".obj", mesh_store.read_mesh_file(path), to_tool.round(5).tolist(), widest_m, skin_m),
        make,
    )


def _decomposed(mesh: Any, path: Path) -> list[Floats]:
    def make() -> bytes:
        from robolab_ros.physics.engine.bullet_client import decompose

        name = printable(path.name)
        print(f"Cutting {name} into convex pieces. This takes some seconds, once.", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            mesh.export(source := Path(folder, "whole.obj"))
            return _obj(map(_outline, decompose(source).pieces_m()))

    return Hulls(_cached(_cache_path(".obj", mesh.triangles.tobytes()), make)).pieces_m()


def _outline(points_m: Floats, count: int = 200) -> Floats:
    """The outermost points in about `count` directions: a hull that is cheap to collide with."""
    turns, heights = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.linspace(-1, 1, count)
    radii = np.sqrt(1 - heights**2)
    around = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
    directions = np.vstack([around, list(itertools.product((-1, 0, 1), repeat=3))])
    outline_m: Floats = np.array(points_m)[np.unique([(points_m @ each).argmax() for each in directions])]
    return outline_m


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
