"""Everyday wording, boiled down to clauses in a small vocabulary. A word that is not known stays as it is."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from robolab_ros.brain.language.numbers import with_digits
from robolab_ros.errors import RefusedError

_COURTESIES = (
    r"if you (?:do not|would not|don't|wouldn't) mind|if (?:you (?:can|could|would|will|please)|possible)"
    r"(?= *(?:[,;]|$))",
    r"when(?:ever)? you(?: are|'re) ready|when you (?:can|get a chance)|why don't you|how about(?: you)?",
    r"(?:would|do) you mind|(?:would|could|will) you be (?:so kind as|able|kind enough) to|are you able to",
    r"(?:can|could|would|will) (?:you|u|we)|(?:is it|would it be) possible (?:for you )?to|do me a favou?r"
    r"(?: and)?",
    r"(?:i|we)(?: would|'d) (?:like|love)(?: for)?(?: you| the (?:arm|robot))? to(?: see you)?",
    r"(?:i|we) (?:want|need)(?: you| the (?:arm|robot))? to(?: see you)?|you (?:can|should|may|must|need to)",
    r"go ahead and|go(?: and)?(?= (?:get|grab|fetch|pick|push|slide)\b)",
    r"let'?s|let us|try (?:to|and)|(?:make|have|tell) the (?:arm|robot)(?: to)?|"
    r"(?:it's |it is )?time to",
    r"please|pls|plz|kindly|(?:many )?thanks(?: a lot)?|thank you(?: (?:very|so) much)?|cheers|for (?:me|us)",
    r"(?:right |for )?now|right away|just|also|carefully|gently|neatly|nicely|safely|squarely"
    r"|directly|exactly",
    r"good (?:morning|afternoon|evening)|excuse me",
    r"ok(?:ay)?|alright|all right|great|nice(?! *(?:wave|dance|bow))|good job|well done|perfect|um+|uh+",
    r"^(?:hey|hi|hello|yo|dear)(?: there)?(?:[ ,]+(?:robot|arm|claude))?(?=[ ,;]+\w)"
    r"(?![ ,]+(?:there|robot)\W*$)",
    r"^(?:robot|claude|so)\b|^arm ?,|, ?(?:robot|claude)\W*$",
)
_NEGATION = (
    r"\b(?:not|never|no|none|nothing|neither|nor|cannot|dont|without|except|avoid|refrain|instead)\b"
    r"|\b\w*n't\b"
)
_CONDITION = r"\b(?:if|unless|until|while|or|but|maybe)\b"

_NOUN = r"(?:crate|box|cube|block|container|carton|package|parcel|object)"
# In order. Each pattern stands for whole words.
_SYNONYMS = (
    (r"the (\d+) (crate|box|cube|block)(?! (?:high|tall|space|length|width|stack|tower))", r"\2 \1"),
    (rf"({_NOUN}(?:e?s)?) (?:with (?:the )?)?(?:numbers?|numbered|labell?ed|marked|named|called|id)", r"\1"),
    (r"number(?= \d)", "block"),
    (r"numbers(?= \d)", "blocks"),
    (r"(what|where|that|it)'s", r"\1 is"),
    (r"center", "centre"),
    (r"gray", "grey"),
    (r"violet", "purple"),
    (r"(?:1 )?(?:on top of|onto|on|upon|atop) (?:each other|1 another)", "together"),
    (
        r"(?<!crate )(?<!block )(?<!box )1 (?:on top of|onto|on|upon|atop) (?:another|the other)(?! "
        rf"{_NOUN}| 1)",
        "together",
    ),
    (r"(?:closest|nearest)(?: by)?|most near(?:by)?", "nearest"),
    (r"(?:farthest|furthest)(?: away)?|most distant", "farthest"),
    (r"(left|right) most", r"\1most"),
    (r"tallest|top ?most|uppermost", "highest"),
    (r"(?:claws?|jaws?|fingers|forks?|grippers?|hands?|end effector|pincers?|grabber)(?! side)", "gripper"),
    (r"(left|right) hand side", r"\1 side"),
    (r"(?:robot|robotic) arm|robot|yourself|arms", "arm"),
    (r"(?:down )?(?:on ?top of|on top off|on the top of|to the top of|atop(?: of)?|onto|on to|upon)", "on"),
    (r"underneath|beneath", "under"),
    (
        r"next to|besides?|alongside|adjacent to|close to|near to|near|by(?= the | "
        r"(?:crate|block|box|cube|nearest|it)\b)",
        "beside",
    ),
    (r"(?:to the )?towards?", "to"),
    (r"bring me", "fetch"),
    (r"(?:a ?)?hold of|(?<=hold )on(?= the | (?:crate|block|box|cube|it)\b)", ""),
    (r"(?:on|at) (?:the )?(?:very )?(?:bottom|base)(?=$| and| ,)|as (?:the )?base", "lowest"),
    (r"ground", "floor"),
    (r"(forward|backward|upward|downward|leftward|rightward)s", r"\1"),
    (r"(up|down|left|right)ward", r"\1"),
    (r"(?:counter|anti) ?clockwise|ccw", "left"),
    (r"clockwise|cw", "right"),
    (r"centimet(?:er|re)s?|cms", "cm"),
    (r"millimet(?:er|re)s?", "mm"),
    (r"met(?:er|re)s?", "m"),
    (r"degrees?|degs", "deg"),
    (r"radians?|rads", "rad"),
    (r"secs?|(?<=\d )s", "seconds"),
    (r"once more|1 more time|once again|a 2th time", "again"),
    (r"twice|a couple (?:of )?times", "2 times"),
    (r"thrice|a few times|several times", "3 times"),
    (r"once(?! you)|1 time", "1 times"),
    (
        r"(?:a )?(?:little|tiny|wee) bit|a bit|a little(?! (?:wave|dance|bow|nod|spin|twirl|stack|tower))"
        r"|slightly|somewhat|a tad|a touch",
        "slightly",
    ),
    (r"(?:pile|tower|column)", "stack"),
    (r"(?:piles|towers|columns)", "stacks"),
    (
        r"(?:you are|you're|that you are|that you're|which you are) (?:currently )?(?:holding|carrying)",
        "held",
    ),
    (r"(?<=\w )(?<!so )(?<!me )(?:that|which) (?:is|are)|sitting|standing|located|lying", ""),
    (r"the|your|its|my|our", ""),
)
# What `sentences` adds for the crate arm's own rules, to which every object is a crate.
_CRATE_WORDS = (
    (rf"(?:(?:wooden|wood|brown) )?{_NOUN}", "crate"),
    (rf"(?:(?:wooden|wood|brown) )?{_NOUN}e?s", "crates"),
    (r"(?:a|any|some|a random|any random|1 of|any of) crates?|something|anything|any 1", "any crate"),
    (r"another(?: crate| 1)?|a different (?:crate|1)", "another crate"),
    (r"a (?:couple|pair) (?:of )?crates", "2 crates"),
    (r"(left|right) side", r"\1"),
    (r"below", "under"),
    (r"crate crate", "crate"),
)
_GERUNDS = {
    "picking": "pick", "grabbing": "grab", "lifting": "lift", "taking": "take", "putting": "put",
    "placing": "place", "setting": "set", "moving": "move", "stacking": "stack", "waving": "wave",
    "going": "go", "returning": "return", "opening": "open", "closing": "close", "dropping": "drop",
    "building": "build", "turning": "turn", "rotating": "rotate", "nodding": "nod", "bowing": "bow",
    "spinning": "spin", "dancing": "dance", "raising": "raise", "lowering": "lower", "releasing": "release",
    "pickup": "pick up", "bringing": "bring", "fetching": "fetch", "piling": "stack", "making": "make",
    "pushing": "push", "sliding": "slide", "grasping": "grasp", "removing": "remove",
}  # fmt: skip
_THEN = (
    r";|\b(?:then|after (?:that|this|which)|afterwards?|finally|lastly|followed by|and next|subsequently"
    r"|(?:when|once) (?:you are |you're |that's |that is )?(?:done|finished))\b|(?:^|(?<=[,;] ))next\b"
    r"(?! (?:to|near|clos))"
)
_JOINS = r"[,;!?]|\.(?!\d)|\b(?:and|then|after|before)\b"


def sentences(text: str) -> list[str]:
    """The parts of a command that are to be done in turn, with every object a crate. Raises RefusedError."""
    return [_in_crate_words(part) for part in _sentences(text)]


def _in_crate_words(sentence: str) -> str:
    return _replaced(sentence, _CRATE_WORDS)


def _sentences(text: str) -> list[str]:
    typed, text = text, _spaced(text)
    text = re.sub(r"\buntil(?= (?:it|they) (?:is|are|sits|rests|lies)\b)", "till", text)
    for courtesy in _COURTESIES:
        text = _squeezed(re.sub(rf"(?<!\w)(?:{courtesy})(?!\w)", " ", text))
    if re.search(r"(?<![\d.])\d{10}", text):
        raise RefusedError("a number in that command is too large")
    text = re.sub(r"\b(shake your head) no(?= ;| ,|$)", r"\1", text)
    if found := re.search(_NEGATION, text):
        raise RefusedError(
            f'the offline planner takes no negations ("{_typed(found[0], typed)}"): '
            "say only what the arm should do"
        )
    if found := re.search(_CONDITION, text):
        raise RefusedError(
            f'the offline planner takes no conditions or choices ("{_typed(found[0], typed)}")'
        )
    text = re.sub(r"\bpick(?: up)? and (?=place|put|set|move|stack)", "pick& ", text)
    text = " ".join(_GERUNDS.get(word, word) for word in text.split())
    parts = [_plain(part) for sentence in re.split(_THEN, text) for part in _in_order(sentence)]
    return [part for part in parts if part]


def as_typed(piece: str, text: str) -> str:
    """The user's own words for a piece of one of the text's sentences: the whole text, if no part gives
    it."""
    cuts = [(0, 0), *(found.span() for found in re.finditer(_JOINS, text, re.IGNORECASE)), (len(text), 0)]
    for length in (1, 2, 3):
        for (_, start), (end, _) in zip(cuts, cuts[length:], strict=False):
            with suppress(RefusedError):
                if _sentences(part := text[start:end].strip()) == [piece]:
                    return part
    return text


def _typed(word: str, text: str) -> str:
    """The word of `text` that was read as `word`."""
    return next((each for each in re.findall(r"[\w'’]+", text) if word in _spaced(each).split()), text)


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _spaced(text: str) -> str:
    """Lower case, with a space around each word, number and comma, and `;` at the end of each sentence."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("−", "-")
    for pattern, replacement in (
        (r"\b(?:no|nr|num)\b\.? ?(?=\d)|#", " number "),
        (r"°", " deg "),
        (r"&", " and "),
        (r"(?<![\w.])\.(?=\d)", "0."),
        (r"(?<=\d) ?[–—] ?(?=\d)|(?<=\d)-(?=\d)", " through "),
        (r"(?<=[a-z])-(?=\w)|(?<=\d)-(?=[a-z])|[_\"“”`=:()\[\]\ufeff\u200b]|(?<!\w)'|'(?!\w)| [-–—] ", " "),
        (r"(?<=[a-z])(?=\d)|(?<=\d)(?!(?:st|nd|rd|th)\b)(?=[a-z])", " "),
        (r"[!?;\n]|\.(?!\d)", " ; "),
        (r",", " , "),
    ):
        text = re.sub(pattern, replacement, text)
    return _squeezed(text)


