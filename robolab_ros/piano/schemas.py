"""JSON schemas of the piano's documents. Foxglove reads them to plot their fields."""

from typing import Any

Schema = dict[str, Any]

_NUMBER: Schema = {"type": "number"}
_INTEGER: Schema = {"type": "integer"}
_STRING: Schema = {"type": "string"}
_BOOLEAN: Schema = {"type": "boolean"}


def _object(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields}


def _document(title: str, **fields: Schema) -> Schema:
    return {
        "title": title,
        **_object(version={"type": "integer", "const": 1}, **fields),
        "required": ["version"],
    }


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _or_null(schema: Schema) -> Schema:
    return {**schema, "type": [schema["type"], "null"]}


def _each(schema: Schema, names: str) -> dict[str, Schema]:
    return dict.fromkeys(names.split(), schema)


_HEADING = {
    "name": _STRING,
    **_each(_INTEGER, "keys transpose"),
    **_each(_NUMBER, "tempo plan_s"),
    "warnings": _list(_STRING),
}

PLAN = _document(
    "robolab.PianoPlan",
    id=_STRING,
    **_HEADING,
    **_each(_NUMBER, "from_s start_s end_s"),
    pedal_spans_s=_list(_list(_NUMBER)),
    notes=_list(
        _object(
            **_each(_NUMBER, "start_s duration_s"),
            **_each(_INTEGER, "pitch velocity"),
            **_each(_or_null(_STRING), "hand link"),
            finger=_or_null(_INTEGER),
            **_each(_STRING, "status reason section"),
        )
    ),
)

_TAKE = _or_null(
    _object(
        plan=_STRING, complete=_BOOLEAN, **_each(_NUMBER, "tempo clock_offset_s from_clock_s until_clock_s")
    )
)
TRANSPORT = _document(
    "robolab.PianoTransport",
    **_each(_STRING, "state name piece message"),
    **_each(_NUMBER, "position_s start_s end_s"),
    progress=_or_null(_NUMBER),
    inspecting=_or_null(_INTEGER),
    take=_TAKE,
    previous_take=_TAKE,
    answer=_or_null(_object(id=_STRING, ok=_BOOLEAN, message=_STRING)),
)

_TIMING = {
    "notes": _object(
        **_each(_INTEGER, "target played missed extra wrong_pitch repeat_failures stuck dropped shortened")
    ),
    "onset_error_ms": _object(**_each(_or_null(_NUMBER), "p50 p95 max")),
    "chord_spread_ms": _or_null(_NUMBER),
}
_FIGURES = {
    **_TIMING,
    **_each(_or_null(_NUMBER), "note_f1 sound_f1 velocity_error"),
    "sections": _object(**_each(_object(**_TIMING), "melody repeated_notes final_chord")),
}
REPORT = _document(
    "robolab.PianoReport",
    clock_s=_NUMBER,
    **_HEADING,
    **_FIGURES,
    takes=_INTEGER,
    take=_or_null(
        _object(
            plan=_STRING,
            from_clock_s=_NUMBER,
            **_FIGURES,
            first_note=_INTEGER,
            errors_ms=_list(_or_null(_NUMBER)),
            extras=_list(_object(time_s=_NUMBER, pitch=_INTEGER, kind=_STRING)),
        )
    ),
)

CONTACTS = _document(
    "robolab.PianoContacts", clock_s=_NUMBER, contacts=_list(_object(pitch=_INTEGER, link=_STRING))
)
PIECES = _document(
    "robolab.PianoPieces",
    pieces=_list(
        _object(**_each(_STRING, "id title composer"), **_each(_INTEGER, "keys notes"), duration_s=_NUMBER)
    ),
)
SOUND = _document("robolab.PianoSound", sound_card=_BOOLEAN, message=_STRING)
UPLOAD = _document(
    "robolab.PianoUpload", **_each(_STRING, "id name data"), **_each(_list(_INTEGER), "tracks channels")
)
