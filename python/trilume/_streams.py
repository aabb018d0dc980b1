"""Model files that are bytes or file objects, in place of paths."""

import io
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias, get_args

from . import _core
from ._errors import ArgumentError, warn
from ._types import FilePath, MeshFormat


class Readable(Protocol):
    def read(self) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Contents: TypeAlias = bytes | bytearray | memoryview | Readable
"""The bytes of a file, or a binary file object that gives them."""


def open_source(
    function: str,
    source: FilePath | Contents,
    name: FilePath | None,
    files: Mapping[str, Contents] | None,
) -> tuple[object, bytes | None, dict[str, bytes]]:
    """Returns a file's path or name, its bytes unless it is on disk, and those of its `files`."""
    if not isinstance(files, Mapping | None):
        raise TypeError(f"{function}: files must map names to bytes, not be {type(files).__name__}")
    companions = {
        os.fspath(key): contents if type(contents) is bytes else _companion(function, key, contents)
        for key, contents in (files or {}).items()
    }
    if isinstance(source, str | os.PathLike):
        if name is not None:
            raise ArgumentError(f"{function}: name is for bytes and file objects, not for a path")
        return source, None, companions
    if name is None and _is_whole_file_on_disk(source):
        return _name_of(source), None, companions
    contents = _bytes_of(source, f"{function}: the file", "a path, ")
    return name or _name_of(source) or "the bytes", contents, companions


def _companion(function: str, name: str, contents: Any) -> bytes:
    """Leaves a file object where it was, since the next model may need it too."""
    start = contents.tell() if isinstance(contents, io.IOBase) and contents.seekable() else None
    data = _bytes_of(contents, f"{function}: files[{name!r}]")
    if start is not None:
        contents.seek(start)
    return data


def _name_of(file: object) -> str | None:
    name = getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else None


def _is_whole_file_on_disk(file: Any) -> bool:
    """Whether it comes from `open`, and its path would give the same bytes."""
    if not isinstance(file, io.BufferedReader | io.FileIO) or not (name := _name_of(file)):
        return False
    if not isinstance(getattr(file, "raw", file), io.FileIO) or not os.path.isfile(name):
        return False
    return os.path.samestat(os.fstat(file.fileno()), os.stat(name)) and file.tell() == 0


def _bytes_of(contents: Any, label: str, other_kinds: str = "") -> bytes:
    if isinstance(contents, io.TextIOBase):
        raise TypeError(f"{label} is open as text; open it in binary mode, with 'rb'")
    if hasattr(contents, "read"):
        contents = contents.read()
    if not isinstance(contents, bytes | bytearray | memoryview):
        kinds = f"{other_kinds}bytes or a binary file object"
        raise TypeError(f"{label} must be {kinds}, not {type(contents).__name__}")
    return bytes(contents)


def save(
    native: _core.Mesh | _core.Model,
    file: FilePath | Writable,
    format: MeshFormat | None,
    ascii: bool,
) -> None:
    """Writes a mesh or a model to a path, or to a binary file object."""
    if isinstance(file, os.PathLike) or not hasattr(file, "write"):
        _core.save(native, file, format=format, ascii=ascii)
        return
    if isinstance(file, io.TextIOBase):
        raise TypeError("save: the file is open as text; open it in binary mode, with 'wb'")
    suffix = Path(_name_of(file) or "").suffix
    if format is None and suffix[1:].lower() not in get_args(MeshFormat):
        raise ArgumentError("save: a file object needs a format, such as format='glb'")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model" + (f".{format}" if format else suffix))
        _core.save(native, path, format=format, ascii=ascii)
        beside = sorted(each.name for each in Path(folder).iterdir() if each != path)
        if beside and path.suffix.lower() == ".gltf":
            raise ArgumentError("save: glTF is several files, and a file object is one; use 'glb'")
        if beside:
            warn(f"save: a file object cannot hold {', '.join(beside)} too; 'glb' keeps materials")
        with path.open("rb") as saved:
            shutil.copyfileobj(saved, file)
