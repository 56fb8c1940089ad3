"""A robot's YAML file: which URDF it is, and what to take in place of the lab's own guesses."""

from pathlib import Path

from pydantic import Field

from robolab_ros.records import Record


class LimitOverride(Record):
    lower: float | None = None
    upper: float | None = None
    effort: float | None = Field(default=None, gt=0)
    velocity: float | None = Field(default=None, gt=0)
    acceleration: float | None = Field(default=None, gt=0)


class FingerTravel(Record):
    closed: float
    open: float


class RobotSettings(Record):
    urdf: str
    """A path from this file's folder, or a `package://` or `file://` address."""
    name: str = ""
    package_paths: list[Path] = Field(default_factory=list)
    xacro_args: dict[str, str] = Field(default_factory=dict)
    flange: str = ""
    """A link on the arm's last body. It picks one arm of several, and places the lab's gripper."""
    tool_frame: str = ""
    gripper: dict[str, FingerTravel] = Field(default_factory=dict)
    home: dict[str, float] = Field(default_factory=dict)
    limits: dict[str, LimitOverride] = Field(default_factory=dict)
    """By joint. Those under `all` hold for every joint."""
    touching: list[tuple[str, str]] = Field(default_factory=list)
