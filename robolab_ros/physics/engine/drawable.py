"""What the renderer is given. Textures and triangles are known by their identity."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats


@dataclass(frozen=True, eq=False)
class Texture:
    rgb: NDArray[np.uint8]
    wraps: bool = False
    """Whether this square goes on each side of a primitive. If not, it lies flat, or where a mesh says."""


@dataclass(frozen=True, eq=False)
class Triangles:
    """Each array has a row for each corner of each triangle."""

    corners: Floats
    normals: Floats
    uv: Floats


class Drawable(NamedTuple):
    form: str | Triangles
    """A box, a cylinder or a sphere is of unit size."""
    frame: Floats
    """4 × 4. It also stretches the form."""
    rgba: tuple[float, ...]
    label: int = 0
    texture: Texture | None = None
    repeats: tuple[float, float] = (1.0, 1.0)
    is_ground: bool = False
    """Then it is matt, and casts no shadow."""
