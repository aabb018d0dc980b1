"""Meshes to and from trimesh and Open3D, which are imported only to make one of theirs."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import warn
from ._mesh_records import Material

if TYPE_CHECKING:
    from ._mesh import Mesh


def from_trimesh(mesh: Any) -> dict[str, Any]:
    """Returns the arguments that `Mesh` needs to make a copy."""
    if hasattr(mesh, "graph"):
        if not all(hasattr(each, "faces") for each in mesh.geometry.values()):
            warn("from_trimesh: the scene's point clouds and paths are left out")
        mesh = mesh.to_mesh() if hasattr(mesh, "to_mesh") else mesh.dump(concatenate=True)
    if not hasattr(mesh, "visual"):
        raise TypeError(f"from_trimesh: mesh must be one of trimesh's, not {type(mesh).__name__}")
    fields = {"positions": mesh.vertices, "triangles": getattr(mesh, "faces", None)}
    visual = mesh.visual
    if visual.kind == "vertex" and len(visual.vertex_colors):
        fields["colors"] = np.asarray(visual.vertex_colors)[:, :3]
    elif visual.kind == "face":
        warn("from_trimesh: face colours are left out; a mesh has colours for its positions")
    elif visual.kind == "texture" and hasattr(visual.material, "materials"):
        warn("from_trimesh: a MultiMaterial is left out; load reads several materials from a file")
    elif visual.kind == "texture":
        fields["materials"] = [_material_from_trimesh(visual.material)]
        if visual.uv is not None and len(visual.uv):
            fields["uvs"] = visual.uv[:, :2]
    return fields


def _material_from_trimesh(material: Any) -> Material:
    name = getattr(material, "name", None) or "material"
    if not hasattr(material, "baseColorFactor"):
        *color, opacity = (np.asarray(material.main_color) / 255).tolist()
        return Material(name, color, opacity, _to_png(getattr(material, "image", None)))
    # glTF's factor is linear, and multiplies the texture.
    factor = np.ones(4) if material.baseColorFactor is None else material.baseColorFactor / 255
    srgb = np.where(factor <= 0.0031308, 12.92 * factor, 1.055 * factor ** (1 / 2.4) - 0.055)
    mode = material.alphaMode
    return Material(
        name,
        srgb[:3].clip(0, 1),
        float(factor[3]) if mode in ("BLEND", "MASK") else 1,
        _to_png(material.baseColorTexture),
        texture_alpha="blend" if mode == "BLEND" else "cut_out" if mode == "MASK" else "ignore",
        alpha_cutoff=0.5 if material.alphaCutoff is None else material.alphaCutoff,
        multiply_colors=True,
    )


def _to_png(picture: Any) -> bytes | None:
    if picture is None:
        return None
    file = io.BytesIO()
    picture.convert("RGBA").save(file, format="PNG", compress_level=1)
    return file.getvalue()


def to_trimesh(mesh: Mesh) -> Any:
    import trimesh

    vertices, colors = np.array(mesh.positions, np.float64), mesh.colors
    rgb = None if colors is None else np.rint(np.clip(colors.numpy(), 0, 1) * 255).astype(np.uint8)
    if not len(mesh.triangles):
        return trimesh.PointCloud(vertices, rgb)
    faces = np.array(mesh.triangles, np.int64)
    return trimesh.Trimesh(vertices, faces, vertex_colors=rgb, process=False)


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
    import open3d

    def vectors(rows: Any) -> Any:
        return open3d.utility.Vector3dVector(
            np.array(np.empty((0, 3)) if rows is None else rows, np.float64)
        )

    positions, normals = mesh.positions, mesh.normals
    has_vertex_normals = normals is not None and len(normals) == len(positions)
    faces = np.array(mesh.triangles)
    if not len(faces):
        cloud = open3d.geometry.PointCloud(vectors(positions))
        cloud.colors = vectors(mesh.colors)
        if has_vertex_normals:
            cloud.normals = vectors(normals)
        return cloud

    result = open3d.geometry.TriangleMesh(vectors(positions), open3d.utility.Vector3iVector(faces))
    result.vertex_colors = vectors(mesh.colors)
    if has_vertex_normals and np.array_equal(np.asarray(mesh.normal_triangles), faces):
        result.vertex_normals = vectors(normals)
    if mesh.uvs is not None and mesh.uv_triangles is not None:
        # The last row is for the corners whose index is -1.
        rows = np.vstack([mesh.uvs.numpy(), np.zeros(2)])
        result.triangle_uvs = open3d.utility.Vector2dVector(rows[mesh.uv_triangles.numpy().ravel()])
    return result
