"""A gripper as its shapes show it: which way it closes, how wide it opens, and where the tool frame lies.

All of it is in the frame of the palm, which is the link that the arm's last joint moves.
"""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import fromstring

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.models import dual_arms as builtin
from robolab_ros.models import urdf
from robolab_ros.models.cell import Gripper, Mimic
from robolab_ros.models.shapes import Box, Cylinder, Material, Origin, Part
from robolab_ros.robots.anatomy import Anatomy, points_of
from robolab_ros.robots.settings import RobotSettings
from robolab_ros.robots.solids import Hulls, link_hulls
from robolab_ros.robots.tree import Tree, TreeJoint, listing, transform

# As shares of a finger's length: its tip, the tool frame's depth, and the stand-off from a fixed jaw.
_TIP, _DEPTH, _STAND_OFF = 0.2, 0.15, 0.22
_DEEPEST_M, _STILL_M = 0.02, 1e-6
_FINGER_NAMES = "finger|jaw|claw|knuckle"
_FLANGE_NAMES = ("tool0", "flange", "tcp", "ee_link", "eef", "end_effector", "tool")


@dataclass(frozen=True)
class _Tip:
    link: str
    points_m: Floats
    """In the link's frame."""

    def at(self, frames: dict[str, Floats]) -> Floats:
        placed: Floats = self.points_m @ frames[self.link][:3, :3].T + frames[self.link][:3, 3]
        return placed


def add_gripper(tree: Tree, hulls: Hulls, anatomy: Anatomy, flange: str) -> None:
    """Bolt the built-in arms' gripper, sized to this arm, to the end of the last link."""
    onward = [
        joint.origin[:3, 3]
        for joint in tree.above(anatomy.palm)[tree.above(anatomy.palm).index(anatomy.chain[0]) + 1 :]
    ]
    size, frozen = float(np.clip(np.linalg.norm(onward, axis=1).sum() / 0.8, 0.4, 1.0)), []
    for joint in tree.below(anatomy.palm):
        # Fingers that the file holds still would stand around the lab's, and meet the table first.
        if joint.name in tree.joints and re.search(_FINGER_NAMES, joint.child, re.IGNORECASE) and not flange:
            frozen += [name for name in tree.remove(joint) if hulls.pop(name)]
    if frozen:
        tree.warnings.append(f"fingers that do not move, so left out: {listing(frozen)}")
    link, origin = _flange(tree, hulls, anatomy, flange)
    palm, *fingers = (tree.unused(name) for name in ("gripper_palm", *builtin.FINGERS))
    (wide_m, deep_m, tall_m), finger_m = (
        size * np.array(builtin.PALM_SIZE_M),
        size * np.array(builtin.FINGER_SIZE_M),
    )
    neck_m, weight = 0.02 * size, size**3
    dark, steel = Material("dark_metal", (0.13, 0.14, 0.16, 1.0)), Material("steel", (0.75, 0.77, 0.8, 1.0))
    parts = (
        Part(
            Cylinder(size * builtin.NECK_RADIUS_M, neck_m),
            Origin((0, 0, neck_m / 2)),
            steel,
            0.1 * weight,
            True,
        ),
        Part(Box((wide_m, deep_m, tall_m)), Origin((0, 0, neck_m + tall_m / 2)), dark, 0.4 * weight, True),
    )
    links, joints = [urdf.Link(palm, parts)], []
    limit = urdf.Limit(
        0.0, size * builtin.FINGER_TRAVEL_M, size * builtin.FINGER_LIMIT.effort, builtin.FINGER_LIMIT.velocity
    )
    for name, sign in zip(fingers, (1.0, -1.0), strict=True):
        centre = Origin((sign * finger_m[0] / 2, 0.0, finger_m[2] / 2))
        rubber = Material("rubber", (0.06, 0.06, 0.07, 1.0))
        links.append(urdf.Link(name, (Part(Box(tuple(finger_m)), centre, rubber, 0.1 * weight, True),)))
        joints.append(
            urdf.Joint(name, "prismatic", palm, name, Origin((0, 0, neck_m + tall_m)), (sign, 0, 0), limit)
        )
    del tree.links[tree.attach(palm, link, origin)]
    tree.add(fromstring(urdf.Robot("gripper", tuple(links), tuple(joints)).to_urdf()))
    tree.joints[fingers[1]].mimic = Mimic(fingers[0])
    hulls |= {each.name: link_hulls(tree, each.name) for each in links}
    tree.warnings.append(f"the file has no gripper that moves, so the lab's own is fitted to {link}")


