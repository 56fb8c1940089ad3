"""The last word on collisions: an arm may take a tick of motion only if it could still stop clear.

Braking was checked when the tick before was taken, so it is always a safe answer, whatever the goals are.
"""

import itertools

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.dual_arms import SIDES
from robolab_ros.teleop import clearance, kinematics
from robolab_ros.teleop.profile import Course, Profile

LEAST_GAP_M = clearance.MARGIN_M / 2


def choose_courses(motions: list[Profile], proposals: list[Course | None]) -> tuple[list[Course], str]:
    """For each arm, its proposal or else its braking; and what stood in a proposal's way."""
    options = [
        [motion.braking] if proposal is None else [proposal, motion.braking]
        for motion, proposal in zip(motions, proposals, strict=True)
    ]
    *choices, both_brake = itertools.product(*options)
    first_refusal = ""
    for courses in choices:
        if not (refusal := _refusal(motions, courses)):
            return list(courses), first_refusal
        first_refusal = first_refusal or refusal
    return list(both_brake), first_refusal


def _refusal(motions: list[Profile], courses: tuple[Course, ...]) -> str:
    ticks = np.arange(max(len(course.states) for course in courses))
    # Row 0 is the present, and an arm that has stopped stays at its last row.
    paths = [
        np.vstack([motion.positions, course.positions.take(ticks, axis=0, mode="clip")])
        for motion, course in zip(motions, courses, strict=True)
    ]
    skeletons = [kinematics.skeleton(side, path) for side, path in zip(SIDES, paths, strict=True)]
    for arm, (motion, course) in enumerate(zip(motions, courses, strict=True)):
        if course is motion.braking:
            continue
        if _passes_limit(course.positions):
            return "joint_limit"
        gaps_m = clearance.gaps_m(skeletons[arm], skeletons[1 - arm])
        # An arm that starts inside the margin may move as long as it gets no nearer.
        if found := clearance.obstacle(gaps_m[1:], np.minimum(gaps_m[0], LEAST_GAP_M) - 1e-12):
            return found
    return ""


def _passes_limit(angles_rad: Floats) -> bool:
    return bool(
        (angles_rad < kinematics.LOWER_RAD - 1e-9).any() or (angles_rad > kinematics.UPPER_RAD + 1e-9).any()
    )
