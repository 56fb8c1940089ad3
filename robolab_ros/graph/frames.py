"""What `/tf` and `/tf_static` carry, as bytes: the links of a URDF, and the loose objects."""

from collections.abc import Sequence

import numpy as np

from robolab_ros.graph.specs import LATCHED, Qos, Topic
from robolab_ros.graph.transforms import TF_TOPIC, TF_TYPE, Transforms, TransformTemplate
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.trajectory import JointSample

TF = Topic(
    TF_TOPIC, TF_TYPE, "The moving joints and the loose objects, as measured.", Qos(100, droppable=True)
)
TF_STATIC = Topic("/tf_static", TF_TYPE, "The fixed joints.", LATCHED)

_WORLD = "world"
_IDENTITY = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)


class Frames:
    """One tree under `world`. An object's frame has its name, with `_object` added if a link has that."""

    def __init__(self, urdf: str) -> None:
        self._joints = joints = Transforms(urdf)
        self._links = {_WORLD, *joints.links}
        self._moving = [pair for pair, fixed in zip(joints.pairs, joints.fixed, strict=True) if not fixed]
        self._template, self._objects = TransformTemplate(self._moving), np.zeros((0, 7))

    def static(self, time_ns: int) -> bytes:
        """Physics loads a URDF at the origin, so a root of another name is tied to `world` there."""
        joints = self._joints
        roots = self._links - {child for _, child in joints.pairs}
        ties = [(_WORLD, root) for root in sorted(roots) if _WORLD not in joints.links and root != _WORLD]
        pairs = [pair for pair, fixed in zip(joints.pairs, joints.fixed, strict=True) if fixed]
        poses = np.vstack([joints.poses((), ())[joints.fixed], *[_IDENTITY] * len(ties)])
        return TransformTemplate(pairs + ties).message(time_ns, poses)

    def place(self, objects: Sequence[SceneObject]) -> None:
        poses = {
            item.name + "_object" * (item.name in self._links): (*item.position_m, *item.orientation)
            for item in objects
            if item.name
        }
        self._objects = np.array(list(poses.values())).reshape(-1, 7)
        pairs = (*self._moving, *((_WORLD, name) for name in poses))
        if pairs != self._template.pairs:
            self._template = TransformTemplate(pairs)

    def moving(self, time_ns: int, joints: JointSample | None) -> bytes:
        named = (joints.joint_names, joints.positions) if joints else ((), ())
        poses = self._joints.poses(*named)[~self._joints.fixed]
        return self._template.message(time_ns, np.vstack([poses, self._objects]))
