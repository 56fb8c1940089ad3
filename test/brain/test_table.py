"""The table's brain through the whole core, scored from physics. benchmarks/table_tasks.py runs every
task."""

import math
import re
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from harness.claude_mock import MODELS, ClaudeMock, tool_call
from harness.table_tasks import IMPOSSIBLE, POSSIBLE, Task, fault_in, mixed_world
from robolab_ros.brain import Memory, Session, Table, choose_planner
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.sentences import sentence
from robolab_ros.errors import CancelledError
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.robots import load_robot

ON_GREEN = "put the red block on the green block"


def opened(folder, *table):
    return closing(Session(OfflinePlanner(), Memory(folder / "memory.json"), embodiment=Table(*table)))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("table"), "so101") as session:
        yield session


@pytest.fixture
def session(shared):
    shared.brain.embodiment.seed, shared.brain.planner = -1, OfflinePlanner()
    shared.reset()
    return shared


def meddling(session, share, name, place_m):
    """Moves an object once, when that share of the motion is done."""
    world, done = session.rig.simulation, []

    def progress(phase, now):
        if phase == "moving" and now >= share and not done:
            done.append(world.set_pose(name, (*place_m, 0.8 + world.spec.objects[name].size_m[2] / 2)))

    return progress


@pytest.mark.slow
@pytest.mark.parametrize("index", [8, 9, 18], ids=["push", "turn", "pyramid"])
def test_a_few_of_the_scored_tasks(session, index):
    assert fault_in(POSSIBLE[index], session, index) is None


@pytest.mark.slow
def test_what_is_only_roughly_between_two_others_is_still_taken_to_the_middle(session):
    world = session.rig.simulation
    middle_m = np.mean([world.pose(name)[0] for name in ("yellow_block", "purple_block")], axis=0)
    world.set_pose("red_block", tuple(0.8 * middle_m + 0.2 * np.array(world.pose("purple_block")[0])))
    assert math.dist(world.pose("red_block")[0], middle_m) > 0.007
    assert session.do("put the red block halfway between the yellow block and the purple block").ok
    assert world.pose("red_block")[0][:2] == pytest.approx(middle_m[:2], abs=0.005)


@pytest.mark.slow
def test_what_is_moved_out_of_the_way_of_a_grasp_is_not_set_down_in_it(tmp_path):
    with opened(tmp_path, cell := load_robot("panda"), None, mixed_world(cell), None, "mujoco") as session:
        assert fault_in(replace(POSSIBLE[23], moves=("plank", "can")), session, 8023) is None


@pytest.mark.slow
def test_every_impossible_task_is_refused_before_any_motion_and_the_scoring_can_tell(session):
    assert [fault_in(task, session, 1) for task in IMPOSSIBLE if not task.mixed] == [None] * 17
    assert "not refused" in fault_in(Task("close the gripper"), session, 0)
    assert "did not end" in fault_in(Task("close the gripper", lambda scene: scene.held(scene.a)), session, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("share", "name"), [(0.05, "red_block"), (0.6, "green_block")])
def test_a_task_ends_right_though_someone_moves_a_block(session, share, name):
    outcome = session.do(ON_GREEN, meddling(session, share, name, (-0.03, -0.01)))
    world = session.rig.simulation
    assert outcome.ok and f"the {name.replace('_', ' ')} moved" in outcome.message
    assert "planned again" in outcome.details["notes"][0]
    assert world.touching("red_block") == {"green_block"}
    assert math.dist(world.pose("red_block")[0][:2], world.pose("green_block")[0][:2]) < 0.005


def test_or_it_says_why_not_and_is_not_remembered(session):
    before = session.brain.memory.movements()
    outcome = session.do(ON_GREEN, meddling(session, 0.05, "red_block", (-0.23, 0.33)))
    assert (
        not outcome.ok
        and "The red block moved unexpectedly" in outcome.message
        and "reach" in outcome.message
    )
    assert session.brain.memory.movements() == before


def test_what_a_failed_task_has_picked_up_is_set_down(session):
    outcome = session.do(ON_GREEN, meddling(session, 0.55, "green_block", (-0.23, 0.33)))
    assert not outcome.ok and "; the red block stands on the table" in outcome.message
    assert session.rig.simulation.touching("red_block") == {"table"}


