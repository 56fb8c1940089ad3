"""The recorder when things go wrong, on the smallest demo."""

import resource
from contextlib import suppress

from rosbags.rosbag2 import Reader

from harness.live import Live
from harness.watched_slider import NOTES
from robolab_ros.bags.contents import contents
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError

DEMO = "harness.watched_slider:DEMO"


def test_it_survives_a_kill_and_a_full_disk_and_the_demo_goes_on(tmp_path, robolab):
    def say(text):
        live.publish(NOTES, {"text": text})
        live.until(lambda: text in texts(), f"{text!r} to reach the disk")

    def texts():
        # Until its first flush, a bag holds no message and does not open.
        with suppress(InputError):
            return [note["text"] for _, _, note in contents(Bag(folder), [NOTES])]
        return []

    folder = tmp_path / "bag"
    with Live() as live:
        live.start(DEMO, "--record", folder, "--without", "bridge")
        say("before the kill")
        live.wait_rejoined("recorder", live.kill("recorder"))
        # Nothing obeys this topic, and the dead recorder counts as its subscriber until its lease runs out.
        live.until(lambda: live.publish(NOTES, {"text": "after it"}) or "after it" in texts())
        size = (folder / "bag_1.mcap").stat().st_size
        resource.prlimit(live.pid("recorder"), resource.RLIMIT_FSIZE, (size + 20_000,) * 2)
        assert (
            "recording has stopped"
            in live.health_of("recorder", lambda node: node["level"] == "error")["message"]
        )
        live.let_pass(0.2)
        assert live.stop() == 1 and f"cannot write {folder}: File too large" in live.output
    assert list(dict.fromkeys(texts())) == ["before the kill", "after it"]
    with Reader(folder) as reader:
        assert sum(1 for _ in reader.messages()) == sum(map(len, Bag(folder).times_ns.values()))
    summary = robolab("analyze", folder, "--csv", tmp_path / "topics.csv").stdout
    assert "recorder was restarted: 1×" in summary and "joint slide:" in summary
    assert "joint samples against the URDF: passed" in summary
    assert "/joint_states,sensor_msgs/msg/JointState," in (tmp_path / "topics.csv").read_text()
    again = robolab(DEMO, "--record", folder, "--only", "recorder", env=live.env)
    assert again.returncode == 2 and "never overwrites" in again.stderr
