"""A whole demo with a robot, in one file: PYTHONPATH=examples robolab slider:DEMO"""

from robolab_ros.graph import Demo, Parameter, Plugin, Timing
from robolab_ros.models import Box, Joint, Limit, Link, Material, Part, Robot
from robolab_ros.motion import Spring, SpringController
from robolab_ros.nodes import ControllerPlugin, WorldPlugin
from robolab_ros.physics import STEP_S, RobotSimulation

BLOCK = Part(Box((0.1, 0.1, 0.1)), material=Material("blue", (0.1, 0.4, 0.9, 1)), mass_kg=1.0, collides=True)
SLIDE = Joint("slide", "prismatic", "world", "block", axis=(1, 0, 0), limit=Limit(-50, 50, 500, 10))
ROBOT = Robot("slider", (Link("world"), Link("block", (BLOCK,))), (SLIDE,))
LABEL = Parameter("label", "", "A name for the slider.")


class World(WorldPlugin):
    def __init__(self, node):
        super().__init__(node)
        self.simulation = RobotSimulation(ROBOT.to_urdf(), ROBOT.limits())


class Drive(ControllerPlugin):
    def __init__(self, node):
        super().__init__(node)
        spring = Spring(stiffness=2500.0, damping=100.0, max_acceleration=100.0)
        self.controller = SpringController(ROBOT.limits(), {"slide": spring}, STEP_S)


DEMO = Demo(
    "slider",
    "One slider.",
    world=Plugin(f"{__name__}:World", (LABEL,)),
    controller=Plugin(f"{__name__}:Drive"),
    timing=Timing(tick_s=0.04, look_ahead_s=0.1),
    options=(LABEL,),
)
