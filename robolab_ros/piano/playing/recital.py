"""One offline performance, judged by the same ledger as a live one."""

from collections.abc import Callable, Collection
from dataclasses import asdict

from robolab_ros.errors import InputError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.offline import perform
from robolab_ros.piano.playing.documents import VERSION, Json, Take, plan_document
from robolab_ros.piano.report.ledger import Ledger
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.transforms import Settings, arrange, at_tempo, starting_at

_SETTLE_S = 1.0


def recite(
    score: Score,
    settings: Settings = Settings(),  # noqa: B008 (it is frozen)
    *,
    actuation: bool = True,
    disabled_fingers: Collection[str] = (),
    observer: Callable[[JointSample], None] | None = None,
    progress: Callable[[float], None] | None = None,
    engine: str = "pybullet",
) -> tuple[Json, list[MidiEvent]]:
    """The detailed report, and what the keys and the pedal did, at the file's times divided by the tempo."""
    if not score.notes:
        raise InputError(f"{score.name}: there are no notes to play")
    score, keys = arrange(
        score, keys=settings.keys, transpose=settings.transpose, fold=settings.fold, hands=settings.hands
    )
    piano = instrument(keys)
    sides = tuple(hand.side for hand in piano.hands)
    performance = perform(
        at_tempo(starting_at(score, 0.0), settings.tempo),
        piano,
        hands=settings.hands,
        add_pedal=settings.add_pedal and not score.pedal_spans_s,
        actuation=actuation,
        disabled_fingers=[name for name in disabled_fingers if name.startswith(sides)],
        observer=observer,
        progress=progress,
        engine=engine,
    )
    plan, ledger = performance.plan, Ledger()
    document = plan_document(
        score,
        plan.notes,
        keys=keys,
        tempo=settings.tempo,
        transpose=settings.transpose,
        plan_s=performance.plan_s,
    )
    end_s = max(plan.end_s, document["end_s"] / settings.tempo)
    take = Take(document["id"], settings.tempo, 0.0, min(plan.start_s, 0.0) - _SETTLE_S, end_s)
    ledger.add_plan(document)
    ledger.add_transport({"version": VERSION, "previous_take": None, "take": asdict(take)})
    for event in performance.events:
        ledger.add_event(event)
    report = ledger.report(end_s + _SETTLE_S, detail=True)
    return report | {"real_time_factor": round(performance.real_time_factor, 2)}, list(performance.events)
