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
        self.servos.place(positions.tolist())

    def forget_contacts(self) -> None:
        """After posing, and before stepping: Bullet would go on pushing apart what touched before."""
        for link in self.body.links.values():
            self.engine.forget_contacts(self.body.id, link)

    def arm_is_near(self, name: str, within_m: float) -> bool:
        links = self.engine.links_near(self._bodies[name], self.body.id, within_m)
        return bool(links - {self.body.links["table"]})

    def first_near(self, name: str, others: Iterable[str], within_m: float) -> str | None:
        """A negative distance allows that much overlap."""
        body = self._bodies[name]
        return next(
            (each for each in others if self.engine.links_near(body, self._bodies[each], within_m)), None
        )
