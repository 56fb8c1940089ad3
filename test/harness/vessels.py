"""Meshes of our own, as a CAD program would save them, and scenes of them with no physics."""

import numpy as np
import pytest

from robolab_ros.manipulation import Snapshot
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion import Pose
from robolab_ros.physics.meshes import prepare_mesh

# Radius and height, in millimetres.
PROFILES = {
    "cup": [(0, 0), (28, 0), (34, 70), (31.5, 70), (25.8, 2), (0, 2)],
    "bowl": [(0, 0), (35, 0), (65, 22), (75, 50), (71, 50), (62, 25), (34, 4), (0, 4)],
    "plate": [(0, 0), (62, 0), (90, 14), (88, 16), (61, 3), (0, 3)],
    "bottle": [(0, 0), (24, 0), (24, 95), (10, 125), (10, 150), (0, 150)],
    "ring": [(11, 0), (32, 0), (32, 30), (11, 30), (11, 0)],
}


def revolved(profile_mm, sections=40):
    return pytest.importorskip("trimesh").creation.revolve(np.array(profile_mm) / 1000, sections=sections)


def saved(folder):
    """The file of each profile."""
    for name, profile_mm in PROFILES.items():
        revolved(profile_mm).export(folder / f"{name}.stl")
    return {name: folder / f"{name}.stl" for name in PROFILES}


def item(name, shape, x_m=0.0, y_m=0.0, bottom_m=0.0, orientation=(0, 0, 0, 1)):
    """`shape` is a file or the sides of a box. `bottom_m` is from the table."""
    mesh = None if isinstance(shape, tuple) else prepare_mesh(shape, 1.0)
    size_m, uri = (mesh.size_m, mesh.uri) if mesh else (shape, "")
    orientation = Pose((0, 0, 0), orientation).orientation
    at_origin = SceneObject(name, "cube", "", (0, 0, 0, 1), size_m, (0, 0, 0), orientation, uri)
    z_m = TABLE_HEIGHT_M + bottom_m - scene(at_origin).body(name).bottom_m
    return SceneObject(name, "cube", "", (0, 0, 0, 1), size_m, (x_m, y_m, z_m), orientation, uri)


def scene(*items, held=None):
    return Snapshot(0.0, {}, {}, {}, {"right": held}, {each.name: each for each in items})
