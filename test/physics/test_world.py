"""Worlds from files and seeds, measured in the engine."""

import itertools
import math
import pickle
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from robolab_ros.errors import InputError, RefusedError, RobolabError
from robolab_ros.models import mesh_store, tabletop
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.default_world import default_world
from robolab_ros.models.mesh_file import read_mesh
from robolab_ros.models.shapes import Box, Part, Sphere
from robolab_ros.models.urdf import Joint, Limit, Link, Robot
from robolab_ros.models.world_file import ObjectSpec, WorldSpec, load_world
from robolab_ros.motion.spring import Spring, SpringController
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics import ENGINES
from robolab_ros.physics.engine.bullet import BulletEngine, bullet
from robolab_ros.physics.engine.protocol import Motor, Solver
from robolab_ros.physics.robot_simulation import RobotSimulation
from robolab_ros.physics.runner import Runner
from robolab_ros.physics.world import World
from robolab_ros.robots import load_robot
from robolab_ros.teleop.picking import pick_and_place
from robolab_ros.teleop.station import Station

EXAMPLE = Path(__file__).parents[2] / "examples" / "world.yaml"
CELL = builtin_cell(1)
TOP_M = 0.8


@pytest.fixture(params=ENGINES)
def engine(request):
    pytest.importorskip(request.param)
    return request.param


def world_of(engine, **objects):
    spec = WorldSpec(objects={name: ObjectSpec(**spec) for name, spec in objects.items()})
    return World(CELL, spec, engine=engine)


def cube(*position_m, **more):
    return {"shape": "box", "size_m": (0.04, 0.04, 0.04), "position_m": position_m, **more}


def test_with_no_seed_the_builtin_arms_have_their_released_table():
    with World(builtin_cell()) as world:
        found = [(item.name, item.color, *item.size_m, *item.position_m) for item in world.objects()]
    assert found == [
        pytest.approx((box.name, box.color, *box.size_m, *np.add(thing.position_m, box.position_m)), abs=1e-6)
        for thing in tabletop.THINGS
        for box in thing.boxes
    ]


def sweep_the_table(world):
    sweep = np.array([CELL.home_positions] * 2)
    sweep[:, :2] = (0.0, 0.75), (-0.9, 0.75)
    world.feed(Trajectory(tuple(CELL.limits), np.array([0.4, 1.0]), sweep))


def after(world, steps):
    world.advance(steps)
    return world.measure().frames.tolist(), world.joint_sample().efforts.tolist(), world.contacts()


def test_a_seed_gives_one_episode_whatever_came_before(engine):
    def episode(world):
        start = world.objects()
        sweep_the_table(world)
        end = after(world, 220)
        pairs = zip(start, world.objects(), strict=True)
        assert max(math.dist(a.position_m, b.position_m) for a, b in pairs) > 0.02
        return end

    with World(CELL, seed=4, engine=engine) as world, World(CELL, seed=5, engine=engine) as other:
        first = episode(world)
        assert episode(other) != first
        other.reset(4)
        assert episode(other) == first


