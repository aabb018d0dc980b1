"""What the records of materials and models have in common."""

import dataclasses
import math
import reprlib
from typing import Any

import numpy as np


class Brief:
    """Gives a dataclass a `repr` that leaves out defaults, and shortens arrays and long lists."""

    def __repr__(self) -> str:
        record: Any = self
        shown = (
            f"{field.name}={_shortened(value)}"
            for field in dataclasses.fields(record)
            if field.repr and not is_default(value := getattr(self, field.name), field)
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def is_default(value: Any, field: "dataclasses.Field[Any]") -> bool:
    """Whether a value is its field's default, as nearly as float32 can hold that."""
    factory = field.default_factory
    return _is_close(value, factory() if callable(factory) else field.default)


def _is_close(value: Any, other: Any) -> bool:
    if isinstance(value, tuple | list) and isinstance(other, tuple):
        return len(value) == len(other) and all(map(_is_close, value, other))
    if isinstance(value, int | float) and isinstance(other, int | float):
        return math.isclose(value, other, rel_tol=1e-7)
    return type(value) is type(other) and bool(value == other)


def _shortened(value: Any) -> str:
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    if isinstance(value, float | np.floating):
        return f"{value:.7g}"
    if getattr(value, "ndim", 0):
        return f"<array of shape {tuple(value.shape)}>"
    if isinstance(value, tuple | list):
        if len(value) > 4:
            return f"<{len(value):,} items>"
        return f"({', '.join(map(_shortened, value))}{',' * (len(value) == 1)})"
    return reprlib.repr(value) if isinstance(value, str) and len(value) > 80 else repr(value)
