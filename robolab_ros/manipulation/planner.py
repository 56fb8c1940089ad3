"""From any goal to the segments that could come next. The brain, the expert and `pick_and_place` ask here."""

from collections.abc import Iterator

from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, strokes
from robolab_ros.manipulation.goals import Goal, Resting
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.segments import Segment

SEGMENTS_A_GOAL = 24
"""A goal that is not met after this many never will be."""


def offers(moves: Moves, goal: Goal) -> Iterator[Segment]:
    """The best first. After the last it raises RefusedError, with the reason why there is no other."""
    if goal.subject and moves.world.has_fallen(goal.subject):
        raise RefusedError(moves.world.whereabouts(goal.subject))
    yield from _offers(moves, goal)
    raise moves.error or no_way(goal)


def no_way(goal: Goal) -> RefusedError:
    return RefusedError(f"no way was found for {goal.subject or 'the gripper'} to be {goal.wanted()}")


def _offers(moves: Moves, goal: Goal) -> Iterator[Segment]:
    match goal:
        case Resting():
            return moves.put(goal)
        case acts.Held():
            return moves.hold(goal)
        case acts.Pushed():
            return strokes.push(moves, goal)
        case acts.ToolAt():
            return strokes.go_to(moves, goal)
        case acts.AtHome():
            return strokes.go_home(moves, goal)
        case acts.Fingers():
            return strokes.move_fingers(moves, goal)
    assert isinstance(goal, acts.Shown)
    return strokes.show(moves, goal)
