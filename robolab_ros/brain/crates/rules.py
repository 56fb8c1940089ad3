"""Clauses that move the crate arm itself."""

import math
from contextlib import suppress

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates import gestures
from robolab_ros.brain.crates.reader import _HOVER_M, Context
from robolab_ros.brain.crates.world import point_text
from robolab_ros.brain.language.rules import (
    ANGLE,
    DIRECTIONS,
    LENGTH,
    NUMBER,
    POINT,
    Rule,
    Words,
    metres,
    point,
    radians,
    rule,
)
from robolab_ros.brain.plan import Grip, Home, MoveTo
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME, JOINTS
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, nearest_turn, pose_at

RULES: list[Rule] = []

MAX_REPEATS = 10
_MAX_WAIT_S = 60
_SELF = r"(?: (?:arm|gripper))?"
_GO = rf"(?:(?:go|move|reach|come|head|travel){_SELF}|(?:bring|put|position|send|take) (?:arm|gripper))"
_TURN = r"(?:turn|rotate|swing|swivel|pivot|spin|pan|twist)(?: (?:arm|base(?: joint)?))?"
_HOME = (
    r"(?:home|rest|resting|start|starting|initial|neutral|default|original|ready|idle)"
    r"(?: (?:position|pose|state))?"
)
_JOINT = r"(?P<joint>base|shoulder|elbow|wrist)(?: joint| angle)?"
_WAY = r"(?P<way>up|down|left|right|forward|ahead|back|backward|higher|lower)"
_TIMES = r"(?: (?P<times>\d+) times)?"
_DO = (
    r"(?:(?:do|perform|give|take|make|show)(?: me| us)? )?(?:an? )?(?:(?:little|big|quick|small|friendly"
    r"|nice|happy|victory|deep) )?"
)
_AUDIENCE = r"(?: (?:at|to|for) (?:me|us|everyone|everybody|camera|audience|class|crowd|visitors))?"
_FIGURES = {
    "wave": (
        rf"{_DO}wave{_SELF}(?: (?:hello|hi|goodbye|bye|good bye))?|say (?:hello|hi|goodbye|bye)|hello"
        r"(?: there| arm)?|hi(?: there| arm)?|greet(?: (?:me|us|everyone|audience|class))?"
    ),
    "nod": rf"{_DO}nod(?: head| gripper| arm)?(?: yes)?|say yes",
    "shake": r"(?:shake|wiggle|wag)(?: head| arm| gripper)?",
    "bow": rf"{_DO}bow(?: down)?",
    "dance": rf"{_DO}(?:arm )?dance(?: around| slightly)?|celebrate|boogie",
    "stretch": rf"{_DO}stretch(?: out)?{_SELF}(?: out)?",
    "look around": r"look around(?: room)?|scan(?: room| around)?|sweep(?: room)?",
    "circle": r"(?:draw|trace|make|move in|do) (?:an? )?circles?(?: in air)?(?: with gripper)?",
    "clap": r"(?:clap|snap)(?: gripper)?|applaud|open and close gripper",
}


def _times(words: Words) -> int | None:
    if "times" in words and not 1 <= int(words["times"]) <= MAX_REPEATS:
        raise RefusedError(f"a gesture can be done from 1 to {MAX_REPEATS} times")
    return int(words["times"]) if "times" in words else None


def _figure_rule(name: str, pattern: str) -> Rule:
    def action(context: Context, words: Words) -> None:
        base_rad, times = float(context.world.pose[0]), _times(words)
        context.add(gestures.clap(times) if name == "clap" else gestures.figure(name, base_rad, times))

    return Rule(rf"(?:{pattern}){_AUDIENCE}{_TIMES}(?: again)?", action)


RULES += [_figure_rule(name, pattern) for name, pattern in _FIGURES.items()]


def _move_to(context: Context, point_m: Floats) -> None:
    if np.abs(point_m).max() > 50:
        raise RefusedError(f"{point_text(point_m)} is out of reach")
    x_m, y_m, z_m = point_m.round(4).tolist()
    context.add(MoveTo(x_m=x_m, y_m=y_m, z_m=z_m))


_GO_HOME = (
    rf"(?:(?:{_GO}|return{_SELF}|reset{_SELF}|get|assume)(?: back)?(?: (?:to|into))? |back (?:to )?)?{_HOME}"
    r"(?: again)?",
    rf"(?:home|reset|park|retract|rest|stow){_SELF}(?: position| pose)?|go back to where you "
    r"(?:started|began)",
)


@rule(RULES, *_GO_HOME)
def _home(context: Context, words: Words) -> None:
    context.add(Home())


_OPEN = (
    r"(?:open(?: up)?|release|unclench|spread|loosen)(?: gripper| grip)?(?: up| wide| fully| again)?|let go",
)


