"""Tasks in which the household set is tilted. Their places and tolerances are our own choice."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.inserting import Inserted
from robolab_ros.manipulation.pouring import Poured
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.manipulation.turning import Stood
from robolab_ros.models.household import household_scale
from robolab_ros.models.world_file import ObjectSpec
from robolab_ros.tasks.expert import Expert
from robolab_ros.tasks.task import Task

_ANY_WAY = (-180, 180)
_MARBLES = ("red_marble", "blue_marble")


class Upright(Task):
    instruction = "Stand the bottle up."
    time_limit_s = 20.0
    observes_orientation = True

    def objects(self) -> dict[str, ObjectSpec]:
        return {"bottle": self.thing("bottle", (0.38, 0.5), (-0.2, 0.2), rpy_deg=(90, 0, _ANY_WAY))}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return Stood("bottle").holds(now) and now.is_on_table("bottle")

    def reward(self, now: Snapshot) -> float:
        bottle = now.body("bottle")
        raised = max(float(bottle.up[2]), 0.0)
        if bottle.posture != "upright":
            return 0.3 * (self.gripped(now, "bottle") + raised) - 1
        lowered = self.nearness((bottle.bottom_m,), (now.ground_m,))
        return 0.3 * (lowered - 1) - 0.1 * (not now.is_let_go("bottle"))

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        lean_deg = math.degrees(math.acos(np.clip(now.body("bottle").up[2], -1, 1)))
        return f"{now.whereabouts('bottle')}, {lean_deg:.0f}° from upright"

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.stand("bottle")


class Pour(Task):
    instruction = "Pour the marbles into the bowl, and stand the cup up again."
    time_limit_s = 30.0
    observes_orientation = True

    def objects(self) -> dict[str, ObjectSpec]:
        scale = household_scale(self.cell)
        marble = {
            "shape": "sphere",
            "radius_m": 0.008 * scale,
            "mass_kg": 0.017 * scale,
            "relative_to": "cup",
        }
        return {
            # Farther out than the blocks, since a hand that pours is nearly level.
            "cup": self.thing("cup", (0.5, 0.6), (0.08, 0.24)),
            "bowl": self.thing("bowl", (0.52, 0.6), (-0.2, -0.08)),
        } | {
            name: ObjectSpec.model_validate(
                marble | {"color": name.split("_")[0], "position_m": (x_m * scale, 0, -0.0265 * scale)}
            )
            for name, x_m in zip(_MARBLES, (-0.01, 0.01), strict=True)
        }

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return self._goal(now).holds(now) and now.is_on_table("cup")

    def reward(self, now: Snapshot) -> float:
        cup, missing = now.body("cup"), self._goal(now).missing(now)
        if not missing:
            lowered = self.nearness((cup.bottom_m,), (now.ground_m,))
            return 0.1 * (max(float(cup.up[2]), 0.0) + lowered + now.is_let_go("cup") - 3)
        over = self.nearness(cup.centre_m[:2], now.position("bowl")[:2])
        tipped = over * min(1 - float(cup.up[2]), 1.0)
        poured = 1 - len(missing) / len(_MARBLES)
        is_spilt = not all(
            now.is_in(name, "cup") or now.body(name).bottom_m > now.body("bowl").top_m for name in missing
        )
        return -1.0 if is_spilt else 0.2 * (self.gripped(now, "cup") + over + tipped) + 0.1 * poured - 1

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        return self._goal(now).found(now)

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.pour("cup", "bowl")

    def _goal(self, now: Snapshot) -> Poured:
        return Poured("cup", "bowl", _MARBLES, now.position("cup")[:2])


class Insert(Task):
    instruction = "Put the peg in the hole."
    time_limit_s = 20.0
    observes_orientation = True
    _goal = Inserted("peg", "hole")

    def objects(self) -> dict[str, ObjectSpec]:
        return {
            "peg": self.thing("peg", (0.36, 0.5), (0.04, 0.24)),
            "hole": self.thing("hole", (0.36, 0.48), (-0.22, -0.06), fixed=True),
        }

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        return self._goal.holds(now)

    def reward(self, now: Snapshot) -> float:
        mouth = now.body("hole").hollow
        assert mouth
        if depth_m := self._goal.depth_m(now):
            return 0.3 * min(depth_m / mouth.depth_m - 1, 0.0) - 0.1 * (not now.is_let_go("peg"))
        return 0.3 * (self.gripped(now, "peg") + self.nearness(_tip_m(now), mouth.rim_m)) - 1

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        mouth = now.body("hole").hollow
        assert mouth
        if self._goal.depth_m(now):
            return f"{self._goal.found(now)}, which is {1000 * mouth.depth_m:.0f} mm deep"
        away_mm = 1000 * math.dist(_tip_m(now), mouth.rim_m)
        return f"{now.whereabouts('peg')}, with its lower end {away_mm:.0f} mm from the hole"

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.insert("peg", "hole")


def _tip_m(now: Snapshot) -> Floats:
    peg = now.body("peg")
    return peg.centre_m - math.copysign(peg.upright_height_m / 2, peg.up[2]) * peg.up
