"""Writes LeRobot's v3.0 format with PyArrow alone.

Each episode has files of its own, so nothing that is stored is written again but the summaries. All are
written under other names and then renamed, with `meta/info.json` last: its count is what a reader goes by.

Version 2 has the features of `lerobot-record`. Version 1 has a column `next.success`, videos in H.264, and
a file of `meta/episodes` for each episode, of which LeRobot's merge loses track. Each is resumed as it is.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pydantic_core import to_json

from robolab_ros.arrays import Floats
from robolab_ros.errors import InputError, OutputError
from robolab_ros.learning import statistics
from robolab_ros.learning.episode import Episode
from robolab_ros.learning.units import units_of
from robolab_ros.models.cell import Cell
from robolab_ros.outputs import check_new_folder, naming_failures
from robolab_ros.records import Record
from robolab_ros.tasks.features import FPS, STATE
from robolab_ros.tasks.motors import Units, motors_of

_CHUNK = 1000
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA, _EPISODES = f"data/{_FILE}.parquet", f"meta/episodes/{_FILE}.parquet"
_VIDEO = f"videos/{{video_key}}/{_FILE}.mp4"
_INFO, _STATS, _OURS, _PARTIAL = "meta/info.json", "meta/stats.json", "meta/robolab.json", ".partial"
# LeRobot reads the tasks with pandas, and finds each one's text in the index.
_TASK_COLUMN = {"name": "task", "pandas_type": "unicode", "numpy_type": "object", "metadata": None}
_TASK_IS_INDEX = {"pandas": json.dumps({"index_columns": ["task"], "columns": [_TASK_COLUMN]})}
_LABELS = dict.fromkeys(("task", "source", "robot", "engine"), pa.string()) | {"seed": pa.int64()}
_LABELS |= dict.fromkeys(("success", "randomize", "randomize_looks"), pa.bool_())
_VERSION = 2
_AV1_INFO = {"g": 2, "crf": 30, "preset": 12, "fast_decode": 0, "video_backend": "pyav", "extra_options": {}}

_Columns = dict[str, NDArray[Any]]


class Provenance(Record):
    """`meta/robolab.json`."""

    version: int = 1
    engine: str | None = "pybullet"
    """Of the first episode, or None if the lab did not simulate it. From version 2, each row has its own."""


@dataclass(frozen=True)
class StoredDataset:
    """What a data set holds, and so what an episode must be like to join it."""

    robot: str
    fps: int
    names: dict[str, list[str]]
    cameras: dict[str, list[int]]
    provenance: Provenance
    episodes: list[dict[str, Any]]

    @property
    def units(self) -> Units:
        return "degrees" if all(name.endswith(".pos") for name in self.names["action"]) else "radians"


def read_dataset(folder: Path, resume: bool) -> StoredDataset | None:
    """None if the folder has no episode yet. Raises InputError if a writer may not use it."""
    _check_folder(folder, resume)
    if not (folder / _INFO).exists() and not (folder / _DATA.format(**_place(1))).exists():
        return None
    with _naming_damage(folder):
        provenance = Provenance.model_validate_json((folder / _OURS).read_bytes())
        if provenance.version > _VERSION:
            raise InputError(f"{folder} was written by a later release")
        info = json.loads((folder / _INFO).read_bytes())
        features = info["features"].items()
        cameras = {key: each["shape"] for key, each in features if each["dtype"] == "video"}
        names = {key: each["names"] for key, each in features if each["names"] and key not in cameras}
        count, step = info["total_episodes"], _rows_a_file(provenance.version)
        rows = [
            row for at in range(0, count, step) for row in _read(folder, _EPISODES, at // step).to_pylist()
        ]
        if len(rows) < count:
            raise ValueError(f"meta/episodes lists {len(rows)} of its {count} episodes")
        return StoredDataset(info["robot_type"], info["fps"], names, cameras, provenance, rows[:count])


def read_episode(folder: Path | str, index: int, cell: Cell) -> Episode:
    """Without its pictures, and in the units of Gymnasium. `cell` is its robot. Raises InputError.

    The data set may be of either version, or one that LeRobot has merged or recorded.
    """
    folder, which = Path(folder), [("episode_index", "=", index)]
    with _naming_damage(folder, "read"):
        info = json.loads((folder / _INFO).read_bytes())
        if not 0 <= index < (count := info["total_episodes"]):
            raise InputError(f"{folder} has episodes 0 to {count - 1}, and not {index}")
        (row,) = pq.read_table(folder / "meta/episodes", filters=which).to_pylist()
        place = {part: row[f"data/{part}"] for part in _place(0)}
        frames = pq.read_table(folder / _DATA.format(**place), filters=which).to_pydict()
        if "engine" not in row and (folder / _OURS).exists():
            row["engine"] = Provenance.model_validate_json((folder / _OURS).read_bytes()).engine
        stats = json.loads((folder / _STATS).read_bytes())
        ends = [stats[key][end] for key in (STATE, "action") for end in ("min", "max")]
        names = [info["features"][key]["names"] for key in (STATE, "action")]
        episode = Episode(row["tasks"][0], info["fps"])
    vars(episode).update({key: row[key] for key in _LABELS if row.get(key) is not None})
    # A merge with episodes that have no seed makes it a float.
    episode.seed = episode.seed and int(episode.seed)
    keys = [key for key in frames if key == "action" or key.startswith("observation.")]
    episode.vectors = {key: list(np.array(frames[key], np.float32)) for key in keys}
    if names == [(motors := motors_of(cell)).names] * 2:
        units = units_of(motors, np.array(ends, np.float32).astype(float), info["robot_type"], "seed" in row)
        if units == "radians":
            raise InputError(f"{folder} has LeRobot's names and a bag's own units: export it with --robot")
        motors = motors_of(cell, units)
    elif names != [(motors := motors_of(cell, "radians")).names] * 2:
        raise InputError(f"the states and actions in {folder} are {names}, and not those of {cell.name}")
    episode.convert(motors.from_lerobot)
    return episode


class DatasetWriter:
    """A data set that is whole after each `add`, so a kill or a full disk loses only the episode in hand.

    `names` gives the columns of each vector, "action" among them. A folder that holds anything is refused,
    unless `resume` is set and it holds a data set of ours of the same kind. Raises InputError.
    """

    def __init__(
        self,
        folder: Path | str,
        names: Mapping[str, Sequence[str]],
        robot_type: str,
        fps: int = FPS,
        resume: bool = False,
    ) -> None:
        self.folder, self._robot_type, self._fps = Path(folder), robot_type, fps
        self._names = {key: list(each) for key, each in names.items()}
        self.episodes: list[dict[str, Any]] = []
        """The rows of `meta/episodes`. Ours add an Episode's `task`, `seed`, `success` and so on."""
        self.cameras: dict[str, list[int]] = {}
        """The shape of each key's pictures, from the first episode on."""
        self._provenance, self._tasks = Provenance(version=_VERSION), list[str]()
        self._frames: list[Floats] = []
        self._totals, self._shapes = np.empty(0), dict[str, tuple[int, ...]]()
        self._rows: Any = None
        self._has_grown = False
        _check_folder(self.folder, resume)
        self._lock = filelock.FileLock(self.folder / _PARTIAL / "lock", timeout=0)
        try:
            (self.folder / _PARTIAL).mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"another program is writing to {folder}") from None
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        try:
            if stored := read_dataset(self.folder, resume):
                self._take_up(stored)
            # A kill between two renames leaves files of an episode that was never counted.
            for pattern in (_DATA, _VIDEO):
                for path in self.folder.glob(pattern.format(video_key="*", **_place(len(self)))):
                    path.unlink()
            self._restore_rows()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.episodes)

    @property
    def frame_count(self) -> int:
        return self.episodes[-1]["dataset_to_index"] if self.episodes else 0

    def add(self, episode: Episode) -> None:
        """Store a finished episode. Raises OutputError if the disk is full."""
        cameras = {key: list(video.shape) for key, video in episode.videos.items()}
        if self.episodes and cameras != self.cameras:
            raise InputError(f"{self.folder} has the cameras {self.cameras}, and this episode has {cameras}")
        self.cameras = self.cameras if self.episodes else cameras
        tasks = list(dict.fromkeys([*self._tasks, episode.instruction]))
        columns, place = self._columns(episode, tasks.index(episode.instruction)), _place(len(self))
        self._shapes = {key: values[0].reshape(-1).shape for key, values in columns.items()}
        self._shapes |= dict.fromkeys(self.cameras, (3, 1, 1))
        frames = _side_by_side(columns)
        pictures = [statistics.of_histogram(episode.videos[key].histogram) for key in self.cameras]
        own = np.hstack([statistics.of_frames(frames), *pictures])
        row, totals = self._row(episode, own), self._pooled(own, len(episode))
        # Ours goes first, since it is what marks the folder as a data set that may be resumed.
        files = {} if self.episodes else {_OURS: to_json(Provenance(version=_VERSION, engine=episode.engine))}
        for key, video in episode.videos.items():
            files[_VIDEO.format(video_key=key, **place)] = video.encoded_as(self._codec)
        files[_DATA.format(**place)] = _parquet(
            pa.table({key: _arrow(each) for key, each in columns.items()})
        )
        files[_EPISODES.format(**self._rows_place)] = _parquet(rows := self._rows_with(row))
        if tasks != self._tasks:
            table = pa.table({"task_index": range(len(tasks)), "task": tasks}, metadata=_TASK_IS_INDEX)
            files["meta/tasks.parquet"] = _parquet(table)
        files[_STATS] = to_json(self._by_key(totals, row["dataset_to_index"]), indent=1)
        files[_INFO] = to_json(self._info(columns, row["dataset_to_index"], len(tasks)), indent=1)
        self._commit(files)
        self.episodes.append(row)
        self._frames.append(frames)
        self._rows, self._totals, self._tasks, self._has_grown = rows, totals, tasks, True

    def close(self) -> None:
        """Makes the quantiles exact. Until now they were means of the episodes' own, as LeRobot's are."""
        if self._has_grown:
            self._has_grown, exact = False, statistics.of_frames(np.vstack(self._frames))
            self._totals[:, : exact.shape[1]] = exact
            with suppress(OutputError):
                self._commit({_STATS: to_json(self._by_key(self._totals, self.frame_count), indent=1)})
        shutil.rmtree(self.folder / _PARTIAL, ignore_errors=True)
        self._lock.release()

    @property
    def _is_first_version(self) -> bool:
        return self._provenance.version == 1

    @property
    def _codec(self) -> str:
        return "h264" if self._is_first_version else "av1"

    @property
    def _rows_place(self) -> dict[str, int]:
        """Of the file of `meta/episodes` that the next episode's row joins."""
        return _place(len(self) // _rows_a_file(self._provenance.version))

    def _columns(self, episode: Episode, task_index: int) -> _Columns:
        frames = np.arange(len(episode))
        vectors: _Columns = {key: np.array(rows) for key, rows in episode.vectors.items()}
        shapes = {key: (len(episode), len(names)) for key, names in self._names.items()}
        if {key: values.shape for key, values in vectors.items()} != shapes or episode.fps != self._fps:
            raise InputError(
                f"an episode needs a frame or more of {', '.join(shapes)}, at {self._fps} a second"
            )
        if not all(np.isfinite(values).all() for values in vectors.values()):
            raise InputError("the episode holds NaN or an infinite value")
        if not all(video.data for video in episode.videos.values()):
            raise InputError("finish an episode before it is stored")
        if self._is_first_version:
            engine = self._provenance.engine
            if episode.randomize or episode.randomize_looks or episode.engine not in (engine, None):
                raise InputError(
                    f"{self.folder} is of version 1, which cannot note randomising, or an engine other than "
                    f"{engine}: name a new folder"
                )
            vectors["next.success"] = (frames == frames[-1]) & bool(episode.success)
        return vectors | {
            "timestamp": (frames / self._fps).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, len(self)),
            "index": self.frame_count + frames,
            "task_index": np.full_like(frames, task_index),
        }

    def _row(self, episode: Episode, own: Floats) -> dict[str, Any]:
        row: dict[str, Any] = {
            "episode_index": len(self),
            "tasks": [episode.instruction],
            "length": len(episode),
            "dataset_from_index": self.frame_count,
            "dataset_to_index": self.frame_count + len(episode),
        }
        place = _place(len(self))
        span = {"from_timestamp": 0.0, "to_timestamp": len(episode) / self._fps}
        groups: dict[str, Mapping[str, Any]] = {"data": place, "meta/episodes": self._rows_place}
        groups |= {f"videos/{key}": place | span for key in self.cameras}
        groups |= {f"stats/{key}": each for key, each in self._by_key(own, len(episode)).items()}
        row |= {f"{group}/{name}": value for group, each in groups.items() for name, value in each.items()}
        return row | {key: getattr(episode, key) for key in _LABELS}

    def _rows_with(self, row: dict[str, Any]) -> Any:
        """The table of the file that the row joins, with the columns of the first episode."""
        if self._rows is None:
            return _typed([row])
        before = self._rows[: len(self) % _rows_a_file(self._provenance.version)]
        return pa.concat_arrays([before, pa.array([row], before.type)])

    def _restore_rows(self) -> None:
        """Takes out the row of an episode that was never counted."""
        path, count = _EPISODES.format(**self._rows_place), len(self) % _rows_a_file(self._provenance.version)
        if not count:
            (self.folder / path).unlink(missing_ok=True)
        elif len(self._rows) > count:
            self._commit({path: _parquet(self._rows[:count])})

    def _pooled(self, own: Floats, frames: int) -> Floats:
        share = frames / (self.frame_count + frames)
        return statistics.pooled(self._totals, own, share) if self.episodes else own

    def _by_key(self, matrix: Floats, frames: int) -> dict[str, dict[str, Any]]:
        """Statistics as LeRobot has them."""
        found, at = {}, 0
        for key, shape in self._shapes.items():
            rows = matrix[:, at : (at := at + shape[0])].reshape(-1, *shape).tolist()
            found[key] = dict(zip(statistics.NAMES, rows, strict=True), count=[frames])
        return found

    def _info(self, columns: _Columns, frames: int, tasks: int) -> dict[str, Any]:
        features: dict[str, Any] = {
            key: {"dtype": values.dtype.name, "shape": self._shapes[key], "names": self._names.get(key)}
            for key, values in columns.items()
        }
        for key, shape in self.cameras.items():
            video: dict[str, Any] = {"height": shape[0], "width": shape[1], "channels": 3, "fps": self._fps}
            video |= {"codec": self._codec, "pix_fmt": "yuv420p"}
            video |= {"is_depth_map": False} if self._is_first_version else _AV1_INFO
            info = {f"video.{name}": value for name, value in video.items()} | {"has_audio": False}
            info |= {} if self._is_first_version else {"is_depth_map": False}
            names = ["height", "width", "channels"]
            features[key] = {"dtype": "video", "shape": shape, "names": names, "info": info}
        return {
            "codebase_version": "v3.0",
            "robot_type": self._robot_type,
            "fps": self._fps,
            "total_episodes": len(self) + 1,
            "total_frames": frames,
            "total_tasks": tasks,
            "chunks_size": _CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "splits": {"train": f"0:{len(self) + 1}"},
            "data_path": _DATA,
            "video_path": _VIDEO if self.cameras else None,
            "features": features,
        }

    def _commit(self, files: dict[str, bytes]) -> None:
        partial = [self.folder / _PARTIAL / str(number) for number in range(len(files))]
        with naming_failures(self.folder):
            for path, content in zip(partial, files.values(), strict=True):
                with path.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            for path, name in zip(partial, files, strict=True):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                path.replace(self.folder / name)

    def _take_up(self, stored: StoredDataset) -> None:
        for what, theirs, ours in (
            ("robot", stored.robot, self._robot_type),
            ("frame rate", stored.fps, self._fps),
            *((key, stored.names.get(key), self._names.get(key)) for key in stored.names | self._names),
        ):
            if theirs != ours:
                raise InputError(f"cannot resume {self.folder}: its {what} is {theirs}, not {ours}")
        self.cameras, self._provenance = stored.cameras, stored.provenance
        with _naming_damage(self.folder):
            for index, row in enumerate(stored.episodes):
                columns = _read(self.folder, _DATA, index).to_pydict()
                self._frames.append(_side_by_side(columns))
                own = [
                    np.concatenate([np.ravel(row[f"stats/{key}/{name}"]) for key in columns | self.cameras])
                    for name in statistics.NAMES
                ]
                self._totals = self._pooled(np.array(own), row["length"])
                self.episodes.append(row)
            last = (len(self) - 1) // _rows_a_file(stored.provenance.version)
            self._rows = _typed(_read(self.folder, _EPISODES, last).to_pylist())
        self._tasks = list(dict.fromkeys(row["tasks"][0] for row in self.episodes))


