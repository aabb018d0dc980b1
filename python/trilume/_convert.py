"""The twins of the `info` and `convert` commands."""

from typing import Any

from . import _core
from ._errors import ArgumentError
from ._filter import small_matrix
from ._loading import load
from ._mesh import Mesh
from ._transforms import rotation, scaling, translation
from ._types import ArrayLike, Device, FilePath, MeshFormat


def info(mesh: Mesh | FilePath, *, device: Device = "auto") -> dict[str, Any]:
    """The counts, measures and faults of a mesh or its file, as `trilume info --json` gives them.

    >>> found = tl.info("cube.obj")
    >>> found["triangles"], found["area"], found["closed"], found["open_edges"]
    (12, 24.0, True, 0)
    """
    if not isinstance(mesh, Mesh):
        mesh = load(mesh, device=device)
    checked = mesh._native.check()
    extras = {
        name: getattr(mesh, name) for name in ("uvs", "normals", "colors", "segments", "points")
    }
    return {
        "positions": len(mesh.positions),
        "triangles": len(mesh.triangles),
        "vertices": mesh.count_vertices(),
        "bbox": mesh.bounds().tolist(),
        "area": mesh.area(),
        "closed": mesh.is_closed(),
        **{name: 0 if array is None else len(array) for name, array in extras.items()},
        "origin": list(mesh.origin),
        "objects": list(mesh.objects),
        "groups": list(mesh.groups),
        "materials": [material.name for material in mesh.materials],
        "attributes": list(mesh.attributes),
        **checked["faults"],
        "sign_rule": checked["sign_rule"],
    }


def convert(
    input: FilePath,
    output: FilePath,
    *,
    scale: float | ArrayLike = 1,
    rotate: ArrayLike = (0, 0, 0),
    translate: ArrayLike = (0, 0, 0),
    matrix: ArrayLike | None = None,
    weld: bool = False,
    format: MeshFormat | None = None,
    ascii: bool = False,
    device: Device = "auto",
) -> Mesh:
    """Scales, rotates, translates, transforms and welds a mesh file, and returns what it saved.

    No file that the input is made from is overwritten. `format` and `ascii` are `Mesh.save`'s.

    >>> tl.convert("cube.obj", "cube.ply", scale=2, translate=[0, 0, 2]).bounds().tolist()
    [[-2.0, -2.0, 0.0], [2.0, 2.0, 4.0]]
    """
    moves = translation(translate) @ rotation(rotate) @ scaling(scale)
    mesh = load(input, device=device)
    _core.require_no_part(output, input, mesh._native)
    if matrix is not None:
        moves = _four_by_four(matrix) @ moves
    mesh = mesh.transformed(moves)
    if weld:
        mesh = mesh.welded()
    mesh.save(output, format=format, ascii=ascii)
    return mesh


def _four_by_four(matrix: ArrayLike) -> Any:
    rows = small_matrix("convert", "matrix", matrix)
    if rows.shape != (4, 4):
        raise ArgumentError(f"convert: matrix must be 4x4, not of shape {rows.shape}")
    return rows
