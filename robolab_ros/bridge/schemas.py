"""Schemas, reduced to what Foxglove and Lichtblick can read."""

from robolab_ros.graph.definitions import message_definition
from robolab_ros.graph.documents import Schema


def viewer_definition(type_name: str) -> str:
    """Lichtblick reports an error for a Marker unlike Humble's. Constants change no message's bytes."""
    return message_definition(type_name).replace("int32 ARROW_STRIP=12\n", "")


def viewer_schema(schema: Schema) -> Schema | None:
    """They drop a whole topic whose schema has a union or a list of lists.

    So a nullable field is given its plain type, and one that they cannot describe is left out. It still
    arrives in each message, and shows in the Raw Messages panel.
    """
    listed = schema.get("type", [])
    kinds = [kind for kind in ([listed] if isinstance(listed, str) else listed) if kind != "null"]
    if len(kinds) != 1:
        return None
    plain: Schema = {"type": kinds[0], **{key: schema[key] for key in ("title",) if key in schema}}
    if kinds == ["object"]:
        fields = {name: viewer_schema(field) for name, field in schema.get("properties", {}).items()}
        plain["properties"] = {name: field for name, field in fields.items() if field}
    elif kinds == ["array"]:
        plain["items"] = viewer_schema(schema.get("items", {}))
        if plain["items"] is None or plain["items"]["type"] == "array":
            return None
    return plain
