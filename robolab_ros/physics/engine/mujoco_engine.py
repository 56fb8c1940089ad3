"""The `Engine` in MuJoCo."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import mujoco
import numpy as np

from robolab_ros.arrays import Floats, Ints, Vector3
from robolab_ros.models.scene import Quaternion
from robolab_ros.physics.engine.mujoco_model import MujocoModel, wxyz
from robolab_ros.physics.engine.mujoco_step import DRIVE, follow, locate, take_steps, views
from robolab_ros.physics.engine.protocol import SETTLING_STEPS, TOUCHING_M, Motor

_UNPICKLED = ("nl", "ntree_awake", "nbody_awake", "nparent_awake", "nv_awake")
# A finger gains no more than this share of its lunge in a step. A light one that loses its contact for a step
# would otherwise strike deep, and bounce.
_LUNGE_SHARE = 1 / 8
_TO_XYZW = [0, 1, 2, 4, 5, 6, 3, 7, 8, 9, 10, 11, 12]


class _Compiled:
    """A model with its data, and where each thing stands in their arrays."""

    def __init__(
        self,
        model: Any,
        drives: Sequence[Mapping[str, Motor]],
        sprung: Sequence[str],
        passive: Mapping[str, float],
    ) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        # Measuring is done on a copy, so it cannot change the future, and so that nothing there is asleep.
        self.probe_model = copy.copy(model)
        self.probe_model.opt.enableflags = self.probe_model.opt.disableflags = 0
        self.probe = mujoco.MjData(self.probe_model)
        self.is_probed = False
        self.probe_addresses = self.probe_model._address, self.data._address, self.probe._address
        # MuJoCo makes a new array object each time that one is asked for.
        self.qpos, self.qvel, self.sensed = self.data.qpos, self.data.qvel, self.probe.sensordata
        joints = [model.joint(name) for robot in drives for name in robot]
        self.dofs = np.array([joint.dofadr[0] for joint in joints], int)
        self.places = np.array([joint.qposadr[0] for joint in joints], int)
        self.drives = np.zeros(model.nv, DRIVE)
        for column, drive in enumerate(drive for robot in drives for drive in robot.values()):
            most_gained = _LUNGE_SHARE * drive.lunge_speed or np.inf
            row = column, self.places[column], drive.gain, drive.top_speed, most_gained, drive.effort, 0.0
            self.drives[self.dofs[column]] = row
        # The step takes all dry friction for a drive. With a top speed of 0, that is dry friction again.
        passive_dofs = [model.joint(name).dofadr[0] for name in passive]
        self.drives["effort"][passive_dofs] = list(passive.values())
        self.applied: Floats = self.drives["applied"]
        self.structs = *views(model, self.data), self.drives
        self.roots = [[model.joint(name).dofadr[0] for name in robot] for robot in drives]
        self.kept_awake = [False] * len(drives)
        self.springs = {int(model.joint(name).dofadr[0]): name for name in sprung}
        self.names = [model.geom(geom).name.rpartition("/")[0] for geom in range(model.ngeom)]
        self.frame_columns = np.arange(model.nsensordata).reshape(-1, 13).take(_TO_XYZW, axis=1)
        free_dofs = model.jnt_dofadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
        self.loose_trees = np.unique(model.dof_treeid[[*free_dofs, *passive_dofs]])
        self.resting: dict[tuple[str, str], bool] | None = None

    def moved(self, stirred: bool = True) -> None:
        """`stirred` says that what sleeps may have changed."""
        self.is_probed = False
        if stirred:
            self.resting = None


class MujocoEngine(MujocoModel):
    """The model is compiled when it is first moved or measured, and nothing can be added after that."""

    hull_skin_m: ClassVar[float] = 0.0

    @cached_property
    def _world(self) -> _Compiled:
        world = _Compiled(self._compile(), self._drives, self._sprung, self._passive)
        for name, position in self._start.items():
            world.data.joint(name).qpos = position
        return world

    def close(self) -> None:
        """Nothing outlives this object."""

    # Moving it

    def follow(self, setpoints: Floats, limits: Floats) -> None:
        world = self._world
        if not all(world.kept_awake):
            self._keep_awake([True] * len(world.roots))
        world.moved(follow(*world.structs, setpoints, limits))

    def follow_by_steps(self, positions: Floats, velocities: Floats, idle: Ints) -> Iterator[None]:
        world = self._world
        rows = (np.ascontiguousarray(each)[:, None] for each in (positions, velocities))
        for wakeful, position, velocity in zip((idle <= SETTLING_STEPS).tolist(), *rows, strict=True):
            if wakeful != world.kept_awake:
                self._keep_awake(wakeful)
            world.moved(take_steps(*world.structs, position, velocity))
            yield

    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        drives, dofs = self._world.drives, self._world.dofs
        drives["effort"][dofs], drives["gain"][dofs] = efforts, gains

    def add_efforts(self, efforts: Floats) -> None:
        self._keep_awake([True] * len(self._world.roots))
        self._world.data.qfrc_applied[self._world.dofs] = np.where(efforts, efforts, -0.0)

    def place_joints(self, positions: Mapping[str, float]) -> None:
        if "_world" not in vars(self):
            self._start |= positions
            return
        for name, position in positions.items():
            joint = self._world.data.joint(name)
            joint.qpos, joint.qvel = position, 0.0
            if name in self._passive:
                self._stir(self._world.model.jnt_bodyid[joint.id])
        self._world.moved(stirred=False)

    def place(self, name: str, position_m: Vector3, orientation: Quaternion) -> None:
        data, body = self._world.data, self._body(name)
        if body.jntnum[0]:
            joint = data.joint(body.jntadr[0])
            joint.qpos, joint.qvel = (*position_m, *wxyz(orientation)), 0.0
            self._stir(body.id)
        else:
            data.mocap_pos[body.mocapid], data.mocap_quat[body.mocapid] = position_m, wxyz(orientation)
        self._world.moved()

    def set_velocity(self, name: str, linear_m_s: Sequence[float], angular_rad_s: Sequence[float]) -> None:
        if (body := self._body(name)).jntnum[0]:
            axes = self._probed().probe.site(name).xmat.reshape(3, 3)
            self._world.data.joint(body.jntadr[0]).qvel = (*linear_m_s, *(angular_rad_s @ axes))
            self._world.moved()

    def get_state(self) -> Any:
        """All of MuJoCo's data: what sleeps depends on more than positions and velocities."""
        world = self._world
        counts = {name: getattr(world.data, name) for name in _UNPICKLED}
        return copy.copy(world.data), counts, world.kept_awake, world.drives.copy()

    def set_state(self, state: Any) -> None:
        world = self._world
        data, counts, world.kept_awake, world.drives[:] = state
        mujoco.mj_copyData(world.data, world.model, data)
        for name, count in counts.items():
            setattr(world.data, name, count)
        self._world.moved()

    # Measuring it

    def joints(self) -> tuple[Floats, Floats]:
        world = self._world
        return world.qpos.take(world.places), world.qvel.take(world.dofs)

    def position(self, joint: str) -> float:
        position: float = self._world.data.joint(joint).qpos.item()
        return position

    def efforts(self) -> Floats:
        efforts: Floats = self._world.applied[self._world.dofs]
        return efforts

    def springs(self) -> dict[str, float]:
        data, names = self._world.data, self._world.springs
        awake = data.dof_awake_ind[: data.nv_awake].tolist()
        return {names[dof]: self._world.qpos.item(dof) for dof in names.keys() & awake}

    def frames(self) -> Floats:
        world = self._probed()
        rows: Floats = world.sensed.take(world.frame_columns)
        return rows

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        site, turn = self._probed().probe.site(name), np.empty(4)
        mujoco.mju_mat2Quat(turn, site.xmat)
        w, x, y, z = turn.tolist()
        return tuple(site.xpos.tolist()), (x, y, z, w)

    def contacts(self) -> Mapping[tuple[str, str], bool]:
        data, names, found = self._world.data, self._world.names, dict(self._resting_contacts())
        if data.ncon:
            points, forces_n = data.contact, data.efc_force.tolist()
            for (first, second), gap_m, row in zip(
                points.geom.tolist(), points.dist.tolist(), points.efc_address.tolist(), strict=True
            ):
                if row >= 0 and forces_n[row] > 0:
                    found[names[first], names[second]] = True
                elif gap_m < TOUCHING_M:
                    found.setdefault((names[first], names[second]), False)
        return found

    def pushes(self, links: Collection[str]) -> Floats:
        world, rows, local = self._world, [], np.empty(6)
        for index, pair in enumerate(world.data.contact.geom.tolist()):
            # MuJoCo gives the force on the second of the two.
            if sign := (world.names[pair[1]] in links) - (world.names[pair[0]] in links):
                mujoco.mj_contactForce(world.model, world.data, index, local)
                contact = world.data.contact[index]
                rows.append([*contact.pos, *(sign * local.reshape(2, 3) @ contact.frame.reshape(3, 3)).flat])
        return np.reshape(rows, (-1, 9))

    def distances_m(self, name: str, within_m: float) -> dict[str, float]:
        world, found = self._probed(), dict[str, float]()
        model, probe = world.probe_model, world.probe
        is_own = np.array(world.names) == name
        # A plane has no bounding sphere.
        radii_m = np.where(model.geom_rbound > 0, model.geom_rbound, np.inf)
        for geom in np.flatnonzero(is_own):
            apart_m = (
                np.linalg.norm(probe.geom_xpos - probe.geom_xpos[geom], axis=1) - radii_m - radii_m[geom]
            )
            for other in np.flatnonzero((apart_m < within_m) & ~is_own):
                gap_m = mujoco.mj_geomDistance(model, probe, geom, other, max(within_m, 0) + TOUCHING_M, None)
                if gap_m < found.get(world.names[other], within_m):
                    found[world.names[other]] = gap_m
        return found

    def _resting_contacts(self) -> Mapping[tuple[str, str], bool]:
        """MuJoCo drops the contacts of what sleeps, so they are found when that changes."""
        world = self._world
        if world.resting is None:
            world.resting, trees = {}, world.loose_trees
            if len(asleep := trees[world.data.tree_asleep[trees] >= 0]):
                model, probe = self._probed().probe_model, world.probe
                mujoco.mj_collision(model, probe)
                lying, pairs = {-1, *asleep.tolist()}, probe.contact.geom
                for (first, second), own in zip(
                    pairs, model.body_treeid[model.geom_bodyid[pairs]], strict=True
                ):
                    if lying.issuperset(own) and max(own) >= 0:
                        world.resting[world.names[first], world.names[second]] = True
        return world.resting

    def _stir(self, body: int) -> None:
        """One that was about to fall asleep would do so in the air."""
        world = self._world
        if world.data.tree_asleep[tree := world.model.body_treeid[body]] < 0:
            world.data.tree_asleep[tree] = -1 - mujoco.mjMINAWAKE
        world.moved()

    def _body(self, name: str) -> Any:
        return self._world.model.body(self._bodies[name].name)

    def _probed(self) -> _Compiled:
        world = self._world
        if not world.is_probed:
            locate(*world.probe_addresses)
            world.is_probed = True
        return world

    def _keep_awake(self, robots: list[bool]) -> None:
        self._world.kept_awake = robots
        # MuJoCo lets a still body sleep unless a force is applied to it, and counts minus zero as one.
        for dofs, is_awake in zip(self._world.roots, robots, strict=True):
            self._world.data.qfrc_applied[dofs] = -0.0 if is_awake else 0.0
