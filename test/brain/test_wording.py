"""What the offline planner makes of everyday wording, on the standard layout."""

import random
from functools import cache

import pytest

from harness import crates
from robolab_ros.brain.crates.reader import CrateReader
from robolab_ros.brain.language.amounts import numeral
from robolab_ros.brain.language.clauses import NotUnderstoodError, clauses_of
from robolab_ros.brain.offline import is_stop
from robolab_ros.errors import RefusedError

MEANINGS = {
    "Pick up crate_7.": (
        "Could you please grab box number seven?",
        "Hey robot, would you mind picking up crate #7 for me? Thanks!",
        "PICK CRATE_7 UP",
        "lift the 7th crate off the ground",
        "take hold of block no. 7",
        "go and get crate 7",
        "bring me box 7",
        "pick-up crate\uff17",
    ),
    "Shake.": ("shake your head", "Shake your head no."),
    "Pick up crate_21.": ("fetch crate twenty-one", "raise the twenty first box"),
    "Pick up crate_1.": (
        "pick up the closest one",
        "get me the box that's nearest to the base",
        "grab a crate",
    ),
    "Pick up crate_20.": ("pick up the crate that is farthest away",),
    "Pick up crate_22.": ("pick up the one on top of crate 14",),
    "Pick up crate_14. On the way, crate_22 is set aside to uncover crate_14.": ("pick up crate fourteen",),
    "Set crate_1 on crate_2.": (
        "put crate one on top of crate two",
        "stack 1 onto 2",
        "place the nearest crate on the second nearest",
        "I want crate 1 on crate 2",
        "carry box 1 over to box 2 and set it on top",
    ),
    "Set crate_1 on crate_2, then set crate_3 on crate_4.": ("put 1 on 2 and 3 on 4",),
    "Set crate_2 on crate_1, then set crate_3 on crate_2.": (
        "Stack the three nearest crates",
        "stack crates one, two, and three",
        "pile up crates 1-3",
        "put the 3 closest boxes on top of each other",
        "build me a tower three crates high",
        "stack crate 3 on crate 2 on crate 1",
        "stack crates 2 and 3 with crate 1 at the bottom",
    ),
    "Set crate_1 at (0.000, -1.200).": (
        "move crate 1 to x=0, y=-1.2",
        "put crate 1 at (0, -120 cm)",
        "take crate one to zero, minus one point two",
    ),
    "Set crate_1 at (1.480, 0.000).": ("move crate 1 forward by 38 cm",),
    "Set crate_2 on the floor within 0.90 m of (-1.30, 0.00).": ("put crate 2 behind you",),
    "Pick up crate_1, then set crate_1 at (1.100, 0.000).": (
        "pick up crate 1 and put it back",
        "grab crate 1; return it to its original position",
    ),
    "Pick up crate_1, then set crate_1 on the floor.": (
        "pick up crate 1, then put it down",
        "Grab crate 1. Now drop it.",
    ),
    "Pick up crate_2, then wave.": ("wave after picking up crate 2", "before you wave, pick up crate 2"),
    "Wave, then nod, then go home.": ("first wave, next nod, and finally go home",),
    "Wave.": ("give me a wave", "say hi", "Good morning! Please wave your hand at the camera."),
    "Wave slowly.": ("wave slowly",),
    "Go home.": ("return to your starting position", "go back home", "reset the arm"),
    "Set the gripper at (0.845, 0.000, 1.613). On the way, the gripper is moved 5 cm outwards to reach that "
    "height.": ("go up half a metre", "raise the arm by 50cm"),
}

