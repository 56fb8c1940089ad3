"""Pick and place from above, by friction alone. Each step is planned from what was just measured.

RefusedError means that a step was not tried, and any other RobolabError that it was tried and failed.
"""

import math
from collections.abc import Iterable

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.manipulation import grasps
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, Side
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.pose import Pose, rotation_matrix
from robolab_ros.robots.model import MARGIN_M
from robolab_ros.teleop.station import Station

Target = str | tuple[float, float]
"""A container to put it in, an object to put it on, or x and y on the table."""

_HOVER_M, _DROP_M = 0.07, 0.001
_EXACT_M, _BACK_OFF_M, _NEAR_ENOUGH_M = 3e-4, 0.002, 0.004
_MOST_SPOTS = 6
_ASIDE_RAD = 0.8
_SETTLE_S = 0.3


def pick_and_place(station: Station, name: str, target: Target) -> None:
    """Pick up the object `name` by friction, and put it in, on or at `target`.

    With the nearest arm that reaches both. If none does, one arm leaves the object between the two.
    """
    sides = _nearest_first(station, _item(station, name).position_m)
    if isinstance(target, str):
        _item(station, target)
    if target == name:
        raise RefusedError(f"{name} cannot be put on itself")
    takers = [side for side in sides if station.world.held(side) == name or _grasp(station, side, name)]
    givers = [side for side in sides if _can_put(station, side, name, target)]
    if not takers:
        raise RefusedError(_why_no_grasp(station, name))
    if not givers:
        raise RefusedError(f"there is no room within reach for {name} at {target}")
    if not (both := [side for side in takers if side in givers]):
        pick(station, name, takers[0])
        x_m, y_m, _ = np.mean([arm.mount_m for arm in station.cell.arms.values()], axis=0)
        between = Pose((x_m - 0.4 * station.cell.scale, y_m, TABLE_HEIGHT_M), (0, 0, 0, 1))
        _put_down(station, takers[0], name, _free_spots(station, takers[0], name, between, (0.1, 0.05)))
        station.home()
    place(station, pick(station, name, (both or givers)[0]), target)


def pick(station: Station, name: str, side: Side | None = None) -> Side:
    """Take the object and lift it. Returns the arm: `side`, or else the nearest that can."""
    for each in [side] if side else _nearest_first(station, _item(station, name).position_m):
        if station.world.held(each) == name:
            return each
        if found := _grasp(station, each, name):
            grasp, opening = found
            station.controller.set_gripper(each, opening)
            for pose in (_above(station, grasp), grasp):
                _go(station, each, pose, name)
            station.grip(each, 0.0)
            station.move_to(each, _above(station, grasp))
            if station.world.held(each) != name:
                raise RobolabError(f"{name} slipped out of the gripper")
            return each
    raise RefusedError(_why_no_grasp(station, name))


def place(station: Station, side: Side, target: Target) -> None:
    """Put down what this arm holds, let go and back off. Raises RobolabError unless it then rests there."""
    world = station.world
    if (name := world.held(side)) is None:
        raise RefusedError(f"the {side} gripper holds nothing")
    _put_down(station, side, name, _spots(station, side, name, target))
    if not isinstance(target, str):
        arrived = math.dist(world.pose(name)[0][:2], target) < 0.01 and "table" in world.touching(name)
    elif world.spec.objects[target].shape == "container":
        arrived = world.rests_in(name, target)
    else:
        arrived = target in world.touching(name) and "table" not in world.touching(name)
    if not arrived:
        raise RobolabError(f"{name} did not come to rest at {target}")


def _put_down(station: Station, side: Side, name: str, spots_m: list[Floats]) -> None:
    item, tool, gripper = _item(station, name), station.pose(side), station.cell.arms[side].gripper
    others, mount_m = _others(station, name), station.cell.arms[side].mount_m
    poses = (
        pose
        for spot_m in spots_m
        for turn_rad in [_bearing_rad(mount_m, spot_m) - _bearing_rad(mount_m, tool.position_m)]
        for pose in grasps.releases(item, tool, spot_m, turn_rad, others, gripper)
    )
    if not (
        release := next(
            (pose for pose in poses if _reaches(station, side, pose.moved((0, 0, _DROP_M)))), None
        )
    ):
        raise RefusedError(f"there is no room within reach to put {name} down there")
    for share in (1, 0):
        # The object may have shifted in the fingers on the way.
        item, tool = _item(station, name), station.pose(side)
        above_m = tool.position_m[2] - item.position_m[2] + grasps.extents_m(item)[2]
        level_m = spots_m[0][2] + _DROP_M + above_m + share * _HOVER_M * station.cell.scale
        release = release.moved((0, 0, level_m - release.position_m[2]))
        _go(station, side, release, f"the place for {name}")
        if station.world.held(side) != name:
            raise RobolabError(f"{name} slipped out of the gripper")
    gap_m = gripper.gap_m(station.world.opening(side))
    station.grip(side, gripper.opening_for(gap_m + 2 * grasps.room_m(gripper)))
    if gripper.fixed_jaw_m is not None:
        # That jaw still touches the object, and would drag it up.
        release = release.moved(math.copysign(_BACK_OFF_M, gripper.fixed_jaw_m) * release.rotation[:, 0])
        station.move_to(side, release)
    station.move_to(side, _above(station, release))
    for _ in range(10):
        if not station.world.is_at_rest(name):
            station.wait(_SETTLE_S)


