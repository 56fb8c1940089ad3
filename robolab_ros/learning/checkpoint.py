"""What a LeRobot checkpoint expects, read without LeRobot.

Its files give the keys and sizes of its inputs, and the statistics of its training data. They do not name
a rate, a unit, a joint or a robot. The rate follows from the statistics, and the unit nearly always does.
Only the data set has the names, so they are checked when it is on this machine.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError
from robolab_ros.learning.units import EARLIER_TYPES, are_radians, units_of
from robolab_ros.models.cell import Cell
from robolab_ros.paths import user_path
from robolab_ros.tasks.features import DATA_FPS, ENVIRONMENT, FPS, IMAGES, STATE, Observation
from robolab_ros.tasks.motors import Motors, Units, motors_of
from robolab_ros.tasks.views import View
from robolab_ros.text import printable

# A real arm's end stops lie past its URDF's limits, by up to this share of a joint's range.
_SLACK = 0.15


class Checkpoint:
    """Each method raises InputError, with the reason why the checkpoint does not fit."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._stats, renamed = folder, dict[str, Floats](), dict[str, str]()
        try:
            config, settings = _json(folder / "config.json"), _json(folder / "policy_preprocessor.json")
            for step in settings.get("steps", ()):
                renamed |= {new: old for old, new in step["config"].get("rename_map", {}).items()}
                if "state_file" in step:
                    self._stats |= _tensors(folder / step["state_file"])
            features = config.get("input_features", {}) | config.get("output_features", {})
            shapes = {renamed.get(key, key): tuple(each["shape"]) for key, each in features.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"the checkpoint in {folder} is damaged ({error})") from None
        # A pretrained model keeps spare cameras and a padded state, which its training data did not have.
        pictures = [key for key in shapes if key.startswith(IMAGES)]
        seen = [key for key in pictures if f"{key}.mean" in self._stats] or pictures
        self.pictures = {key: shapes[key] for key in seen}
        """The channels, height and width of each."""
        self.vectors = {
            key: len(self._stats.get(f"{key}.mean", range(shape[0])))
            for key, shape in shapes.items()
            if key not in pictures
        }
        """The length of each, "action" among them."""

    @classmethod
    def find(cls, policy: str) -> "Checkpoint | None":
        """In the folder of a checkpoint or of a training run. None if `policy` is no folder."""
        if policy in ("", "expert", "idle", "random") or not (folder := user_path(policy)).is_dir():
            return None
        for inner in ("", "pretrained_model", "checkpoints/last/pretrained_model"):
            if (folder / inner / "config.json").is_file():
                return cls(folder / inner)
        raise InputError(f"{policy} holds no LeRobot checkpoint")

    def rate(self, asked: int | None = None) -> int:
        """Frames a second. A frame's timestamp is its index over the rate, and both have statistics."""
        frames, seconds = (self._stats.get(f"{key}.max", [0])[0] for key in ("frame_index", "timestamp"))
        own = round(frames / seconds) if seconds > 0 else self._data.get("fps")
        if asked and own and asked != own:
            raise InputError(f"the checkpoint learnt at {own} frames a second, not {asked}: leave --fps out")
        return int(own or asked or (FPS if self.is_in_radians else DATA_FPS))

    def views(self, asked: Sequence[View], others: bool = False) -> list[View]:
        """Its cameras, each at its own size. `asked` may say which of the table's stands for one.

        With `others`, the rest of `asked` follows.
        """
        chosen, views = {view.name: view for view in asked}, []
        for key, (channels, height, width) in self.pictures.items():
            if channels != 3:
                raise InputError(f"the checkpoint's {key} has {channels} channels, and a camera gives 3")
            name = key.removeprefix(IMAGES)
            views.append(replace(chosen.pop(name, View(name, name)), size=(width, height)))
        return views + list(chosen.values()) * others

    def motors(self, cell: Cell, units: Units | None = None) -> Motors:
        """The robot in the checkpoint's units. Giving `units` also vouches for the names of the joints."""
        motors = motors_of(cell)
        for key, count in self.vectors.items():
            if key not in (STATE, ENVIRONMENT, "action"):
                raise InputError(f"the checkpoint needs {key}, which the lab does not measure")
            if key != ENVIRONMENT and count != len(motors.names):
                raise InputError(
                    f"the checkpoint's {key} is {count} numbers, and this robot's is {len(motors.names)}: "
                    "it was trained for another --robot, or another number of --arms"
                )
        motors = motors_of(cell, units or self._units(motors))
        if self._data and not units:
            self._check_names(motors)
        self._check_ranges(motors)
        return motors

    def inputs(self, observation: Observation) -> Observation:
        """Those of its keys that the checkpoint takes."""
        shapes = {key: (count,) for key, count in self.vectors.items() if key != "action"}
        wanted = shapes | {key: (*size, channels) for key, (channels, *size) in self.pictures.items()}
        for key, shape in wanted.items():
            if key not in observation:
                raise InputError(f"the checkpoint needs {key}, which is not observed")
            if np.shape(observation[key]) != shape:
                cause = "give the camera its size" if len(shape) == 3 else "it learnt another robot or task"
                raise InputError(
                    f"the checkpoint's {key} has the shape {shape}, not {np.shape(observation[key])}: {cause}"
                )
        return {key: observation[key] for key in wanted}

    @property
    def is_in_radians(self) -> bool:
        return are_radians(self._ends(STATE, "action"))

    def _units(self, motors: Motors) -> Units:
        if not (ends := self._ends(STATE, "action")).size:
            raise InputError("the checkpoint has no statistics to tell its units by: give --policy-units")
        return units_of(motors, ends, self._data.get("robot_type"), self._data.get("is_ours", False))

    def _check_names(self, motors: Motors) -> None:
        for key in self.vectors.keys() - {ENVIRONMENT}:
            names = self._data["features"].get(key, {}).get("names") or motors.names
            if _joints(names) != _joints(motors.names):
                raise InputError(
                    f"the checkpoint's {key} is {', '.join(map(str, names))}, and this robot's is "
                    f"{', '.join(motors.names)}. If they are the same joints, give --policy-units"
                )
        kind = str(self._data.get("robot_type") or "unknown")
        if motors.units != "radians" and EARLIER_TYPES.get(kind, kind) not in (motors.robot_type, "unknown"):
            raise InputError(
                f"the checkpoint learnt on a {kind}, and this robot is a {motors.robot_type}. "
                "If they are the same arm, give --policy-units"
            )

    def _check_ranges(self, motors: Motors) -> None:
        for key in (STATE, "action"):
            for motor, (least, most) in zip(motors.motors, self._ends(key).T, strict=False):
                slack = _SLACK * (motor.upper - motor.lower)
                if not motor.lower - slack <= least <= most <= motor.upper + slack:
                    raise InputError(
                        f"the checkpoint's {key} has {motor.name} from {least:.3g} to {most:.3g}, and in "
                        f"{motors.units} this robot's goes from {motor.lower:.3g} to {motor.upper:.3g}: "
                        "it was trained for another robot or calibration, or needs other --policy-units"
                    )
        states, actions = self._ends(STATE), self._ends("action")
        if actions.size and motors.units != "radians" and self.is_in_radians:
            raise InputError(
                f"the checkpoint's values are too small to be {motors.units}: they look like radians"
            )
        if states.size and actions.size and np.ptp(actions, axis=0).sum() < np.ptp(states, axis=0).sum() / 4:
            raise InputError(
                "the checkpoint's actions are not joint positions: they hardly vary as its states do"
            )

    def _ends(self, *keys: str) -> Floats:
        """Rows of the least and the greatest values in the training data, where they are known."""
        names = [f"{key}.{end}" for key in keys for end in ("min", "max") if key in self.vectors]
        rows = [self._stats[name] for name in names if name in self._stats]
        return np.array(rows) if len({len(row) for row in rows}) == 1 else np.empty((0, 0))

    @cached_property
    def _data(self) -> dict[str, Any]:
        """The training data's `info.json`, if it is here. Other data may have taken its folder since."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            named = _json(self.folder / "train_config.json")["dataset"]
            cache = Path(os.environ.get("HF_HOME", "~/.cache/huggingface"), "lerobot")
            roots = [Path(os.environ.get("HF_LEROBOT_HOME", cache)).expanduser() / named["repo_id"]]
            if named.get("root"):
                roots = [start / named["root"] for start in (Path(), *self.folder.absolute().parents)]
            for root in roots:
                mean = _json(root / "meta/stats.json").get("action", {}).get("mean", [])
                if np.array_equal(np.array(mean, np.float32), self._stats["action.mean"]):
                    return _json(root / "meta/info.json") | {"is_ours": (root / "meta/robolab.json").exists()}
        return {}


def summary(units: Units, fps: int, views: Sequence[View]) -> str:
    """What a user should check, since the units were only inferred."""
    cameras = printable(", ".join(map(str, views))) or "none"
    return f"The checkpoint runs at {fps} frames a second, with --policy-units {units}. Cameras: {cameras}."


def _joints(names: Sequence[str]) -> list[str]:
    return [str(name).removesuffix(".pos") for name in names]


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _tensors(path: Path) -> dict[str, Floats]:
    """A safetensors file is the length of a JSON index, the index, and then the numbers."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.frombuffer(data[start:][slice(*each["data_offsets"])], "<f4").astype(float)
        for name, each in json.loads(data[8:start]).items()
        if each.get("dtype") == "F32"
    }
