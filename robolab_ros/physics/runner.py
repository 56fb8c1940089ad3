"""Steps a controller against a simulation in one process, with no ROS and as fast as it goes."""

import io
import math
import pickle
from collections.abc import Callable

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.motion.controller import Controller, Drive
from robolab_ros.motion.executive import Executive
from robolab_ros.motion.goals import GoalStatus, OpenGoal
from robolab_ros.motion.limits import JointLimits
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.simulation import Simulation

Watch = Callable[[], object]


class Runner:
    """What `motor_controller` and `physics_sim` do between them in a live demo.

    `goals` is the Executive that the live node has, so goals are checked, held to the URDF's limits and
    judged in the same way. A tick feeds its setpoints to the drives and takes `tick_s` of steps. The
    setpoints run `look_ahead_s` ahead of the clock, and at least to the end of the tick: give a live demo's
    own look-ahead to see its lag. `after_step` is called after every step of physics.
    """

    def __init__(
        self,
        simulation: Simulation,
        controller: Controller | Drive,
        tick_s: float = 0.02,
        look_ahead_s: float = 0.0,
        after_step: Watch | None = None,
    ) -> None:
        drive = controller if isinstance(controller, Drive) else Drive(controller)
        self.simulation, self.controller, self.after_step = simulation, drive.controller, after_step
        self.goals = Executive(simulation.joint_sample)
        self.goals.take(drive)
        self.goals.guard.limits = JointLimits(simulation.urdf)
        self._tick_steps, self._look_ahead_s = max(1, round(tick_s / simulation.step_s)), look_ahead_s
        self.restart()

    def restart(self) -> None:
        """Start the controller from the measured joints. Call it after putting the robot somewhere."""
        self.goals.start(self.simulation.joint_sample())

    def tick(self) -> Trajectory | None:
        """Returns the setpoints that were fed, if any."""
        return self.advance(self._tick_steps)

    def advance(self, steps: int) -> Trajectory | None:
        """A tick of that many steps of physics."""
        simulation, goals = self.simulation, self.goals
        ahead_s = max(0.0 if goals.drive.is_in_step else self._look_ahead_s, steps * simulation.step_s)
        if setpoints := goals.setpoints(simulation.time_s + ahead_s):
            simulation.feed(setpoints)
        if self.after_step is None:
            simulation.advance(steps)
        else:
            for _ in range(steps):
                simulation.advance(1)
                self.after_step()
        goals.update(simulation.time_s)
        if setpoints is None:
            goals.committed_s = max(goals.committed_s, simulation.time_s)
        return setpoints

    def run(self, seconds: float, watch: Watch | None = None) -> None:
        """Whole ticks, until `seconds` have passed. `watch` is called after each, and may raise."""
        for _ in range(self._ticks(seconds)):
            self.tick()
            if watch:
                watch()

    def run_until(self, condition: Watch, timeout_s: float) -> bool:
        """Whether `condition`, which is asked after each tick, came true in time."""
        for _ in range(self._ticks(timeout_s)):
            self.tick()
            if condition():
                return True
        return False

    def finish(self, goal: OpenGoal, timeout_s: float, watch: Watch | None = None) -> GoalStatus:
        """Run until one of the goals of `goals` has its result, or for `timeout_s`."""
        for _ in range(self._ticks(timeout_s)):
            if goal.status.done:
                break
            self.tick()
            if watch:
                watch()
        return goal.status

    def follow(self, goal: Trajectory) -> None:
        """Give the controller `goal`, and run to its last point in one long tick. Raises RefusedError."""
        self.goals.steer(goal)
        steps = math.floor((goal.end_s - self.simulation.time_s) / self.simulation.step_s + 1e-3)
        if steps > 0:
            self.advance(steps)

    def step_to(self, positions: Floats, steps: int) -> None:
        """`follow` one row of the controller's joints, which is due after that many steps of physics."""
        end_s = self.simulation.time_s + steps * self.simulation.step_s
        self.goals.steer(Trajectory(self.controller.joint_names, np.array([end_s]), positions[None]))
        self.advance(steps)

    def get_state(self) -> bytes:
        """Of the goals and the controller. The simulation has a state of its own."""
        file, places = io.BytesIO(), {id(part): index for index, part in enumerate(self._parts())}

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: object) -> int | None:
                return places.get(id(part))

        Pickler(file).dump([vars(owner) for owner in self._owners()])
        return file.getvalue()

    def set_state(self, state: bytes) -> None:
        """From `get_state` of this runner, or of another with the same robot."""
        parts = self._parts()

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, index: int) -> object:
                return parts[index]

        for owner, values in zip(self._owners(), Unpickler(io.BytesIO(state)).load(), strict=True):
            vars(owner).update(values)

    def _owners(self) -> list[object]:
        return [self.goals, self.goals.drive, self.controller]

    def _parts(self) -> list[object]:
        """What a state refers to, and does not copy."""
        goals = self.goals
        own = [self.simulation, goals.listeners, goals.guard.limits, *self._owners()]
        return [*own, *getattr(self.controller, "constants", ())]

    def _ticks(self, seconds: float) -> int:
        return math.ceil(seconds / (self._tick_steps * self.simulation.step_s) - 1e-6)
