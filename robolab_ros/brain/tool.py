"""The `execute_movement` tool: its schema for the model, and the model's call as a Plan."""

from collections.abc import Sequence
from functools import cache
from types import GenericAlias
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from robolab_ros.brain.skills import MAX_STEPS, Plan, Skill, any_of, first_fault
from robolab_ros.errors import RefusedError

TOOL_NAME = "execute_movement"

_Prose = Annotated[str, Field(max_length=4000)]
_STRICT_KEYWORDS = (
    "type properties required additionalProperties items anyOf enum const $ref $defs description"
)


class _ToolCall(BaseModel):
    model_config = ConfigDict(extra="forbid")

    movement_plan: _Prose = Field(description="What the arm will do and why; or why it is to do nothing.")
    skills: list[Skill] = []
    educational_note: _Prose = Field(description="One or two sentences on the robotics that this shows.")
    success_criteria: _Prose = Field(description="What an onlooker would see if it worked.")


@cache
def _call_type(skills: tuple[type[Skill], ...]) -> type[_ToolCall]:
    steps: Any = Field([], max_length=MAX_STEPS - 1, description="The steps, in order.")
    fields: dict[str, Any] = {"skills": (GenericAlias(list, any_of(skills)), steps)}
    for skill in skills:
        if keyframes := skill.model_fields.get("keyframes"):
            description = "Free keyframes to run after the skills. Usually empty unless it is a gesture."
            fields["keyframes"] = (keyframes.annotation, Field((), description=description))
    return create_model("Movement", __base__=_ToolCall, **fields)


class _StrictSchema(GenerateJsonSchema):
    """A strict tool takes few keywords, and few fields that may be left out. `plan_from` checks the rest."""

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        found = super().generate_inner(schema)
        found = {"anyOf" if key == "oneOf" else key: value for key, value in found.items()}
        return {key: value for key, value in found.items() if key in _STRICT_KEYWORDS.split()}

    def field_is_required(self, field: Any, total: bool) -> bool:
        return bool(field["type"] == "model-field")

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def input_schema(skills: Sequence[type[Skill]]) -> dict[str, Any]:
    """Skills that have the same fields share one entry, since the API limits a strict tool's grammar."""
    schema = _call_type(tuple(skills)).model_json_schema(schema_generator=_StrictSchema)
    alike: dict[str, list[str]] = {}
    for skill in skills:
        fields = schema["$defs"][skill.__name__]["properties"]
        alike.setdefault(repr(fields | {"skill": None}), []).append(skill.__name__)
    for first, *others in (names for names in alike.values() if len(names) > 1):
        entries = [schema["$defs"][first], *map(schema["$defs"].pop, others)]
        about = {entry["properties"]["skill"]["const"]: entry["description"] for entry in entries}
        entries[0]["properties"]["skill"] = {"enum": list(about), "type": "string"}
        entries[0]["description"] = " ".join(f"{name}: {text}" for name, text in about.items())
    schema["properties"]["skills"]["items"]["anyOf"] = [
        {"$ref": f"#/$defs/{name}"} for name, *_ in alike.values()
    ]
    return schema


def plan_from(tool_input: object, skills: Sequence[type[Skill]]) -> Plan:
    """Raises RefusedError."""
    try:
        call = dict(_call_type(tuple(skills)).model_validate(tool_input))
    except ValidationError as error:
        raise RefusedError(f"the tool input is invalid at {first_fault(error)}") from None
    steps = call.pop("skills")
    if keyframes := call.pop("keyframes", ()):
        steps.append({"skill": "gesture", "name": "keyframes", "keyframes": keyframes})
    return Plan(steps=steps, **call).checked(skills)
