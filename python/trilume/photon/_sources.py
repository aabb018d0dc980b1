"""Where photons come from. Sources that name one event share it, in their order."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np

from .. import _core
from .._errors import ArgumentError
from .._types import ArrayLike, Device, FilePath
from ._optics import Distribution, Material
from ._results import Photons


@dataclass(frozen=True, eq=False)
class Isotropic:
    """A point of light.

    Attributes:
        position: (3,); or (N, 3), each an event of its own, numbered from `event`.
        photons: From each position.
    """

    _kind: ClassVar[str] = "Isotropic"
    position: ArrayLike
    _: KW_ONLY
    photons: int | float
    wavelength: Distribution | float
    time: Distribution | float = 0
    event: int = 0


@dataclass(frozen=True, eq=False)
class Beam:
    """Parallel light from a disc. Without a polarisation, each photon's is random."""

    _kind: ClassVar[str] = "Beam"
    position: ArrayLike
    direction: ArrayLike
    _: KW_ONLY
    photons: int | float
    wavelength: Distribution | float
    polarization: ArrayLike | None = None
    radius: float = 0
    time: Distribution | float = 0
    event: int = 0


@dataclass(frozen=True, eq=False)
class GivenPhotons:
    """Photons from arrays of any library and device. One value serves for all of them.

    Attributes:
        position, direction: (N, 3). Directions may have any length.
        polarization: Its part across the direction counts. Without it, each is random.
        weight: From 0 to 1.
        event: In any order.
        photon, step: With these, a photon that was stopped goes on as if it never had been.
        copies: How many times each is emitted.
    """

    _kind: ClassVar[str] = "GivenPhotons"
    position: ArrayLike
    direction: ArrayLike
    wavelength: ArrayLike
    _: KW_ONLY
    polarization: ArrayLike | None = None
    time: ArrayLike | None = None
    weight: ArrayLike | None = None
    flags: ArrayLike | None = None
    event: ArrayLike | None = None
    photon: ArrayLike | None = None
    step: ArrayLike | None = None
    copies: int = 1


@dataclass(frozen=True, eq=False)
class ParticleSteps:
    """The straight steps of charged particles, which make Cherenkov light and scintillate.

    Attributes:
        start, end: (N, 3).
        beta: Speed as a share of light's. Without it, a step takes no time.
        energy: Deposited, in MeV.
        time: At the start.
        charge: In elementary charges; 1 without it.
        material: One of the detector's. Without it, that at each step's middle.
        min_wavelength, max_wavelength: The range of Cherenkov light.
    """

    _kind: ClassVar[str] = "ParticleSteps"
    start: ArrayLike
    end: ArrayLike
    _: KW_ONLY
    beta: ArrayLike | None = None
    energy: ArrayLike | None = None
    time: ArrayLike | None = None
    charge: ArrayLike | None = None
    event: ArrayLike | None = None
    material: Material | str | None = None
    min_wavelength: float = 200
    max_wavelength: float = 800


Source: TypeAlias = Isotropic | Beam | GivenPhotons | ParticleSteps | Photons


def load_photons(path: FilePath, *, device: Device = "auto") -> GivenPhotons:
    """Reads an NPY or CSV file of photons."""
    return GivenPhotons(**_core.load_photons(path, device)[1])


def load_steps(path: FilePath, *, device: Device = "auto") -> ParticleSteps:
    """Reads an NPY or CSV file of particle steps."""
    return ParticleSteps(**_core.load_steps(path, device)[1])


def whole(count: Any) -> Any:
    """Lets a count be written as 1e7."""
    return int(count) if isinstance(count, float) and count.is_integer() else count


def source_from(kind: str, values: dict[str, Any]) -> Source:
    kinds: dict[str, Any] = {
        each._kind: each for each in (Isotropic, Beam, GivenPhotons, ParticleSteps)
    }
    for name in ("wavelength", "time") if "photons" in values else ():
        x, cumulative = values[name]
        values[name] = x[0] if x[0] == x[-1] else Distribution(np.array(x), np.array(cumulative))
    source: Source = kinds[kind](**values)
    return source


def prepared(source: object, material_names: dict[int, str], function: str) -> object:
    """In the form that the library reads."""
    if isinstance(source, Photons):
        names = [field.name for field in fields(GivenPhotons) if field.name != "copies"]
        return GivenPhotons(**{name: getattr(source, name) for name in names})
    if isinstance(source, Isotropic | Beam):
        return replace(source, photons=whole(source.photons))
    if isinstance(source, ParticleSteps) and isinstance(source.material, Material):
        if id(source.material) not in material_names:
            raise ArgumentError(f"{function}: the steps' material is not one of the detector's")
        return replace(source, material=material_names[id(source.material)])
    if not isinstance(source, GivenPhotons | ParticleSteps):
        raise TypeError(
            f"{function}: a source must be one of trilume.photon, not {type(source).__name__}"
        )
    return source
