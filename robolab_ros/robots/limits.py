"""Each joint's range, speed, effort and acceleration: the user's, else the file's, else an estimate."""

import math
from collections import defaultdict

import numpy as np

from robolab_ros.errors import InputError
from robolab_ros.models import dual_arms as builtin
from robolab_ros.models.cell import Gripper
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.robots.model import ArmModel
from robolab_ros.robots.settings import LimitOverride, RobotSettings
from robolab_ros.robots.solids import MAX_SIZE_M
from robolab_ros.robots.survey import draw
from robolab_ros.robots.tree import Tree, listing

# For a joint that turns, and for one that slides.
_RANGES = {"revolute": (-math.pi, math.pi), "prismatic": (0.0, 0.04)}
_SPEEDS = {"revolute": 2.0, "prismatic": 0.15}
_TOP_SPEEDS = {"revolute": 4.0, "prismatic": 1.0}
_FEWEST_DEGREES, _MOST_DEGREES = 15, 720
# A joint reaches its top speed in this time, if this share of the effort that gravity leaves will do it.
_RAMP_S, _EFFORT_SHARE = 0.125, 0.7
_SOFTEST_GRIP_N, _GRIP_N, _HARDEST_GRIP_N = 5.0, builtin.FINGER_LIMIT.effort, 150.0
# The hardest grip is for a full-size arm whose fingers open this far. Others would squeeze small objects out.
_USUAL_GAP_M = 2 * builtin.FINGER_TRAVEL_M
# What an estimated effort lifts besides the arm, at a scale of 1.
_PAYLOAD_KG = 0.5
# No real gripper closes faster. Files that say 1 m/s would have the fingers bounce off what they grasp.
_FASTEST_GRIP_M_S = 0.4


def fill_limits(tree: Tree, settings: RobotSettings) -> None:
    """Give every moving joint a range and a speed. An effort of 0 is yet to be estimated."""
    for name in settings.limits.keys() - {"all"}:
        tree.moving_joint(name, "limits")
    guessed = defaultdict[str, list[str]](list)
    moving = [joint for joint in tree.joints.values() if joint.moves]
    for joint in sorted(moving, key=lambda joint: joint.mimic is not None):
        stated, endless = joint.stated, joint.kind == "continuous"
        if endless:
            joint.kind = "revolute"
        is_own = not joint.mimic and _override(settings, joint.name).upper is None
        if joint.kind == "revolute" and not endless and _is_in_degrees(stated):
            for key, value in stated.items():
                is_angle = key in ("lower", "upper") or (key != "effort" and value >= _FEWEST_DEGREES)
                stated[key] = math.radians(value) if is_angle else value
            guessed["limits that can only be degrees, so read as such"] += [joint.name] * is_own
        if endless or stated.get("lower", 0.0) == stated.get("upper", 0.0):
            # CAD exporters write 0 to 0 for a joint whose limits nobody typed in.
            stated["lower"], stated["upper"] = (-math.tau, math.tau) if endless else _RANGES[joint.kind]
            lack = (
                "continuous, so given one turn each way" if endless else "no range, so a usual one is assumed"
            )
            guessed[lack] += [joint.name] * is_own
        stated["velocity"] = min(stated.get("velocity", 0.0), _TOP_SPEEDS[joint.kind])
        stated.setdefault("effort", 0.0)
        stated |= _override(settings, joint.name).model_dump(exclude_none=True)
        lower, upper = stated.get("lower", 0.0), stated.get("upper", 0.0)
        if mimic := joint.mimic:
            leader = tree.joints[mimic.leader].limit
            lower, upper = sorted(
                mimic.multiplier * end + mimic.offset for end in (leader.lower, leader.upper)
            )
            stated["velocity"] = max(abs(mimic.multiplier), 1e-3) * leader.velocity
        elif lower >= upper:
            raise InputError(
                f"joint {joint.name!r} has its lower limit, {lower:g}, above its upper, {upper:g}"
            )
        elif joint.kind == "revolute" and upper - lower > 2 * math.tau + 0.01:
            lower, upper = max(lower, -math.tau), min(upper, math.tau)
            guessed["a range of over two turns, so given one turn each way"].append(joint.name)
        elif upper - lower > MAX_SIZE_M and joint.kind == "prismatic":
            raise InputError(
                f"joint {joint.name!r} slides {upper - lower:g} m: a URDF's lengths are in metres"
            )
        stated["lower"], stated["upper"] = lower, upper
        if not stated["velocity"]:
            stated["velocity"] = _SPEEDS[joint.kind]
            guessed["no speed limit, so a usual one is assumed"].append(joint.name)
    tree.warnings += [f"{lack}: {listing(names)}" for lack, names in guessed.items() if names]


