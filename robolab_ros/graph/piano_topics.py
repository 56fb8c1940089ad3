"""The piano's own topics and services."""

from robolab_ros.graph.documents import Document
from robolab_ros.graph.specs import EVENTS, LATCHED, Qos, Service, Topic, document_topic
from robolab_ros.piano import messages

MIDI = Topic(
    "piano/midi",
    "sensor_msgs/msg/Joy",
    "One MIDI event: `buttons` are its bytes, the stamp is the crossing, `frame_id` the link that pressed.",
    EVENTS,
)
MIDI_IN = Topic(
    "piano/midi_in",
    "sensor_msgs/msg/Joy",
    "One MIDI message to copy while `live`: `buttons` are its bytes, `frame_id` names its sender, and the "
    "stamp is on any steady clock of the sender's, or zero for now.",
    EVENTS,
)
KEYBOARD = Topic(
    "piano/keys", "std_msgs/msg/UInt8", "The keyboard that physics is to load: 25 or 88.", LATCHED
)
PLAN = document_topic(
    "piano/plan",
    Document("piano_plan", messages.PianoPlan),
    "Every note of the piece, with its hand and finger.",
)
LIVE_NOTES = document_topic(
    "piano/live_notes",
    Document("piano_live_notes", messages.LiveNotes),
    "What live playing adds to the plan.",
    EVENTS,
)
TRANSPORT = document_topic(
    "piano/transport",
    Document("piano_transport", messages.TransportState),
    "What is playing, and how the clock maps onto the file's time.",
)
REPORT = document_topic(
    "piano/report",
    Document("piano_report", messages.PianoReport),
    "Faults and timing, of every take together and of the latest.",
)
CONTACTS = document_topic(
    "piano/contacts",
    Document("piano_contacts", messages.KeyContacts),
    "The fingertip on each key that is touched.",
)
PIECES = document_topic(
    "piano/pieces",
    Document("piano_pieces", messages.BundledPieces),
    "The bundled pieces.",
)
SOUND = document_topic(
    "piano/sound",
    Document("piano_sound", messages.SoundState),
    "Whether `piano_audio` is playing aloud, so that a viewer need not.",
)
UPLOAD = document_topic(
    "piano/upload",
    Document("piano_upload", messages.PianoUpload, max_bytes=8 * 1024 * 1024),
    "A MIDI or MusicXML file to play, in base64. `answer` in `piano/transport` replies to it.",
    Qos(depth=4),
)
COMMAND = document_topic(
    "piano/command",
    Document("piano_command", messages.PianoCommand, max_bytes=4096),
    "Play a bundled piece, or the loaded one. `piano/result` answers with the same `id`.",
    EVENTS,
)
EDIT = document_topic(
    "piano/edit",
    Document("piano_edit", messages.PianoEdit, max_bytes=65536),
    "Pin notes to fingers, or choose tracks. `answer` in `piano/transport` replies to it.",
    EVENTS,
)
RESULT = document_topic(
    "piano/result",
    Document("piano_result", messages.PianoResult),
    "How each command and upload ended: played to its end, refused, failed or cancelled.",
    EVENTS,
)

PLAY = Service("piano/play", "Go on after a pause, or play a finished piece again.")
PAUSE = Service("piano/pause", "Hold the clock, and release the notes that sound.")
RESTART = Service("piano/restart", "Lift the hands, and play from the start.")
CANCEL = Service("piano/cancel", "Give up the planning in progress.")
SHEET = Service("piano/score", "Answer with the piece as MusicXML, with its fingering.")
PERFORMANCE = Service("piano/performance", "Answer likewise with what was last played live.")
