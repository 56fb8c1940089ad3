"""The calls of the `Engine` that make a world, in PyBullet."""

import functools
import itertools
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar
from xml.etree import ElementTree

import numpy as np

from robolab_ros.arrays import Vector3
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.shapes import GRAVITY_M_S2, Cylinder
from robolab_ros.physics.engine.bullet_calls import CallLog, noted
from robolab_ros.physics.engine.bullet_client import ROOT, LoadedUrdf, bullet, load_urdf, make_shape
from robolab_ros.physics.engine.bullet_springs import Springs
from robolab_ros.physics.engine.bullet_sweep import SMALL_M
from robolab_ros.physics.engine.forms import Form, Hulls
from robolab_ros.physics.engine.frames import ORIGIN, UPRIGHT
from robolab_ros.physics.engine.protocol import (
    STILL_SPEED,
    Motor,
    Solver,
    Surface,
)

# Rolling on its side, a cylinder or a hull would gain speed from the errors in Bullet's contacts.
_ROLLING_DRAG = 0.04, 1.0


@dataclass
class _Driven:
    body: int
    joints: list[int]
    columns: slice
    efforts: list[float]
    gains: list[float]
    asleep: bool = False
    added: list[float] | None = None


class BulletModel:
    hull_skin_m: ClassVar[float] = 0.001

    # Bullet keeps one contact margin for the whole process, so each world sets its own when its turn comes.
    _turn: ClassVar[threading.RLock] = threading.RLock()
    _margin_in_force_m: ClassVar[float] = 0.0

    def __init__(self, step_s: float, solver: Solver) -> None:
        self._step_s, self._solver = step_s, solver
        self._open()

    def _open(self) -> None:
        self.client: int = bullet.connect(bullet.DIRECT)
        self.calls, self._steps = CallLog(), 0
        self._shapes: dict[Form, int] = {}
        self._forms: dict[str, Form] = {}
        self._small_radii_m: dict[int, float] = {}
        self._links: dict[str, tuple[int, int]] = {}
        self._names: dict[tuple[int, int], str] = {}
        self._joints: dict[str, tuple[int, int]] = {}
        self._driven: list[_Driven] = []
        self._springs = Springs(self.client)
        self._tracked: Sequence[str] = ()
        self._renewed_at: dict[str, Quaternion] = {}
        self._renewal_steps = 0
        self._grip_iterations: dict[int, int] = {}
        self._gripped_at: dict[int, int] = {}
        """Both by body: of those that need more iterations, and the step in which a pad last touched it."""
        self._contacts: dict[tuple[str, str], bool] | None = None
        self._states: list[Any] | None = None
        self._iterations, self._numbers = self._solver.iterations, itertools.count()
        bullet.setGravity(0, 0, -GRAVITY_M_S2, self.client)
        tuning = {
            "frictionERP": self._solver.anchor_gain,
            "contactERP": self._solver.contact_gain,
            # The solver lets two skins overlap freely.
            "contactSlop": 2 * self._solver.skin_m + self._solver.slop_m,
        }
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=self._step_s,
            numSolverIterations=self._iterations,
            deterministicOverlappingPairs=1,
            # The cache goes by file name, and temporary names can recur.
            enableFileCaching=0,
            physicsClientId=self.client,
            **{name: value for name, value in tuning.items() if value},
        )

    def close(self) -> None:
        # Only once: Bullet gives a closed world's number to the next.
        if self.client >= 0 and bullet.isConnected(self.client):
            bullet.disconnect(self.client)
        self.client = -1

    @noted
    def load(self, urdf: str, self_collision: bool = False) -> LoadedUrdf:
        skin_m, flags = self._solver.skin_m, self_collision * bullet.URDF_USE_SELF_COLLISION
        robot = self._load(_thickened(urdf, skin_m) if skin_m else urdf, flags, True)
        if skin_m:
            self._change(robot.id, activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING)
            self._change(robot.id, sleepThreshold=STILL_SPEED**2)
        return robot

    @noted
    def add(
        self,
        form: Form,
        mass_kg: float = 0.0,
        position_m: Vector3 = ORIGIN,
        orientation: Quaternion = UPRIGHT,
        name: str = "",
        rough: bool = False,
    ) -> str:
        """A `rough` body is solved apart from the robots' joints: faster, but a small one slips in a grip."""
        with self._own_margin():
            # Bullet never frees a shape, so each is made once.
            if form not in self._shapes:
                self._shapes[form] = make_shape(self.client, form)
            body: int = bullet.createMultiBody(
                mass_kg,
                self._shapes[form],
                -1,
                position_m,
                orientation,
                useMaximalCoordinates=rough,
                physicsClientId=self.client,
            )
        name = name or f"body {next(self._numbers)}"
        self._links[name], self._names[body, ROOT], self._forms[name] = (body, ROOT), name, form
        if mass_kg and not rough and (sides_m := np.ptp(self.bounds_m(name), axis=0)).max() < SMALL_M:
            self._small_radii_m[body] = sides_m.min() / 2
        if mass_kg and self._solver.sleep_speed:
            self._change(body, activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING)
            self._change(body, sleepThreshold=self._solver.sleep_speed**2)
        return name

    @noted
    def add_jointed(self, urdf: str, fixed: bool, position_m: Vector3) -> None:
        body = self._load(urdf, 0, fixed)
        self._forms[self._names[body.id, ROOT]] = ()
        bullet.resetBasePositionAndOrientation(body.id, position_m, UPRIGHT, self.client)
        # Bullet reads a joint's friction and does not use it. A motor that aims at rest is the same thing.
        for joint in body.joints.values():
            friction = bullet.getJointInfo(body.id, joint, self.client)[7]
            bullet.setJointMotorControl2(
                body.id, joint, bullet.VELOCITY_CONTROL, force=friction, physicsClientId=self.client
            )

    @noted
    def set_surface(self, name: str, surface: Surface) -> None:
        self._change(
            *self._links[name],
            lateralFriction=surface.friction,
            frictionAnchor=surface.anchored,
            rollingFriction=surface.rolling_friction_m,
            spinningFriction=surface.patch_m or surface.rolling_friction_m,
        )
        if surface.rolling_friction_m and isinstance(self._forms.get(name), Cylinder | Hulls):
            self._change(*self._links[name], linearDamping=_ROLLING_DRAG[0], angularDamping=_ROLLING_DRAG[1])
        if surface.grip_iterations > self._solver.iterations:
            body = self._links[name][0]
            self._grip_iterations[body] = max(surface.grip_iterations, self._grip_iterations.get(body, 0))
        if surface.renewal_steps:
            self._renewed_at[name] = self.pose(name)[1]
            self._renewal_steps = surface.renewal_steps

    @noted
    def ignore_pair(self, link: str, other_link: str) -> None:
        (body, first), (other, second) = self._links[link], self._links[other_link]
        bullet.setCollisionFilterPair(body, other, first, second, False, self.client)

    @noted
    def set_groups(self, links: Mapping[str, tuple[int, int]]) -> None:
        robot = self._links[next(iter(links))][0]
        own = functools.reduce(int.__or__, (group for group, _ in links.values()))
        with self._own_margin():
            for (body, link), name in self._names.items():
                if body == robot:
                    group, meets = links.get(name, (0, 0))
                    bullet.setCollisionFilterGroupMask(body, link, group, meets & ~own, self.client)

    @noted
    def couple(self, leader: str, follower: str, ratio: float, offset: float, effort: float) -> None:
        ends = *self._joints[leader], *self._joints[follower]
        gear = bullet.createConstraint(
            *ends, bullet.JOINT_GEAR, (1, 0, 0), ORIGIN, ORIGIN, physicsClientId=self.client
        )
        bullet.changeConstraint(
            gear,
            gearRatio=-1 / ratio,
            relativePositionTarget=-offset / ratio,
            erp=0.2,
            maxForce=effort,
            physicsClientId=self.client,
        )

    @noted
    def add_drives(self, drives: Mapping[str, Motor]) -> None:
        if not drives:
            return
        body, joints = self._joints[next(iter(drives))][0], [self._joints[name][1] for name in drives]
        first = sum(len(driven.joints) for driven in self._driven)
        efforts, gains = [each.effort for each in drives.values()], [each.gain for each in drives.values()]
        self._driven.append(_Driven(body, joints, slice(first, first + len(joints)), efforts, gains))
        self._states = None
        for joint, drive in zip(joints, drives.values(), strict=True):
            if drive.lunge_speed:
                most = max(drive.top_speed, drive.lunge_speed)
                bullet.setJointMotorControl2(
                    body, joint, bullet.POSITION_CONTROL, maxVelocity=most, physicsClientId=self.client
                )
        if self._solver.skin_m:
            top_speed = max(drive.top_speed for drive in drives.values())
            self._change(body, linearDamping=0, angularDamping=0, maxJointVelocity=top_speed)

    @noted
    def add_springs(self, joints: Sequence[str], effort: float) -> None:
        for name in joints:
            self._springs.add(name, self._names[self._joints[name]], *self._joints[name], effort)

    @noted
    def track(self, names: Sequence[str]) -> None:
        self._tracked = names

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        body, link = self._links[name]
        if link == ROOT:
            position_m, orientation = bullet.getBasePositionAndOrientation(body, self.client)
        else:
            position_m, orientation = bullet.getLinkState(body, link, 0, 1, self.client)[4:6]
        return position_m, orientation

    def bounds_m(self, name: str) -> tuple[Vector3, Vector3]:
        """The lowest and the highest corner of a box along the world's axes."""
        low_m, high_m = bullet.getAABB(*self._links[name], self.client)
        return low_m, high_m

    def _load(self, urdf: str, flags: int, fixed: bool) -> LoadedUrdf:
        with self._own_margin():
            body = load_urdf(self.client, urdf, flags | bullet.URDF_IGNORE_VISUAL_SHAPES, fixed)
        self._joints |= {name: (body.id, index) for name, index in body.joints.items()}
        self._links |= {name: (body.id, index) for name, index in body.links.items()}
        self._names |= {(body.id, index): name for name, index in body.links.items()}
        return body

    def _change(self, body: int, link: int = ROOT, **dynamics: float) -> None:
        bullet.changeDynamics(body, link, physicsClientId=self.client, **dynamics)

    def _set_margin(self) -> None:
        margin_m = BulletModel._margin_in_force_m = self._solver.margin_m
        bullet.setPhysicsEngineParameter(contactBreakingThreshold=margin_m, physicsClientId=self.client)

    @contextmanager
    def _own_margin(self) -> Iterator[None]:
        with self._turn:
            self._set_margin()
            yield


def _thickened(urdf: str, by_m: float) -> str:
    """Bullet finds a contact only once two links overlap, so each solid reaches `by_m` further."""
    root = ElementTree.fromstring(urdf)
    for solid in root.iterfind("link/collision/geometry/*"):
        for key, sides in (("size", 2), ("length", 2), ("radius", 1)):
            if lengths := solid.get(key):
                solid.set(key, " ".join(f"{float(each) + sides * by_m:.8g}" for each in lengths.split()))
    return ElementTree.tostring(root, encoding="unicode")
