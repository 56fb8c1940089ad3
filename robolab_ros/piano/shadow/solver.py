"""Finds the setpoints that bring a hand nearest to its aims, by Gauss-Newton steps within their limits.

The poses of the next frames are linear in the setpoints u, `q = q₀ + G u`, and the cost is

    Σ w² h(how far a row of the aims is out of bounds) + |S (q − q_relaxed)|² / 2 + |R Δu|² / 2

where h is the pseudo-Huber loss. With one frame and the static G this is inverse kinematics. With several
frames and the hand's dynamics it inverts the actuators too.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from robolab_ros.arrays import Floats
from robolab_ros.piano.shadow.aims import ROWS, Aims, measures
from robolab_ros.piano.shadow.body import ACTUATORS, JOINTS, ShadowHand

# Past this, an error pulls no harder, so a key out of reach does not drag the other fingers off theirs.
_KNEE_M = 0.003
# S for each joint and R for each actuator: the error that is as bad as a radian, or a slide's metre.
_POSTURE = np.array([0.01, 0.03, 0.006, 0.006] + [0.003] * 22)
_CHANGE = np.array([0.003, 0.003] + [0.0007] * 18 + [0.003, 0.01])
_NEAR_M, _NEAR_SHARE = 0.002, 0.3
# Levenberg's damping: turning a joint through the whole trust region is as bad as this error.
_DAMPING_M = 0.001
_SHARES = np.array([1.0, 0.6, 0.3, 0.1, 0.03, 0.0])


class AimSolver:
    def __init__(self, hand: ShadowHand, gain: Floats) -> None:
        """`gain` is G, as `[frame, joint, frame and actuator]`."""
        self._hand, self._gain, self._measures = hand, gain, measures(hand)
        frames = len(gain)
        self._posture = (_POSTURE[:, None] * gain).reshape(frames * JOINTS, -1)
        change = np.kron(np.diff(np.eye(frames), axis=0), np.diag(_CHANGE))
        self._smoothing = change.T @ change
        self._curvature = self._posture.T @ self._posture + self._smoothing
        self._damped = self._curvature + np.diag(np.tile(_CHANGE, frames) ** 2)

    def measure(self, poses: Floats) -> tuple[Floats, Floats]:
        """The rows as `[frame, row]`, and their Jacobians."""
        points_m, jacobians = self._hand.points(poses)
        flat = len(poses), self._measures.shape[1]
        return points_m.reshape(flat) @ self._measures.T, self._measures @ jacobians.reshape(*flat, JOINTS)

    def improve(
        self,
        setpoints: Floats,
        coasted: Floats,
        aims: Aims,
        relaxed: Floats,
        limits: tuple[Floats, Floats],
        trust_rad: float,
    ) -> tuple[Floats, Floats, Floats]:
        """One step from `setpoints`, with `coasted` as q₀. Returns the new ones, their rows, and Jacobians.

        No joint turns by more than `trust_rad`.
        """
        poses = coasted + self._gain @ setpoints.ravel()
        rows_m, jacobians = self.measure(poses)
        low_m, high_m, weight = aims.low_m.ravel(), aims.high_m.ravel(), aims.weight.ravel() ** 2
        u = setpoints.ravel()
        least, most = limits[0].ravel() - u, limits[1].ravel() - u
        pull = self._posture.T @ (_POSTURE * (poses - relaxed)).ravel() + self._smoothing @ u

        error_m = rows_m.ravel() - rows_m.ravel().clip(low_m, high_m)
        # A bound that is nearly reached stiffens the step too, or the step would run straight through it.
        room_m = np.minimum(rows_m.ravel() - low_m, high_m - rows_m.ravel())
        near = np.where(error_m != 0, 1.0, _NEAR_SHARE / (1 + (room_m / _NEAR_M) ** 2))
        stiffness = (weight * near / np.hypot(1.0, error_m / _KNEE_M)).reshape(-1, 1, ROWS)
        weighted = jacobians.swapaxes(1, 2) * stiffness
        flat = self._gain.reshape(-1, len(u))
        gradient = (weighted @ error_m.reshape(-1, ROWS, 1)).ravel() @ flat + pull
        by_pose = weighted @ jacobians + np.diag((_DAMPING_M / trust_rad * self._hand.turns) ** 2)
        hessian = flat.T @ (by_pose @ self._gain).reshape(flat.shape) + self._damped
        step = _bounded_step(hessian, gradient, least, most)
        step *= trust_rad / max(np.abs(self._hand.turns * (self._gain @ step)).max(), trust_rad)

        # The step knows nothing of the bounds that it runs into, so it may have to be shortened.
        tried_m = rows_m.ravel() + _SHARES[:, None] * (jacobians @ (self._gain @ step)[..., None]).ravel()
        cost = _KNEE_M * np.hypot(_KNEE_M, tried_m - tried_m.clip(low_m, high_m)) @ weight
        cost += _SHARES * (pull @ step) + _SHARES**2 * (step @ self._curvature @ step) / 2
        best = cost.argmin()
        step *= _SHARES[best]
        rows_m = tried_m[best].reshape(-1, ROWS)
        return setpoints + step.reshape(-1, ACTUATORS), rows_m, jacobians


def _bounded_step(hessian: Floats, gradient: Floats, least: Floats, most: Floats) -> Floats:
    """Newton's step, solved again with each setpoint that passes a limit held there."""
    held = (least > -1e-9) & (gradient > 0) | (most < 1e-9) & (gradient < 0)
    step = np.zeros(len(gradient))
    for _ in range(3):
        free = (~held).nonzero()[0]
        step[free] = 0.0
        rows = hessian.take(free, axis=0)
        step[free] = dposv(rows.take(free, axis=1).T, -gradient[free] - rows @ step, overwrite_a=True)[1]
        past = (step < least - 1e-9) | (step > most + 1e-9)
        step = step.clip(least, most)
        if not past.any():
            break
        held |= past
    return step
