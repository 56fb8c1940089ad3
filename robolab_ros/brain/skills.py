"""The skills, and a plan made of them: what a planner hands to the robot, and what memory stores.

A model's tool and the MCP tool are generated from these classes, so their docstrings are for a model too.
"""

import operator
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from types import GenericAlias
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny, TypeAdapter, ValidationError

from robolab_ros.errors import RefusedError
from robolab_ros.models.world_file import MAX_OBJECTS

MAX_STEPS = 80

_Metres = Annotated[float, Field(ge=-100, le=100)]
_Name = Annotated[str, Field(max_length=48)]
_Names = Annotated[tuple[_Name, ...], Field(max_length=MAX_OBJECTS)]
_Orientation = Annotated[
    tuple[Annotated[float, Field(ge=-100, le=100)], ...], Field(min_length=4, max_length=4)
]

Arm = Literal["any", "left", "right"]
Where = Literal[
    "any", "left", "right", "front", "behind", "front_left", "front_right", "behind_left", "behind_right"
]
Along = Literal["any", "x", "y"]


class Skill(BaseModel):
    """Any skill, with its fields as they came. `Plan.checked` makes it one of a robot's own."""

    model_config = ConfigDict(frozen=True, extra="allow")
    skill: str


class Step(Skill):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ObjectSkill(Step):
    object: _Name


class Pick(ObjectSkill):
    """Grasp an object and lift it clear. The grasp is worked out from its shape."""

    skill: Literal["pick"] = "pick"
    arm: Arm = "any"


class Place(ObjectSkill):
    """Set an object down with its centre over x_m, y_m, on the table or in a container that is there. With
    within_m above 0 it goes to the nearest free spot within that distance. yaw_deg is the heading of its own
    x axis, anticlockwise from the world's x; null leaves that free. To lay it another way up, give its whole
    orientation instead, as a quaternion x, y, z, w."""

    skill: Literal["place"] = "place"
    x_m: _Metres
    y_m: _Metres
    within_m: Annotated[float, Field(ge=0)] = 0.0
    yaw_deg: Annotated[float, Field(ge=-360, le=360)] | None = None
    orientation: _Orientation | None = None


class PutDown(ObjectSkill):
    """Set an object on the nearest free part of the table."""

    skill: Literal["put_down"] = "put_down"


class PlaceOn(ObjectSkill):
    """Set an object on top of another."""

    skill: Literal["place_on"] = "place_on"
    on: _Name


class PlaceIn(ObjectSkill):
    """Set an object on a free part of a container's floor."""

    skill: Literal["place_in"] = "place_in"
    container: _Name


class PlaceBeside(ObjectSkill):
    """Set an object next to another. Left is +y, and front is -x, nearer to the user. gap_m is the space
    between the two; null leaves as little as the fingers allow."""

    skill: Literal["place_beside"] = "place_beside"
    beside: _Name
    side: Where = "any"
    gap_m: Annotated[float, Field(ge=0, le=3)] | None = None


class PlaceBetween(ObjectSkill):
    """Set an object down between two others."""

    skill: Literal["place_between"] = "place_between"
    first: _Name
    second: _Name


class PlaceAcross(ObjectSkill):
    """Lay an object across the tops of two others, as a bridge. They must be level, and near enough."""

    skill: Literal["place_across"] = "place_across"
    first: _Name
    second: _Name


class MoveBy(ObjectSkill):
    """Carry an object by an offset along the world's x and y, and set it down."""

    skill: Literal["move_by"] = "move_by"
    x_m: _Metres
    y_m: _Metres


class Push(ObjectSkill):
    """Slide an object by an offset along the world's x and y with the fingertips, without lifting it."""

    skill: Literal["push"] = "push"
    x_m: _Metres
    y_m: _Metres


class Turn(ObjectSkill):
    """Turn an object where it is. Positive is anticlockwise, seen from above."""

    skill: Literal["turn"] = "turn"
    degrees: Annotated[float, Field(ge=-360, le=360)]


class Stand(ObjectSkill):
    """Stand an object upright, near where it lies."""

    skill: Literal["stand"] = "stand"


class PourInto(ObjectSkill):
    """Tip all that is in a container into another, and set it down again. object is the container, or what
    is in it."""

    skill: Literal["pour"] = "pour"
    into: _Name