def _grasp(station: Station, side: Side, name: str) -> tuple[Pose, float] | None:
    """The best pose that this arm reaches, and the opening to come down with."""
    gripper, item = station.cell.arms[side].gripper, _item(station, name)
    if station.world.spec.objects[name].fixed or station.world.held(side):
        return None
    for pose, width_m in grasps.grasps(item, _others(station, name), gripper, station.pose(side)):
        # A swinging jaw dips below the fingertips on its way, and must clear the table too.
        raised = (pose.moved((0, 0, share * gripper.widest_m)) for share in (0.0, 0.04, 0.08))
        if grasp := next((each for each in raised if _reaches(station, side, each)), None):
            return grasp, gripper.opening_for(width_m + 2 * grasps.room_m(gripper))
    return None


def _why_no_grasp(station: Station, name: str) -> str:
    item, (side, arm) = _item(station, name), next(iter(station.cell.arms.items()))
    if station.world.spec.objects[name].fixed:
        return f"{name} is fixed in place"
    if not grasps.grasps(item, (), arm.gripper, station.pose(side)):
        return (
            f"{name} has no upright sides less than the gripper's {1000 * arm.gripper.widest_m:.0f} mm apart"
        )
    return f"no free gripper can reach {name} from above"


def _spots(station: Station, side: Side, name: str, target: Target) -> list[Floats]:
    if not isinstance(target, str):
        spots_m = _free_spots(station, side, name, Pose((*target, TABLE_HEIGHT_M), (0, 0, 0, 1)), (0.0, 0.0))
        return spots_m[:1] if (2 * np.abs(target) < station.cell.table_size_m).all() else []
    base = _item(station, target)
    top = Pose((*base.position_m[:2], grasps.top_m(base)), base.orientation)
    if station.world.spec.objects[target].shape == "container":
        return _free_spots(station, side, name, top, np.divide(base.size_m[:2], 2).tolist())
    return [np.array(top.position_m)]


def _free_spots(
    station: Station, side: Side, name: str, middle: Pose, halves_m: Iterable[float]
) -> list[Floats]:
    gripper = station.cell.arms[side].gripper
    spots_m = grasps.free_spots(_item(station, name), middle, list(halves_m), _others(station, name), gripper)
    return list(spots_m)[:_MOST_SPOTS]


def _can_put(station: Station, side: Side, name: str, target: Target) -> bool:
    """Roughly, since it is not known yet how the object will lie in the gripper."""
    lowest_m = station.cell.arms[side].gripper.fingertip_m + 2 * MARGIN_M
    up_m = (0, 0, max(grasps.extents_m(_item(station, name))[2], lowest_m) + _NEAR_ENOUGH_M)
    now, spots_m = station.pose(side), _spots(station, side, name, target)
    poses = (Pose.from_matrix(spot_m + up_m, grasps.straight_down(now)) for spot_m in spots_m)
    return any(
        _reaches(station, side, pose.moved(turn_rad=(0, 0, turn)))
        for pose in poses
        for turn in (0, 1.6, -1.6)
    )


def _reaches(station: Station, side: Side, pose: Pose) -> bool:
    """Whether the arm can hold the pose, and the one above it, without touching the table or itself."""
    model = station.controller.models[side]
    near = np.array(model.arm.home)
    for each in (pose, _above(station, pose)):
        rows = model.inverse(each, near)
        if len(rows):
            rows = rows[(model.pose_errors_m(rows, each) < _EXACT_M) & model.is_clear(rows, None, MARGIN_M)]
        if not len(rows):
            return False
        near = rows[0]
    return True


def _go(station: Station, side: Side, pose: Pose, what: str) -> None:
    reached = station.move_to(side, pose)
    if not reached and station.controller.status(side).reason == "other_arm":
        _make_way(station, "left" if side == "right" else "right")
        reached = station.move_to(side, pose)
    if not reached and station.pose(side).distance_to(pose)[0] > _NEAR_ENOUGH_M:
        reason = station.controller.status(side).message or "something is in the way"
        raise RobolabError(f"the {side} arm did not reach {what}: {reason}")


def _make_way(station: Station, side: Side) -> None:
    """Swing this arm's home pose outwards about its base, keeping what it holds."""
    model, (x_m, y_m, _) = station.controller.models[side], station.cell.arms[side].mount_m
    home, turn_rad = model.tool_pose(np.array(model.arm.home)), (0, 0, -math.copysign(_ASIDE_RAD, y_m))
    arm_m = np.subtract(home.position_m, (x_m, y_m, 0.0))
    station.move_to(side, home.moved(rotation_matrix(turn_rad) @ arm_m - arm_m, turn_rad))


def _above(station: Station, pose: Pose) -> Pose:
    return pose.moved((0, 0, _HOVER_M * station.cell.scale))


def _item(station: Station, name: str) -> SceneObject:
    """Raises RefusedError for an unknown name."""
    station.world.pose(name)
    return next(item for item in station.world.objects() if item.name == name)


def _others(station: Station, name: str) -> list[SceneObject]:
    return [item for item in station.world.objects() if item.name != name]


def _nearest_first(station: Station, position_m: Iterable[float]) -> list[Side]:
    return sorted(
        station.cell.arms, key=lambda side: math.dist(station.cell.arms[side].mount_m, [*position_m])
    )


def _bearing_rad(mount_m: Iterable[float], position_m: Iterable[float]) -> float:
    x_m, y_m, _ = np.subtract([*mount_m], [*position_m])
    return math.atan2(y_m, x_m)
