"""Each demo's replay as a demo of its own: `robolab_ros.graph.replaying:piano`, and so on."""

from collections.abc import Mapping
from dataclasses import dataclass

from robolab_ros.graph import viewing
from robolab_ros.graph.common import EXPECTED_NODES, SCENE
from robolab_ros.graph.demo import ONLY, WITHOUT, Demo, Options
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import NodeSpec, Parameter, Plugin, Service, Topic, Value, document_topic
from robolab_ros.records import Record

BAG = Parameter("bag", "", "The recording.", read_only=True, is_path=True)
PAUSED = Parameter("paused", False, "Hold the replay.")
RATE = Parameter("rate", 1.0, "Recorded seconds for each real one.", range=(0.1, 10.0))
POSITION = Parameter("position_s", 0.0, "Go to this many seconds into the recording.", range=(0.0, 1e7))
LOOP = Parameter("loop", False, "Start again at the end.")
ONCE = Parameter("once", False, "Exit at the end of the recording.", read_only=True)
INPUTS = Parameter("inputs", False, "Publish only the recorded inputs, into a demo that is running.")
_CONTROLS = (PAUSED, RATE, POSITION, LOOP)


class ReplayStatus(Record):
    name: str
    position_s: float
    duration_s: float
    paused: bool
    rate: float
    finished: bool


REPLAY_STATUS = document_topic(
    "replay/status",
    Document("replay_status", ReplayStatus),
    "Where the replay stands in the recording.",
)
PLAYER = NodeSpec(
    "replay",
    "robolab_ros.nodes.replay:Player",
    "Publishes a recording.",
    (BAG, ONCE, *_CONTROLS, EXPECTED_NODES),
)
FEEDER = NodeSpec(
    "replay_inputs",
    "robolab_ros.nodes.replay_inputs:Feeder",
    "Publishes a recording's inputs into a live demo.",
    (BAG,),
    when=INPUTS.name,
)

ANY_DEMO = f"{__name__}:_UNKNOWN"
"""Stands in for the demo of a recording that names none that is known."""
_UNKNOWN = Demo("unknown", "Any recording.", Plugin(""), controller=Plugin(""), topics=(SCENE,))


@dataclass(frozen=True)
class Replay(Demo):
    """The recording stands in for physics, the controller and the planners."""

    @property
    def all_nodes(self) -> tuple[NodeSpec, ...]:
        return PLAYER, FEEDER, *self.nodes, viewing.BRIDGE

    @property
    def all_options(self) -> tuple[Parameter, ...]:
        return *self.options, viewing.PORT, viewing.SHARE, viewing.ORIGINS, ONLY, WITHOUT

    @property
    def all_topics(self) -> tuple[Topic, ...]:
        return self.topics

    @property
    def all_services(self) -> tuple[Service, ...]:
        return ()

    def processes(self, given: Mapping[str, Value]) -> dict[str, Options]:
        nodes = super().processes({**given, ONLY.name: FEEDER.name} if given.get(INPUTS.name) else given)
        for name in nodes.keys() & {PLAYER.name, FEEDER.name}:
            nodes[name][BAG.name] = given[BAG.name]
        return nodes


def replay_of(demo: Demo) -> Replay:
    listeners = tuple(node for node in demo.nodes if node.name in dict(demo.listeners))
    theirs = [parameter for node in listeners for parameter in node.parameters]
    return Replay(
        demo.name,
        f"A recording of the {demo.name} demo.",
        demo.world,
        nodes=listeners,
        options=(INPUTS, ONCE, *_CONTROLS, *(option for option in demo.options if option in theirs)),
        topics=(*demo.all_topics, REPLAY_STATUS),
        writable=(*_CONTROLS, *(parameter for parameter in theirs if parameter in demo.writable)),
        inputs=demo.inputs,
        outputs=demo.outputs,
        listeners=demo.listeners,
        grammar=demo.grammar,
    )


def __getattr__(name: str) -> Replay:
    if name.startswith("_"):
        raise AttributeError(name)
    return replay_of(load_demo(name))
