"""Materials and colours to and from trimesh's."""

import dataclasses
import io
from pathlib import Path
from typing import Any, Literal

import numpy as np

from .._material import Material, Texture
from .._records import is_default
from .corners import Losses, Rows

_ALPHA_MODES: dict[Literal["blend", "cut_out", "ignore"], str] = {
    "blend": "BLEND",
    "cut_out": "MASK",
    "ignore": "OPAQUE",
}
_PICTURE_FIELDS = {
    "base_color": "baseColorTexture",
    "metallic_roughness": "metallicRoughnessTexture",
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
}
_PBR_FACTORS = {"metallic", "roughness", "emissive", "double_sided"}
_FIELDS = dataclasses.fields(Material)
_FACTORS = _FIELDS[[field.name for field in _FIELDS].index("metallic") :]


class MaterialMaker:
    """Makes trimesh's materials, each once and with shared pictures, and notes the losses."""

    def __init__(self, losses: Losses) -> None:
        self.losses = losses
        self._materials: dict[Material, Any] = {}
        self._pictures: dict[object, Any] = {}

    def make(self, material: Material) -> Any:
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
            self.losses.add(f"the {slot} textures", slot not in _PICTURE_FIELDS)
            if slot in _PICTURE_FIELDS and (picture := self._picture(texture)) is not None:
                self.losses.add(f"the strength of the {slot} textures", texture.strength != 1)
                pictures[_PICTURE_FIELDS[slot]] = picture
        base = pictures.get("baseColorTexture")
        color = material.color if base is None or material.multiply_colors else (1, 1, 1)
        has_alpha = base is not None and ("A" in base.mode or "transparency" in base.info)
        is_opaque = material.opacity == 1 and (material.texture_alpha == "ignore" or not has_alpha)
        if is_opaque and not (factors or material.maps or material.multiply_colors):
            diffuse = to_bytes(np.append(np.asarray(color), 1))
            simple = trimesh.visual.material.SimpleMaterial(base, diffuse)
            simple.name = material.name
            return simple
        mode = _ALPHA_MODES[material.texture_alpha]
        if mode == "OPAQUE" and material.opacity < 1:
            mode = "BLEND"
        elif is_opaque and not material.multiply_colors:
            mode = "OPAQUE"
        return trimesh.visual.material.PBRMaterial(
            material.name,
            baseColorFactor=to_bytes(linear_factor(material, color)),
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
                self.losses.add(f"{name}, which could not be read with Pillow")
        return self._pictures[source]


def held_textures(material: Material) -> dict[str, Texture]:
    return {slot: each for slot, each in material.textures.items() if slot in _PICTURE_FIELDS}


def material_from_trimesh(material: Any, pictures: dict[int, bytes]) -> Material:
    name = getattr(material, "name", None) or "material"
    if not hasattr(material, "baseColorFactor"):
        *color, opacity = (np.asarray(material.main_color) / 255).tolist()
        picture = getattr(material, "image", None)
        return Material(name, color, opacity, picture and _to_png(picture, pictures))

    def field(name: str, default: Any) -> Any:
        return default if (value := getattr(material, name)) is None else value

    # glTF's factor is linear, and multiplies the texture.
    factor = np.asarray(field("baseColorFactor", [255] * 4)) / 255
    alpha = next(
        ours for ours, mode in _ALPHA_MODES.items() if mode == field("alphaMode", "OPAQUE")
    )
    sources = {
        slot: _to_png(picture, pictures)
        for slot, theirs in _PICTURE_FIELDS.items()
        if (picture := getattr(material, theirs)) is not None
    }
    return Material(
        name,
        _to_srgb(factor[:3]).clip(0, 1),
        1 if alpha == "ignore" else float(factor[3]),
        sources.pop("base_color", None),
        texture_alpha=alpha,
        alpha_cutoff=field("alphaCutoff", 0.5),
        multiply_colors=True,
        maps={slot: Texture(source) for slot, source in sources.items()},
        metallic=field("metallicFactor", 1),
        roughness=field("roughnessFactor", 1),
        emissive=field("emissiveFactor", (0, 0, 0)),
        double_sided=bool(material.doubleSided),
    )


def _to_png(picture: Any, pictures: dict[int, bytes]) -> bytes:
    """Encodes a picture of Pillow's, unless it is among `pictures`, which are by their ids."""
    if id(picture) not in pictures:
        file = io.BytesIO()
        encodable = picture if picture.mode == "RGB" else picture.convert("RGBA")
        encodable.save(file, format="PNG", compress_level=1)
        pictures[id(picture)] = file.getvalue()
    return pictures[id(picture)]


def linear_factor(material: Material, color: Any) -> Rows:
    return np.append(_to_linear(np.asarray(color, np.float64)), material.opacity)


def tinted(colors: Rows, factors: Rows) -> Rows:
    """Multiplies sRGB colours and their opacities by factors in linear light."""
    if colors.ndim == 2 and (factors == 1).all():
        return colors
    rgb = _to_srgb(_to_linear(colors[..., :3]) * factors[:, :3])
    return np.column_stack([rgb, colors[..., 3] * factors[:, 3]])


def _to_linear(srgb: Rows) -> Rows:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.abs(srgb) + 0.055) / 1.055) ** 2.4)


def _to_srgb(linear: Rows) -> Rows:
    return np.where(
        linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055
    )


def to_bytes(values: Rows) -> Rows:
    return np.asarray(np.rint(np.clip(values, 0, 1) * 255), np.uint8)
