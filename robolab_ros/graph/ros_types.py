"""The rclpy objects that a Topic or a Service describes."""

from functools import cache
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Qos
from robolab_ros.imports import load_object


@cache
def interface_class(type_name: str) -> Any:
    """The class of a name such as `std_msgs/msg/String` or `std_srvs/srv/Trigger`."""
    package, kind, name = type_name.split("/")
    return load_object(f"{package}.{kind}:{name}")


def qos_profile(qos: Qos, publishing: bool = False) -> QoSProfile:
    reliable = qos.reliable or publishing
    return QoSProfile(
        depth=qos.depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if qos.latched else DurabilityPolicy.VOLATILE,
    )


def decode_message(data: bytes, type_name: str) -> Any:
    """Raises InputError."""
    try:
        return deserialize_message(data, interface_class(type_name))
    except (RuntimeError, ValueError, MemoryError):
        raise InputError(f"the message is not a valid {type_name}") from None
