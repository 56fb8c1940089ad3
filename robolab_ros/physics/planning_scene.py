"""A second World, which is put into any measured state to rehearse."""

from robolab_ros.motion.pose import Pose
from robolab_ros.physics.world import World


class PlanningScene(World):
    def stand(self, name: str, pose: Pose) -> None:
        """Put an object there, whatever it is then inside."""
        self._place(name, pose.position_m, pose.orientation)
