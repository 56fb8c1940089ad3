"""Clauses that move only the robot, in words that serve any scene."""

from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.reader import Deed, Patterns, Reader, meaning
from robolab_ros.brain.skills import Close, Grip, Home
from robolab_ros.errors import RefusedError

BODY: Patterns = []

MAX_REPEATS = 10
SELF = "[[(arm= left|right)|both] (ARM|GRIPPER)]"
_BRING = "(bring|put|position|send|take) [arm= left|right] (ARM|GRIPPER)"
GO = f"((go|move|reach|come|head|travel) {SELF}|{_BRING})"
DO = "[(do|perform|give|take|make|show) [me|us]] [a|an] [little|big|quick|small|friendly|happy|victory|deep]"
STOP = (
    "[emergency] (stop|halt|freeze|abort|cancel) [it|that|ARM|move|everything]|(stay|hold|keep|stand) still"
)
DIRECTIONS = {
    **dict.fromkeys(("forward", "ahead", "front"), (1, 0, 0)),
    **dict.fromkeys(("back", "backward", "behind"), (-1, 0, 0)),
    **dict.fromkeys(("up", "higher"), (0, 0, 1)),
    **dict.fromkeys(("down", "lower"), (0, 0, -1)),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
}

_HOME = "(home|rest|resting|start|starting|initial|neutral|default|original|ready|idle) [position|pose|state]"
_WAY = "(way= up|down|left|right|forward|ahead|back|backward|higher|lower) [side]"
_HOW_FAR = "([by] <length>|slightly +slightly)"
_AUDIENCE = "[(at|to|for) (me|us|everyone|everybody|camera|audience|class|crowd|visitors)]"
_GESTURES = {
    "wave": f"{DO} wave [ARM|GRIPPER] [hello|hi|goodbye|bye|good bye]|say (hello|hi|goodbye|bye)"
    "|(hello|hi) [there|ARM]|greet [me|us|everyone|audience|class]",
    "nod": f"{DO} nod [head|GRIPPER|ARM] [yes]|say yes",
    "shake": "(shake|wiggle|wag) [head|ARM|GRIPPER]|shake head no",
    "clap": "(clap|snap) [GRIPPER]|applaud|open and close GRIPPER",
}


def repeats(roles: Roles) -> int | None:
    if not 1 <= roles.get("times", 1) <= MAX_REPEATS:
        raise RefusedError(f"a gesture can be done from 1 to {MAX_REPEATS} times")
    return roles.get("times")


def gesture_patterns(words: dict[str, str]) -> Patterns:
    """`words` has the pattern for each gesture's name."""

    def deed(name: str) -> Deed:
        return lambda reader, roles: reader.gesture(name, repeats(roles))

    return [(f"({pattern}) {_AUDIENCE} [<times>] [again]", deed(name)) for name, pattern in words.items()]


BODY += gesture_patterns(_GESTURES)


@meaning(
    BODY,
    f"[({GO}|(return|reset) {SELF}|get|assume) [back] [to|into]|back [to]] {_HOME} [again]",
    "(home|reset|park|retract|rest|stow) [ARM|GRIPPER] [position|pose]|go back to where you (started|began)",
)
def _home(reader: Reader, roles: Roles) -> None:
    if "arm" in roles:
        raise RefusedError('the arms go home together: say "go home"')
    reader.add(Home())


@meaning(
    BODY,
    f"(open [up]|release|unclench|spread|loosen) ({SELF}|grip) [up|wide|fully|again]|let go",
    f"((close|shut|clench|squeeze|clamp|tighten) ({SELF}|grip|it +it|them) [shut|tight|tightly|fully|again]"
    "|grip|make a fist) +closed",
)
def _grip(reader: Reader, roles: Roles) -> None:
    if "it" in roles and (name := reader.last_opened()):
        reader.add(Close(object=name))
    else:
        reader.add(Grip(closed="closed" in roles, arm=roles.get("arm", "any")))


@meaning(BODY, f"({GO}|hover {SELF}) (to|over|above|at) <point>")
def _go_to(reader: Reader, roles: Roles) -> None:
    reader.go_to(roles["point"], roles.get("arm", "any"))


@meaning(
    BODY,
    f"{GO} ([to] {_WAY} [{_HOW_FAR}]|{_HOW_FAR} [to] {_WAY})",
    f"(move|hold) it +held (way= up|higher|lower) [{_HOW_FAR}]",
    f"(verb= raise|lift|lower|extend|retract) {SELF} [up|down] [higher] [{_HOW_FAR}]",
    f"(verb= raise|lift|lower|extend|retract) it +held [up] (higher [{_HOW_FAR}]|{_HOW_FAR})",
)
def _shift(reader: Reader, roles: Roles) -> None:
    if "held" in roles:
        reader.find(None)
    said: str = roles.get("way") or roles["verb"]
    way = {"raise": "up", "lift": "up"}.get(said, said)
    reader.shift(way, roles.get("length"), "slightly" in roles, roles.get("arm", "any"))


@meaning(BODY, STOP, "(hold|keep) [it] (there|steady|up)")
def _stay(reader: Reader, roles: Roles) -> None:
    """An arm that is ready for a clause is still already."""
