"""From a schedule to the joint positions of any stretch of time."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, WRIST_X, WRIST_Y, WRIST_Z
from robolab_ros.models.instrument import STEP_S
from robolab_ros.models.keyboard import FULL_TRAVEL_RAD, PIVOT_X_M
from robolab_ros.models.piano_case import PEDAL_TRAVEL_RAD
from robolab_ros.motion.hand_kinematics import finger_angles
from robolab_ros.piano._planning import glide, posture, stroke
from robolab_ros.piano._planning.demands import Demands
from robolab_ros.piano._planning.pedalling import pedal_travel
from robolab_ros.piano._planning.reach import PER_HAND, Reach
from robolab_ros.piano._planning.schedule import Schedule

_STILL_S = 0.4
_DISTANT_S = 1000.0
_SETBACKS_M = np.array([size.THUMB_SETBACK_M, 0, 0, 0, 0])[:, None]


class Choreography:
    def __init__(self, demands: Demands, schedule: Schedule, reach: Reach, pedal_spans_s: Floats) -> None:
        _keep_freed_memory()
        self._reach, self._pedal_spans_s = reach, pedal_spans_s
        arrive_s, clear_s = demands.arrive_s + schedule.shift_s, schedule.clear_s
        played = schedule.digit >= 0
        busy_s = np.concatenate([arrive_s[played], clear_s[played], pedal_spans_s.ravel()])
        first_s, last_s = (busy_s.min(), busy_s.max()) if len(busy_s) else (0.0, 0.0)
        self.start_s = math.floor((first_s - _STILL_S) / posture.GRID_S) * posture.GRID_S
        self.end_s = math.ceil((last_s + _STILL_S) / posture.GRID_S) * posture.GRID_S

        onset_s, lift_s = demands.onset_s + schedule.shift_s, clear_s - stroke.ascent_s(demands.pitch)
        before_s, after_s = self.start_s - _DISTANT_S, self.end_s + _DISTANT_S
        self._stays, self._strokes = [], []
        for digit in range(reach.digits):
            own = np.flatnonzero(schedule.digit == digit)
            stays = np.array([arrive_s[own], clear_s[own], reach.touch_m[schedule.touch[own]]])
            self._stays.append(np.column_stack([(before_s, before_s, 0), stays, (after_s, after_s, 0)]))
            strokes = np.array([[before_s], [stroke.HOVER_Z_M], [0.0]])
            if len(own):
                strokes = stroke.profile(demands.pitch[own], demands.velocity[own], onset_s[own], lift_s[own])
            self._strokes.append(strokes)

        self._slow_s = np.arange(self.start_s, self.end_s + posture.GRID_S / 2, posture.GRID_S)
        self._wrists_m, self._depths_m = np.empty((2, len(reach.instrument.hands), len(self._slow_s)))
        for place in range(len(reach.instrument.hands)):
            own = np.flatnonzero(schedule.digit // 5 == place)
            when = (self._slow_s, arrive_s[own], clear_s[own])
            self._depths_m[place] = posture.depth_m(*when, demands.pitch[own], schedule.digit[own] % 5)
            self._wrists_m[place] = -reach.instrument.rest_positions[reach.instrument.columns(place)][WRIST_Y]
            if len(own):
                self._wrists_m[place] = posture.wrist_m(*when, reach.wrist_m[schedule.touch[own]])
        self._wrists_m = reach.parted(self._wrists_m)

    def rows(self, first_step: int, last_step: int) -> Floats:
        """The driven joints at each multiple of `STEP_S` from the first to the last."""
        instrument = self._reach.instrument
        # One more step at each end is used up by `_softened`.
        times_s = STEP_S * np.arange(first_step - 1, last_step + 2, dtype=np.float64)
        along_m = self._along_keyboard(first_step, last_step)
        joints = np.zeros((len(instrument.driven_joints), last_step - first_step + 1))
        for place, hand in enumerate(instrument.hands):
            depth_m = np.interp(times_s, self._slow_s, self._depths_m[place])
            strokes = [_window(s, times_s) for s in self._strokes[5 * place : 5 * place + 5]]
            height_m, travel = (
                np.array([np.interp(times_s, s[0], s[row]) for s in strokes]) for row in (1, 2)
            )
            height_m -= travel * FULL_TRAVEL_RAD * (PIVOT_X_M - depth_m + _SETBACKS_M)
            up_m = _softened(height_m) + (size.PAD_RADIUS_M - size.PALM_Z_M)
            wrist_m, tips_m = (
                along_m[PER_HAND * place],
                along_m[PER_HAND * place + 1 : PER_HAND * (place + 1)],
            )
            across_m = (wrist_m - tips_m) * hand.y_per_across
            angles = finger_angles(size.FINGERTIP_X_M - _SETBACKS_M, across_m, up_m, hand.y_per_across)
            own = joints[instrument.columns(place)]
            own[WRIST_X], own[WRIST_Y] = _softened(depth_m) - size.FINGERTIP_X_M, -wrist_m
            own[WRIST_Z], own[FINGER_COLUMNS] = size.PALM_Z_M, angles.reshape(20, -1)
        if instrument.has_pedal:
            joints[-1] = PEDAL_TRAVEL_RAD * _softened(pedal_travel(self._pedal_spans_s, times_s))
        return joints.T

    def _along_keyboard(self, first_step: int, last_step: int) -> Floats:
        """Every wrist and fingertip, as `[position, step]`. The glide's grid is two steps wide."""
        first, last = first_step // 2 - 1, last_step // 2 + 2
        times_s = glide.GRID_S * np.arange(first - glide.MARGIN, last + glide.MARGIN + 1)
        wrists_m = [np.interp(times_s, self._slow_s, wrist_m) for wrist_m in self._wrists_m]
        easy_m = np.repeat(wrists_m, PER_HAND, axis=0) + self._reach.relaxed_m[:, None]
        coarse_m = glide.glide(self._reach, self._stays, easy_m, times_s)
        fine_m = np.empty((len(coarse_m), 2 * coarse_m.shape[1] - 1))
        fine_m[:, ::2], fine_m[:, 1::2] = coarse_m, (coarse_m[:, :-1] + coarse_m[:, 1:]) / 2
        return _softened(fine_m[:, first_step - 1 - 2 * first : last_step + 2 - 2 * first])


def _keep_freed_memory() -> None:
    """glibc hands each stretch's work arrays back to the system, and faulting them in again takes a quarter
    of the time. Once it has seen a block this large freed, it keeps up to twice as much (mallopt(3))."""
    np.empty(8 * 2**20, dtype=np.uint8)


def _window(corners: Floats, times_s: Floats) -> Floats:
    first, last = np.searchsorted(corners[0], (times_s[0], times_s[-1]))
    return corners[:, max(0, first - 1) : last + 1]


def _softened(path: Floats) -> Floats:
    """Spreads each change of speed over three steps."""
    return (path[..., :-2] + path[..., 2:]) / 4 + path[..., 1:-1] / 2
