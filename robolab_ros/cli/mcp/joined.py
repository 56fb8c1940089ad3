"""A running demo as the tools' lab. Its own brain rehearses and judges, and the user watches on the page."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from robolab_ros.brain import Table
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.documents import ArmResult
from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.cli.mcp.lab import Outcome, Underway
from robolab_ros.client import Arms, Client, CrateArm, Handle
from robolab_ros.graph import arm_topics as topics
from robolab_ros.graph import common
from robolab_ros.graph.messages import read_joint_state
from robolab_ros.graph.robot_options import ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.graph.world_topics import SCENE_STATUS
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.cameras import Cameras


def running_scene(domain: int, namespace: str, timeout_s: float) -> str | None:
    """`arm` or `table`, or None for a demo that has no brain. Raises RobolabError if nothing answers."""
    with Client(domain, namespace, timeout_s) as client:
        link = client._link
        link.wait(lambda: common.HEALTH in link.newest, "the demo's health")
        if not any(node.name == topics.BRAIN for node in link.newest[common.HEALTH].nodes):
            return None
        # Only the crate arm's brain has a layout.
        return (
            "arm"
            if any(each is not None for each in link.parameters(topics.BRAIN, [topics.LAYOUT.name]))
            else "table"
        )


class JoinedDemo:
    def __init__(self, scene: str, domain: int, namespace: str) -> None:
        self._client = (Arms if scene == "table" else CrateArm)(domain, namespace)
        self._link, self._world = self._client._link, ""
        self.source = f"the demo on ROS domain {domain}, which the user may be watching and changing"
        self._handle: Handle[ArmResult] | None = None
        self.embodiment: Embodiment[Any]
        if scene == "arm":
            self.embodiment = Crates()
        else:
            cell = chosen_cell(
                *self._link.parameters(topics.BRAIN, [option.name for option in ROBOT_OPTIONS])
            )
            self.embodiment = Table(cell, world=WorldSpec())
            self._follow_world()

    @cached_property
    def cameras(self) -> Cameras:
        return self.embodiment.cameras()

    def measure(self) -> tuple[JointSample, Sequence[SceneObject]]:
        joints = read_joint_state(self._link.fresh(common.JOINT_STATES, 4))
        self._follow_world()
        return joints, scene_from_markers(self._link.fresh(common.SCENE, 0))

    def start(self, skills: list[dict[str, Any]]) -> None:
        self._handle = self._client.run_skills(skills)

    def poll(self) -> Outcome | Underway:
        assert self._handle
        if result := self._handle._poll():
            fields = result.model_dump(include={"moved", "message", "measured", "notes"})
            return Outcome(result.state or "failed", **fields)
        status = self._link.newest[topics.STATUS]
        is_ours = status.pending and status.pending[0].id == self._handle.id
        return Underway(status.state, status.progress) if is_ours else Underway("waiting", 0.0)

    def stop(self) -> None:
        self._client.stop()
        if self._handle and not self._handle.done:
            # The stop may have overtaken the skills. This one follows them down their own topic.
            self._client.do("stop").result(self._link.timeout_s)

    def reset(self) -> None:
        if isinstance(self._client, Arms):
            self._client.home()
            self._client.reset_scene()
        else:
            self._client.reset()

    def close(self) -> None:
        self._client.close()
        self.embodiment.close()

    def _follow_world(self) -> None:
        if (
            isinstance(self.embodiment, Table)
            and (status := self._link.fresh(SCENE_STATUS, 0)).world != self._world
        ):
            self._world = status.world
            self.embodiment.set_out(WorldSpec.model_validate_json(status.world), status.seed)
            # Another world has other cameras.
            if cameras := vars(self).pop("cameras", None):
                cameras.close()