def _flange(tree: Tree, hulls: Hulls, anatomy: Anatomy, link: str) -> tuple[str, Floats]:
    """The link that takes a gripper, and the gripper's frame in it."""
    last, body = anatomy.chain[-1], tree.body(anatomy.palm)
    frames = tree.frames(anatomy.palm)
    points_m = points_of(hulls, frames, body)
    named = [name for word in _FLANGE_NAMES for name in body[1:] if re.search(word, name, re.IGNORECASE)]
    link = link or next(
        iter(named),
        max(body, key=lambda name: (round(np.linalg.norm(frames[name][:3, 3]), 3), body.index(name))),
    )
    at_m = frames[link][:3, 3]
    bulk_m = (points_m.min(axis=0) + points_m.max(axis=0)) / 2 if len(points_m) else at_m
    out_m = at_m if np.linalg.norm(at_m) > 0.005 else bulk_m
    across_m = out_m - (out_m @ last.axis) * last.axis
    size_m = np.ptp(points_m, axis=0).max() if len(points_m) else 0.0
    if np.linalg.norm(across_m) > max(abs(out_m @ last.axis), 0.25 * size_m, 0.005):
        # The last joint bends the wrist, and does not roll it.
        out = _snapped(across_m, frames[link][:3, :3].T)
    else:
        before = points_of(hulls, tree.frames(anatomy.chain[-2].child), tree.body(anatomy.chain[-2].child))
        joint = tree.frames(anatomy.chain[-2].child)[anatomy.palm]
        behind_m = ((before.mean(axis=0) if len(before) else 0.0) - joint[:3, 3]) @ joint[:3, :3]
        out = last.axis * (1.0 if (out_m - behind_m) @ last.axis >= 0 else -1.0)
    if len(points_m):
        at_m = at_m + ((points_m - at_m) @ out).max() * out
    side = next(axis for axis in frames[link][:3, :3].T if abs(axis @ out) < 0.8)
    return link, np.linalg.inv(frames[link]) @ _frame(at_m, side, out)


