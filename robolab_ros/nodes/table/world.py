"""The table's part of `physics_sim`: publishes what is measured on the grippers and the table."""

import numpy as np
from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Float64, String

from robolab_ros.errors import RefusedError, RobolabError
from robolab_ros.graph import common
from robolab_ros.graph import learning_topics as learning
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.demos.teleop import chosen_table
from robolab_ros.graph.pose_messages import pose_message, wrench_message
from robolab_ros.graph.viewing import RECORDER
from robolab_ros.graph.world_topics import ENGINE, SCENE_STATUS, SEED, SET_POSE, SceneStatus
from robolab_ros.motion.pose import Pose
from robolab_ros.nodes.physics_sim import PhysicsSim, WorldPlugin
from robolab_ros.nodes.scene_publisher import ScenePublisher
from robolab_ros.physics.cameras import camera_specs, with_optical_frames
from robolab_ros.physics.world import World
from robolab_ros.tasks import Snapshot, Task
from robolab_ros.tasks.episodes import EpisodeEvent, Episodes, EpisodeStatus
from robolab_ros.tasks.features import DATA_FPS
from robolab_ros.tasks.task import blaming
from robolab_ros.tasks.views import views_of, with_views

_PUBLISH_S = 0.02
# An arm that is nearer to where an object belongs, or has a faster joint, is in the way of a reset.
_ROOM_M, _STILL_RAD_S = 0.002, 0.05


class TableWorld(WorldPlugin):
    """The table, and all that is measured on it."""

    simulation: World

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        cell, spec, self.task = chosen_table(lambda option: node.parameters[option])
        self.simulation = World(cell, spec, node.parameters[SEED], engine=node.parameters[ENGINE])
        self._usual = None if spec else self.simulation
        views = views_of(node.parameters[learning.CAMERAS])
        specs = camera_specs(cell, with_views(cell, spec, views))
        self._urdf = self.simulation.urdf = with_optical_frames(
            self.simulation.urdf, {view.name: specs[view.name] for view in views}
        )
        self._poses = {side: node.publisher(topics.POSE[side]) for side in cell.arms}
        self._grippers = {side: node.publisher(topics.GRIPPER[side]) for side in cell.arms}
        self._wrenches = {side: node.publisher(topics.WRENCH[side]) for side in cell.arms}
        self._scene, self.is_in_lockstep = ScenePublisher(node), node.parameters[common.LOCKSTEP]
        self._published_s, self._layouts = -1.0, 0
        self._status_out = node.publisher(SCENE_STATUS)
        self._brief_out = node.publisher(learning.TASK_BRIEF)

    def set_task(self, task: Task) -> None:
        """For the world as it now starts. Raises RobolabError if the task's own code fails."""
        self.simulation.keeps_trace = bool(task.bounds)
        with blaming(f"{task.name}.brief"):
            values = {
                key: np.ravel(each).tolist() for key, each in task.brief(Snapshot.of(self.simulation)).items()
            }
            self._brief_out.publish(
                learning.TaskBrief(task=task.name, instruction=task.instruction, values=values)
            )

    def publish(self) -> None:
        """After each tick."""
        simulation = self.simulation
        for side, out in self._wrenches.items():
            if out.listeners:
                frame = simulation.cell.arms[side].tool_link
                out.publish(wrench_message(simulation.wrench(side), frame, simulation.time_s))
        if simulation.time_s - self._published_s < _PUBLISH_S - 1e-6:
            return
        self._published_s = simulation.time_s
        for side in self._poses:
            self._poses[side].publish(pose_message(Pose(*simulation.tool_pose(side)), simulation.time_s))
            self._grippers[side].publish(Float64(data=simulation.opening(side)))
        self._publish_scene()

    def _publish_scene(self) -> None:
        self._scene.offer(self.simulation.objects(), self.simulation.time_s)

    def announce(self, request: str = "", refusal: str = "", only: str = "") -> None:
        """That every object was just put in its place, or `only` that one, unless it was refused."""
        self._publish_scene()
        seed, world = self.simulation.seed, self.simulation.spec.model_dump_json(exclude_defaults=True)
        self._status_out.publish(
            SceneStatus(
                seed=seed,
                request=request,
                refusal=refusal,
                layouts=self._layouts,
                world=world,
                engine=self.simulation.engine_name,
                usual=self.simulation is self._usual and seed is None,
                time_s=self.simulation.time_s,
                placed=() if refusal else (only,) if only else tuple(self.simulation.spec.objects),
            )
        )


