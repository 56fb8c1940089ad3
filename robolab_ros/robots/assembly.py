"""From a robot's XML to a cell: mend it, find its arm and gripper, try it out, and bolt it to the table."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.models import dual_arms as builtin
from robolab_ros.models.cell import BUILTIN_REACH_M, Cell, Gripper, MountedArm, WorkArea, mounts_m
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.models.urdf import Joint, Link, Robot
from robolab_ros.motion.pose import rotation_matrix
from robolab_ros.robots import survey
from robolab_ros.robots.anatomy import Anatomy, fill_limits, find_arm, lock_the_rest, override, points_of
from robolab_ros.robots.gripper import add_gripper, measure_gripper
from robolab_ros.robots.model import MARGIN_M
from robolab_ros.robots.settings import RobotSettings
from robolab_ros.robots.solids import Hulls, give_inertia, hull_corners, read_solids
from robolab_ros.robots.tree import Tree, fixed_joint, listing, transform, urdf_text
from robolab_ros.robots.urdf_arm import UrdfArm

LEAST_REACH_M, MOST_REACH_M = 0.1, 5.0
# Past this, PyBullet's motors fail without a word.
MOST_JOINTS = 120

# A joint reaches its top speed in this time, if this share of the effort that gravity leaves will do it.
_RAMP_S, _EFFORT_SHARE = 0.125, 0.7
_SOFTEST_GRIP_N, _GRIP_N, _HARDEST_GRIP_N = 5.0, builtin.FINGER_LIMIT.effort, 150.0
# The hardest grip is for fingers that open this far. Smaller ones would squeeze their small objects out.
_USUAL_GAP_M = 2 * builtin.FINGER_TRAVEL_M
# What an estimated effort lifts besides the arm, and how far ahead the table must go, at a scale of 1.
_PAYLOAD_KG, _FARTHEST_M = 0.5, 0.7
_ANY_JERK = 1e9
_OUR_LINKS = ("world", "table")


def assemble(robot: Element, settings: RobotSettings, arms: int) -> Cell:
    """Raises InputError."""
    tree = Tree(robot)
    tree.name = settings.name or tree.name
    tree.vacate(*_OUR_LINKS, "table_mount")
    hulls = read_solids(tree)
    anatomy = find_arm(tree, hulls, settings)
    fill_limits(tree, settings)
    lock_the_rest(tree, anatomy, settings)
    if not (measured := measure_gripper(tree, hulls, anatomy, settings)):
        for joint in tree.below(anatomy.palm):
            if joint.moves:
                tree.lock(joint)
        add_gripper(tree, hulls, anatomy, settings.flange)
        measured = measure_gripper(tree, hulls, anatomy, settings.model_copy(update={"gripper": {}}))
        assert measured
    draft = _Draft(tree, hulls, anatomy, *_tool(tree, anatomy, settings, *measured))
    draft.touching = survey.neighbours(tree, [link for link in hulls if hulls[link]], anatomy.palm)
    for pair in settings.touching:
        first, second = (link if link == "table" else tree.link(link, "touching") for link in pair)
        draft.touching.append((first, second))
    _try_out(draft, settings)
    if (axes := len(anatomy.driven)) < 6:
        tree.warnings.append(
            f"with {axes} axes it goes to a target's position, in the nearest orientation that it can"
        )
    cell = draft.cell(arms)
    if (joints := cell.urdf.count("<joint ")) > MOST_JOINTS:
        raise InputError(
            f"on the table it has {joints} joints, fixed ones included, and physics takes {MOST_JOINTS}"
        )
    home = np.array(draft.home)
    if arms == 2 and UrdfArm(cell, "right").obstacle(home[None], home, MARGIN_M / 2):
        raise InputError("home: in that pose the two arms touch each other")
    return cell


@dataclass
class _Draft:
    tree: Tree
    hulls: Hulls
    anatomy: Anatomy
    gripper: Gripper
    tool_link: str
    is_our_tool: bool
    touching: list[tuple[str, str]] = field(default_factory=list)
    reach_m: float = BUILTIN_REACH_M
    heading_rad: float = 0.0
    home: tuple[float, ...] = ()
    accelerations: tuple[float, ...] = ()
    area: WorkArea = field(default_factory=WorkArea)

    @cached_property
    def sweeps(self) -> dict[str, tuple[Vector3, ...]]:
        palm, gripper = self.anatomy.palm, self.gripper
        poses = [
            self.tree.frames(palm, dict(zip(gripper.joints, gripper.positions(opening), strict=True)))
            for opening in np.linspace(0, 1, 13)
        ]
        moving = [link for link in poses[0] if link not in self.tree.body(palm) and self.hulls.get(link)]
        swept = {link: np.vstack([points_of(self.hulls, each, [link]) for each in poses]) for link in moving}
        return {
            link: tuple(map(tuple, hull_corners(points).round(6).tolist())) for link, points in swept.items()
        }

    def model(self) -> UrdfArm:
        return UrdfArm(self.cell(1, final=False), "right")

    def cell(self, count: int, final: bool = True) -> Cell:
        tree, scale = self.tree, self.reach_m / BUILTIN_REACH_M
        size_m = (builtin.TABLE_SIZE_M[0] * max(scale, 0.5), builtin.TABLE_SIZE_M[1] * max(scale, 0.5))
        farthest_m = scale * self.area.spot_m(_FARTHEST_M, 0.0)[0] - mounts_m(1, scale)["right"][0]
        size_m = max(size_m[0], 2 * farthest_m), size_m[1]
        stand = Robot(
            "", (Link("world"), builtin.table_link(size_m)), (Joint("table_mount", "fixed", *_OUR_LINKS),)
        )
        elements = list(fromstring(stand.to_urdf()))
        cell = Cell(
            tree.name, "", {}, {}, self.reach_m, size_m, warnings=tuple(tree.warnings), area=self.area
        )
        touching = []
        moving = [joint for joint in tree.below(tree.root) if joint.moves]
        order = [joint.name for joint in self.anatomy.driven] + list(self.gripper.joints)
        order += [joint.name for joint in moving if joint.name not in order]
        for side, mount_m in mounts_m(count, scale).items():
            prefix = f"{side}_" if count > 1 else ""
            names = self._link_names(side, prefix, final)
            elements.append(
                fixed_joint(
                    prefix + tree.unused("arm_mount"), "table", names[tree.root], self._mount(mount_m)
                )
            )
            elements += tree.elements(names, prefix)
            gripper = replace(
                self.gripper,
                joints=tuple(prefix + name for name in self.gripper.joints),
                finger_links=tuple(names[link] for link in self.gripper.finger_links),
            )
            joints = tuple(prefix + joint.name for joint in self.anatomy.driven)
            middle = tuple((j.limit.lower + j.limit.upper) / 2 for j in self.anatomy.driven)
            cell.arms[side] = MountedArm(
                joints,
                self.accelerations or (1.0,) * len(joints),
                self.home or middle,
                names[tree.root],
                names[self.tool_link],
                mount_m,
                gripper,
                prefix,
                tuple(joint.stated.get("jerk", _ANY_JERK) for joint in self.anatomy.driven),
            )
            cell.limits.update({prefix + name: tree.joints[name].limit for name in order})
            cell.mimics.update(
                {prefix + j.name: replace(j.mimic, leader=prefix + j.mimic.leader) for j in moving if j.mimic}
            )
            cell.hulls.update(
                {
                    names[link]: tuple(tuple(map(tuple, hull.round(6).tolist())) for hull in own)
                    for link, own in self.hulls.items()
                    if own
                }
            )
            cell.sweeps.update({names[link]: corners for link, corners in self.sweeps.items()})
            standing = [(link, "table") for link in tree.body(tree.root) if self.hulls.get(link)]
            touching += [
                (names[a], "table" if b == "table" else names[b])
                for a, b in (sorted(pair, key="table".__eq__) for pair in self.touching + standing)
            ]
        elements.sort(key=lambda element: ("material", "link", "joint").index(element.tag))
        return replace(cell, urdf=urdf_text(tree.name, elements), touching=tuple(touching))

    def _link_names(self, side: Side, prefix: str, final: bool) -> dict[str, str]:
        names = {link: prefix + link for link in self.tree.links}
        if self.is_our_tool and final:
            del names[self.tool_link]
            name = f"{side}_tool"
            names[self.tool_link] = f"{name}_frame" if name in names.values() else name
        return names

    def _mount(self, mount_m: tuple[float, float, float]) -> Floats:
        """The root link's frame that puts the first axis over the spot, and the base on the table."""
        frames = self.tree.frames(self.tree.root)
        base_m = points_of(
            self.hulls, frames, [link for link in self.tree.body(self.tree.root) if link in self.hulls]
        )
        lowest_m = float(base_m[:, 2].min(initial=0.0))
        turn = rotation_matrix((0.0, 0.0, math.pi - self.heading_rad))
        foot_m = np.append(frames[self.anatomy.chain[0].child][:2, 3], lowest_m if lowest_m < -0.005 else 0.0)
        return transform(mount_m - turn @ foot_m, turn)


