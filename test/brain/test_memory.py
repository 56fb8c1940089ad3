import json
import signal
import subprocess
import sys

import pytest

from robolab_ros.brain import memory as module
from robolab_ros.brain.memory import Memory, jaccard
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.session import Session
from robolab_ros.brain.skills import Home, Plan
from robolab_ros.errors import InputError, RefusedError

PLAN = Plan(movement_plan="Go home.", steps=(Home(),), educational_note="", success_criteria="")
WRITER = """
import os, signal, sys
from pathlib import Path
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.skills import Plan
memory = Memory(Path(sys.argv[1]))
plan = Plan(movement_plan="", steps=(), educational_note="", success_criteria="")
if sys.argv[2] == "killed":
    os.fsync = lambda descriptor: (os.ftruncate(descriptor, 20), os.kill(os.getpid(), signal.SIGKILL))
print(flush=True)
sys.stdin.read()
for number in range(20):
    memory.add(f"{sys.argv[2]} {number}", "offline", plan)
"""


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path / "données" / "memory.json")


def commands(movements):
    return [movement.command for movement in movements]


def test_deleted_movements_go_back_to_their_places(memory):
    for name in "abcd":
        memory.add(name, "offline", PLAN)
    before = memory.movements()
    for movement in before[1:3]:
        memory.delete(movement.id)
    assert commands(memory.deleted()) == ["b", "c"]
    for movement in memory.deleted():
        memory.restore(movement.id)
    assert Memory(memory.path).movements() == before and not memory.deleted()
    with pytest.raises(RefusedError, match="no deleted movement"):
        memory.restore(before[1].id)


def write_at_once(memory, *names):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, memory.path, name], **pipes) for name in names]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    return [writer.wait(120) for writer in writers]


def test_the_three_most_similar_come_back(memory):
    for command in ("wave", "pick up crate 3", "pick up crate 4 and wave", "put crate 9 down", "crate"):
        memory.add(command, "offline", PLAN)
    assert jaccard("Pick up crate_3!", "pick up crate 4") == 3 / 5
    assert commands(memory.similar("pick up crate 4")) == [
        "pick up crate 4 and wave",
        "pick up crate 3",
        "crate",
    ]
    assert memory.similar("dance") == ()


def test_listing_deleting_and_the_limit(memory, monkeypatch):
    monkeypatch.setattr(module, "MAX_MOVEMENTS", 3)
    for command in "abcbd":
        memory.add(command, "offline", PLAN)
    assert commands(memory.movements()) == ["d", "b", "c"]
    memory.delete(gone := memory.movements()[1].id)
    assert commands(Memory(memory.path).movements()) == ["d", "c"]
    with pytest.raises(RefusedError, match="no movement has the id"):
        memory.delete(gone)


def test_two_processes_lose_nothing_of_each_other(memory):
    assert write_at_once(memory, "one", "other") == [0, 0]
    assert len(memory.movements()) == 40


def test_a_kill_during_a_write_leaves_the_old_file_and_no_lock(memory):
    memory.add("before", "offline", PLAN)
    assert write_at_once(memory, "killed") == [-signal.SIGKILL]
    memory.add("after", "offline", PLAN)
    assert commands(memory.movements()) == ["after", "before"] and not memory.notice


def test_damaged_files_are_set_aside_and_never_overwritten(memory):
    damages = [b'{"version": 1, "movem', b"\xff\x00\x01", b"[]", b'{"version": 1, "movements": [7]}', b""]
    memory.path.parent.mkdir()
    for damage in damages:
        memory.path.write_bytes(damage)
        memory.add("wave", "offline", PLAN)
        assert commands(memory.movements()) == ["wave"] and "set aside" in memory.notice
    assert [path.read_bytes() for path in sorted(memory.path.parent.glob("*damaged*"))] == damages


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_reads_the_same(memory, encoding):
    memory.add("saluer à gauche", "offline", PLAN)
    before = memory.movements()
    text = json.dumps(json.loads(memory.path.read_bytes()), indent=2, ensure_ascii=False)
    memory.path.write_text(text, encoding=encoding, newline="\r\n")
    assert memory.movements() == before


def test_a_newer_file_is_left_alone_and_the_arm_still_works(memory):
    memory.path.parent.mkdir()
    memory.path.write_text(newer := '{"version": 2}')
    with pytest.raises(InputError, match="version 2"):
        memory.movements()
    session = Session(OfflinePlanner(), memory)
    assert session.do("open the gripper").ok and "newer robolab" in session.brain.memory_fault
    assert memory.path.read_text() == newer
    session.close()
