"""The policy that plays in RoboPianist's environment."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.imports import require


class ShadowPianist:
    """Plays RoboPianist's two Shadow Hands, with no training: `env.step(policy(timestep))`.

    It reads the model and the notes of `env`, never their fingering, and rehearses in a copy of its own. Call
    it once for each step. The first timestep of an episode makes it start again. Raises InputError for
    another task, or for hands with other joints than the default ones.
    """

    def __init__(self, env: Any) -> None:
        require("robopianist", "mujoco", "robopianist")
        from robopianist.suite.tasks.piano_with_shadow_hands import PianoWithShadowHands

        from robolab_ros.piano.shadow.body import JOINTS

        task = getattr(env, "task", None)
        if not isinstance(task, PianoWithShadowHands):
            raise InputError("ShadowPianist needs an environment from robopianist.suite.load")
        joints = [joint.name for joint in task.right_hand.joints]
        if len(joints) != JOINTS or joints[-2:] != ["forearm_tx", "forearm_ty"]:
            raise InputError("ShadowPianist needs the default reduced_action_space and forearm_dofs")
        self._env, self._task = env, task
        self._frames_left = 0

    def __call__(self, timestep: Any) -> Floats:
        """The action for the next step, within `env.action_spec()`."""
        if timestep.first():
            self._start()
        if not self._frames_left:
            raise InputError("no episode is under way: call ShadowPianist with the timestep of env.reset()")
        self._frames_left -= 1
        rehearsal = self._rehearsal
        if isinstance(timestep.observation, Mapping):
            for name, joints in self._observed.items():
                if name in timestep.observation:
                    rehearsal.data.qpos[joints] = timestep.observation[name]
        pedal = self._task._sustains[rehearsal.frame]
        low, high = self._ranges
        shares = np.append((rehearsal.advance()[self._actuators] - low) / (high - low), pedal)
        # By shares of each range, because training code often wraps the environment to rescale its actions.
        spec = self._env.action_spec()
        action = spec.minimum + shares * (spec.maximum - spec.minimum)
        return np.asarray(action.clip(spec.minimum, spec.maximum), dtype=spec.dtype)

    def _start(self) -> None:
        """A reset may move the hands and change the piece, so both are read again."""
        import mujoco

        from robolab_ros.piano.shadow.body import ShadowHand, ShadowKeys
        from robolab_ros.piano.shadow.reach import abilities_of
        from robolab_ros.piano.shadow.rehearsal import Lookahead
        from robolab_ros.piano.shadow.touches import fingering

        task, model = self._task, copy.copy(self._env.physics.model.ptr)
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_SENSOR)
        sides = (task.left_hand, task.right_hand)
        keys, hands = (
            ShadowKeys(model, task.piano),
            [ShadowHand(model, side, task.control_timestep) for side in sides],
        )
        # RoboPianist has no public name for the frames that it scores.
        roll = np.zeros((len(task._notes), task.piano.n_keys), dtype=np.bool_)
        for frame, notes in enumerate(task._notes):
            roll[frame, [note.key for note in notes]] = True
        pressed = fingering(roll, abilities_of(hands[1], keys), task.control_timestep)
        self._rehearsal = Lookahead(model, hands, keys, roll, pressed)
        self._frames_left = len(roll)
        self._observed = {
            f"{side.name}/joints_pos": [model.joint(joint.full_identifier).id for joint in side.joints]
            for side in sides
        }
        self._actuators = np.concatenate([hand.actuators for hand in reversed(hands)])
        self._ranges = model.actuator_ctrlrange[self._actuators].T
