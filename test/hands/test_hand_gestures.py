from dataclasses import replace

import numpy as np
import pytest

from robolab_ros.hands.detector import Detection
from robolab_ros.hands.gestures import classify
from robolab_ros.hands.identity import HandIdentities
from robolab_ros.hands.landmarks import MIDDLE_MCP, Hand
from robolab_ros.hands.measures import pinch_closure
from robolab_ros.hands.synthetic import HandPose, synthetic_hand

OPEN, FIST, POINTER, OK = range(4)


@pytest.fixture(scope="module")
def labelled(shared):
    table = np.loadtxt(shared / "hands/keypoint.csv", delimiter=",")
    flat = np.pad(table[:, 1:].reshape(-1, 21, 2), ((0, 0), (0, 0), (0, 1)))
    return [flat[table[:, 0] == label] for label in (OPEN, FIST, POINTER, OK)]


def share(rows, gesture):
    hands = (Hand("right", 0.3 * row + (0.5, 0.5, 0), np.zeros((21, 3)), aspect=1) for row in rows)
    return np.mean([classify(hand) == gesture for hand in hands])


def test_real_pinches_are_found_and_fists_are_not(labelled):
    assert share(labelled[OK], "pinch") >= 0.98
    assert share(labelled[FIST], "pinch") <= 0.05
    assert share(labelled[OPEN], "pinch") <= 0.01


def test_real_points_are_found(labelled):
    assert share(labelled[POINTER], "point") >= 0.85
    assert max(share(labelled[label], "point") for label in (OPEN, FIST, OK)) <= 0.02


def test_real_pinches_still_count_with_the_other_fingers_folded(labelled):
    rows = labelled[OK].copy()
    for knuckle in range(MIDDLE_MCP, 21, 4):
        rows[:, knuckle + 1 : knuckle + 4] = rows[:, [knuckle]] * np.array([[1.3], [1.1], [0.8]])
    assert share(rows, "pinch") >= 0.98


@pytest.mark.parametrize(
    ("fingers", "gesture"),
    [
        ({}, "none"),
        ({"fist": 1}, "none"),
        ({"curl": 1}, "point"),
        ({"pinch": 1}, "pinch"),
        ({"pinch": 1, "curl": 1}, "pinch"),
    ],
)
def test_gestures_hold_for_either_hand_at_any_distance_and_tilt(fingers, gesture):
    rng = np.random.default_rng(0)
    for side in ("left", "right") * 50:
        wrist_m, rpy_rad = (-rng.uniform(0.3, 0.8), *rng.uniform(-0.1, 0.05, 2)), rng.uniform(-0.6, 0.6, 3)
        assert classify(synthetic_hand(HandPose(side, wrist_m, tuple(rpy_rad), **fingers), rng)) == gesture


def test_closure_rises_from_0_to_1_with_the_pinch():
    closures = [pinch_closure(synthetic_hand(HandPose(pinch=pinch))) for pinch in np.linspace(0, 1, 21)]
    assert (closures[0], closures[-1]) == (0, 1) and closures == sorted(closures) and len(set(closures)) > 10


def seen(side, y_m, label=None, z_m=-0.08):
    return Detection(replace(synthetic_hand(HandPose(side, (-0.55, y_m, z_m))), side=label or side))


def test_crossing_hands_keep_their_sides_whatever_the_labels_and_the_order():
    rng, identities = np.random.default_rng(0), HandIdentities()
    for step, y_m in enumerate(np.linspace(0.2, -0.2, 25)):
        labels = rng.choice(["left", "right"], 2).tolist() if step > 5 else (None, None)
        left, right = seen("left", y_m, labels[0]), seen("right", -y_m, labels[1], z_m=-0.06)
        frame = identities.assign(step / 30, [left, right][:: rng.choice([1, -1])])
        assert frame.hand("left").image is left.hand.image and frame.hand("right").image is right.hand.image


def test_two_hands_with_one_label_are_told_apart_by_position():
    left, right = seen("left", 0.15, "right"), seen("right", -0.15)
    identities = HandIdentities()
    for step in range(200):
        assert identities.assign(step / 30, [right, left]).hand("left").image is left.hand.image


def test_a_wrong_first_label_is_outvoted_and_later_ones_are_not_heard():
    identities, labels = HandIdentities(), ["left"] + ["right"] * 29 + ["left"] * 10
    sides = [
        identities.assign(step / 30, [seen("right", 0, label)]).hands[0].side
        for step, label in enumerate(labels)
    ]
    assert sides[0] == "left" and set(sides[7:]) == {"right"}


def test_one_hand_found_twice_is_one_hand():
    assert len(HandIdentities().assign(0, [seen("right", 0), seen("right", 0.003, "left")]).hands) == 1
