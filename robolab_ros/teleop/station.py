"""A robot, its world and its controller in one process, with no ROS and as fast as they go."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Self

from numpy.typing import ArrayLike

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.checker import CollisionChecker
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.world_file import WorldSpec, load_world
from robolab_ros.motion.executive import Waypoints
from robolab_ros.motion.goals import GoalStatus, OpenGoal, new_goal_id
from robolab_ros.motion.interfaces import Compliance
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.cameras import Cameras, Picture
from robolab_ros.physics.runner import Runner
from robolab_ros.physics.world import World
from robolab_ros.robots import load_robot
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive
from robolab_ros.teleop.modes import CommandKind
from robolab_ros.teleop.profile import TICK_S as CONTROL_S

TICK_S = 0.02

_LONGEST_MOVE_S = 30.0


class Station:
    """The teleop demo without its nodes. Each call runs the simulation until its goal has a result.

    All arguments but `grip_force_n` are the demo's options. `watch`, if set, is called after every tick: to
    record, or to end a motion by raising. Raises InputError.
    """

    def __init__(
        self,
        robot: Cell | str = "",
        arms: int | None = None,
        world: WorldSpec | Path | str | None = None,
        seed: int | None = None,
        grip_force_n: float | None = None,
        engine: str = "pybullet",
    ) -> None:
        self.cell = robot if isinstance(robot, Cell) else load_robot(robot, arms)
        spec = world if isinstance(world, WorldSpec) else load_world(world) if world else None
        self._spec = spec
        self.controller = ArmController(self.cell)
        self.world = World(self.cell, spec, seed, grip_force_n, engine)
        self.controller.watch(self.world.objects)
        self._drive = ArmsDrive(self.controller)
        self.runner = Runner(self.world, self._drive, TICK_S)
        self.watch: Callable[[], object] | None = None

    @cached_property
    def cameras(self) -> Cameras:
        return Cameras(self.cell, self._spec)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(self, seed: int | None = None) -> None:
        """As `World.reset`: the same seed and the same calls then give the same episode."""
        self.world.reset(seed)
        self.runner.restart()

    def pose(self, side: Side) -> Pose:
        """Of the tool frame, as measured."""
        return Pose(*self.world.tool_pose(side))

    def snapshot(self) -> Snapshot:
        """The arms and the objects as measured, with what is on and in what."""
        return Snapshot.of(self.world)

    def wrench(self, side: Side) -> Floats:
        """What pushes on the gripper, in the tool frame: a force in N, and then a torque in N·m."""
        return self.world.wrench(side)

    def picture(self, camera: str = "scene") -> Picture:
        """With its depth and the camera's pose. `cameras.spec(camera)` has the rest."""
        return self.cameras.picture(camera, self.world)

    def apply_efforts(self, side: Side, efforts: ArrayLike) -> JointSample:
        """One 10 ms step of a control loop, in N·m or N. Returns the arm's joints as they then are."""
        return self._command(side, "effort", efforts)

    def apply_velocities(self, side: Side, velocities: ArrayLike) -> JointSample:
        """As `apply_efforts`, in rad/s or m/s."""
        return self._command(side, "velocity", velocities)

    def set_compliance(self, side: Side, compliance: Compliance | None) -> None:
        """With None the arm is stiff again, and holds where it is."""
        self._drive.set_compliance(side, compliance)

    def collision_checker(self, side: Side) -> CollisionChecker:
        """For a planner of your own: that arm, among the objects as they now are."""
        return CollisionChecker.of(self.snapshot(), self.controller.models, side)

    def move_to(self, side: Side, target: Pose) -> bool:
        """Whether the tool was then measured within 1 mm and 1°. If not, `controller.status` may say why."""
        return self._finish(self._drive.go_to(side, target, new_goal_id("pose"))).code == "arrived"

    def grip(self, side: Side, opening: float) -> float:
        """From 0, closed, to 1. Returns the measured opening, which is wider around an object."""
        self._finish(self._drive.grip(side, opening, new_goal_id("gripper")))
        return self.world.opening(side)

    def home(self) -> None:
        """Open the grippers and take the arms to their first angles."""
        self._finish(self._drive.go_home(new_goal_id("home")))

    def follow(self, path: Trajectory) -> GoalStatus:
        """A joint trajectory, whose times count from now. Raises RefusedError."""
        goal = self.runner.goals.follow("", Waypoints(path))
        return self.runner.finish(goal, path.end_s + _LONGEST_MOVE_S, self.watch)

    def wait(self, seconds: float) -> None:
        self.runner.run(seconds, self.watch)

    def close(self) -> None:
        self.world.close()
        if "cameras" in vars(self):
            self.cameras.close()

    def _command(self, side: Side, kind: CommandKind, values: ArrayLike) -> JointSample:
        self._drive.command(side, kind, values)
        self.runner.advance(round(CONTROL_S / self.world.step_s))
        if self.watch:
            self.watch()
        return self.world.joint_sample().of(self.cell.arms[side].joints)

    def _finish(self, goal: OpenGoal) -> GoalStatus:
        return self.runner.finish(goal, _LONGEST_MOVE_S, self.watch)
