"""What happened in a recording of any demo."""

from collections import defaultdict, deque
from typing import Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.bags.contents import contents
from robolab_ros.bags.reader import Bag
from robolab_ros.graph import common
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.specs import STRING

_KEPT_EVENTS = 200
_LONGEST_EVENT_CHARS = 2000
_MARKER_ADD = 0


def summarize(bag: Bag, demo: Demo | None, with_motion: bool) -> Fields:
    """Faults, commands and answers, and the objects at the end. `with_motion` adds each joint's travel."""
    spoken = [
        topic for topic in (demo.topics if demo else ()) if topic.type == STRING and not topic.qos.droppable
    ]
    topics = [common.HEALTH, common.PHYSICS_STATE, common.REFUSALS, *spoken]
    events: deque[Fields] = deque(maxlen=_KEPT_EVENTS)
    outages: list[Fields] = []
    down: set[str] = set()
    restarts: dict[str, int] = {}
    overloaded: list[bool] = []
    joints = _Joints()
    for topic, at_s, message in contents(bag, [*topics, *([common.JOINT_STATES] if with_motion else [])]):
        if topic is common.JOINT_STATES:
            joints.add(message)
        elif topic is common.PHYSICS_STATE:
            overloaded.append(message["overloaded"])
        elif topic is common.HEALTH:
            was_down, down = down, {node["name"] for node in message["nodes"] if node["state"] == "down"}
            outages += [{"at_s": round(at_s, 2), "node": name} for name in sorted(down - was_down)]
            restarts |= {node["name"]: node["restarts"] for node in message["nodes"] if node["restarts"]}
        elif len(str(content := message if topic.document else message.data)) <= _LONGEST_EVENT_CHARS:
            events.append({"at_s": round(at_s, 3), "topic": topic.name, "content": content})
    return {
        "outages": outages,
        "restarts": restarts,
        "overloaded_share": round(float(np.mean(overloaded)), 3) if overloaded else None,
        "events": list(events),
        "joints": joints.rows(),
        "objects": _objects(bag),
    }


class _Joints:
    def __init__(self) -> None:
        # For each list of names: the lowest, highest and last positions, and the peak speeds.
        self._seen: dict[tuple[str, ...], Floats] = {}

    def add(self, state: Any) -> None:
        names, positions = tuple(state.name), state.position
        speeds = np.abs(state.velocity) if len(state.velocity) else np.zeros(len(names))
        if len(names) == len(positions) == len(speeds) and np.isfinite([positions, speeds]).all():
            low, high, _, peak = self._seen.get(names, (positions, positions, positions, speeds))
            low, high = np.minimum(low, positions), np.maximum(high, positions)
            self._seen[names] = np.array([low, high, positions, np.maximum(peak, speeds)])

    def rows(self) -> dict[str, Fields]:
        rows: dict[str, Fields] = defaultdict(dict)
        for names, values in self._seen.items():
            for name, column in zip(names, values.T.round(4).tolist(), strict=True):
                rows[name] = dict(zip(("min", "max", "last", "peak_speed"), column, strict=True))
        return dict(rows)


def _objects(bag: Bag) -> list[Fields]:
    last_ns = bag.times_ns[bag.name_of(common.SCENE)][-1] if bag.has(common.SCENE) else bag.end_ns
    return [
        {
            "name": marker.ns,
            "position": np.nan_to_num([getattr(marker.pose.position, axis) for axis in "xyz"])
            .round(4)
            .tolist(),
        }
        for _, _, scene in list(contents(bag, [common.SCENE], last_ns))[-1:]
        for marker in scene.markers
        if marker.action == _MARKER_ADD
    ]
