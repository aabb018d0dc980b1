"""The Python functions that the compiled module calls."""

import reprlib
import sys
from typing import Any

import numpy as np

from ._array import Array, dlpack_device_of, why_not_writable
from ._errors import ArgumentError, warn
from ._progress import report_progress

__all__ = ["NumpyArray", "dlpack_device_of", "report_progress", "warn"]

NumpyArray = np.ndarray


def describe(value: object) -> str:
    """Describes a bad value briefly, for an error message."""
    shape = getattr(value, "shape", ())
    if isinstance(shape, tuple) and shape:
        return f"an array of shape {tuple(shape)} and type {getattr(value, 'dtype', 'unknown')}"
    return reprlib.repr(value)


def ask_for_capsule(array: Any, stream: int | None) -> object:
    if getattr(array, "requires_grad", False):
        array = array.detach()
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        return array.__dlpack__(stream=stream)


def to_plain_numpy(value: Any, function: str, name: str) -> np.ndarray[Any, Any]:
    """Converts lists, data frames, and NumPy's subclasses and rarer types to a plain array."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.count_masked(value):
        raise ArgumentError(f"{function}: {name} has masked values; fill them or leave them out")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(f"{function}: {name} is not an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{function}: {name} must hold real numbers, not {describe(value)}")
    return array.astype(np.float64 if array.itemsize > 8 else array.dtype.type, copy=False)


def prepare_output(array: Any) -> object:
    """Returns the array to write to, or text that says why it cannot be written."""
    if isinstance(array, str):
        return "it is text"
    if isinstance(array, np.ndarray):
        return np.asarray(array)
    if isinstance(array, Array):
        source = getattr(array, "_source", None)
        prepared = None if source is None else prepare_output(source)
        return prepared if isinstance(prepared, str) else array
    if reason := why_not_writable(array):
        return reason
    # Autograd then notices if it had saved the old values for a backward pass.
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor) and not array.is_inference():
        getattr(torch.autograd.graph, "increment_version", lambda _: None)(array)
    return array
