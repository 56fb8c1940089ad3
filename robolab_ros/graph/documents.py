"""Versioned JSON documents: a pydantic model, carried in a `std_msgs/String`."""

import json
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Generic

from pydantic import ValidationError
from typing_extensions import TypeVar

from robolab_ros.errors import InputError
from robolab_ros.records import Record as Record
from robolab_ros.records import flat_schema

Schema = dict[str, Any]
Fields = dict[str, Any]

_R = TypeVar("_R", bound=Record, default=Any, covariant=True)


class Document(Generic[_R]):
    """A kind of JSON object. Its `version` field changes only when old readers would misread it.

    `body` is the model of every other field.
    """

    def __init__(
        self, name: str, body: type[_R], version: int = 1, max_bytes: int = 64 * 1024 * 1024
    ) -> None:
        self.name, self.model, self.version, self.max_bytes = name, body, version, max_bytes

    @cached_property
    def schema(self) -> Schema:
        body = flat_schema(self.model)
        return body | {
            "title": f"robolab.{self.name}",
            "properties": {"version": {"type": "integer"}, **body["properties"]},
            "required": list(dict.fromkeys(["version", *body.get("required", ())])),
        }

    def encode(self, fields: Record | Mapping[str, Any]) -> str:
        """Compact JSON, with the version added. NumPy values are accepted; NaN raises ValueError."""
        whole = {"version": self.version, **(fields.model_dump() if isinstance(fields, Record) else fields)}
        return json.dumps(whole, separators=(",", ":"), allow_nan=False, default=lambda array: array.tolist())

    def read(self, text: str) -> _R:
        """The document as its model. Raises InputError."""
        return self._validate(self.decode(text, check_schema=False))

    def decode(self, text: str, check_schema: bool = True) -> Fields:
        """The document as plain JSON values. Raises InputError."""
        if len(text) > self.max_bytes:
            raise InputError(f"a {self.name} document is at most {self.max_bytes} bytes, not {len(text)}")
        try:
            fields = json.loads(text, parse_int=_integer, parse_float=_finite, parse_constant=_finite)
        except (ValueError, RecursionError) as error:
            raise InputError(f"a {self.name} document must be JSON: {error}") from None
        if not isinstance(fields, dict):
            raise InputError(f"a {self.name} document must be a JSON object")
        if fields.get("version") != self.version:
            found = repr(fields["version"])[:40] if "version" in fields else "none"
            raise InputError(f'a {self.name} document needs "version": {self.version}, and this has {found}')
        if check_schema:
            self._validate(fields)
        return fields

    def _validate(self, fields: Fields) -> _R:
        try:
            return self.model.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"{'.'.join(map(str, [self.name, *fault['loc']]))[:200]}: {fault['msg']}"
            ) from None


def _integer(text: str) -> int:
    _finite(text)
    return int(text)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return number