class Open(ObjectSkill):
    """Open a drawer, a door or a lid, by this fraction of its travel."""

    skill: Literal["open"] = "open"
    fraction: Annotated[float, Field(gt=0, le=1)] = 1.0


class Close(ObjectSkill):
    """Close a drawer, a door or a lid."""

    skill: Literal["close"] = "close"


class HandOver(ObjectSkill):
    """Pass an object to this arm from the other. The other skills do it by themselves where it is needed."""

    skill: Literal["hand_over"] = "hand_over"
    to: Literal["left", "right"]


class Tower(Step):
    """Build a tower of these objects, bottom first. It stands where the first one is, if it can."""

    skill: Literal["stack"] = "stack"
    objects: _Names


class Row(Step):
    """Line these objects up on a free part of the table: from left to right along y, or near to far along
    x."""

    skill: Literal["row"] = "row"
    objects: _Names
    along: Along = "any"


class Wall(Step):
    """Build a wall of this many courses, each with the same number of objects, the bottom course first."""

    skill: Literal["wall"] = "wall"
    objects: _Names
    courses: Annotated[int, Field(ge=2, le=10)] = 2


class Pyramid(Step):
    """Build a flat pyramid of 3, 6 or 10 objects, the bottom course first. Six make a 3-2-1 pyramid."""

    skill: Literal["pyramid"] = "pyramid"
    objects: _Names


class MoveTo(Step):
    """Bring the point between the fingers to a position, by a path that touches nothing. orientation is the
    gripper's, as a quaternion x, y, z, w, with z out of it and x along the fingers' travel; null is down."""

    skill: Literal["move_to"] = "move_to"
    x_m: _Metres
    y_m: _Metres
    z_m: _Metres
    arm: Arm = "any"
    orientation: _Orientation | None = None


class Grip(Step):
    """Open or close the fingers. What they hold is set down before they open."""

    skill: Literal["grip"] = "grip"
    closed: bool
    arm: Arm = "any"


class Gesture(Step):
    """Make a gesture above the table."""

    skill: Literal["gesture"] = "gesture"
    name: Literal["wave", "nod", "shake", "clap"]
    times: Annotated[int, Field(ge=1, le=10)] = 2


class Home(Step):
    """Return to the home pose. What is held comes along."""

    skill: Literal["home"] = "home"


class Speed(Step):
    """Run the steps that follow at this fraction of full speed, from 0.25 to 1."""

    skill: Literal["speed"] = "speed"
    fraction: Annotated[float, Field(ge=0.25, le=1)]


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    movement_plan: str = ""
    steps: tuple[SerializeAsAny[Skill], ...] = ()
    educational_note: str = ""
    success_criteria: str = ""

    def checked(self, skills: Sequence[type[Skill]]) -> Self:
        """With each step as one of these skills. Raises RefusedError."""
        return self.model_copy(
            update={"steps": steps_from([step.model_dump() for step in self.steps], skills)}
        )


def any_of(skills: Sequence[type[Skill]]) -> Any:
    """The type of one of these skills, which is known only once there is a robot."""
    annotated: Any = Annotated
    return annotated[reduce(operator.or_, skills), Field(discriminator="skill")]


@cache
def _adapter(skills: tuple[type[Skill], ...]) -> TypeAdapter[list[Skill]]:
    annotated: Any = Annotated
    return TypeAdapter(annotated[GenericAlias(list, any_of(skills)), Field(max_length=MAX_STEPS)])


def steps_from(values: Sequence[object], skills: Sequence[type[Skill]]) -> tuple[Skill, ...]:
    """From JSON values. Raises RefusedError."""
    try:
        return tuple(_adapter(tuple(skills)).validate_python(values))
    except ValidationError as error:
        raise RefusedError(f"the skills are invalid at {first_fault(error, 'skills')}") from None


def first_fault(error: ValidationError, *within: str) -> str:
    """Where a document breaks its schema, and how."""
    fault = error.errors()[0]
    return f"{'.'.join(map(str, (*within, *fault['loc'])))[:80] or 'the top'}: {fault['msg'][:200]}"


def objects_named(steps: Iterable[Skill]) -> tuple[str, ...]:
    """The objects that the steps handle or build with, each at its last mention."""
    names: list[str] = []
    for step in steps:
        named = (step.object,) if isinstance(step, ObjectSkill) else getattr(step, "objects", ())
        names = [*(name for name in names if name not in named), *named]
    return tuple(names)
