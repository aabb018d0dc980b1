"""Python's counterpart of the `filter` command."""

import os
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._array import Array, device_for
from ._errors import ArgumentError
from ._image import Image, load_image
from ._types import ArrayLike, BorderMode, Device, FilePath


def small_matrix(function: str, name: str, values: ArrayLike) -> npt.NDArray[Any]:
    """Copies a matrix from any library and device to the host, as float64."""
    matrix = Array(_core.as_tensor(values, "cpu", function, name)).numpy().astype(np.float64)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ArgumentError(f"{function}: {name} must be a matrix, not of shape {matrix.shape}")
    return matrix


def kernel_from(function: str, kernel: ArrayLike | FilePath) -> _core.Filter:
    if isinstance(kernel, str | os.PathLike):
        return _core.Filter.read(kernel)
    weights = small_matrix(function, "kernel", kernel)
    return _core.Filter.kernel(weights.shape[1], weights.ravel().tolist())


def filter(
    image: ArrayLike | FilePath,
    *,
    gray: bool = False,
    box: int | None = None,
    gaussian: float | None = None,
    sobel: bool = False,
    kernel: ArrayLike | FilePath | None = None,
    transpose: bool = False,
    border: BorderMode = "reflect",
    border_value: float = 0,
    float32: bool = False,
    alpha: bool | None = None,
    device: Device | None = None,
    out: ArrayLike | None = None,
) -> Image:
    """Applies the steps in the order of the arguments, as `trilume filter` does.

    Values stay float32 between the filters. `trilume.image` has each step by itself, and more.

    Args:
        image: An array, as in `trilume.image`, or a picture or NPY file.
        box: The side of a square to average over.
        gaussian: The sigma of a blur.
        sobel: Whether to take the magnitude of Sobel's gradient.
        kernel: Weights to correlate with, or their CSV or NPY file.
        float32: Whether the result stays float32. Otherwise it has the image's type.
        alpha: Whether the last of 2 or 4 channels is alpha, as in `trilume.image`.
        device: By default the array's own, and "auto" for a file.

    >>> tl.filter(np.array([[0, 90, 0]], np.uint8), box=3, border="replicate").tolist()
    [[30, 30, 30]]
    """
    if isinstance(image, str | os.PathLike):
        image = load_image(image, device=device or "auto", dtype=None)
    options = {**locals(), "kernel": None if kernel is None else kernel_from("filter", kernel)}
    return _core.filter_chain("filter", device_for(device, image), image, **options)
