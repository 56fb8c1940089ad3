"""An object with a joint, on a live graph and in its bag."""

from pathlib import Path

import pytest
from rosbags.highlevel import AnyReader
from visualization_msgs.msg import Marker

from robolab_ros.client import Arms

KITCHEN = Path(__file__).parents[2] / "examples" / "kitchen.yaml"


def test_a_drawer_that_is_opened_moves_in_the_scene_and_in_tf(live):
    live.start("teleop", "--robot", "ur5", "--world", KITCHEN, "--engine", "mujoco", "--record", "bag")
    with Arms(live.domain) as arms:
        outcome = arms.run_skills([{"skill": "open", "object": "chest"}]).result()
    assert outcome.ok, outcome.message
    assert live.stop() == 0
    framed, marked, openings = [], [], []
    with AnyReader([live.folder / "bag"]) as bag:
        for link, _, data in bag.messages(
            [each for each in bag.connections if each.topic in ("/tf", "/scene")]
        ):
            message = bag.deserialize(data, link.msgtype)
            frames, markers = getattr(message, "transforms", ()), getattr(message, "markers", ())
            openings += [each.action for each in markers[:1]]
            framed += [each.transform.translation for each in frames if each.child_frame_id == "chest_drawer"]
            marked += [each.pose.position for each in markers if "chest_drawer" in (each.ns, each.text)]
    assert openings[-1] == Marker.DELETE, "a viewer would load the meshes again and again"
    for first, *_, last in (framed, marked):
        assert abs(complex(last.x - first.x, last.y - first.y)) == pytest.approx(0.121, abs=0.003)
