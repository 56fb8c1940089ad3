"""Any robot at its table, with loose objects. Nothing attaches one to a gripper: only friction holds it."""

import math
from dataclasses import replace
from numbers import Integral

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.models.cell import Cell, Gripper, MountedArm
from robolab_ros.models.default_world import default_world
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.models.scene import Quaternion, SceneObject
from robolab_ros.models.urdf import Limit
from robolab_ros.models.world_file import HEIGHTS, MAX_SEED, NO_SEED, WorldSpec
from robolab_ros.physics import cell_urdf
from robolab_ros.physics.engine import UPRIGHT, Ground, compose, relative
from robolab_ros.physics.layout import Layout, draw_layout
from robolab_ros.physics.robot_simulation import RobotSimulation
from robolab_ros.physics.things import Thing, make_thing

_PAD_FRICTION, _TABLE_FRICTION = 1.2, 0.7
_GRIP_GAIN, _LUNGE_M_S, _LUNGE_M_S_PER_N = 1.0, 0.8, 0.02
_CONTACT_GAIN = 0.4
_SINKING_M, _ITERATIONS = 0.0015, (80, 400)
# Against a hull, Bullet keeps each contact's first normal however the two bodies turn together, and the
# object twists in the grip. So a sliced finger's contacts are found afresh as the arm moves.
_RENEWAL_STEPS, _RENEWAL_RAD = 12, 0.03
_ROLLING_DRAG = 0.04, 1.0
_OVERLAP_M = 0.002
_FARTHEST_M = 10.0
_AT_REST_M_S = 0.01


