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
from robolab_ros.models.urdf import Joint, Link, Robot
from robolab_ros.motion.pose import rotation_matrix
from robolab_ros.robots import survey
from robolab_ros.robots.anatomy import Anatomy, find_arm, lock_the_rest, points_of
from robolab_ros.robots.gripper import add_gripper, measure_gripper
from robolab_ros.robots.limits import fill_limits, rate_drives
from robolab_ros.robots.model import MARGIN_M
from robolab_ros.robots.settings import RobotSettings
from robolab_ros.robots.solids import Hulls, give_inertia, hull_corners, read_solids
from robolab_ros.robots.tree import Tree, fixed_joint, transform, urdf_text
from robolab_ros.robots.urdf_arm import UrdfArm

LEAST_REACH_M, MOST_REACH_M = 0.1, 5.0
# Past this, PyBullet's motors fail without a word.
MOST_JOINTS = 120

# How far ahead of the arm the table must go, at a scale of 1.
_FARTHEST_M = 0.7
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
    found = _Description(tree, hulls, anatomy, *_tool(tree, anatomy, settings, *measured))
    found.touching = survey.neighbours(tree, [link for link in hulls if hulls[link]], anatomy.palm)
    for pair in settings.touching:
        first, second = (link if link == "table" else tree.link(link, "touching") for link in pair)
        found.touching.append((first, second))
    _try_out(found, settings)
    if (axes := len(anatomy.driven)) < 6:
        tree.warnings.append(
            f"with {axes} axes it goes to a target's position, in the nearest orientation that it can"
        )
    cell = found.cell(arms)
    if (joints := cell.urdf.count("<joint ")) > MOST_JOINTS:
        raise InputError(
            f"on the table it has {joints} joints, fixed ones included, and physics takes {MOST_JOINTS}"
        )
    home = np.array(found.home)
    if arms == 2 and UrdfArm(cell, "right").obstacle(home[None], home, MARGIN_M / 2):
        raise InputError("home: in that pose the two arms touch each other")
    return cell


@dataclass
class _Description:
    """What has been found out about the arm so far."""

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
        return {link: _stored(hull_corners(points_m)) for link, points_m in swept.items()}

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
            bolt = prefix + tree.unused("arm_mount")
            elements.append(fixed_joint(bolt, "table", names[tree.root], self._mount(mount_m)))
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
            cell.hulls.update({names[at]: tuple(map(_stored, own)) for at, own in self.hulls.items() if own})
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

    def _mount(self, mount_m: Vector3) -> Floats:
        """The root link's frame that puts the first axis over the spot, and the base on the table."""
        frames = self.tree.frames(self.tree.root)
        base_m = points_of(self.hulls, frames, self.tree.body(self.tree.root))
        lowest_m = float(base_m[:, 2].min(initial=0.0))
        turn = rotation_matrix((0.0, 0.0, math.pi - self.heading_rad))
        foot_m = np.append(frames[self.anatomy.chain[0].child][:2, 3], lowest_m if lowest_m < -0.005 else 0.0)
        return transform(mount_m - turn @ foot_m, turn)


def _stored(corners_m: Floats) -> tuple[Vector3, ...]:
    return tuple(map(tuple, corners_m.round(6).tolist()))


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


def _try_out(found: _Description, settings: RobotSettings) -> None:
    tree, model = found.tree, found.model()
    found.reach_m = survey.reach_m(model)
    if not LEAST_REACH_M <= found.reach_m <= MOST_REACH_M:
        raise InputError(
            f"it reaches {found.reach_m:g} m, and the limits are {LEAST_REACH_M:g} and {MOST_REACH_M:g} m. "
            "A URDF's lengths are in metres"
        )
    found.touching += survey.always_touching(tree, model)
    model = found.model()
    home = survey.find_home(model, may_flip=found.is_our_tool)
    angles = dict(
        zip(model.arm.joints, home.angles.round(6).clip(model.lower, model.upper).tolist(), strict=True)
    )
    for name, angle in settings.home.items():
        if name not in angles:
            raise InputError(f"home: the arm has no joint {name!r}; {suggestion(name, angles)}")
        limit = tree.joints[name].limit
        if not limit.lower <= angle <= limit.upper:
            raise InputError(f"home: {name} goes from {limit.lower:g} to {limit.upper:g}, not to {angle:g}")
    found.home, found.heading_rad = tuple((angles | settings.home).values()), home.heading_rad
    if touched := survey.collision(model, np.array(found.home)):
        raise InputError(f"home: in that pose it touches {touched}")
    if not home.points_down:
        tree.warnings.append("no pose was found in which its gripper points down at the table")
    if home.flipped:
        mount = tree.above(found.tool_link)[-1]
        mount.origin = mount.origin @ np.diag((-1.0, -1.0, 1.0, 1.0))
        jaw_m = found.gripper.fixed_jaw_m
        found.gripper = replace(found.gripper, fixed_jaw_m=None if jaw_m is None else -jaw_m)
    found.accelerations = rate_drives(tree, model, settings)
    found.area = survey.work_area(found.model())
