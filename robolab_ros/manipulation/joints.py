"""An object's joints, worked out from where its links are measured to be. So they are the same live."""

from dataclasses import dataclass

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.manipulation.relations import Relations
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.motion.pose import rotation_matrix
from robolab_ros.physics.jointed import PassiveJoint
from robolab_ros.physics.things import assembly_of


@dataclass(frozen=True, eq=False)
class MeasuredJoint:
    """In the `world` frame, and in metres or radians."""

    spec: PassiveJoint
    position: float
    point_m: Floats
    """On its axis."""
    axis: Floats
    ends: tuple[float, float] | None
    """Where it is closed, and where it is open. One that turns for ever has neither."""

    @staticmethod
    def of(world: Relations, spec: PassiveJoint, ends: tuple[float, float] | None) -> "MeasuredJoint":
        parent = world.pose(spec.parent)
        frame, position = spec.frame(parent), spec.position(parent, world.pose(spec.link))
        return MeasuredJoint(spec, position, frame[:3, 3], frame[:3, :3] @ spec.axis, ends)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def link(self) -> str:
        """The object that it carries."""
        return self.spec.link

    @property
    def kind(self) -> str:
        return self.spec.kind

    @property
    def share(self) -> float:
        """From 0, closed, to 1, fully open."""
        return (self.position - self.ends[0]) / (self.ends[1] - self.ends[0]) if self.ends else 0.0

    def motion(self, by: float) -> tuple[Floats, Floats]:
        """R and t, such that a point p of its link goes to R p + t as it moves on by that much."""
        if self.kind == "prismatic":
            return np.eye(3), by * self.axis
        turn = rotation_matrix(by * self.axis)
        return turn, self.point_m - turn @ self.point_m

    def velocity_m(self, point_m: Floats) -> Floats:
        """How a point of its link moves, for each metre or radian."""
        return self.axis if self.kind == "prismatic" else np.cross(self.axis, point_m - self.point_m)


def measured_joints(world: Relations, name: str) -> list[MeasuredJoint]:
    """All of an object's, or the one that carries a link."""
    if not isinstance(world, Snapshot):
        return []
    for owner, spec in world.specs.items():
        # The objects are listed before the links.
        assembly = assembly_of(owner, spec, world.cell) if name.startswith(owner) else None
        joints = [joint for joint in assembly.joints if name in (owner, joint.link)] if assembly else []
        if assembly and joints:
            return [MeasuredJoint.of(world, joint, assembly.ends.get(joint.name)) for joint in joints]
        if owner == name:
            break
    return []


def moved_by(world: Relations, joint: MeasuredJoint) -> list[MeasuredObject]:
    """Its link, and the links that that one carries."""
    names = [joint.link]
    for each in measured_joints(world, joint.spec.owner):
        names += [each.link] * (each.spec.parent in names)
    return [world.bodies[name] for name in names]
