"""The settings of the hand-to-arm mapping. `config/teleop.yaml` holds and explains the defaults."""

from pathlib import Path

from pydantic import BaseModel, Field

from robolab_ros.config import load_settings
from robolab_ros.paths import config_dir

MOTION_SCALE = 1.5
"""The default of the parameter, which unlike these settings can change while the demo runs."""


class MappingSettings(BaseModel, frozen=True):
    fist_clutch: bool
    follow_orientation: bool
    field_of_view_deg: float = Field(ge=20.0, le=150.0)
    engage_s: float = Field(ge=0.1, le=5.0)
    lead_s: float = Field(ge=0.0, le=0.1)


def mapping_settings(overrides: str = "") -> MappingSettings:
    """The defaults, with whatever the file `overrides` changes. Raises InputError."""
    return load_settings(
        MappingSettings, config_dir() / "teleop.yaml", *([Path(overrides)] if overrides else [])
    )
