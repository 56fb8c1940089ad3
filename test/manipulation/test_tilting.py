"""Standing, turning, pouring and inserting, on shapes that are not of the household set."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from harness import vessels
from robolab_ros.manipulation.acts import ToolAt
from robolab_ros.manipulation.goals import In
from robolab_ros.manipulation.inserting import Inserted
from robolab_ros.manipulation.pouring import Poured
from robolab_ros.manipulation.turning import Posed, Stood
from robolab_ros.models import ObjectSpec
from robolab_ros.tasks import Task

pytest.importorskip("mujoco")
envs = pytest.importorskip("robolab_ros.envs")

HERE, THERE = (-0.12, -0.2), (-0.1, 0.12)
BOX = {"shape": "box", "size_m": (0.04, 0.06, 0.09), "mass_kg": 0.1, "position_m": HERE}
JAR = [(0, 0), (33, 0), (33, 70), (24, 84), (24, 95), (21, 95), (21, 83), (30, 69), (30, 4), (0, 4)]


def achieved(goal, robot="panda", **objects):
    """The world after the expert has met the goal, and the first thing that went wrong."""

    class Given(Task):
        instruction = "Meet the goal."

        def objects(self):
            return {name: ObjectSpec(**spec) for name, spec in objects.items()}

        def is_done(self, now, before):
            return goal.holds(now)

        def demonstrate(self, expert):
            yield from expert.achieve(goal)

    with envs.TaskEnv(Given, robot) as env:
        env.reset(seed=0)
        expert = env.expert()
        for _ in range(400):
            if env.step(expert())[2] or expert.failure:
                break
        return env.snapshot, expert.failure


def saved(mesh, path, **spec):
    mesh.export(path)
    return {"shape": "mesh", "file": path, "mass_kg": 0.08, "position_m": HERE} | spec


def turn(*rpy_deg):
    return Rotation.from_euler("xyz", rpy_deg, degrees=True)


@pytest.mark.parametrize(("name", "roll_deg"), [("bottle", 90), ("cup", 180)])
def test_what_has_fallen_or_is_upside_down_is_stood_up(tmp_path, name, roll_deg):
    mesh = vessels.revolved(vessels.PROFILES[name])
    end, failure = achieved(Stood("it"), it=saved(mesh, tmp_path / "it.obj", rpy_deg=(roll_deg, 0, 40)))
    assert not failure and end.pose("it").rotation[2, 2] > 0.999 and end.is_on_table("it")


@pytest.mark.parametrize("rpy_deg", [(90, 0, 30), (0, 90, 0), (180, 0, 0)])
def test_a_box_is_set_down_on_any_face(rpy_deg):
    end, failure = achieved(Posed("box", np.array(THERE), turn(*rpy_deg).as_matrix()), "ur5", box=BOX)
    assert not failure and end.position("box")[:2] == pytest.approx(THERE, abs=0.003)
    assert end.pose("box").rotation == pytest.approx(turn(*rpy_deg).as_matrix(), abs=0.05)


def test_a_bottle_is_laid_down_level_at_the_first_try(tmp_path):
    bottle = saved(vessels.revolved(vessels.PROFILES["bottle"]), tmp_path / "bottle.obj")
    end, failure = achieved(Posed("bottle", np.array(THERE), turn(90, 0, 45).as_matrix()), bottle=bottle)
    assert not failure and end.position("bottle")[:2] == pytest.approx(THERE, abs=0.005)


def test_an_orientation_that_cannot_rest_is_refused():
    _, failure = achieved(Posed("box", np.array(THERE), turn(40, 0, 0).as_matrix()), box=BOX)
    assert failure == "box cannot rest in that orientation: it would fall over"


def test_the_tool_takes_any_orientation_that_the_arms_axes_allow():
    sideways = tuple(turn(110, 0, 0).as_quat())
    end, failure = achieved(ToolAt(("right",), np.array([-0.1, 0.0, 1.0]), sideways), box=BOX)
    assert not failure and end.tools["right"].rotation == pytest.approx(turn(110, 0, 0).as_matrix(), abs=0.03)
    _, failure = achieved(ToolAt(("right",), np.array([-0.1, 0.0, 0.9]), sideways), "so101")
    assert failure.startswith("with only 5 axes, the arm finds no way to hold its gripper that way")


@pytest.mark.slow
def test_a_jar_is_tipped_until_a_marble_clears_its_shoulder(tmp_path):
    end, failure = achieved(
        Poured("jar", "bin", ("marble",), np.array(HERE)),
        jar=saved(vessels.revolved(JAR), tmp_path / "jar.obj"),
        marble={"shape": "sphere", "radius_m": 0.008, "mass_kg": 0.02, "position_m": (*HERE, 0.815)},
        bin={"shape": "container", "size_m": (0.16, 0.16, 0.06), "position_m": THERE, "fixed": True},
        neighbour=BOX | {"size_m": (0.03, 0.03, 0.02), "position_m": (HERE[0] - 0.07, HERE[1])},
    )
    assert not failure and end.container_of("marble") == "bin"
    assert end.is_on_table("jar") and end.body("jar").posture == "upright"
    assert end.position("jar")[:2] == pytest.approx(HERE, abs=0.005)


def test_a_square_peg_is_turned_to_its_hole_and_a_wider_one_is_refused(tmp_path):
    inner_m = 0.021 / np.sqrt(2)
    profile = [(0, 0), (0.045, 0), (0.045, 0.035), (inner_m, 0.035), (inner_m, 0.005), (0, 0.005)]
    block = trimesh.creation.revolve(profile, sections=4)
    hole = saved(block, tmp_path / "hole.obj", position_m=THERE, rpy_deg=(0, 0, 15), fixed=True)
    end, failure = achieved(In("peg", "hole"), hole=hole, peg=BOX | {"size_m": (0.02, 0.02, 0.08)})
    assert not failure and end.body("peg").bottom_m == pytest.approx(0.805, abs=0.002)
    _, failure = achieved(Inserted("peg", "hole"), hole=hole, peg=BOX | {"size_m": (0.022, 0.022, 0.08)})
    assert failure.startswith("peg does not fit in hole")
