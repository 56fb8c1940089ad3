"""Free speech on its way to a brain, which alone can tell whether it is a command."""

from rosbags.highlevel import AnyReader
from std_msgs.msg import String

from harness.voices import speak
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph.inputs import SPEECH
from robolab_ros.speech.model import speech_model


def test_a_bag_gets_the_command_and_not_the_chatter(live):
    speech_model()
    said = speak("my sister lives in London", "en-us", live.folder / "said.wav")
    live.watch(arm.RESULT)
    mine = live.watch(arm.RESULT.private)
    live.start("arm", "--microphone", said, "--record", "bag", "--without", "bridge")
    assert "London" in live.until(mine.copy, "the answer to the sound file")[0]["text"]
    live.publish(SPEECH, String(data="Turn left 5 degrees."))
    assert live.wait_for(arm.RESULT, lambda result: result["ok"], since=0)["text"] == "Turn left 5 degrees."
    assert live.stop() == 0 and "London" not in live.output
    with AnyReader([live.folder / "bag"]) as bag:
        kept = b"".join(data for _, _, data in bag.messages())
    assert b"Turn left" in kept and b"London" not in kept
