"""The array that results come in."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import _core
from ._types import ArrayLike, Device

_Self = TypeVar("_Self", bound="Array")


_NUMPY_MEMBERS = frozenset(
    {"T", "all", "any", "argmax", "argmin", "astype", "clip", "copy", "flatten", "item", "max"}
    | {"mean", "min", "nonzero", "ravel", "reshape", "round", "squeeze", "std", "sum", "tobytes"}
)


class _HostMemory:
    """Exposes a tensor on the CPU through NumPy's array interface, and keeps it alive."""

    def __init__(self, tensor: _core.Tensor) -> None:
        self.tensor = tensor
        self.__array_interface__ = _interface(tensor)


def _interface(tensor: _core.Tensor) -> dict[str, Any]:
    return {
        "version": 3,
        "shape": tensor.shape,
        "typestr": np.dtype(tensor.dtype).str,
        "data": (tensor.address, tensor.is_read_only),
    }


class Array(NDArrayOperatorsMixin):
    """Numbers on a device, in C order. It keeps its memory alive, whatever made it.

    `torch.from_dlpack`, `cupy.from_dlpack` and `jax.dlpack.from_dlpack` share that memory. So does
    `numpy.asarray` on the CPU; from a GPU it makes a copy.

    Indexing, operators, NumPy's functions and its common methods, such as `min` and `reshape`, work
    as they do on `numpy.asarray(array)`, so each use copies a GPU array to the host again.

    >>> t = scene.raycast([0, 0, 5], [[0, 0, -1], [0, 0, 1]]).t
    >>> t.shape, t.dtype
    ((2,), dtype('float32'))
    >>> (t < np.inf).tolist()
    [True, False]
    """

    __slots__ = ("_source", "_tensor")
    _source: object

    def __init__(self, tensor: _core.Tensor) -> None:
        """This is for the package itself; use `asarray` to make an Array."""
        self._tensor = tensor

    @property
    def shape(self) -> tuple[int, ...]:
        return self._tensor.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._tensor.dtype)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._tensor.device

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def data_ptr(self) -> int:
        """The address of the first number, on its device."""
        self._tensor.share()
        return self._tensor.address

    def to(self: _Self, device: Device) -> _Self:
        """The array on a device; a copy only if it is on another."""
        return type(self)(_core.as_tensor(self, device, "to", "the array"))

    def numpy(self) -> npt.NDArray[Any]:
        """A NumPy array that shares this one's memory on the CPU, and is a copy from a GPU."""
        if self.size == 0:
            return np.empty(self.shape, self.dtype)
        tensor = self._tensor
        return np.asarray(_HostMemory(tensor if self.device == "cpu" else tensor.copy("cpu")))

    def tolist(self) -> Any:
        """Nested lists of Python's numbers."""
        return self.numpy().tolist()

    def __array__(
        self, dtype: npt.DTypeLike | None = None, copy: bool | None = None
    ) -> npt.NDArray[Any]:
        is_shared = self.device == "cpu" and (dtype is None or np.dtype(dtype) == self.dtype)
        if copy is False and not is_shared:
            raise ValueError(f"NumPy needs a copy of this {self.dtype} array on {self.device}")
        values = np.asarray(self.numpy(), dtype)
        return values.copy() if copy and is_shared else values

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        written = (*options.get("out", ()), *(inputs[:1] if method == "at" else ()))
        if any(isinstance(array, Array) for array in written):
            raise TypeError("to change an Array in place, take it with from_dlpack")
        options = {name: _plain(value) for name, value in options.items()}
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        # The values are complete, so no stream has anything to wait for.
        tensor = self._tensor
        if dl_device is not None and tuple(dl_device) != tensor.dlpack_device():
            if copy is False or tuple(dl_device) != (1, 0):
                raise BufferError(f"the array is on {self.device}; move it with its method to()")
            tensor = tensor.copy("cpu")
        elif copy:
            tensor = tensor.copy(tensor.device)
        return tensor.capsule(max_version is not None and max_version[0] >= 1)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._tensor.dlpack_device()

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.device == "cpu":
            raise AttributeError("an array on the CPU has no __cuda_array_interface__")
        # PyTorch refuses the flag for read-only memory.
        return {**_interface(self._tensor), "data": (self.data_ptr(), False)}

    def __getattr__(self, name: str) -> Any:
        if name in _NUMPY_MEMBERS:
            return getattr(self.numpy(), name)
        raise AttributeError(f"an Array has no {name!r}; take it with numpy() or from_dlpack")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        return self.numpy()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy())

    def __contains__(self, value: Any) -> bool:
        return value in self.numpy()

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy().item())

    def __float__(self) -> float:
        return float(self.numpy().item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError("only a single integer can be an index")
        return int(self)

    def __format__(self, specification: str) -> str:
        return format(self.numpy(), specification) if specification else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._restore, (self.numpy(), self.device, self._tensor.has_alpha)

    @classmethod
    def _restore(
        cls: type[_Self], values: npt.NDArray[Any], device: str, has_alpha: bool = False
    ) -> _Self:
        tensor = asarray(values)._tensor.copy(device)
        tensor.has_alpha = has_alpha
        return cls(tensor)

    def __repr__(self) -> str:
        name = type(self).__name__
        details = f"dtype={self.dtype}, device={self.device!r}"
        if not 0 < self.size <= 100:
            return f"{name}(shape={self.shape}, {details})"
        return (
            f"{name}({np.array2string(self.numpy(), separator=', ', prefix=name + '(')}, {details})"
        )


def _plain(value: Any) -> Any:
    return value.numpy() if isinstance(value, Array) else value


def why_not_writable(array: Any) -> str | None:
    """Says why an array must not be written to, where DLPack does not show that."""
    if getattr(array, "requires_grad", False):
        return "it requires gradients"
    if type(array).__module__.partition(".")[0] in ("jax", "jaxlib", "tensorflow"):
        return "its library's arrays are immutable"
    return None


def dlpack_device_of(array: Any) -> tuple[int, int]:
    kind, index = array.__dlpack_device__()
    return getattr(kind, "value", kind), index


def gpu_of(array: object) -> str | None:
    """Returns the GPU that an array of any library is on, or None."""
    if not hasattr(array, "__dlpack_device__"):
        return None
    kind, index = dlpack_device_of(array)
    cuda, managed = 2, 13
    return f"cuda:{index}" if kind in (cuda, managed) else None


def device_for(device: Device | None, *arrays: object) -> Device:
    """Returns the named device, or else the GPU that one of the arrays is on, or else the CPU."""
    return next(filter(None, map(gpu_of, arrays)), "cpu") if device is None else device


def asarray(values: ArrayLike, *, device: Device | None = None) -> Array:
    """An `Array` that shares the memory of any library's array.

    It is a copy when `values` is not contiguous, is bfloat16 (which becomes float32), or is not on
    the `device` that is named. Use it to move an input to the GPU once, for many calls. As with
    any DLPack view, `values` must not be resized or moved to shared memory while it is in use.

    >>> points = np.zeros((4, 3), np.float32)
    >>> tl.asarray(points).data_ptr() == points.ctypes.data
    True
    """
    tensor = _core.as_tensor(values, device, "asarray", "values")
    array = Array(tensor.read_only() if why_not_writable(values) else tensor)
    if tensor.device == (gpu_of(values) or "cpu") and hasattr(values, "requires_grad"):
        array._source = values
    return array
