"""What the controller says of the arms, and what `teleop` says of the hands that drive them."""

from typing import Literal

from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.motion.interfaces import Compliance
from robolab_ros.records import ABSENT, Record


class TargetPose(Record):
    position_m: tuple[float, float, float]
    orientation: tuple[float, float, float, float]


class ArmReport(Record):
    state: Literal["idle", "moving", "arrived", "limited"]
    reason: Literal["", "reach", "table", "itself", "other_arm", "joint_limit", "orientation", "object"]
    message: str
    target: TargetPose | None
    target_gripper: float
    compliance: Compliance | None = ABSENT


class ArmsStatus(Record):
    """A single arm is `right`."""

    left: ArmReport | None = ABSENT
    right: ArmReport

    def of(self, side: Side) -> ArmReport | None:
        return self.left if side == "left" else self.right


class ArmDescription(Record):
    joints: tuple[str, ...]
    """From the base out. The limits and the home pose are in this order."""
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    home: tuple[float, ...]
    gripper_joints: tuple[str, ...]
    gripper_closed: tuple[float, ...]
    gripper_open: tuple[float, ...]
    widest_m: float
    tool_frame: str
    base_frame: str
    mount_m: tuple[float, float, float]


class ArmsDescription(Record):
    """A single arm is `right`."""

    name: str
    builtin: bool
    reach_m: float
    scale: float
    """The size of these arms against the built-in ones."""
    table_size_m: tuple[float, float]
    left: ArmDescription | None
    right: ArmDescription

    @classmethod
    def of_cell(cls, cell: Cell) -> "ArmsDescription":
        arms = {
            side: ArmDescription(
                joints=arm.joints,
                lower=tuple(cell.limits[name].lower for name in arm.joints),
                upper=tuple(cell.limits[name].upper for name in arm.joints),
                home=arm.home,
                gripper_joints=arm.gripper.joints,
                gripper_closed=arm.gripper.closed,
                gripper_open=arm.gripper.open,
                widest_m=arm.gripper.widest_m,
                tool_frame=arm.tool_link,
                base_frame=arm.base_link,
                mount_m=arm.mount_m,
            )
            for side, arm in cell.arms.items()
        }
        return cls(
            name=cell.name,
            builtin=cell.is_builtin,
            reach_m=cell.reach_m,
            scale=cell.scale,
            table_size_m=cell.table_size_m,
            left=arms.get("left"),
            right=arms["right"],
        )

    def of(self, side: Side) -> ArmDescription | None:
        return self.left if side == "left" else self.right


class HandEngagement(Record):
    state: Literal["absent", "engaging", "engaged", "clutched"]
    has_grip: bool


class TeleopStatus(Record):
    clutch: bool
    left: HandEngagement
    right: HandEngagement
