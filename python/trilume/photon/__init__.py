"""Optical photons in detectors. Lengths are in mm, times in ns, and wavelengths in nm.

>>> water = ph.Material(1.33, absorption_length=5000)
>>> cathode = ph.PlainSurface(detect=1)
>>> ball = ph.Solid(tl.shapes.icosphere(5000), water, ph.VACUUM, cathode, sensor=True)
>>> result = ph.Detector(ball).propagate(ph.Isotropic([0, 0, 0], photons=100_000, wavelength=400))
>>> round(result.summary.fates.detected / result.summary.photons, 2)
0.37
"""

from ._detector import Detector, HybridPicture, RunOptions
from ._experiment import Experiment, load_experiment
from ._likelihood import Likelihood, histogram, likelihood
from ._mpi import run_shards
from ._optics import (
    VACUUM,
    AngularSurface,
    Component,
    Dichroic,
    DichroicRow,
    Distribution,
    Material,
    PlainSurface,
    Response,
    Scintillation,
    Surface,
    Table,
    ThinFilm,
    WavelengthShifter,
)
from ._results import UNHIT_TIME, Channels, Fates, Flag, Photons, Result, Summary
from ._solids import Solid, pmt
from ._sources import Beam, GivenPhotons, Isotropic, ParticleSteps, Source, load_photons, load_steps

SPEED_OF_LIGHT = 299.792458
"""In mm/ns."""

__all__ = [
    "AngularSurface",
    "Beam",
    "Channels",
    "Component",
    "Detector",
    "Dichroic",
    "DichroicRow",
    "Distribution",
    "Experiment",
    "Fates",
    "Flag",
    "GivenPhotons",
    "HybridPicture",
    "Isotropic",
    "Likelihood",
    "Material",
    "ParticleSteps",
    "Photons",
    "PlainSurface",
    "Response",
    "Result",
    "RunOptions",
    "Scintillation",
    "Solid",
    "Summary",
    "ThinFilm",
    "WavelengthShifter",
    "histogram",
    "likelihood",
    "load_experiment",
    "load_photons",
    "load_steps",
    "pmt",
    "run_shards",
]

for _name in __all__:
    globals()[_name].__module__ = __name__

__all__ += ["SPEED_OF_LIGHT", "UNHIT_TIME", "VACUUM", "Source", "Surface", "Table"]
