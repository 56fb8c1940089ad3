"""LeRobot's name and unit for each axis of any robot, and the conversion to the lab's own.

The lab's axes are each arm's joints in radians or metres, and then its opening from 0 to 1. LeRobot's are
called `NAME.pos`, and are in degrees or millimetres, with the gripper from 0 to 100.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args
from xml.etree.ElementTree import fromstring

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.axes import stroke_s
from robolab_ros.models.cell import Cell, MountedArm
from robolab_ros.records import Record
from robolab_ros.robots.tree import Tree
from robolab_ros.tasks.features import ENVIRONMENT, STATE

Units = Literal["degrees", "normalized", "radians"]
"""LeRobot's; those of its `use_degrees=False`, from -100 to 100; and the lab's, as in version 1's data."""
UNITS: tuple[Units, ...] = get_args(Units)

# From zero to each end stop, as owners' calibration files typically have it. The URDF stops a little short.
_SO_TRAVEL_DEG = {
    "shoulder_pan": 118,
    "shoulder_lift": 104,
    "elbow_flex": 97,
    "wrist_flex": 102,
    "wrist_roll": 180,
}
# The upper arm, the forearm and the hand at the zero of the maker's `so101_new_calib.urdf`.
_SO_LENGTHS_M, _SO_ELEVATIONS_DEG = (0.116, 0.135), (76.03, 2.21, 0.0)


class LeRobotMotor(Record):
    """LeRobot's value = `scale` × the lab's + `offset`. Limits and speed are in LeRobot's unit."""

    name: str
    side: str
    is_gripper: bool
    joints: dict[str, tuple[float, float]]
    """For each joint that it moves, the position at a value of 0, and what each unit adds to that."""
    lower: float
    upper: float
    speed: float
    scale: float
    offset: float


class Motors(Record):
    """A robot as LeRobot describes it."""

    robot_type: str
    units: Units
    motors: list[LeRobotMotor]

    @property
    def names(self) -> list[str]:
        return [motor.name for motor in self.motors]

    def columns(self, environment: list[str]) -> dict[str, list[str]]:
        """The names in each vector of a data set. It has the environment's state only if that has names."""
        return {"action": self.names, STATE: self.names} | ({ENVIRONMENT: environment} if environment else {})

    def to_lerobot(self, axes: ArrayLike) -> NDArray[np.float32]:
        """A state or an action, or rows of them."""
        scales, offsets = self._line
        return np.array(scales * np.asarray(axes) + offsets, np.float32)

    def from_lerobot(self, values: ArrayLike) -> NDArray[np.float32]:
        scales, offsets = self._line
        return np.array((np.asarray(values) - offsets) / scales, np.float32)

    def of_joints(self, positions: ArrayLike) -> NDArray[np.float32]:
        """LeRobot's values, from the position of each motor's first joint."""
        zeros, per_unit = np.array([next(iter(motor.joints.values())) for motor in self.motors]).T
        return np.array((np.asarray(positions) - zeros) / per_unit, np.float32)

    @cached_property
    def _line(self) -> tuple[Floats, Floats]:
        scales, offsets = np.array([(motor.scale, motor.offset) for motor in self.motors]).T.copy()
        return scales, offsets


@dataclass(frozen=True)
class _Range:
    """LeRobot's 0, and its signed 100 when it is normalised, in the lab's unit."""

    name: str
    zero: float
    span: float


def motors_of(cell: Cell, units: Units = "degrees") -> Motors:
    """An SO-100 or SO-101 is known by its shape, so any URDF of one gives the values of the real arm."""
    tree, motors, robot_type = Tree(fromstring(cell.urdf)), [], cell.name
    for side, arm in cell.arms.items():
        if ranges := _so_ranges(cell, tree, arm):
            robot_type = "bi_so_follower" if len(cell.arms) > 1 else "so_follower"
        ranges = ranges or _own_ranges(cell, arm)
        for joint, found in zip((*arm.joints, ""), ranges, strict=True):
            name = f"{side}_" * (len(cell.arms) > 1) + f"{found.name}.pos"
            scale = 100 / found.span
            if joint:
                limit, moved = cell.limits[joint], {joint: (0.0, 1.0)}
                ends, speed = (limit.lower, limit.upper), limit.velocity
                if units == "degrees":
                    slides = tree.joints[joint].kind == "prismatic"
                    scale = math.copysign(1000 if slides else math.degrees(1), scale)
            else:
                fingers = zip(arm.gripper.joints, arm.gripper.closed, arm.gripper.open, strict=True)
                moved = {finger: (closed, opened - closed) for finger, closed, opened in fingers}
                ends, speed = (0.0, 1.0), 1 / stroke_s(cell, arm.gripper)
            zero = found.zero
            if units == "radians":
                name, scale, zero = joint or f"{side}_opening", 1.0, 0.0
            lower, upper = sorted(scale * (end - zero) for end in ends)
            motors.append(
                LeRobotMotor(
                    name=name,
                    side=side,
                    is_gripper=not joint,
                    joints={each: (at + gear * zero, gear / scale) for each, (at, gear) in moved.items()},
                    lower=lower,
                    upper=upper,
                    speed=abs(scale) * speed,
                    scale=scale,
                    offset=0.0 - scale * zero,
                )
            )
    if units == "radians":
        robot_type = cell.name
    return Motors(robot_type=robot_type, units=units, motors=motors)


