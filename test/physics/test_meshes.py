"""Mesh files as users save them, and the hollows that physics is left with."""

import json
import re
import struct

import numpy as np
import pytest

from harness import vessels
from robolab_ros.errors import InputError
from robolab_ros.models import mesh_store
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.mesh_file import read_mesh
from robolab_ros.models.world_file import ObjectSpec, WorldSpec
from robolab_ros.physics import ENGINES, decomposition
from robolab_ros.physics.meshes import prepare_mesh
from robolab_ros.physics.world import World

trimesh = pytest.importorskip("trimesh")
Z_TO_Y = trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))


def cup():
    return vessels.revolved(vessels.PROFILES["cup"])


def with_faces(change):
    return trimesh.Trimesh(cup().vertices, change(cup().faces), process=False)


def glb(change):
    """A cup's, after `change` has edited its JSON."""
    data = cup().export(file_type="glb")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    change(header := json.loads(data[20:end]))
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    lengths = struct.pack("<2I", 20 + len(text) + len(data) - end, len(text))
    return data[:8] + lengths + b"JSON" + text + data[end:]


def world_of(engine, **objects):
    spec = WorldSpec(objects={name: ObjectSpec(**each) for name, each in objects.items()})
    return World(builtin_cell(1), spec, engine=engine)


