"""The options and results of rendering."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypedDict, TypeVar

from . import _core
from ._camera import Camera
from ._image import Image, ImageStack
from ._types import ArrayLike

_Picture = TypeVar("_Picture", Image, ImageStack)


class RenderOptions(TypedDict, total=False):
    """The keyword arguments of `Scene.render` and `Renderer`, with their defaults.

    Attributes:
        color (True), depth, normals, ids (False): Which results to make.
        samples (8): The number of samples for each pixel of the colour picture.
        shading ("studio"): Lights that turn with the camera; or "headlight" or "unlit".
        shadows (True): Whether studio lights cast shadows, with ambient occlusion.
        floor_shadow (True): Whether the scene casts a soft shadow on an unseen floor.
        floor_height (the lowest point's): The height of that floor, along `up`.
        up (the first mesh's): The direction away from that floor.
        background (a light grey): A colour in sRGB, from 0 to 1; or text such as "#ffffff".
        transparent (False): Whether an alpha channel takes the background's place.
        opacity (1): Multiplies that of every surface.
        layers (10): How many of the nearest surfaces along a ray are blended.
        instance_colors: For each instance, sRGB or sRGB and opacity, from 0 to 1; or text such as
            "#e07a5f80"; or None to keep its materials.
        smooth_normals (False): Whether the normal map is smooth, as the picture is.
        solid_maps (False): Whether maps show triangles even where they are cut out or clear.
    """

    color: bool
    depth: bool
    normals: bool
    ids: bool
    samples: int
    shading: Literal["studio", "headlight", "unlit"]
    shadows: bool
    floor_shadow: bool
    floor_height: float
    up: ArrayLike
    background: ArrayLike | str
    transparent: bool
    opacity: float
    layers: int
    instance_colors: ArrayLike | Sequence[ArrayLike | str | None]
    smooth_normals: bool
    solid_maps: bool


@dataclass(frozen=True, eq=False, repr=False)
class Rendering(Generic[_Picture]):
    """Pictures and maps on the device. Each is an `Image`, or an `ImageStack` of views.

    Maps are taken at pixel centres, never averaged. Asking for one that was not made is an error.
    """

    cameras: tuple[Camera, ...]
    _images: dict[str, _Picture]

    def _image(self, name: str) -> _Picture:
        if name not in self._images:
            raise AttributeError(f"this rendering has no {name}; render with {name}=True")
        return self._images[name]

    @property
    def color(self) -> _Picture:
        """uint8, (H, W, 3): sRGB; with `transparent`, (H, W, 4) with straight alpha."""
        return self._image("color")

    @property
    def depth(self) -> _Picture:
        """float32, (H, W): distance along the camera's axis; infinity on the background."""
        return self._image("depth")

    @property
    def normals(self) -> _Picture:
        """float32, (H, W, 3): in world space, turned toward the camera; 0 on the background."""
        return self._image("normals")

    @property
    def ids(self) -> _Picture:
        """int32, (H, W, 2): instance and triangle; -1 on the background."""
        return self._image("ids")

    def __repr__(self) -> str:
        images = ", ".join(f"{name} {image.shape}" for name, image in self._images.items())
        return f"<Rendering: {images}>"

    def _repr_png_(self) -> bytes | None:
        return next((image._repr_png_() for image in self._images.values()), None)


def preview(scene: _core.Scene) -> bytes | None:
    """Draws the small PNG picture that a notebook shows of a mesh or a scene."""
    camera = _core.make_camera(scene, {"width": 480, "height": 360})
    images = _core.Renderer(scene, {}).render([vars(camera)], False)
    return Rendering((camera,), images)._repr_png_()
