"""Copies of the meshes that a simulation shows, in the user's cache, named by their content.

`robot_description` and `scene` name a mesh `package://robolab_meshes/DIGEST/FILE`. So no path of the user's
goes on the network, no name leads out of the store, and a bag's meshes cannot pass for any others.
"""

import hashlib
import io
import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from robolab_ros.errors import InputError
from robolab_ros.markup import MAX_DEPTH, read_xml
from robolab_ros.paths import cache_dir

PACKAGE = "robolab_meshes"
MATERIALS = "materials.mtl"
"""Beside an OBJ that has a material library."""
PATCHES = "patches.npz"
"""Beside a world's mesh that has materials of its own: those, as cameras draw them."""
MAX_MESH_BYTES = 64 * 1024**2
MAX_DAE_ELEMENTS = 200_000
MAX_ARCHIVE_BYTES = 512 * 1024**2

_PREFIX = f"package://{PACKAGE}/"
_MEMBER = r"([0-9a-f]{20})/([A-Za-z0-9_-]{1,64}\.(?:stl|obj|dae|mtl|npz))"
_URI = re.compile(re.escape(_PREFIX) + _MEMBER)
_URI_BYTES = re.compile(_URI.pattern.encode())
_VIEWED = (".stl", ".obj", ".dae")
_SUFFIXES = (*_VIEWED, ".glb", ".ply")


def prefix_dir() -> Path:
    """An ament prefix that holds the store as a package, for RViz."""
    return cache_dir() / "meshes"


def read_mesh_file(path: Path) -> bytes:
    """Raises InputError."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} is not a mesh that the lab reads: those are STL, OBJ, DAE, GLB and PLY")
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"the mesh {path} is not a file")
        if path.stat().st_size > MAX_MESH_BYTES:
            raise InputError(f"{path} is larger than the {MAX_MESH_BYTES // 1024**2} MiB limit for a mesh")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the mesh {path}: {error.strerror}") from None
    if data.startswith(b"version https://git-lfs"):
        raise InputError(f"the mesh {path} is only a Git LFS pointer: run `git lfs pull` in its repository")
    # Some exporters leave zeros and scraps after a DAE file's end, which ROS's readers pass over.
    whole, end, rest = data.partition(b"</COLLADA>")
    return whole + end + rest * rest.isspace()


def check_expansion(path: Path, data: bytes) -> None:
    """A DAE's nodes can name one another, so a small file can stand for a vast mesh. Raises InputError."""
    if path.suffix.lower() != ".dae":
        return
    root = read_xml(data, str(path))
    by_id = defaultdict(list)
    for element in root.iter():
        by_id[f"#{element.get('id')}"].append(element)
    size = nodes = 0
    # Geometry counts where it is used.
    waiting = [(element, 0) for element in root if not element.tag.endswith("library_geometries")]
    while waiting:
        element, depth = waiting.pop()
        size, nodes = size + len(element.text or ""), nodes + 1
        waiting += [(child, depth + 1) for child in element]
        if element.tag.endswith(("instance_node", "instance_geometry", "instance_controller", "skin")):
            waiting += [(named, depth + 1) for named in by_id[element.get("url", element.get("source", ""))]]
        if depth > MAX_DEPTH or nodes + len(waiting) > MAX_DAE_ELEMENTS or size > MAX_MESH_BYTES:
            raise InputError(
                f"{path} expands past the limit for a mesh: with each repeated part written out, it may have "
                f"{MAX_DAE_ELEMENTS:,} elements, {MAX_DEPTH} deep, in {MAX_MESH_BYTES // 1024**2} MiB"
            )


def share_file(path: Path) -> str:
    """The name that viewers can fetch this mesh by. Raises InputError."""
    data, beside = read_mesh_file(path), {}
    if path.suffix.lower() not in _VIEWED:
        raise InputError(f"{path} cannot be shown as a part of a robot: save it as STL, OBJ or DAE")
    check_expansion(path, data)
    if path.suffix.lower() == ".obj" and (library := re.search(rb"^mtllib +(.+\.mtl)\s*$", data, re.M)):
        # Only from the mesh's own folder, or a mesh could have any such file published.
        with suppress(OSError, ValueError):
            name = Path(library[1].decode(errors="replace")).name
            beside[MATERIALS] = path.with_name(name).read_bytes()
    return share(path.name, data, beside)


def share(file_name: str, data: bytes, beside: Mapping[str, bytes] | None = None) -> str:
    stem, _, suffix = file_name.rpartition(".")
    name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', stem)[:64] or 'mesh'}.{suffix.lower()}"
    return f"{_PREFIX}{_keep({name: data, **(beside or {})})}/{name}"


def folders_named_in(message: bytes) -> set[str]:
    """The digest of each mesh that a URDF or a serialised message names."""
    return {found[1].decode() for found in _URI_BYTES.finditer(message)}


def locate(uri: str) -> Path | None:
    """The stored file, whose folder's name is its digest; None if there is none."""
    found = _URI.fullmatch(uri)
    return path if found and (path := _folder(found[1]) / found[2]).is_file() else None


def pack(digests: Iterable[str]) -> bytes:
    """A zip of those that are stored. It is not compressed, because a bag is."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for digest in sorted(digests):
            for path in sorted(_folder(digest).glob("[!.]*")):
                archive.writestr(f"{digest}/{path.name}", path.read_bytes())
    return buffer.getvalue()


def unpack(packed: bytes) -> None:
    """Store what `pack` gave. Each mesh goes under the digest that it really has. Raises InputError."""
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            members = archive.infolist()
            if any(member.compress_type != zipfile.ZIP_STORED for member in members):
                raise zipfile.BadZipFile("they are compressed")
            if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
                raise zipfile.BadZipFile(f"they are over {MAX_ARCHIVE_BYTES // 1024**2} MiB")
            for member in members:
                if found := re.fullmatch(_MEMBER, member.filename):
                    folders[found[1]][found[2]] = archive.read(member)
    except (zipfile.BadZipFile, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"the recorded meshes cannot be read: {error}") from None
    for files in folders.values():
        _keep(files)


def write_whole(path: Path, data: bytes) -> None:
    """Into the cache, where another process may be reading or writing the same file. Raises InputError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
            partial = Path(scratch, path.name)
            partial.write_bytes(data)
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"cannot keep meshes in {path.parent}: {error.strerror}. Set ROBOLAB_CACHE_DIR to another folder"
        ) from None


def _folder(digest: str) -> Path:
    return prefix_dir() / "share" / PACKAGE / digest


def _keep(files: Mapping[str, bytes]) -> str:
    parts = (name.encode() + hashlib.sha256(files[name]).digest() for name in sorted(files))
    digest = hashlib.sha256(b"".join(parts)).hexdigest()[:20]
    wanted = {_folder(digest) / name: data for name, data in files.items()}
    wanted[prefix_dir() / "share/ament_index/resource_index/packages" / PACKAGE] = b""
    for path, data in wanted.items():
        if not (path.is_file() and path.stat().st_size == len(data)):
            write_whole(path, data)
    return digest
