"""What a task observes of things that tilt, and of things that open."""

import numpy as np
import pytest

from harness.furniture import two_drawers
from robolab_ros.envs import TaskEnv
from robolab_ros.models import ObjectSpec
from robolab_ros.tasks import TASKS, Features
from robolab_ros.tasks.features import ENVIRONMENT


def test_orientations_and_joints_follow_the_released_columns(tmp_path):
    (tmp_path / "desk.urdf").write_text(two_drawers())
    desk = {"shape": "urdf", "file": tmp_path / "desk.urdf", "fixed": True, "position_m": (-0.3, -0.35)}

    class Tidy(TASKS["Lift"]):
        observes_orientation = True

        def objects(self):
            return {"desk": ObjectSpec(**desk, joints={"c_rail": 0.05}), **super().objects()}

    with TaskEnv(Tidy, obs_type="vector") as env:
        flat = dict(zip(env.features.vector_names, env.reset(seed=0)[0], strict=True))
        measured, names = env.features.measured(env.world.measure()), env.features.names[ENVIRONMENT]
        assert env.features.observe(env.snapshot)[ENVIRONMENT] == pytest.approx(
            measured[ENVIRONMENT], abs=1e-6
        )
        released = Features(TASKS["Lift"](env.task.cell)).names[ENVIRONMENT]
    seen = dict(zip(names, measured[ENVIRONMENT], strict=True))
    for values in (seen, flat):
        assert (values["desk.b_rail_m"], values["desk.c_rail_m"]) == pytest.approx((0, 0.05), abs=1e-3)
    yaw_rad = seen["red_block.yaw_rad"]
    axes = [seen[f"red_block.{own}_axis_{along}"] for own in "xz" for along in "xyz"]
    assert axes == pytest.approx([np.cos(yaw_rad), np.sin(yaw_rad), 0, 0, 0, 1], abs=2e-3)
    assert seen["right_tool.z_axis_z"] == pytest.approx(-1, abs=0.01)
    assert len(released) == 8 and [name for name in names[:12] if "desk" not in name] == released
