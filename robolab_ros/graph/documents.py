"""Versioned JSON documents, and short ways to write their schemas."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from robolab_ros.errors import InputError

Schema = dict[str, Any]
Fields = dict[str, Any]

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
    """An object. Fields that it does not name are allowed, so that a later release can add some."""
    return {"type": "object", "properties": {**required, **(optional or {})}, "required": list(required)}


@dataclass(frozen=True, eq=False)
class Document:
    """A kind of JSON object. Its `version` field changes only when old readers would misread it."""

    name: str
    body: Schema
    """A `record` of every field but `version`."""
    version: int = 1
    max_bytes: int = 64 * 1024 * 1024

    @cached_property
    def schema(self) -> Schema:
        return self.body | {
            "title": f"robolab.{self.name}",
            "properties": {"version": INTEGER, **self.body["properties"]},
            "required": ["version", *self.body["required"]],
        }

    def encode(self, fields: Mapping[str, Any]) -> str:
        """Compact JSON, with the version added. NumPy values are accepted; NaN raises ValueError."""
        whole = {"version": self.version, **fields}
        return json.dumps(whole, separators=(",", ":"), allow_nan=False, default=lambda array: array.tolist())

    def decode(self, text: str, check_schema: bool = True) -> Fields:
        """Raises InputError. The schema check costs about 10 µs a value, which a long list may not afford."""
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
        if check_schema and (fault := next(self._validator.iter_errors(fields), None)):
            place = ".".join(map(str, [self.name, *fault.absolute_path]))
            raise InputError(f"{place}: {fault.message[-200:]}")
        return fields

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
