"""A model on a picture, a frame at a time."""

from __future__ import annotations

import os
import time as clock
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from . import _core
from ._array import gpu_of
from ._errors import ArgumentError
from ._image import Image
from ._loading import load
from ._mesh import Mesh
from ._model import Model, flattened
from ._sighting import Calibration, Sighting, load_calibration, on_host
from ._types import ArrayLike, Device, FilePath
from ._video import VideoFrame, luma_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .softbody import Material


class AugmenterOptions(TypedDict, total=False):
    """The keywords of `Augmenter` and `ar`. Lengths are in metres.

    The model is stood upright, turned, scaled, set down on the target's centre, and then moved.

    Attributes:
        corners: In place of a picture: (4, 2), a rectangle in the first frame, clockwise from its
            top left.
        target_width (0.2): Between a picture's outer edges, or between the corners.
        target_height: By default from the picture's shape, or from the corners' perspective.
        focal: In pixels. Without it or a calibration, it is estimated from the frames.
        calibration: A `Calibration`, or its file.
        lens: "pinhole" or "fisheye", for a calibration's file that does not say which it is. A
            fisheye that has only `focal` is exactly equidistant.
        pixel_aspect (1): A pixel's width over its height, without a calibration.
        size: The model's longest side; by default two thirds of the target's shorter one.
        scale: Or the metres in one of its units.
        up: Its direction that is up; by default the mesh's own.
        rotate: Degrees about the target's x, then y, then z.
        translate: To the right, toward the picture's top, and out of it.
        as_is (False): Whether its coordinates are the target's already.
        color: In place of its own: sRGB from 0 to 1, or text such as "#e07a5f".
        light ((-0.7, -0.3, 1)): Toward the main light, at least 20 degrees above the target.
        shadow ("plane"): Where that may fall.
        samples (8): For each pixel on an edge.
        soft (False): Whether it is a soft body, which feels gravity and the target's motion.
        material: A preset's name or a `softbody.Material`; by default a jelly that suits its size.
        young: In place of the material's modulus.
        spacing: Between its points; by default for a few thousand.
        loose (False): Whether it may slide, roll and fall over. Otherwise its base is glued down.
        asset_root, time: As for `load`, where the model is a file.
    """

    corners: ArrayLike | None
    target_width: float
    target_height: float | None
    focal: float | None
    calibration: Calibration | FilePath | None
    lens: Literal["pinhole", "fisheye"] | None
    pixel_aspect: float
    size: float | None
    scale: float | None
    up: ArrayLike | None
    rotate: ArrayLike
    translate: ArrayLike
    as_is: bool
    color: ArrayLike | str | None
    light: ArrayLike
    shadow: Literal["plane", "target", "none"]
    samples: int
    soft: bool
    material: Material | str | None
    young: float | None
    spacing: float | None
    loose: bool
    asset_root: FilePath | None
    time: float | None


def make_native(
    function: str,
    target: ArrayLike | FilePath | None,
    model: Mesh | Model | FilePath | None,
    device: Device,
    options: AugmenterOptions,
    files: dict[str, FilePath | None] | None = None,
) -> tuple[_core.Augmenter, _core.Mesh | None]:
    """Returns the module's augmenter and its model. The library checks `files` with the target."""
    for name in options.keys() - AugmenterOptions.__annotations__.keys():
        raise TypeError(f"{function}: there is no option {name!r}")
    values: dict[str, Any] = dict(options)
    loading = {name: values.pop(name, None) for name in ("asset_root", "time")}
    if (corners := values.get("corners")) is not None:
        points = np.squeeze(on_host(corners))
        if points.shape not in ((4, 2), (8,)):
            raise ArgumentError(f"{function}: corners must be of shape (4, 2), not {points.shape}")
        values["corners"] = points.reshape(4, 2).tolist()
    if (camera := values.get("calibration")) is not None:
        if not isinstance(camera, Calibration | str | os.PathLike):
            kind = type(camera).__name__
            raise TypeError(f"{function}: calibration must be a Calibration or a path, not {kind}")
        if not isinstance(camera, Calibration):
            values["calibration"] = load_calibration(camera, lens=options.get("lens"))
    values["path" if isinstance(target, str | os.PathLike) else "picture"] = target
    if isinstance(model, str | os.PathLike):
        model = load(model, precision="float32", device=device, **loading)
        values["warn_of_missing_textures"] = False
    elif loading["time"] is not None:
        raise ArgumentError(f"{function}: time is for a model's file; see Model.posed")
    if not isinstance(model, Mesh | Model | None):
        kind = type(model).__name__
        raise TypeError(f"{function}: model must be a Mesh or a path, or a Model, not {kind}")
    mesh = None if model is None else flattened(model).to(device)._native
    return _core.Augmenter.make(function, device, model=mesh, files=files, **values), mesh


