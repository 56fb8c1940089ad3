"""From landmarks to motion: latency and lag on the live graph, and steadiness.

    python benchmarks/teleop_hands.py [--offline] [--photo FILE...]

A photo of a hand becomes a still video with sensor noise, which the real tracker then follows. Latency is
from landmarks to the first changed setpoint. Lag is the delay that best lays a hand's swing over the
gripper's measured motion. Both leave out the camera and the tracker.
"""

import argparse
import itertools
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness import teleop_rig
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.synthetic import TRACKER_NOISE, HandPose

AXES = ("towards the camera", "sideways", "up")
SWINGS = ((0.04, 0.25), (0.08, 0.5), (0.06, 1.0))


def steadiness() -> None:
    for noise in (TRACKER_NOISE, 2 * TRACKER_NOISE):
        runs = [teleop_rig.frames(lambda _: [HandPose()], 8, seed, noise) for seed in range(8)]
        strays_mm = 1000 * np.array([teleop_rig.still_rms_m(shown) for shown in runs])
        overall_mm = np.sqrt(np.mean(strays_mm**2))
        print(
            f"still, {640 * noise:.0f} px of noise: {overall_mm:.2f} mm RMS; worst run {strays_mm.max():.2f}"
        )
    for amplitude_m, frequency_hz in SWINGS:
        lags = [
            f"{name} {1000 * teleop_rig.lag_s(axis, amplitude_m, frequency_hz, 6):.0f}"
            for axis, name in enumerate(AXES)
        ]
        print(f"lag in simulated ms, ±{100 * amplitude_m:.0f} cm at {frequency_hz} Hz: {', '.join(lags)}")


def tracked_photo(path: Path) -> None:
    from robolab_ros.hands.detector import VideoDetector
    from robolab_ros.hands.identity import HandIdentities
    from robolab_ros.hands.model import hand_model
    from robolab_ros.hands.vision import opencv

    cv2, rng = opencv(), np.random.default_rng(0)
    photo = cv2.imread(str(path))
    shrink = 300 / max(photo.shape)
    photo = cv2.resize(photo, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    margins = [
        ((whole - side) // 2, (whole - side + 1) // 2)
        for whole, side in zip((480, 640, 3), photo.shape, strict=True)
    ]
    picture, detector, identities = (
        np.pad(photo, margins, mode="edge"),
        VideoDetector(hand_model()),
        HandIdentities(),
    )
    shown = []
    for count in range(150):
        noisy = np.clip(picture + 4 * rng.standard_normal(picture.shape, np.float32), 0, 255).astype(np.uint8)
        shown.append(identities.assign(count / 30, detector.detect(noisy)))
    detector.close()
    jitter_px = 640 * np.array([frame.hands[0].points[:, :2] for frame in shown]).std(axis=0).mean()
    print(f"{path.name}: {jitter_px:.2f} px of noise, {1000 * teleop_rig.still_rms_m(shown):.2f} mm RMS")


def live() -> None:
    from harness.live import ROBOLAB, Live
    from robolab_ros.graph import common, teleop_topics
    from robolab_ros.graph.hand_messages import hands_to_message
    from robolab_ros.graph.inputs import HANDS
    from robolab_ros.graph.ros_types import interface_class, qos_profile

    with Live() as graph:
        # Started one by one, the nodes keep this process's scheduling priority.
        nodes = {
            name: graph.spawn(*ROBOLAB, "node", "teleop", name)
            for name in ("physics_sim", "motor_controller", "teleop")
        }
        graph.wait_for(teleop_topics.STATUS)
        graph.wait_for(teleop_topics.ARMS)

        def timed(topic):
            arrivals = []
            kind, profile = interface_class(topic.type), qos_profile(topic.qos)
            graph.node.create_subscription(
                kind, topic.name, lambda m: arrivals.append((time.time(), m)), profile
            )
            graph.until(lambda: graph.node.count_publishers(topic.name))
            return arrivals

        def show(shown: list[HandFrame]) -> tuple[float, list[float]]:
            start_s, sent_s = time.time(), []
            for frame in shown:
                time.sleep(max(0.0, start_s + frame.stamp_s - time.time()))
                sent_s.append(time.time())
                graph.publish(HANDS, hands_to_message(replace(frame, stamp_s=start_s + frame.stamp_s)))
            return start_s, sent_s

        setpoints, poses = timed(common.JOINT_SETPOINTS), timed(teleop_topics.POSE["right"])

        # A step of the hand, from rest, until the first setpoint that differs. 29 Hz walks through the ticks.
        def stepping(time_s: float) -> list[HandPose]:
            raised = round(29 * time_s) // 14 % 2 * (time_s > 1.4)
            return [HandPose(wrist_m=(-0.55, 0.0, -0.08 + 0.01 * raised))]

        _, sent_s = show(shown := teleop_rig.frames(stepping, 30, noise=0.0, rate_hz=29))
        moved = [not np.array_equal(a.hands[0].image, b.hands[0].image) for a, b in itertools.pairwise(shown)]
        arrived_s = np.array([time_s for time_s, message in setpoints if message.points])
        rows = np.array([message.points[-1].positions[8:14] for _, message in setpoints if message.points])
        latencies_ms = []
        for step_s in np.array(sent_s[1:])[moved]:
            at = np.searchsorted(arrived_s, step_s)
            # The filter's tail still creeps, but far more slowly than the first tick of a step.
            jerks = np.abs(np.diff(rows[at - 3 : at + 30], 3, axis=0)).max(axis=1)
            assert jerks.max() > 3e-5, "the step did not reach the setpoints"
            latencies_ms.append(1000 * (arrived_s[at + np.argmax(jerks > 3e-5)] - step_s))
        p50, p95 = np.percentile(latencies_ms, (50, 95))
        print(f"landmarks to setpoint, {len(latencies_ms)} steps: p50 {p50:.1f} ms, p95 {p95:.1f} ms")

        processes = {name: psutil.Process(node.pid) for name, node in nodes.items()}
        for process in processes.values():
            process.cpu_percent()
        for axis, name in enumerate(AXES):
            time.sleep(0.6)
            start_s, _ = show(teleop_rig.swinging(axis, *SWINGS[1], seconds=5))
            track = [(at_s - start_s, getattr(m.pose.position, "xyz"[axis])) for at_s, m in poses]
            print(f"live lag, {name}: {1000 * teleop_rig.best_delay_s(track, *SWINGS[1]):.0f} ms")
        print("% of a core:", {node: round(process.cpu_percent()) for node, process in processes.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--offline", action="store_true", help="steadiness and lag in simulated time, without ROS"
    )
    parser.add_argument("--photo", type=Path, nargs="+", default=[])
    arguments = parser.parse_args()
    for photo in arguments.photo:
        tracked_photo(photo)
    if arguments.offline:
        steadiness()
    elif not arguments.photo:
        live()
