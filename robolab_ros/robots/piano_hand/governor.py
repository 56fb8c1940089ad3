"""Holds the piano's hands within their limits, whatever they are asked to do."""

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.hand import FINGER_COLUMNS, JOINTS_PER_HAND, SLIDES, WRIST_Z
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.robots.piano_hand.kinematics import fingertips

# Setpoints stay this far inside the limits, which leaves room for the drives' own error.
_SPEED_SHARE = 0.94
_WRIST_SPEED_M_S = 0.96 * size.MAX_WRIST_SPEED_M_S
_WRIST_ACCELERATION_M_S2 = 0.9 * size.MAX_WRIST_ACCELERATION_M_S2
_SPAN_M = size.MAX_SPAN_M - 0.0005
# A wrist that has fallen behind, or nears the end of a slide, plans on this much braking.
_BRAKING_M_S2 = 0.5 * _WRIST_ACCELERATION_M_S2
# Reversing a hinge at full speed in one step would take more torque than its drive has.
_HINGE_ACCELERATION_RAD_S2 = 6000.0
_ROUNDING = 1 + 1e-6
_OUTER_FINGERS = np.arange(JOINTS_PER_HAND)[FINGER_COLUMNS].reshape(5, 4)[[0, 4]]

LIFTED_Z_M = 0.098
"""With the wrist this high, a finger in its pressing posture is above the black keys."""


def spans_m(instrument: Instrument, rows: Floats) -> Floats:
    """From thumb pad to little-finger pad, as `[hand, row]`."""
    starts = JOINTS_PER_HAND * np.arange(len(instrument.hands))
    angles = rows.T[_OUTER_FINGERS[..., None] + starts].reshape(2, 4, -1)
    angles[1, 0] *= np.repeat([hand.y_per_across for hand in instrument.hands], len(rows))
    # These two fingers mostly stand still, and then one row serves for those that follow.
    new = np.ones(angles.shape[2], bool)
    new[1:] = (angles[..., 1:] != angles[..., :-1]).any(axis=(0, 1))
    tips = fingertips(angles[..., new], 1.0)
    spans: Floats = np.linalg.norm(tips[:, 0] - tips[:, 1], axis=0)[np.cumsum(new) - 1]
    return spans.reshape(-1, len(rows))


