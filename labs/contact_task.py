"""Grades the two parts of the contact lab. In each, the node is told a place that is a little wrong."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from robolab_ros.models import ObjectSpec
from robolab_ros.tasks import TASKS, Snapshot, Task, Trace

STROKE_M, HEIGHT_ERROR_M, HOLE_ERROR_M = 0.15, 0.003, 0.003


class Wipe(Task):
    instruction = "Wipe the board from the start to the end with the closed fingers, pressing with 5 N."
    robot = "panda"
    shows_poses = False
    time_limit_s = 30.0
    bounds: ClassVar = {"least_force_n": (4, 6), "most_force_n": (4, 6), "peak_force_n": (0, 60)}

    def objects(self) -> dict[str, ObjectSpec]:
        place_m = (-0.18, -0.08), (-0.1, 0.1)
        size_m = (0.12, 0.24, 0.02)
        return {
            "board": ObjectSpec(
                shape="box", color="blue", size_m=size_m, position_m=place_m, friction=0.3, fixed=True
            )
        }

    def brief(self, start: Snapshot) -> dict[str, np.ndarray]:
        """The tool's places, if the board were where it is thought to be."""
        error_m = np.random.default_rng(start.seed).choice((-HEIGHT_ERROR_M, HEIGHT_ERROR_M))
        z_m = start.heights_m("board")[1] + self.cell.arms["right"].gripper.fingertip_m + error_m
        x_m, y_m, _ = start.objects["board"].position_m
        return {"start_m": (x_m, y_m - STROKE_M / 2, z_m), "end_m": (x_m, y_m + STROKE_M / 2, z_m)}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return self.away_m(now, "end_m") < 0.01 and any(
            self.away_m(then, "start_m") < 0.01 for then in before
        )

    def quantities(self, arms: Mapping[str, Trace], seen: Sequence[Snapshot]) -> dict[str, float]:
        trace, (_, start_y_m, _) = arms["right"], self.brief(seen[0])["start_m"]
        along_m = trace.tool_m[:, 1] - start_y_m
        # The stroke runs from the last time at the start, and its first and last centimetre do not count.
        is_stroke = (trace.times_s > trace.times_s[along_m < 0.01][-1]) & (along_m < STROKE_M - 0.01)
        pressing_n = -trace.wrenches[is_stroke, 2] + 0.0
        peak_n = np.linalg.norm(trace.wrenches[:, :3], axis=1).max()
        return {"least_force_n": pressing_n.min(), "most_force_n": pressing_n.max(), "peak_force_n": peak_n}

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        if (nearest_m := min(self.away_m(then, "start_m") for then in before)) >= 0.01:
            return f"the tool came no nearer than {1000 * nearest_m:.0f} mm to the start"
        return f"the tool has stopped {1000 * self.away_m(now, 'end_m'):.0f} mm from the end"

    def away_m(self, now: Snapshot, end: str) -> float:
        return math.dist(now.tools["right"].position_m, self.brief(now)[end])


class Peg(TASKS["Insert"]):
    instruction = "Put the peg in the hole, which is 3 mm from where you are told, and do not force it."
    robot = "panda"
    shows_poses = False
    time_limit_s = 40.0
    bounds: ClassVar = {"peak_force_n": (0, 60)}

    def brief(self, start: Snapshot) -> dict[str, np.ndarray]:
        way_rad = np.random.default_rng(start.seed).uniform(0, math.tau)
        error_m = HOLE_ERROR_M * np.array([math.cos(way_rad), math.sin(way_rad), 0])
        bottom_m, top_m = start.heights_m("peg")
        return {
            "peg_top_m": (*start.objects["peg"].position_m[:2], top_m),
            "peg_length_m": top_m - bottom_m,
            "hole_m": np.add((*start.objects["hole"].position_m[:2], start.body("hole").top_m), error_m),
        }

    def quantities(self, arms: Mapping[str, Trace], seen: Sequence[Snapshot]) -> dict[str, float]:
        trace, hole_m = arms["right"], seen[0].objects["hole"].position_m
        is_at_hole = np.linalg.norm(trace.tool_m - hole_m, axis=1) < 0.12
        return {"peak_force_n": np.linalg.norm(trace.wrenches[is_at_hole, :3], axis=1).max(initial=0)}