def test_a_restored_state_has_the_same_future_and_saving_changes_nothing(engine):
    with World(CELL, seed=4, engine=engine) as world, World(CELL, engine=engine) as fresh:
        sweep_the_table(world)
        while not any("block" in first and "right" in second for first, second in world.contacts()):
            assert world.time_s < 1
            world.advance(5)
        steps, now, saved = round(world.time_s / world.step_s), after(world, 0), world.get_state()
        future = after(world, 80)
        for each in (world, fresh):
            each.set_state(pickle.loads(pickle.dumps(saved)))
            assert (each.seed, after(each, 0), after(each, 80)) == (4, now, future)
        world.reset()
        sweep_the_table(world)
        for _ in range(steps // 5):
            world.advance(5)
        assert after(world, 80) == future
    with world_of(engine) as other, pytest.raises(InputError, match="same robot, objects and engine"):
        other.set_state(saved)


def test_a_state_is_exact_after_a_run_too_long_to_repeat(monkeypatch):
    monkeypatch.setattr("robolab_ros.physics.engine.bullet_calls._LONGEST_LIST", 100)
    with World(CELL, seed=4) as world:
        sweep_the_table(world)
        before = after(world, 110)[0]
        saved = world.get_state()
        assert world.measure().frames == pytest.approx(np.array(before), abs=1e-6)
        future = after(world, 40)
        world.set_state(saved)
        assert after(world, 40) == future


@pytest.mark.parametrize("arms", [1, 2])
def test_drawn_objects_are_within_their_ranges_apart_and_at_rest(arms, engine):
    with World(builtin_cell(arms), engine=engine) as world:
        for seed in range(6):
            world.reset_objects(seed)
            drawn = {name: world.pose(name)[0] for name in world.spec.objects}
            world.advance(20)
            for name, spec in world.spec.objects.items():
                assert all(
                    low - 1e-6 <= at <= high + 1e-6
                    for at, (low, high) in zip(drawn[name], spec.position_m, strict=False)
                )
                assert world.touching(name) == {"table"}
                assert math.dist(world.pose(name)[0], drawn[name]) < 3e-4
            assert min(math.dist(*pair) for pair in itertools.combinations(drawn.values(), 2)) > 0.1


def test_every_shape_of_the_example_rests_where_it_was_drawn(engine):
    pytest.importorskip("trimesh")
    with World(CELL, load_world(EXAMPLE), seed=3, engine=engine) as world:
        world.advance(100)
        found = {item.name: item for item in world.objects()}
    for name, height_m in {"ramp": 0.04, "can": 0.07, "ball": 0.044, "die": 0.04}.items():
        assert found[name].position_m[2] == pytest.approx(TOP_M + height_m / 2, abs=3e-4)
    assert (found["can"].shape, found["can"].color, found["can"].rgba[0]) == ("cylinder", "red", 0xD0 / 255)
    assert found["ramp"].size_m == pytest.approx((0.16, 0.08, 0.04))
    assert mesh_store.locate(found["ramp"].mesh)


@pytest.mark.parametrize("suffix", ["stl", "dae"])
def test_a_mesh_rests_on_the_table_at_its_true_size(tmp_path, suffix, engine):
    trimesh = pytest.importorskip("trimesh")
    path, cone = tmp_path / f"pièce 1.{suffix.upper()}", trimesh.creation.cone(30, 80, sections=12)
    data = cone.export(file_type=suffix)
    if suffix == "dae":
        data = data.replace(b"<up_axis>", b'<unit meter="0.001" name="mm"/><up_axis>')
    path.write_bytes(data)
    scale = 0.001 if suffix == "stl" else 1.0
    with world_of(
        engine, cone={"shape": "mesh", "file": path, "scale": scale, "position_m": (-0.3, 0.3)}
    ) as world:
        world.advance(100)
        assert world.pose("cone")[0] == pytest.approx((-0.3, 0.3, TOP_M + 0.04), abs=5e-4)


@pytest.mark.parametrize(
    ("suffix", "saved"),
    [
        ("obj", lambda text: "# créé\n".encode("cp1252") + text.encode()),
        ("obj", lambda text: text[text.index("v ") :].replace("\n", "\r\n").encode("utf-8-sig")),
        ("stl_ascii", lambda text: text.replace("solid", "solid pièce", 1).encode("cp1252")),
        ("stl", lambda data: b"solid" + data[5:] + b"\0\0"),
    ],
)
def test_a_mesh_reads_the_same_however_it_was_saved(tmp_path, suffix, saved):
    box = pytest.importorskip("trimesh").creation.box((0.04, 0.05, 0.06))
    (path := tmp_path / f"box.{suffix[:3]}").write_bytes(saved(box.export(file_type=suffix)))
    assert read_mesh(path).volume == pytest.approx(box.volume)


@pytest.mark.slow
def test_a_concave_mesh_holds_what_is_put_in_it(tmp_path, monkeypatch, capsys):
    pytest.importorskip("mujoco")
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path))
    trimesh = pytest.importorskip("trimesh")
    profile = [(0, 0), (0.06, 0), (0.06, 0.06), (0.05, 0.06), (0.05, 0.01), (0, 0.01)]
    trimesh.creation.revolve(profile, sections=4).export(tmp_path / "cup.stl")
    cup = {"shape": "mesh", "file": tmp_path / "cup.stl", "position_m": (-0.3, 0.3)}
    ball = {"shape": "sphere", "radius_m": 0.01, "position_m": (-0.3, 0.3, 0.9)}
    for engine in ENGINES:
        with world_of(engine, cup=cup, ball=ball) as world:
            world.advance(150)
            assert world.pose("ball")[0][2] == pytest.approx(TOP_M + 0.02, abs=0.004)
    assert capsys.readouterr().err.count("Cutting cup.stl into convex pieces, once: 0%") == 1


