"""Which joints are the arm's and which the gripper's, and limits for the joints that have none."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.robots.settings import LimitOverride, RobotSettings
from robolab_ros.robots.solids import MAX_SIZE_M, Hulls
from robolab_ros.robots.tree import Tree, TreeJoint, listing

FEWEST_AXES, MOST_AXES = 4, 7

# For a joint that turns, and for one that slides.
_RANGES = {"revolute": (-math.pi, math.pi), "prismatic": (0.0, 0.04)}
_SPEEDS = {"revolute": 2.0, "prismatic": 0.15}
_TOP_SPEEDS = {"revolute": 4.0, "prismatic": 1.0}
_LONGEST_FINGER = 4
_FEWEST_DEGREES, _MOST_DEGREES = 15, 720


@dataclass(frozen=True)
class Anatomy:
    chain: list[TreeJoint]
    """The moving joints from the base to the palm, mimic joints included."""
    fingers: list[TreeJoint]
    """The first joint of each branch of the gripper."""

    @property
    def driven(self) -> list[TreeJoint]:
        return [joint for joint in self.chain if not joint.mimic]

    @property
    def palm(self) -> str:
        return self.chain[-1].child


def find_arm(tree: Tree, hulls: Hulls, settings: RobotSettings) -> Anatomy:
    """Raises InputError for what is no arm."""
    if settings.gripper:
        paths = [tree.above(tree.moving_joint(name, "gripper").child) for name in settings.gripper]
        shared = [joint for joint in paths[0] if all(joint in path for path in paths)]
        fingers = [joint.name for joint in shared if joint.name in settings.gripper]
        chain = shared[: [joint.name for joint in shared].index(fingers[0])] if fingers else shared
    elif settings.flange:
        chain = tree.above(tree.link(settings.flange, "flange"))
    else:
        chain = _walk(tree, hulls)
    chain = [joint for joint in chain if joint.moves]
    driven = [joint.name for joint in chain if not joint.mimic]
    if not FEWEST_AXES <= len(driven) <= MOST_AXES:
        found = (
            f"{len(driven)} moving joint{'s' * (len(driven) != 1)} ({listing(driven)})"
            if driven
            else "no moving joint"
        )
        raise InputError(
            f"it is not an arm that the lab can drive: its longest chain has {found}, and an arm has "
            f"{FEWEST_AXES} to {MOST_AXES} before its gripper"
        )
    if strays := [joint.name for joint in chain if joint.mimic and joint.mimic.leader not in driven]:
        raise InputError(f"joint {strays[0]!r} is part of the arm, and mimics a joint that is not")
    return Anatomy(chain, tree.branches(chain[-1].child))


def _walk(tree: Tree, hulls: Hulls) -> list[TreeJoint]:
    """From the root along the longest branch, until it forks into fingers or ends."""
    chain: list[TreeJoint] = []
    while branches := tree.branches(chain[-1].child if chain else tree.root):
        branches.sort(key=lambda joint: (-_length(tree, joint, mimics=False), -_length(tree, joint)))
        lengths = sorted((_length(tree, joint) for joint in branches), reverse=True)
        axes = sum(not joint.mimic for joint in chain)
        if len(branches) > 1:
            longest, second = (_length(tree, joint, mimics=False) for joint in branches[:2])
            alike = lengths[0] - lengths[1] <= 1
            # Before the fourth axis a fork is more often a linkage, whose branch follows the arm's joints.
            linkage = any(
                joint.mimic and tree.joints[joint.mimic.leader] not in branches for joint in branches
            )
            is_short = (
                longest <= _LONGEST_FINGER if axes >= FEWEST_AXES else axes and longest <= 1 and not linkage
            )
            if is_short and alike and _is_hand(tree, branches):
                return chain
            if second >= FEWEST_AXES or (second == longest and axes < FEWEST_AXES):
                limbs = listing(f"{joint.name} ({_length(tree, joint)})" for joint in branches)
                hint = ". To use one, name its last link as `flange` in a YAML file" * (
                    second > _LONGEST_FINGER
                )
                raise InputError(f"it is not one arm: it branches into chains of joints at {limbs}{hint}")
        chain.append(branches[0])
    last = max((index for index, joint in enumerate(chain) if not joint.mimic), default=0)
    return (
        chain[:last]
        if last >= FEWEST_AXES - 1 and _is_jaw(tree, hulls, chain[last - 1], chain[last])
        else chain
    )


def _length(tree: Tree, joint: TreeJoint, mimics: bool = True) -> int:
    onward = (_length(tree, branch, mimics) for branch in tree.branches(joint.child))
    return (mimics or not joint.mimic) + max(onward, default=0)


def _is_hand(tree: Tree, branches: list[TreeJoint]) -> bool:
    """False where one of two branches goes on to a gripper of its own, as beside a tilting camera."""
    return not any(len(tree.branches(joint.child)) > 1 and len(branches) == 2 for joint in branches[:1]) or (
        _length(tree, branches[0]) == _length(tree, branches[1])
    )


def _is_jaw(tree: Tree, hulls: Hulls, before: TreeJoint, last: TreeJoint) -> bool:
    """Whether the last joint moves one jaw against a fixed one, and is not the wrist's."""
    if re.search("jaw|finger|claw", f"{last.name} {last.child}", re.IGNORECASE):
        return True
    frames = tree.frames(before.child)
    moving = points_of(hulls, frames, [last.child, *(joint.child for joint in tree.below(last.child))])
    if not len(moving):
        return False
    pivot_m, axis = frames[last.child][:3, 3], frames[last.child][:3, :3] @ last.axis
    out_m = (moving.min(axis=0) + moving.max(axis=0)) / 2 - pivot_m
    if (
        last.kind != "prismatic"
        and np.linalg.norm(np.cross(out_m, axis)) < 0.2 * np.ptp(moving, axis=0).max()
    ):
        return False
    if re.search("grip", last.name, re.IGNORECASE):
        return not re.search("roll|wrist|rot|pitch|yaw", last.name, re.IGNORECASE)
    fixed = points_of(hulls, frames, tree.body(before.child))
    reach_m2 = ((moving - pivot_m) @ out_m).max()
    return bool(
        len(fixed)
        and abs(out_m @ axis) < 0.5 * np.linalg.norm(out_m)
        and ((fixed - pivot_m) @ out_m).max() > 0.85 * reach_m2
    )