class Governor:
    """Passes setpoints that keep the limits unchanged, and chases the others as fast as is allowed."""

    def __init__(self, instrument: Instrument, positions: Floats, velocities: Floats | None = None) -> None:
        self._instrument = instrument
        limits = [instrument.robot.limits()[name] for name in instrument.driven_joints]
        self._lower = np.array([limit.lower for limit in limits])
        self._upper = np.array([limit.upper for limit in limits])
        self._top_speed = _SPEED_SHARE * np.array([limit.velocity for limit in limits])
        columns = np.arange(len(limits))
        self._hands = np.array([columns[instrument.columns(place)] for place in range(len(instrument.hands))])
        self._slides = self._hands[:, SLIDES]
        self._fingers = self._hands[:, FINGER_COLUMNS].reshape(-1, 4)
        self._top_speed[self._slides] = np.inf
        self.positions: Floats = positions.copy()
        self._velocities = np.zeros(len(limits)) if velocities is None else velocities.copy()
        self._wanted = positions.copy()

    def govern(self, wanted: Floats) -> Floats:
        """The setpoints of the next steps, given one wanted row for each."""
        wanted = np.clip(wanted, self._lower, self._upper)
        if not self._velocities.any() and (wanted == self.positions).all():
            self._wanted = self.positions
            return wanted
        rows, done = wanted.copy(), 0
        while done < len(rows):
            kept, velocities = self._kept(wanted[done:])
            if good := int(np.argmin(np.append(kept, False))):
                done += good
                self.positions, self._velocities = wanted[done - 1], velocities[good - 1]
                self._wanted = self.positions
            caught_up = False
            while done < len(rows) and not caught_up:
                rows[done] = self._chase(wanted[done])
                caught_up = bool(np.abs(rows[done] - wanted[done]).max() < 1e-9)
                done += 1
        return rows

    def safe_pose(self, after: Floats | None = None) -> Floats:
        """Where the hands come to rest if they brake and lift off the keys, with the pedal up.

        They do so now, or `after` the rows given, which have not been governed yet.
        """
        before = (self.positions - self._velocities * STEP_S, self.positions)
        previous, last = np.vstack(before if after is None else (*before, after))[-2:]
        pose: Floats = last.copy()
        velocities = _shortened((last - previous)[self._slides] / STEP_S, _WRIST_SPEED_M_S)
        pose[self._slides] += velocities * _norm(velocities) / (2 * _BRAKING_M_S2)
        heights = self._hands[:, WRIST_Z]
        pose[heights] = np.maximum(last[heights], LIFTED_Z_M)
        pose[self._hands.size :] = 0.0
        return pose

    def _kept(self, rows: Floats) -> tuple[Bools, Floats]:
        velocities = np.diff(rows, axis=0, prepend=self.positions[None]) / STEP_S
        accelerations = np.diff(velocities, axis=0, prepend=self._velocities[None]) / STEP_S
        kept = (np.abs(velocities) <= self._top_speed * _ROUNDING).all(axis=1)
        kept &= (np.abs(accelerations) <= _HINGE_ACCELERATION_RAD_S2 * _ROUNDING).all(axis=1)
        wrists = velocities[:, self._slides]
        within = _norm(wrists) <= _WRIST_SPEED_M_S * _ROUNDING
        within &= _norm(accelerations[:, self._slides]) <= _WRIST_ACCELERATION_M_S2 * _ROUNDING
        starts_m = rows[:, self._slides] - wrists * STEP_S
        within = within & (np.abs(self._stoppable(starts_m, wrists) - wrists) < 1e-6)
        kept &= within.all(axis=(1, 2)) & (spans_m(self._instrument, rows) <= _SPAN_M).all(axis=0)
        return kept, velocities

    def _stoppable(self, positions_m: Floats, velocities: Floats) -> Floats:
        """The velocities, cut to those from which each slide can stop before its end."""
        room_m = (positions_m - self._lower[self._slides], self._upper[self._slides] - positions_m)
        down, up = (_closing_speed(np.maximum(room, 0.0), _BRAKING_M_S2) for room in room_m)
        return np.clip(velocities, -down, up)

    def _chase(self, wanted: Floats) -> Floats:
        error, wanted_velocities = self._wanted - self.positions, (wanted - self._wanted) / STEP_S
        # A jump in the setpoints is no speed to keep up with.
        jumped = np.abs(wanted_velocities) > 2 * self._top_speed
        jumped[self._slides] = _norm(wanted_velocities[self._slides]) > 2 * _WRIST_SPEED_M_S
        error = np.where(jumped, wanted - self.positions, error)
        wanted_velocities[jumped] = 0.0

        closing = np.sign(error) * _closing_speed(np.abs(error), _HINGE_ACCELERATION_RAD_S2 / 2)
        aim = wanted_velocities + closing
        # A finger's joints slow down together, so that its tip lags along its path and does not leave it.
        haste = np.maximum(np.abs(aim) / self._top_speed, 1.0)
        haste[self._fingers] = haste[self._fingers].max(axis=1, keepdims=True)
        change = aim / haste - self._velocities
        most = _HINGE_ACCELERATION_RAD_S2 * STEP_S
        velocities = self._velocities + np.clip(change, -most, most)
        velocities[self._slides] = self._chase_wrists(error[self._slides], wanted_velocities[self._slides])

        ahead = self.positions + velocities * STEP_S
        now_m, ahead_m = spans_m(self._instrument, np.array([self.positions, ahead])).T
        velocities[self._hands[ahead_m > np.maximum(now_m, _SPAN_M), FINGER_COLUMNS]] = 0.0
        reached: Floats = self.positions + velocities * STEP_S
        self.positions, self._velocities, self._wanted = reached, velocities, wanted
        return reached

    def _chase_wrists(self, error_m: Floats, wanted_velocities: Floats) -> Floats:
        closing = _shortened(error_m / STEP_S, _closing_speed(_norm(error_m), _BRAKING_M_S2))
        aim = _shortened(wanted_velocities + closing, _WRIST_SPEED_M_S)
        now: Floats = self._velocities[self._slides]
        positions_m, most = self.positions[self._slides], _WRIST_ACCELERATION_M_S2 * STEP_S
        # Braking for the end of a slide has first call on the acceleration.
        braking = _shortened(self._stoppable(positions_m, now) - now, most)
        aim = self._stoppable(positions_m, aim)
        braked: Floats = now + braking
        return braked + _shortened(aim - braked, np.maximum(most - _norm(braking), 0.0))


def _norm(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors**2).sum(axis=-1, keepdims=True))
    return lengths


def _shortened(vectors: Floats, longest: Floats | float) -> Floats:
    return vectors * np.minimum(1.0, longest / np.maximum(_norm(vectors), 1e-12))


def _closing_speed(distance: Floats, braking: float) -> Floats:
    """The fastest approach that can still stop within `distance`, braking from the next step on."""
    lost = braking * STEP_S / 2
    speed: Floats = np.minimum(distance / STEP_S, np.sqrt(2 * braking * distance + lost**2) - lost)
    return np.where(distance < braking * STEP_S**2, distance / STEP_S, speed)
