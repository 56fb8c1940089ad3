"""A ROS 2 robotics lab in which every outcome comes from physics."""

__version__ = "0.1.0"