def test_friction_decides_how_far_a_block_slides(engine):
    with world_of(
        engine, a=cube(-0.4, 0.3, friction=0.2, mass_kg=2), b=cube(-0.4, 0.5, friction=0.4)
    ) as world:
        for name in "ab":
            world.engine.set_velocity(name, (0.6, 0, 0), (0, 0, 0))
        world.advance(150)
        for name, friction in (("a", 0.2), ("b", 0.4)):
            assert world.pose(name)[0][0] + 0.4 == pytest.approx(
                0.6**2 / (2 * 0.7 * friction * 9.81), rel=0.06
            )


@pytest.mark.parametrize(("stated", "mass_kg"), [({"mass_kg": 0.1}, 0.1), ({}, 0.0384)])
def test_mass_decides_what_a_collision_passes_on(engine, stated, mass_kg):
    ice = {"friction": 0.0}
    with world_of(
        engine, a=cube(-0.4, 0.3, mass_kg=0.2, **ice), b=cube(-0.35, 0.3, **ice, **stated)
    ) as world:
        world.engine.set_velocity("a", (0.2, 0, 0), (0, 0, 0))
        world.advance(20)
        a_m_s, b_m_s = world.measure().frames[1:, 7]
        assert b_m_s > 0.1
        assert 0.2 * a_m_s + mass_kg * b_m_s == pytest.approx(0.2 * 0.2, rel=0.02)


def test_round_things_lie_still_and_come_to_rest_after_a_push(engine):
    ball = {"shape": "sphere", "radius_m": 0.02, "position_m": (-0.4, 0.3)}
    pin = {**ball, "shape": "cylinder", "height_m": 0.08, "position_m": (-0.4, -0.3), "rpy_deg": (90, 0, 20)}
    with world_of(engine, ball=ball, pin=pin) as world:
        world.advance(600)
        for name, spec in world.spec.objects.items():
            assert world.pose(name)[0][:2] == pytest.approx(spec.position_m, abs=2e-4)
            world.engine.set_velocity(name, (0.25, 0, 0), (0, 0, 0))
        world.advance(800)
        assert all(
            world.is_at_rest(name) and -0.36 < world.pose(name)[0][0] < 0.1 for name in ("ball", "pin")
        )


def test_a_marble_soon_comes_to_rest_on_what_could_roll_itself(engine):
    disc = {"shape": "cylinder", "radius_m": 0.15, "height_m": 0.04, "position_m": (-0.3, 0.0)}
    marble = {"shape": "sphere", "radius_m": 0.008, "position_m": (-0.3, 0.0, TOP_M + 0.048)}
    with world_of(engine, disc=disc, marble=marble) as world:
        world.engine.set_velocity("marble", (0.08, 0, 0), (0, 0, 0))
        world.advance(400)
        assert world.is_at_rest("marble") and world.touching("marble") == {"disc"}


@pytest.mark.parametrize(("share", "holds"), [(3.0, True), (0.4, False)], ids=["firm", "weak"])
@pytest.mark.parametrize("robot", ["", "so101"], ids=["built-in", "so101"])
def test_friction_alone_holds_a_block_and_too_weak_a_grip_drops_it(engine, robot, share, holds):
    """Two pads with a friction of 0.84 hold 1.68 times the force of each."""
    for module in ("trimesh",) if robot else ():
        pytest.importorskip(module)
    cell = load_robot(robot, 1)
    weight_n = 600 * 9.81 * math.prod(default_world(cell, False).objects["green_block"].size_m)
    with Station(cell, seed=2, grip_force_n=share * weight_n, engine=engine) as station:
        with nullcontext() if holds else pytest.raises(RobolabError, match="green_block slipped"):
            pick_and_place(station, "green_block", "tray")
        assert station.world.touching("green_block") & {"table", "tray"} == {"tray" if holds else "table"}


def test_in_mujoco_a_marble_that_falls_fast_stays_above_a_thin_floor():
    pytest.importorskip(engine := "mujoco")
    tray = {"shape": "container", "size_m": (0.1, 0.1, 0.03), "wall_m": 0.003, "position_m": (-0.3, 0.3)}
    for height_m in (1.2, 1.205, 1.21):
        marble = {"shape": "sphere", "radius_m": 0.006, "mass_kg": 0.01, "position_m": (-0.3, 0.3, height_m)}
        with world_of(engine, tray=tray, marble=marble) as world:
            world.advance(200)
            assert world.touching("marble") == {"tray"}
            assert world.pose("marble")[0][2] == pytest.approx(TOP_M + 0.009, abs=5e-4)


def test_a_fixed_object_bears_a_load_and_can_be_put_elsewhere(engine):
    with world_of(engine, shelf=cube(-0.3, 0.3, 0.9, fixed=True), it=cube(-0.3, 0.3, 0.941)) as world:
        world.advance(60)
        assert (world.touching("it"), world.pose("shelf")[0][2]) == ({"shelf"}, pytest.approx(0.9))
        world.set_pose("shelf", (-0.3, -0.3, 0.81))
        world.advance(120)
        assert (world.touching("it"), world.pose("shelf")[0][1]) == ({"table"}, pytest.approx(-0.3))


