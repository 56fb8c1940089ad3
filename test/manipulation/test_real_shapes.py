"""Relations, placements and obstacles, from the shapes of vessels."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from harness import vessels
from harness.vessels import item, scene
from robolab_ros.brain.sequence import disturbed
from robolab_ros.manipulation import CollisionChecker, routes
from robolab_ros.manipulation.goals import In, On
from robolab_ros.manipulation.segments import Segment
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.world_file import ObjectSpec, WorldSpec
from robolab_ros.motion import Pose
from robolab_ros.physics import ENGINES
from robolab_ros.teleop import Station

CUBE, DIE = (0.04, 0.04, 0.04), (0.012, 0.012, 0.012)
ON_ITS_SIDE, OVER = (1, 0, 0, 1), (1, 0, 0, 0)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return vessels.saved(tmp_path_factory.mktemp("vessels"))


def test_what_is_in_and_on_what(files):
    items = (
        item("bowl", files["bowl"]),
        item("cup", files["cup"], bottom_m=0.004),
        item("die", DIE, 0.01, bottom_m=0.006),
        item("plate", files["plate"], 0.3),
        item("block", CUBE, 0.31, bottom_m=0.003),
        item("under_the_rim", DIE, 0.064),
        item("ring", files["ring"], -0.3),
        item("peg", (0.01, 0.01, 0.06), -0.3),
    )
    now = scene(*items)
    pairs = {pair for pair in itertools.permutations(now.bodies, 2) if now.is_on(*pair)}
    assert pairs == {("cup", "bowl"), ("die", "cup"), ("die", "bowl"), ("block", "plate"), ("peg", "ring")}
    assert (now.contents("bowl"), now.above("bowl"), now.above("cup")) == (
        ["cup", "die"],
        ["cup", "die"],
        ["die"],
    )
    assert now.whereabouts("die").startswith("die is in cup")
    assert now.whereabouts("block").startswith("block stands on plate") and now.is_in("block", "plate")
    assert [name for name in now.bodies if now.is_on_table(name)] == [
        "bowl",
        "plate",
        "under_the_rim",
        "ring",
    ]
    carrying = scene(*items, held="cup")
    assert carrying.contents("cup") == ["die"] and carrying.contents("bowl") == []
    assert not {"cup", "die"} & carrying.standing.keys()


def test_a_lid_and_a_stick_across_the_rim_are_on_a_bowl_and_not_in_it(files):
    for top in (item("top", files["plate"], bottom_m=0.046), item("top", (0.2, 0.01, 0.01), bottom_m=0.05)):
        now = scene(item("bowl", files["bowl"]), top)
        assert now.is_on("top", "bowl") and now.above("bowl") == ["top"] and now.contents("bowl") == []


def test_what_a_cup_is_turned_over_is_not_in_it(files):
    now = scene(item("cup", files["cup"], orientation=OVER), item("die", DIE))
    assert now.contents("cup") == [] and now.is_on_table("die")


@pytest.mark.parametrize("seed", range(30))
def test_no_heap_has_a_circle_of_relations(files, seed):
    rng, shapes = np.random.default_rng(seed), [*files.values(), CUBE, DIE, (0.1, 0.1, 0.002)]
    turns = [(0, 0, 0, 1), (0, 0, 0, 1), OVER, ON_ITS_SIDE, tuple(rng.normal(size=4))]
    items = [
        item(f"a{n}", shapes[rng.integers(8)], *rng.normal(0, 0.015, 2), rng.choice(30) * 0.002, turns[n % 5])
        for n in range(8)
    ]
    now = scene(*items, held="a0" if seed % 2 else None)
    above = {name: set(now.above(name)) for name in now.bodies}
    assert any(above.values())
    for name in now.bodies:
        assert now.whereabouts(name) and name not in above[name]
        assert all(name not in above[other] for other in above[name])
        assert set(now.contents(name)) <= above[name] or not now.body(name).is_container


@pytest.mark.parametrize("name", ["bottle", "cup"])
def test_upright_is_told_from_the_shape_whatever_the_files_axes(name, tmp_path):
    askew, frame = Pose((0, 0, 0), (0.8, 0.3, -0.2, 0.4)).rotation, np.eye(4)
    frame[:3, :3] = askew
    vessels.revolved(vessels.PROFILES[name]).apply_transform(frame).export(tmp_path / "askew.obj")
    height_m = max(z_mm for _, z_mm in vessels.PROFILES[name]) / 1000
    body = scene(item(name, tmp_path / "askew.obj")).body(name)
    for turn, posture in {(0, 0, 1, 2): "upright", ON_ITS_SIDE: "fallen", OVER: "upside down"}.items():
        turned = replace(body, rotation=Pose((0, 0, 0), turn).rotation @ askew.T)
        assert turned.posture == posture
        assert name == "cup" or turned.rolls == (posture == "fallen")
        assert turned.upright_height_m == pytest.approx(height_m, abs=0.001)
        assert turned.stood().height_m == pytest.approx(height_m, abs=0.001) and not turned.stood().rolls


@pytest.mark.parametrize(("base", "floor_m"), [("bowl", 0.004), ("plate", 0.003), ("cup", 0.002)])
def test_a_thing_is_set_down_on_the_floor_of_a_hollow(files, base, floor_m):
    now = scene(item(base, files[base], 0.1), block := item("block", (0.03, 0.03, 0.03), 0.3))
    for goal in (In("block", base), On("block", base)):
        placed = next(goal.poses(now, now.body("block"), ()))
        assert placed.bottom_m == pytest.approx(TABLE_HEIGHT_M + floor_m, abs=0.0006)
        assert goal.holds(scene(now.objects[base], replace(block, position_m=tuple(placed.centre_m))))


def test_a_bin_is_packed_before_it_is_piled_and_then_is_full():
    bin_ = ObjectSpec(shape="container", size_m=(0.12, 0.12, 0.08), position_m=(-0.1, 0.2))
    with Station(arms=1, world=WorldSpec(objects={"bin": bin_}), engine="mujoco") as station:
        items, levels_m = station.world.objects(), []
    for name in (f"block{n}" for n in range(20)):
        now = scene(*items, block := item(name, CUBE, -0.1, -0.2))
        if not (placed := next(In(name, "bin").poses(now, now.body(name), ()), None)):
            break
        items.append(replace(block, position_m=tuple(placed.centre_m), orientation=placed.pose.orientation))
        levels_m.append(round(placed.bottom_m - TABLE_HEIGHT_M, 3))
        assert In(name, "bin").holds(scene(*items))
    assert levels_m == [0.005] * 4 + [0.045] * 4


def test_a_finger_enters_a_bowl_for_the_controller_and_for_a_planner_of_ones_own(files):
    bowl = ObjectSpec(shape="mesh", file=files["bowl"], position_m=(-0.1, 0.0))
    with Station(arms=1, world=WorldSpec(objects={"bowl": bowl}), engine="mujoco") as station:
        model, objects = station.controller.models["right"], station.world.objects()
        inside, in_the_wall = (Pose((-0.1, y_m, TABLE_HEIGHT_M + 0.035)) for y_m in (0.0, 0.068))
        rows = np.array([routes.solve(model, pose) for pose in (inside, in_the_wall)])
        assert model.is_clear(rows, None, 0.002).all()
        assert CollisionChecker(model, objects, 0.0).is_clear(rows, 0.002).tolist() == [True, False]
        assert station.move_to("right", inside)
        assert math.dist(station.snapshot().position("bowl")[:2], (-0.1, 0.0)) < 1e-4


def test_what_is_held_goes_with_the_tool_in_a_check():
    with Station(arms=1, engine="mujoco") as station:
        model = station.controller.models["right"]
    tool = Pose((-0.1, 0.0, 1.0))
    rod, wall = item("rod", (0.01, 0.01, 0.15), -0.1, 0.0, 0.06), item("wall", (0.1, 0.02, 0.1), -0.1, 0.1)
    rows = np.array([routes.solve(model, tool.moved((0, y_m, 0))) for y_m in (0.0, 0.1)])
    assert CollisionChecker(model, [wall]).is_clear(rows).all()
    assert CollisionChecker(model, [rod, wall], held=("rod", tool)).is_clear(rows).tolist() == [True, False]


def test_a_path_is_checked_between_its_rows():
    wall = ObjectSpec(shape="box", size_m=(0.1, 0.002, 0.2), position_m=(-0.1, 0.0), fixed=True)
    with Station(arms=1, world=WorldSpec(objects={"wall": wall}), engine="mujoco") as station:
        checker = station.collision_checker("right")
    places_m = (-0.1, -0.2, 0.9), (-0.1, -0.2, 1.1), (-0.1, 0.2, 1.1), (-0.1, 0.2, 0.9)
    rows = np.array([routes.solve(checker.model, Pose(place_m)) for place_m in places_m])
    assert checker.is_clear(rows).all()
    assert checker.is_path_clear(rows) and not checker.is_path_clear(rows[[0, -1]], 0.0)


@pytest.mark.parametrize("engine", ENGINES)
def test_what_physics_has_settled_is_in_and_on_what_it_fell_onto(files, engine):
    def mesh(name, *position_m, **more):
        return ObjectSpec(shape="mesh", file=files[name], position_m=position_m, **more)

    objects = {
        "bowl": mesh("bowl", -0.3, 0.3),
        "block": ObjectSpec(shape="box", size_m=CUBE, position_m=(-0.29, 0.3, 0.85)),
        "plate": mesh("plate", -0.3, 0.0),
        "cup": mesh("cup", -0.28, 0.0, 0.845),
        "marble": ObjectSpec(shape="sphere", radius_m=0.008, mass_kg=0.02, position_m=(-0.28, 0.0, 0.84)),
        "bottle": mesh("bottle", -0.3, -0.3, rpy_deg=(90, 0, 20)),
    }
    with Station(arms=1, world=WorldSpec(objects=objects), engine=engine) as station:
        station.wait(0.6)
        now = station.snapshot()
    pairs = {pair for pair in itertools.permutations(objects, 2) if now.is_on(*pair)}
    assert pairs == {("block", "bowl"), ("cup", "plate"), ("marble", "cup"), ("marble", "plate")}
    assert [name for name in objects if now.body(name).posture != "upright"] == ["bottle"]


def test_a_ball_may_roll_about_in_its_bowl_but_a_block_may_not_be_shoved(files):
    def with_things_at(x_m, ball_y_m=0.0):
        ball = replace(item("ball", DIE, x_m, ball_y_m, 0.008), shape="sphere")
        return scene(item("bowl", files["bowl"]), ball, item("die", DIE, x_m, 0.02, 0.008))

    segment = Segment(with_things_at(0.0), None, (), (), str)
    assert disturbed(segment, with_things_at(0.01)) == ["die"]
    assert disturbed(segment, with_things_at(0.0, 0.3)) == ["ball"]
