"""The episodes in a recording of the teleop demo, and their grades for `robolab analyze`."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from robolab_ros.bags.contents import contents
from robolab_ros.bags.reader import Bag
from robolab_ros.graph.common import CLOCK
from robolab_ros.graph.learning_topics import EPISODE_EVENTS, EPISODE_FRAMES
from robolab_ros.tasks import Grade
from robolab_ros.tasks.episodes import EpisodeEvent, EpisodeFrame, Verdict

# A recorder that dies is away for longer than this. The clock is published even while it is paused.
_OUTAGE_S = 1.0


class GradedEpisode(Grade):
    task: str
    seed: int
    verdict: Verdict
    """`running` for one that the demo, or `physics_sim`, ended in."""
    complete: bool = True
    """Whether the recording has every frame."""


@dataclass(frozen=True)
class RecordedEpisode:
    event: EpisodeEvent
    """Its last."""
    frames: list[EpisodeFrame]
    complete: bool

    @property
    def grade(self) -> Grade:
        return self.event.grade or self.frames[-1].grade


def recorded_episodes(bag: Bag) -> list[RecordedEpisode]:
    events: dict[str, EpisodeEvent] = {}
    frames: dict[str, list[EpisodeFrame]] = defaultdict(list)
    last_frame_s: dict[str, float] = {}
    end_s: dict[str, float] = {}
    for topic, at_s, fields in contents(bag, [EPISODE_EVENTS, EPISODE_FRAMES]):
        name = fields["episode"]
        if topic is EPISODE_FRAMES:
            frames[name].append(EpisodeFrame.model_validate(fields))
            last_frame_s[name] = at_s
        elif name not in end_s:
            events[name] = EpisodeEvent.model_validate(fields)
            if events[name].verdict != "running":
                end_s[name] = at_s
    clock_s, found = bag.times_s(bag.name_of(CLOCK)), []
    for name, event in events.items():
        own = frames[name]
        complete = bool(own) and not own[0].grade.time_s
        # Each frame is at the step of physics that is nearest its time.
        complete &= all(round((each.time_s - own[0].time_s) * event.fps) == at for at, each in enumerate(own))
        if event.frames is not None:
            complete &= len(own) == event.frames
        elif complete and name in end_s:
            # An older recording does not count its frames, so look for an outage after the last.
            heard_s = clock_s[(clock_s > last_frame_s[name]) & (clock_s < end_s[name])]
            complete = bool(np.diff([last_frame_s[name], *heard_s, end_s[name]]).max() < _OUTAGE_S)
        if own or event.grade:
            found.append(RecordedEpisode(event, own, complete))
        elif event.verdict == "kept":
            bag.warnings.append(f"the episode with seed {event.seed} was kept, but has no frames")
    return found


def analyze(bag: Bag) -> dict[str, Any]:
    graded = [
        GradedEpisode(
            **dict(each.grade),
            task=each.event.task,
            seed=each.event.seed,
            verdict=each.event.verdict,
            complete=each.complete,
        )
        for each in recorded_episodes(bag)
    ]
    return {"episodes": [each.model_dump() for each in graded]} if graded else {}


def describe(episodes: Any) -> str:
    return "\n".join(
        f"{each.task}, seed {each.seed} ({each.verdict}{'' if each.complete else ', frames lost'}): {each}"
        for each in map(GradedEpisode.model_validate, episodes)
    )