def test_an_object_can_be_put_anywhere_that_is_free(engine):
    with World(CELL, engine=engine) as world:
        x_m, y_m, _ = world.pose("tray")[0]
        assert not world.rests_in("red_block", "tray")
        world.set_pose("red_block", (x_m, y_m, 0.86), (0, 0, 2, 2))
        assert not world.rests_in("red_block", "tray")
        world.advance(100)
        assert world.rests_in("red_block", "tray")
        before = world.objects()
        for arguments, reason in [
            (("red_blok", (0, 0, 1)), "did you mean 'red_block'"),
            (("red_block", (0, 0, math.nan)), "x, y and z in metres"),
            (("red_block", (0, 0, 1), (0, 0, 0, 0)), "quaternion"),
            (("red_block", (0, 0.5, 0.81)), "inside the table"),
            (("red_block", world.pose("green_block")[0]), "inside green_block"),
        ]:
            with pytest.raises(RefusedError, match=reason):
                world.set_pose(*arguments)
        assert [item.position_m for item in world.objects()] == [pytest.approx(i.position_m) for i in before]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{shape: ring, position_m: [0, 0]}", "line 3: .*choose from box, cylinder, sphere, container, mesh"),
        ("{shape: box, position_m: [0, 0]}", "line 3: a box needs size_m"),
        ("{shape: sphere, radius_m: 40, position_m: [0, 0]}", "radius_m must be from 0.001 to 3"),
        ("{shape: sphere, radius_m: .02, height_m: 1, position_m: [0, 0]}", "a sphere has no height_m"),
        ("{shape: sphere, radius_m: .02, position_m: [0]}", r"must be \[x, y\]"),
        ("{shape: sphere, radius_m: .02, position_m: [0, up]}", "position_m must be a number, not 'up'"),
        ("{shape: sphere, radius_m: .02, position_m: [[1, 0], 0]}", r"a range is \[low, high\]"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0], color: gren}", "did you mean 'green'"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0], color: [255, 0, 0]}", "from 0 to 1"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0], mass: 1}", "did you mean 'mass_kg'"),
        ("{shape: sphere, radius_m: .02, position_m: [2, 0]}", "it has no z and is not over the table"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0, 0.8]}", "it starts 20 mm inside the table"),
        ("{shape: sphere, radius_m: .02, position_m: [2, 0, 0]}", "it starts .* inside the floor"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0, .02]}", "under the table: z is measured from"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0, .3], fixed: true}", "under the table"),
        ("{shape: sphere, radius_m: .02, position_m: [0.3, [0, 0.01]]}", "no room for it"),
        ("{shape: sphere, radius_m: .1, position_m: [0.3, 0, 1], fixed: true}", "inside right_"),
        ("{shape: sphere, radius_m: .02, position_m: [0, 0, [0.79, 0.8]]}", "inside the table"),
        ("{shape: container, size_m: [.1, .1, .1], wall_m: .05, position_m: [0, 0]}", "leave no room"),
        ("{shape: mesh, file: gone.stl, position_m: [0, 0]}", "cannot read the mesh .*gone.stl"),
        ("{shape: mesh, file: world.yaml, position_m: [0, 0]}", "STL, OBJ, DAE, GLB and PLY"),
    ],
)
def test_a_faulty_world_is_refused_with_the_cause(tmp_path, line, reason, engine):
    (path := tmp_path / "world.yaml").write_text(f"version: 1\nobjects:\n  it: {line}\n")
    with pytest.raises(InputError, match=reason):
        World(CELL, load_world(path), engine=engine)


def test_two_worlds_with_different_contact_margins_leave_each_other_alone():
    def near_points(margin_m, other_margin_m=None):
        engine = BulletEngine(0.01, Solver(10, margin_m))
        other = other_margin_m and BulletEngine(0.01, Solver(10, other_margin_m))
        engine.add(Box((1, 1, 1)))
        engine.add(Box((1, 1, 1)), 1.0, (1.005, 0, 0), (0, 0, 0, 1))
        engine.add(Sphere(0.5), 1.0, (-1.005, 0, 0))
        if other:
            other.step()
        engine.step()
        found = len(bullet.getContactPoints(physicsClientId=engine.client))
        for each in filter(None, (engine, other)):
            each.close()
        return found

    assert near_points(0.02) == near_points(0.02, 0.002) > near_points(0.002) == near_points(0.002, 0.02)


