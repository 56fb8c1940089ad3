"""An SO-101's six servos behind a pseudo-terminal, for LeRobot's own driver: pip install feetech-cli==0.1.8

That library answers the protocol, byte for byte. Here each servo also trails its goal by a first-order lag.
It has no load, so this tests what a driver sends, and not how a real arm moves.
"""

import json
import math
import os
import pty
import select
import threading
import time
import tty
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from feetech_cli.protocol import INST_SYNC_READ, INST_SYNC_WRITE
from feetech_cli.registers import CONTROL_TABLE
from feetech_cli.simulator import SimulatedBus, SimulatedServo

NAMES = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
LOWEST = np.array([706, 865, 945, 888, 0, 2000])
HIGHEST = np.array([3390, 3231, 3151, 3208, 4095, 3400])
"""The calibrated range of each servo, in ticks."""
_ZEROS = np.append((LOWEST + HIGHEST)[:5] / 2, LOWEST[5])
_TICKS_PER_UNIT = np.append([4095 / 360] * 5, (HIGHEST - LOWEST)[5] / 100)
_LAG_S = 0.05
PATIENT_DRIVER = """
from lerobot.motors.feetech import feetech
feetech.patch_setPacketTimeout = lambda port, _: port.setPacketTimeoutMillis(2000)
"""
"""For LeRobot to run first. Its driver waits 50 ms for a servo, and on a busy machine these take longer."""


class ServoBus:
    """Values are in LeRobot's units. `hand` moves the arm, as a leader is moved: it gives each reading."""

    def __init__(self, start: Sequence[float], hand: Callable[[int], Sequence[float]] | None = None) -> None:
        self.position, self._hand, self._readings = np.array(start, float), hand, 0
        self.log: list[tuple[float, np.ndarray, np.ndarray]] = []
        """For each target that was sent: the time, the target, and where the arm was."""
        self._bus = SimulatedBus([SimulatedServo(number) for number in range(1, 7)])
        self._store("min_position_limit", LOWEST)
        self._store("max_position_limit", HIGHEST)
        self._master, self._slave = pty.openpty()
        tty.setraw(self._slave)
        self.port, self._moved_s, self._is_open = os.ttyname(self._slave), time.monotonic(), True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_open = False
        self._thread.join()
        os.close(self._master)
        os.close(self._slave)

    def options(self, role: str, kind: str, folder: Path) -> list[str]:
        """For a command of LeRobot's, with a calibration file that matches the servos."""
        calibration = {
            name: {"id": number, "drive_mode": 0, "homing_offset": 0, "range_min": low, "range_max": high}
            for number, name, low, high in zip(
                range(1, 7), NAMES, LOWEST.tolist(), HIGHEST.tolist(), strict=True
            )
        }
        (folder / "emulated.json").write_text(json.dumps(calibration))
        given = {"type": kind, "port": self.port, "id": "emulated", "calibration_dir": folder}
        return [f"--{role}.{name}={value}" for name, value in given.items()]

    def _store(self, register: str, ticks: np.ndarray) -> None:
        at = CONTROL_TABLE[register].address
        for servo, value in zip(self._bus.servos, ticks, strict=True):
            servo.memory[at : at + 2] = round(value).to_bytes(2, "little")

    def _serve(self) -> None:
        data = b""
        while self._is_open:
            if select.select([self._master], [], [], 0.1)[0]:
                data += os.read(self._master, 4096)
            while len(data) >= 4 and len(data) >= (length := 4 + data[3]):
                self._answer(data[:length])
                data = data[length:]

    def _answer(self, packet: bytes) -> None:
        now_s = time.monotonic()
        if self.log:
            self.position += (self.log[-1][1] - self.position) * -math.expm1((self._moved_s - now_s) / _LAG_S)
        if self._hand and packet[4] == INST_SYNC_READ:
            self.position, self._readings = np.array(self._hand(self._readings)), self._readings + 1
        self._moved_s = now_s
        self._store("present_position", _ZEROS + self.position * _TICKS_PER_UNIT)
        self._bus.write(packet)
        os.write(self._master, self._bus.read(4096))
        if tuple(packet[4:6]) == (INST_SYNC_WRITE, CONTROL_TABLE["goal_position"].address):
            ticks = np.array([servo.get("goal_position") for servo in self._bus.servos])
            self.log.append((now_s, (ticks - _ZEROS) / _TICKS_PER_UNIT, self.position.copy()))
