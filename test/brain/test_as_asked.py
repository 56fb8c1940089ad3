"""A command is done only if the world ends as its words asked. What cannot end so is refused."""

import math
import random
import re
from contextlib import closing

import numpy as np
import pytest

from harness.crates import BEGAN, START, planned
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.session import Session
from robolab_ros.errors import RefusedError
from robolab_ros.models.crates import crate


def after(*texts, world=START):
    """The world that the plans expect, with no physics."""
    for text in texts:
        world = planned(text, world)[1].world
    return world


def shift_m(name, end):
    """Outward and to the left, as seen from the base."""
    x, y = BEGAN[name][:2] / math.hypot(*BEGAN[name][:2])
    return np.array([[x, y], [-y, x]]) @ (end.position(name) - BEGAN[name])[:2]


def astray(world):
    return [name for name in BEGAN if math.dist(world.position(name), BEGAN[name]) > 0.005]


@pytest.fixture
def session(tmp_path):
    with closing(Session(OfflinePlanner(), Memory(tmp_path / "memory.json"))) as made:
        yield made


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("put crate 4 at -1.3, 0.2, 0.42", "to stand squarely on"),
        ("put crate 4 at -1.3, 0.35, 0.45", "to stand squarely on"),
        ("put crate 4 at 0, 1.3, 0.07", "nothing at"),
        ("put crate 2 at -1.3, 0.35, 0.42", "nothing at"),
        ("put 3 on 2, then put crate 4 at -1.3, 0.35, 0.42", "crate_3 is there"),
        ("put 1 on 2 and 2 on 3", "was to be on crate_2"),
        ("put 1 on 2 and 3 on 2", "was to be on crate_2"),
        ("move crate 1 closer", "crate_1 cannot be set down at"),
        ("move all 3 crates aside", "does not say which"),
        ("stack crates 1, 2 and 3, then put both aside", "does not say which"),
        ("go home, raise the shoulder, then raise the shoulder", "at its limit"),
    ],
)
def test_what_cannot_end_as_asked_is_refused(text, reason):
    with pytest.raises(RefusedError, match=reason):
        after("put crate 2 at -1.3, 0.35", text)


def test_a_point_on_top_of_a_crate_is_judged_against_that_point(session):
    assert session.do("put crate 2 at -1.3, 0.35").ok
    outcome = session.do("put crate 4 at -1.3, 0.353, 0.42")
    miss_mm = 1000 * math.dist(session.rig.world().position("crate_4")[:2], (-1.3, 0.353))
    assert outcome.message.startswith("Put crate 4 on crate 2")
    assert (
        outcome.details["measured"][0]["error_m"] * 1000 == pytest.approx(miss_mm, abs=0.01) and miss_mm > 2
    )


@pytest.mark.parametrize("number", [1, 9, 16, 22])
def test_a_direction_is_relative_to_the_crate_as_seen_from_the_base(number):
    name = f"crate_{number}"
    for text, sign in ((f"move crate {number} to the left", 1), (f"slide crate {number} right", -1)):
        outward_m, left_m = shift_m(name, after(text))
        assert sign * left_m > max(0.05, abs(outward_m)), text


def test_so_is_a_direction_with_a_distance():
    assert shift_m("crate_4", after("shift crate 4 left by 20 cm")) == pytest.approx([0, 0.2], abs=1e-3)
    assert shift_m("crate_20", after("move crate 20 back 5 cm")) == pytest.approx([-0.05, 0], abs=1e-3)
    assert shift_m("crate_1", after("move crate 1 forward")) == pytest.approx([0.3, 0], abs=1e-3)
    assert after("put crate 17 on the left").position("crate_17")[1] > 1


def test_beside_is_where_the_other_crate_ends():
    for text, pair in (
        ("put 14 beside 22", (14, 22)),
        ("pick up 2, then put crate 9 beside crate 2", (9, 2)),
    ):
        end = after(text)
        assert math.dist(*(end.position(f"crate_{number}") for number in pair)) < 0.65


def test_results_and_memory_say_what_was_done_and_not_what_was_said(session):
    texts = ("pick up crate 1", "put it back", "go home", "turn left 45 degrees", "bow")
    results = [session.do(text).message for text in texts]
    rows = [movement.done for movement in reversed(session.brain.memory.movements())]
    put_back = re.fullmatch(
        r"(Moved crate 1 to \(1\.\d+, -?0\.\d+\)), within \d mm of its target\.", results[1]
    )
    assert rows == [
        "Picked up crate 1.",
        f"{put_back[1]}.",
        "Went home.",
        "Turned the base to 45°.",
        "Bowed.",
    ]
    assert results[2:] == rows[2:]


def test_undo_takes_back_the_last_clause_only():
    assert astray(after("put 1 on 2, then put 3 on 4, then undo that")) == ["crate_1"]


def test_a_tower_asked_for_by_its_height_is_that_high():
    end = after("hover over crate 22", "build a tower three crates high")
    assert max(end.position(name)[2] for name in BEGAN) == pytest.approx(0.7)


def test_everything_goes_back_to_where_it_began(session):
    for text in ("put crate 1 on crate 2", "put crate 1 on crate 3", "put everything back"):
        outcome = session.do(text)
        assert outcome.ok, outcome.message
    assert not astray(session.rig.world())


def test_so_does_a_crate_that_no_command_moved():
    pushed = CrateWorld(START.joints, {**START.objects, "crate_1": crate("crate_1", (1.3, 0.0, 0.14))})
    assert not astray(after("put all the crates back", world=pushed))
    assert not astray(after("put crate 1 on crate 2", "put crate 1 back where it started", world=pushed))


@pytest.mark.parametrize("seed", range(3))
def test_everything_goes_back_after_any_commands(seed):
    chance, world = random.Random(seed), START
    for _ in range(4):
        one, other = chance.sample([1, 2, 3, 14, 15, 22, 23], 2)
        world = after(
            chance.choice(["put {} on {}", "put {} on {}", "pick up {}"]).format(one, other), world=world
        )
    assert astray(world) and not astray(after("put everything back", world=world))


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("build a 3-2-1 pyramid", "build a 3-2-1 pyramid"),
        ("What can you cook?", "What can you cook"),
        ("Wave, then Juggle the Boxes twice, and go home", "Juggle the Boxes twice"),
        ("nod after tossing block two", "tossing block two"),
        ("Don’t wave", "Don’t"),
        ("wave UNLESS it rains", "UNLESS"),
        ("pick up the box", None),
        ("put that one on those", "put that one on those"),
    ],
)
def test_a_refusal_quotes_only_the_users_own_words(text, quoted):
    with pytest.raises(RefusedError) as refusal:
        after(text)
    said = re.split(r"Try |as in ", str(refusal.value))[0]
    assert re.findall(r'"(.*)"', said) == ([quoted] if quoted else [])
