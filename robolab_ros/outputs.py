"""Files that a command writes: one check before the work, and a write that cannot spoil the old file."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from robolab_ros.errors import InputError, OutputError
from robolab_ros.paths import cache_dir, data_dir, own_dirs

Name = str | os.PathLike[str]

_RECORDING_FILE = re.compile(r".*\.(mcap|db3|db3-wal|db3-shm|zstd)|metadata\.yaml", re.DOTALL)
# With its lock, and the copies that are kept of it.
_MEMORY_FILE = re.compile(r"(\w+)_memory\..*", re.DOTALL)
_DATA_SET_PARTS = ("meta", "data", "videos", "images")


def check_outputs(
    files: Iterable[Name | None],
    inputs: Iterable[Name | None] = (),
    new_folders: Iterable[Name | None] = (),
    noun: str = "input",
) -> None:
    """Raise InputError for an output that could not be written, or that would destroy an input, another
    output, or anything that the lab stores.

    An input may be a folder, and `noun` is what a refusal calls it.
    Names that are empty or None stand for options that were not given.
    """
    folders = [Path(name) for name in new_folders if name]
    for folder in folders:
        check_new_folder(folder)
    paths = [Path(name) for name in files if name]
    taken = _protected(inputs, noun) if paths else {}
    for path in paths:
        try:
            fault = _clash(path, taken, folders) or _obstacle(path)
        except OSError as error:
            fault = error.strerror
        if fault:
            raise InputError(f"cannot write {path}: {fault}")
        if not _is_stream(path):
            taken[_identity(path)] = "already another output"


def check_new_folder(folder: Path) -> None:
    """Raise InputError unless `folder` is empty, or can be made."""
    try:
        if owner := _store(_real(folder)):
            raise InputError(f"cannot record into {folder}: that is {owner}")
        nearest = next(each for each in (folder, *folder.absolute().parents) if _is_there(each))
        if nearest == folder and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists, and a recording never overwrites: name a new folder")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"cannot record into {folder}: permission denied")
    except OSError as error:
        raise InputError(f"cannot record into {folder}: {error.strerror}") from None


@contextmanager
def replacing(name: Name) -> Iterator[Path]:
    """A path to write in place of `name`, with the same suffix. It takes that name only once it is whole.

    Raises OutputError, naming the file, for any OSError.
    """
    path = Path(name)
    with naming_failures(path):
        if not can_replace(path):
            yield path
            return
        unfinished = _real(path).with_name(f".robolab-{secrets.token_hex(4)}{path.suffix[:16]}")
        try:
            yield unfinished
            put_in_place(unfinished, path)
        finally:
            unfinished.unlink(missing_ok=True)


def write_text(name: Name, text: str) -> None:
    with replacing(name) as unfinished:
        unfinished.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


@contextmanager
def naming_failures(name: Name) -> Iterator[None]:
    """The system names no file when a disk fills."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {name}: {error.strerror or error}") from error


def unused(path: Path) -> Path:
    """`path`, or if that is taken, the same with a number."""
    names = chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2)))
    return next(name for name in names if not os.path.lexists(name))


def can_replace(path: Path) -> bool:
    """False for what must be written where it is: a device, a pipe, or a file in a read-only folder."""
    return not _is_stream(path) and os.access(_real(path).parent, os.W_OK)


def put_in_place(unfinished: Path, path: Path) -> None:
    """A symbolic link at `path` stays one, and the file keeps its permissions."""
    with unfinished.open("rb") as file:
        os.fsync(file.fileno())
    with suppress(OSError):
        shutil.copymode(path, unfinished)
    unfinished.replace(_real(path))


def _clash(path: Path, taken: dict[object, str], folders: list[Path]) -> str | None:
    real = _real(path)
    if owner := taken.get(_identity(path)) or _store(real):
        return f"that is {owner}"
    for folder in folders:
        if real.is_relative_to(_real(folder)) or _real(folder).is_relative_to(real):
            return f"the recording goes into {folder}, which must hold nothing else"
    if _RECORDING_FILE.fullmatch(path.name) or _RECORDING_FILE.fullmatch(real.name):
        return "that name belongs to a recording"
    return None


def _obstacle(path: Path) -> str | None:
    if path.is_dir():
        return "it is a folder"
    with suppress(FileNotFoundError, NotADirectoryError):
        path.stat()
        return None if os.access(path, os.W_OK) else "permission denied"
    for folder in (path.parent, _real(path).parent):
        if not folder.is_dir():
            return f"there is no folder {folder}"
    # Only trying tells: a folder's permissions say nothing of /proc, or of a name that a disk cannot hold.
    _real(path).touch(exist_ok=False)
    _real(path).unlink()
    return None


def _store(real: Path) -> str | None:
    """What the lab keeps, or will keep, at this place."""
    if real.parent == _real(data_dir()) and (memory := _MEMORY_FILE.fullmatch(real.name)):
        return f"the {memory[1]}'s memory"
    if real.is_relative_to(_real(cache_dir())):
        return "in robolab's cache of models and meshes"
    if real.is_file() and any(real.is_relative_to(_real(folder)) for folder in own_dirs()):
        return "one of robolab's own files"
    for part in (real, *real.parents):
        if part.name in _DATA_SET_PARTS and (part.with_name("meta") / "info.json").is_file():
            return f"part of the data set {part.parent}"
    return None


def _protected(inputs: Iterable[Name | None], noun: str) -> dict[object, str]:
    """By identity, since a memory or an input may be a link to a file elsewhere."""
    taken = {
        _identity(path): f"the {path.name.partition('_memory')[0]}'s memory"
        for path in data_dir().glob("*_memory.*")
    }
    for path in (Path(name) for name in inputs if name):
        with suppress(OSError):
            held = list(path.iterdir()) if path.is_dir() else [path]
            # A report may lie beside a recording's own files, and be written again.
            held = [each for each in held if _RECORDING_FILE.fullmatch(each.name)] or held
            taken |= {_identity(each): f"the {noun} itself ({each})" for each in held if each.is_file()}
    return taken


def _identity(path: Path) -> object:
    """The same for every name of one file: hard links, symbolic links, and detours through `..`."""
    with suppress(OSError):
        found = path.stat()
        return found.st_dev, found.st_ino
    return _real(path)


def _is_there(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return bool(path.lstat())
    return False


def _is_stream(path: Path) -> bool:
    # /dev/stdout may lead to a plain file, which the shell holds open.
    descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (path.exists() and not path.is_file())


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
