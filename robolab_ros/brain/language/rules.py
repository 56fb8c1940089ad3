"""A rule for a clause that moves only the robot, and the patterns for amounts."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError

Words = Mapping[str, str]
"""The named groups of a rule's pattern that took part in the match."""
Action = Callable[[Any, Words], None]
"""Its first argument is the scene's context."""

NUMBER = r"-?\d+(?:\.\d+)?"
LENGTH = rf"{NUMBER} (?:mm|cm|m)"
ANGLE = rf"{NUMBER}(?: (?:deg|rad|turns?))?"
_COORDINATE = rf"{NUMBER}(?: (?:mm|cm|m))?"
POINT = (
    rf"(?:(?:position|point|coordinates?|location|spot) )?(?:x )?{_COORDINATE} (?:, |and )?"
    rf"(?:y )?{_COORDINATE}"
    rf"(?: (?:, |and )?(?:z )?{_COORDINATE})?"
)
DIRECTIONS = {
    "forward": (1, 0, 0),
    "ahead": (1, 0, 0),
    "front": (1, 0, 0),
    "back": (-1, 0, 0),
    "backward": (-1, 0, 0),
    "behind": (-1, 0, 0),
    "rear": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "higher": (0, 0, 1),
    "down": (0, 0, -1),
    "lower": (0, 0, -1),
}
_METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0}
_RADIANS = {"deg": math.pi / 180, "rad": 1.0, "turn": math.tau, "turns": math.tau}


@dataclass(frozen=True)
class Rule:
    pattern: str
    action: Action

    def match(self, clause: str) -> Words | None:
        """A rule matches a whole clause or not at all. `what2` is a second place for the group `what`."""
        if found := re.fullmatch(self.pattern, clause):
            return {
                name.rstrip("23"): words for name, words in found.groupdict().items() if words is not None
            }
        return None


def rule(rules: list[Rule], *patterns: str) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        rules.extend(Rule(pattern, action) for pattern in patterns)
        return action

    return register


def metres(words: str) -> float:
    number, unit = words.split()
    return float(number) * _METRES[unit]


def radians(words: str) -> float:
    """A bare number is in degrees, unless it is so small that radians may have been meant."""
    number, _, unit = words.partition(" ")
    if not unit and 0 < abs(float(number)) < 7:
        raise RefusedError(f"say whether {number} is in degrees or radians")
    return float(number) * _RADIANS[unit or "deg"]


def point(words: str) -> Floats:
    """Two or three coordinates. A unit after the last one goes for those that have none."""
    found = re.findall(rf"({NUMBER})(?: (mm|cm|m)\b)?", words)
    return np.array([float(number) * _METRES[unit or found[-1][1] or "m"] for number, unit in found])
