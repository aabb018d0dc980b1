"""Closed meshes with outward triangles, centred on zero.

Whatever is round has y as its axis, and `segments` flat sides about it.

>>> tl.shapes.box([1, 2, 3]).area()
22.0
"""

from . import _core
from ._mesh import Mesh
from ._transforms import for_each_axis
from ._types import ArrayLike, Device

__all__ = ["box", "cone", "cylinder", "extrude", "icosphere", "revolve", "sphere", "torus"]


def box(size: float | ArrayLike, *, device: Device = "auto") -> Mesh:
    """A box, with one length for all sides or one for each axis."""
    return Mesh._wrap(_core.box(device, size=for_each_axis(size)))


def sphere(
    radius: float, *, segments: int = 64, rings: int | None = None, device: Device = "auto"
) -> Mesh:
    """A UV sphere with `rings` bands from pole to pole; by default, half the segments."""
    return Mesh._wrap(_core.sphere(device, radius=radius, segments=segments, rings=rings or 0))


def icosphere(radius: float, *, subdivisions: int = 4, device: Device = "auto") -> Mesh:
    """A subdivided icosahedron, with 20 * 4 ** `subdivisions` triangles of nearly one size."""
    return Mesh._wrap(_core.icosphere(device, **locals()))


def cylinder(radius: float, height: float, *, segments: int = 64, device: Device = "auto") -> Mesh:
    """A cylinder with flat ends."""
    return Mesh._wrap(_core.cylinder(device, **locals()))


def cone(
    radius: float,
    height: float,
    *,
    top_radius: float = 0,
    segments: int = 64,
    device: Device = "auto",
) -> Mesh:
    """A cone or a frustum. `radius` is that of its lower end."""
    return Mesh._wrap(_core.cone(device, **locals()))


def torus(
    radius: float,
    tube_radius: float,
    *,
    segments: int = 64,
    tube_segments: int = 32,
    device: Device = "auto",
) -> Mesh:
    """A torus. `radius` reaches from its centre to the middle of the tube."""
    return Mesh._wrap(_core.torus(device, **locals()))


def revolve(profile: ArrayLike, *, segments: int = 64, device: Device = "auto") -> Mesh:
    """A surface of revolution: (N, 2) points of radius and y are turned about y, uncentred.

    A profile that runs counter-clockwise, such as from the bottom up, gives outward triangles. The
    mesh is closed if the profile starts and ends on the axis, or ends where it starts.
    """
    return Mesh._wrap(_core.revolve(device, **locals()))


def extrude(
    polygon: ArrayLike, height: float, *, taper: float = 1, device: Device = "auto"
) -> Mesh:
    """A prism along z over (N, 2) corners, which at the top are scaled about zero by `taper`.

    The polygon may be concave and run either way, but must not cross itself.
    """
    return Mesh._wrap(_core.extrude(device, **locals()))
