"""A work cell as plain data: one or two arms on a table, with all that physics and a controller need to know.

`robolab_ros.robots.load_robot` makes one from any URDF. Frame `world` is on the floor under the table's
centre, with x away from the operator and z up. The arms face the operator. A tool frame lies between the
finger pads, with z out of the gripper and x along the fingers' travel.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.models import dual_arms as builtin
from robolab_ros.models.dual_arms import SIDES, TABLE_HEIGHT_M, Side
from robolab_ros.models.shapes import Origin
from robolab_ros.models.urdf import Limit, Robot

BUILTIN_REACH_M = builtin.UPPER_ARM_M + builtin.FOREARM_M + builtin.TOOL_M


@dataclass(frozen=True)
class Mimic:
    """position = multiplier × the leader's position + offset. A leader is never itself a follower."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Gripper:
    """Its joints move as one, in a straight line from `closed` (opening 0) to `open` (opening 1)."""

    joints: tuple[str, ...]
    """Every moving joint, mimic joints included. The first is driven."""
    closed: tuple[float, ...]
    open: tuple[float, ...]
    finger_links: tuple[str, ...]
    """The links that carry the pads. A fixed jaw's link is the last."""
    gaps_m: tuple[float, ...]
    """The gap between the fingertips at evenly spaced openings from 0 to 1."""
    widest_m: float
    """The widest object that the open fingers pass around when it is centred on the tool frame."""
    fingertip_m: float
    """How far the fingers reach past the tool frame."""
    fixed_jaw_m: float | None = None
    """Where only one jaw moves: the x of the fixed jaw's pad, in the tool frame."""

    def positions(self, opening: float) -> Floats:
        return np.asarray(self.closed + opening * np.subtract(self.open, self.closed), float)

    def opening(self, positions: Iterable[float]) -> float:
        """From 0 to 1: the opening that best fits the positions of `joints`."""
        ends = zip(positions, self.closed, self.open, strict=True)
        along = sum((at - closed) * (opened - closed) for at, closed, opened in ends)
        return min(max(float(along) / math.dist(self.open, self.closed) ** 2, 0.0), 1.0)

    def gap_m(self, opening: float) -> float:
        return float(np.interp(opening, np.linspace(0, 1, len(self.gaps_m)), self.gaps_m))

    def opening_for(self, gap_m: float) -> float:
        return float(np.interp(gap_m, self.gaps_m, np.linspace(0, 1, len(self.gaps_m))))

    def force_per_effort(self) -> dict[str, float]:
        """Each joint's travel for a metre of gap, near closed. By virtual work, also force per effort."""
        travels = np.abs(self.positions(0.5) - self.closed) / (self.gap_m(0.5) - self.gap_m(0.0))
        return dict(zip(self.joints, travels.tolist(), strict=True))

    def force_n(self, limits: Mapping[str, Limit]) -> float:
        """With which each finger presses."""
        return sum(limits[name].effort * share for name, share in self.force_per_effort().items())


@dataclass(frozen=True)
class MountedArm:
    joints: tuple[str, ...]
    """The driven joints from the base out, without the gripper's."""
    accelerations: tuple[float, ...]
    """The most that the controller asks of each joint, in rad/s² or m/s²."""
    home: tuple[float, ...]
    base_link: str
    tool_link: str
    mount_m: Vector3
    """Where the first joint's axis meets the table. The arm faces -x from here."""
    gripper: Gripper
    prefix: str = ""
    """What the names of this arm's links and joints start with."""
    jerks: tuple[float, ...] = ()
    """Where the robot's file limits them, in rad/s³ or m/s³."""

    def bearing_rad(self, point_m: Floats | Vector3) -> float:
        """The heading of a point, seen from its base."""
        return math.atan2(point_m[1] - self.mount_m[1], point_m[0] - self.mount_m[0])


@dataclass(frozen=True)
class WorkArea:
    """Where layouts go, for an arm that cannot work at the usual places. Lengths are at a scale of 1."""

    share: float = 1.0
    """Their size against the usual."""
    shift_m: float = 0.0
    """Away from the arm's base."""

    def spot_m(self, ahead_m: float, left_m: float) -> tuple[float, float]:
        """What a usual place becomes, ahead of the arm's base and to its left."""
        return self.shift_m + self.share * ahead_m, self.share * left_m


