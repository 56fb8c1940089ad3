"""Times each feature through each interface: python benchmarks/interfaces.py [INTERFACE...] [--size SIZE]

The interfaces are cli, python, ros, bags, mcp, page and browser. Each feature gets a small and a large input,
made from --seed: a score of 30 or 3,000 notes, a table of 4 or 60 blocks, and one or ten of all else:
commands, episodes, spoken sentences, and seconds of video.
A row has real time, and the processor time of this process and all that it started. On an idle machine the
two show whether a feature waits or works.

Run `make setup` first, or a row will hold the first compilation.
Every `cli` row is a cold start. So is a `start` row, and the first `python` row of each feature, with its
imports. `page` does what the page does, through the bridge, and `browser` runs the page's own
benchmarks. A failure is printed in its row, and the exit status is then 1. A refusal is timed as an answer.
"""

import argparse
import asyncio
import base64
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import mido
import psutil
import yaml

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness import drawn_hands, voices
from harness.demos import assert_works, flags, no_devices
from harness.live import ROBOLAB, Live
from harness.viewer import Viewer
from robolab_ros.graph import common, learning_topics, piano_topics
from robolab_ros.graph.messages import to_seconds
from robolab_ros.hands.synthetic import HandPose
from robolab_ros.physics.midi_event import NOTE_ON

REPOSITORY = Path(__file__).resolve().parents[1]
FAILURES: list[str] = []


@dataclass(frozen=True)
class Inputs:
    size: str
    seed: int
    folder: Path
    score: Path
    table: tuple[str, ...]
    """The options that choose the world."""
    table_command: str
    crate_commands: tuple[str, ...]
    episodes: int

    @property
    def world(self) -> str:
        return self.table[1] if self.table else ""

    @property
    def video(self) -> Path:
        poses = (HandPose(pinch=frame % 30 / 30) for frame in range(30 * self.episodes))
        return drawn_hands.write_video(self.folder / "hand.avi", map(drawn_hands.drawn, poses))

    @property
    def sentences(self) -> list[Path]:
        texts = enumerate(text for text, _ in voices.commands(self.episodes, self.seed))
        return [voices.speak(text, "en-us", self.folder / f"{number}.wav") for number, text in texts]


