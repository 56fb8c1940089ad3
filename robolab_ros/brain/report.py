"""The file that `robolab do --report` writes."""

from robolab_ros.brain.documents import ArmPlan, MeasuredPlace, TokenUsage
from robolab_ros.models.command_report import CommandOutcome
from robolab_ros.records import ABSENT, Record


class ReportedCommand(Record):
    """The sandbox's commands have no more than `text`, `ok` and `message`."""

    text: str
    ok: bool
    message: str
    planner: str | None = ABSENT
    moved: bool | None = ABSENT
    usage: TokenUsage | None = ABSENT
    plan: ArmPlan | None = ABSENT
    plan_s: float | None = ABSENT
    choices: list[str] | None = ABSENT
    measured: list[MeasuredPlace] | None = ABSENT
    notes: list[str] | None = ABSENT

    @staticmethod
    def of(outcome: CommandOutcome) -> "ReportedCommand":
        # A shell hands on bytes that are not UTF-8 as lone surrogates, which pydantic refuses.
        text, message = (each.encode(errors="replace").decode() for each in (outcome.text, outcome.message))
        return ReportedCommand.model_validate(
            {"text": text, "ok": outcome.ok, "message": message, **outcome.details}
        )


class ReportedObject(Record):
    name: str
    shape: str
    color: str
    position: tuple[float, float, float]


class DoReport(Record):
    version: int
    scene: str
    commands: list[ReportedCommand]
    before: list[ReportedObject]
    after: list[ReportedObject]
    simulated_s: float
    real_time_factor: float
