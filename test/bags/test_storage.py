"""Bags as other tools read them, and as they are left by a kill or a full disk."""

import random
import resource
import signal

import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from rosbags.interfaces import QosDurability
from rosbags.rosbag2 import Reader

from robolab_ros.bags import storage, writer
from robolab_ros.bags.format import Recorded
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.writer import BagWriter
from robolab_ros.errors import InputError
from robolab_ros.graph.specs import EVENTS, LATCHED, STRING

START_NS = 1_800_000_000 * 10**9


def started(folder, resume=False):
    bag = BagWriter(folder, "arm", resume=resume)
    bag.add_topic("/state", STRING, "string data\n", LATCHED)
    bag.add_topic("/events", STRING, "string data\n", EVENTS)
    return bag


def write_second(bag, second, topic="/events"):
    message = Recorded(
        topic, b"\0\1\0\0" + random.Random(second).randbytes(500), START_NS + second * 10**9, START_NS
    )
    bag.write(message)
    bag.flush()
    return message


def read_by_others(folder):
    """The payloads, as both rosbags and mcap's own reader find them."""
    with Reader(folder) as reader:
        payloads = [data for _, _, data in reader.messages()]
    again = []
    for path in sorted(folder.glob("*.mcap")):
        with path.open("rb") as file:
            again += [message.data for _, _, message in make_reader(file, validate_crcs=True).iter_messages()]
    assert again == payloads
    return payloads


def test_it_is_a_standard_bag_after_every_flush_and_indexed_once_closed(tmp_path):
    bag, written = started(tmp_path / "é 1"), []
    for second in range(3):
        written.append(write_second(bag, second, "/events" if second else "/state"))
        assert read_by_others(tmp_path / "é 1") == [message.data for message in written]
        assert list(Bag(tmp_path / "é 1").messages()) == written
    bag.close()
    with Reader(tmp_path / "é 1") as reader:
        assert (reader.message_count, reader.start_time, reader.duration) == (3, START_NS, 2 * 10**9 + 1)
        state = reader.topics["/state"].connections[0]
        assert state.ext.offered_qos_profiles[0].durability == QosDurability.TRANSIENT_LOCAL
        assert state.msgdef.data == "string data\n"
    with (tmp_path / "é 1" / "é 1_0.mcap").open("rb") as file:
        assert make_reader(file).get_summary().statistics.message_count == 3


def test_a_full_disk_leaves_a_whole_bag(tmp_path):
    bag, written = started(tmp_path / "bag"), []
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        with pytest.raises(OSError):
            for second in range(100):
                written.append(write_second(bag, second).data)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    bag.abandon()
    assert len(written) > 5
    assert read_by_others(tmp_path / "bag") == written


def test_it_never_overwrites_and_a_restart_goes_on_in_a_new_file(tmp_path):
    first = write_second(bag := started(tmp_path), 0)
    bag.abandon()
    for path in (tmp_path, tmp_path / "metadata.yaml"):
        with pytest.raises(InputError, match="never overwrites"):
            started(path)
    second = write_second(bag := started(tmp_path, resume=True), 5)
    bag.close()
    assert read_by_others(tmp_path) == [first.data, second.data]
    with Reader(tmp_path) as reader:
        assert (reader.message_count, reader.duration) == (2, 5 * 10**9 + 1)


def test_a_long_recording_is_split_and_each_part_has_what_is_latched(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SPLIT_S", 0.5)
    bag = started(tmp_path / "bag")
    state = write_second(bag, 0, "/state")
    events = [write_second(bag, second) for second in range(1, 13)]
    bag.close()
    assert list(Bag(tmp_path / "bag").messages({"/events"})) == events
    part = Bag(tmp_path / "bag" / "bag_11.mcap")
    assert [message.data for message in part.messages()] == [state.data, events[11].data]
    assert part.demo == "arm"
    (tmp_path / "bag" / "bag_3.mcap").unlink()
    assert Bag(tmp_path / "bag").warnings == ["bag_3.mcap is missing from the bag"]


@pytest.mark.parametrize(
    "options", [{"use_chunking": False}, {"compression": CompressionType.LZ4, "chunk_size": 99}]
)
def test_any_cut_of_another_tools_file_gives_all_that_came_before(tmp_path, options):
    with (path := tmp_path / "other.mcap").open("wb") as file:
        other = Writer(file, **options)
        other.start("ros2")
        channel = other.register_channel(
            "/a", "cdr", other.register_schema(STRING, "ros2msg", b"string data")
        )
        for number in range(20):
            other.add_message(channel, START_NS + number, bytes([number]) * 100, 0)
        other.finish()
    whole, counts = path.read_bytes(), []
    for size in range(500, len(whole), 97):
        path.write_bytes(whole[:size])
        bag = Bag(path)
        numbers = [message.data[0] for message in bag.messages()]
        assert numbers == list(range(len(numbers)))
        assert len(numbers) == 20 or "cut short" in bag.warnings[0]
        counts.append(len(numbers))
    assert counts == sorted(counts) and counts[-1] == 20
    assert bag.last_before("/a", START_NS + 7).data[0] == 6


def test_damage_costs_only_its_own_chunk_and_is_never_a_crash(tmp_path):
    bag = started(tmp_path / "bag")
    written = [write_second(bag, second) for second in range(5)]
    path, rng = tmp_path / "bag" / "bag_0.mcap", random.Random(0)
    whole = path.read_bytes()
    at = whole.index(written[2].data[100:120])
    path.write_bytes(whole[:at] + bytes(8) + whole[at + 8 :])
    damaged = Bag(path)
    assert list(damaged.messages()) == written[:2] + written[3:]
    assert "is damaged at byte" in damaged.warnings[0]
    for _ in range(200):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.randbytes(2) + whole[at + 2 :])
        try:
            assert set(Bag(path).messages()) <= set(written)
        except InputError as error:
            assert str(path) in str(error)


def test_reading_from_any_time_gives_just_what_follows(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_BYTES_A_PLACE", 1500)
    bag = started(tmp_path)
    written = [write_second(bag, second // 2) for second in range(20)]
    reader = Bag(tmp_path)
    for second in (9, 0, 4, 5, 10):
        assert list(reader.messages(from_ns=START_NS + second * 10**9)) == written[2 * second :]


def test_a_later_format_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FORMAT_VERSION", 2)
    write_second(started(tmp_path), 0)
    with pytest.raises(InputError, match="is in format '2', and this release reads 1"):
        Bag(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone", None, "there is no recording"),
        ("a.mid", b"MThd", "is not a rosbag"),
        ("a.mcap", b"", "holds no ROS 2 messages"),
        ("a.mcap", b"some other text", "not an MCAP file"),
        ("a.db3", b"some other text" * 99, "not a readable rosbag2 database"),
        ("a.mcap.zstd", b"some other text", "cannot be decompressed"),
    ],
    ids=range(6),
)
def test_what_is_no_bag_is_refused_with_the_cause(tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=words):
        Bag(tmp_path / name)
