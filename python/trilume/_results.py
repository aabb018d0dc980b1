"""The results of queries. Each array has the leading axes of the rays or points."""

from dataclasses import dataclass

from ._array import Array
from ._types import Vector


@dataclass(frozen=True, eq=False)
class Hits:
    """The closest hit of each ray.

    Attributes:
        t: float32: the hit is at `origin + t * direction`. Infinity for a miss. From far
            away it is coarse, but `triangle` and `uv` keep their precision.
        triangle: int32: the triangle within its mesh; -1 for a miss.
        instance: int32; -1 for a miss.
        uv: float32, (..., 2): barycentric coordinates, the weights of the triangle's second and
            third vertex.
    """

    t: Array
    triangle: Array
    instance: Array
    uv: Array


@dataclass(frozen=True, eq=False)
class AllHits:
    """Every crossing of each ray, ordered by t, instance and triangle.

    Attributes:
        offsets: int64: ray i, counting in C order, has the hits from `offsets[i]` up to `offsets[i
            + 1]`.
    """

    offsets: Array
    hits: Hits


@dataclass(frozen=True, eq=False)
class Distances:
    """The closest place on the surface to each point.

    Attributes:
        distance: float32. Infinite beyond `max_distance`, and NaN for a point that is not finite.
        triangle: int32: the triangle within its mesh; -1 for none.
        instance: int32; -1 for none.
        point: (..., 3); NaN for none. It is float64 for float64 points and for far scenes.
        uv: float32, (..., 2): barycentric coordinates, the weights of the triangle's second and
            third vertex.
    """

    distance: Array
    triangle: Array
    instance: Array
    point: Array
    uv: Array


@dataclass(frozen=True, eq=False)
class SurfaceSamples:
    """Random points, and the places on the surface that they come from.

    Attributes:
        point: (N, 3): float32, or float64 for far scenes.
        normal: float32, (N, 3): the triangle's geometric normal, of unit length.
    """

    point: Array
    triangle: Array
    instance: Array
    uv: Array
    normal: Array


@dataclass(frozen=True, eq=False)
class MixedSamples:
    """Random points: first those on the surface, then those near it, and then those in a box.

    Attributes:
        point: (N, 3): float32, or float64 for far scenes.
        normal: float32, (N, 3): the normal of the triangle that each point was drawn from, and zero
            in the box. It is None unless normals were asked for.
        counts: How many points there are of each kind.
        box: The box's lowest and highest corner.
        sigma: The spread of the near points, as a length.
    """

    point: Array
    normal: Array | None
    counts: tuple[int, int, int]
    box: tuple[Vector, Vector]
    sigma: float
