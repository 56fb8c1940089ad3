"""What is inside a mesh, even one with holes, overlapping parts or faces that are wound the wrong way.

The triangles are drawn into a grid, and the outside is all that a flood from the edge of the grid reaches.
"""

import math

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree

from robolab_ros.arrays import Bools, Floats, Ints
from robolab_ros.compiled import compiled
from robolab_ros.physics.hulls import area_vectors
from robolab_ros.robots.kinematics import dot, minus, plus, times, vector

_CELL_M, _MOST_CELLS, _MOST_SURFACE_CELLS = 0.0008, 12e6, 4e5
_CRACK_M = 0.001
_SMALL_HOLE = 0.08
"""Of the mesh's area. A larger one is the mouth of a vessel with walls of no thickness."""


class Voxels:
    def __init__(self, triangles_m: Floats) -> None:
        low_m, high_m = triangles_m.min(axis=(0, 1)), triangles_m.max(axis=(0, 1))
        self.area_m2 = float(np.linalg.norm(area_vectors(triangles_m), axis=1).sum())
        self.cell_m = max(
            _CELL_M,
            float((high_m - low_m).prod() / _MOST_CELLS) ** (1 / 3),
            math.sqrt(self.area_m2 / _MOST_SURFACE_CELLS),
        )
        self._low_m = low_m - 2.5 * self.cell_m
        self._shape = np.ceil((high_m - self._low_m) / self.cell_m).astype(int) + 3
        self._drawn = np.zeros(self._shape, bool)
        skin_m = _draw(np.ascontiguousarray(triangles_m - self._low_m), self.cell_m, self._drawn)
        self._skin = KDTree(skin_m + self._low_m, balanced_tree=False)
        regions = ndimage.label(~self._drawn)[0]
        self._outside = regions == regions[0, 0, 0]

    def are_outside(self, points_m: Floats) -> Bools:
        """False also in a cell that the surface passes through."""
        cells = ((points_m - self._low_m) / self.cell_m).astype(int).clip(0, self._shape - 1)
        outside: Bools = self._outside[tuple(cells.T)]
        return outside

    def distances_m(self, points_m: Floats) -> Floats:
        """To the surface. Each is up to half a cell too large beside it, and much less farther off."""
        distances_m: Floats = self._skin.query(points_m)[0]
        return distances_m

    def volume(self, triangles_m: Floats) -> tuple[float, Floats]:
        """In m³, and its centre. Both are exact if `triangles_m` are one closed surface."""
        # A cell of the surface counts as half full.
        halves = 2 * (~self._outside).astype(np.uint8) - self._drawn
        sums = [halves.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))]
        centre = np.array([np.average(np.arange(len(each)) + 0.5, weights=each) for each in sums])
        volume_m3, centre_m = float(sums[0].sum()) / 2 * self.cell_m**3, self._low_m + centre * self.cell_m
        cones_m3 = np.linalg.det(triangles_m - centre_m) / 6
        if abs(cones_m3.sum() - volume_m3) > 0.02 * volume_m3 + 0.05 * self.area_m2 * self.cell_m:
            return volume_m3, centre_m
        return float(cones_m3.sum()), centre_m + cones_m3 @ (triangles_m - centre_m).sum(
            axis=1
        ) / 4 / cones_m3.sum()


def patches_m(corners_m: Floats, rim_edges: Ints, area_m2: float) -> Floats:
    """Fans of triangles that close a mesh's small holes, and the underside that a scanner did not see.

    `rim_edges` are those of only one triangle.
    """
    used, edges = np.unique(rim_edges, return_inverse=True)
    points_m, edges = corners_m[used], edges.reshape(-1, 2)
    links = np.vstack([edges, KDTree(points_m).query_pairs(_CRACK_M, output_type="ndarray")])
    graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), (len(used),) * 2)
    loops = sparse.csgraph.connected_components(graph, directed=False)[1][edges[:, 0]]
    fans_m, bottom_m, height_m = [np.empty((0, 3, 3))], corners_m[:, 2].min(), np.ptp(corners_m[:, 2])
    for loop in np.unique(loops):
        ends_m = points_m[edges[loops == loop, ::-1]]
        fan_m = np.concatenate([ends_m, np.tile(ends_m.mean(axis=(0, 1)), (len(ends_m), 1, 1))], axis=1)
        areas = area_vectors(fan_m)
        fan_m2 = np.linalg.norm(areas, axis=1).sum()
        # The two sides of a crack run opposite ways, so their fans cancel.
        is_hole = np.linalg.norm(areas.sum(axis=0)) > fan_m2 / 3
        if is_hole and (fan_m2 < _SMALL_HOLE * area_m2 or ends_m[..., 2].max() < bottom_m + height_m / 5):
            fans_m.append(fan_m)
    return np.concatenate(fans_m)


@compiled
def _draw(triangles_m: Floats, cell_m: float, drawn: Bools) -> Floats:
    """Mark each cell that a triangle passes through. Returns a point of the surface in each."""
    points_m, count = np.empty((drawn.size // 64 + 64, 3)), 0
    for index in range(len(triangles_m)):
        tip_m = vector(triangles_m[index, 0])
        left_m, right_m = (
            minus(vector(triangles_m[index, 1]), tip_m),
            minus(vector(triangles_m[index, 2]), tip_m),
        )
        across_m = minus(right_m, left_m)
        lines = int(3 * math.sqrt(max(dot(left_m, left_m), dot(right_m, right_m))) / cell_m) + 1
        for line in range(lines + 1):
            share = line / lines
            steps = int(3 * share * math.sqrt(dot(across_m, across_m)) / cell_m) + 1
            for step in range(steps + 1):
                x, y, z = plus(tip_m, times(share, plus(left_m, times(step / steps, across_m))))
                cell = int(x / cell_m), int(y / cell_m), int(z / cell_m)
                if not drawn[cell]:
                    if count == len(points_m):
                        points_m = np.concatenate((points_m, points_m))
                    drawn[cell] = True
                    points_m[count, 0], points_m[count, 1], points_m[count, 2] = x, y, z
                    count += 1
    return points_m[:count]
