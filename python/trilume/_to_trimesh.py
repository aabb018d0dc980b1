"""Meshes and models as trimesh's objects. It and Pillow are imported only to make one of those."""

from __future__ import annotations

import dataclasses
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ._corners import Losses, Rows, are_flat, at_corners, at_vertices, on_seams, split_seams
from ._material import Material, Texture
from ._records import is_default

if TYPE_CHECKING:
    from ._mesh import Mesh
    from ._model import Model

ALPHA_MODES: dict[Literal["blend", "cut_out", "ignore"], str] = {
    "blend": "BLEND",
    "cut_out": "MASK",
    "ignore": "OPAQUE",
}
PICTURE_FIELDS = {
    "base_color": "baseColorTexture",
    "metallic_roughness": "metallicRoughnessTexture",
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
}
_PBR_FACTORS = {"metallic", "roughness", "emissive", "double_sided"}
_FIELDS = dataclasses.fields(Material)
_FACTORS = _FIELDS[[field.name for field in _FIELDS].index("metallic") :]


def make_mesh(mesh: Mesh) -> Any:
    """Returns a `Trimesh` of all triangles, or a `PointCloud` if there are none."""
    maker = _Maker()
    maker.losses.add_present(mesh, "segments")
    if len(mesh.triangles):
        maker.losses.add_present(mesh, "points")
        made = maker.surface(_Surface.of(mesh, mesh.materials, maker.losses))
    else:
        made = maker.cloud(mesh, slice(None))
    maker.losses.warn("to_trimesh")
    return made


def make_scene(model: Model) -> Any:
    """Returns a `Scene` with the model's nodes, which place each geometry."""
    import trimesh

    maker, scene, placed = _Maker(), trimesh.Scene(), model.placements()
    geometry_names, node_names = _Names(), _Names(scene.graph.base_frame)
    pieces: list[list[str]] = []
    for mesh, source in zip(placed.meshes, placed.sources, strict=True):
        details = model.mesh_details[source]
        materials = [model.materials[index] for index in details.materials or ()]
        made = maker.geometries(mesh, materials)
        pieces.append([geometry_names.add(details.name or f"mesh {source}") for _ in made])
        scene.geometry.update(zip(pieces[-1], made, strict=True))
        maker.losses.add("morph targets", details.morph_targets)

    frames, world = _add_nodes(scene, model, node_names), model.world_transforms()
    for index, node, transform in zip(
        placed.mesh_indices, placed.nodes, placed.transforms, strict=True
    ):
        name, parent, matrix = frames[node]
        is_at_node = model.nodes[node].instances is None and np.array_equal(transform, world[node])
        for piece in pieces[index]:
            if not is_at_node:
                scene.graph.update(node_names.add(name), matrix=transform, geometry=piece)
            elif len(pieces[index]) == 1:
                scene.graph.update(name, parent, matrix=matrix, geometry=piece)
            else:
                scene.graph.update(node_names.add(name), name, matrix=np.eye(4), geometry=piece)
    for field in ("skins", "animations", "lights", "cameras", "variants"):
        maker.losses.add(field, getattr(model, field))
    maker.losses.add("the other scenes", len(model.scenes) > 1)
    maker.losses.warn("to_trimesh")
    return scene


class _Names:
    """Makes names distinct, as trimesh needs them to be."""

    def __init__(self, *taken: str) -> None:
        self._uses = dict.fromkeys(taken, 0)

    def add(self, wanted: str) -> str:
        name = wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}_{self._uses[wanted]}"
        self._uses[name] = 0
        return name


def _add_nodes(scene: Any, model: Model, names: _Names) -> dict[int, tuple[str, str, Rows]]:
    """Adds the nodes of the model's scene, and returns each one's name, parent and matrix."""
    if model.scenes:
        roots = list(model.scenes[model.scene].nodes)
    else:
        children = {child for node in model.nodes for child in node.children}
        roots = sorted(set(range(len(model.nodes))) - children)
    frames, local = {}, model.local_transforms()
    waiting = [(index, scene.graph.base_frame) for index in reversed(roots)]
    while waiting:
        index, parent = waiting.pop()
        name = names.add(model.nodes[index].name or f"node {index}")
        frames[index] = name, parent, local[index]
        scene.graph.update(name, parent, matrix=local[index])
        waiting += [(child, name) for child in reversed(model.nodes[index].children)]
    return frames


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


