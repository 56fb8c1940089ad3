"""Hands and fingers, as a pianist would judge them."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from harness import scales
from harness.music import noise, tune
from robolab_ros.errors import InputError
from robolab_ros.models.instrument import instrument
from robolab_ros.piano import Note, Score, plan_performance
from robolab_ros.piano.planning import pianist
from robolab_ros.piano.planning.abilities import Abilities
from robolab_ros.piano.planning.costs import Costs, priced_notes
from robolab_ros.piano.planning.demands import demands_of
from robolab_ros.piano.planning.fingering import finger
from robolab_ros.piano.planning.reach import reach_of
from robolab_ros.piano.planning.search import search
from robolab_ros.piano.playing.preparation import PlanRequest, prepare
from robolab_ros.piano.score.notes import Track
from robolab_ros.piano.score.transforms import Settings

SMALL, GRAND = instrument(25), instrument(88)
WHITE = [pitch for pitch in range(21, 109) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]


def marked(score, **fields):
    return replace(score, notes=tuple(replace(note, **fields) for note in score.notes))


def together(*scores):
    return Score(tuple(sorted(note for score in scores for note in score.notes)))


def with_fingers(score, fingers):
    notes = (replace(note, finger=one or None) for note, one in zip(score.notes, fingers, strict=True))
    return replace(score, notes=tuple(notes))


def planned(score, piano=GRAND, **options):
    return plan_performance(score, piano, **options).notes


def fingers_of(score, **options):
    return [note.finger for note in planned(score, **options)]


@pytest.mark.parametrize("key", scales.KEYS)
def test_every_major_scale_has_its_textbook_fingering(key):
    # The fit saw none of these paces.
    for hand, way, pace in itertools.product(
        ("left", "right"), ("up", "down", "up and down"), ((0.09, 1.0), (0.125, 0.95), (0.5, 1.0))
    ):
        score, fingers = scales.scale(key, hand, way, *pace)
        assert fingers_of(score) == fingers, (hand, way, pace)
    (left, lower), (right, upper) = (scales.scale(key, hand) for hand in ("left", "right"))
    both = fingers_of(together(left, right))
    assert (both[::2], both[1::2]) == (lower, upper)


def test_the_four_scales_of_mozarts_sonata_facile_are_fingered_alike():
    notes, start_s = [], 0.0
    for first in (69, 67, 65, 64):
        run = WHITE[WHITE.index(first) :][:8]
        for place, pitch in enumerate([*run, *run[-2::-1]]):
            notes.append(Note(start_s, pitch, 0.125 if place else 0.25, 70, "right"))
            start_s = notes[-1].end_s
    first, *others = np.reshape(fingers_of(Score(tuple(notes))), (4, 15)).tolist()
    assert others == [first] * 3


def test_a_figure_keeps_its_fingers_however_it_is_approached():
    figure = [76, 75, 76, 75, 76, 71, 74, 72, 69]
    rest = ()
    pitches = [
        *figure,
        rest,
        60,
        64,
        69,
        71,
        64,
        68,
        71,
        72,
        64,
        *figure,
        rest,
        88,
        86,
        84,
        83,
        81,
        79,
        77,
        *figure,
    ]
    fingers = fingers_of(marked(tune(pitches, 0.2), hand="right"))
    assert fingers[:8] == fingers[18:26]
    # A legato scale that runs into the figure decides its first finger.
    assert fingers[1:8] == fingers[35:42]


@pytest.mark.parametrize("seed", range(6))
def test_no_finger_plays_two_neighbouring_notes_of_a_legato_line(seed):
    chance, pitches = random.Random(seed), [72]
    while len(pitches) < 60:
        pitches.append(pitches[-1] + chance.choice([-4, -3, -2, -2, -1, 1, 2, 2, 3, 4]))
        pitches = pitches if 55 < pitches[-1] < 96 else pitches[:-1]
    fingers = fingers_of(marked(tune(pitches, chance.choice([0.12, 0.3, 0.8])), hand="right"))
    assert all(a != b for a, b in itertools.pairwise(fingers))


@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_the_cheapest_of_all_fingerings(seed):
    chance, abilities, costs = random.Random(seed), reach_of(SMALL).abilities, Costs(per_metre_moved=0.0)
    score = tune([chance.randint(60, 84) for _ in range(4)], step_s=chance.choice([0.08, 0.15, 0.4]))
    demands = demands_of(score, abilities)
    own, links = pianist.part_costs(pianist.part_of(demands.pitch, demands.onset_s, demands.end_s, "right"))
    notes = priced_notes(demands, abilities, costs)

    def cost(own):
        return search(notes, own, links, pianist.pair_costs(), abilities, costs, 32)[1]

    every = (np.where(np.eye(5)[list(one)], own, np.inf) for one in itertools.product(range(5), repeat=4))
    assert cost(own) == pytest.approx(min(map(cost, every)))


def test_staves_decide_the_hand_wherever_the_notes_lie():
    assert {note.hand for note in planned(marked(tune(WHITE[9:24]), hand="right"))} == {"right"}
    assert {note.hand for note in planned(marked(tune(WHITE[30:45]), hand="left"))} == {"left"}


def test_a_scale_with_no_staff_stays_in_one_hand():
    assert {note.hand for note in planned(tune(WHITE[23:38]))} == {"right"}


def test_the_other_hand_takes_a_note_that_would_be_lost_and_the_plan_says_so():
    notes = planned(marked(tune([(36, 43, 72)], 1.0), hand="left"))
    assert [(note.hand, note.departs) for note in notes] == [("left", ""), ("left", ""), ("right", "hand")]
    assert notes[2].reason.startswith("written for the left hand, but it cannot also reach C2")


def test_the_hands_option_frees_the_division_or_gives_one_hand_everything():
    score = marked(tune([36, 40, 43, 84, 88, 91], 0.6), hand="left")
    assert [note.hand for note in planned(score, hands="free")] == ["left"] * 3 + ["right"] * 3
    assert {(note.hand, note.departs) for note in planned(score, hands="right")} == {("right", "")}
    assert {note.hand for note in planned(tune([(36, 84)]), hands="left")} == {"left", None}
    assert prepare(PlanRequest(tune([60, 62]), Settings(hands="left"))).instrument is GRAND
    for piano, hands, message in ((SMALL, "left", "no left hand"), (GRAND, "both", "must be one of")):
        with pytest.raises(InputError, match=message):
            planned(score, piano, hands=hands)


def test_written_fingers_are_kept_however_odd_and_the_rest_fits_round_them():
    run = marked(tune([60, 62, 64, 65, 67]), hand="right")
    assert fingers_of(with_fingers(run, [2, 2, 5, 4, 4])) == [2, 2, 5, 4, 4]
    assert fingers_of(with_fingers(run, [0, 0, 1, 0, 0]))[2:] == [1, 2, 3]


def test_a_written_finger_that_cannot_be_played_says_why():
    notes = planned(with_fingers(marked(tune([(60, 72)], 1.0), hand="right"), [5, 1]))
    assert all(note.hand == "right" and note.status == "played" for note in notes)
    assert any(note.departs == "finger" and "cannot reach it with finger" in note.reason for note in notes)


@pytest.mark.parametrize("seed", range(3))
def test_a_plans_own_fingering_written_in_gives_the_same_plan(seed):
    chance = random.Random(seed)
    first = planned(tune([tuple(chance.sample(range(48, 84), chance.randint(1, 3))) for _ in range(40)], 0.3))
    again = planned(Score(tuple(replace(one.note, hand=one.hand, finger=one.finger) for one in first)))
    assert again == first


def test_a_thumb_written_on_two_keys_costs_no_note():
    score = marked(tune([48, 52, 50, 55, 50, (57, 60, 62), 43], 0.375, 0.18), hand="left")
    far_above = marked(tune([(84, 96)] * 7, 0.375), hand="right")
    notes = planned(together(with_fingers(score, [0, 0, 0, 0, 0, 2, 1, 1, 0]), far_above))
    assert all(note.hand == note.note.hand and note.onset_s == note.note.start_s for note in notes)
    assert "finger" in {note.departs for note in notes}


def test_a_pin_outranks_the_file_and_every_option():
    score = with_fingers(marked(tune([72, 74, 76], 0.6), hand="right"), [1, 2, 3]).with_pin(1, "left", 4)
    for hands in ("written", "free", "right"):
        assert [(note.hand, note.finger, note.departs) for note in planned(score, hands=hands)][1] == (
            "left",
            4,
            "",
        )


@pytest.mark.parametrize(
    ("score", "piano", "why"),
    [
        (
            tune([(48, 84)], 1.0).with_pin(0, "right", 3).with_pin(1, "right", 3),
            GRAND,
            "that finger is needed for C",
        ),
        (tune([(48, 84)], 1.0).with_pin(0, "right").with_pin(1, "left"), GRAND, "hand is in the way"),
        (tune([60]).with_pin(0, "left", 1), SMALL, "this piano has no left hand"),
        (tune([108]).with_pin(0, "left", 5), GRAND, "the left hand cannot reach that key"),
    ],
)
def test_a_pin_that_cannot_be_played_says_why_and_costs_no_note(score, piano, why):
    notes = planned(score, piano)
    assert all(note.hand for note in notes)
    assert any(note.departs == "pin" and why in note.reason for note in notes), notes


@pytest.mark.parametrize("seed", range(3))
def test_settled_notes_keep_their_hand_finger_and_onset(seed):
    score = noise(seed, 30, 100, 4.0)
    settled = planned(Score(score.notes[:25]))
    again = planned(score, settled=settled)[:25]
    assert [(n.hand, n.finger) for n in again] == [(n.hand, n.finger) for n in settled]
    assert [n.onset_s for n in again] == pytest.approx([n.onset_s for n in settled])


def test_another_hand_is_only_another_table():
    """This one has its fingers fixed two semitones apart, and takes 0.3 s to move."""
    key, digit = np.divmod(np.arange(25 * 5), 5)
    wrist = key - 2 * digit
    gap_s = np.where(wrist[:, None] == wrist, -np.inf, 0.3)
    rake = Abilities(range(60, 85), ("right",), gap_s, wrist >= 0, 0.0137 * wrist, 0.02, 0.02, 0.01, 0.01)
    timing = finger(demands_of(tune([68, 60, 64, 62, 61], 0.1), rake), rake, Costs(pianist=0.0))
    assert timing.digit.tolist() == [4, 0, 2, 1, -1]


def test_a_band_loses_its_melody_and_bass_last():
    melody = marked(tune([64, 65, 67, 69, 67, 65, 64, 62] * 2, 0.25, velocity=100), track=1)
    bass = marked(tune([36, 43, 38, 45] * 2, 0.5), track=2)
    bells = marked(tune([(91, 96, 100), (93, 98, 101)] * 8, 0.25), track=3)
    strings = marked(tune([(24, 52, 55, 79, 84)] * 8, 0.5), track=4)
    tracks = (Track(1, "", 16, 62, 69), Track(2, "", 8, 36, 45, program=33))
    notes = planned(replace(together(melody, bass, bells, strings), tracks=tracks))
    assert {note.note.track for note in notes if note.status == "dropped"} == {3, 4}


def glissando(keys, step_s=0.025, start_s=0.5):
    return Score(tuple(Note(start_s + step_s * at, WHITE[key], step_s, 80) for at, key in enumerate(keys)))


def test_one_finger_slides_through_a_glissando_and_two_through_a_double_one():
    there_and_back = [*range(23, 40), *range(38, 22, -1)]
    assert len({(note.hand, note.finger) for note in planned(glissando(there_and_back))}) == 1
    for apart, fingers in ((2, {2, 4}), (7, {1, 5})):
        notes = planned(
            together(glissando(there_and_back), glissando([key + apart for key in there_and_back]))
        )
        assert {note.finger for note in notes} == fingers
        assert all(note.onset_s == note.note.start_s for note in notes)


def test_a_quick_scale_is_still_fingered():
    assert len(set(fingers_of(glissando(range(23, 38), 0.06)))) >= 4
