"""Commands through the whole core, scored from physics. benchmarks/arm_tasks.py runs every task and crate."""

import math
from contextlib import closing
from itertools import permutations

import numpy as np
import pytest

from harness.arm_tasks import IMPOSSIBLE, PLACED_M, POSSIBLE, Task, carry, fault_in
from harness.crates import START, composed, crate_world
from robolab_ros.brain.crates.motions import CrateRig
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.execution import MAX_SETBACKS
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.session import Session
from robolab_ros.brain.skills import Pick, Tower
from robolab_ros.errors import CancelledError
from robolab_ros.models.arm import HOME
from robolab_ros.models.crates import crate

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


def test_crates_near_far_and_covered_are_carried_across_the_room(start):
    session = start()
    errors_m, others_m = zip(*(carry(session, number) for number in (1, 14, 21, 25)), strict=True)
    assert max(errors_m) <= PLACED_M and max(others_m) <= 0.01


@pytest.mark.parametrize("layout", [1, 2])
def test_every_crate_of_a_shuffled_layout_can_be_reached(layout):
    world = crate_world(layout)
    assert list(world.objects) == [f"crate_{number}" for number in range(1, 26)]
    assert {round(item.position_m[2], 2) for item in world.objects.values()} == {0.14, 0.42}
    assert [composed(world, Pick(object=name)).world.load for name in world.objects] == list(world.objects)


def test_the_three_nearest_crates_stand_square(start):
    session = start()
    assert session.do("Stack the three nearest crates").ok
    world = session.rig.run(5.0)
    for level, name in enumerate(("crate_1", "crate_2", "crate_3")):
        assert math.dist(world.position(name), (1.1, 0, 0.14 + 0.28 * level)) < 0.002
        assert 2 * math.acos(min(1, abs(world.objects[name].orientation[3]))) < math.radians(0.5)


@pytest.mark.parametrize("numbers", permutations((14, 22, 1)))
def test_a_stack_comes_out_in_order_even_if_one_of_its_crates_stood_on_another(numbers):
    names = [f"crate_{number}" for number in numbers]
    world = composed(START, Tower(objects=names)).world
    assert world.pile_at(world.position(names[0]))[-3:] == names


def test_a_sixth_of_the_scored_tasks_one_after_another_with_a_reset_between(start):
    session, chosen = start(layout=1), range(3, len(POSSIBLE), 6)
    assert [fault_in(POSSIBLE[index], session, 1000 + index) for index in chosen] == [None] * len(chosen)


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
    session.rig.restore(CrateWorld(np.array(HOME), {**session.rig.world().objects, "crate_1": askew}))
    outcome = session.do("put crate 1 on crate 2")
    assert outcome.ok, outcome.message


@pytest.mark.parametrize("stopped_at_s", [1.9, 2.7, 4.6, 6.2])
def test_a_command_goes_on_from_wherever_a_stop_left_the_arm(start, stopped_at_s):
    session = start()

    def stop(phase, share):
        if session.rig.simulation.time_s > stopped_at_s:
            raise CancelledError("stopped")

    assert session.do("move crate 1 to 0, 1.3", stop).message == "stopped"
    outcome = session.do("put crate 1 on crate 2")
    assert outcome.ok, outcome.message


def test_only_what_was_measured_to_succeed_is_stored(start):
    session = start()
    strong = session.rig
    with closing(CrateRig(0, grip_force_n=5)) as session.rig:
        outcome = session.do("pick up crate 1")
        assert (
            not outcome.ok and "Crate 1 slipped" in outcome.message and not session.brain.memory.movements()
        )
    session.rig = strong
    assert session.do("pick up crate 1").ok
    assert [movement.command for movement in session.brain.memory.movements()] == ["pick up crate 1"]


def test_ending_in_the_right_place_is_not_enough(start):
    session = start()
    world = session.rig.world()
    execution = session.brain.consider("wave", world).execution
    for _ in range(MAX_SETBACKS + 1):
        execution.see(world)
        execution.advance(lambda: None)
    assert not execution.verdict.ok and "missed the keyframe" in execution.verdict.message


def test_a_crate_that_creeps_off_beside_the_gripper_was_knocked(start):
    session = start()
    assert session.do("hover over crate 1").ok and session.do("move down 10 cm").ok
    world = session.rig.world()
    execution = session.brain.consider("wait", world).execution
    execution.see(CrateWorld(world.joints, {**world.objects, "crate_1": crate("crate_1", (1.12, 0.0, 0.14))}))
    execution.advance(lambda: None)
    assert (execution.verdict.ok, execution.verdict.message) == (False, "crate_1 was knocked 2.0 cm")
