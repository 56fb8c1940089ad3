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

    `body` is the model of every field but `version`, or else their JSON Schema.
    """

    def __init__(
        self, name: str, body: type[_R] | Schema, version: int = 1, max_bytes: int = 64 * 1024 * 1024
    ) -> None:
        self.name = name
        self.version = version
        self.max_bytes = max_bytes
        self._body = body
        self.model = body if isinstance(body, type) else None

    @cached_property
    def body(self) -> Schema:
        return flat_schema(self._body) if isinstance(self._body, type) else self._body

    @cached_property
    def schema(self) -> Schema:
        return self.body | {
            "title": f"robolab.{self.name}",
            "properties": {"version": INTEGER, **self.body["properties"]},
            "required": list(dict.fromkeys(["version", *self.body.get("required", ())])),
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
        if check_schema and self.model:
            self._validate(fields)
        elif check_schema and (fault := next(self._validator.iter_errors(fields), None)):
            raise self._fault(fault.absolute_path, fault.message[-200:])
        return fields

    def _validate(self, fields: Fields) -> _R:
        if self.model is None:
            raise TypeError(f"the {self.name} document has no model: use decode")
        try:
            return self.model.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise self._fault(fault["loc"], fault["msg"]) from None

    def _fault(self, place: Any, message: str) -> InputError:
        return InputError(f"{'.'.join(map(str, [self.name, *place]))[:200]}: {message}")

    @cached_property
    def _validator(self) -> Any:
        # Importing it takes longer than some commands take to run.
        from jsonschema import Draft7Validator

        return Draft7Validator(self.schema)


def _integer(text: str) -> int:
    _finite(text)
    return int(text)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return number


# Released ways to write a body as a schema. Other packages' demos may use them; a new document is a Record.

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "number"}
INTEGER: Schema = {"type": "integer"}
BOOLEAN: Schema = {"type": "boolean"}


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def list_of(items: Schema, length: int | None = None) -> Schema:
    size = {} if length is None else {"minItems": length, "maxItems": length}
    return {"type": "array", "items": items, **size}


def nullable(schema: Schema) -> Schema:
    choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return schema | {"type": [schema["type"], "null"], **choices}


def record(required: Mapping[str, Schema], optional: Mapping[str, Schema] | None = None) -> Schema:
    return {"type": "object", "properties": {**required, **(optional or {})}, "required": list(required)}
