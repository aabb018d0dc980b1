"""Frames from and to files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from . import _core
from ._array import device_for
from ._errors import ArgumentError, warn
from ._image import Image
from ._types import ArrayLike, Device, FilePath


@dataclass(frozen=True, eq=False)
class VideoFrame:
    """One upright frame, on the reader's device.

    Attributes:
        time: In seconds from the start of the file.
        luma: One channel, for tracking: a video's luma in the range and depth that it is stored in,
            or else the image's grey.
    """

    index: int
    time: float
    luma: Image
    _image: Image | None

    @property
    def image(self) -> Image:
        """8-bit RGB from YUV, and otherwise the channels and the type that the file has."""
        if self._image is None:
            raise ArgumentError("VideoFrame: it has no image, because it was read with color=False")
        return self._image

    def __array__(self, *_arguments: object, **_keywords: object) -> NoReturn:
        raise TypeError("a VideoFrame is not an array; take its .image or its .luma")


def luma_of(frame: ArrayLike | VideoFrame) -> Any:
    return frame.luma if isinstance(frame, VideoFrame) else frame


class VideoReader:
    """An iterator over every `VideoFrame`. A thread of its own decodes and uploads the next few.

    Args:
        inputs: A Y4M file, a folder of pictures, a list of pictures, a TIFF or NPY stack, an
            animated WebP, or anything that the program ffmpeg reads. "-" is standard input.
        color: Whether frames come with their `image`.
        fps: In place of a video's own times and sound, or of 30 for pictures and arrays.
        allow_damage: Whether damage that ffmpeg can patch up draws a warning in place of an error.
        srgb: Whether the colours of EXR and HDR pictures, which are linear light, become 8-bit
            sRGB, as tracking, drawing and `VideoWriter` need them.

    Attributes:
        files: The inputs, with a folder's pictures in its place.

    >>> with tl.VideoWriter("clip.y4m", fps=25) as video:
    ...     for gray in (0, 100):
    ...         video.write(np.full((4, 6, 3), gray, np.uint8))
    >>> [(frame.time, frame.image.shape) for frame in tl.VideoReader("clip.y4m")]
    [(0.0, (4, 6, 3)), (0.04, (4, 6, 3))]
    """

    device: str
    width: int
    height: int
    fps: float
    files: list[Path]

    def __init__(
        self,
        inputs: FilePath | Sequence[FilePath],
        *,
        device: Device = "auto",
        color: bool = True,
        fps: float | None = None,
        allow_damage: bool = False,
        srgb: bool = False,
    ) -> None:
        inputs = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self._reader = _core.VideoReader.open(device, **locals())
        facts = self._reader.describe()
        self.device, self.files, self._info = facts["device"], facts["files"], facts["info"]
        self.width, self.height, self.fps = self._info.width, self._info.height, self._info.fps

    def __iter__(self) -> VideoReader:
        return self

    def __next__(self) -> VideoFrame:
        return self._reader.read()

    def close(self) -> None:
        """Ends its thread, and ffmpeg, as dropping it does."""
        self._reader.close()

    def __enter__(self) -> VideoReader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"VideoReader({self.width}x{self.height}, fps={self.fps:g}, device={self.device!r})"


class VideoWriter:
    """Writes Y4M, or through the program ffmpeg MP4, MOV, MKV or WebM, by the extension.

    A PNG, JPEG, WebP, TIFF or EXR file takes a single frame.

    The file appears at `close`, or at the end of a `with` block. If that block raises, the frames
    so far are kept as NAME.partial.EXT.

    Args:
        like: A video whose rate, sound and pixel shape it takes.
        fps: By default that of `like`, or else 30.
    """

    def __init__(
        self, path: FilePath, *, like: VideoReader | None = None, fps: float | None = None
    ) -> None:
        _core.require_distinct([path], [] if like is None else like.files)
        self._writer = _core.VideoWriter.open(
            path=path, like=None if like is None else like._info, fps=fps
        )
        self._path = path
        self._is_finished = False

    def write(self, image: ArrayLike, time: float | None = None) -> None:
        """A grey or RGB frame of uint8 or uint16, at a time in seconds or else at the rate."""
        self._writer.write(device_for(None, image), image, time=time)

    def close(self) -> None:
        """Makes the file appear."""
        self._end(is_whole=True)

    def _end(self, is_whole: bool) -> None:
        if not self._is_finished:
            self._is_finished = True
            self._writer.end(is_whole)

    def __del__(self) -> None:
        if not getattr(self, "_is_finished", True):
            warn(f"{self._path} was not written, because its VideoWriter was never closed")

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._end(is_whole=error is None)
