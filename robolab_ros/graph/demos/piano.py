"""The piano: hands that play a score, or copy a keyboard, by pressing keys."""

from robolab_ros.errors import InputError
from robolab_ros.graph import common
from robolab_ros.graph import piano_topics as topics
from robolab_ros.graph.demo import Demo, Options, Timing
from robolab_ros.graph.specs import NodeSpec, Parameter, Plugin
from robolab_ros.graph.world_topics import ENGINE
from robolab_ros.piano.score.transforms import LIVE_DELAY_S, TEMPO_RANGE, TRANSPOSE_RANGE


def _path(name: str, description: str) -> Parameter:
    return Parameter(name, "", description, read_only=True, is_path=True)


SCORE = _path(
    "score", "The MIDI or MusicXML file to play. With neither this nor `piece`: the reference phrase."
)
PIECE = Parameter("piece", "", "A bundled piece to play, such as fur-elise; `robolab score --list` has all.")
TRACKS = Parameter("tracks", "", "Play only these tracks of `score` (from 1, with commas).", read_only=True)
CHANNELS = Parameter("channels", "", "Play only these channels (1 to 16, with commas).", read_only=True)
KEYS = Parameter("keys", 0, "The keyboard. Left out: the smallest that fits the piece.", choices=(25, 88))
TEMPO = Parameter("tempo", 1.0, "Times the file's own tempo.", TEMPO_RANGE)
TRANSPOSE = Parameter("transpose", 0, "Semitones up.", TRANSPOSE_RANGE)
FOLD = Parameter("fold", False, "Move notes that are off the keyboard onto it by octaves.")
HANDS = Parameter(
    "hands",
    "written",
    "Which hand plays a note: that of its staff or piano track, whichever suits, or always the same one.",
    choices=("written", "free", "left", "right"),
)
ADD_PEDAL = Parameter("add_pedal", True, "In a piece with no pedalling, cover a hand's leaps with the pedal.")
LOOP = Parameter("loop", False, "Start again at the end.")
ONCE = Parameter("once", False, "Play the piece through, print the report and exit.", read_only=True)
POSITION = Parameter("position_s", 0.0, "Set it to seek to this time of the file.")
INSPECT_NOTE = Parameter(
    "inspect_note", -1, "Set it to a note's index in the plan to watch that note slowly."
)
START_KEYS = Parameter(
    "start_keys", 25, "The keyboard until `piano/keys` asks for another.", choices=(25, 88), read_only=True
)
ACTUATION = Parameter("actuation", True, "Power the hands and the pedal. Without it nothing can sound.")
DISABLED_FINGERS = Parameter(
    "disabled_fingers", "", "Fingers whose bending motors have no power (with commas), such as right_index."
)
MUTE = Parameter("mute", False, "Keep the sound card silent.")
VOLUME = Parameter("volume", 1.0, "The sound card's loudness.", (0.0, 1.0))
WAV = _path("wav", "Write the sound to this WAV file.")
REPORT = _path("report", "Write the report, with each note's hand and finger, to this JSON file.")
CSV = _path("csv", "Write each note's hand, finger and timing to this CSV file.")
PLOT = _path("plot", "Draw a piano roll and the onset errors in this .png, .svg or .pdf file.")
MIDI_OUT = _path("midi_out", "Write what the keys and the pedal did to this MIDI file.")
SCORE_OUT = _path("score_out", "Write the score, with its fingering, to this .musicxml or .mxl file.")
LIVE = Parameter("live", False, "Copy what is played on `piano/midi_in`, as from the page, and not a piece.")
LIVE_DELAY = Parameter(
    "live_delay_s", LIVE_DELAY_S, "From a live note to the hands' own.", (0.25, 2.0), read_only=True
)
MIDI_IN = Parameter(
    "midi_in", "", "Copy the keyboard on this MIDI port: its name, or a part of it.", read_only=True
)
MIDI_OUT_PORT = Parameter(
    "midi_out_port", "", "Send what the keys do to this MIDI port: its name, or a part of it.", read_only=True
)

MUSIC = (PIECE, TRACKS, CHANNELS, KEYS, TEMPO, TRANSPOSE, FOLD, HANDS, ADD_PEDAL)
"""With `score`, what is played. `robolab play` takes these too, as it does `OUTPUTS`."""
OUTPUTS = (REPORT, CSV, PLOT, MIDI_OUT)


