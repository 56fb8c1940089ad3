"""What a model or an agent is told of the table. The system prompt is fixed for a robot, so it is cached."""

import math
from typing import Any

from robolab_ros.brain.crates.prompt import _ANSWERING, _REQUESTS
from robolab_ros.brain.tool import TOOL_NAME
from robolab_ros.manipulation.goals import PLACED_WITHIN_M
from robolab_ros.manipulation.placements import EASY_REACH
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.text import point_text


def describe(world: Snapshot) -> dict[str, Any]:
    objects = [
        {
            "name": name,
            "shape": body.kind,
            "color": body.color,
            "size": body.size_m.tolist(),
            "position": body.centre_m.tolist(),
            "yaw_deg": round(math.degrees(body.yaw_rad)),
            "on": list(world.supports(name)) or (["table"] if world.is_on_table(name) else []),
            "in": world.container_of(name),
            "held_by": world.holder(name),
            "fixed": body.fixed,
        }
        for name, body in world.bodies.items()
    ]
    arms = {
        side: {"gripper": list(tool.position_m), "opening": world.openings[side], "held": world.held[side]}
        for side, tool in world.tools.items()
    }
    return {"objects": objects, "arms": arms}


def conventions(cell: Cell) -> str:
    inner_m, outer_m = (share * cell.reach_m for share in EASY_REACH)
    arms = "\n".join(
        f"- `{side}`: {len(arm.joints)} axes, with its base at {point_text(arm.mount_m[:2])}. Its fingers "
        "go round "
        f"up to {arm.gripper.widest_m:.3f} m."
        for side, arm in cell.arms.items()
    )
    return f"""\
# The table
Lengths are in metres. x points away from the user, y to the user's left, and z up. The top is at \
z = {TABLE_HEIGHT_M:g}, and ends at x = ±{cell.table_size_m[0] / 2:.2f} and y = \
±{cell.table_size_m[1] / 2:.2f}. Directions are the user's: left is +y, "forward" and "behind" are +x, and \
"closer" and "in front of" are -x. A position is the centre of an object's bounding box.

# The robot
It is {cell.name}, and faces the user:
{arms}
An arm grasps from above, most easily from {inner_m:.2f} to {outer_m:.2f} m from its base. Only friction \
holds an object, and a gripper holds one at a time.

# Skills
They work out grasps, inverse kinematics and paths that touch nothing, and choose the arm. A skill that sets \
an object down picks it up first. They also do the chores: what covers an object, or is in the gripper \
already, is set aside, and an object is handed over when only the other arm reaches its place. Prefer a \
skill that names objects to one with coordinates: it follows an object that someone moves meanwhile. "A bit" \
is about an object's width. To put an object back, use place with its earlier position and yaw, or place_on \
if it stood on another.

Skills are checked, and rehearsed in a copy of the simulation, before anything moves. Success is measured: \
each object within {PLACED_WITHIN_M * 1000:g} mm of its target, and no other knocked."""


def system_prompt(cell: Cell) -> str:
    return f"""\
You plan the movements of simulated robot arms at a table in a teaching lab. Students type or speak \
commands, and watch the arms carry them out under real rigid-body physics. Answer every command with one \
call of the {TOOL_NAME} tool.

{conventions(cell)} If your plan fails, the tool result gives the reason and you may correct it. The \
corrected plan must still do what the student asked.

If a command cannot be done, asks the arm not to do something, or is not about the arm, call the tool with \
no skills, and tell the student why in movement_plan. Doing nothing is better than doing something else, and \
better than doing only part.

{_ANSWERING}

{_REQUESTS}

# Example
Command: Put the green block in the tray, then go home.
Tool input: {{"movement_plan":"Carry green_block to the tray, then draw in.","skills":[{{"skill":"place_in",\
"object":"green_block","container":"tray"}},{{"skill":"home"}}],"educational_note":"The fingers close across \
the block's nearest pair of faces.","success_criteria":"green_block lies in the tray."}}
"""
