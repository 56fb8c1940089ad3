"""MuJoCo's step with drives, as one compiled loop: between its stages, Python would cost as much as they do.

Drives. MuJoCo clamps an actuator's force before it solves the contacts, so a stiff one either passes its
limit on impact or chatters. A joint's dry friction, though, is a row whose force has a bound. Aimed at the
drive's speed in place of zero, it is a servo whose effort is found with the contact forces, within its limit.

Bounds. Newton's method spends an iteration on each row that its first guess puts past a bound. So a drive
that was within its effort in the last step is solved with no bound, and again with it only if it passed it.

Skins. MuJoCo's contacts are springs: a fast pad would sink in by up to a step's travel, and the key would
then be thrown. So pads and stops begin a margin early, and aim at closing the gap in one step and no more:

    (v + a × step) × step ≥ −gap

Sliding. A contact that slips at v also parts at μ × v, so an arm that wipes with a set force would hop. While
efforts drive a joint, each contact therefore aims that much deeper, which is Coulomb's law again (de Saxcé).
"""

import ctypes
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from llvmlite import binding  # type: ignore[import-untyped]
from mujoco.introspect import ast_nodes, structs
from numba import types
from numba.extending import intrinsic

from robolab_ros.arrays import Floats
from robolab_ros.compiled import compiled, jitable
from robolab_ros.physics.engine.protocol import commands

_MOTOR = ("gain", "top_speed", "most_gained", "effort", "applied")
DRIVE = np.dtype([("column", int), ("place", int), *((name, float) for name in _MOTOR)])
"""For each degree of freedom: where it is in a command and in `qpos`, its `Motor`, and its last effort."""

_UNBOUNDED = 1e12
# A contact with no overlap is lost at the least tremble, and found again with a blow.
_SLOP_M = 5e-5
# A loose body that is faster than this could pass through a thin floor in a step, so MuJoCo looks ahead.
_FAST_M_S = 1.0
_LOOK_AHEAD, _FREE = int(mujoco.mjtEnableBit.mjENBL_SPECULATIVE), int(mujoco.mjtJoint.mjJNT_FREE)
_PLACES = sum(
    int(getattr(mujoco.mjtState, f"mjSTATE_{name}")) for name in ("QPOS", "QVEL", "MOCAP_POS", "MOCAP_QUAT")
)
_C_TYPES = {"int": "i4", "float": "f4", "mjtNum": "f8", "mjtByte": "u1", "mjtBool": "u1", "mjtSize": "i8"}
_C_TYPES |= dict.fromkeys(("size_t", "uintptr_t", "uint64_t"), "u8")

binding.load_library_permanently(str(next(Path(mujoco.__file__).parent.glob("*mujoco.*"))))


def _function(name: str, *more: Any) -> Any:
    """One of MuJoCo's that takes the addresses of a model and its data."""
    return types.ExternalFunction(f"mj_{name}", types.void(types.uintp, types.uintp, *more))


_step1, _accelerate, _solve = map(_function, ("step1", "fwdAcceleration", "fwdConstraint"))
_check, _integrate = map(_function, ("checkAcc", "Euler"))
_place, _centre, _move = map(_function, ("kinematics", "comPos", "comVel"))
_sense_places, _sense_motion = map(_function, ("sensorPos", "sensorVel"))
_copy = _function("copyState", types.uintp, types.intc)


def _layout(kind: Any) -> np.dtype[Any]:
    """A C type, from MuJoCo's own description of its headers. A pointer is its address."""
    if isinstance(kind, ast_nodes.PointerType):
        return np.dtype(np.uintp)
    if isinstance(kind, ast_nodes.ArrayType):
        return np.dtype((_layout(kind.inner_type), kind.extents))
    if isinstance(kind, ast_nodes.ValueType) and kind.name in _C_TYPES:
        return np.dtype(_C_TYPES[kind.name])
    fields = getattr(kind, "fields", None) or structs.STRUCTS[kind.name].fields
    return np.dtype([(field.name, _layout(field.type)) for field in fields], align=True)


def _fields(struct: str, names: str) -> np.dtype[Any]:
    """Only those that the loop reads, since Numba is slow to type a whole struct."""
    return _layout(ast_nodes.ValueType(struct))[names.split()]


_MODEL = _fields("mjModel", "njnt jnt_type jnt_dofadr")
_OPTION = _fields("mjOption", "timestep enableflags")
_DATA = _fields(
    "mjData",
    "ne nf nefc nisland ntree_awake qpos qvel efc_id efc_aref efc_margin efc_force efc_frictionloss "
    "iefc_frictionloss map_efc2iefc ncon contact qfrc_applied",
)
_CONTACT: Any = _layout(ast_nodes.ValueType("mjContact"))
_CONTACT_BYTES = _CONTACT.itemsize
_FRICTION_AT, _ROW_AT = _CONTACT.fields["friction"][1], _CONTACT.fields["efc_address"][1]


