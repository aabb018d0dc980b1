"""The arguments that make meshes and models of trimesh's objects."""

import itertools
from typing import Any

import numpy as np
import numpy.typing as npt

from .._errors import warn
from .._mesh_records import Part
from .trimesh_materials import material_from_trimesh


def mesh_fields(mesh: Any) -> dict[str, Any]:
    """Returns the arguments that `Mesh` needs to make a copy."""
    if hasattr(mesh, "graph"):
        if not all(hasattr(each, "faces") for each in mesh.geometry.values()):
            warn("from_trimesh: the scene's point clouds and paths are left out; a Model has them")
        mesh = mesh.to_mesh() if hasattr(mesh, "to_mesh") else mesh.dump(concatenate=True)
    return _geometry_fields(mesh, {})


def scene_fields(scene: Any) -> tuple[dict[str, dict[str, Any]], list[dict[str, Any]]]:
    """Returns the arguments of each `Mesh` of a model, by name, and those of each `Node`."""
    if not hasattr(scene, "graph"):
        return {"": mesh_fields(scene)}, [{"mesh": 0}]
    pictures: dict[int, bytes] = {}
    meshes = {str(name): _geometry_fields(each, pictures) for name, each in scene.geometry.items()}
    mesh_indices = {name: index for index, name in enumerate(scene.geometry)}
    edges = scene.graph.to_edgelist()
    nodes = {
        name: {
            "name": str(name),
            "children": [],
            "matrix": edge.get("matrix"),
            "mesh": mesh_indices.get(edge.get("geometry")),
        }
        for _, name, edge in edges
    }
    indices = {name: index for index, name in enumerate(nodes)}
    for name, parent in {name: parent for parent, name, _ in edges}.items():
        if parent in nodes and parent != name:
            nodes[parent]["children"].append(indices[name])
    return meshes, list(nodes.values())


def meters_per_unit(scene: Any) -> float | None:
    """Returns None if there is no unit that trimesh knows."""
    import trimesh

    try:
        return float(trimesh.units.unit_conversion(scene.units, "meters")) if scene.units else None
    except (KeyError, ValueError):
        return None


def up(scene: Any) -> Any:
    """What `to_trimesh` recorded, or else the custom of the format that trimesh read."""
    is_y = getattr(getattr(scene, "source", None), "file_type", None) in ("glb", "gltf", "obj")
    return scene.metadata.get("trilume_up", (0, 1, 0) if is_y else (0, 0, 1))


def _geometry_fields(mesh: Any, pictures: dict[int, bytes]) -> dict[str, Any]:
    if hasattr(mesh, "entities"):
        return _path_fields(mesh)
    if not hasattr(mesh, "visual"):
        raise TypeError(f"from_trimesh: mesh must be one of trimesh's, not {type(mesh).__name__}")
    faces, visual = getattr(mesh, "faces", None), mesh.visual
    of_vertices = dict(getattr(mesh, "vertex_attributes", {}))
    of_vertices |= dict(getattr(visual, "vertex_attributes", {}).items())
    of_faces = dict(getattr(mesh, "face_attributes", {}))
    if visual.kind == "vertex":
        of_vertices["color"] = visual.vertex_colors
    elif visual.kind == "face":
        of_faces["color"] = visual.face_colors

    fields = {"positions": mesh.vertices, "triangles": faces}
    count, face_count = len(mesh.vertices), 0 if faces is None else len(faces)
    if (colors := _take_rows(of_vertices, "color", count, (3, 4))) is not None:
        colors = _unit_range(colors)
        fields["colors"] = colors[:, :3]
        fields["alphas"] = colors[:, 3] if (colors[:, 3:] != 1).any() else None
    if (colors := _take_rows(of_faces, "color", face_count, (3, 4))) is not None:
        fields["face_colors"] = _unit_range(colors)
    if (uvs := _take_rows(of_vertices, "uv", count, (2, 3))) is not None:
        fields["uvs"] = uvs[:, :2]
    # This is how trimesh's own writers tell whether a mesh has normals.
    if "vertex_normals" in mesh._cache:
        fields["normals"] = mesh.vertex_normals
    fields["attributes"] = _columns(of_vertices, count)
    fields["face_attributes"] = _columns(of_faces, face_count)
    return fields | (_material_fields(visual, pictures) if visual.kind == "texture" else {})


def _path_fields(path: Any) -> dict[str, Any]:
    vertices = np.pad(path.vertices, ((0, 0), (0, 3 - path.vertices.shape[1])))
    lines = [each.points for each in path.entities if type(each).__name__ == "Line"]
    if len(lines) < len(path.entities):
        warn("from_trimesh: a path's curves and text are left out")
    pairs = [pair for line in lines for pair in itertools.pairwise(line)]
    return {"positions": vertices, "segments": pairs}


def _take_rows(
    arrays: dict[str, Any], name: str, count: int, widths: tuple[int, ...]
) -> npt.NDArray[Any] | None:
    """Removes an array and returns it, if it has that many rows, of one of those widths."""
    fits = np.shape(arrays.get(name, ())) in [(count, width) for width in widths]
    return np.asarray(arrays.pop(name)) if fits else None


def _unit_range(colors: npt.NDArray[Any]) -> npt.NDArray[Any]:
    if colors.dtype.kind == "f":
        return colors
    return np.asarray(colors / np.float32(65535 if colors.dtype == np.uint16 else 255))


def _columns(arrays: dict[str, Any], count: int) -> dict[str, npt.NDArray[Any]]:
    """Splits each array into attributes, which have one number a row: NAME_0, NAME_1 and on."""
    columns: dict[str, npt.NDArray[Any]] = {}
    for name, given in arrays.items():
        values = np.asarray(given)
        if not count or not values.size:
            continue
        if values.shape[:1] != (count,) or values.dtype.kind not in "biuf":
            warn(f"from_trimesh: the attribute {name!r} is left out, as it is not rows of numbers")
            continue
        if values.dtype.kind in "iu" and values.itemsize == 8 and np.abs(values).max() >= 2**31:
            if np.abs(values).max() > 2**53:
                warn(f"from_trimesh: the attribute {name!r} is rounded to float64")
            values = values.astype(np.float64)
        table = values.reshape(count, -1).T
        columns |= {f"{name}_{k}" if len(table) > 1 else str(name): v for k, v in enumerate(table)}
    return columns


def _material_fields(visual: Any, pictures: dict[int, bytes]) -> dict[str, Any]:
    if not hasattr(visual.material, "materials"):
        return {"materials": [material_from_trimesh(visual.material, pictures)]}
    of_faces = np.asarray([0] if visual.face_materials is None else visual.face_materials)
    materials = [material_from_trimesh(each, pictures) for each in visual.material.materials]
    starts = np.flatnonzero(np.diff(of_faces, prepend=-2))
    parts = [Part(int(first), int(of_faces[first])) for first in starts]
    return {"materials": materials, "parts": parts if materials else []}
