"""Reading mesh files."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal, overload

from . import _core
from ._errors import Error, warn
from ._mesh import Mesh
from ._types import Device, FilePath, MeshFormat, MeshPrecision


def load(
    path: FilePath,
    *,
    device: Device = "auto",
    format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    precision: MeshPrecision = "survey",
) -> Mesh:
    """Reads an OBJ, PLY, STL or glTF mesh, or a list of points, and parses it on the device.

    Args:
        device: "cpu", "cuda", "cuda:N", or "auto" for the first GPU if there is one.
        format: Without it, the file's first bytes and its extension decide.
        read_budget: About the most device memory for the file's bytes, which pass in windows.
        asset_root: One more folder from which the model may take materials, textures and buffers.
            Otherwise they must lie in its own folder, or in a sibling of that called textures,
            images or materials.
        precision: Which digits the mesh keeps for saving, beyond its float32 arrays: none, those
            of a survey's coordinates and of long timestamps, or all, as `convert` does.

    Raises:
        FileError: The file cannot be read.
        ParseError: It is malformed. The message names the line.

    >>> tl.load("cube.obj", device="cpu")
    <Mesh on cpu: 8 positions, 12 triangles>
    """
    options = {
        "format": format,
        "read_budget": read_budget,
        "asset_root": asset_root,
        "precision": precision,
    }
    return Mesh._wrap(_core.load(path, device or "auto", **options))


@overload
def load_many(
    paths: Iterable[FilePath],
    *,
    device: Device = ...,
    format: MeshFormat | None = ...,
    read_budget: int | None = ...,
    asset_root: FilePath | None = ...,
    precision: MeshPrecision = ...,
    yield_errors: Literal[False] = ...,
) -> Iterator[Mesh]: ...
@overload
def load_many(
    paths: Iterable[FilePath],
    *,
    device: Device = ...,
    format: MeshFormat | None = ...,
    read_budget: int | None = ...,
    asset_root: FilePath | None = ...,
    precision: MeshPrecision = ...,
    yield_errors: bool,
) -> Iterator[Mesh | Error]: ...
def load_many(
    paths: Iterable[FilePath],
    *,
    device: Device = "auto",
    format: MeshFormat | None = None,
    read_budget: int | None = None,
    asset_root: FilePath | None = None,
    precision: MeshPrecision = "survey",
    yield_errors: bool = False,
) -> Iterator[Mesh | Error]:
    """Yields the mesh of each file, in order. It reads several at a time, which is faster.

    With `yield_errors`, a bad file yields its exception, and does not stop the rest.

    >>> [type(each).__name__ for each in tl.load_many(["cube.obj", "no.obj"], yield_errors=True)]
    ['Mesh', 'MissingFileError']
    """
    if isinstance(paths, str | bytes | os.PathLike):
        raise TypeError(
            "load_many: paths must be several paths, such as Path(folder).glob('*.obj')"
        )
    options = {
        "format": format,
        "read_budget": read_budget,
        "asset_root": asset_root,
        "precision": precision,
    }
    groups = (_core.load_many(group, device or "auto", **options) for group in _groups(paths))
    return _outcomes(groups, yield_errors)


def _outcomes(groups: Iterable[list[dict[str, Any]]], yield_errors: bool) -> Iterator[Mesh | Error]:
    for loaded in groups:
        while loaded:
            entry = loaded.pop(0)
            result: _core.Mesh | Error = entry["outcome"]
            for message in entry["warnings"]:
                warn(message)
            if isinstance(result, Error) and not yield_errors:
                raise result
            yield result if isinstance(result, Error) else Mesh._wrap(result)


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