def _in_order(sentence: str) -> list[str]:
    sentence = _trimmed(sentence)
    if found := re.fullmatch(r"(after|before) (?:you )?(.+?) , (.+)", sentence):
        return [found[2], found[3]] if found[1] == "after" else [found[3], found[2]]
    if found := re.fullmatch(r"(.+) (after|before) (?:you )?(?!the other|another)(.+)", sentence):
        return [found[1], found[3]] if found[2] == "before" else [found[3], found[1]]
    return [sentence]


def _trimmed(text: str) -> str:
    text = re.sub(r"(?:, )+,", ",", _squeezed(text))
    return re.sub(
        r"^(?:(?:,|and|first(?: of all)?|start by|finish by)(?: |$))+|(?: (?:,|and|first))+$", "", text
    )


def _plain(sentence: str) -> str:
    sentence = with_digits(
        re.sub(
            r"\bthe one\b(?= (?:on|in|under|below|beneath|next|beside|between|that|which|to) )",
            "the object",
            _trimmed(sentence),
        )
    )
    return _trimmed(_replaced(sentence, _SYNONYMS).replace(", and ", "and ").replace("'s ", " 's "))


def _replaced(sentence: str, synonyms: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in synonyms:
        sentence = _squeezed(re.sub(rf"\b(?:{pattern})\b", replacement, sentence))
    return sentence
