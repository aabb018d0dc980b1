"""Turns a folder of meshes into depth and normal views, with their cameras: one NPZ for each."""

import argparse
import sys
import zlib
from pathlib import Path

import numpy as np

import trilume as tl

EXTENSIONS = {".obj", ".ply", ".stl", ".gltf", ".glb"}


def save_views(mesh: tl.Mesh, path: Path, *, views: int, size: int, seed: int) -> None:
    normalization = mesh.normalizing_matrix()
    scene = tl.Scene(mesh.transformed(normalization))
    cameras = scene.make_cameras(views, seed=seed, width=size, height=size)
    maps = scene.render(cameras, color=False, depth=True, normals=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        path,
        depth=maps.depth,
        normals=maps.normals,
        K=[camera.K for camera in cameras],
        world_to_camera=[camera.world_to_camera for camera in cameras],
        normalization=normalization,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--views", type=int, default=24)
    parser.add_argument("--size", type=int, default=256)
    arguments = parser.parse_args()

    paths = sorted(
        path for path in arguments.models.rglob("*") if path.suffix.lower() in EXTENSIONS
    )
    written = 0
    for path, mesh in zip(paths, tl.load_many(paths, yield_errors=True), strict=True):
        name = f"{path.relative_to(arguments.models)}.npz"
        if isinstance(mesh, tl.Error):
            print(mesh, file=sys.stderr)
            continue
        try:
            seed = zlib.crc32(bytes(Path(name)))
            save_views(
                mesh, arguments.output / name, views=arguments.views, size=arguments.size, seed=seed
            )
            written += 1
        except tl.ArgumentError as error:
            print(f"{path}: {error}", file=sys.stderr)
    print(f"Wrote views of {written} of {len(paths)} models")
    return 0 if written == len(paths) > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