class TeleopWorld(TableWorld):
    """With episodes, and objects that can be put anywhere."""

    def __init__(self, node: PhysicsSim) -> None:
        super().__init__(node)
        task = self.task
        node.serve(topics.RESET, self._set_out)
        node.subscribe(SET_POSE, self._on_set_pose)
        node.parameters.watch(SEED, self._on_seed)
        own = type(task) if task else None
        fps = node.parameters[learning.EPISODE_FPS] or DATA_FPS
        self._episodes = episodes = Episodes(self.simulation, own, self._on_episode, node.restarts, fps)
        self._episode_status: EpisodeStatus | None = None
        self._is_recorded = RECORDER.name in node.parameters[common.EXPECTED_NODES].split(",")
        self._events_out, self._frames_out = map(
            node.publisher, (learning.EPISODE_EVENTS, learning.EPISODE_FRAMES)
        )
        node.subscribe(learning.CHOOSE_TASK, self._on_task)
        actions = (episodes.start, episodes.keep, episodes.redo, episodes.drop)
        for service, action in zip(learning.EPISODE_SERVICES, actions, strict=True):
            node.serve(service, action)
        # After a restart, Keep must not take a new episode for the one that was lost.
        if task and not node.restarts:
            node.post(episodes.start)
        self.announce()
        self._publish_episode_status()

    def advance(self, steps: int) -> None:
        try:
            for frame in self._episodes.advance(steps):
                self._frames_out.publish(frame.model_copy(update={"controlled": self.node.is_controlled}))
                self._publish_episode_status()
        except RobolabError as error:
            self.node.refuse(learning.TASK.name, f"the episode is dropped: {error}")
        self.publish()

    def _set_out(self, seed: int | None = None) -> str:
        if self._episodes.running:
            return self._episodes.restart(None if seed is None else max(seed, 0))
        world, now_s = self.simulation, self.simulation.time_s
        is_busy = (
            any(map(world.held, world.cell.arms)) or abs(world.joint_sample().velocities).max() > _STILL_RAD_S
        )
        world.reset_objects(seed)
        if is_in_the_way := is_busy or world.is_arm_near_objects(_ROOM_M):
            world.reset(seed)
            world.set_clock(now_s)
            self.node.world_changed()
        self._layouts += 1
        self.announce()
        return "the objects are back in their places" + ", and the arms at home" * bool(is_in_the_way)

    def _publish_episode_status(self) -> None:
        if (status := self._episodes.status(self._is_recorded)) != self._episode_status:
            self._episode_status = status
            self.node.publisher(learning.EPISODE_STATUS).publish(status)

    def _on_task(self, name: String) -> None:
        self._episodes.choose(name.data)
        self._publish_episode_status()

    def _on_episode(self, event: EpisodeEvent) -> None:
        if self._episodes.world is not self.simulation:
            self.simulation = self._episodes.world
            self.simulation.urdf = self._urdf
            self.node.world_changed()
            self._layouts += 1
            self.announce()
        if self._episodes.running:
            self.set_task(self._episodes.task)
        else:
            self.simulation.keeps_trace = False
        self._events_out.publish(event)
        self._publish_episode_status()

    def _on_seed(self, seed: int) -> None:
        self._episodes.next_seed = max(seed, 0)
        self._set_out(seed)

    def _on_set_pose(self, message: TransformStamped) -> None:
        frame, _, request = message.header.frame_id.partition("#")
        at, turn = message.transform.translation, message.transform.rotation
        try:
            if self._episodes.running:
                raise RefusedError("during an episode only the arms move objects: keep it or drop it first")
            if frame.lstrip("/") not in ("", "world"):
                raise RefusedError(f"a pose must be in the frame 'world', not {frame[:60]!r}")
            self.simulation.set_pose(
                message.child_frame_id, (at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w)
            )
        except RefusedError as error:
            self.announce(request[:64], str(error))
            raise
        self.announce(request[:64], only=message.child_frame_id)
