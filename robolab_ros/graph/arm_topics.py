"""The arm demo's own topics, services and parameters."""

from robolab_ros.brain.documents import ArmGoal, ArmMemory, ArmNearest, ArmPlan, ArmResult, ArmStatus
from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import EVENTS, STRING, Parameter, Qos, Service, Topic, document_topic
from robolab_ros.models.arm import GRIP_FORCE_N

BRAIN = "brain_planner"

PLANNER = Parameter(
    "planner",
    "auto",
    "Who plans: auto is a model where there is an endpoint or ANTHROPIC_API_KEY, and else the offline "
    "planner.",
    choices=("auto", "claude", "offline"),
)
MODEL = Parameter("model", "claude-sonnet-5-6", "The Claude model, or the model at the endpoint.")
ENDPOINT = Parameter(
    "endpoint",
    "",
    "The URL of another server that speaks the Messages API, such as llama.cpp or Ollama. It needs no key.",
    read_only=True,
)
SEND_KEY = Parameter("send_key", False, "Send ANTHROPIC_API_KEY to the endpoint too.", read_only=True)
API_TIMEOUT = Parameter("api_timeout_s", 60.0, "How long to wait for each answer from Claude.", (0.1, 600.0))
LAYOUT = Parameter(
    "layout",
    0,
    "0 is the standard layout of crates; any other seeds a shuffled one.",
    (0, 1e9),
    read_only=True,
)
GRIP_FORCE = Parameter(
    "grip_force_n", GRIP_FORCE_N, "How hard each jaw can squeeze.", (1.0, 200.0), read_only=True
)
VOICE = Parameter("voice", False, "Take spoken commands too.", read_only=True)

COMMAND = Topic(
    "arm/command",
    STRING,
    'Plain words, or `{"id": "...", "text": "..."}`, or `{"id": "...", "skills": [...]}`. '
    "Each gets one answer on `arm/result`.",
    EVENTS,
)
JOG = Topic(
    "arm/jog",
    "sensor_msgs/msg/JointState",
    "A `velocity` from -1 to 1 for each `name`: base, shoulder, elbow, wrist or gripper. It lasts 0.3 s.",
    Qos(10),
)
POSE = Topic("arm/pose", "geometry_msgs/msg/PoseStamped", "The pose of the frame `tool`, as measured.")
REPLAY_MEMORY = Topic("arm/memory/replay", STRING, "The id of a stored movement to rehearse and run.", EVENTS)
DELETE_MEMORY = Topic("arm/memory/delete", STRING, "The id of a stored movement to delete.", EVENTS)
RESTORE_MEMORY = Topic("arm/memory/restore", STRING, "The id of a deleted movement to put back.", EVENTS)

RESULT = document_topic(
    "arm/result",
    Document("arm_result", ArmResult),
    "How each command ended, as measured.",
    EVENTS,
    personal=True,
)
STATUS = document_topic(
    "arm/status",
    Document("arm_status", ArmStatus),
    "What the brain is doing, its latest results, and the tokens used since it started.",
    personal=True,
)
PLAN = document_topic(
    "arm/plan",
    Document("arm_plan", ArmPlan),
    "The last plan that passed its rehearsal. A reset leaves an empty one.",
)
GOAL = document_topic(
    "arm/goal",
    Document("arm_goal", ArmGoal),
    "Each goal that the controller has taken, from anyone, with its times on the simulation clock.",
    EVENTS,
)
NEAREST = document_topic(
    "arm/nearest",
    Document("arm_nearest", ArmNearest),
    "The 8 crates nearest to the gripper and the one in its jaws, 5 times a second.",
)
MEMORY = document_topic(
    "arm/memory", Document("arm_memory", ArmMemory), "The stored movements, newest first."
)

PLANNER_OPTIONS = (PLANNER, MODEL, API_TIMEOUT, ENDPOINT, SEND_KEY)
BRAIN_INPUTS = (COMMAND, REPLAY_MEMORY, DELETE_MEMORY, RESTORE_MEMORY)
BRAIN_TOPICS = (COMMAND, RESULT, STATUS, PLAN, MEMORY, *BRAIN_INPUTS[1:])
"""The same in every demo that has a brain."""

RESET = Service("arm/reset", "Put the arm at home and the crates where they began.")
