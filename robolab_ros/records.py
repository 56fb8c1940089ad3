"""The base of every JSON document and settings file: a pydantic model, and the schema that it gives."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

ABSENT: Any = Field(default=None, exclude_if=lambda value: value is None)
"""The default of a field that is left out of the JSON while it is None."""


class Record(BaseModel):
    """A JSON object. Fields that it does not name are passed over, so that a later release can add some.

    A field that a release adds needs a default, or older recordings would not open.
    """

    # Built on first use: a node imports every demo's documents, and needs few of them.
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


def flat_schema(kind: Any) -> JsonSchemaValue:
    """The JSON Schema of a model, with no `$ref`, and `null` as a type: Foxglove reads nothing richer."""
    schema = TypeAdapter(kind).json_schema(schema_generator=PlainSchema)
    definitions = schema.pop("$defs", {})

    def flatten(part: Any) -> Any:
        if isinstance(part, list):
            return [flatten(item) for item in part]
        if not isinstance(part, dict):
            return part
        if "$ref" in part:
            return flatten(definitions[part["$ref"].rpartition("/")[2]])
        part = {key: flatten(value) for key, value in part.items()}
        match part.get("anyOf"):
            case [{"type": str(name)} as only, {"type": "null"}]:
                choices = {"enum": [*only["enum"], None]} if "enum" in only else {}
                return only | {"type": [name, "null"]} | choices
        return part

    flat: JsonSchemaValue = flatten(schema)
    return flat


class PlainSchema(GenerateJsonSchema):
    """Leaves out the titles of fields, and writes a tuple of one type as a list of a fixed length."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        written = super().tuple_schema(schema)
        if (items := written.get("prefixItems")) and all(item == items[0] for item in items):
            written["items"] = written.pop("prefixItems")[0]
        return written
