"""The words that go with an offline plan: its steps, what there is to learn, and what counts as success."""

import math
from collections.abc import Sequence

from robolab_ros.brain.crates.gestures import gesture_note
from robolab_ros.brain.crates.judge import PLACED_WITHIN_M, UNDISTURBED_WITHIN_M, handled
from robolab_ros.brain.crates.sequence import MotionSequence
from robolab_ros.brain.crates.world import point_text
from robolab_ros.brain.plan import Gesture, Grip, Home, MoveTo, Pick, Place, PlaceOn, Plan, Speed, Stack, Step
from robolab_ros.physics.arm import CRATE_WEIGHT_N


def narrated(steps: Sequence[Step], sequence: MotionSequence) -> Plan:
    said = ", then ".join(filter(None, map(_said, steps))) or "stay still"
    chores = [remark for remark in sequence.remarks if remark.split()[0] in sequence.world.crates]
    remarks = "".join(f" On the way, {chore.replace(' was ', ' is ')}." for chore in chores)
    return Plan(
        movement_plan=f"{said[0].upper()}{said[1:]}.{remarks}",
        steps=tuple(steps),
        educational_note=_note(steps, sequence),
        success_criteria=_criteria(sequence),
    )


def _said(step: Step) -> str:
    match step:
        case Pick():
            return f"pick up {step.crate}"
        case Place():
            where = f"{'near' if step.within_m else 'at'} {point_text((step.x_m, step.y_m))}"
            return f"set {step.crate} on the floor {where}"
        case PlaceOn():
            return f"set {step.crate} on {step.on}"
        case Stack():
            return f"stack {', '.join(step.crates)}, bottom first"
        case MoveTo():
            return f"move the gripper to {point_text((step.x_m, step.y_m, step.z_m))}"
        case Home():
            return "go home"
        case Grip():
            return "close the jaws" if step.closed else "open the jaws"
        case Speed():
            return "slow down" if step.fraction < 1 else ""
        case Gesture():
            return step.name


def _note(steps: Sequence[Step], sequence: MotionSequence) -> str:
    if any(isinstance(step, Stack | PlaceOn) for step in steps):
        return (
            "A tower stands while the centre of mass above each crate lies over that crate's top. "
            "The arm has "
            "no wrist roll, so each crate turns with the base, and crates set on one spot come out square."
        )
    if handled(sequence) and (sequence.picked_from or not sequence.world.held):
        return (
            f"Only friction holds a crate. It weighs {CRATE_WEIGHT_N:.1f} N, so the two jaws "
            "must squeeze hard enough for their friction to carry that, and more while the arm accelerates."
        )
    if note := next((gesture_note(step.name) for step in steps if isinstance(step, Gesture)), ""):
        return note
    base, shoulder, elbow, wrist = (f"{round(math.degrees(angle))}°" for angle in sequence.pose[:4])
    return (
        f"Kinematics ties joint angles to positions: base {base}, shoulder {shoulder}, elbow {elbow} and "
        f"wrist {wrist} put the gripper at {point_text(sequence.world.gripper_m)}."
    )


def _criteria(sequence: MotionSequence) -> str:
    within = f"within {PLACED_WITHIN_M * 1000:.0f} mm"
    parts = [
        f"{name} is in the jaws"
        if name == sequence.world.held
        else f"{name} rests {within} of {point_text(sequence.world.position(name))}"
        for name in handled(sequence)
    ]
    others = f"no {'other ' * bool(parts)}crate moves over {UNDISTURBED_WITHIN_M * 100:.0f} cm"
    return f"{', '.join(parts) or 'The arm passes every keyframe'}, and {others}."
