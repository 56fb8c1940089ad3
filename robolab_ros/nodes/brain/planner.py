"""The brain on the graph. Its state machine is `brain/dispatcher.py`; this is only the wiring."""

import struct
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.brain.brain import Brain, choose_planner
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.dispatcher import Dispatcher
from robolab_ros.brain.documents import ArmPlan, ArmResult, ArmStatus
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.planner import Planner
from robolab_ros.errors import RefusedError
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.inputs import SPEECH, TRANSCRIPT
from robolab_ros.graph.messages import raw_stamp_s, read_joint_state, trajectory_message
from robolab_ros.graph.privacy import Overheard
from robolab_ros.graph.robot_options import ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.scene import scene_from_bytes, scene_stamp_s
from robolab_ros.graph.specs import NEWEST
from robolab_ros.graph.taps import Tap
from robolab_ros.graph.world_topics import SCENE_STATUS, SceneStatus
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.brain.memory import MemoryTopics

_LOOK_PERIOD_S = 0.1

_T = TypeVar("_T")


class BrainPlanner(LabNode):
    """It is the dispatcher's port: `send_goal`, `cancel_goal`, `announce`, `in_background` and `post`."""

    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, arm.BRAIN)
        self._brain = brain = self._new_brain()
        self._dispatcher = dispatcher = Dispatcher(brain, self)
        self._overheard = Overheard()
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._scene, self._scene_s = Tap(self, common.SCENE), -1.0
        self._objects: tuple[SceneObject, ...] = ()
        self._looked_s, self._controlled = -1.0, False
        self._goals_out, self._cancels_out = map(
            self.publisher, (common.JOINT_TRAJECTORY, common.CANCEL_GOAL)
        )
        self._documents_out = {
            ArmStatus: self.publisher(arm.STATUS),
            ArmPlan: self.publisher(arm.PLAN),
            ArmResult: self.publisher(arm.RESULT),
        }
        self._memory_topics = MemoryTopics(self, brain)
        self.receive(common.PHYSICS_STATE, self._on_physics)
        self.receive(common.GOALS, dispatcher.on_goal)
        self._watch_joints()
        self.subscribe(arm.COMMAND, lambda message: self._take(message.data))
        for speech in (TRANSCRIPT, SPEECH):
            self.subscribe(speech, self._on_speech)
        self.subscribe(arm.REPLAY_MEMORY, lambda message: dispatcher.replay(brain.memory.get(message.data)))
        for setting in (arm.PLANNER, arm.MODEL, arm.API_TIMEOUT):
            self.parameters.watch(setting, lambda _: dispatcher.use(self._chosen_planner()))
        self.set_status("ok", "waiting for motor_controller", waiting=True)
        dispatcher.announce_status()

    def close(self) -> None:
        self._dispatcher.close()
        self._worker.shutdown(cancel_futures=True)
        self._brain.close()

    def send_goal(self, goal_id: str, motion: Trajectory | None) -> None:
        message = JointTrajectory() if motion is None else trajectory_message(motion, from_now=True)
        message.header.frame_id = goal_id
        self._goals_out.publish(message)

    def cancel_goal(self, goal_id: str) -> None:
        self._cancels_out.publish(String(data=goal_id))

    def announce(self, document: ArmStatus | ArmPlan | ArmResult) -> None:
        if isinstance(document, ArmResult):
            self._memory_topics.refresh()
        self._overheard.note(document)
        if isinstance(document, ArmPlan):
            self._documents_out[ArmPlan].publish(document)
        else:
            self._documents_out[type(document)].confide(document, self._overheard.public(document))

    def in_background(self, work: Callable[[], _T], then: Callable[[Future[_T]], object]) -> None:
        self._worker.submit(work).add_done_callback(lambda done: self.post(lambda: then(done)))

    def _new_brain(self) -> Brain:
        grip_force_n, layout = self.parameters[arm.GRIP_FORCE], self.parameters[arm.LAYOUT]
        return Brain(self._chosen_planner(), Memory(), Crates(grip_force_n, layout))

    def _watch_joints(self) -> None:
        self.subscribe(common.JOINT_STATES, self._on_joints, raw=True)

    def _chosen_planner(self) -> Planner:
        return choose_planner(*(self.parameters[each] for each in arm.PLANNER_OPTIONS))

    def _take(self, line: str, spoken: bool = False) -> None:
        self._dispatcher.take(line, spoken)

    def _on_speech(self, message: String) -> None:
        self._overheard.add(message.data)
        self._take(message.data, spoken=True)

    def _on_physics(self, state: common.PhysicsState) -> None:
        self._controlled = bool(state.controller)
        self._dispatcher.on_sessions(state.session, state.controller)

    def _on_joints(self, data: bytes) -> None:
        """The joints' stamp is the clock. They are decoded ten times a simulated second."""
        if not 0 <= raw_stamp_s(data) - self._looked_s < _LOOK_PERIOD_S - 1e-6:
            self._look(data)

    def _look(self, data: bytes) -> None:
        for taken in list(self._scene.take())[-1:]:
            with suppress(RefusedError, struct.error):
                self._objects, self._scene_s = scene_from_bytes(taken.data), scene_stamp_s(taken.data)
        if not (self._controlled and self._scene_s >= 0 and self._goals_out.listeners):
            return
        if self._looked_s < 0:
            self.set_status("ok", "running")
        self._looked_s = raw_stamp_s(data)
        joints = read_joint_state(deserialize_message(data, JointState))
        self._dispatcher.look(
            self._brain.embodiment.measured(joints, self._objects), self._looked_s, self._scene_s
        )


class TableBrain(BrainPlanner):
    """The same brain, with the table as its embodiment."""

    def __init__(self, demo: Demo) -> None:
        super().__init__(demo)
        self._layout: tuple[int, str, int | None] | None = None
        self._setting_out = 1
        self.receive(SCENE_STATUS, self._on_scene_status)

    def _new_brain(self) -> Brain:
        from robolab_ros.brain import Table

        self._table = Table(
            chosen_cell(*(self.parameters[option] for option in ROBOT_OPTIONS)), world=WorldSpec()
        )
        return Brain(self._chosen_planner(), Memory(self._table.memory_path), embodiment=self._table)

    def _watch_joints(self) -> None:
        # The joints come a hundred times a second, and each would be a wake-up.
        self._joints = Tap(self, common.JOINT_STATES, NEWEST)
        self.every(_LOOK_PERIOD_S, self._poll)

    def _take(self, line: str, spoken: bool = False) -> None:
        super()._take(line, spoken)
        # A command need not wait for the next look, if the last was long enough ago to show a motion.
        self._poll()

    def _poll(self) -> None:
        for taken in () if self._setting_out else list(self._joints.take())[-1:]:
            if not 0 <= raw_stamp_s(taken.data) - self._looked_s < _LOOK_PERIOD_S / 4:
                self._look(taken.data)

    def _on_scene_status(self, status: SceneStatus) -> None:
        if (layout := (status.layouts, status.world, status.seed)) == self._layout:
            return
        if self._layout:
            self._setting_out += 1
            self._dispatcher.forget()
        self._layout, spec = layout, WorldSpec.model_validate_json(status.world)
        self.in_background(lambda: self._table.set_out(spec, status.seed, status.engine), self._on_set_out)

    def _on_set_out(self, done: Future[None]) -> None:
        self._setting_out -= 1
        if error := done.exception():
            self.set_status("error", f"cannot plan in this world: {error}")
