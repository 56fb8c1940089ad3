"""The piano's `Mechanics` in MuJoCo, from the same URDF. Keys have real springs, and fingers collide.

Two things are set between the halves of each step, in the acceleration that a row of the solver aims at.

Drives. MuJoCo clamps an actuator's force before it solves the contacts, so a stiff one either passes its
limit on impact or chatters. A joint's dry friction, though, is a row whose force has a bound. Aimed at the
drive's speed in place of zero, it is a servo whose effort is found with the contact forces, within its limit.

Pads and key stops. MuJoCo's contacts are springs: a fast pad would sink in by up to a step's travel, and the
key would then be thrown. These begin a margin early, and aim at closing the gap in one step and no more:

    (v + a × STEP_S) × STEP_S ≥ −gap
"""

from typing import Any

import mujoco
import numpy as np

from robolab_ros.arrays import Floats, Ints
from robolab_ros.models.hand_dimensions import FINGERS
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.models.keyboard import FULL_TRAVEL_RAD, RETURN_TORQUE_NM, key_name
from robolab_ros.physics.key import AT_REST_TRAVEL, Key
from robolab_ros.physics.mechanics import SETTLING_STEPS, TOP_SPEED_SHARE, TOUCHING_M, body_columns
from robolab_ros.physics.midi_event import MidiEvent

# A key's spring is wound up by this much at rest, so its force grows by a tenth on the way down.
_PRELOAD_RAD = 10 * FULL_TRAVEL_RAD
# A pad sees a key coming from this far off, and a key its stops: a step's travel at their top speeds.
_PAD_MARGIN_M, _STOP_MARGIN_RAD = 0.002, 0.008
# The share of its aim that a contact or a stop reaches.
_IMPEDANCE = 0.99
_SOLIMP = (_IMPEDANCE, _IMPEDANCE, 0.001, 0.5, 2.0)
_DRIVE_SOLIMP = (mujoco.mjMAXIMP, mujoco.mjMAXIMP, *_SOLIMP[2:])
_RIGID_SOLREF = (-_IMPEDANCE / STEP_S**2, -_IMPEDANCE / STEP_S)
# For all else: the stiffest spring that MuJoCo allows at this step, with no bounce.
_SOLREF = (2 * STEP_S, 1.0)
_UNUSED = ("ACTUATION", "DAMPER", "EQUALITY", "MIDPHASE", "SENSOR")


