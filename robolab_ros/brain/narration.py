"""All that the brain says of a task: beforehand its steps and its lesson, and afterwards its result."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from robolab_ros.brain import skills as skill
from robolab_ros.brain.documents import MeasuredPlace
from robolab_ros.brain.language.lexicon import name_words
from robolab_ros.brain.sentences import counted, spoken
from robolab_ros.brain.sequence import Aim, MotionSequence, standing_goals
from robolab_ros.brain.skills import Plan, objects_named
from robolab_ros.manipulation import acts
from robolab_ros.manipulation.goals import Across, At, Free, Goal, On, Resting
from robolab_ros.manipulation.opening import Opened
from robolab_ros.manipulation.pouring import Poured
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.turning import Posed, Stood
from robolab_ros.text import listed, point_text

_MOST_TOLD = 3
"""More objects, steps or notes than this are counted, and not listed."""
_GESTURES = {"wave": "waved", "nod": "nodded", "shake": "shook the gripper", "clap": "clapped"}


def narrated(sequence: MotionSequence[Any], lesson: str = "") -> Plan:
    """`lesson` is the scene's own, if it has one for this task."""
    steps, ends, standing = [], [], standing_goals(sequence.goals)
    for step, aims in _by_step(sequence):
        goals, pace = [aim.goal for aim in aims], " slowly" * (aims[0].speed < 1)
        if isinstance(step, skill.Row | skill.Wall | skill.Pyramid):
            steps.append(f"arrange {listed(step.objects)} in a {step.skill}{pace}")
            if all(goal in standing for goal in goals):
                ends.append(f"{listed(step.objects)} form a {step.skill}")
                standing = [goal for goal in standing if goal not in goals]
        else:
            steps += [_said(goal) + pace for goal in goals]
    said = ", then ".join(steps) or "stay still"
    on_the_way = "".join(f" On the way, {remark.replace(' was ', ' is ')}." for remark in sequence.remarks)
    ends += [f"{goal.subject or 'the gripper'} is {goal.wanted()}" for goal in standing]
    return Plan(
        movement_plan=f"{said[0].upper()}{said[1:]}.{on_the_way}",
        steps=sequence.steps,
        educational_note=lesson or _lesson(sequence),
        success_criteria=f"{', '.join(ends) or 'Nothing moves'}, and nothing else is knocked.",
    )


def account(
    sequence: MotionSequence[Any], world: Relations, worked_on: Collection[Goal], notes: Sequence[str]
) -> str:
    """Of a task that succeeded, from the world as it was measured at the end. `worked_on` are the goals that
    took a motion."""
    if not (deeds := _deeds(sequence, world, worked_on)):
        already = standing_goals([aim.goal for aim in sequence.aims if aim.step])
        fact = f"{already[0].subject or 'the arm'} is {already[0].wanted()}" if len(already) == 1 else ""
        return f"nothing had to move: {fact or 'all is as asked'} already"
    if len(notes) > _MOST_TOLD:
        notes = [notes[0], f"{len(notes) - 1} more such things are in the result's notes"]
    return "; ".join([_told(deeds, sequence.chosen), *notes])


def summary(sequence: MotionSequence[Any], world: Relations, worked_on: Collection[Goal]) -> str:
    """The part of the account that would be true of a replay too."""
    return _told([replace(deed, errors_m=()) for deed in _deeds(sequence, world, worked_on)], ())


def measurements(goals: Sequence[Goal], world: Relations) -> list[MeasuredPlace]:
    """Of each object that the task was about, and of a gripper that was sent to a point."""
    errors_m = {goal.subject: goal.error_m(world) for goal in standing_goals(goals)}
    poured = (name for goal in goals if isinstance(goal, Poured) for name in goal.contents)
    places_m = {name: world.position(name) for name in (*(goal.subject for goal in goals), *poured) if name}
    for goal in standing_goals(goals):
        if isinstance(goal, acts.ToolAt):
            side = min(goal.sides, key=lambda side: math.dist(world.tools[side].position_m, goal.point_m))
            name = f"{side} gripper"
            places_m[name], errors_m[name] = np.array(world.tools[side].position_m), goal.error_m(world)
    return [
        MeasuredPlace(
            name=name,
            position=(at_m.round(5) + 0.0).tolist(),
            error_m=None if (error_m := errors_m.get(name)) is None else round(error_m, 5),
        )
        for name, at_m in places_m.items()
    ]


@dataclass
class _Deed:
    """What one step did, as in "put", ("ball",), "in bin"."""

    verb: str
    names: tuple[str, ...] = ()
    how: str = ""
    anchors: tuple[str, ...] = ()
    errors_m: Sequence[float] = ()

    def likeness(self) -> object:
        """Steps that do the same with other objects are told as one."""
        return (
            (self.verb, self.how * (self.verb not in ("moved", "pushed")))
            if len(self.names) == 1
            else id(self)
        )


def _by_step(sequence: MotionSequence[Any]) -> Iterator[tuple[skill.Skill, list[Aim]]]:
    for step in sequence.steps:
        if aims := [aim for aim in sequence.aims if aim.step is step]:
            yield step, aims


def _deeds(sequence: MotionSequence[Any], world: Relations, worked_on: Collection[Goal]) -> list[_Deed]:
    standing, deeds = standing_goals(sequence.goals), []
    for step, aims in _by_step(sequence):
        goals = [aim.goal for aim in aims]
        if any(goal in worked_on for goal in goals):
            deeds.append(deed := _deed(step, goals, world))
            errors_m = (goal.error_m(world) for goal in goals if goal in standing)
            deed.errors_m = [error_m for error_m in errors_m if error_m is not None]
    return deeds


