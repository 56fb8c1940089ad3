"""What a saved state is in PyBullet, which cannot save its contacts faithfully.

It is the list of calls that have moved the world since it was made. Restoring it makes the world again, and
repeats them.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

# Past this many steps and calls, the list is given up, and the next state starts from the bodies' motion.
_LONGEST_LIST = 20_000

Call = tuple[str, tuple[Any, ...], dict[str, Any]]
"""A method's name, its arguments and its options."""
_Method = TypeVar("_Method", bound=Callable[..., Any])


class CallLog:
    def __init__(self) -> None:
        self.making: list[Call] = []
        self.moving: list[Call] = []
        self._filling, self._length = self.making, 0

    @property
    def is_given_up(self) -> bool:
        return self._length > _LONGEST_LIST

    def note(self, call: Call, steps: int = 1) -> None:
        self._length += steps
        if not self.is_given_up:
            self._filling.append(call)

    def end_making(self) -> None:
        self._filling = self.moving


def noted(method: _Method) -> _Method:
    """For a method that changes the world, and so must be repeated. Its object's log is `calls`."""

    @functools.wraps(method)
    def call(self: Any, *arguments: Any, **options: Any) -> Any:
        self.calls.note((method.__name__, arguments, options))
        return method(self, *arguments, **options)

    return cast(_Method, call)
