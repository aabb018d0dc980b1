"""Corners, and following them from frame to frame.

A frame is an image of any type, as in `trilume.image`, or a `VideoFrame`. It is tracked as 8-bit
grey. Points are (x, y), with pixel centres at whole numbers.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._array import Array, asarray, device_for
from ._types import ArrayLike, Device
from ._video import VideoFrame, luma_of


class TrackStatus(IntEnum):
    """Why a point was lost. Unlike OpenCV's status, 0 is success."""

    TRACKED = 0
    LEFT_IMAGE = 1
    TOO_LITTLE_TEXTURE = 2
    FAILED_BACKWARD_CHECK = 3
    CHANGED_APPEARANCE = 4


@dataclass(frozen=True, eq=False)
class SelectedCorners:
    """Corners in order of falling score.

    Attributes:
        positions: float32, (N, 2).
        scores: float32: the smaller eigenvalue of the structure tensor.
    """

    positions: Array
    scores: Array

    def __len__(self) -> int:
        return len(self.scores)


@dataclass(frozen=True, eq=False)
class TrackedPoints:
    """Where points went. Each array has the leading axes of the points.

    Attributes:
        positions: float32, (..., 2). A point that was lost has its last estimate.
        status: uint8: a `TrackStatus`.
        backward_errors: float32; NaN where the point was not tracked back.
    """

    positions: Array
    status: Array
    backward_errors: Array

    @property
    def found(self) -> npt.NDArray[np.bool_]:
        """Whether each point was tracked, as an array on the host."""
        return np.asarray(self.status.numpy() == TrackStatus.TRACKED)


@dataclass(frozen=True, eq=False)
class Tracks:
    """The live tracks of one frame, by rising id, and those that ended with the frame before.

    Attributes:
        ids: int64. No id is used twice.
        positions: float32, (N, 2).
        previous: The positions in the frame before. A new track has its present position.
        ages: int32: in frames, and 0 for a new track.
        lost_reasons: uint8: a `TrackStatus`.
    """

    frame: int
    ids: Array
    positions: Array
    previous: Array
    ages: Array
    lost_ids: Array
    lost_positions: Array
    lost_reasons: Array

    def __len__(self) -> int:
        return len(self.ids)


def _positions(points: ArrayLike | SelectedCorners | None) -> Any:
    return points.positions if isinstance(points, SelectedCorners) else points


def _as_mask(mask: ArrayLike | None) -> ArrayLike | None:
    if mask is None:
        return None
    values = asarray(mask)
    return values if values.dtype in (np.uint8, np.bool_) else np.not_equal(values.numpy(), 0)


def select_corners(
    frame: ArrayLike | VideoFrame,
    features: int = 1000,
    *,
    quality: float = 0.01,
    min_distance: float = 7,
    block_size: int = 3,
    mask: ArrayLike | None = None,
    device: Device | None = None,
) -> SelectedCorners:
    """Selects Shi-Tomasi corners, as OpenCV's `goodFeaturesToTrack` does.

    Args:
        features: The largest number of corners to select.
        quality: The lowest score, as a fraction of the best score inside the mask.
        block_size: The side of the square that a score is taken over: 3, 5 or 7.
        mask: An array of (H, W) that is 0 where there must be no corner.
        device: By default the frame's own.
    """
    frame, mask = luma_of(frame), _as_mask(mask)
    return _core.select_corners(device_for(device, frame), **locals())


def track_points(
    first: ArrayLike | VideoFrame,
    second: ArrayLike | VideoFrame,
    points: ArrayLike | SelectedCorners,
    *,
    guesses: ArrayLike | None = None,
    window: int = 21,
    levels: int = 4,
    max_iterations: int = 30,
    precision: float = 0.01,
    max_backward_error: float = 0.5,
    min_texture: float = 0.1,
    device: Device | None = None,
) -> TrackedPoints:
    """Finds where points of the first frame lie in the second, by pyramidal Lucas-Kanade.

    It is the counterpart of OpenCV's `calcOpticalFlowPyrLK`, with a forward-backward check.

    Args:
        points: (..., 2).
        guesses: Where each search starts.
        window: The side of the window that is matched: odd, from 5 to 31.
        levels: The number of pyramid levels, counting the frame itself. Each doubles the motion
            that can be followed.
        precision: A level's search ends after a step shorter than this, in pixels.
        max_backward_error: How near to its start a point must return. Infinity skips the check.
        min_texture: The lowest corner score that the window may have.
        device: By default that of the arrays.

    >>> frame = tl.image.gaussian(np.random.default_rng(0).random((99, 99)), 2)
    >>> moved = tl.track_points(frame, np.roll(frame, 3, axis=1), [[50, 50]])
    >>> np.round(moved.positions, 1).tolist(), moved.found.tolist()
    ([[53.0, 50.0]], [True])
    """
    first, second, points = luma_of(first), luma_of(second), _positions(points)
    return _core.track_points(device_for(device, first, second, points), **locals())


class Tracker:
    """Follows corners through frames of one size, and starts new tracks as old ones end.

    The arguments that are not listed are those of `select_corners` and `track_points`.

    Args:
        features: How many tracks to keep alive: by default 1000, or 0 with `points`.
        points: Tracks to start in the first frame, with the ids 0, 1, ...
        appearance_check: Whether each track's first appearance is fitted to each frame by an affine
            map, which stops drift.
        min_similarity: A track is lost if that fit has a lower correlation than this.
        max_correction: A track is also lost if that fit moves it by more pixels than this.

    >>> frame = np.random.default_rng(0).integers(0, 256, (99, 99), np.uint8)
    >>> tracker = tl.Tracker(features=5)
    >>> tracker.update(frame).ids.tolist()
    [0, 1, 2, 3, 4]
    >>> tracker.update(frame).ages.tolist()
    [1, 1, 1, 1, 1]
    """

    def __init__(
        self,
        features: int | None = None,
        *,
        points: ArrayLike | SelectedCorners | None = None,
        mask: ArrayLike | None = None,
        quality: float = 0.01,
        min_distance: float = 7,
        block_size: int = 3,
        window: int = 21,
        levels: int = 4,
        max_iterations: int = 30,
        precision: float = 0.01,
        max_backward_error: float = 0.5,
        min_texture: float = 0.1,
        appearance_check: bool = True,
        min_similarity: float = 0.8,
        max_correction: float = 2,
        device: Device = "auto",
    ) -> None:
        points = _positions(points)
        self._tracker = _core.Tracker.make(device, **locals())
        self.set_mask(mask)

    @property
    def device(self) -> str:
        return self._tracker.device()

    def set_mask(self, mask: ArrayLike | None) -> None:
        """Sets where new tracks may start from now on. None allows them everywhere."""
        self._tracker.set_mask(mask=_as_mask(mask))

    def update(self, frame: ArrayLike | VideoFrame) -> Tracks:
        """Takes the next frame, from any device. An error leaves the tracker as it was."""
        return self._tracker.update(frame=luma_of(frame))
