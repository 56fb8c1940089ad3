"""The hand tracker and the voice, which any demo may add to its row."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from robolab_ros.errors import InputError
from robolab_ros.graph.common import CAMERA as CAMERA
from robolab_ros.graph.common import EXPECTED_NODES
from robolab_ros.graph.demo import DURATION, Options
from robolab_ros.graph.documents import Document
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
from robolab_ros.paths import user_path
from robolab_ros.records import Record


class HandTrackerStatus(Record):
    state: Literal["off", "loading", "tracking", "playing", "no_camera", "unavailable"]
    message: str
    hands: int
    frames_per_s: float
    inference_ms: float
    holder: str = ""
    """The page whose camera is in use."""
    caption: str = ""
    """What the hand recording is showing."""
    shared: bool = False
    """Whether visitors and recordings get the picture of the tracker's own camera."""
    own_device: bool = False
    """Whether the tracker has a camera of this computer open."""


class VoiceStatus(Record):
    state: Literal["off", "loading", "listening", "no_microphone", "unavailable"]
    message: str
    heard: str
    holder: str = ""
    """The page whose microphone is in use."""
    own_device: bool = False
    """Whether the node has this computer's microphone open."""


class DeviceRelease(Record):
    page: str
    reason: Literal["stopped", "hidden", "closed", "unplugged"]


_RELEASE = Document("device_release", DeviceRelease)


@dataclass(frozen=True)
class BrowserTopics:
    """The page picks the topic, so nothing downstream can share what its user did not."""

    device: str
    private: Topic
    shared: Topic
    release: Topic[DeviceRelease]
    turn_off: Topic

    @classmethod
    def of(cls, device: str, kind: str, description: str, qos: Qos) -> "BrowserTopics":
        return cls(
            device,
            Topic(f"_browser/{device}", kind, f"{description} Never recorded, nor shown to viewers.", qos),
            Topic(f"browser/{device}", kind, f"The same as `_browser/{device}`, if its user shares it.", qos),
            document_topic(
                f"browser/{device}/release", _RELEASE, f"A page lets go of the {device}.", Qos(10)
            ),
            Topic(f"{device}/turn_off", "std_msgs/msg/Empty", f"Close the node's own {device}.", Qos(10)),
        )

    @property
    def all(self) -> tuple[Topic, ...]:
        return self.private, self.shared, self.release, self.turn_off


BROWSER_CAMERA = BrowserTopics.of(
    "camera",
    "sensor_msgs/msg/CompressedImage",
    "A page's camera, with the page's name as the frame.",
    Qos(1, droppable=True),
)
BROWSER_MICROPHONE = BrowserTopics.of(
    "microphone", "std_msgs/msg/UInt8MultiArray", "A page's microphone, as `audio/L16`.", Qos(200)
)

HANDS = Topic(
    "hands",
    "sensor_msgs/msg/PointCloud2",
    "Up to two hands, a row of 21 landmarks each, stamped when the picture was captured.",
    Qos(100, droppable=True),
)
HAND_PREVIEW = Topic(
    "hands/preview",
    "sensor_msgs/msg/CompressedImage",
    "The mirrored picture with the skeletons, while it is shared.",
    NEWEST,
    personal=True,
)
HAND_STATUS = document_topic(
    "hands/status",
    Document("hand_status", HandTrackerStatus),
    "What the tracker is doing, or what it lacks.",
)
PLAY_DEMO = Service("hands/play_demo", "Play the demo's hand recording once, in place of the camera.")
STOP_DEMO = Service("hands/stop_demo", "Stop the hand recording.")
TRACKER_TIME = Service("hands/time", "The tracker's wall clock in seconds, for stamping pictures elsewhere.")
CUE = Topic("hands/cue", "std_msgs/msg/Empty", "A hand recording is about to start: set the scene.", Qos(10))
CUE_READY = Topic("hands/cue_ready", "std_msgs/msg/Empty", "The scene is set for the recording.", Qos(10))

SHARE_PICTURE = Parameter(
    "share_picture",
    False,
    "Let visitors and recordings have the picture of `camera`, and not just the hands.",
)
LOOP = Parameter("loop", False, "Repeat the video or hand recording.", read_only=True)
HAND_MODEL = Parameter(
    "hand_model", "auto", "A HandLandmarker .task file, or where to fetch one: auto or wheel.", read_only=True
)
DEMO_RECORDING = Parameter(
    "demo_recording", "", "The demo's hand recording: a path, or a bundled one's name.", read_only=True
)
PAGE_WAIT = Parameter(
    "page_wait",
    20.0,
    "The seconds that a hand recording waits for the page; none with a duration or a sound file.",
    (0.0, 1e7),
    read_only=True,
)

HAND_TOPICS = (HANDS, HAND_PREVIEW, HAND_STATUS, CUE, CUE_READY, *BROWSER_CAMERA.all)
HAND_SERVICES = (PLAY_DEMO, STOP_DEMO, TRACKER_TIME)
HAND_OPTIONS = (CAMERA, SHARE_PICTURE, LOOP, HAND_MODEL, PAGE_WAIT)

TRANSCRIPT = Topic("voice/transcript", STRING, "A command, heard or typed, as plain text.", EVENTS)
SPEECH = Topic(
    "_private/speech", STRING, "What was heard, if `voice` cannot tell that it is a command.", EVENTS
)
VOICE_STATUS = document_topic(
    "voice/status",
    Document("voice_status", VoiceStatus),
    "What the recogniser is doing or what it lacks, and the last command that it heard.",
    personal=True,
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

VOICE_TOPICS = (TRANSCRIPT, SPEECH, VOICE_STATUS, *BROWSER_MICROPHONE.all)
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
    return user_path(camera)


def microphone_file(microphone: str) -> Path | None:
    return None if microphone in ("", "none", "default") else user_path(microphone)


def check_inputs(options: Options) -> Options:
    """A row's `prepare`: refuses a mistyped file before any node starts."""
    for option, to_file in ((CAMERA, camera_file), (MICROPHONE, microphone_file)):
        path = to_file(str(options.get(option.name, "none")))
        if path and (not path.exists() or path.is_dir()):
            raise InputError(f"{option.name}: there is no file {path}. {option.description}")
    # A run of a set length, or with a script to keep in step with, does not wait for an audience.
    scripted = options.get(DURATION.name) or microphone_file(str(options.get(MICROPHONE.name, "")))
    return options | {PAGE_WAIT.name: 0.0} if scripted and PAGE_WAIT.name in options else options
