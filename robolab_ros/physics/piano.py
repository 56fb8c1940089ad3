"""The piano's world: servo-driven hands and a pedal, over keys that only contact can move."""

from collections.abc import Callable, Iterable

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.errors import InputError
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.models.keyboard import key_name
from robolab_ros.models.piano_case import PEDAL, PEDAL_TRAVEL_RAD
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics import key_action
from robolab_ros.physics.mechanics import SETTLING_STEPS, STILL_SPEED, body_columns, load_mechanics
from robolab_ros.physics.midi_event import CONTROL_CHANGE, SUSTAIN, MidiEvent
from robolab_ros.robots.piano_hand.governor import Governor

# The share of a position error that a drive takes out in one step. The velocity is fed forward whole.
_POSITION_GAIN = 0.3
# A return spring's damper lets it take out this share of the way in one step.
_SPRING_GAIN = 0.06
# When the power comes back, no finger strikes until every wrist is this near its setpoint.
_CAUGHT_UP_M = 0.002
# A brake sticks below this speed, in metres or radians a second.
_STICKING = 0.05


def _strikes(joint: str) -> bool:
    """Whether this joint presses a key or the pedal, where the others steer."""
    return joint == PEDAL or joint.endswith(("_cmc",) if "thumb" in joint else ("_mcp", "_pip", "_dip"))


def _passive(joint: str) -> tuple[float, float]:
    """The effort and position gain of what acts with the motor off: a preloaded spring, or a brake."""
    if _strikes(joint):
        return size.PEDAL_SPRING_NM if joint == PEDAL else size.RETURN_SPRING_NM, _SPRING_GAIN
    return size.WRIST_BRAKES.get(joint.partition("_")[2], size.HINGE_BRAKE_NM), _POSITION_GAIN


class PianoSimulation:
    """A `Simulation`. When its setpoints run out, the hands brake and lift off the keys.

    `engine` is "pybullet" or "mujoco". While everything is at rest, time passes without it.
    """

    def __init__(self, instrument: Instrument, start_s: float = 0.0, engine: str = "pybullet") -> None:
        self._instrument, self._start_s, self._steps = instrument, start_s, 0
        self._mechanics = load_mechanics(engine, instrument)
        names, rest = instrument.driven_joints, instrument.rest_positions
        self._joint_names = (*names, *map(key_name, instrument.keyboard.pitches))

        self._queue = SetpointQueue(names, rest, np.full(len(names), np.inf), STEP_S)
        self._fed_until_s = -np.inf
        self._safe_pose: Floats | None = None
        self._governor = Governor(instrument, rest)
        self._bodies = [columns.start for columns in body_columns(instrument)]
        self._idle = np.zeros(len(self._bodies), np.int64)
        self._last_command: Floats
        self._at_rest = False
        self._actuation, self._disabled = True, tuple[str, ...]()
        self._striking = [column for column, name in enumerate(names) if _strikes(name)]
        self._wrists = [column for column, name in enumerate(names) if "_wrist_" in name]
        self._catching_up = False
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
            positions, velocities, _ = self._mechanics.joints()[:, : len(self._instrument.driven_joints)]
            self._governor = Governor(self._instrument, positions, velocities)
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
        return self._mechanics.contacts()

    def joint_sample(self) -> JointSample:
        values = self._mechanics.joints()
        if self._at_rest:
            values[1] = 0.0
        if self._held:
            values[2, list(self._held)] = 0.0
        return JointSample(self.time_s, self._joint_names, values[0], values[1], values[2])

    def close(self) -> None:
        self._mechanics.close()

    def _follow(self, commands: Floats, after_step: Callable[[], None] | None) -> None:
        """Take a step for each row of `commands[position or velocity, row, joint]`."""
        if self._held:
            commands[0][:, list(self._held)] = list(self._held.values())
            commands[1][:, list(self._held)] = 0.0
        idle = self._count_idle(commands)
        if self._at_rest and idle.all() and after_step is None:
            self._steps += len(idle)
            return
        mechanics = self._mechanics
        mechanics.take(commands[0], commands[1], idle)
        pedalling = self._instrument.has_pedal and (idle[:, -1].min() < SETTLING_STEPS or bool(self._held))
        for row, idle_steps in enumerate(idle.min(axis=1).tolist()):
            if self._at_rest and not idle_steps:
                self._at_rest = False
                mechanics.resume()
            if not self._at_rest:
                start_s = self._start_s + self._steps * STEP_S
                mechanics.step(row, start_s, self._events)
                if pedalling:
                    self._sense_pedal(start_s)
                if idle_steps and not idle_steps % SETTLING_STEPS:
                    self._at_rest = bool(np.abs(mechanics.joints()[1]).max() < STILL_SPEED)
            self._steps += 1
            if after_step is not None:
                after_step()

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
        wanted[:, raised] = self._instrument.rest_positions[raised]
        rows = self._governor.govern(wanted)
        if self._catching_up:
            self._catching_up = bool(np.abs(rows[-1] - wanted[-1])[self._wrists].max() > _CAUGHT_UP_M)
        return rows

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
        self._mechanics.set_drives(*np.transpose(drives))
        self._held = {column: float(rest[column]) for column in off}
        """Where a spring or a brake holds each joint that has no power."""
        self._slipping = [column for column in off if column not in self._striking]
        self._last_command = np.full((2, len(names)), np.nan)

    def _slip(self) -> None:
        """A brake holds its joint wherever it has slid to."""
        positions, velocities, _ = self._mechanics.joints().tolist()
        self._held |= {column: positions[column] for column in self._slipping}
        self._slipping = [column for column in self._slipping if abs(velocities[column]) > _STICKING]

    def _sense_pedal(self, step_start_s: float) -> None:
        before, self._pedal_travel = self._pedal_travel, self._mechanics.pedal_rad() / PEDAL_TRAVEL_RAD
        threshold = key_action.PEDAL_UP_TRAVEL if self._pedal_down else key_action.PEDAL_DOWN_TRAVEL
        if (self._pedal_travel >= threshold) != self._pedal_down:
            self._pedal_down = not self._pedal_down
            time_s = step_start_s + STEP_S * key_action.crossing_share(before, self._pedal_travel, threshold)
            self._events.append(MidiEvent(time_s, (CONTROL_CHANGE, SUSTAIN, 127 * self._pedal_down), PEDAL))
