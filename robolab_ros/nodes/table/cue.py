"""Setting the table for a hand recording: the arms go home, and then the objects go back."""

from collections.abc import Callable

from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.inputs import CUE, CUE_READY
from robolab_ros.graph.learning_topics import EPISODE_STATUS
from robolab_ros.motion.goals import GoalStatus
from robolab_ros.nodes.base import LabNode
from robolab_ros.tasks.episodes import EpisodeStatus


class TableSetter:
    def __init__(self, node: LabNode, set_clutch: Callable[[bool], object]) -> None:
        self._node, self._set_clutch = node, set_clutch
        self._home, self._reset = (
            node.create_client(Trigger, each.name) for each in (topics.HOME, topics.RESET)
        )
        self._ready_out = node.publisher(CUE_READY)
        self._homing = self._is_in_episode = False
        node.receive(EPISODE_STATUS, self._on_episode)
        node.subscribe(CUE, self._on_cue)

    def on_goal(self, goal: GoalStatus) -> None:
        if not self._homing or goal.kind != "home" or not goal.done or goal.code == "replaced":
            return
        self._homing = False
        if goal.state == "succeeded":
            self._reset.call_async(Trigger.Request()).add_done_callback(self._on_reset)
        else:
            self._give_up(f"the arms did not get home ({goal.reason})")

    def _on_episode(self, status: EpisodeStatus) -> None:
        self._is_in_episode = status.running

    def _on_cue(self, _: Empty) -> None:
        self._set_clutch(True)
        if self._is_in_episode:
            self._give_up("an episode is running")
            return
        self._homing = True
        self._home.call_async(Trigger.Request())

    def _give_up(self, reason: str) -> None:
        """The clutch stays pressed: the recording would sweep a table that is not set for it."""
        self._node.refuse(CUE.name, f"{reason}, so the recording moves nothing")
        self._ready_out.publish(Empty())

    def _on_reset(self, _: object) -> None:
        self._set_clutch(False)
        self._ready_out.publish(Empty())
