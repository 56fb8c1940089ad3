"""From text to a lattice of words. Nothing is rewritten, and no entry comes before another.

At each position the longest entry is read, as any lexer does, and a single word is also read as itself. A
world's own names come first: no entry hides one, and where one stands, it means no part of the robot.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from robolab_ros.brain.language.amounts import numeral
from robolab_ros.brain.language.grammar import Chart, Roles, Vocabulary

_TOKEN = re.compile(
    r"""(?P<number>\b(?:no|nr|num)\b\.?[ ]?(?=\d)|\#)
    | (?P<through>(?<=\d)[ ]?[–—][ ]?(?=\d)|(?<=\d)-(?=\d))
    | \d+(?:st|nd|rd|th)\b
    | (?:(?<!\w)[-−])?(?:\d+(?:\.\d+)?|(?<![\w.])\.\d+)
    | [^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)* | (?<=\w)['’]s\b
    | (?P<stop>[.!?;\n])
    | (?P<blank>[\s_"“”'’`=:()\[\]\ufeff\u200b]|(?<=\w)-(?=\w)|(?<=[ ])[-–—](?=[ ]))
    | .""",
    re.VERBOSE | re.IGNORECASE,
)
_ON = "(on top (of|off)|ontop of|on the top of|to the top of|atop [of]|onto|on to|upon)"
_ARTICLE = "(the|your|its|my|our)"
_COURTESIES = (
    "if you (do not|would not|don't|wouldn't) mind|(when|whenever) (you are|you're) ready",
    "when you (can|get a chance)|why don't you|how about [you]|(would|do) you mind|are you able to",
    "you (can|should|may|must|need to)|um|umm|uh|uhh",
    "(would|could|will) you be (so kind as|able|kind enough) to|(can|could|would|will) (you|u|we)",
    "(is it|would it be) possible [for you] to|do me a (favor|favour) [and]",
    "((i|we) would|i'd|we'd) (like|love) [for] [you|the (arm|robot)] to [see you]",
    "(i|we) (want|need) [you|the (arm|robot)] to [see you]|(make|have|tell) the (arm|robot) [to]",
    "go ahead and|let ('s|us)|lets|try (to|and)|[it ('s|is)] time to|for (me|us)|[right|for] now|right away",
    "please|pls|plz|kindly|[many] thanks [a lot]|thank you [(very|so) much]|cheers|excuse me",
    "good (morning|afternoon|evening|job)|ok|okay|alright|all right|great|nice|well done|perfect",
    "just|also|carefully|gently|neatly|nicely|safely|squarely|directly|exactly",
)
# These add nothing to what the skills do anyway: what is set beside another is set square to it.
_SQUARELY = (
    "with [their|the] (edges|sides) (aligned|lined up|flush)|in ([the] same|a straight) (row|line) as it"
)
_GERUNDS = {
    "picking": "pick", "grabbing": "grab", "lifting": "lift", "taking": "take", "putting": "put",
    "placing": "place", "setting": "set", "moving": "move", "stacking": "stack", "waving": "wave",
    "going": "go", "returning": "return", "opening": "open", "closing": "close", "dropping": "drop",
    "building": "build", "turning": "turn", "rotating": "rotate", "nodding": "nod", "bowing": "bow",
    "spinning": "spin", "dancing": "dance", "raising": "raise", "lowering": "lower", "releasing": "release",
    "bringing": "bring", "fetching": "fetch", "piling": "stack", "making": "make", "pushing": "push",
    "sliding": "slide", "grasping": "grasp", "removing": "remove", "pouring": "pour",
    "shutting": "shut",
}  # fmt: skip
ENTRIES = {
    # What is passed over.
    "SKIP": "|".join((*_COURTESIES, _SQUARELY, _ARTICLE))
    + "|(a hold|ahold|hold) of|sitting|standing|located|lying|[very|really|nice and] (quickly|fast)",
    "SLOWLY": "[very|really|nice and] (slowly|slow)",
    # An article that has lost its noun, which no pattern takes.
    "DANGLING": f"{_ARTICLE} (in|into|on|onto|to|at|over|up|down|off|out|under|between|it|and|,|;)",
    "GRIPPER": "claw|claws|jaw|jaws|fingers|fork|forks|gripper|grippers|hand|hands|end effector"
    "|pincer|pincers|grabber",
    "ARM": "[robot|robotic] arm|robot|yourself|arms",
    "GROUND": "floor|ground|table|board|tabletop|desk|workspace",
    "THE_ONE": "the one",
    ",": "if (you (can|could|would|will|please)|possible) (,|;)",
    "and": "&",
    "then": "after (that|this|which)|afterward|afterwards|finally|lastly|followed by|subsequently"
    "|(when|once) [you are|you're|that ('s|is)] (done|finished)",
    "is": "'s",
    "number": "numbered|labeled|labelled|marked|named|called|id",
    "centre": "center",
    "grey": "gray",
    "purple": "violet",
    "stack": "pile|tower|column",
    "stacks": "piles|towers|columns",
    "held": "[that|which] (you are|you're) [currently] (holding|carrying)",
    "fetch": "bring me",
    "on": f"[down] {_ON}",
    "together": f"({_ON}|on) (each other|one another)",
    "under": "underneath|beneath",
    "beside": "next to|besides|alongside|adjacent to|close to|near [to]",
    "to": "[to the] (toward|towards)",
    "nearest": "(closest|nearest) [by]|most (near|nearby)",
    "farthest": "(farthest|furthest) [away]|most distant",
    "leftmost": "left most",
    "rightmost": "right most",
    "highest": "topmost|top most|uppermost",
    "upright": "[the] right (way|side) up|on its (base|bottom|feet)",
    "side": "hand side",
    "forward": "forwards",
    "backward": "backwards",
    "up": "upward|upwards",
    "down": "downward|downwards",
    "left": "leftward|leftwards|(counter|anti) clockwise|counterclockwise|anticlockwise|ccw",
    "right": "rightward|rightwards|clockwise|cw",
    "slightly": "[a] (little|tiny|wee) bit|a (bit|tad|touch)|somewhat",
    "again": "once (more|again)|(one|1) more time|a (second|2nd) time",
    "mm": "millimeter|millimeters|millimetre|millimetres",
    "cm": "centimeter|centimeters|centimetre|centimetres|cms",
    "m": "meter|meters|metre|metres",
    "deg": "degree|degrees|degs|°",
    "rad": "radian|radians|rads",
    "seconds": "second|sec|secs|s",
}
# These hide nothing, since their words can also mean what they say: "a little wave".
_OVERLAPPING = {
    "SKIP": "(that|which) (is|are|'s)",
    "slightly": "a little",
    "together": f"one ({_ON}|on) (another|the other|each other)",
}
_NEVER_A_NAME = frozenset(("GRIPPER", "ARM", "GROUND"))
_LONGEST, _ALSO = (
    "|".join(f"({pattern}) +{meaning}" for meaning, pattern in entries.items())
    for entries in (ENTRIES, _OVERLAPPING)
)


@dataclass(frozen=True)
class Token:
    word: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(text):
        kind, word = match.lastgroup, match[0].casefold().replace("’", "'").replace("−", "-")
        if kind != "blank":
            found.append(Token(";" if kind == "stop" else kind or word, *match.span()))
    return found


@lru_cache(maxsize=256)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokens(unicodedata.normalize("NFKC", name)))


def vocabulary_of(names: Iterable[str], nouns: frozenset[str], adjectives: frozenset[str]) -> Vocabulary:
    """The last word of a name is a noun, and the others are adjectives. A number is read as a number."""
    own = frozenset(filter(None, map(name_words, names)))
    worded = [words for name in own if (words := [word for word in name if not word.isdecimal()])]
    own_nouns = frozenset(words[-1] for words in worded) - adjectives
    return Vocabulary(
        nouns | own_nouns, adjectives | {word for words in worded for word in words[:-1]}, own, own_nouns
    )


def singular(word: str, nouns: frozenset[str]) -> str | None:
    endings = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("dice", "die"))
    stems = (word.removesuffix(end) + new for end, new in endings if word.endswith(end))
    return next((stem for stem in stems if stem in nouns), None)


class Text(Chart):
    """What somebody typed or said, ready to be parsed. Its last word is always a full stop."""

    def __init__(self, typed: str, vocabulary: Vocabulary) -> None:
        self.typed = unicodedata.normalize("NFKC", typed)
        self.tokens = tokens(f"{self.typed};")
        words = tuple(token.word for token in self.tokens)
        as_typed = Chart(words, [{word: [at + 1]} for at, word in enumerate(words)], vocabulary)
        named = _named_positions(words, vocabulary)
        entries = [_entries(as_typed, start, named) for start in range(len(words))]
        self.slow = [at for at, found in enumerate(entries) if "SLOWLY" in found and at not in named]
        """Where the text asks for a slow motion."""
        # Whatever can be read after a word that is passed over can be read before it too.
        for edges in reversed(entries):
            for after in (*edges.pop("SKIP", ()), *edges.pop("SLOWLY", ())):
                for word, ends in entries[after].items():
                    edges[word] = list(dict.fromkeys([*edges.get(word, ()), *ends]))
        super().__init__(words, entries, vocabulary)

    def quote(self, start: int, end: int) -> str:
        return self.typed[self.tokens[start].start : self.tokens[end - 1].end]

    def whole(self, pattern: str) -> list[Roles]:
        return [roles for end, roles in self.match(f"({pattern}) (,|;)*", 0) if end == len(self.words)]


def _named_positions(words: tuple[str, ...], vocabulary: Vocabulary) -> set[int]:
    named = {at for at, word in enumerate(words) if singular(word, vocabulary.own_nouns)}
    for name in vocabulary.names:
        for start in range(len(words) - len(name)):
            if words[start : start + len(name)] == name:
                named.update(range(start, start + len(name)))
    return named


def _entries(as_typed: Chart, start: int, named: set[int]) -> dict[str, list[int]]:
    word = as_typed.words[start]
    found = [(end, meaning) for end, roles in as_typed.match(_LONGEST, start) for meaning in roles]
    found += [(start + 1, word), (start + 1, _GERUNDS.get(word, word))]
    length, digits = numeral(as_typed.words[start:])
    found += [(start + length, digits)] if length else []
    longest = max(end for end, _ in found if end == start + 1 or named.isdisjoint(range(start, end)))
    found = [(end, meaning) for end, meaning in found if end >= longest]
    found += [(end, meaning) for end, roles in as_typed.match(_ALSO, start) for meaning in roles]
    edges: dict[str, list[int]] = {}
    for end, meaning in dict.fromkeys(found):
        if not (meaning in _NEVER_A_NAME and end - 1 in named):
            edges.setdefault(meaning, []).append(end)
    return edges
