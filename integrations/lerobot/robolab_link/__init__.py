"""All of the plug-in that needs no LeRobot: the link to a running demo, and its arm in either role."""

from robolab_link.bridge import LabError
from robolab_link.follower import LabFollower
from robolab_link.lab import Lab
from robolab_link.leader import LabLeader
from robolab_link.limiter import SpeedLimiter

__all__ = ["Lab", "LabError", "LabFollower", "LabLeader", "SpeedLimiter"]
