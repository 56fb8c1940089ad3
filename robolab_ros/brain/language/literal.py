"""What a command says in so many words, which any planner's plan must make true.

The grammar reads the command, but plans nothing. A command that leaves a choice ("the nearest", "somewhere
else") gives no claims here, since another planner may choose differently and still be right.
"""

from typing import Any

from robolab_ros.brain.embodiment import embodiment_of
from robolab_ros.brain.language import verbs
from robolab_ros.brain.language.clauses import Clause, clauses_of
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.questions import sounds_like_question
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.planner import Request
from robolab_ros.errors import RefusedError


def is_question(request: Request[Any]) -> bool | None:
    """None if the grammar cannot read it, and it only sounds like one."""
    try:
        return all(
            clause.asks for clause in clauses_of(request.text, [], embodiment_of(request).reader(request))
        )
    except RefusedError:
        return None if sounds_like_question(request.text) else False


def literal_claims(request: Request[Any]) -> list[Any]:
    """No claims for a command that the grammar cannot read."""
    claims: dict[str, tuple[Any, tuple[str, ...]]] = {}
    try:
        reader = embodiment_of(request).reader(request)
        clauses = clauses_of(request.text, [], reader)
        for index, clause in enumerate(clauses):
            if (found := _claims_of(reader, clause, index == 0, index == len(clauses) - 1)) is None:
                return []
            # Moving an object may mean taking down what an earlier clause put on it.
            touched = {claim.subject for claim in found[0]}
            claims = {name: each for name, each in claims.items() if touched.isdisjoint(each[1])}
            claims |= {claim.subject: (claim, found[1]) for claim in found[0]}
    except RefusedError:
        return []
    return [claim for claim, _ in claims.values()]


def _is_plain(reader: Reader, thing: Described | None) -> bool:
    if thing is None or thing.pronoun or thing.where or thing.extreme or thing.by_order or thing.quantifier:
        return False
    return (
        all(_is_plain(reader, each) for each in thing.members)
        if thing.members
        else len(reader.fitting(thing)) == 1
    )


def _claims_of(
    reader: Reader, clause: Clause, first: bool, last: bool
) -> tuple[list[Any], tuple[str, ...]] | None:
    """With the objects that they lean on. None if the clause leaves a choice, or depends on earlier ones."""
    deed, roles = clause.readings[0]
    if deed not in {verbs.put_too, *(each for _, each in verbs.VERBS)} or deed is verbs.hover:
        return [], ()
    what: Described | None = roles.get("what")
    place = (
        PlacePhrase("on", (roles["on"],)) if deed is verbs.put_on else roles.get("place", PlacePhrase("back"))
    )
    if deed in (verbs.put_back, verbs.put) and place.kind == "back":
        known = first and what and (_is_plain(reader, what) or (what.plural and not what.pronoun))
        return (reader.claims_back(verbs.places_before(reader, roles, place.detail)), ()) if known else None
    if (
        deed not in (verbs.pick, verbs.put, verbs.put_on, verbs.put_too)
        or not what
        or what.members
        or not _is_plain(reader, what)
    ):
        return None
    if deed is verbs.pick:
        claims = reader.claims(reader.find(what), None) if first and last else None
        return None if claims is None else (claims, ())
    place = verbs.as_meant(reader, roles | {"place": place})
    if not all(_is_plain(reader, each) for each in place.anchors) or (place.is_relative and not first):
        return None
    place = reader.located(place)
    claims = reader.claims(reader.find(what), place)
    return None if claims is None else (claims, place.names)
