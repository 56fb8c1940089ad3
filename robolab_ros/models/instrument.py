"""A keyboard with the hands, and perhaps the pedal, that play it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.models.hand import JOINTS_PER_HAND, PianoHand
from robolab_ros.models.keyboard import Keyboard
from robolab_ros.models.piano_case import PEDAL, case_parts, grand_parts, pedal_segment, rail_parts
from robolab_ros.models.piano_materials import LACQUER, WALNUT
from robolab_ros.models.urdf import Link, Robot

KEY_COUNTS = (25, 88)
STEP_S = 0.002
"""The period of the piano's setpoints and of its physics."""

# The wrist raised and tilted back, over curved fingers; a test holds it clear of the keys.
_REST_WRIST_X_M, _REST_WRIST_Z_M, _REST_WRIST_PITCH_RAD = -0.13, 0.098, -0.08
_REST_THUMB_RAD = (-0.13, -1.05, 1.40, -0.50)
_REST_FINGER_RAD = (0.0, -0.30, 1.65, 0.05)
_REST_SPACING_M = 0.33
_RAIL_END_M = 0.06


@dataclass(frozen=True)
class Instrument:
    keyboard: Keyboard
    hands: tuple[PianoHand, ...]
    """From the bass to the treble, which is their order on the rail."""
    has_pedal: bool

    @property
    def keys(self) -> int:
        return len(self.keyboard.pitches)

    @property
    def lowest_pitch(self) -> int:
        return self.keyboard.lowest_pitch

    @property
    def highest_pitch(self) -> int:
        return self.keyboard.highest_pitch

    @cached_property
    def driven_joints(self) -> tuple[str, ...]:
        """Each hand's joints in turn, then the pedal."""
        names = tuple(name for hand in self.hands for name in hand.joint_names)
        return (*names, PEDAL) if self.has_pedal else names

    @property
    def rest_positions(self) -> Floats:
        """Where the driven joints start."""
        positions = np.zeros(len(self.driven_joints))
        for place in range(len(self.hands)):
            y_m = ((len(self.hands) - 1) / 2 - place) * _REST_SPACING_M
            wrist = (_REST_WRIST_X_M, y_m, _REST_WRIST_Z_M, _REST_WRIST_PITCH_RAD)
            positions[self.columns(place)] = (*wrist, *_REST_THUMB_RAD, *_REST_FINGER_RAD * 4)
        return positions

    @staticmethod
    def columns(place: int) -> slice:
        """Where the joints of `hands[place]` stand among `driven_joints`."""
        return slice(place * JOINTS_PER_HAND, (place + 1) * JOINTS_PER_HAND)

    @cached_property
    def robot(self) -> Robot:
        keyboard = self.keyboard
        rail_m = 2 * (max(abs(y_m) for hand in self.hands for y_m in hand.travel_y_m) + _RAIL_END_M)
        fixed = (*case_parts(keyboard.width_m, LACQUER if self.has_pedal else WALNUT), *rail_parts(rail_m))
        segments = [segment for hand in self.hands for segment in hand.segments()]
        if self.has_pedal:
            fixed += grand_parts(keyboard.width_m, rail_m)
            segments.append(pedal_segment())
        segments += [(keyboard.joint(pitch), keyboard.link(pitch)) for pitch in keyboard.pitches]
        links = (Link("world", fixed), *(link for _, link in segments))
        return Robot(f"piano_{self.keys}", links, tuple(joint for joint, _ in segments))


@cache
def instrument(keys: int) -> Instrument:
    """One hand at 25 keys, or two hands and a pedal at 88."""
    if keys == 25:
        return Instrument(Keyboard(60, 84), (PianoHand("right", (-0.30, 0.30)),), has_pedal=False)
    if keys == 88:
        hands = (PianoHand("left", (-0.58, 0.80)), PianoHand("right", (-0.80, 0.58)))
        return Instrument(Keyboard(21, 108), hands, has_pedal=True)
    raise InputError(f"there is no piano of {keys} keys; the sizes are {' and '.join(map(str, KEY_COUNTS))}")
