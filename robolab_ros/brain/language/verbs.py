"""What can be done with objects, in words that serve any scene."""

import math
import re
from dataclasses import replace
from functools import partial

from robolab_ros.brain import skills as skill
from robolab_ros.brain.conversation import Earlier
from robolab_ros.brain.designs import receptacle
from robolab_ros.brain.language.amounts import radians
from robolab_ros.brain.language.finder import NoSuchObjectError
from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Patterns, Reader, meaning
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.relations import Relations

VERBS: Patterns = []
"""Where a clause fits several patterns, the earlier is meant."""
verb = partial(meaning, VERBS)

_MOVED_M = 0.005
_PICK = (
    "[go [and]] (pick|pickup|grab|lift|take|get|fetch|grasp|grip|hold [on]|raise|seize|collect|retrieve"
    "|snatch|hoist|clutch|elevate|scoop)"
)
_PUT = (
    "(put|place|set|carry|bring|take|drop|lay|leave|deposit|position|transfer|relocate|lower|stack|stick|rest"
    "|transport|plop|pop|lift|balance|add|deliver|release|store|insert|get|clear|load|pack|line up|align)"
)
_MOVE = "[go [and]] (move|shift|scoot|(slide|nudge|push|sweep|shove|drag|pull) +pushing)"
_ARM = "[(with|using) (arm= left|right) (ARM|GRIPPER)]"
_FROM = (
    "[(from|off [of]|down from|from on|out of|from inside|from in) ((source= GROUND|[a|top of] "
    "stack)|<source:thing>)]"
)
_WHAT = f"[down] [<what:things>] {_FROM} (over|across|(up|down) +vertical)*"
_BUILD = "(build|make|create|form|construct|assemble|erect) [me] [a|an]"
_SO = (
    "(so [that]|such that|till|until) (it|they|<again:thing>) (is|are|sits|rests|lies|ends up) "
    "[sitting|placed|lined up]"
)
# Where the end is given, the way there is the planner's business.
_ROUTE = "(up|down|over|straight|and|[to] (left|right))*"
_SIZE = "((size= [[4 through] 3 through] 2 through 1|[3] 2 1)|<across:number> (by|x) <up:number>)"
_SHAPE = (
    "[tall|small|little|single|straight|neat] (detail= [horizontal|vertical]) (shape= "
    "stack|row|line|wall|pyramid)"
)
_ORDER = "(up|together|vertically|[,] in [that|this] order|[,] [from] (bottom to top|left to right))*"
_LOWEST = "(lowest|(on|at) [very] (bottom|base)|as base)"
_SITE = "[<site:place>]"


def subjects(reader: Reader, roles: Roles, besides: tuple[str, ...] = ()) -> list[str]:
    what: Described | None = roles.get("what")
    if what is None:
        return [reader.find(None)]
    if (source := roles.get("source")) is None:
        return reader.find_all(what, besides)
    place = (
        PlacePhrase("on", (source,))
        if isinstance(source, Described)
        else PlacePhrase("top" if "stack" in source else "floor")
    )
    if what.extreme == "top" and isinstance(source, Described):
        reader.topic = (reader.find(source),)
    elif not (what.where or what.members or what.pronoun) and what.number is None:
        return reader.find_all(replace(what, where=place), besides)
    place = reader.located(place)
    for name in (names := reader.find_all(what, besides)):
        is_there = bool(reader.world.below(name)) if place.kind == "top" else reader.lies(name, place)
        if not is_there and not (place.names and name in reader.world.above(place.names[0])):
            raise NoSuchObjectError(f"{name} is not {reader.place_text(place)}")
    return names


def named_anchors(reader: Reader, place: PlacePhrase) -> tuple[str, ...]:
    """Those that leave no choice. The subject's words then mean some other object."""
    fitting = (reader.fitting(each) for anchor in place.anchors for each in anchor.members or (anchor,))
    return tuple(names[0] for names in fitting if len(names) == 1)


