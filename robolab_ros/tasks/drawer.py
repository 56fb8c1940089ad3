"""The task `Drawer`. Its sizes and places are our own choice."""

from collections.abc import Iterator, Sequence

from robolab_ros.arrays import Floats
from robolab_ros.manipulation.goals import In
from robolab_ros.manipulation.handles import handle_of
from robolab_ros.manipulation.opening import Opened
from robolab_ros.manipulation.snapshot import Snapshot
from robolab_ros.models.household import household_scale
from robolab_ros.models.world_file import ObjectSpec
from robolab_ros.tasks.expert import Expert
from robolab_ros.tasks.task import Task

_BLOCK, _DRAWER = "red_block", "chest_drawer"
_TALLEST_M = 0.046
"""What goes in the drawer of a chest at a scale of 1."""


class Drawer(Task):
    instruction = "Open the drawer, put the red block in it, and close it."
    time_limit_s = 30.0
    observes_orientation = True

    def objects(self) -> dict[str, ObjectSpec]:
        block = self.block("red", left=(0.12, 0.26))
        assert block.size_m
        scale = max(1.0, block.size_m[2] / (_TALLEST_M * household_scale(self.cell)))
        chest = self.thing(
            "chest", (0.56, 0.6), (-0.2, -0.12), scale=scale, rpy_deg=(0, 0, (0, 30)), fixed=True
        )
        return {_BLOCK: block, "chest": chest}

    def is_done(self, now: Snapshot, before: Sequence[Snapshot]) -> bool:
        is_closed = Opened.of(now, _DRAWER, 0).holds(now) and now.is_let_go(_DRAWER)
        return is_closed and now.is_in(_BLOCK, _DRAWER)

    def reward(self, now: Snapshot) -> float:
        """From -1 to 0. It rises as the drawer opens, the block goes to it, and it closes again."""
        goal, tool_m = Opened.of(now, _DRAWER), now.tools["right"].position_m
        joint, is_held = goal.measured(now), now.held["right"] == _BLOCK
        at_handle = self.nearness(tool_m, handle_of(now, joint)[1])
        if now.is_in(_BLOCK, _DRAWER) and not is_held:
            return 0.1 * (at_handle - 1) * (joint.share > 0.05) - 0.2 * max(joint.share, 0.0)
        if not goal.holds(now):
            return 0.1 * at_handle + 0.25 * joint.share - 1
        block_m = now.objects[_BLOCK].position_m
        carried = 1 + self.nearness(block_m, now.objects[_DRAWER].position_m)
        return 0.18 * (carried if is_held else self.nearness(tool_m, block_m)) - 0.7

    def shortfall(self, now: Snapshot, before: Sequence[Snapshot]) -> str:
        return f"the goal is not met: {now.whereabouts(_BLOCK)}, and {Opened.of(now, _DRAWER).found(now)}"

    def demonstrate(self, expert: Expert) -> Iterator[Floats]:
        yield from expert.achieve(Opened.of(expert.now, _DRAWER))
        yield from expert.achieve(In(_BLOCK, _DRAWER))
        yield from expert.achieve(Opened.of(expert.now, _DRAWER, 0))
