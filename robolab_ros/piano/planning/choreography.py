"""From a schedule to the joint positions of any stretch of time."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, WRIST_PITCH, WRIST_X, WRIST_Y, WRIST_Z
from robolab_ros.models.instrument import STEP_S
from robolab_ros.models.keyboard import FULL_TRAVEL_RAD, PIVOT_X_M
from robolab_ros.models.piano_case import PEDAL_TRAVEL_RAD
from robolab_ros.piano.planning import glide, glissandi, posture, stroke
from robolab_ros.piano.planning.compiled import call
from robolab_ros.piano.planning.demands import Demands
from robolab_ros.piano.planning.pedalling import pedal_travel
from robolab_ros.piano.planning.reach import PER_HAND, HandReach
from robolab_ros.piano.planning.schedule import Schedule
from robolab_ros.robots.piano_hand.kinematics import THUMB_HEADING_SHARE

_STILL_S = 0.4
_NEVER_S = 1e9
_PAD_Z_M = size.PAD_RADIUS_M - size.PALM_Z_M
_SETBACKS_M = (size.THUMB_SETBACK_M, 0, 0, 0, 0)
# Each row is a `Finger` of native/joints.c, as far as `heading_share`.
_DIMENSIONS = [
    (
        size.FINGERTIP_X_M - size.THUMB_SETBACK_M - size.THUMB_BASE_X_M,
        *(size.THUMB_BASE_ACROSS_M, size.THUMB_BASE_Z_M, size.THUMB_METACARPAL_M, size.THUMB_PROXIMAL_M),
        *(size.THUMB_TIP_FORWARD_M, size.THUMB_TIP_DROP_M, 0.0, THUMB_HEADING_SHARE),
    ),
    *(
        (
            *(size.FINGERTIP_X_M - size.KNUCKLE_X_M, across_m, 0.0, size.PROXIMAL_M, size.MEDIAL_M),
            size.DISTAL_M * math.cos(size.DISTAL_PITCH_RAD),
            *(size.DISTAL_M * math.sin(size.DISTAL_PITCH_RAD), size.DISTAL_PITCH_RAD, 0.0),
        )
        for across_m in size.KNUCKLES_ACROSS_M
    ),
]


class _Lines:
    """A path of straight lines between corners, and level beyond them."""

    def __init__(self, times_s: Floats, values: Floats) -> None:
        self._times_s = np.concatenate([[-_NEVER_S], np.maximum.accumulate(times_s), [_NEVER_S]])
        self._corners = np.column_stack([self._times_s, np.concatenate([values[:1], values, values[-1:]])])

    def corners(self, from_s: float) -> Floats:
        """From the last one before this time."""
        return self._corners[self._times_s.searchsorted(from_s) - 1 :]

    def at(self, first: int, count: int, step_s: float = STEP_S) -> Floats:
        path = np.empty(count)
        call("sample", path, first, count, step_s, self.corners(step_s * (first - 1)))
        return path


class Choreography:
    def __init__(self, demands: Demands, schedule: Schedule, reach: HandReach, pedal_spans_s: Floats) -> None:
        _keep_freed_memory()
        self._reach, self._pedal_spans_s = reach, pedal_spans_s
        arrive_s, clear_s = demands.arrive_s + schedule.shift_s, schedule.clear_s
        played = schedule.digit >= 0
        busy_s = np.concatenate([arrive_s[played], clear_s[played], pedal_spans_s.ravel()])
        first_s, last_s = (busy_s.min(), busy_s.max()) if len(busy_s) else (0.0, 0.0)
        self.start_s = math.floor((first_s - _STILL_S) / posture.GRID_S) * posture.GRID_S
        self.end_s = math.ceil((last_s + _STILL_S) / posture.GRID_S) * posture.GRID_S

        instrument = reach.instrument
        slow_s = np.arange(self.start_s, self.end_s + posture.GRID_S / 2, posture.GRID_S)
        wrists_m, depths = np.empty((len(instrument.hands), len(slow_s))), []
        for place in range(len(instrument.hands)):
            own = np.flatnonzero(schedule.digit // 5 == place)
            when = (slow_s, arrive_s[own], clear_s[own])
            depth_m = posture.depth_m(*when, demands.pitch[own], schedule.digit[own] % 5)
            slid = own[demands.glissando[own] >= 0]
            depths.append(posture.drawn_back(slow_s, depth_m, arrive_s[slid], clear_s[slid]))
            wrists_m[place] = -instrument.rest_positions[instrument.columns(place)][WRIST_Y]
            if len(own):
                wrists_m[place] = posture.wrist_m(*when, reach.wrist_m[schedule.touch[own]])
        self._wrists_m = [_Lines(slow_s, wrist_m) for wrist_m in reach.parted(wrists_m)]
        self._depths_m = [_Lines(*depth) for depth in depths]

        onset_s, lift_s = demands.onset_s + schedule.shift_s, clear_s - stroke.ascent_s(demands.pitch)
        stays, self._heights_m, self._travels = [], [], []
        for digit in range(reach.digits):
            own = np.flatnonzero(schedule.digit == digit)
            pitches, keys_m = demands.pitch[own], reach.touch_m[schedule.touch[own]]
            pace_s = glissandi.pace_s(demands.glissando[own], pitches, onset_s[own])
            stays.append(glissandi.stays(arrive_s[own], onset_s[own], clear_s[own], pitches, keys_m, pace_s))
            corners = np.array([[0.0], [stroke.HOVER_Z_M], [0.0]])
            if len(own):
                corners = stroke.profile(pitches, demands.velocity[own], onset_s[own], lift_s[own], pace_s)
            self._heights_m.append(_Lines(corners[0], corners[1]))
            self._travels.append(_Lines(corners[0], corners[2]))
        self._glide = glide.Glide(reach, stays)
        self._dimensions = [
            np.array([*own, PIVOT_X_M + setback_m, FULL_TRAVEL_RAD, _PAD_Z_M, hand.y_per_across])
            for hand in instrument.hands
            for own, setback_m in zip(_DIMENSIONS, _SETBACKS_M, strict=True)
        ]

    def rows(self, first_step: int, last_step: int) -> Floats:
        """The driven joints at each multiple of `STEP_S` from the first to the last."""
        instrument, count = self._reach.instrument, last_step - first_step + 1
        # One more step at each end is used up by `_softened`.
        steps = (first_step - 1, count + 2)
        along_m, spare = self._along_keyboard(first_step, last_step), np.empty((2, count + 2))
        joints, from_s = np.empty((len(instrument.driven_joints), count)), STEP_S * (first_step - 2)
        for place in range(len(instrument.hands)):
            own, (wrist_m, *tips_m) = joints[instrument.columns(place)], along_m[PER_HAND * place :]
            depth_m = self._depths_m[place].at(*steps)
            own[WRIST_X], own[WRIST_Y] = _softened(depth_m) - size.FINGERTIP_X_M, -wrist_m
            own[WRIST_Z], own[WRIST_PITCH] = size.PALM_Z_M, 0.0
            for finger, angles in enumerate(own[FINGER_COLUMNS].reshape(5, 4, count)):
                digit = 5 * place + finger
                strokes = (self._heights_m[digit].corners(from_s), self._travels[digit].corners(from_s))
                where = (depth_m, wrist_m, tips_m[finger], self._dimensions[digit], int(finger == 0))
                call("move_finger", angles, first_step, count, STEP_S, *strokes, *where, spare)
        if instrument.has_pedal:
            times_s = STEP_S * np.arange(first_step - 1, last_step + 2, dtype=np.float64)
            joints[-1] = PEDAL_TRAVEL_RAD * _softened(pedal_travel(self._pedal_spans_s, times_s))
        return joints.T

    def _along_keyboard(self, first_step: int, last_step: int) -> Floats:
        """Every wrist and fingertip, as `[position, step]`. The glide's grid is two steps wide."""
        first, last = first_step // 2 - 1, last_step // 2 + 2
        grid = (first - glide.MARGIN, last - first + 1 + 2 * glide.MARGIN, glide.GRID_S)
        easy_m = np.repeat([wrist_m.at(*grid) for wrist_m in self._wrists_m], PER_HAND, axis=0)
        easy_m += self._reach.relaxed_m[:, None]
        self._glide.bend(easy_m, grid[0])
        fine_m = np.empty((len(easy_m), 2 * grid[1] - 3))
        call("refine", fine_m, easy_m, *easy_m.shape)
        return fine_m[:, first_step - 1 - 2 * grid[0] : last_step - 2 * grid[0]]


def _keep_freed_memory() -> None:
    """glibc hands each stretch's work arrays back to the system, and faulting them in again takes a quarter
    of the time. Once it has seen a block this large freed, it keeps up to twice as much (mallopt(3))."""
    np.empty(8 * 2**20, dtype=np.uint8)


def _softened(path: Floats) -> Floats:
    """Spreads each change of speed over three steps."""
    return (path[..., :-2] + path[..., 2:]) / 4 + path[..., 1:-1] / 2
