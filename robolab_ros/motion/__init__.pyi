from .controller import Controller
from .goals import GoalStatus, JointGroup
from .interfaces import Compliance
from .pose import Pose
from .spring import Spring, SpringController
from .trajectory import JointSample, Trajectory

__all__ = [
    "Compliance",
    "Controller",
    "GoalStatus",
    "JointGroup",
    "JointSample",
    "Pose",
    "Spring",
    "SpringController",
    "Trajectory",
]
