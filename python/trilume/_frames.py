"""Opens whatever `track` and `ar` take as a video."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._errors import ArgumentError
from ._types import Device
from ._video import VideoFrame, VideoReader, luma_of


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class _Frame(NamedTuple):
    """The pixels to track, those to draw on if they differ, and the time if it is known."""

    luma: Any
    image: Any = None
    time: float | None = None


def _timed(frames: Iterable[Any], color: bool) -> Iterator[_Frame]:
    for frame in frames:
        if isinstance(frame, VideoFrame):
            yield _Frame(frame.luma, frame.image if color else None, frame.time)
        else:
            yield _Frame(frame)


@dataclass(frozen=True)
class _Recording:
    """The frames of an array or a list, which can be read more than once."""

    frames: Iterable[Any]
    color: bool

    def __iter__(self) -> Iterator[_Frame]:
        return _timed(self.frames, self.color)


def open_frames(
    function: str, inputs: Any, color: bool, device: Device, fps: float | None, allow_damage: bool
) -> tuple[Any, tuple[int, int], list[Any]]:
    """Returns the frames as `_core` takes them, their width and height, and their files."""
    if not is_path(inputs) and not isinstance(inputs, VideoReader):
        if len(getattr(inputs, "shape", ())) == 2:
            raise ArgumentError(
                f"{function}: inputs is one image; it must be several, such as (N, H, W)"
            )
        items = iter(inputs)
        first = next(items, None)
        if first is None:
            raise ArgumentError(f"{function}: there are no frames")
        if not is_path(first):
            shape = np.shape(luma_of(first))
            if len(shape) < 2 or (len(shape) == 2 and shape[1] <= 4):
                raise ArgumentError(
                    f"{function}: each frame must be an image, not of shape {shape}"
                )
            size = (shape[1], shape[0])
            if items is not inputs and (isinstance(inputs, Sequence) or hasattr(inputs, "shape")):
                return _Recording(inputs, color), size, []
            return _timed(itertools.chain([first], items), color), size, []
        inputs = [first, *items]
    if not isinstance(inputs, VideoReader):
        inputs = VideoReader(
            inputs, device=device, color=color, fps=fps, allow_damage=allow_damage, srgb=True
        )
    return inputs._reader, (inputs.width, inputs.height), inputs.files
