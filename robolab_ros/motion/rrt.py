"""RRT-Connect: two trees grow from the ends of a move through joint space, until an edge joins them."""

from collections.abc import Callable, Sequence

import numpy as np

from robolab_ros.arrays import Floats


def connect(
    start: Floats,
    goals: Sequence[Floats],
    joins: Callable[[Floats, Floats], bool],
    bounds: tuple[Floats, Floats],
    weights: Floats,
    stride: float,
    rounds: int,
    seed: int = 0,
) -> list[Floats] | None:
    """The corners after `start`, up to one of the goals, with every needless one cut; None if none is found.

    `joins` says whether the straight line between two configurations is clear. Samples are drawn within
    `bounds`. Distance is Σ weights × |difference|, and a tree grows by at most `stride` of it at a time.
    """
    rng = np.random.default_rng(seed)

    def nearest(tree: list[list[Floats]], to: Floats) -> list[Floats]:
        return tree[int(np.argmin(np.abs(np.array([path[-1] for path in tree]) - to) @ weights))]

    # Each node of a tree is kept as the whole path from its root.
    trees = [[start]], [[goal] for goal in goals]
    for turn in range(rounds):
        growing, waiting = trees if turn % 2 else trees[::-1]
        path = nearest(growing, sample := rng.uniform(*bounds))
        towards = sample - path[-1]
        # A search that drags on is most likely boxed in at one end, which shorter steps can leave.
        step = rng.uniform(0.2, 1.0) * stride * (0.25 if turn > rounds / 3 and turn // 2 % 2 else 1.0)
        node = path[-1] + towards * min(1.0, step / float(np.abs(towards) @ weights))
        if joins(path[-1], node):
            growing.append([*path, node])
            if joins(node, (other := nearest(waiting, node))[-1]):
                corners = [*path, node, *other[::-1]]
                return _shortened(corners if turn % 2 else corners[::-1], joins)
    return None


def _shortened(corners: list[Floats], joins: Callable[[Floats, Floats], bool]) -> list[Floats]:
    route, at = [], 0
    while at < len(corners) - 1:
        ahead = len(corners) - 1
        while ahead > at + 1 and not joins(corners[at], corners[ahead]):
            ahead -= 1
        route.append(corners[ahead])
        at = ahead
    return route
