"""What a simulation tells of a body."""

from dataclasses import dataclass

from .._array import Array, asarray
from .._core import Tensor
from .._types import Vector


@dataclass(frozen=True, eq=False, repr=False)
class Points:
    """A copy of a body's points, always in the same order. Numbers are float32 unless it says.

    Attributes:
        rest, position: (N, 3): where each started, and where it is; float64 for a far body.
        velocity: (N, 3).
        force: (N, 3): the sum of those from its bonds.
        von_mises: The von Mises measure of `stress`.
        piece: int32. Points that bonds join have one number, counting from 0.
        strain: (N, 6): the Green strain, as xx, yy, zz, xy, yz and zx. In a material that can melt,
            it is only the elastic part.
        stress: (N, 6): the Cauchy stress, in the same order.
    """

    rest: Array
    position: Array
    velocity: Array
    force: Array
    volume: Array
    von_mises: Array
    plastic_strain: Array
    temperature: Array
    piece: Array
    strain: Array
    stress: Array

    def __len__(self) -> int:
        return len(self.volume)

    def __repr__(self) -> str:
        return f"<Points on {self.volume.device}: {len(self):,}>"


@dataclass(frozen=True)
class Measures:
    """Sums over a body.

    Attributes:
        angular_momentum: It is taken about the centre of mass.
        bounds: The lowest and highest corner round its points.
    """

    volume: float
    mass: float
    center_of_mass: Vector
    momentum: Vector
    angular_momentum: Vector
    kinetic_energy: float
    elastic_energy: float
    bounds: tuple[Vector, Vector]
    pieces: int
    broken_bonds: int
    molten_points: int


@dataclass(frozen=True)
class Reaction:
    """What a pin exerts to hold its points. The torque is about its centre."""

    force: Vector
    torque: Vector


def points_from(origin: Vector, **tensors: Tensor) -> Points:
    arrays = {name: Array(tensor) for name, tensor in tensors.items()}
    if any(origin):
        for name in ("rest", "position"):
            arrays[name] = asarray(arrays[name].numpy() + origin, device=arrays[name].device)
    return Points(**arrays)
