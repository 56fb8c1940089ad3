"""What the planner knows of RoboPianist's keys and hands, all of it read from the MuJoCo model.

In the world's frame, x runs from the keys' hinges towards the player, y towards the treble, and z up.
"""

import re
from typing import Any

import mujoco
import numpy as np

from robolab_ros.arrays import Bools, Floats, Ints

TIPS, DISTALS, MIDDLES = np.arange(15).reshape(3, 5)
"""The points that stand for a hand, thumb first: each fingertip, and the two joints above it."""
FOREARM, POINTS = 15, 16
JOINTS, ACTUATORS = 26, 22
SLIDE = 0
"""The joint that carries the forearm along the keyboard."""

# A claw, because straight fingers are too long to stay in front of the black keys. In metres and radians.
_RELAXED = {"forearm_ty": 0.008, "WRJ1": 0.3, "THJ5": 0.2, "THJ4": 0.8, "THJ2": 0.2, "THJ1": 0.2, "LFJ5": 0.1}
_RELAXED |= {f"{finger}FJ{n}": rad for finger in "FMRL" for n, rad in ((3, 0.3), (2, 0.7), (1, 0.7))}
_DOWN_WITHIN_RAD = np.radians(0.5)
_DIRECTIONS = np.mgrid[-2:3, -2:3, 0:5].reshape(3, -1)
# `(p @ _CROSS).reshape(3, 3) @ w` is w × p.
_CROSS = np.cross(np.eye(3), np.eye(3)[:, None]).swapaxes(1, 2).reshape(3, 9)


class ShadowKeys:
    """The 88 keys, from the bass."""

    def __init__(self, model: Any, piano: Any) -> None:
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        self.joints = np.array([model.joint(joint.full_identifier).id for joint in piano.joints])
        geoms = model.body_geomadr[model.jnt_bodyid[self.joints]]
        centre_m, half_m = data.geom_xpos[geoms], model.geom_size[geoms]
        self.bodies = model.jnt_bodyid[self.joints]
        self.black = np.array([piano.is_key_black(key) for key in range(len(geoms))])
        self.y_m: Floats = centre_m[:, 1].copy()
        self.front_x_m, _, self.top_z_m = (centre_m + half_m).T
        self.hinge_x_m: Floats = data.xanchor[self.joints, 0]
        self.stop_rad: Floats = model.jnt_range[self.joints, 1]
        self.spring_n_m: Floats = model.jnt_stiffness[self.joints] * (
            self.stop_rad - model.qpos_spring[self.joints]
        )
        """The torque of each key's spring at its stop."""

    def down(self, data: Any) -> Bools:
        down: Bools = data.qpos[self.joints] >= self.stop_rad - _DOWN_WITHIN_RAD
        return down


