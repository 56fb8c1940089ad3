"""What `motor_controller` does with goals, run against a simulation in one process."""

import numpy as np

from robolab_ros.motion.executive import Waypoints
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.runner import Runner


def path(times_s, **columns):
    return Trajectory(tuple(columns), np.array(times_s, float), np.array(list(columns.values()), float).T)


class Bench:
    """A Runner whose goals are heard. `untouched` stays true while the limits change no setpoint."""

    def __init__(self, simulation, drive):
        self.simulation, self.heard, self.untouched = simulation, [], True
        self._runner = Runner(simulation, drive, after_step=self._note)
        self.goals = self._runner.goals
        self.goals.drive.keeps_limits = False
        self.goals.listeners.append(self.heard.append)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.simulation.close()

    def _note(self):
        self.untouched &= self.goals.guard.behind is None

    def send(self, goal_id, in_s=0.5, **positions):
        self.goals.follow(goal_id, Waypoints(path([in_s], **{name: [at] for name, at in positions.items()})))

    def run(self, seconds):
        self._runner.run(seconds)

    def result(self, goal_id):
        def results():
            return [status for status in self.heard if status.id == goal_id and status.done]

        assert results() or self._runner.run_until(results, 20.0), f"{goal_id} has no result"
        (result,) = results()
        return result

    def states(self, goal_id):
        return [status.state for status in self.heard if status.id == goal_id]

    def at(self, joint):
        sample = self.simulation.joint_sample()
        return sample.positions[sample.joint_names.index(joint)]
