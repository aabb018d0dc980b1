"""Materials and surfaces. `Detector` checks their values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

import numpy as np

from .. import _core
from .._errors import ArgumentError
from .._types import ArrayLike, Float64Array

Table: TypeAlias = float | ArrayLike
"""A number, or (N, 2) rows of wavelength and value: linear between them, and constant beyond."""


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """A random quantity, as a cumulative distribution that is linear between its points.

    Wherever one is taken, so is a plain number.

    >>> ph.Distribution.from_histogram([0, 1, 3], [3, 1]).cumulative.tolist()
    [0.0, 0.75, 1.0]
    """

    x: Float64Array
    cumulative: Float64Array

    @classmethod
    def _make(cls, kind: str, **values: object) -> Distribution:
        return cls(**_core.make_distribution(kind, values))

    @classmethod
    def from_cdf(cls, x: ArrayLike, cumulative: ArrayLike) -> Distribution:
        """`cumulative` rises from 0, and is divided by its last value."""
        return cls._make("cdf", x=x, cumulative=cumulative)

    @classmethod
    def from_density(cls, x: ArrayLike, density: ArrayLike) -> Distribution:
        """From a density in any scale, which is linear between its points and zero beyond them."""
        return cls._make("density", x=x, density=density)

    @classmethod
    def from_histogram(cls, edges: ArrayLike, counts: ArrayLike) -> Distribution:
        """There is one more edge than there are counts."""
        return cls._make("histogram", edges=edges, counts=counts)

    @classmethod
    def uniform(cls, low: float, high: float) -> Distribution:
        return cls._make("uniform", low=low, high=high)

    @classmethod
    def gaussian(
        cls, mean: float, sigma: float, low: float = -np.inf, high: float = np.inf
    ) -> Distribution:
        """A Gaussian that is truncated at `low` and `high`, and at six standard deviations."""
        return cls._make("gaussian", mean=mean, sigma=sigma, low=low, high=high)

    @classmethod
    def decay(
        cls, times: ArrayLike, shares: ArrayLike | None = None, *, rise: ArrayLike = 0
    ) -> Distribution:
        """A decay of one or more parts, each with the density exp(-t / time) - exp(-t / rise)."""
        columns = [
            np.ravel(np.asarray(each)) for each in (times, 1 if shares is None else shares, rise)
        ]
        if len(columns[1]) != len(columns[0]) or len(columns[2]) not in (1, len(columns[0])):
            raise ArgumentError("Distribution: each decay time needs a share, and a rise or none")
        return cls._make("decay", parts=np.column_stack(np.broadcast_arrays(*columns)))

    def __repr__(self) -> str:
        return f"<Distribution from {self.x[0]:g} to {self.x[-1]:g}>"


@dataclass(frozen=True, eq=False)
class Component:
    """One absorber in a material. It re-emits the fraction `reemit` of what it absorbs."""

    absorption_length: Table
    _: KW_ONLY
    reemit: Table | None = None
    spectrum: Distribution | float | None = None
    delay: Distribution | float = 0


@dataclass(frozen=True, eq=False)
class Scintillation:
    """`light_yield` is in photons for each MeV, before quenching, and `birks` in mm/MeV."""

    light_yield: float
    spectrum: Distribution | float
    _: KW_ONLY
    delay: Distribution | float = 0
    birks: float = 0


@dataclass(frozen=True, eq=False)
class Material:
    """A bulk medium. Its lengths are infinite when they are left out.

    Attributes:
        absorption_length: That of the whole material, components included. Without it, only the
            components absorb.
        scattering_length: The mean free path for Rayleigh scattering.
        group_index: Sets the group velocity. Without it, n - wavelength * dn/dwavelength is used.
        name: The name that warnings and errors use.
    """

    refractive_index: Table
    _: KW_ONLY
    absorption_length: Table | None = None
    scattering_length: Table | None = None
    group_index: Table | None = None
    components: Sequence[Component] = ()
    scintillation: Scintillation | None = None
    name: str = ""


VACUUM = Material(1, name="vacuum")


@dataclass(frozen=True, eq=False, kw_only=True)
class PlainSurface:
    """A surface with four probabilities. A photon that meets none goes on to the bare boundary."""

    detect: Table | None = None
    absorb: Table | None = None
    diffuse: Table | None = None
    specular: Table | None = None
    name: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class ThinFilm:
    """A film with the index `refractive_index` + i `extinction`, such as a photocathode.

    Attributes:
        thickness_nm, thickness_mm: Give one of them.
        detect_per: What `detect` is a fraction of: the light that is absorbed, or the light that
            arrives at normal incidence.
        diffuse: The fraction of the reflected light that is diffuse.
        opaque: Whether it absorbs what it would transmit.
    """

    refractive_index: Table
    extinction: Table | None = None
    thickness_nm: float | None = None
    thickness_mm: float | None = None
    detect: Table | None = None
    detect_per: Literal["absorbed", "incident"] = "absorbed"
    diffuse: Table | None = None
    opaque: bool = False
    name: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class WavelengthShifter:
    """A surface that re-emits what it absorbs, to either side, with the probability `reemit`.

    A photon that it neither absorbs nor reflects goes on to the bare boundary.
    """

    absorb: Table | None = None
    diffuse: Table | None = None
    specular: Table | None = None
    reemit: Table | None = None
    spectrum: Distribution | float | None = None
    delay: Distribution | float = 0
    name: str = ""


@dataclass(frozen=True, eq=False)
class DichroicRow:
    """A filter's probabilities at one angle of incidence."""

    degrees: float
    _: KW_ONLY
    reflect: Table | None = None
    transmit: Table | None = None


@dataclass(frozen=True, eq=False)
class Dichroic:
    """A filter that is interpolated linearly in the angle between its rows.

    What it neither reflects nor transmits is absorbed.
    """

    rows: Sequence[DichroicRow]
    _: KW_ONLY
    name: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class AngularSurface:
    """A surface whose tables run over the angle of incidence, in degrees.

    What it neither reflects nor transmits is absorbed.
    """

    transmit: Table | None = None
    diffuse: Table | None = None
    specular: Table | None = None
    name: str = ""


Surface: TypeAlias = PlainSurface | ThinFilm | WavelengthShifter | Dichroic | AngularSurface


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    """What a type of channel makes of each photon that it accepts."""

    time_offset: Distribution | float = 0
    charge: Distribution | float = 1
