"""What only cameras see of a world: colours, textures and light."""

import math
import re
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, PlainSerializer, field_validator

from robolab_ros.arrays import Vector3
from robolab_ros.config import suggestion
from robolab_ros.models.ranges import OR_RANGE, Ranged
from robolab_ros.records import ABSENT, Record

COLORS = {
    "red": (0.86, 0.16, 0.14),
    "orange": (0.96, 0.5, 0.1),
    "yellow": (0.96, 0.78, 0.12),
    "green": (0.16, 0.66, 0.3),
    "cyan": (0.15, 0.75, 0.8),
    "blue": (0.14, 0.38, 0.88),
    "purple": (0.52, 0.28, 0.8),
    "pink": (0.95, 0.55, 0.7),
    "brown": (0.48, 0.3, 0.16),
    "black": (0.08, 0.08, 0.09),
    "grey": (0.52, 0.53, 0.55),
    "white": (0.9, 0.91, 0.93),
}
TextureName = Literal["plain", "wood", "cloth", "stone", "tiles", "patches"]

_HUELESS = 0.25
_Share = Annotated[float, Field(ge=0.0, le=1.0), OR_RANGE]
_Strength = Annotated[float, Field(ge=0.0, le=2.0), OR_RANGE]
# For the file's reader, which tells a decimal comma by it. A validator words the refusal.
_Channels = Annotated[tuple[_Share, ...], Field(json_schema_extra={"minItems": 3, "maxItems": 4})]


class Paint(Ranged):
    VECTORS: ClassVar[tuple[str, ...]] = ("color",)

    color: str | _Channels = "grey"
    """A word, "#rrggbb", or red, green, blue and perhaps alpha from 0 to 1. A list of words is a choice."""

    @property
    def rgba(self) -> tuple[float, float, float, float]:
        color = COLORS.get(self.color, self.color) if isinstance(self.color, str) else self.color
        if isinstance(color, str):
            color = tuple(part / 255 for part in bytes.fromhex(color[1:]))
        red, green, blue, alpha, *_ = *color, 1.0
        return red, green, blue, alpha

    @property
    def color_word(self) -> str:
        """The nearest of `COLORS`. Grey is near to all dull colours, so it is only for those with no hue."""
        rgb = self.rgba[:3]
        words = [word for word in COLORS if word != "grey" or max(rgb) - min(rgb) < _HUELESS]
        return min(words, key=lambda word: sum((a - b) ** 2 for a, b in zip(COLORS[word], rgb, strict=True)))

    @field_validator("color")
    @classmethod
    def _check_color(cls, color: str | tuple[float, ...]) -> str | tuple[float, ...]:
        if not isinstance(color, str):
            if len(color) not in (3, 4):
                raise ValueError("color must be [red, green, blue] or [red, green, blue, alpha]")
            return color
        word = color.lower().replace("gray", "grey")
        if not word:
            raise ValueError('color is empty; put a colour such as "#ff8800" in quotes')
        if word not in COLORS and not re.fullmatch(r"#[0-9a-f]{6}([0-9a-f]{2})?", word):
            raise ValueError(f"color cannot be {color[:40]!r}; {suggestion(word, COLORS)}")
        return word


class Finish(Paint):
    texture: TextureName | None = None
    """A pattern, which the colour tints. A mesh takes none."""


class GroundSpec(Finish):
    """The table's top, or the floor."""

    NUMBERS = ("repeat_m",)

    image: Annotated[Path, AfterValidator(Path.absolute), PlainSerializer(str)] | None = None
    """A photograph, in place of the colour and the texture."""
    repeat_m: Annotated[float, Field(ge=0.01, le=20.0), OR_RANGE] | None = None
    """How far one copy of the texture or the image reaches."""


class LightSpec(Ranged):
    """A far lamp that casts shadows, and the room's light, which casts none."""

    NUMBERS = ("azimuth_deg", "elevation_deg", "brightness", "ambient", "warmth")

    azimuth_deg: Annotated[float, Field(ge=-360.0, le=360.0), OR_RANGE] = 125.0
    """Where the lamp stands, from the world's x towards its y."""
    elevation_deg: Annotated[float, Field(ge=5.0, le=90.0), OR_RANGE] = 58.0
    brightness: _Strength = 0.34
    ambient: _Strength = 0.66
    warmth: Annotated[float, Field(ge=-1.0, le=1.0), OR_RANGE] = 0.0
    """From -1, bluish as the sky, to 1, orange as a bulb."""
    shadows: bool = True

    @property
    def direction(self) -> Vector3:
        """Towards the lamp."""
        azimuth, elevation = math.radians(self.azimuth_deg), math.radians(self.elevation_deg)
        level = math.cos(elevation)
        return level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)

    @property
    def rgb(self) -> Vector3:
        return 1 + 0.15 * self.warmth, 1.0, 1 - 0.25 * self.warmth


class Scenery(Record):
    """What is left out is as usual, or is randomised."""

    light: LightSpec | None = ABSENT
    table: GroundSpec | None = ABSENT
    floor: GroundSpec | None = ABSENT
    arm: Paint | None = ABSENT
    """In place of the colour that most of the robot has."""
