"""From a schedule to the joint positions of any stretch of time."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.compiled import compiled
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, WRIST_PITCH, WRIST_X, WRIST_Y, WRIST_Z
from robolab_ros.models.instrument import STEP_S
from robolab_ros.models.keyboard import FULL_TRAVEL_RAD, PIVOT_X_M
from robolab_ros.models.piano_case import PEDAL_TRAVEL_RAD
from robolab_ros.piano.planning import glide, glissandi, posture, stroke
from robolab_ros.piano.planning.demands import Demands
from robolab_ros.piano.planning.pedalling import pedal_travel
from robolab_ros.piano.planning.reach import PER_HAND, HandReach
from robolab_ros.piano.planning.schedule import Schedule
from robolab_ros.robots.piano_hand.kinematics import solve_finger

_STILL_S = 0.4
_NEVER_S = 1e9
_PAD_Z_M = size.PAD_RADIUS_M - size.PALM_Z_M
_STILL_M = 1e-13


class _Lines:
    """Paths of straight lines between corners, and level beyond them. They share the corners' times."""

    def __init__(self, times_s: Floats, *values: Floats) -> None:
        self._times_s = np.concatenate([[-_NEVER_S], np.maximum.accumulate(times_s), [_NEVER_S]])
        self._values = np.array([np.concatenate([path[:1], path, path[-1:]]) for path in values])

    def at(self, times_s: Floats) -> Floats:
        """As `[path, instant]`."""
        return _sampled(self._times_s, self._values, self._times_s.searchsorted(times_s[0]), times_s)


@compiled
def _sampled(corners_s: Floats, values: Floats, corner: int, times_s: Floats) -> Floats:
    """`np.interp` at rising times, which begin just before this corner. It is four times as fast."""
    paths, first = np.empty((len(values), len(times_s))), 0
    while first < len(times_s):
        last, from_s, to_s = first, corners_s[corner - 1], corners_s[corner]
        while last < len(times_s) and times_s[last] <= to_s:
            last += 1
        for row in range(len(values)):
            start, path, during_s = values[row, corner - 1], paths[row, first:last], times_s[first:last]
            slope = (values[row, corner] - start) / (to_s - from_s)
            for i in range(len(path)):
                path[i] = start + slope * (during_s[i] - from_s)
        first, corner = last, corner + 1
    return paths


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
        stays, self._strokes = [], []
        for digit in range(reach.digits):
            own = np.flatnonzero(schedule.digit == digit)
            pitches, keys_m = demands.pitch[own], reach.touch_m[schedule.touch[own]]
            pace_s = glissandi.pace_s(demands.glissando[own], pitches, onset_s[own])
            stays.append(glissandi.stays(arrive_s[own], onset_s[own], clear_s[own], pitches, keys_m, pace_s))
            corners = np.array([[0.0], [stroke.HOVER_Z_M], [0.0]])
            if len(own):
                corners = stroke.profile(pitches, demands.velocity[own], onset_s[own], lift_s[own], pace_s)
            self._strokes.append(_Lines(*corners))
        self._glide = glide.Glide(reach, stays)

    def rows(self, first_step: int, last_step: int) -> Floats:
        """The driven joints at each multiple of `STEP_S` from the first to the last."""
        instrument, along_m = self._reach.instrument, self._along_keyboard(first_step, last_step)
        # One more step at each end is used up by `_softened`.
        times_s = STEP_S * np.arange(first_step - 1, last_step + 2, dtype=np.float64)
        joints = np.empty((len(instrument.driven_joints), last_step - first_step + 1))
        for place, hand in enumerate(instrument.hands):
            own, (wrist_m, *tips_m) = joints[instrument.columns(place)], along_m[PER_HAND * place :]
            depth_m = self._depths_m[place].at(times_s)[0]
            own[WRIST_X], own[WRIST_Y] = _softened(depth_m) - size.FINGERTIP_X_M, -wrist_m
            own[WRIST_Z], own[WRIST_PITCH] = size.PALM_Z_M, 0.0
            for finger, angles in enumerate(own[FINGER_COLUMNS].reshape(5, 4, -1)):
                height_m, travel = self._strokes[5 * place + finger].at(times_s)
                across_m = (wrist_m - tips_m[finger]) * hand.y_per_across
                _move_finger(finger, height_m, travel, depth_m, across_m, hand.y_per_across, angles)
        if instrument.has_pedal:
            joints[-1] = PEDAL_TRAVEL_RAD * _softened(pedal_travel(self._pedal_spans_s, times_s))
        return joints.T

    def _along_keyboard(self, first_step: int, last_step: int) -> Floats:
        """Every wrist and fingertip, as `[position, step]`. The glide's grid is two steps wide."""
        first, last = first_step // 2 - 1, last_step // 2 + 2
        times_s = glide.GRID_S * np.arange(first - glide.MARGIN, last + glide.MARGIN + 1, dtype=np.float64)
        easy_m = np.repeat([wrist_m.at(times_s)[0] for wrist_m in self._wrists_m], PER_HAND, axis=0)
        easy_m += self._reach.relaxed_m[:, None]
        fine_m = _refined(self._glide.bend(easy_m, times_s))
        return fine_m[:, first_step - 1 - 2 * first : last_step - 2 * first]


