"""Exceptions and warnings. Each exception is also the built-in one of its kind."""

import errno
import os
import sys
import warnings
from pathlib import Path
from types import FrameType
from typing import Any


class Error(Exception):
    """The base of Trilume's exceptions. The message names the file or argument, then the cause."""


class ArgumentError(Error, ValueError):
    """An argument has the wrong shape, device or value."""


class DeviceError(Error, RuntimeError):
    """A device is missing or has failed."""


class OutOfMemory(Error, MemoryError):
    """An allocation was refused. Later calls still work."""


class Diverged(Error, ArithmeticError):
    """A simulation has blown up, and cannot go on. The message says when and where."""


class FileError(Error, OSError):
    """The file `path` cannot be opened, read or written."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path
        self.filename = os.fspath(path)

    def __str__(self) -> str:
        return str(self.args[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.path), self.__dict__


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file or folder."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message, path)
        self.errno = errno.ENOENT


class ParseError(FileError, ValueError):
    """A file is malformed. `line` counts from 1, and is None when the fault belongs to no line."""

    def __init__(self, message: str, path: Path, line: int | None = None) -> None:
        super().__init__(message, path)
        self.line = line or None


class TrilumeWarning(UserWarning):
    """Warns of a problem that leaves the result usable, such as a missing texture."""


def file_error(message: str, path: Path) -> FileError:
    """Makes a `MissingFileError` if the library's message says so, and otherwise a `FileError`."""
    is_missing = message.lower().endswith(os.strerror(errno.ENOENT).lower())
    return (MissingFileError if is_missing else FileError)(message, path)


def warn(message: str) -> None:
    """Warns, and blames the line that called into the package."""
    package = os.path.dirname(__file__) + os.sep
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        level += 1
    warnings.warn(message, TrilumeWarning, stacklevel=level)
