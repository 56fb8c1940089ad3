"""The pictures that lie on plain surfaces."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError

_PIXELS, _PHOTOGRAPH_PIXELS = 256, 1024


def photograph(path: Path) -> NDArray[np.uint8]:
    """Raises InputError."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            image.thumbnail((_PHOTOGRAPH_PIXELS, _PHOTOGRAPH_PIXELS))
            return np.array(ImageOps.exif_transpose(image).convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as an image: {error}") from None


def pattern(name: str) -> NDArray[np.uint8]:
    """By a `TextureName`. It is grey, for a colour to tint, and repeats without a seam."""
    rng = np.random.default_rng(0)
    across, along = np.indices((_PIXELS, _PIXELS)) / _PIXELS

    def noise(across_cycles: float, along_cycles: float) -> Floats:
        """White noise, smoothed to about that many cycles each way, with a standard deviation of 1."""
        cycles = np.fft.fftfreq(_PIXELS, 1 / _PIXELS)
        passed = np.exp(-np.hypot(cycles[:, None] / across_cycles, cycles / along_cycles))
        smooth = np.fft.ifft2(np.fft.fft2(rng.standard_normal(across.shape)) * passed).real
        unit: Floats = (smooth - smooth.mean()) / smooth.std()
        return unit

    match name:
        case "wood":
            rings = np.abs(np.sin(np.pi * (11 * across + 0.45 * noise(1.5, 0.6))))
            shade = 0.8 + 0.12 * np.sqrt(rings) + 0.035 * noise(60, 2) + 0.025 * noise(3, 0.7)
        case "cloth":
            shade = 0.88 + 0.03 * (noise(90, 6) + noise(6, 90)) + 0.02 * noise(2, 2)
        case "stone":
            shade = 0.84 + 0.05 * noise(4, 4) + 0.05 * noise(50, 50)
        case "tiles":
            is_joint = np.minimum(across * 2 % 1, along * 2 % 1) < 0.02
            shade = 0.92 - 0.25 * is_joint + 0.02 * noise(5, 5)
        case "patches":
            shade = 0.7 + 0.18 * np.round(noise(2.5, 2.5)) + 0.02 * noise(30, 30)
        case _:
            shade = 0.96 + 0.012 * noise(1.5, 1.5)
    return np.dstack([255 * shade.clip(0, 1)] * 3).astype(np.uint8)
