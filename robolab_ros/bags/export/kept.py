"""The episodes that were kept in the teleop demo. Their pictures are drawn now, from the recorded poses."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.bags.episodes import recorded_episodes
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError
from robolab_ros.learning import Episode
from robolab_ros.models.cell import Cell
from robolab_ros.models.scenery import GroundSpec
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.pose import Pose, rotation_vector
from robolab_ros.physics.cameras import Cameras
from robolab_ros.tasks.episodes import IDLE, EpisodeEvent, EpisodeFrame
from robolab_ros.tasks.features import ENVIRONMENT, IMAGES
from robolab_ros.tasks.motors import Motors, Units, motors_of
from robolab_ros.tasks.views import View, with_views
from robolab_ros.text import printable


@dataclass(frozen=True)
class Form:
    """How the episodes are to be stored."""

    fps: int
    units: Units
    views: Sequence[View]
    true_poses: bool
    randomize: bool


def kept_episodes(
    bag: Bag,
    wanted: Callable[[EpisodeEvent], bool],
    cell_of: Callable[[EpisodeEvent], Cell],
    form: Form,
) -> Iterator[tuple[Episode, dict[str, list[str]], str]]:
    """Each with the names of its columns, and its robot. One that nobody ended counts if it had succeeded."""
    for recorded in recorded_episodes(bag):
        event, frames, success = recorded.event, recorded.frames, recorded.grade.success
        if event.verdict == "dropped" or not wanted(event):
            continue
        # The wait before the first move would teach a policy to wait.
        changes = np.array(
            [np.abs(np.subtract(each.commanded, frames[0].commanded)).max() for each in frames]
        )
        frames = frames[(changes > 1e-4).argmax() - 1 :] if (changes > IDLE).any() else []
        frames = _resampled(frames, event, form.fps)
        faults = {
            "is missing frames, as when the recorder has died": not recorded.complete,
            "has no motion": len(frames) < 2,
            "was neither kept nor done when it was cut off": event.verdict == "running" and not success,
        }
        if fault := next((text for text, found in faults.items() if found), ""):
            bag.warnings.append(f"the episode with seed {event.seed} {fault}, and is left out")
            continue
        if event.verdict == "running":
            bag.warnings.append(
                f"the episode with seed {event.seed} was never ended, and is kept as a success"
            )
        names = {key: each for key, each in event.names.items() if form.true_poses or key != ENVIRONMENT}
        episode = Episode(event.instruction, form.fps, event.seed, event.task, event.engine)
        cameras = [view.name for view in form.views]
        with ExitStack() as stack:
            if cameras:
                cell = cell_of(event)
                spec = with_views(cell, _surroundings(bag, event), form.views)
                lenses = stack.enter_context(closing(Cameras(cell, spec)))
                lenses.vary(event.seed, form.randomize, frames[0].objects)
            for frame, after in itertools.pairwise(frames):
                seen = {key: values for key, values in frame.observation.items() if key in names}
                seen |= {
                    IMAGES + name: lenses.render(name, frame.sample, frame.objects).rgb for name in cameras
                }
                episode.add(seen, after.commanded)
        episode.finish(success)
        episode.source, episode.robot = event.episode, event.robot
        episode.randomize_looks = form.randomize and bool(cameras)
        if motors := form.units != "radians" and _motors(bag, event, cell_of):
            episode.convert(motors.to_lerobot)
            yield episode, motors.columns(names.get(ENVIRONMENT, [])), motors.robot_type
        else:
            yield episode, names, event.robot


def _surroundings(bag: Bag, event: EpisodeEvent) -> WorldSpec:
    """A recording names a photograph and does not hold it, so on another machine it may be missing."""
    scenery = dict(event.scenery)
    for key, part in event.scenery:
        if isinstance(part, GroundSpec) and part.image and not part.image.is_file():
            scenery[key] = None
            bag.warnings.append(f"{printable(str(part.image))} is missing, so the {key} is drawn without it")
    return WorldSpec(cameras=event.cameras, **scenery)


def _motors(bag: Bag, event: EpisodeEvent, cell_of: Callable[[EpisodeEvent], Cell]) -> Motors | None:
    """An older recording does not carry them."""
    try:
        return event.motors or motors_of(cell_of(event))
    except InputError as error:
        bag.warnings.append(f"its joints keep the lab's names and radians, because {error}")
        return None


def _resampled(frames: list[EpisodeFrame], event: EpisodeEvent, fps: int) -> list[EpisodeFrame]:
    """Those at another rate lie on the straight way from one recorded frame to the next."""
    found, is_yaw = [], np.array([name.endswith("yaw_rad") for name in event.names[ENVIRONMENT]])
    for number in range((len(frames) - 1) * fps // event.fps + 1):
        index, rest = divmod(number * event.fps, fps)
        frame = frames[index]
        found.append(_between(frame, frames[index + 1], is_yaw, rest / fps) if rest else frame)
    return found


def _between(
    first: EpisodeFrame, last: EpisodeFrame, is_yaw: NDArray[np.bool_], share: float
) -> EpisodeFrame:
    def mixed(start: list[float], end: list[float]) -> Floats:
        return share * np.subtract(end, start, dtype=float) + start

    def wrapped(values: Floats) -> Floats:
        return np.where(is_yaw, (values + math.pi) % math.tau - math.pi, values)

    objects = []
    for item, then in zip(first.objects, last.objects, strict=True):
        start, end = (Pose(each.position_m, each.orientation) for each in (item, then))
        turn_rad = rotation_vector(end.rotation @ start.rotation.T)
        pose = start.moved(share * np.subtract(end.position_m, start.position_m), share * turn_rad)
        objects.append(replace(item, position_m=pose.position_m, orientation=pose.orientation))
    change = wrapped(np.subtract(last.environment_state, first.environment_state))
    joints = mixed(list(first.joints.values()), list(last.joints.values()))
    return first.model_copy(
        update={
            "state": mixed(first.state, last.state),
            "environment_state": wrapped(share * change + first.environment_state),
            "commanded": mixed(first.commanded, last.commanded),
            "joints": dict(zip(first.joints, joints, strict=True)),
            "objects": objects,
        }
    )
