"""The words that go with an offline plan at the table: its steps, what there is to learn, and what counts
as success."""

from collections.abc import Sequence

from robolab_ros.brain.table.sequence import TableSequence, standing_goals
from robolab_ros.brain.table.skills import TablePlan, TableStep, Turn
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import Across, Goal, On


def narrated(steps: Sequence[TableStep], sequence: TableSequence) -> TablePlan:
    said = ", then ".join(map(_said, sequence.goals)) or "stay still"
    chores = "".join(f" On the way, {remark.replace(' was ', ' is ')}." for remark in sequence.remarks)
    ends = [f"{goal.subject or 'the gripper'} is {goal.wanted()}" for goal in standing_goals(sequence.goals)]
    return TablePlan(
        movement_plan=f"{said[0].upper()}{said[1:]}.{chores}",
        steps=tuple(steps),
        educational_note=_note(steps, sequence),
        success_criteria=f"{', '.join(ends) or 'Nothing moves'}, and nothing else is knocked.",
    )


def _said(goal: Goal) -> str:
    match goal:
        case acts.Held():
            return f"pick up {goal.subject}" if goal.side is None else f"take {goal.subject} {goal.wanted()}"
        case acts.Pushed():
            return goal.wanted().replace("pushed", f"push {goal.subject}")
        case acts.Shown():
            return goal.name
        case acts.AtHome():
            return f"take the {goal.side} arm home"
        case acts.Fingers():
            return f"{'close' if goal.closed else 'open'} the {goal.side} gripper"
    return f"set {goal.subject or 'the gripper'} {goal.wanted()}"


def _note(steps: Sequence[TableStep], sequence: TableSequence) -> str:
    kinds = {type(goal) for goal in sequence.goals}
    if any("handed" in remark for remark in sequence.remarks):
        return (
            "Two arms together reach more than either. An object passes between them where their "
            "workspaces overlap."
        )
    if acts.Pushed in kinds:
        return (
            "A pushed object turns about whatever friction holds back most. Two fingertips keep it "
            "straighter than one."
        )
    if kinds & {On, Across}:
        return "A structure stands while the centre of mass above each object lies over what carries it."
    if any(isinstance(step, Turn) for step in steps):
        return "The wrist has a limited turn, so the grasp is chosen with the end of the move in mind."
    if any(goal.subject for goal in sequence.goals):
        return (
            "The fingers close across two parallel faces, so that they squeeze along one line and "
            "friction can carry the weight."
        )
    return "Inverse kinematics turns a pose of the gripper into joint angles."
