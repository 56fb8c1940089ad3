"""A world's objects as data, and the YAML file that holds them."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_validator

from robolab_ros.arrays import Floats
from robolab_ros.config import load_settings, suggestion
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.ranges import OR_RANGE, Ranged
from robolab_ros.models.scenery import Finish, Scenery

MAX_OBJECTS = 64
MAX_CAMERAS = 8
MAX_SEED = 2**31 - 1
NO_SEED = -1
"""Where a number is needed: the layout that a world has with no seed."""
SCENERY = tuple(Scenery.model_fields)
"""The keys of a world that, with `cameras`, change only its pictures."""
WALLS = ("far_wall", "near_wall", "left_wall", "right_wall")
"""A container is listed as its floor, under its own name, and as NAME_WALL for each of these."""

HEIGHTS = f"z is measured from the floor, and the table's top is at z = {TABLE_HEIGHT_M:g}"

_Length = Annotated[float, Field(ge=0.001, le=3.0), OR_RANGE]
_Place = Annotated[float, Field(ge=-10.0, le=10.0)]
_Angle = Annotated[float, Field(ge=-360.0, le=360.0)]
_Point = Annotated[_Place, OR_RANGE]
_Angles = _Angle | tuple[_Angle, _Angle]

_Household = Literal[
    "mug", "cup", "bowl", "plate", "bottle", "fork", "knife", "spoon", "peg", "hole", "chest"
]
HOUSEHOLD: tuple[str, ...] = get_args(_Household)

# What each shape must be given, and what it may be.
_SIZES = {
    "box": (("size_m",), ()),
    "cylinder": (("radius_m", "height_m"), ()),
    "sphere": (("radius_m",), ()),
    "container": (("size_m",), ("wall_m",)),
    "mesh": (("file",), ("scale",)),
    "urdf": (("file",), ("scale", "joints")),
    **dict.fromkeys(HOUSEHOLD, ((), ("scale",))),
    "chest": ((), ("scale", "joints")),
}


def _counted(fewest: int, most: int) -> Any:
    """For the file's reader, which tells a decimal comma by it. A validator words the refusal."""
    return Field(json_schema_extra={"minItems": fewest, "maxItems": most})


class ObjectSpec(Finish):
    """One object. Its frame is in the middle of its bounding box: of its base's, or of a container's floor.

    A pair (low, high) in place of a number is a range to draw it from. `position_m` and `rpy_deg` keep
    theirs, for the layout.
    """

    NUMBERS = ("radius_m", "height_m", "wall_m", "scale", "mass_kg", "friction")
    VECTORS = ("color", "size_m")

    shape: Literal["box", "cylinder", "sphere", "container", "mesh", "urdf", _Household]
    position_m: Annotated[tuple[_Place | tuple[_Place, _Place], ...], _counted(2, 3)]
    """x, y and z in `world`. With no z, it rests on the table."""
    rpy_deg: tuple[_Angles, _Angles, _Angles] = (0.0, 0.0, 0.0)
    relative_to: str = ""
    """An earlier object, such as the cup that this lies in. Its pose is then in that one's frame."""
    size_m: tuple[_Length, _Length, _Length] | None = None
    radius_m: _Length | None = None
    height_m: _Length | None = None
    wall_m: _Length = 0.005
    file: Path | None = None
    scale: Annotated[float, Field(ge=1e-6, le=1e3), OR_RANGE] = 1.0
    mass_kg: Annotated[float, Field(ge=0.001, le=1000.0), OR_RANGE] | None = None
    """Left out, it is made of wood."""
    friction: Annotated[float, Field(ge=0.0, le=10.0), OR_RANGE] = 0.7
    fixed: bool = False
    joints: dict[str, float] = Field(default_factory=dict)
    """Where each starts, in metres or radians as the URDF has them. Left out, as near to 0 as it can."""

    def __hash__(self) -> int:
        return hash((self.shape, self.position_m))

    @property
    def is_household(self) -> bool:
        return self.shape in HOUSEHOLD

    @property
    def has_color(self) -> bool:
        """Whether one was given. A URDF and a household thing have their own."""
        return "color" in self.model_fields_set

    @property
    def sizes(self) -> list[str]:
        """The fields that say how large it is."""
        needed, allowed = _SIZES[self.shape]
        return [key for key in (*needed, *allowed) if key not in ("file", "joints")]

    @property
    def is_drawn(self) -> bool:
        return any(isinstance(value, tuple) for value in (*self.position_m, *self.rpy_deg))

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed, allowed = _SIZES[self.shape]
        if missing := [key for key in needed if getattr(self, key) is None]:
            raise ValueError(f"a {self.shape} needs {' and '.join(missing)}")
        for key in ("size_m", "radius_m", "height_m", "wall_m", "file", "scale", "joints"):
            default = type(self).model_fields[key].get_default(call_default_factory=True)
            if key not in needed + allowed and getattr(self, key) != default:
                raise ValueError(f"a {self.shape} has no {key}; it takes {' and '.join(needed + allowed)}")
        if len(self.position_m) not in (2, 3):
            raise ValueError("position_m must be [x, y], for an object on the table, or [x, y, z]")
        for value in (*self.position_m, *self.rpy_deg):
            if isinstance(value, tuple) and value[0] > value[1]:
                raise ValueError(f"a range is [low, high], not [{value[0]:g}, {value[1]:g}]")
        if self.shape == "container" and self.size_m:
            x_m, y_m, z_m = self.size_m
            if self.wall_m >= min(x_m / 2, y_m / 2, z_m):
                raise ValueError(f"walls of {self.wall_m:g} m leave no room in this container")
        return self


