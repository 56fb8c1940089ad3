"""A real performance passes, and each way of falsifying it is caught as what it is."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from robolab_ros.audit.audit import Audit, describe
from robolab_ros.errors import InputError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.offline import perform
from robolab_ros.piano.score.notes import Note, Score

URDF = instrument(25).robot.to_urdf()


@pytest.fixture(scope="module")
def played():
    notes = tuple(
        Note(start_s=0.25 * beat, duration_s=0.15, pitch=pitch, velocity=80)
        for beat, pitch in enumerate([60, 63, 67, 67])
    )
    samples = []
    events = perform(Score(notes=notes), instrument(25), observer=samples.append).events
    assert len(events) == 8
    return samples, list(events)


def audited(samples, events=(), urdf=URDF, finished=True):
    audit = Audit(urdf)
    for sample in samples:
        audit.add_sample(sample)
    for event in events:
        audit.add_event(event)
    return audit.report(finished)


def faults(report):
    found = {kind: count for kind, count in report["violations"].items() if count}
    assert report["ok"] == (not found)
    return found


def moving(keys=25, duration_s=0.1, field="positions", **curves):
    """Samples at 500 Hz of an instrument at rest, but for these joints, each a function of time."""
    model = instrument(keys)
    names = tuple(model.robot.limits())
    rest = dict(zip(model.driven_joints, model.rest_positions, strict=True))
    for time_s in np.arange(0, duration_s, 0.002):
        values = {"positions": np.array([rest.get(name, 0.0) for name in names])}
        values |= {"velocities": np.zeros(len(names)), "efforts": np.zeros(len(names))}
        for name, curve in curves.items():
            values[field][names.index(name)] = curve(time_s)
        yield JointSample(time_s, names, **values)


@pytest.mark.parametrize("every", [1, 10])
def test_a_true_performance_passes_at_full_and_at_display_rate(played, every):
    samples, events = played
    report = audited(samples[::every], events)
    assert faults(report) == {}
    assert report["notes"] == {"checked": 4, "unchecked": 0}
    assert report["sample_rate_hz"] == 500 / every
    assert all(0 < report["peaks"][kind] <= limit for kind, limit in report["limits"].items())
    assert "passed" in describe(report)


def test_the_verdict_does_not_depend_on_how_the_streams_interleave(played):
    samples, events = played
    audit = Audit(URDF)
    for event in events:
        audit.add_event(event)
    for number, sample in enumerate(samples):
        audit.add_sample(sample)
        if number % 37 == 0:
            audit.add_sample(sample)
            audit.report()
    assert audit.report(finished=True) == audited(samples, events)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda event: {"link": "right_little_tip"}, "mm from the key"),
        (lambda event: {"link": "right_palm"}, "not a fingertip"),
        (lambda event: {"time_s": event.time_s - 0.1}, "not going down"),
    ],
)
def test_a_note_with_the_wrong_finger_or_time_is_caught(played, change, words):
    samples, (first, *rest) = played
    report = audited(samples, [replace(first, **change(first)), *rest])
    assert faults(report) == {"fingertip_off_key": 1}
    assert words in describe(report)


def test_keys_that_move_by_themselves_are_caught(played):
    samples, events = played
    lift = np.array([0.003 * (name == "right_wrist_z") for name in samples[0].joint_names])
    hovering = [replace(sample, positions=sample.positions + lift) for sample in samples]
    report = audited(hovering, events)
    assert faults(report) == {"fingertip_off_key": 4}
    assert 2 < report["fingertip_gap_mm"] < 3.5


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("lost", [1, 5])
def test_a_lost_note_off_is_caught(played, lost, finished):
    samples, events = played
    assert events[lost].data[0] == 0x80
    assert faults(audited(samples, events[:lost] + events[lost + 1 :], finished=finished)) == {
        "stuck_note": 1
    }


def test_a_note_that_is_still_held_is_not_stuck_until_the_end(played):
    samples, events = played
    so_far = [sample for sample in samples if sample.time_s < 0.1]
    assert faults(audited(so_far, events[:1], finished=False)) == {}
    assert faults(audited(so_far, events[:1])) == {"stuck_note": 1}


def test_notes_where_samples_are_missing_are_counted_and_not_passed(played):
    samples, events = played
    report = audited([sample for sample in samples if not 0.2 < sample.time_s < 0.3], events)
    assert report["notes"] == {"checked": 3, "unchecked": 1}
    assert not audited([], events)["ok"]


@pytest.mark.parametrize(
    ("kind", "joint", "field", "curve"),
    [
        ("wrist_speed_m_s", "right_wrist_y", "positions", lambda t: 3 * t),
        ("wrist_acceleration_m_s2", "right_wrist_y", "positions", lambda t: 50 * t**2),
        ("finger_speed_rad_s", "right_index_mcp", "positions", lambda t: -25 * t),
        ("finger_speed_rad_s", "right_ring_pip", "velocities", lambda t: -25),
        ("finger_torque_nm", "right_thumb_ip", "efforts", lambda t: -1),
    ],
)
def test_each_limit_is_held_to_within_one_percent(kind, joint, field, curve):
    for share, expected in ((0.99, {}), (1.01, {kind: 1})):
        report = audited(moving(25, 0.02, field, **{joint: lambda t, share=share: share * curve(t)}))
        assert faults(report) == expected
        assert report["peaks"][kind] == pytest.approx(share * report["limits"][kind], rel=1e-3)


def test_too_wide_a_span_is_caught():
    straight = {
        f"right_{joint}": lambda t: 0 for joint in ("thumb_mcp", "thumb_ip", "little_mcp", "little_pip")
    }
    samples = moving(right_thumb_spread=lambda t: -1.35, right_little_spread=lambda t: -1.2, **straight)
    assert faults(audited(samples)) == {"span_m": 1}


def test_a_finger_that_swings_through_its_neighbour_is_caught():
    report = audited(moving(right_index_spread=lambda t: -4 * t))
    assert faults(report) == {"finger_overlap": 1}
    assert "right_index" in describe(report) and "passes through right_middle" in describe(report)


def test_hands_that_meet_are_caught():
    urdf = instrument(88).robot.to_urdf()
    assert faults(audited(moving(88), urdf=urdf)) == {}
    closing = moving(88, 0.2, left_wrist_y=lambda t: 0.25 - t, right_wrist_y=lambda t: t - 0.25)
    assert faults(audited(closing, urdf=urdf)) == {"hand_contact": 1}


@pytest.mark.parametrize(
    "joints",
    [
        {"wrist_x": -0.06, "wrist_z": 0.06, "middle_mcp": 0, "middle_pip": 0},
        {"wrist_y": -0.22, "wrist_x": -0.09, "wrist_z": 0.06, "middle_mcp": 0.3, "middle_pip": 1.0},
    ],
    ids=["fallboard", "cheek"],
)
def test_a_finger_in_the_case_is_caught(joints):
    report = audited(moving(**{f"right_{name}": lambda t, at=at: at for name, at in joints.items()}))
    assert faults(report) == {"case_contact": 1}
    assert "right_middle" in describe(report) and "the case or the rail" in describe(report)


def test_a_forearm_in_the_rail_is_caught():
    assert faults(audited(moving(right_wrist_x=lambda t: -0.25, right_wrist_z=lambda t: -0.03)))[
        "case_contact"
    ]


def test_a_sample_with_nan_fails_the_audit():
    assert faults(audited(moving(right_wrist_y=lambda t: np.nan if t == 0.002 else 0))) == {"bad_sample": 1}


def test_a_new_world_or_a_clock_set_back_is_no_jump_of_the_wrist():
    audit = Audit(URDF)
    for place_m, start_s in ((0.0, 0.0), (0.2, 0.0), (-0.2, 0.1)):
        if start_s:
            audit.set_urdf(URDF)
        for sample in moving(right_wrist_y=lambda t, place_m=place_m: place_m):
            audit.add_sample(replace(sample, time_s=sample.time_s + start_s))
    assert faults(audit.report()) == {}


def test_notes_are_still_checked_after_physics_restarts_or_changes_keyboard(played):
    samples, events = played
    audit = Audit(URDF)
    for _ in range(2):
        audit.set_urdf(URDF)
        for sample in [*samples[::5], *(replace(other, time_s=99) for other in moving(88, 0.004))]:
            audit.add_sample(sample)
        for event in events:
            audit.add_event(event)
    report = audit.report(finished=True)
    assert (faults(report), report["notes"]["checked"], report["samples"]) == ({}, 8, 2 * len(samples[::5]))


def test_memory_does_not_grow_while_it_listens(played):
    samples, events = played
    audit, held = Audit(URDF), []
    tracemalloc.start()
    for turn in range(6):
        for sample in samples[::5]:
            audit.add_sample(replace(sample, time_s=sample.time_s + 10 * turn))
        for event in events:
            audit.add_event(MidiEvent(event.time_s + 10 * turn, event.data, event.link))
        assert audit.report()["notes"]["checked"] == 4 * (turn + 1)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[2] < 18_000


@pytest.mark.parametrize("urdf", ["", "<robot/>", URDF.replace("<sphere", "<mesh")], ids=range(3))
def test_a_description_it_cannot_check_is_refused(urdf):
    with pytest.raises(InputError, match="audit"):
        Audit(urdf)
