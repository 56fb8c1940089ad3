"""The sandbox's spoken and typed commands. An utterance is a command only if all of it is understood."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from robolab_ros.errors import RefusedError
from robolab_ros.models.sandbox import COLORS, SHAPES
from robolab_ros.models.scene import ShapeName
from robolab_ros.speech.recogniser import Grammar

MAX_CHARACTERS = 200
NO_COMMAND = (
    'not a command: say "create", "make", "add" or "spawn", a colour if you like '
    f'({", ".join(COLORS)}) and a shape ({", ".join(SHAPES)}); or "delete"; or "clear all"; or "undo"; '
    'or "reset the view"'
)

# Synonyms, and words that sound exactly alike. Words that merely sound similar are never guessed at.
_SAME_AS = {"box": "cube", "ball": "sphere", "grey": "gray", "read": "red", "blew": "blue", "ad": "add"}
_SHAPES: dict[str, ShapeName] = {shape: shape for shape in SHAPES}
_OPENING = r"(?:(?:please|ok|okay|now|and|then|hey|can you|could you|would you) )*"
_CLOSING = r"(?: (?:please|now|here|there|for me|thanks|thank you))*"
_CREATE = (
    r"(?:create|make|add|spawn)(?: me)?(?: (?:a|an|the|one|another))?(?: new)?"
    rf"(?: (?P<color>{'|'.join(COLORS)}))? (?P<shape>{'|'.join(SHAPES)})"
)
_DELETE = (
    r"(?:delete|remove)(?: it| (?:this|that)(?: one| object)?|(?: the)? (?:selected(?: object)?|selection))?"
)
_CLEAR = r"clear (?:all(?: objects)?|everything)"
_UNDO = r"undo(?: it| that| this)?|bring (?:it|that|them|everything) back"
_VIEW = r"reset(?: the| my)? (?:view|camera)"
_COMMAND = re.compile(
    rf"{_OPENING}(?:{_CREATE}|(?P<delete>{_DELETE})|(?P<clear>{_CLEAR})|(?P<undo>{_UNDO})|(?P<view>{_VIEW}))"
    + _CLOSING
)


@dataclass(frozen=True)
class Command:
    verb: Literal["create", "delete", "clear all", "undo", "reset view"]
    color: str | None = None
    shape: ShapeName | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, (self.verb, self.color, self.shape)))


def _words(text: str) -> list[str]:
    words = re.findall(r"[\w']+", unicodedata.normalize("NFKC", text).lower().replace("’", "'"))
    return [_SAME_AS.get(word, word) for word in words]


def parse_command(text: str) -> Command:
    """Raises RefusedError, which says what would be understood."""
    if len(text) > MAX_CHARACTERS:
        raise RefusedError(f"a command has at most {MAX_CHARACTERS} characters")
    match = _COMMAND.fullmatch(" ".join(_words(text)))
    if match is None:
        raise RefusedError(NO_COMMAND)
    if match["shape"]:
        return Command("create", match["color"], _SHAPES[match["shape"]])
    if match["view"]:
        return Command("reset view")
    return Command("delete" if match["delete"] else "clear all" if match["clear"] else "undo")


def command_in(text: str) -> str | None:
    """The command in its plainest words, such as `create red cube`, or None for other text."""
    try:
        return str(parse_command(text))
    except RefusedError:
        return None


# Whisper tends to complete a command as an example did, so each prompt pairs colours and shapes differently.
GRAMMAR = Grammar(
    (
        "Create a red cube. Add gray sphere. Spawn a green cylinder. Make yellow pyramid. Delete. "
        "Add a white box. Spawn blue pyramid. Make a gray cylinder. Remove. Create purple sphere. Clear all. "
        "Spawn an orange cube. Add red box. Clear everything. Make a cylinder. Create cube. Add a sphere.",
        "Make a purple cylinder. Spawn white pyramid. Remove. Add a yellow box. Create an orange sphere. "
        "Clear everything. Spawn gray cube. Make green pyramid. Delete. Add blue cylinder. "
        "Create a red pyramid. Clear all. Spawn a green box. Make a blue sphere. Add cube. Spawn a pyramid. "
        "Create cylinder.",
        "Spawn a yellow cylinder. Clear all. Create purple pyramid. Add orange cylinder. Make a white cube. "
        "Remove. Create a gray box. Spawn red sphere. Delete. Make blue box. Add a green cube. "
        "Clear everything. Create white cylinder. Add a gray pyramid. Make sphere. Spawn box. "
        "Create a pyramid.",
    ),
    "Create a black table. Add silver ring. Spawn a small dog. Make golden star. Undo. Spawn big tree. "
    "That is a new chair. Add a long rope. Stop it. Create tall tower. Not the dark one.",
    command_in,
    destructive=("delete", "clear all"),
    # In the prompts, it costs some of the other commands.
    in_decoy=("undo",),
    names=lambda text: {*COLORS, *SHAPES}.intersection(_words(text)),
)
