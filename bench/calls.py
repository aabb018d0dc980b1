"""What a small call costs from Python. `trilume_bench calls` measures the same from C++."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import trilume as tl

ROWS = 64
CALLS = 1000


def microseconds(call: Callable[[], object]) -> float:
    def run() -> float:
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        return (time.perf_counter() - start) / CALLS * 1e6

    run()
    return statistics.median(run() for _ in range(11))


def libraries(device: str) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    """Each with what turns a NumPy array into one of its own on the device."""
    yield "Trilume's arrays", lambda values: tl.asarray(values, device=device)
    yield "NumPy", np.asarray
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        yield "PyTorch", lambda values: torch.tensor(values, device=device)
    if device != "cpu" and importlib.util.find_spec("cupy"):
        yield "CuPy", importlib.import_module("cupy").asarray


def print_row(name: str, scene: tl.Scene, convert: Callable[[Any], Any]) -> None:
    origins = convert(np.full((ROWS, 3), [0, 0, 2], np.float32))
    directions = convert(np.full((ROWS, 3), [0, 0, -1], np.float32))
    found = scene.raycast(origins, directions).t, scene.distance(origins).distance
    if not np.array_equal(found, np.full((2, ROWS), 2)):
        raise SystemExit(f"wrong results from {name}")
    cast = microseconds(lambda: scene.raycast(origins, directions))
    measure = microseconds(lambda: scene.distance(origins))
    print(f"| Python, {scene.device}, from {name} | {cast:.1f} | {measure:.1f} |")


def main() -> None:
    print("| Caller | raycast, µs | distance, µs |\n|---|---|---|")
    for device in dict.fromkeys([tl.best_device(), "cpu"]):
        scene = tl.Scene(tl.Mesh([[-1, -1, 0], [1, -1, 0], [0, 1, 0]], [[0, 1, 2]], device=device))
        for name, convert in libraries(device):
            print_row(name, scene, convert)


if __name__ == "__main__":
    main()
