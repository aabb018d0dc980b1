"""Reading the files of meshes and models."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, overload

from . import _core
from ._errors import Error, warn
from ._mesh import Mesh
from ._model import Model
from ._streams import Contents, open_source
from ._types import Device, FilePath, MeshFormat, MeshPrecision

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Loaded = TypeVar("_Loaded", Mesh, Model)


class _Keywords(TypedDict, total=False):
    """What all functions that load have in common."""

    device: Device
    format: MeshFormat | None
    read_budget: int | None
    asset_root: FilePath | None
    precision: MeshPrecision
    time: float | None


def load(
    path: FilePath | Contents,
    *,
    device: Device = "auto",
    format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    precision: MeshPrecision = "survey",
    time: float | None = None,
    name: FilePath | None = None,
    files: Mapping[str, Contents] | None = None,
) -> Mesh:
    """Reads a mesh or a list of points, and parses it on the device.

    It reads OBJ, PLY, STL, glTF, FBX, COLLADA, 3MF, OFF, PCD and lists of points. A file that has a
    scene is flattened; `load_model` keeps its nodes and instances.

    Args:
        path: A path; or the file's bytes, or a binary file object.
        device: "cpu", "cuda", "cuda:N", or "auto" for the first GPU if there is one.
        format: Without it, the file's first bytes and its extension decide.
        read_budget: About the most device memory for the file's bytes, which pass in windows.
        asset_root: One more folder from which the model may take materials, textures and buffers.
            Otherwise they must lie in its own folder, or in a sibling of that called textures,
            images or materials.
        precision: Which digits the mesh keeps for saving, beyond its float32 arrays: none, those
            of a survey's coordinates and of long timestamps, or all, as `convert` does.
        time: Poses the model as its first animation has it after this many seconds. Without it,
            the model is at rest.
        name: The name that bytes had as a file, for messages, its extension and its folder.
        files: The contents of the model's MTL files, textures and buffers, by their names. They
            may be those of a whole archive, in which `name` says where the model lies.

    Raises:
        FileError: The file cannot be read.
        ParseError: It is malformed. The message names the line.

    >>> tl.load("cube.obj", device="cpu")
    <Mesh on cpu: 8 positions, 12 triangles>
    >>> tl.load(b"v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3\\n").area()
    0.5
    """
    options = _options(locals())
    source = open_source("load", path, name, files)
    return Mesh._wrap(_core.load(*source, device or "auto", options))


def load_model(
    path: FilePath | Contents,
    *,
    device: Device = "auto",
    format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    precision: MeshPrecision = "survey",
    time: float | None = None,
    name: FilePath | None = None,
    files: Mapping[str, Contents] | None = None,
) -> Model:
    """Reads any file that `load` does, and keeps its nodes, instances, skins and animations.

    The arguments and errors are those of `load`. A format that has no scene gives one node.

    >>> tl.load_model("cube.obj", device="cpu")
    <Model on cpu: 1 node, 1 mesh, 12 triangles>
    """
    options = _options(locals())
    source = open_source("load_model", path, name, files)
    return Model._wrap(_core.load_model(*source, device or "auto", options))


@overload
def load_many(
    paths: Iterable[FilePath], *, yield_errors: Literal[False] = ..., **keywords: Unpack[_Keywords]
) -> Iterator[Mesh]: ...
@overload
def load_many(
    paths: Iterable[FilePath], *, yield_errors: bool, **keywords: Unpack[_Keywords]
) -> Iterator[Mesh | Error]: ...
def load_many(
    paths: Iterable[FilePath],
    *,
    device: Device = "auto",
    format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    precision: MeshPrecision = "survey",
    time: float | None = None,
    yield_errors: bool = False,
) -> Iterator[Mesh | Error]:
    """Yields the mesh of each file, in order. It reads several at a time, which is faster.

    With `yield_errors`, a bad file yields its exception, and does not stop the rest.

    >>> [type(each).__name__ for each in tl.load_many(["cube.obj", "no.obj"], yield_errors=True)]
    ['Mesh', 'MissingFileError']
    """
    return _load_all(_core.load_many, Mesh._wrap, locals())


@overload
def load_models(
    paths: Iterable[FilePath], *, yield_errors: Literal[False] = ..., **keywords: Unpack[_Keywords]
) -> Iterator[Model]: ...
@overload
def load_models(
    paths: Iterable[FilePath], *, yield_errors: bool, **keywords: Unpack[_Keywords]
) -> Iterator[Model | Error]: ...
def load_models(
    paths: Iterable[FilePath],
    *,
    device: Device = "auto",
    format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    precision: MeshPrecision = "survey",
    time: float | None = None,
    yield_errors: bool = False,
) -> Iterator[Model | Error]:
    """Does what `load_many` does, with `load_model` for each file."""
    return _load_all(_core.load_models, Model._wrap, locals())


def _options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in _Keywords.__annotations__ if name != "device"}


def _load_all(
    load_group: Callable[..., list[dict[str, Any]]],
    wrap: Callable[[Any], _Loaded],
    arguments: Mapping[str, Any],
) -> Iterator[_Loaded | Error]:
    paths, device = arguments["paths"], arguments["device"] or "auto"
    if isinstance(paths, str | bytes | os.PathLike):
        example = "Path(folder).glob('*.obj')"
        raise TypeError(f"{load_group.__name__}: paths must be several paths, such as {example}")
    groups = (load_group(group, device, _options(arguments)) for group in _groups(paths))
    return _outcomes(groups, wrap, arguments["yield_errors"])


def _outcomes(
    groups: Iterable[list[dict[str, Any]]], wrap: Callable[[Any], _Loaded], yield_errors: bool
) -> Iterator[_Loaded | Error]:
    for loaded in groups:
        while loaded:
            entry = loaded.pop(0)
            result = entry["outcome"]
            for message in entry["warnings"]:
                warn(message)
            if isinstance(result, Error) and not yield_errors:
                raise result
            yield result if isinstance(result, Error) else wrap(result)


def _groups(paths: Iterable[FilePath]) -> Iterator[list[FilePath]]:
    """Splits the paths into groups whose meshes are few and small enough to be held at once."""
    most_files, most_bytes = 128, 256 << 20
    group: list[FilePath] = []
    size = 0
    for path in paths:
        group.append(path)
        with contextlib.suppress(OSError, TypeError, ValueError):  # loading reports it
            size += os.path.getsize(path)
        if len(group) == most_files or size >= most_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group
