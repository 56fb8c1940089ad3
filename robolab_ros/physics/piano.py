"""The piano's world: servo-driven hands and a pedal, over keys that only contact can move."""

from collections.abc import Callable, Iterable

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.errors import InputError
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, WRIST_Z
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.models.keyboard import BLACK_TOP_Z_M, FULL_TRAVEL_RAD, RETURN_TORQUE_NM, key_name
from robolab_ros.models.piano_case import PEDAL, PEDAL_TRAVEL_RAD, pedal_segment
from robolab_ros.models.urdf import Joint, Link, Robot
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics import key_action
from robolab_ros.physics.engine import load_engine
from robolab_ros.physics.engine.protocol import SETTLING_STEPS, STILL_SPEED, Engine, Motor, Solver, Surface
from robolab_ros.physics.key_action import AT_REST_TRAVEL, Key
from robolab_ros.physics.midi_event import CONTROL_CHANGE, SUSTAIN, MidiEvent
from robolab_ros.robots.piano_hand.governor import Governor
from robolab_ros.robots.piano_hand.kinematics import fingertips

# The share of a position error that a drive takes out in one step. The velocity is fed forward whole.
_POSITION_GAIN = 0.3
# A return spring's damper lets it take out this share of the way in one step.
_SPRING_GAIN = 0.06
# When the power comes back, no finger strikes until every wrist is this near its setpoint.
_CAUGHT_UP_M = 0.002
# A brake sticks below this speed, in metres or radians a second.
_STICKING = 0.05
# Two skins see one step ahead at 1 m/s.
_SOLVER = Solver(iterations=20, margin_m=0.002, skin_m=0.001)
# Of a joint's limit. A geared joint cannot outrun its motor, even when it is catching up.
_TOP_SPEED_SHARE = 0.99
# An engine's cost may grow with the square of a robot's joints, and by a fixed amount with each robot.
_KEYS_PER_ROBOT = 8
_KEY_SURFACE = Surface(friction=0.2)


def _strikes(joint: str) -> bool:
    """Whether this joint presses a key or the pedal, where the others steer."""
    return joint == PEDAL or joint.endswith(("_cmc",) if "thumb" in joint else ("_mcp", "_pip", "_dip"))


def _passive(joint: str) -> tuple[float, float]:
    """The effort and position gain of what acts with the motor off: a preloaded spring, or a brake."""
    if _strikes(joint):
        return size.PEDAL_SPRING_NM if joint == PEDAL else size.RETURN_SPRING_NM, _SPRING_GAIN
    return size.WRIST_BRAKES.get(joint.partition("_")[2], size.HINGE_BRAKE_NM), _POSITION_GAIN


def _load(engine: Engine, segments: list[tuple[Joint, Link]]) -> Robot:
    joints, links = zip(*segments, strict=True)
    engine.load((robot := Robot("part", (Link("world"), *links), joints)).to_urdf())
    return robot


def _build(engine: Engine, instrument: Instrument) -> list[int]:
    """Returns the first driven joint of each hand, and of the pedal."""
    # Each finger has a bit, as has the rest of each hand. A finger meets all but itself and its own palm.
    parts: list[tuple[str, str]] = [
        (hand.side, part) for hand in instrument.hands for part in (*size.FINGERS, "arm")
    ]
    keys_bit, firsts = 1 << len(parts), []

    def bits(link: str) -> tuple[int, int]:
        side, part, *_ = link.split("_")
        own = side, part if part in size.FINGERS else "arm"
        met = [other[0] != side or (other != own and "arm" not in (own[1], other[1])) for other in parts]
        return 1 << parts.index(own), keys_bit + sum(meets << bit for bit, meets in enumerate(met))

    for segments in [
        *(hand.segments() for hand in instrument.hands),
        *[[pedal_segment()]] * instrument.has_pedal,
    ]:
        robot = _load(engine, segments)
        if solid := [link.name for link in robot.links if any(part.collides for part in link.parts)]:
            engine.set_groups({name: bits(name) for name in solid})
        limits = robot.limits()
        names = [name for name in instrument.driven_joints if name in limits]
        engine.add_drives(
            {
                name: Motor(limits[name].effort, _POSITION_GAIN, _TOP_SPEED_SHARE * limits[name].velocity)
                for name in names
            }
        )
        firsts.append(instrument.driven_joints.index(names[0]))
    engine.place_joints(dict(zip(instrument.driven_joints, instrument.rest_positions.tolist(), strict=True)))
    keyboard = instrument.keyboard
    for first in range(0, instrument.keys, _KEYS_PER_ROBOT):
        pitches = keyboard.pitches[first : first + _KEYS_PER_ROBOT]
        names = list(
            _load(engine, [(keyboard.joint(pitch), keyboard.link(pitch)) for pitch in pitches]).limits()
        )
        engine.set_groups(dict.fromkeys(names, (keys_bit, keys_bit - 1)))
        for name in names:
            engine.set_surface(name, _KEY_SURFACE)
        engine.add_springs(names, RETURN_TORQUE_NM)
    return firsts


