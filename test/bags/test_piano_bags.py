"""One live piano recording, with a pause, a tempo change and a loop, analysed and replayed."""

import csv
import json
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import soundfile
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from harness.live import ROBOLAB, Live
from harness.piano import FAULTS, Piano
from harness.viewer import Viewer
from robolab_ros.bags.analysis import analyze
from robolab_ros.bags.contents import contents, stamp_s
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.replaying import REPLAY_STATUS

STORED = Path(__file__).parents[1] / "contract/releases/0.1.0/piano"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("piano")
    options = [
        "--record",
        folder / "bag",
        "--report",
        folder / "live.json",
        "--mute",
        "--without",
        "bridge,piano_audio",
    ]
    with Live() as live:
        piano = Piano(live)
        live.start("piano", *options, "--tempo", 2, "--loop")
        live.until(lambda: piano.strikes(0))
        assert live.call(piano_topics.PAUSE).success
        live.wait_for(common.PHYSICS_STATE, lambda state: state["paused"])
        assert live.call(piano_topics.PLAY).success
        live.wait_for(
            piano_topics.REPORT, lambda report: report["takes"] > 1 and report["take"]["notes"]["played"]
        )
        piano.set(tempo=1.5)
        piano.state(lambda state: state["take"] and state["take"]["tempo"] == 1.5)
        piano.set(loop=False)
        piano.verdict(piano.state(lambda state: state["state"] == "finished")["take"])
        assert live.stop() == 0
        heard = [(event.time_s, list(event.data)) for event in piano.events()]
    (folder / "heard.json").write_text(json.dumps(heard))
    return folder


@pytest.fixture(scope="module")
def stored():
    """The analysis of a short recording, which is quicker to copy and damage than the live one."""
    report = analyze(Bag(STORED))
    assert report["notes"]["played"] == 13
    return report


def recorded_events(path):
    messages = contents(Bag(path), [piano_topics.MIDI])
    return [(stamp_s(joy.header.stamp), joy.buttons.tolist()) for _, _, joy in messages]


def copied(source, target, *, storage=StoragePlugin.MCAP, mode=CompressionMode.NONE, rename=str, keep=None):
    """The bag as another recorder would have written it."""
    writer = Writer(target, version=8, storage_plugin=storage)
    writer.set_compression(mode, CompressionFormat.ZSTD)
    store = get_typestore(Stores.ROS2_JAZZY)
    with Reader(source) as reader, writer:
        made = {
            old.id: writer.add_connection(
                rename(old.topic),
                old.msgtype,
                typestore=store,
                offered_qos_profiles=old.ext.offered_qos_profiles,
            )
            for old in reader.connections
            if old.topic != "/tf"
        }
        for old, time_ns, data in reader.messages():
            if old.id in made and (keep is None or keep(old.topic, time_ns)):
                writer.write(made[old.id], time_ns, data)
    return target


def test_the_bag_is_standard_and_starts_before_the_first_event(folder):
    with AnyReader([folder / "bag"]) as reader:
        firsts = {each.topic: next(reader.messages([each]))[2] for each in reader.connections}
        decoded = {
            name: reader.deserialize(firsts[name], info.msgtype) for name, info in reader.topics.items()
        }
    assert stamp_s(decoded["/clock"].clock) == 0
    assert {"key_60", "right_index_tip"} < {each.child_frame_id for each in decoded["/tf"].transforms}
    heard = json.loads((folder / "heard.json").read_text())
    assert [list(event) for event in recorded_events(folder / "bag")][-len(heard) :] == heard


def test_analyze_gives_the_live_report_and_more(folder, robolab, tmp_path):
    outputs = ["--report", tmp_path / "r.json", "--csv", tmp_path / "r.csv", "--plot", tmp_path / "r.png"]
    done = robolab("analyze", folder / "bag", *outputs)
    assert done.returncode == 0 and "Audit: passed" in done.stdout and "/joint_states" in done.stdout
    report = json.loads((tmp_path / "r.json").read_text())
    live = json.loads((folder / "live.json").read_text())
    # The mean of one reading a second, whose ends two listeners can see differently.
    del live["real_time_factor"]
    assert {key: report[key] for key in live} == live
    assert report["takes"] >= 3 and report["notes"]["played"] > 13 and report["notes"]["missed"] == 0
    assert report["audit"]["notes"]["checked"] >= report["notes"]["played"]
    midi = next(row for row in report["topics"] if row["name"] == "/piano/midi")
    assert midi["messages"] == len(recorded_events(folder / "bag")) and midi["gaps"] is None
    assert 0 < midi["latency_ms"]["p50"] <= midi["latency_ms"]["max"]
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == len(report["per_note"])
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("storage", "mode"),
    [
        (StoragePlugin.SQLITE3, CompressionMode.MESSAGE),
        (StoragePlugin.SQLITE3, CompressionMode.FILE),
        (StoragePlugin.MCAP, CompressionMode.FILE),
    ],
)
def test_other_recorders_bags_split_and_in_a_namespace_give_the_same(stored, tmp_path, storage, mode):
    middle_ns = (whole := Bag(STORED)).start_ns + (whole.end_ns - whole.start_ns) // 2
    (split := tmp_path / "split").mkdir()
    for number in (0, 1):
        part = copied(
            STORED,
            tmp_path / f"run_{9 + number}",
            storage=storage,
            mode=mode,
            rename=lambda name: name if name in ("/clock", "/diagnostics") else f"/lab{name}",
            keep=lambda _, time_ns, later=number: (time_ns > middle_ns) == later,
        )
        (file,) = part.glob("run_*")
        file.rename(split / file.name)
    with closing(Bag(split)) as bag:
        report = analyze(bag)
    same = stored.keys() - {"bag", "topics"}
    assert {key: report[key] for key in same} == {key: stored[key] for key in same}
    assert report["audit"]["ok"] and report["bag"]["namespace"] == "/lab"


