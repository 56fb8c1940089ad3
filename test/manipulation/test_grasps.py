"""Grasps from an object's shape: where they are, and that they hold."""

import itertools

import numpy as np
import pytest

from harness import vessels
from harness.vessels import item, scene
from robolab_ros.errors import RefusedError
from robolab_ros.manipulation import Snapshot
from robolab_ros.manipulation.fingers import gripper_shape
from robolab_ros.manipulation.grasps import Purpose, grasps
from robolab_ros.manipulation.moves import Moves
from robolab_ros.models import ObjectSpec, WorldSpec
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.motion import Pose
from robolab_ros.robots import arm_models
from robolab_ros.teleop import Station, pick_and_place

pytest.importorskip("trimesh")
pytest.importorskip("mujoco")

TRAY = ObjectSpec(shape="container", size_m=(0.3, 0.3, 0.05), position_m=(-0.16, -0.22), fixed=True)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return vessels.saved(tmp_path_factory.mktemp("vessels"))


def best(body, count=1, **options):
    shape = gripper_shape(arm_models(builtin_cell(1))["right"])
    return list(itertools.islice(grasps(body, shape, Pose((0, 0, 0)), **options), count))


def test_a_bowl_is_taken_by_its_rim_and_not_at_all_upside_down(files):
    bowl = scene(item("bowl", files["bowl"])).body("bowl")
    (grasp,) = best(bowl)
    assert grasp.width_m < 0.015 and np.hypot(*grasp.pinch_m[:2]) > 0.055
    assert not best(scene(item("bowl", files["bowl"], orientation=(1, 0, 0, 0))).body("bowl"))


def test_a_bottle_is_taken_from_the_side_if_that_is_wanted(files):
    bottle = scene(item("bottle", files["bottle"])).body("bottle")
    (grasp,) = best(bottle, purpose=Purpose(along=np.array([-1.0, 0.0, 0.0])))
    assert grasp.pose.rotation[0, 2] < -0.9 and grasp.width_m == pytest.approx(0.048, abs=0.003)
    assert np.linalg.norm(grasp.pinch_m - bottle.mass_centre_m) < 0.02


@pytest.mark.parametrize("seed", range(6))
def test_in_any_pose_the_pads_close_on_the_object_above_the_table(files, seed):
    turn = tuple(np.random.default_rng(seed).normal(size=4))
    name = ("cup", "bottle", "ring")[seed % 3]
    body = scene(item(name, files[name], orientation=turn)).body(name)
    found = best(body, 5)
    assert len(found) == 5
    for grasp in found:
        assert grasp.slant_rad < np.arctan(body.friction) and grasp.pinch_m[2] > TABLE_HEIGHT_M
        assert 0 < grasp.width_m < 0.08 * grasp.opening
        assert body.fills_m(grasp.pose, grasp.width_m, 0.014) > 0


def test_the_fingers_close_across_the_sides_that_have_room():
    now = scene(item("block", (0.04, 0.04, 0.04)), item("beside", (0.04, 0.04, 0.04), y_m=0.043))
    (grasp,) = best(now.body("block"), neighbours=[now.body("beside")])
    assert abs(grasp.pose.rotation[0, 0]) > 0.99


def carried_to_the_tray(objects, name, engine="mujoco"):
    """A snapshot at each tick."""
    with Station("panda", engine=engine, world=WorldSpec(objects={**objects, "tray": TRAY})) as station:
        seen = []
        station.wait(0.4)
        station.watch = lambda: seen.append(Snapshot.of(station.world))
        pick_and_place(station, name, "tray")
        assert "tray" in station.world.touching(name)
        return seen


@pytest.mark.parametrize(("engine", "height_m"), [("mujoco", 0.003), ("pybullet", 0.005)])
def test_a_thin_strip_is_taken_without_touching_the_table(engine, height_m):
    strip = ObjectSpec(shape="box", size_m=(0.12, 0.02, height_m), position_m=(-0.16, 0.2))
    assert not any(now.collisions for now in carried_to_the_tray({"strip": strip}, "strip", engine))


def test_what_can_only_be_held_at_one_end_is_lifted_until_it_hangs(tmp_path):
    flask = vessels.revolved([(0, 0), (45, 0), (45, 110), (18, 130), (18, 170), (0, 170)])
    flask.apply_scale((1, 0.6, 1)).export(path := tmp_path / "flask.stl")
    lying = ObjectSpec(shape="mesh", file=path, mass_kg=0.6, position_m=(-0.16, 0.2), rpy_deg=(90, 0, 0))
    assert (
        max(now.body("flask").bottom_m for now in carried_to_the_tray({"flask": lying}, "flask"))
        > TABLE_HEIGHT_M + 0.05
    )


def test_a_cup_with_a_marble_in_it_stays_upright():
    objects = {
        "cup": ObjectSpec(shape="cup", position_m=(-0.16, 0.2)),
        "marble": ObjectSpec(shape="sphere", radius_m=0.008, relative_to="cup", position_m=(0, 0, -0.02)),
    }
    seen = carried_to_the_tray(objects, "cup")
    assert all(now.is_in("marble", "cup") and now.body("cup").up[2] > np.cos(0.3) for now in seen)


def test_a_bowl_that_tips_in_the_fingers_is_set_down_level_at_its_place():
    world = WorldSpec(objects={"bowl": ObjectSpec(shape="bowl", position_m=(-0.15, 0.2))})
    with Station("panda", world=world) as station:
        pick_and_place(station, "bowl", (-0.15, -0.2))
        assert station.world.pose("bowl")[0][:2] == pytest.approx((-0.15, -0.2), abs=0.005)


def test_two_things_that_are_each_in_the_others_way_are_refused(monkeypatch):
    monkeypatch.setattr(Moves, "cover", lambda _, name: {"red_block": "green_block"}.get(name, "red_block"))
    with Station("panda") as station, pytest.raises(RefusedError, match="each is in the other's way"):
        pick_and_place(station, "red_block", "tray")


def test_what_friction_cannot_hold_is_refused():
    lead = ObjectSpec(shape="box", size_m=(0.04, 0.04, 0.04), mass_kg=30, position_m=(-0.16, 0.2))
    with pytest.raises(RefusedError, match="would slip out of the fingers: it weighs 30 kg"):
        carried_to_the_tray({"lead": lead}, "lead")


def test_a_far_grasp_is_found_behind_thousands_of_near_ones_that_the_fingers_cannot_get_at():
    mug = ObjectSpec(shape="mug", scale=1.4, position_m=(-0.15, 0.15), rpy_deg=(90, 0, 0))
    with Station("panda", world=WorldSpec(objects={"mug": mug}), engine="mujoco") as station:
        now = station.snapshot()
        assert any(Moves(now, station.controller.models).reaches["right"].grasps(now.body("mug")))
