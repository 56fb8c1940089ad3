"""What a release wrote still opens whole, and a report still has every field that it had.

Each folder of `releases` holds files as that release stored them. Never write them anew.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from robolab_ros.bags import Bag
from robolab_ros.brain import Memory, Session, Table, choose_planner
from robolab_ros.cli.main import main
from robolab_ros.envs import TaskEnv
from robolab_ros.graph import load_demo
from robolab_ros.graph.cdr import string_bytes
from robolab_ros.hands import read_recording
from robolab_ros.models import load_world
from robolab_ros.paths import fixtures_dir
from robolab_ros.sandbox.settings import sandbox_settings
from robolab_ros.teleop.settings import mapping_settings

FIRST, SECOND = (Path(__file__).parent / "releases" / version for version in ("0.1.0", "0.2.0"))


def fields(part, place=""):
    if isinstance(part, dict):
        for name, value in part.items():
            yield place + name
            yield from fields(value, f"{place}{name}.")
    elif isinstance(part, list):
        for item in part:
            yield from fields(item, place)


def lost_fields(kind, written):
    return set(fields(json.loads((SECOND / "reports" / f"{kind}.json").read_text()))) - set(fields(written))


def robolab(*words):
    return main([str(word) for word in words])


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOLAB_DATA_DIR", str(tmp_path / "data"))

    def run(kind, *words):
        assert robolab(*words, "--report", tmp_path / "report.json") == 0
        written = json.loads((tmp_path / "report.json").read_text())
        assert lost_fields(kind, written) == set()
        return written

    return run


def test_a_piano_recording_gives_the_same_verdict(report):
    found = report("analyze_piano", "analyze", FIRST / "piano")
    assert (found["notes"]["played"], found["notes"]["extra"], found["audit"]["ok"]) == (13, 0, True)
    assert found["bag"]["warnings"] == []


def test_an_arm_recording_gives_the_same_outcome(report):
    found = report("analyze_arm", "analyze", FIRST / "arm")
    assert "crate_3 is held at (1.02, -0.47, 0.40)" in json.dumps(found)
    assert found["bag"]["warnings"] == []


def test_a_table_recording_gives_the_same_grade_and_exports(report, tmp_path):
    found = report("analyze_table", "analyze", SECOND / "table")
    assert [(each["task"], each["seed"], each["success"]) for each in found["episodes"]] == [
        ("Lift", 3, True)
    ]
    assert robolab("export", SECOND / "table", "--out", tmp_path / "set", "--cameras", "none") == 0
    assert pq.read_table(tmp_path / "set/meta/episodes")["seed"].to_pylist() == [3]


def test_the_reports_of_play_and_evaluate_keep_their_fields(report):
    assert report("play", "play")["notes"]["played"] == 13
    options = ("--task", "Lift", "--robot", "so101", "--policy", "expert", "--episodes", 1)
    assert report("evaluate", "evaluate", *options)["successes"] == 1


def test_the_reports_of_do_keep_their_fields(report):
    report("do", "do", "stack crates 1 and 2", "nod")
    commands = ("put the red block on the green block", "turn the yellow block 30 degrees")
    report("do_table", "do", *commands, "--scene", "table", "--robot", "so101")


@pytest.mark.parametrize(("command", "subject"), [("robot", "so101"), ("score", "pieces/ode-to-joy.mid")])
def test_printed_json_keeps_its_fields(command, subject, capsys, monkeypatch):
    monkeypatch.chdir(fixtures_dir())
    assert robolab(command, subject, "--json") == 0
    assert lost_fields(command, json.loads(capsys.readouterr().out)) == set()


@pytest.mark.parametrize(
    ("demo", "folder"), [("piano", FIRST / "piano"), ("arm", FIRST / "arm"), ("teleop", SECOND / "table")]
)
def test_every_recorded_document_fits_its_model(demo, folder):
    with closing(Bag(folder)) as bag:
        topics = [topic for topic in load_demo(demo).all_topics if topic.document and bag.has(topic)]
        for topic in topics:
            for message in bag.messages([bag.name_of(topic)]):
                topic.document.decode(string_bytes(message.data).decode())
    assert len(topics) >= 8


@pytest.mark.parametrize(
    "path",
    [FIRST / "arm_memory.json", SECOND / "arm_memory.json", SECOND / "table_memory.json"],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_memory_opens_whole_and_each_movement_replays(path, tmp_path):
    stored = json.loads(path.read_text())["movements"]
    memory = Memory(Path(shutil.copy(path, tmp_path)))
    table = Table("so101") if "table" in path.name else None
    with closing(Session(choose_planner("offline", "", 60), memory, embodiment=table)) as session:
        opened = [movement.model_dump(mode="json") for movement in memory.movements()]
        assert [each["command"] for each in opened] == [each["command"] for each in stored]
        assert set(fields(stored)) <= set(fields(opened)) and memory.notice == ""
        for movement in reversed(stored):
            outcome = session.run_skills(movement["plan"]["steps"])
            assert outcome.ok, outcome.message


@pytest.mark.parametrize(
    ("name", "task", "cameras"), [("lift_state", "Lift", "none"), ("reach_pictures", "Reach", "wrist")]
)
def test_a_data_set_resumes_with_its_own_frames_and_columns(name, task, cameras, tmp_path):
    folder = shutil.copytree(SECOND / name, tmp_path / name)
    options = ("--task", task, "--robot", "so101", "--cameras", cameras, "--episodes", 2)
    assert robolab("collect", *options, "--out", folder, "--resume") == 0
    before, after = (pq.read_table(each / "data") for each in (SECOND / name, folder))
    assert after.slice(0, len(before)).to_pylist() == before.to_pylist() and len(after) > len(before)
    assert pq.read_table(folder / "meta/episodes")["seed"].to_pylist()[:2] == [0, 1]
    assert json.loads((folder / "meta/robolab.json").read_text()).get("engine", "pybullet") == "pybullet"
    for part in ("data", "meta/episodes"):
        assert (
            len({pq.read_schema(path).remove_metadata() for path in (folder / part).rglob("*.parquet")}) == 1
        )
    with TaskEnv(task, "so101", engine="pybullet") as env:
        env.reset(seed=0)
        actions = before.filter(before["episode_index"].to_numpy() == 0)["action"].to_pylist()
        assert [env.step(action)[1] for action in actions + actions[-1:] * 3][-1] == 1


def test_a_robot_file_opens(capsys):
    assert robolab("robot", SECOND / "robot.yaml", "--json") == 0
    robot = json.loads(capsys.readouterr().out)
    second = robot["joints"][1]
    assert robot["name"] == "my_arm" and ["link4", "link6"] in map(sorted, robot["touching"])
    assert [second[key] for key in ("lower", "velocity", "acceleration", "home")] == [-1.2, 1.5, 4, 0.3]


def test_a_world_file_opens():
    objects = load_world(SECOND / "world.yaml").objects
    assert list(objects) == ["bin", "ramp", "can", "ball", "die"]
    assert (objects["can"].mass_kg, objects["ramp"].fixed) == (0.08, True)


def test_settings_open():
    sandbox, teleop = sandbox_settings(FIRST / "sandbox.yaml"), mapping_settings(str(FIRST / "teleop.yaml"))
    assert (sandbox.pinch.on_gap, sandbox.camera.position_m) == (0.3, (-10.0, 0.0, 6.0))
    assert (teleop.fist_clutch, teleop.lead_s) == (False, 0.02)


def test_a_hand_recording_opens():
    frames = read_recording(FIRST / "hands.jsonl.gz")
    assert len(frames) == 20
    assert frames[0].hand("left").image[0].tolist() == pytest.approx([0.2737, 0.53808, 0.00106])
