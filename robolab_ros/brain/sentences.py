"""Messages are written with objects' own names. This makes a sentence of one, as a person would say it."""

import re
from collections.abc import Iterable, Sequence

from robolab_ros.text import listed

MOST_LISTED = 8

# A name such as `orange` or `can` is also an ordinary word, and is taken for the object only after these.
_BEFORE_A_NAME = re.compile(
    r"(^|[,;:.] |\b(across|against|and|are|behind|beside|between|but|carry|close|follow|for|from|grasp|hit"
    r"|hold|holds|in|inside|into|lift|of|on|open|or|over|pour|push|reach|set|so|stand|take|than|then|to|turn"
    r"|uncover|under|up|with) )$",
    re.IGNORECASE,
)
_AS_IT_IS = r"""(?<!\w)("[^"]*"|'[^']*'|choose from .*)"""


def spoken(name: str) -> str:
    """ "the red block", but "crate 4". The link `drawer` of an object `drawer` is just "the drawer"."""
    words = re.sub(r"\b([^\W\d]+) \1$", r"\1", name.replace("_", " "))
    return words if words.rpartition(" ")[2].isdecimal() else f"the {words}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("es" if noun.endswith(("x", "s", "ch", "sh")) else "s") * (count != 1)


def which_of(names: Sequence[str]) -> str:
    if len(names) > MOST_LISTED:
        return f'Which do you mean? Name one, as in "{spoken(names[2])}"'
    return f"Which do you mean: {listed(names, 'or')}?"


def sentence(message: str, names: Iterable[str]) -> str:
    """What is quoted stays as it is, and so does a list of the names to choose from."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"

    def said(match: re.Match[str]) -> str:
        name, before = match["name"], message[: match.start()][-12:]
        if name and ("_" in name or _BEFORE_A_NAME.search(before)):
            return name.replace("_", " ") if before.lower().endswith("the ") else spoken(name)
        return match[0]

    text = re.sub(rf"{_AS_IT_IS}|(?<![\w-])(?P<name>{known})(?![\w-]| be\b)", said, message)
    if text.partition(" ")[0].rstrip(":,").isalpha():
        text = text[0].upper() + text[1:]
    return text + "." * (not text.endswith((".", "?", "!")))
