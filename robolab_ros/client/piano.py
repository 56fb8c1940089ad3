"""The client of `robolab piano`."""

import base64
from pathlib import Path

from robolab_ros.client.client import Client
from robolab_ros.client.link import Handle
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.graph import piano_topics as topics
from robolab_ros.motion.goals import new_goal_id
from robolab_ros.piano.messages import (
    BundledPiece,
    PianoCommand,
    PianoEdit,
    PianoResult,
    PianoUpload,
    Pin,
    PlanNote,
    TakeFigures,
    UploadAnswer,
)
from robolab_ros.piano.score.notes import Hand, check_pin
from robolab_ros.text import printable

_PLANNER = "piano_planner"
# In base64 this fills `piano/upload`.
_MAX_FILE_BYTES = 6_000_000


class Piano(Client):
    """The two hands at the keyboard. A piece succeeds when it has been played to its end."""

    _command = "`robolab piano`"
    _inputs = (topics.PIECES, topics.REPORT, topics.RESULT, topics.PLAN, topics.TRANSPORT)
    _outputs = (topics.COMMAND, topics.UPLOAD, topics.EDIT)

    @property
    def pieces(self) -> list[BundledPiece]:
        return list(self._link.fresh(topics.PIECES, count=0).pieces)

    def play(self, piece: str = "", position_s: float = 0.0) -> Handle[PianoResult]:
        """Play the bundled piece with that id, or with none the piece that is loaded."""
        return self._link.send_command(
            topics.COMMAND,
            lambda new_id: PianoCommand(id=new_id, piece=piece, position_s=position_s),
            _PLANNER,
        )

    def play_file(self, path: str | Path) -> Handle[PianoResult]:
        """Send a file of this computer to the piano, and play it."""
        file = Path(path).expanduser()
        try:
            with file.open("rb") as stream:
                content = stream.read(_MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read {printable(str(file))}: {error.strerror}") from None
        if len(content) > _MAX_FILE_BYTES:
            raise InputError(f"{printable(file.name)} is over {_MAX_FILE_BYTES} bytes, the most to upload")
        data = base64.b64encode(content).decode()
        return self._link.send_command(
            topics.UPLOAD,
            lambda new_id: PianoUpload(id=new_id, name=printable(file.name), data=data),
            _PLANNER,
        )

    def figures(self, result: PianoResult) -> TakeFigures:
        """What was measured at the keys in the last take of that result. Ask before playing anything else."""
        if (take := result.take) is None:
            raise RefusedError(f"nothing was played: {result.message}")

        def final() -> TakeFigures | None:
            report = self._link.newest.get(topics.REPORT)
            found = report.take if report else None
            return found if found and found.final and found.from_clock_s == take.from_clock_s else None

        self._link.wait(final, "the take's figures")
        figures = final()
        assert figures
        return figures

    @property
    def notes(self) -> list[PlanNote]:
        """Of the loaded piece, each with its hand and finger."""
        return list(self._link.fresh(topics.PLAN, count=0).notes)

    def pin(self, note: int, hand: Hand | None, finger: int | None = None) -> PlanNote:
        """Pin `notes[note]`, or with no hand unpin it. Returns it as planned anew, with any `reason`."""
        check_pin(hand, finger)
        wanted, link = Pin(note=note, hand=hand, finger=finger), self._link
        link.publish(topics.EDIT, edit := PianoEdit(id=new_goal_id("pin"), pins=[wanted]))

        def answer() -> UploadAnswer | None:
            found = getattr(link.newest.get(topics.TRANSPORT), "answer", None)
            return found if found and found.id == edit.id else None

        link.wait(answer, "the planner's answer")
        if (given := answer()) and not given.ok:
            raise RefusedError(given.message)

        def planned() -> bool:
            plan = link.newest.get(topics.PLAN)
            pins = [wanted] if hand else []
            return plan is not None and [pin for pin in plan.pins if pin.note == note] == pins

        link.wait(planned, "the new plan")
        return self.notes[note]

    def pause(self) -> None:
        self._link.call(topics.PAUSE)

    def resume(self) -> None:
        self._link.call(topics.PLAY)