def points_of(hulls: Hulls, frames: dict[str, Floats], links: list[str]) -> Floats:
    placed = [hull @ frames[link][:3, :3].T + frames[link][:3, 3] for link in links for hull in hulls[link]]
    return np.vstack([np.empty((0, 3)), *placed])


def lock_the_rest(tree: Tree, anatomy: Anatomy, settings: RobotSettings) -> None:
    """Fix every joint that neither the arm nor the opening of the gripper moves."""
    kept = {joint.name for joint in anatomy.driven} | set(settings.gripper)
    for finger in [] if settings.gripper else anatomy.fingers:
        driven = [joint for joint in (finger, *tree.below(finger.child)) if joint.moves and not joint.mimic]
        kept |= {joint.name for joint in driven[:1]}
    rest = [
        j for j in tree.joints.values() if j.moves and (j.mimic.leader if j.mimic else j.name) not in kept
    ]
    for joint in rest:
        tree.lock(joint)
    if rest:
        tree.warnings.append(
            f"neither the arm's nor the gripper's, so held still: {listing(j.name for j in rest)}"
        )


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
        is_own = not joint.mimic and override(settings, joint.name).upper is None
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
        stated |= override(settings, joint.name).model_dump(exclude_none=True)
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


def override(settings: RobotSettings, joint: str) -> LimitOverride:
    shared, own = (settings.limits.get(name, LimitOverride()) for name in ("all", joint))
    return shared.model_copy(update=own.model_dump(exclude_none=True))
