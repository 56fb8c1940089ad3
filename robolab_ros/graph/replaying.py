"""Each demo's replay as a demo of its own: `robolab_ros.graph.replaying:piano`, and so on."""

from dataclasses import dataclass

from robolab_ros.graph import viewing
from robolab_ros.graph.demo import ONLY, WITHOUT, Demo
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.documents import BOOLEAN, NUMBER, TEXT, Document, record
from robolab_ros.graph.specs import NodeSpec, Parameter, Service, Topic, document_topic

BAG = Parameter("bag", "", "The recording.", read_only=True, is_path=True)
PAUSED = Parameter("paused", False, "Hold the replay.")
RATE = Parameter("rate", 1.0, "Recorded seconds for each real one.", range=(0.1, 10.0))
POSITION = Parameter("position_s", 0.0, "Go to this many seconds into the recording.", range=(0.0, 1e7))
LOOP = Parameter("loop", False, "Start again at the end.")
ONCE = Parameter("once", False, "Exit at the end of the recording.", read_only=True)
_CONTROLS = (PAUSED, RATE, POSITION, LOOP)

REPLAY_STATUS = document_topic(
    "replay/status",
    Document(
        "replay_status",
        record(
            {
                "name": TEXT,
                "position_s": NUMBER,
                "duration_s": NUMBER,
                "paused": BOOLEAN,
                "rate": NUMBER,
                "finished": BOOLEAN,
            }
        ),
    ),
    "Where the replay stands in the recording.",
)
PLAYER = NodeSpec(
    "replay", "robolab_ros.bags.player:Player", "Publishes a recording.", (BAG, ONCE, *_CONTROLS)
)
# Nodes that only listen and give out sound, so they run beside a replay as they do live.
_LISTENERS = ("piano_audio",)


@dataclass(frozen=True)
class Replay(Demo):
    """The recording stands in for physics, the controller and the planners."""

    @property
    def all_nodes(self) -> tuple[NodeSpec, ...]:
        return PLAYER, *self.nodes, viewing.BRIDGE

    @property
    def all_options(self) -> tuple[Parameter, ...]:
        return *self.options, viewing.PORT, viewing.SHARE, viewing.ORIGINS, ONLY, WITHOUT

    @property
    def all_topics(self) -> tuple[Topic, ...]:
        return self.topics

    @property
    def all_services(self) -> tuple[Service, ...]:
        return ()


def replay_of(demo: Demo) -> Replay:
    listeners = tuple(node for node in demo.nodes if node.name in _LISTENERS)
    theirs = [parameter for node in listeners for parameter in node.parameters]
    return Replay(
        demo.name,
        f"A recording of the {demo.name} demo.",
        demo.world,
        nodes=listeners,
        options=(*PLAYER.parameters, *(option for option in demo.options if option in theirs)),
        topics=(*demo.all_topics, REPLAY_STATUS),
        writable=(*_CONTROLS, *(parameter for parameter in theirs if parameter in demo.writable)),
    )


def __getattr__(name: str) -> Replay:
    if name.startswith("_"):
        raise AttributeError(name)
    return replay_of(load_demo(name))
