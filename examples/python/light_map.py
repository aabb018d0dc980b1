"""Maps how much of the light from each point of a liquid argon cell each of its sensors sees."""

import argparse
from pathlib import Path

import numpy as np

import trilume as tl
from trilume import photon as ph

SIZE = np.array([2000, 3000, 1500])


def make_detector() -> ph.Detector:
    """Eight tiles on the wall at the least x see the light that the walls have shifted to blue."""
    argon = ph.Material(
        [[128, 1.36], [200, 1.26], [430, 1.23]],
        absorption_length=20_000,
        scattering_length=[[128, 1000], [200, 20_000], [430, 600_000]],
        name="argon",
    )
    coated = ph.WavelengthShifter(
        absorb=[[300, 1], [380, 0.1]],
        diffuse=[[300, 0], [380, 0.9]],
        reemit=[[300, 0.8], [380, 0]],
        spectrum=ph.Distribution.gaussian(430, 15, low=385),
    )
    walls = ph.Solid(tl.shapes.box(SIZE), argon, ph.VACUUM, coated)
    sensitive = ph.PlainSurface(detect=[[300, 0], [380, 0.4]], absorb=[[300, 1], [380, 0.6]])
    places = [[-980, y, z] for y in (-1125, -375, 375, 1125) for z in (-375, 375)]
    tile = tl.shapes.box([10, 300, 300])
    tiles = ph.Solid(tile, ph.VACUUM, argon, sensitive, placements=places, sensor=True)
    return ph.Detector([walls, tiles])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="an NPZ file")
    parser.add_argument("--cell", type=float, default=250, help="the grid's step, in mm")
    parser.add_argument("--photons", type=float, default=1e4, help="from each point")
    arguments = parser.parse_args()

    x, y, z = (np.arange(arguments.cell / 2, side, arguments.cell) - side / 2 for side in SIZE)
    points = np.stack(np.meshgrid(x, y, z, indexing="ij"), axis=-1)
    # Each point is an event of its own, and all go in one batch.
    flashes = ph.Isotropic(points.reshape(-1, 3), photons=arguments.photons, wavelength=128)
    with tl.progress():
        channels = make_detector().propagate(flashes, hits=False).channels

    visibility = channels.count.numpy().reshape(*points.shape[:3], -1) / arguments.photons
    np.savez(arguments.output, x=x, y=y, z=z, visibility=visibility)
    seen = 100 * visibility.sum(axis=-1)
    print(f"{seen.size} points, of whose light {seen.min():.2f}% to {seen.max():.2f}% is detected")


if __name__ == "__main__":
    main()
