"""How long a mesh takes to prepare, the first time and later, and how well its hollows are kept.

python benchmarks/mesh_preparation.py FILE... [--scale 1]

Times are the processor's. The fill is how far the convex pieces stand out from the mesh at the worst of 100
places. It is measured to the triangles themselves, and not on the grid that made the pieces.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

from robolab_ros.physics import decomposition, meshes
from robolab_ros.physics.geometry import Geometry
from robolab_ros.physics.hulls import hull_triangles
from robolab_ros.physics.voxels import Voxels


def fill_m(geometry: Geometry) -> float:
    faces_m = np.concatenate([hull_triangles(corners_m) for corners_m, _ in geometry.pieces])
    solid = trimesh.Trimesh(**trimesh.triangles.to_kwargs(faces_m))
    points_m, voxels = trimesh.sample.sample_surface(solid, 300_000, seed=0)[0], Voxels(geometry.triangles_m)
    points_m = points_m[voxels.are_outside(points_m)]
    worst_m, triangles_m = 0.0, geometry.triangles_m
    for point_m in points_m[np.argsort(-voxels.distances_m(points_m))[:100]]:
        is_near = (np.abs(point_m - triangles_m.mean(axis=1)) < np.ptp(triangles_m, axis=1) + 0.02).all(
            axis=1
        )
        nearest_m = trimesh.triangles.closest_point(
            triangles_m[is_near], np.tile(point_m, (is_near.sum(), 1))
        )
        worst_m = max(worst_m, float(np.nanmin(np.linalg.norm(nearest_m - point_m, axis=1))))
    return worst_m


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    options = parser.parse_args()
    decomposition.warm_up()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROBOLAB_CACHE_DIR"] = folder
        print(f"{'mesh':24} faces  first s  later s  pieces  fill mm  warned")
        for path in options.files:
            times_s = []
            for _ in range(2):
                meshes._load.cache_clear()
                start_s = time.process_time()
                (mesh := meshes.prepare_mesh(path, options.scale)).form(0.001)
                times_s.append(time.process_time() - start_s)
            print(
                f"{path.name:24}{len(mesh.geometry.triangles_m):6}{times_s[0]:9.1f}{times_s[1]:9.2f}"
                f"{len(mesh.pieces_m):8}{1000 * fill_m(mesh.geometry):9.2f}  {'yes' if mesh.fault else 'no'}",
                flush=True,
            )


if __name__ == "__main__":
    main()
