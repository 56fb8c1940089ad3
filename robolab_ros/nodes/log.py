"""A ROS log line reaches the terminal from C, past the guard on what Python prints."""

import os
from typing import Any

from rclpy.impl import rcutils_logger

from robolab_ros.text import printable

# rclpy throttles each line by the place that logged it, and passes over the files in this list.
getattr(rcutils_logger, "_internal_callers", []).append(os.path.realpath(__file__))


def guard_log(logger: Any) -> None:
    plain = logger.log

    def log(message: str, *arguments: Any, **options: Any) -> Any:
        return plain(printable(str(message), lines=True), *arguments, **options)

    logger.log = log
