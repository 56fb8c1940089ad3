"""For commands that read many files."""

import sys
from collections.abc import Callable, Iterable

from robolab_ros.errors import InputError


def note(text: str) -> None:
    print(f"robolab: {text}", file=sys.stderr)


def each_file(names: Iterable[str], read: Callable[[str], object]) -> int:
    """One unreadable file does not cost the results of the others. Returns the exit status."""
    status, said = 0, ""
    for name in names:
        try:
            read(name)
        except InputError as error:
            if str(error) != said:
                note(said := str(error))
            status = error.exit_status
    return status
