"""No plan takes a link through the floor or past a limit. Bullet's own kinematics is the judge."""

import random
from contextlib import suppress

import numpy as np
import pytest

from harness.crates import composed, crate_world
from robolab_ros.brain.crates import gestures
from robolab_ros.brain.crates.skills import Keyframe, Keyframes
from robolab_ros.brain.skills import Grip, Home, MoveTo, Pick, Place, PlaceOn, Tower
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME, JOINTS, arm_robot
from robolab_ros.models.crates import crate
from robolab_ros.physics.engine.bullet import BulletEngine, bullet
from robolab_ros.physics.engine.protocol import Solver
from robolab_ros.robots.crate_arm.collision import Obstacles, densified
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, grasp_point, link_frames, pose_at
from robolab_ros.robots.crate_arm.routes import find_route

MOVING = ("upper_arm", "forearm", "palm", "left_fork", "right_fork")


class Referee:
    """The arm in Bullet, posed by hand."""

    def __init__(self):
        self.engine = BulletEngine(1 / 240, Solver())
        self.arm, self.client = (
            self.engine.load(arm_robot().to_urdf()),
            {"physicsClientId": self.engine.client},
        )
        self.floor = self.box((9, 9, 0.5), (0, 0, -0.5))

    def box(self, half_m, position_m, orientation=(0, 0, 0, 1)):
        shape = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half_m, **self.client)
        return bullet.createMultiBody(
            0, shape, basePosition=position_m, baseOrientation=orientation, **self.client
        )

    def pose(self, angles):
        for name, angle in zip(JOINTS, angles, strict=True):
            bullet.resetJointState(self.arm.id, self.arm.joints[name], angle, **self.client)

    def gap_m(self, body):
        points = bullet.getClosestPoints(self.arm.id, body, 0.1, **self.client)
        return min((point[8] for point in points if point[3] >= self.arm.links["upper_arm"]), default=0.1)


@pytest.fixture
def referee():
    yield (made := Referee())
    made.engine.close()


def random_step(chance):
    def name():
        return f"crate_{chance.randint(1, 25)}"

    def angles():
        chosen = chance.sample(range(6), chance.randint(1, 4))
        return {
            JOINTS[index]: chance.uniform(max(LOWER[index], -3) - 0.1, min(UPPER[index], 3) + 0.1)
            for index in chosen
        }

    x_m, y_m = chance.uniform(-1.7, 1.7), chance.uniform(-1.7, 1.7)
    frames = tuple(Keyframe(time_ms=300 * index, joints=angles()) for index in range(chance.randint(1, 4)))
    figure = chance.choice(["wave", "nod", "shake", "bow", "dance", "stretch", "look around", "circle"])
    return chance.choice(
        [
            Pick(object=name()),
            Place(object=name(), x_m=x_m, y_m=y_m, within_m=chance.choice([0, 5])),
            PlaceOn(object=name(), on=name()),
            Tower(objects=(name(), name(), name())),
            MoveTo(x_m=x_m, y_m=y_m, z_m=chance.uniform(-0.3, 1.5)),
            Home(),
            Grip(closed=chance.random() < 0.5),
            gestures.figure(figure, chance.uniform(-12, 12), 1),
            *[Keyframes(name="random", keyframes=frames)] * 3,
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_plans_keep_above_the_floor_and_inside_the_limits(referee, seed):
    chance, world, motions, accepted = random.Random(seed), crate_world(seed), [], 0
    for _ in range(16):
        with suppress(RefusedError):
            sequence = composed(world, random_step(chance))
            world, accepted = sequence.world, accepted + 1
            motions += [segment.trajectory for _, segment in sequence.segments]
    assert accepted >= 5
    for motion in motions:
        motion.check(JOINTS)
        assert (motion.positions >= LOWER - 1e-9).all() and (motion.positions <= UPPER + 1e-9).all()
        speeds = np.abs(np.diff(motion.positions, axis=0)) / np.diff(motion.times_s)[:, None]
        assert (speeds <= [limit.velocity for limit in arm_robot().limits().values()]).all()
        for pose in densified(motion.positions)[::4]:
            referee.pose(pose)
            assert referee.gap_m(referee.floor) > 0


def test_kinematics_agree_with_bullet(referee):
    poses = np.random.default_rng(1).uniform(LOWER, UPPER, (40, 6))
    frames = link_frames(poses)
    for index, pose in enumerate(poses):
        referee.pose(pose)
        for link in MOVING:
            state = bullet.getLinkState(referee.arm.id, referee.arm.links[link], 0, 1, **referee.client)
            assert frames[link][1][index] == pytest.approx(state[4], abs=1e-5)
            assert frames[link][0][index].ravel() == pytest.approx(
                bullet.getMatrixFromQuaternion(state[5]), abs=1e-5
            )
        rotation, origin = (part[index] for part in frames["palm"])
        assert grasp_point(pose) == pytest.approx(origin + 0.45 * rotation[:, 2])


def test_inverse_kinematics_reach_the_point_with_the_gripper_down():
    for radius_m, bearing, height_m in np.random.default_rng(2).uniform(
        (1.08, -3.14, 0.14), (1.55, 3.14, 0.7), (100, 3)
    ):
        point_m = np.array([radius_m * np.cos(bearing), radius_m * np.sin(bearing), height_m])
        pose = pose_at(point_m, np.array([12.0, *HOME[1:]]))
        assert grasp_point(pose) == pytest.approx(point_m) and pose[1:4].sum() == pytest.approx(np.pi)
        assert (pose >= LOWER).all() and (pose <= UPPER).all()


def test_the_collision_check_misses_nothing_that_bullet_finds(referee):
    chance, touching, clear = np.random.default_rng(3), 0, 0
    for _ in range(300):
        pose = chance.uniform((-3, 0, 0.7, -1.5, 0, -0.7), (3, 0.7, 1.3, 0.8, 0.7, 0))
        turn = chance.normal(size=4)
        box = crate(
            "box",
            tuple(grasp_point(pose) + chance.uniform(-0.45, 0.45, 3)),
            tuple(turn / np.linalg.norm(turn)),
        )
        body = referee.box((0.14,) * 3, box.position_m, box.orientation)
        referee.pose(pose)
        gap_m, hit = referee.gap_m(body), Obstacles([box]).first_hit(pose[None], 0.0)
        bullet.removeBody(body, **referee.client)
        # Only the first hit is named, so a pose that touches the room says nothing about the box.
        if Obstacles().first_hit(pose[None], 0.0):
            continue
        if gap_m < -0.002:
            touching += 1
            assert hit and hit.endswith(" box")
        elif gap_m > 0.05:
            clear += 1
            assert hit is None
    assert touching > 30 and clear > 30


def test_a_route_is_searched_for_when_the_usual_ones_are_blocked():
    start, goal = (np.array([base_rad, 0.9, 0.2, 0.2, 0, 0]) for base_rad in (-0.9, 0.9))
    wall = [
        crate(f"box_{x}_{z}", (x / 100, 0.0, z / 100)) for x in (80, 108, 136, 164) for z in (110, 138, 166)
    ]
    obstacles = Obstacles(wall)
    route = find_route(start, goal, obstacles)
    assert obstacles.first_hit(np.array([start, goal]), 0.0)
    assert obstacles.first_hit(np.array([start, *route]), 0.0) is None and (route[-1] == goal).all()