@verb(
    "(undo|revert|reverse) [that|it|this|[that|this] last (move|movement|command|step|action|1)]",
)
def undo(reader: Reader, roles: Roles) -> None:
    last = next((turn for turn in reversed(reader.conversation.turns) if turn.was_run), None)
    origins: Earlier = {}
    for before in reversed(reader.before_clauses):
        places = {name: before.get(name, origin) for name, origin in reader.origins().items()}
        origins = origins or {
            name: was
            for name, was in places.items()
            if name in reader.sequence.picked_from and (name in reader.held or _has_left(reader, name, was))
        }
    if last and not origins:
        # What the last command only set down goes back to where it was picked up.
        origins = dict(last.moved_from) or {
            name: was for name, was in reader.origins().items() if name in last.about
        }
    if not origins:
        raise RefusedError(f"the last command moved no {reader.noun}, so there is nothing to undo")
    reader.put_back(origins)


def _has_left(reader: Reader, name: str, was: Relations) -> bool:
    return math.dist(reader.world.placing(name), was.placing(name)) > _MOVED_M


def places_before(reader: Reader, roles: Roles, was: str) -> Earlier:
    """Where objects were before their last move; for everything, or "where it started", where they began."""
    what: Described = roles.get("what") or Described("it", pronoun="it")
    everything = what.plural and not (what.pronoun or what.where or what.members) and what.number is None
    everything = everything and len(what.traits) <= 1 and what.count in (None, len(reader.names))
    to_start = everything or re.search("start|began|original|initial|belong", was)
    places = reader.began() if to_start else reader.origins()
    names = reader.fitting(what) if everything else reader.find_all(what)
    # An object may also have been pushed, or carried by hand.
    moved = {*reader.origins(), *(name for name in places if _has_left(reader, name, places[name]))}
    if not moved & set(names):
        subject = f"{names[0]} has not" if len(names) == 1 else f"no such {reader.noun} has"
        raise RefusedError(f"{subject} been moved, so there is nothing to put back")
    return {name: places[name] for name in names if name in places}


# Before the verb that only lifts: "take it off the stack" ends on the ground.
@verb(
    f"(take|get|move|unstack|lift) (off|out|away) <what:things> {_FROM}",
    "(take|get|move|unstack|empty) <what:things> (off|out|(from|off [of]|down from|from on|out of) "
    "((source= GROUND|[a|top of] stack)|<source:thing>))",
    f"(remove|unload) <what:things> {_FROM} +removing",
)
def take_off(reader: Reader, roles: Roles) -> None:
    if isinstance(roles.get("source"), str) and "stack" not in roles["source"]:
        if "removing" in roles:
            raise RefusedError(
                f"everything stays on the {reader.world.ground}: there is nowhere else to put it"
            )
        pick(reader, roles)
        return
    what: Described = roles["what"]
    is_vague = what.number is None and not (
        what.where or what.extreme or what.pronoun or what.members or "source" in roles
    )
    if is_vague and len(reader.fitting(what)) > 1 and reader.piles():
        roles = roles | {"source": "stack"}
    reader.put(subjects(reader, roles), PlacePhrase("down"))


@verb("(empty|clear [out]|unload) <source:thing>")
def empty(reader: Reader, roles: Roles) -> None:
    source = receptacle(reader.world, reader.find(roles["source"], prefer=reader.is_container))
    if not (names := reader.world.above(source)):
        raise RefusedError(f"there is nothing {'in' if reader.is_container(source) else 'on'} {source}")
    reader.put(names, PlacePhrase("floor"))


@verb(
    f"{_PICK} [up|me] <what:things> [up] {_FROM} [up|upward|(in|into) air|again] {_ARM}",
    "(i want|i need|i'd like) <what:thing> (picked up|lifted)",
    "use (arm= left|right) (ARM|GRIPPER) to (pick|grab|lift|grasp) [up] <what:thing> [up]",
)
def pick(reader: Reader, roles: Roles) -> None:
    first, *others = subjects(reader, roles)
    if others:
        raise RefusedError(f"the gripper holds one {reader.noun} at a time")
    reader.add(skill.Pick(object=first, arm=roles.get("arm", "any")))


@verb(
    "(put|place|set|move|bring|take|carry|drop) [<what:things>] back [down] [again]",
    "(put|place|set|move) back <what:things>",
    "(return|restore|replace) <what:things> [back]",
    "(return|restore|replace) <what:things> <place>",
)
def put_back(reader: Reader, roles: Roles) -> None:
    if (place := roles.get("place", PlacePhrase("back"))).kind != "back":
        put(reader, roles)
    else:
        reader.put_back(places_before(reader, roles, place.detail))


