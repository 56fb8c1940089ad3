"""Demonstrations as LeRobot data sets, and policies. It needs the `learn` extra. See docs/learning.md."""

from robolab_ros.imports import require

require("learn", "av", "gymnasium", "joblib", "pyarrow", "tqdm")

from robolab_ros.learning.dataset import DatasetWriter, read_episode  # noqa: E402
from robolab_ros.learning.episode import Episode  # noqa: E402
from robolab_ros.learning.policies import Policy, load_policy  # noqa: E402

__all__ = ["DatasetWriter", "Episode", "Policy", "load_policy", "read_episode"]
