"""Effort and velocity commands, the wrist's sensor and compliance, with no ROS."""

import pickle
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from robolab_ros.errors import RefusedError
from robolab_ros.models import ObjectSpec, WorldSpec
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.motion import Compliance, Pose
from robolab_ros.physics import ENGINES
from robolab_ros.physics.cameras import intrinsics
from robolab_ros.robots import load_robot
from robolab_ros.teleop.station import Station

EMPTY = WorldSpec(objects={})
each_engine = pytest.mark.parametrize("engine", ENGINES)
each_robot = pytest.mark.parametrize("robot", ["", "so101", "panda", "ur5"])


def joints_of(station):
    return station.world.joint_sample().of(station.cell.arms["right"].joints)


def tool_m(station):
    return np.array(station.pose("right").position_m)


def run(station, law, seconds):
    joints = joints_of(station)
    for _ in range(round(100 * seconds)):
        joints = station.apply_efforts("right", law(joints))
    return joints


@each_engine
@each_robot
def test_gravity_torque_holds_the_arm_and_without_it_the_arm_falls(robot, engine):
    with Station(robot, 1, EMPTY, engine=engine) as station:
        model, start_m = station.controller.models["right"], tool_m(station)
        run(station, lambda joints: model.gravity(joints.positions), 2)
        assert np.linalg.norm(tool_m(station) - start_m) < 0.001
        run(station, lambda joints: 0 * joints.positions, 0.6)
        assert tool_m(station)[2] < start_m[2] - 0.04


@each_engine
def test_the_mass_matrix_gives_the_acceleration(engine):
    with Station("ur5", 1, EMPTY, engine=engine) as station:
        model, wanted = station.controller.models["right"], np.array([1.0, -1, 0.5, 2, -2, 1])
        joints = run(
            station, lambda at: model.gravity(at.positions) + model.mass_matrix(at.positions) @ wanted, 0.1
        )
        assert joints.velocities == pytest.approx(0.1 * wanted, abs=0.005)


@each_engine
def test_the_urdfs_friction_and_damping_act(engine):
    cell = load_robot("", 1)
    first = cell.arms["right"].joints[0]
    opening = cell.urdf.index(">", cell.urdf.index(f'<joint name="{first}"')) + 1
    urdf = f'{cell.urdf[:opening]}<dynamics friction="2" damping="20"/>{cell.urdf[opening:]}'
    with Station(replace(cell, urdf=urdf), world=EMPTY, engine=engine) as station:
        model = station.controller.models["right"]

        def speed(effort):
            def law(joints):
                efforts = model.gravity(joints.positions)
                efforts[1:] -= (model.mass_matrix(joints.positions) @ (20 * joints.velocities))[1:]
                return efforts + effort * np.eye(6)[0]

            return run(station, law, 1).velocities[0]

        assert speed(1.5) == pytest.approx(0, abs=1e-3)
        assert speed(6) == pytest.approx((6 - 2) / 20, rel=0.05)


@each_engine
def test_an_effort_is_held_to_its_limit(engine):
    with Station("panda", world=EMPTY, engine=engine) as station:
        model, most = (
            station.controller.models["right"],
            station.cell.limits[station.cell.arms["right"].joints[1]].effort,
        )
        home = np.array(model.arm.home)
        efforts = model.gravity(home) + model.mass_matrix(home)[1] * most / model.mass_matrix(home)[1, 1]
        joints = station.apply_efforts("right", np.where(np.arange(7) == 1, 1e6, efforts))
        assert joints.efforts[1] == most
        assert joints.velocities[1] < 1.5


@each_engine
@pytest.mark.parametrize("command", ["apply_efforts", "apply_velocities"])
def test_when_commands_stop_the_arm_brakes_and_holds(command, engine):
    with Station("panda", world=EMPTY, engine=engine) as station:
        model, joints = station.controller.models["right"], joints_of(station)
        for _ in range(30):
            weight = model.gravity(joints.positions) * (command == "apply_efforts")
            joints = getattr(station, command)("right", weight + (3 if weight.any() else 0.5) * np.eye(7)[0])
        assert joints.velocities[0] > 0.3
        station.wait(1)
        stopped_m = tool_m(station)
        station.wait(1)
        assert np.linalg.norm(tool_m(station) - stopped_m) < 1e-4
        assert abs(joints_of(station).positions - joints.positions)[0] < 1


@each_engine
def test_a_position_goal_takes_a_falling_arm_over(engine):
    with Station("panda", world=EMPTY, engine=engine) as station:
        home = station.pose("right")
        run(station, lambda joints: 0 * joints.positions, 0.15)
        assert station.move_to("right", home)


@each_engine
def test_velocities_are_followed_and_stop_short_of_the_table(engine):
    with Station("panda", world=EMPTY, engine=engine) as station:
        speeds = np.array([0.1, 0.5, 0, 0, 0, 0, -0.2])
        samples = [station.apply_velocities("right", speeds) for _ in range(40)]
        assert samples[-1].velocities == pytest.approx(speeds, abs=0.01)
        for _ in range(300):
            station.apply_velocities("right", speeds)
            assert not station.world.collisions()
        assert tool_m(station)[2] < TABLE_HEIGHT_M + 0.08


