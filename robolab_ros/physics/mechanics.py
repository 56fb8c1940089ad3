"""What the piano's world needs from a physics engine, and the engines that give it."""

from typing import Protocol

from robolab_ros.arrays import Floats, Ints
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.imports import load_object, require
from robolab_ros.models.instrument import Instrument
from robolab_ros.physics.midi_event import MidiEvent

_ENGINES = {
    "pybullet": "robolab_ros.physics.piano_bullet:BulletPiano",
    "mujoco": "robolab_ros.physics.piano_mujoco:MujocoPiano",
}

TOUCHING_M = 0.0001
"""A link this near a key touches it. One that pushes the key comes before one that only brushes it."""
TOP_SPEED_SHARE = 0.99
"""Of a joint's limit. A geared joint cannot outrun its motor, even when it is catching up."""
SETTLING_STEPS = 25
"""After this many steps of one command, a drive that nothing hinders has come to rest."""
STILL_SPEED = 0.2
"""Below this, in radians or metres a second, a joint whose command has settled is at rest.

In PyBullet a fingertip on a key trembles at up to half of it. A free key gains more than it in one step.
"""


class Mechanics(Protocol):
    """The hands, the pedal and the keys of an `Instrument`, which start at rest.

    In each step a drive applies, within its effort, whatever brings its joint to the speed

        velocity + gain × (position − measured position) / STEP_S.

    Arrays list the driven joints in the instrument's order. The *bodies* are each hand, and then the pedal.
    """

    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        """They take effect with each body's next new command."""

    def take(self, positions: Floats, velocities: Floats, idle: Ints) -> None:
        """Commands for the next steps, as `[row, joint]`.

        `idle[row, body]` counts the steps since that body's command was new. Past `SETTLING_STEPS`, the
        engine may leave the body out for as long as nothing disturbs it.
        """

    def step(self, row: int, start_s: float, events: list[MidiEvent]) -> None:
        """One step under that row of the commands. Adds what the keys did to `events`."""

    def resume(self) -> None:
        """Called before a `step` if rows were passed over, which happens only with everything at rest."""

    def joints(self) -> Floats:
        """Positions, velocities and the drives' efforts, of the driven joints and then the keys."""

    def contacts(self) -> dict[int, str]:
        """The link on each key that is being touched, by pitch."""

    def pedal_rad(self) -> float: ...

    def close(self) -> None: ...


def body_columns(instrument: Instrument) -> list[slice]:
    """Where each body's joints stand among the driven ones."""
    count = len(instrument.driven_joints)
    hands = [instrument.columns(place) for place in range(len(instrument.hands))]
    return [*hands, slice(count - 1, count)] if instrument.has_pedal else hands


def check_engine(engine: str) -> None:
    """Raises InputError, or MissingDependencyError with the line that installs it."""
    if engine not in _ENGINES:
        raise InputError(f"there is no engine {engine[:60]!r}; {suggestion(engine[:60], list(_ENGINES))}")
    if engine == "mujoco":
        require("mujoco", "mujoco")


def load_mechanics(engine: str, instrument: Instrument) -> Mechanics:
    check_engine(engine)
    mechanics: Mechanics = load_object(_ENGINES[engine])(instrument)
    return mechanics
