"""A second World, which is put into any measured state: to ask what would touch what, and to rehearse."""

from collections.abc import Iterable

from robolab_ros.arrays import Floats
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.world import World


class PlanningScene(World):
    def stand(self, name: str, pose: Pose) -> None:
        """Put an object there, whatever it is then inside."""
        self._place(name, pose.position_m, pose.orientation)

    def pose_joints(self, positions: Floats) -> None:
        """In the order of the cell's limits, and at rest."""
        self.servos.place(positions)
        self._forget()

    def arm_is_near(self, name: str, within_m: float) -> bool:
        return bool(self.engine.distances_m(name, within_m).keys() - {"table", "floor", *self.spec.objects})

    def first_near(self, name: str, others: Iterable[str], within_m: float) -> str | None:
        """A negative distance allows that much overlap."""
        near = self.engine.distances_m(name, within_m)
        return next((other for other in others if other in near), None)