def _told(deeds: Sequence[_Deed], chosen: Collection[str]) -> str:
    said = [_phrase(list(alike), chosen) for _, alike in groupby(deeds, _Deed.likeness)]
    if len(said) <= _MOST_TOLD:
        return ", then ".join(said)
    names = tuple(name for deed in deeds for name in deed.names)
    return _phrase([_Deed(f"took {len(deeds)} steps" + " with" * bool(names), names)], chosen)


def _deed(step: skill.Skill, goals: Sequence[Goal], world: Relations) -> _Deed:
    last = goals[-1]
    names = objects_named([step])
    match step, last:
        case skill.Pick(), acts.Held(side=side):
            return _Deed("picked up", names, f"with the {side} arm" * bool(side and len(world.held) > 1))
        case skill.HandOver(to=side), _:
            return _Deed("passed", names, f"to the {side} arm")
        case skill.Turn(degrees=degrees), _:
            return _Deed("turned", names, f"{abs(degrees):g}° {'anti' * (degrees > 0)}clockwise")
        case skill.Stand(), _:
            return _Deed("stood", names, "upright")
        case skill.PourInto(), Poured():
            return _Deed(
                "poured",
                last.contents,
                f"from {last.subject} into {last.target}",
                (last.subject, last.target),
            )
        case skill.Open(fraction=fraction), _:
            return _Deed("opened", (last.subject,), "part of the way" * (fraction < 1))
        case skill.Close(), _:
            return _Deed("closed", (last.subject,))
        case _, acts.Pushed():
            return _Deed("pushed", names, f"to {point_text(last.place_m, 3)}")
        case skill.Tower() | skill.Row() | skill.Wall() | skill.Pyramid(), _:
            verb = {"stack": "stacked", "row": "lined up"}.get(step.skill, f"built a {step.skill} of")
            return _Deed(verb, names)
        case skill.ObjectSkill(), Posed():
            return _Deed("set", names, f"at {point_text(last.place_m, 3)}, turned as asked")
        case skill.ObjectSkill(), At():
            return _Deed("moved", names, f"to {point_text(last.place_m, 3)}")
        case _, Resting():
            where = f"on the {world.ground}" if isinstance(last, Free) else last.wanted()
            return _Deed("put", (last.subject,), where, last.anchors)
        case skill.MoveTo(), acts.ToolAt():
            return _Deed("moved the gripper", (), f"to {point_text(last.point_m, 3)}")
        case skill.Grip(closed=closed), acts.Fingers(side=side):
            whose = "both grippers" if len(goals) > 1 else world.arm_text(side, "gripper")
            return _Deed("closed" if closed else "opened", (), whose)
        case skill.Grip(closed=closed), acts.Shown():
            return _Deed("closed the jaws" if closed else "opened the jaws")
        case skill.Home(), _:
            return _Deed("went home")
        case _, acts.Shown() if last.name in _GESTURES:
            return _Deed(_GESTURES[last.name])
    return _Deed(last.found(world))


def _phrase(deeds: Sequence[_Deed], chosen: Collection[str]) -> str:
    first, names = deeds[0], list(dict.fromkeys(name for deed in deeds for name in deed.names))
    nouns = {name_words(name.rstrip("0123456789"))[-1:] for name in names}
    many = counted(len(names), "".join(nouns.pop() if len(nouns) == 1 else ()) or "object")
    words = [first.verb, many if len(names) > _MOST_TOLD else listed(map(spoken, names)) if names else ""]
    choice = "(the arm's choice)"
    words += [choice] * any(name in chosen for name in names)
    words += [deeds[-1].how] * (len(names) == 1 or len({deed.how for deed in deeds}) == 1)
    words += [choice] * any(name in chosen for name in first.anchors)
    if errors_m := [error_m for deed in deeds for error_m in deed.errors_m]:
        within = f"within {max(1, math.ceil(max(errors_m) * 1000))} mm"
        if len(names) > 1:
            return f"{' '.join(filter(None, words))}, each {within}"
        return f"{' '.join(filter(None, words))}, {within} of its target"
    return " ".join(filter(None, words))


def _said(goal: Goal) -> str:
    match goal:
        case acts.Held():
            return f"pick up {goal.subject}" if goal.side is None else f"take {goal.subject} {goal.wanted()}"
        case acts.Pushed():
            return goal.wanted().replace("pushed", f"push {goal.subject}")
        case Stood():
            return f"stand {goal.subject} upright"
        case Poured():
            return f"pour what is in {goal.subject} into {goal.target}"
        case Opened():
            return f"{'open' if goal.share else 'close'} {goal.subject}"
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
    if Opened in kinds:
        return "A joint leaves a handle only one path, a line or an arc, so the gripper must follow that."
    if Poured in kinds:
        return "The container turns about its lip, so that what leaves it falls in one place."
    if kinds & {Stood, Posed}:
        return "A held object turns only as the gripper does, so one grasp must suit both ways up."
    if acts.Pushed in kinds:
        return (
            "A pushed object turns about whatever friction holds back most. Two fingertips keep it "
            "straighter than one."
        )
    if kinds & {On, Across}:
        return "A structure stands while the centre of mass above each object lies over what carries it."
    if any(isinstance(step, skill.Turn) for step in sequence.steps):
        return "The wrist has a limited turn, so the grasp is chosen with the end of the move in mind."
    if any(goal.subject for goal in sequence.goals):
        return (
            "The fingers close across two parallel faces, so that they squeeze along one line and "
            "friction can carry the weight."
        )
    return "Inverse kinematics turns a pose of the gripper into joint angles."
