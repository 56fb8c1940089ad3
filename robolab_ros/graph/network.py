"""Which ROS domain a demo takes, and how far its discovery reaches."""

import os
import socket
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.paths import config_dir

# Above 101, DDS's ports fall among those that Linux hands out at random.
MAX_DOMAIN = 101
SPARE_DOMAINS = range(20, MAX_DOMAIN)

_LAST_LEGAL_DOMAIN = 232
_KILTED_RCLPY = 9
_PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_DISCOVERY_VARIABLES = (
    *_PROFILE_VARIABLES,
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "CYCLONEDDS_URI",
)
_TRANSPORTS_VARIABLE = "FASTDDS_BUILTIN_TRANSPORTS"
_RANGE_VARIABLE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


def discovery_variables(environment: Mapping[str, str], subnet: bool = False) -> dict[str, str]:
    """What to add to `environment` to keep DDS on loopback; nothing where the user has set discovery."""
    if subnet:
        return {_RANGE_VARIABLE: "SUBNET"}
    # A ROS install's setup script sets SUBNET itself, so there it says nothing of the user's wishes.
    by_default = environment.get(_RANGE_VARIABLE) == "SUBNET" and "ROS_DISTRO" in environment
    chosen = [*_DISCOVERY_VARIABLES, *([] if by_default else [_RANGE_VARIABLE])]
    if any(environment.get(name) for name in chosen):
        return {}
    if not _is_fast_dds(environment):
        return {_RANGE_VARIABLE: "LOCALHOST"}
    return loopback_variables()


def picture_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to `environment` so that Fast DDS has room for a raw picture; its reach stays the same.

    Its default shared memory and socket buffers are smaller than one 640 × 480 frame.
    """
    chosen = any(environment.get(name) for name in (*_DISCOVERY_VARIABLES, _TRANSPORTS_VARIABLE))
    if chosen or not _is_fast_dds(environment):
        return {}
    if environment.get(_RANGE_VARIABLE) == "LOCALHOST":
        # ROS then chooses the transports itself, and passes over the variable.
        return loopback_variables()
    return {_TRANSPORTS_VARIABLE: "UDPv4?sockets_size=8MB"}


def tool_variables(domain: int, added: Mapping[str, str]) -> str:
    """For the shell of ROS's own tools, which look for half a second. `added` is what the demo was given."""
    local = added.get(_RANGE_VARIABLE) in ("LOCALHOST", "SYSTEM_DEFAULT")
    return f"ROS_DOMAIN_ID={domain}" + f" {_RANGE_VARIABLE}=LOCALHOST" * local


def _is_fast_dds(environment: Mapping[str, str]) -> bool:
    return "fastrtps" in (environment.get("RMW_IMPLEMENTATION") or "fastrtps")


def loopback_variables() -> dict[str, str]:
    # LOCALHOST alone would still bind every interface.
    profile = str(config_dir() / "dds_loopback.xml")
    return {**dict.fromkeys(_profile_variables(), profile), _RANGE_VARIABLE: "SYSTEM_DEFAULT"}


def _profile_variables() -> tuple[str, ...]:
    """Jazzy reads only the old name, and Kilted warns of it."""
    return _PROFILE_VARIABLES[:1] if is_kilted_or_later() else _PROFILE_VARIABLES


def is_kilted_or_later() -> bool:
    """Distributions are named in alphabetical order. ROS from PyPI has only rclpy's version to go by."""
    if name := os.environ.get("ROS_DISTRO"):
        return name >= "kilted"
    with suppress(PackageNotFoundError):
        return int(version("rclpy").partition(".")[0]) >= _KILTED_RCLPY
    return False


def parse_domain(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _LAST_LEGAL_DOMAIN):
        raise InputError(
            f"the ROS domain must be a whole number from 0 to {_LAST_LEGAL_DOMAIN}, not {text!r}"
        )
    return int(text)


def claim_for_simulation(candidates: Sequence[int]) -> tuple[int, socket.socket]:
    """A domain has room for one simulation, which owns its `/clock`. Raises RobolabError if none is free."""
    if claim := claim_domain(candidates):
        return claim
    raise RobolabError(
        f"another demo is running on ROS domain {candidates[-1]}, and the two would hear each other. "
        "Give this one a domain (ROS_DOMAIN_ID, or --domain any) and a port of its own"
    )


def claim_domain(candidates: Iterable[int], reserve_only: bool = False) -> tuple[int, socket.socket] | None:
    """The first domain that no demo on this host has, held for as long as the socket stays open.

    The claim is a bound loopback TCP port, which holds across users and ends with its process. A claim
    that is `reserve_only` is of a second, separate kind: it sets a domain aside for demos yet to start.
    """
    for domain in candidates:
        holder = socket.socket()
        try:
            holder.bind(("127.0.0.1", 7400 + 250 * domain + reserve_only))
        except OSError:
            holder.close()
        else:
            return domain, holder
    return None
