"""Materials and their textures."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from math import inf
from pathlib import Path
from typing import Literal, TypeAlias

from ._records import Brief
from ._types import ArrayLike, FilePath, Vector

TextureWrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
TextureFilter: TypeAlias = Literal["linear", "nearest"]
MipmapFilter: TypeAlias = Literal["linear", "nearest", "none"]


@dataclass(frozen=True, repr=False)
class Texture(Brief):
    """A picture on a surface. It is read at `uv * scale`, turned by `rotation`, plus `offset`.

    Attributes:
        source: A picture's file, or the bytes of one.
        rotation: Radians from u toward v, which runs upward.
        uv_set: 0 is the mesh's `uvs`, and n is its `extra_uvs[n - 1]`.
        strength: The scale of a normal map or a bump map, or the strength of an occlusion map.
        name: What the model's file calls the picture.
    """

    source: FilePath | bytes
    _: KW_ONLY
    scale: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0
    wrap_u: TextureWrap = "repeat"
    wrap_v: TextureWrap = "repeat"
    uv_set: int = 0
    mag_filter: TextureFilter = "linear"
    min_filter: TextureFilter = "linear"
    mipmap_filter: MipmapFilter = "linear"
    strength: float = 1
    name: str = ""


@dataclass(frozen=True, repr=False)
class SpecularGlossiness(Brief):
    """The older form of a glTF material, whose diffuse colour is the material's `color`."""

    specular: Vector = (1, 1, 1)
    glossiness: float = 1


@dataclass(frozen=True, repr=False)
class Material(Brief):
    """How a part of a mesh looks: a metallic-roughness material, as glTF and its extensions define.

    Every colour but `color` is in linear light. The fields from `metallic` on are glTF's factors of
    the same names.

    Attributes:
        color: The base colour in sRGB, from 0 to 1.
        texture: The base colour's picture: a file, or its bytes. The fields `texture_scale` to
            `wrap_v`, and `texture_name` to `mipmap_filter`, are as for a `Texture`.
        texture_alpha: With "cut_out", the surface is only where alpha times opacity reaches
            `alpha_cutoff`.
        multiply_colors: Whether texture, vertex colours and `color` multiply. Otherwise the first
            of them that a triangle has is its colour.
        defined: False when a mesh's file names the material but no library defines it.
        library: The MTL file that defines the material.
        statements: The material's lines in that file, which saving carries over.
        maps: The other textures, by slot: "metallic_roughness", "normal", "occlusion", "emissive",
            "specular", "specular_color", "transmission", "thickness", "diffuse_transmission",
            "diffuse_transmission_color", "clearcoat", "clearcoat_roughness", "clearcoat_normal",
            "sheen_color", "sheen_roughness", "iridescence", "iridescence_thickness", "anisotropy"
            and "specular_glossiness"; and the grey "opacity", "metallic", "roughness" and "height".
        extras: The JSON text of glTF's `extras`.

    >>> red = cube.replace(materials=[tl.Material("red", color=(1, 0, 0), roughness=0.4)])
    >>> red.materials
    (Material(name='red', color=(1, 0, 0), roughness=0.4),)
    >>> red.parts
    (Part(first_triangle=0, material=0, object=-1, group=-1, smoothing_group=0),)
    """

    name: str = "material"
    color: Vector | ArrayLike = (0.8, 0.8, 0.8)
    opacity: float = 1.0
    texture: FilePath | bytes | None = None
    texture_scale: tuple[float, float] = (1, 1)
    texture_offset: tuple[float, float] = (0, 0)
    wrap_u: TextureWrap = "repeat"
    wrap_v: TextureWrap = "repeat"
    texture_alpha: Literal["blend", "cut_out", "ignore"] = "blend"
    alpha_cutoff: float = 0.5
    multiply_colors: bool = False
    defined: bool = True
    library: Path | None = field(default=None, repr=False)
    statements: tuple[str, ...] = field(default=(), repr=False)
    _: KW_ONLY
    texture_name: str = ""
    texture_rotation: float = 0
    uv_set: int = 0
    mag_filter: TextureFilter = "linear"
    min_filter: TextureFilter = "linear"
    mipmap_filter: MipmapFilter = "linear"
    maps: Mapping[str, Texture] = field(default_factory=dict, hash=False)
    extras: str = ""
    metallic: float = 0
    roughness: float = 1
    emissive: Vector = (0, 0, 0)
    emissive_strength: float = 1
    double_sided: bool = True
    unlit: bool = False
    ior: float = 1.5
    dispersion: float = 0
    specular: float = 1
    specular_color: Vector = (1, 1, 1)
    transmission: float = 0
    thickness: float = 0
    attenuation_distance: float = inf
    attenuation_color: Vector = (1, 1, 1)
    diffuse_transmission: float = 0
    diffuse_transmission_color: Vector = (1, 1, 1)
    clearcoat: float = 0
    clearcoat_roughness: float = 0
    sheen_color: Vector = (0, 0, 0)
    sheen_roughness: float = 0
    iridescence: float = 0
    iridescence_ior: float = 1.3
    iridescence_thickness_min: float = 100
    iridescence_thickness_max: float = 400
    anisotropy: float = 0
    anisotropy_rotation: float = 0
    specular_glossiness: SpecularGlossiness | None = None

    @property
    def textures(self) -> dict[str, Texture]:
        """All of its textures by slot: that of "base_color", if it has one, and then `maps`."""
        if self.texture is None:
            return dict(self.maps)
        own = {name.removeprefix("texture_"): value for name, value in vars(self).items()}
        own["name"] = self.texture_name
        mapping = {name: own[name] for name in Texture.__dataclass_fields__ if name in own}
        return {"base_color": Texture(self.texture, **mapping), **self.maps}

    def __setstate__(self, state: dict[str, object]) -> None:
        """A field that the pickle lacks takes its default."""
        vars(self).update(vars(Material()) | state)