def _own_ranges(cell: Cell, arm: MountedArm) -> list[_Range]:
    """The URDF's zeros and directions."""
    limits = {name.removeprefix(arm.prefix): cell.limits[name] for name in arm.joints}
    joints = [_Range(name, 0.0, max(-limit.lower, limit.upper)) for name, limit in limits.items()]
    return [*joints, _Range("gripper_opening" if "gripper" in limits else "gripper", 0.0, 1.0)]


def _so_ranges(cell: Cell, tree: Tree, arm: MountedArm) -> list[_Range]:
    """Empty for any other arm.

    At LeRobot's zero the upper arm stands up and the rest points ahead. A positive turn is to the right
    at the base, down at the next three joints, and about the backward axis at the wrist.
    """
    joints, gripper = [tree.joints[name] for name in arm.joints], arm.gripper
    if len(joints) != len(_SO_TRAVEL_DEG) or any(joint.kind == "prismatic" for joint in joints):
        return []
    frames, up = tree.frames(tree.root), np.array([0.0, 0.0, 1.0])
    pan_m, *pivots_m, _ = (frames[joint.child][:3, 3] for joint in joints)
    pan, *pitches, roll = (frames[joint.child][:3, :3] @ joint.axis for joint in joints)
    ahead = np.cross(pitches[0], up)
    ahead *= np.sign(ahead @ (pivots_m[0] - pan_m))
    tool, left = frames[arm.tool_link], np.cross(up, ahead)
    back = -np.sign(roll @ tool[:3, 2]) * roll
    links_m = np.array([*np.diff(pivots_m, axis=0), -back]) @ np.array([ahead, up]).T
    signs = np.array([-pan @ up, *(pitches @ left), roll @ back])
    lengths_m = np.linalg.norm(links_m, axis=1)
    if not np.allclose([*lengths_m, *np.abs(signs)], [*_SO_LENGTHS_M, 1, 1, 1, 1, 1, 1], 0.02, 0):
        return []
    raised_deg = np.degrees(np.arctan2(links_m[:, 1], links_m[:, 0])) - _SO_ELEVATIONS_DEG
    # At zero the moving jaw is on top. No end stop fixes that, so a file's own small offset is kept.
    jaw, top = -np.sign(gripper.fixed_jaw_m or 1) * tool[:3, 0], np.cross(left, back)
    rolled_deg = 90 * round(math.degrees(math.atan2(np.cross(jaw, top) @ back, jaw @ top)) / 90)
    turns_deg = np.array([0.0, *np.diff(raised_deg, prepend=0), rolled_deg]).round(1)
    ranges = []
    for joint, (name, travel_deg), sign, turn_deg in zip(
        joints, _SO_TRAVEL_DEG.items(), signs.round(), turns_deg, strict=True
    ):
        zero, middle = sign * math.radians(turn_deg), (joint.limit.lower + joint.limit.upper) / 2
        zero -= math.tau * round((zero - middle) / math.tau)
        ranges.append(_Range(name, zero, sign * math.radians(travel_deg)))
    # 0 and 100 are the jaw's end stops, and the lab's full opening is short of the second.
    limit, closed, opened = cell.limits[gripper.joints[0]], gripper.closed[0], gripper.open[0]
    shut, widest = sorted((end - closed) / (opened - closed) for end in (limit.lower, limit.upper))
    return [*ranges, _Range("gripper", shut, widest - shut)]
