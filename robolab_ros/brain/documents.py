"""What goes into the brain and comes out of it: the JSON of the `arm/...` topics."""

from typing import Annotated, Any, Literal

from pydantic import Field

from robolab_ros.records import ABSENT, Record

CommandState = Literal["idle", "waiting", "planning", "rehearsing", "moving"]
ResultState = Literal["succeeded", "refused", "failed", "cancelled"]


class ArmCommand(Record):
    """A command with an id of its sender's choosing, which its result repeats."""

    id: Annotated[str, Field(max_length=64)] = ""
    text: str = ""
    offline: bool = False
    """Use the offline planner for this command, whichever planner is chosen."""
    skills: list[dict[str, Any]] | None = ABSENT
    """Typed skills, which need no planner. `text` is then only their title."""


class TokenUsage(Record):
    """Requests to a model and their tokens. `input_tokens` leaves out those read from or put in the cache."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(**{name: count + getattr(other, name) for name, count in self})


class MeasuredPlace(Record):
    """Where an object was when its command ended, in metres."""

    name: str
    position: tuple[float, float, float]
    error_m: float | None = ABSENT
    """From its target, if that was one point."""


class ArmResult(Record):
    """How a command ended. A refused one moved nothing, and a cancelled one was ended on purpose."""

    id: str = ""
    state: ResultState | None = ABSENT
    text: str
    ok: bool
    message: str
    planner: str
    moved: bool
    usage: TokenUsage
    choices: list[str] | None = ABSENT
    """If the message asks which object was meant: those that the next command may name."""
    measured: list[MeasuredPlace] | None = ABSENT
    notes: list[str] | None = ABSENT
    """What the arm did unasked, and what made it plan again."""


class ArmStatus(Record):
    state: CommandState
    text: str
    progress: float
    queued: list[str]
    planner: str
    last: ArmResult | None
    usage: TokenUsage
    pending: list[ArmCommand] = Field(default_factory=list)
    """Every command that has no result yet, in turn."""
    history: list[ArmResult] = Field(default_factory=list)
    """The latest results since the world was last reset, oldest first."""
    planner_fault: str = ""
    """Why the planner could not be asked, if that is how its last command ended."""
    session: str = ""
    """New each time that the brain starts."""
    world: str = ""
    """The session of `physics/state`: new after each reset."""


class ArmPose(Record):
    base: float
    shoulder: float
    elbow: float
    wrist: float
    left_finger: float
    right_finger: float


class PlanKeyframe(Record):
    time_s: float
    label: str
    joints: ArmPose | None = ABSENT
    """The crate arm's."""
    positions: dict[str, float] | None = ABSENT
    """At the table, every joint by name."""


class ArmPlan(Record):
    """A plan for a person: its words, and the keyframe at the end of each move."""

    text: str
    planner: str
    movement_plan: str
    educational_note: str
    success_criteria: str
    duration_s: float
    keyframes: list[PlanKeyframe]
    id: str | None = ABSENT
    """Of its command."""


class StoredMovement(Record):
    id: str
    command: str
    planner: str
    stored_at: str
    done: str = ""
    """What it did, in one sentence."""


class ArmMemory(Record):
    notice: str
    movements: list[StoredMovement]
    deleted: list[StoredMovement] = Field(default_factory=list)
    """Those that can be restored, the last to be deleted first."""


class NearCrate(Record):
    name: str
    distance_m: float
    position_m: tuple[float, float, float]


class ArmNearest(Record):
    gripper_m: tuple[float, float, float]
    held: str
    crates: list[NearCrate]


class ArmGoal(Record):
    start_s: float
    end_s: float
    points: int


def owed_results(last: ArmStatus | None, now: ArmStatus) -> list[ArmResult]:
    """For the commands of a brain that has died, from the statuses that another process has followed.

    Only a successor proves a death. A brain that is merely silent may yet answer for itself.
    """
    if last is None or last.session == now.session:
        return []
    # A command that has left the queue, and is still pending, was being judged.
    moved = last.state == "moving" or len(last.pending) > len(last.queued) + (last.state != "idle")
    return [
        ArmResult(
            id=command.id,
            state="failed",
            text=command.text,
            ok=False,
            message="interrupted: brain_planner went down, and was restarted",
            planner=last.planner,
            moved=moved and index == 0,
            usage=TokenUsage(),
        )
        for index, command in enumerate(last.pending)
    ]
