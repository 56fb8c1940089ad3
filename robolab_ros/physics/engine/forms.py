"""What a body collides as."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.shapes import Part, Shape


@dataclass(frozen=True)
class Hull:
    """The convex hull of these corners, each multiplied by `scale`."""

    corners_m: tuple[Vector3, ...]
    scale: float = 1.0


@dataclass(frozen=True)
class Hulls:
    """An OBJ file in metres, of which each object is a convex piece of one solid."""

    path: Path

    def pieces_m(self) -> list[Floats]:
        """The corners of each."""
        pieces = (
            [line.split()[1:4] for line in piece.splitlines() if line.startswith("v ")]
            for piece in self.path.read_text("utf-8", "replace").split("\no ")
        )
        return [np.array(corners, float) for corners in pieces if corners]


@dataclass(frozen=True)
class Ground:
    """The plane z = 0."""


Form = Shape | Hull | Hulls | Ground | tuple[Part, ...]
"""What a loose body collides as. A tuple holds up to 16 boxes, each at its own origin."""


def urdf_vector(element: Element | None, key: str, default: float = 0.0) -> Vector3:
    """An attribute such as `xyz`. One number stands for all three."""
    words = "" if element is None else element.get(key, "")
    x, y, z = (([float(word) for word in words.split()] or [default]) * 3)[:3]
    return x, y, z
