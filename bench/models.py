"""Times reading a folder of GLB files, with their textures decoded, beside trimesh.

usage: python bench/models.py FOLDER [DEVICE]

It needs trilume, trimesh and Pillow. It also measures the memory of a mesh that is placed 6,000
times.
"""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import trimesh

import trilume as tl

RUNS = 5
PLACEMENTS = 6000
CORES = len(os.sched_getaffinity(0))
SPAWN = multiprocessing.get_context("spawn")


def read_with_trimesh(path: Path) -> int:
    """Returns the number of triangles, with every instance counted."""
    scene = trimesh.load(path, force="scene", process=False)
    for geometry in scene.geometry.values():
        material = getattr(geometry.visual, "material", None)
        for slot in ["baseColor", "metallicRoughness", "normal", "occlusion", "emissive"]:
            # Pillow decodes a picture only when it is asked to, and then only once.
            if (picture := getattr(material, f"{slot}Texture", None)) is not None:
                picture.load()
    placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
    return sum(len(getattr(geometry, "faces", ())) for geometry in placed)


def decode_and_count(model: tl.Model) -> int:
    for image in model.images():
        if image is None:
            raise SystemExit("a texture could not be decoded")
    return model.triangle_count


def agreed_counts(paths: Iterable[Path], read: Callable[[Path], int]) -> dict[Path, int]:
    """Leaves out the files that trimesh reads otherwise, as it does those with GPU instances."""
    counts = {}
    for path in paths:
        ours, theirs = read(path), read_with_trimesh(path)
        if ours == theirs:
            counts[path] = ours
        else:
            print(f"Left out: {path.name}, with {ours} triangles here and {theirs} in trimesh")
    return counts


def seconds(read_all: Callable[[], Iterable[int]], expected: list[int]) -> float:
    """The median of several runs, after one that warms the caches and starts the workers."""
    times = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        counts = list(read_all())
        times.append(time.perf_counter() - start)
        if counts != expected:
            raise SystemExit("the counts of triangles differ")
    return statistics.median(times[1:])


def compare_reading(folder: Path, device: str) -> None:
    def read(path: Path) -> int:
        return decode_and_count(tl.load_model(path, device=device))

    counts = agreed_counts(sorted(folder.rglob("*.glb")), read)
    paths = list(counts)
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    print(f"{len(paths)} files, {megabytes:.0f} MB, on {device} with {CORES} cores\n")
    print("| Reader | Seconds |\n|---|---|")
    with ThreadPoolExecutor(CORES) as threads, ProcessPoolExecutor(CORES, SPAWN) as processes:
        readers: dict[str, Callable[[], Iterable[int]]] = {
            "`tl.load_model`, file by file": lambda: map(read, paths),
            "`tl.load_models`": lambda: map(decode_and_count, tl.load_models(paths, device=device)),
            f"`tl.load_model`, {CORES} threads": lambda: threads.map(read, paths),
            "trimesh, file by file": lambda: map(read_with_trimesh, paths),
            f"trimesh, {CORES} processes": lambda: processes.map(read_with_trimesh, paths),
        }
        for name, read_all in readers.items():
            print(f"| {name} | {seconds(read_all, list(counts.values())):.3f} |")


def peak_megabytes(path: Path) -> tuple[int, float]:
    """The triangles in a model's scene, and this process's peak memory once it has built that."""
    scene = tl.Scene(tl.load_model(path, device="cpu"))
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return scene.triangle_count, int(peak) * 1024 / 1e6


def compare_memory() -> None:
    mesh = tl.shapes.icosphere(1, subdivisions=7, device="cpu")
    print(
        "\n| Placements | Triangles | Peak MB of a process that builds the scene |\n|---|---|---|"
    )
    for count in [1, PLACEMENTS]:
        nodes = [
            tl.Node(mesh=0, translation=(3 * (i % 80), 3 * (i // 80), 0)) for i in range(count)
        ]
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, SPAWN) as process:
            path = Path(folder) / "placed.glb"
            tl.Model(mesh, nodes).save(path)
            triangles, peak = process.submit(peak_megabytes, path).result()
        print(f"| {count:,} | {triangles:,} | {peak:.0f} |")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        raise SystemExit(__doc__)
    warnings.simplefilter("ignore")
    compare_reading(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) == 3 else "cpu")
    compare_memory()


if __name__ == "__main__":
    main()
