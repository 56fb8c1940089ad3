"""`/tf` from a URDF and joint positions, as robot_state_publisher would compute it.

The bytes are written here because tf2_msgs is not on PyPI. It is also far cheaper: the message's
layout never changes, so each one is a few array operations on a template.
"""

import struct
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.graph.definitions import definition_of

TF_TOPIC = "/tf"
TF_TYPE = "tf2_msgs/msg/TFMessage"
TF_PERIOD_S = 1 / 30
_CDR_LITTLE_ENDIAN = b"\x00\x01\x00\x00"


def tf_definition() -> str:
    """From the installed messages: viewers report an error if two topics define a type differently."""
    return definition_of("tf2_msgs", "geometry_msgs/TransformStamped[] transforms")


class Transforms:
    """Each link's pose in its parent. Fixed joints are in every message, so a seek never loses them."""

    def __init__(self, urdf: str) -> None:
        try:
            joints = ElementTree.fromstring(urdf).findall("joint")
            origins_m = np.array([_vector(joint, "origin", "xyz", "0 0 0") for joint in joints]).reshape(
                -1, 3
            )
            angles_rad = np.array([_vector(joint, "origin", "rpy", "0 0 0") for joint in joints]).reshape(
                -1, 3
            )
            axes = np.array([_vector(joint, "axis", "xyz", "1 0 0") for joint in joints]).reshape(-1, 3)
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"robot_description is not a URDF: {error}") from None
        axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)
        kinds = np.array([joint.get("type", "") for joint in joints], dtype=str)[:, None]
        self._slots = {joint.get("name"): slot for slot, joint in enumerate(joints)}
        self._positions = np.zeros(len(joints) + 1)  # The last takes joints that the URDF does not have.
        self._turns = np.isin(kinds, ["revolute", "continuous"]).astype(float)
        self.is_rigid = bool((kinds == "fixed").all())
        self._origins_m = origins_m
        self._rest = _from_rpy(angles_rad)
        self._half_turned = _product(self._rest, np.pad(axes, ((0, 0), (0, 1))))
        self._slides = _product(self._half_turned, self._rest * [-1, -1, -1, 1])[:, :3] * (
            kinds == "prismatic"
        )
        self._lay_out(joints)

    def message(self, time_ns: int, names: Sequence[str], positions: Sequence[float]) -> bytes:
        """A serialized TFMessage. A joint that is not named keeps its last position."""
        if len(names) == len(positions):
            self._positions[[self._slots.get(name, -1) for name in names]] = np.nan_to_num(positions)
        travel = self._positions[:-1, None]
        half_rad = self._turns * travel / 2
        self._body.view("<f8")[self._pose_at] = np.hstack(
            [
                self._origins_m + self._slides * travel,
                self._rest * np.cos(half_rad) + self._half_turned * np.sin(half_rad),
            ]
        )
        self._body.view("<i4")[self._stamp_at] = divmod(time_ns, 10**9)
        return _CDR_LITTLE_ENDIAN + self._body.tobytes()[: self._size]

    def _lay_out(self, joints: Sequence[ElementTree.Element]) -> None:
        body = bytearray(struct.pack("<I", len(joints)))
        stamps, poses = [], []
        for joint in joints:
            stamps.append(len(body) // 4)
            body += bytes(8)
            for end in ("parent", "child"):
                name = _attribute(joint, end, "link", "").encode() + b"\0"
                body += bytes(-len(body) % 4) + struct.pack("<I", len(name)) + name
            body += bytes(-len(body) % 8)
            poses.append(len(body) // 8)
            body += bytes(7 * 8)
        self._size = len(body)
        self._body = np.frombuffer(body + bytes(-len(body) % 8), np.uint8)
        self._stamp_at = np.array(stamps, int)[:, None] + np.arange(2)
        self._pose_at = np.array(poses, int)[:, None] + np.arange(7)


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
