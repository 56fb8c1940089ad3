"""One file of a recording, in MCAP or SQLite. Each gives all that comes before any damage."""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Metadata, Schema
from mcap.stream_reader import get_chunk_data_stream
from rosbags.interfaces import ConnectionExtRosbag2, QosDurability
from rosbags.rosbag2 import Reader

from robolab_ros.bags.format import MCAP_MAGIC, BagTopic, Recorded
from robolab_ros.errors import InputError

_RECORD = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<HIQQ")
_CHUNK_TIMES = struct.Struct("<QQQ")
_BYTES_A_PLACE = 256 * 1024
_MAX_CHUNK_BYTES = 1024**3
# Older bags give a QoS policy by its number.
_LATCHED = re.compile(r"durability: *(1|transient_local)\b")


class StorageFile:
    """`topics`, `custom` and `damage` are known once `messages()` has been read through."""

    def __init__(self, path: Path) -> None:
        self._path, self.damage = path, ""
        self.topics: dict[str, BagTopic] = {}
        self.custom: dict[str, str] = {}

    def messages(self, from_ns: int = 0) -> Iterator[Recorded]:
        raise NotImplementedError


class McapFile(StorageFile):
    """Read record by record, so it needs no index."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._types: dict[int, str] = {}
        self._channels: dict[int, str] = {}
        # Places in the file, each with the latest time of any message before it: an index of our own.
        self._places = [(-1, len(MCAP_MAGIC))]
        self._latest_ns = -1

    def messages(self, from_ns: int = 0) -> Iterator[Recorded]:
        for body in self._message_records(from_ns):
            channel, _, received_ns, sent_ns = _MESSAGE.unpack_from(body)
            self._latest_ns = max(self._latest_ns, received_ns)
            if received_ns >= from_ns and channel in self._channels:
                yield Recorded(
                    self._channels[channel], body[_MESSAGE.size :], received_ns, sent_ns or received_ns
                )

    def _message_records(self, from_ns: int) -> Iterator[bytes]:
        size = self._path.stat().st_size
        with self._path.open("rb") as file:
            if not MCAP_MAGIC.startswith(file.read(len(MCAP_MAGIC))):
                raise InputError(f"{self._path} is not an MCAP file")
            file.seek(self._places[bisect_left(self._places, (from_ns, 0)) - 1][1])
            while len(head := file.read(_RECORD.size)) == _RECORD.size:
                opcode, length = _RECORD.unpack(head)
                start = file.tell()
                if opcode in (Opcode.DATA_END, Opcode.FOOTER):
                    return
                if start + length > size or not opcode:
                    break
                try:
                    if opcode != Opcode.CHUNK:
                        yield from self._read(opcode, file.read(length))
                    elif _CHUNK_TIMES.unpack(times := file.read(_CHUNK_TIMES.size))[1] >= from_ns:
                        yield from self._read_chunk(times + file.read(max(0, length - len(times))))
                except Exception:
                    # The decompressors and mcap's parsers share no base class for their errors.
                    self.damage = f"{self._path.name} is damaged at byte {start}; what could be read is used"
                if file.seek(start + length) > self._places[-1][1] + _BYTES_A_PLACE:
                    self._places.append((self._latest_ns, start + length))
        self.damage = f"{self._path.name} is cut short; all that comes before the cut is used"

    def _read_chunk(self, body: bytes) -> Iterator[bytes]:
        chunk = Chunk.read(ReadDataStream(BytesIO(body)))
        if chunk.uncompressed_size > _MAX_CHUNK_BYTES:
            raise ValueError
        stream, size = get_chunk_data_stream(chunk, validate_crc=True)
        data, at = stream.read(size) if size else b"", 0
        while at < size:
            opcode, length = _RECORD.unpack_from(data, at)
            at += _RECORD.size + length
            yield from self._read(opcode, data[at - length : at])

    def _read(self, opcode: int, body: bytes) -> Iterator[bytes]:
        if opcode == Opcode.MESSAGE:
            if len(body) >= _MESSAGE.size:
                yield body
        elif opcode == Opcode.SCHEMA:
            schema = Schema.read(ReadDataStream(BytesIO(body)))
            self._types[schema.id] = schema.name
        elif opcode == Opcode.CHANNEL:
            channel = Channel.read(ReadDataStream(BytesIO(body)))
            if channel.message_encoding == "cdr":
                latched = bool(_LATCHED.search(channel.metadata.get("offered_qos_profiles", "")))
                self._channels[channel.id] = channel.topic
                self.topics[channel.topic] = BagTopic(
                    channel.topic, self._types.get(channel.schema_id, ""), latched
                )
            elif channel.message_encoding == "ros1":
                self.damage = f"{self._path.name} has ROS 1 messages, which are not read"
        elif opcode == Opcode.METADATA:
            metadata = Metadata.read(ReadDataStream(BytesIO(body)))
            if metadata.name == "robolab":
                self.custom = metadata.metadata


class Db3File(StorageFile):
    """This storage does not keep when a message was sent."""

    def messages(self, from_ns: int = 0) -> Iterator[Recorded]:
        try:
            with TemporaryDirectory(prefix="robolab-bag-") as folder, Reader(self._link(folder)) as reader:
                for connection in reader.connections:
                    profiles = cast(ConnectionExtRosbag2, connection.ext).offered_qos_profiles
                    latched = any(profile.durability == QosDurability.TRANSIENT_LOCAL for profile in profiles)
                    self.topics[connection.topic] = BagTopic(connection.topic, connection.msgtype, latched)
                for connection, time_ns, data in reader.messages(start=from_ns):
                    yield Recorded(connection.topic, bytes(data), time_ns, time_ns)
        except Exception as error:
            # rosbags lets SQLite's errors through, beside its own.
            if not self.topics:
                raise InputError(f"{self._path} is not a readable rosbag2 database: {error}") from None
            self.damage = f"{self._path.name} is damaged; what could be read is used"

    def _link(self, folder: str) -> Path:
        """rosbags gives SQLite the path as a URI, which `#`, `?` or a byte that is not UTF-8 breaks."""
        link = Path(folder, "bag.db3")
        link.symlink_to(self._path.absolute())
        return link
