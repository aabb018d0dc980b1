"""What a run returns."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import numpy.typing as npt

from .._array import Array

UNHIT_TIME = 1e9
"""The time of a channel that was not hit."""


class Flag(enum.IntEnum):
    """The bits of a photon's history, with Chroma's values. Plain refraction sets none."""

    NO_HIT = 1
    BULK_ABSORB = 2
    SURFACE_DETECT = 4
    SURFACE_ABSORB = 8
    RAYLEIGH_SCATTER = 16
    REFLECT_DIFFUSE = 32
    REFLECT_SPECULAR = 64
    SURFACE_REEMIT = 128
    SURFACE_TRANSMIT = 256
    BULK_REEMIT = 512
    CHERENKOV = 1024
    SCINTILLATION = 2048
    NAN_ABORT = 1 << 31


@dataclass(frozen=True)
class Fates:
    """How the photons ended. They add up to the number emitted."""

    detected: int
    surface_absorbed: int
    bulk_absorbed: int
    escaped: int
    step_limit: int


@dataclass(frozen=True)
class Summary:
    """A run in figures.

    Attributes:
        hits, detected_weight: Both equal `fates.detected` when every weight is 1, and no photon
            was given that had been detected already.
        mean_detection_time: The weighted mean of the hits' times, or NaN when there are none.
        inconsistent: Photons that entered one material, and reached a triangle that has another on
            that side.
        skipped: Whether this is a shard that was found finished.
    """

    photons: int
    fates: Fates
    hits: int
    detected_weight: float
    mean_detection_time: float
    inconsistent: int
    skipped: bool = False


class _Rows:
    event: Array

    def to_numpy(self) -> npt.NDArray[np.void]:
        """A copy on the host, as records with these fields."""
        arrays = {name: array.numpy() for name, array in vars(self).items()}
        types = [(name, each.dtype, each.shape[self.event.ndim :]) for name, each in arrays.items()]
        records = np.empty(self.event.shape, types)
        for name, values in arrays.items():
            records[name] = values
        return records

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {self.event.device}: {self.event.shape}>"


@dataclass(frozen=True, eq=False, repr=False)
class Photons(_Rows):
    """Photons at some moment of their lives, ordered by event, photon and step.

    As a source, those that were stopped go on as if they never had been.

    Attributes:
        photon: int64: counts from 0 in each event.
        channel: The id of the channel that detected it; otherwise -1.
        time, position: float64.
        flags: uint32: bits of `Flag`.
        step: How many steps it has taken.
        solid, placement, triangle: Where its last step ended; all -1 in the bulk.
    """

    event: Array
    photon: Array
    channel: Array
    time: Array
    wavelength: Array
    position: Array
    direction: Array
    weight: Array
    flags: Array
    polarization: Array
    step: Array
    solid: Array
    placement: Array
    triangle: Array

    def __len__(self) -> int:
        return len(self.event)

    def by_event(self) -> dict[int, npt.NDArray[np.void]]:
        """The records of `to_numpy`, for each event that has any."""
        records = self.to_numpy()
        events, starts = np.unique(records["event"], return_index=True)
        return dict(zip(events.tolist(), np.split(records, starts)[1:], strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Channels(_Rows):
    """Each array is (events, read-outs, channels); or, if sparse, lists those that were hit.

    Attributes:
        channel: The channel's id.
        time: float64: the time of the earliest accepted hit, or `UNHIT_TIME`.
        charge: float64.
        count, flags: The number of photons accepted, and the union of their flags.
    """

    event: Array
    readout: Array
    channel: Array
    time: Array
    charge: Array
    count: Array
    flags: Array

    @property
    def hit(self) -> npt.NDArray[np.bool_]:
        return np.asarray(self.count.numpy() > 0)


_Part = TypeVar("_Part")


def _made(part: _Part | None, name: str, option: str) -> _Part:
    if part is None:
        raise AttributeError(f"this result has no {name}; propagate with {option}")
    return part


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The arrays are on the detector's device. Asking for some that were not made is an error."""

    summary: Summary
    _hits: Photons | None
    _channels: Channels | None
    _final_photons: Photons | None
    _tracks: Photons | None

    @property
    def hits(self) -> Photons:
        """Each detection."""
        return _made(self._hits, "hits", "hits=True")

    @property
    def channels(self) -> Channels:
        return _made(self._channels, "channels", "channels=True")

    @property
    def final_photons(self) -> Photons:
        """Every photon, where it ended or stopped."""
        return _made(self._final_photons, "final_photons", "final_photons=True")

    @property
    def tracks(self) -> Photons:
        """Every step, the start included, of each event's first photons."""
        return _made(self._tracks, "tracks", "track_count=100")

    def __repr__(self) -> str:
        return f"<Result: {self.summary.photons} photons, {self.summary.fates}>"
