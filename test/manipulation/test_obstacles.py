"""Gaps to objects and routes among them, against answers that are worked out another way."""

import numpy as np
import pytest

from robolab_ros.manipulation import routes
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.loads import Load
from robolab_ros.manipulation.obstacles import Surroundings
from robolab_ros.models.cell import builtin_cell
from robolab_ros.motion import Pose
from robolab_ros.robots import arm_models


@pytest.fixture(scope="module")
def model():
    return arm_models(builtin_cell(1))["right"]


def body(kind, size_m, centre_m, rotation=None, wall_m=0.0):
    rotation = np.eye(3) if rotation is None else rotation
    return MeasuredObject(kind, kind, "", np.array(size_m), np.array(centre_m), rotation, wall_m=wall_m)


@pytest.mark.parametrize("seed", range(10))
def test_the_gap_from_a_held_ball_to_a_turned_box(model, seed):
    rng, home = np.random.default_rng(seed), np.array(model.arm.home)
    tool = model.tool_pose(home)
    turn = Pose((0, 0, 0), tuple(rng.normal(size=4))).rotation
    box = body("box", rng.uniform(0.01, 0.1, 3), tool.position_m + rng.normal(0, 0.1, 3), turn)
    around = Surroundings(model, [box], 1.0, Load.of(body("sphere", [0.02] * 3, tool.position_m), tool))
    outside_m = (np.abs((tool.position_m - box.centre_m) @ turn) - box.size_m / 2).clip(0)
    assert around.load_gaps_m(home[None], 1.0)[0, 0] == pytest.approx(
        np.linalg.norm(outside_m) - 0.01, abs=1e-5
    )


@pytest.mark.parametrize("opening", [0.55, 0.7, 1.0])
def test_fingers_count_where_they_are_and_a_container_is_hollow(model, opening):
    angles = routes.solve(model, Pose((-0.1, 0.0, 0.83)))
    block = body("box", [0.04] * 3, (-0.1, 0.0, 0.82))
    tray = body("container", (0.3, 0.3, 0.03), (-0.1, 0.0, 0.815), wall_m=0.004)
    gaps_m = Surroundings(model, [block, tray], opening).gaps_m(angles[None], 0.1)[0]
    floor_m = 0.83 - model.arm.gripper.fingertip_m - 0.804
    assert gaps_m == pytest.approx([0.04 * opening - 0.02, floor_m], abs=3e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_route_joins_its_ends_and_touches_no_wall(model, seed):
    rng = np.random.default_rng(seed)
    height_m = rng.uniform(0.1, 0.25)
    around = Surroundings(model, [body("box", (0.3, 0.02, height_m), (-0.2, 0.0, 0.8 + height_m / 2))], 1.0)
    start, goal = (routes.solve(model, Pose((-0.15, y_m * rng.uniform(0.1, 0.3), 0.85))) for y_m in (1, -1))
    assert around.gaps_m(routes.between(model, start, goal), 0.01).min() <= 0
    paths = routes.RoutePlanner(model, around, None).route(start, goal[None])
    ends = [start, *(end for path in paths for end in path[[0, -1]]), goal]
    assert np.array(ends[::2]) == pytest.approx(np.array(ends[1::2]))
    rows = np.vstack([routes.eased(path, 200) for path in paths])
    assert around.gaps_m(rows, 0.01).min() > 0.001 and model.is_clear(rows, None, 0.002).all()
