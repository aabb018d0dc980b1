"""4x4 matrices for column vectors, so `a @ b` does b first; and arrays moved by them."""

import numpy as np

from . import _core
from ._array import Array, gpu_of
from ._types import ArrayLike, Float64Array


def translation(offset: ArrayLike) -> Float64Array:
    """The matrix that moves by a vector.

    >>> tl.translation([1, 2, 3])[:, 3]
    array([1., 2., 3., 1.])
    """
    return np.array(_core.translation(offset))


def scaling(factors: float | ArrayLike) -> Float64Array:
    """The matrix that scales by one factor, or by one for each axis."""
    return np.array(_core.scaling(for_each_axis(factors)))


def rotation(degrees: ArrayLike) -> Float64Array:
    """The matrix that turns about x, then y, then z. It is exact at multiples of 90 degrees.

    >>> tl.transform_points(tl.rotation([0, 0, 90]), [1, 0, 0]).tolist()
    [0.0, 1.0, 0.0]
    """
    return np.array(_core.rotation(degrees))


def for_each_axis(value: object) -> object:
    """Repeats a single number three times, and returns anything else as it is."""
    is_single = not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0
    return (value,) * 3 if is_single else value


def transform_points(
    matrix: ArrayLike, points: ArrayLike, *, out: ArrayLike | None = None
) -> Array:
    """Multiplies points by a matrix, on the device that they are on.

    Points of shape (..., 3) get w = 1, and are divided by the resulting w. Points of shape (..., 4)
    are only multiplied. Float32 and narrower points give float32, and all others float64. `out` may
    be `points` itself.
    """
    return _core.transform_points(gpu_of(points) or "cpu", matrix, points, out)


def transform_normals(
    matrix: ArrayLike, normals: ArrayLike, *, out: ArrayLike | None = None
) -> Array:
    """The float32 unit normals of a surface that an affine matrix has moved. Zero stays zero."""
    return _core.transform_normals(gpu_of(normals) or "cpu", matrix, normals, out)
