"""An object as it lies in the fingers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.bodies import MeasuredObject
from robolab_ros.motion.pose import Pose


@dataclass(frozen=True, eq=False)
class Load:
    """An object in the fingers: its centre and axes in the tool frame."""

    body: MeasuredObject
    centre_m: Floats
    rotation: Floats
    riders: tuple[str, ...] = ()
    """What it contains. With any, it is carried upright and gently."""
    width_m: float = 0.0
    """Between the pads, if that is known. A cup may be held by its rim, or round its outside."""

    @staticmethod
    def of(body: MeasuredObject, tool: Pose, riders: Iterable[str] = (), width_m: float = 0.0) -> "Load":
        inverse = tool.rotation.T
        centre_m = inverse @ (body.centre_m - tool.position_m)
        return Load(body, centre_m, inverse @ body.rotation, tuple(riders), width_m)

    @property
    def may_swing(self) -> bool:
        """The pads may meet a mesh at two points only, or far from its centre of mass."""
        return bool(self.body.mesh)

    def tool_for(self, placed: MeasuredObject) -> Pose:
        rotation = placed.rotation @ self.rotation.T
        return Pose.from_matrix(placed.centre_m - rotation @ self.centre_m, rotation)

    def upright_tool_for(self, placed: MeasuredObject) -> Pose:
        """Pointing straight down. An object that is held at a slant then comes down on an edge."""
        x, y, _ = placed.rotation @ self.rotation[0]
        return self.turned_tool_for(placed, Pose((0, 0, 0)).moved(turn_rad=(0, 0, math.atan2(y, x))).rotation)

    def turned_tool_for(self, placed: MeasuredObject, rotation: Floats) -> Pose:
        """With that rotation, and the object over its place and just touching it."""
        slanted = replace(self.body, centre_m=rotation @ self.centre_m, rotation=rotation @ self.rotation)
        at_m = slanted.standing(placed.centre_m, placed.bottom_m).centre_m - slanted.centre_m
        return Pose.from_matrix(at_m, rotation)
