"""The hand tracker and the voice, which any demo may add to its row."""

from dataclasses import replace
from pathlib import Path

from robolab_ros.errors import InputError
from robolab_ros.graph.common import EXPECTED_NODES
from robolab_ros.graph.demo import Options
from robolab_ros.graph.documents import INTEGER, NUMBER, TEXT, Document, one_of, record
from robolab_ros.graph.specs import (
    EVENTS,
    NEWEST,
    STRING,
    NodeSpec,
    Parameter,
    Qos,
    Service,
    Topic,
    document_topic,
)

HANDS = Topic(
    "hands",
    "sensor_msgs/msg/PointCloud2",
    "Up to two hands, a row of 21 landmarks each, stamped when the picture was captured.",
    Qos(100, droppable=True),
)
HAND_PREVIEW = Topic(
    "hands/preview", "sensor_msgs/msg/CompressedImage", "The mirrored picture with the skeletons.", NEWEST
)
HAND_STATUS = document_topic(
    "hands/status",
    Document(
        "hand_status",
        record(
            {
                "state": one_of("off", "loading", "tracking", "playing", "no_camera", "unavailable"),
                "message": TEXT,
                "hands": INTEGER,
                "frames_per_s": NUMBER,
                "inference_ms": NUMBER,
            }
        ),
    ),
    "What the tracker is doing, or what it lacks.",
)
PLAY_DEMO = Service("hands/play_demo", "Play the demo's hand recording once, in place of the camera.")
STOP_DEMO = Service("hands/stop_demo", "Stop the hand recording.")

CAMERA = Parameter(
    "camera",
    "0",
    "A camera's number or device, a video, a hand recording, topic:NAME for ROS images, demo, or none.",
    read_only=True,
)
LOOP = Parameter("loop", False, "Repeat the video or hand recording.", read_only=True)
HAND_MODEL = Parameter(
    "hand_model", "auto", "A HandLandmarker .task file, or where to fetch one: auto or wheel.", read_only=True
)
DEMO_RECORDING = Parameter(
    "demo_recording", "", "The demo's hand recording: a path, or a bundled one's name.", read_only=True
)

HAND_TOPICS = (HANDS, HAND_PREVIEW, HAND_STATUS)
HAND_SERVICES = (PLAY_DEMO, STOP_DEMO)
HAND_OPTIONS = (CAMERA, LOOP, HAND_MODEL)

TRANSCRIPT = Topic("voice/transcript", STRING, "One utterance, heard or typed, as plain text.", EVENTS)
VOICE_STATUS = document_topic(
    "voice/status",
    Document(
        "voice_status",
        record(
            {
                "state": one_of("off", "loading", "listening", "no_microphone", "unavailable"),
                "message": TEXT,
                "heard": TEXT,
            }
        ),
    ),
    "What the recogniser is doing or what it lacks, and the last thing it heard.",
)

MICROPHONE = Parameter("microphone", "default", "Listen to: default, an audio file, or none.", read_only=True)
SPEECH_MODEL = Parameter(
    "speech_model",
    "auto",
    "Whisper tiny, base or small, or a faster-whisper folder; auto is base.",
    read_only=True,
)
VOCABULARY = Parameter(
    "vocabulary", "", "Words and phrases to expect in free speech. Unused with a `grammar`.", read_only=True
)
GRAMMAR = Parameter(
    "grammar", "", "The commands to listen for, as module:NAME; empty for free speech.", read_only=True
)

VOICE_TOPICS = (TRANSCRIPT, VOICE_STATUS)
VOICE_OPTIONS = (MICROPHONE, SPEECH_MODEL)


def hand_tracker_node(demo_recording: str) -> NodeSpec:
    """`demo_recording` names a file in fixtures/hands."""
    return NodeSpec(
        "hand_tracker",
        "robolab_ros.nodes.hand_tracker:HandTracker",
        "Finds hands with MediaPipe, or plays recorded ones.",
        (*HAND_OPTIONS, EXPECTED_NODES, replace(DEMO_RECORDING, default=demo_recording)),
    )


def voice_node(vocabulary: str = "", grammar: str = "", when: str = "") -> NodeSpec:
    return NodeSpec(
        "voice",
        "robolab_ros.nodes.voice:Voice",
        "Turns speech into transcripts with Whisper, offline.",
        (
            *VOICE_OPTIONS,
            EXPECTED_NODES,
            replace(VOCABULARY, default=vocabulary),
            replace(GRAMMAR, default=grammar),
        ),
        when,
    )


def camera_file(camera: str) -> Path | None:
    """The file that the option names, or None for anything else."""
    if camera in ("none", "demo") or camera.isdecimal() or camera.startswith(("topic:", "/dev/")):
        return None
    return Path(camera).expanduser()


def microphone_file(microphone: str) -> Path | None:
    return None if microphone in ("", "none", "default") else Path(microphone).expanduser()


def check_inputs(options: Options) -> Options:
    """A row's `prepare`: refuses a mistyped file before any node starts."""
    for option, to_file in ((CAMERA, camera_file), (MICROPHONE, microphone_file)):
        path = to_file(str(options.get(option.name, "none")))
        if path and (not path.exists() or path.is_dir()):
            raise InputError(f"{option.name}: there is no file {path}. {option.description}")
    return options
