"""Say what the lab makes of a robot: its joints, tool frame, gripper and reach."""

import argparse

from robolab_ros.cli.options import add_option
from robolab_ros.graph.robot_options import PACKAGE_PATH, XACRO_ARG, chosen_cell
from robolab_ros.models.cell import Cell
from robolab_ros.records import Record


class JointSummary(Record):
    name: str
    lower: float
    upper: float
    velocity: float
    acceleration: float
    effort: float
    home: float


class RobotSummary(Record):
    version: int = 1
    name: str
    joints: list[JointSummary]
    """The arm's, from the base out."""
    tool_frame: str
    gripper_joints: list[str]
    gripper_gap_m: float
    reach_m: float
    touching: list[tuple[str, str]]
    warnings: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "so101, panda, ur5, or a URDF, xacro or YAML file; left out, the built-in arm"
    parser.add_argument("robot", nargs="?", default="", metavar="ROBOT", help=text)
    parser.add_argument("--json", action="store_true", help="print it as JSON")
    add_option(parser, PACKAGE_PATH)
    add_option(parser, XACRO_ARG)


def run(arguments: argparse.Namespace) -> int:
    cell = chosen_cell(arguments.robot, 1, arguments.package_path, arguments.xacro_arg)
    summary = _summary(cell)
    print(summary.model_dump_json(indent=2) if arguments.json else _text(cell, summary))
    return 0


def _summary(cell: Cell) -> RobotSummary:
    arm = cell.arms["right"]
    return RobotSummary(
        name=cell.name,
        joints=[
            JointSummary(name=name, acceleration=acceleration, home=home, **vars(cell.limits[name]))
            for name, acceleration, home in zip(arm.joints, arm.accelerations, arm.home, strict=True)
        ],
        tool_frame=arm.tool_link,
        gripper_joints=list(arm.gripper.joints),
        gripper_gap_m=arm.gripper.gaps_m[-1],
        reach_m=cell.reach_m,
        touching=list(cell.touching),
        warnings=list(cell.warnings),
    )


def _text(cell: Cell, summary: RobotSummary) -> str:
    gripper, width = cell.arms["right"].gripper, max(len(joint.name) for joint in summary.joints)
    columns = ("lower", "upper", "home", "velocity", "acceleration", "effort")
    lines = [f"{summary.name}: {len(summary.joints)} axes, reach {summary.reach_m:.2f} m", ""]
    lines.append(f"  {'joint':{width}}" + "".join(f"{column:>{len(column) + 4}}" for column in columns))
    for joint in summary.joints:
        values = (f"{round(getattr(joint, column), 2) + 0.0:{len(column) + 4}.2f}" for column in columns)
        lines.append(f"  {joint.name:{width}}{''.join(values)}")
    kind = "fingers" if gripper.fixed_jaw_m is None else "one jaw against a fixed one"
    lines += ["", f"gripper: {kind}, opening to {1000 * summary.gripper_gap_m:.0f} mm"]
    for name, closed, opened in zip(gripper.joints, gripper.closed, gripper.open, strict=True):
        follows = f", mimics {cell.mimics[name].leader}" if name in cell.mimics else ""
        lines.append(f"  {name}: closed at {closed + 0.0:.3g}, open at {opened + 0.0:.3g}{follows}")
    lines.append(
        f"tool frame: {summary.tool_frame}, {1000 * gripper.fingertip_m:.0f} mm behind the fingertips"
    )
    lines.append(f"pairs of links that may touch: {len(summary.touching)} (--json lists them)")
    return "\n".join([*lines, *(f"warning: {warning}" for warning in summary.warnings)])
