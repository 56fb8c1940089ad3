"""From noisy landmarks to what the simulated grippers do."""

import math
from dataclasses import replace

import numpy as np
import pytest

from harness.teleop_rig import Rig, frames, lag_s, rests_in_tray, still_rms_m
from robolab_ros.errors import InputError
from robolab_ros.hands.recording import read_recording
from robolab_ros.hands.synthetic import HandPose, synthetic_hand
from robolab_ros.paths import fixtures_dir
from robolab_ros.teleop.hand_pose import POSITION, is_fist, read_hand
from robolab_ros.teleop.handover import handover_frames
from robolab_ros.teleop.settings import MOTION_SCALE, mapping_settings

LEFT, RIGHT = HandPose("left", (-0.6, 0.15, -0.08)), HandPose("right", (-0.6, -0.15, -0.08))
CLOSE = (0.008, math.radians(5))


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig
        assert not rig.contacts
        assert not rig.broken_limits()


def shifted(pose, by_m):
    return replace(pose, wrist_m=tuple(np.add(pose.wrist_m, by_m)))


def glide(rig, starts, ends=None, seconds=1.0, **options):
    """The hands go smoothly from `starts` to `ends`, and stay there a while."""

    def poses_at(time_s):
        share = (1 - math.cos(math.pi * min(time_s / seconds, 1))) / 2
        for start, end in zip(starts, ends or starts, strict=True):
            fields = ("wrist_m", "rpy_rad", "pinch", "curl", "fist")
            yield replace(
                start,
                **{
                    f: np.add(getattr(start, f), share * np.subtract(getattr(end, f), getattr(start, f)))
                    for f in fields
                },
            )

    rig.play(frames(poses_at, seconds + 0.4, seed=len(rig.measured)), **options)


def test_the_wrist_is_found_where_it_is_whatever_the_fingers_do():
    rng = np.random.default_rng(0)
    for _ in range(50):
        wrist_m = tuple(rng.uniform((-0.9, -0.2, -0.2), (-0.4, 0.2, 0.1)))
        pose = HandPose("left", wrist_m, tuple(rng.uniform(-1, 1, 3)), *rng.uniform(0, 1, 2))
        assert read_hand(synthetic_hand(pose), 60)[POSITION] == pytest.approx(wrist_m, abs=1e-6)


def test_a_pinch_with_curled_fingers_is_not_a_fist():
    assert is_fist(synthetic_hand(HandPose(fist=1)), was_fist=False)
    for pose in (HandPose(), HandPose(pinch=1), HandPose(pinch=1, curl=1), HandPose(curl=1)):
        assert not is_fist(synthetic_hand(pose), was_fist=True)


def test_each_hand_moves_and_turns_its_own_arm(rig):
    left, right = rig.pose("left"), rig.pose("right")
    glide(rig, [LEFT, RIGHT])
    assert rig.pose("left").is_near(left, 0.001, 0.02)
    by_m = np.array((0.06, 0.04, 0.05))
    glide(rig, [LEFT, RIGHT], [shifted(LEFT, by_m), replace(RIGHT, rpy_rad=(0.5, 0, 0))])
    assert rig.pose("left").is_near(left.moved(MOTION_SCALE * by_m), *CLOSE)
    assert rig.pose("right").is_near(right.moved(turn_rad=(0.5, 0, 0)), *CLOSE)


def test_a_pinch_closes_the_gripper_in_proportion(rig):
    glide(rig, [RIGHT])
    openings = []
    for before, pinch in ((0, 0.5), (0.5, 0.65), (0.65, 1.0)):
        glide(rig, [replace(RIGHT, pinch=before)], [replace(RIGHT, pinch=pinch)], 0.4)
        openings.append(rig.world.opening("right"))
    assert 0.9 > openings[0] > openings[1] + 0.1 > 0.2
    assert openings[2] < 0.01
    assert rig.world.opening("left") > 0.99


@pytest.mark.parametrize("how", ["fist", "switch"])
def test_a_clutched_hand_moves_nothing_and_takes_up_again_without_a_jump(rig, how):
    start, away = rig.pose("left"), shifted(LEFT, (0, -0.15, 0.05))
    glide(rig, [LEFT])
    if how == "fist":
        glide(rig, [LEFT], [replace(LEFT, fist=1)], 0.2)
        glide(rig, [replace(LEFT, fist=1)], [replace(away, fist=1)])
        assert rig.mappings["left"].state == "clutched"
        glide(rig, [replace(away, fist=1)], [away], 0.2)
    else:
        glide(rig, [LEFT], [away], clutch=True)
    glide(rig, [away])
    assert rig.pose("left").is_near(start, 0.003, 0.1)
    assert rig.world.opening("left") > 0.95
    glide(rig, [away], [shifted(away, (0, 0, 0.05))])
    assert rig.pose("left").is_near(start.moved((0, 0, MOTION_SCALE * 0.05)), *CLOSE)


