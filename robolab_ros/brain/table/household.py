"""The words for standing things up, pouring, opening and closing, which only the table's arms can do."""

from dataclasses import replace
from functools import partial

from robolab_ros.brain import skills as skill
from robolab_ros.brain.language.finder import NoSuchObjectError
from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.reader import Patterns, Reader, meaning
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.joints import measured_joints

HOUSEHOLD: Patterns = []
verb = partial(meaning, HOUSEHOLD)

_HOW_WIDE = "[fully|wide|all way|(halfway|half way) +half|slightly +slightly]"


@verb(
    "stand (<what:things> [back] [up] [upright|straight|on end]|(up|upright) <what:things>) [again]",
    "(put|place|set|turn|make|flip) <what:things> [back] upright [again]",
)
def _stand(reader: Reader, roles: Roles) -> None:
    what: Described = roles["what"]
    fallen = [name for name in reader.names if reader.world.body(name).posture != "upright"]
    names = reader.find_all(what) if what.is_several else [reader.find(what, prefer=fallen.__contains__)]
    reader.add(*(skill.Stand(object=name) for name in names))


@verb(
    "(pour|tip|empty) [out] [contents of] <what:things> [out] [(from|out of) <source:thing>] "
    "(in|into|on|to) <into:thing>",
    "(pour|tip) [out] <what:things> [out]",
)
def _pour(reader: Reader, roles: Roles) -> None:
    if "into" not in roles:
        raise RefusedError(f'say where to: "{roles["typed"]} into ..."')
    world, what = reader.world, roles["what"]
    into = reader.find(roles["into"], prefer=reader.is_container)
    if "source" in roles:
        what = replace(what, where=PlacePhrase("in", (roles["source"],)))
    if what.is_several:
        names = reader.find_all(what, [into])
    else:
        names = [
            reader.find(what, [into], lambda name: bool(world.contents(name) or world.container_of(name)))
        ]
    if not names:
        raise NoSuchObjectError(f"there is nothing to pour into {into}")
    for name in names:
        # What shared a container with the first has gone with it.
        if name == names[0] or not reader.world.is_in(name, into):
            reader.add(skill.PourInto(object=name, into=into))


@verb(
    f"[fully] (open [up]|(pull|slide) (open|out)) <what:things> [up] {_HOW_WIDE} [again]",
    f"(pull|slide|swing|lift) <what:things> {_HOW_WIDE} open [again]",
)
def _open(reader: Reader, roles: Roles) -> None:
    fraction = 0.5 if "half" in roles else 0.25 if "slightly" in roles else 1.0
    reader.add(*(skill.Open(object=name, fraction=fraction) for name in _jointed(reader, roles["what"])))


@verb(
    "(close|shut) <what:things> [fully|all way] [again]",
    "(push|slide|swing|pull) <what:things> (shut|closed) [again]",
)
def _close(reader: Reader, roles: Roles) -> None:
    reader.add(*(skill.Close(object=name) for name in _jointed(reader, roles["what"])))


def _jointed(reader: Reader, what: Described) -> list[str]:
    if what.pronoun == "it" and (name := reader.last_opened()):
        return [name]
    if what.members or not what.is_several:
        return reader.find_all(what) if what.members else [reader.find(what, prefer=reader.opens)]
    names = reader.fitting(what)
    links = [joint.link for name in names for joint in measured_joints(reader.world, name)]
    return list(dict.fromkeys(links)) or names
