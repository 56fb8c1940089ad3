"""The last word on collisions: an arm may take a tick of motion only if it could still stop clear.

Braking was checked when the tick before was taken, so it is always a safe answer, whatever the goals are.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from robolab_ros.models.dual_arms import SIDES
from robolab_ros.robots.model import MARGIN_M, ArmModel, Reason
from robolab_ros.robots.table_arm.model import BuiltinArm
from robolab_ros.teleop.profile import Course, Profile

LEAST_GAP_M = MARGIN_M / 2


def choose_courses(
    motions: list[Profile], proposals: list[Course | None], models: Sequence[ArmModel] = ()
) -> tuple[list[Course], Reason]:
    """For each arm, its proposal or else its braking; and what stood in a proposal's way.

    With no `models`, the arms are the two built-in ones.
    """
    models = models or [BuiltinArm(side) for side in SIDES]
    options = [
        [motion.braking] if proposal is None else [proposal, motion.braking]
        for motion, proposal in zip(motions, proposals, strict=True)
    ]
    *choices, all_brake = itertools.product(*options)
    first_refusal: Reason = ""
    for courses in choices:
        if not (refusal := _refusal(models, motions, courses)):
            return list(courses), first_refusal
        first_refusal = first_refusal or refusal
    return list(all_brake), first_refusal


def _refusal(models: Sequence[ArmModel], motions: list[Profile], courses: tuple[Course, ...]) -> Reason:
    ticks = np.arange(max(len(course.states) for course in courses))
    # Row 0 is the present, and an arm that has stopped stays at its last row.
    paths = [
        np.vstack([motion.positions, course.positions.take(ticks, axis=0, mode="clip")])
        for motion, course in zip(motions, courses, strict=True)
    ]
    for arm, (model, motion, course) in enumerate(zip(models, motions, courses, strict=True)):
        if course is motion.braking:
            continue
        if (course.positions < model.lower - 1e-9).any() or (course.positions > model.upper + 1e-9).any():
            return "joint_limit"
        # An arm that starts inside the margin may move as long as it gets no nearer.
        other = paths[1 - arm] if len(paths) > 1 else None
        if found := model.obstacle(paths[arm], other, LEAST_GAP_M, leaving=True):
            return found
    return ""
