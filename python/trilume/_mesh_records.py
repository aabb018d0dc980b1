"""The plain records that a mesh holds or gives."""

from dataclasses import dataclass

from ._array import Array


@dataclass(frozen=True)
class Part:
    """A run of triangles that lasts until the next part starts.

    Attributes:
        material, object, group: Indices into the mesh's `materials`, `objects` and `groups`; -1 for
            none.
    """

    first_triangle: int = 0
    material: int = -1
    object: int = -1
    group: int = -1
    smoothing_group: int = 0


@dataclass(frozen=True)
class ElementRun:
    """The material of a mesh's segments or points, from `first` to the start of the next run."""

    first: int = 0
    material: int = -1


@dataclass(frozen=True)
class MeshCheck:
    """What keeps a mesh from being the clean surface of a solid. Equal positions count as one.

    Attributes:
        open_edges: Edges at which an odd number of triangles meet, or just one triangle and its
            duplicates.
        flipped_edges: Other edges, whose triangles do not run along them equally often in each
            direction.
        non_manifold_edges: Edges at which more than two triangles meet.
    """

    open_edges: int
    flipped_edges: int
    non_manifold_edges: int
    duplicate_faces: int
    degenerate_faces: int


@dataclass(frozen=True, eq=False)
class VertexBuffer:
    """A mesh as OpenGL and Vulkan draw it.

    Attributes:
        vertices: float32, (N, 8): the position relative to the mesh's `origin`, the normal and the
            uv.
        indices: uint32, (T, 3).
        colors: float32, (N, 3).
    """

    vertices: Array
    indices: Array
    colors: Array | None