class CameraSpec(Ranged):
    """A pinhole camera that is fixed to a link. Its points and `up` are in that link's frame."""

    NUMBERS = ("fov_deg", "color_noise", "depth_noise_m", "blur_px", "vignette")
    VECTORS = ("position_m", "look_at_m", "up")

    link: str = "world"
    position_m: tuple[_Point, _Point, _Point]
    look_at_m: tuple[_Point, _Point, _Point]
    up: tuple[_Point, _Point, _Point] = (0.0, 0.0, 1.0)
    width: Annotated[int, Field(ge=16, le=1920, multiple_of=2)] = 320
    height: Annotated[int, Field(ge=16, le=1080, multiple_of=2)] = 240
    fov_deg: Annotated[float, Field(ge=5.0, le=150.0), OR_RANGE] = 60.0
    """From the top of the picture to its bottom."""
    color_noise: Annotated[float, Field(ge=0.0, le=1.0), OR_RANGE] = 0.0
    """The standard deviation in each channel, as a share of white."""
    depth_noise_m: Annotated[float, Field(ge=0.0, le=1.0), OR_RANGE] = 0.0
    """The standard deviation at 1 m. It grows with the square of the depth, as a stereo camera's does."""
    blur_px: Annotated[float, Field(ge=0.0, le=20.0), OR_RANGE] = 0.0
    """The standard deviation of the lens's blur."""
    vignette: Annotated[float, Field(ge=0.0, le=1.0), OR_RANGE] = 0.0
    """The share of the light that the picture's corners lose."""
    depth_holes: bool = False
    """Whether depth is missing beside edges, where only one eye of a stereo camera can see."""

    @property
    def axes(self) -> Floats:
        """Of the optical frame, as columns: to the right, down and ahead."""
        ahead = np.subtract(self.look_at_m, self.position_m)
        right = np.cross(ahead, self.up)
        # Looking straight along `up`, the picture's top is the link's x, or else its y.
        for up in np.eye(3):
            if np.linalg.norm(right) < 1e-9:
                right = np.cross(ahead, up)
        axes = np.column_stack([right, np.cross(ahead, right), ahead])
        return np.asarray(axes / np.linalg.norm(axes, axis=0))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if math.dist(self.position_m, self.look_at_m) < 0.001:
            raise ValueError("a camera cannot look at its own position")
        return self


class WorldSpec(Scenery):
    """The objects by name, in the order in which they are listed and drawn."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    objects: dict[str, ObjectSpec] = Field(default_factory=dict)
    spacing_m: Annotated[float, Field(ge=0.0, le=1.0)] = 0.02
    """The least gap, across the table, between a drawn object and any other."""
    cameras: dict[str, CameraSpec] = Field(default_factory=dict)
    fit_to_robot: bool = False
    """The objects' places and sizes are for the built-in arm, and are scaled to suit any other."""

    @field_validator("cameras")
    @classmethod
    def _check_cameras(cls, cameras: dict[str, CameraSpec]) -> dict[str, CameraSpec]:
        if len(cameras) > MAX_CAMERAS:
            raise ValueError(f"a world has at most {MAX_CAMERAS} cameras, not {len(cameras)}")
        for name, camera in cameras.items():
            if camera.link == "world" and max(camera.position_m[2], camera.look_at_m[2]) < TABLE_HEIGHT_M:
                raise ValueError(f"the camera {name} is below the table's top: {HEIGHTS}")
            if not re.fullmatch(r"[a-zA-Z](_?[a-zA-Z0-9]){0,31}", name) or name.lower() == "none":
                raise ValueError(
                    f"{name[:60]!r} is no camera's name: use a to z, digits and _, a letter first"
                )
        return cameras

    @field_validator("objects")
    @classmethod
    def _check_names(cls, objects: dict[str, ObjectSpec]) -> dict[str, ObjectSpec]:
        if len(objects) > MAX_OBJECTS:
            raise ValueError(f"a world has at most {MAX_OBJECTS} objects, not {len(objects)}")
        for name, spec in objects.items():
            # Each name is also a tf frame.
            if not re.fullmatch(r"[^\W\d]\w{0,47}", name):
                raise ValueError(
                    f"{name[:60]!r} is no name: use up to 48 letters, digits and _, a letter first"
                )
            if spec.relative_to and spec.relative_to not in (earlier := [*objects][: [*objects].index(name)]):
                known = suggestion(spec.relative_to, earlier) if earlier else "list that one first"
                raise ValueError(
                    f"{name} is relative to {spec.relative_to[:60]!r}, which is no earlier object; {known}"
                )
            for wall in WALLS if spec.shape == "container" else ():
                if f"{name}_{wall}" in objects:
                    raise ValueError(f"{name}_{wall} is the name of a wall of {name}")
        return objects


def load_world(path: Path | str) -> WorldSpec:
    """Raises InputError with the file and the line."""
    return load_settings(WorldSpec, Path(path))
