"""The sandbox's world: loose solids between four walls, and a hand that pulls on one of them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import RefusedError
from robolab_ros.models.sandbox import COLORS, FULL, MAX_OBJECTS, Edit, sandbox_ground
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.shapes import Box
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.engine.bullet import BulletEngine
from robolab_ros.physics.engine.protocol import Solver
from robolab_ros.physics.grip import drive, pull
from robolab_ros.physics.solids import Solid, stepped_m

STEP_S = 1 / 120
HOLD_TIMEOUT_S = 2.0
"""An object whose holder has been silent for this long is dropped."""

_WALL_M = 10.0
_WALL_HEIGHT_M = 400.0
_FOLLOW_THROUGH_S = 0.2
"""The longest that a hand goes on pushing what it throws, or braking what it drops."""
_RESTING_OVERLAP_M = 0.02
_TALLEST_PILE_M = 4.0
_GOLDEN_ANGLE_RAD = math.pi * (3 - math.sqrt(5))


@dataclass
class _Hold:
    edit: Edit
    until_s: float


class SandboxSimulation:
    step_s = STEP_S

    def __init__(self, boundary_m: float) -> None:
        self.urdf = sandbox_ground().to_urdf()
        self._boundary_m = boundary_m
        self._engine = BulletEngine(STEP_S, Solver(20))
        self._bodies: dict[str, Solid] = {}
        self._hold: _Hold | None = None
        self._leaving: dict[str, tuple[Vector3, float]] = {}
        self._steps = 0
        outer_m, wall_m = boundary_m + _WALL_M, boundary_m + _WALL_M / 2
        self._add_wall((0, 0, -_WALL_M / 2), (2 * outer_m, 2 * outer_m, _WALL_M))
        for sign in (-1, 1):
            self._add_wall((sign * wall_m, 0, 0), (_WALL_M, 2 * outer_m, 2 * _WALL_HEIGHT_M))
            self._add_wall((0, sign * wall_m, 0), (2 * outer_m, _WALL_M, 2 * _WALL_HEIGHT_M))

    @property
    def time_s(self) -> float:
        return self._steps * STEP_S

    def feed(self, setpoints: Trajectory) -> None:
        raise RefusedError("the sandbox has no joints")

    def joint_sample(self) -> JointSample:
        return JointSample(self.time_s, (), np.zeros(0), np.zeros(0), np.zeros(0))

    def close(self) -> None:
        self._engine.close()

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            if self._hold and self.time_s > self._hold.until_s:
                self._let_go((0.0, 0.0, 0.0))
            if self._hold:
                edit = self._hold.edit
                pull(self._bodies[edit.name], edit.position_m, edit.orientation, STEP_S)
            for name, (velocity_m_s, until_s) in list(self._leaving.items()):
                if drive(self._bodies[name], velocity_m_s, (0, 0, 0), STEP_S) or self.time_s >= until_s:
                    del self._leaving[name]
            self._engine.step()
            self._steps += 1

    def objects(self) -> tuple[SceneObject, ...]:
        return tuple(
            SceneObject(name, body.shape, body.color, COLORS[body.color], (body.size_m,) * 3, *body.pose())
            for name, body in self._bodies.items()
        )

    def fastest_m_s(self) -> float:
        """The speed of the fastest object's rim."""
        speeds = ((body.size_m, *self._engine.velocity(body.name)) for body in self._bodies.values())
        return max((math.hypot(*v) + size_m / 2 * math.hypot(*w) for size_m, v, w in speeds), default=0.0)

    def apply(self, edit: Edit, hold_for_s: float = HOLD_TIMEOUT_S) -> None:
        """Raises RefusedError. An edit of an object that has just gone is harmless, and ignored."""
        if edit.verb in ("create", "restore"):
            self._create(edit)
        elif edit.verb == "clear":
            self._remove(*self._bodies)
        elif edit.name not in self._bodies:
            return
        elif edit.verb == "delete":
            self._remove(edit.name)
        elif edit.verb == "hold":
            self._take(edit, hold_for_s)
        elif self._hold and self._hold.edit.name == edit.name:
            self._let_go(edit.velocity_m_s)

    def _create(self, edit: Edit) -> None:
        if edit.name in self._bodies:
            raise RefusedError(f"there is already an object called {edit.name}")
        if len(self._bodies) >= MAX_OBJECTS:
            raise RefusedError(FULL)
        # With a colon first, no name is a wall's.
        body = Solid(self._engine, f":{edit.name}", edit.shape, edit.color, stepped_m(edit.size_m))
        if edit.verb == "restore":
            body.add(edit.position_m, edit.orientation)
            overlapped = self._engine.distances_m(body.name, -_RESTING_OVERLAP_M)
            if not any(other.name in overlapped for other in self._bodies.values()):
                self._bodies[edit.name] = body
                return
            self._engine.remove(body.name)
        body.add(self._free_place(np.array(edit.position_m), edit.size_m), edit.orientation)
        self._bodies[edit.name] = body

    def _add_wall(self, centre_m: Vector3, size_m: Vector3) -> None:
        wall = self._engine.add(Box(size_m), 0.0, centre_m, rough=True)
        self._engine.change(wall, lateralFriction=1.0, restitution=0.5)

    def _free_place(self, wanted_m: Floats, size_m: float) -> Vector3:
        """Above whatever is there already; beside it, once that pile is tall."""
        boxes_m = np.array([self._engine.bounds_m(body.name) for body in self._bodies.values()]).reshape(
            -1, 2, 3
        )
        reach_m, half_m = self._boundary_m - size_m / 2, size_m / 2 + 0.02
        for attempt in range(1000):
            out_m, angle = 0.8 * size_m * math.sqrt(2 * attempt), attempt * _GOLDEN_ANGLE_RAD
            spot_m = np.clip(
                wanted_m[:2] + out_m * np.array([math.cos(angle), math.sin(angle)]), -reach_m, reach_m
            )
            column = ((boxes_m[:, 0, :2] < spot_m + half_m) & (boxes_m[:, 1, :2] > spot_m - half_m)).all(
                axis=1
            )
            top_m = float(boxes_m[column, 1, 2].max(initial=0))
            if top_m < max(_TALLEST_PILE_M, wanted_m[2]):
                break
        return float(spot_m[0]), float(spot_m[1]), max(float(wanted_m[2]), top_m + half_m)

    def _remove(self, *names: str) -> None:
        for name in names:
            self._engine.remove(self._bodies.pop(name).name)
            self._leaving.pop(name, None)
        if self._hold and self._hold.edit.name in names:
            self._hold = None

    def _take(self, edit: Edit, hold_for_s: float) -> None:
        if self._hold and self._hold.edit.name != edit.name:
            self._let_go((0.0, 0.0, 0.0))
        self._leaving.pop(edit.name, None)
        self._hold = _Hold(edit, self.time_s + hold_for_s)
        if (size_m := stepped_m(edit.size_m)) != (body := self._bodies[edit.name]).size_m:
            # Bullet cannot change a body's shape, so another takes its place and its motion.
            pose, motion = body.pose(), self._engine.velocity(body.name)
            self._engine.remove(body.name)
            self._bodies[edit.name] = replace(body, size_m=size_m)
            self._bodies[edit.name].add(*pose)
            self._engine.set_velocity(body.name, *motion)

    def _let_go(self, velocity_m_s: Vector3) -> None:
        assert self._hold is not None
        self._leaving[self._hold.edit.name] = velocity_m_s, self.time_s + _FOLLOW_THROUGH_S
        self._hold = None
