import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from robolab_ros.errors import InputError
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.world_file import load_world
from robolab_ros.physics.cameras import Cameras, intrinsics
from robolab_ros.physics.world import World

WORLD = """version: 1
objects:
  block: {shape: box, size_m: [0.05, 0.05, 0.002], position_m: [-0.16, 0.11], color: blue}
cameras:
  top: {position_m: [-0.3, 0, 1.2], look_at_m: [-0.3, 0, 0], width: 400, height: 300}
"""


@pytest.mark.parametrize("name", ["scene", "wrist", "top"])
def test_a_block_is_seen_where_the_intrinsics_project_it(tmp_path, name):
    (tmp_path / "world.yaml").write_text(WORLD)
    cell, spec = builtin_cell(1), load_world(tmp_path / "world.yaml")
    with World(cell, spec) as world, closing(Cameras(cell, spec)) as cameras:
        picture = cameras.render(name, world.joint_sample(), world.objects())
    top_m = [
        (-0.16 + x, 0.11 + y, 0.802)
        for x, y in 0.025 * np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
    ]
    points_m = np.subtract(top_m, picture.pose.position_m) @ picture.pose.rotation
    u, v, _ = intrinsics(cameras.specs[name]) @ points_m.T / points_m[:, 2]
    rows, columns = np.nonzero(picture.rgb[..., 2] > 2.0 * picture.rgb[..., 0])
    seen = (columns.min() - 0.5, columns.max() + 0.5, rows.min() - 0.5, rows.max() + 0.5)
    assert seen == pytest.approx((u.min(), u.max(), v.min(), v.max()), abs=1)
    assert picture.depth_m[round(v[0]), round(u[0])] == pytest.approx(points_m[0, 2], rel=0.005)
    beside = (round(v.max()) + 3, round(u[0]))
    ray = picture.pose.rotation @ np.linalg.solve(intrinsics(cameras.specs[name]), (*beside[::-1], 1))
    assert picture.pose.position_m[2] + picture.depth_m[beside] * ray[2] == pytest.approx(0.8, abs=1e-4)


def test_a_camera_on_no_link_is_refused(tmp_path):
    (tmp_path / "world.yaml").write_text(WORLD.replace("top: {", "top: {link: right_tol, "))
    with pytest.raises(InputError, match="did you mean 'right_tool'"):
        Cameras(builtin_cell(1), load_world(tmp_path / "world.yaml"))


def look(tmp_path, objects, camera="", engine="mujoco"):
    """From straight above the point (-0.2, 0.3), which no arm hides."""
    (tmp_path / "world.yaml").write_text(
        f"version: 1\nobjects:\n  {objects}\ncameras:\n  above: {{position_m: [-0.2, 0.3, 1.1], "
        f"look_at_m: [-0.2, 0.3, 0], up: [0, 1, 0], width: 120, height: 120{camera}}}\n"
    )
    cell, spec = builtin_cell(1), load_world(tmp_path / "world.yaml")
    with World(cell, spec, engine=engine) as world, closing(Cameras(cell, spec)) as cameras:
        return cameras.render("above", world.joint_sample(), world.objects(), segment=True)


def pixels_of(picture, name):
    return picture.segmentation == picture.labels.index(name)


def test_a_tray_is_one_segment_and_casts_a_shadow_in_either_engine(tmp_path):
    tray = "tray: {shape: container, size_m: [0.1, 0.1, 0.08], position_m: [-0.2, 0.3], color: blue}"
    picture, other = look(tmp_path, tray), look(tmp_path, tray, engine="pybullet")
    assert np.array_equal(picture.rgb, other.rgb)
    assert np.array_equal(pixels_of(picture, "tray"), picture.rgb[..., 2] > picture.rgb[..., 0])
    table = picture.rgb[pixels_of(picture, "table")][:, 0]
    assert 0.01 < (table < 0.75 * np.median(table)).mean() < 0.3
    assert len(np.unique(table)) > 30


def test_glass_has_depth(tmp_path):
    picture = look(
        tmp_path, "a: {shape: box, size_m: [0.1, 0.1, 0.1], position_m: [-0.2, 0.3], color: [0, 0, 1, 0.3]}"
    )
    assert picture.depth_m[60, 60] == pytest.approx(0.2, abs=1e-5)


