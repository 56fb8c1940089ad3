"""The crate arm's skills. Most are the table's, with `crate` for `object` and in words that fit the room."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, with_config
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from robolab_ros.brain import skills as shared

MAX_KEYFRAMES = 200
MAX_TOWER = 4

_AS_CRATES = ConfigDict(
    alias_generator=lambda field: field.replace("object", "crate"),
    validate_by_name=True,
    serialize_by_alias=True,
)
_OnlyArm = Annotated[SkipJsonSchema[shared.Arm], Field(exclude=True)]
_NoChoice = Annotated[SkipJsonSchema[None], Field(exclude=True)]


class PickCrate(shared.Pick):
    """Grasp a crate and lift it clear."""

    model_config = _AS_CRATES
    arm: _OnlyArm = "any"


class PlaceCrate(shared.Place):
    """Set a crate on the floor, picking it up first if it is not held. With within_m 0 it goes exactly to
    x_m, y_m. Otherwise it goes to the nearest free floor within that distance of the point."""

    model_config = _AS_CRATES
    yaw_deg: _NoChoice = None
    orientation: _NoChoice = None


class PlaceCrateOn(shared.PlaceOn):
    """Set a crate squarely on another, picking it up first if it is not held."""

    model_config = _AS_CRATES


class StackCrates(shared.Tower):
    """Build a tower of these crates, bottom first. It stands where the first one is, if it can."""

    model_config = _AS_CRATES


class MoveForksTo(shared.MoveTo):
    """Bring the grasp point to a position, pointing down if it can, by a path that touches nothing."""

    arm: _OnlyArm = "any"
    orientation: _NoChoice = None


class GripWithForks(shared.Grip):
    """Open or close the jaws. A held crate is set down on the floor before they open."""

    arm: _OnlyArm = "any"


@with_config(extra="forbid", allow_inf_nan=False)
class JointAngles(TypedDict, total=False):
    base: float
    shoulder: float
    elbow: float
    wrist: float
    left_finger: float
    right_finger: float


class Keyframe(BaseModel):
    """Joint angles in radians at a time. A joint that is left out keeps its angle."""

    model_config = shared.Step.model_config
    time_ms: Annotated[float, Field(ge=0, le=120_000)]
    joints: JointAngles


class Keyframes(shared.Step):
    """Free keyframes, for motion that handles no crate."""

    skill: Literal["gesture"] = "gesture"
    name: Annotated[str, Field(max_length=80)]
    keyframes: Annotated[tuple[Keyframe, ...], Field(min_length=1, max_length=MAX_KEYFRAMES)]


SKILLS = (
    PickCrate, PlaceCrate, PlaceCrateOn, StackCrates, MoveForksTo, shared.Home, GripWithForks, shared.Speed,
    Keyframes,
)  # fmt: skip
