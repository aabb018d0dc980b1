"""Times filters and tracking on the CPU beside OpenCV, with equal threads.

usage: python bench/opencv.py [THREADS]

It needs trilume, OpenCV and scikit-image, whose photographs are the input.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
import numpy.typing as npt
from skimage import data

import trilume as tl

Pixels = npt.NDArray[Any]
Case = tuple[str, Callable[[], object], Callable[[], object]]


def milliseconds(work: Callable[[], object]) -> float:
    """The median of at least 9 runs, once the other library's threads have stopped spinning."""
    time.sleep(0.05)
    work()
    times: list[float] = []
    while len(times) < 9 or sum(times) < 0.2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def photograph(width: int, height: int) -> Pixels:
    sources = data.astronaut(), data.coffee(), data.stereo_motorcycle()[0], data.chelsea()
    a, b, c, d = (
        cv2.resize(source, (512, 512), interpolation=cv2.INTER_AREA) for source in sources
    )
    mosaic = np.vstack([np.hstack([a, b]), np.hstack([c, d])])
    return np.tile(mosaic, (height // 1024 + 1, width // 1024 + 1, 1))[:height, :width].copy()


def filter_cases(image: Pixels) -> Iterator[Case]:
    height, width = image.shape[:2]
    kernel = np.random.default_rng(0).random((5, 5), np.float32) / 12
    turn = np.array([[0.98, 0.17, -90], [-0.17, 0.98, 200], [1e-5, 0, 1]])
    smaller = (width * 2 // 3, height * 2 // 3)

    def case(name: str, ours: Callable[..., object], theirs: Callable[..., object]) -> Case:
        out = np.array(ours(image))
        return name, partial(ours, image, out=out), partial(theirs, image, dst=out)

    if image.ndim == 3:
        yield case("grey", tl.image.gray, partial(cv2.cvtColor, code=cv2.COLOR_RGB2GRAY))
    for radius in (2, 3, 10):
        side = 2 * radius + 1
        yield case(
            f"Gaussian {side}x{side}",
            partial(tl.image.gaussian, sigma=radius / 3, radius=radius),
            partial(cv2.GaussianBlur, ksize=(side, side), sigmaX=radius / 3),
        )
    yield case("box 9x9", partial(tl.image.box, width=9), partial(cv2.blur, ksize=(9, 9)))
    yield case(
        "Sobel",
        partial(tl.image.sobel, axis="x"),
        partial(cv2.Sobel, ddepth=cv2.CV_32F, dx=1, dy=0),
    )
    yield case(
        "any 5x5",
        partial(tl.image.correlate, kernel=kernel),
        partial(cv2.filter2D, ddepth=-1, kernel=kernel),
    )
    yield case("halve", tl.image.halve, cv2.pyrDown)
    yield case("transpose", tl.image.transpose, cv2.transpose)
    flags: dict[tl.image.Interpolation, int] = {"linear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}
    for name, flag in flags.items():
        yield case(
            f"resize, {name}",
            partial(tl.image.resize, size=smaller, interpolation=name),
            partial(cv2.resize, dsize=smaller, interpolation=flag),
        )
    yield case(
        "warp",
        partial(tl.image.warp, matrix=turn),
        partial(cv2.warpPerspective, M=turn, dsize=(width, height)),
    )


def tracking_case(width: int, height: int, features: int) -> Case:
    """Selection, and tracking over 3 levels there and back."""
    first = cv2.cvtColor(photograph(width, height), cv2.COLOR_RGB2GRAY)
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), 0.1, 1) + np.array([0, 0, 2.3])
    second = cv2.warpAffine(first, motion, (width, height), borderMode=cv2.BORDER_REFLECT)

    def ours() -> object:
        return tl.track_points(first, second, tl.select_corners(first, features), levels=3)

    def theirs() -> object:
        starts = cv2.goodFeaturesToTrack(first, features, 0.01, 7)
        ends = cv2.calcOpticalFlowPyrLK(first, second, starts, None, maxLevel=2)[0]
        return cv2.calcOpticalFlowPyrLK(second, first, ends, None, maxLevel=2)

    return f"{width}x{height}, {features} features", ours, theirs


def report(title: str, cases: Iterator[Case] | list[Case]) -> None:
    print(f"\n{title:<28}{'Trilume':>9}{'OpenCV':>9}{'ratio':>7}")
    for name, ours, theirs in cases:
        our_time, their_time = milliseconds(ours), milliseconds(theirs)
        print(
            f"  {name:<26}{our_time:9.2f}{their_time:9.2f}{their_time / our_time:7.2f}", flush=True
        )


def main() -> None:
    threads = int(sys.argv[1]) if len(sys.argv) > 1 else len(os.sched_getaffinity(0))
    tl.configure(threads=threads)
    cv2.setNumThreads(threads)
    print(f"Milliseconds on {threads} threads, beside OpenCV {cv2.__version__}")
    color = photograph(3840, 2160)
    gray = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY)
    report("4K, float32 grey", filter_cases(gray.astype(np.float32)))
    report("4K, 8-bit grey", filter_cases(gray))
    report("4K, 8-bit RGB", filter_cases(color))
    report("Select and track", [tracking_case(1024, 1024, 1000), tracking_case(3840, 2160, 10000)])


if __name__ == "__main__":
    main()