@pytest.mark.parametrize("is_rehearsed", [True, False])
def test_done_is_not_said_of_a_ball_that_rolls_off(tmp_path, is_rehearsed):
    def world(tilt_deg):
        plate = {
            "shape": "box",
            "size_m": [0.14, 0.14, 0.02],
            "position_m": [-0.1, -0.15, 0.815],
            "fixed": True,
        }
        ball = {"shape": "sphere", "radius_m": 0.02, "position_m": [-0.1, 0.1]}
        return WorldSpec(objects={"ball": ball, "plate": plate | {"rpy_deg": [tilt_deg, 0, 0]}})

    with opened(tmp_path, "", 1, world(1.6)) as session:
        if not is_rehearsed:
            # Rehearsed on a plate that is level, so that only the real run can tell.
            rehearse = session.brain.embodiment.motions.rehearse

            def on_the_level(now, segment, checkpoint):
                level = replace(now.objects["plate"], orientation=(0, 0, 0, 1))
                end = rehearse(replace(now, objects=now.objects | {"plate": level}), segment, checkpoint)
                return replace(end, objects=end.objects | {"plate": now.objects["plate"]})

            session.brain.embodiment.motions.rehearse = on_the_level
        outcome = session.do("put the ball on the plate")
        assert not outcome.ok and outcome.details["moved"] != is_rehearsed, outcome.message


@pytest.mark.parametrize(("mass_kg", "is_carried"), [(0.05, True), (40.0, False)])
def test_the_rehearsal_finds_what_is_too_heavy_to_carry(tmp_path, mass_kg, is_carried):
    block = {"shape": "box", "size_m": [0.04] * 3, "position_m": [-0.1, 0.1], "mass_kg": mass_kg}
    with opened(tmp_path, "", 1, WorldSpec(objects={"block": block})) as session:
        outcome = session.do("move the block 20 cm to the right")
        assert (outcome.ok, outcome.details["moved"]) == (is_carried, is_carried), outcome.message


def test_a_tower_that_is_too_tall_is_refused_with_no_rehearsal(tmp_path):
    spots = [(-0.02 - 0.055 * row, -0.1 + 0.055 * column) for row in range(5) for column in range(8)]
    blocks = {
        f"block_{n}": {"shape": "box", "size_m": [0.03] * 3, "position_m": at} for n, at in enumerate(spots)
    }
    with opened(tmp_path, "", 1, WorldSpec(objects=blocks)) as session:
        phases = set()
        outcome = session.do("stack the blocks", lambda phase, share: phases.add(phase))
    assert re.fullmatch(r"A stack of 40 is too tall: .* \d\d of them.*", outcome.message) and phases == {
        "planning"
    }


def test_a_stop_keeps_the_grip_and_the_next_command_goes_on_from_there(session):
    def stop(phase, share):
        if share > 0.6:
            raise CancelledError("stopped")

    assert session.do(ON_GREEN, stop).message == "stopped"
    assert session.do("what are you holding?").message.startswith("The red block is held")
    assert session.do("put it in the tray").ok and session.rig.simulation.rests_in("red_block", "tray")
    assert session.do("which block did you move?").message.startswith("The red block was moved last")
    assert (
        session.do("how many blocks are in the tray?").message
        == "There is 1 block in the tray: the red block."
    )


@pytest.mark.slow
def test_a_result_is_one_sentence_that_is_true_and_its_numbers_are_in_its_fields(session):
    def distance_m(one, other):
        return math.dist(*(session.rig.simulation.pose(name)[0][:2] for name in (one, other)))

    chosen = session.do("put a block on the green block")
    ((top, error_m),) = ((each["name"], each["error_m"]) for each in chosen.details["measured"])
    assert error_m == pytest.approx(distance_m(top, "green_block"), abs=1e-5)
    within = f"within {math.ceil(error_m * 1000)} mm of its target"
    assert (
        chosen.message == f"Put the {top.replace('_', ' ')} (the arm's choice) on the green block, {within}."
    )
    assert session.do("put it on the green block").message.startswith("Nothing had to move: ")
    row = session.do("line up the blocks")
    assert re.fullmatch(
        r"Arrange (the \w+ block(, | and | ))+in a row\..*", row.details["plan"]["movement_plan"]
    )
    worst_mm = max(math.ceil(each["error_m"] * 1000) for each in row.details["measured"])
    assert row.message.startswith(f"Lined up 4 blocks, each within {worst_mm} mm")


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("can cannot rest on orange", "The can cannot rest on the orange."),
        ("cup is orange", "The cup is orange."),
        ("opened lid_lid", "Opened the lid."),
        (
            "there is no red cup: the objects are cup and bin_2",
            "There is no red cup: the objects are the cup and bin 2.",
        ),
        ("only what is on the table can be pushed", "Only what is on the table can be pushed."),
        ("no 'bin_3'; did you mean 'bin_2'?", "No 'bin_3'; did you mean 'bin_2'?"),
        ("no such thing; choose from cup, bin_2", "No such thing; choose from cup, bin_2."),
        ('try "put it in cup"', 'Try "put it in cup".'),
    ],
)
def test_a_name_is_spoken_only_where_it_means_the_object(message, said):
    assert sentence(message, ["can", "orange", "cup", "bin_2", "lid_lid"]) == said


