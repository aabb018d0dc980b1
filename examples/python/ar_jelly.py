"""Films a poster that is shaken and tipped, and then stands a jelly on it from the film alone.

python ar_jelly.py jelly.mp4 --picture jelly.jpg
"""

import argparse

import numpy as np
import numpy.typing as npt

import trilume as tl

FPS = 30
POSTER = (560, 420)
METRES_PER_PIXEL = 0.2 / POSTER[0]

Floats = npt.NDArray[np.float64]


def paint_poster(rng: np.random.Generator) -> Floats:
    """Discs and squares of all sizes, the small over the large."""
    colors = np.array(
        [[38, 70, 83], [42, 157, 143], [233, 196, 106], [244, 241, 222], [90, 120, 190]]
    )
    y, x = np.mgrid[: POSTER[1], : POSTER[0]]
    poster: Floats = np.full((*x.shape, 3), 244.0)
    for radius in np.geomspace(70, 6, 260):
        dx, dy = x - rng.uniform(0, POSTER[0]), y - rng.uniform(0, POSTER[1])
        distance = np.hypot(dx, dy) if rng.random() < 0.5 else np.maximum(abs(dx), abs(dy))
        cover = np.clip(radius - distance, 0, 1)[..., None]
        poster += cover * (rng.choice(colors) - poster)
    return poster / 255


def pose_at(time: float) -> Floats:
    """From the poster to the camera: it is shaken for a second, and then tipped."""
    shake = 0.02 * np.sin(6 * np.pi * time) * np.sin(np.pi * np.clip(time - 0.1, 0, 1)) ** 2
    tip = 24 * np.sin(np.pi * np.clip((time - 1.3) / 1.5, 0, 1)) ** 2
    view = tl.translation([shake, 0.03, 0.36]) @ tl.rotation([125, 0, 0])
    pose: Floats = view @ tl.rotation([0, tip, 0]) @ tl.rotation([0, 0, 20 - 10 * time])
    return pose


def film(poster: Floats, time: float, width: int) -> Floats:
    """The frame of a camera whose focal length is its width."""
    height = width * 3 // 4
    lens = np.array([[width, 0, (width - 1) / 2], [0, width, (height - 1) / 2], [0, 0, 1]])
    to_metres = np.array([[1, 0, (1 - POSTER[0]) / 2], [0, -1, (POSTER[1] - 1) / 2], [0, 0, 1]])
    to_metres[:2] *= METRES_PER_PIXEL
    homography = lens @ pose_at(time)[:3, [0, 1, 3]] @ to_metres
    sheet = tl.image.gaussian(np.dstack([poster, np.ones(poster.shape[:2])]), 0.7)
    seen = np.asarray(tl.image.warp(sheet, homography, (width, height)))
    wall = np.linspace([0.80, 0.82, 0.86], [0.62, 0.63, 0.67], height)[:, None]
    return np.asarray(seen[..., :3] + wall * (1 - seen[..., 3:]))


def make_jelly() -> tl.Mesh:
    """A tall fluted mould."""
    rise = np.linspace(0, 1, 40)
    radius = (0.42 - 0.16 * rise + 0.025 * np.cos(6 * np.pi * rise)) * (1 - rise**14) ** 0.5
    mould = tl.shapes.revolve([[0, 0], *np.column_stack([radius, rise])], segments=96)
    x, y, z = np.asarray(mould.positions).T
    flutes = 1 + 0.06 * np.cos(12 * np.arctan2(x, z)) * (1 - y**6)
    return tl.Mesh(np.column_stack([x * flutes, -z * flutes, y]), mould.triangles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    parser.add_argument("--picture", help="three of the frames, side by side")
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--seconds", type=float, default=3)
    arguments = parser.parse_args()

    rng = np.random.default_rng(1)
    poster = paint_poster(rng)
    augmenter = tl.Augmenter(poster, make_jelly(), soft=True, young=14e3, color=[0.9, 0.2, 0.25])
    errors, frames = [], []
    with tl.VideoWriter(arguments.video, fps=FPS) as video:
        for time in np.arange(0, arguments.seconds, 1 / FPS):
            frame = film(poster, time, arguments.width)
            seen = augmenter.update(frame + rng.normal(0, 0.006, frame.shape), time)
            video.write(seen.image)
            frames.append(np.asarray(seen.image))
            errors.append(np.linalg.norm(seen.tvec - pose_at(time)[:3, 3]))
    print(f"The poster was placed to within {1000 * np.median(errors):.2f} mm, by the median.")
    if arguments.picture:
        chosen = [frames[int(share * len(frames))] for share in (0, 0.23, 0.68)]
        tl.save_image(arguments.picture, np.hstack(chosen))


if __name__ == "__main__":
    main()
