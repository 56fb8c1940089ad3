"""What only cameras see of a world: its light, and the finish of its surfaces."""

import math
from typing import Annotated

from pydantic import ConfigDict, Field

from robolab_ros.arrays import Vector3
from robolab_ros.records import Record


class LightSpec(Record):
    """A far lamp that casts shadows, and the room's light, which casts none."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    azimuth_deg: Annotated[float, Field(ge=-360.0, le=360.0)] = 125.0
    """Where the lamp stands, from the world's x towards its y."""
    elevation_deg: Annotated[float, Field(ge=5.0, le=90.0)] = 58.0
    brightness: Annotated[float, Field(ge=0.0, le=2.0)] = 0.42
    ambient: Annotated[float, Field(ge=0.0, le=2.0)] = 0.62
    warmth: Annotated[float, Field(ge=-1.0, le=1.0)] = 0.0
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