def views(model: Any, data: Any) -> tuple[Any, Any, Any]:
    """The first arguments of `take_steps`: the structs themselves, which the caller must keep alive."""
    options = model._address + _layout(ast_nodes.ValueType("mjModel")).fields["opt"][1]  # type: ignore[index]
    return _view(model._address, _MODEL), _view(options, _OPTION), _view(data._address, _DATA)


def _view(address: int, kind: np.dtype[Any]) -> Any:
    return np.frombuffer(memoryview((ctypes.c_char * kind.itemsize).from_address(address)), kind)


@compiled
def locate(model: int, source: int, data: int) -> None:
    """Work out in `data` where everything in `source` is, and how it moves. All three are addresses."""
    _copy(model, source, data, _PLACES)
    _place(model, data)
    _centre(model, data)
    _move(model, data)
    _sense_places(model, data)
    _sense_motion(model, data)


@compiled
def follow(models: Any, options: Any, datas: Any, drives: Any, setpoints: Floats, limits: Floats) -> bool:
    positions, velocities = commands(setpoints, limits, options[0].timestep)
    return take_steps(models, options, datas, drives, positions, velocities)


@compiled
def take_steps(
    models: Any, options: Any, datas: Any, drives: Any, positions: Floats, velocities: Floats
) -> bool:
    """Returns whether anything woke or fell asleep."""
    option, data, structs = options[0], datas[0], (models.ctypes.data, datas.ctypes.data)
    step_s, awake, stirred = option.timestep, data.ntree_awake, False
    qpos, qvel = _floats(data.qpos), _floats(data.qvel)
    for command in range(len(positions)):
        option.enableflags = option.enableflags & ~_LOOK_AHEAD | _LOOK_AHEAD * _is_any_fast(models[0], qvel)
        _step1(*structs)
        stirred |= data.ntree_awake != awake
        rows = range(data.ne, data.ne + data.nf)
        dofs, aims, margins = _ints(data.efc_id), _floats(data.efc_aref), _floats(data.efc_margin)
        for row in range(data.ne + data.nf, data.nefc):
            aims[row] -= margins[row] / step_s**2
        if _is_any_pushed(data, len(drives)):
            _keep_sliders_down(data, aims, step_s)
        for row in rows:
            drive = drives[dofs[row]]
            error = positions[command, drive.column] - qpos[drive.place]
            speed = velocities[command, drive.column] + drive.gain * error / step_s
            now = qvel[dofs[row]]
            most = min(abs(now) + drive.most_gained, drive.top_speed)
            aims[row] = (min(max(speed, -most), most) - now) / step_s
            _bound(data, row, _UNBOUNDED if abs(drive.applied) < drive.effort else drive.effort)
        _accelerate(*structs)
        _solve(*structs)
        forces, is_past = _floats(data.efc_force), False
        for row in rows:
            _bound(data, row, drives[dofs[row]].effort)
            is_past |= abs(forces[row]) > drives[dofs[row]].effort
        if is_past:
            _solve(*structs)
        for row in rows:
            drives[dofs[row]].applied = forces[row]
        _check(*structs)
        _integrate(*structs)
        stirred |= data.ntree_awake != awake
    return stirred


@jitable
def _bound(data: Any, row: int, effort: float) -> None:
    _floats(data.efc_frictionloss)[row] = effort
    if data.nisland:
        _floats(data.iefc_frictionloss)[_ints(data.map_efc2iefc)[row]] = effort


@jitable
def _is_any_pushed(data: Any, dofs: int) -> bool:
    total = 0.0
    for dof in range(dofs):
        total += abs(_floats(data.qfrc_applied)[dof])
    return total > 0


@jitable
def _keep_sliders_down(data: Any, aims: Floats, step_s: float) -> None:
    for at in range(0, data.ncon * _CONTACT_BYTES, _CONTACT_BYTES):
        row = _ints(data.contact)[(at + _ROW_AT) // 4]
        friction = _floats(data.contact)[(at + _FRICTION_AT) // 8]
        # Its rows are along the normal, and then the two across it, which aim at ending the slip.
        if row >= 0:
            aims[row] -= friction * np.hypot(aims[row + 1], aims[row + 2]) + _SLOP_M / (2 * step_s) ** 2


@jitable
def _is_any_fast(model: Any, qvel: Floats) -> bool:
    for joint in range(model.njnt):
        if _ints(model.jnt_type)[joint] == _FREE:
            dof = _ints(model.jnt_dofadr)[joint]
            if qvel[dof] ** 2 + qvel[dof + 1] ** 2 + qvel[dof + 2] ** 2 > _FAST_M_S**2:
                return True
    return False


def _pointer_to(item: Any) -> Any:
    """For compiled code: a function from an address to the array of `item` that starts there."""

    def typed(_context: Any, address: Any) -> Any:
        def cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(item)(address), cast  # type: ignore[no-untyped-call]

    return intrinsic(typed)


_floats, _ints = _pointer_to(types.float64), _pointer_to(types.int32)
