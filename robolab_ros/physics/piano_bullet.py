"""The piano's `Mechanics` in PyBullet. Each hand is one body, whose links do not touch one another."""

import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.models.piano_case import pedal_segment
from robolab_ros.models.urdf import Joint, Link, Robot
from robolab_ros.physics.engine import Engine
from robolab_ros.physics.keys import Keys
from robolab_ros.physics.mechanics import SETTLING_STEPS, STILL_SPEED, TOP_SPEED_SHARE, body_columns
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.physics.servo import Servos

# Each round of the solver is 2% of a step's time. A hand that only travels can do with fewer, as its drives
# take out the error before it matters: at the sounding point, and when it comes to rest.
_SOLVER_ITERATIONS, _TRAVEL_ITERATIONS = 20, 10
_CONTACT_MARGIN_M = 0.002
# Two skins see one step ahead at 1 m/s. Bullet rounds a shape's edges by just this much, so the true
# surface keeps its sharp ones.
_SKIN_M = 0.001
# Bullet puts a body to sleep after 2 s below `STILL_SPEED`, though its drives move it, and it would stay so.
_STEPS_BETWEEN_WAKINGS = 250


class _Body(Servos):
    """A hand or the pedal."""

    def __init__(self, engine: Engine, segments: list[tuple[Joint, Link]], start: dict[str, float]) -> None:
        robot = Robot(
            "driven", (Link("world"), *(link for _, link in segments)), tuple(j for j, _ in segments)
        )
        body, limits = engine.load(engine.skinned(robot)), robot.limits()
        super().__init__(engine, body, {name: limits[name] for name in start}, [*start.values()], STEP_S)
        self.link_names = {(body.id, index): name for name, index in body.links.items()}
        self.asleep = False
        solid = [link.name for link in robot.links if any(part.collides for part in link.parts)]
        engine.set_group(body, solid, group=1 + body.id)
        engine.set_drag(body.id, 0, 0, TOP_SPEED_SHARE * max(limit.velocity for limit in limits.values()))
        engine.allow_sleep(body.id, STILL_SPEED)

    def set_asleep(self, asleep: bool) -> None:
        self.asleep = asleep
        self._engine.set_asleep(self._body, asleep)


class BulletPiano:
    def __init__(self, instrument: Instrument) -> None:
        self._engine = Engine(STEP_S, _SOLVER_ITERATIONS, _CONTACT_MARGIN_M, skin_m=_SKIN_M)
        names, rest = instrument.driven_joints, instrument.rest_positions
        segments = [*(hand.segments() for hand in instrument.hands), [pedal_segment()]]
        self._bodies = [
            (_Body(self._engine, own, dict(zip(names[at], rest[at], strict=True))), at)
            for own, at in zip(segments, body_columns(instrument), strict=False)
        ]
        link_names = {place: name for body, _ in self._bodies for place, name in body.link_names.items()}
        self._keys = Keys(self._engine, instrument.keyboard, link_names)
        self._travelling, self._steps = False, 0
        self._pitches = instrument.keyboard.pitches

    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        for body, at in self._bodies:
            body.efforts, body.gains = efforts[at].tolist(), gains[at].tolist()

    def take(self, positions: Floats, velocities: Floats, idle: Ints) -> None:
        # Bullet takes a step to wake a body, so each is awake a row early, and for whatever follows the last.
        sleepy = np.zeros(idle.shape, bool)
        sleepy[:-1] = idle[1:] > SETTLING_STEPS
        settling = ((idle > 0) & (idle <= SETTLING_STEPS)).any(axis=1) | idle.all(axis=1)
        self._settling: list[bool] = np.asarray(settling).tolist()
        self._commands = [
            (
                body,
                (idle[:, place] == 0).tolist(),
                sleepy[:, place].tolist(),
                positions[:, at],
                velocities[:, at],
            )
            for place, (body, at) in enumerate(self._bodies)
        ]

    def step(self, row: int, start_s: float, events: list[MidiEvent]) -> None:
        self._steps += 1
        for body, new, sleepy, positions, velocities in self._commands:
            if new[row]:
                body.command(positions[row].tolist(), velocities[row].tolist())
            if sleepy[row] != body.asleep:
                body.set_asleep(sleepy[row])
                if body.asleep:
                    self._keys.offer_sleep()
            elif not (body.asleep or self._steps % _STEPS_BETWEEN_WAKINGS):
                body.set_asleep(False)
        if (travelling := not (self._settling[row] or self._keys.striking)) != self._travelling:
            self._travelling = travelling
            self._engine.set_solver(_TRAVEL_ITERATIONS if travelling else _SOLVER_ITERATIONS)
        self._engine.step()
        self._keys.sense(start_s, events)

    def resume(self) -> None:
        for body, _ in self._bodies:
            body.set_asleep(False)
        # With everything at rest, this step moves nothing: it only lets Bullet wake the bodies.
        self._engine.step()

    def joints(self) -> Floats:
        driven = [state for body, _ in self._bodies for state in body.states()]
        values = np.zeros((len(driven) + len(self._pitches), 3))
        values[: len(driven)] = driven
        for pitch, state in self._keys.states().items():
            values[len(driven) + pitch - self._pitches.start, :2] = state
        return values.T

    def contacts(self) -> dict[int, str]:
        return dict(self._keys.touched)

    def pedal_rad(self) -> float:
        return self._bodies[-1][0].states()[0][0]

    def close(self) -> None:
        self._engine.close()
