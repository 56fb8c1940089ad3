"""The two arms' part of `physics_sim`: publishes what is measured on the grippers and the table."""

from std_msgs.msg import Float64

from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.models.dual_arms import SIDES
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.nodes.scene_publisher import ScenePublisher
from robolab_ros.physics.dual_arms import DualArmSimulation
from robolab_ros.teleop.pose import Pose

_PUBLISH_S = 0.02


class TeleopWorld(WorldPlugin):
    simulation: DualArmSimulation

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        self.simulation = DualArmSimulation()
        self._poses = {side: node.publisher(topics.POSE[side]) for side in SIDES}
        self._grippers = {side: node.publisher(topics.GRIPPER[side]) for side in SIDES}
        self._scene = ScenePublisher(node)
        self._published_s = -1.0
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
        self._scene.offer(self.simulation.objects(), self.simulation.time_s)

    def _reset(self) -> str:
        self.simulation.reset_objects()
        self._publish_scene()
        return "the blocks and the tray are back in their places"
