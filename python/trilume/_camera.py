"""Pinhole cameras."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np

from . import _core
from ._array import asarray
from ._errors import ArgumentError
from ._types import ArrayLike, Float64Array


@dataclass(frozen=True, eq=False, init=False)
class Camera:
    """A pinhole camera in OpenCV's convention: x right, y down and z forward.

    The point (x, y, z) in its frame falls on the pixel (fx x / z + cx, fy y / z + cy), with pixel
    centres at whole numbers. `world_to_camera` is a 4x4 rotation and translation.
    `Scene.make_camera` makes one that frames a scene.

    >>> K = [[500, 0, 319.5], [0, 500, 239.5], [0, 0, 1]]
    >>> camera = tl.Camera.from_intrinsics(K, tl.translation([0, 0, 5]), width=640, height=480)
    >>> float(scene.render(camera, color=False, depth=True).depth[240, 320])
    4.0
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    world_to_camera: Float64Array

    def __init__(
        self,
        width: SupportsIndex,
        height: SupportsIndex,
        fx: SupportsFloat,
        fy: SupportsFloat,
        cx: SupportsFloat,
        cy: SupportsFloat,
        world_to_camera: ArrayLike | None = None,
    ) -> None:
        pose = (
            np.eye(4) if world_to_camera is None else _matrix(world_to_camera, "world_to_camera", 4)
        )
        vars(self).update(width=operator.index(width), height=operator.index(height))
        vars(self).update(
            fx=float(fx), fy=float(fy), cx=float(cx), cy=float(cy), world_to_camera=pose
        )

    @classmethod
    def from_intrinsics(
        cls, K: ArrayLike, world_to_camera: ArrayLike, *, width: int, height: int
    ) -> Camera:
        """Makes a camera from OpenCV's 3x3 matrix K, which must have no skew, and a 4x4 pose."""
        intrinsics = _core.split_intrinsics(_matrix(K, "K", 3).tolist(), "Camera")
        return cls(width, height, **intrinsics, world_to_camera=world_to_camera)

    @property
    def K(self) -> Float64Array:
        """OpenCV's 3x3 camera matrix."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], np.float64)

    @property
    def eye(self) -> Float64Array:
        """Where the camera stands."""
        return np.asarray(np.linalg.inv(self.world_to_camera)[:3, 3], np.float64)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and all(
            np.array_equal(value, getattr(other, name)) for name, value in vars(self).items()
        )


def _matrix(value: Any, name: str, side: int) -> Float64Array:
    matrix = np.array(asarray(value), np.float64)
    if matrix.shape != (side, side):
        raise ArgumentError(f"Camera: {name} must be {side}x{side}, not of shape {matrix.shape}")
    return matrix


def fields_of(camera: object, function: str) -> dict[str, Any]:
    if not isinstance(camera, Camera):
        raise TypeError(f"{function}: camera must be a Camera, not {type(camera).__name__}")
    return vars(camera)


def elevation_range(elevation: object) -> object:
    """Repeats a single angle as the lowest and the highest, and leaves anything else as it is."""
    return elevation if elevation is None or hasattr(elevation, "__len__") else (elevation,) * 2
