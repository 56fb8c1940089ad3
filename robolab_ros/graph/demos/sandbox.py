"""The sandbox: hands, voice and the mouse make, move and throw solids."""

from robolab_ros.graph import common, inputs
from robolab_ros.graph.demo import Demo, Options, Timing
from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import EVENTS, STRING, NodeSpec, Parameter, Plugin, Qos, Topic, document_topic
from robolab_ros.sandbox.documents import SandboxAnswer, SandboxState

EDITS = Topic(
    "sandbox/edits",
    "visualization_msgs/msg/Marker",
    "Requests to physics: create, restore, hold, release, delete and clear.",
    EVENTS,
)
MOUSE = Topic(
    "sandbox/mouse",
    "sensor_msgs/msg/Joy",
    "Axes: x, y, aspect, push, twist, grow, orbit right, orbit down. Buttons: over the view, pressed.",
    EVENTS,
)
STATE = document_topic(
    "sandbox/state",
    Document("sandbox_state", SandboxState),
    "The gesture, pointer, selection, camera, spawn tiles, and what can be undone.",
)
ANSWERS = Topic(
    "sandbox/answers",
    STRING,
    "One for each command: refused, or done once the measured scene shows it.",
    Qos(1000, latched=True),
    Document("sandbox_answer", SandboxAnswer),
    personal=True,
    quotes_speech=True,
)

CONFIG = Parameter(
    "config", "", "A YAML file that overrides config/sandbox.yaml.", read_only=True, is_path=True
)
_GRAMMAR = "robolab_ros.sandbox.commands:GRAMMAR"


def _prepare(options: Options) -> Options:
    from robolab_ros.sandbox.settings import sandbox_settings

    sandbox_settings(str(options[CONFIG.name]))
    return inputs.check_inputs(options)


DEMO = Demo(
    name="sandbox",
    description="Make, grab and throw solids by hand, voice or mouse.",
    world=Plugin("robolab_ros.nodes.sandbox.world:SandboxWorld", (CONFIG,)),
    timing=Timing(tick_s=1 / 60),
    nodes=(
        NodeSpec(
            "sandbox",
            "robolab_ros.nodes.sandbox.editor:Sandbox",
            "Turns gestures, words and the mouse into edits and a camera.",
            (CONFIG,),
        ),
        inputs.hand_tracker_node("sandbox.jsonl.gz"),
        inputs.voice_node(grammar=_GRAMMAR),
    ),
    options=(*inputs.HAND_OPTIONS, *inputs.VOICE_OPTIONS, CONFIG),
    topics=(common.SCENE, EDITS, MOUSE, STATE, ANSWERS, *inputs.HAND_TOPICS, *inputs.VOICE_TOPICS),
    services=inputs.HAND_SERVICES,
    writable=(
        MOUSE,
        inputs.TRANSCRIPT,
        *inputs.HAND_SERVICES,
        inputs.SHARE_PICTURE,
        *inputs.BROWSER_CAMERA.all,
        *inputs.BROWSER_MICROPHONE.all,
        common.PAUSED,
        common.TIME_SCALE,
    ),
    inputs=(inputs.HANDS, inputs.CUE, inputs.TRANSCRIPT, MOUSE),
    grammar=_GRAMMAR,
    offline="robolab_ros.cli.scenes:sandbox",
    prepare=f"{__name__}:_prepare",
)