@rule(RULES, *_OPEN)
def _open(context: Context, words: Words) -> None:
    context.add(Grip(closed=False))


_CLOSE = (
    r"(?:close|shut|clench|squeeze|clamp|tighten)(?: gripper| grip| it| them)?(?: shut| tight| tightly"
    r"| fully| again)?"
    r"|grip|make a fist",
)


@rule(RULES, *_CLOSE)
def _close(context: Context, words: Words) -> None:
    context.add(Grip(closed=True))


_GO_TO = (rf"(?:{_GO}|hover{_SELF}) (?:to|over|above|at) (?P<point>{POINT})",)


@rule(RULES, *_GO_TO)
def _go_to(context: Context, words: Words) -> None:
    point_m = point(words["point"])
    if len(point_m) == 2:
        pile = context.world.pile_at(point_m)
        point_m = np.append(point_m, (context.world.position(pile[-1])[2] if pile else 0.14) + _HOVER_M)
    _move_to(context, point_m)


_SHIFT = (
    rf"{_GO}(?: to)? {_WAY}(?: (?:by )?(?P<length>{LENGTH})| (?P<slightly>slightly))?",
    rf"{_GO} (?:(?:by )?(?P<length>{LENGTH})|(?P<slightly>slightly))(?: to)? {_WAY}",
    rf"(?:move|hold)(?P<held> it) (?P<way>up|higher|lower)(?: (?:by )?(?P<length>{LENGTH})| "
    r"(?P<slightly>slightly))?",
    rf"(?P<verb>raise|lift|lower|extend|retract)(?:{_SELF}(?: up| down)?|(?P<held> it(?: up)?)(?= higher| by"
    r"| \d| slightly))(?: higher)?"
    rf"(?: (?:by )?(?P<length>{LENGTH})| (?P<slightly>slightly))?",
)


@rule(RULES, *_SHIFT)
def _shift(context: Context, words: Words) -> None:
    """Forward and back are along the arm, and left and right across it."""
    if "held" in words:
        context.find(None)
    way = words.get("way") or {"lower": "down", "extend": "forward", "retract": "back"}.get(
        words["verb"], "up"
    )
    length_m = metres(words["length"]) if "length" in words else 0.1 if "slightly" in words else 0.25
    ahead, left, up = DIRECTIONS[way]
    cosine, sine = math.cos(context.world.pose[0]), math.sin(context.world.pose[0])
    along = np.array([ahead * cosine - left * sine, ahead * sine + left * cosine, up])
    goal_m, outward = context.world.gripper_m + length_m * along, np.array([cosine, sine, 0.0])
    # The space that the arm reaches is a shell, so a change of height may need a change of reach.
    for out_m in sorted(np.arange(-0.5, 0.55, 0.05), key=abs) if up else ():
        with suppress(RefusedError):
            pose_at(goal_m + out_m * outward, context.world.pose, may_tilt=True)
            goal_m = goal_m + out_m * outward
            if abs(out_m) > 0.01:
                moved = f"{abs(out_m) * 100:.0f} cm {'outwards' if out_m > 0 else 'inwards'}"
                context.remark(f"the gripper was moved {moved} to reach that height")
            break
    _move_to(context, goal_m)


def _turned(context: Context, joint: str, by_rad: float) -> None:
    context.add(
        gestures.pose(f"turn the {joint}", **{joint: context.world.pose[JOINTS.index(joint)] + by_rad})
    )


@rule(
    RULES,
    rf"{_TURN}(?: (?P<slightly>slightly))?(?: to)? (?P<way>left|right)(?: (?:by )?(?P<angle>{ANGLE})| "
    r"(?P<slightly2>slightly))?",
    rf"{_TURN} (?:by )?(?P<angle>{ANGLE})(?:(?: to)? (?P<way>left|right))?",
    rf"(?:move|go){_SELF}(?: to)? (?P<way>left|right) (?:by )?(?P<angle>{NUMBER} (?:deg|rad))",
    rf"(?:move|go){_SELF} (?:by )?(?P<angle>{NUMBER} (?:deg|rad))(?: to)? (?P<way>left|right)",
    r"(?:turn|rotate|swing)(?: arm| base)? (?P<about>around)",
)
def _turn(context: Context, words: Words) -> None:
    usual_rad = math.pi if "about" in words else math.radians(15 if "slightly" in words else 90)
    angle_rad = radians(words["angle"]) if "angle" in words else usual_rad
    _turned(context, "base", -angle_rad if words.get("way") == "right" else angle_rad)


