"""Any robot at its table, with loose objects. Nothing attaches one to a gripper: only friction holds it."""

import copy
import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.models.cell import Cell, MountedArm
from robolab_ros.models.default_world import default_world
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.models.household import fitted
from robolab_ros.models.scene import Quaternion, SceneObject
from robolab_ros.models.world_file import HEIGHTS, MAX_SEED, NO_SEED, ObjectSpec, WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics import cell_urdf
from robolab_ros.physics.engine import load_engine
from robolab_ros.physics.engine.frames import UPRIGHT, compose, relative
from robolab_ros.physics.layout import Layout, draw_layout, warn_of_floor
from robolab_ros.physics.randomizing import draw_objects, draw_start, generator
from robolab_ros.physics.robot_simulation import STEP_S, RobotSimulation
from robolab_ros.physics.servos import ImperfectServos
from robolab_ros.physics.things import Thing, make_things
from robolab_ros.physics.torque import Modes, TorqueDrives
from robolab_ros.physics.world_building import FARTHEST_M, build, finger_drives, solver_for, weakened
from robolab_ros.robots import arm_models

_OVERLAP_M, _START_ROOM_M = 0.002, 0.03
_AT_REST_M_S = 0.01


class Measurement(NamedTuple):
    """A world at one instant. The arrays are shared by all who ask: do not write to them."""

    time_s: float
    positions: Floats
    """Of the joints, in the order of the cell's limits."""
    velocities: Floats
    frames: Floats
    """A row for each tool, each object and each moving link: position, orientation and the two velocities."""


@dataclass(frozen=True)
class WorldState:
    """What `World.get_state` gives."""

    world: str
    steps: int
    seed: int | None
    setpoints: SetpointQueue
    engine: Any
    servos: Any = None
    modes: Modes | None = None
    trace: tuple[Floats, ...] = ()


