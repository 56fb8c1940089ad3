"""The words for objects and for places, read into descriptions that mean the same in any scene."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from robolab_ros.brain.language.grammar import Reading, Roles, phrase, regex_phrase
from robolab_ros.brain.language.rules import ANGLE, LENGTH, NUMBER, POINT, metres

_LONGEST_THING = 24


@dataclass(frozen=True)
class Described:
    """A noun phrase."""

    words: str
    traits: tuple[str, ...] = ()
    """Nouns, in the singular, and adjectives. Each must fit."""
    plural: bool = False
    number: int | None = None
    by_order: bool = False
    """Whether the number came as "the seventh crate"."""
    pronoun: str = ""
    """it, them, held or moved."""
    quantifier: str = ""
    """any, another, other, all or first."""
    count: int | None = None
    extreme: str = ""
    rank: int | None = None
    """0 is "the next"."""
    anchor: "Described | str | None" = None
    where: "PlacePhrase | None" = None
    members: tuple["Described", ...] = ()
    last: int | None = None
    """Of a range that begins at `number`."""

    @property
    def is_several(self) -> bool:
        return bool(
            self.members or self.last is not None or (self.plural and self.number is None) or self.count
        )


@dataclass(frozen=True)
class PlacePhrase:
    """Where something is, or is to go."""

    kind: str
    anchors: tuple[Described, ...] = ()
    side: str = ""
    """left, right, front or back, or two of them, as in "front left". "centre" is a region too."""
    length_m: float | None = None
    widths: float | None = None
    """A length in widths of the object, as in "one block's width"."""
    slightly: bool = False
    detail: str = ""
    """A point's words, which earlier place "back" is, or "flat" for "above" and "below"."""
    names: tuple[str, ...] = ()
    """The anchors, once they have been found in a world."""

    @property
    def is_relative(self) -> bool:
        return self.kind == "shift"


regex_phrase("number", r"\d{1,9}", int)
regex_phrase("nth", r"\d{1,9}th", lambda word: int(word[:-2]))
regex_phrase("amount", NUMBER, float)
regex_phrase("length", LENGTH, metres, 2)
regex_phrase("angle", ANGLE, str, 2)
regex_phrase("point", POINT, str, 12)

_EXTREMES = {
    **{word: word for word in "nearest farthest leftmost rightmost highest lowest top bottom middle".split()},  # noqa: SIM905
    "left": "leftmost", "right": "rightmost", "upper": "top", "lower": "bottom", "stacked": "top",
    "far": "farthest", "front": "frontmost", "back": "backmost", "rear": "backmost", "centre": "middle",
    "big": "biggest", "bigger": "biggest", "biggest": "biggest", "large": "biggest", "larger": "biggest",
    "largest": "biggest", "small": "smallest", "smaller": "smallest", "smallest": "smallest",
    "little": "smallest", "tiny": "smallest", "long": "longest", "longer": "longest", "longest": "longest",
    "short": "shortest", "shorter": "shortest", "shortest": "shortest", "tall": "highest",
    "taller": "highest",
}  # fmt: skip
_EXTREME = f"(extreme= {'|'.join(_EXTREMES)})"
_DISTANCE = "(extreme= nearest|farthest|leftmost|rightmost|highest|lowest)"
_RANK = "[<rank:nth>|next +next]"
_FROM = "[(to|from) ((anchor= you|me|arm|gripper|base|centre)|<anchor:thing>)]"
_NOUN = "(<traits> [1]|1)"
_ONE = (
    "<number>",
    "<traits> <number>",
    "<number:nth> (<traits>|1) +by_order",
    "it +it",
    f"(that|this|same) [same] [{_NOUN}] +it",
    f"(held|grasped|gripped|lifted|picked [up]|grabbed) {_NOUN} +held",
    f"({_NOUN}|what|whatever) (held|in gripper|you (have|hold|picked up|grabbed)) +held",
    f"(last [moved] {_NOUN}|{_NOUN} you [last] moved [last]) +moved",
    f"{_RANK} {_EXTREME} {_NOUN} {_FROM}",
    f"[{_NOUN}] {_RANK} {_DISTANCE} {_FROM}",
    f"(top|upper|bottom) +stack {_NOUN} (of|in) stack",
    "<traits>",
    "<adjectives> 1",
    f"((a|an|any|some) [random] <traits>|(1|any) of <traits>|any 1|something|anything) +any",  # noqa: F541
    f"(another [{_NOUN}]|a different {_NOUN}) +another",
    f"other [{_NOUN}] +other",
    f"(a|an|any) {_EXTREME} <traits> +any",
)
_MANY = "(<traits>|ones)"
_SEVERAL = (
    f"<count:number> [of] {_EXTREME} [{_MANY}] {_FROM}",
    f"{_EXTREME} <count:number> [{_MANY}] {_FROM}",
    f"<count:number> <traits> {_DISTANCE} {_FROM}",
    "[any|1th +first] <count:number> [of|nearby] <traits>",
    "a (couple|pair) [of] <traits> +pair",
    "<traits> <number> (to|through|thru) [<traits>] <last:number>",
    "<number> (through|thru) [<traits>] <last:number>",
    "(everything [else +other]|(every|each) <traits>|all [of] [<count:number>] [other +other] <traits>) +all",
    "[both +pair of|all of] them [all|both +pair] +them",
    "((those|these) [<count:number>]|both +pair [of]) [<traits>] +them",
    "(others|rest [of <traits>]|remaining <traits>|group [of <traits>]) +other +all",
)
_FLAGS = {
    "pronoun": ("it", "them", "held", "moved"),
    "quantifier": ("any", "another", "other", "all", "first"),
}


