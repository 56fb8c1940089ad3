"""From any goal to the segments that could come next. The brain, the expert and `pick_and_place` ask here."""

from collections.abc import Iterator

from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import acts, strokes
from robolab_ros.manipulation.goals import Goal, In, Resting
from robolab_ros.manipulation.inserting import Inserted, insert, is_snug
from robolab_ros.manipulation.moves import Moves
from robolab_ros.manipulation.opening import Opened, move_joint
from robolab_ros.manipulation.pouring import Poured, pour
from robolab_ros.manipulation.segments import Segment
from robolab_ros.manipulation.turning import Turned, turn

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
        case Turned():
            return turn(moves, goal)
        case In() if is_snug(moves.world, goal.subject, goal.container):
            return insert(moves, Inserted(goal.subject, goal.container))
        case Inserted():
            return insert(moves, goal)
        case Poured():
            return pour(moves, goal)
        case Opened():
            return move_joint(moves, goal)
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
