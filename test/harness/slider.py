"""The smallest demo with a robot: one slider in PyBullet. It exercises the shared nodes alone."""

import numpy as np

from robolab_ros.graph.demo import Demo, Timing
from robolab_ros.graph.specs import Parameter, Plugin
from robolab_ros.models.shapes import Box, Part
from robolab_ros.models.urdf import Joint, Limit, Link, Robot
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.motor_controller import ControllerPlugin
from robolab_ros.nodes.physics_sim import WorldPlugin
from robolab_ros.physics.engine import Engine, bullet

STEP_S = 0.004
JOINTS = ("slide",)
LABEL = Parameter("label", "", "A name for the slider.")

DEMO = Demo(
    "slider",
    "One slider.",
    world=Plugin("harness.slider:World", (LABEL,)),
    controller=Plugin("harness.slider:Drive"),
    timing=Timing(tick_s=0.04, look_ahead_s=0.1),
    options=(LABEL,),
)


class Slider:
    step_s = STEP_S

    def __init__(self):
        block = (Part(Box((0.1, 0.1, 0.1)), mass_kg=1.0),)
        slide = Joint("slide", "prismatic", "base", "block", axis=(1, 0, 0), limit=Limit(-50, 50, 500, 10))
        self.urdf = Robot("slider", (Link("base", block), Link("block", block)), (slide,)).to_urdf()
        self._engine = Engine(STEP_S, 10)
        self._joint = {"bodyUniqueId": self._engine.load(self.urdf).id, "jointIndex": 0}
        self._steps, self._queue = 0, {}

    @property
    def time_s(self):
        return self._steps * STEP_S

    def feed(self, setpoints):
        self._queue |= zip(np.rint(setpoints.times_s / STEP_S), setpoints.positions[:, 0], strict=True)

    def advance(self, steps):
        for _ in range(steps):
            self._steps += 1
            if (target := self._queue.pop(self._steps, None)) is not None:
                body = self._joint["bodyUniqueId"]
                bullet.setJointMotorControl2(
                    body, 0, bullet.POSITION_CONTROL, target, force=500, positionGain=0.5
                )
            self._engine.step()

    def joint_sample(self):
        position, velocity, _, effort = bullet.getJointState(**self._joint)
        return JointSample(self.time_s, JOINTS, *np.array([[position], [velocity], [effort]]))

    def close(self):
        self._engine.close()


class Follower:
    joint_names = JOINTS

    def reset(self, measured):
        self._goal, self._step = None, round(measured.time_s / STEP_S)

    def accept(self, goal):
        self._goal = goal

    def stop(self):
        self._goal = None

    def setpoints(self, until_s):
        times_s = np.arange(self._step + 1, int(until_s / STEP_S + 1e-6) + 1) * STEP_S
        self._step += len(times_s)
        return Trajectory(JOINTS, times_s, self._goal.at(times_s)) if self._goal and len(times_s) else None


class World(WorldPlugin):
    def __init__(self, node):
        super().__init__(node)
        self.simulation = Slider()


class Drive(ControllerPlugin):
    def __init__(self, node):
        super().__init__(node)
        self.controller = Follower()
