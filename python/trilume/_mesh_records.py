"""The plain records that a mesh holds or gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ._array import Array
from ._types import ArrayLike, FilePath, Vector

TextureWrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Material:
    """How a part of a mesh looks.

    Attributes:
        color: The diffuse colour in sRGB, from 0 to 1.
        texture: A PNG or JPEG file, or its bytes. It is read at `uv * texture_scale +
            texture_offset`.
        texture_alpha: With "cut_out", the surface is only where alpha times opacity reaches
            `alpha_cutoff`.
        multiply_colors: Whether texture, vertex colours and `color` multiply. Otherwise the first
            of them that a triangle has is its colour.
        defined: False when a mesh's file names the material but no library defines it.
        library: The MTL file that defines the material.
        statements: The material's lines in that file, which saving carries over.

    >>> red = cube.replace(materials=[tl.Material("red", color=(1, 0, 0))])
    >>> red.parts
    (Part(first_triangle=0, material=0, object=-1, group=-1, smoothing_group=0),)
    """

    name: str = "material"
    color: Vector | ArrayLike = (0.8, 0.8, 0.8)
    opacity: float = 1.0
    texture: FilePath | bytes | None = field(default=None, repr=False)
    texture_scale: tuple[float, float] = field(default=(1, 1), repr=False)
    texture_offset: tuple[float, float] = field(default=(0, 0), repr=False)
    wrap_u: TextureWrap = field(default="repeat", repr=False)
    wrap_v: TextureWrap = field(default="repeat", repr=False)
    texture_alpha: Literal["blend", "cut_out", "ignore"] = field(default="blend", repr=False)
    alpha_cutoff: float = field(default=0.5, repr=False)
    multiply_colors: bool = field(default=False, repr=False)
    defined: bool = field(default=True, repr=False)
    library: Path | None = field(default=None, repr=False)
    statements: tuple[str, ...] = field(default=(), repr=False)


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
