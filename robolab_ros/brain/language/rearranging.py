"""More verbs for any scene: those that take no place. They are tried after the others."""

import math

from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.language.rules import radians
from robolab_ros.brain.language.verbs import verb
from robolab_ros.errors import RefusedError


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
    reader.restore({name: reader.placing(other)[:3] for name, other in (names, names[::-1])})


_TURNING = "[[by] <angle>|slightly +slightly|a (quarter|half +about) turn]"


@verb(
    f"(turn|rotate|spin|twist) <what:thing> {_TURNING} [[to] (way= left|right)|around +about] {_TURNING}",
    f"(turn|rotate|spin|twist) [to] (way= left|right) <what:thing> {_TURNING}",
)
def turn(reader: Reader, roles: Roles) -> None:
    usual_rad = math.radians(180 if "about" in roles else 20 if "slightly" in roles else 90)
    angle_rad = radians(roles["angle"]) if "angle" in roles else usual_rad
    reader.turn(reader.find(roles["what"]), -angle_rad if roles.get("way") == "right" else angle_rad)


@verb(
    "(gripper|pass|give|transfer|move) [over] [<what:thing>] [over] [from (left|right|1) (arm|gripper)] "
    "to (arm= left|right|other) (arm|gripper|1)",
    "(gripper|pass) (over [<what:thing>]|<what:thing> over)",
)
def hand_over(reader: Reader, roles: Roles) -> None:
    reader.hand_over(reader.find(roles.get("what")), roles.get("arm", "other"))
