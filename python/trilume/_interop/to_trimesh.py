"""Meshes as trimesh's geometries."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from .._material import Material
from .corners import Losses, Rows, are_flat, at_corners, at_vertices, on_seams, split_seams
from .trimesh_materials import MaterialMaker, held_textures, linear_factor, tinted, to_bytes

if TYPE_CHECKING:
    from .._mesh import Mesh


# This is what loading gives to a glTF primitive that has vertex colours and no material.
_OF_VERTEX_COLORS = Material("default", (1, 1, 1), texture_alpha="ignore", multiply_colors=True)


def make_mesh(mesh: Mesh) -> Any:
    """Returns a `Trimesh` of all triangles, or a `PointCloud` if there are none."""
    maker = GeometryMaker()
    maker.losses.add_present(mesh, "segments")
    if len(mesh.triangles):
        maker.losses.add_present(mesh, "points")
        made = maker.surface(_Surface.of(mesh, mesh.materials, maker.losses))
    else:
        made = maker.cloud(mesh, slice(None))
    maker.losses.warn("to_trimesh")
    return made


@dataclasses.dataclass
class _Surface:
    """Triangles on the host. Each array has a row for each vertex, or else for each face."""

    vertices: Rows
    vertex_attributes: dict[str, Rows]
    colors: Rows | None
    faces: Rows
    face_attributes: dict[str, Rows]
    face_colors: Rows | None
    uv_sets: list[Rows]
    normals: Rows | None
    has_flat_normals: bool
    material_indices: Rows
    materials: dict[int, Material]

    @classmethod
    def of(cls, mesh: Mesh, materials: Any, losses: Losses) -> _Surface:
        losses.add_present(mesh, "tangents")
        losses.add_names(mesh)
        defined = {index: each for index, each in enumerate(materials) if each.defined}
        parts, count = mesh.parts, len(mesh.triangles)
        lengths = np.diff([*(part.first_triangle for part in parts), count])
        indices = [part.material if part.material in defined else -1 for part in parts]
        uv_sets = [at_corners(uvs, mesh.uv_triangles) for uvs in (mesh.uvs, *mesh.extra_uvs)]
        normals = at_corners(mesh.normals, mesh.normal_triangles)
        return cls(
            np.array(mesh.positions, np.float64),
            {name: np.array(values) for name, values in mesh.attributes.items()},
            _vertex_colors(mesh),
            np.array(mesh.triangles, np.int64),
            {name: np.array(values) for name, values in mesh.face_attributes.items()},
            None if mesh.face_colors is None else mesh.face_colors.numpy(),
            [uvs for uvs in uv_sets if uvs is not None],
            normals,
            normals is not None and are_flat(normals, mesh),
            np.repeat(indices, lengths) if parts else np.full(count, -1),
            defined,
        )

    def with_vertices(self, sources: Rows, faces: Rows) -> _Surface:
        return dataclasses.replace(
            self,
            vertices=self.vertices[sources],
            vertex_attributes={k: v[sources] for k, v in self.vertex_attributes.items()},
            colors=None if self.colors is None else self.colors[sources],
            faces=faces,
        )

    def with_faces(self, rows: Rows) -> _Surface:
        """Those faces alone, with the vertices that they use."""
        used, faces = np.unique(self.faces[rows], return_inverse=True)
        return dataclasses.replace(
            self.with_vertices(used, faces.reshape(-1, 3)),
            face_attributes={k: v[rows] for k, v in self.face_attributes.items()},
            face_colors=None if self.face_colors is None else self.face_colors[rows],
            uv_sets=[uvs[rows] for uvs in self.uv_sets],
            normals=None if self.normals is None else self.normals[rows],
            material_indices=self.material_indices[rows],
        )

    def groups(self) -> dict[int, Rows]:
        """The faces of each material that is used, by its index, which is -1 for none."""
        order = np.argsort(self.material_indices, kind="stable")
        indices, starts = np.unique(self.material_indices[order], return_index=True)
        return dict(zip(indices.tolist(), np.split(order, starts[1:]), strict=True))


class GeometryMaker:
    """Makes trimesh's objects, which share their materials and pictures, and notes the losses."""

    def __init__(self) -> None:
        self.losses = Losses()
        self._materials = MaterialMaker(self.losses)

    def geometries(self, mesh: Mesh, materials: list[Material]) -> list[Any]:
        """One `Trimesh` for each material, and a path and a cloud for any lines and points."""
        import trimesh

        made = []
        if len(mesh.triangles):
            whole = _Surface.of(mesh, materials, self.losses)
            groups = list(whole.groups().values())
            pieces = map(whole.with_faces, groups) if len(groups) > 1 else [whole]
            made += [self.surface(piece, splits_normals=True) for piece in pieces]
        if mesh.segments is not None:
            self.losses.add(
                "the colours of lines", mesh.colors is not None or mesh.segment_materials
            )
            used, pairs = np.unique(mesh.segments.numpy(), return_inverse=True)
            lines = [trimesh.path.entities.Line(pair) for pair in pairs.reshape(-1, 2)]
            made.append(trimesh.path.Path3D(lines, mesh.positions[used], process=False))
        if mesh.points is not None or (not made and len(mesh.positions)):
            made.append(
                self.cloud(mesh, slice(None) if mesh.points is None else mesh.points.numpy())
            )
        return made

    def cloud(self, mesh: Mesh, rows: Rows | slice) -> Any:
        import trimesh

        self.losses.add_present(mesh, "point_materials")
        if not len(mesh.triangles):
            self.losses.add_present(mesh, "normals", "uvs", "attributes")
        colors = _vertex_colors(mesh)
        vertices = np.array(mesh.positions[rows], np.float64)
        return trimesh.PointCloud(vertices, None if colors is None else to_bytes(colors[rows]))

    def surface(self, surface: _Surface, splits_normals: bool = False) -> Any:
        """Seams in the normals alone split no vertices, unless `splits_normals` is set."""
        import trimesh

        uvs, normals, count = self._mapped_uvs(surface), surface.normals, len(surface.vertices)
        if normals is not None and not normals.any():
            normals = None
        has_uv_seams = uvs is not None and on_seams(uvs, surface.faces, count).any()
        has_creases = normals is not None and on_seams(normals, surface.faces, count).any()
        if has_creases and not has_uv_seams and (surface.has_flat_normals or not splits_normals):
            self.losses.add("normals that differ at one position", not surface.has_flat_normals)
            normals, has_creases = None, False
        if has_uv_seams or has_creases:
            corners = np.concatenate([each for each in (uvs, normals) if each is not None], axis=2)
            faces, sources = split_seams(corners, surface.faces, count)
            surface, count = surface.with_vertices(sources, faces), len(sources)

        made = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
        made.vertex_attributes.update(surface.vertex_attributes)
        made.face_attributes.update(surface.face_attributes)
        self._set_look(
            made, surface, None if uvs is None else at_vertices(uvs, surface.faces, count)
        )
        if normals is not None:
            given = at_vertices(normals, surface.faces, count)
            is_given = given.any(axis=1, keepdims=True)
            made.vertex_normals = (
                given if is_given.all() else np.where(is_given, given, made.vertex_normals)
            )
        return made

    def _mapped_uvs(self, surface: _Surface) -> Rows | None:
        """The uvs of the corners, with the mapping of each material's first texture applied."""
        if not surface.uv_sets:
            return None
        self.losses.add("further sets of uvs", len(surface.uv_sets) > 1)
        uvs = surface.uv_sets[0].copy()
        for index, rows in surface.groups().items():
            if index < 0 or not (textures := held_textures(surface.materials[index])):
                continue
            first = next(iter(textures.values()))
            own = surface.uv_sets[first.uv_set if first.uv_set < len(surface.uv_sets) else 0][rows]
            cos, sin = np.cos(first.rotation), np.sin(first.rotation)
            uvs[rows] = (own * first.scale) @ [[cos, sin], [-sin, cos]] + first.offset
            repeats = all(each.wrap_u == each.wrap_v == "repeat" for each in textures.values())
            is_outside = np.abs(uvs[rows] - 0.5).max() > 0.501
            self.losses.add("the clamping and mirroring of textures", is_outside and not repeats)
            mappings = {(t.uv_set, t.scale, t.offset, t.rotation) for t in textures.values()}
            self.losses.add("the differences between a material's mappings", len(mappings) > 1)
        return uvs

    def _set_look(self, made: Any, surface: _Surface, uvs: Rows | None) -> None:
        import trimesh

        groups = surface.groups()
        used = [surface.materials[index] for index in groups if index >= 0]
        is_textured = uvs is not None and any(map(held_textures, used))
        is_colored = surface.colors is not None or surface.face_colors is not None
        if not is_textured and (is_colored or len(groups) > 1 or (not used and uvs is None)):
            self._set_colors(made, surface, groups)
            made.vertex_attributes.update({} if uvs is None else {"uv": uvs})
            return
        ours = [surface.materials.get(index, Material()) for index in groups]
        if uvs is None:
            # The colour is what shows, and trimesh would take it for a tint.
            self.losses.add("textures that have no uvs", any(each.textures for each in ours))
            ours = [dataclasses.replace(each, texture=None, maps={}) for each in ours]
        theirs = [self._materials.make(each) for each in ours]
        made.visual = trimesh.visual.TextureVisuals(uvs, theirs[0])
        if len(theirs) > 1:
            made.visual.material = trimesh.visual.material.MultiMaterial(theirs)
            made.visual.face_materials = np.searchsorted(list(groups), surface.material_indices)
            self.losses.add(
                "the look of all materials but the first, which are in a MultiMaterial"
                " (Model.to_trimesh keeps it)"
            )
        if surface.colors is not None:
            # Those of the visual multiply the texture, and those of the mesh are only data.
            holder = made.visual if any(each.multiply_colors for each in used) else made
            holder.vertex_attributes["color"] = to_bytes(surface.colors)
        if surface.face_colors is not None:
            made.face_attributes["color"] = to_bytes(surface.face_colors)

    def _set_colors(self, made: Any, surface: _Surface, groups: dict[int, Rows]) -> None:
        """Gives the mesh vertex colours or face colours, which take in those of its materials."""
        used = {index: surface.materials[index] for index in groups if index >= 0}
        is_lost = any(each != _OF_VERTEX_COLORS for each in used.values())
        self.losses.add("materials, but for their colours", is_lost)
        if surface.colors is None and surface.face_colors is None and not used:
            return
        tints = np.ones((len(surface.faces), 4))
        is_colored = surface.colors is not None or surface.face_colors is not None
        for index, rows in groups.items():
            material = used.get(index, Material())
            is_tinted = material.multiply_colors or not is_colored
            tints[rows] = linear_factor(material, material.color if is_tinted else (1, 1, 1))
        if surface.colors is None:
            own = np.ones(4) if surface.face_colors is None else surface.face_colors
            made.visual.face_colors = to_bytes(tinted(own, tints))
            return
        at_vertex = np.ones((len(surface.vertices), 4))
        at_vertex[surface.faces] = tints[:, None]
        made.visual.vertex_colors = to_bytes(tinted(surface.colors, at_vertex))
        if surface.face_colors is not None:
            made.face_attributes["color"] = to_bytes(surface.face_colors)


def _vertex_colors(mesh: Mesh) -> Rows | None:
    """(N, 4): sRGB and opacity."""
    if (colors := mesh.colors) is None:
        return None
    return np.column_stack([colors, np.ones(len(colors)) if mesh.alphas is None else mesh.alphas])
