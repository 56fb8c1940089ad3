"""Plans a whole performance: fingering, timing and motion."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import get_args

import numpy as np

from robolab_ros.errors import InputError
from robolab_ros.models.instrument import Instrument, instrument
from robolab_ros.piano.planning.choreography import Choreography
from robolab_ros.piano.planning.demands import ANY, Demands, demands_of
from robolab_ros.piano.planning.fingering import finger
from robolab_ros.piano.planning.glissandi import with_glissandi
from robolab_ros.piano.planning.outcomes import planned_notes, releases_s
from robolab_ros.piano.planning.pedalling import pedal_spans_s, touches_s
from robolab_ros.piano.planning.plan import PerformancePlan, PlannedNote
from robolab_ros.piano.planning.reach import HandReach, reach_of
from robolab_ros.piano.planning.schedule import NOBODY, Schedule
from robolab_ros.piano.planning.search import DROPPED
from robolab_ros.piano.score.notes import Note, Score
from robolab_ros.piano.score.transforms import Division
from robolab_ros.robots.piano_hand.kinematics import finger_angles

_GLISSANDO_ATTEMPTS = 4


def plan_performance(
    score: Score,
    instrument: Instrument,
    progress: Callable[[float], None] | None = None,
    *,
    hands: Division = "written",
    add_pedal: bool = True,
    settled: Sequence[PlannedNote] = (),
) -> PerformancePlan:
    """Choose a hand and a finger for each note, and the motion that plays it.

    A note's own `hand` and `finger` are kept wherever they can be played. With `hands` "free" only a pinned
    hand is; "left" or "right" gives that hand every note but those pinned to the other.
    With `add_pedal`, a score with no pedalling gets a touch of the pedal where a hand leaves a note early.
    `settled` are notes of an earlier plan that are in `score` too. They keep their hand, finger and onset.
    `progress` is called now and then with the share done. It may raise to give the work up.
    """
    progress = progress or (lambda _share: None)
    reach = reach_of(instrument)
    if hands not in get_args(Division):
        raise InputError(f"hands must be one of {', '.join(get_args(Division))}; not {hands!r}")
    if hands not in ("written", "free", *reach.abilities.sides):
        raise InputError(f"the {instrument.keys}-key piano has no {hands} hand; use 88 keys")
    pedal_s = pedal_spans_s(score.pedal_spans_s if instrument.has_pedal else ())
    demands, timing = _fingered(demands_of(score, reach.abilities, pedal_s, hands, settled), reach, progress)
    added_s = np.empty((0, 2))
    if add_pedal and instrument.has_pedal and not score.pedal_spans_s:
        played = timing.digit != DROPPED
        leaves = (timing.cut_by != NOBODY) & (demands.pitch[timing.cut_by] != demands.pitch)
        pedal_s = added_s = touches_s(
            releases_s(demands, timing)[played], demands.end_s[played], leaves[played]
        )
    motion = Choreography(demands, timing, reach, pedal_s)
    notes = planned_notes(score, reach, demands, timing, settled, added_s)
    progress(1.0)
    return PerformancePlan(notes, motion.start_s, motion.end_s, instrument.driven_joints, motion.rows)


def warm_up() -> None:
    """Loads the compiled loops and the planner's tables, so that the first piece does not wait for them."""
    scale = Score(tuple(Note(0.1 * step, 60 + step, 0.1, 64) for step in range(8)))
    plan_performance(scale, instrument(88)).trajectory(0.0, 0.1)
    # Live playing calls this by itself.
    finger_angles(np.ones((5, 1)), np.ones((5, 1)), np.ones((5, 1)), 1.0)


def _fingered(
    plain: Demands, reach: HandReach, progress: Callable[[float], None]
) -> tuple[Demands, Schedule]:
    """A finger cannot leave a glissando and rejoin it, so a note that one loses is tried by itself."""
    barred = np.zeros(len(plain.pitch), dtype=np.bool_)
    for attempt in count():
        demands = with_glissandi(plain, barred) if attempt < _GLISSANDO_ATTEMPTS else plain
        timing = finger(demands, reach.abilities, progress=progress)
        if not (lost := (demands.glissando != ANY) & (timing.digit == DROPPED)).any():
            break
        barred |= lost
    return demands, timing
