"""The bundled recording: two generated hands pick up the red block, pass it over and set it in the tray.

Only landmarks are recorded. They assume arms at home, the table as it starts, and the default settings.
Write it with `python -m robolab_ros.teleop.handover FILE`.
"""

import math
import sys
from pathlib import Path

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.recording import write_recording
from robolab_ros.hands.synthetic import TRACKER_NOISE, HandPose, synthetic_hand
from robolab_ros.models.dual_arms import HOME_RAD, MIRROR, SIDES, TABLE_HEIGHT_M, Side
from robolab_ros.models.tabletop import RED_BLOCK, TRAY, TRAY_WALL_M
from robolab_ros.robots.builtin_arm import BuiltinArm
from robolab_ros.teleop.settings import MOTION_SCALE

FRAME_S = 1 / 30

# Each gripper holds its own end of the block, and leans towards its own side to leave room for the other.
_GRIP_OFFSET_M, _LEAN_RAD = 0.045, math.radians(22)
_HOME_WRIST_M = (-0.65, 0.17, -0.02)


def _script(side: Side) -> Floats:
    """Rows of time, the tool's x, y and z, its lean, and the pinch."""
    home = BuiltinArm(side).tool_pose(np.array(HOME_RAD)).position_m
    x_m, block_y_m, block_z_m = RED_BLOCK.position_m
    offset_m, lean_rad = MIRROR[side] * _GRIP_OFFSET_M, -MIRROR[side] * _LEAN_RAD
    # A leaning fingertip reaches lower, so the block is held a little above its middle.
    low_m, high_m = block_z_m + 0.003, TABLE_HEIGHT_M + 0.16

    def at(time_s: float, y_m: float, z_m: float, pinch: float) -> tuple[float, ...]:
        return time_s, x_m, y_m + offset_m, z_m, lean_rad, pinch

    if side == "left":
        moves = [
            (1.2, *home, 0, 0),
            at(2.6, block_y_m, high_m - 0.04, 0),
            at(3.6, block_y_m, low_m, 0),
            at(4.0, block_y_m, low_m, 0),
            at(4.6, block_y_m, low_m, 1),
            at(5.0, block_y_m, low_m, 1),
            at(5.8, block_y_m, high_m, 1),
            at(7.0, 0, high_m, 1),
            at(9.2, 0, high_m, 1),
            at(9.8, 0, high_m, 0),
            at(10.0, 0, high_m, 0),
            at(10.8, 0.06, high_m + 0.09, 0),
            (12.4, *home, 0, 0),
        ]
    else:
        tray_y_m, rest_m = TRAY.position_m[1], low_m + TRAY_WALL_M + 0.003
        moves = [
            (5.0, *home, 0, 0),
            at(7.0, -0.06, high_m + 0.09, 0),
            at(8.0, 0, high_m, 0),
            at(8.3, 0, high_m, 0),
            at(8.9, 0, high_m, 1),
            at(10.8, 0, high_m, 1),
            at(12.2, tray_y_m, high_m - 0.04, 1),
            at(13.2, tray_y_m, rest_m, 1),
            at(13.5, tray_y_m, rest_m, 1),
            at(14.1, tray_y_m, rest_m, 0),
            at(14.4, tray_y_m, rest_m, 0),
            at(15.2, tray_y_m, high_m, 0),
            (16.2, *home, 0, 0),
        ]
    return np.array([(0.0, *home, 0, 0), *moves, (17.0, *home, 0, 0)])


def _hand_pose(side: Side, script: Floats, time_s: float) -> HandPose:
    place = float(np.interp(time_s, script[:, 0], np.arange(len(script))))
    row, share = min(int(place), len(script) - 2), place - min(int(place), len(script) - 2)
    # People move with least jerk.
    now = script[row] + (script[row + 1] - script[row]) * share**3 * (10 - 15 * share + 6 * share**2)
    start_m = np.multiply(_HOME_WRIST_M, (1, MIRROR[side], 1))
    x, y, z = start_m + (now[1:4] - script[0, 1:4]) / MOTION_SCALE
    return HandPose(side, (x, y, z), (now[4], 0.0, 0.0), pinch=now[5])


def handover_frames(seed: int = 0, noise: float = TRACKER_NOISE) -> list[HandFrame]:
    rng, scripts = np.random.default_rng(seed), {side: _script(side) for side in SIDES}
    return [
        HandFrame(
            time_s,
            tuple(synthetic_hand(_hand_pose(side, scripts[side], time_s), rng, noise) for side in SIDES),
        )
        for time_s in np.arange(0.0, scripts["left"][-1, 0], FRAME_S).tolist()
    ]


if __name__ == "__main__":
    write_recording(Path(sys.argv[1]), handover_frames())
