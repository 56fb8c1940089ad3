"""From one hand to one arm's targets. All of it runs on the frames' own stamps, so a replay does the same.

Motion is relative: when a hand engages, its pose is paired with the gripper's, and from then on the gripper
moves and turns as the hand does. A fist, the clutch or leaving the picture disengages.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import Literal

from robolab_ros.arrays import Floats
from robolab_ros.hands.landmarks import Hand
from robolab_ros.motion.pose import Pose
from robolab_ros.teleop.hand_pose import OPENING, POSITION, TYPICAL_NOISE, is_fist, palm_rotation, read_hand
from robolab_ros.teleop.settings import MOTION_SCALE, MappingSettings
from robolab_ros.teleop.steadying import Steadier

HandState = Literal["absent", "engaging", "engaged", "clutched"]

SILENCE_S = 0.5
"""With no frame at all for this long, a hand is lost."""

_FLICKER_S = 0.11
# No hand is this fast, so such a step is the tracker's mistake. Range, the noisiest, counts for half.
_LEAP_M, _LEAP_M_S, _LEAP_WEIGHTS = 0.04, 2.5, (0.5, 1.0, 1.0)
# Fingers on their way into a fist, or out of the picture, say nothing about the grip that is wanted.
_GRIP_MEMORY_S = 0.25
_GRIP_MATCH = 0.15
# Noise keeps a reading from the very ends of its range.
_END_ZONE = 0.06


@dataclass(frozen=True)
class ArmTarget:
    pose: Pose
    opening: float


@dataclass(frozen=True)
class _Anchor:
    hand_m: Floats
    palm: Floats
    tool: Pose
    opening: float


class HandToArm:
    def __init__(self, settings: MappingSettings, motion_scale: float = MOTION_SCALE) -> None:
        self.state: HandState = "absent"
        self.has_grip = False
        """False from engaging until the pinch has met the gripper's opening, so that nothing is dropped."""
        self._settings, self._motion_scale = settings, motion_scale
        self._filter: Steadier | None = None
        self._anchor: _Anchor | None = None
        self._fist = False
        self._seen_s = self._frame_s = self._since_s = -math.inf
        self._last_m: Floats | None = None
        self._recent: deque[tuple[float, ArmTarget]] = deque()
        self._widest = 0.0

    def update(
        self, stamp_s: float, hand: Hand | None, arm: ArmTarget | None, clutch: bool = False
    ) -> ArmTarget | None:
        """The arm's new target, or None to leave it be. `arm` is its present pose and commanded opening."""
        elapsed_s, broken = stamp_s - self._seen_s, not 0 < stamp_s - self._frame_s <= SILENCE_S
        if stamp_s == self._frame_s:
            return None
        self._frame_s = stamp_s
        if hand is None:
            return self.lose() if broken or elapsed_s > _FLICKER_S else None
        reading = read_hand(hand, self._settings.field_of_view_deg)
        leap_m = 0.0 if self._last_m is None else math.dist(reading[POSITION] * _LEAP_WEIGHTS, self._last_m)
        self._seen_s, self._last_m, self._fist = (
            stamp_s,
            reading[POSITION] * _LEAP_WEIGHTS,
            is_fist(hand, self._fist),
        )
        if self._filter is None or broken or leap_m > _LEAP_M + _LEAP_M_S * elapsed_s:
            parting = self.lose()
            self._filter, self._since_s, self.state = Steadier(reading, TYPICAL_NOISE), stamp_s, "engaging"
            return parting
        self._filter.update(reading, elapsed_s)
        if clutch or (self._fist and self._settings.fist_clutch) or arm is None:
            self._since_s = stamp_s
            return self._disengage("engaging" if arm is None else "clutched")
        if self._anchor is None:
            self.state = "engaging"
            if stamp_s - self._since_s < self._settings.engage_s:
                return None
            self._filter.centre()
            value = self._filter.value
            self._anchor = _Anchor(value[POSITION], palm_rotation(value), arm.pose, arm.opening)
            self.state, self._widest = "engaged", 0.0
        target = ArmTarget(self._pose(self._anchor, self._filter), self._opening(self._anchor, self._filter))
        self._recent.append((stamp_s, target))
        while self._recent[0][0] < stamp_s - _GRIP_MEMORY_S:
            self._recent.popleft()
        return target

    def lose(self) -> ArmTarget | None:
        """The hand is gone. Gives the target to hold, if the hand was engaged."""
        self._filter = None
        return self._disengage("absent")

    def _disengage(self, state: HandState) -> ArmTarget | None:
        recent, self._recent = self._recent, deque()
        self.state, self._anchor, self.has_grip = state, None, False
        if not recent:
            return None
        earlier, last = recent[0][1], recent[-1][1]
        return ArmTarget(
            last.pose, min(earlier.opening, last.opening) if state == "absent" else earlier.opening
        )

    def _pose(self, anchor: _Anchor, steady: Steadier) -> Pose:
        reading = steady.value + self._settings.lead_s * steady.velocity
        shift_m = self._motion_scale * (reading[POSITION] - anchor.hand_m)
        rotation = anchor.tool.rotation
        if self._settings.follow_orientation:
            rotation = palm_rotation(reading) @ anchor.palm.T @ rotation
        return Pose.from_matrix(anchor.tool.position_m + shift_m, rotation)

    def _opening(self, anchor: _Anchor, steady: Steadier) -> float:
        opening = min(max((float(steady.value[OPENING]) - _END_ZONE) / (1 - 2 * _END_ZONE), 0.0), 1.0)
        self._widest = max(self._widest, opening)
        # Either the pinch has come to the gripper's opening, or it is closing on purpose below it.
        closing = opening < anchor.opening and opening < self._widest - _GRIP_MATCH
        self.has_grip = self.has_grip or closing or abs(opening - anchor.opening) < _GRIP_MATCH
        return round(opening, 3) if self.has_grip else anchor.opening
