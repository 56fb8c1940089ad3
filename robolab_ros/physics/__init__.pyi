from .engine import ENGINES, check_engine, load_engine
from .robot_simulation import STEP_S, RobotSimulation
from .runner import Runner
from .simulation import Simulation
from .world import World

__all__ = [
    "ENGINES",
    "STEP_S",
    "RobotSimulation",
    "Runner",
    "Simulation",
    "World",
    "check_engine",
    "load_engine",
]
