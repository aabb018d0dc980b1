"""Names for the kinds of argument that many functions take."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt


class HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class HasDeviceType(Protocol):
    """Another library's device, such as a `torch.device`."""

    @property
    def type(self) -> str: ...


ArrayLike: TypeAlias = npt.ArrayLike | HasDLPack | Sequence[Any]
BorderMode: TypeAlias = Literal["reflect", "replicate", "constant", "wrap", "ignore"]
Device: TypeAlias = str | HasDeviceType
"""One of "auto", "cpu", "cuda" and "cuda:N"."""
FilePath: TypeAlias = str | os.PathLike[str]
Float64Array: TypeAlias = npt.NDArray[np.float64]
MeshFormat: TypeAlias = Literal[
    "obj", "ply", "stl", "gltf", "csv", "xyz", "glb", "pcd", "pts", "fbx", "dae", "3mf", "off"
]
SignRule: TypeAlias = Literal["auto", "crossings", "winding", "visibility", "shells"]
MeshPrecision: TypeAlias = Literal["float32", "survey", "exact"]
Vector: TypeAlias = tuple[float, float, float]
