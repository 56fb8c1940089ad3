"""The arm's part of `physics_sim`: publishes the crates as measured."""

import math

from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.documents import ArmNearest, NearCrate
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph.pose_messages import pose_message
from robolab_ros.models.arm import TOOL_FRAME
from robolab_ros.motion.pose import Pose
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.nodes.scene_publisher import ScenePublisher
from robolab_ros.physics.arm import ArmSimulation
from robolab_ros.robots.crate_arm.kinematics import link_frames

_NEAREST_COUNT = 8
_NEAREST_PERIOD_S = 0.2


class ArmWorld(WorldPlugin):
    simulation: ArmSimulation

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        self.simulation = ArmSimulation(node.parameters[arm.LAYOUT], node.parameters[arm.GRIP_FORCE])
        self._scene, self._nearest = ScenePublisher(node), node.publisher(arm.NEAREST)
        self._pose_out = node.publisher(arm.POSE)
        self._publish_scene()
        node.serve(arm.RESET, self._reset)
        node.every(_NEAREST_PERIOD_S, self._publish_nearest)

    def advance(self, steps: int) -> None:
        self.simulation.advance(steps)
        self._publish_scene()
        if self._pose_out.listeners:
            sample = self.simulation.joint_sample()
            rotations, origins_m = link_frames(sample.positions[None])[TOOL_FRAME]
            self._pose_out.publish(pose_message(Pose.from_matrix(origins_m[0], rotations[0]), sample.time_s))

    def _publish_scene(self) -> None:
        self._scene.offer(self.simulation.objects(), self.simulation.time_s)

    def _publish_nearest(self) -> None:
        world = CrateWorld.measured(self.simulation.joint_sample(), self.simulation.objects())
        crates = [
            NearCrate(
                name=name,
                distance_m=round(math.dist(world.position(name), world.gripper_m), 4),
                position_m=world.position(name).round(4).tolist(),
            )
            for name in world.nearest(world.gripper_m)[:_NEAREST_COUNT]
        ]
        self._nearest.publish(
            ArmNearest(gripper_m=world.gripper_m.round(4).tolist(), held=world.load or "", crates=crates)
        )

    def _reset(self) -> str:
        self.simulation.reset()
        self._publish_scene()
        self.node.world_changed()
        return "the arm is at home, and the crates are where they began"
