"""Publishes `scene` when something has moved, and now and then when nothing has."""

from collections.abc import Sequence

import numpy as np

from robolab_ros.graph import common
from robolab_ros.graph.messages import to_stamp
from robolab_ros.graph.scene import scene_to_markers
from robolab_ros.models.scene import SceneObject
from robolab_ros.nodes.base import LabNode

_RESTING_PERIOD_S = 0.5
_STIR = 2e-5


class ScenePublisher:
    """Building the markers costs more than stepping the world, and mostly nothing has moved."""

    def __init__(self, node: LabNode) -> None:
        self._publisher = node.publisher(common.SCENE)
        self._published_s, self._places = -1.0, np.zeros(0)

    def offer(self, objects: Sequence[SceneObject], now_s: float) -> None:
        places = np.array([(*item.position_m, *item.orientation, *item.size_m) for item in objects])
        still = places.shape == self._places.shape and not (np.abs(places - self._places) > _STIR).any()
        if not still or now_s - self._published_s >= _RESTING_PERIOD_S:
            self._published_s, self._places = now_s, places
            self._publisher.publish(scene_to_markers(objects, to_stamp(now_s)))
