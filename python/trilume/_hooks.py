"""The Python functions that the compiled module calls."""

import reprlib
import sys
from typing import Any

import numpy as np

# NumPy would import this on first use, and a child forked meanwhile would inherit the lock on it.
import numpy.ma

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


def column_labels(value: Any) -> list[str]:
    """Returns the labels of a data frame's columns or of a series, if they are text."""
    if hasattr(value, "columns"):
        labels = list(getattr(value, "column_names", value.columns))
    else:
        labels = [getattr(value, "name", None)] if getattr(value, "ndim", 1) == 1 else []
    return labels if all(isinstance(label, str) for label in labels) else []


def take_columns(
    array: np.ndarray[Any, Any], columns: list[tuple[int, float, float, bool]]
) -> np.ndarray[Any, Any]:
    """Each of `columns` is an index, and the `UnitConversion` of that column."""
    if columns == [(k, 1, 1, False) for k in range(len(columns))]:
        return array
    table = array.reshape(len(array), len(columns))[:, [column[0] for column in columns]]
    for k, (_, times, per, is_reciprocal) in enumerate(columns):
        if is_reciprocal or times != per:
            table = table.astype(np.float64, copy=False)
            with np.errstate(divide="ignore"):
                values = table[:, k]
                table[:, k] = times / (values * per) if is_reciprocal else values * times / per
    # A table over rising energies has falling wavelengths.
    if len(columns) == 2 and columns[0][3] and len(table) and table[0, 0] > table[-1, 0]:
        table = table[::-1]
    return table.reshape(array.shape)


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
