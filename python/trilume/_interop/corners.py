"""A mesh's arrays for libraries that have one uv and one normal for each position."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .._errors import warn

if TYPE_CHECKING:
    from .._array import Array
    from .._mesh import Mesh

Rows: TypeAlias = npt.NDArray[Any]


class Losses:
    """Collects what another library cannot hold, for one warning."""

    def __init__(self) -> None:
        self._names: dict[str, None] = {}

    def add(self, name: str, is_lost: object = True) -> None:
        if is_lost:
            self._names[name] = None

    def add_present(self, mesh: Mesh, *fields: str) -> None:
        """Adds each of those fields of the mesh that has any rows."""
        for field in fields:
            value = getattr(mesh, field)
            self.add(field.replace("_", " "), value is not None and len(value))

    def add_names(self, mesh: Mesh) -> None:
        """Adds the objects and groups, where they tell parts of the mesh apart."""
        self.add("objects", len(mesh.objects) > 1)
        self.add("groups", len(mesh.groups) > 1)

    def warn(self, function: str) -> None:
        if self._names:
            warn(f"{function} leaves out: {'; '.join(self._names)}")


def at_corners(values: Array | None, indices: Array | None) -> Rows | None:
    """(T, 3, C): the row that each corner indexes, or zeros where its index is -1."""
    if values is None or indices is None:
        return None
    padded = np.pad(values.numpy(), ((0, 1), (0, 0)))
    return np.asarray(padded[indices.numpy()])


def at_vertices(corners: Rows, faces: Rows, count: int) -> Rows:
    """For each of `count` vertices, the row of one of its corners, or zeros if it has none."""
    values = np.zeros((count, *corners.shape[2:]), corners.dtype)
    values[faces] = corners
    return values


def on_seams(corners: Rows, faces: Rows, count: int) -> Rows:
    """(T, 3): whether each corner differs from the row that `at_vertices` gives its vertex."""
    bits = np.ascontiguousarray(corners + np.float32(0), np.float32).view(np.uint32)
    return np.asarray((at_vertices(bits, faces, count)[faces] != bits).any(axis=-1))


def split_seams(corners: Rows, faces: Rows, count: int) -> tuple[Rows, Rows]:
    """Returns faces whose corners agree at each vertex, and the old index of every new vertex.

    The old vertices keep their indices, and the copies follow them.
    """
    seams = on_seams(corners, faces, count)
    keys = np.column_stack([faces[seams], corners[seams].astype(np.float64)])
    copies, numbers = np.unique(keys, axis=0, return_inverse=True)
    split = faces.copy()
    split[seams] = count + numbers.ravel()
    return split, np.concatenate([np.arange(count), copies[:, 0].astype(np.int64)])


def are_flat(normals: Rows, mesh: Mesh) -> bool:
    """Whether the normals of the corners are just those of their triangles, or are missing."""
    sideways = np.linalg.norm(np.cross(normals, mesh.face_normals().numpy()[:, None]), axis=-1)
    return bool((sideways <= 1e-3 * np.linalg.norm(normals, axis=-1)).all())
