"""Tries each action in a copy of the simulation, and corrects it, before it is played."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.piano.shadow.body import ShadowHand, ShadowKeys
from robolab_ros.piano.shadow.control import PredictiveController

_TRUST_RAD = (0.3, 0.15)
"""For each Gauss-Newton step that comes before the first try."""
_TRIES, _RETRY_TRUST_RAD = 6, 0.2
_GOOD_ENOUGH = 0.5
"""In missed keys."""


@dataclass(frozen=True)
class _Try:
    faults: float
    qpos: Floats
    qvel: Floats
    ctrl: Floats
    plans: list[Floats]


class Lookahead:
    """Keeps one step ahead of the environment. `data` holds the state that the last action should lead to."""

    def __init__(
        self, model: Any, hands: list[ShadowHand], keys: ShadowKeys, roll: Bools, pressed: Ints
    ) -> None:
        """`roll` is the score as `[frame, key]`, and `pressed` its fingering as `[frame, digit]`."""
        self.data, self.frame = mujoco.MjData(model), 0
        self._model, self._ticks = model, hands[0].ticks
        self._controllers = [
            PredictiveController(hand, keys, roll, own)
            for hand, own in zip(hands, np.hsplit(pressed, 2), strict=True)
        ]

    def advance(self) -> Floats:
        """The setpoints of all the actuators for the next frame."""
        data, controllers = self.data, self._controllers
        for controller in controllers:
            controller.begin(self.frame, data)
        for trust_rad in _TRUST_RAD:
            for controller in controllers:
                self._improve(controller, trust_rad)

        qpos, qvel, tries = data.qpos.copy(), data.qvel.copy(), []
        while True:
            data.qpos, data.qvel = qpos, qvel
            for controller in controllers:
                data.ctrl[controller.hand.actuators] = controller.action()
            mujoco.mj_step(self._model, data, self._ticks)
            faults = [controller.faults(data) for controller in controllers]
            plans = [controller.setpoints for controller in controllers]
            tries.append(_Try(sum(faults), data.qpos.copy(), data.qvel.copy(), data.ctrl.copy(), plans))
            if max(faults) <= _GOOD_ENOUGH or len(tries) == _TRIES:
                break
            for controller, fault in zip(controllers, faults, strict=True):
                if fault > _GOOD_ENOUGH:
                    controller.learn(data)
                    self._improve(controller, _RETRY_TRUST_RAD)

        best = min(tries, key=lambda each: each.faults)
        data.qpos, data.qvel = best.qpos, best.qvel
        for controller, plan in zip(controllers, best.plans, strict=True):
            controller.setpoints = plan
        self.frame += 1
        return best.ctrl

    def _improve(self, controller: PredictiveController, trust_rad: float) -> None:
        """A hand may go as far as the other's plan leaves room for. Where they overlap, each gives half."""
        left, right = self._controllers
        other_m = -(right if controller is left else left).edge_m
        controller.improve(np.minimum(other_m, (controller.edge_m + other_m) / 2), trust_rad)