def _model(instrument: Instrument) -> Any:
    spec = mujoco.MjSpec.from_string(instrument.robot.to_urdf())
    option = spec.option
    option.timestep, option.tolerance = STEP_S, 1e-6
    option.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
    option.enableflags = int(mujoco.mjtEnableBit.mjENBL_SLEEP)
    option.disableflags = sum(int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{name}")) for name in _UNUSED)
    for joint in spec.joints:
        joint.solref_limit, joint.solimp_limit = _SOLREF, _SOLIMP
        if joint.name in instrument.driven_joints:
            joint.frictionloss, joint.solimp_friction = 1.0, _DRIVE_SOLIMP
        else:
            joint.stiffness[0] = RETURN_TORQUE_NM / (_PRELOAD_RAD + FULL_TRAVEL_RAD)
            joint.springref, joint.margin, joint.solref_limit = -_PRELOAD_RAD, _STOP_MARGIN_RAD, _RIGID_SOLREF
            # A real spring holds the key against its upper stop, so that is where it rests.
            joint.range[0] = 0.0
    # Each finger has a bit, as has the rest of each hand. A finger meets all but itself and its own palm.
    groups = [(hand.side, part) for hand in instrument.hands for part in (*FINGERS, "arm")]
    for number, geom in enumerate(spec.geoms):
        side, part, *_ = geom.parent.name.split("_")
        own = side, part if part in FINGERS else "arm"
        met = [other[0] != side or (other != own and "arm" not in (own[1], other[1])) for other in groups]
        geom.contype = 1 << groups.index(own) if own in groups else 0
        geom.conaffinity = sum(meets << bit for bit, meets in enumerate(met))
        # No friction: MuJoCo's lifts a contact that slides, and a glissando would throw its keys.
        geom.condim, geom.solref, geom.solimp = 1, _SOLREF, _SOLIMP
        if geom.type == mujoco.mjtGeom.mjGEOM_SPHERE:
            geom.margin, geom.solref, geom.priority = _PAD_MARGIN_M, _RIGID_SOLREF, 1
        # The compiler merges a pad's link into its finger's, and a note must still name it.
        geom.name = f"{geom.parent.name}/{number}"
    return spec.compile()


class MujocoPiano:
    def __init__(self, instrument: Instrument) -> None:
        self._model = model = _model(instrument)
        self._data = data = mujoco.MjData(model)
        names, limits = instrument.driven_joints, instrument.robot.limits()
        pitches = {key_name(pitch): pitch for pitch in instrument.keyboard.pitches}
        # The driven joints come first in MuJoCo's arrays too, but in the order of the tree.
        self._places = np.array([model.joint(name).dofadr[0] for name in (*names, *pitches)])
        self._columns = np.argsort(self._places[: len(names)])
        self._keys = {int(model.joint(name).dofadr[0]): Key(pitch) for name, pitch in pitches.items()}
        self._links = [model.geom(geom).name.partition("/")[0] for geom in range(model.ngeom)]
        self._pitches = [pitches.get(link) for link in self._links]

        driven = slice(len(names))
        self._angles_rad, self._awake_places = data.qpos, data.dof_awake_ind
        self._positions, self._velocities = data.qpos[driven], data.qvel[driven]
        self._guess, self._nudges = data.qacc_warmstart[driven], data.qfrc_applied[driven]
        self._positions[:] = instrument.rest_positions[self._columns]
        self._top_speeds = (
            TOP_SPEED_SHARE * np.array([limits[name].velocity for name in names])[self._columns]
        )
        self._least_speeds = -self._top_speeds
        self._roots = [at.start for at in body_columns(instrument)]
        self._kept_awake = [False] * len(self._roots)
        self._efforts = np.zeros(model.nv)

    def set_drives(self, efforts: Floats, gains: Floats) -> None:
        self._model.dof_frictionloss[: len(efforts)] = efforts[self._columns]
        self._gains_per_s = gains[self._columns] / STEP_S

    def take(self, positions: Floats, velocities: Floats, idle: Ints) -> None:
        positions, velocities = (each.take(self._columns, axis=1) for each in (positions, velocities))
        self._aims = velocities + self._gains_per_s * positions
        self._wakeful: list[list[bool]] = (idle <= SETTLING_STEPS).tolist()

    def step(self, row: int, start_s: float, events: list[MidiEvent]) -> None:
        model, data = self._model, self._data
        if self._wakeful[row] != self._kept_awake:
            self._keep_awake(self._wakeful[row])
        mujoco.mj_step1(model, data)
        speeds = self._aims[row] - self._gains_per_s * self._positions
        speeds = np.minimum(np.maximum(speeds, self._least_speeds), self._top_speeds)
        # The solver starts from the answer that holds if no drive is at its limit.
        accelerations = np.divide(speeds - self._velocities, STEP_S, self._guess)
        drives, aims = data.nf, data.efc_aref
        if len(aims) > drives:
            aims -= data.efc_margin / STEP_S**2
        aims[:drives] = accelerations[data.efc_id[:drives]]
        mujoco.mj_step2(model, data)

        # A key is a tree of one joint, so all that are awake are among this many at the end.
        awake = data.nv_awake
        for place in self._awake_places[awake - data.ntree_awake : awake].tolist():
            if key := self._keys.get(place):
                travel = self._angles_rad.item(place) / FULL_TRAVEL_RAD
                if key.pressed_by is None and travel > max(key.travel, AT_REST_TRAVEL):
                    key.touched_by = self._touches().get(key.pitch, key.touched_by)
                key.move(travel, start_s, events)

    def resume(self) -> None:
        """MuJoCo wakes a body within the step."""

    def joints(self) -> Floats:
        self._read_efforts()
        return np.array([self._angles_rad, self._data.qvel, self._efforts]).take(self._places, axis=1)

    def contacts(self) -> dict[int, str]:
        # MuJoCo drops the contacts of what sleeps, and a key can sleep off its stop only under a finger.
        awake = self._awake_places[: self._data.nv_awake].tolist()
        held = (
            key for place, key in self._keys.items() if key.travel > AT_REST_TRAVEL and place not in awake
        )
        return {key.pitch: key.touched_by for key in held} | self._touches()

    def pedal_rad(self) -> float:
        angle_rad: float = self._positions.item(-1)
        return angle_rad

    def close(self) -> None:
        """Nothing outlives this object."""

    def _touches(self) -> dict[int, str]:
        contacts, forces_n, touched = self._data.contact, self._data.efc_force, {}
        for gap_m, row, pair in zip(
            contacts.dist.tolist(), contacts.efc_address.tolist(), contacts.geom.tolist(), strict=True
        ):
            pushes = row >= 0 and forces_n.item(row) > 0
            for key, other in (pair, pair[::-1]):
                pitch = self._pitches[key]
                if pitch is not None and (pushes or (gap_m < TOUCHING_M and pitch not in touched)):
                    touched[pitch] = self._links[other]
        return touched

    def _keep_awake(self, bodies: list[bool]) -> None:
        self._read_efforts()
        self._kept_awake = bodies
        # MuJoCo lets a still body sleep unless a force is applied to it, and counts minus zero as one.
        self._nudges[self._roots] = np.where(bodies, -0.0, 0.0)

    def _read_efforts(self) -> None:
        """A sleeping body has no rows in the solver, and its drives go on with the effort they had."""
        if rows := self._data.nf:
            self._efforts[self._data.efc_id[:rows]] = self._data.efc_force[:rows]