def measure_gripper(
    tree: Tree, hulls: Hulls, anatomy: Anatomy, settings: RobotSettings
) -> tuple[Gripper, Floats] | None:
    """The gripper and its tool frame, or None if nothing on the palm has a shape and moves."""
    palm = anatomy.palm
    moving = [joint for joint in tree.below(palm) if joint.moves]
    branches = [
        [first.child, *(joint.child for joint in tree.below(first.child))] for first in tree.branches(palm)
    ]
    branches = [links for links in branches if any(hulls[link] for link in links)]
    leaders = [joint for joint in moving if not joint.mimic]
    if not branches or not leaders:
        return None
    if strays := [j.name for j in moving if j.mimic and tree.joints[j.mimic.leader] not in leaders]:
        raise InputError(f"joint {strays[0]!r} is part of the gripper, and mimics a joint that is not")
    hand_axes = tree.frames(palm)[moving[0].parent][:3, :3].T
    out, stretched = _stretched(tree, hulls, anatomy, branches, leaders, hand_axes)
    frames = tree.frames(palm, stretched)
    tips, length_m = _tips(tree, hulls, palm, branches, frames, out)
    has_fixed_jaw = tips[-1].link in tree.body(palm)
    centres_m = np.array([tip.at(frames).mean(axis=0) for tip in tips])
    middle_m = centres_m.mean(axis=0)
    # Of three fingers, the thumb is the one farthest from the middle.
    thumb = int(np.argmax(np.linalg.norm(np.cross(centres_m - middle_m, out), axis=1).round(4)))
    spread_m = centres_m[0 if has_fixed_jaw else thumb] - middle_m
    across = (
        _snapped(spread_m - (spread_m @ out) * out, hand_axes)
        if len(tips) > 1
        else _swing(frames, moving[0], out)
    )
    across = _frame(middle_m, across, out)[:3, 0]
    sides = np.where((centres_m - middle_m) @ across >= 0, 1.0, -1.0)
    pad_m = (tips[-1].at(frames) @ across).max() if has_fixed_jaw else middle_m @ across

    def pads_m(positions: dict[str, float]) -> Floats:
        """How far each tip stands off the plane where the fingers meet."""
        placed = tree.frames(palm, positions)
        return np.array(
            [(side * (tip.at(placed) @ across - pad_m)).min() for tip, side in zip(tips, sides, strict=True)]
        )

    ends = {}
    for joint in leaders:
        given = settings.gripper.get(joint.name)
        values = _samples(joint, stretched[joint.name], 61)
        offs_m = np.array([pads_m(stretched | {joint.name: value}) for value in values])
        if not given and np.ptp(offs_m, axis=0).max() < _STILL_M:
            return _without(joint, tree, hulls, anatomy, settings)
        ends[joint.name] = (given.closed, given.open) if given else _travel(values, offs_m)
        if ends[joint.name][0] == ends[joint.name][1] or not all(
            joint.limit.lower <= end <= joint.limit.upper for end in ends[joint.name]
        ):
            raise InputError(
                f"gripper: {joint.name!r} needs two different positions, `closed` and `open`, "
                f"from {joint.limit.lower:g} to {joint.limit.upper:g}"
            )

    def at(opening: float) -> dict[str, float]:
        return {name: closed + opening * (opened - closed) for name, (closed, opened) in ends.items()}

    offs_m = np.array([pads_m(at(opening)) for opening in np.linspace(0, 1, 21)])
    gaps_m = sum(offs_m[:, sides == side].min(axis=1) for side in set(sides))
    gaps_m = np.maximum.accumulate(np.maximum(gaps_m, 0.0))
    shut = tree.frames(palm, at(0.0))
    end_m = max(float((tip.at(shut) @ out).max()) for tip in tips)
    depth_m = min(_DEPTH * length_m, builtin.FINGERTIP_M)
    # A frame that the file itself puts between the pads is the maker's own tool centre point.
    for link in tree.body(palm)[1:]:
        own_m = frames[link][:3, 3]
        aside_m = np.linalg.norm(np.cross(own_m - middle_m, out))
        if not hulls[link] and 0.002 < end_m - own_m @ out < _DEEPEST_M and aside_m < _DEEPEST_M:
            depth_m = end_m - float(own_m @ out)
    stand_off_m = min(_STAND_OFF * length_m, gaps_m[-1] / 2) if has_fixed_jaw else 0.0
    tool = _frame(middle_m, across, out)
    tool[:3, 3] += (pad_m + stand_off_m - middle_m @ across) * across + (
        end_m - depth_m - middle_m @ out
    ) * out
    joints = [*leaders, *(joint for joint in moving if joint.mimic)]
    gears = [joint.mimic or Mimic(joint.name) for joint in joints]
    closed, opened = (
        tuple(gear.multiplier * at(end)[gear.leader] + gear.offset for gear in gears) for end in (0, 1)
    )
    gripper = Gripper(
        tuple(joint.name for joint in joints),
        closed,
        opened,
        tuple(tip.link for tip in tips),
        tuple(gaps_m.round(6).tolist()),
        float(2 * stand_off_m or gaps_m[-1]),
        depth_m,
        -stand_off_m if has_fixed_jaw else None,
    )
    return gripper, tool


def _without(
    idle: TreeJoint, tree: Tree, hulls: Hulls, anatomy: Anatomy, settings: RobotSettings
) -> tuple[Gripper, Floats] | None:
    """Measure again with a joint held still, such as one that turns only a motor's horn."""
    for joint in list(tree.joints.values()):
        if joint is idle or (joint.mimic and joint.mimic.leader == idle.name):
            tree.lock(joint)
    tree.warnings.append(f"it moves no fingertip, so held still: {idle.name}")
    return measure_gripper(tree, hulls, anatomy, settings)


