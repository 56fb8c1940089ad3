"""The `Engine` in PyBullet, and what the crate arm and the sandbox need of it besides."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from robolab_ros.arrays import Floats, Ints, Vector3
from robolab_ros.models.scene import Quaternion
from robolab_ros.physics.engine.bullet_calls import Call, noted
from robolab_ros.physics.engine.bullet_client import bullet
from robolab_ros.physics.engine.bullet_model import BulletModel
from robolab_ros.physics.engine.bullet_springs import set_asleep
from robolab_ros.physics.engine.bullet_sweep import shorten_step
from robolab_ros.physics.engine.protocol import (
    SETTLING_STEPS,
    TOUCHING_M,
    commands,
)

# Against a hull or an anchor, Bullet keeps a contact's first normal however the two bodies turn together,
# and what is held twists or jams. So a pad's contacts are found afresh once it has turned this far, and no
# sooner: a fresh contact is one point, and what is held slips a little until it has the others.
_RENEWAL_RAD = 0.03
# Bullet puts a body to sleep after 2 s below `STILL_SPEED`, though its drives move it, and it would stay so.
_STEPS_BETWEEN_WAKINGS = 250
# A contact is lost for a step now and then, and the grip goes on.
_GRIP_LASTS_STEPS = 20


class BulletEngine(BulletModel):
    # Moving it

    def follow(self, setpoints: Floats, limits: Floats) -> None:
        self._run(*commands(setpoints, limits, self._step_s), None)

    def follow_by_steps(self, positions: Floats, velocities: Floats, idle: Ints | None) -> Iterator[None]:
        self.calls.end_making()
        self.calls.note(("_run", (positions, velocities, idle), {}), len(positions))
        new, sleepy, settling = self._plan(positions, velocities, idle)
        for row in range(len(positions)):
            if self._grip_iterations:
                self._firm_grips()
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
            if BulletModel._margin_in_force_m != self._solver.margin_m:
                self._set_margin()
            for body, radius_m in self._small_radii_m.items():
                shorten_step(self.client, body, radius_m, self._step_s)
            bullet.stepSimulation(self.client)
        self._steps, self._contacts, self._states = self._steps + 1, None, None
        if self._springs.links:
            self._springs.sense(self.contacts())

    @noted
    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        for robot in self._driven:
            robot.efforts, robot.gains = efforts[robot.columns].tolist(), gains[robot.columns].tolist()

    @noted
    def add_efforts(self, efforts: Floats) -> None:
        for robot in self._driven:
            for joint in robot.joints if robot.added is None else ():
                self._change(robot.body, joint, jointDamping=0, linearDamping=0, angularDamping=0)
            robot.added = efforts[robot.columns].tolist()

    @noted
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

    @noted
    def place(self, name: str, position_m: Vector3, orientation: Quaternion) -> None:
        bullet.resetBasePositionAndOrientation(self._links[name][0], position_m, orientation, self.client)
        self._wake_all()
        if self._steps:
            self._forget_contacts(*self._links[name])

    @noted
    def set_velocity(self, name: str, linear_m_s: Sequence[float], angular_rad_s: Sequence[float]) -> None:
        bullet.resetBaseVelocity(self._links[name][0], linear_m_s, angular_rad_s, self.client)
        self._wake_all()

    def get_state(self) -> list[Call]:
        self.calls.end_making()
        if self.calls.is_given_up:
            self.set_state(self._present_motion())
        return list(self.calls.moving)

    def set_state(self, state: list[Call]) -> None:
        making = self.calls.making
        self.close()
        self._open()
        for calls in (making, state):
            for method, arguments, options in calls:
                getattr(self, method)(*arguments, **options)
            self.calls.end_making()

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

    @noted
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
        self._iterate(self._solver.iterations // (1 if settling or self._springs.are_pushed else 2))

    def _firm_grips(self) -> None:
        """Every contact in the world pays for more iterations, so they are used only while they help."""
        for body, link in (self._links[pad] for pad in self._renewed_at):
            for point in bullet.getContactPoints(body, -1, link, -2, self.client):
                self._gripped_at[point[2]] = self._steps
        lately = (body for body, step in self._gripped_at.items() if self._steps - step < _GRIP_LASTS_STEPS)
        self._iterate(
            max([self._solver.iterations, *(self._grip_iterations.get(body, 0) for body in lately)])
        )

    def _iterate(self, iterations: int) -> None:
        if iterations != self._iterations:
            self._iterations = iterations
            bullet.setPhysicsEngineParameter(numSolverIterations=iterations, physicsClientId=self.client)

    def _wake_all(self) -> None:
        """A body that slept on would hang in the air once its support had been put elsewhere."""
        for name in self._forms if self._solver.sleep_speed else ():
            self.set_asleep(name, False)

    def _renew_contacts(self) -> None:
        """The pads take turns, so that one of them always steadies what is held."""
        if not self._renewed_at or self._steps % (between := self._renewal_steps // 2):
            return
        for name, before in list(self._renewed_at.items())[self._steps // between % 2 :: 2]:
            if abs(np.dot(before, now := self.pose(name)[1])) < math.cos(_RENEWAL_RAD / 2):
                self._renewed_at[name] = now
                self._forget_contacts(*self._links[name])

    def _forget_contacts(self, body: int, link: int) -> None:
        # Setting a collision filter, even to "everything", renews a link's bounds and drops its contacts.
        with self._own_margin():
            bullet.setCollisionFilterGroupMask(body, link, 1, -1, self.client)
        self._contacts = None

    def _present_motion(self) -> list[Call]:
        states = {name: bullet.getJointState(*place, self.client) for name, place in self._joints.items()}
        joints = tuple({name: state[column] for name, state in states.items()} for column in (0, 1))
        calls: list[Call] = [("place_joints", joints, {})]
        for name in self._forms:
            calls.append(("place", (name, *self.pose(name)), {}))
            calls.append(("set_velocity", (name, *self.velocity(name)), {}))
        return calls

    def _joint_column(self, column: int) -> Floats:
        if self._states is None:
            robots = (bullet.getJointStates(robot.body, robot.joints, self.client) for robot in self._driven)
            self._states = [state for states in robots for state in states]
        return np.array([state[column] for state in self._states])
