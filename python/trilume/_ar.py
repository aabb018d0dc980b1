"""The twin of the `ar` command."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._augmenter import AugmenterOptions, make_native
from ._frames import is_path, open_frames
from ._mesh import Mesh
from ._model import Model
from ._types import ArrayLike, Device, FilePath, Float64Array
from ._video import VideoReader

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CORNERS = [f"{axis}{k}" for k in range(4) for axis in "xy"]
_REALS = [*_CORNERS, "time", "rx", "ry", "rz", "tx", "ty", "tz", "focal"]
_ROW = np.dtype([("frame", "i8"), ("found", "i8"), *((n, "f8") for n in _REALS), ("inliers", "i8")])


@dataclass(frozen=True, eq=False)
class ArResult:
    """What `ar` found. Where the target was not found, corners and poses are NaN.

    Attributes:
        frames: The number of frames.
        frames_found: The number of those in which the target was found.
        losses: How often the target was lost after it had been found.
        focal: In pixels. For a live stream, it is that of the last frame with a pose.
        target_size: The target's width and height, in metres.
        rows: The columns of the `poses` file as NumPy's records, which `pandas.DataFrame` takes.
    """

    frames: int
    frames_found: int
    losses: int
    focal: float
    target_size: tuple[float, float]
    rows: npt.NDArray[Any] = field(repr=False)

    @property
    def found(self) -> npt.NDArray[np.bool_]:
        """(frames,): whether the target was found in each."""
        return np.asarray(self.rows["found"] == 1)

    @property
    def corners(self) -> Float64Array:
        """(frames, 4, 2), clockwise from the picture's top left."""
        return self._columns(_CORNERS).reshape(-1, 4, 2)

    @property
    def rvecs(self) -> Float64Array:
        """(frames, 3), as in OpenCV."""
        return self._columns(["rx", "ry", "rz"])

    @property
    def tvecs(self) -> Float64Array:
        """(frames, 3), as in OpenCV."""
        return self._columns(["tx", "ty", "tz"])

    def _columns(self, names: list[str]) -> Float64Array:
        return np.column_stack([self.rows[name] for name in names])


def ar(
    inputs: FilePath | VideoReader | Iterable[Any],
    output: FilePath | None = None,
    *,
    target: ArrayLike | FilePath | None = None,
    model: Mesh | Model | FilePath | None = None,
    poses: FilePath | None = None,
    use_poses: FilePath | None = None,
    fps: float | None = None,
    allow_damage: bool = False,
    device: Device = "auto",
    **options: Unpack[AugmenterOptions],
) -> ArResult:
    """Stands a model on a picture through a whole video, as `trilume ar` does.

    A file, an array or a list of frames gets one focal length. A pipe or an iterator is a live
    stream, whose frames each get the estimate so far.

    If it fails or is interrupted, what was done is kept as NAME.partial.EXT.

    Args:
        inputs: What a `VideoReader` reads, such a reader, or any iterable of frames.
        output: The video with the model in it.
        target, model: As for an `Augmenter`.
        poses: A CSV or NPY file for the rows.
        use_poses: A CSV or NPY file of poses, which takes the place of tracking.
        options: See `AugmenterOptions`.

    >>> picture = np.kron(np.random.default_rng(0).random((15, 20)), np.ones((8, 8)))
    >>> frames = [np.pad(picture, ((60, 60), (x, 160 - x))) for x in (80, 83)]
    >>> result = tl.ar(frames, "out.y4m", target=picture, model=cube, focal=400)
    >>> result.corners[:, 0].round().tolist()
    [[80.0, 60.0], [83.0, 60.0]]
    """
    if isinstance(inputs, VideoReader):
        device = inputs.device
    frames, _, _ = open_frames("ar", inputs, output is not None, device, fps, allow_damage)
    if isinstance(frames, _core.VideoReader):
        options.setdefault("pixel_aspect", frames.describe()["info"].pixel_aspect)
    files = {"output": output, "poses": poses, "use_poses": use_poses}
    augmenter, mesh = make_native("ar", target, model, device, options, files)
    result = augmenter.record(
        frames=frames,
        **files,
        other_inputs=list(filter(is_path, (target, model, options.get("calibration")))),
        model=mesh,
        model_path=model if is_path(model) else None,
        fps=fps,
    )
    result["rows"] = np.frombuffer(result["rows"], _ROW).copy()
    return ArResult(**result)
