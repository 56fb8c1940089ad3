"""Each step of a plan, turned into motion. Whatever cannot be done raises RefusedError with the reason."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.brain.crates.claims import GRIPPER, At, Claim, Near, On
from robolab_ros.brain.crates.floor import INNER_RING_M, free_spots
from robolab_ros.brain.crates.grasping import lifted, set_down
from robolab_ros.brain.crates.routes import CONTACT_MARGIN_M
from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.world import CrateWorld, level_of, point_text
from robolab_ros.brain.plan import (
    MAX_TOWER,
    Gesture,
    Grip,
    Home,
    MoveTo,
    Pick,
    Place,
    PlaceOn,
    Speed,
    Stack,
    Step,
)
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME, JOINTS
from robolab_ros.models.crates import CRATE_SIDE_M
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, pose_at

MAX_MOTION_S = 300.0
_SPOTS_TRIED = 6
_WIDE_OPEN_RAD = 0.5
# Free keyframes turn back at once, and above these speeds the springs would overshoot the turn.
_GESTURE_SPEEDS_RAD_S = np.array([1.1, 1.1, 1.1, 2.0, 1.5, 1.5])


def compose(world: CrateWorld, steps: Iterable[Step]) -> MotionSequence:
    sequence = MotionSequence.starting(world)
    for step in steps:
        sequence = applied(sequence, step)
    return sequence


def applied(sequence: MotionSequence, step: Step) -> MotionSequence:
    """With one more step. It is refused if it would undo, in passing, what an earlier one did."""
    overruled = _overruled(sequence.world, step)
    sequence = replace(
        sequence, claims=tuple(each for each in sequence.claims if each.subject not in overruled)
    )
    match step:
        case Pick():
            sequence = _holding(sequence, step.crate)
        case Place():
            sequence = _placed(sequence, step.crate, np.array([step.x_m, step.y_m]), step.within_m)
        case PlaceOn():
            sequence = _placed_on(sequence, step.crate, step.on)
        case Stack():
            sequence = _stacked(sequence, step.crates)
        case MoveTo():
            point_m = np.array([step.x_m, step.y_m, step.z_m])
            sequence = sequence.travelled(
                pose_at(point_m, sequence.pose, may_tilt=True), f"Move to {point_text(point_m)}"
            )
        case Home():
            sequence = sequence.travelled(np.array(HOME), "Go home")
        case Grip():
            sequence = _gripped(sequence, step.closed)
        case Speed():
            sequence = replace(sequence, speed=step.fraction)
        case Gesture():
            sequence = _gestured(sequence, step)
    if sequence.duration_s > MAX_MOTION_S:
        raise RefusedError(f"the motion would take more than {MAX_MOTION_S:.0f} s; ask for it in parts")
    return sequence.claiming(*_claims_of(step))


def _overruled(world: CrateWorld, step: Step) -> list[str]:
    """What the step is meant to move, whatever earlier steps asked of it."""
    match step:
        case Speed():
            return []
        case Pick():
            return [GRIPPER, step.crate, *world.above(step.crate)]
        case Place() | PlaceOn():
            return [GRIPPER, step.crate]
        case Stack():
            return [GRIPPER, *step.crates[1:]]
    return [GRIPPER]


def _claims_of(step: Step) -> list[Claim]:
    match step:
        case Place() if step.within_m:
            return [Near(step.crate, np.array([step.x_m, step.y_m]), step.within_m)]
        case Place():
            return [At(step.crate, np.array([step.x_m, step.y_m, CRATE_SIDE_M / 2]))]
        case PlaceOn():
            return [On(step.crate, step.on)]
        case Stack():
            return [On(name, support) for support, name in pairwise(step.crates)]
        case MoveTo():
            return [At(GRIPPER, np.array([step.x_m, step.y_m, step.z_m]))]
    return []


def _first_that_works(
    spots: Sequence[Floats], attempt: Callable[[Floats], MotionSequence], otherwise: str
) -> MotionSequence:
    errors = []
    for spot in spots[:_SPOTS_TRIED]:
        try:
            return attempt(spot)
        except RefusedError as error:
            errors.append(error)
    raise errors[0] if errors else RefusedError(otherwise)


def _on_floor(sequence: MotionSequence, spot_m: Floats) -> MotionSequence:
    return set_down(sequence, np.append(spot_m, CRATE_SIDE_M / 2), f"down at {point_text(spot_m)}")


def _on_free_floor(
    sequence: MotionSequence, near_m: Floats, within_m: float, reserved_m: Sequence[Floats] = ()
) -> MotionSequence:
    """Set the held crate at `near_m` if there is room, and else on the nearest free floor."""
    spots = [
        spot for spot in free_spots(sequence.world, near_m, reserved_m) if math.dist(spot, near_m) <= within_m
    ]
    if not reserved_m and not sequence.world.pile_at(near_m):
        try:
            return _on_floor(sequence, near_m)
        except RefusedError:
            pass
    nowhere = "" if within_m > 3 else f" within {within_m:.2f} m of {point_text(near_m)}"
    return _first_that_works(
        spots, lambda spot: _on_floor(sequence, spot), f"there is no free floor{nowhere}"
    )


def _set_aside(sequence: MotionSequence, reserved_m: Sequence[Floats], why: str) -> MotionSequence:
    name = sequence.world.held
    sequence = _on_free_floor(sequence, sequence.world.gripper_m[:2], math.inf, reserved_m)
    return sequence.remarking(f"{name} was set aside {why}")


def _uncovered(sequence: MotionSequence, name: str, reserved_m: Sequence[Floats] = ()) -> MotionSequence:
    for cover in reversed(sequence.world.above(name)):
        sequence = _set_aside(_holding(sequence, cover, reserved_m), reserved_m, f"to uncover {name}")
    return sequence


def _holding(sequence: MotionSequence, name: str, reserved_m: Sequence[Floats] = ()) -> MotionSequence:
    """With `name` in the jaws. Whatever is put out of the way keeps off the `reserved_m` points."""
    centre_m = sequence.world.position(name)
    if sequence.world.held == name:
        return sequence.in_open_space()
    if sequence.world.held:
        sequence = _set_aside(sequence, [*reserved_m, centre_m], "to free the gripper")
    return lifted(_uncovered(sequence, name, reserved_m), name)


def _placed(sequence: MotionSequence, name: str, spot_m: Floats, within_m: float) -> MotionSequence:
    sequence = _holding(sequence, name, [spot_m])
    if within_m:
        return _on_free_floor(sequence, spot_m, within_m)
    if pile := sequence.world.pile_at(spot_m):
        raise RefusedError(f"{name} cannot be set down at {point_text(spot_m)}: {pile[0]} is there")
    return _on_floor(sequence, spot_m)


def _placed_on(sequence: MotionSequence, name: str, support: str) -> MotionSequence:
    world = sequence.world
    if name == support:
        raise RefusedError(f"{name} cannot be put on itself")
    if (
        world.below(name) == support
        and math.dist(world.position(name)[:2], world.position(support)[:2]) < 0.004
    ):
        return sequence
    for claim in sequence.claims:
        if isinstance(claim, On) and claim.subject in world.above(name):
            raise _buried(claim.subject, claim.support)
    if world.held == support:
        sequence = _set_aside(sequence, [world.position(name)], f"to carry {name}")
    sequence = _uncovered(sequence, name)
    if sequence.world.above(support) != [name]:
        sequence = _uncovered(sequence, support)
    sequence = _holding(sequence, name)
    centre_m = sequence.world.position(support) + np.array([0, 0, CRATE_SIDE_M])
    if level_of(centre_m[2]) >= MAX_TOWER:
        raise RefusedError(f"{name} cannot go on {support}: the arm builds no higher than {MAX_TOWER} crates")
    return set_down(sequence, centre_m, f"on {support}")


def check_stack(names: Sequence[str]) -> None:
    if len(set(names)) != len(names) or len(names) < 2:
        raise RefusedError("a stack needs two or more different crates")
    if len(names) > MAX_TOWER:
        raise RefusedError(
            f"a stack of {len(names)} is too tall: the arm builds no higher than {MAX_TOWER} crates"
        )


def check_standing(world: CrateWorld, names: Sequence[str]) -> None:
    """Fetching a crate from under a tower takes the tower down again."""
    for support, name in pairwise(names):
        if world.below(name) != support:
            raise _buried(name, support)


def _buried(name: str, support: str) -> RefusedError:
    return RefusedError(f"{name} cannot stay on {support}: a crate that is to go on top is under them")


def _stacked(sequence: MotionSequence, names: Sequence[str]) -> MotionSequence:
    centres_m = [sequence.world.position(name) for name in names]
    check_stack(names)

    def built(on: MotionSequence) -> MotionSequence:
        for support, name in pairwise(names):
            on = _placed_on(on, name, support)
        check_standing(on.world, names)
        return on

    try:
        return built(sequence)
    except RefusedError as error:
        # The arm reaches highest on the inner ring, and a tower elsewhere may no longer be in its own way.
        spots = [
            spot
            for spot in free_spots(sequence.world, centres_m[0])
            if math.hypot(*spot) < INNER_RING_M + 0.01
        ]
        moved = sequence.remarking(f"{names[0]} was moved to where the tower can be built")
        return _first_that_works(spots, lambda spot: built(_placed(moved, names[0], spot, 0.0)), str(error))


def _gripped(sequence: MotionSequence, closed: bool) -> MotionSequence:
    if sequence.world.held:
        return sequence if closed else _on_free_floor(sequence, sequence.world.gripper_m[:2], math.inf)
    if closed:
        return sequence.with_jaws(0.0, "Close the jaws")
    sequence = sequence.in_open_space()
    return sequence.travelled(
        np.append(sequence.pose[:4], (_WIDE_OPEN_RAD, -_WIDE_OPEN_RAD)), "Open the jaws"
    )


def _gestured(sequence: MotionSequence, gesture: Gesture) -> MotionSequence:
    poses, times_s = [sequence.pose], [frame.time_ms / 1000 for frame in gesture.keyframes]
    for number, frame in enumerate(gesture.keyframes, start=1):
        if number > 1 and times_s[number - 1] <= times_s[number - 2]:
            raise RefusedError(f"keyframe {number} is not later than the one before")
        poses.append(_keyframe_pose(poses[-1], frame.joints, sequence.world.held))
    label = gesture.name.capitalize()
    sequence = sequence.travelled(poses[1], label)
    if len(poses) > 2 and (hit := sequence.world.obstacles.first_hit(np.array(poses[1:]), CONTACT_MARGIN_M)):
        raise RefusedError(f"along the keyframes, {hit}")
    for pose, asked_s in zip(poses[2:], np.diff(times_s), strict=True):
        needed_s = (np.abs(pose - sequence.pose) / _GESTURE_SPEEDS_RAD_S).max()
        sequence = sequence.extended(
            np.array([max(asked_s, needed_s, 0.01) / sequence.speed]), pose[None], label
        )
    return sequence


def _keyframe_pose(before: Floats, angles: dict[str, float], held: str | None) -> Floats:
    pose = before.copy()
    for joint, angle in angles.items():
        if joint not in JOINTS:
            raise RefusedError(f"unknown joint {joint[:40]!r}; the joints are {', '.join(JOINTS)}")
        index = JOINTS.index(joint)
        if not LOWER[index] - 1e-9 <= angle <= UPPER[index] + 1e-9:
            raise RefusedError(
                f"the {joint} joint cannot go to {angle:.2f} rad ({math.degrees(angle):.0f}°): "
                f"it turns from {LOWER[index]:.2f} to {UPPER[index]:.2f} rad"
            )
        pose[index] = angle
    if held and pose[4:].any():
        raise RefusedError(f"moving the jaws would drop {held}; put it down first")
    return pose