def singular(word: str, nouns: frozenset[str]) -> str | None:
    endings = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("dice", "die"))
    stems = (word.removesuffix(end) + new for end, new in endings if word.endswith(end))
    return next((stem for stem in stems if stem in nouns), None)


@phrase("adjectives")
def _adjectives(reading: Reading, start: int) -> Iterator[tuple[int, Any]]:
    for end, word in enumerate(reading.words[start : start + 4], start + 1):
        if word not in reading.vocabulary.adjectives:
            return
        yield end, (reading.words[start:end], False)


@phrase("traits")
def _traits(reading: Reading, start: int) -> Iterator[tuple[int, Any]]:
    """Adjectives and then a noun, or an object's own name. The value says whether it is plural, too."""
    for name in reading.vocabulary.names:
        if reading.words[start : start + len(name)] == name:
            yield start + len(name), (name, False)
    for middle, (adjectives, _) in [(start, ((), False)), *reading.phrases("adjectives", start)]:
        if adjectives:
            yield middle, (adjectives, False)
        for word in reading.words[middle : middle + 1]:
            if noun := singular(word, reading.vocabulary.nouns):
                yield middle + 1, ((*adjectives, noun), noun != word)


def _described(words: str, roles: Roles) -> Described:
    traits, plural = roles.get("traits") or roles.get("adjectives") or ((), False)
    flags = {
        field: next((flag for flag in options if flag in roles), "") for field, options in _FLAGS.items()
    }
    extreme = _EXTREMES.get(roles.get("extreme", ""), "")
    if "stack" in roles:
        extreme = "bottom" if "bottom" in words else "top"
    return Described(
        words,
        traits,
        (plural and "any" not in roles) or "all" in roles or "them" in roles,
        roles.get("number"),
        "by_order" in roles,
        flags["pronoun"],
        flags["quantifier"],
        roles.get("count", 2 if "pair" in roles else None),
        extreme,
        0 if "next" in roles else roles.get("rank", None) and roles["rank"],
        roles.get("anchor"),
        last=roles.get("last"),
    )


def _qualified(
    reading: Reading, start: int, patterns: tuple[str, ...], several: bool
) -> Iterator[tuple[int, Described]]:
    for pattern in patterns:
        for middle, roles in reading.match(pattern, start):
            thing = _described(reading.text(start, middle), roles)
            has_noun = any(word in reading.vocabulary.nouns for word in thing.traits)
            # "The red one" is not number 1, and "4 block" counts nothing.
            if (thing.number is not None and thing.traits and not has_noun) or roles.get("rank") == 0:
                continue
            if "count" in roles and thing.traits and not thing.plural and thing.count != 1:
                continue
            if thing.is_several != several and not (several and thing.count == 0):
                continue
            yield middle, thing
            if not thing.pronoun and not (thing.number is not None and not thing.traits):
                for end, roles in reading.match("[that|which] [is|are] <where>", middle):
                    if end - start <= _LONGEST_THING:
                        yield end, replace(thing, words=reading.text(start, end), where=roles["where"])


