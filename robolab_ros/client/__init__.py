"""Drive a running demo from Python: `Arms` for teleop, `CrateArm`, `Piano`, or `Client` for any robot.

    with CrateArm() as arm:
        goal = arm.do("put crate 1 on crate 2")
        print(goal.result().message)

A call that starts a goal returns its `Handle`. Those of `Arms` wait, and return what was then measured.
"""

from robolab_ros.client.arms import Arm, Arms, Move
from robolab_ros.client.client import Client
from robolab_ros.client.crate_arm import CrateArm
from robolab_ros.client.link import Handle
from robolab_ros.client.piano import Piano
from robolab_ros.motion.interfaces import Compliance
from robolab_ros.motion.pose import DOWN, Pose

__all__ = ["DOWN", "Arm", "Arms", "Client", "Compliance", "CrateArm", "Handle", "Move", "Piano", "Pose"]
