"""Common gestures, as keyframes about the direction in which the arm faces."""

import math
from dataclasses import dataclass

from robolab_ros.brain.crates.skills import Keyframe, Keyframes
from robolab_ros.models.arm import HOME
from robolab_ros.robots.crate_arm.kinematics import UPPER, pitch_joints

DRAWN_IN = dict(zip(("shoulder", "elbow", "wrist"), HOME[1:4], strict=True))

_Pose = tuple[float, float, float, float]
"""The base's turn from where it faces, then shoulder, elbow and wrist."""
_REST: _Pose = (0.0, HOME[1], HOME[2], HOME[3])


@dataclass(frozen=True)
class _Figure:
    ready: _Pose
    beats: tuple[_Pose, ...]
    beat_ms: int
    usual_times: int
    note: str


def _circle() -> tuple[_Pose, ...]:
    poses = []
    for step in range(1, 17):
        left_m, up_m = 0.25 * math.sin(step * math.tau / 16), 0.25 * math.cos(step * math.tau / 16)
        angles = pitch_joints(math.hypot(1.7, left_m), 1.55 + up_m, math.pi / 2)
        assert angles is not None
        shoulder, elbow, wrist = angles.tolist()
        poses.append((math.atan2(left_m, 1.7), shoulder, elbow, wrist))
    return tuple(poses)


_FIGURES = {
    "wave": _Figure(
        (0, 0.25, 0.75, -1.0),
        ((0.15, 0.25, 0.75, -1.4), (-0.15, 0.25, 0.75, -0.6)),
        450,
        3,
        "A wave is a few keyframes. A spring and a damper on each joint round off the corners between them.",
    ),
    "nod": _Figure(
        (0, 0.1, 1.2, 0.2),
        ((0, 0.1, 1.25, 0.8), (0, 0.1, 1.2, 0.0)),
        450,
        2,
        "The wrist is last in the chain and carries the least mass, so it can turn back the fastest.",
    ),
    "shake": _Figure(
        (0, 0.1, 1.2, 0.25),
        ((0.18, 0.1, 1.2, 0.25), (-0.18, 0.1, 1.2, 0.25)),
        400,
        2,
        "The arm has no joint that turns its wrist sideways, so the whole of it turns on the base.",
    ),
    "bow": _Figure(
        (0, 0.1, 0.9, 0.3),
        ((0, 0.4, 1.3, 0.6), (0, 0.1, 0.9, 0.3)),
        1000,
        1,
        "The three pitch joints add up: the gripper's angle is the sum of shoulder, elbow and wrist.",
    ),
    "dance": _Figure(
        (0, 0.1, 1.1, 0.0),
        ((0.4, 0.3, 0.8, -0.8), (0, 0.0, 1.3, 0.4), (-0.4, 0.3, 0.8, -0.8), (0, 0.0, 1.3, 0.4)),
        600,
        2,
        "Keyframes move every joint at once, so that all of them arrive together.",
    ),
    "stretch": _Figure(
        (0, 0.1, 1.0, 0.0),
        ((0, 0.3, 0.55, -0.85), (0, 1.0, 0.0, 0.0)),
        1300,
        1,
        "A straight elbow is a singularity: from there no joint can move the gripper any farther out.",
    ),
    "look around": _Figure(
        (0, 0.1, 1.3, 0.6),
        ((1.0, 0.1, 1.3, 0.6), (-1.0, 0.1, 1.3, 0.6)),
        1800,
        1,
        "The base alone sets the bearing. The other three joints work in one upright plane.",
    ),
    "circle": _Figure(
        _circle()[-1],
        _circle(),
        220,
        1,
        "Each point of the circle is turned into joint angles by inverse kinematics.",
    ),
}


_DONE = {
    "bow": "bowed", "dance": "danced", "stretch": "stretched", "look around": "looked around",
    "circle": "drew a circle", "wait": "waited", "draw in": "drew in", "point up": "pointed up",
    "point down": "pointed down",
}  # fmt: skip


def done(gesture: Keyframes) -> str:
    """A model names its gestures as it likes, and only the keyframes are checked."""
    first, *others = gesture.keyframes
    if gesture.name in _DONE:
        return _DONE[gesture.name]
    match list(first.joints.items()):
        case [(joint, float(angle_rad))] | [("base" as joint, float(angle_rad)), *_] if not others:
            return f"turned the {joint.replace('_', ' ')} to {round(math.degrees(angle_rad))}°"
    return f'passed every keyframe of "{gesture.name}"'


def gesture_note(name: str) -> str:
    return _FIGURES[name].note if name in _FIGURES else ""


def figure(name: str, base_rad: float, times: int | None) -> Keyframes:
    """A named figure, `times` over, that ends drawn in and facing the same way."""
    shape = _FIGURES[name]
    if abs(base_rad) > UPPER[0] - 1.1:
        base_rad -= math.copysign(math.tau, base_rad)
    poses = [shape.ready, *shape.beats * (times or shape.usual_times), shape.ready, _REST]
    frames = [
        Keyframe(
            time_ms=index * shape.beat_ms,
            joints={"base": base_rad + turn, "shoulder": shoulder, "elbow": elbow, "wrist": wrist},
        )
        for index, (turn, shoulder, elbow, wrist) in enumerate(poses)
    ]
    return Keyframes(name=name, keyframes=tuple(frames))


def clap(times: int | None) -> Keyframes:
    frames = [Keyframe(time_ms=0, joints={"shoulder": 0.1, "elbow": 1.2, "wrist": 0.2})]
    for index, opening in enumerate([0.5, 0.0] * (times or 3), start=1):
        frames.append(
            Keyframe(time_ms=index * 450, joints={"left_finger": opening, "right_finger": -opening})
        )
    return Keyframes(name="clap", keyframes=tuple(frames))


def pose(name: str, **joints: float) -> Keyframes:
    """One keyframe, which is reached by a planned route."""
    return Keyframes(name=name, keyframes=(Keyframe.model_validate({"time_ms": 0, "joints": joints}),))


def pause(seconds: float) -> Keyframes:
    return Keyframes(
        name="wait", keyframes=(Keyframe(time_ms=0, joints={}), Keyframe(time_ms=seconds * 1000, joints={}))
    )
