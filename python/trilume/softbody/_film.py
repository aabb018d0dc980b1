"""Pictures of a simulation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._camera import Camera
from .._image import Image
from ._simulation import Simulation
from ._world import FilmOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Film:
    """Takes pictures of a simulation with one fixed camera. The ground shows as its shadows.

    While no body breaks or melts, a picture costs only a refit and its rays. Options take the place
    of those in the world's `camera`.

    >>> sb = tl.softbody
    >>> simulation = sb.Simulation(sb.World([sb.Body(cube, 0.5, "rubber")], duration=0.1))
    >>> film = sb.Film(simulation, size=(32, 24))
    >>> [film.render().shape for _ in simulation.frames()]
    [(24, 32, 3), (24, 32, 3), (24, 32, 3), (24, 32, 3)]
    """

    def __init__(self, simulation: Simulation, **options: Unpack[FilmOptions]) -> None:
        if not isinstance(simulation, Simulation):
            kind = type(simulation).__name__
            raise TypeError(f"Film: simulation must be a Simulation, not {kind}")
        self._simulation = simulation._native
        self._native = _core.Film.make(self._simulation, **options)

    @property
    def camera(self) -> Camera:
        """The camera, which depends only on how the simulation started."""
        return self._native.camera()

    def render(self) -> Image:
        """The simulation as it is now: (H, W, 3) of uint8 sRGB, on its device."""
        return Image(self._native.render(self._simulation))
