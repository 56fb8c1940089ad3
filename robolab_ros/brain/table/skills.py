"""The table's skills. Claude's tool and the MCP tool are both generated from these classes, so their
docstrings are written for a model too."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

from robolab_ros.brain.plan import MAX_STEPS, Home, Plan, Speed, _Strict
from robolab_ros.models.world_file import MAX_OBJECTS

_Metres = Annotated[float, Field(ge=-100, le=100)]
_Name = Annotated[str, Field(max_length=48)]
_Names = Annotated[tuple[_Name, ...], Field(max_length=MAX_OBJECTS)]

Arm = Literal["any", "left", "right"]
Beside = Literal[
    "any", "left", "right", "front", "behind", "front_left", "front_right", "behind_left", "behind_right"
]
Along = Literal["any", "x", "y"]


class Pick(_Strict):
    """Grasp an object from above and lift it clear. The grasp is worked out from its shape and turn."""

    skill: Literal["pick"] = "pick"
    object: _Name
    arm: Arm = "any"


class Place(_Strict):
    """Set an object down with its centre over x_m, y_m, on the table or in a container that is there. With
    within_m above 0 it goes to the nearest free spot within that distance. yaw_deg is the heading of its own
    x axis, anticlockwise from the world's x; null leaves that free."""

    skill: Literal["place"] = "place"
    object: _Name
    x_m: _Metres
    y_m: _Metres
    within_m: Annotated[float, Field(ge=0)] = 0.0
    yaw_deg: Annotated[float, Field(ge=-360, le=360)] | None = None


class PutDown(_Strict):
    """Set an object on the nearest free part of the table."""

    skill: Literal["put_down"] = "put_down"
    object: _Name


class PlaceOn(_Strict):
    """Set an object on top of another."""

    skill: Literal["place_on"] = "place_on"
    object: _Name
    on: _Name


class PlaceIn(_Strict):
    """Set an object on a free part of a container's floor."""

    skill: Literal["place_in"] = "place_in"
    object: _Name
    container: _Name


class PlaceBeside(_Strict):
    """Set an object next to another. Left is +y, and front is -x, nearer to the user. gap_m is the space
    between the two; null leaves as little as the fingers allow."""

    skill: Literal["place_beside"] = "place_beside"
    object: _Name
    beside: _Name
    side: Beside = "any"
    gap_m: Annotated[float, Field(ge=0, le=3)] | None = None


class PlaceBetween(_Strict):
    """Set an object down between two others."""

    skill: Literal["place_between"] = "place_between"
    object: _Name
    first: _Name
    second: _Name


class PlaceAcross(_Strict):
    """Lay an object across the tops of two others, as a bridge. They must be level, and near enough."""

    skill: Literal["place_across"] = "place_across"
    object: _Name
    first: _Name
    second: _Name


class MoveBy(_Strict):
    """Carry an object by an offset along the world's x and y, and set it down."""

    skill: Literal["move_by"] = "move_by"
    object: _Name
    x_m: _Metres
    y_m: _Metres


class Push(_Strict):
    """Slide an object by an offset along the world's x and y with the fingertips, without lifting it."""

    skill: Literal["push"] = "push"
    object: _Name
    x_m: _Metres
    y_m: _Metres


class Turn(_Strict):
    """Turn an object where it is. Positive is anticlockwise, seen from above."""

    skill: Literal["turn"] = "turn"
    object: _Name
    degrees: Annotated[float, Field(ge=-360, le=360)]


class HandOver(_Strict):
    """Pass an object to this arm from the other. The other skills do it by themselves where it is needed."""

    skill: Literal["hand_over"] = "hand_over"
    object: _Name
    to: Literal["left", "right"]


class Stack(_Strict):
    """Build a tower of these objects, bottom first. It stands where the first one is, if it can."""

    skill: Literal["stack"] = "stack"
    objects: _Names


class Row(_Strict):
    """Line these objects up on a free part of the table: from left to right along y, or near to far along
    x."""

    skill: Literal["row"] = "row"
    objects: _Names
    along: Along = "any"


class Wall(_Strict):
    """Build a wall of this many courses, each with the same number of objects, the bottom course first."""

    skill: Literal["wall"] = "wall"
    objects: _Names
    courses: Annotated[int, Field(ge=2, le=10)] = 2


class Pyramid(_Strict):
    """Build a flat pyramid of 3, 6 or 10 objects, the bottom course first. Six make a 3-2-1 pyramid."""

    skill: Literal["pyramid"] = "pyramid"
    objects: _Names


class MoveTo(_Strict):
    """Bring the point between the fingers to a position, pointing down, by a path that touches nothing."""

    skill: Literal["move_to"] = "move_to"
    x_m: _Metres
    y_m: _Metres
    z_m: _Metres
    arm: Arm = "any"


class Grip(_Strict):
    """Open or close the fingers. What they hold is set down before they open."""

    skill: Literal["grip"] = "grip"
    closed: bool
    arm: Arm = "any"


class Gesture(_Strict):
    """Make a gesture above the table."""

    skill: Literal["gesture"] = "gesture"
    name: Literal["wave", "nod", "shake", "clap"]
    times: Annotated[int, Field(ge=1, le=10)] = 2


TableStep = Annotated[
    Pick | Place | PutDown | PlaceOn | PlaceIn | PlaceBeside | PlaceBetween | PlaceAcross | MoveBy | Push
    | Turn | HandOver | Stack | Row | Wall | Pyramid | MoveTo | Grip | Gesture | Home | Speed,
    Field(discriminator="skill"),
]  # fmt: skip
SKILLS: tuple[type[BaseModel], ...] = get_args(get_args(TableStep)[0])


class TablePlan(Plan):
    steps: Annotated[tuple[TableStep, ...], Field(max_length=MAX_STEPS)]  # type: ignore[assignment]
