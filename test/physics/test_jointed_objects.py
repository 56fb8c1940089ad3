"""The household set and objects with joints, measured in the engine."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest

from harness import furniture
from harness.furniture import box, furnished, joint, robot
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.models import ObjectSpec, WorldSpec, load_world
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.household import utensil
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.models.world_file import HOUSEHOLD
from robolab_ros.motion.pose import Pose
from robolab_ros.physics import ENGINES, World
from robolab_ros.physics.planning_scene import PlanningScene
from robolab_ros.physics.things import assembly_of
from robolab_ros.robots import load_robot

KITCHEN = Path(__file__).parents[2] / "examples" / "kitchen.yaml"
CELL = builtin_cell(1)
POST = box((-0.01, 0.01), (-0.01, 0.01), (0, 0.5))


@pytest.fixture(params=ENGINES)
def engine(request):
    pytest.importorskip(request.param)
    return request.param


def lift(**dynamics):
    """A weight of 0.1 kg that falls down a post."""
    weight = '<inertial><mass value="0.1"/></inertial>' + box((0.02, 0.06), (-0.02, 0.02), (0.4, 0.44))
    return robot(
        [joint("j", "prismatic", "a", "b", axis="0 0 -1", stops=(0, 0.3), **dynamics)], a=POST, b=weight
    )


@pytest.mark.parametrize("shape", sorted(set(HOUSEHOLD) - {"chest"}))
def test_a_household_thing_looks_as_it_collides(shape):
    trimesh = pytest.importorskip("trimesh")
    made = utensil(shape, 1.0)
    look = trimesh.Trimesh(**trimesh.triangles.to_kwargs(made.triangles))
    hulls = [trimesh.convex.convex_hull(piece) for piece in made.pieces]
    assert all(part.is_volume for part in look.split(only_watertight=False, repair=False))
    assert 0.7 < look.volume / sum(hull.volume for hull in hulls) < 1.03
    assert trimesh.util.concatenate(hulls).bounds == pytest.approx(look.bounds, abs=0.0006)


@pytest.mark.parametrize("name", ["", "so101"])
def test_the_kitchen_suits_the_robot_and_stays_as_it_is_laid(name, engine):
    with World(load_robot(name), load_world(KITCHEN), engine=engine) as world:
        laid = {item.name: item.position_m for item in world.objects()}
        world.advance(100)
        assert max(math.dist(item.position_m, laid[item.name]) for item in world.objects()) < 0.003
        assert world.touching("marble") == {"cup"}
        cup = next(item for item in world.objects() if item.name == "cup")
        assert cup.size_m[0] == pytest.approx(0.75 * world.cell.arms["right"].gripper.widest_m, rel=0.05)
        assert world.objects()[-1].color == "brown"
        assert (cup.color, world.joints("chest")) == ("yellow", {"drawer": pytest.approx(0, abs=1e-4)})


@pytest.mark.parametrize("scale", [1.0, 0.5])
def test_the_peg_has_a_millimetre_of_clearance(scale, engine):
    hole = ObjectSpec(shape="hole", scale=scale, position_m=(0, 0), fixed=True)
    peg = ObjectSpec(shape="peg", scale=scale, position_m=(0, 0, 0.035 * scale), relative_to="hole")
    with World(CELL, WorldSpec(objects={"hole": hole, "peg": peg}), engine=engine) as world:
        assert world.engine.distances_m("peg", 0.01)["hole"] == pytest.approx(0.0005, abs=0.00015)
        world.advance(60)
        assert world.pose("peg")[0][2] == pytest.approx(0.8 + 0.046 * scale, abs=0.0005)


@pytest.mark.parametrize(
    ("dynamics", "fallen_m"),
    [
        ({}, 0.3),
        ({"friction": 1.1}, 0.0),
        ({"friction": 0.9}, (0.1 * GRAVITY_M_S2 - 0.9) / 0.1 * 0.5**2 / 2),
        ({"damping": 10}, 0.1 * GRAVITY_M_S2 / 10 * 0.49),
    ],
)
def test_a_joint_has_its_limits_friction_and_damping(dynamics, fallen_m, engine, tmp_path):
    with World(CELL, furnished(tmp_path, lift(**dynamics)), engine=engine) as world:
        world.advance(100)
        assert world.joints("thing")["j"] == pytest.approx(fallen_m, rel=0.04, abs=0.0005)


def test_a_light_lid_with_heavy_damping_sinks_steadily(engine, tmp_path):
    with World(
        CELL, furnished(tmp_path, furniture.lid(damping=1), joints={"j": 0.5}), engine=engine
    ) as world:
        angles = []
        for _ in range(20):
            world.advance(5)
            angles.append(world.joints("thing")["j"])
        assert angles[-1] > 0.45
        assert np.diff(angles) == pytest.approx(np.diff(angles).mean(), rel=0.05)
        assert np.diff(angles).mean() < 0


@pytest.mark.parametrize("fixed", [True, False])
def test_joints_start_where_they_are_told_and_are_reset_and_restored(fixed, engine, tmp_path):
    spec = furnished(tmp_path, furniture.lid(), joints={"j": 1.0}, fixed=fixed, rpy_deg=(0, 0, 30))
    with World(CELL, spec, engine=engine) as world, World(CELL, spec, engine=engine) as other:
        start = world.objects()
        world.advance(10)
        other.set_state(pickle.loads(pickle.dumps(world.get_state())))
        for each in (world, other):
            each.advance(150)
        assert other.objects() == world.objects()
        assert world.joints("thing")["j"] == pytest.approx(0, abs=0.01)
        assert world.is_at_rest("thing")
        assert world.pose("thing")[0] == pytest.approx(start[0].position_m, abs=0.001)
        for reset in (world.reset_objects, world.reset):
            reset()
            assert world.pose("thing_b")[0] == pytest.approx(start[1].position_m, abs=1e-6)
            world.advance(150)
            assert world.joints("thing")["j"] < 0.01


def test_a_link_is_where_its_joint_puts_it_and_can_be_rehearsed_from_there(engine, tmp_path):
    spec = furnished(tmp_path, furniture.door(), joints={"j": -math.pi / 2 + 0.1})
    with World(CELL, spec, engine=engine) as world:
        base, leaf = (np.array(item.position_m) for item in world.objects())
        turn = Pose((0, 0, 0), (0, 0, 0, 1)).moved(turn_rad=(0, 0, -math.pi / 2 + 0.1)).rotation
        assert leaf - base == pytest.approx((0.071, -0.09, -0.1) + turn @ (0.0255, 0.09, 0.105), abs=1e-4)
        with PlanningScene(CELL, furnished(tmp_path, furniture.door()), engine=engine) as scene:
            scene.advance(50)
            scene.stand("thing_b", Pose(*world.pose("thing_b")))
            scene.advance(5)
            assert scene.joints("thing") == pytest.approx(world.joints("thing"), abs=1e-4)


def test_only_contact_moves_a_link_and_the_base_takes_it_along(engine, tmp_path):
    block = ObjectSpec(shape="box", size_m=(0.04, 0.04, 0.04), position_m=(-0.1, 0.3))
    spec = furnished(tmp_path, furniture.two_drawers(), {"block": block}, fixed=False, joints={"b_rail": 0.1})
    with World(CELL, spec, engine=engine) as world:
        assert [item.name for item in world.objects()] == ["thing", "block", "thing_b", "thing_c"]
        assert world.rigid_specs["thing"].fixed
        world.advance(50)
        with pytest.raises(RefusedError, match="thing_b is a link of thing, and only contact moves it"):
            world.set_pose("thing_b", (0, 0, 1))
        before = world.pose("thing_b")[0]
        world.set_pose("thing", np.add(world.pose("thing")[0], (0, -0.2, 0)))
        world.set_pose("block", np.add(before, (0.02, -0.2, 0.01)))
        world.advance(100)
        assert np.subtract(world.pose("thing_b")[0], before) == pytest.approx((0, -0.2, 0), abs=1e-4)
        assert world.touching("block") == {"thing_b"}


def test_a_concave_mesh_in_millimetres_keeps_its_hollow(tmp_path):
    trimesh = pytest.importorskip("trimesh")
    trimesh.creation.revolve([(0, 0), (40, 0), (40, 30), (34, 30), (34, 6), (0, 6)], sections=6).export(
        tmp_path / "pot.stl"
    )
    pot = '<visual><origin xyz="60 0 20"/><geometry><mesh filename="package://any/pot.stl"/></geometry></visual>'
    urdf = robot([joint("j", "continuous", "a", "b", axis="0 0 1")], a=box((-9, 9), (-9, 9), (0, 60)), b=pot)
    ball = ObjectSpec(shape="sphere", radius_m=0.01, position_m=(0.06, 0, 0.02), relative_to="thing")
    with World(CELL, furnished(tmp_path, urdf, {"ball": ball}, scale=0.001)) as world:
        world.advance(60)
        assert world.pose("ball")[0][2] == pytest.approx(0.836, abs=0.002)


@pytest.mark.parametrize(
    ("urdf", "ends"),
    [(furniture.door(), (0, -1.5)), (furniture.lid(), (0, 1.9)), (furniture.drawn_open(), (-0.1, 0))],
    ids=["door", "lid", "drawn open"],
)
def test_closed_is_where_it_takes_the_least_room(urdf, ends, tmp_path):
    assert assembly_of("thing", furnished(tmp_path, urdf).objects["thing"], CELL).ends == {"j": ends}


@pytest.mark.parametrize(
    ("urdf", "fields", "message"),
    [
        ("<robot", {}, "thing.urdf"),
        ("<sdf/>", {}, "is an SDF file, not a URDF"),
        (robot([], a=""), {}, "none of its links has a <visual> or a <collision>"),
        (robot([], a=POST, b=POST), {}, "falls into 2 parts"),
        (
            robot([joint("j", "revolute", "a", "b")], a=POST, b=POST),
            {},
            "'j' is revolute, so needs a <limit>",
        ),
        (robot([joint("j", "planar", "a", "b")], a=POST, b=POST), {}, "'j' is planar"),
        (robot([], a=furniture.solid('<mesh filename="no.stl"/>', (0, 0, 0))), {}, "no.stl is missing"),
        (lift().replace('upper="0.3"', 'upper="-1"'), {}, "lower below upper"),
        (lift(damping=-1), {}, "damping or a friction below 0"),
        (lift(), {"scale": 8}, "4 m across"),
        (lift(), {"joints": {"jj": 0.1}}, "no joint 'jj' .*did you mean 'j'"),
        (lift(), {"joints": {"j": 90}}, "goes from 0 to 0.3 m, so it cannot start at 90"),
        (lift(), {"file": "nowhere.urdf"}, "cannot read nowhere.urdf"),
        (lift(), {"others": {"thing_b": {"shape": "cup", "position_m": (0, 0)}}}, "name of a link of thing"),
        (furniture.door(), {"position_m": (-0.28, 0, 0.87)}, "thing_b starts .* inside the table"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and "<" not in value[:1] else "",
)
def test_a_bad_urdf_is_refused_with_the_cause(urdf, fields, message, tmp_path):
    with pytest.raises(InputError, match=message):
        World(CELL, furnished(tmp_path, urdf, **fields))


def test_an_object_that_will_land_on_the_floor_is_warned_of(capsys):
    ball = ObjectSpec(shape="sphere", radius_m=0.02, position_m=(0.9, 0, 0.02))
    crate = ObjectSpec(shape="container", size_m=(0.2, 0.2, 0.1), position_m=(0.9, 0, -0.003), fixed=True)
    World(CELL, WorldSpec(objects={"crate": crate, "kept": ball})).close()
    assert not capsys.readouterr().err
    World(CELL, WorldSpec(objects={"stray": ball})).close()
    assert "stray starts beside the table" in capsys.readouterr().err
