"""PyBullet, imported without its banner."""

from robolab_ros.quiet import silenced

with silenced():
    import pybullet as bullet

__all__ = ["bullet"]
