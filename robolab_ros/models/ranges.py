"""Settings in which a pair (low, high) may stand for a number, to be drawn by a seed."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict, Field, GetPydanticSchema, model_serializer, model_validator
from pydantic.json_schema import SkipJsonSchema

from robolab_ros.records import Record


def _or_pair(schema: Any, handler: Any) -> dict[str, Any]:
    number = handler(schema)
    return {"anyOf": [number, {"type": "array", "items": number, "minItems": 2, "maxItems": 2}]}


OR_RANGE = GetPydanticSchema(get_pydantic_json_schema=_or_pair)
"""Annotates a number of a `Ranged` model, so that a file's reader takes a pair there too."""


class Ranged(Record):
    """A field that was given a range holds its middle, so that its readers see only plain values."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    NUMBERS: ClassVar[tuple[str, ...]] = ()
    VECTORS: ClassVar[tuple[str, ...]] = ()
    """Each of their numbers may be a range. A list of words is a choice."""

    ranges: SkipJsonSchema[tuple[tuple[str, Any], ...]] = Field(default=(), exclude=True, repr=False)
    """Those fields, as they were given."""

    def drawn(self, rng: np.random.Generator) -> Self:
        """With a value from each range, and no ranges."""

        def pick(options: tuple[Any, ...]) -> Any:
            return options[rng.integers(len(options))] if _is_choice(options) else rng.uniform(*options)

        if not self.ranges:
            return self
        given = {name: getattr(self, name) for name in self.model_fields_set - {"ranges"}}
        return self.model_validate(given | self._picked(self.ranges, pick))

    @classmethod
    def _picked(cls, ranges: Any, pick: Callable[[tuple[Any, ...]], Any]) -> dict[str, Any]:
        return {
            name: pick(given)
            if name in cls.NUMBERS or _is_choice(given)
            else tuple(pick(part) if isinstance(part, tuple) else part for part in given)
            for name, given in ranges
        }

    @model_validator(mode="before")
    @classmethod
    def _split(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {name: _frozen(data.get(name)) for name in cls.NUMBERS + cls.VECTORS}
        ranges = tuple(
            (name, value)
            for name, value in given.items()
            if isinstance(value, tuple)
            and (name in cls.NUMBERS or _is_choice(value) or any(isinstance(part, tuple) for part in value))
        )
        if not ranges:
            return data
        middles = cls._picked(ranges, _middle)
        # What holds at both ends of every range holds between them.
        for index in range(max(len(value) for _, value in ranges)):
            cls.model_validate(data | cls._picked(ranges, lambda each: each[index % len(each)]))  # noqa: B023
        return data | middles | {"ranges": ranges}

    @model_serializer(mode="wrap")
    def _joined(self, handler: Any) -> Any:
        return handler(self) | dict(self.ranges)


def _middle(options: tuple[Any, ...]) -> Any:
    if _is_choice(options):
        return options[0]
    is_pair = len(options) == 2 and all(isinstance(end, int | float) for end in options)
    if not is_pair or options[0] > options[1]:
        told = ", ".join(f"{end:g}" if isinstance(end, float) else f"{end!s:.20}" for end in options[:4])
        raise ValueError(f"a range is [low, high], not [{told}]")
    return (options[0] + options[1]) / 2


def _is_choice(options: tuple[Any, ...]) -> bool:
    return bool(options) and all(isinstance(option, str) for option in options)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
