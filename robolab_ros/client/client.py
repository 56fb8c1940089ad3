"""What a client can do with any demo that has a robot."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Self

import numpy as np

from robolab_ros.client.link import GraphLink, Handle
from robolab_ros.errors import RefusedError
from robolab_ros.graph import common
from robolab_ros.graph.messages import read_joint_state, trajectory_message
from robolab_ros.graph.scene import scene_from_markers
from robolab_ros.graph.specs import Topic
from robolab_ros.models.scene import SceneObject
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.motion.trajectory import Trajectory


class Client:
    """Joins the ROS domain `domain`, or else ROS_DOMAIN_ID. A wait past `timeout_s` raises RobolabError."""

    _command = "a demo"
    _inputs: Sequence[Topic] = ()
    _outputs: Sequence[Topic] = ()

    def __init__(self, domain: int | None = None, namespace: str = "", timeout_s: float = 30.0) -> None:
        self._link = GraphLink(domain, namespace, timeout_s, self._command, self._inputs, self._outputs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def joints(self) -> dict[str, float]:
        """Each joint's measured position."""
        return measured_joints(self._link)

    @property
    def objects(self) -> dict[str, SceneObject]:
        """The loose objects by name, as measured."""
        has_scene = common.SCENE in self._inputs
        return (
            {item.name: item for item in scene_from_markers(self._link.fresh(common.SCENE))}
            if has_scene
            else {}
        )

    def follow(self, trajectory: Trajectory) -> Handle[GoalStatus]:
        """Start a trajectory whose times count from now."""
        return _follow(self._link, trajectory)

    def move_joints(self, positions: Mapping[str, float], duration_s: float = 2.0) -> Handle[GoalStatus]:
        """Start a straight line through joint space, for the joints named."""
        return start_move(self._link, positions, duration_s)

    def stop(self) -> None:
        """Brake and hold, keeping each grip."""
        self._link.call(common.STOP)

    def close(self) -> None:
        self._link.close()


def measured_joints(link: GraphLink) -> dict[str, float]:
    sample = read_joint_state(link.fresh(common.JOINT_STATES))
    return dict(zip(sample.joint_names, sample.positions.tolist(), strict=True))


def start_move(link: GraphLink, positions: Mapping[str, float], duration_s: float) -> Handle[GoalStatus]:
    row = np.array([list(positions.values())], float)
    return _follow(link, Trajectory(tuple(positions), np.array([duration_s], float), row))


def _follow(link: GraphLink, trajectory: Trajectory) -> Handle[GoalStatus]:
    trajectory.check(trajectory.joint_names)
    if not (np.abs(trajectory.times_s) < 1e6).all():
        raise RefusedError("a trajectory's times are in seconds from now, and under a million")
    return link.send_goal(common.JOINT_TRAJECTORY, partial(trajectory_message, trajectory, True))