def _tool(
    tree: Tree, anatomy: Anatomy, settings: RobotSettings, gripper: Gripper, frame: Floats
) -> tuple[Gripper, str, bool]:
    if not settings.tool_frame:
        give_inertia(tree, link := tree.attach("tool", anatomy.palm, frame), [])
        return gripper, link, True
    if tree.link(settings.tool_frame, "tool_frame") not in tree.body(anatomy.palm):
        raise InputError(
            f"tool_frame: {settings.tool_frame!r} is not fixed to the arm's last link, {anatomy.palm!r}"
        )
    ours_m = (np.linalg.inv(tree.frames(anatomy.palm)[settings.tool_frame]) @ frame)[:3, 3]
    jaw_m = None if gripper.fixed_jaw_m is None else gripper.fixed_jaw_m + ours_m[0]
    return (
        replace(gripper, fingertip_m=gripper.fingertip_m + ours_m[2], fixed_jaw_m=jaw_m),
        settings.tool_frame,
        False,
    )


def _try_out(draft: _Draft, settings: RobotSettings) -> None:
    tree, model = draft.tree, draft.model()
    draft.reach_m = survey.reach_m(model)
    if not LEAST_REACH_M <= draft.reach_m <= MOST_REACH_M:
        raise InputError(
            f"it reaches {draft.reach_m:g} m, and the limits are {LEAST_REACH_M:g} and {MOST_REACH_M:g} m. "
            "A URDF's lengths are in metres"
        )
    draft.touching += survey.always_touching(tree, model)
    model = draft.model()
    home = survey.find_home(model, may_flip=draft.is_our_tool)
    angles = dict(
        zip(model.arm.joints, home.angles.round(6).clip(model.lower, model.upper).tolist(), strict=True)
    )
    for name, angle in settings.home.items():
        if name not in angles:
            raise InputError(f"home: the arm has no joint {name!r}; {suggestion(name, angles)}")
        limit = tree.joints[name].limit
        if not limit.lower <= angle <= limit.upper:
            raise InputError(f"home: {name} goes from {limit.lower:g} to {limit.upper:g}, not to {angle:g}")
    draft.home, draft.heading_rad = tuple((angles | settings.home).values()), home.heading_rad
    if touched := survey.collision(model, np.array(draft.home)):
        raise InputError(f"home: in that pose it touches {touched}")
    if not home.points_down:
        tree.warnings.append("no pose was found in which its gripper points down at the table")
    if home.flipped:
        mount = tree.above(draft.tool_link)[-1]
        mount.origin = mount.origin @ np.diag((-1.0, -1.0, 1.0, 1.0))
        jaw_m = draft.gripper.fixed_jaw_m
        draft.gripper = replace(draft.gripper, fixed_jaw_m=None if jaw_m is None else -jaw_m)
    draft.accelerations = _rate_drives(draft, model, settings)
    draft.area = survey.work_area(draft.model())


