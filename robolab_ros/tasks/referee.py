"""Judges an attempt at a task from measurements alone."""

import math
from dataclasses import replace

from robolab_ros.errors import RobolabError
from robolab_ros.manipulation.relations import REST_S, RESTING_M, RestWatch
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.physics.trace import traces
from robolab_ros.records import ABSENT, Record
from robolab_ros.tasks.task import Task, blaming

_FALL_M = 0.03


class Grade(Record):
    """How an attempt went."""

    success: bool
    time_s: float
    """Until the goal was met for good, or else the whole attempt."""
    drops: int
    """How often an object fell from a gripper."""
    collisions: int
    """How often an arm came to touch the table, a fixed object, itself or the other arm."""
    reason: str = ""
    """Why it is no success."""
    quantities: dict[str, float] | None = ABSENT
    """Those that the task bounds, as measured once its goal was met."""

    def __str__(self) -> str:
        outcome = f"succeeded in {self.time_s:.1f} s" if self.success else f"failed after {self.time_s:.1f} s"
        counts = f"{outcome}; drops {self.drops}, collisions {self.collisions}"
        counts += "".join(f", {name} {value:.3g}" for name, value in (self.quantities or {}).items())
        return f"{counts}: {self.reason}" if self.reason else counts


class Referee:
    """Judges one attempt. Show it a snapshot ten times a second or more.

    It is a success once the task's goal has held for half a second, with every object at rest and let go.
    An arm may still touch an object only where the goal needs that, as `Lift` does. The task's quantities
    are measured at that moment, and each must be within its bounds.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.success = task, False
        self.is_over = False
        """Whether the goal has been met, within the bounds or not."""
        self._quantities: dict[str, float] = {}
        self.seen: list[Snapshot] = []
        self._rest = RestWatch()
        self._done_since_s: float | None = None
        self._to_let_go: list[str] = []
        self._held_at_m: dict[str, float] = {}
        self._drops: list[str] = []
        self._collisions: list[str] = []

    def see(self, now: Snapshot) -> None:
        """Raises RobolabError if the task's own code fails."""
        is_done = self._is_done(now)
        touched = [name for name in self._loose(now) if not now.is_let_go(name)] if is_done else []
        self._to_let_go = [name for name in touched if self._is_done(_let_go(now, name))]
        if not is_done or self._to_let_go:
            self._done_since_s = None
        elif self._done_since_s is None:
            self._done_since_s = now.time_s
        self._rest.see(now)
        has_lasted = self._done_since_s is not None and now.time_s - self._done_since_s > REST_S - 1e-6
        was_over, self.is_over = self.is_over, has_lasted and not self._rest.moving
        self.seen.append(now)
        if self.is_over and not was_over and self.task.bounds:
            self._measure(now)
        self.success = self.is_over and not self._excesses()
        self._count_mishaps(now)

    def grade(self, with_reason: bool = True) -> Grade:
        """Of the attempt so far. Finding the reason takes a look at all of it."""
        if not self.seen:
            return Grade(success=False, time_s=0, drops=0, collisions=0)
        end_s = (
            self._done_since_s if self.success and self._done_since_s is not None else self.seen[-1].time_s
        )
        explains = with_reason and not self.success
        causes = [self._shortfall(), *self._drops[:1], *self._collisions[:1]] if explains else []
        return Grade(
            success=self.success,
            time_s=round(end_s - self.seen[0].time_s, 3),
            drops=len(self._drops),
            collisions=len(self._collisions),
            reason="; ".join(causes),
            quantities=self._quantities if self.is_over and self.task.bounds else None,
        )

    def _measure(self, now: Snapshot) -> None:
        with blaming(f"{self.task.name}.quantities"):
            found = self.task.quantities(traces(now.cell, now.steps, now.time_s), self.seen)
            self._quantities = {name: float(found[name]) for name in self.task.bounds}
            if not all(map(math.isfinite, self._quantities.values())):
                raise RobolabError(f"they are not all finite: {self._quantities}")

    def _excesses(self) -> list[str]:
        found = []
        for name, value in self._quantities.items():
            least, most = self.task.bounds[name]
            if not least <= value <= most:
                bound = f"at least {least:g}" if value < least else f"at most {most:g}"
                found.append(f"{name} was {value:.3g}, and must be {bound}")
        return found

    def _is_done(self, now: Snapshot) -> bool:
        with blaming(f"{self.task.name}.is_done"):
            return bool(self.task.is_done(now, self.seen))

    def _loose(self, now: Snapshot) -> list[str]:
        return [name for name in self.task.spec.objects if name not in now.fixed]

    def _count_mishaps(self, now: Snapshot) -> None:
        at_s = now.time_s - self.seen[0].time_s
        if now.collisions and not (len(self.seen) > 1 and self.seen[-2].collisions):
            self._collisions.append(f"{' met '.join(min(now.collisions))} at {at_s:.1f} s")
        self._held_at_m |= {name: now.heights_m(name)[0] for name in now.held.values() if name in now.objects}
        for name, height_m in list(self._held_at_m.items()):
            if height_m - now.heights_m(name)[0] > _FALL_M * self.task.cell.scale:
                self._drops.append(f"{name} was dropped at {at_s:.1f} s")
                del self._held_at_m[name]

    def _shortfall(self) -> str:
        if self.is_over:
            return "; ".join(self._excesses())
        if self._to_let_go:
            return f"an arm has not let go of {', '.join(self._to_let_go)}"
        if self._done_since_s is None:
            with blaming(f"{self.task.name}.shortfall"):
                return self.task.shortfall(self.seen[-1], self.seen)
        if moving := [name for name in self._rest.moving if name in self.task.spec.objects]:
            return f"{', '.join(moving)} has not come to rest"
        return f"the goal has held for less than {REST_S:g} s"


def _let_go(now: Snapshot, name: str) -> Snapshot:
    """How things would be if no arm touched the object, and it had fallen straight down."""
    item, bottom_m = now.objects[name], now.heights_m(name)[0]
    tops_m = [
        now.heights_m(other)[1] for other, body in now.bodies.items() if body.covers(now.position(name))
    ]
    level_m = max((top_m for top_m in tops_m if top_m < bottom_m + RESTING_M), default=now.ground_m)
    x_m, y_m, z_m = item.position_m
    return replace(
        now,
        objects=now.objects | {name: replace(item, position_m=(x_m, y_m, z_m - bottom_m + level_m))},
        held={side: None if held == name else held for side, held in now.held.items()},
        touched=set(now.touched) - {name},
    )