def check_options(options: Options) -> Options:
    """Refuse a bad file before any node starts, and start physics with the keyboard that it needs."""
    from robolab_ros.physics import check_engine
    from robolab_ros.piano.playing.options import (
        chosen_fingers,
        chosen_outputs,
        chosen_score,
        chosen_settings,
    )
    from robolab_ros.piano.score.transforms import arrange

    check_engine(str(options[ENGINE.name]))
    settings = chosen_settings(options)
    _, keys = arrange(
        chosen_score(options), keys=settings.keys, transpose=settings.transpose, hands=settings.hands
    )
    chosen_fingers(str(options[DISABLED_FINGERS.name]))
    chosen_outputs(options).check()
    if options[MIDI_IN.name] or options[MIDI_OUT_PORT.name]:
        from robolab_ros.piano.playing.live.ports import check_ports

        check_ports(str(options[MIDI_IN.name]), str(options[MIDI_OUT_PORT.name]))
    live = bool(options[LIVE.name] or options[MIDI_IN.name])
    if live and options[ONCE.name]:
        raise InputError("live playing has no end, so it cannot be played once; give a duration instead")
    return options | {START_KEYS.name: (settings.keys or 88) if live else keys, LIVE.name: live}


DEMO = Demo(
    name="piano",
    description="Robot hands play MIDI or sheet music by pressing the keys.",
    world=Plugin(
        "robolab_ros.nodes.piano.world:PianoWorld", (START_KEYS, ENGINE, ACTUATION, DISABLED_FINGERS)
    ),
    controller=Plugin("robolab_ros.nodes.piano.hands:PianoHands"),
    diagnostics=Plugin("robolab_ros.nodes.piano.diagnostics:PianoDiagnostics", (ONCE, *OUTPUTS)),
    timing=Timing(tick_s=0.02, look_ahead_s=0.06, batch_s=0.06),
    nodes=(
        NodeSpec(
            "piano_planner",
            "robolab_ros.nodes.piano.planner:PianoPlanner",
            "Chooses fingers, plans their motion and runs the transport.",
            (SCORE, *MUSIC, LOOP, ONCE, POSITION, INSPECT_NOTE, LIVE, LIVE_DELAY, SCORE_OUT),
        ),
        NodeSpec(
            "piano_audio",
            "robolab_ros.nodes.piano.audio:PianoAudio",
            "Sounds `piano/midi`, and nothing else, on the sound card and in a WAV file.",
            (MUTE, VOLUME, WAV),
        ),
        NodeSpec(
            "piano_midi_in",
            "robolab_ros.nodes.piano.ports:PianoMidiIn",
            "Publishes what is played on a MIDI port, and releases its keys if it is unplugged.",
            (MIDI_IN,),
            when=MIDI_IN.name,
        ),
        NodeSpec(
            "piano_midi_out",
            "robolab_ros.nodes.piano.ports:PianoMidiOut",
            "Sends `piano/midi`, and nothing else, to a MIDI port.",
            (MIDI_OUT_PORT,),
            when=MIDI_OUT_PORT.name,
        ),
    ),
    options=(
        SCORE,
        *MUSIC,
        LOOP,
        ONCE,
        common.TIME_SCALE,
        ENGINE,
        ACTUATION,
        DISABLED_FINGERS,
        MUTE,
        WAV,
        *OUTPUTS,
        SCORE_OUT,
        *(LIVE, LIVE_DELAY, MIDI_IN, MIDI_OUT_PORT),
    ),
    topics=(
        topics.MIDI,
        topics.CONTACTS,
        topics.KEYBOARD,
        topics.PLAN,
        topics.TRANSPORT,
        topics.REPORT,
        topics.PIECES,
        topics.SOUND,
        topics.UPLOAD,
        topics.COMMAND,
        topics.RESULT,
        topics.EDIT,
        topics.MIDI_IN,
        topics.LIVE_NOTES,
    ),
    services=(topics.PLAY, topics.PAUSE, topics.RESTART, topics.CANCEL, topics.SHEET, topics.PERFORMANCE),
    writable=(
        *(topics.EDIT, topics.MIDI_IN, topics.SHEET, topics.PERFORMANCE, LIVE),
        *(topics.UPLOAD, topics.COMMAND, topics.PLAY, topics.PAUSE, topics.RESTART, topics.CANCEL),
        *(PIECE, KEYS, TEMPO, TRANSPOSE, FOLD, HANDS, ADD_PEDAL, LOOP, POSITION, INSPECT_NOTE),
        *(common.TIME_SCALE, ACTUATION, DISABLED_FINGERS, MUTE, VOLUME),
    ),
    inputs=(common.JOINT_TRAJECTORY, common.CANCEL_GOAL, topics.KEYBOARD),
    prepare="robolab_ros.graph.demos.piano:check_options",
    outputs=(WAV, *OUTPUTS, SCORE_OUT),
    analysis="robolab_ros.bags.piano_analysis:analyze_piano",
    listeners=(("piano_audio", topics.SOUND),),
)
