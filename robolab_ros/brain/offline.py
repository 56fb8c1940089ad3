"""The offline planner. It does a command only if every word of it has found a place in the grammar."""

from collections.abc import Sequence

from robolab_ros.brain.conversation import AmbiguousError, Unclear
from robolab_ros.brain.language import verbs
from robolab_ros.brain.language.body import STOP
from robolab_ros.brain.language.clauses import Clause, NotUnderstoodError, clauses_of
from robolab_ros.brain.language.finder import NoSuchObjectError
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.lexicon import Text
from robolab_ros.brain.language.phrases import Described, PlacePhrase
from robolab_ros.brain.language.questions import sounds_like_question
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.language.suggestions import explanation
from robolab_ros.brain.narration import narrated
from robolab_ros.brain.planner import Answer, Request, TryOut
from robolab_ros.brain.skills import Speed
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation.acts import Held
from robolab_ros.manipulation.goals import Goal

_ANSWER = "[no] [,] [i (mean|meant)|use|it is] <what:thing>|(any|either|whichever) [1|of them]|you choose"


def is_stop(text: str) -> bool:
    """Whether a command only asks the arm to stop. That must not wait for a planner."""
    return bool(Text(text[:200], Vocabulary()).whole(f"(hey|ARM|,|;)* ({STOP}) ({STOP}|,|;|then)*"))


def is_never_mind(text: str) -> bool:
    words = "never mind|nevermind|forget [about] (it|that)|(neither|none) [of (them|those)]|neither 1"
    return bool(Text(text[:200], Vocabulary()).whole(f"(no|oh|actually|,|;)* ({words}) [then] (,|;)*"))


def ends_in_stop(speech: str) -> bool:
    """Whether the last thing said was to stop, whatever came before it: "pick up crate three, no, stop"."""
    text = Text(speech[-200:], Vocabulary())
    ending = "(stop|halt|freeze|abort) (it|that|right|there|ARM|move|everything|unclear|,|;)*"
    return any(
        word in ("stop", "halt", "freeze", "abort")
        and not (start and text.words[start - 1].endswith(("n't", "dont", "not", "never")))
        and any(end == len(text.words) for end, _ in text.match(ending, start))
        for start, word in enumerate(text.words)
    )


class OfflinePlanner:
    label = "offline"

    def plan(self, request: Request, try_out: TryOut) -> Answer | None:
        reader, conversation = request.reader(), request.conversation
        text, reader.choices = _with_answer(request.text, reader)
        earlier = [turn.text for turn in conversation.turns if turn.was_run]
        try:
            clauses = clauses_of(text, earlier, reader)
            if any(clause.asks for clause in clauses):
                if not all(clause.asks for clause in clauses):
                    raise RefusedError("that holds a question and a command; give them one at a time")
                answer = "; ".join(str(_carry_out(reader, clause)) for clause in clauses)
                conversation.unclear = None if reader.choices else conversation.unclear
                return Answer(answer, reader.topic)
            conversation.unclear = None
            for clause in clauses:
                pace = (Speed(fraction=0.5), Speed(fraction=1.0)) if clause.slowly else ()
                reader.before_clauses.append(
                    {name: reader.world for name in reader.names if name not in reader.held}
                )
                reader.add(*pace[:1])
                _carry_out(reader, clause)
                reader.add(*pace[1:])
        except NotUnderstoodError:
            if unclear := conversation.unclear:
                raise AmbiguousError(explanation(text, reader), unclear.words, unclear.names) from None
            raise RefusedError(explanation(text, reader)) from None
        except AmbiguousError as error:
            conversation.unclear = Unclear(text, error.words, error.names, tuple(reader.choices))
            raise
        request.text = text
        try_out(narrated(reader.sequence, reader.lesson()), reader.sequence)
        return None


def _carry_out(reader: Reader, clause: Clause) -> object:
    """The first reading whose words fit the world is the one that was meant."""
    state, errors = (reader.sequence, reader.topic), list[RefusedError]()
    for deed, roles in clause.readings:
        try:
            return deed(reader, roles)
        except (NoSuchObjectError, AmbiguousError) as error:
            reader.sequence, reader.topic = state
            errors.append(error)
    raise next((error for error in errors if isinstance(error, AmbiguousError)), errors[0])


def _with_answer(text: str, reader: Reader) -> tuple[str, Sequence[tuple[str, str]]]:
    """The command, or if it only says which object was meant, the earlier one that it completes."""
    if not (unclear := reader.conversation.unclear):
        return text, ()
    for roles in Text(text, reader.vocabulary).whole(_ANSWER)[:1]:
        what, reason = roles.get("what", Described(quantifier="any")), "that is not one of those"
        try:
            if (name := reader.find(what, among=unclear.names)) in unclear.names:
                return unclear.text, (*unclear.choices, (unclear.words, name))
        except AmbiguousError as error:
            reason = reason if set(error.names).isdisjoint(unclear.names) else "that still fits several"
        except RefusedError:
            pass
        raise AmbiguousError(reason, unclear.words, unclear.names)
    return text, ()


def is_question(request: Request) -> bool | None:
    """None if the grammar cannot read it, and it only sounds like one."""
    try:
        return all(clause.asks for clause in clauses_of(request.text, [], request.reader()))
    except RefusedError:
        return None if sounds_like_question(request.text) else False


def literal_claims(request: Request) -> list[Goal]:
    """What a command says in so many words, which any planner's plan must make true.

    A command that leaves a choice ("the nearest", "somewhere else") gives no claims, since another planner
    may choose differently and still be right. Nor does one that the grammar cannot read.
    """
    claims: dict[str, tuple[Goal, tuple[str, ...]]] = {}
    try:
        reader = request.reader()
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
) -> tuple[list[Goal], tuple[str, ...]] | None:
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
        placings = reader.exact_placings(verbs.places_before(reader, roles, place.detail)) if known else None
        return ([reader.claim_at(name, at) for name, at in placings.items()], ()) if placings else None
    if (
        deed not in (verbs.pick, verbs.put, verbs.put_on, verbs.put_too)
        or not what
        or what.members
        or not _is_plain(reader, what)
    ):
        return None
    if deed is verbs.pick:
        return ([Held(reader.find(what))], ()) if first and last else None
    place = verbs.as_meant(reader, roles | {"place": place})
    if not all(_is_plain(reader, each) for each in place.anchors) or (place.is_relative and not first):
        return None
    place = reader.located(place)
    claims = reader.claims(reader.find(what), place)
    return None if claims is None else (claims, place.names)
