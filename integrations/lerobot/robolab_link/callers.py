"""What LeRobot's commands do not tell a device, read from the variables of the functions that call it.

They never give a teleoperator the follower's position, nor a robot their rate. The names are LeRobot 0.6's.
"""

import inspect
from collections.abc import Iterator
from types import FrameType
from typing import Any, TypeVar

_T = TypeVar("_T")


def frame_s() -> float | None:
    """The period of the loop of LeRobot's that is calling, if one is."""
    for frame in _lerobot_frames():
        variables = frame.f_locals
        if period_s := variables.get("control_interval"):
            return float(period_s)
        if fps := variables.get("fps") or getattr(variables.get("dataset"), "fps", None):
            return 1 / float(fps)
    return None


def is_between_episodes() -> bool:
    """Whether LeRobot has said "Reset the environment", and is giving time for that."""
    return any(
        frame.f_code.co_name == "_reset_loop"
        or (frame.f_code.co_name == "record_loop" and frame.f_locals["dataset"] is None)
        for frame in _lerobot_frames()
    )


def replayed_episode() -> dict[str, Any]:
    """Its row of `meta/episodes`, if `lerobot-replay` is calling."""
    for frame in _lerobot_frames():
        if frame.f_code.co_name == "replay":
            return dict(frame.f_locals["dataset"].meta.episodes[frame.f_locals["cfg"].dataset.episode])
    return {}


def nearest(kind: type[_T]) -> list[_T]:
    """The objects of that kind in the nearest caller that has any, whoever wrote it."""
    for frame in _frames():
        variables = list(frame.f_locals.values())
        # A rollout keeps its robot in a wrapper with a lock.
        values = [each.inner if type(each).__name__ == "ThreadSafeRobot" else each for each in variables]
        if found := {id(each): each for each in values if isinstance(each, kind)}:
            return list(found.values())
    return []


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame


def _lerobot_frames() -> Iterator[FrameType]:
    # Under `python -m` a script's name is __main__, and its package is still LeRobot's.
    return (each for each in _frames() if str(each.f_globals.get("__package__")).startswith("lerobot."))
