"""The sandbox's speed on the live graph: python benchmarks/sandbox_live.py MEASURE

`tracking` and `overhead` take --video, or else film a drawn hand. All but `overhead` run the whole demo.
`overhead` is from a picture to its landmarks' message, less the time in MediaPipe. `latency` is from
landmarks to the held object's first motion, and `speech` from the end of speech to the changed scene.
`objects` is the speed of the simulation while 200 tumble from one heap.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile
from rclpy.serialization import deserialize_message
from std_msgs.msg import String

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.drawn_hands import drawn, write_video
from harness.live import Live
from harness.sandbox import LiveRig
from harness.voices import commands, speak
from harness.waiting import wait_until
from robolab_ros.graph import common, inputs
from robolab_ros.graph.demos.sandbox import ANSWERS, STATE
from robolab_ros.graph.hand_messages import hands_to_message
from robolab_ros.graph.messages import to_seconds
from robolab_ros.graph.network import loopback_variables
from robolab_ros.graph.ros_types import interface_class, qos_profile
from robolab_ros.graph.scene import scene_from_bytes
from robolab_ros.graph.specs import Topic
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.hands.tracker import Tracker
from robolab_ros.hands.vision import mediapipe
from robolab_ros.models.sandbox import SHAPES
from robolab_ros.speech.audio import RATE_HZ, file_sound

NO_CAMERA, NO_MICROPHONE = ("--camera", "none"), ("--microphone", "none")


def arrivals(live: Live, topic: Topic) -> list[tuple[float, bytes]]:
    """Undecoded, so that the probe adds little to what it times."""
    log: list[tuple[float, bytes]] = []
    kind, qos = interface_class(topic.type), qos_profile(topic.qos)
    live.node.create_subscription(
        kind, topic.name, lambda data: log.append((time.time(), data)), qos, raw=True
    )
    return log


def spread(values_s: list[float]) -> str:
    p50, p95, most = 1000 * np.percentile(values_s, (50, 95, 100))
    return f"p50 {p50:.1f} ms, p95 {p95:.1f} ms, max {most:.1f} ms over {len(values_s)}"


def film(folder: Path) -> Path:
    sway = (HandPose(wrist_m=(-0.5, 0.1 * np.sin(step * np.pi / 45), -0.08)) for step in range(90))
    return write_video(folder / "hand.avi", map(drawn, sway))


def tracking(live: Live, folder: Path, video: Path | None) -> str:
    video = video or film(folder)
    log = arrivals(live, inputs.HANDS)
    live.start("sandbox", "--camera", video.resolve(), "--loop", *NO_MICROPHONE)
    live.until(lambda: len(log) > 60, "tracking")
    time.sleep(10)
    kind = interface_class(inputs.HANDS.type)
    frames = [(wall_s, deserialize_message(data, kind)) for wall_s, data in log[60:]]
    ages_s = [wall_s - to_seconds(message.header.stamp) for wall_s, message in frames]
    return (
        f"{(len(frames) - 1) / (frames[-1][0] - frames[0][0]):.1f} frames a second, "
        f"{np.mean([message.height for _, message in frames]):.2f} hands a frame; "
        f"MediaPipe {live.wait_for(inputs.HAND_STATUS)['inference_ms']} ms a frame; "
        f"picture to landmarks received: {spread(ages_s)}"
    )


def tracker_overhead_s(video: Path) -> list[float]:
    """For each frame, from its capture to its message, less the time spent inside MediaPipe."""
    landmarker, spent, added_s = mediapipe().tasks.vision.HandLandmarker, threading.local(), []
    detect = landmarker.detect_for_video

    def timed(*arguments: object) -> object:
        began_s = time.time()
        found = detect(*arguments)
        spent.s = time.time() - began_s
        return found

    def emit(frame: HandFrame, *_: object) -> None:
        hands_to_message(frame)
        added_s.append(time.time() - frame.stamp_s - spent.s)

    with mock.patch.object(landmarker, "detect_for_video", timed), closing(Tracker("auto", emit)) as tracker:
        tracker.play_video(video, loop=True)
        wait_until(lambda: len(added_s) >= 270, "the frames")
    return added_s[30:270]


def overhead(_: Live, folder: Path, video: Path | None) -> str:
    return f"picture to landmarks, less MediaPipe: {spread(tracker_overhead_s(video or film(folder)))}"


def latency(live: Live, *_: object) -> str:
    """From landmarks published to the first scene in which the held object has moved."""
    live.start("sandbox", *NO_CAMERA, *NO_MICROPHONE)
    rig = LiveRig(live)
    rig.grab_new()
    rig.mime.on_frame = id
    scenes, sent_s = arrivals(live, common.SCENE), []
    # Each jump of the hand finds the object at rest, so the next scene that differs is its answer.
    for step in range(60):
        rig.mime.move(1 / 30, (0.5 + 0.05 * (1 - step % 2), 0.35))
        (message,) = map(hands_to_message, rig.mime.take())
        sent_s.append(time.time())
        live.publish(inputs.HANDS, message)
        time.sleep(0.15)
        rig.mime.wait(1.0)
        for frame in rig.mime.take():
            live.publish(inputs.HANDS, hands_to_message(frame))
            time.sleep(0.003)
        time.sleep(0.25 + 0.01 * np.random.default_rng(step).random())
    places = [(wall_s, scene_from_bytes(data)[0].position_m) for wall_s, data in scenes]
    delays_s = []
    for start_s in sent_s[1:]:
        before_m = [place_m for wall_s, place_m in places if wall_s < start_s][-1]
        moved_s = (
            wall_s for wall_s, place_m in places if wall_s > start_s and abs(place_m[1] - before_m[1]) > 0.005
        )
        delays_s.append(next(moved_s) - start_s)
    return f"landmarks to measured motion: {spread(delays_s)}"


def speech(live: Live, folder: Path, _: object) -> str:
    said = [text for text, _ in commands(8, seed=1) if "delete" not in text and "remove" not in text] + [
        "clear all"
    ]
    track, ends_s = np.zeros(RATE_HZ, np.float32), []
    for text in said:
        sound = np.concatenate(list(file_sound(speak(text, "john", folder / "said.wav"))))
        sound = sound[: np.flatnonzero(np.abs(sound) > 0.02)[-1]]
        ends_s.append((len(track) + len(sound)) / RATE_HZ)
        track = np.concatenate([track, sound, np.zeros(2 * RATE_HZ, np.float32)])
    soundfile.write(folder / "track.wav", track, RATE_HZ)
    statuses, answers = arrivals(live, inputs.VOICE_STATUS), arrivals(live, ANSWERS)
    live.start("sandbox", *NO_CAMERA, "--microphone", folder / "track.wav", "--speech-model", "tiny")
    live.until(lambda: len(answers) == len(said), "every answer", timeout_s=120)
    start_s = next(wall_s for wall_s, data in statuses if b'"listening"' in data)
    delays_s = [wall_s - start_s - end_s for (wall_s, _), end_s in zip(answers, ends_s, strict=True)]
    return f"end of speech to the measured scene: {spread(delays_s)}"


def objects(live: Live, *_: object) -> str:
    live.start("sandbox", *NO_CAMERA, *NO_MICROPHONE)
    for number in range(200):
        live.publish(inputs.TRANSCRIPT, String(data=f"add {SHAPES[number % 4]}"))
    live.wait_for(STATE, lambda state: state["objects"] == 200)
    scenes, first = arrivals(live, common.SCENE), live.wait_for(common.PHYSICS_STATE)["time_s"]
    clock_s = live.wait_for(common.PHYSICS_STATE, lambda state: state["time_s"] > first)["time_s"]
    wall_s, before = time.monotonic(), len(scenes)
    end_s = live.wait_for(common.PHYSICS_STATE, lambda state: state["time_s"] > clock_s + 10)["time_s"]
    wall_s = time.monotonic() - wall_s
    return (
        f"200 objects tumbling from one heap: {(end_s - clock_s) / wall_s:.2f}× real time, "
        f"{(len(scenes) - before) / wall_s:.0f} scenes a second"
    )


def main() -> None:
    measures = {measure.__name__: measure for measure in (tracking, overhead, latency, speech, objects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--video", type=Path)
    arguments = parser.parse_args()
    os.environ.update(loopback_variables())
    with redirect_stdout(StringIO()), tempfile.TemporaryDirectory() as folder, Live() as live:
        result = measures[arguments.measure](live, Path(folder), arguments.video)
    print(result)


if __name__ == "__main__":
    main()
