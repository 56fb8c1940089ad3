"""A world's own names come before every other word, and a suggestion says what was typed."""

import re

import pytest

from robolab_ros.brain.language.clauses import clauses_of
from robolab_ros.brain.language.grammar import literal_words
from robolab_ros.brain.language.lexicon import ENTRIES, vocabulary_of
from robolab_ros.brain.language.phrases import PHRASE_PATTERNS
from robolab_ros.brain.language.verbs import VERBS, pick, put
from robolab_ros.errors import RefusedError

WORDS = literal_words([*ENTRIES.values(), *PHRASE_PATTERNS, *(pattern for pattern, _ in VERBS)])
LONGER = "salt_and_pepper no_entry_sign left_block my_cup top_plate right_now next_to block_07 Fork_2b 叉子"


class Words:
    patterns = ()

    def __init__(self, *names):
        self.vocabulary = vocabulary_of(names, frozenset(["block"]), frozenset(["red"]))


def reading(text, *names):
    (clause,) = clauses_of(text, [], Words("red_block", *names))
    return clause.readings[0]


def test_any_word_of_the_grammar_can_be_a_name():
    names = [*sorted(word for word in WORDS if word.islower()), "one", "not", "or", "then", *LONGER.split()]
    assert len(names) > 400
    for name in names:
        said = name.replace("_", " ")
        words = re.findall(r"\d+|[^\W\d]+", said.lower())
        deed, roles = reading(f"move the {said} 5 cm forward", name)
        assert deed is put and list(roles["what"].traits) == words[: len(roles["what"].traits)] != [], name
        deed, roles = reading(f"put the red block on the {said}", name)
        (anchor,) = roles["place"].anchors
        assert (roles["place"].kind, anchor.ownness) == ("on", 2 * len(words)), name


def test_a_word_keeps_its_other_meaning_where_it_cannot_be_the_name():
    deed, roles = reading("can you pick up the can?", "can")
    assert deed is pick and roles["what"].traits == ("can",)
    assert reading("put the red block on top of the stack", "top", "stack")[1]["place"].anchors[0].ownness


@pytest.mark.parametrize("name", ["fork", "salad_fork", "hand", "arm", "gripper"])
def test_a_name_never_means_a_part_of_the_robot(name):
    text = f"move the {name.split('_')[-1]} up"
    assert reading(text)[1]["way"] == "up"
    with pytest.raises(RefusedError):
        reading(text, name)
