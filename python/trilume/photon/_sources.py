"""Where photons come from. Sources that name one event share it, in their order."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, TypeAlias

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
        photons: How many each position emits.
    """

    position: ArrayLike
    _: KW_ONLY
    photons: int | float
    wavelength: Distribution | float
    time: Distribution | float = 0
    event: int = 0


@dataclass(frozen=True, eq=False)
class Beam:
    """Parallel light from a disc. Without a polarisation, each photon's is random."""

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
        polarization: Only the component perpendicular to the direction counts. Without it, each
            photon's is random.
        weight: Weights run from 0 to 1.
        event: Event ids, which may come in any order.
        photon, step: With these, a photon that was stopped goes on as if it never had been.
        copies: How many times each is emitted.
    """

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
        beta: The speed as a fraction of light's. Without it, a step takes no time.
        energy: The energy deposited, in MeV.
        time: The time at the start of the step.
        charge: The particle's charge, in elementary charges. It is 1 without this.
        material: One of the detector's materials. Without it, each step has that at its midpoint.
        min_wavelength, max_wavelength: The range of Cherenkov light.
    """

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
    return _core.load_photons(path, device)


def load_steps(path: FilePath, *, device: Device = "auto") -> ParticleSteps:
    """Reads an NPY or CSV file of particle steps."""
    return _core.load_steps(path, device)


def whole(count: Any) -> Any:
    """Lets a count be written as 1e7."""
    return int(count) if isinstance(count, float) and count.is_integer() else count


def prepared(source: object, material_names: dict[int, str], function: str) -> object:
    """Returns a source in the form that the library reads."""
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