class World(RobotSimulation):
    """A Simulation of `cell` and the objects of `spec`, or with no `spec` four blocks and a tray to suit it.

    The same arguments and the same setpoints give the same motion, to the bit. Everything that it reports is
    measured. `grip_force_n` weakens the grippers below their URDF's effort. Raises InputError.
    """

    urdf: str
    _renewed_at: Floats

    def __init__(
        self,
        cell: Cell,
        spec: WorldSpec | None = None,
        seed: int | None = None,
        grip_force_n: float | None = None,
    ) -> None:
        self.cell, self._given = cell, spec
        self._limits = _weakened(cell, grip_force_n)
        self._sliced = cell_urdf.sliced_fingers(cell)
        self._urdfs = cell_urdf.for_engine(cell), cell_urdf.for_viewers(cell)
        self.spec = spec or default_world(cell, drawn=False)
        self._things = {name: make_thing(name, each) for name, each in self.spec.objects.items()}
        self.seed: int | None = None
        """The seed of the present layout."""
        self._build(self._draw(seed))
        try:
            self._check_start()
        except InputError:
            self.close()
            raise

    def reset(self, seed: int | None = None) -> None:
        """Start afresh: the clock at 0, the arms at home, and the layout of `seed`, or else the last one."""
        layout = self._draw(seed)
        # The engine remembers contacts and their order, so only a new one repeats an episode exactly.
        self.close()
        self._build(layout)

    def reset_objects(self, seed: int | None = None) -> None:
        """Put the objects in the layout of `seed`, or else the last one. The arms and the clock go on."""
        for name, pose in self._draw(seed).items():
            self._place(name, *pose)

    def set_pose(self, name: str, position_m: Vector3, orientation: Quaternion = UPRIGHT) -> None:
        """Put an object there, at rest. Raises RefusedError if it would be inside anything."""
        before, motion = self.pose(name), self.engine.velocity(self._body(name))
        if len(position_m) != 3 or not math.hypot(*position_m) <= _FARTHEST_M:
            raise RefusedError(f"a position is x, y and z in metres, within {_FARTHEST_M:g} m of the origin")
        if len(orientation) != 4 or not 1e-6 < (length := math.hypot(*orientation)) < 1e6:
            raise RefusedError("an orientation is a quaternion, x, y, z and w, with a length near 1")
        x, y, z, w = (part / length for part in orientation)
        self._place(name, position_m, (x, y, z, w))
        if overlap := self._overlap(name):
            self._place(name, *before)
            self.engine.set_velocity(self._body(name), *motion)
            raise RefusedError(f"{name} would be {overlap}")

    def advance(self, steps: int) -> None:
        if not self._sliced:
            super().advance(steps)
        while self._sliced and steps > 0:
            phase = self._steps % _RENEWAL_STEPS
            if phase == 0 and np.abs(self.servos.setpoint - self._renewed_at).max() > _RENEWAL_RAD:
                self._renewed_at = self.servos.setpoint
                for finger in self._sliced:
                    self.engine.forget_contacts(self.body.id, self.body.links[finger])
            super().advance(count := min(steps, _RENEWAL_STEPS - phase))
            steps -= count

    # The arms

    def tool_pose(self, side: Side) -> tuple[Vector3, Quaternion]:
        return self.link_pose(self._arm(side).tool_link)

    def link_pose(self, link: str) -> tuple[Vector3, Quaternion]:
        return self.engine.link_pose(self.body.id, self.body.links[link])

    def opening(self, side: Side) -> float:
        """From 0, closed, to 1, fully open."""
        gripper = self._arm(side).gripper
        states = self.engine.joint_states(self.body.id, [self.body.joints[name] for name in gripper.joints])
        return gripper.opening(np.array([state[0] for state in states]))

    def held(self, side: Side) -> str | None:
        """The object that two of this gripper's fingers press on."""
        fingers = {self.body.links[name] for name in self._arm(side).gripper.finger_links}
        pressed: dict[int, set[int]] = {}
        for (_, link), (other, _), _, force_n in self.engine.contacts(self.body.id):
            if force_n > 0 and link in fingers:
                pressed.setdefault(other, set()).add(link)
        return next((name for name, body in self._bodies.items() if len(pressed.get(body, ())) > 1), None)

    def collisions(self) -> set[tuple[str, str]]:
        """The pairs of links, the table among them, that touched in the last step."""
        return {
            (self._link_names[first], self._link_names[second])
            for (_, first), (_, second), distance_m, force_n in self.engine.contacts(
                self.body.id, self.body.id
            )
            if distance_m <= 0 or force_n > 0
        }

    # The objects

    def objects(self) -> list[SceneObject]:
        """A container is listed as its floor, under its own name, and four walls."""
        placed = []
        for name, thing in self._things.items():
            frame = self.pose(name)
            for part in thing.parts:
                position_m, orientation = compose(frame, part.position_m)
                placed.append(replace(part, position_m=position_m, orientation=orientation))
        return placed

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        """Raises RefusedError for an unknown name, as all of these do."""
        pose = self.engine.pose(self._body(name))
        x_m, y_m, z_m = self._things[name].mass_centre_m
        return compose(pose, (-x_m, -y_m, -z_m)) if x_m or y_m or z_m else pose

    def is_at_rest(self, name: str) -> bool:
        linear, angular = self.engine.velocity(self._body(name))
        rim_m = max(self._things[name].parts[0].size_m) / 2
        return math.hypot(*linear) + rim_m * math.hypot(*angular) < _AT_REST_M_S

    def touching(self, name: str) -> set[str]:
        """The objects and links that pressed on it in the last step, `table` and `floor` among them."""
        names = {body: other for other, body in self._bodies.items()} | {self._floor: "floor"}
        return {
            names.get(body) or self._link_names[link]
            for _, (body, link), _, force_n in self.engine.contacts(self._body(name))
            if force_n > 0
        }

    def rests_in(self, name: str, container: str) -> bool:
        """It is at rest with its middle within the walls, no arm touches it, and it is not up on a wall."""
        (x_m, y_m, z_m), _ = relative(self.pose(container), *self.pose(name))
        spec, touching = self._things[container].spec, self.touching(name)
        if spec.shape != "container" or not spec.size_m:
            raise RefusedError(f"{container} is not a container")
        depth_m, width_m, height_m = spec.size_m
        inside = abs(x_m) < depth_m / 2 - spec.wall_m and abs(y_m) < width_m / 2 - spec.wall_m
        low = 0 < z_m < height_m - spec.wall_m / 2 + max(self._things[name].parts[0].size_m) / 2 - _OVERLAP_M
        return inside and low and bool(touching) and touching <= self._bodies.keys() and self.is_at_rest(name)

    def _arm(self, side: Side) -> MountedArm:
        if side not in self.cell.arms:
            raise RefusedError(f"there is no {side} arm; a single arm is `right`")
        return self.cell.arms[side]

    def _body(self, name: str) -> int:
        if name not in self._bodies:
            known = suggestion(name, self._bodies) if self._bodies else "this world has none"
            raise RefusedError(f"there is no object {name[:60]!r}; {known}")
        return self._bodies[name]

    def _draw(self, seed: int | None) -> Layout:
        seed = self.seed if seed is None else None if seed == NO_SEED else seed
        if seed is not None and not (isinstance(seed, Integral) and 0 <= seed <= MAX_SEED):
            raise InputError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed!r}")
        spec = self._given or default_world(self.cell, drawn=seed is not None)
        things = {name: replace(thing, spec=spec.objects[name]) for name, thing in self._things.items()}
        layout = draw_layout(things, self.cell, spec.spacing_m, seed or 0)
        self.spec, self.seed = spec, seed
        return layout

    def _build(self, layout: Layout) -> None:
        cell, (engine_urdf, viewers_urdf) = self.cell, self._urdfs
        super().__init__(engine_urdf, self._limits, cell.home_positions, self_collision=True)
        self.urdf, engine, robot = viewers_urdf, self.engine, self.body
        engine.set_solver(self._iterations(), _CONTACT_GAIN)
        self._renewed_at = self.servos.setpoint
        self._link_names = {index: name for name, index in robot.links.items()}
        # Anchors keep what rests on a surface from creeping, but they drive what rolls on it along.
        anchored = not any(thing.rolling_friction_m for thing in self._things.values())
        engine.set_surface(robot.id, robot.links["table"], friction=_TABLE_FRICTION, anchored=anchored)
        for first, second in cell.touching:
            engine.ignore_pair(robot.id, robot.links[first], robot.links[second])
        for name, mimic in cell.mimics.items():
            # Two drives that both push at their limit would let what they hold drift sideways.
            joints, most = (
                (robot.joints[mimic.leader], robot.joints[name]),
                7 * cell.limits[mimic.leader].effort,
            )
            if mimic.multiplier:
                engine.couple(robot.id, *joints, mimic.multiplier, mimic.offset, most)
        for arm in cell.arms.values():
            self._fit(arm.gripper)
        self._floor, self._bodies = engine.add(Ground(), precise=True), dict[str, int]()
        for name, thing in self._things.items():
            pose = compose(layout[name], thing.mass_centre_m) if thing.spec.file else layout[name]
            body = self._bodies[name] = engine.add(thing.form, thing.mass_kg, *pose, precise=True)
            engine.set_surface(
                body,
                friction=thing.spec.friction,
                anchored=anchored and thing.spec.shape == "container",
                rolling_friction_m=thing.rolling_friction_m,
            )
            if thing.spec.shape in ("cylinder", "mesh"):
                # Rolling on its side, it would gain speed from the errors in Bullet's contacts.
                engine.set_drag(body, *_ROLLING_DRAG)

    def _fit(self, gripper: Gripper) -> None:
        """A blocked finger lunges, since the solver settles a grip only once its drive is at the limit.

        It may lunge no faster than that takes: if it loses its contact for a step, it really goes that far.
        """
        for finger in gripper.finger_links:
            self.engine.set_surface(self.body.id, self.body.links[finger], friction=_PAD_FRICTION)
        lunge_m_s = max(_LUNGE_M_S, _LUNGE_M_S_PER_N * self._force_n(gripper))
        moving = len(gripper.finger_links) - (gripper.fixed_jaw_m is not None)
        for joint, per_m in _force_per_effort(gripper).items():
            speed = max(self._limits[joint].velocity, moving * lunge_m_s * per_m)
            self.engine.limit_speed(self.body.id, self.body.joints[joint], speed)
            self.servos.gains[self.servos.joint_names.index(joint)] = _GRIP_GAIN

    def _force_n(self, gripper: Gripper) -> float:
        return sum(self._limits[name].effort * share for name, share in _force_per_effort(gripper).items())

    def _iterations(self) -> int:
        """Enough that a grip does not push the lightest object into a finger.

        Each iteration passes on only that object's momentum, so it sinks by F·Δt² / (m · gain · iterations).
        """
        mass_kg = min(filter(None, map(_felt_mass_kg, self._things.values())), default=math.inf)
        force_n = max(self._force_n(arm.gripper) for arm in self.cell.arms.values())
        needed = force_n * self.step_s**2 / (mass_kg * _CONTACT_GAIN * _SINKING_M)
        # A small arm's drives converge slowly: with the fewest, the SO-101 rests 0.7 mm off its setpoints.
        return int(np.clip(max(needed, _ITERATIONS[0] / self.cell.scale), *_ITERATIONS))

    def _place(self, name: str, position_m: Vector3, orientation: Quaternion) -> None:
        body = self._bodies[name]
        self.engine.place(body, *compose((position_m, orientation), self._things[name].mass_centre_m))
        self.engine.forget_contacts(body)

    def _check_start(self) -> None:
        for name in self._things:
            if name in self.body.links or name == "floor":
                raise InputError(f"an object cannot be called {name}: that is a link of the robot's")
            if overlap := self._overlap(name):
                raise InputError(f"{name} starts {overlap}")

    def _overlap(self, name: str) -> str:
        """How deep it is in what, if it is in anything. A fixed object may be in anything but an arm."""
        body, names = self._bodies[name], {body: other for other, body in self._bodies.items()}
        fixed = self._things[name].spec.fixed
        x_m, y_m, _ = self.pose(name)[0]
        is_within = (2 * np.abs((x_m, y_m)) < self.cell.table_size_m).all()
        if is_within and self.engine.bounds_m(body)[1][2] < TABLE_HEIGHT_M - _OVERLAP_M:
            return f"under the table: {HEIGHTS}"
        for other in (self.body.id,) if fixed else (*names, self.body.id, self._floor):
            depth_m, link = self.engine.overlap(body, other) if other != body else (0.0, 0)
            if depth_m > _OVERLAP_M and not (fixed and self._link_names[link] == "table"):
                what = self._link_names[link] if other == self.body.id else names.get(other, "the floor")
                return f"{1000 * depth_m:.0f} mm inside {'the table' if what == 'table' else what}"
        return ""