class PianoSimulation:
    """A `Simulation`. When its setpoints run out, the hands brake and lift off the keys.

    `engine` is "pybullet" or "mujoco". While everything is at rest, time passes without it.
    """

    def __init__(self, instrument: Instrument, start_s: float = 0.0, engine: str = "pybullet") -> None:
        self._instrument, self._start_s, self._steps = instrument, start_s, 0
        self._engine = load_engine(engine)(STEP_S, _SOLVER)
        self._bodies = _build(self._engine, instrument)
        self._keys = {key_name(pitch): Key(pitch) for pitch in instrument.keyboard.pitches}
        self._key_angles_rad, self._lowest_pitch = np.zeros(instrument.keys), instrument.lowest_pitch
        self._moving: dict[str, float] = {}
        names, rest = instrument.driven_joints, instrument.rest_positions
        self._joint_names = (*names, *self._keys)

        self._queue = SetpointQueue(names, rest, np.full(len(names), np.inf), STEP_S)
        self._fed_until_s = -np.inf
        self._safe_pose: Floats | None = None
        self._governor = Governor(instrument, rest)
        self._idle = np.zeros(len(self._bodies), np.int64)
        self._last_command: Floats
        self._at_rest = False
        self._actuation, self._disabled = True, tuple[str, ...]()
        self._striking = [column for column, name in enumerate(names) if _strikes(name)]
        self._wrists = [column for column, name in enumerate(names) if "_wrist_" in name]
        self._catching_up = False
        self._late: set[int] = set()
        """Joints that have had no power, and whose finger has not been asked to lift since."""
        self._pedal_travel, self._pedal_down = 0.0, False
        self._events: list[MidiEvent] = []
        self.after_step: Callable[[], None] | None = None
        """Called after every step, at far less cost than advancing one step at a time."""
        self._switch_power()

    @property
    def urdf(self) -> str:
        return self._instrument.robot.to_urdf()

    @property
    def step_s(self) -> float:
        return STEP_S

    @property
    def time_s(self) -> float:
        return self._start_s + self._steps * STEP_S

    def feed(self, setpoints: Trajectory) -> None:
        self._queue.feed(setpoints)
        self._fed_until_s = setpoints.end_s

    def set_actuation(self, on: bool) -> None:
        """While off, no motor has power: brakes hold the wrists, and springs raise the fingers and pedal."""
        if on and not self._actuation:
            self._governor = Governor(self._instrument, *self._engine.joints())
            self._safe_pose, self._catching_up = None, True
        self._actuation = on
        self._switch_power()

    def disable_fingers(self, names: Iterable[str]) -> None:
        """Cut the motors that bend these fingers, such as "right_index", and power those of the others.

        Springs raise such a finger. It still steers sideways, or it would be in its neighbours' way.
        """
        names = tuple(names)
        if unknown := [name for name in names if name not in self._fingers()]:
            raise InputError(
                f"there is no finger {unknown[0]!r}; the fingers are {', '.join(self._fingers())}"
            )
        self._disabled = names
        self._switch_power()

    def advance(self, steps: int, after_step: Callable[[], None] | None = None) -> None:
        if steps <= 0:
            return
        after_step = after_step or self.after_step
        # To a nanometre, so that a planner's rounding errors do not keep a still hand awake.
        rows = np.vstack([self._governor.positions, self._setpoints(steps)]).round(9)
        commands = np.array([rows[:-1], np.diff(rows, axis=0) / STEP_S])
        while self._slipping and commands.shape[1]:
            self._slip()
            self._follow(commands[:, :1], after_step)
            commands = commands[:, 1:]
        if commands.shape[1]:
            self._follow(commands, after_step)

    def take_events(self) -> list[MidiEvent]:
        """What has sounded or stopped since the last call, in order of time."""
        events, self._events = self._events, []
        return sorted(events, key=lambda event: event.time_s)

    def contacts(self) -> dict[int, str]:
        """The link on each key that is being touched, by pitch."""
        # An engine may drop the contacts of what sleeps. A key sleeps off its stop only under a finger.
        down = np.flatnonzero(self._key_angles_rad > AT_REST_TRAVEL * FULL_TRAVEL_RAD)
        names = (key_name(self._lowest_pitch + number) for number in down.tolist())
        held = (self._keys[name] for name in names if name not in self._moving)
        return {key.pitch: key.touched_by for key in held} | self._touches()

    def joint_sample(self) -> JointSample:
        values, driven = np.zeros((3, len(self._joint_names))), len(self._instrument.driven_joints)
        values[:, :driven] = *self._engine.joints(), self._engine.efforts()
        values[0, driven:] = self._key_angles_rad
        for key in map(self._keys.__getitem__, self._moving):
            values[1, driven + key.pitch - self._lowest_pitch] = key.travel_per_s * FULL_TRAVEL_RAD
        if self._at_rest:
            values[1] = 0.0
        if self._held:
            values[2, list(self._held)] = 0.0
        return JointSample(self.time_s, self._joint_names, values[0], values[1], values[2])

    def close(self) -> None:
        self._engine.close()

    def _follow(self, commands: Floats, after_step: Callable[[], None] | None) -> None:
        """Take a step for each row of `commands[position or velocity, row, joint]`."""
        if self._held:
            commands[0][:, list(self._held)] = list(self._held.values())
            commands[1][:, list(self._held)] = 0.0
        idle = self._count_idle(commands)
        if self._at_rest and idle.all() and after_step is None:
            self._steps += len(idle)
            return
        pedalling = self._instrument.has_pedal and (idle[:, -1].min() < SETTLING_STEPS or bool(self._held))
        stepping = None
        for row, idle_steps in enumerate(idle.min(axis=1).tolist()):
            self._at_rest = self._at_rest and idle_steps > 0
            if self._at_rest:
                stepping = None
            else:
                stepping = stepping or self._engine.follow_by_steps(
                    commands[0, row:], commands[1, row:], idle[row:]
                )
                next(stepping)
                start_s = self._start_s + self._steps * STEP_S
                self._sense_keys(start_s)
                if pedalling:
                    self._sense_pedal(start_s)
                if idle_steps and not idle_steps % SETTLING_STEPS:
                    self._at_rest = bool(np.abs(self.joint_sample().velocities).max() < STILL_SPEED)
            self._steps += 1
            if after_step is not None:
                after_step()

    def _sense_keys(self, step_start_s: float) -> None:
        self._moving, touches = self._engine.springs(), None
        for name, angle_rad in self._moving.items():
            key, travel = self._keys[name], angle_rad / FULL_TRAVEL_RAD
            if key.pressed_by is None and travel > max(key.travel, AT_REST_TRAVEL):
                touches = touches or self._touches()
                key.touched_by = touches.get(key.pitch, key.touched_by)
            key.move(travel, step_start_s, self._events)
            self._key_angles_rad[key.pitch - self._lowest_pitch] = angle_rad

    def _touches(self) -> dict[int, str]:
        """A link that pushes a key comes before one that only brushes it."""
        touched: dict[int, str] = {}
        for pair, presses in self._engine.contacts().items():
            name, link = pair if pair[0] in self._keys else pair[::-1]
            if (key := self._keys.get(name)) and (presses or key.pitch not in touched):
                touched[key.pitch] = link
        return touched

    def _count_idle(self, commands: Floats) -> Ints:
        """The steps since each body's command last changed, as `[row, body]`."""
        changed = np.empty(commands.shape[1:], bool)
        changed[0] = (commands[:, 0] != self._last_command).any(axis=0)
        changed[1:] = (commands[:, 1:] != commands[:, :-1]).any(axis=0)
        rows = np.arange(len(changed))[:, None]
        new = np.logical_or.reduceat(changed, self._bodies, axis=1)
        idle: Ints = rows - np.maximum.accumulate(np.where(new, rows, -1 - self._idle))
        self._last_command, self._idle = commands[:, -1].copy(), idle[-1]
        return idle

    def _setpoints(self, steps: int) -> Floats:
        wanted = self._wanted(steps)
        if not self._actuation:
            return np.tile(self._governor.positions, (steps, 1))
        raised = self._striking if self._catching_up else self._sprung
        if self._late.difference(raised):
            self._skip_missed_strokes(wanted)
        self._late.update(raised)
        wanted[:, raised] = self._instrument.rest_positions[raised]
        rows = self._governor.govern(wanted)
        if self._catching_up:
            self._catching_up = bool(np.abs(rows[-1] - wanted[-1])[self._wrists].max() > _CAUGHT_UP_M)
        return rows

    def _skip_missed_strokes(self, wanted: Floats) -> None:
        """A finger that comes back in the middle of a note stays up, or it would strike it late and hard."""
        names, rest = self._instrument.driven_joints, self._instrument.rest_positions
        late, self._late = self._late, set()
        for place, hand in enumerate(self._instrument.hands):
            joints = wanted.T[self._instrument.columns(place)]
            tips_m = fingertips(joints[FINGER_COLUMNS].reshape(5, 4, -1), hand.y_per_across)
            clear = joints[WRIST_Z] + tips_m[2] - size.PAD_RADIUS_M > BLACK_TOP_Z_M
            for finger, lifted in zip(size.FINGERS, np.logical_or.accumulate(clear, axis=1), strict=True):
                columns = [column for column in late if names[column].startswith(f"{hand.side}_{finger}")]
                wanted[np.ix_(~lifted, columns)] = rest[columns]
                self._late.update(() if lifted[-1] else columns)

    def _wanted(self, steps: int) -> Floats:
        """One row for each of the next steps."""
        fed = int(np.clip((self._fed_until_s - self.time_s) / STEP_S + 1e-3, 0, steps))
        rows = np.empty((steps, len(self._instrument.driven_joints)))
        if fed:
            rows[:fed], self._safe_pose = self._queue.take(self.time_s, fed)[1:], None
        if fed < steps:
            if self._safe_pose is None:
                self._safe_pose = self._governor.safe_pose(rows[:fed])
                self._queue.reset(self._safe_pose)
            rows[fed:] = self._safe_pose
        return rows

    def _fingers(self) -> list[str]:
        return [f"{hand.side}_{finger}" for hand in self._instrument.hands for finger in size.FINGERS]

    def _switch_power(self) -> None:
        """Leave the joints whose motors have no power to their springs and brakes."""
        names, rest = self._instrument.driven_joints, self._instrument.rest_positions
        self._sprung = [column for column in self._striking if names[column].startswith(self._disabled)]
        off = self._sprung if self._actuation else range(len(names))
        limits = self._instrument.robot.limits()
        drives = [
            _passive(name) if column in off else (limits[name].effort, _POSITION_GAIN)
            for column, name in enumerate(names)
        ]
        self._engine.set_drives(*np.transpose(drives))
        self._held = {column: float(rest[column]) for column in off}
        """Where a spring or a brake holds each joint that has no power."""
        self._slipping = [column for column in off if column not in self._striking]
        self._last_command = np.full((2, len(names)), np.nan)

    def _slip(self) -> None:
        """A brake holds its joint wherever it has slid to."""
        positions, velocities = (each.tolist() for each in self._engine.joints())
        self._held |= {column: positions[column] for column in self._slipping}
        self._slipping = [column for column in self._slipping if abs(velocities[column]) > _STICKING]

    def _sense_pedal(self, step_start_s: float) -> None:
        before, self._pedal_travel = self._pedal_travel, self._engine.position(PEDAL) / PEDAL_TRAVEL_RAD
        threshold = key_action.PEDAL_UP_TRAVEL if self._pedal_down else key_action.PEDAL_DOWN_TRAVEL
        if (self._pedal_travel >= threshold) != self._pedal_down:
            self._pedal_down = not self._pedal_down
            time_s = step_start_s + STEP_S * key_action.crossing_share(before, self._pedal_travel, threshold)
            self._events.append(MidiEvent(time_s, (CONTROL_CHANGE, SUSTAIN, 127 * self._pedal_down), PEDAL))
