"""The offline planner. It does a command only if every word of it has found a place in the grammar."""

from collections.abc import Sequence
from typing import Any

from robolab_ros.brain.embodiment import embodiment_of
from robolab_ros.brain.language.body import STOP
from robolab_ros.brain.language.clauses import Clause, NotUnderstoodError, clauses_of
from robolab_ros.brain.language.facts import NoSuchObjectError
from robolab_ros.brain.language.grammar import Vocabulary
from robolab_ros.brain.language.lexicon import Text
from robolab_ros.brain.language.reader import Reader
from robolab_ros.brain.language.suggestions import explanation
from robolab_ros.brain.plan import Speed
from robolab_ros.brain.planner import AmbiguousError, Answer, Request, TryOut, Unclear
from robolab_ros.errors import RefusedError


def is_stop(text: str) -> bool:
    """Whether a command only asks the arm to stop. That must not wait for a planner."""
    return bool(Text(text[:200], Vocabulary()).whole(f"(hey|ARM|,|;)* ({STOP}) ({STOP}|,|;|then)*"))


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

    def plan(self, request: Request[Any], try_out: TryOut) -> Answer | None:
        reader = embodiment_of(request).reader(request)
        text, reader.choices = _with_answer(reader)
        earlier = [turn.text for turn in request.turns if turn.plan]
        try:
            clauses = clauses_of(text, earlier, reader)
            if any(clause.asks for clause in clauses):
                if not all(clause.asks for clause in clauses):
                    raise RefusedError("that holds a question and a command; give them one at a time")
                return Answer("; ".join(str(_carry_out(reader, clause)) for clause in clauses), reader.topic)
            for clause in clauses:
                pace = (Speed(fraction=0.5), Speed(fraction=1.0)) if clause.slowly else ()
                reader.before_clauses.append(
                    {name: reader.placing(name) for name in reader.names if name not in reader.held}
                )
                reader.add(*pace[:1])
                _carry_out(reader, clause)
                reader.add(*pace[1:])
        except NotUnderstoodError:
            raise RefusedError(explanation(text, reader)) from None
        except AmbiguousError as error:
            error.unclear = Unclear(text, error.words, error.names, tuple(reader.choices))
            raise
        request.meant[:] = [text] * (text != request.text)
        try_out(reader.narrated(), reader.sequence)
        return None


def _carry_out(reader: Reader, clause: Clause) -> object:
    """The first reading whose words fit the world is the one that was meant."""
    state, errors = (reader.sequence, len(reader.steps), reader.topic), list[RefusedError]()
    for deed, roles in clause.readings:
        try:
            return deed(reader, roles)
        except (NoSuchObjectError, AmbiguousError) as error:
            reader.sequence, reader.steps, reader.topic = state[0], reader.steps[: state[1]], state[2]
            errors.append(error)
    raise next((error for error in errors if isinstance(error, AmbiguousError)), errors[0])


def _with_answer(reader: Reader) -> tuple[str, Sequence[tuple[str, str]]]:
    """The command, or if it only says which object was meant, the earlier one that it completes."""
    request = reader.request
    if not (unclear := request.turns[-1].unclear if request.turns else None):
        return request.text, ()
    answers = Text(request.text, reader.vocabulary).whole("[i (mean|meant)|use|it is] <what:thing>")
    for roles in answers[:1]:
        try:
            if (name := reader.find(roles["what"], among=unclear.names)) not in unclear.names:
                raise AmbiguousError(f"{name} is not one of those. Which do you mean?", "", unclear.names)
        except AmbiguousError as error:
            error.unclear = unclear
            raise
        return unclear.text, (*unclear.choices, (unclear.words, name))
    return request.text, ()
