"""Writes LeRobot's v3.0 format with PyArrow alone.

Each episode has files of its own, so nothing that is stored is written again but the three summaries. All
are drafted first and then renamed, with `meta/info.json` last: its count is what a reader goes by.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robolab_ros.errors import InputError
from robolab_ros.learning.episode import Episode, Video
from robolab_ros.outputs import naming_failures
from robolab_ros.tasks import FPS

_CHUNK = 1000
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA, _EPISODES, _VIDEO = (
    f"data/{_FILE}.parquet",
    f"meta/episodes/{_FILE}.parquet",
    f"videos/{{video_key}}/{_FILE}.mp4",
)
_INFO, _OURS, _DRAFTS = "meta/info.json", "meta/robolab.json", ".drafts"
_QUANTILES = {f"q{percent:02d}": percent / 100 for percent in (1, 10, 50, 90, 99)}
# LeRobot reads the tasks with pandas, and finds each one's text in the index.
_TASK_COLUMN = {"name": "task", "pandas_type": "unicode", "numpy_type": "object", "metadata": None}
_TASK_IS_INDEX = {"pandas": json.dumps({"index_columns": ["task"], "columns": [_TASK_COLUMN]})}

_DAMAGE = (OSError, ValueError, KeyError, TypeError)

_Stats = dict[str, Any]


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
        self.folder, self._names, self._robot_type, self._fps = Path(folder), names, robot_type, fps
        self.episodes: list[dict[str, Any]] = []
        """The rows of `meta/episodes`. Ours add `task`, `seed`, `source` and `success` to LeRobot's."""
        self.cameras: dict[str, list[int]] = {}
        """The shape of each key's pictures, from the first episode on."""
        self._columns: dict[str, NDArray[Any]] = {}
        drafts = self.folder / _DRAFTS
        _check_folder(self.folder, resume)
        self._lock = filelock.FileLock(drafts / "lock", timeout=0)
        try:
            drafts.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"another program is writing to {folder}") from None
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        try:
            self._read()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.episodes)

    def add(self, episode: Episode) -> None:
        """Store a finished episode. Raises OutputError if the disk is full."""
        cameras = {key: list(video.shape) for key, video in episode.videos.items()}
        if self.episodes and cameras != self.cameras:
            raise InputError(f"{self.folder} has the cameras {self.cameras}, and this episode has {cameras}")
        tasks = list(dict.fromkeys([*(row["tasks"][0] for row in self.episodes), episode.instruction]))
        index, first = len(self), len(self._columns.get("index", ()))
        own = self._frames(episode, first, tasks.index(episode.instruction))
        place = _place(index)
        row: dict[str, Any] = {"episode_index": index, "tasks": [episode.instruction], "length": len(episode)}
        row |= {"dataset_from_index": first, "dataset_to_index": first + len(episode), "task": episode.task}
        row["source"] = episode.source
        row |= {f"{part}/{key}": value for part in ("data", "meta/episodes") for key, value in place.items()}
        span = {"from_timestamp": 0.0, "to_timestamp": len(episode) / self._fps}
        row |= {
            f"videos/{camera}/{key}": value for camera in cameras for key, value in (place | span).items()
        }
        stats = {key: _stats(values) for key, values in own.items()}
        stats |= {key: _picture_stats(video, len(episode)) for key, video in episode.videos.items()}
        row |= {f"stats/{key}/{name}": value for key in stats for name, value in stats[key].items()}
        labels = {
            "seed": pa.array([episode.seed], pa.int64()),
            "success": pa.array([episode.success], pa.bool_()),
        }
        rows = [*self.episodes, row | {"seed": episode.seed, "success": episode.success}]
        columns = {key: np.concatenate([self._columns.get(key, each[:0]), each]) for key, each in own.items()}
        totals = {key: _stats(values) for key, values in columns.items()}
        task_table = pa.table({"task_index": range(len(tasks)), "task": tasks}, metadata=_TASK_IS_INDEX)
        self._commit(
            {
                _OURS: {"version": 1},
                **{
                    _VIDEO.format(video_key=key, **place): video.data for key, video in episode.videos.items()
                },
                _DATA.format(**place): pa.table({key: _arrow(values) for key, values in own.items()}),
                _EPISODES.format(**place): pa.table({key: [value] for key, value in row.items()} | labels),
                "meta/tasks.parquet": task_table,
                "meta/stats.json": totals | {key: _merged(rows, key) for key in cameras},
                _INFO: self._info(columns, cameras, len(rows), len(tasks)),
            }
        )
        self.episodes, self._columns, self.cameras = rows, columns, cameras

    def close(self) -> None:
        shutil.rmtree(self.folder / _DRAFTS, ignore_errors=True)
        self._lock.release()

    def _frames(self, episode: Episode, first: int, task_index: int) -> dict[str, NDArray[Any]]:
        frames = np.arange(len(episode))
        columns: dict[str, NDArray[Any]] = {key: np.array(rows) for key, rows in episode.vectors.items()}
        shapes = {key: (len(episode), len(names)) for key, names in self._names.items()}
        if {key: values.shape for key, values in columns.items()} != shapes or episode.fps != self._fps:
            raise InputError(
                f"an episode needs a frame or more of {', '.join(shapes)}, at {self._fps} a second"
            )
        if not all(np.isfinite(values).all() for values in columns.values()):
            raise InputError("the episode holds NaN or an infinite value")
        if not all(video.data for video in episode.videos.values()):
            raise InputError("finish an episode before it is stored")
        return columns | {
            "next.success": (frames == frames[-1]) & bool(episode.success),
            "timestamp": (frames / self._fps).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, len(self)),
            "index": first + frames,
            "task_index": np.full_like(frames, task_index),
        }

    def _info(
        self, columns: dict[str, NDArray[Any]], cameras: dict[str, list[int]], episodes: int, tasks: int
    ) -> dict[str, Any]:
        features: dict[str, Any] = {
            key: {"dtype": str(values.dtype), "shape": values.shape[1:] or [1], "names": self._names.get(key)}
            for key, values in columns.items()
        }
        for key, shape in cameras.items():
            video = {"height": shape[0], "width": shape[1], "channels": 3, "fps": self._fps, "codec": "h264"}
            video |= {"pix_fmt": "yuv420p", "is_depth_map": False}
            info = {f"video.{name}": value for name, value in video.items()} | {"has_audio": False}
            features[key] = {
                "dtype": "video",
                "shape": shape,
                "names": ["height", "width", "channels"],
                "info": info,
            }
        return {
            "codebase_version": "v3.0",
            "robot_type": self._robot_type,
            "fps": self._fps,
            "total_episodes": episodes,
            "total_frames": len(columns["index"]),
            "total_tasks": tasks,
            "chunks_size": _CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "splits": {"train": f"0:{episodes}"},
            "data_path": _DATA,
            "video_path": _VIDEO if cameras else None,
            "features": features,
        }

    def _commit(self, files: dict[str, Any]) -> None:
        drafts = {
            self.folder / _DRAFTS / str(number): self.folder / name for number, name in enumerate(files)
        }
        with naming_failures(self.folder):
            for draft, content in zip(drafts, files.values(), strict=True):
                with draft.open("wb") as file:
                    if isinstance(content, pa.Table):
                        pq.write_table(content, file)
                    else:
                        file.write(
                            content if isinstance(content, bytes) else json.dumps(content, indent=1).encode()
                        )
                    file.flush()
                    os.fsync(file.fileno())
            for draft, path in drafts.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(path)

    def _read(self) -> None:
        if not (self.folder / _INFO).exists():
            return
        try:
            if json.loads((self.folder / _OURS).read_bytes())["version"] != 1:
                raise InputError(f"{self.folder} was written by a later release")
            info = json.loads((self.folder / _INFO).read_bytes())
            features, tables = info["features"], []
            names = {
                key: each["names"]
                for key, each in features.items()
                if each["dtype"] != "video" and each["names"]
            }
            for what, theirs, ours in (
                ("robot", info["robot_type"], self._robot_type),
                ("frame rate", info["fps"], self._fps),
                *((key, names.get(key), list(self._names.get(key, ()))) for key in {*names, *self._names}),
            ):
                if theirs != ours:
                    raise InputError(f"cannot resume {self.folder}: its {what} is {theirs}, not {ours}")
            for place in map(_place, range(info["total_episodes"])):
                self.episodes += pq.read_table(self.folder / _EPISODES.format(**place)).to_pylist()
                tables.append(pq.read_table(self.folder / _DATA.format(**place)))
            frames = pa.concat_tables(tables).to_pydict()
            self._columns = {key: np.array(values, features[key]["dtype"]) for key, values in frames.items()}
            self.cameras = {key: each["shape"] for key, each in features.items() if each["dtype"] == "video"}
        except _DAMAGE as error:
            raise InputError(f"cannot resume {self.folder}: it is damaged ({error})") from None
        # A kill between two renames leaves files of an episode that was never counted.
        for name in (_DATA, _EPISODES):
            (self.folder / name.format(**_place(len(self)))).unlink(missing_ok=True)


