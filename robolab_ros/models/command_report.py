"""What `robolab do` learns from a run of commands, whichever scene they ran in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from robolab_ros.models.scene import SceneObject

_States = Mapping[str, Mapping[str, object]]


@dataclass(frozen=True)
class CommandOutcome:
    text: str
    ok: bool
    message: str
    details: dict[str, object] = field(default_factory=dict)
    """More fields for this command's entry in the report."""


@dataclass(frozen=True)
class CommandReport:
    """`before` and `after` are measured with everything at rest."""

    commands: tuple[CommandOutcome, ...]
    before: tuple[SceneObject, ...]
    after: tuple[SceneObject, ...]
    simulated_s: float = 0.0
    wall_s: float = 0.0
    """The real time that the commands took, without setting up; 0 if it was not measured."""
    states: tuple[_States, _States] = field(default_factory=lambda: ({}, {}))
    """More fields for each object's entry, by its name: before, and after."""