@phrase("thing")
def _thing(reading: Reading, start: int) -> Iterator[tuple[int, Described]]:
    return _qualified(reading, start, _ONE, several=False)


@phrase("several")
def _several(reading: Reading, start: int) -> Iterator[tuple[int, Described]]:
    yield from _qualified(
        reading, start, (*_SEVERAL, "<traits>", f"{_EXTREME} <traits>", "other <traits> +other +all"), True
    )
    first = start + (reading.words[start] == "both")
    lists: dict[int, tuple[Described, ...]] = {
        end: (thing,) for end, thing in reversed(reading.phrases("thing", first))
    }
    for middle in range(first, len(reading.words)):
        if members := lists.get(middle):
            # Only numbers may follow each other with nothing between.
            bare = members[-1].number is not None and reading.words[middle].isdigit()
            # "The red and green blocks" ends in a plural that counts both.
            for end, roles in reading.match(
                "[,|and] <thing>" if bare else "(,|and) (<thing>|<traits>)", middle
            ):
                last = roles.get("thing") or Described(reading.text(middle + 1, end), roles["traits"][0])
                if end not in lists and ("thing" in roles or len(last.traits) > 1):
                    lists[end] = (*members, last)
                    yield end, Described(reading.text(start, end), members=lists[end])


@phrase("list")
def _list(reading: Reading, start: int) -> list[tuple[int, Described]]:
    return [(end, thing) for end, thing in reading.phrases("several", start) if len(thing.members) == 2]


@phrase("things")
def _things(reading: Reading, start: int) -> list[tuple[int, Described]]:
    return [*reading.phrases("thing", start), *reading.phrases("several", start)]


GROUND = "(floor|table|board|tabletop|desk|workspace)"
_SIDE_WORDS = {
    "left": "left", "west": "left", "right": "right", "east": "right",
    "front": "front", "beside": "front", "bottom": "front", "lower": "front", "south": "front",
    "back": "back", "rear": "back", "behind": "back", "top": "back", "upper": "back", "north": "back",
    "far": "back", "centre": "", "middle": "",
}  # fmt: skip
_ACROSS = "(left|right|west|east)"
_DEEP = "(front|back|rear|top|bottom|upper|lower|north|south)"
_SIDE = f"(side= {_ACROSS}|front|back|rear|north|south|{_DEEP} [and] {_ACROSS}|{_ACROSS} {_DEEP})"
_WAY = (
    f"(way= {_ACROSS}|forward|ahead|farther|further|back|backward|closer|nearer|north|south|to "
    "(me|you|us)|away from (me|you|us))"
)
_LENGTH = (
    "(<length>|(<widths:amount>|a +one|half a +half) <traits> "
    "(space|spaces|length|lengths|width|widths)|(<widths:amount>|a +one) (space|spaces))"
)
_HOW_FAR = f"([by] {_LENGTH}|slightly +slightly)"
_SPOT = "(spot|space|place|area|floor|location|position)"
_NEIGHBOUR = (
    f"beside <first:thing> [,] (on|to|at) {_SIDE} [side]",
    "beside <first:thing>",
    f"[{_LENGTH}|slightly] [away] [to|on|at|in] [direct|immediate] {_SIDE} [side|edge] (of|from) "
    "<first:thing>",
    f"[{_LENGTH}|slightly] (behind|in (side= front) of) <first:thing> +behind",
    f"(on|to|at) <first:thing> 's {_SIDE} [side]",
)
_RELATIONS = {
    "floor": f"(on|to) {GROUND} [surface]",
    "top": "(on|to|in) [that|highest] stack|(on|to) top [of stack]",
    "on": "(on|over|above +flat) <first:thing>",
    "under": "(under|below +flat) <first:thing>",
    "in": "(in|into|inside [of]|within) <first:thing>",
    "beside": "|".join(_NEIGHBOUR),
    "between": "([in] between|(in|to) middle of|(halfway|midway) between) <pair:several>",
    "across": "across <pair:several>|on <pair:list>",
}
_OF_GROUND = f"[[of] (you|arm|base|room|me|{GROUND})]"
_REGION = (
    f"(to|on|at|in|into|around to) [far] ({_SIDE} [side|edge|corner|part|end]|(side= "
    "top|bottom|far|beside) (side|edge|end)"
    f"|(side= top|bottom) of {GROUND}|(side= [{_DEEP}|{_ACROSS}] (centre|middle) [{_DEEP}|{_ACROSS}])) "
    f"{_OF_GROUND}"
    "|(side= behind) [you|arm|base]|in (side= front) of (you|arm) +ahead"
)
_WAS = (
    "(was= where (it|they) (was|were|came from|belong|belongs|started|began|stood) [before|originally]"
    "|where you (found|got) (it|them) [from]"
    "|[their] [original|previous|old|starting|initial|former] (place|position|spot|location) "
    "|[their] [original|previous|old|starting|initial|former] (places|positions|spots|locations))"
)
_TARGETS = {
    **_RELATIONS,
    "floor": f"(on|to) {GROUND} [somewhere|anywhere]",
    "down": "here|there|anywhere",
    "point": "(to|at|on) <point>",
    "beside": f"[(to|in|into|at|on) [empty|open] {_SPOT}|to side of +near|(up|over) to +near] "
    f"({_RELATIONS['beside']})"
    "|(to side of|(closer|nearer) to) <first:thing>",
    "touching": f"(touching|against) [{_SIDE} (side|edge) of] <first:thing>",
    "base": "to base",
    "to": "[over] to <first:thing>",
    "aside": "aside|away|out of way|elsewhere|somewhere [else|free]|to [1] side"
    f"|(to|on|in|at) [a|an|any|some|nearest] (free|empty|open|clear|different|new|other) {_SPOT}",
    "apart": "[slightly] (away|apart|farther|further [away]) from <first:things>",
    "back": f"back [down] [[to|in|into] {_WAS}]|[to|in] {_WAS}",
    "shift": f"{_HOW_FAR} [to] {_WAY} [away|out]|[to] {_WAY} [away|out] [{_HOW_FAR}]",
    "region": _REGION,
}
for _kind in ("point", "beside", "between", "aside", "shift", "region"):
    _TARGETS[_kind] = f"[(on|to) {GROUND}] ({_TARGETS[_kind]}) [(on|to) {GROUND}]"
