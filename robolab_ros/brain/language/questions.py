"""Questions about the measured world. Each function gives the answer, and nothing moves."""

import math
from collections.abc import Sized
from dataclasses import replace
from functools import partial

from robolab_ros.brain.language.finder import NoSuchObjectError
from robolab_ros.brain.language.grammar import Chart, Roles, Vocabulary, phrase
from robolab_ros.brain.language.lexicon import Text
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Patterns, Reader, meaning
from robolab_ros.brain.sentences import MOST_LISTED, counted
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.manipulation.opening import Opened
from robolab_ros.text import listed, point_text

QUESTIONS: Patterns = []
question = partial(meaning, QUESTIONS)

_ASK = "[tell me|say|do you know|show me]"
_WHICH = f"{_ASK} (what|which) [<traits>|1|ones]"
_OPENING = (
    "(hey|hi|so|and|ARM|,|;)* (what|which|where|who|why|when|how|is|are|was|were|does|did|has|have you"
    "|do (you|we|i)|tell|describe|list|count|explain|help)"
)


def sounds_like_question(typed: str) -> bool:
    """ "Could you ...?" is an order, and so is "why not ..."."""
    text = Text(typed, Vocabulary())
    return bool(text.match(_OPENING, 0)) and not text.match("why not|is it possible|when you", 0)


def _fitting(reader: Reader, roles: Roles) -> list[str]:
    return reader.fitting(Described("", roles["traits"][0] if "traits" in roles else ()))


def _about(reader: Reader, names: list[str]) -> list[str]:
    reader.topic = tuple(names) or reader.topic
    return names


@question(
    "help [me]",
    "what (do|can i (say|ask [you]|do|tell you [to do])|are (commands|skills)|commands (are there|do you "
    "(know|understand)))",
    "how (do i use (you|this)|does this work)",
)
def _help(reader: Reader, roles: Roles) -> str:
    return f"Say, for example: {'; '.join(reader.sayings())}"


@question(
    f"{_ASK} where (is|are) <what:things>",
    f"{_ASK} where <what:things> (is|are)",
    "(what is|tell me) (position|location|coordinates) of <what:things>",
    "(find|locate) <what:things>",
)
def _where(reader: Reader, roles: Roles) -> str:
    return "; ".join(map(reader.world.whereabouts, _about(reader, reader.find_all(roles["what"]))))


@question(f"{_ASK} where (is (GRIPPER|ARM)|are you|(GRIPPER|ARM) is)")
def _where_gripper(reader: Reader, roles: Roles) -> str:
    world = reader.world
    return "; ".join(
        f"{world.arm_text(side, 'gripper')} is at {point_text(tool.position_m, 3)}"
        for side, tool in world.tools.items()
    )


@question(
    f"{_WHICH} (are you (holding|carrying|gripping)|held|is held|is being held|do you (hold|have [in "
    "GRIPPER]))",
    f"{_WHICH} (is|are) in [left|right] GRIPPER",
    f"{_WHICH} is [left|right] (GRIPPER|ARM) (holding|carrying)",
    "(are you|is (GRIPPER|ARM)) (holding|carrying) (anything|something|(a|an|any) <traits>)",
    "is GRIPPER empty",
)
def _held(reader: Reader, roles: Roles) -> str:
    return listed([*map(reader.world.situation, _about(reader, reader.held))] or ["nothing is held"])


@question(
    f"{_WHICH} (did you [last] (move|pick up|touch)|have you [last] moved|you [last] moved|(was|were) "
    "[last] moved|moved) [last]",
    f"{_ASK} (what|which) (was|is) last (<traits>|1) (you moved|moved)",
)
def _moved(reader: Reader, roles: Roles) -> str:
    if not (names := _about(reader, reader.last_moved())):
        return "nothing has been moved yet"
    return f"{listed(names)} {'was' if len(names) == 1 else 'were'} moved last"


@question(
    f"{_WHICH} ((is|are) (there|here)|(do you|can i) see|see)",
    "(list|describe|name) ([all] <traits>|everything|scene|world|GROUND)",
)
def _everything(reader: Reader, roles: Roles) -> str:
    names = _fitting(reader, roles)
    return f"{_there_are(names, reader.noun)}: {listed(names)}"


def _there_are(things: Sized, noun: str) -> str:
    return f"there {'is' if len(things) == 1 else 'are'} {counted(len(things), noun)}"


@question(
    f"{_WHICH} (is|are) [there] <where>",
    f"{_WHICH} <where> (is|are)",
    "(is|are) there (anything|something) <where>",
    "is (anything|something) <where>",
)
def _what_is_at(reader: Reader, roles: Roles) -> str:
    place = reader.located(roles["where"])
    names = _about(reader, [name for name in _fitting(reader, roles) if _is_at(reader, name, place)])
    return f"{listed(names or ['nothing'])} {'are' if len(names) > 1 else 'is'} {reader.place_text(place)}"


def _is_at(reader: Reader, name: str, place: PlacePhrase) -> bool:
    """The whole of a pile is on what its foot is on."""
    if reader.lies(name, place):
        return True
    if place.kind != "on":
        return False
    below = reader.world.below(name) or reader.world.container_of(name)
    return below is not None and below != place.names[0] and _is_at(reader, below, place)