class World(RobotSimulation):
    """A Simulation of `cell` and the objects of `spec`, or with no `spec` four blocks and a tray to suit it.

    The same arguments and the same setpoints give the same motion, to the bit. Everything that it reports is
    measured. `grip_force_n` weakens the grippers below their URDF's effort. `engine` is "pybullet" or
    "mujoco". With `randomize`, the seed also varies the objects, the arms' start and their servos.
    Raises InputError.
    """

    _measured: Measurement | None
    _contacts: frozenset[tuple[str, str]] | None
    _start: Any
    trace: list[Floats]
    """Rows for `traces`."""
    keeps_trace = False
    """Whether each step adds a row to `trace`, which costs more than the step."""

    def __init__(
        self,
        cell: Cell,
        spec: WorldSpec | None = None,
        seed: int | None = None,
        grip_force_n: float | None = None,
        engine: str = "pybullet",
        randomize: bool = False,
    ) -> None:
        self.cell, self._limits, self.engine_name = cell, weakened(cell, grip_force_n), engine
        self._given = [spec or default_world(cell, drawn=is_drawn) for is_drawn in (False, True)]
        self._specs = [fitted(each, cell) for each in self._given]
        self.seed: int | None = None
        """The seed of the present layout."""
        self.spec = self._specs[0]
        """With its objects' colours, sizes, masses and frictions as that seed drew them."""
        self._things = self._usual = self._make_things(self.spec)
        self._models = arm_models(cell) if randomize else {}
        self._varies = randomize or any(each.ranges for each in self.spec.objects.values())
        layout, self._engine_urdf = self._draw(seed), cell_urdf.for_engine(cell, load_engine(engine))
        self._link_names = set(cell_urdf.link_names(cell))
        if taken := self._things.keys() & {"floor", *self._link_names}:
            raise InputError(f"an object cannot be called {min(taken)}: that is a link of the robot's")
        if taken := {name for name, thing in self._things.items() if thing.joint} & cell.limits.keys():
            raise InputError(
                f"an object's link cannot be called {min(taken)}: that is a joint of the robot's"
            )
        self._assemble()
        try:
            self._set_out(layout)
            for name in self._things:
                if overlap := self._overlap(name):
                    raise InputError(f"{name} starts {overlap}")
        except InputError:
            self.close()
            raise
        warn_of_floor({name: self._things[name] for name in layout}, cell, layout)
        self._start_arms()

    @cached_property
    def urdf(self) -> str:
        """As viewers get it. Raises InputError for a mesh that they cannot be given."""
        return cell_urdf.for_viewers(self.cell)

    def reset(self, seed: int | None = None) -> None:
        """Start afresh: the clock at 0, the arms at home, and the layout of `seed`, or else the last one."""
        layout = self._redraw(seed)
        self.engine.set_state(self._start)
        self._queue.reset(np.array(self.cell.home_positions))
        self._steps, self._torque.modes, self.trace = 0, None, []
        self._forget()
        self._set_out(layout)
        self._start_arms()

    def reset_objects(self, seed: int | None = None) -> None:
        """Put the objects in the layout of `seed`, or else the last one. The arms and the clock go on."""
        positions = self.measure().positions.copy()
        going_on = self._queue, self._steps, self._torque.modes, self.trace
        layout = self._redraw(seed)
        if self._varies:
            self.place_joints(positions)
            self._queue, self._steps, self._torque.modes, self.trace = going_on
        self._set_out(layout)

    def set_pose(self, name: str, position_m: Vector3, orientation: Quaternion = UPRIGHT) -> None:
        """Put an object there, at rest. Raises RefusedError if it would be inside anything."""
        before, motion = self.pose(name), self._frame(name)[7:]
        if joint := self._things[name].joint:
            raise RefusedError(f"{name} is a link of {joint.parent}, and only contact moves it")
        if len(position_m) != 3 or not math.hypot(*position_m) <= FARTHEST_M:
            raise RefusedError(f"a position is x, y and z in metres, within {FARTHEST_M:g} m of the origin")
        if len(orientation) != 4 or not 1e-6 < (length := math.hypot(*orientation)) < 1e6:
            raise RefusedError("an orientation is a quaternion, x, y, z and w, with a length near 1")
        x, y, z, w = (part / length for part in orientation)
        self._place(name, position_m, (x, y, z, w))
        if overlap := next(filter(None, map(self._overlap, self._links(name))), ""):
            self._place(name, *before)
            self.engine.set_velocity(name, motion[:3], motion[3:])
            raise RefusedError(f"{name} would be {overlap}")

    def get_state(self) -> WorldState:
        """Picklable. From it the same setpoints give the same motion, to the bit, here or in a new World."""
        queue, engine = copy.copy(self._queue), self.engine.get_state()
        self._forget()
        servos = self._servos.state if self._servos else None
        modes, trace = self._torque.modes, tuple(self.trace)
        return WorldState(self._identity, self._steps, self.seed, queue, engine, servos, modes, trace)

    def set_state(self, state: WorldState) -> None:
        """Raises InputError for the state of another robot, engine or set of objects."""
        if not isinstance(state, WorldState) or state.world != self._identity:
            raise InputError("this state is not from a world with the same robot, objects and engine")
        if state.seed != self.seed:
            self._redraw(NO_SEED if state.seed is None else state.seed)
        self.engine.set_state(state.engine)
        if self._models:
            self._servos = self._new_servos(state.servos)
        self._steps, self.seed, self._queue = state.steps, state.seed, copy.copy(state.setpoints)
        self._torque.modes, self.trace = state.modes, list(state.trace)
        self._forget()

    def feed(self, setpoints: Trajectory) -> None:
        """Columns after the joints' may put an arm under torque."""
        is_plain = len(setpoints.joint_names) <= len(self._joint_names) and not self._torque.modes
        self._queue.feed(setpoints if is_plain else self._torque.read(setpoints))

    def advance(self, steps: int) -> None:
        if not (self._torque.modes or self.keeps_trace):
            self._run(self._queue.take(self.time_s, steps))
            return
        for _ in range(steps):
            if self._torque.modes:
                self._run(*self._torque.prepare(self._queue, self.time_s))
            else:
                self._run(self._queue.take(self.time_s, 1))
            if self.keeps_trace:
                self.trace.append(self._trace_row())

    def joint_sample(self) -> JointSample:
        sample, modes = super().joint_sample(), self._torque.modes
        if not modes:
            return sample
        return replace(sample, efforts=np.where(np.isnan(modes.applied), sample.efforts, modes.applied))

    def measure(self) -> Measurement:
        if self._measured is None or self._measured.time_s != self.time_s:
            frames = self.engine.frames()
            for name, thing in self._lopsided.items():
                row = frames[self._rows[name]]
                row[:3], _ = compose(_pose(row.tolist()), np.negative(thing.origin_m).tolist())
            self._measured = Measurement(self.time_s, *self.engine.joints(), frames)
        return self._measured

    def contacts(self) -> frozenset[tuple[str, str]]:
        """What pressed on what in the last step, in both orders: links, objects, `table` and `floor`."""
        if self._contacts is None:
            pairs = [pair for pair, presses in self.engine.contacts().items() if presses]
            self._contacts = frozenset(pairs + [(second, first) for first, second in pairs])
        return self._contacts

    # The arms

    def tool_pose(self, side: Side) -> tuple[Vector3, Quaternion]:
        self._arm(side)
        return _pose(self.measure().frames[list(self.cell.arms).index(side)].tolist())

    def link_pose(self, link: str) -> tuple[Vector3, Quaternion]:
        return self.engine.pose(link)

    def wrench(self, side: Side) -> Floats:
        """What pushed on the gripper in the last step: a force in N, then a torque in N·m about the tool.

        It is in the tool frame. As from a sensor that is zeroed, the gripper's own weight is not in it.
        """
        tool, pushes = Pose(*self.tool_pose(side)), self.engine.pushes(self._hands[side])
        torques = np.cross(pushes[:, :3] - tool.position_m, pushes[:, 3:6]) + pushes[:, 6:]
        return np.ravel([pushes[:, 3:6].sum(axis=0), torques.sum(axis=0)] @ tool.rotation)

    def opening(self, side: Side) -> float:
        """From 0, closed, to 1, fully open."""
        gripper, positions = self._arm(side).gripper, self.measure().positions
        return gripper.opening([positions.item(self._joint_names.index(name)) for name in gripper.joints])

    def held(self, side: Side) -> str | None:
        """The object that two of this gripper's fingers press on."""
        fingers = self._arm(side).gripper.finger_links
        pressed = [other for link, other in self.contacts() if link in fingers]
        return next((name for name in self._things if pressed.count(name) > 1), None)

    def is_arm_near_objects(self, room_m: float) -> bool:
        links = self._link_names - {"table"}
        return any(links.intersection(self.engine.distances_m(name, room_m)) for name in self._things)

    def collisions(self) -> set[tuple[str, str]]:
        """The pairs of links, the table among them, that touched in the last step."""
        loose = {"floor", *self._things}
        return {pair for pair in self.contacts() if pair[0] < pair[1] and loose.isdisjoint(pair)}

    # The objects

    def objects(self) -> list[SceneObject]:
        """A container is listed as its floor, under its own name, and four walls."""
        rows = self.measure().frames[len(self.cell.arms) :, :7].tolist()
        for (name, thing), row in zip(self._things.items(), rows, strict=True):
            if name not in self._shown or self._shown[name][0] != row:
                self._shown[name] = row, thing.placed(*_pose(row))
        return [part for _, parts in self._shown.values() for part in parts]

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        """Raises RefusedError for an unknown name, as all of these do."""
        return _pose(self._frame(name))

    def joints(self, name: str) -> dict[str, float]:
        """The position of each of an object's joints, in metres or radians. A rigid one has none."""
        joints = filter(None, (self._things[link].joint for link in self._links(name)))
        return {joint.name: self.engine.position(joint.link) for joint in joints}

    def is_at_rest(self, name: str) -> bool:
        """With all its links."""
        return all(self._speed_m_s(link) < _AT_REST_M_S for link in self._links(name))

    def touching(self, name: str) -> set[str]:
        """The objects and links that pressed on it in the last step, `table` and `floor` among them."""
        self._row(name)
        return {other for one, other in self.contacts() if one == name}

    def rests_in(self, name: str, container: str) -> bool:
        """It is at rest with its middle within the walls, no arm touches it, and it is not up on a wall."""
        (x_m, y_m, z_m), _ = relative(self.pose(container), *self.pose(name))
        spec, touching = self._things[container].spec, self.touching(name)
        if spec.shape != "container" or not spec.size_m:
            raise RefusedError(f"{container} is no `container` shape: ask `snapshot().is_in`")
        depth_m, width_m, height_m = spec.size_m
        inside = abs(x_m) < depth_m / 2 - spec.wall_m and abs(y_m) < width_m / 2 - spec.wall_m
        low = 0 < z_m < height_m - spec.wall_m / 2 + max(self._things[name].parts[0].size_m) / 2 - _OVERLAP_M
        return inside and low and bool(touching) and touching <= self._things.keys() and self.is_at_rest(name)

    def _links(self, name: str) -> list[str]:
        """Itself, and if it is the base of an object with joints, the other links."""
        self._row(name)
        thing = self._things[name]
        return [link.name for link in thing.assembly.links] if thing.assembly and not thing.joint else [name]

    def _speed_m_s(self, name: str) -> float:
        frame, thing = self._frame(name), self._things[name]
        rim_m = max(thing.parts[0].size_m) / (1 if thing.joint else 2)
        return math.hypot(*frame[7:10]) + rim_m * math.hypot(*frame[10:])

    def _trace_row(self) -> Floats:
        sample, row = self.joint_sample(), list[Floats | Vector3]()
        for side, arm in self.cell.arms.items():
            own = sample.of(arm.joints)
            row += [own.positions, own.velocities, own.efforts, self.tool_pose(side)[0], self.wrench(side)]
        return np.concatenate([[self.time_s], *row])

    def _forget(self) -> None:
        self._measured = self._contacts = None

    @cached_property
    def _hands(self) -> dict[Side, set[str]]:
        return {
            side: cell_urdf.links_after(self.cell, arm.joints[-1]) for side, arm in self.cell.arms.items()
        }

    @cached_property
    def _identity(self) -> str:
        objects: list[object] = [
            (name, thing.parts, thing.mass_kg, thing.spec.friction, thing.spec.ranges)
            for name, thing in self._usual.items()
        ]
        joints = filter(None, (thing.joint for thing in self._usual.values()))
        objects += [(joint.name, joint.lower, joint.upper, joint.damping, joint.friction) for joint in joints]
        robot = self.cell.name, self._limits, self.cell.home_positions, bool(self._models)
        made_of = self.engine_name, robot, objects
        return hashlib.sha256(repr(made_of).encode()).hexdigest()

    def _arm(self, side: Side) -> MountedArm:
        if side not in self.cell.arms:
            raise RefusedError(f"there is no {side} arm; a single arm is `right`")
        return self.cell.arms[side]

    def _row(self, name: str) -> int:
        if name not in self._rows:
            known = suggestion(name, self._rows) if self._rows else "this world has none"
            raise RefusedError(f"there is no object {name[:60]!r}; {known}")
        return self._rows[name]

    def _frame(self, name: str) -> list[float]:
        frame: list[float] = self.measure().frames[self._row(name)].tolist()
        return frame

    def _draw(self, seed: int | None) -> Layout:
        seed = self.seed if seed is None else None if seed == NO_SEED else seed
        if seed is not None and not (isinstance(seed, Integral) and 0 <= seed <= MAX_SEED):
            raise InputError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed!r}")
        spec, made = self._specs[seed is not None], self._things
        if self._varies:
            masses_kg = {name: thing.mass_kg for name, thing in self._usual.items()} if self._models else None
            spec = draw_objects(self._given[seed is not None], self.cell, seed or 0, masses_kg)
            made = self._make_things(spec)
        things = {name: replace(made[name], spec=each) for name, each in spec.objects.items()}
        layout = draw_layout(things, self.cell, spec.spacing_m, seed or 0)
        self.seed, self.spec, self._things = seed, spec, made
        return layout

    def _redraw(self, seed: int | None) -> Layout:
        """An engine cannot resize what it holds, so objects that vary get a new one."""
        layout = self._draw(seed)
        if self._varies:
            self.engine.close()
            self._assemble()
        return layout

    def _make_things(self, spec: WorldSpec) -> dict[str, Thing]:
        return make_things(spec.objects, self.cell, load_engine(self.engine_name).hull_skin_m)

    def _assemble(self) -> None:
        cell = self.cell
        self.rigid_specs: dict[str, ObjectSpec] = {name: each.spec for name, each in self._things.items()}
        """Of each object, and of each link that a joint carries."""
        self._rows = {name: row for row, name in enumerate(self._things, len(cell.arms))}
        self._lopsided = {name: thing for name, thing in self._things.items() if any(thing.origin_m)}
        self._shown: dict[str, tuple[list[float], list[SceneObject]]] = {}
        solver, drives = solver_for(cell, self._things), finger_drives(cell, self._limits)
        urdf, engine = self._engine_urdf, self.engine_name
        super().__init__(urdf, self._limits, cell.home_positions, STEP_S, True, engine, solver, drives)
        self._torque = TorqueDrives(cell, self.engine, self._motors.values(), STEP_S)
        self.trace = []
        try:
            build(self.engine, cell, self._limits, self._things)
            self._start = self.engine.get_state()
        except InputError:
            self.close()
            raise

    def _start_arms(self) -> None:
        """With `randomize`: away from home, but clear of the objects, and on servos of their own."""
        if not self._models:
            return
        home = dict(zip(self._limits, self.cell.home_positions, strict=True))
        for spread in (1.0, 0.5, 0.0):
            start = home | draw_start(self._models, generator(self.seed or 0, "start"), spread)
            self.place_joints(positions := np.array(list(start.values())))
            if not self.is_arm_near_objects(_START_ROOM_M * self.cell.scale):
                break
        self._servos = self._new_servos(np.array([positions, positions]))

    def _new_servos(self, state: Floats) -> ImperfectServos:
        return ImperfectServos(self.cell, self._models, state, generator(self.seed or 0, "servos"))

    def _set_out(self, layout: Layout) -> None:
        for name, pose in layout.items():
            self._place(name, *pose)
            if assembly := self._things[name].assembly:
                start = assembly.start(self._things[name].spec.joints)
                self.engine.place_joints({joint.link: start[joint.name] for joint in assembly.joints})

    def _place(self, name: str, position_m: Vector3, orientation: Quaternion) -> None:
        self.engine.place(name, *compose((position_m, orientation), self._things[name].origin_m))
        self._forget()

    def _overlap(self, name: str) -> str:
        """How deep it is in what, if it is in anything. A fixed object may be in anything but an arm."""
        thing, (position_m, orientation) = self._things[name], self.pose(name)
        is_within = (2 * np.abs(position_m[:2]) < self.cell.table_size_m).all()
        if is_within and position_m[2] + thing.reach_m(orientation, 1) < TABLE_HEIGHT_M - _OVERLAP_M:
            return f"under the table: {HEIGHTS}"
        allowed = [link.name for link in thing.assembly.links] if thing.assembly else []
        if thing.spec.fixed and not thing.joint:
            allowed = ["table", "floor", *self._things]
        for other, distance_m in self.engine.distances_m(name, -_OVERLAP_M).items():
            if other not in allowed:
                return f"{-1000 * distance_m:.0f} mm inside {'the ' * (other in ('table', 'floor'))}{other}"
        return ""


def _pose(frame: list[float]) -> tuple[Vector3, Quaternion]:
    return (frame[0], frame[1], frame[2]), (frame[3], frame[4], frame[5], frame[6])
