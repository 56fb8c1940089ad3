"""Text for people: points and lists in words, and anybody's text made safe for a terminal to show."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

# Control codes, marks that reorder or break a line, undecodable bytes, and the two that XML forbids.
_UNSAFE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_IN_A_LINE, _IN_LINES = re.compile(f"[{_UNSAFE}\t\n]"), re.compile(f"[{_UNSAFE}]")
_UNDECODED_BYTES = range(0xDC80, 0xDD00)


def printable(text: str, lines: bool = False) -> str:
    """Valid UTF-8 and XML that no terminal obeys. With `lines`, line ends and tabs are kept.

    A control code is spelt as JSON spells it, so printed JSON keeps its meaning.
    """
    return (_IN_LINES if lines else _IN_A_LINE).sub(_spelt, text)


def _spelt(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code & 0xFF:02x}" if code in _UNDECODED_BYTES else f"\\u{code:04x}"


@contextmanager
def guarded_terminal() -> Iterator[None]:
    """Pass all that Python prints through `printable`."""
    with redirect_stdout(cast(TextIO, _Guard(sys.stdout))), redirect_stderr(cast(TextIO, _Guard(sys.stderr))):
        yield


class _Guard:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        # A progress line starts with a carriage return.
        rest = text.removeprefix("\r")
        safe = text[: len(text) - len(rest)] + printable(rest, lines=True)
        encoding = self._stream.encoding or "utf-8"
        self._stream.write(safe.encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def point_text(point_m: Iterable[float], digits: int = 2) -> str:
    return f"({', '.join(f'{round(value, digits) + 0.0:.{digits}f}' for value in point_m)})"


def listed(names: Iterable[str], joiner: str = "and") -> str:
    *others, last = names
    return f"{', '.join(others)} {joiner} {last}" if others else last
