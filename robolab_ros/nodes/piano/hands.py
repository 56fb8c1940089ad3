"""The piano's hands in `motor_controller`."""

from robolab_ros.models.instrument import instrument
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.nodes.motor_controller import ControllerPlugin, MotorController
from robolab_ros.piano.playing.controller import PianoController


class PianoHands(ControllerPlugin):
    holds_last_point = False

    def __init__(self, node: MotorController) -> None:
        super().__init__(node)
        self.controller = PianoController(instrument(25))

    def reset(self, measured: JointSample) -> None:
        """Drive whichever instrument physics has loaded."""
        keys = sum(name.startswith("key_") for name in measured.joint_names)
        self.controller = PianoController(instrument(keys))
        super().reset(measured)
