"""What the sandbox tells its viewers."""

from typing import Literal

from robolab_ros.arrays import Vector3
from robolab_ros.records import Record


class SandboxPointer(Record):
    position_m: Vector3
    screen: tuple[float, float] | None


class SandboxCamera(Record):
    position_m: Vector3
    field_of_view_deg: float
    aspect: float


class SpawnTile(Record):
    shape: str
    color: str
    box: tuple[float, float, float, float]
    hovered: bool


class SandboxState(Record):
    gesture: Literal["point", "pinch", "none"]
    mode: Literal["idle", "grab", "orbit", "spawn"]
    objects: int
    object_limit: int
    selected: str | None
    hovered: str | None
    pointer: SandboxPointer
    camera: SandboxCamera
    tiles: list[SpawnTile]
    undo: str | None = None
    """The command that "undo" would take back."""


class SandboxAnswer(Record):
    number: int
    text: str
    ok: bool
    message: str