@rule(
    RULES,
    rf"{_DO}(?:full |complete )?(?:spin|twirl|pirouette|360|rotation|revolution)(?: arm| base)?(?: all way)?"
    rf"(?: a?round| in a circle)?(?: (?P<way>left|right))?{_TIMES}",
    rf"(?:{_TURN}|do|make)(?: in)?(?: a| 1)? (?:(?:full|complete) (?:circle|turn)|all way a?round)"
    rf"(?: (?P<way>left|right))?{_TIMES}",
)
def _spin(context: Context, words: Words) -> None:
    base_rad = float(context.world.pose[0])
    way = words.get("way", "right" if base_rad > 0.1 else "left")
    angle_rad = math.tau * (_times(words) or 1) * (1 if way == "left" else -1)
    context.add(gestures.pose("draw in", shoulder=HOME[1], elbow=HOME[2], wrist=HOME[3]))
    _turned(context, "base", angle_rad)


@rule(
    RULES,
    rf"(?:face|look|point{_SELF}|turn to face)(?: to| straight)? (?P<way>left|right|forward|ahead|front|back"
    r"|backward|behind)(?: you)?",
    rf"{_TURN} to (?P<way>front|back)",
)
def _face(context: Context, words: Words) -> None:
    x, y, _ = DIRECTIONS[words["way"]]
    context.add(
        gestures.pose(f"face {words['way']}", base=nearest_turn(math.atan2(y, x), context.world.pose[0]))
    )


@rule(
    RULES,
    rf"(?:point|look|reach|stretch|stand){_SELF}(?: straight)? (?:up(?: high| straight)?|(?:at|to|for) "
    r"(?:ceiling|sky))|salute",
)
def _point_up(context: Context, words: Words) -> None:
    context.add(gestures.pose("point up", shoulder=0.3, elbow=0.55, wrist=-0.85))


@rule(RULES, rf"(?:point|look){_SELF}(?: straight)? (?:down|(?:at|to) floor)")
def _point_down(context: Context, words: Words) -> None:
    context.add(gestures.pose("point down", shoulder=HOME[1], elbow=HOME[2], wrist=HOME[3]))


@rule(
    RULES,
    rf"(?:(?:set|move|put|turn|rotate|bend|tilt|bring) )?{_JOINT} (?:to|at) (?P<angle>{ANGLE})",
    rf"{_TURN} to (?P<angle>{ANGLE})",
)
def _set_joint(context: Context, words: Words) -> None:
    joint = words.get("joint", "base")
    context.add(gestures.pose(f"set the {joint}", **{joint: radians(words["angle"])}))


@rule(
    RULES,
    rf"(?P<verb>move|turn|rotate|bend|flex|tilt|raise|lift|lower|straighten|extend) {_JOINT}"
    r"(?: (?P<way>up|down|forward|back|backward|left|right))?"
    rf"(?: (?:by )?(?P<angle>{ANGLE})| (?P<slightly>slightly))?(?: (?P<way2>up|down|forward|back|backward"
    r"|left|right))?",
)
def _bend(context: Context, words: Words) -> None:
    joint, verb, way = words["joint"], words["verb"], words.get("way")
    if way and (way in ("left", "right")) != (joint == "base"):
        ways = "left and right" if joint == "base" else "up and down"
        raise RefusedError(f"the {joint} joint only turns {ways}")
    if not way and "angle" not in words and verb in ("move", "turn", "rotate"):
        raise RefusedError(f"say which way or how far to {verb} the {joint}")
    index = JOINTS.index(joint)
    now_rad = float(context.world.pose[index])
    sign = (
        -1
        if way in ("up", "back", "backward", "right") or verb in ("raise", "lift", "straighten", "extend")
        else 1
    )
    if "angle" in words:
        _turned(context, joint, sign * radians(words["angle"]))
    elif verb == "straighten" and "slightly" not in words:
        _turned(context, joint, -now_rad)
    else:
        wanted_rad = now_rad + sign * (0.15 if "slightly" in words else 0.4)
        if abs(by_rad := float(np.clip(wanted_rad, LOWER[index], UPPER[index])) - now_rad) < 0.02:
            raise RefusedError(f"the {joint} joint is at its limit, and turns no farther that way")
        _turned(context, joint, by_rad)


@rule(
    RULES,
    rf"(?:wait|pause|hold(?: it| still| on)?)(?: there)?(?: for)? (?:(?P<seconds>{NUMBER}) seconds|a moment"
    r"|slightly)|wait|pause",
)
def _wait(context: Context, words: Words) -> None:
    if not 0 < (seconds := float(words.get("seconds", 1))) <= _MAX_WAIT_S:
        raise RefusedError(f"the arm can wait for up to {_MAX_WAIT_S} s")
    context.add(gestures.pause(seconds))


STOP = (
    r"(?:emergency )?(?:stop|halt|freeze|abort|cancel)(?: (?:it|that|arm|move|everything))?|(?:stay|hold"
    r"|keep|stand) still"
)


@rule(RULES, STOP, r"(?:hold|keep)(?: it)? (?:there|steady|up)")
def _stay(context: Context, words: Words) -> None:
    """An arm that is ready for a clause is still already."""