_WHERE = {
    **_RELATIONS,
    "region": "(on|at) (side= left|right) [side]|in (side= front|middle|centre) [of (you|arm)]",
}
ALL_PATTERNS = (*_ONE, *_SEVERAL, *_TARGETS.values(), *_WHERE.values())


def _place(kind: str, roles: Roles) -> PlacePhrase:
    sides = [_SIDE_WORDS[word] for word in roles.get("side", "").split() if word != "and"]
    side = " ".join(sorted(filter(None, sides))) or ("centre" if sides else "back" * ("behind" in roles))
    anchors = (roles[role] for role in ("first", "pair") if role in roles)
    widths = roles.get("widths", 1.0 if "one" in roles else 0.5 if "half" in roles else None)
    detail = roles.get("point") or roles.get("was") or next(iter({"ahead", "flat"} & roles.keys()), "")
    if kind == "base":
        return PlacePhrase("region", side="back", detail="base")
    if kind == "touching":
        return PlacePhrase("beside", tuple(anchors), side, 0.0)
    return PlacePhrase(
        kind, tuple(anchors), roles.get("way", side), roles.get("length"), widths, "slightly" in roles, detail
    )


@phrase("where")
def _where(reading: Reading, start: int) -> Iterator[tuple[int, PlacePhrase]]:
    """What can follow a noun: "the block in the tray"."""
    for kind, pattern in _WHERE.items():
        if reading.words[start] != "to" or kind == "beside":
            yield from ((end, _place(kind, roles)) for end, roles in reading.match(pattern, start))


@phrase("place")
def _target(reading: Reading, start: int) -> Iterator[tuple[int, PlacePhrase]]:
    for kind, pattern in _TARGETS.items():
        for end, roles in reading.match(pattern, start):
            # "To the back" is a part of the room, and "back" alone a direction.
            if not (kind == "shift" and roles["way"] == "back" and "to" in reading.words[start:end]):
                yield end, _place(kind, roles)
