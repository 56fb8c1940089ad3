"""Plays a score in one process, as fast as it can, with the classes that the live nodes wrap."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from robolab_ros.errors import InputError
from robolab_ros.models.instrument import STEP_S, Instrument
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.physics.runner import Runner
from robolab_ros.piano.messages import Json, Take
from robolab_ros.piano.planner import plan_performance
from robolab_ros.piano.planning.plan import PerformancePlan
from robolab_ros.piano.playing.controller import PianoController
from robolab_ros.piano.playing.preparation import PreparedPiece
from robolab_ros.piano.playing.transit import transit
from robolab_ros.piano.report.ledger import Ledger
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.transforms import Division

_STRETCH_S = 8.0
_SETTLE_S = 1.0


@dataclass(frozen=True)
class Performance:
    plan: PerformancePlan
    events: tuple[MidiEvent, ...]
    """What the keys and the pedal did, on the score's time axis."""
    plan_s: float
    """Wall time spent on fingering and on every setpoint of the motion."""
    real_time_factor: float
    """Simulated time over the wall time of planning and simulating it."""


def perform(
    score: Score,
    instrument: Instrument,
    *,
    hands: Division = "written",
    add_pedal: bool = True,
    actuation: bool = True,
    disabled_fingers: Iterable[str] = (),
    observer: Callable[[JointSample], None] | None = None,
    progress: Callable[[float], None] | None = None,
    engine: str = "pybullet",
) -> Performance:
    """Plan `score`, and play it in simulation on `models.instrument.instrument(25)` or `(88)`.

    `hands` and `add_pedal` are as for `plan_performance`.
    `observer` gets the measured joints after every step, and `progress` the share simulated. `engine` is
    "pybullet" or "mujoco".
    """
    began_s = time.perf_counter()
    plan = plan_performance(score, instrument, hands=hands, add_pedal=add_pedal)
    plan_s = time.perf_counter() - began_s
    return _simulate(plan, plan_s, instrument, actuation, disabled_fingers, observer, progress, engine)


def recite(
    piece: PreparedPiece,
    *,
    actuation: bool = True,
    disabled_fingers: Iterable[str] = (),
    observer: Callable[[JointSample], None] | None = None,
    progress: Callable[[float], None] | None = None,
    engine: str = "pybullet",
) -> tuple[Json, tuple[MidiEvent, ...]]:
    """`perform`, judged as a live performance is. Gives the detailed report, and the events."""
    plan, document, piano = piece.plan, piece.document, piece.instrument
    if plan is None:
        raise InputError(f"{document.name}: there are no notes to play")
    sides = tuple(hand.side for hand in piano.hands)
    fingers = [name for name in disabled_fingers if name.startswith(sides)]
    performance = _simulate(plan, document.plan_s, piano, actuation, fingers, observer, progress, engine)
    ledger, end_s = Ledger(), max(plan.end_s, document.end_s / document.tempo)
    ledger.add_plan(document.model_copy(update={"plan_s": round(performance.plan_s, 4)}))
    ledger.add_takes([Take(document.id, document.tempo, 0.0, min(plan.start_s, 0.0) - _SETTLE_S, end_s)])
    for event in performance.events:
        ledger.add_event(event)
    report = ledger.verdict(end_s + _SETTLE_S, detail=True)
    report.real_time_factor = round(performance.real_time_factor, 2)
    return report.fields(), performance.events


def _simulate(
    plan: PerformancePlan,
    plan_s: float,
    instrument: Instrument,
    actuation: bool,
    disabled_fingers: Iterable[str],
    observer: Callable[[JointSample], None] | None,
    progress: Callable[[float], None] | None,
    engine: str,
) -> Performance:
    began_s = time.perf_counter() - plan_s
    first_pose = plan.trajectory(plan.start_s, plan.start_s).positions[0]
    lead_in = transit(instrument, instrument.rest_positions, first_pose, 0.0)
    goal = lead_in.shifted(plan.start_s - lead_in.end_s)
    start_s = float(goal.times_s[0])

    with closing(PianoSimulation(instrument, start_s, engine)) as simulation:
        simulation.disable_fingers(disabled_fingers)
        simulation.set_actuation(actuation)
        simulation.after_step = (lambda: observer(simulation.joint_sample())) if observer else None
        runner = Runner(simulation, PianoController(instrument))
        while True:
            runner.follow(goal)
            if progress:
                progress(min(1.0, (goal.end_s - start_s) / (plan.end_s - start_s)))
            if goal.end_s > plan.end_s - STEP_S / 2:
                break
            asked_s = time.perf_counter()
            goal = plan.trajectory(goal.end_s, min(goal.end_s + _STRETCH_S, plan.end_s))
            plan_s += time.perf_counter() - asked_s
        events = tuple(simulation.take_events())
    return Performance(plan, events, plan_s, (plan.end_s - start_s) / (time.perf_counter() - began_s))
