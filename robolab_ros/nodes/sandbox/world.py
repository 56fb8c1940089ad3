"""The sandbox's part of `physics_sim`: edits in, the measured scene out."""

import math
import time

from visualization_msgs.msg import Marker

from robolab_ros.graph import common
from robolab_ros.graph.demos.sandbox import CONFIG, EDITS
from robolab_ros.graph.sandbox_messages import read_edit
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.nodes.scene_publisher import ScenePublisher
from robolab_ros.physics.sandbox import HOLD_TIMEOUT_S, SandboxSimulation
from robolab_ros.sandbox.settings import sandbox_settings

# A crowded scene is sent less often, so that stepping keeps most of the time.
_SHARE_FOR_SCENES = 0.1
_UNSEEN = 2e-4


class SandboxWorld(WorldPlugin):
    simulation: SandboxSimulation

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        self.simulation = SandboxSimulation(sandbox_settings(node.parameters[CONFIG]).boundary_m)
        self._scene = ScenePublisher(node, _UNSEEN, resting_period_s=math.inf)
        self._next_scene_s = 0.0
        self._steps_ahead = 0
        self._scene.offer((), 0.0)
        node.subscribe(EDITS, self._on_edit)

    def advance(self, steps: int) -> None:
        self.simulation.advance(steps - self._steps_ahead)
        self._steps_ahead = 0
        if time.monotonic() >= self._next_scene_s:
            self._publish_changes()

    def _on_edit(self, marker: Marker) -> None:
        edit, parameters = read_edit(marker), self.node.parameters
        # The holder lives in real time, however fast the clock runs.
        self.simulation.apply(edit, HOLD_TIMEOUT_S * parameters[common.TIME_SCALE])
        if parameters[common.PAUSED]:
            self._publish_changes()
        elif edit.verb == "hold" and not self._steps_ahead:
            # The next tick's first step is taken now, so that a hand does not wait for it.
            self._steps_ahead = 1
            self.simulation.advance(1)
            self._publish_changes()

    def _publish_changes(self) -> None:
        now_s, began_s = time.monotonic(), time.thread_time()
        self._scene.offer(self.simulation.objects(), self.simulation.time_s)
        self._next_scene_s = now_s + (time.thread_time() - began_s) / _SHARE_FOR_SCENES
