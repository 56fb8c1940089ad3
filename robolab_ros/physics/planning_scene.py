"""A second World, which is put into any measured state to rehearse."""

from robolab_ros.models.shapes import GRAVITY_M_S2
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.world import World


class PlanningScene(World):
    def stand(self, name: str, pose: Pose) -> None:
        """Put an object there, whatever it is then inside. A link goes as near as its joint lets it."""
        if not (joint := self._things[name].joint):
            self._place(name, pose.position_m, pose.orientation)
            return
        position = joint.position(Pose(*self.pose(joint.parent)), pose)
        self.engine.place_joints({name: min(max(position, joint.lower), joint.upper)})
        self._forget()

    def grip_margin(self, name: str) -> float:
        """How many times the object's weight the weakest gripper's friction can carry, at the least."""
        thing = self._things[name]
        force_n = min(arm.gripper.force_n(self._limits) for arm in self.cell.arms.values())
        return min(thing.spec.friction, 1.0) * force_n / max(thing.mass_kg * GRAVITY_M_S2, 1e-9)
