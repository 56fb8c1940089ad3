"""The sandbox's settings. config/sandbox.yaml holds the defaults and says what each means."""

import math
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robolab_ros.arrays import Vector3
from robolab_ros.config import load_settings
from robolab_ros.models.sandbox import GROUND_SIZE_M, LARGEST_M, OBJECT_SIZE_M, SMALLEST_M
from robolab_ros.paths import config_dir


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True)
    ordered: ClassVar[tuple[str, ...]] = ()
    """A lower bound, and the upper one that it must stay below."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        for low, high in pairwise(self.ordered):
            if getattr(self, low) >= getattr(self, high):
                raise ValueError(f"{low} must be less than {high}")
        return self


class Smoothing(_Settings):
    pinch: float = Field(ge=0.01, le=1)
    position: float = Field(ge=0.01, le=1)
    hand_size: float = Field(ge=0.01, le=1)
    roll: float = Field(ge=0.01, le=1)
    spread: float = Field(ge=0.01, le=1)


class PinchSettings(_Settings):
    on_gap: float = Field(ge=0.05, le=1)
    off_gap: float = Field(ge=0.05, le=1.5)
    release_grace_s: float = Field(ge=0, le=1)

    ordered = ("on_gap", "off_gap")


class DeadZones(_Settings):
    position: float = Field(ge=0, le=0.2)
    hand_size: float = Field(ge=0, le=0.5)
    roll_rad: float = Field(ge=0, le=1)
    spread: float = Field(ge=0, le=1)


class GrabSettings(_Settings):
    screen_radius: float = Field(ge=0, le=1)
    twist_sensitivity: float = Field(ge=0, le=20)
    depth_sensitivity: float = Field(ge=0, le=10)
    min_distance_m: float = Field(ge=0.5, le=100)
    max_distance_m: float = Field(ge=0.5, le=100)
    min_scale: float = Field(ge=SMALLEST_M / OBJECT_SIZE_M, le=1)
    max_scale: float = Field(ge=1, le=LARGEST_M / OBJECT_SIZE_M)

    ordered = ("min_distance_m", "max_distance_m")


class ThrowSettings(_Settings):
    velocity_scale: float = Field(ge=0, le=20)
    min_speed_m_s: float = Field(ge=0, le=60)
    max_speed_m_s: float = Field(ge=0, le=60)
    window_s: float = Field(ge=0.01, le=0.5)

    ordered = ("min_speed_m_s", "max_speed_m_s")


class CameraSettings(_Settings):
    position_m: Vector3
    field_of_view_deg: float = Field(ge=20, le=120)
    orbit_sensitivity: float = Field(ge=0, le=20)
    zoom_sensitivity: float = Field(ge=0, le=10)
    min_distance_m: float = Field(ge=1, le=100)
    max_distance_m: float = Field(ge=1, le=100)

    ordered = ("min_distance_m", "max_distance_m")

    @model_validator(mode="after")
    def _check_position(self) -> Self:
        if (
            self.position_m[2] <= 0
            or not self.min_distance_m <= math.hypot(*self.position_m) <= self.max_distance_m
        ):
            raise ValueError(
                "position_m must be above the floor, between min_distance_m and max_distance_m away"
            )
        return self


class SandboxSettings(_Settings):
    smoothing: Smoothing
    pinch: PinchSettings
    dead_zone: DeadZones
    grab: GrabSettings
    throw: ThrowSettings
    camera: CameraSettings
    boundary_m: float = Field(ge=5, le=GROUND_SIZE_M / 2)


def sandbox_settings(overrides: str | Path = "") -> SandboxSettings:
    """The defaults, with the keys of the file `overrides` in their place."""
    return load_settings(
        SandboxSettings, config_dir() / "sandbox.yaml", *([Path(overrides)] if overrides else [])
    )
