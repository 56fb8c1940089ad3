"""Two arms on the live graph: whether the clock keeps up, and how soon a target changes a setpoint.

python benchmarks/robots_live.py [ROBOT...] [--seconds 10] [--steps 40]
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.live import Live
from harness.teleop_rig import reachable_pair
from robolab_ros.graph import common, teleop_topics
from robolab_ros.graph.messages import raw_stamp_s
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.graph.ros_types import interface_class, qos_profile
from robolab_ros.robots import arm_models, load_robot


class Bench:
    def __init__(self, graph: Live, robot: str) -> None:
        self.graph, self.models = graph, arm_models(load_robot(robot, 2))
        self.homes = {side: model.tool_pose(np.array(model.arm.home)) for side, model in self.models.items()}
        graph.start("teleop", "--robot", robot, "--arms", "2", "--camera", "none")
        for side, home in self.homes.items():
            graph.publish(teleop_topics.TARGET_POSE[side], pose_message(home))

    def listen(self, topic, raw=False):
        heard = []
        kind, profile = interface_class(topic.type), qos_profile(topic.qos)
        subscription = self.graph.node.create_subscription(
            kind, topic.name, lambda message: heard.append((time.monotonic(), message)), profile, raw=raw
        )
        self.graph.until(lambda: heard)
        return heard, lambda: self.graph.node.destroy_subscription(subscription)

    def send(self, targets) -> None:
        for side, target in targets.items():
            self.graph.publish(teleop_topics.TARGET_POSE[side], pose_message(target))

    def pace(self, seconds: float) -> str:
        """Half of the time both arms follow a stream at 30 Hz, and then they get far targets every 1.5 s."""
        (clock, stop), rng = self.listen(common.JOINT_STATES, raw=True), np.random.default_rng(0)
        nodes = [psutil.Process(self.graph.pid(name)) for name in ("physics_sim", "motor_controller")]
        before_s, start_s = [sum(node.cpu_times()[:2]) for node in nodes], time.monotonic()
        radius_m = 0.08 * self.models["right"].scale
        for frame in range(round(30 * seconds)):
            time.sleep(max(0.0, start_s + frame / 30 - time.monotonic()))
            if frame < 15 * seconds:
                by_m = radius_m * np.array((np.cos(frame / 8) - 1, np.sin(frame / 8), 0))
                self.send({side: home.moved(by_m) for side, home in self.homes.items()})
            elif frame % 45 == 0:
                self.send(reachable_pair(rng, self.models))
        stop()
        wall_s = clock[-1][0] - clock[0][0]
        physics, controller = (
            100 * (sum(node.cpu_times()[:2]) - used) / wall_s
            for node, used in zip(nodes, before_s, strict=True)
        )
        rate = (raw_stamp_s(clock[-1][1]) - raw_stamp_s(clock[0][1])) / wall_s
        return f"{rate:.3f}× real time; physics {physics:.0f}% and the controller {controller:.0f}% of a core"

    def latency(self, steps: int) -> str:
        """From rest each time. In turn: a nudge, a straight move, and a move that needs a route."""
        self.graph.call(teleop_topics.HOME)
        (setpoints, stop), rng = self.listen(common.JOINT_SETPOINTS), np.random.default_rng(1)
        delays_ms, scale = {"nudge": [], "line": [], "route": []}, self.models["right"].scale

        def is_still() -> bool:
            return len({tuple(message.points[-1].positions) for _, message in setpoints[-8:]}) == 1

        self.graph.let_pass(0.3)
        for step in range(steps):
            self.graph.until(is_still)
            # A target that comes sooner after the last would count as part of a stream.
            time.sleep(0.1 + 0.01 * rng.random())
            kind = list(delays_ms)[step // 2 % 3]
            by_m, turn_rad = {"nudge": (0.02, 0.0), "line": (0.08, 0.0), "route": (0.08, 0.9)}[kind]
            away = self.homes["right"].moved((0, by_m * scale, 0), (0, 0, turn_rad))
            message, resting = (
                pose_message(self.homes["right"] if step % 2 else away),
                list(setpoints[-1][1].points[-1].positions),
            )
            seen, sent_s = len(setpoints), time.monotonic()
            self.graph.publish(teleop_topics.TARGET_POSE["right"], message)
            time.sleep(0.25)
            changed = (at_s for at_s, each in setpoints[seen:] if list(each.points[-1].positions) != resting)
            delays_ms[kind].append(1000 * (next(changed, np.inf) - sent_s))
        stop()
        p50, p95 = np.percentile(np.concatenate(list(delays_ms.values())), (50, 95), method="higher")
        medians = ", ".join(f"{kind} {np.median(each):.1f}" for kind, each in delays_ms.items())
        return f"target to setpoint p50 {p50:.1f} ms, p95 {p95:.1f} ms (medians: {medians})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", default=["so101", "panda", "ur5"])
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--steps", type=int, default=42)
    arguments = parser.parse_args()
    for name in arguments.robots:
        with Live() as live:
            bench = Bench(live, name)
            print(f"{name}: {bench.latency(arguments.steps)}", flush=True)
            print(f"{name}: {bench.pace(arguments.seconds)}", flush=True)
