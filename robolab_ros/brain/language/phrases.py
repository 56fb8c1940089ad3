"""The words for objects and for places, read into descriptions that mean the same in any scene."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from robolab_ros.brain.language.grammar import Chart, Roles, Vocabulary, phrase
from robolab_ros.brain.language.lexicon import singular

_LONGEST_THING = 24


@dataclass(frozen=True)
class Described:
    """A noun phrase."""

    words: str = field(default="", compare=False)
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
    ownness: int = 0
    """How much of it is one of the world's own names."""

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
    """Which earlier place "back" is, or "flat" for "above" and "below"."""
    point_m: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    """The anchors, once they have been found in a world."""

    @property
    def is_relative(self) -> bool:
        return self.kind == "shift"


def ownness(values: Iterable[object]) -> int:
    """Of two readings, the one that makes more of the world's own names is meant."""
    total = 0
    for value in values:
        if isinstance(value, Described):
            total += value.ownness + ownness((value.anchor, value.where, *value.members))
        elif isinstance(value, PlacePhrase):
            total += ownness(value.anchors)
    return total


_EXTREMES = {
    **{word: word for word in "nearest farthest leftmost rightmost highest lowest top bottom middle".split()},  # noqa: SIM905
    "left": "leftmost", "right": "rightmost", "upper": "top", "lower": "bottom", "stacked": "top",
    "far": "farthest", "front": "frontmost", "back": "backmost", "rear": "backmost", "centre": "middle",
    "big": "biggest", "bigger": "biggest", "biggest": "biggest", "large": "biggest", "larger": "biggest",
    "largest": "biggest", "small": "smallest", "smaller": "smallest", "smallest": "smallest",
    "little": "smallest", "tiny": "smallest", "long": "longest", "longer": "longest", "longest": "longest",
    "short": "shortest", "shorter": "shortest", "shortest": "shortest", "tall": "tallest",
    "taller": "tallest", "tallest": "tallest",
}  # fmt: skip
_EXTREME = f"(extreme= {'|'.join(_EXTREMES)})"
_DISTANCE = "(extreme= nearest|farthest|leftmost|rightmost|highest|lowest)"
_RANK = "[<rank:nth>|next +next]"
_FROM = "[(to|from) ((anchor= you|me|ARM|GRIPPER|base|centre)|<anchor:thing>)]"
_NOUN = "(<traits> [1]|1|THE_ONE)"
_NUMBERED = "[with] (number|numbers)"
_ONE = (
    "<number>",
    f"<traits> [{_NUMBERED}] <number>",
    "number <number> +numbered",
    "the <number> <traits> +single",
    "THE_ONE",
    "<number:nth> (<traits>|1) +by_order",
    "it +it",
    f"(that|this|same) [same] [{_NOUN}] +it",
    f"(held|grasped|gripped|lifted|picked [up]|grabbed) {_NOUN} +held",
    f"({_NOUN}|what|whatever) (held|in GRIPPER|you (have|hold|picked up|grabbed)) +held",
    f"(last [moved] {_NOUN}|{_NOUN} you [last] moved [last]) +moved",
    f"{_RANK} {_EXTREME} {_NOUN} {_FROM}",
    f"[{_NOUN}] {_RANK} {_DISTANCE} {_FROM}",
    f"(end= top|upper|bottom) {_NOUN} (of|in) stack",
    "<traits>",
    "<adjectives> 1",
    "((a|an|any|some) [random] <traits>|(1|any) of <traits>|any 1|something|anything) +any",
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
    f"(<traits> [{_NUMBERED}]|number|numbers) <number> (to|through|thru) [<traits>] <last:number>",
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


@phrase("adjectives")
def _adjectives(chart: Chart, start: int) -> list[tuple[int, Any]]:
    found: list[tuple[int, tuple[str, ...]]] = [(start, ())]
    for middle, words in found:
        for word, ends in chart.edges[middle].items():
            if word in chart.vocabulary.adjectives and len(words) < 4:
                found += [(end, (*words, word)) for end in ends]
    return [(end, (words, False)) for end, words in found[1:]]


@phrase("traits")
def _traits(chart: Chart, start: int) -> Iterator[tuple[int, Any]]:
    """An object's own name, or adjectives and then a noun. The value says whether it is plural, too."""
    for name in sorted(name for name in chart.vocabulary.names if name[0] in chart.edges[start]):
        ends = [start]
        for word in name:
            ends = [end for middle in ends for end in chart.edges[middle].get(word, ())]
        yield from ((end, (name, False)) for end in ends)
    for middle, (adjectives, _) in [(start, ((), False)), *chart.phrases("adjectives", start)]:
        if adjectives:
            yield middle, (adjectives, False)
        for word, (end, *_) in chart.edges[middle].items():
            if noun := singular(word, chart.vocabulary.nouns):
                yield end, ((*adjectives, noun), noun != word)


def _described(words: str, roles: Roles, vocabulary: Vocabulary) -> Described:
    traits, plural = roles.get("traits") or roles.get("adjectives") or ((), False)
    flags = {kind: next((flag for flag in options if flag in roles), "") for kind, options in _FLAGS.items()}
    name = (*traits, str(roles["number"])) if "number" in roles else traits
    is_name = name in vocabulary.names and (not plural or "number" in roles)
    return Described(
        words,
        traits,
        (plural and "any" not in roles) or "all" in roles or "them" in roles,
        roles.get("number"),
        "by_order" in roles,
        flags["pronoun"],
        flags["quantifier"],
        roles.get("count", 2 if "pair" in roles else None),
        _EXTREMES.get(roles.get("extreme") or roles.get("end", ""), ""),
        0 if "next" in roles else roles.get("rank"),
        roles.get("anchor"),
        last=roles.get("last"),
        ownness=2 * len(name) if is_name else int(not vocabulary.own_nouns.isdisjoint(traits[-1:])),
    )


def _qualified(
    chart: Chart, start: int, patterns: tuple[str, ...], several: bool
) -> Iterator[tuple[int, Described]]:
    for middle, roles in chart.match("|".join(patterns), start):
        thing = _described(chart.text(start, middle), roles, chart.vocabulary)
        lacks_noun = thing.traits and thing.traits[-1] not in chart.vocabulary.nouns
        # "The red one" is not number 1, "4 block" counts nothing, and "the 4 blocks" does.
        if (thing.number is not None and lacks_noun) or roles.get("rank") == 0:
            continue
        if "count" in roles and thing.traits and not thing.plural and thing.count != 1:
            continue
        if ("single" in roles and thing.plural) or middle - start > _LONGEST_THING:
            continue
        if thing.is_several != several and not (several and thing.count == 0):
            continue
        yield middle, thing
        if not thing.pronoun and (thing.number is None or thing.traits or "numbered" in roles):
            for end, roles in chart.match("[that|which] [is|are] <where>", middle):
                if end - start <= _LONGEST_THING:
                    yield end, replace(thing, words=chart.text(start, end), where=roles["where"])


@phrase("thing")
def _thing(chart: Chart, start: int) -> list[tuple[int, Described]]:
    return sorted(_qualified(chart, start, _ONE, several=False), key=lambda found: -ownness(found))


@phrase("named")
def _named(chart: Chart, start: int) -> list[tuple[int, Described]]:
    """After "by", a bare number is a distance that has lost its unit."""
    return [(end, thing) for end, thing in chart.phrases("thing", start) if thing.traits or not thing.number]


@phrase("several")
def _several(chart: Chart, start: int) -> Iterator[tuple[int, Described]]:
    patterns = (*_SEVERAL, "<traits>", f"{_EXTREME} <traits>", "other <traits> +other +all")
    yield from _qualified(chart, start, patterns, several=True)
    lists: dict[int, tuple[Described, ...]] = {}
    for end, roles in chart.match("[both] <thing>|numbers <thing>", start):
        lists.setdefault(end, (roles["thing"],))
    for middle in range(start, len(chart.words)):
        if members := lists.get(middle):
            # Only numbers may follow each other with nothing between.
            bare = members[-1].number is not None and chart.phrases("number", middle)
            # "The red and green blocks" ends in a plural that counts both.
            for end, roles in chart.match("<thing>" if bare else "(, [and]|and) (<thing>|<traits>)", middle):
                last = roles.get("thing") or Described(chart.text(middle, end), roles["traits"][0])
                if end not in lists and ("thing" in roles or len(last.traits) > 1):
                    lists[end] = (*members, last)
                    yield end, Described(chart.text(start, end), members=lists[end])


@phrase("list")
def _list(chart: Chart, start: int) -> list[tuple[int, Described]]:
    return [(end, thing) for end, thing in chart.phrases("several", start) if len(thing.members) == 2]


@phrase("things")
def _things(chart: Chart, start: int) -> list[tuple[int, Described]]:
    return [*chart.phrases("thing", start), *chart.phrases("several", start)]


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
    f"(beside <first:thing>|by <first:named>) [[,] (on|to|at) {_SIDE} [side]]",
    f"[{_LENGTH}|slightly] [away] [to|on|at|in] [direct|immediate] {_SIDE} [side|edge] (of|from) "
    "<first:thing>",
    f"[{_LENGTH}|slightly] (behind|in (side= front) of) <first:thing> +behind",
    f"(on|to|at) <first:thing> 's {_SIDE} [side]",
)
_RELATIONS = {
    "floor": "(on|to) GROUND [surface]",
    "top": "(on|to|in) [that|highest|tallest] stack|(on|to) top [of stack]",
    "on": "(on|over|above +flat) <first:thing>",
    "under": "(under|below +flat) <first:thing>",
    "in": "(in|into|inside [of]|within) <first:thing>",
    "beside": "|".join(_NEIGHBOUR),
    "between": "([in] between|(in|to) middle of|(halfway|midway) between) <pair:several>",
    "across": "across <pair:several>|on <pair:list>",
}
_OF_GROUND = "[[of] (you|ARM|base|room|me|GROUND)]"
_REGION = (
    f"(to|on|at|in|into|around to) [far] ({_SIDE} [side|edge|corner|part|end]|(side= "
    "top|bottom|far|beside) (side|edge|end)"
    f"|(side= top|bottom) of GROUND|(side= [{_DEEP}|{_ACROSS}] (centre|middle) [{_DEEP}|{_ACROSS}])) "
    f"{_OF_GROUND}"
    "|(side= behind) [you|ARM|base]|in (side= front) of (you|ARM) +ahead"
)
_WAS = (
    "(was= where (it|they) (was|were|came from|belong|belongs|started|began|stood) [before|originally]"
    "|where you (found|got) (it|them) [from]"
    "|[their] [original|previous|old|starting|initial|former] (place|position|spot|location) "
    "|[their] [original|previous|old|starting|initial|former] (places|positions|spots|locations))"
)
_TARGETS = {
    **_RELATIONS,
    "floor": "(on|to) GROUND [somewhere|anywhere]",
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
    "shift": f"{_HOW_FAR} [to +to] {_WAY} [away|out]|[to +to] {_WAY} [away|out] [{_HOW_FAR}]",
    "region": _REGION,
}
for _kind in ("point", "beside", "between", "aside", "shift", "region"):
    _TARGETS[_kind] = f"[(on|to) GROUND] ({_TARGETS[_kind]}) [(on|to) GROUND]"
