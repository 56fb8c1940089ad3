"""The nodes that work in anyone's graph, and what they are given in place of a demo."""

from dataclasses import dataclass

from robolab_ros.graph import inputs, viewing
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.specs import NodeSpec, Plugin, Service, Topic

ALONE_NAMES = ("hand_tracker", "voice", "bridge", "piano_audio", "recorder")


@dataclass(frozen=True)
class _NoDemo(Demo):
    """It has no name, and claims nothing of the graph."""

    @property
    def all_nodes(self) -> tuple[NodeSpec, ...]:
        tracker, audio = load_demo("sandbox").node("hand_tracker"), load_demo("piano").node("piano_audio")
        return tracker, inputs.voice_node(), viewing.BRIDGE, audio, viewing.RECORDER

    @property
    def all_topics(self) -> tuple[Topic, ...]:
        return ()

    @property
    def all_services(self) -> tuple[Service, ...]:
        return ()


def no_demo() -> Demo:
    return _NoDemo("", "Nodes that run alone.", Plugin(""), outputs=load_demo("piano").outputs)
