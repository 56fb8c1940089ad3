"""One world of rigid bodies: making them, driving them, and reading what they did."""

import math
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from robolab_ros.arrays import Vector3
from robolab_ros.errors import InputError
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.urdf import Robot
from robolab_ros.physics.engine.bullet import bullet
from robolab_ros.physics.engine.forms import Form, make_shape, thickened
from robolab_ros.physics.engine.frames import UPRIGHT
from robolab_ros.physics.engine.pictures import Pictures
from robolab_ros.quiet import silenced

GRAVITY_M_S2 = 9.81
ROOT = -1

_ORIGIN: Vector3 = (0.0, 0.0, 0.0)
_ALL_GROUPS = 0xFFFF


@dataclass(frozen=True)
class Body:
    """A loaded URDF. Bullet gives a link the index of the joint that carries it, and the root -1."""

    id: int
    joints: dict[str, int]
    links: dict[str, int]


class Contact(NamedTuple):
    first: tuple[int, int]
    """A body and its link."""
    second: tuple[int, int]
    distance_m: float
    """Negative where the two overlap."""
    force_n: float
    """Along the normal, in the last step."""


class Engine(Pictures):
    """One world of rigid bodies. Any number can live in a process, and none changes another."""

    # Bullet keeps one contact margin for the whole process, so each world sets its own when its turn comes.
    _turn: ClassVar[threading.RLock] = threading.RLock()
    _margin_in_force_m: ClassVar[float] = 0.0
    _open: ClassVar[dict[int, "Engine"]] = {}

    def __init__(
        self,
        step_s: float,
        solver_iterations: int,
        contact_margin_m: float = 0.02,
        anchor_gain: float | None = None,
        skin_m: float = 0.0,
    ) -> None:
        """Contact is looked for within the margin. An anchor takes out `anchor_gain` of its slip a step.

        Bullet finds a contact only once two links overlap, so a fast one sinks in by up to a step's travel.
        Give a world `skin_m`, and load only what is `skinned`: its links are that much thicker, and the
        solver lets two skins overlap freely. It then sees a contact coming, and stops it at the true surface.
        """
        self.client: int = bullet.connect(bullet.DIRECT)
        self._open[self.client] = self
        self._margin_m, self._skin_m = contact_margin_m, skin_m
        self._shapes: dict[Form, int] = {}
        bullet.setGravity(0, 0, -GRAVITY_M_S2, physicsClientId=self.client)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=step_s,
            numSolverIterations=solver_iterations,
            deterministicOverlappingPairs=1,
            # The cache goes by file name, and temporary names can recur.
            enableFileCaching=0,
            physicsClientId=self.client,
            **_given(frictionERP=anchor_gain, contactSlop=2 * skin_m or None),
        )
        with self._turn:
            self._set_margin()

    @classmethod
    def of(cls, client: int) -> "Engine":
        """The open world that has this `client` number."""
        return cls._open[client]

    def step(self) -> None:
        with self._turn:
            if Engine._margin_in_force_m != self._margin_m:
                self._set_margin()
            bullet.stepSimulation(self.client)

    def set_solver(self, iterations: int, contact_gain: float | None = None) -> None:
        """A contact takes out `contact_gain` of its overlap in each step."""
        bullet.setPhysicsEngineParameter(
            numSolverIterations=iterations, physicsClientId=self.client, **_given(contactERP=contact_gain)
        )

    def close(self) -> None:
        # Only once: Bullet gives a closed world's number to the next.
        if self._open.get(self.client) is self:
            del self._open[self.client]
            if bullet.isConnected(self.client):
                bullet.disconnect(self.client)

    # Making bodies

    def load(
        self,
        urdf: str,
        position_m: Vector3 = (0.0, 0.0, 0.0),
        flags: int = 0,
        self_collision: bool = False,
        seen: bool = False,
    ) -> Body:
        """Load a robot whose root is fixed to the world, with the inertias that its URDF states.

        Only one that is `seen` shows in `render`.
        """
        flags |= bullet.URDF_USE_INERTIA_FROM_FILE | (0 if seen else bullet.URDF_IGNORE_VISUAL_SHAPES)
        flags |= bullet.URDF_USE_IMPLICIT_CYLINDER | self_collision * bullet.URDF_USE_SELF_COLLISION
        with tempfile.TemporaryDirectory() as folder, self._own_margin(), silenced():
            path = Path(folder, "robot.urdf")
            path.write_text(urdf, encoding="utf-8")
            try:
                body = bullet.loadURDF(
                    str(path), position_m, useFixedBase=True, flags=flags, physicsClientId=self.client
                )
            except bullet.error:
                raise InputError("the physics engine cannot read the robot's URDF") from None
        count = bullet.getNumJoints(body, physicsClientId=self.client)
        infos = [bullet.getJointInfo(body, index, physicsClientId=self.client) for index in range(count)]
        root = bullet.getBodyInfo(body, physicsClientId=self.client)[0].decode()
        return Body(
            body,
            joints={info[1].decode(): info[0] for info in infos},
            links={root: ROOT} | {info[12].decode(): info[0] for info in infos},
        )

    def skinned(self, robot: Robot) -> str:
        """The URDF to `load` in a world that has a skin."""
        return replace(robot, links=tuple(thickened(link, self._skin_m) for link in robot.links)).to_urdf()

    def add(
        self,
        form: Form,
        mass_kg: float = 0.0,
        position_m: Vector3 = _ORIGIN,
        orientation: Quaternion = UPRIGHT,
        precise: bool = False,
    ) -> int:
        """Add a loose body, or with no mass a fixed one.

        A `precise` body is solved together with the robots' joints, which a small one in a gripper needs.
        Any other steps several times faster.
        """
        with self._own_margin():
            # Bullet never frees a shape, so each is made once.
            if form not in self._shapes:
                self._shapes[form] = make_shape(form, self.client)
            body: int = bullet.createMultiBody(
                mass_kg,
                self._shapes[form],
                -1,
                position_m,
                orientation,
                useMaximalCoordinates=not precise,
                physicsClientId=self.client,
            )
        return body

    def remove(self, body: int) -> None:
        bullet.removeBody(body, self.client)

    def set_surface(
        self,
        body: int,
        link: int = ROOT,
        *,
        friction: float | None = None,
        restitution: float | None = None,
        anchored: bool | None = None,
        rolling_friction_m: float | None = None,
        stiffness_n_m: float | None = None,
        damping_n_s_m: float | None = None,
    ) -> None:
        """The coefficients of two surfaces that meet are multiplied. An anchored contact does not creep."""
        changes = _given(
            lateralFriction=friction,
            restitution=restitution,
            frictionAnchor=anchored,
            rollingFriction=rolling_friction_m,
            spinningFriction=rolling_friction_m,
            contactStiffness=stiffness_n_m,
            contactDamping=damping_n_s_m,
        )
        bullet.changeDynamics(body, link, physicsClientId=self.client, **changes)

    def set_drag(self, body: int, linear: float, angular: float, top_speed: float | None = None) -> None:
        """Damping in Bullet's own measure, where 0 is none, and a speed that no joint can pass."""
        changes = _given(linearDamping=linear, angularDamping=angular, maxJointVelocity=top_speed)
        bullet.changeDynamics(body, ROOT, physicsClientId=self.client, **changes)

    def allow_sleep(self, body: int, below_speed: float | None = None) -> None:
        """At rest, the body then costs the solver nothing until something touches it.

        A robot wakes by itself once its joints move faster than `below_speed`.
        """
        self._activate(body, bullet.ACTIVATION_STATE_ENABLE_SLEEPING)
        if below_speed is not None:
            bullet.changeDynamics(body, ROOT, sleepThreshold=below_speed**2, physicsClientId=self.client)

    def set_asleep(self, body: int, asleep: bool) -> None:
        self._activate(body, bullet.ACTIVATION_STATE_SLEEP if asleep else bullet.ACTIVATION_STATE_WAKE_UP)

    def couple(self, body: int, leader: int, follower: int, ratio: float, offset: float, most: float) -> None:
        """Gear two joints, so that follower = ratio × leader + offset, with an effort of up to `most`."""
        gear = bullet.createConstraint(
            body,
            leader,
            body,
            follower,
            bullet.JOINT_GEAR,
            (1, 0, 0),
            _ORIGIN,
            _ORIGIN,
            physicsClientId=self.client,
        )
        bullet.changeConstraint(
            gear,
            gearRatio=-1 / ratio,
            relativePositionTarget=-offset / ratio,
            erp=0.2,
            maxForce=most,
            physicsClientId=self.client,
        )

    # What touches what

    def set_group(self, body: Body, solid_links: Iterable[str], group: int) -> None:
        """Let these links touch those of every other group, and the body's other links nothing."""
        solid = set(solid_links)
        with self._own_margin():
            for name, index in body.links.items():
                own, others = (1 << group, _ALL_GROUPS ^ 1 << group) if name in solid else (0, 0)
                bullet.setCollisionFilterGroupMask(body.id, index, own, others, self.client)

    def ignore_pair(self, body: int, first_link: int, second_link: int) -> None:
        bullet.setCollisionFilterPair(body, body, first_link, second_link, False, self.client)

    def forget_contacts(self, body: int, link: int = ROOT) -> None:
        # Setting a collision filter, even to "everything", renews a link's bounds and drops its contacts.
        with self._own_margin():
            bullet.setCollisionFilterGroupMask(body, link, 1, -1, self.client)

    def contacts(self, body: int = -1, other: int = -1, within_m: float = math.inf) -> list[Contact]:
        """The points of contact, or near it, in the last step: all, those of `body`, or those between two."""
        points, skins_m = bullet.getContactPoints(body, other, -2, -2, self.client), 2 * self._skin_m
        within_m -= skins_m
        return [Contact((p[1], p[3]), (p[2], p[4]), p[8] + skins_m, p[9]) for p in points if p[8] < within_m]

    def overlap(self, body: int, other: int) -> tuple[float, int]:
        """How many metres deep two bodies are in each other where they now stand, and the other's link."""
        with self._own_margin():
            points = bullet.getClosestPoints(body, other, 0, physicsClientId=self.client)
        return max(((-point[8], point[4]) for point in points), default=(0.0, ROOT))

    def links_near(self, body: int, other: int, within_m: float) -> set[int]:
        """The other's links that are nearer to `body` than that, where the two now stand."""
        with self._own_margin():
            points = bullet.getClosestPoints(body, other, max(within_m, 0.0), physicsClientId=self.client)
        return {point[4] for point in points if point[8] < within_m}

    # Joints

    def drive(
        self,
        body: int,
        joints: Sequence[int],
        positions: Sequence[float],
        velocities: Sequence[float],
        efforts: Sequence[float],
        gains: Sequence[float],
    ) -> None:
        """From now on each motor aims at velocity + gain × position error / step, within its effort."""
        bullet.setJointMotorControlArray(
            body,
            joints,
            bullet.POSITION_CONTROL,
            positions,
            velocities,
            efforts,
            gains,
            physicsClientId=self.client,
        )

    def limit_speed(self, body: int, joint: int, speed: float) -> None:
        """However far behind it is, this joint's motor never aims at more. Call it before `drive`."""
        at = self.joint_position(body, joint)
        bullet.setJointMotorControl2(
            body, joint, bullet.POSITION_CONTROL, at, maxVelocity=speed, physicsClientId=self.client
        )

    def place_joint(self, body: int, joint: int, position: float) -> None:
        bullet.resetJointState(body, joint, position, 0.0, self.client)

    def joint_position(self, body: int, joint: int) -> float:
        position: float = bullet.getJointState(body, joint, self.client)[0]
        return position

    def joint_states(self, body: int, joints: Sequence[int]) -> list[tuple[float, float, float]]:
        """Each joint's position, its velocity, and the effort of its motor."""
        return [(s[0], s[1], s[3]) for s in bullet.getJointStates(body, joints, self.client)]

    def link_pose(self, body: int, link: int) -> tuple[Vector3, Quaternion]:
        """Of the link's own frame, as in the URDF."""
        state = bullet.getLinkState(body, link, 0, 1, self.client)
        return state[4], state[5]

    # Loose bodies

    def pose(self, body: int) -> tuple[Vector3, Quaternion]:
        position_m, orientation = bullet.getBasePositionAndOrientation(body, self.client)
        return position_m, orientation

    def place(self, body: int, position_m: Vector3, orientation: Quaternion) -> None:
        """At rest."""
        bullet.resetBasePositionAndOrientation(body, position_m, orientation, self.client)

    def velocity(self, body: int) -> tuple[Vector3, Vector3]:
        linear_m_s, angular_rad_s = bullet.getBaseVelocity(body, self.client)
        return linear_m_s, angular_rad_s

    def set_velocity(self, body: int, linear_m_s: Sequence[float], angular_rad_s: Sequence[float]) -> None:
        bullet.resetBaseVelocity(body, linear_m_s, angular_rad_s, self.client)

    def inertia(self, body: int) -> tuple[float, Vector3]:
        """The mass in kg, and the moments about its own axes in kg·m²."""
        mass_kg, _, moments_kg_m2, *_ = bullet.getDynamicsInfo(body, ROOT, self.client)
        return mass_kg, moments_kg_m2

    def push(self, body: int, force_n: Sequence[float], torque_n_m: Sequence[float]) -> None:
        """At its centre of mass, for the next step."""
        bullet.applyExternalForce(body, ROOT, force_n, self.pose(body)[0], bullet.WORLD_FRAME, self.client)
        bullet.applyExternalTorque(body, ROOT, torque_n_m, bullet.WORLD_FRAME, self.client)

    def bounds_m(self, body: int, link: int = ROOT) -> tuple[Vector3, Vector3]:
        """The lowest and the highest corner of a box along the world's axes."""
        low_m, high_m = bullet.getAABB(body, link, self.client)
        return low_m, high_m

    def _activate(self, body: int, state: int) -> None:
        bullet.changeDynamics(body, ROOT, activationState=state, physicsClientId=self.client)

    def _set_margin(self) -> None:
        bullet.setPhysicsEngineParameter(contactBreakingThreshold=self._margin_m, physicsClientId=self.client)
        Engine._margin_in_force_m = self._margin_m

    @contextmanager
    def _own_margin(self) -> Iterator[None]:
        with self._turn:
            self._set_margin()
            yield


def _given(**values: float | None) -> dict[str, float]:
    return {name: value for name, value in values.items() if value is not None}