def _check_folder(folder: Path, resume: bool) -> None:
    if not folder.exists():
        check_new_folder(folder)
    # A writer's own unfinished files are hidden.
    files = (path for each in folder.glob("[!.]*") for path in (each, *each.rglob("*")) if not path.is_dir())
    if not folder.is_file() and not any(files):
        return
    if not (folder / _OURS).is_file():
        raise InputError(f"{folder} already exists, and is no data set of ours: name a new folder")
    if not resume:
        raise InputError(f"{folder} already holds a data set: name a new folder, or add --resume")


@contextmanager
def _naming_damage(folder: Path, verb: str = "resume") -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"cannot {verb} {folder}: it is damaged ({error})") from None


def _rows_a_file(version: int) -> int:
    return 1 if version == 1 else _CHUNK


def _place(number: int) -> dict[str, int]:
    return {"chunk_index": number // _CHUNK, "file_index": number % _CHUNK}


def _read(folder: Path, pattern: str, number: int) -> Any:
    with (folder / pattern.format(**_place(number))).open("rb") as file:
        return pq.ParquetFile(file).read(use_threads=False)


def _typed(rows: list[dict[str, Any]]) -> Any:
    """Finding the types of a hundred columns costs more than writing them, so a writer does it once."""
    types = [(key, _LABELS.get(key) or pa.infer_type([value])) for key, value in rows[0].items()]
    return pa.array(rows, pa.struct(types))


def _side_by_side(columns: Mapping[str, Any]) -> Floats:
    return np.column_stack(list(columns.values())).astype(np.float64)


def _arrow(values: NDArray[Any]) -> Any:
    """LeRobot stores a vector of one number as that number."""
    width = values[0].size
    return pa.FixedSizeListArray.from_arrays(values.ravel(), width) if width > 1 else values.ravel()


def _parquet(table: Any) -> bytes:
    """The tables are so small that dictionaries, compression and indexes would cost time and save no room."""
    sink = pa.BufferOutputStream()
    table = pa.Table.from_struct_array(table) if isinstance(table, pa.Array) else table
    pq.write_table(table, sink, use_dictionary=False, compression="none", write_statistics=False)
    return bytes(sink.getvalue())
