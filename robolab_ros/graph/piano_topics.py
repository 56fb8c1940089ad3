"""The piano's own topics and services, with the schema of each document."""

from robolab_ros.graph.documents import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    TEXT,
    Document,
    Schema,
    list_of,
    nullable,
    one_of,
    record,
)
from robolab_ros.graph.specs import EVENTS, LATCHED, Qos, Service, Topic, document_topic


def _each(schema: Schema, names: str) -> dict[str, Schema]:
    return dict.fromkeys(names.split(), schema)


_HEADING = {
    "name": TEXT,
    **_each(INTEGER, "keys transpose"),
    **_each(NUMBER, "tempo plan_s"),
    "warnings": list_of(TEXT),
}
_NOTE = {
    **_each(NUMBER, "start_s duration_s"),
    **_each(INTEGER, "pitch velocity"),
    "hand": nullable(one_of("left", "right")),
    "finger": nullable(INTEGER),
    "link": nullable(TEXT),
    "status": one_of("played", "shortened", "dropped", "skipped"),
    **_each(TEXT, "reason section"),
}
_PLAN = {
    "id": TEXT,
    **_HEADING,
    **_each(NUMBER, "from_s start_s end_s"),
    "pedal_spans_s": list_of(list_of(NUMBER, 2)),
    "notes": list_of(record(_NOTE)),
}
_TAKE = {
    "plan": TEXT,
    **_each(NUMBER, "tempo clock_offset_s from_clock_s until_clock_s"),
    "complete": BOOLEAN,
}
_TRANSPORT = {
    "state": one_of("waiting", "planning", "playing", "paused", "finished"),
    **_each(TEXT, "name piece message"),
    **_each(NUMBER, "position_s start_s end_s"),
    "progress": nullable(NUMBER),
    "inspecting": nullable(INTEGER),
    **_each(nullable(record(_TAKE)), "take previous_take"),
    "answer": nullable(record({"id": TEXT, "ok": BOOLEAN, "message": TEXT})),
}
_COUNTS = "target played missed extra wrong_pitch repeat_failures stuck dropped shortened"
_TIMING = {
    "notes": record(_each(INTEGER, _COUNTS)),
    "onset_error_ms": record(_each(nullable(NUMBER), "p50 p95 max")),
    "chord_spread_ms": nullable(NUMBER),
}
_FIGURES = {
    **_TIMING,
    **_each(nullable(NUMBER), "note_f1 sound_f1 velocity_error"),
    "sections": record({}, _each(record(_TIMING), "melody repeated_notes final_chord")),
}
_LATEST_TAKE = {
    "plan": TEXT,
    "from_clock_s": NUMBER,
    **_FIGURES,
    "first_note": INTEGER,
    "errors_ms": list_of(nullable(NUMBER)),
    "extras": list_of(record({"time_s": NUMBER, "pitch": INTEGER, "kind": one_of("extra", "wrong_pitch")})),
}
_REPORT = {"clock_s": NUMBER, **_FIGURES, "takes": INTEGER, "take": nullable(record(_LATEST_TAKE))}
_CONTACTS = {"clock_s": NUMBER, "contacts": list_of(record({"pitch": INTEGER, "link": TEXT}))}
_PIECE = {**_each(TEXT, "id title composer"), **_each(INTEGER, "keys notes"), "duration_s": NUMBER}
_UPLOAD = record({"data": TEXT}, {**_each(TEXT, "id name"), **_each(list_of(INTEGER), "tracks channels")})

MIDI = Topic(
    "piano/midi",
    "sensor_msgs/msg/Joy",
    "One MIDI event: `buttons` are its bytes, the stamp is the crossing, `frame_id` the link that pressed.",
    EVENTS,
)
KEYBOARD = Topic(
    "piano/keys", "std_msgs/msg/UInt8", "The keyboard that physics is to load: 25 or 88.", LATCHED
)
PLAN = document_topic(
    "piano/plan", Document("piano_plan", record(_PLAN)), "Every note of the piece, with its hand and finger."
)
TRANSPORT = document_topic(
    "piano/transport",
    Document("piano_transport", record(_TRANSPORT)),
    "What is playing, and how the clock maps onto the file's time.",
)
REPORT = document_topic(
    "piano/report",
    Document("piano_report", record(_REPORT, _HEADING)),
    "Faults and timing, of every take together and of the latest.",
)
CONTACTS = document_topic(
    "piano/contacts",
    Document("piano_contacts", record(_CONTACTS)),
    "The fingertip on each key that is touched.",
)
PIECES = document_topic(
    "piano/pieces",
    Document("piano_pieces", record({"pieces": list_of(record(_PIECE))})),
    "The bundled pieces.",
)
SOUND = document_topic(
    "piano/sound",
    Document("piano_sound", record({"sound_card": BOOLEAN, "message": TEXT})),
    "Whether `piano_audio` is playing aloud, so that a viewer need not.",
)
UPLOAD = document_topic(
    "piano/upload",
    Document("piano_upload", _UPLOAD, max_bytes=8 * 1024 * 1024),
    "A MIDI file to play, in base64. `answer` in `piano/transport` replies to it.",
    Qos(depth=4),
)

PLAY = Service("piano/play", "Go on after a pause, or play a finished piece again.")
PAUSE = Service("piano/pause", "Hold the clock, and release the notes that sound.")
RESTART = Service("piano/restart", "Lift the hands, and play from the start.")
CANCEL = Service("piano/cancel", "Give up the planning in progress.")
