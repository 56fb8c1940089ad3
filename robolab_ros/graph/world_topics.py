"""The options, topics and services of a world on the table."""

from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import Parameter, Qos, Topic, document_topic
from robolab_ros.models.world_file import MAX_SEED, NO_SEED
from robolab_ros.physics import ENGINES
from robolab_ros.records import Record

WORLD = Parameter(
    "world", "", "A YAML file of objects, in place of the blocks and the tray.", read_only=True, is_path=True
)
ENGINE = Parameter("engine", "pybullet", "The physics engine.", choices=ENGINES, read_only=True)
SEED = Parameter(
    "seed",
    NO_SEED,
    "Draw the objects' poses with this seed; -1 is none. Setting it puts the objects in that layout.",
    range=(NO_SEED, MAX_SEED),
)
SET_POSE = Topic(
    "scene/set_pose",
    "geometry_msgs/msg/TransformStamped",
    "Put the object `child_frame_id` at this pose in `world` or `world#ID`, at rest.",
    Qos(depth=100),
)


class SceneStatus(Record):
    seed: int | None
    request: str
    """The ID of the last message on `scene/set_pose`."""
    refusal: str
    """Why that was refused, if it was."""
    layouts: int = 0
    """How often the objects have been set out anew."""
    world: str = ""
    """The objects as a world file gives them, in JSON."""
    engine: str = "pybullet"
    time_s: float | None = None
    placed: tuple[str, ...] = ()
    """The objects that were put somewhere at that time, by a reset or by `scene/set_pose`."""
    usual: bool = True
    """Whether these are the usual blocks and tray in their usual places, as the bundled recording needs."""


SCENE_STATUS = document_topic(
    "scene/status",
    Document("scene_status", SceneStatus),
    "The layout's seed, and what became of the last `scene/set_pose`.",
)
