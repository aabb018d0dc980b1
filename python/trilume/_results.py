"""What queries return. Each array has the leading axes of the rays or points."""

from dataclasses import dataclass

from ._array import Array


@dataclass(frozen=True, eq=False)
class Hits:
    """The closest hit of each ray."""

    t: Array
    """float32: the hit is at `origin + t * direction`. Infinity for a miss."""
    triangle: Array
    """int32: the triangle within its mesh; -1 for a miss."""
    instance: Array
    """int32; -1 for a miss."""
    uv: Array
    """float32, (..., 2): the weights of the triangle's second and third corner."""


@dataclass(frozen=True, eq=False)
class AllHits:
    """Every crossing of each ray, ordered by t, instance and triangle."""

    offsets: Array
    """int64: ray i, counting in C order, has the hits from `offsets[i]` up to `offsets[i + 1]`."""
    hits: Hits


@dataclass(frozen=True, eq=False)
class Distances:
    """The closest place on the surface to each point."""

    distance: Array
    """float32. Infinite beyond `max_distance`, and NaN for a point that is not finite."""
    triangle: Array
    """int32: the triangle within its mesh; -1 for none."""
    instance: Array
    """int32; -1 for none."""
    point: Array
    """(..., 3); NaN for none. It is float64 for float64 points and for far scenes."""
    uv: Array
    """float32, (..., 2): the weights of the triangle's second and third corner."""


@dataclass(frozen=True, eq=False)
class SurfaceSamples:
    """Random points, and the places on the surface that they come from."""

    point: Array
    """(N, 3): float32, or float64 for far scenes."""
    triangle: Array
    instance: Array
    uv: Array
    normal: Array
    """float32, (N, 3): the triangle's own, of unit length."""