class Augmenter:
    """Finds a flat target in frames of one size, and draws a model on it.

    Frames are RGB or grey images from any device, or `VideoFrame`s. Floats are shown from 0 to 1.

    Args:
        target: A picture, or its file. One that cannot be tracked is refused, with the reason.
        model: A mesh, a model or a point cloud, or its file. Without one, the target's outline
            and axes.
        options: See `AugmenterOptions`.

    >>> picture = np.kron(np.random.default_rng(0).random((15, 20)), np.ones((8, 8)))
    >>> frame = np.pad(picture, ((60, 60), (80, 80)))
    >>> seen = tl.Augmenter(picture, cube, focal=400).update(frame)
    >>> seen.found, seen.corners[0].round().tolist(), round(float(seen.tvec[2]), 2)
    (True, [80.0, 60.0], 0.5)
    """

    def __init__(
        self,
        target: ArrayLike | FilePath | None = None,
        model: Mesh | Model | FilePath | None = None,
        *,
        device: Device = "auto",
        **options: Unpack[AugmenterOptions],
    ) -> None:
        self._native, _ = make_native("Augmenter", target, model, device, options)

    def _drawing(
        self, frame: ArrayLike | VideoFrame, time: float | None, out: object
    ) -> dict[str, Any]:
        if isinstance(frame, VideoFrame):
            frame, time = frame.image, frame.time if time is None else time
        return {
            "frame": frame,
            "time": clock.monotonic() if time is None else time,
            "out": out,
            "out_is_on_cpu": out is not None and gpu_of(out) is None,
        }

    @property
    def device(self) -> str:
        device: str = self._native.status()["device"]
        return device

    @property
    def target_size(self) -> tuple[float, float]:
        """Width and height in metres. With corners, the height may be NaN until the first frame."""
        size: tuple[float, float] = self._native.status()["target_size"]
        return size

    @property
    def knows_focal(self) -> bool:
        """Whether the focal length is given or measured. Measuring it takes views at a slant."""
        return bool(self._native.status()["knows_focal"])

    def track(self, frame: ArrayLike | VideoFrame) -> Sighting:
        """Looks for the target in the next frame, and draws nothing."""
        return Sighting._of(**self._native.track(frame=luma_of(frame)))

    def update(
        self,
        frame: ArrayLike | VideoFrame,
        time: float | None = None,
        *,
        out: ArrayLike | None = None,
    ) -> Sighting:
        """Tracks and draws. The result's `image` is the frame, with the model if it was found.

        Args:
            time: In seconds, for a soft body. By default a `VideoFrame`'s own, or else the clock's.
            out: (H, W, 3) of uint8, on the CPU or on the device. It may be the frame itself.
        """
        return Sighting._of(**self._native.update(**self._drawing(frame, time, out)))

    def draw(
        self,
        frame: ArrayLike | VideoFrame,
        pose: Sighting | tuple[ArrayLike, ArrayLike] | ArrayLike | None,
        time: float | None = None,
        *,
        out: ArrayLike | None = None,
    ) -> Image:
        """Draws as `update` does, at a pose from anywhere.

        Args:
            pose: A `Sighting`, (rvec, tvec), a 4x4 matrix, or None or NaN for no model.
        """
        given: dict[str, Any]
        if isinstance(pose, Sighting | None):
            given = {"sighting": pose}
        elif isinstance(pose, tuple | list) and len(pose) == 2:
            given = {"rvec": on_host(pose[0]).ravel(), "tvec": on_host(pose[1]).ravel()}
            if np.isnan([*given["rvec"], *given["tvec"]]).all():
                given = {}
        else:
            given = {"matrix": pose}
        return self._native.draw(**self._drawing(frame, time, out), **given)
