"""One arm of a cell as a chain of joints: which frame carries each link, its levers, and its dynamics."""

from functools import cached_property, lru_cache
from xml.etree.ElementTree import fromstring

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.models.cell import Cell, Mimic
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.robots.distances import Shape
from robolab_ros.robots.kinematics import JOINT, place_all, point_jacobian
from robolab_ros.robots.tree import Tree, inertia_of


class Linkage:
    """Frame 0 is the world, then comes one for each joint that the angles move, and last the tool's."""

    def __init__(self, cell: Cell, side: Side) -> None:
        self._tree, self._arm = _tree(cell.urdf), cell.arms[side]
        self._carriers, self._links = {self._tree.root: 0}, [self._tree.root]
        frames, rows, travels_m = self._tree.frames(self._tree.root), [], []
        for joint in self._tree.below(self._tree.root):
            gear, parent = joint.mimic or Mimic(joint.name), self._carriers[joint.parent]
            self._carriers[joint.child] = parent
            if gear.leader in self._arm.joints:
                origin = np.linalg.solve(frames[self._links[parent]], frames[joint.parent]) @ joint.origin
                # A URDF's text rounds a right angle, which would tilt the axes by a hair.
                turn = origin[:3, :3]
                origin[:3, :3] = turn.round() if np.allclose(turn, turn.round(), 0, 1e-7) else turn
                slides, column = joint.kind == "prismatic", self._arm.joints.index(gear.leader)
                rows.append((parent, origin, joint.axis, slides, column, gear.multiplier, gear.offset))
                travels_m.append(slides * max(abs(joint.limit.lower), abs(joint.limit.upper)))
                self._carriers[joint.child] = len(rows)
                self._links.append(joint.child)
        self.palm, tool = self.places(1.0)[self._arm.tool_link]
        """The frame of the link that carries the gripper."""
        self.chain = np.array([*rows, (self.palm, tool, (0, 0, 1), False, 0, 0.0, 0.0)], JOINT)
        self._spans_m = np.linalg.norm(self.chain["origin"][:, :3, 3], axis=1) + np.append(travels_m, 0.0)

    def places(self, opening: float) -> dict[str, tuple[int, Floats]]:
        """For each link, the frame that carries it and its pose there, with the gripper at that opening."""
        gripper = self._arm.gripper
        positions = dict(zip(gripper.joints, gripper.positions(opening), strict=True))
        frames = self._tree.frames(self._tree.root, positions)
        inverses = np.linalg.inv([frames[link] for link in self._links])
        return {link: (at, inverses[at] @ frames[link]) for link, at in self._carriers.items()}

    def levers_m(self, shape: Shape) -> Floats:
        """For each joint of the chain, a bound on how far one unit of it moves any point of the shape."""
        levers_m, at = np.zeros(len(self.chain)), shape.frame - 1
        radius_m = float(np.linalg.norm(shape.corners_m, axis=1).max()) + shape.radius_m
        along_m = shape.corners_m @ self.chain[at]["axis"]
        lever_m = float(np.sqrt(np.abs((shape.corners_m**2).sum(axis=1) - along_m**2).max())) + shape.radius_m
        while at >= 0:
            levers_m[at] = 1.0 if self.chain[at]["slides"] else max(lever_m, 1e-9)
            lever_m = radius_m = radius_m + self._spans_m[at]
            at = self.chain[at]["parent"] - 1
        return levers_m

    def dynamics(self, angles: Floats) -> tuple[Floats, Floats]:
        """The efforts that hold the arm up, g = Σ m Jvᵀ(0, 0, 9.81), and M = Σ m JvᵀJv + JωᵀI Jω."""
        carriers, masses_kg, centres_m, tensors = self._inertias
        frames = place_all(self.chain, angles[None])[0]
        jacobians = np.array(
            [
                point_jacobian(self.chain, frames, carrier, centre_m, len(angles))
                for carrier, centre_m in zip(carriers, centres_m, strict=True)
            ]
        )
        linear, spins = jacobians[:, :3], frames[carriers, :3, :3].swapaxes(1, 2) @ jacobians[:, 3:]
        parts = (
            masses_kg[:, None, None] * linear.swapaxes(1, 2) @ linear + spins.swapaxes(1, 2) @ tensors @ spins
        )
        return GRAVITY_M_S2 * masses_kg @ linear[:, 2], parts.sum(axis=0)

    @cached_property
    def _inertias(self) -> tuple[list[int], Floats, Floats, Floats]:
        """Each moving link's carrier and mass, and its centre and tensor in the carrier's frame."""
        links = []
        for link, (carrier, pose) in self.places(1.0).items():
            if carrier:
                mass_kg, own, tensor = inertia_of(self._tree.links[link])
                frame = pose @ own
                links.append((carrier, mass_kg, frame[:3, 3], frame[:3, :3] @ tensor @ frame[:3, :3].T))
        carriers, masses_kg, centres_m, tensors = zip(*links, strict=True)
        return list(carriers), np.array(masses_kg), np.array(centres_m), np.array(tensors)


@lru_cache(maxsize=4)
def _tree(urdf: str) -> Tree:
    return Tree(fromstring(urdf))