def test_a_lost_hand_holds_its_arm_and_its_grip_even_when_it_comes_back_open(rig):
    pinched, elsewhere = replace(LEFT, pinch=1), shifted(LEFT, (0.1, -0.2, 0.1))
    glide(rig, [LEFT])
    glide(rig, [LEFT], [pinched], 0.4)
    held = rig.pose("left")
    glide(rig, [])
    assert rig.mappings["left"].state == "absent"
    glide(rig, [elsewhere])
    assert rig.mappings["left"].state == "engaged"
    assert rig.pose("left").is_near(held, 0.002, 0.05)
    assert rig.world.opening("left") < 0.01
    glide(rig, [elsewhere], [replace(elsewhere, pinch=1)], 0.3)
    glide(rig, [replace(elsewhere, pinch=1)], [elsewhere], 0.3)
    assert rig.world.opening("left") > 0.95


def test_crossed_hands_keep_their_arms(rig):
    left, right = shifted(LEFT, (0, -0.1, 0)), shifted(RIGHT, (0, 0.1, 0))
    glide(rig, [left, right])
    heights_m = [rig.pose(side).position_m[2] for side in ("left", "right")]
    crossed = [shifted(left, (0, -0.12, 0)), shifted(right, (0, 0.12, 0))]
    glide(rig, [left, right], crossed)
    glide(rig, crossed, [replace(shifted(crossed[0], (0, 0, 0.06)), pinch=1), crossed[1]])
    assert rig.pose("left").position_m[2] == pytest.approx(heights_m[0] + MOTION_SCALE * 0.06, abs=0.005)
    assert rig.pose("right").position_m[2] == pytest.approx(heights_m[1], abs=0.005)
    assert (rig.world.opening("left"), rig.world.opening("right")) == pytest.approx((0, 1), abs=0.02)


def test_frames_with_swapped_labels_or_none_at_all_move_nothing(rig):
    start, strays_m = rig.pose("left"), []
    swapped = [replace(RIGHT, side="left"), replace(LEFT, side="right")]
    shown = frames(lambda t: swapped if 1.0 < t < 1.2 else [] if 2.0 < t < 2.07 else [LEFT, RIGHT], 3)
    rig.play(shown, lambda _: strays_m.append(rig.pose("left").distance_to(start)[0]))
    assert max(strays_m) < 0.003
    assert rig.mappings["left"].state == "engaged"


def test_a_recording_that_starts_over_engages_anew(rig):
    glide(rig, [LEFT])
    mapping = rig.mappings["left"]
    mapping.update(0.0, synthetic_hand(LEFT), None)
    assert mapping.state == "engaging"


@pytest.mark.parametrize("rate_hz", [15, 30, 60])
def test_a_still_hand_holds_the_gripper_within_a_millimetre(rate_hz):
    assert still_rms_m(frames(lambda _: [RIGHT], 4, seed=rate_hz, rate_hz=rate_hz)) < 0.001


@pytest.mark.parametrize("axis", range(3))
def test_the_gripper_lags_a_moving_hand_by_under_120_ms_of_simulated_time(axis):
    assert lag_s(axis, amplitude_m=0.08, frequency_hz=0.5, seconds=4) < 0.12


def test_the_handover_also_works_with_other_and_twice_the_noise():
    with Rig(with_objects=True) as rig:
        rig.play(handover_frames(seed=5, noise=0.003))
        assert rests_in_tray(rig.thing("red_block"), rig.thing("tray"))
        assert not rig.contacts


def test_the_bundled_recording_is_what_the_generator_makes():
    bundled, made = read_recording(fixtures_dir() / "hands/teleop-handover.jsonl.gz"), handover_frames()
    assert len(bundled) == len(made)
    for ours, theirs in zip(bundled[::20], made[::20], strict=True):
        assert ours.hand("left").image == pytest.approx(theirs.hand("left").image, abs=2e-5)
        assert ours.hand("right").image == pytest.approx(theirs.hand("right").image, abs=2e-5)


def test_settings_can_be_overridden_and_a_misspelt_one_is_named(tmp_path):
    path = tmp_path / "réglages.yaml"
    path.write_bytes(b"\xef\xbb\xbfversion: 1\r\nfollow_orientation: no\r\nengage_s: 1\r\n")
    assert mapping_settings(str(path)) == mapping_settings().model_copy(
        update={"follow_orientation": False, "engage_s": 1.0}
    )
    path.write_text("version: 1\nengage: 1\n")
    with pytest.raises(InputError, match="did you mean 'engage_s'"):
        mapping_settings(str(path))
