"""The report, on made-up events whose faults are known."""

import csv
import json
import random
import runpy
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from robolab_ros.errors import InputError
from robolab_ros.graph import piano_topics
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.messages import Take, TransportState
from robolab_ros.piano.midi_file import write_performance
from robolab_ros.piano.planning.plan import PlannedNote
from robolab_ros.piano.playing.preparation import plan_document
from robolab_ros.piano.report.ledger import Ledger
from robolab_ros.piano.report.outputs import Outputs, write_csv
from robolab_ros.piano.report.plot import write_plot
from robolab_ros.piano.report.scorekeeper import Scorekeeper
from robolab_ros.piano.report.text import describe
from robolab_ros.piano.score.pieces import bundled_score
from robolab_ros.piano.score.reference import reference_phrase
from robolab_ros.piano.score.transforms import Settings

PHRASE = reference_phrase()
CLEAN = dict.fromkeys(
    ["missed", "extra", "wrong_pitch", "repeat_failures", "stuck", "dropped", "shortened", "late"], 0
)


def plan_of(score=PHRASE, tempo=1.0, skip=0, reason=""):
    fingering = [
        PlannedNote(note, "right", 2, "right_index_tip", 0, 0, "played", reason) for note in score.notes
    ]
    return plan_document(score, fingering, skip, 25, Settings(tempo=tempo), plan_s=0.1)


def take_of(plan, offset_s):
    end_s = offset_s + plan.end_s / plan.tempo + 0.2
    return Take(plan.id, plan.tempo, offset_s, offset_s + plan.from_s / plan.tempo - 0.5, end_s)


def events_of(take, notes):
    events = []
    for note in notes:
        events.append(
            MidiEvent(take.clock_s(note.start_s), (0x90, note.pitch, note.velocity), "right_index_tip")
        )
        events.append(MidiEvent(take.clock_s(note.end_s) - 1e-5, (0x80, note.pitch, 0), "right_index_tip"))
    return sorted(events, key=lambda event: event.time_s)


def feed(ledger, plan, take, notes, previous=None):
    ledger.add_plan(plan)
    ledger.add_takes(filter(None, (previous, take)))
    for event in events_of(take, notes):
        ledger.add_event(event)
    return ledger


def report_of(notes, clock_s=100.0, **plan):
    document = plan_of(**plan)
    return feed(Ledger(), document, take_of(document, 10.0), notes).verdict(clock_s, detail=True).fields()


def changed(index, **changes):
    return [replace(note, **changes) if place == index else note for place, note in enumerate(PHRASE.notes)]


def test_a_perfect_take_fits_the_published_schemas():
    report = report_of(PHRASE.notes, tempo=2.0)
    assert report["notes"] == CLEAN | {"target": 13, "played": 13}
    assert (report["note_f1"], report["sound_f1"], report["onset_error_ms"]["max"]) == (
        1,
        pytest.approx(1),
        0,
    )
    assert [section["notes"]["played"] for section in report["sections"].values()] == [8, 2, 3]
    for topic, document in (
        (piano_topics.REPORT, report),
        (piano_topics.PLAN, plan_of().model_dump(mode="json")),
    ):
        assert topic.document.decode(topic.document.encode(document)) == {"version": 1} | document


@pytest.mark.parametrize(
    ("notes", "faults", "section"),
    [
        (PHRASE.notes[1:], {"missed": 1}, "melody"),
        ([*PHRASE.notes, replace(PHRASE.notes[12], pitch=69)], {"extra": 1}, "final_chord"),
        (changed(2, pitch=66), {"missed": 1, "extra": 1, "wrong_pitch": 1}, "melody"),
        (changed(2, start_s=0.625 + 0.051), {"missed": 1, "extra": 1}, "melody"),
        (PHRASE.notes[:9] + PHRASE.notes[10:], {"missed": 1, "repeat_failures": 1}, "repeated_notes"),
        (changed(12, duration_s=2.0), {"stuck": 1}, "final_chord"),
    ],
)
def test_each_fault_is_counted_as_what_it_is_in_its_section(notes, faults, section):
    report = report_of(notes)
    assert report["notes"] == CLEAN | faults | {"target": 13, "played": 13 - faults.get("missed", 0)}
    assert report["sections"][section]["notes"].items() >= faults.items()


