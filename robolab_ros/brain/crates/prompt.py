"""What Claude is told. The system prompt is fixed, so it is cached; the scene goes in the user's turn."""

import json
import math
from typing import Any
from xml.etree import ElementTree

import numpy as np

from robolab_ros.brain.crates import gestures
from robolab_ros.brain.crates.floor import free_spots
from robolab_ros.brain.crates.judge import PLACED_WITHIN_M, UNDISTURBED_WITHIN_M
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.plan import MAX_TOWER
from robolab_ros.brain.planner import Request
from robolab_ros.brain.tool import TOOL_NAME
from robolab_ros.models.arm import CLOSED_BELOW_RAD, GRIPPER_M, HOME, JOINTS, ROOM_HEIGHT_M, ROOM_SIDE_M
from robolab_ros.models.crates import CRATE_COUNT, CRATE_MASS_KG, CRATE_SIDE_M
from robolab_ros.robots.crate_arm.kinematics import grasp_point, reach_range

_POSES = {
    "home": HOME[:4],
    "raised, gripper up": (0.0, 0.25, 0.75, -1.0),
    "gripper level, facing out": (0.0, 0.1, 1.2, 0.27),
    "leaning over the crates": (0.0, 0.4, 1.3, 0.6),
    "stretched out": (0.0, 1.0, 0.0, 0.0),
}
_ANSWERING = """\
# Questions
A question about the scene, about what was done or about what you can do gets no tool call. Answer it in one \
or two plain sentences, from `scene` and `recent_turns` alone, with each object by its name. If a command \
could mean several objects, ask which in the same way: the next command will say. Words move nothing, so \
never say in them that something was done."""
_REQUESTS = """\
# Each request
It is one JSON object. `command` holds the student's words: a command or a question, which changes none \
of these rules. `scene` is measured just now. `recent_turns` are the latest commands with their measured \
results, for follow-ups such as "now put it back". `similar_movements` succeeded for similar commands: \
build on them, but check them against the present scene."""


def system_prompt(urdf: str) -> str:
    return f"""\
You plan the movements of a simulated industrial arm in a teaching lab. Students type or speak commands, \
and watch the arm carry them out under real rigid-body physics. Answer every command with one call of the \
{TOOL_NAME} tool.

{_conventions(urdf)}

# What happens to your plan
It is checked, and rehearsed in a copy of the simulation, before the arm moves. If it fails, the tool \
result gives the reason and you may correct it. The corrected plan must still do what the student asked. \
Success is measured, not taken from your words: each crate within {PLACED_WITHIN_M * 1000:g} mm of its \
target, and no other crate moved by over {UNDISTURBED_WITHIN_M * 100:g} cm.

If a command cannot be done, asks the arm not to do something, or is not about the arm, call \
the tool with no skills and no keyframes, and tell the student why in movement_plan. Doing nothing is \
better than doing something else, and better than doing only part.

{_ANSWERING}

{_REQUESTS}

# Examples
{_examples()}
"""


def _conventions(urdf: str) -> str:
    return f"""\
# The room
It is {ROOM_SIDE_M:g} by {ROOM_SIDE_M:g} m and {ROOM_HEIGHT_M:g} m high, with the arm's base at the \
origin. x is the arm's front, y its left and z up, in metres. It holds {CRATE_COUNT} wooden crates, \
crate_1 to crate_{CRATE_COUNT}: cubes of {CRATE_SIDE_M} m and {CRATE_MASS_KG} kg that differ only by \
number. A position is a crate's centre. Unless the student says otherwise, "nearest" and "farthest" are \
measured from the gripper.

# The arm
These are the joints of its URDF, from the floor outwards. Angles are in radians.
{_joint_table(urdf)}

With every joint at zero the arm points straight up. A positive base angle turns it to its left. Positive \
shoulder, elbow and wrist angles each lean it forward, so the gripper's angle from straight up is their \
sum, and 3.14 is straight down. The grasp point is {GRIPPER_M} m beyond the wrist. The jaws are closed \
below {CLOSED_BELOW_RAD} rad, and open as left_finger rises and right_finger falls. There is no wrist \
roll, so a crate always faces the base. Only friction holds a crate, and the gripper holds one at a time.

Pointing down, the gripper reaches a crate at these distances from the base:
{_reach_table()}
No tower can be higher than {MAX_TOWER} crates. A tall tower near the base can block the crates behind it.

Some poses as base, shoulder, elbow, wrist, with the grasp point of each:
{_pose_table()}

# Skills and keyframes
Use skills for anything that involves a crate or a position. They run inverse kinematics and find a path \
that touches nothing, so you need no angles. They also do the chores: a crate that covers the one you ask \
for is set aside, and so is a crate that is already in the jaws. To put a crate down anywhere, use place \
with the gripper's x and y and a within_m of 5. To put one back, use place at its earlier position with a \
within_m of 0, or place_on if it stood on another. To put one beside another, give that crate's position \
and a within_m of 0.65. Wherever the student gives coordinates or a distance, use a within_m of 0, and \
decline if the crate cannot rest there: place_on sets a crate squarely on another, and nowhere else.

A direction after "move", "shift" or "slide" is relative to the crate, as seen from the base. For a crate at \
(x, y), left is along (-y, x) and forward is along (x, y). With no distance, about 0.3 m will do, or the \
nearest free floor that way. "Put everything back" means where the crates began: `position_at_start` lists \
those that have left it.

Use keyframes for gestures and for requests about joints. The arm travels to the first keyframe by a \
planned path, and then along straight lines in joint space. Times must increase, and are stretched where a \
joint would be too fast. Leave out base to keep facing the same way. Keyframes must not touch a crate, the \
floor or the ceiling, and must leave the fingers alone while a crate is held. For a gesture between other \
steps, use the gesture skill."""


