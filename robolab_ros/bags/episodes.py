"""The episodes in a recording of the teleop demo, and their grades for `robolab analyze`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from robolab_ros.bags.contents import contents
from robolab_ros.bags.reader import Bag
from robolab_ros.graph.learning_topics import EPISODE_EVENTS, EPISODE_FRAMES
from robolab_ros.tasks.episodes import EpisodeEvent, EpisodeFrame, Verdict
from robolab_ros.tasks.task import Grade


class GradedEpisode(Grade):
    task: str
    seed: int
    verdict: Verdict
    """`running` for one that the recording ends in."""


def recorded_episodes(bag: Bag) -> Iterator[tuple[EpisodeEvent, list[EpisodeFrame]]]:
    """Each one's last event, with its frames."""
    events: dict[str, EpisodeEvent] = {}
    frames: dict[str, list[EpisodeFrame]] = defaultdict(list)
    for topic, _, fields in contents(bag, [EPISODE_EVENTS, EPISODE_FRAMES]):
        if topic is EPISODE_EVENTS:
            events[fields["episode"]] = EpisodeEvent.model_validate(fields)
        else:
            frames[fields["episode"]].append(EpisodeFrame.model_validate(fields))
    return ((event, frames[name]) for name, event in events.items() if frames[name])


def analyze(bag: Bag) -> dict[str, Any]:
    graded = [
        GradedEpisode(**dict(frames[-1].grade), task=event.task, seed=event.seed, verdict=event.verdict)
        for event, frames in recorded_episodes(bag)
    ]
    return {"episodes": [each.model_dump() for each in graded]} if graded else {}


def describe(episodes: Any) -> str:
    graded = map(GradedEpisode.model_validate, episodes)
    return "\n".join(f"{each.task}, seed {each.seed} ({each.verdict}): {each}" for each in graded)