def test_a_question_back_is_answered_by_the_next_command_and_the_whole_is_remembered(session):
    asked = session.do("point at the block")
    assert not asked.ok and len(asked.details["choices"]) == 4 and "Which do you mean" in asked.message
    for wrong in ("the tray", "the blue one", "banana"):
        again = session.do(wrong)
        assert again.details["choices"] == asked.details["choices"] and "Which do you mean" in again.message
    assert session.do("what are you holding?").message == "Nothing is held."
    assert session.do("the yellow one").ok
    world = session.rig.world()
    assert math.dist(world.tools["right"].position_m[:2], world.position("yellow_block")[:2]) < 0.002
    stored = session.brain.memory.movements()[0]
    assert stored.command == "point at the block" and stored.done.startswith("Moved the gripper to (")
    assert session.brain.consider(stored, world).plan.model_dump() == stored.plan.model_dump()


@pytest.mark.parametrize("words", ["never mind", "Oh, forget it.", "neither", "cancel"])
def test_a_question_back_can_be_dropped(session, words):
    session.do("pick up the block")
    dropped = session.do(words)
    assert dropped.ok and not dropped.details["moved"]
    assert "does not understand" in session.do("the red one").message


def test_a_question_back_can_be_left_to_the_arm(session):
    session.do("pick up the block")
    assert re.fullmatch(r"Picked up the \w+ block \(the arm's choice\)\.", session.do("either").message)


def test_what_no_grasp_can_lift_is_pushed_to_its_place(tmp_path):
    slab = {"shape": "box", "size_m": [0.15, 0.15, 0.02], "mass_kg": 0.1, "position_m": [-0.1, 0.0]}
    with opened(tmp_path, "", 1, WorldSpec(objects={"slab": slab})) as session:
        outcome = session.run_skills([{"skill": "place", "object": "slab", "x_m": -0.1, "y_m": 0.06}])
        assert outcome.ok and outcome.message.endswith("the slab could not be lifted, so it was pushed.")
        assert session.rig.simulation.pose("slab")[0][:2] == pytest.approx((-0.1, 0.06), abs=0.005)


@pytest.mark.parametrize(
    ("skills", "reason"),
    [
        ([], "empty"),
        ([{"skill": "teleport"}], "invalid at skills.0"),
        ([{"skill": "pick", "object": "red_block", "topic": "/x"}], "Extra inputs"),
        ([{"skill": "move_by", "object": "red_block", "x_m": math.nan, "y_m": 0}], "finite"),
        ([{"skill": "pick", "object": "red_blok"}], "did you mean 'red_block'"),
        ([{"skill": "pick", "object": "red_block", "arm": "left"}], "no left arm"),
        ([{"skill": "home"}, {"skill": "move_to", "x_m": -0.045, "y_m": -0.109, "z_m": 0.808}], "would hit"),
    ],
)
def test_bad_skills_are_refused_with_the_reason(session, skills, reason):
    began_s, outcome = session.rig.simulation.time_s, session.run_skills(skills)
    assert not outcome.ok and reason in outcome.message and session.rig.simulation.time_s == began_s


@pytest.mark.slow
def test_a_model_is_held_to_the_words_at_the_table_too(session, monkeypatch):
    def call(*skills):
        answer = tool_call(skills)
        del answer["content"][1]["input"]["keyframes"]
        return answer

    with ClaudeMock() as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        session.brain.planner = choose_planner("auto", MODELS[0], 60)
        api.answers += [call({"skill": "home"}), call({"skill": "pick", "object": "red_block", "arm": "any"})]
        assert session.do("pick up the red block").ok and not api.violations
    assert "was to be in a gripper" in api.requests[1]["messages"][2]["content"][0]["content"]
    assert '"name":"tray","shape":"container"' in api.requests[0]["messages"][0]["content"]


@pytest.mark.slow
def test_a_bar_that_only_the_other_arm_can_place_goes_from_hand_to_hand(tmp_path):
    with opened(tmp_path) as session:
        session.rig.simulation.set_pose("red_block", (-0.2, 0.55, 0.82))
        outcome = session.do("move the red block to -0.1, -0.55")
        assert outcome.ok and outcome.message.endswith("the red block was handed to the right arm."), (
            outcome.message
        )
        assert session.rig.simulation.pose("red_block")[0][:2] == pytest.approx((-0.1, -0.55), abs=0.005)
        both = [world for world in session.trace if world.held["left"] == world.held["right"] == "red_block"]
        assert both and np.min([world.position("red_block")[2] for world in both]) > 0.9


def test_a_grasp_that_cannot_let_go_is_given_up_for_another(session, monkeypatch):
    motions, picks = session.brain.embodiment.motions, []
    rehearse = motions.rehearse

    def catching(world, segment, checkpoint):
        end = rehearse(world, segment, checkpoint)
        picks.extend([segment] * bool(end.holder("red_block")))
        return replace(end, touched={"red_block"}) if len(picks) == 1 else end

    monkeypatch.setattr(motions, "rehearse", catching)
    assert session.do("put the red block in the tray").ok
    assert len(picks) == 2 and session.rig.simulation.rests_in("red_block", "tray")
