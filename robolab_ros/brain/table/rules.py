"""Clauses that move only the arms at the table. The wording is the crate arm's."""

import re
from typing import TYPE_CHECKING

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates import rules as wording
from robolab_ros.brain.language.rules import DIRECTIONS, Rule, Words, metres, point, rule
from robolab_ros.brain.plan import Home
from robolab_ros.brain.table import skills as skill
from robolab_ros.errors import RefusedError
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.text import point_text

if TYPE_CHECKING:
    from robolab_ros.brain.table.reader import TableReader

RULES: list[Rule] = []

_SIDE = r"(?:(?P<arm>left|right) |both )"


def _either_arm(*patterns: str) -> list[str]:
    """Each pattern, and the same with "left" or "right" before its first word for the arm."""
    sided = (
        re.sub(r"\(\?: (?=\(\?:arm\|gripper\)|gripper\|)", f"(?: {_SIDE}", each, count=1) for each in patterns
    )
    return [*patterns, *sided]


def _move_to(reader: "TableReader", point_m: Floats, arm: str) -> None:
    if np.abs(point_m).max() > 50:
        raise RefusedError(f"{point_text(point_m)} is out of reach")
    reader.add(
        skill.MoveTo.model_validate(
            dict(zip(("x_m", "y_m", "z_m"), point_m.round(4).tolist(), strict=True)) | {"arm": arm}
        )
    )


def _gesture_rule(name: str) -> Rule:
    def action(reader: "TableReader", words: Words) -> None:
        reader.add(skill.Gesture.model_validate({"name": name, "times": wording._times(words) or 2}))

    return Rule(rf"(?:{wording._FIGURES[name]}){wording._AUDIENCE}{wording._TIMES}(?: again)?", action)


RULES += map(_gesture_rule, ("wave", "nod", "shake", "clap"))


@rule(RULES, *wording._GO_HOME)
def _home(reader: "TableReader", words: Words) -> None:
    reader.add(Home())


@rule(RULES, *_either_arm(*wording._OPEN))
def _open(reader: "TableReader", words: Words) -> None:
    reader.add(skill.Grip.model_validate({"closed": False, **words}))


@rule(RULES, *_either_arm(*wording._CLOSE))
def _close(reader: "TableReader", words: Words) -> None:
    reader.add(skill.Grip.model_validate({"closed": True, **words}))


@rule(RULES, *_either_arm(*wording._GO_TO))
def _go_to(reader: "TableReader", words: Words) -> None:
    if len(point_m := point(words["point"])) == 2:
        tops_m = [body.top_m for body in reader.world.standing.values() if body.covers(point_m)]
        point_m = np.append(point_m, max([TABLE_HEIGHT_M, *tops_m]) + 0.12 * reader.world.cell.scale)
    _move_to(reader, point_m, words.get("arm", "any"))


@rule(RULES, *_either_arm(*wording._SHIFT))
def _shift(reader: "TableReader", words: Words) -> None:
    world = reader.world
    holder = world.holder(reader.find(None)) if "held" in words or len(reader.held) == 1 else None
    if len(sides := [side for side in world.cell.arms if words.get("arm", holder) in (side, None)]) != 1:
        raise RefusedError('say which arm, as in "move the right arm up"')
    way = words.get("way") or {"lower": "down", "extend": "back", "retract": "forward"}.get(
        words["verb"], "up"
    )
    length_m = (
        metres(words["length"])
        if "length" in words
        else (0.03 if "slightly" in words else 0.08) * world.cell.scale
    )
    _move_to(reader, world.tools[sides[0]].position_m + length_m * np.array(DIRECTIONS[way]), sides[0])


@rule(RULES, wording.STOP, r"(?:hold|keep)(?: it)? (?:there|steady|up)")
def _stay(reader: "TableReader", words: Words) -> None:
    """An arm that is ready for a clause is still already."""
