"""Clauses that only the crate arm understands: its joints, its turns and its larger gestures."""

import math

import numpy as np

from robolab_ros.brain.crates import gestures
from robolab_ros.brain.language.amounts import radians
from robolab_ros.brain.language.body import DIRECTIONS, DO, gesture_patterns, repeats
from robolab_ros.brain.language.grammar import Roles
from robolab_ros.brain.language.reader import Reader, meaning
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import JOINTS
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, nearest_turn

_MAX_WAIT_S = 60
_SELF = "[ARM|GRIPPER]"
_TURN = "(turn|rotate|swing|swivel|pivot|spin|pan|twist) [ARM|base [joint]]"
_SIDE = "(way= left|right) [side]"
_JOINT = "(joint= base|shoulder|elbow|wrist) [joint|angle]"
_BEND = "(way= up|down|forward|back|backward|left|right)"
_HOW_FAR = "([by] <angle>|slightly +slightly)"

PATTERNS = gesture_patterns(
    {
        "bow": f"{DO} bow [down]",
        "dance": f"{DO} [ARM] dance [around|slightly]|celebrate|boogie",
        "stretch": f"{DO} stretch [out] {_SELF} [out]",
        "look around": "look around [room]|scan [room|around]|sweep [room]",
        "circle": "(draw|trace|make|move in|do) [a|an] (circle|circles) [in air] [with GRIPPER]",
    }
)


def _angle_rad(reader: Reader, joint: str) -> float:
    return float(reader.world.joints[JOINTS.index(joint)])


def _turned(reader: Reader, joint: str, by_rad: float) -> None:
    reader.add(gestures.pose(f"turn the {joint}", **{joint: _angle_rad(reader, joint) + by_rad}))


@meaning(
    PATTERNS,
    f"{_TURN} ([slightly +slightly] [to] {_SIDE} [{_HOW_FAR}]|[by] <angle> [[to] {_SIDE}])",
    f"(move|go) {_SELF} +moving ([to] {_SIDE} [by] <angle>|[by] <angle> [to] {_SIDE})",
    "(turn|rotate|swing) [ARM|base] around +about",
)
def _turn(reader: Reader, roles: Roles) -> None:
    if "moving" in roles and not roles["angle"][1]:
        raise RefusedError(f"say whether {roles['angle'][0]:g} is in centimetres or degrees")
    usual_rad = math.pi if "about" in roles else math.radians(15 if "slightly" in roles else 90)
    angle_rad = radians(roles["angle"]) if "angle" in roles else usual_rad
    _turned(reader, "base", -angle_rad if roles.get("way") == "right" else angle_rad)


@meaning(
    PATTERNS,
    f"{DO} [full|complete] (spin|twirl|pirouette|360|rotation|revolution) [ARM|base] [all way] "
    f"[around|round|in a circle] [{_SIDE}] [<times>]",
    f"({_TURN}|do|make) [in] [a|1] ((full|complete) (circle|turn)|all way (around|round)) "
    f"[{_SIDE}] [<times>]",
)
def _spin(reader: Reader, roles: Roles) -> None:
    way = roles.get("way", "right" if _angle_rad(reader, "base") > 0.1 else "left")
    angle_rad = math.tau * (repeats(roles) or 1) * (1 if way == "left" else -1)
    reader.add(gestures.pose("draw in", **gestures.DRAWN_IN))
    _turned(reader, "base", angle_rad)


@meaning(
    PATTERNS,
    f"(face|look|point {_SELF}|turn to face) [to|straight] "
    "(way= left|right|forward|ahead|front|back|backward|behind) [side] [you]",
    f"{_TURN} to (way= front|back)",
)
def _face(reader: Reader, roles: Roles) -> None:
    x, y, _ = DIRECTIONS[roles["way"]]
    base_rad = nearest_turn(math.atan2(y, x), _angle_rad(reader, "base"))
    reader.add(gestures.pose(f"face {roles['way']}", base=base_rad))


@meaning(
    PATTERNS,
    f"(point|look|reach|stretch|stand) {_SELF} [straight] (up [high|straight]|(at|to|for) (ceiling|sky))",
    "salute",
)
def _point_up(reader: Reader, roles: Roles) -> None:
    reader.add(gestures.pose("point up", shoulder=0.3, elbow=0.55, wrist=-0.85))


@meaning(PATTERNS, f"(point|look) {_SELF} [straight] (down|(at|to) GROUND)")
def _point_down(reader: Reader, roles: Roles) -> None:
    reader.add(gestures.pose("point down", **gestures.DRAWN_IN))


@meaning(PATTERNS, f"[set|move|put|turn|rotate|bend|tilt|bring] {_JOINT} (to|at) <angle>|{_TURN} to <angle>")
def _set_joint(reader: Reader, roles: Roles) -> None:
    joint = roles.get("joint", "base")
    reader.add(gestures.pose(f"set the {joint}", **{joint: radians(roles["angle"])}))


@meaning(
    PATTERNS,
    f"(verb= move|turn|rotate|bend|flex|tilt|raise|lift|lower|straighten|extend) {_JOINT} "
    f"([{_BEND}] [{_HOW_FAR}]|{_HOW_FAR} {_BEND})",
)
def _bend(reader: Reader, roles: Roles) -> None:
    joint, verb, way = roles["joint"], roles["verb"], roles.get("way")
    if way and (way in ("left", "right")) != (joint == "base"):
        ways = "left and right" if joint == "base" else "up and down"
        raise RefusedError(f"the {joint} joint only turns {ways}")
    if not way and "angle" not in roles and verb in ("move", "turn", "rotate"):
        raise RefusedError(f"say which way or how far to {verb} the {joint}")
    index, now_rad = JOINTS.index(joint), _angle_rad(reader, joint)
    is_back = way in ("up", "back", "backward", "right") or verb in ("raise", "lift", "straighten", "extend")
    sign = -1 if is_back else 1
    if "angle" in roles:
        _turned(reader, joint, sign * radians(roles["angle"]))
    elif verb == "straighten" and "slightly" not in roles:
        _turned(reader, joint, -now_rad)
    else:
        wanted_rad = now_rad + sign * (0.15 if "slightly" in roles else 0.4)
        if abs(by_rad := float(np.clip(wanted_rad, LOWER[index], UPPER[index])) - now_rad) < 0.02:
            raise RefusedError(f"the {joint} joint is at its limit, and turns no farther that way")
        _turned(reader, joint, by_rad)


@meaning(
    PATTERNS,
    "(wait|pause|hold [it|still|on]) [there] [for] (<seconds:share> seconds|a moment|slightly)|wait|pause",
)
def _wait(reader: Reader, roles: Roles) -> None:
    if not 0 < (seconds := roles.get("seconds", 1.0)) <= _MAX_WAIT_S:
        raise RefusedError(f"the arm can wait for up to {_MAX_WAIT_S} s")
    reader.add(gestures.pause(seconds))
