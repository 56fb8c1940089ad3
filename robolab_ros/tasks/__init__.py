"""Tasks: a seeded start, an instruction and a measured success, for any robot. See docs/learning.md."""

from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.physics.trace import Trace
from robolab_ros.tasks.expert import Expert
from robolab_ros.tasks.features import FPS, Features
from robolab_ros.tasks.referee import Grade, Referee
from robolab_ros.tasks.standard import TASKS, load_task
from robolab_ros.tasks.task import Task

__all__ = ["FPS", "TASKS", "Expert", "Features", "Grade", "Referee", "Snapshot", "Task", "Trace", "load_task"]
