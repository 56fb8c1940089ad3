"""Model-predictive control of one hand: plan the next few frames, play one, and plan again."""

from typing import Any

import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.piano.shadow.aims import FREE, INNER_RADIUS_M, WALL, X, Y, Z, aims_of
from robolab_ros.piano.shadow.body import JOINTS, SLIDE, TIPS, ShadowHand, ShadowKeys
from robolab_ros.piano.shadow.solver import AimSolver

_HORIZON = 8
"""Frames. In 0.4 s a forearm crosses half the keyboard."""
_ASTRAY_M, _ASTRAY_WEIGHT = 0.004, 0.3
_AS_BAD_AS_A_MISS_M = 0.01
_FIRMER, _STRICTER, _BACK_OFF_M = 1.3, 1.5, 0.003


class PredictiveController:
    """Its plan, `setpoints`, is `[frame ahead, actuator]`, less what it takes to bear the load."""

    def __init__(self, hand: ShadowHand, keys: ShadowKeys, roll: Bools, pressed: Ints) -> None:
        """`roll` is the score as `[frame, key]`, and `pressed` its fingering as `[frame, digit]`."""
        self.hand, self._keys, self._roll = hand, keys, roll
        self._pressed = pressed = np.pad(pressed, ((0, _HORIZON), (0, 0)), constant_values=FREE)
        self._all_aims = aims_of(pressed, keys)
        self._clear_m = self._all_aims.low_m[-1, Z]
        # Between notes the forearm drifts to the next ones, even if they are past the horizon.
        self._all_relaxed = np.tile(hand.relaxed, (len(pressed), 1))
        down = pressed != FREE
        if len(busy := down.any(axis=1).nonzero()[0]):
            slides_m = ((keys.y_m[pressed] - hand.relaxed_m[TIPS, 1]) * down).sum(axis=1)[busy]
            self._all_relaxed[:, SLIDE] = np.interp(range(len(down)), busy, slides_m / down[busy].sum(axis=1))

        powers = np.array([np.linalg.matrix_power(hand.state_gain, n)[:JOINTS] for n in range(_HORIZON + 1)])
        self._coasting = powers[1:]
        lags = np.array([np.eye(_HORIZON, k=-lag) for lag in range(_HORIZON)])
        gain = np.einsum("lts,lja->tjsa", lags, powers[:-1] @ hand.setpoint_gain)
        self._gain = gain.reshape(_HORIZON, JOINTS, -1)
        self._solver = AimSolver(hand, self._gain)
        self._setpoints_per_torque = hand.pose_gain / hand.stiffness
        self._poses = self._all_relaxed[:1]
        self.setpoints = np.tile(hand.lengths @ self._poses[0], (_HORIZON, 1))

    @property
    def edge_m(self) -> Floats:
        """For each frame ahead, how far out the hand's inner side is."""
        edge_m: Floats = (self._rows_m[:, WALL] - INNER_RADIUS_M).min(axis=1)
        return edge_m

    def begin(self, frame: int, data: Any) -> None:
        """Move on to `frame`, from the state in `data`."""
        ahead = slice(frame, frame + _HORIZON)
        self._frame, self._aims, self._relaxed = frame, self._all_aims[ahead], self._all_relaxed[ahead]
        self._state = self.hand.state(data)
        self._coasted = self._coasting @ self._state
        self.setpoints = np.vstack([self.setpoints[1:], self.hand.lengths @ self._poses[-1]])
        self._poses = self._coasted + self._gain @ self.setpoints.ravel()
        rows_m, jacobians = self._solver.measure(np.vstack([self._state[:JOINTS], self._poses]))
        self._rows_m, self._jacobians = rows_m[1:], jacobians[1:]
        self._lift_strays(rows_m[0], data)

    def improve(self, wall_m: Floats, trust_rad: float) -> None:
        """Better the plan, keeping further out than `wall_m`."""
        hand, load = self.hand, self._load()
        self._aims.low_m[:, WALL] = wall_m[:, None] + INNER_RADIUS_M
        lengths = np.vstack([self._state[:JOINTS], self._poses[:-1]]) @ hand.lengths.T
        least = (lengths - hand.most_lead).clip(hand.lowest, hand.highest) + load
        most = (lengths + hand.most_lead).clip(hand.lowest, hand.highest) + load
        self.setpoints, self._rows_m, self._jacobians = self._solver.improve(
            self.setpoints.clip(least, most),
            self._coasted,
            self._aims,
            self._relaxed,
            (least, most),
            trust_rad,
        )
        self._poses = self._coasted + self._gain @ self.setpoints.ravel()

    def action(self) -> Floats:
        action: Floats = (self.setpoints[0] - self._load()[0]).clip(self.hand.lowest, self.hand.highest)
        return action

    def faults(self, data: Any) -> float:
        """How badly a try of the action ended, in missed and wrong keys."""
        error_m = self._error_m(self._solver.measure(data.qpos[None, self.hand.joints])[0][0])
        astray = np.linalg.norm(error_m * self._aims.weight[0]) / _AS_BAD_AS_A_MISS_M
        return float(self._missing(data).sum() + self._fouling(data, self._frame).sum() + astray)

    def learn(self, data: Any) -> None:
        """Expect the next try to differ from the model as this one did, and mend its aims."""
        hand, aims = self.hand, self._aims
        surprise = hand.state(data) - hand.state_gain @ self._state - hand.setpoint_gain @ self.setpoints[0]
        self._coasted = self._coasting @ self._state
        self._coasted += np.vstack([surprise[:JOINTS], self._coasting[:-1] @ surprise])
        fouling = self._fouling(data, self._frame)
        aims.press_n[0, self._missing(data) & ~fouling] *= _FIRMER
        aims.low_m[0, X[fouling & ~self._keys.black[self._pressed[self._frame]]]] += _BACK_OFF_M
        aims.weight[0, X[fouling]] *= _STRICTER
        aims.weight[0, Y[fouling]] *= _STRICTER

    def _missing(self, data: Any) -> Bools:
        missing: Bools = (self._aims.press_n[0] > 0) & ~self._keys.down(data)[self._pressed[self._frame]]
        return missing

    def _fouling(self, data: Any, frame: int) -> Bools:
        """The fingertips that touch a key which is down and should be up."""
        wrong = self._keys.down(data) & ~self._roll[frame]
        return self.hand.touching(data, self._keys.bodies[wrong]) if wrong.any() else np.zeros(5, np.bool_)

    def _error_m(self, rows_m: Floats) -> Floats:
        return np.asarray(rows_m - rows_m.clip(self._aims.low_m[0], self._aims.high_m[0]))

    def _lift_strays(self, rows_m: Floats, data: Any) -> None:
        """Friction holds a fingertip that came down in the wrong place, so it lifts for a frame."""
        aims, error_m = self._aims, self._error_m(rows_m)
        last, key, following = self._pressed[[self._frame - 1, self._frame, self._frame + 1]]
        astray = (np.hypot(error_m[X], error_m[Y]) > _ASTRAY_M) & (rows_m[Z] < self._clear_m)
        fouling = self._fouling(data, self._frame - 1) & (key == following)
        stuck = (key == last) & (key != FREE) & (astray & self._missing(data) | fouling)
        # Beside a black key, it would wedge itself there if it made for its place before it was up.
        wedged = stuck & self._keys.black[key] & (rows_m[Z] < aims.low_m[0, Z] - _ASTRAY_M)
        for rows in (X[wedged], Y[wedged]):
            aims.low_m[0, rows] = aims.high_m[0, rows] = rows_m[rows] + _BACK_OFF_M * np.sign(error_m[rows])
        aims.low_m[0, Z[stuck]], aims.high_m[0, Z[stuck]] = self._clear_m[stuck], np.inf
        aims.weight[0, X[stuck]] = aims.weight[0, Y[stuck]] = _ASTRAY_WEIGHT
        aims.press_n[0, stuck] = 0.0

    def _load(self) -> Floats:
        """The setpoints that would do to the hand what the keys and its own weight do."""
        torques = np.einsum("td,tdj->tj", self._aims.press_n, self._jacobians[:, Z]) + self.hand.weight
        load: Floats = torques @ self._setpoints_per_torque
        return load