@pytest.mark.parametrize(
    ("late_s", "faults"), [(0.051, {"late": 1}), (0.49, {"late": 1}), (0.51, {"missed": 1, "extra": 1})]
)
def test_a_late_note_in_live_playing_is_one_fault(late_s, faults):
    plan = plan_of()
    take, plan.end_s = replace(take_of(plan, 10.0), until_clock_s=20.0), 0.0
    report = feed(Ledger(), plan, take, changed(12, start_s=3.125 + late_s)).verdict(50.0).fields()
    assert report["notes"] == CLEAN | faults | {"target": 13, "played": 12}
    assert report["note_f1"] == pytest.approx(12 / 13, abs=1e-4)


def test_onset_error_and_chord_spread_are_measured():
    notes = changed(11, start_s=3.125 + 0.007)
    notes[10] = replace(notes[10], start_s=3.125 - 0.002)
    report = report_of(notes)
    assert report["onset_error_ms"] == {"p50": 0, "p95": 7, "max": 7}
    assert report["chord_spread_ms"] == 9 and report["take"]["errors_ms"][10:] == [-2, 7, 0]


@pytest.mark.parametrize("written_s", [(), ((0.05, 0.3),)])
def test_a_pedal_that_is_not_written_is_counted_and_judged_apart(written_s):
    plan = plan_of(replace(PHRASE, pedal_spans_s=written_s))
    take, ledger = take_of(plan, 10.0), Ledger()
    pedal = [
        MidiEvent(10.05, (0xB0, 64, 127), "pedal"),
        MidiEvent(10.0 + PHRASE.notes[0].end_s, (0xB0, 64, 0), "pedal"),
    ]
    feed(ledger, plan, take, [])
    for event in sorted(events_of(take, changed(0, duration_s=0.1)) + pedal, key=lambda event: event.time_s):
        ledger.add_event(event)
    report = ledger.verdict(50.0)
    assert report.added_pedal_presses == report.take.added_pedal_presses == (0 if written_s else 1)
    assert (report.sound_f1_without_added_pedal < report.sound_f1) == (not written_s)


def test_silence_is_every_note_missed_and_no_timing():
    report = report_of([])
    assert report["notes"] == CLEAN | {"target": 13, "played": 0, "missed": 13}
    assert report["onset_error_ms"]["p95"] is None and report["sound_f1"] == 0
    assert "played 0 of 13" in describe(report)


def test_notes_not_yet_due_and_notes_before_a_seek_are_not_missed():
    assert report_of(PHRASE.notes, clock_s=11.0)["notes"] == CLEAN | {"target": 4, "played": 4}
    report = report_of(PHRASE.notes[8:], skip=8)
    assert report["notes"] == CLEAN | {"target": 5, "played": 5} and report["take"]["first_note"] == 8


def test_a_take_cut_short_counts_a_stroke_that_was_already_on_its_way():
    plan = plan_of()
    take = replace(take_of(plan, 10.0), until_clock_s=10.9, complete=False)
    report = feed(Ledger(), plan, take, PHRASE.notes[:4]).verdict(50.0).fields()
    assert report["notes"] == CLEAN | {"target": 4, "played": 4}


def test_a_late_listener_judges_only_what_it_could_hear():
    plan, ledger = plan_of(), Ledger()
    ledger.since_clock_s = 12.4
    report = feed(ledger, plan, take_of(plan, 10.0), PHRASE.notes[7:]).verdict(50.0).fields()
    assert report["notes"] == CLEAN | {"target": 5, "played": 5} and report["sound_f1"] > 0.99


def test_loops_and_tempo_changes_add_up_whichever_topic_arrives_first():
    plans = [plan_of(tempo=1 + loop % 3) for loop in range(40)]
    takes = [take_of(plan, 10.0 * loop + 1) for loop, plan in enumerate(plans)]
    in_order, events_first = Ledger(), Ledger()
    for plan, take, previous in zip(plans, takes, [None, *takes], strict=False):
        feed(in_order, plan, take, PHRASE.notes[1:], previous)
        for event in events_of(take, PHRASE.notes[1:]):
            events_first.add_event(event)
        events_first.add_takes(filter(None, (previous, take)))
        events_first.add_plan(plan)
    report = in_order.verdict(500.0, detail=True).fields()
    assert report == events_first.verdict(500.0, detail=True).fields()
    assert report["notes"] == CLEAN | {"target": 520, "played": 480, "missed": 40} and report["takes"] == 40
    assert report["take"]["notes"]["target"] == 13


