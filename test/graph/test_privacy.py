"""The rules of what bags and visitors get. test_sandbox_devices.py follows them through a live graph."""

import json
from pathlib import Path

import pytest
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from robolab_ros.brain.documents import ArmCommand, ArmPlan, ArmResult, ArmStatus, TokenUsage
from robolab_ros.graph import inputs, load_demo
from robolab_ros.graph.demos.sandbox import ANSWERS
from robolab_ros.graph.privacy import Overheard, Screen, may_name_path, without_paths
from robolab_ros.graph.replaying import replay_of
from robolab_ros.graph.specs import Topic

SECRET = "my results came back"


def text(words):
    return serialize_message(String(data=words))


@pytest.mark.parametrize("demo", [load_demo("sandbox"), replay_of(load_demo("sandbox"))])
@pytest.mark.parametrize(("words", "passes"), [("make a red cube", True), (SECRET, False)])
def test_of_the_sandboxs_words_only_commands_pass(demo, words, passes):
    screen = Screen(demo, "0", "/lab")
    assert screen.passes("/lab/voice/transcript", inputs.TRANSCRIPT, text(words)) == passes
    assert screen.passes("/lab/sandbox/answers", ANSWERS, text(json.dumps({"text": words}))) == passes


def test_free_speech_never_passes():
    assert not Screen(load_demo("arm"), "0").passes("/voice/transcript", inputs.TRANSCRIPT, text("wave"))


@pytest.mark.parametrize("camera", ["topic:cam/raw", "topic:/lab/cam/raw", "topic:cam/raw/compressed"])
def test_a_cameras_own_topics_pass_only_while_the_picture_is_shared(camera):
    screen, topic = Screen(load_demo("teleop"), camera, "/lab"), Topic("", "sensor_msgs/msg/Image", "")
    names = "/lab/cam/raw", "/lab/cam/raw/compressed", "/lab/cam/raw_too"
    assert [screen.passes(name, topic, b"") for name in names] == [False, False, True]
    status = inputs.HandTrackerStatus(
        state="tracking", message="", hands=0, frames_per_s=0, inference_ms=0, shared=True
    )
    screen.note_status(text(inputs.HAND_STATUS.document.encode(status)))
    assert all(screen.passes(name, topic, b"") for name in names)


def result(words, ok=False, requests=0):
    usage = TokenUsage(requests=requests)
    return ArmResult(text=words[:500], ok=ok, message=f"of {words}", planner="", moved=False, usage=usage)


@pytest.mark.parametrize("words", [SECRET, SECRET * 99])
@pytest.mark.parametrize("ending", [{}, {"ok": True, "requests": 1}])
def test_the_brain_repeats_no_speech_that_it_did_not_act_on(words, ending):
    heard, last, typed = Overheard(), result(words, **ending), result("typed")
    heard.add(words)
    heard.note(last)
    status = ArmStatus(
        state="planning",
        progress=0,
        planner="",
        usage=TokenUsage(),
        text=last.text,
        queued=[last.text],
        pending=[ArmCommand(text=last.text)],
        last=last,
        history=[typed, last],
    )
    assert SECRET not in heard.public(status).model_dump_json() + heard.public(last).model_dump_json()
    assert heard.public(status).history[0] == typed


@pytest.mark.parametrize("proof", [ArmPlan.model_construct(text="wave"), result("wave", ok=True)])
def test_a_spoken_command_is_public_once_it_is_understood(proof):
    heard = Overheard()
    heard.add("wave")
    heard.note(proof)
    assert heard.public(result("wave")) == result("wave")


def test_the_folders_of_a_path_are_left_out(tmp_path):
    (folder := tmp_path / "Jo Smith's" / "läb (2)").mkdir(parents=True)
    said = (
        f"cannot read {folder}/a.mid, nor 'file://{folder}/no/b.mid'; see {folder}. PATH={folder}:{tmp_path}"
    )
    assert may_name_path(said.encode()) and may_name_path(__file__.encode())
    assert without_paths({"a": [said, 1], "file": __file__}) == {
        "a": ["cannot read …/a.mid, nor '…/no/b.mid'; see …. PATH=…:…", 1],
        "file": f"…/{Path(__file__).name}",
    }


@pytest.mark.parametrize("said", ["/arms/home/x", "1 m/s / 2", "http://a/tmp/", "package://b/usr/c.stl", "/"])
def test_what_is_no_path_stays(said):
    assert without_paths(said) == said
