"""Pictures and maps."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._array import Array, asarray
from ._errors import ArgumentError
from ._types import ArrayLike, Device, FilePath


class Image(Array):
    """An `Array` of shape (H, W) or (H, W, C), top row first, which shows in a notebook."""

    __slots__ = ()

    @property
    def has_alpha(self) -> bool:
        """Whether its last channel is alpha, by which `trilume.image` weights the colours."""
        return self._tensor.has_alpha

    def save(self, path: FilePath) -> None:
        """As `save_image` does."""
        save_image(path, self)

    def _repr_png_(self) -> bytes:
        return _to_png(self.numpy()[np.newaxis])


class ImageStack(Array):
    """Views along a first axis. An integer index gives one as an `Image` on the CPU.

    A notebook shows them side by side.
    """

    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        values = super().__getitem__(index)
        return self._host_image(values) if isinstance(index, int | np.integer) else values

    def __iter__(self) -> Iterator[Image]:
        return map(self._host_image, self.numpy())

    def _repr_png_(self) -> bytes:
        return _to_png(self.numpy())

    def _host_image(self, values: npt.NDArray[Any]) -> Image:
        tensor = asarray(values)._tensor
        tensor.has_alpha = self._tensor.has_alpha
        return Image(tensor)


def _to_png(views: npt.NDArray[Any]) -> bytes:
    sheet = _contact_sheet(views.reshape(*views.shape[:3], -1))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "picture.png")
        save_image(path, _visible(sheet))
        return path.read_bytes()


def _contact_sheet(pictures: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """The first views in rows, thinned to fit a screen."""
    pictures = pictures[:64]
    count = len(pictures)
    columns = next(n for n in range(math.isqrt(count - 1) + 1, count + 1) if count % n == 0)
    step = math.ceil(columns * pictures.shape[2] / 2048)
    rows = np.split(pictures[:, ::step, ::step], count // columns)
    return np.vstack([np.hstack(list(row)) for row in rows])


def _are_normals(values: npt.NDArray[Any]) -> bool:
    lengths = np.linalg.norm(values, axis=-1)
    return bool(np.all((lengths == 0) | (np.abs(lengths - 1) < 1e-3)))


def _visible(values: npt.NDArray[Any]) -> Any:
    """Bytes that show a picture, or a map of depths, normals or ids."""
    if values.dtype.kind == "u":
        return (values >> 8 * (values.itemsize - 1)).astype(np.uint8)
    if values.dtype.kind == "i":
        mixed = (
            (values + 1).astype(np.uint32) * np.array([0x9E3779B1, 0x85EBCA6B], np.uint32)
        ).sum(-1)
        return np.dstack([mixed >> shift for shift in (8, 16, 24)]).astype(np.uint8)
    if values.shape[-1] == 3 and _are_normals(values):
        return np.rint(127.5 * (values + 1)).astype(np.uint8)
    seen = np.isfinite(values)
    is_map = values.shape[-1] == 1 and np.isposinf(values).any()
    if not seen.any():
        return np.zeros(values.shape, np.uint8)
    if not is_map:
        low, high = min(values[seen].min(), 0), values[seen].max()
        return np.where(seen, 255 * (values - low) / (high - low or 1), 0).astype(np.uint8)
    near, far = values[seen].min(), values[seen].max()
    return np.where(seen, 255 - 200 * (values - near) / (far - near or 1), 0).astype(np.uint8)


def load_image(
    source: FilePath | bytes,
    *,
    device: Device = "auto",
    dtype: npt.DTypeLike | None = np.uint8,
    apply_orientation: bool = True,
) -> Image:
    """Reads a picture's file, or its bytes, with its own channels, in RGB order.

    It may be PNG, JPEG, WebP, TIFF, BMP, TGA, EXR, Radiance HDR, PGM or PPM. A TIFF stack is read
    by `VideoReader`.

    Args:
        dtype: uint8 or uint16. Integers are scaled to its whole range, and floats, as linear light,
            are clipped to 0 to 1 and encoded as sRGB. None is the type that the file has, which
            keeps floats as they are, and also reads NPY.
        apply_orientation: Whether the picture is turned upright by its EXIF orientation.

    >>> tl.save_image("black.png", np.zeros((2, 4, 3), np.uint8))
    >>> tl.load_image("black.png").shape
    (2, 4, 3)
    """
    readers = {"uint8": _core.load_image8, "uint16": _core.load_image16, None: _core.load_any_image}
    name = None if dtype is None else np.dtype(dtype).name
    if name not in readers:
        raise ArgumentError(f"load_image: dtype must be uint8, uint16 or None, not {name}")
    return Image(readers[name](source, device, apply_orientation=bool(apply_orientation)))


def save_image(path: FilePath, image: ArrayLike) -> None:
    """Writes (H, W) or (H, W, C) values in the format that the path's extension names.

    That is PNG, JPEG, WebP, TIFF, EXR, PGM, PPM, NPY or CSV, of which only JPEG is lossy. All take
    uint8, and all but JPEG and WebP uint16; EXR stores those as linear light. TIFF, NPY and CSV
    take other integers as int32, and with EXR take real numbers as float32. The file appears whole
    or not at all.
    """
    _core.save_image(path, image)
