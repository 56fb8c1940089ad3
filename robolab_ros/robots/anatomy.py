"""Which joints are the arm's and which the gripper's."""

import re
from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.robots.settings import RobotSettings
from robolab_ros.robots.solids import Hulls
from robolab_ros.robots.tree import Tree, TreeJoint, listing

FEWEST_AXES, MOST_AXES = 4, 7

_LONGEST_FINGER = 4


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
