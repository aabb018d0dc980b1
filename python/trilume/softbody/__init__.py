"""Soft bodies that bend, dent, break and melt. Units are SI, with z up and angles in degrees.

>>> sb = tl.softbody
>>> block = sb.Body(cube, 0.5, sb.Material(density=1000, young=1e5, poisson=0.3))
>>> simulation = sb.Simulation(sb.World([block]))
>>> simulation.advance_to(1.0)
>>> round(simulation.measure().center_of_mass[2], 1)
-4.9
"""

from .._errors import Diverged
from ._film import Film
from ._material import Law, Material, preset, preset_names
from ._results import Measures, Points, Reaction
from ._simulation import Simulation
from ._world import (
    Body,
    Cut,
    FilmOptions,
    Force,
    Ground,
    Heater,
    Integrator,
    Keyframe,
    Obstacle,
    Pin,
    Surface,
    World,
    load_world,
)

__all__ = [
    "Body",
    "Cut",
    "Diverged",
    "Film",
    "FilmOptions",
    "Force",
    "Ground",
    "Heater",
    "Keyframe",
    "Material",
    "Measures",
    "Obstacle",
    "Pin",
    "Points",
    "Reaction",
    "Simulation",
    "World",
    "load_world",
    "preset",
    "preset_names",
]

for _name in __all__:
    globals()[_name].__module__ = __name__

__all__ += ["Integrator", "Law", "Surface"]
