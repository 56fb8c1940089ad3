"""Publishes `scene` when something has moved, and now and then when nothing has."""

from collections.abc import Sequence

import numpy as np

from robolab_ros.graph import common
from robolab_ros.graph.scene import scene_to_bytes
from robolab_ros.models.scene import SceneObject
from robolab_ros.nodes.base import LabNode

# A slow viewer skips messages, so more than one must tell it that an object has gone.
_CLEARING_S = 1.0


class ScenePublisher:
    def __init__(self, node: LabNode, stir: float = 2e-5, resting_period_s: float = 0.5) -> None:
        """A change of less than `stir`, in metres or in a quaternion, is no motion."""
        self._publisher, self._stir, self._resting_period_s = (
            node.publisher(common.SCENE),
            stir,
            resting_period_s,
        )
        self._published_s, self._places = 0.0, np.zeros(0)
        self._names: list[str] | None = None
        self._cast_s = 0.0
        """When the objects last became other ones."""

    def offer(self, objects: Sequence[SceneObject], now_s: float) -> None:
        names = [item.name for item in objects]
        places = np.array([(*item.position_m, *item.orientation, *item.size_m) for item in objects])
        still = names == self._names and not (np.abs(places - self._places) > self._stir).any()
        if not (still and 0 <= now_s - self._published_s < self._resting_period_s):
            if names != self._names or now_s < self._cast_s:
                self._cast_s = now_s
            self._published_s, self._places, self._names = now_s, places, names
            # After a DELETEALL, Lichtblick loads each mesh again, and has not drawn it by the next.
            clears = now_s - self._cast_s < _CLEARING_S or not any(item.mesh for item in objects)
            self._publisher.publish(scene_to_bytes(objects, now_s, clears))