def _is_in_degrees(stated: dict[str, float]) -> bool:
    """Files give an endless joint a range of ±10, of ±1000 or of several π, which are no degrees."""
    end = max(abs(stated.get("lower", 0.0)), abs(stated.get("upper", 0.0)))
    is_turns = not end.is_integer() and abs(math.remainder(end, math.pi)) < 0.002 * end
    return _FEWEST_DEGREES <= end <= _MOST_DEGREES and not (is_turns and end < 100)


def _override(settings: RobotSettings, joint: str) -> LimitOverride:
    shared, own = (settings.limits.get(name, LimitOverride()) for name in ("all", joint))
    return shared.model_copy(update=own.model_dump(exclude_none=True))


def rate_drives(tree: Tree, model: ArmModel, settings: RobotSettings) -> tuple[float, ...]:
    """Each joint's acceleration. A drive with no effort, or too little to hold the arm up, gets enough."""
    accelerations, lacking, weak, rows = [], list[str](), list[str](), draw(model, 300)
    # The most that each joint needs against gravity, for a unit acceleration of all, and for a load.
    weights = np.abs([model.gravity(angles) for angles in rows]).max(axis=0)
    inertias = np.abs([model.mass_matrix(angles) for angles in rows]).sum(axis=2).max(axis=0)
    payloads = GRAVITY_M_S2 * _PAYLOAD_KG * model.scale**2 * model.levers_m
    for name, weight, inertia, payload in zip(model.arm.joints, weights, inertias, payloads, strict=True):
        joint = tree.joints[name]
        given, quickest = _override(settings, joint.name), joint.limit.velocity / _RAMP_S
        if joint.limit.effort < 1.15 * weight + inertia and given.effort is None:
            (weak if joint.limit.effort else lacking).append(joint.name)
            enough = 1.5 * weight + payload + inertia * quickest / _EFFORT_SHARE
            joint.stated["effort"] = float(f"{max(enough, 0.1):.2g}")
        spare = _EFFORT_SHARE * (joint.limit.effort - weight)
        if spare <= 0:
            tree.warnings.append(
                f"{name} needs an effort of {weight:.3g} to hold the arm out, so the arm will sag"
            )
        able = float(f"{min(max(spare / inertia, 0.5), quickest):.3g}")
        accelerations.append(given.acceleration or min(able, joint.stated.get("acceleration", math.inf)))
    lacking += _rate_grip(tree, model.arm.gripper, model.scale, settings)
    for joint in tree.joints.values():
        if joint.mimic and not joint.limit.effort:
            joint.stated["effort"] = tree.joints[joint.mimic.leader].limit.effort
    for names, fault in ((lacking, "no effort limit"), (weak, "an effort too low to hold the arm up")):
        if names:
            tree.warnings.append(f"{fault}, so one is estimated: {listing(names)}")
    return tuple(accelerations)


def _rate_grip(tree: Tree, gripper: Gripper, scale: float, settings: RobotSettings) -> list[str]:
    """Bring the grip to a force and a speed that suit, and give the joints that had no effort.

    Every joint of a linkage pushes, so by virtual work the force is Σ effort × travel, over the gap.
    """
    joints, gap_m = [tree.joints[name] for name in gripper.joints], gripper.gaps_m[-1]
    travels = np.abs(np.subtract(gripper.open, gripper.closed))
    lacking = [joint.name for joint in joints if not joint.limit.effort and not joint.mimic]
    usual = _GRIP_N * min(scale, 1.0) * gap_m / travels.sum()
    leaders = [tree.joints[joint.mimic.leader] if joint.mimic else joint for joint in joints]
    efforts = np.array(
        [j.limit.effort or leader.limit.effort or usual for j, leader in zip(joints, leaders, strict=True)]
    )
    hardest_n = round(max(_HARDEST_GRIP_N * min(gap_m / _USUAL_GAP_M, scale, 1.0) ** 2, 10.0))
    force_n = float(efforts @ travels / gap_m)
    fitting_n = min(max(force_n, _SOFTEST_GRIP_N * min(scale, 1.0)), hardest_n)
    if fitting_n != force_n and not any(_override(settings, joint.name).effort for joint in joints):
        efforts *= fitting_n / force_n
        tree.warnings.append(
            f"its limits give a grip of {force_n:.4g} N, so {fitting_n:.3g} N is used instead"
        )
    for joint, effort, travel in zip(joints, efforts, travels, strict=True):
        if travel and _override(settings, joint.name).velocity is None:
            joint.stated["velocity"] = min(joint.limit.velocity, float(_FASTEST_GRIP_M_S * travel / gap_m))
        joint.stated["effort"] = float(f"{effort:.4g}")
    return lacking