@verb(
    "(put|place|stack) <top:thing> on <what:thing> on <bottom:thing>",
)
def put_on_both(reader: Reader, roles: Roles) -> None:
    reader.build("stack", [reader.find(roles[role]) for role in ("bottom", "what", "top")], None)


@verb(
    f"stack [up] <what:several> {_ORDER} [(in|into) (a|1) [single] stack] {_ORDER} {_SITE}",
    f"stack [up] <what:several> [,] with (<first:thing> {_LOWEST}|<last:thing> on top)",
    f"(put|place|arrange|set) <what:several> together {_SITE}",
    "(put|place|arrange|set|stack|lay [out]|line [up]|move) <what:several> [up|out] (in|into|as) "
    f"(a|an|1) [{_SIZE}] {_SHAPE} {_ORDER} {_SITE}",
    "(line +row up <what:several>|line +row <what:several> up|(put|place|arrange) <what:several> side "
    f"by side +row) {_ORDER} {_SITE}",
    f"{_BUILD} [{_SIZE}] {_SHAPE} (of|from|with|using|out of) (<count:number> [high "
    f"+height]|<what:several>) {_ORDER} {_SITE}",
    f"{_BUILD} [{_SIZE}|<count:number> (<traits>|(high|tall|level|storey|story) +height) [(high|tall) "
    f"+height]] {_SHAPE} [<count:number> [<traits>] ((high|tall) +height|long)] {_SITE}",
    f"use <what:several> to {_BUILD} [{_SIZE}] {_SHAPE} {_SITE}",
)
def build(reader: Reader, roles: Roles) -> None:
    shape = {"line": "row"}.get(said := roles.get("shape", "row" if "row" in roles else "stack"), said)
    if shape not in reader.shapes:
        raise RefusedError(
            f'this arm cannot "{roles["typed"]}": a {shape} needs a wrist that turns, as at the table'
        )
    site: PlacePhrase | None = roles.get("site")
    if site and site.kind in ("on", "top") and "shape" not in roles:
        put(reader, roles | {"place": site})
        return
    is_grid, sizes = (
        "across" in roles,
        [int(word) for word in roles.get("size", "").split() if word.isdigit()],
    )
    sizes = [roles["across"], roles["up"]] if is_grid else sizes
    count = roles.get("count", (math.prod(sizes) if is_grid else sum(sizes)) if sizes else None)
    if sizes and shape != ("wall" if is_grid else "pyramid"):
        raise RefusedError(f"a {shape} cannot have that size")
    names = reader.find_all(roles["what"]) if "what" in roles else []
    if names and count not in (None, len(names)):
        raise RefusedError(f"that {shape} takes {count} {reader.noun}s, not {len(names)}")
    if end := roles.get("first") or roles.get("last"):
        others = [name for name in names if name != reader.find(end)]
        names = [reader.find(end), *others] if "first" in roles else [*others, reader.find(end)]
    detail = f"{min(sizes)} courses" if shape == "wall" and sizes else roles.get("detail", "")
    if shape in ("wall", "pyramid") and "height" in roles:
        raise RefusedError('give its whole size, as in "a 3 by 2 wall" or "a 3-2-1 pyramid"')
    site = reader.located(replace(site, kind="region") if site.is_relative else site, names) if site else None
    reader.build(
        shape, names or reader.material(shape, count), site, detail if names or shape != "stack" else "new"
    )


@verb(
    "(put|place|stack) <on:thing> under <what:thing>",
    "(i want|i need|i'd like|i would like) <what:thing> [put|placed|stacked] on <on:thing>",
    f"({_PUT}|move) <what:thing> [over] to <on:thing> and {_PUT} it [down] on (top|it)",
    "(cover|top) <on:thing> with <what:thing>",
    "on <on:thing> [,] (put|place|set|stack) <what:thing>",
)
def put_on(reader: Reader, roles: Roles) -> None:
    put(reader, roles | {"place": PlacePhrase("on", (roles["on"],))})


