"""Rendering."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar, overload

from . import _core
from ._camera import Camera, fields_of
from ._errors import ArgumentError
from ._image import Image, ImageStack
from ._types import ArrayLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._scene import Scene

_Picture = TypeVar("_Picture", Image, ImageStack)


class RenderOptions(TypedDict, total=False):
    """The keyword arguments of `Scene.render` and `Renderer`, with their defaults.

    Attributes:
        color (True), depth, normals, ids (False): Which results to make.
        samples (8): For each pixel of the colour picture.
        shading ("studio"): Lights that turn with the camera; or "headlight" or "unlit".
        shadows (True): Whether studio lights cast shadows, and surfaces darken each other.
        floor_shadow (True): Whether the scene casts a soft shadow on an unseen floor.
        floor_height (the lowest point's): Of that floor, along `up`.
        up (the first mesh's): The direction away from that floor.
        background (a light grey): In sRGB, from 0 to 1; or text such as "#ffffff".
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


class Renderer:
    """Draws a scene many times, and keeps its smooth normals and decoded textures in between.

    It follows the scene as that moves. The options are those of `RenderOptions`.

    >>> renderer = tl.Renderer(scene, color=False, depth=True)
    >>> renderer.render(scene.make_cameras(6, width=64, height=48))
    <Rendering: depth (6, 48, 64)>
    """

    def __init__(self, scene: Scene, **options: Unpack[RenderOptions]) -> None:
        if not isinstance(getattr(scene, "_native", None), _core.Scene):
            raise TypeError(f"Renderer: scene must be a Scene, not {type(scene).__name__}")
        if misplaced := sorted({"width", "height", "eye", "look_at", "fov"} & set(options)):
            raise TypeError(f"render: give {misplaced[0]} to make_camera, and its camera to render")
        self._scene = scene
        self._options = options
        self._native = _core.Renderer(scene._native, dict(options))

    @overload
    def render(self, camera: Camera | None = None) -> Rendering[Image]: ...
    @overload
    def render(self, camera: Iterable[Camera]) -> Rendering[ImageStack]: ...
    def render(self, camera: Camera | Iterable[Camera] | None = None) -> Rendering[Any]:
        """Draws one view, or several of one size. Without a camera, it frames the scene."""
        if camera is None:
            camera = self._scene.make_camera(up=self._options.get("up"))
        is_many = isinstance(camera, Iterable)
        cameras = tuple(camera) if isinstance(camera, Iterable) else (camera,)
        if not cameras:
            raise ArgumentError("render: there are no cameras")
        tensors = self._native.render([fields_of(each, "render") for each in cameras], is_many)
        kind: Any = ImageStack if is_many else Image
        named = zip(("color", "depth", "normals", "ids"), tensors, strict=True)
        return Rendering(cameras, {name: kind(each) for name, each in named if each is not None})

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"Renderer({self._scene!r}{options})"