@dataclass(frozen=True)
class Cell:
    """One or two arms on a table, as plain data."""

    name: str
    urdf: str
    """The root link `world`, the link `table` and the arms. Each mesh's filename is an absolute path."""
    arms: dict[Side, MountedArm]
    """Left before right. A single arm is `right`."""
    limits: dict[str, Limit]
    """Of every joint that moves: for each arm its own joints, its gripper's, and any other followers."""
    reach_m: float
    """The farthest that a tool frame gets from its arm's first axis."""
    table_size_m: tuple[float, float] = builtin.TABLE_SIZE_M
    """The top is centred over the origin, at `TABLE_HEIGHT_M`."""
    mimics: dict[str, Mimic] = field(default_factory=dict)
    touching: tuple[tuple[str, str], ...] = ()
    """Pairs of links, `table` among them, whose contact is no collision."""
    hulls: dict[str, tuple[tuple[Vector3, ...], ...]] = field(default_factory=dict)
    """For each link, the corners of each collision shape's convex hull. The built-in arms have none."""
    warnings: tuple[str, ...] = ()
    sweeps: dict[str, tuple[Vector3, ...]] = field(default_factory=dict)
    """For each link that a gripper moves, the hull of its travel, in the frame of the arm's last link."""
    area: WorkArea = field(default_factory=WorkArea)

    @property
    def is_builtin(self) -> bool:
        return not self.hulls

    @property
    def scale(self) -> float:
        """The size of these arms against the built-in ones."""
        return self.reach_m / BUILTIN_REACH_M

    def place_m(self, x_m: float, y_m: float) -> tuple[float, float]:
        """Where to lay what would lie at that place on the table of as many built-in arms."""
        base_m = builtin.MOUNTS_M["right"][0]
        ahead_m, aside_m = self.area.spot_m(base_m - x_m, y_m)
        # Two arms stand apart by their size, whatever their work area.
        return self.scale * (x_m + (base_m - x_m - ahead_m)), self.scale * (
            aside_m if len(self.arms) == 1 else y_m
        )

    @property
    def home_positions(self) -> tuple[float, ...]:
        """In the order of `limits`, with the grippers open."""
        at: dict[str, float] = {}
        for arm in self.arms.values():
            at.update(zip(arm.joints + arm.gripper.joints, arm.home + arm.gripper.open, strict=True))
        at.update({name: m.multiplier * at[m.leader] + m.offset for name, m in self.mimics.items()})
        return tuple(at[name] for name in self.limits)


def mounts_m(count: int, scale: float = 1.0) -> dict[Side, Vector3]:
    """Where one or two arms of that size stand."""
    if count == 1:
        return {"right": (builtin.MOUNTS_M["right"][0] * scale, 0.0, TABLE_HEIGHT_M)}
    return {side: (x_m * scale, y_m * scale, z_m) for side, (x_m, y_m, z_m) in builtin.MOUNTS_M.items()}


def builtin_cell(arms: int = 2) -> Cell:
    """The lab's own six-axis arms."""
    places, robot = mounts_m(arms), builtin.dual_arms()
    if arms == 1:
        mount = Origin(places["right"], (0.0, 0.0, math.pi))
        joints = (replace(j, origin=mount) if j.name == "right_mount" else j for j in robot.joints)
        robot = Robot(
            "single_arm",
            tuple(link for link in robot.links if not link.name.startswith("left_")),
            tuple(joint for joint in joints if not joint.name.startswith("left_")),
        )
    mounted = {side: _builtin_arm(side, places[side]) for side in SIDES if side in places}
    fingers = [(arm.gripper.joints[0], arm.gripper.joints[1]) for arm in mounted.values()]
    return Cell(
        robot.name,
        robot.to_urdf(),
        mounted,
        robot.limits(),
        BUILTIN_REACH_M,
        mimics={follower: Mimic(leader) for leader, follower in fingers},
        touching=tuple(fingers),
    )


def _builtin_arm(side: Side, mount_m: Vector3) -> MountedArm:
    names, travel_m = builtin.joint_names(side), builtin.FINGER_TRAVEL_M
    gripper = Gripper(
        names[6:],
        (0.0, 0.0),
        (travel_m, travel_m),
        names[6:],
        (0.0, 2 * travel_m),
        2 * travel_m,
        builtin.FINGERTIP_M,
    )
    accelerations = (20.0, 20.0, 25.0, 40.0, 40.0, 50.0)
    return MountedArm(
        names[:6],
        accelerations,
        builtin.HOME_RAD,
        f"{side}_base",
        f"{side}_tool",
        mount_m,
        gripper,
        f"{side}_",
    )
