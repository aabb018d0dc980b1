"""What bodies are made of."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any, Literal, TypeAlias

from .. import _core

Law: TypeAlias = Literal["neo_hookean", "stvk"]


@dataclass(frozen=True, kw_only=True)
class Material:
    """A material's constants, in SI units. Temperatures may be on any one scale.

    Attributes:
        young: Young's modulus.
        poisson: Poisson's ratio, from 0 up to, but not including, 0.5.
        law: The elastic law of a material that neither yields nor melts. "stvk" is the
            St Venant-Kirchhoff law.
        damping: Stiffness-proportional damping, in seconds. It resists change of shape, and leaves
            rigid motion alone.
        yield_stress: The von Mises stress at which it starts to flow.
        hardening: That stress's rise for each unit of plastic strain.
        fracture_strain: A bond that is stretched by more than this share of its length breaks.
        diffusivity: The thermal diffusivity, in m^2/s.
        solidus, liquidus: It softens from the first temperature, and is liquid from the second.
    """

    density: float
    young: float
    poisson: float
    law: Law = "neo_hookean"
    damping: float = 0
    yield_stress: float = inf
    hardening: float = 0
    fracture_strain: float = inf
    diffusivity: float = 0
    solidus: float = inf
    liquidus: float = inf


def preset_names() -> list[str]:
    """The names that `preset` and a body's `material` take."""
    return _core.preset_names()


def preset(name: str, **changes: Any) -> Material:
    """A material by name, with other values for any of its fields.

    >>> tl.softbody.preset("rubber", young=2e5).young
    200000.0
    """
    return replace(Material(**_core.preset(name)), **changes)
