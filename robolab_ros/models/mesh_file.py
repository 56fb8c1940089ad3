"""A mesh file as triangles, however its program saved it."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError, MissingDependencyError
from robolab_ros.markup import decode_text
from robolab_ros.models import mesh_store

_DAE_PAINT = re.compile(
    rb"<(bind_material|library_(?:materials|effects|images))(?: [^>/]*)?>.*?</\1>", re.DOTALL
)
_LIBRARY = re.compile(r"^[ \t]*mtllib[ \t]+(.+?)\s*$", re.M)
# Before the file's name there may be options, each with numbers or a switch.
_MAP = re.compile(
    r"^[ \t]*map_Kd(?:[ \t]+-[a-z]+(?:[ \t]+(?:[-+\d.]+|on|off))+)*[ \t]+(.+?)\s*$", re.M | re.I
)
_DAE_IMAGE = re.compile(r"<init_from>([^<]+)</init_from>")
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tga", ".tif", ".tiff", ".webp")
_COMPRESSED = re.compile(rb'"extensionsRequired"\s*:\s*\[[^]]*"\w+_(draco_mesh|meshopt)_compression"')
_Y_TO_Z = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
# As many as a binary STL of the largest size holds.
_MOST_TRIANGLES = mesh_store.MAX_MESH_BYTES // 50


def read_mesh(path: Path) -> Any:
    """One trimesh mesh, in metres where the file states its unit. A GLB's y, which is up, becomes z."""
    try:
        import trimesh
    except ImportError:
        raise MissingDependencyError("meshes need trimesh: pip install 'robolab_ros[robots]'") from None
    mesh_store.check_expansion(path, saved := mesh_store.read_mesh_file(path))
    if _COMPRESSED.search(saved):
        raise InputError(f"{path} is compressed: export it again, with mesh compression turned off")
    try:
        whole = _scene(_tidied(saved, suffix := path.suffix.lower()), suffix, skip_materials=True).to_mesh()
        mesh = trimesh.Trimesh(whole.vertices, whole.faces)
    # Each format's reader fails in its own way.
    except Exception as error:
        raise InputError(f"{path} cannot be read as a mesh: {error}") from None
    if not len(mesh.faces):
        raise InputError(f"{path} holds no triangles: it is empty, cut short, or a cloud of points")
    return mesh


def read_painted(path: Path) -> list[tuple[Any, Any, Any]]:
    """For each of the mesh's own materials: a trimesh mesh, and its rgba and its picture, or None for either.

    It is empty if the file has none, or none that can be read. Raises InputError as `read_mesh` does.
    """
    if (suffix := path.suffix.lower()) == ".stl":
        return []
    count, saved, parts = len(read_mesh(path).faces), mesh_store.read_mesh_file(path), []
    import trimesh

    files = material_files(path)
    with suppress(Exception):
        for mesh in _scene(
            saved if suffix == ".dae" else _tidied(saved, suffix), suffix, resolver=files
        ).dump():
            if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
                parts.append((mesh, *_paint(mesh.visual)))
    return parts if sum(len(mesh.faces) for mesh, _, _ in parts) == count else []


def material_files(path: Path) -> dict[str, bytes]:
    """The material libraries and the pictures that a mesh names, by those names. Any may be missing."""
    suffix, files = path.suffix.lower(), {}
    text = decode_text(mesh_store.read_mesh_file(path)) if suffix in (".obj", ".dae") else ""
    pictures = _DAE_IMAGE.findall(text)
    for name in _LIBRARY.findall(text) if suffix == ".obj" else ():
        library = decode_text(_beside(path, name, (".mtl",)))
        pictures += _MAP.findall(library)
        files[name] = _MAP.sub(r"map_Kd \1", library).encode()
    files |= {name: _beside(path, name, _PICTURES) for name in pictures}
    return {name: data for name, data in files.items() if data}


def _scene(data: bytes, suffix: str, **options: Any) -> Any:
    import trimesh

    scene: Any = trimesh.load_scene(io.BytesIO(data), file_type=suffix[1:], **options)
    # A small file may place one part a great many times.
    parts = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
    if (count := sum(len(getattr(part, "faces", ())) for part in parts)) > _MOST_TRIANGLES:
        raise ValueError(f"it has {count:,} triangles, and the limit is {_MOST_TRIANGLES:,}")
    if suffix == ".glb":
        return scene.apply_transform(_Y_TO_Z)
    return scene.convert_units("meters") if scene.units else scene


def _beside(mesh: Path, name: str, suffixes: tuple[str, ...]) -> bytes:
    """Only from within the folder above the mesh's, or a mesh could have any such file published."""
    folder, given = mesh.resolve().parent, Path(unquote(name).replace("\\", "/").strip('" '))
    for path in (folder / given, folder / given.name, folder.parent / "materials/textures" / given.name):
        with suppress(OSError, ValueError):
            is_allowed = path.suffix.lower() in suffixes and path.resolve().is_relative_to(folder.parent)
            if is_allowed and path.is_file() and path.stat().st_size <= mesh_store.MAX_MESH_BYTES:
                return path.read_bytes()
    return b""


def _paint(visual: Any) -> tuple[Any, Any]:
    material: Any = getattr(visual, "material", None)
    if hasattr(material, "baseColorFactor"):
        color, image = material.baseColorFactor, material.baseColorTexture
    # Where an OBJ's material is missing, trimesh makes one up, with nothing that a library would have said.
    elif getattr(material, "kwargs", None) or getattr(material, "name", "material_0") != "material_0":
        color, image = material.diffuse, material.image
    else:
        return None, None
    is_mapped = image is not None and visual.uv is not None
    return None if color is None else color / 255, image.convert("RGB") if is_mapped else None


def stl_bytes(triangles: Floats) -> bytes:
    """Binary. Lichtblick lights a face by the normal in the file, so with none it would be black."""
    records = np.zeros(len(triangles), [("normal", "<3f4"), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    records["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    records["corners"] = triangles
    return bytes(80) + len(triangles).to_bytes(4, "little") + records.tobytes()


def _tidied(saved: bytes, suffix: str) -> bytes:
    if suffix in (".glb", ".ply"):
        return saved
    if suffix == ".dae":
        # The DAE reader silently drops any part whose material it cannot make sense of.
        return _DAE_PAINT.sub(b"", saved)
    # A binary STL is a header that ends in the number of triangles, and 50 bytes for each.
    binary_size = 84 + 50 * int.from_bytes(saved[80:84], "little")
    if suffix == ".stl" and binary_size <= len(saved):
        return saved[:binary_size]
    return decode_text(saved).encode()
