"""The handle of a drawer, a door or a lid, found from its shape, and the grasps of it.

A joint keeps a handle from squirming out of the fingers. So the pads need no opposite faces, as they do on a
loose object: they can take a square bar by its edges, from wherever the hand has room.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.bodies import UP, MeasuredObject
from robolab_ros.manipulation.fingers import Grasp, solid_of
from robolab_ros.manipulation.joints import MeasuredJoint, moved_by
from robolab_ros.manipulation.pinches import unit
from robolab_ros.manipulation.reach import ArmReach
from robolab_ros.manipulation.snapshot import Snapshot

FACING = math.cos(math.radians(20))

_SLANTED = math.cos(math.radians(45))
_LEAST_M = 0.008
"""A handle stands out by this much or more."""
_FRONT = 0.65
"""Of the area that faces forwards, this share is taken to be no part of a handle."""
_LEVERAGE = 0.1
"""Of two that stand out alike, the one further from a hinge is preferred."""
_TURNS_RAD = np.radians((0, 22.5, 45, 67.5))
# Costs, beside 1 for a radian of tilt: of a grip by the very tips, and of lengths in widest gaps.
_SHALLOW, _AWAY, _WIDTH = 1.0, 4.0, 0.5


def handle_of(world: Snapshot, joint: MeasuredJoint, by_edge: bool = False) -> tuple[MeasuredObject, Floats]:
    """The link that has the handle, which may be one that this joint's link carries, and a point in it.

    It is what stands out on the side that leads as the link opens. Failing that, or if that is asked for,
    it is the far or top edge.
    """
    assert joint.ends
    links = moved_by(world, joint)
    surfaces = [surface_of(link) for link in links]
    points_m, normals = (np.vstack(each) for each in zip(*surfaces, strict=True))
    ahead = unit(math.copysign(1, joint.ends[1] - joint.ends[0]) * joint.velocity_m(links[0].centre_m))
    # A door's middle is not in line with its hinge, so it moves at a slant to the door's own face.
    ahead = unit(ahead + normals[normals @ ahead > _SLANTED].sum(axis=0))
    # A sliding door leads with its edge, and has its handle on the side that is turned away from its case.
    sides = np.array([way for axis in links[0].rotation.T for way in (axis, -axis) if abs(way @ ahead) < 0.5])
    outwards = sides[np.argmax(sides @ (links[0].centre_m - world.position(joint.spec.parent)))]
    levers_m, slides = np.linalg.norm(joint.velocity_m(points_m), axis=-1), joint.kind == "prismatic"
    scores_m, deep_m = points_m @ (ahead + UP) if slides else levers_m, _LEAST_M
    ways = (ahead, outwards) if slides else (ahead,)
    for way in () if by_edge else ways:
        # The foremost point need not be on a face that looks forwards: a ball has next to none.
        faces_m = (along_m := points_m @ way)[normals @ way > FACING]
        if len(faces_m) and (out_m := along_m.max() - np.quantile(faces_m, _FRONT)) > _LEAST_M:
            scores_m, deep_m = along_m + _LEVERAGE * levers_m, max(out_m / 2, _LEAST_M)
            break
    handle_m = points_m[scores_m > scores_m.max() - deep_m]
    # The middle of two knobs, or of a bow, is in the air.
    nearest_m = handle_m[np.linalg.norm(handle_m - handle_m.mean(axis=0), axis=1).argmin()]
    middle_m = handle_m[np.linalg.norm(handle_m - nearest_m, axis=1) < 2 * deep_m].mean(axis=0)
    owners = np.repeat(range(len(links)), [len(each_m) for each_m, _ in surfaces])
    return links[owners[scores_m.argmax()]], middle_m


def handle_grasps(reach: ArmReach, link: MeasuredObject, handle_m: Floats, turn: Floats) -> list[Grasp]:
    """Those with room for the gripper. The best points down, both now and after the link's `turn`."""
    around = solid_of(*(body for body in reach.world.standing.values() if body.name != link.name))
    outward = unit((handle_m - reach.model.arm.mount_m) * (1, 1, 0))
    now, found = reach.world.tools[reach.side].rotation[:, 0], []
    for rotation in link.rotation @ _rotations():
        frame, (across, _, way) = np.eye(4), rotation.T
        frame[:3, :3], frame[:3, 3] = rotation, handle_m
        # No arm comes at it from below.
        if way[2] < 0.2 and (grasp := reach.shape.fitted(link, around, frame)):
            ways = np.array([way, turn @ way])
            cost = (np.arccos((-ways @ UP).clip(-1, 1)) + (-ways @ outward).clip(0) / 2).max()
            cost -= 0.01 * across @ now
            # With fewer than six axes, the tool stays in the upright plane through the arm's base.
            cost += 5 * abs(way @ np.cross(UP, outward)) * (len(reach.model.lower) < 6)
            lengths_m = _AWAY * math.dist(grasp.pinch_m, handle_m) + _WIDTH * grasp.width_m
            cost += _SHALLOW * grasp.is_shallow + grasp.slant_rad + lengths_m / reach.gripper.widest_m
            found.append(replace(grasp, cost=cost))
    return sorted(found, key=lambda grasp: grasp.cost)


def surface_of(body: MeasuredObject) -> tuple[Floats, Floats]:
    """Points all over it, and their normals, in the world."""
    points_m, normals = body.geometry.surface
    return points_m @ body.rotation.T + body.centre_m, normals @ body.rotation.T


@cache
def _rotations() -> Floats:
    """The 24 that lay the axes on the axes, each then turned in steps about any one of them."""
    from scipy.spatial.transform import Rotation

    turns = Rotation.from_rotvec([turn * axis for turn in _TURNS_RAD for axis in np.eye(3)]).as_matrix()
    every: Floats = (turns[:, None] @ Rotation.create_group("O").as_matrix()).reshape(-1, 3, 3)
    return every[np.unique(every.round(6) + 0.0, axis=0, return_index=True)[1]]