def test_a_missing_topic_is_named(stored, tmp_path):
    for name in ("/piano/midi", "/piano/plan"):
        bag = Bag(copied(STORED, tmp_path / name[7:], keep=lambda topic, _, name=name: topic != name))
        with pytest.raises(InputError, match=f"no messages on {name}, which the piano report needs"):
            analyze(bag)
    kept = ("/piano/midi", "/piano/plan", "/piano/transport", "/clock")
    report = analyze(Bag(copied(STORED, tmp_path / "few", keep=lambda topic, _: topic in kept)))
    assert report["notes"] == stored["notes"]
    assert report["audit"] is None and "/joint_states" in report["bag"]["warnings"][0]


def test_lost_messages_show_as_a_gap_and_as_notes_that_the_audit_could_not_check(tmp_path):
    strike_ns = Bag(STORED).times_ns["/piano/midi"][10]

    def keep(topic, time_ns):
        return topic != "/joint_states" or abs(time_ns - strike_ns) > 1e9

    report = analyze(Bag(copied(STORED, tmp_path / "holed", keep=keep)))
    joints = next(row for row in report["topics"] if row["name"] == "/joint_states")
    assert joints["longest_interval_ms"] >= 2000 and report["audit"]["notes"]["unchecked"] > 0


def test_notes_in_a_recorders_gap_are_unchecked_with_a_warning(stored, tmp_path):
    bag = Bag(STORED)
    # From just after a strike, so that its release is lost too.
    strikes = [place for place, (_, data) in enumerate(recorded_events(STORED)) if data[0] == 0x90]
    from_ns, until_ns = (bag.times_ns["/piano/midi"][strikes[place]] + 1000 for place in (-7, -4))

    def keep(topic, time_ns):
        return bag.topics[topic].latched or not from_ns < time_ns < until_ns

    report = analyze(Bag(copied(STORED, tmp_path / "gap", keep=keep)))
    assert report["unchecked_notes"] == stored["notes"]["played"] - report["notes"]["played"] > 0
    assert not any(report["notes"][fault] for fault in FAULTS) and report["audit"]["ok"]
    assert "has a gap" in report["bag"]["warnings"][0]


def test_replay_repeats_every_event_with_sound_and_obeys_pause_rate_and_seek(folder, tmp_path):
    recorded = recorded_events(folder / "bag")
    with Live() as live, ExitStack() as stack:
        piano = Piano(live)
        options = ["--paused", "--mute", "--wav", tmp_path / "a.wav"]
        live.start("replay", folder / "bag", *options, wait=False)
        live.until(lambda: "The page is at" in live.output and live.node.count_publishers("/piano/midi"))
        viewer = stack.enter_context(Viewer(live.port))
        assert viewer.info["metadata"]["mode"] == "replay" and not viewer.services
        assert live.wait_for(REPLAY_STATUS)["position_s"] == 0
        live.until(lambda: viewer.set("/replay.rate", 8) == 8)
        viewer.set("/replay.paused", False)
        duration_s = live.wait_for(REPLAY_STATUS, lambda status: status["finished"])["duration_s"]
        live.until(lambda: len(piano.events()) >= len(recorded))
        assert [(event.time_s, list(event.data)) for event in piano.events()[: len(recorded)]] == recorded

        bag, since = Bag(folder / "bag"), piano.mark()
        at_s = (bag.times_ns["/piano/midi"][10] - bag.start_ns) / 1e9
        viewer.set("/replay.paused", True)
        viewer.set("/replay.position_s", at_s)
        live.wait_for(
            common.CLOCK, lambda now: recorded[10][0] - 1 < stamp_s(now.clock) < recorded[10][0] + 1
        )
        assert live.until(viewer.subscribe("/piano/transport").copy)[-1]["take"]["tempo"] == 2
        assert live.until(viewer.subscribe("/tf").copy)
        assert (0xB0, 123, 0) in [event.data for event in piano.events(since)] and not piano.strikes(since)
        viewer.errors()
        viewer.set("/replay.position_s", duration_s + 1)
        assert "past the end" in viewer.errors()[0]
        assert live.stop() == 0
    assert abs(soundfile.read(tmp_path / "a.wav")[0]).max() > 0.01


def test_the_trajectories_alone_make_a_live_piano_play_the_same_notes():
    def played(strikes):
        ordered = sorted((data[1], time_s) for time_s, data in strikes if data[0] == 0x90)
        return [pitch for pitch, _ in ordered], [time_s - ordered[0][1] for _, time_s in ordered]

    pitches, times_s = played(recorded_events(STORED))
    with Live() as live:
        piano = Piano(live)
        live.start("piano", "--mute", "--without", "bridge,piano_audio,piano_planner")
        assert live.spawn(*ROBOLAB, "replay", STORED, "--inputs").wait(180) == 0
        live.until(lambda: len(piano.strikes(0)) >= len(pitches))
        again = played((event.time_s, event.data) for event in piano.strikes(0))
    assert len(pitches) == 13 and again == (pitches, pytest.approx(times_s, abs=0.002))
