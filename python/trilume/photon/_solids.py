"""Solids, and their form for the library."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .. import _core
from .._array import Array, asarray
from .._errors import ArgumentError
from .._mesh import Mesh
from .._model import Model, flattened
from .._types import ArrayLike, Device, Float64Array
from ._optics import VACUUM, Material, Surface

_Objects: TypeAlias = npt.NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Solid:
    """A mesh, whose counter-clockwise side is `outside`. It is stored once for all placements.

    Attributes:
        mesh: A `Model` is flattened.
        inside, outside, surface: One, or one for each triangle. No surface is a bare boundary.
        placements: (N, 3) positions; (N, 6), with degrees about x, y and z; or (N, 4, 4) matrices.
        sensor: Whether each placement has a channel.
        channel_ids: (N,). Without them, the lowest that are free. Placements may share one.
        efficiencies: One, or (N,): factors on `detect`, at the expense of absorption.
        channel_type: The key of its channels' `Response`.
        sheet: Whether it is meant to be open, as a filter or a baffle may be.
        colors: One for pictures, or one for each triangle, as 0xAARRGGBB. AA is transparency.
        name: The name that warnings and errors use.
    """

    mesh: Mesh | Model
    inside: Material | Sequence[Material] | _Objects
    outside: Material | Sequence[Material] | _Objects
    surface: Surface | Sequence[Surface | None] | _Objects | None = None
    _: KW_ONLY
    placements: ArrayLike | None = None
    sensor: bool = False
    channel_ids: ArrayLike | None = None
    efficiencies: ArrayLike = 1
    channel_type: int = 0
    sheet: bool = False
    colors: ArrayLike | None = None
    name: str = ""


def pmt(
    profile: ArrayLike,
    *,
    outside: Material,
    glass: Material,
    photocathode: Surface,
    back: Surface | None,
    vacuum: Material = VACUUM,
    glass_thickness: float = 3,
    segments: int = 32,
    device: Device = "auto",
    **fields: Any,
) -> Solid:
    """A photomultiplier that looks along +y: a sensor of two envelopes.

    Args:
        profile: (N, 2): the outer envelope's radius and y, from one end to the other. An end that
            is off the axis gets a flat cap.
        photocathode, back: Between the glass and the vacuum: where y > 0, and elsewhere.
        fields: More of those of `Solid`, such as `placements`.
    """
    roles: dict[str, Any] = {
        "outside": outside,
        "glass": glass,
        "vacuum": vacuum,
        "photocathode": photocathode,
        "back": back,
    }
    # The library assigns names to the triangles, so each role goes there under its own name.
    parts = _core.pmt_parts(
        device,
        profile,
        glass_thickness=glass_thickness,
        segments=segments,
        **{name: name for name in roles},
    )
    sides: dict[str, Any] = {
        side: [roles.get(name) for name in parts[side]] for side in ("inside", "outside", "surface")
    }
    defaults: dict[str, Any] = {"sensor": True, "colors": parts["colors"], "name": "pmt"}
    return Solid(Mesh._wrap(parts["mesh"]), **sides, **(defaults | fields))


class Names:
    """Gives each material, or each surface, a name of its own."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self.things: dict[str, object] = {"vacuum": VACUUM} if kind == "material" else {}
        self.of: dict[int, str] = {id(thing): name for name, thing in self.things.items()}

    def add(self, thing: object, place: str) -> str:
        if self._kind == "surface" and thing is None:
            return ""
        if not isinstance(thing, Material if self._kind == "material" else Surface):
            raise TypeError(
                f"{place} must be a {self._kind} of trilume.photon, not {type(thing).__name__}"
            )
        if id(thing) not in self.of:
            name = str(thing.name or f"{self._kind} {len(self.things)}")
            while name in self.things:
                name += "+"
            self.things[name], self.of[id(thing)] = thing, name
        return self.of[id(thing)]

    def assign(self, given: Any, place: str) -> dict[str, object]:
        """Returns the names, and an index into them for each triangle."""
        if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray):
            return {"names": [self.add(given, place)], "per_triangle": np.empty(0, np.int32)}
        distinct = {id(thing): thing for thing in given}
        index = {key: number for number, key in enumerate(distinct)}
        return {
            "names": [self.add(thing, place) for thing in distinct.values()],
            "per_triangle": np.array([index[id(thing)] for thing in given], np.int32),
        }


def _placement_rows(placements: ArrayLike | None, place: str) -> Float64Array:
    """Returns one row of numbers for each placement, from which the library makes its matrix."""
    rows = np.eye(4) if placements is None else placements
    given = np.asarray(Array(_core.as_tensor(rows, None, place, "placements")), np.float64)
    if given.shape[-2:] == (4, 4) and given.ndim <= 3:
        return given.reshape(-1, 16)
    if given.shape[-1:] not in ((3,), (6,)) or given.ndim > 2:
        raise ArgumentError(
            f"{place}: placements must be (N, 3), (N, 6) or (N, 4, 4), not {given.shape}"
        )
    return np.atleast_2d(given)


def _for_each(values: ArrayLike, count: int, place: str) -> npt.NDArray[Any]:
    given = asarray(values).numpy()
    if given.shape not in ((), (count,)):
        raise ArgumentError(
            f"{place} has the shape {given.shape}, but there are {count} placements"
        )
    return np.broadcast_to(given, count)


def fields_of(
    solid: Solid, index: int, materials: Names, surfaces: Names, device: str
) -> dict[str, object]:
    place = f"Detector: solid {solid.name!r}" if solid.name else f"Detector: solid {index}"
    if not isinstance(solid.mesh, Mesh | Model):
        raise TypeError(f"{place}: mesh must be a Mesh, not {type(solid.mesh).__name__}")
    rows = _placement_rows(solid.placements, place)
    count = len(rows)
    return vars(solid) | {
        "mesh": flattened(solid.mesh).to(device)._native,
        "inside": materials.assign(solid.inside, f"{place}: inside"),
        "outside": materials.assign(solid.outside, f"{place}: outside"),
        "surface": surfaces.assign(solid.surface, f"{place}: surface"),
        "placements": rows.ravel(),
        "channel_ids": []
        if solid.channel_ids is None
        else _for_each(solid.channel_ids, count, f"{place}: channel_ids"),
        "efficiencies": _for_each(solid.efficiencies, count, f"{place}: efficiencies"),
        "colors": [] if solid.colors is None else np.atleast_1d(asarray(solid.colors).numpy()),
    }