SAVED = {
    "y_up.glb": lambda path: cup().apply_transform(Z_TO_Y).export(path),
    "y_up.obj": lambda path: cup().apply_transform(Z_TO_Y).export(path),
    "binary.ply": lambda path: cup().export(path),
    "text.PLY": lambda path: path.write_bytes(cup().export(file_type="ply", encoding="ascii")),
    "millimetres.stl": lambda path: cup().apply_scale(1000).apply_translation((500, 0, 90)).export(path),
    "inside_out.stl": lambda path: with_faces(lambda faces: faces[:, ::-1]).export(path),
    "holes.obj": lambda path: with_faces(lambda faces: np.delete(faces, [5, 150, 301], 0)).export(path),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_cup_is_the_same_cup_however_it_was_saved(tmp_path, name):
    SAVED[name](tmp_path / name)
    mesh = prepare_mesh(tmp_path / name, 0.001 if name == "millimetres.stl" else 1.0)
    solid = mesh.geometry
    assert solid.up == pytest.approx((0, 1, 0) if name == "y_up.obj" else (0, 0, 1), abs=1e-3)
    assert sorted(mesh.size_m) == pytest.approx((0.068, 0.068, 0.07), abs=1e-5)
    assert (solid.hollow.opening_m, solid.hollow.depth_m) == pytest.approx((0.062, 0.068), abs=0.002)
    assert solid.volume_m3 == pytest.approx(cup().volume, rel=0.05) and not mesh.fault


def many_cups(header):
    header["nodes"] = [{"mesh": 0, "name": str(n)} for n in range(5000)]
    header["scenes"][0]["nodes"] = list(range(5000))


@pytest.mark.parametrize(
    ("name", "data", "scale", "reason"),
    [
        ("a.stl", lambda: cup().apply_scale(1000).export(file_type="stl"), 1.0, "0.001` for a file in milli"),
        ("a.stl", lambda: cup().export(file_type="stl"), 0.001, "leave out `scale`"),
        ("a.stl", lambda: trimesh.creation.box((0.1, 0.1, 1e-4)).export(file_type="stl"), 1.0, "thicker"),
        ("a.ply", lambda: trimesh.PointCloud(cup().vertices).export(file_type="ply"), 1.0, "cloud of points"),
        ("a.ply", lambda: cup().export(file_type="ply")[:900], 1.0, "cannot be read"),
        ("a.glb", lambda: cup().export(file_type="glb")[:900], 1.0, "cannot be read"),
        (
            "a.glb",
            lambda: glb(lambda header: header.update(extensionsRequired=["KHR_draco_mesh_compression"])),
            1.0,
            "compression turned off",
        ),
        ("a.glb", lambda: glb(many_cups), 1.0, "triangles, and the limit is"),
        ("a.obj", lambda: b"version https://git-lfs.github.com/spec/v1\n", 1.0, "git lfs pull"),
        ("a.gltf", lambda: b"{}", 1.0, "STL, OBJ, DAE, GLB and PLY"),
    ],
)
def test_a_mesh_that_cannot_be_used_is_refused_with_the_cause(tmp_path, name, data, scale, reason):
    (tmp_path / name).write_bytes(data())
    with pytest.raises(InputError, match=reason):
        prepare_mesh(tmp_path / name, scale)


def test_a_glb_stands_in_a_world_in_its_own_colour(tmp_path):
    painted = cup().apply_transform(Z_TO_Y)
    red = trimesh.visual.material.PBRMaterial(baseColorFactor=(255, 0, 0, 255))
    painted.visual = trimesh.visual.TextureVisuals(material=red)
    painted.export(tmp_path / "cup.glb")
    assert read_mesh(tmp_path / "cup.glb").bounds[:, 2] == pytest.approx((0, 0.07), abs=1e-6)
    with world_of(
        "mujoco", cup={"shape": "mesh", "file": tmp_path / "cup.glb", "position_m": (0, 0.3)}
    ) as world:
        stored = mesh_store.locate(world.objects()[0].mesh)
    assert np.load(stored.with_name(mesh_store.PATCHES))["0/rgba"].tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_peg_falls_through_a_bore_that_is_a_millimetre_wider(tmp_path, engine):
    vessels.revolved(vessels.PROFILES["ring"]).export(tmp_path / "ring.stl")
    ring = {"shape": "mesh", "file": tmp_path / "ring.stl", "position_m": (0, 0.3), "fixed": True}
    peg = {"shape": "cylinder", "radius_m": 0.0105, "height_m": 0.06, "position_m": (0, 0.3, 0.865)}
    with world_of(engine, ring=ring, peg=peg) as world:
        world.advance(100)
        assert world.pose("peg")[0][2] == pytest.approx(TABLE_HEIGHT_M + 0.03, abs=0.001)


def test_a_hollow_that_is_filled_is_named_each_time(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(decomposition, "MOST_PIECES", 6)
    cup().export(tmp_path / "coarse.stl")
    assert "fill a hollow by up to" in prepare_mesh(tmp_path / "coarse.stl", 1.0).fault
    said = capsys.readouterr().err.splitlines()
    shares = [int(line.split()[-1][:-1]) for line in said if line.startswith("Cutting")]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 100)
    assert said[-1].startswith("coarse.stl: its") and "in the file's coordinates" in said[-1]


def test_gaps_that_are_narrower_than_a_widened_tolerance_are_filled(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(decomposition, "MOST_PIECES", 2)
    fins = [
        trimesh.creation.box((0.002, 0.03, 0.03)).apply_translation((0.008 * at, 0, 0)) for at in range(6)
    ]
    trimesh.util.concatenate(fins).export(tmp_path / "fins.stl")
    assert re.match(r"its [12] convex pieces fill", prepare_mesh(tmp_path / "fins.stl", 1.0).fault)


def test_the_mesh_that_viewers_get_has_outward_normals(tmp_path):
    trimesh.creation.box((0.02, 0.03, 0.04)).export(tmp_path / "brick.obj")
    data = mesh_store.locate(prepare_mesh(tmp_path / "brick.obj", 1.0).uri).read_bytes()
    faces = np.frombuffer(data[84:], [("normal", "<3f4"), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    assert np.einsum("ij,ij->i", faces["normal"], faces["corners"][:, 0]) == pytest.approx(0.5)


def test_a_screw_hole_does_not_make_a_vessel(tmp_path):
    vessels.revolved([(0, 0), (40, 0), (40, 60), (3, 60), (3, 55), (0, 55)]).export(tmp_path / "part.stl")
    assert prepare_mesh(tmp_path / "part.stl", 1.0).geometry.hollow is None


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("wall_mm", [0, 1])
def test_a_marble_stays_in_a_thin_cup(tmp_path, engine, wall_mm):
    inside = [(34 - wall_mm, 70), (28 - wall_mm, wall_mm), (0, wall_mm)] * wall_mm
    vessels.revolved([(0, 0), (28, 0), (34, 70), *inside]).export(tmp_path / "thin.stl")
    # In the air, where no table backs its floor.
    thin = {"shape": "mesh", "file": tmp_path / "thin.stl", "position_m": (-0.3, 0.3, 0.935), "fixed": True}
    marble = {
        "shape": "sphere",
        "radius_m": 0.008,
        "mass_kg": 0.005,
        "position_m": (-0.29, 0.3, 0.92),
    }
    with world_of(engine, cup=thin, marble=marble) as world:
        for height_m in np.linspace(0.92, 1.4, 13).tolist():
            world.set_pose("marble", (-0.29, 0.3, height_m))
            world.advance(110)
            assert world.pose("marble")[0][2] == pytest.approx(0.908 + wall_mm / 1000, abs=0.002), height_m


def test_a_mesh_that_has_long_been_at_rest_falls_when_its_support_is_taken(tmp_path):
    cup().export(tmp_path / "cup.stl")
    box = {"shape": "box", "size_m": (0.08, 0.08, 0.04), "position_m": (-0.3, 0.3)}
    top = {"shape": "mesh", "file": tmp_path / "cup.stl", "position_m": (-0.3, 0.3, 0.875)}
    with world_of("pybullet", box=box, cup=top) as world:
        world.advance(600)
        assert world.touching("cup") == {"box"}
        world.set_pose("box", (-0.3, -0.3, 0.82))
        world.advance(100)
        assert world.pose("cup")[0][2] == pytest.approx(TABLE_HEIGHT_M + 0.035, abs=0.001)
