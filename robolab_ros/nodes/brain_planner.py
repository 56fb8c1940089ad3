"""Takes commands in turn: waits for rest, plans and rehearses, sends the motion, and watches it."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Any

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory
from visualization_msgs.msg import MarkerArray

from robolab_ros.brain.brain import MAX_COMMAND_CHARACTERS, Brain, Prepared, choose_planner
from robolab_ros.brain.judge import Verdict
from robolab_ros.brain.memory import Memory, Movement
from robolab_ros.brain.offline.planner import is_stop
from robolab_ros.brain.planner import Planner, Usage
from robolab_ros.brain.watch import Watch, at_rest
from robolab_ros.brain.world import World
from robolab_ros.errors import CancelledError, RobolabError
from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos._inputs import TRANSCRIPT
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.messages import raw_stamp_s, read_joint_state, to_seconds, trajectory_message
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.models.scene import SceneObject
from robolab_ros.nodes.arm_memory import MemoryTopics
from robolab_ros.nodes.base import LabNode

_MAX_QUEUED = 8
_LOOK_PERIOD_S = 0.1
# Something that has not come to rest by now never will, and the rehearsal can judge whether it matters.
_LONGEST_WAIT_S = 4.0


@dataclass(eq=False)
class _Job:
    command: str | Movement
    state: str = "waiting"
    waiting_since_s: float | None = None
    interruption: str = ""
    prepared: Prepared | None = None
    watch: Watch | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def text(self) -> str:
        return (
            self.command.command
            if isinstance(self.command, Movement)
            else self.command[:MAX_COMMAND_CHARACTERS]
        )


class BrainPlanner(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, arm.BRAIN)
        self._brain = Brain(self._chosen_planner(), Memory(), self.parameters[arm.GRIP_FORCE])
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._jobs: deque[_Job] = deque()
        self._last: Fields | None = None
        self._usage = Usage()
        self._controller: Fields = {"session": "", "ready": False, "stops": 0}
        self._physics_session, self._goal_end_s, self._own_stops = "", 0.0, 0
        self._scene_data, self._scene_s = b"", -1.0
        self._crates: tuple[SceneObject, ...] = ()
        self._looked_s = -1.0
        self._seen: World | None = None
        self._goals_out, self._plan_out = self.publisher(common.JOINT_TRAJECTORY), self.publisher(arm.PLAN)
        self._results_out, self._status_out = self.publisher(arm.RESULT), self.publisher(arm.STATUS)
        self._memory_topics = MemoryTopics(self, self._brain)
        self.subscribe(common.CONTROLLER_STATE, self._on_controller)
        self.subscribe(common.PHYSICS_STATE, self._on_physics)
        self.subscribe(common.SCENE, self._on_scene, raw=True)
        self.subscribe(common.JOINT_STATES, self._on_joints, raw=True)
        self.subscribe(arm.GOAL, self._on_goal)
        for topic in (arm.COMMAND, TRANSCRIPT):
            self.subscribe(topic, self._on_text)
        self.subscribe(arm.REPLAY_MEMORY, lambda message: self._enqueue(self._brain.memory.get(message.data)))
        for parameter in (arm.MODEL, arm.API_TIMEOUT):
            self.parameters.watch(parameter, self._replace_planner)
        self.set_status("ok", "waiting for motor_controller", waiting=True)
        self._publish_status()

    def close(self) -> None:
        if self._jobs and self._jobs[0].watch:
            self._goals_out.publish(JointTrajectory())
        for job in self._jobs:
            job.interruption = "the brain was shut down"
        self._worker.shutdown(cancel_futures=True)
        self._brain.close()

    def _chosen_planner(self) -> Planner:
        return choose_planner(*(self.parameters[each] for each in (arm.PLANNER, arm.MODEL, arm.API_TIMEOUT)))

    def _replace_planner(self, _: object) -> None:
        self._brain.planner = self._chosen_planner()
        self._publish_status()

    def _on_text(self, message: String) -> None:
        if is_stop(message.data):
            self._goals_out.publish(JointTrajectory())
            self._own_stops += 1
            self._interrupt("stopped")
            self._answer(_Job(message.data), Verdict(True, "the arm was told to stop"))
        else:
            self._enqueue(message.data)

    def _enqueue(self, command: str | Movement) -> None:
        if len(self._jobs) > _MAX_QUEUED:
            self._answer(_Job(command), Verdict(False, f"{_MAX_QUEUED} commands are waiting already"))
        else:
            self._jobs.append(_Job(command))
            self._publish_status()

    def _on_controller(self, state: Fields) -> None:
        before, self._controller = self._controller, state
        if before["ready"] and state["session"] != before["session"]:
            self._own_stops = 0
            self._interrupt("interrupted: the simulation was reset, or a node was restarted")
        elif state["session"] == before["session"] and (stops := state["stops"] - before["stops"]) > 0:
            # The echo of our own stop must not cancel a command that came after it.
            if stops > self._own_stops:
                self._interrupt("stopped")
            self._own_stops = max(0, self._own_stops - stops)

    def _on_physics(self, state: Fields) -> None:
        if state["session"] != self._physics_session:
            self._physics_session = state["session"]
            self._worker.submit(self._brain.forget_turns)

    def _on_goal(self, goal: Fields) -> None:
        job = self._jobs[0] if self._jobs else None
        ours = job and job.watch and job.watch.claims(goal["start_s"], goal["end_s"], goal["points"])
        if job and job.state != "waiting" and not ours:
            self._interrupt("interrupted: another goal took over the arm")
        self._goal_end_s = goal["end_s"]

    def _on_scene(self, data: bytes) -> None:
        self._scene_data = data

    def _on_joints(self, data: bytes) -> None:
        """The joints' stamp is the clock. They are decoded ten times a simulated second."""
        now_s = raw_stamp_s(data)
        if 0 <= now_s - self._looked_s < _LOOK_PERIOD_S - 1e-6 or not self._controller["ready"]:
            return
        if self._scene_data:
            scene = deserialize_message(self._scene_data, MarkerArray)
            self._scene_data = b""
            if crates := scene_from_markers(scene):
                self._crates, self._scene_s = crates, to_seconds(scene.markers[0].header.stamp)
        if not (self._crates and self._goals_out.listeners):
            return
        world = World.measured(read_joint_state(deserialize_message(data, JointState)), self._crates)
        earlier, self._seen, self._looked_s = self._seen, world, now_s
        if earlier is None:
            self.set_status("ok", "running")
        elif self._jobs:
            self._advance(self._jobs[0], earlier, world, now_s)

    def _advance(self, job: _Job, earlier: World, world: World, now_s: float) -> None:
        if job.state == "waiting" and now_s >= self._goal_end_s:
            job.waiting_since_s = now_s if job.waiting_since_s is None else job.waiting_since_s
            if at_rest(earlier, world) or now_s > job.waiting_since_s + _LONGEST_WAIT_S:
                job.state = "planning"
                self._in_background(
                    lambda: self._prepare(job, world), lambda done: self._on_prepared(job, done)
                )
                self._publish_status()
        elif job.watch:
            job.watch.trace.append(world)
            if job.watch.unanswered(now_s):
                self._interrupt("motor_controller did not take the motion")
            elif job.watch.over(min(now_s, self._scene_s)):
                self._conclude(self._jobs.popleft())
            else:
                self._publish_status()

    def _in_background(self, work: Callable[[], Any], then: Callable[[Future[Any]], None]) -> None:
        """One worker does all that touches the brain, in order, so the brain needs no lock."""
        self._worker.submit(work).add_done_callback(lambda done: self.post(lambda: then(done)))

    def _prepare(self, job: _Job, world: World) -> Prepared:
        def progress(stage: str) -> None:
            if job.interruption:
                raise CancelledError(job.interruption)
            if stage != job.state:
                job.state = stage
                self.post(self._publish_status)

        try:
            return self._brain.prepare(job.command, world, progress)
        finally:
            job.usage = self._brain.usage

    def _on_prepared(self, job: _Job, done: Future[Prepared]) -> None:
        self._usage += job.usage
        if job.interruption:
            self._answer(job, Verdict(False, job.interruption))
        elif error := done.exception():
            if not isinstance(error, RobolabError):
                self.get_logger().error(f"planning {job.text!r} failed: {error!r}")
            reason = str(error) if isinstance(error, RobolabError) else f"internal error: {error!r}"
            self._answer(self._jobs.popleft(), Verdict(False, reason))
        else:
            job.prepared, job.state = done.result(), "moving"
            job.watch = Watch(job.prepared.draft, self._looked_s)
            self._goals_out.publish(trajectory_message(job.prepared.draft.trajectory(), from_now=True))
            self._plan_out.publish(job.prepared.summary())
            self._publish_status()

    def _interrupt(self, why: str) -> None:
        """End the present command and those that wait: they were meant for a world that has changed."""
        self._goal_end_s = 0.0
        while self._jobs:
            job = self._jobs.popleft()
            job.interruption = why
            if job.watch:
                self._conclude(job)
            elif job.state == "waiting":
                self._answer(job, Verdict(False, why))

    def _conclude(self, job: _Job) -> None:
        prepared, watch = job.prepared, job.watch
        assert prepared and watch
        self._in_background(
            lambda: self._brain.conclude(prepared, watch.trace, job.interruption),
            lambda done: self._answer(job, done.result()),
        )

    def _answer(self, job: _Job, verdict: Verdict) -> None:
        self._last = {
            "text": job.text,
            **asdict(verdict),
            "planner": job.prepared.planner if job.prepared else self._brain.planner.label,
            "moved": bool(job.prepared and job.prepared.draft.milestones),
            "usage": asdict(job.usage),
        }
        self._memory_topics.refresh()
        self._publish_status()
        self._results_out.publish(self._last)

    def _publish_status(self) -> None:
        job, *queued = self._jobs or [_Job("", "idle")]
        self._status_out.publish(
            {
                "state": job.state,
                "text": job.text,
                "progress": round(job.watch.progress(self._looked_s), 3) if job.watch else 0.0,
                "queued": [each.text for each in queued],
                "planner": self._brain.planner.label,
                "last": self._last,
                "usage": asdict(self._usage),
            }
        )
