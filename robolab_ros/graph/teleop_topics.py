"""The topics and services of the arms at the table."""

from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import SET_BOOL, Qos, Service, Topic, document_topic
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.tasks.lockstep import LeRobotDescription, LeRobotReply, LeRobotRequest
from robolab_ros.teleop.status import ArmsDescription, ArmsStatus, TeleopStatus

_POSE, _NUMBER = "geometry_msgs/msg/PoseStamped", "std_msgs/msg/Float64"
_NUMBERS = "std_msgs/msg/Float64MultiArray"
_TARGETS = Qos(depth=10)


def _each_side(name: str, kind: str, description: str, qos: Qos) -> dict[Side, Topic]:
    return {side: Topic(name.format(side=side), kind, description.format(side=side), qos) for side in SIDES}


_MEASURED = Qos(depth=10, droppable=True)
TARGET_POSE = _each_side(
    "{side}/target_pose", _POSE, "Where `{side}_tool` should go, in `world` or `world#ID`.", _TARGETS
)
TARGET_GRIPPER = _each_side(
    "{side}/target_gripper", _NUMBER, "The {side} gripper: 0 closes it, 1 opens it.", _TARGETS
)
POSE = _each_side("{side}/pose", _POSE, "The pose of `{side}_tool`, as measured.", _MEASURED)
GRIPPER = _each_side(
    "{side}/gripper", _NUMBER, "The {side} gripper's opening from 0 to 1, as measured.", _MEASURED
)
WRENCH = _each_side(
    "{side}/wrench",
    "geometry_msgs/msg/WrenchStamped",
    "What pushes on the {side} gripper, in the frame `{side}_tool`, as measured.",
    _MEASURED,
)
EFFORTS = _each_side(
    "{side}_effort_controller/commands", _NUMBERS, "A torque or force for each joint of the arm.", _TARGETS
)
VELOCITIES = _each_side(
    "{side}_velocity_controller/commands", _NUMBERS, "A speed for each joint of the arm.", _TARGETS
)
COMPLIANCE = _each_side(
    "{side}/compliance", _NUMBERS, "A stiffness in N/m and a force limit in N; none makes it stiff.", _TARGETS
)
TARGETS = tuple(
    topic
    for each in (TARGET_POSE, TARGET_GRIPPER, EFFORTS, VELOCITIES, COMPLIANCE)
    for topic in each.values()
)

ARMS = document_topic(
    "arms/status",
    Document("arms_status", ArmsStatus),
    "Each arm's target, whether its setpoints have got there, and what is in the way if not.",
)

DESCRIPTION = document_topic(
    "arms/description",
    Document("arms_description", ArmsDescription),
    "Which robot this is: each arm's joints, limits, gripper and frames. A single arm is `right`.",
)

STATUS = document_topic(
    "teleop/status",
    Document("teleop_status", TeleopStatus),
    "Whether each hand is driving its arm and its gripper.",
)

LEROBOT_DESCRIPTION = document_topic(
    "lerobot/description",
    Document("lerobot_description", LeRobotDescription),
    "The robot in LeRobot's names and units, and the cameras that are published.",
)
LEROBOT_REQUESTS = document_topic(
    "lerobot/requests",
    Document("lerobot_request", LeRobotRequest, max_bytes=16 * 1024),
    "An action from LeRobot's plug-in. With `step_s`, the clock runs that far, and waits up to 5 s for more.",
    _TARGETS,
)
LEROBOT_REPLIES = document_topic(
    "lerobot/replies",
    Document("lerobot_reply", LeRobotReply),
    "The measured joints and the setpoints in LeRobot's units, for 5 s after each request.",
    _MEASURED,
)

HOME = Service("arms/home", "Open the grippers and take the arms to their first angles.")
RESET = Service("scene/reset", "Put the objects back. Arms that are in the way, or moving, are put at home.")
CLUTCH = Service("teleop/clutch", "With true, hands move nothing until this is called with false.", SET_BOOL)