@verb(
    f"[pick [up] and] {_MOVE} {_WHAT} [back] <place> [again] +moving",
    f"[pick [up] and] {_PUT} {_WHAT} [back] <place> [again]",
    f"({_PUT}|{_MOVE}) {_WHAT} ([{_ROUTE}] {_SO}|to be) <place>",
    f"(slightly +slightly {_MOVE} <what:things> <place>|{_MOVE} <place> <what:things> +inverted) +moving",
    "<what:thing> (goes|(should|must|has to|needs to) (go|be [moved|placed|put])) <place>",
    "(i want|i need|i'd like|i would like) <what:things> [put|placed|moved] <place>",
)
def put(reader: Reader, roles: Roles) -> None:
    place: PlacePhrase = roles["place"]
    if place.kind == "back":
        reader.put_back(places_before(reader, roles, place.detail))
        return
    if "what" not in roles and "moving" in roles and place.anchors:
        raise NoSuchObjectError("that moves the arm, and no object")
    place = as_meant(reader, roles)
    if place.kind == "under":
        put(
            reader,
            {
                "what": place.anchors[0],
                "place": PlacePhrase("on", (roles.get("what") or Described("it", pronoun="it"),)),
            },
        )
        return
    names = subjects(reader, roles, named_anchors(reader, place))
    if "again" in roles and [reader.find(roles["again"])] != names:
        raise NoSuchObjectError("that would move one object to say where another is")
    reader.put(names, reader.located(place, names), "pushing" in roles)
    reader.topic = tuple(names)


@verb(
    f"({_PUT}|{_MOVE}) <what:thing> (so [that]|such that|with) (own= left|right) (side|edge) [is] "
    "(beside|(aligned|lined up|flush|even) (to|with)|(touching|touches|against) +touching) "
    "((side= left|right) (side|edge) of <on:thing>|<on:thing> 's (side= left|right) (side|edge))"
)
def put_edge_to_edge(reader: Reader, roles: Roles) -> None:
    if roles["own"] == roles["side"]:
        raise RefusedError(f"two {reader.noun}s side by side meet with a left side against a right side")
    put(
        reader,
        roles
        | {
            "place": PlacePhrase(
                "beside", (roles["on"],), roles["side"], 0.0 if "touching" in roles else None
            )
        },
    )


def put_too(reader: Reader, roles: Roles) -> None:
    """For a clause that has no verb of its own."""
    put(reader, roles)


def as_meant(reader: Reader, roles: Roles) -> PlacePhrase:
    """ "Move it to the left" is from where it is, and "put it to the left" is a side of the room."""
    place: PlacePhrase = roles["place"]
    if place.detail == "flat" and "pushing" in roles:
        # What slides stays on the ground, so the words are those of a view from above.
        return PlacePhrase("beside", place.anchors, "back" if place.kind == "on" else "front")
    if place.detail == "flat" and (
        reader.world.ground == "table" or ("moving" in roles and place.kind == "under")
    ):
        flat, piled = ("behind", "on") if place.kind == "on" else ("in front of", "under")
        raise RefusedError(f'that can be read in two ways. Try "{piled}" or "{flat}"')
    is_slid_up = "pushing" in roles and place.kind in ("on", "under", "top")
    if is_slid_up and not any(reader.world.body(each).is_vessel for each in named_anchors(reader, place)):
        raise RefusedError(f"one {reader.noun} cannot be slid on or under another")
    if "vertical" in roles and "moving" in roles and place.is_relative:
        raise RefusedError('up and down are not directions on the ground. Try "forward" or "back"')
    if not place.is_relative:
        if "inverted" in roles or ("slightly" in roles and place.kind not in ("beside", "apart")):
            raise NoSuchObjectError("only a direction can go there")
        return place
    has_length = place.length_m is not None or place.widths is not None or place.slightly
    if "moving" in roles or has_length or place.side not in ("left", "right"):
        return replace(place, slightly=place.slightly or "slightly" in roles)
    return replace(place, kind="region")


@verb(
    f"(put|place|set|lay|lower|bring|drop) [<what:things>] {_FROM} down [again]",
    "(put|place|set|lay|lower|drop) down <what:things>",
    "(drop|release|lower|deposit|let go of|put|place) <what:thing> [again]",
    "let <what:thing> (go|down)|drop",
)
def put_down(reader: Reader, roles: Roles) -> None:
    reader.put(subjects(reader, roles), PlacePhrase("down"))


@verb("(pick [up] and (place|move)|relocate) <what:things>")
def put_aside(reader: Reader, roles: Roles) -> None:
    put(reader, roles | {"place": PlacePhrase("aside")})


@verb(
    "(separate|isolate|(pull|move|push +pushing) apart) <what:thing> (from|and) <first:things>",
    "(pull|move|push +pushing) <what:thing> and <first:thing> apart",
)
def separate(reader: Reader, roles: Roles) -> None:
    put(reader, roles | {"place": PlacePhrase("apart", (roles["first"],))})


