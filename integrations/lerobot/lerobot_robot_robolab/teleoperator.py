"""`--teleop.type=robolab`: the lab's arm is the leader, and LeRobot's own driver moves the follower."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lerobot.motors import MotorNormMode
from lerobot.robots import Robot
from lerobot.teleoperators import Teleoperator, TeleoperatorConfig
from lerobot.utils.errors import DeviceAlreadyConnectedError, DeviceNotConnectedError

from lerobot_robot_robolab.robot import RobolabRobot
from robolab_link import Lab, LabError, LabLeader, callers

_FASTEST_DEG_S = 360


@TeleoperatorConfig.register_subclass("robolab")
@dataclass
class RobolabTeleoperatorConfig(TeleoperatorConfig):  # type: ignore[misc]
    # The demo's bridge. A shared one needs its token in ROBOLAB_TOKEN.
    url: str = "ws://localhost:8765"
    # The top speed of the follower's targets. For the gripper, it is in hundredths of its travel a second.
    max_speed_deg_s: float = 90.0

    def __post_init__(self) -> None:
        if not 0 < self.max_speed_deg_s <= _FASTEST_DEG_S:
            raise ValueError(f"max_speed_deg_s must be above 0 and at most {_FASTEST_DEG_S}")


class RobolabTeleoperator(Teleoperator):  # type: ignore[misc]
    """It reads the follower's position before each action, and gives none if it cannot."""

    config_class = RobolabTeleoperatorConfig
    name = "robolab"

    def __init__(self, config: RobolabTeleoperatorConfig) -> None:
        super().__init__(config)
        self.config = config
        self.follower: Robot | None = None
        """By default, the one robot of the code that first asks for an action."""
        self._lab: Lab | None = None
        self._lead: Callable[[], dict[str, float]] | None = None

    @property
    def action_features(self) -> dict[str, Any]:
        lab = self._lab or Lab(self.config.url)
        if not self._lab:
            lab.close()
        return dict.fromkeys(lab.axes, float)

    @property
    def feedback_features(self) -> dict[str, Any]:
        return {}

    @property
    def is_connected(self) -> bool:
        return self._lab is not None

    @property
    def is_calibrated(self) -> bool:
        return True

    def calibrate(self) -> None:
        """The lab's arm has a calibrated arm's zeros."""

    def configure(self) -> None:
        """The demo's options do that."""

    def send_feedback(self, feedback: dict[str, Any]) -> None:
        """Nothing but the lab moves its arm."""

    def connect(self, calibrate: bool = True) -> None:
        if self._lab:
            raise DeviceAlreadyConnectedError
        self._lab, self._lead = Lab(self.config.url), None

    def get_action(self) -> dict[str, float]:
        if not self._lab:
            raise DeviceNotConnectedError
        self._lead = self._lead or self._leading(self.follower or _calling_robot(), self._lab)
        return self._lead()

    def disconnect(self) -> None:
        if not self._lab:
            raise DeviceNotConnectedError
        self._lab.close()
        self._lab = None

    def _leading(self, follower: Robot, lab: Lab) -> Callable[[], dict[str, float]]:
        # An arm that followed itself would be held still, so it is only recorded.
        if isinstance(follower, RobolabRobot) and follower.arm.lab.bridge.session == lab.bridge.session:
            return lambda: follower.arm.lead(follower.frame_s())
        leader = LabLeader(lab, self.config.max_speed_deg_s, _ranges(follower, lab))
        return lambda: leader.targets(follower.get_observation())


def _calling_robot() -> Robot:
    if len(robots := callers.nearest(Robot)) != 1:
        raise LabError(
            f"the lab leads from where the follower is, and the code that calls it has {len(robots)} robots: "
            "set the teleoperator's `follower`"
        )
    return robots[0]


def _ranges(follower: Robot, lab: Lab) -> dict[str, tuple[float, float]]:
    """What the calibration allows each joint, since LeRobot sends degrees past that as they are.

    Raises LabError unless the follower is the lab's robot, in the lab's units.
    """
    if set(follower.action_features) != set(lab.axes) or follower.name != lab.robot_type:
        raise LabError(
            f"the follower is a {follower.name} and the lab's robot is a {lab.robot_type}, so their joints "
            "differ. Start the demo with the follower's --robot and --arms"
        )
    arms = {"": follower} | {f"{side}_": getattr(follower, f"{side}_arm", None) for side in ("left", "right")}
    ranges = {}
    for prefix, arm in arms.items():
        if not getattr(getattr(arm, "config", None), "use_degrees", True):
            raise LabError("the lab leads in degrees, so the follower needs use_degrees=true")
        if bus := getattr(arm, "bus", None):
            for name, motor in bus.motors.items():
                if motor.norm_mode is MotorNormMode.DEGREES:
                    # Less one tick, which LeRobot's rounding may add.
                    ticks = (bus.calibration[name].range_max - bus.calibration[name].range_min) / 2 - 1
                    half_deg = ticks * 360 / (bus.model_resolution_table[motor.model] - 1)
                    ranges[f"{prefix}{name}.pos"] = -half_deg, half_deg
    return ranges
