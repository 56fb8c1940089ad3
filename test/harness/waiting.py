"""Waiting on a condition, with patience enough for an overloaded machine."""

import os
import time

TIMEOUT_S = float(os.environ.get("ROBOLAB_TEST_TIMEOUT_S", 90))


def wait_until(condition, what="the condition", timeout_s=TIMEOUT_S):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline_s:
            raise AssertionError(f"waited {timeout_s:g} s for {what}")
        time.sleep(0.01)
    return value
