"""The arm in its room of crates. Nothing attaches a crate to the gripper: only friction holds it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models.arm import GRIP_FORCE_N, HOME, ROOM_HEIGHT_M, ROOM_SIDE_M, arm_robot
from robolab_ros.models.crates import CRATE_MASS_KG, CRATE_SIDE_M, crate_layout
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.shapes import GRAVITY_M_S2, Box
from robolab_ros.physics.engine.bullet import BulletEngine
from robolab_ros.physics.engine.protocol import Solver, Surface
from robolab_ros.physics.robot_simulation import RobotSimulation
from robolab_ros.robots.crate_arm.controller import STEP_S

CRATE_WEIGHT_N = CRATE_MASS_KG * GRAVITY_M_S2

# Bullet multiplies the coefficients of the two surfaces that meet.
_RUBBER_FRICTION = 1.0
_CRATE_FRICTION = 0.6
_ROOM_FRICTION = 1.0

# Bullet's friction anchors stop a crate from creeping along the pads, but an anchored contact keeps its
# first normal, and after half a turn of the base it jams the jaws. So they are renewed as the arm turns.
_ANCHOR_STEPS = 24
_ANCHOR_GAIN = 0.8


class ArmSimulation(RobotSimulation):
    """A Simulation, with the crates of `layout` (a seed for `crate_layout`)."""

    engine: BulletEngine

    def __init__(self, layout: int = 0, grip_force_n: float = GRIP_FORCE_N) -> None:
        robot = arm_robot(grip_force_n)
        solver, self._layout = Solver(20, anchor_gain=_ANCHOR_GAIN), crate_layout(layout)
        super().__init__(robot.to_urdf(), robot.limits(), HOME, STEP_S, solver=solver)
        for fork in ("left_fork", "right_fork"):
            self.engine.set_surface(
                fork, Surface(_RUBBER_FRICTION, anchored=True, renewal_steps=_ANCHOR_STEPS)
            )
            self.engine.change(fork, contactStiffness=1e5, contactDamping=1e3)
        self._build_room()
        for item in self._layout:
            self._add_box(item.size_m, item.position_m, CRATE_MASS_KG, _CRATE_FRICTION, item.name)
        self._objects = list(self._layout)
        self.reset()

    def objects(self) -> tuple[SceneObject, ...]:
        """The crates, where they are now."""
        for index, item in enumerate(self._objects):
            pose = self.engine.pose(item.name)
            if pose != (item.position_m, item.orientation):
                self._objects[index] = replace(item, position_m=pose[0], orientation=pose[1])
        return tuple(self._objects)

    def reset(self) -> None:
        """Put the arm at home and the crates where they began. The clock runs on."""
        self.restore(np.array(HOME), self._layout)

    def restore(self, pose: Floats, crates: Sequence[SceneObject]) -> None:
        """Put the arm and the crates, at rest, where they were measured to be in another world."""
        self.place_joints(pose)
        for item in crates:
            self.engine.place(item.name, item.position_m, item.orientation)
            # Left to itself, a crate at rest takes two seconds to fall asleep.
            resting = abs(math.remainder(item.position_m[2] - CRATE_SIDE_M / 2, CRATE_SIDE_M)) < 5e-4
            self.engine.set_asleep(item.name, resting)

    def _build_room(self) -> None:
        # Slabs a metre thick, which nothing can be pushed through in one step.
        side_m, away_m = ROOM_SIDE_M + 2, ROOM_SIDE_M / 2 + 0.5
        for z_m in (-0.5, ROOM_HEIGHT_M + 0.5):
            self._add_box((side_m, side_m, 1.0), (0.0, 0.0, z_m), 0.0, _ROOM_FRICTION)
        for at_m in (-away_m, away_m):
            self._add_box((1.0, side_m, ROOM_HEIGHT_M), (at_m, 0.0, ROOM_HEIGHT_M / 2), 0.0, _ROOM_FRICTION)
            self._add_box((side_m, 1.0, ROOM_HEIGHT_M), (0.0, at_m, ROOM_HEIGHT_M / 2), 0.0, _ROOM_FRICTION)

    def _add_box(
        self, size_m: Vector3, at_m: Vector3, mass_kg: float, friction: float, name: str = ""
    ) -> None:
        name = self.engine.add(Box(size_m), mass_kg, at_m, name=name, rough=True)
        self.engine.set_surface(name, Surface(friction))
        self.engine.allow_sleep(name)
