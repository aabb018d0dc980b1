"""Point clouds as surfels, which are small oriented discs."""

from ._mesh import Mesh
from ._model import Model, flattened
from ._types import ArrayLike


def surfels(cloud: Mesh | Model | ArrayLike, *, radius: float | None = None) -> Mesh:
    """A flat hexagon round each point, as a mesh that can be rendered and ray cast.

    Triangle `t` belongs to point `t // 4`. A disc has its point's colour and normal. Without a
    normal, it lies in the plane that fits the nearest points, with either side as its front.

    Args:
        cloud: A mesh or a model, whose triangles are ignored, or (N, 3) positions.
        radius: The distance from a disc's centre to its corners. Without it, each disc is large
            enough to close the gaps.

    >>> discs = tl.surfels([[x, y, 0] for x in range(5) for y in range(5)])
    >>> len(discs.triangles)
    100
    >>> tl.Scene(discs).render().color.save("cloud.png")
    """
    mesh = flattened(cloud) if isinstance(cloud, Mesh | Model) else Mesh(cloud)
    return Mesh._wrap(mesh._native.surfels(radius=radius))
