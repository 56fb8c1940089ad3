from .robot_simulation import STEP_S, RobotSimulation
from .runner import Runner
from .simulation import Simulation
from .world import World

__all__ = ["STEP_S", "RobotSimulation", "Runner", "Simulation", "World"]