def painted_slab(folder, kind):
    """10 cm square, in enough triangles to be simplified. It is green where y > 0, and else blue."""
    trimesh = pytest.importorskip("trimesh")
    slab = trimesh.creation.box((0.1, 0.1, 0.02)).subdivide().subdivide().subdivide().subdivide()
    is_far, faces = slab.triangles_center[:, 1] > 0, slab.faces + 1
    colors = [f" 0 {int(y > 0)} {int(y <= 0)}" * (kind == "vertices") for y in slab.vertices[:, 1]]
    lines = [f"v {x} {y} {z}{color}" for (x, y, z), color in zip(slab.vertices, colors, strict=True)]
    if kind == "texture":
        rgb = np.zeros((64, 48, 3), np.uint8)
        rgb[:32, :, 1] = rgb[32:, :, 2] = 255
        Image.fromarray(rgb).save(folder / "my paint.png")
        (folder / "slab.mtl").write_text("newmtl a\r\nKd 0 0 0\r\nmap_Kd -s 1 1 1 C:\\art\\my paint.png\r\n")
        lines += [f"vt {0.5 + 9 * x} {0.5 + 9 * y}" for x, y, _ in slab.vertices]
        lines += ["usemtl a", *(f"f {a}/{a} {b}/{b} {c}/{c}" for a, b, c in faces)]
    else:
        (folder / "slab.mtl").write_text("newmtl a\nKd 0 1 0\nnewmtl b\nKd 0 0 1\n")
        for name, own in (("a", faces[is_far]), ("b", faces[~is_far])):
            own = own[:, ::-1] if kind == "inside out" else own
            lines += [f"usemtl {name}"] * (kind != "vertices") + [f"f {a} {b} {c}" for a, b, c in own]
    (folder / "slab.obj").write_text("\n".join(["mtllib slab.mtl"] * (kind != "vertices") + lines))
    return "slab: {shape: mesh, file: slab.obj, position_m: [-0.2, 0.3]}"


@pytest.mark.parametrize("kind", ["texture", "materials", "vertices", "inside out"])
def test_a_mesh_is_drawn_in_its_own_materials(tmp_path, kind):
    picture = look(tmp_path, painted_slab(tmp_path, kind))
    assert picture.rgb[50, 60].tolist() == pytest.approx([0, 235, 0], abs=30)
    assert picture.rgb[70, 60].tolist() == pytest.approx([0, 0, 235], abs=30)
    assert picture.depth_m[pixels_of(picture, "slab")] == pytest.approx(0.28, abs=1e-3)


def test_each_shape_of_a_jointed_object_has_its_own_materials(tmp_path):
    painted_slab(tmp_path, "texture")
    slab = '<origin xyz="0.02 0 0"/><geometry><mesh filename="slab.obj" scale="1 -1 1"/></geometry>'
    knob = '<origin xyz="0.02 0 0.02"/><geometry><box size="0.02 0.02 0.02"/></geometry>'
    red = '<material name="red"><color rgba="1 0 0 1"/></material>'
    (tmp_path / "box.urdf").write_text(
        f'<robot name="a"><link name="a"><visual>{slab}</visual><visual>{knob}{red}</visual>'
        f"<collision>{slab}</collision></link></robot>"
    )
    picture = look(tmp_path, "box: {shape: urdf, file: box.urdf, position_m: [-0.2, 0.3]}")
    assert picture.rgb[[48, 60, 72], 60].argmax(axis=1).tolist() == [2, 0, 1]
    assert picture.depth_m[[48, 60], 60] == pytest.approx([0.28, 0.26], abs=1e-3)


def test_a_mesh_has_the_colour_that_it_is_given_or_grey_if_its_materials_are_lost(tmp_path):
    slab = painted_slab(tmp_path, "texture")
    assert look(tmp_path, slab.replace("}", ", color: red}")).rgb[50, 60].argmax() == 0
    (tmp_path / "slab.mtl").unlink()
    assert look(tmp_path, slab).rgb[50, 60].tolist() == pytest.approx([135, 135, 140], abs=20)


def test_a_system_with_no_egl_is_told_what_to_install():
    code = "from robolab_ros.envs import TaskEnv; env = TaskEnv('Reach'); env.reset(); env.picture('top')"
    no_driver = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
    ran = subprocess.run([sys.executable, "-c", code], env=no_driver, capture_output=True, text=True)
    assert "MissingDependencyError: cameras need EGL and Mesa" in ran.stderr
