"""The sandbox's part of `physics_sim`: edits in, the measured scene out."""

import time

from visualization_msgs.msg import Marker

from robolab_ros.graph import common
from robolab_ros.graph.demos.sandbox import CONFIG, EDITS
from robolab_ros.graph.messages import to_stamp
from robolab_ros.graph.sandbox_messages import read_edit
from robolab_ros.graph.scene import scene_to_markers
from robolab_ros.models.scene import SceneObject
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.physics.sandbox import HOLD_TIMEOUT_S, SandboxSimulation
from robolab_ros.sandbox.settings import sandbox_settings

_SCENE_PERIOD_S = 1 / 60
# A crowded scene is sent less often, so that stepping keeps most of the time.
_SHARE_FOR_SCENES = 0.3
_UNSEEN = 2e-4


class SandboxWorld(WorldPlugin):
    simulation: SandboxSimulation

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        self.simulation = SandboxSimulation(sandbox_settings(node.parameters[CONFIG]).boundary_m)
        self._scene_out = node.publisher(common.SCENE)
        self._sent: tuple[SceneObject, ...] = ()
        self._sent_s, self._busy_until_s, self._edited = 0.0, 0.0, False
        self._publish(())
        node.subscribe(EDITS, self._on_edit)

    def advance(self, steps: int) -> None:
        self.simulation.advance(steps)
        now_s = time.monotonic()
        if now_s >= self._busy_until_s and (self._edited or now_s >= self._sent_s + _SCENE_PERIOD_S):
            self._publish_changes()

    def _on_edit(self, marker: Marker) -> None:
        # The holder lives in real time, however fast the clock runs.
        self.simulation.apply(read_edit(marker), HOLD_TIMEOUT_S * self.node.parameters[common.TIME_SCALE])
        self._edited = True
        if self.node.parameters[common.PAUSED]:
            self._publish_changes()

    def _publish_changes(self) -> None:
        self._sent_s, began_s, self._edited = time.monotonic(), time.thread_time(), False
        objects = self.simulation.objects()
        if len(objects) != len(self._sent) or any(map(_differ, objects, self._sent)):
            self._publish(objects)
        self._busy_until_s = self._sent_s + (time.thread_time() - began_s) / _SHARE_FOR_SCENES

    def _publish(self, objects: tuple[SceneObject, ...]) -> None:
        self._sent = objects
        self._scene_out.publish(scene_to_markers(objects, to_stamp(self.simulation.time_s)))


def _differ(now: SceneObject, sent: SceneObject) -> bool:
    pairs = zip(now.position_m + now.orientation, sent.position_m + sent.orientation, strict=True)
    return (now.name, now.size_m) != (sent.name, sent.size_m) or any(abs(a - b) > _UNSEEN for a, b in pairs)
