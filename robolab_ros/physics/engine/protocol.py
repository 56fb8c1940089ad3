"""What a world needs from a physics engine.

Links, loose bodies and joints go by name. Poses and velocities are in the world frame, a quaternion is
x, y, z, w, and a loose body's frame is at its centre of mass.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from robolab_ros.arrays import Floats, Ints, Vector3
from robolab_ros.compiled import jitable
from robolab_ros.models.scene import Quaternion
from robolab_ros.physics.engine.forms import Form
from robolab_ros.physics.engine.frames import ORIGIN, UPRIGHT

TOUCHING_M = 0.0001
SETTLING_STEPS = 25
"""After this many steps of one command, a drive that nothing hinders has come to rest."""
STILL_SPEED = 0.2
"""Below this, in radians or metres a second, a joint whose command has settled is at rest.

In PyBullet a fingertip on a key trembles at up to half of it. A free key gains more than it in one step.
"""


@dataclass(frozen=True)
class Solver:
    """How hard a world's contacts are to solve. An engine whose solver is exact needs only `skin_m`."""

    iterations: int = 80
    margin_m: float = 0.02
    """Contact is looked for within this."""
    contact_gain: float | None = None
    """The share of its overlap that a contact takes out in a step."""
    anchor_gain: float | None = None
    """The share of its slip that an anchored contact takes out in a step."""
    slop_m: float = 0.0
    """The overlap that a contact keeps. With none, PyBullet loses that of two boxes for a step at a time."""
    skin_m: float = 0.0
    """For a world of blows, such as the piano's, where a link must not sink in by a step's travel.

    Two links see each other coming from twice this far, and stop at their true surfaces. Robots that are at
    rest may sleep there. MuJoCo has no friction there: it lifts a contact that slides.
    """
    sleep_speed: float = 0.0
    """A loose body that stays slower than this, in m/s and rad/s, may sleep until something comes near."""


@dataclass(frozen=True)
class Surface:
    """The coefficients of two surfaces that meet are multiplied."""

    friction: float = 0.5
    rolling_friction_m: float = 0.0
    anchored: bool = False
    """What rests on it must not creep. In PyBullet that drives what rolls on it along."""
    renewal_steps: int = 0
    """For a pad that turns with what it holds: an engine that keeps contacts finds them afresh this often."""
    grip_iterations: int = 0
    """What a solver with a fixed count of iterations needs while a pad is on it, if that is more."""
    patch_m: float = 0.0
    """The radius of a pad's contact, which keeps what it holds from pivoting about one point."""


@dataclass(frozen=True)
class Motor:
    """In each step it applies, within its effort, whatever brings its joint to the speed

    velocity + gain × (position − measured position) / step.
    """

    effort: float
    gain: float
    top_speed: float = math.inf
    lunge_speed: float = 0.0
    """For a finger: the speed that an iterative solver must aim at, for a blocked drive to give its all."""


@jitable
def commands(setpoints: Floats, limits: Floats, step_s: float) -> tuple[Floats, Floats]:
    """The positions and velocities that go from each row to the next. `limits` is as for `follow`."""
    rows = np.minimum(np.maximum(setpoints, limits[0]), limits[1])
    return rows[:-1], np.minimum(np.maximum((rows[1:] - rows[:-1]) / step_s, -limits[2]), limits[2])


class Engine(Protocol):
    """One world of rigid bodies. Any number can live in a process, and none changes another."""

    hull_skin_m: ClassVar[float]
    """It makes every convex hull this much thicker."""

    def __init__(self, step_s: float, solver: Solver) -> None: ...

    def close(self) -> None: ...

    # Making the world

    def load(self, urdf: str, self_collision: bool = False) -> object:
        """A robot with its root fixed. Each object of an OBJ mesh is convex. Raises InputError."""

    def add(
        self,
        form: Form,
        mass_kg: float = 0.0,
        position_m: Vector3 = ORIGIN,
        orientation: Quaternion = UPRIGHT,
        name: str = "",
    ) -> str:
        """A loose body, or with no mass a fixed one. Returns its name."""

    def add_jointed(self, urdf: str, fixed: bool, position_m: Vector3) -> None:
        """An object whose joints have their damping and dry friction, and no drive.

        Its links do not meet one another. Its root, whose frame is at its centre of mass, is a loose body.
        """

    def set_surface(self, name: str, surface: Surface) -> None: ...

    def ignore_pair(self, link: str, other_link: str) -> None: ...

    def set_groups(self, links: Mapping[str, tuple[int, int]]) -> None:
        """For each link of one robot, its own bits and those that it meets. Other links of it meet nothing.

        MuJoCo then lets a robot meet itself. PyBullet does so only with `self_collision`, which is slow.
        """

    def couple(self, leader: str, follower: str, ratio: float, offset: float, effort: float) -> None:
        """Gear two joints, so that follower = ratio × leader + offset, with at least that effort."""

    def add_drives(self, drives: Mapping[str, Motor]) -> None:
        """On joints of one robot. Arrays list the driven joints in the order in which they were added."""

    def add_springs(self, joints: Sequence[str], effort: float) -> None:
        """Preloaded springs that hold these joints of one robot at 0, and give this effort at full travel."""

    def track(self, names: Sequence[str]) -> None:
        """Choose the links and loose bodies that `frames` gives."""

    # Moving it

    def follow(self, setpoints: Floats, limits: Floats) -> None:
        """Take a step from each row of setpoints, `[row, driven joint]`, to the next.

        The rows of `limits` are the joints' lowest positions, their highest, and their top speeds.
        """

    def follow_by_steps(self, positions: Floats, velocities: Floats, idle: Ints) -> Iterator[None]:
        """Take a step for each row of commands, and yield after each.

        `idle[row, robot]` counts the steps since a driven robot's command was new. Past `SETTLING_STEPS`,
        the engine may leave that robot out for as long as nothing disturbs it.
        """

    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        """They take effect with each robot's next new command."""

    def add_efforts(self, efforts: Floats) -> None:
        """From now on each driven joint gets this effort besides its drive's, and no drag of the engine's."""

    def place_joints(self, positions: Mapping[str, float]) -> None:
        """At rest. For setting a world up, never for moving in one."""

    def place(self, name: str, position_m: Vector3, orientation: Quaternion) -> None:
        """A loose body, at rest."""

    def set_velocity(
        self, name: str, linear_m_s: Sequence[float], angular_rad_s: Sequence[float]
    ) -> None: ...

    def get_state(self) -> Any:
        """Picklable. With it, any world that was made by the same calls has the same future, to the bit."""

    def set_state(self, state: Any) -> None: ...

    # Measuring it

    def joints(self) -> tuple[Floats, Floats]:
        """The position and the velocity of each driven joint."""

    def position(self, joint: str) -> float: ...

    def efforts(self) -> Floats:
        """What each drive applied in the last step."""

    def springs(self) -> dict[str, float]:
        """The position of each sprung joint that may have moved in the last step."""

    def frames(self) -> Floats:
        """A row for each tracked frame: position, orientation, linear velocity and angular velocity."""

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        """Of a loose body, or of a link's own frame."""

    def contacts(self) -> Mapping[tuple[str, str], bool]:
        """Each pair that was within `TOUCHING_M` in the last step, and whether the two pressed."""

    def pushes(self, links: Collection[str]) -> Floats:
        """A row for each contact with these links in the last step: its point, its force and its torque."""

    def distances_m(self, name: str, within_m: float) -> dict[str, float]:
        """From a loose body or a link to all that is now nearer than that. An overlap is negative."""
