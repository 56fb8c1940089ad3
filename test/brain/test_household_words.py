"""Standing, pouring, opening and closing, in the kitchen: what the words mean, and then what physics does."""

import itertools
import json
import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness import furniture
from harness.claude_mock import MODELS, ClaudeMock, tool_call
from robolab_ros.brain import Memory, Session, Table, choose_planner
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.planner import Request
from robolab_ros.brain.sequence import MotionSequence
from robolab_ros.brain.tool import input_schema, plan_from
from robolab_ros.errors import RefusedError

KITCHEN = Path(__file__).parents[2] / "examples" / "kitchen.yaml"
MEANINGS = {
    "stand bottle": (
        "stand the bottle up",
        "stand up the bottle",
        "please put the bottle upright",
        "turn the fallen bottle the right way up",
    ),
    "pour cup bowl": ("pour the cup into the bowl", "empty the cup into the bowl"),
    "pour marble bowl": ("pour the marble into the bowl", "tip the ball out of the cup into the bowl"),
    "open chest_drawer 1.0": ("open the drawer", "pull the drawer open"),
    "open chest_drawer 0.5": ("open the drawer halfway",),
    "close chest": ("shut the chest",),
    "open chest_drawer 1.0; close chest_drawer": ("open the drawer and close it", "open the drawer, shut it"),
    "open chest_drawer 1.0; grip False any; grip True any": ("open the drawer, open the gripper, close it",),
    "grip False any": ("open the gripper", "open your hand", "open"),
    "grip True any": ("close it",),
    "place_in block chest_drawer": ("put the block in the drawer",),
    "place_in block chest": ("put the block in the chest",),
    "place_on block chest": ("put the block on the chest", "set the block on top of the chest"),
    "pick fork any": ("pick up the fork",),
    "pick cup any": ("pick up the cup",),
    "pick bottle any": ("pick up the tallest thing",),
}
ANSWERS = {
    "what is in the cup?": "marble is in cup",
    "what is on the chest?": "nothing is on chest",
    "what is in the chest?": "nothing is in chest",
    "is the drawer open?": "no: chest_drawer is closed",
    "is the chest shut?": "yes: chest_drawer is closed",
    "is the cup open?": "cup has nothing that opens",
    "is the bottle upright?": "no: bottle has fallen over",
    "has the mug fallen over?": "no: mug is upright",
    "which is the tallest?": "bottle is the tallest, at 16 cm upright",
}


class Noted(MotionSequence):
    def applied(self, step):
        return replace(self, steps=(*self.steps, step))


def meaning(text, table, world):
    plans, request = [], Request(text, world, table)
    request.sequence = lambda: Noted(table.motions, world, world, None)
    if answer := OfflinePlanner().plan(request, lambda plan, sequence: plans.append(plan)):
        return answer.text
    return "; ".join(" ".join(map(str, vars(step).values())) for step in plans[0].steps)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("kitchen") / "memory.json")
    table = Table("panda", world=KITCHEN, engine="mujoco")
    with closing(Session(OfflinePlanner(), memory, embodiment=table)) as session:
        yield session


@pytest.fixture
def session(shared):
    shared.reset()
    return shared


def done(session, text):
    outcome = session.do(text)
    assert outcome.ok, outcome.message
    return outcome.message


def test_the_plain_words_are_read_and_the_questions_answered(session):
    table, world = session.brain.embodiment, session.rig.world()
    wanted = {text: said for said, texts in MEANINGS.items() for text in texts} | ANSWERS
    assert {text: meaning(text, table, world) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("urdf", "part"), [(furniture.lid(), "lid"), (furniture.door(), "door")], ids=["lid", "door"]
)
def test_a_part_is_called_by_how_it_moves_whatever_its_name(tmp_path, urdf, part):
    with closing(Table("", 1, furniture.furnished(tmp_path, urdf))) as table:
        assert meaning(f"shut the {part}", table, table.start()) == "close thing_b"
        with pytest.raises(RefusedError, match="there is no drawer"):
            meaning("shut the drawer", table, table.start())


def test_of_two_drawers_one_is_the_top_one(tmp_path):
    with closing(Table("", 1, furniture.furnished(tmp_path, furniture.two_drawers()))) as table:
        assert meaning("open the top drawer", table, table.start()) == "open thing_c 1.0"
        assert meaning("shut the lower drawer", table, table.start()) == "close thing_b"
        with pytest.raises(RefusedError, match="thing_b or thing_c"):
            meaning("open the drawer", table, table.start())


