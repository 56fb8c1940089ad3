"""`--robot.type=robolab`: the lab's arm and its cameras are the follower."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lerobot.robots import Robot, RobotConfig
from lerobot.utils.errors import DeviceAlreadyConnectedError, DeviceNotConnectedError

from robolab_link import Lab, LabError, LabFollower, callers


@RobotConfig.register_subclass("robolab")
@dataclass
class RobolabRobotConfig(RobotConfig):  # type: ignore[misc]
    # The demo's bridge. A shared one needs its token in ROBOLAB_TOKEN.
    url: str = "ws://localhost:8765"
    # False gives -100 to 100, as for a real SO-101.
    use_degrees: bool = True
    # The layout to begin with. Each reset between episodes lays out the next.
    seed: int | None = None
    # The task that the seed lays out. By default, whatever the demo has.
    task: str = ""
    # The rate of a loop of your own, for the lab to keep step with. LeRobot's commands need none.
    fps: float | None = None

    def __post_init__(self) -> None:
        if self.fps is not None and not 1 <= self.fps <= 200:
            raise ValueError(f"fps must be from 1 to 200, not {self.fps}")


class RobolabRobot(Robot):  # type: ignore[misc]
    """Only the demo knows its features, so asking for them needs it to be running."""

    config_class = RobolabRobotConfig
    name = "robolab"

    def __init__(self, config: RobolabRobotConfig) -> None:
        super().__init__(config)
        self.config, self._is_connected = config, False
        self._seed, self._was_between_episodes = config.seed, False

    @cached_property
    def arm(self) -> LabFollower:
        lab = Lab(self.config.url, self.config.use_degrees)
        # A data set takes this as its robot_type, and merges only with those that have the same.
        self.name = self.robot_type = lab.robot_type
        return LabFollower(lab)

    @property
    def cameras(self) -> dict[str, Any]:
        return self.arm.cameras

    @cached_property
    def action_features(self) -> dict[str, Any]:
        return dict.fromkeys(self.arm.lab.axes, float)

    @cached_property
    def observation_features(self) -> dict[str, Any]:
        return self.action_features | {key: camera.picture().shape for key, camera in self.cameras.items()}

    @property
    def is_connected(self) -> bool:
        return self._is_connected

    @property
    def is_calibrated(self) -> bool:
        return True

    def calibrate(self) -> None:
        """The lab's arm has a calibrated arm's zeros."""

    def configure(self) -> None:
        """The demo's options do that."""

    def connect(self, calibrate: bool = True) -> None:
        """A replay of an episode that the lab collected begins from that episode's layout."""
        if self._is_connected:
            raise DeviceAlreadyConnectedError
        arm, episode = self.arm, callers.replayed_episode()
        if episode.get("randomize") and self._seed is None:
            raise LabError(
                "this episode was collected with --randomize, and a demo cannot lay out its objects and "
                "servos. To replay it in a plain layout, give --robot.seed"
            )
        seed = episode.get("seed") if self._seed is None else self._seed
        if seed is not None or self.config.task:
            arm.lay_out(int(seed or 0), self.config.task or episode.get("task") or "")
        self._is_connected = True

    def get_observation(self) -> dict[str, Any]:
        arm, is_between = self._connected_arm(), callers.is_between_episodes()
        if is_between and not self._was_between_episodes and self._seed is not None:
            self._seed += 1
            arm.lay_out(self._seed, self.config.task)
        self._was_between_episodes = is_between
        return arm.observe(self.frame_s())

    def send_action(self, action: dict[str, Any]) -> dict[str, float]:
        return self._connected_arm().act(action, self.frame_s())

    def disconnect(self) -> None:
        self._connected_arm().lab.close()
        self._is_connected = False
        del self.arm

    def frame_s(self) -> float | None:
        """With None the lab runs in real time, as a real arm does."""
        return callers.frame_s() or (1 / self.config.fps if self.config.fps else None)

    def _connected_arm(self) -> LabFollower:
        if not self._is_connected:
            raise DeviceNotConnectedError
        return self.arm
