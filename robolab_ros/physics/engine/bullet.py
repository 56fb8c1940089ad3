"""The `Engine` in PyBullet, and what the crate arm and the sandbox need of it besides.

Bullet cannot save its contacts faithfully. So a state is the list of calls that have moved the world since
it was made, and restoring it makes the world again and repeats them.
"""

import functools
import itertools
import math
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar, cast
from xml.etree import ElementTree

import numpy as np

from robolab_ros.arrays import Floats, Ints, Vector3
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.shapes import GRAVITY_M_S2, Cylinder
from robolab_ros.physics.engine.bullet_client import ROOT, LoadedUrdf, bullet, load_urdf, make_shape
from robolab_ros.physics.engine.bullet_springs import Springs, set_asleep
from robolab_ros.physics.engine.bullet_sweep import SMALL_M, shorten_step
from robolab_ros.physics.engine.forms import Form, Hulls
from robolab_ros.physics.engine.frames import ORIGIN, UPRIGHT
from robolab_ros.physics.engine.protocol import (
    SETTLING_STEPS,
    STILL_SPEED,
    TOUCHING_M,
    Motor,
    Solver,
    Surface,
    commands,
)

# Against a hull or an anchor, Bullet keeps a contact's first normal however the two bodies turn together,
# and what is held twists or jams. So a pad's contacts are found afresh once it has turned this far, and no
# sooner: a fresh contact is one point, and what is held slips a little until it has the others.
_RENEWAL_RAD = 0.03
# Rolling on its side, a cylinder or a hull would gain speed from the errors in Bullet's contacts.
_ROLLING_DRAG = 0.04, 1.0
# Bullet puts a body to sleep after 2 s below `STILL_SPEED`, though its drives move it, and it would stay so.
_STEPS_BETWEEN_WAKINGS = 250
# Past this many steps and calls, the list is given up, and the next state starts from the bodies' motion.
_LONGEST_LIST = 20_000

_Call = tuple[str, tuple[Any, ...], dict[str, Any]]
_Method = TypeVar("_Method", bound=Callable[..., Any])


def _noted(method: _Method) -> _Method:
    """For a method that changes the world, and so must be repeated to restore it."""

    @functools.wraps(method)
    def call(self: "BulletEngine", *arguments: Any, **options: Any) -> Any:
        self.note((method.__name__, arguments, options))
        return method(self, *arguments, **options)

    return cast(_Method, call)


@dataclass
class _Driven:
    body: int
    joints: list[int]
    columns: slice
    efforts: list[float]
    gains: list[float]
    asleep: bool = False
    added: list[float] | None = None


