"""Drives a spinning lidar between two rows of copies of a model, and saves the point cloud."""

import argparse
from pathlib import Path

import numpy as np

import trilume as tl


def make_street(model: tl.Mesh, copies: int) -> tl.Scene:
    """Instance 0 is the ground, at z = 0. The others are 3 m across, and stand on it."""
    ground = tl.Mesh([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]])
    upright = tl.rotation([90, 0, 0]) if model.up == (0, 1, 0) else np.eye(4)
    model = model.transformed(tl.scaling(3) @ upright @ model.normalizing_matrix())
    lift = -model.triangle_bounds()[0, 2]
    turns = np.random.default_rng(0).uniform(0, 360, copies)
    places = [
        tl.translation([5 * (i // 2), 6 if i % 2 else -6, lift]) @ tl.rotation([0, 0, turn])
        for i, turn in enumerate(turns)
    ]
    return tl.Scene([ground, model], [tl.scaling(100 + 3 * copies), *places], [0] + [1] * copies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path, help="a PLY or CSV file")
    parser.add_argument("--copies", type=int, default=200)
    parser.add_argument("--scans", type=int, default=10)
    arguments = parser.parse_args()

    street = make_street(tl.load(arguments.model), arguments.copies)
    sensor = tl.lidar_rays(np.linspace(-25, 15, 64), azimuth_steps=1024)
    points, instances = [], []
    for scan in range(arguments.scans):
        rays = sensor.translated([2 * scan, 0, 1.8])
        hits = street.raycast(rays, t_max=80)
        ranges = hits.t.numpy()
        seen = np.isfinite(ranges)
        points.append(rays.origins[seen] + ranges[seen, None] * rays.directions[seen])
        instances.append(hits.instance[seen])

    cloud = tl.Mesh(np.concatenate(points), attributes={"instance": np.concatenate(instances)})
    cloud.save(arguments.output)
    print(f"Wrote {len(cloud.positions):,} points from {street}")


if __name__ == "__main__":
    main()
