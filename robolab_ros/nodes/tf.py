"""The part of `physics_sim` that publishes `/tf` and `/tf_static`. It needs tf2_msgs."""

from robolab_ros.graph import common
from robolab_ros.graph.specs import is_hidden
from robolab_ros.graph.taps import Tap
from robolab_ros.graph.transforms import TF, TF_STATIC, Frames
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.base import LabNode

# Every tick of each demo but teleop's, so that the stamp of a pose or a scene can be looked up at once.
_PERIOD_S = 0.015


class TfBroadcaster:
    def __init__(self, node: LabNode) -> None:
        self._moving_out, self._static_out = node.publisher(TF), node.publisher(TF_STATIC)
        # Read from the topic, so that a world plug-in has only to publish its scene.
        self._scene = Tap(node, common.SCENE)
        self._scene_data, self._hides_objects = b"", is_hidden(node.resolve_topic_name(common.SCENE.name))
        self._frames, self._sent_s = Frames("<robot/>"), -1.0

    def describe(self, urdf: str, time_s: float) -> None:
        self._frames, self._sent_s = Frames(urdf), -1.0
        self._static_out.publish(self._frames.static(round(time_s * 1e9)))

    def send(self, time_s: float, joints: JointSample | None) -> None:
        """While the clock is paused the last stamp is sent again, for a listener that has just joined."""
        if not self._moving_out.listeners or 0 < time_s - self._sent_s < _PERIOD_S:
            return
        for taken in () if self._hides_objects else self._scene.take():
            self._scene_data = taken.data
        self._sent_s = time_s
        names, positions = (joints.joint_names, joints.positions) if joints else ((), ())
        stamp_ns = round(time_s * 1e9)
        self._moving_out.publish(self._frames.moving(stamp_ns, names, positions, self._scene_data))