class ShadowHand:
    """One hand's kinematics, and a linear model of how it follows its actuators.

    Every joint of the scene has one coordinate, so one number indexes a joint, its position and its speed.
    """

    def __init__(self, model: Any, hand: Any, step_s: float) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self.joints = np.sort([model.joint(joint.full_identifier).id for joint in hand.joints])
        self.actuators = np.array([model.actuator(each.full_identifier).id for each in hand.actuators])
        self._sites = np.array([model.site(site.full_identifier).id for site in hand.fingertip_sites])
        distals = model.site_bodyid[self._sites]
        self._bodies = np.array([*distals, *model.body_parentid[distals], model.jnt_bodyid[self.joints[0]]])
        self.turns: Bools = model.jnt_type[self.joints] == mujoco.mjtJoint.mjJNT_HINGE
        self._moved = np.array([self._moves(body) for body in (*distals, *self._bodies)])
        self.outward = 1.0 if hand.hand_side.name == "RIGHT" else -1.0
        """The sign of y from the thumb to the little finger."""

        names = [re.sub(r".*/([lr]h_)?", "", model.joint(joint).name) for joint in self.joints]
        self.relaxed = np.array([_RELAXED.get(name, 0.0) for name in names])
        self.lowest, self.highest = model.actuator_ctrlrange[self.actuators].T
        self._data.qpos[self.joints] = self.relaxed
        mujoco.mj_forward(model, self._data)
        self._tip_hulls_m = np.array([self._hull_m(body) for body in distals])
        self.relaxed_m = self.points(self.relaxed[None])[0][0]
        self.lengths = self._dense_moments()
        """`[actuator, joint]`: what each actuator's setpoint is for. One tendon bends two joints."""
        self.pose_gain: Floats = np.linalg.pinv(self.lengths).astype(float)
        """`[joint, actuator]`: where the joints come to rest."""
        self.stiffness: Floats = model.actuator_gainprm[self.actuators, 0]
        most = np.where(model.actuator_forcelimited, model.actuator_forcerange[:, 1], np.inf)
        self.most_lead: Floats = most[self.actuators] / self.stiffness
        """How far a setpoint can be ahead before the actuator saturates."""
        self.weight: Floats = (self._data.qfrc_gravcomp - self._data.qfrc_bias)[self.joints]
        """Gravity's torque on each joint, unless the environment cancels it."""
        self.step_s, self.ticks = step_s, round(step_s / model.opt.timestep)
        self.state_gain, self.setpoint_gain = self._step_model()

    def state(self, data: Any) -> Floats:
        return np.concatenate([data.qpos[self.joints], data.qvel[self.joints]])

    def touching(self, data: Any, bodies: Ints) -> Bools:
        """For each fingertip, whether it is in contact with one of `bodies`."""
        pairs = self._model.geom_bodyid[data.contact.geom]
        return np.isin(self._bodies[:5], pairs[np.isin(pairs, bodies).any(axis=1)])

    def points(self, poses: Floats) -> tuple[Floats, Floats]:
        """For `[pose, joint]`: positions as `[pose, point, xyz]`, and Jacobians with a last axis of joints.

        A fingertip's height is that of the lowest point of its mesh.
        """
        data, points_m = self._data, np.empty((len(poses), POINTS, 3))
        anchors_m, axes = np.empty((2, len(poses), 1, JOINTS, 3))
        ups = np.empty((5, len(poses), 3))
        for index, pose in enumerate(poses):
            data.qpos[self.joints] = pose
            mujoco.mj_kinematics(self._model, data)
            points_m[index, :5], points_m[index, 5:] = data.site_xpos[self._sites], data.xpos[self._bodies]
            anchors_m[index], axes[index] = data.xanchor[self.joints], data.xaxis[self.joints]
            ups[:, index] = data.xmat[self._bodies[:5], 6:]
        # A joint moves a point p at turn × p + shift.
        turns = axes * self.turns[:, None]
        shifts = axes - turns + np.cross(anchors_m, turns)
        jacobians = (points_m @ _CROSS).reshape(len(poses), -1, 3) @ turns[:, 0].swapaxes(1, 2)
        jacobians = jacobians.reshape(len(poses), POINTS, 3, JOINTS) + shifts.swapaxes(2, 3)
        points_m[:, TIPS, 2] = points_m[:, DISTALS, 2] + (ups @ self._tip_hulls_m).min(axis=2).T
        return points_m, jacobians * self._moved[:, None]

    def _hull_m(self, body: int) -> Floats:
        """`[xyz, vertex]` in a fingertip's frame: the outermost vertex of its mesh in many directions."""
        model, data = self._model, self._data
        geom = model.body_geomadr[body]
        mesh = model.mesh(model.geom_dataid[geom])
        vertices_m = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        world_m = vertices_m @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        own_m = (world_m - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        return np.asarray(own_m[(own_m @ _DIRECTIONS).argmax(axis=0)].T)

    def _moves(self, body: int) -> Any:
        chain = [body]
        while chain[-1]:
            chain.append(self._model.body_parentid[chain[-1]])
        return np.isin(self._model.jnt_bodyid[self.joints], chain)

    def _dense_moments(self) -> Floats:
        data, moments = self._data, np.zeros((self._model.nu, self._model.nv))
        mujoco.mju_sparse2dense(
            moments, data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
        )
        return np.asarray(moments[np.ix_(self.actuators, self.joints)])

    def _step_model(self) -> tuple[Floats, Floats]:
        """A and B of `x' = A x + B u` over a control step, for `x = (q, dq/dt)` and setpoints u.

        They integrate `M d²q/dt² + D dq/dt = Lᵀ K (u − L q)` as MuJoCo does, with M of the relaxed pose.
        So they know that the wrist swings when the forearm starts, and nothing of friction or contact.
        """
        model, tick_s = self._model, self._model.opt.timestep
        mass = np.zeros((JOINTS, model.nv))
        for row, unit in zip(mass, np.eye(model.nv)[self.joints], strict=True):
            mujoco.mj_mulM(model, self._data, row, unit)
        damping, drive = np.diag(model.dof_damping[self.joints]), self.lengths.T * self.stiffness
        forces = np.hstack([-drive @ self.lengths, -damping, drive])
        tick = np.eye(2 * JOINTS + ACTUATORS)
        tick[JOINTS : 2 * JOINTS] += tick_s * np.linalg.solve(mass[:, self.joints] + tick_s * damping, forces)
        tick[:JOINTS] += tick_s * tick[JOINTS : 2 * JOINTS]
        step = np.linalg.matrix_power(tick, self.ticks)[: 2 * JOINTS]
        return step[:, : 2 * JOINTS], step[:, 2 * JOINTS :]
