"""A real camera, and where it sees a target."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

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
    """A camera as OpenCV's `calibrateCamera` or `fisheye.calibrate` gives it, for upright frames.

    Attributes:
        K: The 3x3 camera matrix.
        distortion: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3 and s4. The first 4, 5 or 8 will do.
            A fisheye has k1, k2, k3 and k4.
        size: The width and height of the frames that it was measured for, if that is known.
        lens: "pinhole" for the model of `calibrateCamera`, or "fisheye".
    """

    K: Float64Array
    distortion: Float64Array
    size: tuple[int, int] | None
    lens: Literal["pinhole", "fisheye"] = "pinhole"

    def __init__(
        self,
        K: ArrayLike,
        distortion: ArrayLike | None = None,
        size: tuple[int, int] | None = None,
        lens: Literal["pinhole", "fisheye"] = "pinhole",
    ) -> None:
        matrix = small_matrix("Calibration", "K", K)
        if matrix.shape != (3, 3):
            raise ArgumentError(f"Calibration: K must be 3x3, not of shape {matrix.shape}")
        given = np.zeros(4) if distortion is None else on_host(distortion).ravel()
        if size is not None and (len(size) != 2 or not all(0 < n == int(n) < 2**31 for n in size)):
            raise ArgumentError(f"Calibration: size must be a width and a height, not {size}")
        sides = None if size is None else (int(size[0]), int(size[1]))
        self._set(**_core.make_calibration(matrix.tolist(), given.tolist(), sides, lens))

    def _set(self, K: Any, distortion: Any, size: tuple[int, int] | None, lens: str) -> Calibration:
        coefficients = np.array(distortion[:4] if lens == "fisheye" else distortion)
        vars(self).update(K=np.array(K), distortion=coefficients, size=size, lens=lens)
        return self

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Calibration:
        # This skips the checks: one is made for every frame, and the library has checked it.
        return object.__new__(cls)._set(**fields)


def load_calibration(
    path: FilePath, lens: Literal["pinhole", "fisheye"] | None = None
) -> Calibration:
    """Reads a camera as OpenCV's `FileStorage`, ROS, Kalibr, COLMAP, nerfstudio or MATLAB saves it.

    Args:
        lens: The model of a file that has four coefficients, and does not say which it is.
    """
    return Calibration._of(_core.load_calibration(path, lens))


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
    def _of(
        cls, calibration: dict[str, Any], image: Image | None = None, **fields: Any
    ) -> Sighting:
        fields |= {name: np.array(fields[name]) for name in ("corners", "rvec", "tvec")}
        return cls(**fields, calibration=Calibration._of(calibration), _image=image)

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
        """Where points (..., 3) of the target's space fall in the frame.

        A point behind the camera gives NaN, unless a fisheye sees it.
        """
        given = on_host(points)
        if given.shape[-1:] != (3,):
            raise ArgumentError(f"project: points must be of shape (..., 3), not {given.shape}")
        pixels = _core.project(self, given.reshape(-1, 3).tolist())
        return np.array(pixels, np.float64).reshape(*given.shape[:-1], 2)
