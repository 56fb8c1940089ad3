"""`/tf` from a URDF and joint positions, as robot_state_publisher would compute it.

The bytes are written here because tf2_msgs is not on PyPI. It is also far cheaper: the message's
layout never changes, so each one is a few array operations on a template.
"""

import struct
from collections.abc import Sequence
from contextlib import suppress
from graphlib import TopologicalSorter
from itertools import compress
from xml.etree import ElementTree

import numpy as np

from robolab_ros.arrays import Bools, Floats
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.graph.cdr import LITTLE_ENDIAN
from robolab_ros.graph.definitions import definition_of
from robolab_ros.graph.scene import scene_from_bytes
from robolab_ros.graph.specs import LATCHED, Qos, Topic
from robolab_ros.models.scene import SceneObject

TF_TOPIC = "/tf"
TF_TYPE = "tf2_msgs/msg/TFMessage"
TF_PERIOD_S = 1 / 30
TF = Topic(
    TF_TOPIC, TF_TYPE, "The moving joints and the loose objects, as measured.", Qos(100, droppable=True)
)
TF_STATIC = Topic("/tf_static", TF_TYPE, "The fixed joints.", LATCHED)

_WORLD = "world"
_IDENTITY = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)


def tf_definition() -> str:
    """From the installed messages: viewers report an error if two topics define a type differently."""
    return definition_of("tf2_msgs", "geometry_msgs/TransformStamped[] transforms")


class TransformTemplate:
    """A serialized TFMessage for fixed pairs of parent and child frames."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.pairs = tuple(pairs)
        body = bytearray(struct.pack("<I", len(pairs)))
        stamps, poses = [], []
        for pair in pairs:
            stamps.append(len(body) // 4)
            body += bytes(8)
            for frame in pair:
                name = frame.encode() + b"\0"
                body += bytes(-len(body) % 4) + struct.pack("<I", len(name)) + name
            body += bytes(-len(body) % 8)
            poses.append(len(body) // 8)
            body += bytes(7 * 8)
        self._size = len(body)
        self._body = np.frombuffer(body + bytes(-len(body) % 8), np.uint8)
        self._stamp_at = np.array(stamps, int)[:, None] + np.arange(2)
        self._pose_at = np.array(poses, int)[:, None] + np.arange(7)

    def message(self, time_ns: int, poses: Floats) -> bytes:
        """Each row of `poses` is a child in its parent: a position, and a quaternion x, y, z, w."""
        self._body.view("<f8")[self._pose_at] = poses
        self._body.view("<i4")[self._stamp_at] = divmod(time_ns, 10**9)
        return LITTLE_ENDIAN + self._body.tobytes()[: self._size]


class Transforms:
    """Each link's pose in its parent."""

    def __init__(self, urdf: str) -> None:
        try:
            robot = ElementTree.fromstring(urdf)
            joints = robot.findall("joint")
            origins_m, angles_rad, axes = (
                np.array([_vector(joint, *where) for joint in joints]).reshape(-1, 3)
                for where in (
                    ("origin", "xyz", "0 0 0"),
                    ("origin", "rpy", "0 0 0"),
                    ("axis", "xyz", "1 0 0"),
                )
            )
            self._rest = _from_rpy(angles_rad)
            for slot, joint in enumerate(joints):
                if quaternion := _attribute(joint, "origin", "quat_xyzw", ""):
                    self._rest[slot] = np.array(quaternion.split(), float)
            self._mimics = _mimics(joints)
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"robot_description is not a URDF: {error}") from None
        axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)
        kinds = np.array([joint.get("type", "") for joint in joints], dtype=str)[:, None]
        self.links = [link.get("name", "") for link in robot.findall("link")]
        self.pairs = [
            (_attribute(joint, "parent", "link", ""), _attribute(joint, "child", "link", ""))
            for joint in joints
        ]
        self.fixed: Bools = kinds[:, 0] == "fixed"
        self._slots = {joint.get("name"): slot for slot, joint in enumerate(joints)}
        self._positions = np.zeros(len(joints) + 1)  # The last takes joints that the URDF does not have.
        self._turns = np.isin(kinds, ["revolute", "continuous"]).astype(float)
        self._origins_m = origins_m
        self._rest /= np.maximum(np.linalg.norm(self._rest, axis=1, keepdims=True), 1e-12)
        self._half_turned = _product(self._rest, np.pad(axes, ((0, 0), (0, 1))))
        self._slides = _product(self._half_turned, self._rest * [-1, -1, -1, 1])[:, :3] * (
            kinds == "prismatic"
        )

    def poses(self, names: Sequence[str], positions: Sequence[float] | Floats) -> Floats:
        """A row for each of `pairs`. A joint that is not named follows the one it mimics, or stays put."""
        if len(names) == len(positions):
            self._positions[[self._slots.get(name, -1) for name in names]] = np.nan_to_num(positions)
        for name, (leader, multiplier, offset) in self._mimics.items():
            if name not in names:
                self._positions[self._slots[name]] = (
                    multiplier * self._positions[self._slots[leader]] + offset
                )
        travel = self._positions[:-1, None]
        half_rad = self._turns * travel / 2
        return np.hstack(
            [
                self._origins_m + self._slides * travel,
                self._rest * np.cos(half_rad) + self._half_turned * np.sin(half_rad),
            ]
        )


