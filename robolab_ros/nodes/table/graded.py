"""The table's plug-ins while a student's node is graded."""

import time
from pathlib import Path

from std_msgs.msg import Bool

from robolab_ros.errors import RobolabError
from robolab_ros.graph import common
from robolab_ros.graph.grading import HURRY, PROGRESS, REAL_TIME, Progress
from robolab_ros.graph.learning_topics import TASK
from robolab_ros.motion.arrival import Stillness
from robolab_ros.motion.goals import Judge, OpenGoal
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.motor_controller import MotorController
from robolab_ros.nodes.physics_sim import PhysicsSim
from robolab_ros.nodes.table.arms import TeleopArms
from robolab_ros.nodes.table.world import TableWorld
from robolab_ros.outputs import write_text
from robolab_ros.tasks import FPS, Referee, Snapshot, load_task

_STREAM_GAP_S = 0.3


class GradedWorld(TableWorld):
    """One episode, in which only the arms can move an object."""

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        assert self.task
        if node.restarts:
            raise RobolabError("it crashed, and the episode is lost")
        self._referee, self._path = Referee(self.task), Path(node.parameters[PROGRESS])
        self._stillness, self._still_s, self._has_moved, self._refusal = Stillness(), 0.0, False, ""
        node.subscribe(HURRY, lambda message: node.hurry(message.data))
        node.receive(common.REFUSALS, self._on_refusal)
        self.announce()
        self.set_task(self.task)

    def advance(self, steps: int) -> None:
        self.simulation.advance(steps)
        self.publish()
        seen = self._referee.seen
        if not self.node.is_controlled or self._referee.is_over:
            return
        if not seen or self.simulation.time_s - seen[-1].time_s > 1 / FPS - 1e-6:
            try:
                self._look()
            except RobolabError as error:
                # The task's own code has failed, which is not the student's fault.
                self.node.get_logger().error(str(error))
                self.node.finish(1)

    def close(self) -> None:
        if self._referee.seen and self.node.exit_status != 1:
            self._tell(with_reason=True)
        super().close()

    def _look(self) -> None:
        self._referee.see(now := Snapshot.of(self.simulation))
        self._still_s = self._stillness.seconds(now.time_s, now.joints.tolist())
        self._has_moved |= bool(abs(now.joints - self._referee.seen[0].joints).max() > 0.01)
        self._tell(with_reason=False)

    def _tell(self, with_reason: bool) -> None:
        progress = Progress(
            time_s=self._referee.seen[-1].time_s - self._referee.seen[0].time_s,
            still_s=self._still_s,
            is_over=self._referee.is_over,
            has_moved=self._has_moved,
            refusal=self._refusal,
            grade=self._referee.grade(with_reason),
        )
        write_text(self._path, progress.model_dump_json())

    def _on_refusal(self, refusal: common.Refusal) -> None:
        self._refusal = f"a message on {refusal.input} was refused: {refusal.reason}"


class GradedArms(TeleopArms):
    """The clock hurries through a goal that is left to run, and through commands that it waits for.

    While the node thinks, or streams goals by its own clock, a second stays a second.
    """

    def __init__(self, node: MotorController) -> None:
        super().__init__(node)
        self._task = load_task(node.parameters[TASK])
        self._hurry_out, self._hurries = node.publisher(HURRY), False
        self._judges: dict[OpenGoal, Judge] = {}
        self._streamed_wall_s = 0.0

    def reset(self, measured: JointSample) -> None:
        self.goals.allowed = self._task.goal_kinds
        super().reset(measured)

    def after_joints(self) -> None:
        super().after_joints()
        before, wall_s = self._judges, time.monotonic()
        if any(goal.status.code == "replaced" or goal.judge is not judge for goal, judge in before.items()):
            self._streamed_wall_s = wall_s
        self._judges = {goal: goal.judge for goal in self.goals.tracker.open}
        is_left_to_run = bool(self._judges) and wall_s - self._streamed_wall_s > _STREAM_GAP_S
        hurries = (is_left_to_run or bool(self.commanded)) and not self.node.parameters[REAL_TIME]
        if hurries != self._hurries:
            self._hurries = hurries
            self._hurry_out.publish(Bool(data=hurries))
