"""One vocabulary in both scenes: what words mean, with no physics. Skills are noted, and not rehearsed."""

import random
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from harness.crates import START as CRATES
from harness.crates import planned
from robolab_ros.brain import Table
from robolab_ros.brain.conversation import AmbiguousError
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.planner import Request
from robolab_ros.brain.sequence import MotionSequence
from robolab_ros.errors import RefusedError
from robolab_ros.models.world_file import WorldSpec


def box(color, side_m, *position_m):
    return {"shape": "box", "color": color, "size_m": [side_m] * 3, "position_m": position_m}


OBJECTS = {
    "red_block": box("red", 0.04, -0.2, 0.3),
    "block_7": box("green", 0.04, -0.2, 0.3, 0.86),
    "big": box("blue", 0.06, -0.1, 0.1),
    "small": box("blue", 0.03, -0.2, -0.25, 0.82),
    "soup_can": {
        "shape": "cylinder",
        "color": "red",
        "radius_m": 0.02,
        "height_m": 0.06,
        "position_m": [-0.1, 0.0],
    },
    "ball": {"shape": "sphere", "color": "orange", "radius_m": 0.02, "position_m": [0.0, 0.25]},
    "bin": {"shape": "container", "color": "white", "size_m": [0.2, 0.2, 0.04], "position_m": [-0.2, -0.25]},
}
MEANINGS = {
    "pick soup_can any": (
        "grab the soup can",
        "pick up the red cylinder",
        "lift the can to the right of the big block",
        "take the red thing that is next to the big blue block",
    ),
    "pick small any": ("pick up the little blue one", "get the block in the bin", "grasp the rightmost cube"),
    "pick block_7 any": ("pick up block seven", "lift the one on top of the red block", "grab the top block"),
    "put_down block_7": (
        "remove the top block",
        "unstack the blocks",
        "take the green block off the red block",
    ),
    "put_down small": ("empty the bin", "take the blue block out of the container"),
    "place_in ball bin": (
        "drop the ball into the box",
        "move the orange sphere to the bin",
        "put the round orange thing on the tray",
    ),
    "place_on small big": (
        "put the block in the bin on the biggest block",
        "put the large cube under the small cube",
    ),
    "place_beside ball big front_left None": ("put the ball to the front left of the big block",),
    "place_beside big ball right 0.05": ("place the big block 5 cm to the right of the ball",),
    "place_beside big ball left None": ("put the big block next to the ball on the left",),
    "place_between big ball soup_can": ("put the big block between the ball and the can",),
    "move_by big 0.0 0.03": ("move the big block 3 cm to the left", "shift the big block left by 30 mm"),
    "push big -0.1 0.0": ("push the big block towards me by 10 cm",),
    "turn big -90.0": ("rotate the big block to the right", "turn the big block 90° clockwise"),
    "turn ball -90.0": ("rotate right the ball",),
    "stack ('big', 'small')": ("stack the blue blocks", "make a tower of the two blue cubes"),
    "row ('red_block', 'block_7') any": ("line up the red and green blocks",),
    "hand_over ball left": ("hand the ball over to the left arm", "pass the ball to the left hand"),
    "grip True right": ("close the right gripper",),
}
ANSWERS = {
    "where is the can?": "soup_can stands on the table at (-0.100, 0.000)",
    "What's on the red block?": "block_7 is on red_block",
    "what is under block 7": "red_block is under block_7",
    "is anything in the bin?": "small is in bin",
    "how many blue blocks are there?": "there are 2 blue blocks: big and small",
    "how many yellow balls are there": "there are 0 yellow balls",
    "is the ball in the bin?": "no: ball stands on the table",
    "which block is the biggest?": "big stands",
    "what colour is the ball": "ball is orange",
    "what are you holding?": "nothing is held",
    "what did you move last?": "nothing has been moved yet",
    "What can you do?": "Say, for example: pick up the red block",
}


@pytest.fixture(scope="module")
def parts():
    with closing(Table("", 1, WorldSpec(objects=OBJECTS))) as table, closing(table.new_rig()) as rig:
        yield table, rig.world()


@pytest.fixture
def read(parts):
    class Noted(MotionSequence):
        def applied(self, step):
            return replace(self, steps=(*self.steps, step))

    def said(text):
        plans = []
        request = Request(text, parts[1], parts[0])
        request.sequence = lambda: Noted(parts[0].motions, parts[1], parts[1], None)
        if answer := OfflinePlanner().plan(request, lambda plan, sequence: plans.append(plan)):
            return answer.text
        return "; ".join(" ".join(map(str, vars(step).values())) for step in plans[0].steps)

    return said


def on_crates(text):
    result = planned(text)
    return result if isinstance(result, str) else result[1].world


def test_objects_are_found_by_colour_shape_size_and_relation(read):
    wanted = {text: meaning for meaning, texts in MEANINGS.items() for text in texts}
    assert {text: read(text) for text in wanted} == wanted


def test_questions_are_answered_and_plan_nothing(read):
    assert {text: read(text)[: len(answer)] for text, answer in ANSWERS.items()} == ANSWERS
    assert on_crates("what is on block 14?") == "crate_22 is on crate_14"
    assert on_crates("how many crates are on the floor?") == "there are 21 crates on the floor"
    assert on_crates("Where is crate 1?") == "crate_1 stands on the floor at (1.100, 0.000)"


def test_each_example_in_the_help_is_understood(read):
    for ask in (read, on_crates):
        for example in ask("help").removeprefix("Say, for example: ").split("; "):
            try:
                ask(example)
            except RefusedError as error:
                assert "understand" not in str(error)


def test_words_that_fit_several_ask_and_those_that_fit_none_refuse(read):
    with pytest.raises(AmbiguousError, match="Which do you mean: big or small"):
        read("pick up the blue block")
    for text, reason in (
        ("pick up the yellow ball", "there is no yellow ball"),
        ("pick up the ball in the bin", "ball is not in bin"),
        ("pick up the ball and where is the can", "one at a time"),
        ("move the ball below the big block", "two ways"),
        ("push the big block up left", "not directions"),
        ("pick up the bal", 'Try "pick up the ball"'),
        ("hurl the ball on the big block", 'Try "help"'),
    ):
        with pytest.raises(RefusedError, match=reason):
            read(text)


def test_the_crate_arm_has_the_same_words():
    assert on_crates("pick up block 4 on the floor").load == "crate_4"
    assert on_crates("grasp block 4 and lift it up").load == "crate_4"
    assert (
        0.05
        < np.linalg.norm(
            on_crates("move block 6 a bit to the right").position("crate_6") - CRATES.position("crate_6")
        )
        < 0.11
    )
    assert on_crates("move block 5 between blocks 4 and 6").position("crate_5")[:2] == pytest.approx(
        [0.1, 1.146], abs=0.01
    )
    for text, raised in (("remove the top block", 3), ("unstack the blocks", 0)):
        world = on_crates(text)
        assert sum(bool(world.below(name)) for name in world.objects) == raised


def test_an_unknown_word_refuses_and_shuffled_words_never_crash(read):
    texts = [text.split() for text in (*ANSWERS, *(text for texts in MEANINGS.values() for text in texts))]
    chance, pool = (
        random.Random(2),
        [word for words in texts for word in words] + ["0", "them", "other", "all"],
    )
    for _ in range(120):
        words = list(chance.choice(texts))
        words[chance.randrange(len(words))] = chance.choice(pool)
        try:
            read(" ".join(words))
        except RefusedError:
            continue
        words.insert(chance.randrange(len(words)), "zorp")
        with pytest.raises(RefusedError):
            read(" ".join(words))