@verb(
    "((go|move|reach|come|head|travel|hover|point|aim) [ARM|GRIPPER]|(bring|put|position|send|take) "
    "(ARM|GRIPPER)|look)"
    " [over|up] (to|over|above|at|for|beside) <what:thing>",
    "(approach|show me|indicate) <what:thing>",
    "(face|(turn|rotate|swing|swivel|pivot) [ARM|base] to [face]) <what:thing> +facing",
)
def hover(reader: Reader, roles: Roles) -> None:
    if (name := reader.find(roles["what"])) in reader.held:
        raise RefusedError(f"{name} is in the gripper already")
    reader.hover(name, "facing" in roles)
    reader.topic = (name,)


@verb(
    "(unstack|dismantle|disassemble|collapse|take apart|take down|tear down|break down) "
    "[[that|this] stack [of <traits>]|[all] stacks +all|<what:things>]",
    "take ([that|this] stack|<what:things>) (apart|down)",
)
def unstack(reader: Reader, roles: Roles) -> None:
    what: Described = roles.get("what") or Described("it", pronoun="it")
    is_general = what.plural and not (what.members or what.where or what.count) and what.number is None
    if "all" in roles or (is_general and what.quantifier == "all"):
        piles = reader.piles()
    elif is_general and not what.pronoun:
        spoken = reader.spoken_pile()
        piles = (
            [spoken] if spoken else [pile for pile in reader.piles() if set(pile) & set(reader.fitting(what))]
        )
    else:
        piles = (
            [reader.tower()] if what.pronoun in ("it", "them") else [*map(reader.pile, reader.find_all(what))]
        )
    if not (raised := list(dict.fromkeys(name for pile in piles for name in pile[1:]))):
        raise RefusedError(f"{piles[0][0]} is not in a stack" if piles else "nothing is stacked")
    reader.put(raised, PlacePhrase("down"))


@verb(
    "(swap|switch|exchange) [(places|positions) of] (<what:several>|<what:thing> (with|for) <by:thing>) "
    "[around]"
)
def swap(reader: Reader, roles: Roles) -> None:
    names = reader.find_all(roles["what"])
    names += [reader.find(roles["by"], names)] if "by" in roles else []
    if len(names) != 2 or len(set(names) - set(reader.held)) != 2:
        raise RefusedError(f"a swap needs two different {reader.noun}s, neither of them in the gripper")
    reader.restore({name: reader.world.placing(other)[:3] for name, other in (names, names[::-1])})


_TURNING = "[[by] <angle>|slightly +slightly]"


# In "rotate right the block", it is not the block on the right.
@verb(
    f"(turn|rotate|spin|twist) [to] (way= left|right) the <what:thing> {_TURNING}",
    f"(turn|rotate|spin|twist) <what:thing> {_TURNING} [[to] (way= left|right)|around +about] {_TURNING}",
    f"(turn|rotate|spin|twist) [to] (way= left|right) <what:thing> {_TURNING}",
)
def turn(reader: Reader, roles: Roles) -> None:
    usual_rad = math.radians(180 if "about" in roles else 20 if "slightly" in roles else 90)
    angle_rad = radians(roles["angle"]) if "angle" in roles else usual_rad
    degrees = round(math.degrees(-angle_rad if roles.get("way") == "right" else angle_rad), 3)
    if abs(degrees) > 360:
        raise RefusedError("an object can be turned by up to 360° at a time")
    reader.add(skill.Turn(object=reader.find(roles["what"]), degrees=degrees))


@verb(
    "(hand|pass|give|transfer|move) [over] [<what:thing>] [over] [from (left|right|1) (ARM|GRIPPER)] "
    "to (arm= left|right|other) (ARM|GRIPPER|1)",
    "(hand|pass) (over [<what:thing>]|<what:thing> over)",
)
def hand_over(reader: Reader, roles: Roles) -> None:
    name, arm = reader.find(roles.get("what")), roles.get("arm", "other")
    if arm == "other":
        giver = reader.world.holder(name) or ("left" if reader.world.position(name)[1] > 0 else "right")
        arm = "right" if giver == "left" else "left"
    reader.add(skill.HandOver(object=name, to=arm))