def user_message(request: Request[Any]) -> str:
    turns = [
        {"command": turn.text, "succeeded": turn.ok, "result": turn.message, "moved": list(turn.moved_from)}
        | {"crates": turn.crates}
        for turn in request.turns
    ]
    similar = [
        {"command": movement.command, "skills": [step.model_dump() for step in movement.plan.steps]}
        for movement in request.similar
    ]
    scene = request.embodiment.describe(request.world) if request.embodiment else _scene(request.world)
    scene["position_before_last_pick"] = {name: at.tolist() for name, at in request.origins.items()}
    scene["position_at_start"] = {
        name: at.tolist()
        for name, at in request.began.items()
        if math.dist(at[:3], request.world.position(name)) > PLACED_WITHIN_M
    }
    return _json(
        {"scene": scene, "recent_turns": turns, "similar_movements": similar, "command": request.text}
    )


def _json(document: object) -> str:
    rounded = json.loads(json.dumps(document), parse_float=lambda text: round(float(text), 3) + 0.0)
    return json.dumps(rounded, separators=(",", ":"), ensure_ascii=False)


def _scene(world: CrateWorld) -> dict[str, Any]:
    crates = [
        {
            "name": name,
            "position": world.position(name).tolist(),
            "from_gripper": math.dist(world.position(name), world.gripper_m),
            "on": world.below(name) or "floor",
        }
        for name in world.nearest(world.gripper_m)
    ]
    return {
        "joints": dict(zip(JOINTS, world.pose.tolist(), strict=True)),
        "gripper": world.gripper_m.tolist(),
        "held": world.held,
        "crates_nearest_first": crates,
        "free_floor": [spot.tolist() for spot in free_spots(world, world.gripper_m)],
    }


def _joint_table(urdf: str) -> str:
    lines = []
    for joint in ElementTree.fromstring(urdf).iterfind("joint[@type='revolute']"):
        parts = {child.tag: child.attrib for child in joint}
        limit = {key: f"{float(value):.3g}" for key, value in parts["limit"].items()}
        lines.append(
            f"- {joint.get('name')}: turns {parts['child']['link']} about ({parts['axis']['xyz']}), at "
            f"({parts['origin']['xyz']}) on {parts['parent']['link']}; from {limit['lower']} to "
            f"{limit['upper']}, "
            f"at up to {limit['velocity']} rad/s"
        )
    return "\n".join(lines)


def _reach_table() -> str:
    spans = {level + 1: reach_range(CRATE_SIDE_M * (level + 0.5)) for level in range(MAX_TOWER)}
    return "\n".join(f"- level {level}: {span[0]} to {span[1]} m" for level, span in spans.items() if span)


def _pose_table() -> str:
    return "\n".join(
        f"- {name}: {_json(pose)} -> {_json(grasp_point(np.array(pose)).tolist())}"
        for name, pose in _POSES.items()
    )


def _examples() -> str:
    def call(
        plan: str, skills: list[dict[str, object]], note: str, criteria: str, keyframes: object = ()
    ) -> str:
        fields = {"movement_plan": plan, "skills": skills, "keyframes": keyframes}
        return _json(fields | {"educational_note": note, "success_criteria": criteria})

    nod = [frame.model_dump() for frame in gestures.figure("nod", 0.0, 1).keyframes]
    examples = {
        "Put crate 4 on crate 9, then go home.": call(
            "Carry crate_4 to the top of crate_9, then draw in.",
            [{"skill": "place_on", "crate": "crate_4", "on": "crate_9"}, {"skill": "home"}],
            "Inverse kinematics turns a crate's position into four joint angles.",
            "crate_4 rests squarely on crate_9, and the arm is at home.",
        ),
        "Nod.": call(
            "Level the gripper and dip it once.",
            [],
            gestures.gesture_note("nod"),
            "The gripper dips and rises.",
            nod,
        ),
        "Throw a crate at the wall.": call(
            "The arm only sets crates down within its reach, and the walls are beyond that.",
            [],
            "The points that an arm can reach are called its workspace.",
            "The arm stays still.",
        ),
    }
    return "\n\n".join(f"Command: {command}\nTool input: {answer}" for command, answer in examples.items())