@compiled
def _move_finger(
    finger: int,
    height_m: Floats,
    travel: Floats,
    depth_m: Floats,
    across_m: Floats,
    y_per_across: float,
    angles: Floats,
) -> None:
    """Fills `angles` from a stroke and a sideways path, which are used up."""
    setback_m = size.THUMB_SETBACK_M if finger == 0 else 0.0
    for i in range(len(height_m)):
        # A key is a lever: the further in it is pressed, the less far it sinks.
        height_m[i] += _PAD_Z_M - travel[i] * FULL_TRAVEL_RAD * (PIVOT_X_M + setback_m - depth_m[i])
    up_m = _softened(height_m)
    # For most of the time a finger is still in its hand. It then keeps its angles exactly, at no cost.
    pose_at, poses = np.empty(len(up_m), dtype=np.uint32), 0
    last_across_m = last_up_m = np.inf
    for i in range(len(up_m)):
        if abs(across_m[i] - last_across_m) + abs(up_m[i] - last_up_m) > _STILL_M:
            across_m[poses], up_m[poses] = last_across_m, last_up_m = across_m[i], up_m[i]
            poses += 1
        pose_at[i] = poses - 1
    forward_m, solved = np.full(poses, size.FINGERTIP_X_M - setback_m), np.empty((4, poses))
    solve_finger(finger, forward_m, across_m[:poses], up_m[:poses], y_per_across, solved)
    for joint in range(4):
        for i, pose in enumerate(pose_at):
            angles[joint, i] = solved[joint, pose]


@compiled
def _refined(coarse_m: Floats) -> Floats:
    """Each row as straight lines at half its spacing, `_softened`."""
    fine_m = np.empty((len(coarse_m), 2 * coarse_m.shape[1] - 3))
    for row, path_m in enumerate(coarse_m):
        for i in range(len(path_m) - 1):
            fine_m[row, 2 * i] = (path_m[i] + path_m[i + 1]) / 2
        for i in range(len(path_m) - 2):
            fine_m[row, 2 * i + 1] = (path_m[i] + path_m[i + 2]) / 8 + 0.75 * path_m[i + 1]
    return fine_m


def _keep_freed_memory() -> None:
    """glibc hands each stretch's work arrays back to the system, and faulting them in again takes a quarter
    of the time. Once it has seen a block this large freed, it keeps up to twice as much (mallopt(3))."""
    np.empty(8 * 2**20, dtype=np.uint8)


@compiled
def _softened(path: Floats) -> Floats:
    """Spreads each change of speed over three steps."""
    softer = np.empty(len(path) - 2)
    for i in range(len(softer)):
        softer[i] = (path[i] + path[i + 2]) / 4 + path[i + 1] / 2
    return softer
