"""The options, topics and services of episodes, simulated cameras and a live policy."""

from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import NEWEST, STRING, Parameter, Qos, Service, Topic, document_topic
from robolab_ros.records import Record
from robolab_ros.tasks import TASKS
from robolab_ros.tasks.episodes import EpisodeEvent, EpisodeFrame, EpisodeStatus
from robolab_ros.tasks.features import DATA_FPS, FPS, MOST_FPS
from robolab_ros.tasks.motors import UNITS
from robolab_ros.tasks.views import views_of


class CameraLabels(Record):
    names: list[str]


class TaskBrief(Record):
    task: str
    instruction: str
    values: dict[str, list[float]]


TASK = Parameter(
    "task",
    "",
    f"Begin with an episode of {', '.join(TASKS)}, or yours as FILE.py:NAME.",
    read_only=True,
)
CAMERAS = Parameter(
    "cameras",
    "",
    "Simulated cameras to publish, with commas: scene, top, wrist, or by default the world file's.",
    read_only=True,
)
CAMERA_FPS = Parameter("camera_fps", 30, "Pictures in a simulated second.", range=(1, 100))
POLICY = Parameter(
    "policy",
    "",
    "What drives the task's episodes: expert, MODULE:NAME, FILE.py:NAME, or a LeRobot checkpoint's folder.",
    read_only=True,
)
POLICY_UNITS = Parameter(
    "policy_units",
    "",
    "Of the policy's states and actions. Left out, a checkpoint's own, or else radians.",
    choices=UNITS,
    read_only=True,
)
EPISODE_FPS = Parameter(
    "fps",
    0,
    f"Of an episode and its policy. With 0, a checkpoint's own, {FPS} for a callable, or else {DATA_FPS}.",
    (0, MOST_FPS),
    read_only=True,
)
LEROBOT_PYTHON = Parameter(
    "lerobot_python", "", "The Python that has LeRobot, for a checkpoint.", read_only=True, is_path=True
)

CHOOSE_TASK = Topic("episode/task", STRING, "The name of the task for the next episodes.", Qos(10))
EPISODE_STATUS = document_topic(
    "episode/status",
    Document("episode_status", EpisodeStatus),
    "The chosen task, whether it is measured to be done, and how many episodes are kept.",
)
TASK_BRIEF = document_topic(
    "episode/brief", Document("task_brief", TaskBrief), "What the task tells a node, such as a target."
)
EPISODE_EVENTS = document_topic(
    "episode/events",
    Document("episode_event", EpisodeEvent),
    "Each episode's start and end.",
    Qos(100, latched=True),
)
EPISODE_FRAMES = document_topic(
    "episode/frames",
    Document("episode_frame", EpisodeFrame),
    "During an episode, `fps` times a simulated second: the observation, the setpoints and the grade.",
    Qos(1000, droppable=True),
)
CAMERA_LABELS = document_topic(
    "cameras/labels",
    Document("camera_labels", CameraLabels),
    "The name that each value of a `segmentation` picture stands for.",
)
CAMERA_PREVIEW = Topic(
    "cameras/preview",
    "sensor_msgs/msg/Image",
    "Without `cameras`: each usual camera in turn, named as the frame, while a page shows them.",
    NEWEST,
    personal=True,
)

START = Service(
    "episode/start",
    "Put the arms at home, lay the task out anew, and begin an episode. The table comes back after.",
)
KEEP = Service("episode/keep", "End the episode, and mark it for `robolab export`.")
REDO = Service("episode/redo", "Drop the episode, and begin again from the same layout.")
DROP = Service("episode/drop", "End the episode, and leave it out.")
EPISODE_SERVICES = (START, KEEP, REDO, DROP)


def camera_names(option: object) -> list[str]:
    return [view.name for view in views_of(str(option))]
