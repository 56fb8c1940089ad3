"""The graph that `robolab grade` starts: the table, without all that would do a student's work."""

from dataclasses import replace

from robolab_ros.graph import common
from robolab_ros.graph.demos import teleop
from robolab_ros.graph.learning_topics import CAMERAS, TASK
from robolab_ros.graph.specs import LATCHED, Parameter, Plugin, Topic
from robolab_ros.graph.world_topics import SCENE_STATUS
from robolab_ros.records import Record
from robolab_ros.tasks import Grade


class Progress(Record):
    """What physics tells the grader, through a file, since the grader is no node."""

    time_s: float
    """Since the robot was ready."""
    still_s: float
    """For how long no joint has moved."""
    is_over: bool
    """Whether the goal has been met, so that the grade is final."""
    has_moved: bool
    refusal: str
    """The last of a node."""
    grade: Grade


PROGRESS = Parameter("progress", "", "The file that physics writes its Progress to.", read_only=True)
REAL_TIME = Parameter("real_time", False, "Never run the clock faster than real time.", read_only=True)
HURRY = Topic("_hurry", "std_msgs/msg/Bool", "Whether the clock may run as fast as it can.", LATCHED)

NODES = ("physics_sim", "motor_controller", "diagnostics", "cameras", "recorder")
HIDING_POSES = [f"{topic.name}:=_withheld/{topic.name}" for topic in (common.SCENE, SCENE_STATUS)]
"""Remappings, after which only the graph's own nodes know where the objects are."""

assert teleop.DEMO.controller
DEMO = replace(
    teleop.DEMO,
    world=Plugin("robolab_ros.nodes.table.graded:GradedWorld", (*teleop.DEMO.world.parameters, PROGRESS)),
    controller=Plugin(
        "robolab_ros.nodes.table.graded:GradedArms", (*teleop.DEMO.controller.parameters, TASK, REAL_TIME)
    ),
    diagnostics=None,
    # There is no page to preview the cameras for.
    nodes=tuple(replace(each, when=CAMERAS.name) for each in teleop.DEMO.nodes if each.name == "cameras"),
    options=(*teleop.DEMO.options, PROGRESS, REAL_TIME),
    prepare="",
)
