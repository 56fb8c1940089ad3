"""A recording as `robolab` or `ros2 bag record` leaves it: MCAP or db3, whole or split, compressed or not."""

import re
import shlex
import shutil
import tempfile
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import zstandard

from robolab_ros.arrays import Floats
from robolab_ros.bags.format import (
    FORMAT_VERSION,
    METADATA_FILE,
    METADATA_ROOT,
    BagTopic,
    CustomData,
    Recorded,
)
from robolab_ros.bags.storage import Db3File, McapFile, StorageFile
from robolab_ros.errors import InputError
from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.graph.specs import Topic
from robolab_ros.markup import read_yaml

_STORAGE = re.compile(r".+\.(mcap|db3)(\.zstd)?")
_TELLING_TOPICS = (
    "/piano/midi",
    "/piano/plan",
    "/physics/state",
    "/joint_states",
    "/robot_description",
    "/scene",
)
_ROS1_MAGIC = b"#ROSBAG V"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Bag:
    """A rosbag2 recording, in MCAP or SQLite.

    Opening it reads it through once. Only the time of each message stays in memory.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        self.topics: dict[str, BagTopic] = {}
        self.times_ns: dict[str, array[int]] = defaultdict(lambda: array("Q"))
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._files: list[tuple[StorageFile, int]] = []
        found: dict[str, str] = {}
        try:
            for file in map(self._open, self._storage_paths()):
                last_ns = 0
                for message in file.messages():
                    self.times_ns[message.topic].append(message.received_ns)
                    last_ns = max(last_ns, message.received_ns)
                self._files.append((file, last_ns))
                self.topics |= {name: topic for name, topic in file.topics.items() if name in self.times_ns}
                self.warnings += filter(None, [file.damage])
                found = found or file.custom
        except OSError as error:
            raise InputError(f"cannot read {error.filename or path}: {error.strerror}") from None
        custom = CustomData.model_validate(found)
        if custom.robolab_format != str(FORMAT_VERSION):
            raise InputError(
                f"{path} is in format {custom.robolab_format!r}, and this release reads {FORMAT_VERSION}"
            )
        if not self.topics:
            raise InputError("; ".join([f"{path} holds no ROS 2 messages", *self.warnings]))
        self.start_ns = min(map(min, self.times_ns.values()))
        self.end_ns = max(last_ns for _, last_ns in self._files)
        self.namespace = custom.robolab_namespace if found else self._guess_namespace()
        self.recorded_demo = custom.robolab_demo[:100]
        # A name from a file is never loaded as code: only the demos of the table count.
        self.demo = self.recorded_demo if self.recorded_demo in demo_names() else self._guess_demo()

    @property
    def duration_s(self) -> float:
        return (self.end_ns - self.start_ns) / 1e9

    def name_of(self, topic: Topic) -> str:
        return topic.name if topic.name.startswith("/") else f"{self.namespace}/{topic.name}"

    def has(self, topic: Topic) -> bool:
        found = self.topics.get(self.name_of(topic))
        return found is not None and found.type == topic.type

    def topics_of(self, types: Collection[str]) -> list[str]:
        return [name for name, topic in self.topics.items() if topic.type in types]

    def times_s(self, name: str) -> Floats:
        """When each of a topic's messages was received, from the start of the recording."""
        return (np.sort(np.array(self.times_ns.get(name, ()), np.int64)) - self.start_ns) / 1e9

    def messages(self, names: Collection[str] | None = None, from_ns: int = 0) -> Iterator[Recorded]:
        for file, last_ns in self._files:
            for message in file.messages(from_ns) if last_ns >= from_ns else ():
                if names is None or message.topic in names:
                    yield _unpacked(message) if message.data.startswith(_ZSTD_MAGIC) else message

    def last_before(self, name: str, time_ns: int) -> Recorded | None:
        times_ns = self.times_ns[name]
        place = bisect_left(times_ns, time_ns)
        return next(self.messages({name}, times_ns[place - 1]), None) if place else None

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _storage_paths(self) -> list[Path]:
        if not self.path.exists():
            raise InputError(f"there is no recording at {self.path}")
        folder = self.path.parent if self.path.name == METADATA_FILE else self.path
        # The files themselves are trusted over metadata.yaml, which a killed `ros2 bag record` never writes.
        found = {path.name: path for path in (folder.iterdir() if folder.is_dir() else [folder])}
        names = [name for name in found if _STORAGE.fullmatch(name) and not name.startswith(".")]
        names = [name for name in names if not name.endswith(".zstd") or name[:-5] not in names]
        if old := next(
            (path for path in map(found.get, names or sorted(found)) if path and _is_ros1(path)), None
        ):
            raise InputError(
                f"{old} is a ROS 1 bag, and this reads ROS 2's. Convert it with "
                f"`rosbags-convert --src {shlex.quote(str(old))} --dst NEW_FOLDER`, which comes with robolab"
            )
        if not names:
            raise InputError(
                f"{self.path} is not a rosbag: that is an .mcap or .db3 file, or a folder of them"
            )
        with suppress(OSError, InputError, LookupError, TypeError):
            metadata = read_yaml((folder / METADATA_FILE).read_bytes(), METADATA_FILE)
            listed = metadata[METADATA_ROOT]["relative_file_paths"]
            self.warnings += [
                f"{name} is missing from the bag" for name in listed if Path(name).name not in found
            ]
        return [
            found[name] for name in sorted(names, key=lambda name: (len(name.removesuffix(".zstd")), name))
        ]

    def _open(self, path: Path) -> StorageFile:
        if path.suffix == ".zstd":
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="robolab-bag-")
            packed, path = path, Path(self._scratch.name) / path.stem
            with packed.open("rb") as source, path.open("wb") as target:
                try:
                    shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(source), target)
                except zstandard.ZstdError as error:
                    raise InputError(f"{packed} cannot be decompressed: {error}") from None
        return McapFile(path) if path.suffix == ".mcap" else Db3File(path)

    def _guess_namespace(self) -> str:
        found = (
            name.removesuffix(end) for end in _TELLING_TOPICS for name in self.topics if name.endswith(end)
        )
        return next(found, "")

    def _guess_demo(self) -> str | None:
        """The one demo that has the most of the recorded topics."""
        scores = {name: sum(map(self.has, load_demo(name).all_topics)) for name in demo_names()}
        best = [name for name, score in scores.items() if score == max(scores.values())]
        return best[0] if len(best) == 1 else None


def _is_ros1(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_ROS1_MAGIC)) == _ROS1_MAGIC
    return False


def _unpacked(message: Recorded) -> Recorded:
    """`--compression-mode message` packs each by itself. No CDR starts as zstd does."""
    try:
        return message._replace(data=zstandard.ZstdDecompressor().decompressobj().decompress(message.data))
    except zstandard.ZstdError:
        return message