REFUSALS = {
    "negations": (
        "don't pick up crate 3",
        "Do NOT wave",
        "never go home",
        "stack three crates without crate 2",
    ),
    "conditions": ("pick up any crate but 3", "wave if crate 3 is near", "pick up crate 3 or crate 4"),
    "does not understand": (
        "pick up the red crate",
        "pick up crate 3 and throw it",
        "pick up crate 3.5",
        "pick up crate -1",
        "stop picking up crate 3",
        "what is crate 3?",
        "wave tomorrow",
        "move crate 1",
        "抓起 crate 3",
    ),
    "would not end as asked": ("put crates 1 and 14 on crate 22",),
    "too large": (f"turn left {'9' * 400} degrees",),
    "different objects": ("stack crates" + " 1" * 150, "stack crates 2 and 2"),
    "nothing to do": ("please", "?!"),
    "there is no crate_100": ("pick up crate one hundred",),
    "does not say which": ("pick up the crate", "put it down", "stack them"),
    "not held": ("drop crate 3",),
    "one crate at a time": ("pick up crates 1 and 2",),
    "is not on": ("take crate 1 off crate 2",),
    "crate_2 is there": ("put crate 1 at 1.0, 0.47",),
    "out of reach": ("move crate 1 to 3, 3", "go to 1000, 0, 0", "move down 2 meters"),
    "no higher than 4": ("stack five crates", "stack all the crates"),
    "degrees or radians": ("set the elbow to 1",),
    "from 1 to 10 times": ("wave 100 times", "nod zero times"),
}


@pytest.fixture(scope="module")
def planned():
    return cache(lambda text: crates.planned(text)[0].movement_plan)


@pytest.mark.parametrize(("meaning", "wordings"), MEANINGS.items())
def test_wordings_of_one_meaning_give_one_plan(planned, meaning, wordings):
    assert {text: planned(text) for text in wordings} == dict.fromkeys(wordings, meaning)


@pytest.mark.parametrize(("reason", "wordings"), REFUSALS.items())
def test_what_is_not_fully_understood_is_refused(planned, reason, wordings):
    for text in wordings:
        with pytest.raises(RefusedError, match=reason):
            planned(text)


def test_one_unknown_word_or_negation_anywhere_refuses_the_whole_command(planned):
    for text in (text for wordings in MEANINGS.values() for text in wordings):
        words = text.split()
        for index in range(len(words) + 1):
            for extra in ("zorp", "not"):
                with pytest.raises(NotUnderstoodError):
                    clauses_of(" ".join([*words[:index], extra, *words[index:]]), [], CrateReader)


def test_shuffled_words_give_a_plan_or_a_refusal_and_nothing_else(planned):
    texts = [text.split() for wordings in (*MEANINGS.values(), *REFUSALS.values()) for text in wordings]
    pool = [word for words in texts for word in words] + ["9" * 400, "0", "-0.5", "them", "0th", "99th"]
    chance, refused = random.Random(4), 0
    for _ in range(400):
        words = list(chance.choice(texts))
        words[chance.randrange(len(words))] = chance.choice(pool)
        try:
            planned(" ".join(words))
        except RefusedError:
            refused += 1
    assert 260 < refused < 400


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("a hundred and eighty", "180"),
        ("three hundred sixty", "360"),
        ("one point two five", "1.25"),
        ("two and a half", "2.5"),
        ("one two three", "1"),
        ("someone often", ""),
    ],
)
def test_numbers_in_words(words, digits):
    assert numeral([*words.split(), ";"])[1] == digits


def test_phrases_nested_as_deep_as_a_command_allows_are_refused(planned):
    for text in ("put box" + " on box" * 70, "pick up the box" + " nearest to the box" * 25):
        with pytest.raises(RefusedError):
            planned(text)


def test_stop_is_told_from_other_commands():
    assert all(map(is_stop, ("STOP!", "stop, stop", "please halt now", "freeze", "hold still")))
    assert not any(map(is_stop, ("don't stop", "wave then stop", "", "stopwatch")))


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("crate 1, on top of crate 2", "put crate 1 on top of crate 2"),
        ("crate 2 under crate 1", "put crate 2 under crate 1"),
        ("pik up crate 3", "pick up crate 3"),
        ("put the heavy crate on crate 2", "put the crate on crate 2"),
        ("put crate 2 on crate 1 tomorrow", "put crate 2 on crate 1"),
        ("put the banana on crate 2", None),
        ("demolish the tower", None),
        ("yank crate 22 off crate 14", None),
        ("put crate 1 somewhere below crate 2 tomorrow", None),
    ],
)
def test_a_suggestion_is_well_formed_and_turns_nothing_round(planned, text, suggestion):
    with pytest.raises(RefusedError, match="does not understand") as refusal:
        planned(text)
    assert str(refusal.value).endswith(f'Try "{suggestion}", or "help"' if suggestion else 'Try "help"')
