"""Meshes to and from Open3D."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .corners import Losses, are_flat, at_corners, at_vertices, on_seams

if TYPE_CHECKING:
    from .._mesh import Mesh


def from_open3d(mesh: Any) -> dict[str, Any]:
    """Returns the arguments that `Mesh` needs to make a copy."""
    if hasattr(mesh, "to_legacy"):
        fields = from_open3d(mesh.to_legacy())
        if hasattr(mesh, "vertex") and "colors" in mesh.vertex:
            # The legacy form does not scale bytes.
            fields["colors"] = mesh.vertex.colors.cpu().numpy()
        return fields
    if hasattr(mesh, "vertex_colors"):
        arrays = {
            "positions": mesh.vertices,
            "triangles": mesh.triangles,
            "colors": mesh.vertex_colors,
            "normals": mesh.vertex_normals,
            "uvs": mesh.triangle_uvs,
            "uv_triangles": np.arange(len(mesh.triangle_uvs)).reshape(-1, 3),
        }
    elif hasattr(mesh, "has_normals"):
        arrays = {"positions": mesh.points, "colors": mesh.colors, "normals": mesh.normals}
    else:
        raise TypeError(f"from_open3d: mesh must be one of Open3D's, not {type(mesh).__name__}")
    return {"positions": []} | {
        name: np.asarray(rows) for name, rows in arrays.items() if len(rows)
    }


def to_open3d(mesh: Mesh) -> Any:
    losses = Losses()
    losses.add_present(mesh, "materials", "alphas", "face_colors", "extra_uvs", "tangents")
    losses.add_present(mesh, "attributes", "face_attributes", "segments")
    losses.add_names(mesh)
    made = _triangle_mesh(mesh, losses) if len(mesh.triangles) else _point_cloud(mesh, losses)
    losses.warn("to_open3d")
    return made


def _vectors(rows: Any) -> Any:
    import open3d

    return open3d.utility.Vector3dVector(
        np.array(np.empty((0, 3)) if rows is None else rows, np.float64)
    )


def _point_cloud(mesh: Mesh, losses: Losses) -> Any:
    import open3d

    cloud = open3d.geometry.PointCloud(_vectors(mesh.positions))
    cloud.colors = _vectors(mesh.colors)
    losses.add_present(mesh, "uvs")
    if mesh.normals is not None and len(mesh.normals) == len(mesh.positions):
        cloud.normals = _vectors(mesh.normals)
    else:
        losses.add_present(mesh, "normals")
    return cloud


def _triangle_mesh(mesh: Mesh, losses: Losses) -> Any:
    import open3d

    positions, faces = mesh.positions, np.array(mesh.triangles)
    made = open3d.geometry.TriangleMesh(_vectors(positions), open3d.utility.Vector3iVector(faces))
    made.vertex_colors = _vectors(mesh.colors)
    losses.add_present(mesh, "points")
    if (normals := at_corners(mesh.normals, mesh.normal_triangles)) is not None:
        if not on_seams(normals, faces, len(positions)).any():
            made.vertex_normals = _vectors(at_vertices(normals, faces, len(positions)))
        elif are_flat(normals, mesh):
            made.triangle_normals = _vectors(normals[:, 0])
        else:
            losses.add("normals that differ at one position")
    if (uvs := at_corners(mesh.uvs, mesh.uv_triangles)) is not None:
        made.triangle_uvs = open3d.utility.Vector2dVector(uvs.reshape(-1, 2).astype(np.float64))
    return made
