"""Sensors' rays, made and moved on the device."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._array import Array, asarray, gpu_of
from ._camera import Camera, fields_of
from ._transforms import rotation, translation
from ._types import ArrayLike, Device


@dataclass(frozen=True, eq=False)
class RayBundle:
    """Rays in rows and columns, which `Scene.raycast` and its relatives take.

    Attributes:
        origins: float64, (rows, columns, 3).
        directions: float32, (rows, columns, 3).
        direction_residuals: float32, (rows, columns, 3), or None: what rounding has taken from
            `directions`, which matters for a sensor that is far from what it sees.

    >>> rays = tl.lidar_rays(elevations=[-10, 0, 10], azimuth_steps=360).translated([-3, 0, 0])
    >>> t = scene.raycast(rays).t
    >>> t.shape, float(t[1, 0])
    ((3, 360), 2.0)
    """

    origins: Array
    directions: Array
    direction_residuals: Array | None = None

    def transformed(self, matrix: ArrayLike) -> RayBundle:
        """A copy moved by an affine 4x4 matrix, such as a sensor's pose."""
        device = gpu_of(self.origins) or "cpu"
        residuals = self.direction_residuals
        given = np.zeros(3, np.float32) if residuals is None else residuals
        return _core.transform_rays(device, self.origins, self.directions, given, matrix)

    def translated(self, offset: ArrayLike) -> RayBundle:
        """A copy moved by a vector."""
        return self.transformed(translation(offset))

    def rotated(self, degrees: ArrayLike, *, center: ArrayLike = (0, 0, 0)) -> RayBundle:
        """A copy turned about x, then y, then z, through `center`."""
        outward = translation(center)
        return self.transformed(outward @ rotation(degrees) @ np.linalg.inv(outward))


def unbundled(arguments: dict[str, Any]) -> dict[str, Any]:
    """Copies a function's arguments, with a `RayBundle`'s arrays under their own names."""
    rays = arguments["origins"]
    if isinstance(rays, RayBundle) != (arguments["directions"] is None):
        raise TypeError("give origins and directions, or a RayBundle alone")
    if isinstance(rays, RayBundle):
        return {**arguments, **vars(rays)}
    return arguments.copy()


def pinhole_rays(camera: Camera, *, device: Device = "auto") -> RayBundle:
    """The rays through a camera's pixel centres, top row first. Their t is depth."""
    return _core.pinhole_rays(device, fields_of(camera, "pinhole_rays"))


def orthographic_rays(
    *,
    width: int,
    height: int,
    pixel_size: float,
    world_to_camera: ArrayLike | None = None,
    device: Device = "auto",
) -> RayBundle:
    """Parallel rays along a camera's z axis, from its plane z = 0, centred on its origin."""
    return _core.orthographic_rays(device, **locals())


def lidar_rays(
    elevations: ArrayLike,
    *,
    azimuth_steps: int = 1024,
    azimuth_start: float = 0,
    azimuth_sweep: float = 360,
    sensor_to_world: ArrayLike | None = None,
    device: Device = "auto",
) -> RayBundle:
    """A spinning lidar's rays: a row for each beam and a column for each step. Their t is range.

    The sensor has x forward, y left and z up. Angles are in degrees.

    Args:
        elevations: Each beam's angle above the horizon, such as `np.linspace(-25, 15, 64)`.
        azimuth_sweep: The angle that is swept, from x toward y. A negative one spins clockwise.
    """
    elevations = asarray(elevations).tolist()
    return _core.lidar_rays(device, **locals())
