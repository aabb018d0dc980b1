"""Camera files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, SupportsIndex, overload

import numpy as np

from . import _core
from ._array import asarray
from ._camera import Camera
from ._errors import ArgumentError
from ._types import ArrayLike, FilePath, Float64Array


class CameraSet(list[Camera]):
    """A list of cameras of one size, as a camera file holds them.

    Attributes:
        normalization: The 4x4 matrix from a model's coordinates to those that the cameras stand in.
            A scene shows the saved views once its meshes have been moved by it. Slices, copies and
            sums keep it. For any other selection, make a `CameraSet(chosen, normalization)`.
    """

    def __init__(
        self, cameras: Iterable[Camera] = (), normalization: ArrayLike | None = None
    ) -> None:
        super().__init__(cameras)
        self.normalization: Float64Array = (
            np.eye(4) if normalization is None else np.array(asarray(normalization), np.float64)
        )

    @overload
    def __getitem__(self, index: SupportsIndex) -> Camera: ...
    @overload
    def __getitem__(self, index: slice) -> CameraSet: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Camera | CameraSet:
        if isinstance(index, slice):
            return CameraSet(super().__getitem__(index), self.normalization)
        return super().__getitem__(index)

    def __add__(self, other: list[Any]) -> list[Any]:
        if not np.array_equal(
            getattr(other, "normalization", self.normalization), self.normalization
        ):
            raise ArgumentError("CameraSet: the two sets have different normalizations")
        return CameraSet([*self, *other], self.normalization)

    def copy(self) -> CameraSet:
        return self[:]


def save_cameras(path: FilePath, cameras: Iterable[Camera]) -> None:
    """Writes a JSON file for `load_cameras` and `trilume render --use-cameras`.

    To record a normalization too, give a `CameraSet`.

    >>> cameras = scene.make_cameras(8, width=64, height=48)
    >>> tl.save_cameras("cameras.json", cameras)
    >>> tl.load_cameras("cameras.json") == cameras
    True
    """
    _core.save_cameras(path=path, cameras=cameras)


def load_cameras(path: FilePath) -> CameraSet:
    """Reads a JSON file that `save_cameras` or `trilume render --cameras` wrote.

    Raises:
        ParseError: The file is malformed, or holds a camera that cannot take a picture.
    """
    return _core.load_cameras(path=path)