_WHERE = {
    **_RELATIONS,
    "region": "(on|at) (side= left|right) [side]|in (side= front|middle|centre) [of (you|ARM)]",
}
PHRASE_PATTERNS = (*_ONE, *_SEVERAL, *_TARGETS.values(), *_WHERE.values())


def _place(kind: str, roles: Roles) -> PlacePhrase:
    sides = [_SIDE_WORDS[word] for word in roles.get("side", "").split() if word != "and"]
    side = " ".join(sorted(filter(None, sides))) or ("centre" if sides else "back" * ("behind" in roles))
    anchors = (roles[role] for role in ("first", "pair") if role in roles)
    widths = roles.get("widths", 1.0 if "one" in roles else 0.5 if "half" in roles else None)
    detail = roles.get("was") or next(iter({"ahead", "flat"} & roles.keys()), "")
    if kind == "base":
        return PlacePhrase("region", side="back", detail="base")
    if kind == "touching":
        return PlacePhrase("beside", tuple(anchors), side, 0.0)
    side, slightly, point_m = roles.get("way", side), "slightly" in roles, roles.get("point", ())
    return PlacePhrase(kind, tuple(anchors), side, roles.get("length"), widths, slightly, detail, point_m)


@phrase("where")
def _where(chart: Chart, start: int) -> Iterator[tuple[int, PlacePhrase]]:
    """What can follow a noun: "the block in the tray"."""
    for kind, pattern in _WHERE.items():
        if "to" not in chart.edges[start] or kind == "beside":
            yield from ((end, _place(kind, roles)) for end, roles in chart.match(pattern, start))


@phrase("place")
def _target(chart: Chart, start: int) -> Iterator[tuple[int, PlacePhrase]]:
    for kind, pattern in _TARGETS.items():
        for end, roles in chart.match(pattern, start):
            # "To the back" is a part of the room, and "back" alone a direction.
            if not (kind == "shift" and roles["way"] == "back" and "to" in roles):
                yield end, _place(kind, roles)
