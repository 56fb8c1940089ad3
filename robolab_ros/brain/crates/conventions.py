"""What a model or an agent is told of the crate arm. It is generated from the URDF."""

from xml.etree import ElementTree

import numpy as np

from robolab_ros.brain.crates.skills import MAX_TOWER
from robolab_ros.models.arm import CLOSED_BELOW_RAD, GRIPPER_M, HOME, ROOM_HEIGHT_M, ROOM_SIDE_M
from robolab_ros.models.crates import CRATE_COUNT, CRATE_MASS_KG, CRATE_SIDE_M
from robolab_ros.robots.crate_arm.kinematics import grasp_point, reach_range
from robolab_ros.text import point_text

_POSES = {
    "home": HOME[:4],
    "raised, gripper up": (0.0, 0.25, 0.75, -1.0),
    "gripper level, facing out": (0.0, 0.1, 1.2, 0.27),
    "leaning over the crates": (0.0, 0.4, 1.3, 0.6),
    "stretched out": (0.0, 1.0, 0.0, 0.0),
}


def conventions(urdf: str) -> str:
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
nearest free floor that way.

Use keyframes for gestures and for requests about joints. The arm travels to the first keyframe by a \
planned path, and then along straight lines in joint space. Times must increase, and are stretched where a \
joint would be too fast. Leave out base to keep facing the same way. Keyframes must not touch a crate, the \
floor or the ceiling, and must leave the fingers alone while a crate is held. For a gesture between other \
steps, use the gesture skill. A nod, for example, levels the gripper and then \
swings the wrist from 0.8 to 0 and back, with a keyframe every 450 ms."""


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
        f"- {name}: {point_text(pose)} -> {point_text(grasp_point(np.array(pose)))}"
        for name, pose in _POSES.items()
    )
