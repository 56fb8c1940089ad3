"""LeRobot's own commands on the live graph: python benchmarks/lerobot_plugin.py LEROBOT FOLDER [PART...]

LEROBOT is an environment as in docs/so101.md, and servo_bus.py says what this one needs. The parts:

replay   `lerobot-replay` of three episodes that `collect` wrote, judged by the live referee. The last runs
         with the lab's clock at half speed.
record   `lerobot-record` of two episodes with two cameras, from LeRobot's SO101Leader on an emulated bus. A
         frame is new if both pictures differ from those before. Then one with a typed command as the leader.
lead     `lerobot-teleoperate` of LeRobot's SO101Follower on an emulated bus, from the recorded hands and then
         from a typed command, through a reset, a killed node, a lost link, a stalled loop and a killed lab.
         Every target that reaches the bus goes in FOLDER/targets.csv.
rollout  `lerobot-rollout` of a policy that `lerobot-train` made in two steps from the recording.
"""

import argparse
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path

import numpy as np
import psutil
import pyarrow.parquet as pq
from servo_bus import NAMES, PATIENT_DRIVER, ServoBus

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.live import ROBOLAB, Live
from robolab_ros.client import Arms
from robolab_ros.graph import common
from robolab_ros.graph import learning_topics as learning
from robolab_ros.graph.teleop_topics import HOME, LEROBOT_DESCRIPTION

SPEED_DEG_S, LONGEST_STEP_S, TICK_DEG = 90, 0.05, 0.09
AT_REST = (5, -95, 92, 70, -20, 2)
SETTINGS = Path(__file__).resolve().parents[1] / "examples/act_from_state.yaml"
NO_HANDS = ("--camera", "none", "--without", "hand_tracker,teleop")
COMMAND = "put the red block in the tray"
TELEOPERATE = f"{PATIENT_DRIVER}from lerobot.scripts.lerobot_teleoperate import main; main()"
WATCHED_RECORD = f"""{PATIENT_DRIVER}
import os, time, zlib, psutil
from lerobot.datasets import LeRobotDataset
from lerobot.scripts.lerobot_record import main
log, add_frame = open("frames.txt", "w", buffering=1), LeRobotDataset.add_frame
nodes = psutil.Process(int(os.environ["LAB_PID"])).children(recursive=True)
def watched(self, frame):
    sums = [zlib.crc32(value) for key, value in frame.items() if "images" in key]
    lab_s = sum(sum(node.cpu_times()[:2]) for node in nodes)
    print(self.num_episodes, time.monotonic(), time.process_time(), lab_s, *sums, file=log)
    add_frame(self, frame)
LeRobotDataset.add_frame = watched
main()
"""


def say(text: str) -> None:
    print(text, file=sys.__stdout__, flush=True)


