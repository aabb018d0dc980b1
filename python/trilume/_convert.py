"""The twins of the `info` and `convert` commands."""

from functools import cached_property
from typing import Any

from . import _core
from ._errors import ArgumentError
from ._mesh import Mesh
from ._model import Model
from ._pipeline import BatchResult, Models, batch_keywords
from ._transforms import for_each_axis
from ._types import ArrayLike, Device, FilePath, MeshFormat


def info(
    mesh: Mesh | Model | FilePath,
    *,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
) -> dict[str, Any]:
    """The counts, measures and faults of a mesh, a model or a file, as `trilume info --json` has.

    >>> found = tl.info("cube.obj")
    >>> found["triangles"], found["area"], found["closed"], found["open_edges"]
    (12, 24.0, True, 0)
    """
    if not isinstance(mesh, Mesh | Model):
        found = _core.file_info(device or "auto", path=mesh, asset_root=asset_root, time=time)
    elif time is not None:
        raise ArgumentError("info: time is for a file; see Model.posed")
    else:
        found = _core.info(mesh._native)
    return {name: _with_lists(value) for name, value in found.items()}


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_lists(each) for name, each in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, tuple) else value


def info_each(
    source: Models,
    out_dir: FilePath,
    *,
    shard: tuple[int, int] = (0, 1),
    input_format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
) -> BatchResult:
    """Writes the `info` of each of many models as JSON, as `trilume info --each` does.

    The arguments, restarts and bad models are as for `render_each`.

    >>> tl.info_each(["cube.obj"], "reports").done, tl.info_each(["cube.obj"], "reports").skipped
    (1, 1)
    """
    return _core.info_each(device or "auto", batch_keywords(locals()))


def convert(
    input: FilePath,
    output: FilePath,
    *,
    scale: float | ArrayLike = 1,
    rotate: ArrayLike = (0, 0, 0),
    translate: ArrayLike = (0, 0, 0),
    matrix: ArrayLike | None = None,
    weld: bool = False,
    simplify: int | None = None,
    format: MeshFormat | None = None,
    ascii: bool = False,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
) -> Mesh:
    """Scales, rotates, translates, transforms, welds and simplifies a model's file.

    It returns what it saved, as one mesh. No file that the input is made from is overwritten.
    `simplify` is the most triangles that remain. `format` and `ascii` are `Mesh.save`'s, and
    `asset_root` and `time` are `load`'s.

    >>> tl.convert("cube.obj", "cube.ply", scale=2, translate=[0, 0, 2]).bounds().tolist()
    [[-2.0, -2.0, 0.0], [2.0, 2.0, 4.0]]
    """
    job = {**locals(), "scale": for_each_axis(scale)}
    saved: Any = _core.convert(device or "auto", **job)
    if isinstance(saved, _core.Mesh):
        return Mesh._wrap(saved)
    mesh = _FlattenedOnUse.__new__(_FlattenedOnUse)
    mesh._model = saved
    return mesh


class _FlattenedOnUse(Mesh):
    """A model as one mesh, whose instances take no memory unless the caller looks at it."""

    _model: _core.Model

    @cached_property
    def _native(self) -> _core.Mesh:  # type: ignore[override]
        return self._model.flatten()


def convert_each(
    source: Models,
    out_dir: FilePath,
    *,
    scale: float | ArrayLike = 1,
    rotate: ArrayLike = (0, 0, 0),
    translate: ArrayLike = (0, 0, 0),
    matrix: ArrayLike | None = None,
    weld: bool = False,
    simplify: int | None = None,
    format: MeshFormat | None = None,
    ascii: bool = False,
    shard: tuple[int, int] = (0, 1),
    input_format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
) -> BatchResult:
    """Does `convert` for each of many models, as `trilume convert --each` does.

    Without a `format`, each output has that of its input, except that glTF becomes OBJ, that PCD
    and OFF become PLY, and that FBX, COLLADA and 3MF become GLB. The other arguments, restarts
    and bad models are as for `render_each`.

    >>> tl.convert_each(["cube.obj"], "metres", scale=0.001, format="ply").done
    1
    >>> tl.load("metres/cube.ply").triangles.shape
    (12, 3)
    """
    job = batch_keywords(locals()) | {"scale": for_each_axis(scale)}
    return _core.convert_each(device or "auto", job)
