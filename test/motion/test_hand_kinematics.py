import numpy as np
import pytest

from robolab_ros.models import hand_dimensions as size
from robolab_ros.models.instrument import instrument
from robolab_ros.models.urdf import Link, Robot
from robolab_ros.physics.engine.bullet import BulletEngine, bullet
from robolab_ros.physics.engine.protocol import Solver
from robolab_ros.robots.piano_hand.kinematics import finger_angles, fingertips


@pytest.mark.parametrize("hand", instrument(88).hands, ids=lambda hand: hand.side)
def test_both_directions_agree_with_bullets_reading_of_the_urdf(hand):
    chance, count = np.random.default_rng(0), 40
    forward_m = size.FINGERTIP_X_M - np.array([[size.THUMB_SETBACK_M], [0], [0], [0], [0]])
    bases_m = np.array([size.THUMB_BASE_ACROSS_M, *size.KNUCKLES_ACROSS_M])[:, None]
    across_m = bases_m + chance.uniform(-0.05, 0.05, (5, count))
    wanted_m = np.array(np.broadcast_arrays(forward_m, across_m, chance.uniform(-0.073, -0.045, (5, count))))
    angles = finger_angles(*wanted_m, hand.y_per_across)
    np.testing.assert_allclose(fingertips(angles, hand.y_per_across), wanted_m, atol=1e-12)

    engine = BulletEngine(0.002, Solver())
    joints, links = zip(*hand.segments(), strict=True)
    body = engine.load(Robot("hand", (Link("world"), *links), joints).to_urdf())
    for instant in range(count):
        for name, angle in zip(hand.joint_names[4:], angles[..., instant].ravel(), strict=True):
            bullet.resetJointState(body.id, body.joints[name], angle, 0.0, engine.client)
        for finger in range(5):
            link = body.links[hand.tip_link(finger)]
            x_m, y_m, z_m = bullet.getLinkState(body.id, link, 0, 1, engine.client)[4]
            assert (x_m, y_m * hand.y_per_across, z_m) == pytest.approx(
                wanted_m[:, finger, instant], abs=1e-6
            )
    engine.close()
