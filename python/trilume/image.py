"""Image kernels. Each runs on the device that its image is on.

An image is (H, W), (H, W, C) with 1 to 4 channels, or a batch (N, H, W, C), of uint8, uint16 or
float32. Booleans become uint8, and other types float32. Integer results are rounded and clamped.

Common arguments:
    border: What lies beyond the edges. "reflect" does not repeat the edge pixel, and "ignore"
        averages over the pixels that exist. "constant" is `border_value`.
    dtype: The result's type; None for that of the image.
    alpha: Whether the last of 2 or 4 channels is alpha, by which the colours are then weighted. By
        default it is so in pictures from `load_image`, a `VideoReader` or the renderer, and in
        these kernels' results for them. Other arrays, slices of those among them, need True.
    out: An array to write to, which must not overlap the image.
"""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import device_for
from ._errors import ArgumentError
from ._filter import kernel_from, small_matrix
from ._image import Image
from ._types import ArrayLike, BorderMode

__all__ = [
    "Axis",
    "Interpolation",
    "box",
    "correlate",
    "gaussian",
    "gaussian_derivative",
    "gradient_magnitude",
    "gray",
    "halve",
    "pyramid",
    "resize",
    "scharr",
    "separable",
    "sobel",
    "transpose",
    "warp",
]

Axis: TypeAlias = Literal["x", "y"]
Interpolation: TypeAlias = Literal["nearest", "linear", "cubic", "area"]


def _filter(name: str, weights: _core.Filter, arguments: dict[str, Any]) -> Image:
    image, dtype = arguments["image"], arguments["dtype"]
    options = {**arguments, "dtype": None if dtype is None else np.dtype(dtype).name}
    return _core.filter(name, device_for(None, image), image, weights=weights, **options)


def gray(image: ArrayLike, *, out: ArrayLike | None = None) -> Image:
    """0.299 R + 0.587 G + 0.114 B; of one or two channels, the first.

    >>> tl.image.gray(np.array([[[255, 0, 0]]], np.uint8)).tolist()
    [[76]]
    """
    return _core.filter_chain("gray", device_for(None, image), image, gray=True, out=out)


def box(
    image: ArrayLike,
    width: int,
    height: int | None = None,
    *,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = None,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """The mean over a rectangle, or without a height over a square."""
    return _filter("box", _core.Filter.box(width, height), locals())


def gaussian(
    image: ArrayLike,
    sigma: float,
    *,
    radius: int | None = None,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = None,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """A blur, out to `radius` or else to ceil(3 sigma)."""
    return _filter("gaussian", _core.Filter.gaussian(sigma, radius, None), locals())


def gaussian_derivative(
    image: ArrayLike,
    axis: Axis,
    sigma: float,
    *,
    radius: int | None = None,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = np.float32,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """The derivative of the blurred image, in the image's units per pixel."""
    return _filter("gaussian_derivative", _core.Filter.gaussian(sigma, radius, str(axis)), locals())


def sobel(
    image: ArrayLike,
    axis: Axis,
    *,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = np.float32,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Sobel's 3x3 derivative, for which a slope of 1 gives 8."""
    return _filter("sobel", _core.Filter.sobel(axis), locals())


def scharr(
    image: ArrayLike,
    axis: Axis,
    *,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = np.float32,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Scharr's 3x3 derivative, for which a slope of 1 gives 32."""
    return _filter("scharr", _core.Filter.scharr(axis), locals())


def separable(
    image: ArrayLike,
    along_x: ArrayLike,
    along_y: ArrayLike,
    *,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = None,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Correlates along the rows and then the columns. Of n weights, number n // 2 is central."""
    return _filter("separable", _core.Filter.separable(along_x, along_y), locals())


def correlate(
    image: ArrayLike,
    kernel: ArrayLike,
    *,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = None,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Weighs each pixel's neighbours by a matrix, which is neither flipped nor scaled."""
    return _filter("correlate", kernel_from("correlate", kernel), locals())


def gradient_magnitude(
    image: ArrayLike,
    *,
    border: BorderMode = "reflect",
    border_value: float = 0,
    dtype: DTypeLike | None = np.float32,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """The length of Sobel's gradient."""
    arguments = {**locals(), "second": _core.Filter.sobel("y")}
    return _filter("gradient_magnitude", _core.Filter.sobel("x"), arguments)


def transpose(image: ArrayLike, *, out: ArrayLike | None = None) -> Image:
    """Swaps x and y, of an image or a matrix."""
    return _core.filter_chain("transpose", device_for(None, image), image, transpose=True, out=out)


def resize(
    image: ArrayLike,
    size: tuple[int, int],
    *,
    interpolation: Interpolation = "area",
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Stretches it to (width, height). "area" averages where it shrinks, and is otherwise linear.

    >>> tl.image.resize([[0, 2, 4, 6]], (2, 1)).tolist()
    [[1.0, 5.0]]
    """
    return _core.resize("resize", device_for(None, image), image, **locals())


def halve(image: ArrayLike, *, alpha: bool | None = None, out: ArrayLike | None = None) -> Image:
    """A Gaussian pyramid's next level: the even rows and columns, blurred by (1, 4, 6, 4, 1)/16."""
    return _core.halve("halve", device_for(None, image), image, alpha=alpha, out=out)


def pyramid(image: ArrayLike, levels: int, *, alpha: bool | None = None) -> list[Image]:
    """A copy of the image, and the levels above it: `levels` in all."""
    if levels < 1:
        raise ArgumentError(f"pyramid: levels must be at least 1, not {levels}")
    images = [_core.filter_chain("pyramid", device_for(None, image), image, alpha=alpha)]
    while len(images) < levels:
        images.append(halve(images[-1]))
    return images


def warp(
    image: ArrayLike,
    matrix: ArrayLike,
    size: tuple[int, int] | None = None,
    *,
    interpolation: Literal["nearest", "linear", "cubic"] = "linear",
    border: BorderMode = "constant",
    border_value: float = 0,
    alpha: bool | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Moves each pixel (x, y, 1) to where a 3x3 or 2x3 matrix takes it.

    Pixel centres are whole numbers. `size` is (width, height), by default that of the image.

    >>> tl.image.warp([[1, 2, 3]], [[1, 0, 1], [0, 1, 0]]).tolist()
    [[0.0, 1.0, 2.0]]
    """
    rows = small_matrix("warp", "matrix", matrix)
    if rows.shape not in ((3, 3), (2, 3)):
        raise ArgumentError(f"warp: matrix must be 3x3 or 2x3, not of shape {rows.shape}")
    matrix = [*rows.ravel().tolist(), 0.0, 0.0, 1.0][:9]
    return _core.warp("warp", device_for(None, image), image, **locals())