@pytest.mark.parametrize(
    ("values", "cause"), [([0] * 5, "6 numbers"), ([np.nan] * 6, "NaN"), (["a"] * 6, "is a number")]
)
def test_a_malformed_command_is_refused(values, cause):
    with Station(arms=1, world=EMPTY) as station, pytest.raises(RefusedError, match=cause):
        station.apply_efforts("right", values)


@each_engine
@pytest.mark.parametrize("robot", ["", "panda", "ur5"])
def test_the_wrist_weighs_what_it_holds(robot, engine):
    weight = ObjectSpec(shape="box", size_m=(0.04, 0.04, 0.04), mass_kg=0.5, position_m=(-0.1, 0.0))
    with Station(robot, 1, WorldSpec(objects={"weight": weight}), engine=engine) as station:
        assert not station.wrench("right").any()
        grasp = Pose(station.world.pose("weight")[0])
        station.move_to("right", grasp)
        station.grip("right", 0)
        station.move_to("right", grasp.moved((0, 0, 0.1)))
        station.wait(0.3)
        # The tool's z points down.
        assert station.wrench("right")[:3] == pytest.approx((0, 0, 4.905), abs=0.02 * 4.905)


@each_engine
@pytest.mark.parametrize("robot", ["so101", "panda", "ur5"])
@pytest.mark.parametrize("error_m", [-0.003, 0.003])
def test_a_compliant_arm_wipes_at_its_force_limit(robot, engine, error_m):
    cell = load_robot(robot)
    x_m, y_m = cell.place_m(-0.05, 0.0)
    size_m = (0.12, 0.12, 0.02 + error_m)
    board = ObjectSpec(shape="box", size_m=size_m, position_m=(x_m, y_m), fixed=True, friction=0.3)
    with Station(cell, world=WorldSpec(objects={"board": board}), engine=engine) as station:
        station.grip("right", 0)
        told_m = TABLE_HEIGHT_M + 0.02 + cell.arms["right"].gripper.fingertip_m
        station.move_to("right", Pose((x_m + 0.025, y_m, told_m + 0.01)))
        station.set_compliance("right", Compliance(stiffness_n_m=1000, force_limit_n=5))
        forces_n, reached_m = [], []
        for tick in range(-75, 300):
            turn_rad = np.pi * (1 - np.cos(np.pi * max(tick, 0) / 300))
            target_m = x_m + 0.025 * np.cos(turn_rad), y_m + 0.025 * np.sin(turn_rad), told_m - 0.015
            station.controller.set_pose("right", Pose(target_m))
            station.wait(0.02)
            if tick >= 0:
                forces_n.append((station.pose("right").rotation @ station.wrench("right")[:3])[2])
                reached_m.append(tool_m(station)[:2])
        assert np.abs(np.array(forces_n) - 5).max() < 1
        assert np.ptp(reached_m, axis=0).min() > 0.04
        station.set_compliance("right", None)
        assert station.move_to("right", Pose((x_m, y_m, told_m + 0.02)))


@each_engine
def test_the_force_grows_with_the_stiffness(engine):
    with Station("panda", world=EMPTY, engine=engine) as station:
        station.grip("right", 0)
        x_m, y_m, _ = tool_m(station)
        station.move_to("right", Pose((x_m, y_m, TABLE_HEIGHT_M + 0.03)))
        station.set_compliance("right", Compliance(400, 50))
        station.move_to("right", Pose((x_m, y_m, TABLE_HEIGHT_M - 0.01)))
        station.wait(0.5)
        short_m = tool_m(station)[2] - (TABLE_HEIGHT_M - 0.01)
        assert -station.wrench("right")[2] == pytest.approx(400 * short_m, rel=0.05)
        assert short_m > 0.01


@each_engine
def test_a_torque_episode_repeats_from_a_saved_state(engine):
    name = "robolab_ros.envs:robolab/Reach-v0"
    with gymnasium.make(name, robot="so101", action_type="torque", engine=engine) as env:
        env.action_space.seed(0)
        actions = [0.1 * env.action_space.sample() for _ in range(20)]
        env.reset(seed=0)
        env.step(actions[0])
        state = pickle.dumps(env.unwrapped.get_state())
        first = [env.step(action)[0] for action in actions][-1]
        env.reset(seed=1)
        env.unwrapped.set_state(pickle.loads(state))
        again = [env.step(action)[0] for action in actions][-1]
        assert first in env.observation_space
        assert first["observation.velocity"].any()
        assert all(np.array_equal(first[key], again[key]) for key in first)


def test_a_stations_picture_locates_an_object():
    with Station("panda", seed=3) as station:
        picture = station.picture("top")
        rows, columns = np.nonzero(picture.segmentation == picture.labels.index("red_block"))
        pixels = np.array([columns, rows, np.ones(len(rows))]) * picture.depth_m[rows, columns]
        seen_m = np.linalg.solve(intrinsics(station.cameras.spec("top")), pixels).mean(axis=1)
        found_m = picture.pose.position_m + picture.pose.rotation @ seen_m
        assert found_m[:2] == pytest.approx(station.world.pose("red_block")[0][:2], abs=0.006)
