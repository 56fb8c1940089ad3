"""The two arms' part of `physics_sim`: publishes what is measured on the grippers and the table."""

import numpy as np
from std_msgs.msg import Float64

from robolab_ros.graph import common
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.messages import to_stamp
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.graph.scene import scene_to_markers
from robolab_ros.models.dual_arms import SIDES
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.physics.dual_arms import DualArmSimulation
from robolab_ros.teleop.pose import Pose

_PUBLISH_S = 0.02
_RESTING_SCENE_S = 0.5
_STIR = 2e-5


class TeleopWorld(WorldPlugin):
    simulation: DualArmSimulation

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        self.simulation = DualArmSimulation()
        self._poses = {side: node.publisher(topics.POSE[side]) for side in SIDES}
        self._grippers = {side: node.publisher(topics.GRIPPER[side]) for side in SIDES}
        self._scene = node.publisher(common.SCENE)
        self._published_s = self._scene_s = -1.0
        self._places = np.zeros(1)
        node.serve(topics.RESET, self._reset)
        self._publish_scene()

    def advance(self, steps: int) -> None:
        simulation = self.simulation
        simulation.advance(steps)
        if simulation.time_s - self._published_s < _PUBLISH_S - 1e-6:
            return
        self._published_s = simulation.time_s
        for side in SIDES:
            self._poses[side].publish(pose_message(Pose(*simulation.tool_pose(side)), simulation.time_s))
            self._grippers[side].publish(Float64(data=simulation.opening(side)))
        self._publish_scene()

    def _publish_scene(self) -> None:
        objects, now_s = self.simulation.objects(), self.simulation.time_s
        places = np.array([(*item.position_m, *item.orientation) for item in objects])
        # Building the markers costs more than stepping the world, and mostly nothing has moved.
        if now_s - self._scene_s >= _RESTING_SCENE_S or np.abs(places - self._places).max() > _STIR:
            self._scene_s, self._places = now_s, places
            self._scene.publish(scene_to_markers(objects, to_stamp(now_s)))

    def _reset(self) -> str:
        self.simulation.reset_objects()
        self._publish_scene()
        return "the blocks and the tray are back in their places"
