"""A muon crosses a tank of water lined with photomultipliers, and leaves a ring on its wall."""

import argparse
from pathlib import Path

import numpy as np
import numpy.typing as npt

import trilume as tl
from trilume import photon as ph

RADIUS, HEIGHT, PITCH = 5000, 10_000, 250

WATER = ph.Material(
    [[300, 1.349], [400, 1.339], [500, 1.335], [600, 1.332]],
    absorption_length=[[300, 60_000], [400, 150_000], [500, 40_000], [600, 4500]],
    scattering_length=[[300, 45_000], [400, 150_000], [600, 800_000]],
    name="water",
)


def line_the_tank() -> list[npt.NDArray[np.float64]]:
    """A placement for each tube. A tube looks along +y, so it is turned to look inward."""
    heights = np.arange(PITCH, HEIGHT, PITCH) - HEIGHT / 2
    turns = np.linspace(0, 360, int(2 * np.pi * RADIUS / PITCH), endpoint=False)
    barrel = [
        tl.rotation([0, 0, turn]) @ tl.translation([0, -RADIUS, z])
        for z in heights
        for turn in turns
    ]
    steps = np.arange(-RADIUS, RADIUS, PITCH)
    ends = [
        tl.translation([x, y, side * HEIGHT / 2]) @ tl.rotation([-90 * side, 0, 0])
        for side in (-1, 1)
        for x in steps
        for y in steps
        if np.hypot(x, y) < RADIUS - PITCH
    ]
    return barrel + ends


def make_detector() -> ph.Detector:
    tank = tl.shapes.cylinder(RADIUS + 250, HEIGHT + 500).transformed(tl.rotation([90, 0, 0]))
    angles = np.radians(np.linspace(-60, 90, 11))
    bulb = np.column_stack([100 * np.cos(angles), 70 * np.sin(angles)]).round(3)
    efficiency = np.array([[300, 0.05], [390, 0.27], [500, 0.15], [600, 0.02]])
    rest = np.column_stack([efficiency[:, 0], 1 - efficiency[:, 1]])
    tubes = ph.pmt(
        [[40, -180], [40, -80], *bulb],
        outside=WATER,
        glass=ph.Material(1.49, name="glass"),
        photocathode=ph.PlainSurface(detect=efficiency, absorb=rest),
        back=ph.PlainSurface(specular=0.8, absorb=0.2),
        segments=16,
        placements=line_the_tank(),
    )
    liner = ph.Solid(tank, WATER, ph.VACUUM, ph.PlainSurface(absorb=0.95, diffuse=0.05))
    response = ph.Response(
        time_offset=ph.Distribution.gaussian(0, 1.2),
        charge=ph.Distribution.gaussian(1, 0.35, low=0),
    )
    return ph.Detector([liner, tubes], responses=response)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--size", type=int, default=960, help="the picture's width")
    arguments = parser.parse_args()

    detector = make_detector()
    start, end = np.array([1200.0, 0, 0]), np.array([2400.0, 0, 0])
    muon = ph.ParticleSteps(start, end, beta=0.999, min_wavelength=300, max_wavelength=600)
    result = detector.propagate(muon, track_count=30)

    hits = result.hits.to_numpy()
    seen = hits["position"] - (start + end) / 2
    degrees = np.degrees(np.arccos(seen[:, 0] / np.linalg.norm(seen, axis=1)))
    print(f"{result.summary.photons} photons hit {result.channels.hit.sum()} tubes of {detector}")
    print(f"The ring lies at {np.median(degrees):.1f} degrees from the track")

    camera = detector.make_camera(
        width=arguments.size,
        height=arguments.size * 5 // 8,
        eye=[-3600, -1800, 600],
        look_at=[RADIUS, 200, 0],
        fov=64,
    )
    picture = detector.render_event(result.channels, camera, tracks=result.tracks, scale=(0, 20))
    picture.save(arguments.picture)


if __name__ == "__main__":
    main()
