"""Whether a motion did what was asked, decided from measurements alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from robolab_ros.brain.crates import claims
from robolab_ros.brain.crates.claims import GRIPPER, first_unmet, whereabouts
from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.world import CrateWorld, point_text

PLACED_WITHIN_M = claims.PLACED_WITHIN_M
UNDISTURBED_WITHIN_M = 0.01
_CARRIED_WITHIN_M = 0.02
_SQUARE_WITHIN_RAD = math.radians(2)
_ARRIVED_WITHIN_RAD = 0.02
_PASSED_WITHIN_RAD = 0.2
_LIFTED_BY_M = 0.02


@dataclass(frozen=True)
class Verdict:
    ok: bool
    message: str


def judge(sequence: MotionSequence, trace: Sequence[CrateWorld]) -> Verdict:
    """`trace` is the world as measured during the motion, ending when everything has come to rest."""
    if fault := next(_faults(sequence, trace), None):
        return Verdict(False, fault)
    return Verdict(True, _account(sequence, trace[-1]))


def handled(sequence: MotionSequence) -> list[str]:
    """The crates that the motion is meant to move."""
    held = sequence.start.held
    return [*sequence.picked_from, *([held] if held and held not in sequence.picked_from else [])]


def _miss_m(sequence: MotionSequence, end: CrateWorld, name: str) -> float:
    return math.dist(end.position(name), sequence.world.position(name))


def _faults(sequence: MotionSequence, trace: Sequence[CrateWorld]) -> Iterator[str]:
    end, meant = trace[-1], handled(sequence)
    for name, origin_m in sequence.picked_from.items():
        if max(world.crates[name].position_m[2] for world in trace) < origin_m[2] + _LIFTED_BY_M:
            yield f"{name} was not lifted"
    if sequence.world.held and end.held != sequence.world.held:
        yield f"{sequence.world.held} slipped out of the jaws"
    for name in meant:
        carried = name == sequence.world.held
        if (miss_m := _miss_m(sequence, end, name)) > (_CARRIED_WITHIN_M if carried else PLACED_WITHIN_M):
            yield f"{name} ended {miss_m * 1000:.0f} mm from its target, at {point_text(end.position(name))}"
        if not carried and (turn_rad := max(end.tilt_rad(name), end.skew_rad(name))) > _SQUARE_WITHIN_RAD:
            yield f"{name} ended {math.degrees(turn_rad):.0f}° out of square"
    for name, item in sequence.start.crates.items():
        moved_m = max(math.dist(item.position_m, world.crates[name].position_m) for world in trace)
        if name not in meant and moved_m > UNDISTURBED_WITHIN_M:
            yield f"{name} was knocked {moved_m * 100:.0f} cm"
    if (off_rad := np.abs(end.pose - sequence.pose).max()) > _ARRIVED_WITHIN_RAD:
        yield f"the arm ended {off_rad:.2f} rad from its last keyframe"
    if unmet := first_unmet(sequence.claims, end):
        yield unmet
    yield from _missed_milestones(sequence, trace)


def _missed_milestones(sequence: MotionSequence, trace: Sequence[CrateWorld]) -> Iterator[str]:
    """The measured path, with its samples joined by straight lines, must pass the milestones in order."""
    poses = np.array([sequence.start.pose, *(world.pose for world in trace)])
    starts, moves = poses[:-1], np.diff(poses, axis=0)
    lengths = np.maximum((moves**2).sum(axis=1), 1e-12)
    reached = 0
    for milestone in sequence.milestones:
        along = np.clip(((milestone.pose - starts) * moves).sum(axis=1) / lengths, 0, 1)
        gaps = np.abs(starts + along[:, None] * moves - milestone.pose).max(axis=1)
        if not len(passes := np.flatnonzero(gaps[reached:] < _PASSED_WITHIN_RAD)):
            yield f"the arm missed the keyframe at {milestone.time_s:.1f} s ({milestone.label})"
            return
        reached += int(passes[0])


def _account(sequence: MotionSequence, end: CrateWorld) -> str:
    latest = {claim.subject: claim for claim in sequence.claims}
    facts = [
        whereabouts(end, name) + (latest[name].found(end) if name in latest else "")
        for name in [*handled(sequence), *latest.keys() & {GRIPPER}]
    ]
    if not sequence.milestones:
        facts.append("nothing had to move")
    elif not facts:
        facts.append(f"the arm passed every keyframe, and the gripper is at {point_text(end.gripper_m)}")
    return "; ".join([*facts, *sequence.remarks])
