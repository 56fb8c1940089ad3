"""Numbers written as words, turned into digits."""

import re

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

_DIGIT = "|".join(_SMALL.split()[1:10])
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?: (?:{_DIGIT}))?|{_SMALL.replace(' ', '|')})\b"
_WHOLE = rf"\b(?:(?:(?:a|{_DIGIT}) )?hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"


def _whole(match: re.Match[str]) -> str:
    hundreds, found, rest = match[0].rpartition("hundred")
    total = sum(_VALUES.get(word, 0) for word in rest.split())
    return str(total + (100 * _VALUES.get(hundreds.strip(), 1) if found else 0))


def with_digits(text: str) -> str:
    """`twenty one` becomes `21`, `minus one point two` becomes `-1.2`, and `third` and `3rd` become `3th`."""
    text = re.sub(
        r"\b(a|one|half a|\d+) second\b(?! (?:near|clos|far|fur|crate|box|block|cube|time))",
        r"\1 seconds",
        text,
    )
    ranks = "|".join(_RANKS)
    text = re.sub(
        rf"\b(twenty )?({ranks})\b", lambda match: f"{_RANKS[match[2]] + 20 * bool(match[1])}th", text
    )
    text = re.sub(r"\b(\d+)(?:st|nd|rd)\b", r"\1th", text)
    text = re.sub(_WHOLE, _whole, text)
    text = re.sub(
        r"\b(\d+) point((?: \d+)+)\b", lambda match: f"{match[1]}.{match[2].replace(' ', '')}", text
    )
    text = re.sub(r"\b(\d+) and a half\b", r"\1.5", text)
    text = re.sub(r"\b(?:minus|negative) (?=\d)", "-", text)
    text = re.sub(r"\bhalf (?:of )?a (?=met|sec|turn|rad|circle)|\b(?:a )?half (?=turn|circle)", "0.5 ", text)
    text = re.sub(r"\b(?:a )?quarter (?:of a )?(?=met|turn|circle)", "0.25 ", text)
    return re.sub(r"\ban? (?=met(?:re|er)\b|seconds|radian)", "1 ", text)
