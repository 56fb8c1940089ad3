"""All that the brain says of a task: beforehand its steps and its lesson, and afterwards its result."""

from collections.abc import Sequence
from typing import Any

from robolab_ros.brain.sequence import MotionSequence, standing_goals
from robolab_ros.brain.skills import Plan, Turn
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import Across, Goal, On
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.segments import Segment, chores


def narrated(sequence: MotionSequence[Any], lesson: str = "") -> Plan:
    """`lesson` is the scene's own, if it has one for this task."""
    steps = (_said(aim.goal) + " slowly" * (aim.speed < 1) for aim in sequence.aims if not aim.is_claim)
    said = ", then ".join(steps) or "stay still"
    on_the_way = "".join(f" On the way, {remark.replace(' was ', ' is ')}." for remark in sequence.remarks)
    ends = [f"{goal.subject or 'the gripper'} is {goal.wanted()}" for goal in standing_goals(sequence.goals)]
    return Plan(
        movement_plan=f"{said[0].upper()}{said[1:]}.{on_the_way}",
        steps=sequence.steps,
        educational_note=lesson or _lesson(sequence),
        success_criteria=f"{', '.join(ends) or 'Nothing moves'}, and nothing else is knocked.",
    )


def account(
    sequence: MotionSequence[Any], world: Relations, done: Sequence[Segment], setbacks: Sequence[str]
) -> str:
    """Of a task that succeeded, from the world as it was measured at the end."""
    standing = standing_goals(sequence.goals)
    facts = [goal.found(world) for goal in sequence.goals if isinstance(goal, acts.Shown) or goal in standing]
    facts += ["nothing had to move"] * (not done and not setbacks)
    replanned = [f"{setback}, so the arm planned again" for setback in setbacks]
    return "; ".join(dict.fromkeys([*facts, *chores(done), *sequence.notes, *replanned]))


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


def _lesson(sequence: MotionSequence[Any]) -> str:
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
    if any(isinstance(step, Turn) for step in sequence.steps):
        return "The wrist has a limited turn, so the grasp is chosen with the end of the move in mind."
    if any(goal.subject for goal in sequence.goals):
        return (
            "The fingers close across two parallel faces, so that they squeeze along one line and "
            "friction can carry the weight."
        )
    return "Inverse kinematics turns a pose of the gripper into joint angles."
