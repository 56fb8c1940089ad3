"""The two arms at their table, with loose blocks and a tray. Only friction holds a block in a gripper."""

from dataclasses import replace

from robolab_ros.arrays import Vector3
from robolab_ros.models import dual_arms as model
from robolab_ros.models import tabletop
from robolab_ros.models.dual_arms import SIDES, Side
from robolab_ros.models.scene import Quaternion, SceneObject
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.engine import Engine, bullet
from robolab_ros.physics.servo import Servos

STEP_S = 0.005

_PAD_FRICTION, _FRICTION = 1.2, 0.7
_UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)


class DualArmSimulation:
    """A Simulation. The arms collide with everything, themselves and the table included."""

    step_s = STEP_S

    def __init__(self, with_objects: bool = True) -> None:
        robot = model.dual_arms()
        self.urdf = robot.to_urdf()
        self._engine = Engine(STEP_S, solver_iterations=80)
        self._in_world = {"physicsClientId": self._engine.client}
        self._robot = self._engine.load(self.urdf, flags=bullet.URDF_USE_SELF_COLLISION)
        self._link_names = {index: name for name, index in self._robot.links.items()}
        self._servos = Servos(self._engine, self._robot, robot.limits(), model.HOME_POSITIONS, STEP_S)
        self._steps = 0
        self._set_surface(self._robot.id, self._robot.links["table"], _FRICTION, anchored=True)
        for side in SIDES:
            self._fit_gripper(side)
        floor = bullet.createCollisionShape(bullet.GEOM_PLANE, **self._in_world)
        bullet.createMultiBody(0, floor, **self._in_world)
        self._things = [(thing, self._add(thing)) for thing in (tabletop.THINGS if with_objects else ())]

    @property
    def time_s(self) -> float:
        return self._steps * STEP_S

    def feed(self, setpoints: Trajectory) -> None:
        self._servos.feed(setpoints)

    def advance(self, steps: int) -> None:
        self._servos.run(self.time_s, steps)
        self._steps += steps

    def joint_sample(self) -> JointSample:
        return self._servos.sample(self.time_s)

    def tool_pose(self, side: Side) -> tuple[Vector3, Quaternion]:
        """Measured on the simulated link."""
        link = self._robot.links[f"{side}_tool"]
        state = bullet.getLinkState(self._robot.id, link, computeForwardKinematics=True, **self._in_world)
        return state[4], state[5]

    def opening(self, side: Side) -> float:
        """Measured, from 0, closed, to 1, fully open."""
        fingers = [self._robot.joints[name] for name in model.joint_names(side)[6:]]
        travel_m = sum(state[0] for state in bullet.getJointStates(self._robot.id, fingers, **self._in_world))
        return float(min(max(travel_m / (2 * model.FINGER_TRAVEL_M), 0.0), 1.0))

    def objects(self) -> list[SceneObject]:
        placed = []
        for thing, body in self._things:
            frame = bullet.getBasePositionAndOrientation(body, **self._in_world)
            for box in thing.boxes:
                position_m, orientation = bullet.multiplyTransforms(*frame, box.position_m, _UPRIGHT)
                placed.append(replace(box, position_m=position_m, orientation=orientation))
        return placed

    def collisions(self) -> set[tuple[str, str]]:
        """The pairs of links, the table among them, that touched in the last step."""
        points = bullet.getContactPoints(self._robot.id, self._robot.id, **self._in_world)
        return {(self._link_names[p[3]], self._link_names[p[4]]) for p in points if p[8] <= 0 or p[9] > 0}

    def reset_objects(self) -> None:
        """Put the blocks and the tray back where they started."""
        for thing, body in self._things:
            bullet.resetBasePositionAndOrientation(body, thing.position_m, _UPRIGHT, **self._in_world)

    def close(self) -> None:
        self._engine.close()

    def _set_surface(self, body: int, link: int, friction: float, anchored: bool = False) -> None:
        """Anchors keep what rests on a surface from creeping. On a finger, they let a block's contacts go."""
        bullet.changeDynamics(body, link, lateralFriction=friction, frictionAnchor=anchored, **self._in_world)

    def _fit_gripper(self, side: Side) -> None:
        body = self._robot.id
        first, second = (self._robot.joints[name] for name in model.joint_names(side)[6:])
        # Two drives that both push at their limit would let what they hold drift sideways.
        zero = (0, 0, 0)
        gear = bullet.createConstraint(
            body, first, body, second, bullet.JOINT_GEAR, (1, 0, 0), zero, zero, **self._in_world
        )
        bullet.changeConstraint(gear, gearRatio=-1, erp=0.2, maxForce=200, **self._in_world)
        bullet.setCollisionFilterPair(body, body, first, second, False, **self._in_world)
        for finger in (first, second):
            self._set_surface(body, finger, _PAD_FRICTION)

    def _add(self, thing: tabletop.Thing) -> int:
        shape = bullet.createCollisionShapeArray(
            [bullet.GEOM_BOX] * len(thing.boxes),
            halfExtents=[[side_m / 2 for side_m in box.size_m] for box in thing.boxes],
            collisionFramePositions=[box.position_m for box in thing.boxes],
            **self._in_world,
        )
        body: int = bullet.createMultiBody(thing.mass_kg, shape, -1, thing.position_m, **self._in_world)
        self._set_surface(body, -1, _FRICTION, anchored=thing is tabletop.TRAY)
        return body