def make_inputs(size: str, seed: int, folder: Path) -> Inputs:
    chance, large = random.Random(seed), size == "large"
    track, pitches = mido.MidiTrack(), [48, 72]
    for _ in range(1500 if large else 15):
        pitches = [
            min(max(pitch + chance.randint(-4, 4), lowest), lowest + 22)
            for pitch, lowest in zip(pitches, (36, 62), strict=True)
        ]
        track += [mido.Message("note_on", note=pitch, velocity=chance.randint(40, 100)) for pitch in pitches]
        track += [mido.Message("note_off", note=pitch, time=120 * (pitch == pitches[0])) for pitch in pitches]
    mido.MidiFile(tracks=[track]).save(score := folder / "score.mid")
    if not large:
        return Inputs(size, seed, folder, score, (), "put the red block in the tray", ("pick up crate 3",), 1)
    blocks = {
        f"block_{number}": {
            "shape": "box",
            "size_m": [0.025] * 3,
            "color": chance.choice(["red", "green", "yellow"]),
            "position_m": [-0.27 + 0.055 * (number % 6), -0.25 + 0.055 * (number // 6)],
        }
        for number in range(60)
    }
    (world := folder / "world.yaml").write_text(yaml.safe_dump({"version": 1, "objects": blocks}))
    crates = ("put crate 1 on crate 2", "pick up crate 3", "now put it back")
    return Inputs(size, seed, folder, score, ("--world", str(world)), "stack the blocks", crates, 10)


def processor_s() -> float:
    """Of this process and its descendants, living or ended."""
    total_s = 0.0
    for process in (this := psutil.Process(), *this.children(recursive=True)):
        with suppress(psutil.Error):
            total_s += sum(process.cpu_times()[:4])
    return total_s


@contextmanager
def timed(interface: str, feature: str, inputs: Inputs) -> Iterator[list[str]]:
    """Prints a row. What is added to the list goes in its last cell."""
    began_s, used_s, remarks = time.monotonic(), processor_s(), []
    try:
        yield remarks
    except Exception as error:
        FAILURES.append(feature)
        remarks.append(f"FAILED: {type(error).__name__}: {error}")
    remark = " ".join(" ".join(remarks).split())[:200]
    times = f"{time.monotonic() - began_s:.2f} | {processor_s() - used_s:.2f}"
    print(
        f"| {interface} | {feature} | {inputs.size} | {times} | {remark} |", file=sys.__stdout__, flush=True
    )


def cli(inputs: Inputs) -> None:
    task = ("--task", "PickPlace", "--robot", "so101", "--episodes", inputs.episodes)
    commands = {
        "score": ("score", inputs.score),
        "score, to fingered sheet music": ("score", inputs.score, "--score-out", "fingered.musicxml"),
        "score, from sheet music": ("score", "fingered.musicxml"),
        "play": ("play", inputs.score, "--engine", "mujoco", "--report", "report.json"),
        "do, crates": ("do", *inputs.crate_commands),
        "do, table": ("do", inputs.table_command, "--scene", "table", "--robot", "panda", *inputs.table),
        "do, sandbox": ("do", *["make a red cube"] * inputs.episodes, "--scene", "sandbox"),
        "robot": ("robot", "panda" if inputs.size == "large" else "so101"),
        "collect": ("collect", *task, "--cameras", "none", "--out", "demos"),
        "collect, with two cameras": ("collect", *task, "--out", "filmed"),
        "evaluate": ("evaluate", *task, "--policy", "expert"),
        "track": ("track", inputs.video),
        "hear": ("hear", *inputs.sentences),
    }
    if inputs.size == "small":
        commands = {"help": ("--help",), "doctor": ("doctor",)} | commands
    for feature, words in commands.items():
        run_command("cli", feature, inputs, *words)


def run_command(interface: str, feature: str, inputs: Inputs, *words: object) -> None:
    with timed(interface, feature, inputs) as remarks:
        done = subprocess.run([*ROBOLAB, *map(str, words)], cwd=inputs.folder, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr[-200:]
        remarks += [f"status 1: {done.stdout[-150:]}"] if done.returncode else []


def python(inputs: Inputs) -> None:
    def plan() -> None:
        from robolab_ros.models.instrument import instrument
        from robolab_ros.piano import plan_performance, read_score

        plan_performance(read_score(inputs.score), instrument(88))

    def command() -> None:
        from robolab_ros.brain import Memory, Session, Table, choose_planner

        table, memory = Table("panda", world=inputs.world), Memory(inputs.folder / "memory.json")
        with closing(Session(choose_planner("offline", "", 60), memory, embodiment=table)) as session:
            session.do(inputs.table_command)

    def steps() -> None:
        import gymnasium

        with gymnasium.make("robolab_ros.envs:robolab/PickPlace-v0", robot="so101", obs_type="vector") as env:
            env.action_space.seed(0)
            for episode in range(inputs.episodes):
                env.reset(seed=episode)
                for _ in range(100):
                    env.step(env.action_space.sample())

    features = {
        "read and plan a score": plan,
        "a command at the table": command,
        "100 steps an episode": steps,
    }
    for feature, action in features.items():
        for suffix in ("", ", again") if inputs.size == "small" else ("",):
            with timed("python", feature + suffix, inputs):
                action()


@contextmanager
def demo(interface: str, name: str, inputs: Inputs, *options: object) -> Iterator[Live]:
    with Live() as live:
        live.watch(piano_topics.MIDI)
        with timed(interface, f"start {name}", inputs):
            live.start(name, *flags({k: v for k, v in no_devices(name).items() if k != "voice"}), *options)
        yield live


def ros(inputs: Inputs) -> None:
    from robolab_ros.client import Arms, CrateArm, Piano

    with (
        demo("ros", "piano", inputs) as live,
        Piano(live.domain) as piano,
        timed("ros", "a file to its first note", inputs),
    ):
        piano.play_file(inputs.score)
        first_note(live, inputs.score.name)
    with (
        demo("ros", "arm", inputs) as live,
        CrateArm(live.domain, timeout_s=300) as arm,
        timed("ros", "crate commands, in real time", inputs),
    ):
        for words in inputs.crate_commands:
            assert (result := arm.do(words).result()).ok, result.message
    options = ("--robot", "panda", *inputs.table)
    with demo("ros", "teleop", inputs, *options) as live, Arms(live.domain, timeout_s=300) as arms:
        with timed("ros", "a question at the table", inputs):
            arms.do("what is held?").result()
        with timed("ros", "a command at the table, in real time", inputs) as remarks:
            remarks.append(arms.do(inputs.table_command).result().message)
    with demo("ros", "sandbox", inputs) as live, timed("ros", "words to cubes", inputs):
        for _ in range(inputs.episodes):
            assert_works(live, "sandbox")


def bags(inputs: Inputs) -> None:
    music, episodes = inputs.folder / "music", inputs.folder / "episodes"
    with demo("bags", "piano", inputs, "--record", music) as live:
        first_note(live, live.wait_for(piano_topics.TRANSPORT)["name"])
        live.let_pass(3 * inputs.episodes)
    options = ("--robot", "so101", "--task", "PickPlace", "--policy", "expert", "--record", episodes)
    with demo("bags", "teleop", inputs, *options) as live:
        for episode in range(inputs.episodes):
            assert not episode or live.call(learning_topics.START).success
            since = len(live.watch(learning_topics.EPISODE_STATUS)) * bool(episode)
            live.wait_for(learning_topics.EPISODE_STATUS, lambda status: status["success"], since)
            assert live.call(learning_topics.KEEP).success
    run_command("bags", "analyze, piano", inputs, "analyze", music)
    run_command("bags", "analyze, table", inputs, "analyze", episodes)
    run_command("bags", "export, with two cameras", inputs, "export", episodes, "--out", "exported")
    with Live() as live, timed("bags", "replay, to its first joints", inputs):
        live.watch(common.JOINT_STATES)
        live.start("replay", episodes, wait=False).wait_for(common.JOINT_STATES)


def first_note(live: Live, name: str) -> None:
    state = live.wait_for(
        piano_topics.TRANSPORT,
        lambda state: (state["name"], state["state"]) == (name, "playing") and state["take"],
    )
    from_s = state["take"]["from_clock_s"]
    live.wait_for(
        piano_topics.MIDI, lambda joy: joy.buttons[0] == NOTE_ON and to_seconds(joy.header.stamp) > from_s
    )


def page(inputs: Inputs) -> None:
    with demo("page", "piano", inputs) as live:
        with timed("page", "fetch the page", inputs):
            build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{live.port}/").read()
        with Viewer(live.port) as viewer, timed("page", "a dropped file to its first note", inputs):
            upload = {
                "version": 1,
                "name": "dropped",
                "data": base64.b64encode(inputs.score.read_bytes()).decode(),
            }
            viewer.publish("/piano/upload", "json", upload)
            first_note(live, "dropped")


def mcp(inputs: Inputs) -> None:
    from mcp import Client, StdioServerParameters

    words = [*ROBOLAB[1:], "mcp", "--alone", "--scene", "table", "--robot", "panda", *inputs.table]
    client = Client(StdioServerParameters(command=ROBOLAB[0], args=words, env=dict(os.environ)))

    async def agent() -> None:
        with timed("mcp", "start", inputs):
            await client.__aenter__()
            objects = (await client.call_tool("observe")).structured_content["objects"]
        skills = {"skills": [{"skill": "turn", "object": objects[0]["name"], "degrees": 30}]}
        for tool, arguments in (("observe", {}), ("look", {}), ("run_skills", skills), ("reset", {})):
            with timed("mcp", tool, inputs) as remarks:
                if (answer := await client.call_tool(tool, arguments)).is_error:
                    remarks.append(answer.content[0].text)
        await client.__aexit__(None, None, None)

    asyncio.run(agent())


def browser(inputs: Inputs) -> None:
    if inputs.size == "large":
        with timed("browser", "npm run bench, whose own figures are above", inputs):
            scores = {"ROBOLAB_SCORES": str(inputs.score)}
            subprocess.run(
                ["npm", "run", "bench"], cwd=REPOSITORY / "web", env=os.environ | scores, check=True
            )


INTERFACES: dict[str, Callable[[Inputs], None]] = {
    each.__name__: each for each in (cli, python, ros, bags, mcp, page, browser)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("interfaces", nargs="*", default=list(INTERFACES), metavar="INTERFACE")
    parser.add_argument("--size", choices=("small", "large"))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.interfaces) - INTERFACES.keys():
        parser.error(f"there is no interface {min(unknown)!r}; choose from {', '.join(INTERFACES)}")
    print("| interface | feature | input | real, s | processor, s | |\n|---|---|---|---|---|---|", flush=True)
    for name in arguments.interfaces:
        for size in [arguments.size] if arguments.size else ["small", "large"]:
            with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
                os.environ["ROBOLAB_DATA_DIR"] = str(Path(folder, "data"))
                INTERFACES[name](make_inputs(size, arguments.seed, Path(folder)))
    return int(bool(FAILURES))


if __name__ == "__main__":
    sys.exit(main())