class _Maker:
    """Makes trimesh's objects, which share their materials and pictures, and notes the losses."""

    def __init__(self) -> None:
        self.losses = Losses()
        self._materials: dict[Material, Any] = {}
        self._pictures: dict[object, Any] = {}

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
        return trimesh.PointCloud(vertices, None if colors is None else _to_bytes(colors[rows]))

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
            if index < 0 or not (textures := _held_textures(surface.materials[index])):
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
        is_textured = uvs is not None and any(map(_held_textures, used))
        is_colored = surface.colors is not None or surface.face_colors is not None
        if not is_textured and (is_colored or len(groups) > 1 or (not used and uvs is None)):
            self._set_colors(made, surface, groups)
            made.vertex_attributes.update({} if uvs is None else {"uv": uvs})
            return
        theirs = [self._material(surface.materials.get(index, Material())) for index in groups]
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
            holder.vertex_attributes["color"] = _to_bytes(surface.colors)
        if surface.face_colors is not None:
            made.face_attributes["color"] = _to_bytes(surface.face_colors)

    def _set_colors(self, made: Any, surface: _Surface, groups: dict[int, Rows]) -> None:
        """Gives the mesh vertex colours or face colours, which take in those of its materials."""
        used = {index: surface.materials[index] for index in groups if index >= 0}
        self.losses.add("materials, but for their colours", used)
        if surface.colors is None and surface.face_colors is None and not used:
            return
        tints = np.ones((len(surface.faces), 4))
        is_colored = surface.colors is not None or surface.face_colors is not None
        for index, rows in groups.items():
            material = used.get(index, Material())
            is_tinted = material.multiply_colors or not is_colored
            tints[rows] = _linear_factor(material, material.color if is_tinted else (1, 1, 1))
        if surface.colors is None:
            own = np.ones(4) if surface.face_colors is None else surface.face_colors
            made.visual.face_colors = _to_bytes(_tinted(own, tints))
            return
        at_vertex = np.ones((len(surface.vertices), 4))
        at_vertex[surface.faces] = tints[:, None]
        made.visual.vertex_colors = _to_bytes(_tinted(surface.colors, at_vertex))
        if surface.face_colors is not None:
            made.face_attributes["color"] = _to_bytes(surface.face_colors)

    def _material(self, material: Material) -> Any:
        if material not in self._materials:
            self._materials[material] = self._make_material(material)
        return self._materials[material]

    def _make_material(self, material: Material) -> Any:
        import trimesh

        factors = {f.name for f in _FACTORS if not is_default(getattr(material, f.name), f)}
        for name in sorted(factors - _PBR_FACTORS):
            self.losses.add(f"the materials' {name}")
        pictures = {}
        for slot, texture in material.textures.items():
            self.losses.add(f"the {slot} textures", slot not in PICTURE_FIELDS)
            if slot in PICTURE_FIELDS and (picture := self._picture(texture)) is not None:
                self.losses.add(f"the strength of the {slot} textures", texture.strength != 1)
                pictures[PICTURE_FIELDS[slot]] = picture
        base = pictures.get("baseColorTexture")
        color = material.color if base is None or material.multiply_colors else (1, 1, 1)
        has_alpha = base is not None and ("A" in base.mode or "transparency" in base.info)
        is_opaque = material.opacity == 1 and (material.texture_alpha == "ignore" or not has_alpha)
        if is_opaque and not (factors or material.maps or material.multiply_colors):
            diffuse = _to_bytes(np.append(np.asarray(color), 1))
            simple = trimesh.visual.material.SimpleMaterial(base, diffuse)
            simple.name = material.name
            return simple
        mode = ALPHA_MODES[material.texture_alpha]
        if mode == "OPAQUE" and material.opacity < 1:
            mode = "BLEND"
        elif is_opaque and not material.multiply_colors:
            mode = "OPAQUE"
        return trimesh.visual.material.PBRMaterial(
            material.name,
            baseColorFactor=_to_bytes(_linear_factor(material, color)),
            metallicFactor=material.metallic,
            roughnessFactor=material.roughness,
            emissiveFactor=material.emissive,
            doubleSided=material.double_sided,
            alphaMode=mode,
            alphaCutoff=material.alpha_cutoff if mode == "MASK" else None,
            **pictures,
        )

    def _picture(self, texture: Texture) -> Any:
        """A picture of Pillow's, which it decodes when it is first used; or None."""
        if (source := texture.source) not in self._pictures:
            self._pictures[source] = None
            try:
                import PIL.Image

                contents = source if isinstance(source, bytes) else Path(source).read_bytes()
                self._pictures[source] = PIL.Image.open(io.BytesIO(contents))
            except (ImportError, OSError):
                name = "an embedded picture" if isinstance(source, bytes) else Path(source).name
                self.losses.add(f"{name}, which Pillow cannot read or is not there for")
        return self._pictures[source]


def _held_textures(material: Material) -> dict[str, Texture]:
    return {slot: each for slot, each in material.textures.items() if slot in PICTURE_FIELDS}


def _vertex_colors(mesh: Mesh) -> Rows | None:
    """(N, 4): sRGB and opacity."""
    if (colors := mesh.colors) is None:
        return None
    return np.column_stack([colors, np.ones(len(colors)) if mesh.alphas is None else mesh.alphas])


def _linear_factor(material: Material, color: Any) -> Rows:
    return np.append(to_linear(np.asarray(color, np.float64)), material.opacity)


def _tinted(colors: Rows, factors: Rows) -> Rows:
    """Multiplies sRGB colours and their opacities by factors in linear light."""
    if colors.ndim == 2 and (factors == 1).all():
        return colors
    rgb = to_srgb(to_linear(colors[..., :3]) * factors[:, :3])
    return np.column_stack([rgb, colors[..., 3] * factors[:, 3]])


def to_linear(srgb: Rows) -> Rows:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.abs(srgb) + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Rows) -> Rows:
    return np.where(
        linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055
    )


def _to_bytes(values: Rows) -> Rows:
    return np.asarray(np.rint(np.clip(values, 0, 1) * 255), np.uint8)
