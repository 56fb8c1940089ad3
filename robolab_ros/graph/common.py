"""The topics, services and parameters of the nodes that demos share."""

from typing import Literal

from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import EVENTS, LATCHED, STRING, Parameter, Qos, Service, Topic, document_topic
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.records import Record

_TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"

CLOCK = Topic("/clock", "rosgraph_msgs/msg/Clock", "Simulation time. It starts at 0 when physics starts.")
ROBOT_DESCRIPTION = Topic("robot_description", STRING, "The URDF that physics loaded.", LATCHED)
JOINT_STATES = Topic(
    "joint_states", "sensor_msgs/msg/JointState", "Every joint, as measured.", Qos(100, droppable=True)
)
JOINT_TRAJECTORY = Topic(
    "joint_trajectory",
    _TRAJECTORY,
    "Goals, named by `frame_id`. A zero stamp means now, and no points means stop.",
    Qos(100),
)
JOINT_SETPOINTS = Topic(
    "joint_setpoints", _TRAJECTORY, "The controller's output, streamed to physics ahead of the clock.", EVENTS
)
SCENE = Topic("scene", "visualization_msgs/msg/MarkerArray", "Every loose object, as measured.", LATCHED)
DIAGNOSTICS = Topic(
    "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "Each node's health, and measured figures."
)
HEARTBEATS = Topic(
    "heartbeats", "diagnostic_msgs/msg/DiagnosticStatus", "Each node's own status, twice a second.", Qos(100)
)

Level = Literal["ok", "warning", "error"]


class NodeHealth(Record):
    name: str
    state: Literal["starting", "up", "down"]
    level: Level
    message: str
    pid: int
    restarts: int


class Health(Record):
    demo: str
    ready: bool
    nodes: list[NodeHealth]


class Refusal(Record):
    node: str
    input: str
    reason: str


class PhysicsState(Record):
    session: str
    time_s: float
    paused: bool
    time_scale: float
    real_time_factor: float
    overloaded: bool
    controller: str


class ControllerState(Record):
    session: str
    ready: bool


HEALTH = document_topic(
    "health",
    Document("health", Health),
    "Which nodes are up, at least once a second. Silence means that `diagnostics` is down.",
)
REFUSALS = document_topic(
    "refusals",
    Document("refusal", Refusal),
    "Each message that a node refused, with the topic it came on and the reason.",
    EVENTS,
)
PHYSICS_STATE = document_topic(
    "physics/state",
    Document("physics_state", PhysicsState),
    "How fast the clock runs, and the controller session it follows. `session` is new after a restart.",
)
CONTROLLER_STATE = document_topic(
    "controller/state",
    Document("controller_state", ControllerState),
    "Whether goals are taken. A new `session` follows a restart.",
)
GOALS = document_topic(
    "goals",
    Document("goal_status", GoalStatus),
    "Each change in a goal's state. The message with `done` is its result, as measured.",
    EVENTS,
)
CANCEL_GOAL = Topic("goals/cancel", STRING, "The id of a goal to give up. Only its joints brake.", Qos(100))

STOP = Service("stop", "Drop the goal, brake within the limits and hold.")

PAUSED = Parameter("paused", False, "Hold the clock.")
TIME_SCALE = Parameter("time_scale", 1.0, "Simulated seconds for each real one.", range=(0.01, 10.0))
LOCKSTEP = Parameter(
    "lockstep", False, "While an arm takes efforts or velocities, wait for each command.", read_only=True
)
CONTROLLER_TIMEOUT = Parameter(
    "controller_timeout_s",
    2.0,
    "How long the clock waits for a silent controller before the robot is left to brake.",
    range=(0.1, 60.0),
)
NODE_TIMEOUT = Parameter(
    "node_timeout_s", 2.0, "How long a node may be silent before it is named as down.", range=(1.0, 60.0)
)
EXPECTED_NODES = Parameter(
    "expected_nodes", "", "The nodes to wait for, with commas; the launcher sets it.", read_only=True
)
CAMERA = Parameter(
    "camera",
    "0",
    "A camera's number or device, a video, a hand recording, topic:NAME for ROS images, demo, or none.",
    read_only=True,
)
