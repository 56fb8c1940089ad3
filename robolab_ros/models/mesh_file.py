"""A mesh file as triangles, however its program saved it."""

import io
import re
from pathlib import Path
from typing import Any

from robolab_ros.errors import InputError, MissingDependencyError
from robolab_ros.markup import decode_text
from robolab_ros.models import mesh_store

_DAE_PAINT = re.compile(
    rb"<(bind_material|library_(?:materials|effects|images))(?: [^>/]*)?>.*?</\1>", re.DOTALL
)


def read_mesh(path: Path) -> Any:
    """One trimesh mesh, in metres where the file states its unit."""
    try:
        import trimesh
    except ImportError:
        raise MissingDependencyError("meshes need trimesh: pip install 'robolab_ros[robots]'") from None
    mesh_store.check_expansion(path, saved := mesh_store.read_mesh_file(path))
    data = io.BytesIO(_tidied(saved, path.suffix.lower()))
    try:
        scene = trimesh.load_scene(data, file_type=path.suffix[1:].lower(), skip_materials=True)
        whole = (scene.convert_units("meters") if scene.units else scene).to_mesh()
        mesh = trimesh.Trimesh(whole.vertices, whole.faces)
    # Each format's reader fails in its own way.
    except Exception as error:
        raise InputError(f"{path} cannot be read as a mesh: {error}") from None
    if not len(mesh.faces):
        raise InputError(f"{path} holds no triangles, or is cut short")
    return mesh


def _tidied(saved: bytes, suffix: str) -> bytes:
    if suffix == ".dae":
        # The DAE reader silently drops any part whose material it cannot make sense of.
        return _DAE_PAINT.sub(b"", saved)
    # A binary STL is a header that ends in the number of triangles, and 50 bytes for each.
    binary_size = 84 + 50 * int.from_bytes(saved[80:84], "little")
    if suffix == ".stl" and binary_size <= len(saved):
        return saved[:binary_size]
    return decode_text(saved).encode()