@question(f"{_ASK} what is <what:thing> (on|in|standing on|resting on)")
def _what_under(reader: Reader, roles: Roles) -> str:
    return reader.world.situation(*_about(reader, [reader.find(roles["what"])]))


@question(
    f"{_ASK} (how many <traits> [(are|is) [there]|do you see|there are] [<where>|in total]|count [all] "
    "<traits> [<where>])"
)
def _how_many(reader: Reader, roles: Roles) -> str:
    place = reader.located(roles["where"]) if "where" in roles else None
    try:
        names = [name for name in _fitting(reader, roles) if not place or _is_at(reader, name, place)]
    except NoSuchObjectError:
        names = []
    where = f" {reader.place_text(place)}" if place else ""
    which = f": {listed(names)}" if 0 < len(names) <= MOST_LISTED else ""
    return _there_are(names, " ".join(roles["traits"][0])) + where + which


@question("how (tall|high) is [tallest|highest] stack", "how many stacks [are there] +stacks")
def _stacks(reader: Reader, roles: Roles) -> str:
    piles = reader.piles() if "stacks" in roles else [reader.tower()]
    each = "".join(f"; {len(pile)} high: {listed(pile)}, bottom first" for pile in piles)
    return _there_are(piles, "stack") + each if "stacks" in roles else f"the stack is {each[2:]}"


@question("is <what:thing> <where>")
def _whether(reader: Reader, roles: Roles) -> str:
    (name,) = _about(reader, [reader.find(roles["what"])])
    place = reader.located(roles["where"], [name])
    if _is_at(reader, name, place):
        return f"yes: {name} is {reader.place_text(place)}"
    if place.kind in ("beside", "between"):
        return f"no: {name} is not {reader.place_text(place)}"
    return f"no: {reader.world.situation(name)}"


@question("is <what:thing> (state= open|closed|shut)", "is <what:thing> open or (closed|shut)")
def _whether_open(reader: Reader, roles: Roles) -> str:
    (name,) = _about(reader, [reader.find(roles["what"], prefer=reader.opens)])
    world = reader.world
    shut = [Opened.of(world, joint.link, 0.0) for joint in measured_joints(world, name) if joint.ends]
    if not shut:
        return f"{name} has nothing that opens"
    is_so = all(goal.holds(world) for goal in shut) != (roles.get("state") == "open")
    return f"{'yes' if is_so else 'no'}: " * ("state" in roles) + listed(goal.found(world) for goal in shut)


@question(
    "is <what:thing> (upright|standing [up])",
    "(is <what:thing> (lying [down]|on side)|has <what:thing> fallen [over]) +fallen",
)
def _whether_upright(reader: Reader, roles: Roles) -> str:
    (name,) = _about(reader, [reader.find(roles["what"])])
    posture = reader.world.body(name).posture
    state = "has fallen over" if posture == "fallen" else f"is {posture}"
    return f"{'yes' if (posture == 'upright') != ('fallen' in roles) else 'no'}: {name} {state}"


@question(f"{_ASK} what (color|colour) is <what:thing>")
def _color(reader: Reader, roles: Roles) -> str:
    (name,) = _about(reader, [reader.find(roles["what"])])
    return f"{name} is {reader.world.body(name).color}"


@question(f"{_ASK} (how (big|large|long|wide|tall)|what size) is <what:thing>")
def _size(reader: Reader, roles: Roles) -> str:
    (name,) = _about(reader, [reader.find(roles["what"])])
    return (
        f"{name} measures {' × '.join(f'{side_m * 100:.3g}' for side_m in reader.world.body(name).size_m)} cm"
    )


@question(f"{_ASK} how far [away] is <what:thing> [from (<other:thing>|you|GRIPPER)]")
def _distance(reader: Reader, roles: Roles) -> str:
    (name,) = _about(reader, [reader.find(roles["what"])])
    other = reader.find(roles["other"], [name]) if "other" in roles else None
    from_m = reader.world.position(other) if other else reader.viewpoint_m("gripper")
    return (
        f"{name} is {math.dist(reader.world.position(name), from_m):.3f} m from {other or 'the gripper'}, "
        "centre to centre"
    )


@question(f"{_WHICH} is <what:choice>")
def _which(reader: Reader, roles: Roles) -> str:
    what: Described = roles["what"]
    name = reader.find(replace(what, traits=what.traits or roles.get("traits", ((),))[0]))
    _about(reader, [name])
    if what.extreme == "tallest":
        return f"{name} is the tallest, at {reader.world.body(name).upright_height_m * 100:.3g} cm upright"
    return reader.world.whereabouts(name)


@phrase("choice")
def _choice(chart: Chart, start: int) -> list[tuple[int, Described]]:
    """A phrase that picks one out by comparing: "the nearest", "the biggest block"."""
    found = [(end, thing) for end, thing in chart.phrases("thing", start) if thing.extreme]
    # "What is crate nearest" does not say to what.
    found = [(end, thing) for end, thing in found if thing.anchor or not chart.phrases("traits", start)]
    sizes = chart.match("(size= biggest|largest|smallest|longest|shortest|tallest)", start)
    return found + [
        (end, Described(roles["size"], extreme=roles["size"].replace("largest", "biggest")))
        for end, roles in sizes
    ]