def stored_sources(folder: Path, resume: bool) -> list[str]:
    """The `source` of each episode that a writer would go on from. Raises InputError where it would."""
    _check_folder(folder, resume)
    try:
        count = (
            json.loads((folder / _INFO).read_bytes())["total_episodes"] if (folder / _INFO).exists() else 0
        )
        return [
            pq.read_table(folder / _EPISODES.format(**_place(n)))["source"][0].as_py() for n in range(count)
        ]
    except _DAMAGE as error:
        raise InputError(f"cannot resume {folder}: it is damaged ({error})") from None


def _check_folder(folder: Path, resume: bool) -> None:
    if folder.exists() and (not folder.is_dir() or set(folder.iterdir()) - {folder / _DRAFTS}):
        if not (folder / _OURS).is_file():
            raise InputError(f"{folder} already exists, and is no data set of ours: name a new folder")
        if not resume:
            raise InputError(f"{folder} already holds a data set: name a new folder, or add --resume")


def _place(episode_index: int) -> dict[str, int]:
    return {"chunk_index": episode_index // _CHUNK, "file_index": episode_index % _CHUNK}


def _arrow(values: NDArray[Any]) -> Any:
    """LeRobot stores a vector of one number as that number."""
    width = values[0].size
    return pa.FixedSizeListArray.from_arrays(values.ravel(), width) if width > 1 else values.ravel()


def _stats(values: NDArray[Any]) -> _Stats:
    rows = values.reshape(len(values), -1).astype(np.float64)
    found = {
        "min": rows.min(axis=0),
        "max": rows.max(axis=0),
        "mean": rows.mean(axis=0),
        "std": rows.std(axis=0),
    }
    found |= zip(_QUANTILES, np.quantile(rows, list(_QUANTILES.values()), axis=0), strict=True)
    return {name: value.tolist() for name, value in found.items()} | {"count": [len(rows)]}


def _picture_stats(video: Video, frames: int) -> _Stats:
    """For each colour, from 0 to 1, and in the shape 3 × 1 × 1."""
    shares, levels = video.histogram / video.histogram[0].sum(), np.arange(256) / 255
    found = {
        "mean": shares @ levels,
        "std": np.sqrt(np.maximum(shares @ levels**2 - (shares @ levels) ** 2, 0)),
    }
    for name, share in (_QUANTILES | {"min": 1e-12, "max": 1 - 1e-12}).items():
        found[name] = levels[(shares.cumsum(axis=1) >= share).argmax(axis=1)]
    return {name: value.reshape(3, 1, 1).tolist() for name, value in found.items()} | {"count": [frames]}


def _merged(rows: list[dict[str, Any]], key: str) -> _Stats:
    """A camera's statistics over all episodes. The quantiles are means of the episodes' own."""
    each = {
        name: np.array([row[f"stats/{key}/{name}"] for row in rows])
        for name in ("min", "max", "mean", "std", *_QUANTILES)
    }
    lengths = [row["length"] for row in rows]
    found = {name: np.average(values, axis=0, weights=lengths) for name, values in each.items()}
    spread = each["std"] ** 2 + (each["mean"] - found["mean"]) ** 2
    found |= {"min": each["min"].min(axis=0), "max": each["max"].max(axis=0)}
    found["std"] = np.sqrt(np.average(spread, axis=0, weights=lengths))
    return {name: value.tolist() for name, value in found.items()} | {"count": [sum(lengths)]}
