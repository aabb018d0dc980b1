"""How likely an observed event is, judged by simulated ones."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import _core
from .._array import Array, asarray
from .._errors import ArgumentError
from .._types import ArrayLike
from ._results import Channels

_Readouts = Channels | ArrayLike | tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The negative logarithm of the likelihood, and what each channel adds to it.

    Attributes:
        probability: The fraction of the simulated read-outs that hit it, kept half a read-out from
            0 and from 1.
        density: The density at the observed hit, or NaN without one. Where the simulation gives
            none, it is one over the windows' size.
        relative_error: The density's relative error: 1 / sqrt(n), for the n hits that it rests on.
    """

    nll: float
    probability: Array
    density: Array
    relative_error: Array


def _arrays(function: str, readouts: _Readouts, with_charge: bool) -> dict[str, Any]:
    if isinstance(readouts, Channels):
        if readouts.time.ndim == 1:
            raise ArgumentError(f"{function}: the channels are sparse, but every channel is needed")
        return {"time": readouts.time, "charge": readouts.charge}
    if not with_charge:
        return {"time": asarray(readouts)}
    if not isinstance(readouts, tuple) or len(readouts) != 2:
        raise TypeError(
            f"{function}: with a charge_window, give Channels or a tuple (times, charges)"
        )
    return {"time": asarray(readouts[0]), "charge": readouts[1]}


def likelihood(
    simulated: _Readouts,
    observed: _Readouts,
    *,
    method: Literal["histogram", "adaptive", "kernel"] = "adaptive",
    time_window: tuple[float, float] = (-100, 1000),
    charge_window: tuple[float, float] | None = None,
    time_bins: int = 100,
    charge_bins: int = 10,
    min_time_width: float = 0.2,
    min_charge_width: float = 0.1,
    neighbors: int = 320,
    bandwidth_scale: float = 1,
    widen_tails: bool = False,
) -> Likelihood:
    """Evaluates one read-out's likelihood from many simulated ones, on their device.

    Args:
        simulated: `Channels`, with all their events and read-outs. Or times, with channels as the
            last axis; or, with a `charge_window`, a tuple of such times and charges.
        observed: One read-out, in any of those forms.
        method: Fixed bins; a bin round the observed value that widens until it holds `neighbors`
            hits; or Gaussians round the simulated hits.
        time_window, charge_window: A hit outside them counts as none, as `UNHIT_TIME` does. Without
            a window for it, charge plays no part.
        min_time_width, min_charge_width: The narrowest adaptive bin, and twice the least bandwidth.
        bandwidth_scale: Multiplies the bandwidth of Silverman's rule.
        widen_tails: Whether hits far from the mean get up to four times that.

    >>> simulated = [[1.0], [2.0], [3.0], [ph.UNHIT_TIME]]
    >>> found = ph.likelihood(simulated, [2.5], method="histogram", time_window=(0, 4), time_bins=2)
    >>> found.probability.tolist(), (3 * found.density).tolist()
    ([0.75], [1.0])
    """
    many = _arrays("likelihood", simulated, charge_window is not None)
    one = _arrays("likelihood", observed, charge_window is not None)
    if isinstance(simulated, Channels) and isinstance(observed, Channels):
        count = simulated.channel.shape[-1]
        ids = [each.channel.numpy().ravel()[:count] for each in (simulated, observed)]
        if not np.array_equal(ids[0], ids[1]):
            raise ArgumentError("likelihood: simulated and observed have different channel ids")
    return Likelihood(**_core.likelihood(many["time"].device, many, one, **locals()))


def histogram(
    simulated: _Readouts,
    *,
    time_window: tuple[float, float] = (-100, 1000),
    charge_window: tuple[float, float] | None = None,
    time_bins: int = 100,
    charge_bins: int = 10,
) -> Array:
    """Counts, as uint32, by channel and time bin, and with a `charge_window` by charge bin too."""
    many = _arrays("histogram", simulated, charge_window is not None)
    return Array(_core.histogram(many["time"].device, many, **locals()))