def test_an_agent_is_told_what_is_fallen_inside_and_open(session):
    seen = {each["name"]: each for each in session.brain.embodiment.describe(session.rig.world())["objects"]}
    assert [name for name, each in seen.items() if each["posture"] != "upright"] == ["bottle"]
    assert seen["bottle"]["orientation"] == pytest.approx(session.rig.simulation.pose("bottle")[1], abs=1e-4)
    assert (seen["marble"]["in"], seen["cup"]["contains"], seen["cup"]["on"]) == (
        "cup",
        ["marble"],
        ["table"],
    )
    assert seen["chest"]["joints"] == pytest.approx(session.rig.simulation.joints("chest"), abs=1e-4)
    assert (seen["chest_drawer"]["shape"], seen["chest_drawer"]["open"], seen["cup"]["joints"]) == (
        "drawer",
        0,
        {},
    )


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ({"skill": "open", "object": "cup"}, "The cup has no"),
        ({"skill": "pour", "object": "mug", "into": "bowl"}, "nothing in the mug"),
        ({"skill": "pour", "object": "cup", "into": "fork"}, "The fork has no hollow"),
        ({"skill": "place", "object": "cup", "x_m": 0, "y_m": 0, "orientation": [0] * 4}, "not a rotation"),
        ({"skill": "move_to", "x_m": 0, "y_m": 0, "z_m": 1, "orientation": [0, 0, 1]}, "at least 4"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(session, step, reason):
    outcome = session.run_skills([step])
    assert not outcome.details["moved"] and reason in outcome.message


def test_a_models_tool_has_every_skill_in_no_more_entries_than_twenty():
    schema = input_schema(Table.skills)
    entries = [each["properties"]["skill"] for each in schema["$defs"].values()]
    names = [name for entry in entries for name in entry.get("enum") or [entry["const"]]]
    assert sorted(names) == sorted(skill.model_fields["skill"].default for skill in Table.skills)
    assert len(schema["properties"]["skills"]["items"]["anyOf"]) == len(entries) <= 20
    assert json.dumps(schema).count('"anyOf"') <= 16, "the API takes no more unions in a strict tool"
    assert "stand: Stand an object upright" in json.dumps(schema)
    call = dict.fromkeys(("movement_plan", "educational_note", "success_criteria"), "")
    assert (
        plan_from(call | {"skills": [{"skill": "stand", "object": "a"}]}, Table.skills).steps[0].skill
        == "stand"
    )


@pytest.mark.slow
def test_undo_lays_a_bottle_down_again(session):
    world = session.rig.simulation
    lying_m = world.pose("bottle")[0]
    assert done(session, "stand the bottle up").startswith("Stood the bottle upright")
    assert world.pose("bottle")[0][2] == pytest.approx(0.88, abs=0.002)
    done(session, "undo")
    assert math.dist(world.pose("bottle")[0], lying_m) < 0.006


@pytest.mark.slow
def test_what_was_poured_goes_back_into_its_cup(session):
    world = session.rig.simulation
    assert done(session, "pour the marble into the bowl").startswith(
        "Poured the marble from the cup into the bowl"
    )
    assert world.touching("marble") == {"bowl"}
    done(session, "put it back")
    assert world.touching("marble") == {"cup"}


@pytest.mark.slow
def test_what_the_fingers_cannot_reach_in_a_cup_is_poured(session):
    assert done(session, "put the marble in the bowl").endswith("so it was poured.")
    assert session.rig.simulation.touching("marble") == {"bowl"}


def test_a_marble_need_not_lie_still_in_a_cup_that_is_held(session, monkeypatch):
    world, run, ways = session.rig.simulation, session.rig.run, itertools.cycle((0.1, 0.1, -0.1, -0.1))

    def stirred():
        if world.pose("cup")[0][2] > 0.85:
            world.engine.set_velocity("marble", (next(ways), 0, 0), (0, 0, 0))
        return run()

    monkeypatch.setattr(session.rig, "run", stirred)
    outcome = session.do("pick up the cup")
    assert outcome.ok, outcome.message
    assert np.ptp([each.position("marble") for each in session.trace[-5:]], axis=0).max() > 0.001


@pytest.mark.slow
def test_a_model_can_call_the_household_skills_under_the_apis_strict_rules(session, monkeypatch):
    answer = tool_call(
        [{"skill": "open", "object": "chest", "fraction": 1}, {"skill": "stand", "object": "bottle"}]
    )
    del answer["content"][1]["input"]["keyframes"]
    with ClaudeMock() as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(session.brain, "planner", choose_planner("auto", MODELS[0], 60))
        api.answers.append(answer)
        assert done(session, "tidy up") == "Opened the chest drawer, then stood the bottle upright."
    assert not api.violations and [request["tools"][0]["strict"] for request in api.requests] == [True]


@pytest.mark.slow
def test_a_drawer_is_opened_to_reach_into_it_and_undo_closes_it_last(session):
    world = session.rig.simulation
    began_m = world.pose("block")[0]
    assert "the chest drawer was opened first" in done(session, "put the block in the chest")
    assert world.touching("block") == {"chest_drawer"}
    assert done(session, "is the drawer open?").startswith("Yes")
    done(session, "undo")
    assert math.dist(world.pose("block")[0], began_m) < 0.005
    assert max(map(abs, world.joints("chest").values())) < 0.005
