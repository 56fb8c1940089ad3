"""Numbers, in digits or in words, and the lengths, angles, times and points that are made of them."""

import math
from collections.abc import Iterator, Sequence

from robolab_ros.brain.language.grammar import Chart, phrase
from robolab_ros.errors import RefusedError

Angle = tuple[float, str]
"""A number and its unit, which may have been left out."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_RANKS = {word: value for value, word in enumerate(_ORDINALS.split())}
_METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0}
_RADIANS = {"deg": math.pi / 180, "rad": 1.0, "turn": math.tau, "turns": math.tau}


def numeral(words: Sequence[str]) -> tuple[int, str]:
    """How many of the first words make one number, and its digits: "minus one point two" is -1.2, and "third"
    is 3th. The words end in a punctuation mark."""
    if words[0] in _RANKS:
        return 1, f"{_RANKS[words[0]]}th"
    if words[0] == "twenty" and words[1] in _RANKS:
        return 2, f"{20 + _RANKS[words[1]]}th"
    sign = int(words[0] in ("minus", "negative"))
    length, digits = _whole(words[sign:])
    if not length:
        return 0, ""
    length += sign
    if digits.isdecimal() and tuple(words[length : length + 3]) == ("and", "a", "half"):
        length, digits = length + 3, f"{digits}.5"
    elif digits.isdecimal() and words[length] == "point" and _whole(words[length + 1 :])[1].isdecimal():
        length, digits = length + 1, f"{digits}."
        while (more := _whole(words[length:]))[1].isdecimal():
            length, digits = length + more[0], digits + more[1]
    return length, "-" * sign + digits.removeprefix("-" * sign)


def _whole(words: Sequence[str]) -> tuple[int, str]:
    if words[0][-1].isdecimal():
        return 1, words[0]
    hundreds = 1 if words[0] == "a" else _VALUES.get(words[0], 0)
    if words[0] == "hundred" or (0 < hundreds < 10 and words[1] == "hundred"):
        length = 1 if words[0] == "hundred" else 2
        joined = int(words[length] == "and")
        more, rest = _below_100(words[length + joined :])
        return length + (joined + more if more else 0), str(100 * (hundreds or 1) + rest)
    length, value = _below_100(words)
    return length, str(value) if length else ""


def _below_100(words: Sequence[str]) -> tuple[int, int]:
    if (value := _VALUES.get(words[0])) is None:
        return 0, 0
    if value >= 20 and 0 < (units := _VALUES.get(words[1], 0)) < 10:
        return 2, value + units
    return 1, value


def _numerals(chart: Chart, start: int) -> list[tuple[int, str]]:
    return [(ends[0], word) for word, ends in chart.edges[start].items() if word.lstrip("-.")[:1].isdecimal()]


@phrase("number")
def _number(chart: Chart, start: int) -> list[tuple[int, int]]:
    return [(end, int(word)) for end, word in _numerals(chart, start) if word.isdecimal()]


@phrase("nth")
def _nth(chart: Chart, start: int) -> list[tuple[int, int]]:
    return [(end, int(word[:-2])) for end, word in _numerals(chart, start) if word[-1].isalpha()]


@phrase("amount")
def _amount(chart: Chart, start: int) -> list[tuple[int, float]]:
    return [(end, float(word)) for end, word in _numerals(chart, start) if word[-1].isdecimal()]


@phrase("share")
def _share(chart: Chart, start: int) -> Iterator[tuple[int, float]]:
    """Of a large unit, as in "half a metre"."""
    for end, roles in chart.match(
        "<amount>|a|an|(half [[of] a]|a half) +half|[a] quarter [of a] +quarter", start
    ):
        yield end, roles.get("amount", 0.5 if "half" in roles else 0.25 if "quarter" in roles else 1.0)


@phrase("length")
def _length(chart: Chart, start: int) -> Iterator[tuple[int, float]]:
    for end, roles in chart.match("<amount> (unit= mm|cm)|<amount:share> (unit= m)", start):
        yield end, roles["amount"] * _METRES[roles["unit"]]


@phrase("angle")
def _angle(chart: Chart, start: int) -> Iterator[tuple[int, Angle]]:
    for end, roles in chart.match("<amount> [unit= deg|turns]|<amount:share> (unit= rad|turn)", start):
        yield end, (roles["amount"], roles.get("unit", ""))


@phrase("times")
def _times(chart: Chart, start: int) -> Iterator[tuple[int, int]]:
    pattern = (
        "<number> (times|time)|once +once|(twice|a couple [of] times) +twice|thrice|(a few|several) times"
    )
    for end, roles in chart.match(pattern, start):
        yield end, roles.get("number", 1 if "once" in roles else 2 if "twice" in roles else 3)


@phrase("point")
def _point(chart: Chart, start: int) -> Iterator[tuple[int, tuple[float, ...]]]:
    """Two or three coordinates. A unit after the last one goes for those that have none."""
    x, y, z = (f"[{axis}] <{axis}:amount> [{axis}_unit= mm|cm|m]" for axis in "xyz")
    name = "[position|point|coordinate|coordinates|location|spot]"
    for end, roles in chart.match(f"{name} {x} [,|and] {y} [[,] [and] {z}]", start):
        axes = [axis for axis in "xyz" if axis in roles]
        last_unit = roles.get(f"{axes[-1]}_unit", "m")
        yield end, tuple(roles[axis] * _METRES[roles.get(f"{axis}_unit") or last_unit] for axis in axes)


def radians(angle: Angle) -> float:
    """A bare number is in degrees, unless it is so small that radians may have been meant."""
    number, unit = angle
    if not unit and 0 < abs(number) < 7:
        raise RefusedError(f"say whether {number:g} is in degrees or radians")
    return number * _RADIANS[unit or "deg"]