def test_closing_a_world_again_does_not_close_the_next():
    first = World(CELL, WorldSpec())
    first.close()
    with World(CELL, WorldSpec()) as second:
        first.close()
        second.advance(1)
        assert second.joint_sample().positions == pytest.approx(CELL.home_positions, abs=1e-3)


def two_sliders(effort_n, engine, gear=None):
    block = (Part(Box((0.1, 0.1, 0.1)), mass_kg=1.0),)
    joints = [
        Joint(name, "prismatic", "world", name, axis=(1, 0, 0), limit=Limit(-9, 9, effort, 9))
        for name, effort in (("a", effort_n), ("b", 0.0))
    ]
    robot = Robot("two", (Link("world"), Link("a", block), Link("b", block)), tuple(joints))
    springs = dict.fromkeys("ab", Spring(400.0, 40.0, 50.0))
    simulation = RobotSimulation(robot.to_urdf(), robot.limits(), engine=engine)
    if gear:
        simulation.engine.couple(*gear)
    return simulation, Runner(simulation, SpringController(robot.limits(), springs, simulation.step_s))


def test_a_geared_joint_follows_its_leader_with_no_motor_of_its_own(engine):
    simulation, runner = two_sliders(500.0, engine, gear=("a", "b", -2.0, 0.1, 1000.0))
    with simulation:
        runner.follow(Trajectory(("a",), np.array([0.5, 1.5]), np.array([[0.3], [0.3]])))
        assert simulation.time_s == pytest.approx(1.5)
        assert simulation.joint_sample().positions == pytest.approx([0.3, -0.5], abs=1e-3)


def test_a_servo_gives_no_more_than_its_effort(engine):
    simulation, runner = two_sliders(2.0, engine)
    with simulation:
        runner.controller.accept(Trajectory(("a",), np.zeros(1), np.array([[8.0]])))
        assert not runner.run_until(lambda: simulation.joint_sample().positions[0] > 7, timeout_s=0.5)
        assert simulation.joint_sample().velocities[0] == pytest.approx(2.0 * 0.5, rel=0.04)


def test_in_mujoco_a_light_fast_finger_that_lags_does_not_strike_deep():
    pytest.importorskip(engine := "mujoco")
    finger = Link("finger", (Part(Box((0.01, 0.02, 0.02)), mass_kg=0.002, collides=True),))
    joint = Joint("finger", "prismatic", "world", "finger", axis=(1, 0, 0), limit=Limit(0, 0.1, 5.0, 1.0))
    robot = Robot("one", (Link("world"), finger), (joint,))
    motors = {"finger": Motor(5.0, 1.0, 1.0, lunge_speed=0.8)}
    with RobotSimulation(robot.to_urdf(), robot.limits(), [0.02], engine=engine, drives=motors) as simulation:
        simulation.engine.add(Box((0.1, 0.1, 0.1)), position_m=(0.0551, 0, 0))
        simulation.engine.place_joints({"finger": 0.0})
        deepest_m = max(simulation.advance(1) or simulation.joint_sample().positions[0] for _ in range(20))
        assert deepest_m < 0.001 and simulation.joint_sample().efforts[0] == pytest.approx(5.0)


def test_a_light_thing_costs_pybullet_more_iterations_only_while_it_is_gripped():
    crumb = ObjectSpec(shape="box", size_m=(0.012,) * 3, mass_kg=0.002, position_m=(-0.13, 0.15))
    with Station("panda", world=WorldSpec(objects={"crumb": crumb})) as station:
        engine, seen = station.world.engine, []
        station.watch = lambda: seen.append((engine._iterations, station.world.held("right")))
        pick_and_place(station, "crumb", (-0.15, -0.1))
    assert seen[0][0] == seen[-1][0] < 100
    assert np.median([iterations for iterations, held in seen if held]) > 2000


@pytest.mark.parametrize("engine", ENGINES)
def test_a_heavy_thing_does_not_push_a_light_one_into_the_table(engine):
    card = ObjectSpec(shape="box", size_m=(0.06, 0.06, 0.01), mass_kg=0.005, position_m=(-0.15, 0))
    load = ObjectSpec(shape="box", size_m=(0.05, 0.05, 0.05), mass_kg=1, position_m=(-0.15, 0, 0.835))
    with Station("panda", world=WorldSpec(objects={"card": card, "load": load}), engine=engine) as station:
        station.wait(1)
        assert station.world.pose("load")[0][2] == pytest.approx(0.835, abs=0.0005)