def test_a_restarted_clock_does_not_mix_two_takes():
    plan, ledger = plan_of(), Ledger()
    first, second = take_of(plan, 2.0), take_of(plan, 2.1)
    feed(ledger, plan, first, PHRASE.notes[:6])
    ledger.add_event(MidiEvent(0.1, (0xB0, 123, 0), ""))
    feed(ledger, plan, second, PHRASE.notes, replace(first, until_clock_s=3.9, complete=False))
    assert ledger.verdict(20.0).fields()["notes"] == CLEAN | {"target": 19, "played": 19}


@pytest.mark.parametrize("damage", [{"version": 2}, {"notes": 3}, {"notes": [{}]}, {"pedal_spans_s": [[1]]}])
def test_a_malformed_plan_is_refused(damage):
    with pytest.raises(InputError, match="piano_plan"):
        piano_topics.PLAN.document.read(json.dumps({"version": 1} | plan_of().model_dump() | damage))


def test_the_csv_has_each_finger_and_no_formula_and_the_plot_takes_any_name(tmp_path):
    report = report_of(changed(2, pitch=66), score=replace(PHRASE, name="$\\oops{$"), reason="=1+1")
    write_csv(report, tmp_path / "notes.csv")
    rows = list(csv.DictReader((tmp_path / "notes.csv").read_text().splitlines()))
    assert [rows[0][name] for name in ("hand", "finger", "reason")] == ["right", "2", "'=1+1"]
    assert ",".join(rows[0]).startswith(
        "note,start_s,duration_s,pitch,velocity,hand,finger,link,status,reason"
    )
    assert (len(rows), rows[2]["result"], rows[13]["pitch"]) == (14, "wrong_pitch", "66")
    write_plot(report, tmp_path / "timing.svg")
    assert "12 of 13 notes" in (tmp_path / "timing.svg").read_text()


def test_the_figures_agree_with_an_independent_judge(shared, repository, tmp_path):
    score, dice = bundled_score("fur-elise"), random.Random(1)
    plan = plan_of(score)
    take, ledger = take_of(plan, 0.0), Ledger()
    sloppy = [
        replace(
            note, start_s=note.start_s + dice.uniform(0, 0.06), duration_s=0.1, velocity=dice.randint(30, 99)
        )
        for note in score.notes
        if dice.random() > 0.1
    ]
    pedal = [
        MidiEvent(time_s + 0.03, (0xB0, 64, value), "pedal")
        for span in score.pedal_spans_s
        for time_s, value in zip(span, (127, 0), strict=True)
    ]
    feed(ledger, plan, take, [])
    for event in sorted(events_of(take, sloppy) + pedal, key=lambda event: event.time_s):
        ledger.add_event(event)
    write_performance(ledger.performance(), tmp_path / "played.mid")
    judge = runpy.run_path(str(shared / "tools/judge.py"))["judge"]
    verdict = judge(repository / "fixtures/pieces/fur-elise.mid", tmp_path / "played.mid")
    report = json.loads(json.dumps(ledger.verdict(100.0).fields()))
    assert (report["notes"]["missed"], report["notes"]["extra"]) == (verdict["missed"], verdict["extra"])
    assert (report["note_f1"], report["velocity_error"]) == (verdict["note_f1"], verdict["velocity_mae"])
    assert report["sound_f1"] == pytest.approx(verdict["sound_f1"], abs=1e-3)
    assert report["onset_error_ms"]["p95"] == pytest.approx(verdict["onset_p95_ms"], abs=0.06)


def test_a_dropped_note_is_no_failed_repeat_and_no_wrong_pitch():
    plan = plan_of()
    plan.notes[9].status = "dropped"
    report = feed(Ledger(), plan, take_of(plan, 10.0), changed(9, pitch=61)).verdict(50.0).fields()
    assert report["notes"] == CLEAN | {"target": 13, "played": 12, "missed": 1, "dropped": 1, "extra": 1}


@pytest.mark.parametrize("gap_s", [(10.4, 11.1), (11.0, 12.9), (13.0, 20.0), (9.0, 10.7)])
def test_notes_in_a_gap_are_unchecked_and_nobody_is_blamed(gap_s, tmp_path):
    plan, ledger = plan_of(), Ledger()
    feed(ledger, plan, take := take_of(plan, 10.0), [])
    ledger.add_gap(*gap_s)
    for event in events_of(take, PHRASE.notes):
        if not gap_s[0] < event.time_s < gap_s[1]:
            ledger.add_event(event)
    report = ledger.verdict(50.0, detail=True).fields()
    lost = [gap_s[0] < take.clock_s(note.start_s) < gap_s[1] for note in PHRASE.notes]
    assert report["notes"] == CLEAN | dict.fromkeys(["target", "played"], 13 - sum(lost))
    assert [row["result"] == "unchecked" for row in report["per_note"]] == lost
    assert report["sound_f1"] > 0.999 and f"unchecked     {sum(lost)} more" in describe(report)


