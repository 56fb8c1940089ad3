"""The audit of a table's grasps, from the recorded topics alone."""

import functools
from typing import Any, Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.audit.grasps import GraspAudit, SeenObject
from robolab_ros.bags.contents import contents, stamp_s
from robolab_ros.bags.meshes import restore_meshes
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError, MissingDependencyError
from robolab_ros.graph import common
from robolab_ros.graph.world_topics import SCENE_STATUS, SceneStatus
from robolab_ros.models import mesh_store
from robolab_ros.models.mesh_file import read_mesh

_MARKER_ADD = 0
_SHAPES: dict[int, Literal["cylinder", "sphere"]] = {2: "sphere", 3: "cylinder"}
# Topics overtake one another by less than this, and physics takes longer to restart.
_OVERTAKING_S = 1.0
# A status of release 0.2.0 says neither when nor what, so it stands for all that was heard this near it.
_UNTIMED_S = 0.3


def audit_grasps(bag: Bag) -> GraspAudit | None:
    """None for a recording that is not of the table. If it lacks something, a warning says what."""
    if bag.demo != "teleop" and not bag.has(SCENE_STATUS):
        return None
    needed = (common.ROBOT_DESCRIPTION, common.JOINT_STATES, common.SCENE)
    try:
        if missing := [bag.name_of(topic) for topic in needed if not bag.has(topic)]:
            raise InputError(f"the bag has no messages on {', '.join(missing)}")
        restore_meshes(bag)
        return _audit(bag)
    except (InputError, MissingDependencyError) as error:
        bag.warnings.append(f"the grasps are not audited: {error}")
        return None


def _audit(bag: Bag) -> GraspAudit | None:
    urdf = next((message.data for _, _, message in contents(bag, [common.ROBOT_DESCRIPTION])), "")
    audit, before_s = GraspAudit(urdf, functools.cache(_triangles)), 0.0
    statuses = [(at_s, SceneStatus.model_validate(each)) for _, at_s, each in contents(bag, [SCENE_STATUS])]
    for topic, at_s, message in contents(bag, [common.JOINT_STATES, common.SCENE]):
        if topic is common.JOINT_STATES:
            audit.add_joints(stamp_s(message.header.stamp), message.name, message.position.tolist())
        elif markers := [marker for marker in message.markers if marker.action == _MARKER_ADD]:
            time_s, objects, placed = stamp_s(markers[0].header.stamp), list(map(_seen, markers)), set[str]()
            for heard_s, status in statuses:
                if status.time_s is None:
                    is_meant = abs(at_s - heard_s) < _UNTIMED_S and not status.refusal
                    placed.update(item.name for item in objects if is_meant)
                elif abs(at_s - heard_s) < _OVERTAKING_S and before_s - 1e-6 < status.time_s < time_s + 1e-6:
                    placed.update(status.placed)
            audit.add_scene(time_s, objects, placed)
            before_s = time_s
    audit.finish()
    return audit


def _seen(marker: Any) -> SeenObject:
    at, turn, size = marker.pose.position, marker.pose.orientation, marker.scale
    return SeenObject(
        marker.ns,
        _SHAPES.get(marker.type, "box"),
        (size.x, size.y, size.z),
        (at.x, at.y, at.z),
        (turn.x, turn.y, turn.z, turn.w),
        marker.mesh_resource,
    )


def _triangles(uri: str) -> Floats:
    if not (path := mesh_store.locate(uri)):
        raise InputError(f"the bag does not hold the mesh {uri[:120]}")
    return np.array(read_mesh(path).triangles)
