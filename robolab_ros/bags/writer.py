"""Writes a rosbag2 folder in MCAP, which can be read at any moment."""

import os
import re
import struct
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import yaml
from mcap.writer import Writer

from robolab_ros.bags.format import (
    FORMAT_VERSION,
    MCAP_MAGIC,
    METADATA_FILE,
    METADATA_ROOT,
    CustomData,
    Recorded,
)
from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Qos
from robolab_ros.outputs import check_new_folder

SPLIT_S = 3600
"""A file's index is held in memory until the file is closed, so no file grows for longer than this."""
SPLIT_BYTES = 1024**3

_FOREVER = {"sec": 9223372036, "nsec": 854775807}
# Data End, then a Footer that says there is no index.
_SEAL = struct.pack("<BQI", 0x0F, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP_MAGIC


class SealedFile:
    """A stream for mcap's Writer. It is a whole MCAP after each commit, which replaces the last ending."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        self._committed = 0
        self._pending = bytearray()

    def write(self, data: bytes) -> None:
        self._pending += data

    def tell(self) -> int:
        return self._committed + len(self._pending)

    def flush(self) -> None:
        """The Writer may call this; only `commit` touches the disk."""

    def commit(self, has_ending: bool = False) -> None:
        """Raises OSError, after putting the file back as it was."""
        data, at = memoryview(bytes(self._pending) + (b"" if has_ending else _SEAL)), self._committed
        try:
            while data:
                written = os.pwrite(self._descriptor, data, at)
                data, at = data[written:], at + written
        except OSError:
            # The old ending's place is allocated already, so this fits on a full disk.
            os.ftruncate(self._descriptor, self._committed + len(_SEAL))
            os.pwrite(self._descriptor, _SEAL, self._committed)
            raise
        self._committed = self.tell()
        self._pending.clear()

    def close(self) -> None:
        os.close(self._descriptor)


class BagWriter:
    """After an OSError the bag holds all that was flushed before it, and only `abandon` may be called."""

    def __init__(self, folder: Path, demo: str, namespace: str = "", resume: bool = False) -> None:
        """With `resume`, a recording that is already there goes on in a new file."""
        self._folder = folder
        self._custom = dict(
            CustomData(robolab_format=str(FORMAT_VERSION), robolab_demo=demo, robolab_namespace=namespace)
        )
        self._topics: dict[str, dict[str, Any]] = {}
        self._definitions: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._files: list[dict[str, Any]] = []
        self._latched: dict[str, Recorded | None] = {}
        self._last_ns = 0
        try:
            if resume and (folder / METADATA_FILE).is_file():
                self._take_up()
            elif not resume:
                check_new_folder(folder)
            folder.mkdir(parents=True, exist_ok=True)
            self._open_file()
        except OSError as error:
            raise InputError(f"cannot record into {folder}: {error.strerror}") from None

    @property
    def message_count(self) -> int:
        return self._counts.total()

    def add_topic(self, name: str, type_name: str, definition: str, qos: Qos) -> None:
        self._definitions[type_name] = definition
        self._topics[name] = {
            "name": name,
            "type": type_name,
            "serialization_format": "cdr",
            "offered_qos_profiles": [_profile(qos)],
            "type_description_hash": "",
        }
        if qos.latched:
            self._latched[name] = None

    def write(self, message: Recorded) -> None:
        file = self._files[-1]
        # Readers need the times in order, even if the wall clock is set back.
        self._last_ns = max(self._last_ns, message.received_ns)
        self._mcap.add_message(self._channel(message.topic), self._last_ns, message.data, message.sent_ns)
        if not file["message_count"]:
            file["starting_time"] = {"nanoseconds_since_epoch": self._last_ns}
        file["duration"] = {"nanoseconds": self._last_ns - _start_ns(file)}
        file["message_count"] += 1
        self._counts[message.topic] += 1
        if message.topic in self._latched:
            self._latched[message.topic] = message

    def flush(self) -> None:
        self._mcap.flush()  # type: ignore[no-untyped-call]
        self._file.commit()
        self._write_metadata()
        if self._file.tell() > SPLIT_BYTES or self._files[-1]["duration"]["nanoseconds"] > SPLIT_S * 1e9:
            self.close()
            self._open_file()
            # Each file can then be opened alone.
            for message in filter(None, self._latched.values()):
                self.write(message)

    def close(self) -> None:
        self._mcap.finish()  # type: ignore[no-untyped-call]
        self._file.commit(has_ending=True)
        self._write_metadata()
        self._file.close()

    def abandon(self) -> None:
        with suppress(OSError):
            self._file.close()

    def _take_up(self) -> None:
        before = yaml.safe_load((self._folder / METADATA_FILE).read_bytes())[METADATA_ROOT]
        if before.get("custom_data") != self._custom:
            check_new_folder(self._folder)
        self._files = before["files"]
        self._last_ns = before["starting_time"]["nanoseconds_since_epoch"] + before["duration"]["nanoseconds"]
        for entry in before["topics_with_message_count"]:
            topic = entry["topic_metadata"]
            self._topics[topic["name"]], self._counts[topic["name"]] = topic, entry["message_count"]

    def _open_file(self) -> None:
        # metadata.yaml must be able to hold the name, and readers pass over hidden files.
        stem = re.sub(r"^\.|[^\w .+-]", "_", self._folder.resolve().name)
        name = f"{stem}_{len(list(self._folder.glob('*.mcap')))}.mcap"
        self._file = SealedFile(self._folder / name)
        self._mcap = Writer(cast(IO[bytes], self._file))
        self._mcap.start(profile="ros2", library="robolab_ros")
        self._mcap.add_metadata("robolab", self._custom)
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        start = {"nanoseconds_since_epoch": self._last_ns}
        self._files.append(
            {"path": name, "starting_time": start, "duration": {"nanoseconds": 0}, "message_count": 0}
        )
        self.flush()

    def _channel(self, name: str) -> int:
        if name not in self._channels:
            kind, profiles = self._topics[name]["type"], self._topics[name]["offered_qos_profiles"]
            if kind not in self._schemas:
                self._schemas[kind] = self._mcap.register_schema(
                    kind, "ros2msg", self._definitions[kind].encode()
                )
            metadata = {"offered_qos_profiles": _dump(profiles)}
            self._channels[name] = self._mcap.register_channel(name, "cdr", self._schemas[kind], metadata)
        return self._channels[name]

    def _write_metadata(self) -> None:
        start_ns = next((_start_ns(file) for file in self._files if file["message_count"]), 0)
        information = {
            "version": 9,
            "storage_identifier": "mcap",
            "duration": {"nanoseconds": self._last_ns - start_ns},
            "starting_time": {"nanoseconds_since_epoch": start_ns},
            "message_count": self.message_count,
            "topics_with_message_count": [
                {"topic_metadata": topic, "message_count": self._counts[name]}
                for name, topic in self._topics.items()
                if self._counts[name]
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in self._files],
            "files": self._files,
            "custom_data": self._custom,
            "ros_distro": os.environ.get("ROS_DISTRO", ""),
        }
        partial = self._folder / f".{METADATA_FILE}"
        try:
            partial.write_text(_dump({METADATA_ROOT: information}), encoding="utf-8")
            partial.replace(self._folder / METADATA_FILE)
        finally:
            partial.unlink(missing_ok=True)


def _start_ns(file: dict[str, Any]) -> int:
    return int(file["starting_time"]["nanoseconds_since_epoch"])


def _dump(value: object) -> str:
    return str(yaml.dump(value, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False))


def _profile(qos: Qos) -> dict[str, object]:
    return {
        "history": "keep_last",
        "depth": qos.depth,
        "reliability": "reliable" if qos.reliable else "best_effort",
        "durability": "transient_local" if qos.latched else "volatile",
        "deadline": dict(_FOREVER),
        "lifespan": dict(_FOREVER),
        "liveliness": "automatic",
        "liveliness_lease_duration": dict(_FOREVER),
        "avoid_ros_namespace_conventions": False,
    }