@pytest.mark.parametrize("seed", range(30))
def test_every_strike_is_counted_once_whatever_the_takes_did(seed):
    dice, ledger, clock_s, strikes, previous = random.Random(seed), Ledger(), 0.0, 0, None
    for _ in range(8):
        plan = plan_of(tempo=dice.uniform(0.5, 2), skip=dice.choice([0, 4]))
        take = take_of(plan, clock_s + dice.uniform(0.6, 3))
        until_s = dice.choice([take.from_clock_s, take.from_clock_s + 1, take.until_clock_s])
        never_began = until_s == take.from_clock_s
        take = replace(take, until_clock_s=until_s, complete=until_s == take.until_clock_s)
        # A plan can be overtaken on its latched topic, and a stopped hand can finish a stroke or stray.
        if dice.random() < 0.8:
            ledger.add_plan(plan)
        ledger.add_takes(filter(None, (previous, take)))
        notes = (
            []
            if never_began
            else [n for n in PHRASE.notes if clock_s + 0.1 < take.clock_s(n.start_s) < until_s + 0.3]
        )
        events = [MidiEvent(clock_s + 0.05, (0x90, 80, 1), "right_palm"), *events_of(take, notes)]
        for event in events:
            ledger.add_event(event)
        strikes += len(notes) + 1
        clock_s, previous = events[-1].time_s if never_began else max(events[-1].time_s, until_s), take
    report = ledger.verdict(clock_s + 10).fields()
    assert report["notes"]["played"] + report["notes"]["extra"] + report["unchecked_notes"] == strikes


@pytest.mark.parametrize(
    "name", ["\x1b[31mred\x07\x00.mid", "エリーゼのために.mid", "caf\udce9\u202e.mid"], ids=ascii
)
@pytest.mark.filterwarnings("error")
def test_any_name_leaves_valid_files_and_no_warning(name, tmp_path):
    report = report_of(PHRASE.notes, score=replace(PHRASE, name=name), reason="\x1b[2J")
    Outputs(tmp_path / "r.json", tmp_path / "r.csv", tmp_path / "r.svg").write(report, [])
    drawn = "".join(ElementTree.parse(tmp_path / "r.svg").getroot().itertext())
    assert name.isprintable() <= (name in drawn)
    if name.isprintable():
        write_plot(report, tmp_path / "r.png")
    for text in (describe(report), (tmp_path / "r.csv").read_text(), drawn):
        assert text.replace("\n", "").isprintable()


def keep_score(folder, joined_s=None, offset_s=10.0):
    """One life of `diagnostics`, a restarted one if it joins at a time. Returns the folder's files."""
    outputs = Outputs(folder / "r.json", folder / "r.csv", midi=folder / "r.mid")
    keeper, plan = Scorekeeper(outputs, restarted=joined_s is not None), plan_of()
    take = take_of(plan, offset_s)
    keeper.add_clock("physics", joined_s or 0.0, 0.0, 1.0)
    keeper.ledger.add_plan(plan)
    keeper.add_transport(TransportState.model_construct(state="finished", take=take, previous_take=None))
    for event in events_of(take, PHRASE.notes):
        if event.time_s > (joined_s or 0):
            keeper.add_event(event)
    keeper.add_clock("physics", 50.0, 1.0, 1.0)
    keeper.update()
    assert keeper.update(at_once=True) == (False, True)
    keeper.write(keeper.detailed())
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_restarted_listener_replaces_files_only_with_a_whole_take(tmp_path):
    first = keep_score(tmp_path)
    assert keep_score(tmp_path, joined_s=20.0) == first
    second = keep_score(tmp_path, joined_s=12.0)
    assert second.items() > first.items() and second.keys() - first.keys() == {
        "r-2.json",
        "r-2.csv",
        "r-2.mid",
    }
    assert json.loads(second["r-2.json"])["unchecked_notes"] == 7
    report = json.loads(keep_score(tmp_path, joined_s=20.0, offset_s=30.0)["r.json"])
    assert report["notes"]["played"] == 13 and "restarted" in report["warnings"][0]
