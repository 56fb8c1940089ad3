"""A policy drives each episode, by goals to `motor_controller`, until it succeeds or someone says stop."""

import threading

from robolab_ros.errors import RobolabError
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.teleop import chosen_table
from robolab_ros.graph.learning_topics import (
    CAMERAS,
    EPISODE_EVENTS,
    EPISODE_FPS,
    EPISODE_FRAMES,
    LEROBOT_PYTHON,
    POLICY,
    POLICY_UNITS,
)
from robolab_ros.graph.messages import trajectory_message
from robolab_ros.graph.taps import Tap
from robolab_ros.learning import Policy, load_policy
from robolab_ros.learning.checkpoint import Checkpoint, summary
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.nodes.base import LabNode
from robolab_ros.physics.cameras import Cameras
from robolab_ros.robots import arm_models
from robolab_ros.tasks import Expert, Features
from robolab_ros.tasks.episodes import EpisodeEvent, EpisodeFrame
from robolab_ros.tasks.features import DATA_FPS, FPS, IMAGES
from robolab_ros.tasks.views import views_of, with_views

_POLL_S = 0.01


class PolicyNode(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "policy")
        cell, spec, task = chosen_table(lambda option: self.parameters[option])
        assert task
        self._task, self._features = task, Features(task)
        self._fps = self.parameters[EPISODE_FPS] or DATA_FPS
        self._views = views_of(self.parameters[CAMERAS])
        self._checkpoint = Checkpoint.find(self.parameters[POLICY])
        if self._checkpoint:
            self._views = self._checkpoint.views(self._views)
        self._cameras = Cameras(cell, with_views(cell, spec, self._views)) if self._views else None
        self._policy: Policy | None = None
        self._episode, self._is_new, self._has_warned = "", True, False
        self._frame: EpisodeFrame
        self._goals_out, self._frames = self.publisher(common.JOINT_TRAJECTORY), Tap(self, EPISODE_FRAMES)
        self.receive(EPISODE_EVENTS, self._on_event)
        self.receive(common.GOALS, self._on_goal)
        self.set_status("ok", "loading the policy")
        # A checkpoint takes many seconds, which the main thread may not be away for.
        threading.Thread(target=self._load, daemon=True).start()
        self.every(_POLL_S, self._poll)

    def close(self) -> None:
        if self._policy:
            self._policy.close()

    def _load(self) -> None:
        name, task = self.parameters[POLICY], self._task
        python, units = self.parameters[LEROBOT_PYTHON], self.parameters[POLICY_UNITS] or None
        # Compiled code is loaded by its first call, which must not delay the first action.
        self._features.goal(self._features.lower, 0.0)
        try:
            if name == "expert":
                expert = Expert(task, arm_models(task.cell), lambda: self._frame.snapshot(task), self._fps)
                self._policy = Policy(expert)
            else:
                self._policy = load_policy(name, python, task.instruction, cell=task.cell, units=units)
                if self._checkpoint:
                    units = self._checkpoint.motors(task.cell, units).units
                    self.get_logger().info(summary(units, self._fps, self._views))
            self.set_status("ok", "running")
            self.get_logger().info("the policy is ready")
        except RobolabError as error:
            self.get_logger().error(str(error))
            self.finish(error.exit_status)

    def _on_event(self, event: EpisodeEvent) -> None:
        is_ours = event.verdict == "running" and event.task == self._task.name
        self._episode, self._is_new = event.episode if is_ours else "", True

    def _on_goal(self, status: GoalStatus) -> None:
        if status.kind == "stop" and not status.done:
            self._episode = ""

    def _poll(self) -> None:
        # A slow policy acts on the newest frame, and skips those that it missed.
        for message in list(self._frames.messages())[-1:]:
            try:
                assert EPISODE_FRAMES.document
                self._act(EPISODE_FRAMES.document.read(message.data))
            except Exception as error:
                self._episode = ""
                self.refuse(POLICY.name, f"the policy gives this episode up: {type(error).__name__}: {error}")

    def _act(self, frame: EpisodeFrame) -> None:
        if not (self._policy and frame.controlled and frame.episode == self._episode):
            return
        if frame.grade.success:
            self.get_logger().info(str(frame.grade))
            self._episode = ""
            return
        if self._is_new:
            self._policy.reset()
            self._has_warned = False
        self._frame, self._is_new, observation = frame, False, frame.observation
        for name in (view.name for view in self._views):
            assert self._cameras
            observation[IMAGES + name] = self._cameras.render(name, frame.sample, frame.objects).rgb
        # The goal counts from the end of the setpoints that are queued, and the action from the frame. Only
        # a long frame has the time to make that up. In a short one, the arm would dash and then wait.
        spare_s = 1 / self._fps - (1 / FPS - self.demo.timing.look_ahead_s - _POLL_S)
        action = self._policy(observation)
        goal = self._features.goal(action, -max(spare_s, 0.0), self._fps)
        self._goals_out.publish(trajectory_message(goal, from_now=True))
        if not self._has_warned and (past := self._features.past_limits(action)):
            self._has_warned = True
            self.get_logger().warning(
                f"the policy asks for {', '.join(past)} past a limit, and is held to it"
            )
