"""Finds where a flash took place, by simulating flashes until one explains the sensors' times."""

import argparse

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize

import trilume as tl
from trilume import photon as ph

PHOTONS = 8000
# One propagation of so many times the light is read out again and again, each time thinned.
EXCESS = 20


def make_detector(sensors: int = 200, radius: float = 2000) -> ph.Detector:
    oil = ph.Material(1.5, absorption_length=15_000, scattering_length=20_000, name="oil")
    z = 1 - (2 * np.arange(sensors) + 1) / sensors
    turns = np.pi * (3 - np.sqrt(5)) * np.arange(sensors)
    lattice = np.column_stack(
        [np.sqrt(1 - z**2) * np.cos(turns), np.sqrt(1 - z**2) * np.sin(turns), z]
    )
    vessel = ph.Solid(tl.shapes.icosphere(radius + 300), oil, ph.VACUUM, ph.PlainSurface(absorb=1))
    ball = tl.shapes.icosphere(150, subdivisions=2)
    cathode = ph.PlainSurface(detect=0.3, absorb=0.7)
    balls = ph.Solid(ball, ph.VACUUM, oil, cathode, placements=radius * lattice, sensor=True)
    jitter = ph.Response(time_offset=ph.Distribution.gaussian(0, 1))
    return ph.Detector([vessel, balls], responses=jitter)


def fit(detector: ph.Detector, observed: ph.Channels) -> npt.NDArray[np.float64]:
    def badness(position: npt.NDArray[np.float64]) -> float:
        # The seed stays the same, so that near positions get nearly the same noise.
        simulated = detector.propagate(
            ph.Isotropic(position, photons=EXCESS * PHOTONS, wavelength=420),
            hits=False,
            weighted=True,
            readouts=200,
            acceptance=1 / EXCESS,
        ).channels
        return ph.likelihood(simulated, observed, time_window=(-5, 40), neighbors=30).nll

    # The middle of the light lies between the detector's centre and the flash.
    guess = np.average(detector.channel_positions, axis=0, weights=observed.charge.numpy().ravel())
    simplex = guess + 300 * np.vstack([np.zeros(3), np.eye(3)])
    options = {"initial_simplex": simplex, "xatol": 10, "fatol": np.inf}
    return np.asarray(minimize(badness, guess, method="Nelder-Mead", options=options).x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--at", type=float, nargs=3, default=[600, -400, 900], help="in mm")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    detector = make_detector()
    flash = ph.Isotropic(arguments.at, photons=PHOTONS, wavelength=420)
    observed = detector.propagate(flash, seed=arguments.seed).channels
    found = fit(detector, observed)
    miss = np.linalg.norm(found - arguments.at)
    print(f"From {observed.hit.sum()} sensors: {found.round()}, which is {miss:.0f} mm off")


if __name__ == "__main__":
    main()