@contextmanager
def lerobot(program: str, *words: object) -> Iterator[subprocess.Popen[bytes]]:
    """It must end well. Its output goes to lerobot.log."""
    own = {"PYTHONPATH": "", "HF_HUB_OFFLINE": "1", "HF_LEROBOT_HOME": str(Path.cwd() / "home")}
    with Path("lerobot.log").open("a") as log:
        process = subprocess.Popen(
            [str(given.lerobot / "bin" / program), *map(str, words)],
            env=os.environ | own,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        yield process
        assert process.wait() == 0, f"{program} failed: see {Path('lerobot.log').resolve()}"
    finally:
        process.kill()


def run(program: str, *words: object) -> None:
    with lerobot(program, *words):
        pass


def lab(role: str, live: Live) -> tuple[str, str]:
    return f"--{role}.type=robolab", f"--{role}.url=ws://localhost:{live.port}"


def new_dataset(name: str, episodes: int, seconds: float) -> list[str]:
    shutil.rmtree(name, ignore_errors=True)
    settings = {"repo_id": f"local/{name}", "root": name, "single_task": "Practise.", "push_to_hub": False}
    settings |= {"num_episodes": episodes, "episode_time_s": seconds, "reset_time_s": 2}
    return ["--play_sounds=false", *(f"--dataset.{key}={value}" for key, value in settings.items())]


def replay() -> None:
    options = ("--task", "PickPlace", "--robot", "so101", "--episodes", "3", "--cameras", "none")
    subprocess.run([*ROBOLAB, "collect", *options, "--out", "demos", "--resume"], check=True)
    with Live() as live:
        live.start("teleop", "--robot", "so101", *NO_HANDS)
        frames = live.watch(learning.EPISODE_FRAMES)
        for episode, time_scale in enumerate((1.0, 1.0, 0.5)):
            live.set_parameter("physics_sim", common.TIME_SCALE, time_scale)
            data = ("--dataset.repo_id=local/demos", "--dataset.root=demos", f"--dataset.episode={episode}")
            run("lerobot-replay", *lab("robot", live), *data, "--play_sounds=false")
            live.let_pass(1.0)
            say(f"replay of episode {episode} at time_scale {time_scale}: {frames[-1]['grade']}")
            assert frames[-1]["grade"]["success"]


def record() -> None:
    def hand(reading: int) -> list[float]:
        turn = reading / 30
        return [30 * math.sin(turn), -20 + 15 * math.cos(turn), 10, 60, 0, 50 + 30 * math.sin(2 * turn)]

    with Live() as live, closing(ServoBus(hand(0), hand)) as bus:
        live.start("teleop", "--robot", "so101", "--cameras", "scene,wrist", *NO_HANDS)
        os.environ["LAB_PID"] = str(live.process.pid)
        leader = bus.options("teleop", "so101_leader", Path.cwd())
        robot = (*lab("robot", live), "--robot.seed=1")
        run("python", "-c", WATCHED_RECORD, *robot, *leader, *new_dataset("practice", 2, given.seconds))
        assert live.get_parameter("physics_sim", "seed") == 2
        log, table = np.loadtxt("frames.txt"), pq.read_table("practice/data")
        for episode in (0, 1):
            rows, chosen = log[log[:, 0] == episode], np.array(table["episode_index"]) == episode
            new = (np.diff(rows[:, 4:], axis=0) != 0).all(axis=1).sum()
            action, state = (
                np.array(table[key].to_pylist())[chosen][30:, :5] for key in ("action", "observation.state")
            )
            off, lag = min((np.abs(state[lag:] - action[:-lag]).max(), lag) for lag in range(1, 6))
            steps, (wall_s, *cpu_s) = len(rows) - 1, np.ptp(rows[:, 1:4], axis=0)
            say(f"record, episode {episode}: {steps / wall_s:.1f} frames a second, {new} of {steps} new")
            say(f"  the state is within {off:.2f}° of the action {lag} frames before")
            say(f"  ms of CPU a frame, in LeRobot and in the lab: {np.round(1000 * np.array(cpu_s) / steps)}")
        info = json.loads(Path("practice/meta/info.json").read_text())
        say(f"  {info['robot_type']}, {info['fps']} fps: {', '.join(info['features'])}")
        Path("frames.txt").unlink()
        both = (*lab("robot", live), *lab("teleop", live), *new_dataset("typed", 1, 1.5 * given.seconds))
        with lerobot("python", "-c", WATCHED_RECORD, *both), Arms(live.domain) as arms:
            live.until(lambda: Path("frames.txt").exists() and Path("frames.txt").stat().st_size)
            state = arms.do(COMMAND).result(90).state
        actions = np.array(pq.read_table("typed/data")["action"].to_pylist())
        say(f"record, led by the lab: the command {state}; actions span {np.ptp(actions, axis=0).round()}")


def lead() -> None:
    marks: list[tuple[str, int]] = []

    def mark(event: str) -> None:
        marks.append((event, len(bus.log)))

    def until_still(seconds: float = 1.0) -> None:
        since = len(bus.log)

        def is_still() -> bool:
            recent = [target for at_s, target, _ in bus.log[since:][-200:] if at_s > bus.log[-1][0] - seconds]
            return len(bus.log) - since > len(recent) > 1 and not np.ptp(recent, axis=0).any()

        live.until(is_still, "the targets to rest")

    def apart_deg() -> float:
        return np.abs(np.degrees(live.joints().positions[:5]) - bus.position[:5]).max()

    def until_joined() -> None:
        live.until(lambda: apart_deg() < 1, "the arm to join the lab's")
        until_still()

    def turn_away() -> None:
        with Arms(live.domain) as arms:
            arms.right.move_joints(np.add(arms.right.description.home, (0.9, 0, 0, 0, 0)), 1.0)
        until_still()

    def until_moving() -> None:
        live.until(lambda: np.abs(bus.log[-1][1] - bus.log[-6][1]).max() > 2, "the arm to move")

    with Live() as live, closing(ServoBus(AT_REST)) as bus:
        options = (*bus.options("robot", "so101_follower", Path.cwd()), *lab("teleop", live))
        live.start("teleop", "--robot", "so101", "--camera", "demo", "--loop", "--page-wait", "0")
        motors = live.wait_for(LEROBOT_DESCRIPTION)["degrees"]["motors"]
        with lerobot("python", "-c", TELEOPERATE, *options) as process:
            mark("start-up")
            live.until(lambda: bus.log and bus.log[-1][0] - bus.log[0][0] > 5)
            mark("the recorded hands")
            live.until(lambda: bus.log[-1][0] - bus.log[0][0] > 5 + 2 * given.seconds)
            until_moving()
            mark("the lab is killed in mid-move")
            for each in (psutil.Process(live.process.pid), *live.children()):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            live.process, killed_s = None, time.monotonic()
            until_still(2.0)
            moved_s = max(b[0] for a, b in zip(bus.log, bus.log[1:], strict=False) if (a[1] != b[1]).any())
            mark("a new lab starts")
            live.start("teleop", "--robot", "so101", "--task", "PickPlace", *NO_HANDS)
            until_still()
            mark("a typed command")
            with Arms(live.domain) as arms:
                state = arms.do(COMMAND).result(90).state
            until_still()
            off = apart_deg()
            turn_away()
            mark("a reset")
            live.call(learning.REDO)
            until_still()
            turn_away()
            mark("physics is killed in mid-move")
            live.call(HOME)
            until_moving()
            live.wait_rejoined("physics_sim", live.kill("physics_sim"))
            until_still()
            for event, pid, pan_rad in (
                ("LeRobot stalls while the lab moves", process.pid, -0.7),
                ("the link freezes while the lab moves", live.pid("bridge"), 0.7),
            ):
                mark(event)
                with Arms(live.domain) as arms:
                    os.kill(pid, signal.SIGSTOP)
                    arms.right.move_joints(np.add(arms.right.description.home, (pan_rad, 0, 0, 0, 0)), 1.0)
                    os.kill(pid, signal.SIGCONT)
                until_joined()
            mark("the bridge is killed in mid-move")
            live.call(HOME)
            until_moving()
            live.wait_rejoined("bridge", live.kill("bridge"))
            until_joined()
            process.send_signal(signal.SIGINT)
    times_s, targets, places = (np.array(column) for column in zip(*bus.log, strict=True))
    header = ",".join(["time_s", *NAMES])
    np.savetxt("targets.csv", np.c_[times_s - times_s[0], targets], "%.3f", ",", header=header, comments="")
    steps = np.abs(np.diff(targets, axis=0, prepend=[AT_REST])).max(axis=1)
    second = np.abs(targets - targets[np.searchsorted(times_s, times_s - 1)]).max(axis=1)
    ends = [start for _, start in marks[1:]] + [len(steps)]
    for (event, start), end in zip(marks, ends, strict=True):
        span, longest = np.ptp(targets[start:end], axis=0).max(), steps[start:end].max()
        pace = f"at most {longest:.2f}° a step and {second[start:end].max():.0f}° in a second"
        say(f"lead, {event}: {end - start} targets over {span:.0f}°, {pace}")
    lower, upper = np.array([(motor["lower"], motor["upper"]) for motor in motors]).T
    past = np.count_nonzero((targets < lower - TICK_DEG) | (targets > upper + TICK_DEG))
    say(f"  {len(steps)} targets at {len(steps) / np.ptp(times_s):.0f} a second, {past} past a limit")
    say(f"  the first was {steps[0]:.2f}° from the arm, and none over {np.abs(targets - places).max():.1f}°")
    say(f"  the last change came {max(moved_s - killed_s, 0):.2f} s after the kill")
    say(f"  the command {state}, and the arm ended {off:.2f}° from the lab's")
    assert not past and steps.max() <= SPEED_DEG_S * LONGEST_STEP_S + TICK_DEG and steps[0] < 2 * TICK_DEG
    assert second.max() <= SPEED_DEG_S * (1 + 2 * LONGEST_STEP_S)


def rollout() -> None:
    if not Path("policy").exists():
        small = ("--steps=2", "--batch_size=2", "--output_dir=policy")
        run("lerobot-train", f"--config_path={SETTINGS}", "--dataset.root=practice", *small)
    with Live() as live:
        live.start("teleop", "--robot", "so101", "--cameras", "scene,wrist", *NO_HANDS)
        policy = ("--policy.path=policy/checkpoints/last/pretrained_model", "--strategy.type=episodic")
        robot = (*lab("robot", live), "--robot.task=Lift", "--robot.seed=5")
        run("lerobot-rollout", *robot, *policy, *new_dataset("rollout_lift", 2, 3))
        started = [
            each["seed"] for each in live.watch(learning.EPISODE_EVENTS) if each["verdict"] == "running"
        ]
    states = np.array(pq.read_table("rollout_lift/data")["observation.state"].to_pylist())
    say(f"rollout: {len(states)} frames in the layouts {started}, over {np.ptp(states, axis=0).max():.0f}°")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (replay, record, lead, rollout)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("lerobot", type=lambda text: Path(text).absolute())
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seconds", type=float, default=10, help="of each recorded episode")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(given.folder)
    for part in given.parts:
        # The demos' own output.
        with redirect_stdout(StringIO()):
            parts[part]()
        say(f"  the load was {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