def _felt_mass_kg(thing: Thing) -> float:
    """At the end of a long object a finger turns it too, and so feels less: m / (1 + m·r² / I)."""
    _, width_m, length_m = sorted(thing.parts[0].size_m)
    return thing.mass_kg / (1 + 3 * (length_m - width_m) ** 2 / (length_m**2 + width_m**2))


def _force_per_effort(gripper: Gripper) -> dict[str, float]:
    """Each joint's travel for a metre of gap, near closed. By virtual work, it is also force per effort."""
    widening_m = gripper.gap_m(0.5) - gripper.gap_m(0.0)
    travels = np.abs(gripper.positions(0.5) - gripper.closed)
    return dict(zip(gripper.joints, (travels / widening_m).tolist(), strict=True))


def _weakened(cell: Cell, grip_force_n: float | None) -> dict[str, Limit]:
    limits = dict(cell.limits)
    if grip_force_n is not None:
        if not 0 <= grip_force_n < math.inf:
            raise InputError(f"a grip's force is 0 N or more, not {grip_force_n}")
        for gripper in (arm.gripper for arm in cell.arms.values()):
            effort = grip_force_n / sum(_force_per_effort(gripper).values())
            for name in gripper.joints:
                limits[name] = replace(limits[name], effort=min(effort, limits[name].effort))
    return limits
