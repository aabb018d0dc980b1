"""A real camera, and where it sees a target."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._array import asarray
from ._errors import ArgumentError
from ._filter import small_matrix
from ._image import Image
from ._types import ArrayLike, FilePath, Float64Array


def on_host(values: ArrayLike) -> Float64Array:
    return asarray(values, device="cpu").numpy().astype(np.float64)


@dataclass(frozen=True, eq=False, init=False)
class Calibration:
    """A camera as OpenCV's `calibrateCamera` gives it, for upright frames.

    Attributes:
        K: The 3x3 camera matrix.
        distortion: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3 and s4. The first 4, 5 or 8 will do.
        size: The width and height of the frames that it was measured for, if that is known.
    """

    K: Float64Array
    distortion: Float64Array
    size: tuple[int, int] | None

    def __init__(
        self,
        K: ArrayLike,
        distortion: ArrayLike | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        matrix = small_matrix("Calibration", "K", K)
        if matrix.shape != (3, 3) or matrix.flat[[1, 3, 6, 7, 8]].tolist() != [0, 0, 0, 0, 1]:
            raise ArgumentError("Calibration: K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        given = np.zeros(4) if distortion is None else on_host(distortion).ravel()
        if len(given) not in (4, 5, 8, 12, 14) or given[12:].any():
            raise ArgumentError(
                "Calibration: distortion must have 4, 5, 8 or 12 numbers, or 14 that end in no tilt"
            )
        if size is not None and (len(size) != 2 or not all(0 < n == int(n) < 2**31 for n in size)):
            raise ArgumentError(f"Calibration: size must be a width and a height, not {size}")
        object.__setattr__(self, "K", matrix)
        object.__setattr__(self, "distortion", np.pad(given, (0, 8))[:12])
        object.__setattr__(self, "size", None if size is None else (int(size[0]), int(size[1])))

    @classmethod
    def _of(cls, fields: tuple[Any, ...]) -> Calibration:
        width, height, fx, fy, cx, cy, distortion = fields
        # It is made for every frame, and the library has checked it.
        made = object.__new__(cls)
        vars(made).update(
            K=np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]),
            distortion=np.array(distortion),
            size=(width, height) if width else None,
        )
        return made

    def _fields(self) -> tuple[Any, ...]:
        return *(self.size or (0, 0)), *self.K.flat[[0, 4, 2, 5]].tolist(), self.distortion.tolist()


def load_calibration(path: FilePath) -> Calibration:
    """Reads the YAML, XML or JSON that OpenCV's `FileStorage` writes, or a ROS camera file."""
    return Calibration._of(_core.load_calibration(path))


@dataclass(frozen=True, eq=False)
class Sighting:
    """The target in one frame. Unless it was found, the corners and the pose are NaN.

    The target's centre is the origin. x runs to the right, y toward the picture's top and z out of
    it, in metres.

    Attributes:
        corners: (4, 2): where the centres of the picture's corner pixels fall, clockwise from its
            top left.
        rvec, tvec: From the target to the camera, as OpenCV's `solvePnP` gives them.
        calibration: The camera that they go with. An estimated focal length changes as frames come.
        inliers: How many of the target's features agree on it.
    """

    found: bool
    corners: Float64Array
    rvec: Float64Array
    tvec: Float64Array
    calibration: Calibration
    inliers: int
    _image: Image | None = field(default=None, repr=False)

    @classmethod
    def _of(cls, fields: tuple[Any, ...], image: Image | None = None) -> Sighting:
        found, corners, rvec, tvec, camera, inliers = fields
        arrays = np.array(corners), np.array(rvec), np.array(tvec)
        return cls(found, *arrays, Calibration._of(camera), inliers, image)

    @property
    def image(self) -> Image:
        """The frame with the model on it, as 8-bit RGB: `out`, or else a new one on the device."""
        if self._image is None:
            raise ArgumentError("Sighting: it has no image, because it is from track, not update")
        return self._image

    @property
    def matrix(self) -> Float64Array:
        """4x4, from the target's coordinates to the camera's."""
        return np.array(_core.pose_matrix(self.rvec, self.tvec))

    def project(self, points: ArrayLike) -> Float64Array:
        """Where points (..., 3) of the target's space fall in the frame; NaN behind the camera."""
        given = on_host(points)
        if given.shape[-1:] != (3,):
            raise ArgumentError(f"project: points must be of shape (..., 3), not {given.shape}")
        pixels = _core.project(self, given.reshape(-1, 3).tolist())
        return np.array(pixels, np.float64).reshape(*given.shape[:-1], 2)
