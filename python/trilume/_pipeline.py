"""Whole jobs, which write the files of the commands `render`, `raycast` and `distance`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, SupportsIndex, TypeAlias, TypedDict

import numpy as np

from . import _core
from ._camera import Camera, elevation_range
from ._rays import RayBundle, unbundled
from ._render import RenderOptions
from ._scene import Scene, distance_options
from ._transforms import for_each_axis
from ._types import ArrayLike, Device, FilePath, MeshFormat, SignRule

if TYPE_CHECKING:
    from typing_extensions import Unpack

Models: TypeAlias = FilePath | Iterable[FilePath]
_Maps: TypeAlias = Sequence[Literal["color", "depth", "normals", "ids"]]


@dataclass(frozen=True)
class BatchResult:
    """How a run over many models went.

    Attributes:
        models: How many models this shard has.
        done, skipped, failed: How many of them were done now, had been done before, and failed.
        manifest: The file that records each model, with its warnings and its error.
        unread: The folder's files in model formats that are not read, such as USD.
    """

    models: int
    done: int
    skipped: int
    failed: int
    manifest: Path
    unread: tuple[Path, ...] = ()


class ViewOptions(RenderOptions, total=False):
    """The further keyword arguments of `render_each` and `save_views`.

    They are those of `Scene.make_cameras` and of `RenderOptions`, except that `maps` takes the
    place of `color`, `depth`, `normals` and `ids`. Any of `views`, `orbit`, `seed`, `elevation` and
    `distance` asks for an orbit. Without them there is one view, that of `Scene.make_camera`.
    """

    views: SupportsIndex
    orbit: Literal["scattered", "turntable"]
    seed: SupportsIndex
    elevation: SupportsFloat | ArrayLike
    distance: float
    width: SupportsIndex
    height: SupportsIndex
    eye: ArrayLike
    look_at: ArrayLike
    fov: SupportsFloat


class DistanceOptions(TypedDict, total=False):
    """The further keyword arguments of `distance_each` and `save_distances`.

    Attributes:
        signed, sign, max_distance: As for `Scene.distance`.
        seed, shares, spread, normals: As for `Scene.sample_mix`. They need `samples`.
        padding, box: As for `Scene.sample_mix`. They also give a grid its box.
    """

    signed: bool
    sign: SignRule
    max_distance: SupportsFloat
    seed: SupportsIndex
    shares: ArrayLike
    spread: SupportsFloat
    normals: bool
    padding: SupportsFloat
    box: ArrayLike


def render_each(
    source: Models,
    out_dir: FilePath,
    *,
    maps: _Maps = ("depth", "normals"),
    cameras: Iterable[Camera] | FilePath | None = None,
    normalize: bool = False,
    point_radius: float | None = None,
    shard: tuple[int, int] = (0, 1),
    input_format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
    **options: Unpack[ViewOptions],
) -> BatchResult:
    """Writes an NPZ file of views for each of many models, as `trilume render --each` does.

    A manifest in `out_dir` records each model. A later call, or the command, skips those that are
    done, so a run can be stopped with Ctrl-C and resumed. A bad model gets a warning, and does not
    stop the rest. Each model's views have a seed of their own, made from `seed` and its name.

    Args:
        source: A folder, a text file with one path on each line, or the paths themselves.
        maps: The images that each file holds.
        cameras: Cameras or a camera file, in place of an orbit. Unless `normalize` is set, each
            model is moved by their normalization.
        normalize: Whether each model is centred at zero, with a longest side of 1.
        point_radius: The radius of the discs that show a point cloud.
        shard: With (i, n), this call takes the models i, i + n, i + 2n and so on.
        input_format, read_budget, asset_root, time: As `format` and the same names are for `load`.
            A `source` that is a folder is an asset root too.

    Raises:
        FileError: Outputs would collide, or the folder was filled with other options.

    >>> tl.render_each(["cube.obj"], "views", views=4, width=64, height=48).done
    1
    >>> np.load("views/cube.npz")["depth"].shape
    (4, 48, 64)
    """
    return _core.render_each(device or "auto", _view_keywords(options) | batch_keywords(locals()))


def distance_each(
    source: Models,
    out_dir: FilePath,
    *,
    samples: SupportsIndex | None = None,
    grid: int | ArrayLike | None = None,
    normalize: bool = False,
    shard: tuple[int, int] = (0, 1),
    input_format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
    **options: Unpack[DistanceOptions],
) -> BatchResult:
    """Writes an NPZ file of distances for each of many models, as `trilume distance --each` does.

    Give either the number of `samples`, or the points of a `grid` along each axis. The other
    arguments, restarts and bad models are as for `render_each`.

    >>> tl.distance_each(["cube.obj"], "sdf", samples=1000, signed=True, normalize=True).done
    1
    >>> np.load("sdf/cube.npz")["counts"].tolist()
    [200, 600, 200]
    """
    job = batch_keywords(locals()) | _distance_keywords(samples, grid, options)
    return _core.distance_each(device or "auto", job)


def save_views(
    path: FilePath,
    scene: Scene,
    cameras: Iterable[Camera] | FilePath | None = None,
    *,
    maps: _Maps = ("depth", "normals"),
    **options: Unpack[ViewOptions],
) -> None:
    """Draws a scene into an NPZ file of maps and cameras, as `trilume render -o NAME.npz` does.

    The scene is drawn where it stands, and the cameras' normalization is only recorded.

    >>> tl.save_views("views.npz", scene, maps=["color", "depth"], views=3, width=32, height=24)
    >>> np.load("views.npz")["color"].shape
    (3, 24, 32, 3)
    """
    job = {"path": path, "maps": maps, "cameras": cameras}
    _core.save_views(_native(scene, "save_views"), {**_view_keywords(options), **job})


def save_hits(
    path: FilePath,
    scene: Scene,
    origins: ArrayLike | RayBundle,
    directions: ArrayLike | None = None,
    *,
    t_min: SupportsFloat | None = None,
    t_max: SupportsFloat = np.inf,
    skip: FilePath | None = None,
    count: bool = False,
    any: bool = False,
    all: bool = False,
) -> None:
    """Casts rays into an NPZ, NPY or CSV file, as `trilume raycast` does. See `Scene.raycast`.

    Args:
        skip: A file with a triangle for each ray to pass through, such as earlier hits.
        count: Whether each closest hit comes with the number of crossings.
        any: Whether the file says only if each ray hits anything.
        all: Whether the file has every crossing, with the number of its ray.

    >>> tl.save_hits("hits.npz", scene, [0, 0, 5], [[0, 0, -1], [0, 0, 1]], count=True)
    >>> np.load("hits.npz")["crossings"].tolist()
    [2, 0]
    """
    job = unbundled(locals())
    del job["scene"]
    _core.save_hits(_native(scene, "save_hits"), job)


def save_distances(
    path: FilePath,
    scene: Scene,
    points: ArrayLike | None = None,
    *,
    samples: SupportsIndex | None = None,
    grid: int | ArrayLike | None = None,
    **options: Unpack[DistanceOptions],
) -> None:
    """Measures distances into an NPZ, NPY or CSV file, as `trilume distance` does.

    Give one of (..., 3) `points`, the number of `samples`, and the points of a `grid` along each
    axis. An NPZ file also says how the distances were made.

    >>> tl.save_distances("field.npz", scene, grid=8, signed=True)
    >>> field = np.load("field.npz")
    >>> field["distance"].shape, str(field["sign_rule"])
    ((8, 8, 8), 'crossings')
    """
    job = {**_distance_keywords(samples, grid, options), "path": path, "points": points}
    _core.save_distances(_native(scene, "save_distances"), job)


def batch_keywords(arguments: dict[str, Any]) -> dict[str, object]:
    """Turns the named arguments of a function that runs a batch into the library's keywords."""
    job = {name: value for name, value in arguments.items() if name not in ("device", "options")}
    if not isinstance(job["source"], str | os.PathLike):
        job["files"] = job.pop("source")
    return job


def _view_keywords(options: ViewOptions) -> dict[str, object]:
    return {**options, "elevation": elevation_range(options.get("elevation"))}


def _distance_keywords(
    samples: SupportsIndex | None, grid: int | ArrayLike | None, options: DistanceOptions
) -> dict[str, object]:
    signs = distance_options(options.get("signed"), options.get("sign"), np.inf)
    points = {"samples": samples, "grid": None if grid is None else for_each_axis(grid)}
    return {**options, **points, "signed": signs["signed"]}


def _native(scene: Scene, function: str) -> _core.Scene:
    if not isinstance(scene, Scene):
        raise TypeError(f"{function}: scene must be a Scene, not {type(scene).__name__}")
    return scene._native