def _stretched(
    tree: Tree,
    hulls: Hulls,
    anatomy: Anatomy,
    branches: list[list[str]],
    leaders: list[TreeJoint],
    hand_axes: Floats,
) -> tuple[Floats, dict[str, float]]:
    """The direction out of the gripper, and the positions at which the fingers reach farthest along it."""
    palm, links = anatomy.palm, [link for branch in branches for link in branch]
    positions = {joint.name: (joint.limit.lower + joint.limit.upper) / 2 for joint in leaders}
    frames = tree.frames(palm, positions)
    fingers_m, fixed_m = points_of(hulls, frames, links), points_of(hulls, frames, tree.body(palm))
    out_m = (fingers_m.min(axis=0) + fingers_m.max(axis=0)) / 2
    if len(branches) == 1 and len(fixed_m):
        out_m = fixed_m[np.linalg.norm(fixed_m, axis=1).argmax()]
    out = _snapped(out_m, np.vstack([anatomy.chain[-1].axis, hand_axes]))
    for joint in leaders:
        if joint.kind != "prismatic":
            own = [
                link
                for link in links
                if any(joint.name in (j.name, j.mimic and j.mimic.leader) for j in tree.above(link))
            ]
            values = _samples(joint, positions[joint.name], 21)
            placed = (
                points_of(hulls, tree.frames(palm, positions | {joint.name: value}), own) for value in values
            )
            positions[joint.name] = float(
                values[np.argmax([(each @ out).max(initial=-np.inf) for each in placed])]
            )
    return out, positions


def _tips(
    tree: Tree, hulls: Hulls, palm: str, branches: list[list[str]], frames: dict[str, Floats], out: Floats
) -> tuple[list[_Tip], float]:
    """The tips of the branches that reach the end, then that of a fixed jaw; and the length of a finger."""

    def heights_m(links: list[str]) -> Floats:
        return points_of(hulls, frames, links) @ out

    longest = max(branches, key=lambda links: heights_m(links).max())
    end_m, length_m = heights_m(longest).max(), float(np.ptp(heights_m(longest)))

    def tip_of(links: list[str]) -> list[_Tip]:
        link = max(links, key=lambda name: heights_m([name]).max(initial=-np.inf))
        top_m = heights_m([link]).max(initial=-np.inf)
        if top_m < end_m - _TIP * length_m:
            return []
        return [_Tip(link, np.vstack(hulls[link])[heights_m([link]) > top_m - _TIP * length_m])]

    tips = [tip for links in branches for tip in tip_of(links)]
    return (tips if len(tips) > 1 else tips + tip_of(tree.body(palm))), length_m


def _samples(joint: TreeJoint, around: float, count: int) -> Floats:
    """Across the joint's range, or a quarter turn each way for a finger that could turn right round."""
    lower, upper = joint.limit.lower, joint.limit.upper
    if joint.kind == "revolute" and upper - lower > 4:
        lower, upper = max(lower, around - np.pi / 2), min(upper, around + np.pi / 2)
    return np.linspace(lower, upper, count)


def _travel(values: Floats, offs_m: Floats) -> tuple[float, float]:
    """Closed and open: from where the tips that this joint moves are widest, until they meet or turn back."""
    off_m = offs_m[:, np.ptp(offs_m, axis=0) >= _STILL_M].mean(axis=1)
    opened = closed = int(off_m.argmax())
    step = -1 if off_m[: opened + 1].min() < off_m[opened:].min() else 1
    while (
        0 <= closed + step < len(values) and off_m[closed] > -0.001 and off_m[closed + step] < off_m[closed]
    ):
        closed += step
    return float(values[closed]), float(values[opened])


def _swing(frames: dict[str, Floats], joint: TreeJoint, out: Floats) -> Floats:
    axis = frames[joint.child][:3, :3] @ joint.axis
    return axis if joint.kind == "prismatic" else np.cross(axis, out)


def _snapped(direction: Floats, axes: Floats) -> Floats:
    """As a unit vector: along the first of `axes` that is within 25° of it, either way."""
    direction = direction / (np.linalg.norm(direction) or 1.0)
    near = [np.sign(axis @ direction) * axis for axis in axes if abs(axis @ direction) > 0.9]
    snapped: Floats = near[0] if near else direction
    return snapped


def _frame(position_m: Floats, across: Floats, out: Floats) -> Floats:
    sideways = np.cross(out, across)
    if (length := np.linalg.norm(sideways)) < 1e-6:
        raise InputError(
            "its fingers do not close across the gripper; list them under `gripper` in a YAML file"
        )
    sideways /= length
    return transform(position_m, np.column_stack([np.cross(sideways, out), sideways, out]))