def _rate_drives(draft: _Draft, model: UrdfArm, settings: RobotSettings) -> tuple[float, ...]:
    """Each joint's acceleration. A drive with no effort, or too little to hold the arm up, gets enough."""
    tree, accelerations = draft.tree, []
    lacking, weak = list[str](), list[str]()
    payloads = GRAVITY_M_S2 * _PAYLOAD_KG * model.scale**2 * model.levers_m
    for joint, payload, weight, inertia in zip(
        draft.anatomy.driven, payloads, *survey.loads(model), strict=True
    ):
        given, quickest = override(settings, joint.name), joint.limit.velocity / _RAMP_S
        if joint.limit.effort < 1.15 * weight + inertia and given.effort is None:
            (weak if joint.limit.effort else lacking).append(joint.name)
            joint.stated["effort"] = float(
                f"{max(1.5 * weight + payload + inertia * quickest / _EFFORT_SHARE, 0.1):.2g}"
            )
        spare = _EFFORT_SHARE * (joint.limit.effort - weight)
        if spare <= 0:
            tree.warnings.append(
                f"{joint.name} needs an effort of {weight:.3g} to hold the arm out, so the arm will sag"
            )
        able = float(f"{min(max(spare / inertia, 0.5), quickest):.3g}")
        accelerations.append(given.acceleration or min(able, joint.stated.get("acceleration", math.inf)))
    lacking += _rate_grip(tree, draft.gripper, model.scale, settings)
    for joint in tree.joints.values():
        if joint.mimic and not joint.limit.effort:
            joint.stated["effort"] = tree.joints[joint.mimic.leader].limit.effort
    for names, fault in ((lacking, "no effort limit"), (weak, "an effort too low to hold the arm up")):
        if names:
            tree.warnings.append(f"{fault}, so one is estimated: {listing(names)}")
    return tuple(accelerations)


def _rate_grip(tree: Tree, gripper: Gripper, scale: float, settings: RobotSettings) -> list[str]:
    """Bring the grip to a force that suits, and give the joints that had no effort.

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
    hardest_n = round(max(_HARDEST_GRIP_N * min(gap_m / _USUAL_GAP_M, 1.0) ** 2, 10.0))
    force_n = float(efforts @ travels / gap_m)
    fitting_n = min(max(force_n, _SOFTEST_GRIP_N * min(scale, 1.0)), hardest_n)
    if fitting_n != force_n and not any(override(settings, joint.name).effort for joint in joints):
        efforts *= fitting_n / force_n
        tree.warnings.append(
            f"its limits give a grip of {force_n:.4g} N, so {fitting_n:.3g} N is used instead"
        )
    for joint, effort in zip(joints, efforts, strict=True):
        joint.stated["effort"] = float(f"{effort:.4g}")
    return lacking
