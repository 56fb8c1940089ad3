"""The viewer's camera, which orbits the origin. On its screen x runs right and y down, each from 0 to 1."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.sandbox.settings import CameraSettings

Screen = tuple[float, float]

_LOWEST_RAD, _HIGHEST_RAD = math.radians(5), math.radians(85)


@dataclass(frozen=True)
class OrbitCamera:
    settings: CameraSettings
    azimuth_rad: float
    elevation_rad: float
    distance_m: float
    aspect: float = 16 / 9

    @classmethod
    def initial(cls, settings: CameraSettings) -> "OrbitCamera":
        x, y, z = settings.position_m
        elevation_rad = min(max(math.atan2(z, math.hypot(x, y)), _LOWEST_RAD), _HIGHEST_RAD)
        return cls(settings, math.atan2(y, x), elevation_rad, math.hypot(x, y, z))

    @cached_property
    def axes(self) -> Floats:
        """Rows: right, down and forward."""
        (ca, ce), (sa, se) = (turn([self.azimuth_rad, self.elevation_rad]) for turn in (np.cos, np.sin))
        return np.array([(-sa, ca, 0), (se * ca, se * sa, -ce), (-ce * ca, -ce * sa, -se)])

    @property
    def position_m(self) -> Floats:
        position_m: Floats = -self.distance_m * self.axes[2]
        return position_m

    @property
    def span(self) -> Floats:
        """The screen's width and height at a depth of 1."""
        height = 2 * math.tan(math.radians(self.settings.field_of_view_deg) / 2)
        return np.array([self.aspect * height, height])

    def ray(self, screen: Screen) -> Floats:
        """The unit vector from the camera through a point of the screen."""
        direction: Floats = np.append((np.array(screen) - 0.5) * self.span, 1.0) @ self.axes
        return direction / np.linalg.norm(direction)

    def project(self, points_m: Floats) -> tuple[Floats, Floats]:
        """Where points are on the screen, and their depths, which are negative behind the camera."""
        seen_m = (points_m - self.position_m) @ self.axes.T
        return seen_m[..., :2] / np.maximum(seen_m[..., 2:], 1e-6) / self.span + 0.5, seen_m[..., 2]

    def shows(self, point_m: Floats) -> bool:
        """Clear of the screen's edges, and of its lowest fifth, which the page leaves out."""
        (right, down), depth_m = self.project(point_m)
        return bool(depth_m > 0 and 0.05 < right < 0.95 and 0.05 < down < 0.8)

    def orbited(self, right: float, down: float) -> "OrbitCamera":
        """After a drag across the screen: the scene turns with the hand."""
        gain = self.settings.orbit_sensitivity
        elevation_rad = min(max(self.elevation_rad + gain * down, _LOWEST_RAD), _HIGHEST_RAD)
        return replace(self, azimuth_rad=self.azimuth_rad - gain * right, elevation_rad=elevation_rad)

    def zoomed(self, factor: float) -> "OrbitCamera":
        """Nearer, for a factor above 1."""
        wanted_m = self.distance_m / factor
        return replace(
            self, distance_m=min(max(wanted_m, self.settings.min_distance_m), self.settings.max_distance_m)
        )
