"""Python's counterpart of the `track` command."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._array import Array
from ._errors import ArgumentError
from ._frames import is_path, open_frames
from ._tracking import SelectedCorners, Tracker, TrackStatus
from ._types import ArrayLike, Device, FilePath
from ._video import VideoReader

_REASONS = np.array([status.name.lower() for status in TrackStatus])


@dataclass(frozen=True, eq=False)
class TrackResult:
    """What `track` found. The tables are NumPy's records, which `pandas.DataFrame` takes.

    Attributes:
        frames: How many frames there were.
        tracks: How many ids there were.
        lost: How many tracks ended, by their reason.
    """

    frames: int
    tracks: int
    lost: dict[str, int]
    _tables: tuple[npt.NDArray[Any], npt.NDArray[Any]] | None

    @property
    def rows(self) -> npt.NDArray[Any]:
        """frame, id, x, y and time, for each live track in each frame."""
        return self._kept()[0]

    @property
    def lost_rows(self) -> npt.NDArray[Any]:
        """frame, id, x, y and reason, for each track that ended, where it was last seen."""
        return self._kept()[1]

    def dense(self) -> npt.NDArray[np.float32]:
        """(frames, tracks, 2): each id's x and y in each frame, or NaN."""
        rows = self.rows
        places = np.full((self.frames, self.tracks, 2), np.nan, np.float32)
        places[rows["frame"], rows["id"]] = np.column_stack([rows["x"], rows["y"]])
        return places

    def _kept(self) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
        if self._tables is None:
            raise ArgumentError("track: the rows went to the file; pass keep=True to have them too")
        return self._tables

    def __repr__(self) -> str:
        return f"TrackResult(frames={self.frames}, tracks={self.tracks}, lost={self.lost})"


def _table(rows: dict[str, Array], **last: npt.NDArray[Any]) -> npt.NDArray[Any]:
    x, y = rows["positions"].numpy().T
    columns = {"frame": rows["frames"].numpy(), "id": rows["ids"].numpy(), "x": x, "y": y, **last}
    table = np.empty(len(x), [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        table[name] = column
    return table


def track(
    inputs: FilePath | VideoReader | Iterable[Any],
    output: FilePath | None = None,
    *,
    lost: FilePath | None = None,
    draw: FilePath | None = None,
    features: int | None = None,
    points: ArrayLike | SelectedCorners | FilePath | None = None,
    mask: ArrayLike | FilePath | None = None,
    fps: float | None = None,
    allow_damage: bool = False,
    keep: bool | None = None,
    device: Device = "auto",
    **options: Any,
) -> TrackResult:
    """Follows corners, or given points, through a whole video, as `trilume track` does.

    If it fails or is interrupted, what was done is kept as NAME.partial.EXT.

    Args:
        inputs: What a `VideoReader` reads, such a reader, or any iterable of frames.
        output: A CSV or NPY file for the rows.
        lost: A CSV file for where and why each track ended.
        draw: A video of the tracks over the frames.
        points: The points to follow, or a table with the columns x and y.
        mask: An array or a picture that is 0 where no track may start.
        keep: Whether the result holds the rows: by default, unless there is an `output`.
        options: The options of a `Tracker`.

    >>> frame = np.random.default_rng(0).integers(0, 256, (99, 99), np.uint8)
    >>> result = tl.track([frame, np.roll(frame, 1, axis=0)], points=[[40, 50]])
    >>> result.dense().round(1).tolist()
    [[[40.0, 50.0]], [[40.0, 51.0]]]
    """
    if isinstance(inputs, VideoReader):
        device = inputs.device
    frames, size, files = open_frames("track", inputs, draw is not None, device, fps, allow_damage)
    files = [*files, *filter(is_path, (points, mask))]
    if isinstance(points, str | os.PathLike):
        points = Array(_core.load_track_points(points, *size))
    if isinstance(mask, str | os.PathLike):
        mask = Array(_core.load_track_mask(mask, *size))
    keep = output is None if keep is None else keep
    tracker = Tracker(features, points=points, mask=mask, device=device, **options)
    result = tracker._tracker.track_all(
        frames=frames, output=output, lost=lost, draw=draw, inputs=files, keep=keep, fps=fps
    )
    live, ended = result["rows"], result["lost_rows"]
    tables = (
        _table(live, time=live["last"].numpy()),
        _table(ended, reason=_REASONS[ended["last"].numpy()]),
    )
    return TrackResult(result["frames"], result["tracks"], result["lost"], tables if keep else None)
