"""The sandbox: hands, voice and the mouse make, move and throw solids."""

from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo, Options, Timing
from robolab_ros.graph.demos import _inputs
from robolab_ros.graph.documents import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    TEXT,
    Document,
    list_of,
    nullable,
    one_of,
    record,
)
from robolab_ros.graph.specs import EVENTS, NodeSpec, Parameter, Plugin, Qos, Topic, document_topic

EDITS = Topic(
    "sandbox/edits",
    "visualization_msgs/msg/Marker",
    "Requests to physics: create, hold, release, delete and clear.",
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
    Document(
        "sandbox_state",
        record(
            {
                "gesture": one_of("point", "pinch", "none"),
                "mode": one_of("idle", "grab", "orbit", "spawn"),
                "objects": INTEGER,
                "object_limit": INTEGER,
                "selected": nullable(TEXT),
                "hovered": nullable(TEXT),
                "pointer": record({"position_m": list_of(NUMBER, 3), "screen": nullable(list_of(NUMBER, 2))}),
                "camera": record(
                    {"position_m": list_of(NUMBER, 3), "field_of_view_deg": NUMBER, "aspect": NUMBER}
                ),
                "tiles": list_of(
                    record({"shape": TEXT, "color": TEXT, "box": list_of(NUMBER, 4), "hovered": BOOLEAN})
                ),
            }
        ),
    ),
    "The gesture, pointer, selection, camera and spawn tiles.",
)
ANSWERS = document_topic(
    "sandbox/answers",
    Document("sandbox_answer", record({"number": INTEGER, "text": TEXT, "ok": BOOLEAN, "message": TEXT})),
    "One for each command: refused, or done once the measured scene shows it.",
    Qos(1000, latched=True),
)

CONFIG = Parameter(
    "config", "", "A YAML file that overrides config/sandbox.yaml.", read_only=True, is_path=True
)


def _prepare(options: Options) -> Options:
    from robolab_ros.sandbox.settings import sandbox_settings

    sandbox_settings(str(options[CONFIG.name]))
    return _inputs.check_inputs(options)


DEMO = Demo(
    name="sandbox",
    description="Make, grab and throw solids by hand, voice or mouse.",
    world=Plugin("robolab_ros.nodes.sandbox_world:SandboxWorld", (CONFIG,)),
    timing=Timing(tick_s=1 / 60),
    nodes=(
        NodeSpec(
            "sandbox",
            "robolab_ros.nodes.sandbox:Sandbox",
            "Turns gestures, words and the mouse into edits and a camera.",
            (CONFIG,),
        ),
        _inputs.hand_tracker_node("sandbox.jsonl.gz"),
        _inputs.voice_node(grammar="robolab_ros.sandbox.commands:GRAMMAR"),
    ),
    options=(*_inputs.HAND_OPTIONS, *_inputs.VOICE_OPTIONS, CONFIG),
    topics=(common.SCENE, EDITS, MOUSE, STATE, ANSWERS, *_inputs.HAND_TOPICS, *_inputs.VOICE_TOPICS),
    services=_inputs.HAND_SERVICES,
    writable=(MOUSE, _inputs.TRANSCRIPT, *_inputs.HAND_SERVICES, common.PAUSED, common.TIME_SCALE),
    inputs=(_inputs.HANDS, _inputs.TRANSCRIPT, MOUSE),
    prepare=f"{__name__}:_prepare",
)