def _mimics(joints: Sequence[ElementTree.Element]) -> dict[str, tuple[str, float, float]]:
    """Each follower's leader, multiplier and offset, with a leader before those that follow it."""
    names = {joint.get("name") for joint in joints}
    found = {
        joint.get("name", ""): (leader, float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0)))
        for joint in joints
        if (mimic := joint.find("mimic")) is not None and (leader := mimic.get("joint", "")) in names
    }
    order = TopologicalSorter({name: [leader] for name, (leader, _, _) in found.items()}).static_order()
    return {name: found[name] for name in order if name in found}


def _attribute(joint: ElementTree.Element, tag: str, name: str, default: str) -> str:
    element = joint.find(tag)
    return default if element is None else element.get(name, default)


def _vector(joint: ElementTree.Element, tag: str, name: str, default: str) -> tuple[float, float, float]:
    x, y, z = map(float, _attribute(joint, tag, name, default).split())
    return x, y, z


def _product(first: Floats, second: Floats) -> Floats:
    """Of quaternions as rows (x, y, z, w)."""
    (u, a), (v, b) = ((q[:, :3], q[:, 3:]) for q in (first, second))
    return np.hstack([a * v + b * u + np.cross(u, v), a * b - (u * v).sum(axis=1, keepdims=True)])


def _from_rpy(angles_rad: Floats) -> Floats:
    roll, pitch, yaw = (
        np.hstack([np.sin(half) * axis, np.cos(half)])
        for half, axis in zip(angles_rad.T[:, :, None] / 2, np.eye(3), strict=True)
    )
    return _product(yaw, _product(pitch, roll))


class Frames:
    """One tree under `world`. An object's frame has its name, with `_object` added if a link has that.

    `with_fixed` puts the fixed joints in every message, so that a seek in a bag never loses them.
    """

    def __init__(self, urdf: str, with_fixed: bool = False) -> None:
        self._joints = joints = Transforms(urdf)
        self.is_rigid, self._is_sent = bool(joints.fixed.all()), ~joints.fixed | with_fixed
        self._links = {_WORLD, *joints.links}
        self._moving = list(compress(joints.pairs, self._is_sent))
        self._template, self._objects = TransformTemplate(self._moving), np.zeros((0, 7))
        self._scene = b""

    def static(self, time_ns: int) -> bytes:
        """Physics loads a URDF at the origin, so a root of another name is tied to `world` there."""
        joints = self._joints
        roots = self._links - {child for _, child in joints.pairs}
        ties = [(_WORLD, root) for root in sorted(roots) if _WORLD not in joints.links and root != _WORLD]
        pairs = [pair for pair, fixed in zip(joints.pairs, joints.fixed, strict=True) if fixed]
        poses = np.vstack([joints.poses((), ())[joints.fixed], *[_IDENTITY] * len(ties)])
        return TransformTemplate(pairs + ties).message(time_ns, poses)

    def moving(
        self,
        time_ns: int,
        names: Sequence[str] = (),
        positions: Sequence[float] | Floats = (),
        scene: bytes = b"",
    ) -> bytes:
        """`scene` is the newest message of that topic. It is read only if it has changed."""
        if scene != self._scene:
            self._scene = scene
            with suppress(RefusedError):
                self._place(scene_from_bytes(scene))
        poses = self._joints.poses(names, positions)[self._is_sent]
        return self._template.message(time_ns, np.vstack([poses, self._objects]))

    def _place(self, objects: Sequence[SceneObject]) -> None:
        poses = {
            item.name + "_object" * (item.name in self._links): (*item.position_m, *item.orientation)
            for item in objects
            if item.name
        }
        self._objects = np.array(list(poses.values())).reshape(-1, 7)
        pairs = (*self._moving, *((_WORLD, name) for name in poses))
        if pairs != self._template.pairs:
            self._template = TransformTemplate(pairs)
