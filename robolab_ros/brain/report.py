"""The file that `robolab do --report` writes."""

from typing import Any

from pydantic import ConfigDict, Field

from robolab_ros.brain.documents import ArmPlan, MeasuredPlace, TokenUsage
from robolab_ros.manipulation.joints import measured_joints
from robolab_ros.manipulation.relations import Relations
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


def state_of(world: Relations, name: str) -> dict[str, Any]:
    """What a report and a model are both told of an object, beyond its position."""
    joints = measured_joints(world, name)
    shares = [round(min(max(joint.share, 0), 1), 2) for joint in joints if joint.link == name and joint.ends]
    ground = [world.ground] * world.is_on_table(name) or ["floor"] * world.has_fallen(name)
    return {
        "orientation": [round(each, 5) + 0.0 for each in world.objects[name].orientation],
        "joints": {joint.name: round(joint.position, 5) + 0.0 for joint in joints},
        **({"open": shares[0]} if shares else {}),
        "posture": world.body(name).posture,
        "on": list(world.supports(name)) or ground,
        "in": world.container_of(name),
    }


class ReportedObject(Record):
    """The sandbox tells nothing of what follows `joints`."""

    model_config = ConfigDict(serialize_by_alias=True)

    name: str
    shape: str
    color: str
    position: tuple[float, float, float]
    orientation: tuple[float, float, float, float] | None = ABSENT
    joints: dict[str, float] = Field(default_factory=dict)
    open: float | None = ABSENT
    posture: str | None = ABSENT
    on: list[str] | None = ABSENT
    container: str | None = Field(None, alias="in")


class DoReport(Record):
    version: int
    scene: str
    commands: list[ReportedCommand]
    before: list[ReportedObject]
    after: list[ReportedObject]
    simulated_s: float
    real_time_factor: float
