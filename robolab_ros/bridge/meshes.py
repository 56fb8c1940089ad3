"""The meshes that a viewer may fetch: those that `robot_description` and `scene` now name, and no others."""

import asyncio

from rclpy.node import Node

from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph.specs import Topic
from robolab_ros.graph.taps import Tap
from robolab_ros.models import mesh_store

_DISCOVERY_S, _POLL_S = 3.0, 0.05


class Meshes:
    """Use it from the server's event loop only."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._taps: dict[Topic, Tap] = {}
        self._named: dict[Topic, set[str]] = {}

    async def fetch(self, uri: str) -> bytes:
        """Raises RefusedError."""
        if path := mesh_store.locate(uri):
            # The taps open only now, so a demo with no meshes pays nothing. They take a moment to connect.
            for _ in range(round(_DISCOVERY_S / _POLL_S)):
                if path.parent.name in self._in_use():
                    try:
                        return path.read_bytes()
                    except OSError:
                        break
                await asyncio.sleep(_POLL_S)
        raise RefusedError("the bridge serves only the meshes that robot_description and scene name")

    def _in_use(self) -> set[str]:
        for topic in (common.ROBOT_DESCRIPTION, common.SCENE):
            if topic not in self._taps:
                self._taps[topic] = Tap(self._node, topic)
            for taken in self._taps[topic].take():
                self._named[topic] = mesh_store.folders_named_in(taken.data)
        return set().union(*self._named.values())
