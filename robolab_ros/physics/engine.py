"""PyBullet, imported quietly, and one connection to it."""

import importlib
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robolab_ros.arrays import Vector3
from robolab_ros.quiet import silenced

GRAVITY_M_S2 = 9.81
_ALL_GROUPS = 0xFFFF


with silenced():
    bullet: Any = importlib.import_module("pybullet")


@dataclass(frozen=True)
class Body:
    """A loaded URDF. Bullet gives a link the index of the joint that carries it, and the root -1."""

    id: int
    joints: dict[str, int]
    links: dict[str, int]


class Engine:
    """One world. Pass `client` as `physicsClientId` to every call of `bullet`."""

    def __init__(self, step_s: float, solver_iterations: int, contact_margin_m: float = 0.02) -> None:
        """Bullet looks for contact between shapes within the margin, and keeps one margin a process."""
        self.client: int = bullet.connect(bullet.DIRECT)
        bullet.setGravity(0, 0, -GRAVITY_M_S2, physicsClientId=self.client)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=step_s,
            numSolverIterations=solver_iterations,
            contactBreakingThreshold=contact_margin_m,
            deterministicOverlappingPairs=1,
            # The cache goes by file name, and temporary names can recur.
            enableFileCaching=0,
            physicsClientId=self.client,
        )

    def load(self, urdf: str, position_m: Vector3 = (0.0, 0.0, 0.0), flags: int = 0) -> Body:
        """Load a robot whose root is fixed to the world, with the inertias that its URDF states."""
        flags |= bullet.URDF_USE_INERTIA_FROM_FILE | bullet.URDF_IGNORE_VISUAL_SHAPES
        flags |= bullet.URDF_USE_IMPLICIT_CYLINDER
        with tempfile.TemporaryDirectory() as folder, silenced():
            path = Path(folder, "robot.urdf")
            path.write_text(urdf, encoding="utf-8")
            body = bullet.loadURDF(
                str(path), position_m, useFixedBase=True, flags=flags, physicsClientId=self.client
            )
        count = bullet.getNumJoints(body, physicsClientId=self.client)
        infos = [bullet.getJointInfo(body, index, physicsClientId=self.client) for index in range(count)]
        root = bullet.getBodyInfo(body, physicsClientId=self.client)[0].decode()
        return Body(
            body,
            joints={info[1].decode(): info[0] for info in infos},
            links={root: -1} | {info[12].decode(): info[0] for info in infos},
        )

    def set_group(self, body: Body, solid_links: Iterable[str], group: int) -> None:
        """Let these links touch those of every other group, and the body's other links nothing."""
        solid = set(solid_links)
        for name, index in body.links.items():
            own, others = (1 << group, _ALL_GROUPS ^ 1 << group) if name in solid else (0, 0)
            bullet.setCollisionFilterGroupMask(body.id, index, own, others, self.client)

    def step(self) -> None:
        bullet.stepSimulation(self.client)

    def close(self) -> None:
        if bullet.isConnected(self.client):
            bullet.disconnect(self.client)
