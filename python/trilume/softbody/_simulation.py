"""Soft bodies in motion."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from .. import _core
from .._mesh import Mesh
from .._types import ArrayLike, Device
from ._results import Measures, Points, Reaction, points_from
from ._world import Cut, Keyframe, World, device_for


class Simulation:
    """Fills a world's bodies with points, and moves them.

    A `body` is given by its number or its name. The same calls on the same device give the same
    bytes. One thread at a time may use a simulation.

    Args:
        device: "auto" is where the first body's mesh is. The meshes are copied there.

    Raises:
        ArgumentError: A value cannot work. The message gives one that would.
    """

    _native: _core.Simulation

    def __init__(self, world: World, *, device: Device = "auto") -> None:
        self._native = _core.Simulation.make(device_for(world, device), world)

    @classmethod
    def _wrap(cls, native: _core.Simulation) -> Simulation:
        simulation = cls.__new__(cls)
        simulation._native = native
        return simulation

    @cached_property
    def world(self) -> World:
        """A copy of the one that it was made from, with the gravity that it has now."""
        return self._native.world()

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return str(self._native.status()["device"])

    @property
    def time(self) -> float:
        return float(self._native.status()["time"])

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return int(self._native.status()["steps"])

    @property
    def time_step(self) -> float:
        """The longest step that the integrator would take now."""
        return float(self._native.status()["time_step"])

    @property
    def point_counts(self) -> tuple[int, ...]:
        """The number of points in each body."""
        return tuple(self._native.status()["point_counts"])

    def advance_to(self, time: float) -> None:
        """Goes on to a later time, which may be past the world's duration.

        After Ctrl-C it stands at some time on the way, and can go on.

        Raises:
            Diverged: It has blown up, and cannot go on.
        """
        self._native.advance_to(time=time)

    def frames(self) -> Iterator[int]:
        """Goes to each of the world's frames that is not yet past, and yields its number."""
        for frame in range(self._native.frame_count()):
            time = self._native.frame_time(frame)
            if time > self.time:
                self.advance_to(time)
            elif time < self.time:
                continue
            yield frame

    def points(self, body: int | str = 0) -> Points:
        """Its points' places, strain, stress and more, on the simulation's device."""
        return points_from(**self._native.points(body=body))

    def measure(self, body: int | str = 0) -> Measures:
        """Its mass, momentum, energy and damage."""
        return Measures(**self._native.measure(body=body))

    def reaction(self, body: int | str = 0, pin: int = 0) -> Reaction:
        """What a pin exerts against its points' bonds, weight and forces."""
        return Reaction(**self._native.reaction(body=body, pin=pin))

    def surface(self, body: int | str = 0) -> Mesh:
        """A copy of its surface as it is now. While that is its own mesh, the order is kept."""
        return Mesh._wrap(self._native.surface(body=body))

    def set_points(
        self,
        body: int | str = 0,
        *,
        displacement: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        temperature: ArrayLike | None = None,
    ) -> None:
        """Takes a value for each of `points`, or one for all. A displacement is from `rest`."""
        self._native.set_points(
            body=body, displacement=displacement, velocity=velocity, temperature=temperature
        )

    def set_gravity(self, gravity: ArrayLike) -> None:
        self._native.set_gravity(gravity=gravity)
        vars(self).pop("world", None)

    def move_pin(self, body: int | str, pin: int, target: Keyframe) -> None:
        """Replaces the rest of a pin's path by a move from where it is now."""
        self._native.move_pin(body=body, pin=pin, target=target)

    def cut(self, body: int | str, cut: Cut) -> None:
        """Cuts now, whatever `cut.time` is."""
        self._native.cut(body=body, cut=cut)

    def __repr__(self) -> str:
        return (
            f"<Simulation on {self.device}: {sum(self.point_counts):,} points at {self.time:g} s>"
        )
