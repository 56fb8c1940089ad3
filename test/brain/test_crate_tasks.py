"""Commands through the whole core, scored from physics. benchmarks/arm_tasks.py runs every task and crate."""

import math
from contextlib import closing
from itertools import permutations

import numpy as np
import pytest

from harness.arm_tasks import IMPOSSIBLE, PLACED_M, POSSIBLE, Task, carry, fault_in
from robolab_ros.brain.crates.judge import judge
from robolab_ros.brain.crates.rig import Rig
from robolab_ros.brain.crates.skills import compose
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.language.planner import OfflinePlanner
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.plan import Pick, Place, Stack
from robolab_ros.brain.session import Session
from robolab_ros.models.arm import HOME
from robolab_ros.models.crates import crate, crate_layout

pytestmark = pytest.mark.slow


@pytest.fixture
def start(tmp_path):
    sessions = []

    def started(layout=0):
        sessions.append(Session(OfflinePlanner(), Memory(tmp_path / "memory.json"), layout))
        return sessions[-1]

    yield started
    for session in sessions:
        session.close()


def test_each_of_the_25_crates_is_carried_across_the_room(start):
    session = start()
    errors_m, others_m = zip(*(carry(session, number) for number in range(1, 26)), strict=True)
    assert max(errors_m) <= PLACED_M and max(others_m) <= 0.01


@pytest.mark.parametrize("layout", [1, 2, 3])
def test_every_crate_of_a_shuffled_layout_can_be_reached(layout):
    world = CrateWorld(np.array(HOME), {item.name: item for item in crate_layout(layout)})
    assert list(world.crates) == [f"crate_{number}" for number in range(1, 26)]
    assert {round(item.position_m[2], 2) for item in world.crates.values()} == {0.14, 0.42}
    assert [compose(world, [Pick(crate=name)]).world.held for name in world.crates] == list(world.crates)


def test_the_three_nearest_crates_stand_square(start):
    session = start()
    assert session.do("Stack the three nearest crates").ok
    world = session.rig.run(5.0)[-1]
    for level, name in enumerate(("crate_1", "crate_2", "crate_3")):
        assert math.dist(world.position(name), (1.1, 0, 0.14 + 0.28 * level)) < 0.002
        assert 2 * math.acos(min(1, abs(world.crates[name].orientation[3]))) < math.radians(0.5)


@pytest.mark.parametrize("numbers", permutations((14, 22, 1)))
def test_a_stack_comes_out_in_order_even_if_one_of_its_crates_stood_on_another(numbers):
    names = [f"crate_{number}" for number in numbers]
    world = compose(
        CrateWorld(np.array(HOME), {item.name: item for item in crate_layout()}), [Stack(crates=names)]
    ).world
    assert world.pile_at(world.position(names[0]))[-3:] == names


def test_tasks_owe_nothing_to_those_before_the_last_reset(start):
    # Contacts that Bullet kept from an earlier world would knock a crate in the last two of these.
    session = start(layout=1)
    assert [fault_in(POSSIBLE[index], session, seed=1000 + index) for index in range(22)] == [None] * 22


@pytest.mark.parametrize("index", range(22, len(POSSIBLE), 3))
def test_a_third_of_the_other_tasks_each_on_its_own_layout(start, index):
    assert fault_in(POSSIBLE[index], start(layout=100 + index), seed=index) is None


def test_every_impossible_task_is_refused_before_any_motion(start):
    session = start(layout=1)
    assert [fault_in(task, session, seed) for seed, task in enumerate(IMPOSSIBLE)] == [None] * len(IMPOSSIBLE)
    assert not session.brain.memory.movements()


def test_the_scoring_catches_a_planner_that_does_the_wrong_thing(start):
    session = start()
    assert "not refused" in fault_in(Task("nod"), session, 0)
    assert "did not leave" in fault_in(
        Task("pick up crate {a}", lambda scene: scene.held(scene.b)), session, 0
    )
    assert "moved crates [1]" in fault_in(Task("pick up crate 1", lambda scene: True), session, 0)


def test_a_crate_that_stands_askew_is_picked_up_and_set_square(start):
    session = start()
    half_rad = math.radians(12) / 2
    askew = crate("crate_1", (1.45, 0.0, 0.14), (0, 0, math.sin(half_rad), math.cos(half_rad)))
    session.rig.restore(CrateWorld(np.array(HOME), {**session.rig.world().crates, "crate_1": askew}))
    outcome = session.do("put crate 1 on crate 2")
    assert outcome.ok, outcome.message


@pytest.mark.parametrize("stopped_at_s", [1.9, 2.3, 2.7, 3.6, 4.6, 5.6, 6.2])
def test_a_command_goes_on_from_wherever_a_stop_left_the_arm(start, stopped_at_s):
    session = start()
    rig = session.rig
    rig.controller.accept(
        compose(rig.world(), [Place(crate="crate_1", x_m=0, y_m=1.3, within_m=0)]).trajectory()
    )
    rig.run(stopped_at_s)
    rig.controller.stop()
    rig.run(1.0)
    outcome = session.do("put crate 1 on crate 2")
    assert outcome.ok, outcome.message


def test_only_what_was_measured_to_succeed_is_stored(start):
    session = start()
    prepared = session.brain.prepare("pick up crate 1", session.rig.world())
    with closing(Rig(grip_force_n=5)) as weak:
        verdict = session.brain.conclude(prepared, weak.perform(prepared.sequence))
    assert not verdict.ok and "crate_1" in verdict.message and not session.brain.memory.movements()
    assert session.brain.conclude(prepared, session.rig.perform(prepared.sequence)).ok
    assert [movement.command for movement in session.brain.memory.movements()] == ["pick up crate 1"]


def test_ending_in_the_right_place_is_not_enough(start):
    session = start()
    world = session.rig.world()
    wave = session.brain.prepare("wave", world).sequence
    assert "missed the keyframe" in judge(wave, [world, world]).message
    knocked = CrateWorld(world.pose, {**world.crates, "crate_1": crate("crate_1", (1.12, 0.0, 0.14))})
    assert judge(wave, [knocked, *session.rig.perform(wave)]).message == "crate_1 was knocked 2 cm"