class BulletEngine:
    hull_skin_m: ClassVar[float] = 0.001

    # Bullet keeps one contact margin for the whole process, so each world sets its own when its turn comes.
    _turn: ClassVar[threading.RLock] = threading.RLock()
    _margin_in_force_m: ClassVar[float] = 0.0

    def __init__(self, step_s: float, solver: Solver) -> None:
        self._step_s, self._solver = step_s, solver
        self._open()

    def _open(self) -> None:
        self.client: int = bullet.connect(bullet.DIRECT)
        self._calls: list[_Call] = []
        self._made_after: int | None = None
        self._listed = self._steps = 0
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

    # Making the world

    @_noted
    def load(self, urdf: str, self_collision: bool = False) -> LoadedUrdf:
        skin_m, flags = self._solver.skin_m, self_collision * bullet.URDF_USE_SELF_COLLISION
        robot = self._load(_thickened(urdf, skin_m) if skin_m else urdf, flags, True)
        if skin_m:
            self._change(robot.id, activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING)
            self._change(robot.id, sleepThreshold=STILL_SPEED**2)
        return robot

    @_noted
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

    @_noted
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

    @_noted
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
        if surface.renewal_steps:
            self._renewed_at[name] = self.pose(name)[1]
            self._renewal_steps = surface.renewal_steps

    @_noted
    def ignore_pair(self, link: str, other_link: str) -> None:
        (body, first), (other, second) = self._links[link], self._links[other_link]
        bullet.setCollisionFilterPair(body, other, first, second, False, self.client)

    @_noted
    def set_groups(self, links: Mapping[str, tuple[int, int]]) -> None:
        robot = self._links[next(iter(links))][0]
        own = functools.reduce(int.__or__, (group for group, _ in links.values()))
        with self._own_margin():
            for (body, link), name in self._names.items():
                if body == robot:
                    group, meets = links.get(name, (0, 0))
                    bullet.setCollisionFilterGroupMask(body, link, group, meets & ~own, self.client)

    @_noted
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

    @_noted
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

    @_noted
    def add_springs(self, joints: Sequence[str], effort: float) -> None:
        for name in joints:
            self._springs.add(name, self._names[self._joints[name]], *self._joints[name], effort)

    @_noted
    def track(self, names: Sequence[str]) -> None:
        self._tracked = names

    # Moving it

    def follow(self, setpoints: Floats, limits: Floats) -> None:
        self._run(*commands(setpoints, limits, self._step_s), None)

    def follow_by_steps(self, positions: Floats, velocities: Floats, idle: Ints | None) -> Iterator[None]:
        if self._made_after is None:
            self._made_after = len(self._calls)
        self.note(("_run", (positions, velocities, idle), {}), len(positions))
        new, sleepy, settling = self._plan(positions, velocities, idle)
        for row in range(len(positions)):
            self._renew_contacts()
            for robot, is_new in zip(self._driven, new[row], strict=True):
                if is_new:
                    bullet.setJointMotorControlArray(
                        robot.body,
                        robot.joints,
                        bullet.POSITION_CONTROL,
                        positions[row, robot.columns].tolist(),
                        velocities[row, robot.columns].tolist(),
                        robot.efforts,
                        robot.gains,
                        physicsClientId=self.client,
                    )
                if robot.added and any(robot.added):
                    bullet.setJointMotorControlArray(
                        robot.body,
                        robot.joints,
                        bullet.TORQUE_CONTROL,
                        forces=robot.added,
                        physicsClientId=self.client,
                    )
            if sleepy:
                self._save_work(sleepy[row], settling[row])
            self.step()
            yield

    def step(self) -> None:
        """One step under the last commands."""
        with self._turn:
            if BulletEngine._margin_in_force_m != self._solver.margin_m:
                self._set_margin()
            for body, radius_m in self._small_radii_m.items():
                shorten_step(self.client, body, radius_m, self._step_s)
            bullet.stepSimulation(self.client)
        self._steps, self._contacts, self._states = self._steps + 1, None, None
        if self._springs.links:
            self._springs.sense(self.contacts())

    @_noted
    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        for robot in self._driven:
            robot.efforts, robot.gains = efforts[robot.columns].tolist(), gains[robot.columns].tolist()

    @_noted
    def add_efforts(self, efforts: Floats) -> None:
        for robot in self._driven:
            for joint in robot.joints if robot.added is None else ():
                self._change(robot.body, joint, jointDamping=0, linearDamping=0, angularDamping=0)
            robot.added = efforts[robot.columns].tolist()

    @_noted
    def place_joints(self, positions: Mapping[str, float], velocities: Mapping[str, float] = {}) -> None:
        for name, position in positions.items():
            bullet.resetJointState(*self._joints[name], position, velocities.get(name, 0.0), self.client)
        self._states = None
        self._wake_all()
        self._renewed_at = {name: self.pose(name)[1] for name in self._renewed_at}
        robots = {self._joints[name][0] for name in positions}
        for body, link in self._names if self._steps else ():
            if body in robots:
                self._forget_contacts(body, link)

    @_noted
    def place(self, name: str, position_m: Vector3, orientation: Quaternion) -> None:
        bullet.resetBasePositionAndOrientation(self._links[name][0], position_m, orientation, self.client)
        self._wake_all()
        if self._steps:
            self._forget_contacts(*self._links[name])

    @_noted
    def set_velocity(self, name: str, linear_m_s: Sequence[float], angular_rad_s: Sequence[float]) -> None:
        bullet.resetBaseVelocity(self._links[name][0], linear_m_s, angular_rad_s, self.client)
        self._wake_all()

    def get_state(self) -> list[_Call]:
        if self._made_after is None:
            self._made_after = len(self._calls)
        if self._listed > _LONGEST_LIST:
            self.set_state(self._present_motion())
        return self._calls[self._made_after :]

    def set_state(self, state: list[_Call]) -> None:
        making = self._calls[: self._made_after]
        self.close()
        self._open()
        for number, (method, arguments, options) in enumerate([*making, *state]):
            self._made_after = len(making) if number >= len(making) else None
            getattr(self, method)(*arguments, **options)
        self._made_after = len(making)

    def note(self, call: _Call, steps: int = 1) -> None:
        self._listed += steps
        if self._listed <= _LONGEST_LIST:
            self._calls.append(call)

    # Measuring it

    def joints(self) -> tuple[Floats, Floats]:
        return self._joint_column(0), self._joint_column(1)

    def position(self, joint: str) -> float:
        position: float = bullet.getJointState(*self._joints[joint], self.client)[0]
        return position

    def efforts(self) -> Floats:
        return self._joint_column(3)

    def springs(self) -> dict[str, float]:
        return self._springs.positions

    def frames(self) -> Floats:
        rows = []
        for name in self._tracked:
            if name in self._forms:
                parts = *self.pose(name), *self.velocity(name)
            else:
                centre_m, *_, at_m, turn, linear, angular = bullet.getLinkState(
                    *self._links[name], 1, 1, self.client
                )
                if centre_m != at_m:
                    linear = linear + np.cross(angular, np.subtract(at_m, centre_m))
                parts = at_m, turn, linear, angular
            rows.append([value for part in parts for value in part])
        return np.array(rows)

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        body, link = self._links[name]
        if link == ROOT:
            position_m, orientation = bullet.getBasePositionAndOrientation(body, self.client)
        else:
            position_m, orientation = bullet.getLinkState(body, link, 0, 1, self.client)[4:6]
        return position_m, orientation

    def contacts(self) -> Mapping[tuple[str, str], bool]:
        if self._contacts is None:
            self._contacts = found = dict[tuple[str, str], bool]()
            names, near_m = self._names, TOUCHING_M - 2 * self._solver.skin_m
            for point in bullet.getContactPoints(-1, -1, -2, -2, self.client):
                if (presses := point[9] > 0) or point[8] < near_m:
                    pair = names[point[1], point[3]], names[point[2], point[4]]
                    found[pair] = presses or found.get(pair, False)
        return self._contacts

    def pushes(self, links: Collection[str]) -> Floats:
        rows, names = [], self._names
        # Asked for one body's, Bullet swaps a pair to put it first, and forgets to turn the friction round.
        for point in bullet.getContactPoints(-1, -1, -2, -2, self.client):
            # Bullet gives the force on the first of the two, and keeps rolling friction to itself.
            if sign := (names[point[1], point[3]] in links) - (names[point[2], point[4]] in links):
                force_n = sign * np.dot((point[9], point[10], point[12]), (point[7], point[11], point[13]))
                rows.append([*point[5], *force_n, 0.0, 0.0, 0.0])
        return np.reshape(rows, (-1, 9))

    def distances_m(self, name: str, within_m: float) -> dict[str, float]:
        (body, link), found = self._links[name], dict[str, float]()
        with self._own_margin():
            for other in sorted({other for other, _ in self._names} - {body}):
                for point in bullet.getClosestPoints(
                    body, other, max(within_m, 0), link, physicsClientId=self.client
                ):
                    if point[8] < found.get(near := self._names[other, point[4]], within_m):
                        found[near] = point[8]
        return found

    # Beyond the protocol

    @_noted
    def change(self, name: str, **dynamics: float) -> None:
        """As PyBullet's `changeDynamics`."""
        body, link = self._links[name]
        self._change(body, link, **dynamics)

    def allow_sleep(self, name: str) -> None:
        """At rest, the body then costs the solver nothing until something touches it."""
        self.change(name, activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING)

    def set_asleep(self, name: str, asleep: bool) -> None:
        set_asleep(self.client, self._links[name][0], asleep)

    def remove(self, name: str) -> None:
        place = self._links.pop(name)
        del self._names[place], self._forms[name]
        self._small_radii_m.pop(place[0], None)
        bullet.removeBody(place[0], self.client)

    def velocity(self, name: str) -> tuple[Vector3, Vector3]:
        linear_m_s, angular_rad_s = bullet.getBaseVelocity(self._links[name][0], self.client)
        return linear_m_s, angular_rad_s

    def inertia(self, name: str) -> tuple[float, Vector3]:
        """The mass in kg, and the moments about its own axes in kg·m²."""
        mass_kg, _, moments_kg_m2, *_ = bullet.getDynamicsInfo(*self._links[name], self.client)
        return mass_kg, moments_kg_m2

    def push(self, name: str, force_n: Sequence[float], torque_n_m: Sequence[float]) -> None:
        """At its centre of mass, for the next step."""
        place = self._links[name]
        bullet.applyExternalForce(*place, force_n, self.pose(name)[0], bullet.WORLD_FRAME, self.client)
        bullet.applyExternalTorque(*place, torque_n_m, bullet.WORLD_FRAME, self.client)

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

    def _run(self, positions: Floats, velocities: Floats, idle: Ints | None) -> None:
        for _ in self.follow_by_steps(positions, velocities, idle):
            pass

    def _plan(
        self, positions: Floats, velocities: Floats, idle: Ints | None
    ) -> tuple[list[list[bool]], list[list[bool]], list[bool]]:
        """For each row: which robots have a new command, which may sleep, and whether any is settling."""
        if idle is None:
            return [[True] * len(self._driven)] * len(positions), [], []
        if any(robot.asleep and not steps for robot, steps in zip(self._driven, idle[0], strict=True)):
            # Rows were passed over with everything at rest. This step moves nothing, and wakes the bodies.
            self._save_work([False] * len(self._driven), True)
            self.step()
        # Bullet takes a step to wake a body, so each is awake a row early, and for whatever follows the last.
        sleepy = np.zeros(idle.shape, bool)
        sleepy[:-1] = idle[1:] > SETTLING_STEPS
        settling = ((idle > 0) & (idle <= SETTLING_STEPS)).any(axis=1) | idle.all(axis=1)
        return (idle == 0).tolist(), sleepy.tolist(), np.asarray(settling).tolist()

    def _save_work(self, sleepy: list[bool], settling: bool) -> None:
        for robot, asleep in zip(self._driven, sleepy, strict=True):
            if asleep != robot.asleep or not (asleep or self._steps % _STEPS_BETWEEN_WAKINGS):
                robot.asleep = asleep
                set_asleep(self.client, robot.body, asleep)
                if asleep:
                    self._springs.offer_sleep()
        # Each round of the solver is 2% of a step's time. A robot that only travels can do with half, as its
        # drives take out the error before it matters: in a blow, and when it comes to rest.
        iterations = self._solver.iterations // (1 if settling or self._springs.are_pushed else 2)
        if iterations != self._iterations:
            self._iterations = iterations
            bullet.setPhysicsEngineParameter(numSolverIterations=iterations, physicsClientId=self.client)

    def _wake_all(self) -> None:
        """A body that slept on would hang in the air once its support had been put elsewhere."""
        for name in self._forms if self._solver.sleep_speed else ():
            self.set_asleep(name, False)

    def _renew_contacts(self) -> None:
        if not self._renewed_at or self._steps % self._renewal_steps:
            return
        for name, before in self._renewed_at.items():
            if abs(np.dot(before, now := self.pose(name)[1])) < math.cos(_RENEWAL_RAD / 2):
                self._renewed_at[name] = now
                self._forget_contacts(*self._links[name])

    def _forget_contacts(self, body: int, link: int) -> None:
        # Setting a collision filter, even to "everything", renews a link's bounds and drops its contacts.
        with self._own_margin():
            bullet.setCollisionFilterGroupMask(body, link, 1, -1, self.client)
        self._contacts = None

    def _present_motion(self) -> list[_Call]:
        states = {name: bullet.getJointState(*place, self.client) for name, place in self._joints.items()}
        joints = tuple({name: state[column] for name, state in states.items()} for column in (0, 1))
        calls: list[_Call] = [("place_joints", joints, {})]
        for name in self._forms:
            calls.append(("place", (name, *self.pose(name)), {}))
            calls.append(("set_velocity", (name, *self.velocity(name)), {}))
        return calls

    def _joint_column(self, column: int) -> Floats:
        if self._states is None:
            robots = (bullet.getJointStates(robot.body, robot.joints, self.client) for robot in self._driven)
            self._states = [state for states in robots for state in states]
        return np.array([state[column] for state in self._states])

    def _change(self, body: int, link: int = ROOT, **dynamics: float) -> None:
        bullet.changeDynamics(body, link, physicsClientId=self.client, **dynamics)

    def _set_margin(self) -> None:
        margin_m = BulletEngine._margin_in_force_m = self._solver.margin_m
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
