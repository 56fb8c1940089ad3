"""The audit's kinematics and distances, and the bridge's transforms, against PyBullet and SciPy."""

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from robolab_ros.audit import solids
from robolab_ros.audit.mechanism import Mechanism
from robolab_ros.graph.transforms import TF_TYPE, Frames, tf_definition
from robolab_ros.models.shapes import Box, Origin, Part
from robolab_ros.models.urdf import Joint, Limit, Link, Robot
from robolab_ros.physics.engine.bullet import BulletEngine, bullet
from robolab_ros.physics.engine.protocol import Solver


def pose(position, quaternion):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), position
    return matrix


def test_both_kinematics_agree_with_pybullet_on_a_random_chain():
    rng = np.random.default_rng(1)
    kinds = ["revolute", "prismatic", "fixed"] * 3
    joints = tuple(
        Joint(
            f"j{number}",
            kind,
            "é" + "l" * number,
            "é" + "l" * (number + 1),
            Origin(tuple(rng.normal(size=3)), tuple(rng.normal(size=3))),
            tuple(Rotation.random(rng=rng).apply([1, 0, 0])),
            None if kind == "fixed" else Limit(-9, 9, 1, 1),
        )
        for number, kind in enumerate(kinds)
    )
    links = tuple(Link("é" + "l" * number, (Part(Box((1, 1, 1)), mass_kg=1),)) for number in range(10))
    urdf = Robot("chain", links, joints).to_urdf()
    mechanism, transforms, engine = (
        Mechanism(urdf),
        Frames(urdf, with_fixed=True),
        BulletEngine(0.01, Solver()),
    )
    body = engine.load(urdf).id
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(tf_definition(), TF_TYPE))
    for positions in rng.uniform(-3, 3, (5, 6)):
        for name, position in zip(mechanism.columns, positions, strict=True):
            bullet.resetJointState(body, int(name[1:]), position, physicsClientId=engine.client)
        data = transforms.moving(2_500_000_000, ["other", *mechanism.columns][::-1], [1.0, *positions][::-1])
        chained = np.eye(4)
        for number, stamped in enumerate(store.deserialize_cdr(data, TF_TYPE).transforms):
            state = bullet.getLinkState(
                body, number, computeForwardKinematics=True, physicsClientId=engine.client
            )
            expected = pose(*state[4:6])
            move, turn = stamped.transform.translation, stamped.transform.rotation
            chained = chained @ pose([move.x, move.y, move.z], [turn.x, turn.y, turn.z, turn.w])
            assert (stamped.header.frame_id, stamped.header.stamp.nanosec) == (
                links[number].name,
                500_000_000,
            )
            assert np.allclose(chained, expected, atol=1e-5)
            assert np.allclose(
                mechanism.pose(stamped.child_frame_id, positions[None], {})[0], expected, atol=1e-5
            )
        assert number == 8
    engine.close()


def surface_points(rng, size):
    """Points all over a solid's surface: the nearest points of its core to points around it, and its ball."""
    points = rng.normal(size=(3000, 3)) * rng.choice([0.01, 0.03, 0.1], (3000, 1))
    if size[4]:
        return size[4] * points / np.linalg.norm(points, axis=1, keepdims=True)
    if size[3]:
        points[:, :2] *= size[3] / np.maximum(np.hypot(*points.T[:2]), size[3])[:, None]
        return np.column_stack([points[:, :2], points[:, 2].clip(-size[2], size[2])])
    return points.clip(-size[:3], size[:3])


def test_touching_agrees_with_the_distance_between_points_on_the_solids():
    from scipy.spatial import KDTree

    rng = np.random.default_rng(2)
    shapes = np.array([[0.02, 0.01, 0.004, 0, 0], [0, 0, 0.02, 0.006, 0], [0, 0, 0, 0, 0.008]])
    clouds = [surface_points(rng, size) for size in shapes]
    kinds = rng.integers(3, size=(2, 200))
    poses = np.array([[pose(rng.normal(size=3) * 0.01, rng.normal(size=4)) for _ in row] for row in kinds])
    touching = solids.touching(poses[0], shapes[kinds[0]], poses[1], shapes[kinds[1]])
    assert 40 < touching.sum() < 160
    for pair, touches in enumerate(touching):
        one, other = (
            clouds[kinds[i, pair]] @ poses[i, pair, :3, :3].T + poses[i, pair, :3, 3] for i in (0, 1)
        )
        if touches:
            assert KDTree(one).query(other, distance_upper_bound=0.003)[0].min() < 0.003
        else:
            assert solids.distance_to_point(poses[0, pair], shapes[kinds[0, pair]], other).min() > 0
            low, high = one.min(axis=0), one.max(axis=0)
            assert (
                (high - low) / 2 <= solids.half_extents(poses[0, pair], shapes[kinds[0, pair]]) + 1e-9
            ).all()


def test_nearly_parallel_cylinders_are_told_apart_at_a_fifth_of_a_millimetre():
    size = np.array([[0, 0, 0.02, 0.006, 0]])
    tilt = Rotation.from_euler("y", 0.02)
    for gap_m, expected in ((0.0002, False), (-0.0002, True)):
        other = pose([0.012 + 0.02 * np.sin(0.02) + gap_m, 0, 0], tilt.as_quat())
        assert solids.touching(np.eye(4)[None], size, other[None], size)[0] == expected
