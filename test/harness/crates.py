"""The crate arm's planning with no physics: each segment is taken to end as its keyframes say."""

from functools import cache

import numpy as np

from robolab_ros.brain.conversation import Conversation
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.crates.world import CrateWorld
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.planner import Request
from robolab_ros.models.arm import HOME
from robolab_ros.models.crates import crate_layout


def crate_world(layout=0):
    return CrateWorld(np.array(HOME), {item.name: item for item in crate_layout(layout)})


START = crate_world()
BEGAN = {name: START.position(name) for name in START.objects}


@cache
def unrehearsed():
    crates = Crates()
    crates.motions.rehearse = lambda world, segment, checkpoint: segment.fault.__self__.world
    return crates


def composed(world, *steps):
    sequence = Request("", world, unrehearsed()).sequence()
    for step in steps:
        sequence = sequence.applied(step)
    return sequence


def planned(text, world=START):
    """The plan and its sequence, or the answer to a question."""
    offers = []
    request = Request(text, world, unrehearsed(), Conversation(dict.fromkeys(BEGAN, START)))
    answer = OfflinePlanner().plan(request, lambda *offer: offers.append(offer))
    return answer.text if answer else offers[0]
