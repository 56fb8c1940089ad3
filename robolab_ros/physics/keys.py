"""The sprung keys in PyBullet, and the notes that they sound."""

from collections.abc import Mapping

from robolab_ros.models.instrument import STEP_S
from robolab_ros.models.keyboard import FULL_TRAVEL_RAD, RETURN_TORQUE_NM, Keyboard, key_name
from robolab_ros.models.urdf import Link, Robot
from robolab_ros.physics.engine import Engine
from robolab_ros.physics.key import AT_REST_TRAVEL, Key
from robolab_ros.physics.mechanics import STILL_SPEED, TOUCHING_M
from robolab_ros.physics.midi_event import MidiEvent

# Bullet's cost grows with the square of a body's joints, and by a fixed amount with each body.
_KEYS_PER_BODY = 8
_KEY_GROUP = 0
_RETURN_GAIN = 0.4
_FRICTION = 0.2


class Keys:
    def __init__(self, engine: Engine, keyboard: Keyboard, link_names: Mapping[tuple[int, int], str]) -> None:
        self._engine, self._link_names = engine, link_names
        self._joints: dict[int, tuple[int, int]] = {}
        for first in range(0, len(keyboard.pitches), _KEYS_PER_BODY):
            self._load(engine, keyboard, keyboard.pitches[first : first + _KEYS_PER_BODY])
        self._pitches = {joint: pitch for pitch, joint in self._joints.items()}
        self._moving: dict[int, Key] = {}
        self.touched: dict[int, str] = {}
        """The link on each key that one touched in the last step."""

    def states(self) -> dict[int, tuple[float, float]]:
        """The angle and its rate, by pitch, of every key that is not at rest."""
        moving = self._moving.values()
        return {
            key.pitch: (key.travel * FULL_TRAVEL_RAD, key.travel_per_s * FULL_TRAVEL_RAD) for key in moving
        }

    def sense(self, step_start_s: float, events: list[MidiEvent]) -> None:
        """Read the step just taken, and add to `events` what it sounded or silenced."""
        self.touched = touched = self._touches()
        for pitch, link in touched.items():
            if pitch not in self._moving:
                self._moving[pitch] = Key(pitch)
                self._set_moving(pitch, True)
            self._moving[pitch].touched_by = link
        # Only a touch can move a key from rest, so the others need no reading.
        for pitch, key in list(self._moving.items()):
            key.move(
                self._engine.joint_position(*self._joints[pitch]) / FULL_TRAVEL_RAD, step_start_s, events
            )
            if pitch not in touched and max(abs(key.travel), abs(key.travel_per_s) * STEP_S) < AT_REST_TRAVEL:
                del self._moving[pitch]
                self._set_moving(pitch, False)

    @property
    def striking(self) -> bool:
        """Whether a key is on its way down to sounding, or is pushed against its bed."""
        moving = self._moving.values()
        return any(key.travel >= 1 or (key.pressed_by is None and key.travel_per_s > 0) for key in moving)

    def offer_sleep(self) -> None:
        """Bullet takes the offer for keys that stand still, and only while no moving hand is near them."""
        # A thrown key stands still for an instant too, so only those under a finger are offered it.
        free = {self._joints[pitch][0] for pitch in self._moving if pitch not in self.touched}
        for body in {self._joints[pitch][0] for pitch in self.touched} - free:
            self._engine.set_asleep(body, True)

    def _load(self, engine: Engine, keyboard: Keyboard, pitches: range) -> None:
        links = (Link("world"), *map(keyboard.link, pitches))
        body = engine.load(engine.skinned(Robot("keys", links, tuple(map(keyboard.joint, pitches)))))
        # Neighbouring keys lie within Bullet's margins, so they all go in one group.
        engine.set_group(body, map(key_name, pitches), _KEY_GROUP)
        engine.allow_sleep(body.id, STILL_SPEED)
        for pitch in pitches:
            self._joints[pitch] = body.id, body.joints[key_name(pitch)]
            engine.set_surface(*self._joints[pitch], friction=_FRICTION)
            self._set_moving(pitch, False)

    def _touches(self) -> dict[int, str]:
        touched = {}
        for first, second, distance_m, force_n in self._engine.contacts():
            key, other = (first, second) if first in self._pitches else (second, first)
            pitch = self._pitches.get(key)
            if pitch is not None and (force_n > 0 or (distance_m < TOUCHING_M and pitch not in touched)):
                touched[pitch] = self._link_names[other]
        return touched

    def _set_moving(self, pitch: int, moving: bool) -> None:
        """A drive towards zero that can only ever give its limit acts as a preloaded spring.

        A balanced key that is at rest and untouched stays so without it, and then costs the solver nothing.
        """
        body, joint = self._joints[pitch]
        self._engine.drive(body, [joint], [0.0], [0.0], [RETURN_TORQUE_NM * moving], [_RETURN_GAIN])
        if not moving:
            self._engine.place_joint(body, joint, 0.0)
            self._engine.set_asleep(body, True)
