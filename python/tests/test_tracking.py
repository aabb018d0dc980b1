"""Tracking and video, on frames of known motion and on a stereo pair with its true disparity."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from support import framework

import trilume as tl

STEP = np.array([1.5, -0.75])


@pytest.fixture(scope="module")
def frames():
    scene = ndimage.gaussian_filter(
        np.random.default_rng(0).normal(size=(120, 160)), 2, mode="wrap"
    )
    moved = [ndimage.shift(scene, k * STEP[::-1], mode="grid-wrap") for k in range(6)]
    return np.rint(128 + 30 * np.array(moved) / scene.std()).clip(0, 255).astype(np.uint8)


def test_select_and_track_as_with_opencv(device, frames):
    mask = np.zeros((120, 160), int)
    mask[20:100, 20:140] = 256
    corners = tl.select_corners(frames[0], 40, mask=mask, device=device)
    starts = corners.positions.numpy()
    assert len(corners) == 40
    assert mask[starts[:, 1].astype(int), starts[:, 0].astype(int)].all()
    moved = tl.track_points(frames[0], frames[2], starts[:, None], device=device)
    assert moved.found.shape == (40, 1)
    assert moved.found.all()
    np.testing.assert_allclose(moved.positions[:, 0], starts + 2 * STEP, atol=0.1)
    blank = np.zeros_like(frames[0])
    assert tl.track_points(blank, blank, corners).status[0] == tl.TrackStatus.TOO_LITTLE_TEXTURE
    none = tl.select_corners(blank, device=device)
    assert tl.track_points(blank, blank, none).positions.shape == (0, 2)


def test_a_trackers_results_outlive_the_next_frame(device, frames):
    tracker = tl.Tracker(points=[[50, 60], [158.5, 30]], device=device)
    first, second = tracker.update(frames[0] / 255), tracker.update(frames[1] / 255)
    with pytest.raises(tl.ArgumentError, match="is 160x100, but the first is 160x120"):
        tracker.update(frames[2, :100])
    assert tracker.update(frames[2] / 255).frame == 2
    assert first.positions.tolist() == [[50, 60], [158.5, 30]]
    assert (second.ids.tolist(), second.lost_ids.tolist()) == ([0], [1])
    np.testing.assert_allclose(second.positions - second.previous, [STEP], atol=0.1)


def test_every_kind_of_input_gives_the_same_tracks(device, frames):
    os.mkdir("frames")
    names = [f"frames/{5 * k}.png" for k in range(len(frames))]
    for name, frame in zip(names, frames, strict=True):
        tl.save_image(name, frame)
    np.save("stack.npy", frames)
    result = tl.track(frames, features=50, device=device)
    assert (result.frames, len(result.rows)) == (6, 300)
    assert len(result.lost_rows) == sum(result.lost.values()) == result.tracks - 50
    np.testing.assert_allclose(
        np.nanmedian(np.diff(result.dense(), axis=0), (0, 1)), STEP, atol=0.02
    )
    reader = tl.VideoReader("frames", device=device)
    for inputs in (
        "frames",
        names,
        Path("stack.npy"),
        reader,
        iter(frames),
        list(tl.VideoReader(names)),
    ):
        tl.track(inputs, "t.npy", features=50, device=device)
        assert np.array_equal(np.load("t.npy"), result.rows)


@pytest.mark.parametrize(
    ("dtype", "gain", "offset", "stray"),
    [
        ("u2", 1, 8000, 8000),
        ("f4", 0.02, 293, -9999),
        ("u2", 16, 0, 65535),
        ("f4", 1e-9, -1e-7, np.nan),
    ],
)
def test_frames_of_any_range_are_tracked(device, frames, dtype, gain, offset, stray):
    values = (frames * float(gain) + offset).astype(dtype)
    values[2:, 0, 0] = stray
    places = tl.track(values, features=50, device=device).dense()[:, :50]
    errors = np.linalg.norm(places[5] - places[0] - 5 * STEP, axis=1)
    assert np.sum(errors < 0.2) >= 44


def test_a_reader_is_tracked_from_where_it_stands(device, frames):
    np.save("stack.npy", frames)
    video = tl.VideoReader("stack.npy", fps=2, device=device)
    next(video)
    result = tl.track(video, features=3)
    assert (len(result.dense()), result.rows["frame"][0], result.rows["time"][0]) == (5, 0, 0.5)
    with pytest.raises(tl.ArgumentError, match="no frames"):
        tl.track(video)


def test_an_interrupted_run_keeps_its_rows(device, frames):
    def interrupted():
        yield from frames[:3]
        raise KeyboardInterrupt

    with pytest.warns(tl.TrilumeWarning, match="so far are kept"), pytest.raises(KeyboardInterrupt):
        tl.track(interrupted(), "t.csv", draw="d.y4m", features=4, device=device)
    assert sorted(os.listdir()) == ["d.partial.y4m", "t.partial.csv"]
    assert (
        np.genfromtxt("t.partial.csv", delimiter=",", names=True)["frame"].tolist()
        == [0] * 4 + [1] * 4 + [2] * 4
    )
    os.truncate("d.partial.y4m", os.path.getsize("d.partial.y4m") - 1)
    with (
        pytest.warns(tl.TrilumeWarning, match="u.partial.npy"),
        pytest.raises(tl.ParseError, match="cut short"),
    ):
        tl.track("d.partial.y4m", "u.npy", features=4, device=device)
    assert len(np.load("u.partial.npy")) == 8


def test_video_goes_out_and_comes_back(device, frames):
    with tl.VideoWriter("a.y4m", fps=50) as video:
        for frame in frames:
            video.write(tl.asarray(frame, device=device))
    with tl.VideoReader("a.y4m", device=device) as video:
        assert (video.width, video.height, video.fps) == (160, 120, 50)
        back = list(video)
        with pytest.raises(tl.FileError, match="never overwritten"):
            tl.VideoWriter("a.y4m", like=video)
    assert [frame.time for frame in back] == [k / 50 for k in range(6)]
    np.testing.assert_allclose(back[5].image[..., 1].astype(int), frames[5], atol=1)


def test_a_partial_video_never_replaces_the_input(frames):
    with tl.VideoWriter("a.partial.y4m") as video:
        video.write(frames[0])
    with (
        tl.VideoReader("a.partial.y4m") as video,
        pytest.raises(tl.FileError, match="never overwritten"),
    ):
        tl.VideoWriter("a.y4m", like=video)
    with pytest.raises(tl.ArgumentError, match="closed"):
        next(video)
    with pytest.warns(tl.TrilumeWarning, match="never closed"):
        tl.VideoWriter("b.y4m").write(frames[0])


def test_bad_arguments_are_refused(frames):
    with pytest.raises(TypeError, match="windw"):
        tl.track(frames, windw=9)
    with pytest.raises(tl.ArgumentError, match="one image"):
        tl.track(frames[0])
    with pytest.raises(tl.ArgumentError, match="each frame must be an image"):
        tl.track(np.zeros((50, 50, 3), np.uint8))
    with pytest.raises(tl.ArgumentError, match="keep=True"):
        tl.track(frames, "t.csv").dense()
    with pytest.raises(tl.MissingFileError):
        tl.VideoReader("none.mp4")


def test_the_motorcycle_is_tracked_better_than_by_opencv(device):
    cv2 = framework("cv2")
    left, right, disparity = framework("skimage.data").stereo_motorcycle()
    first, second = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (left, right))
    starts = cv2.goodFeaturesToTrack(first, 1000, 0.01, 7)[:, 0]
    shifts = disparity[starts[:, 1].astype(int), starts[:, 0].astype(int)]
    starts, shifts = starts[np.isfinite(shifts)], shifts[np.isfinite(shifts)]

    def score(ends, kept):
        errors = np.hypot(ends[:, 0] - starts[:, 0] + shifts, ends[:, 1] - starts[:, 1])[kept]
        return kept.mean(), np.median(errors), errors.mean()

    def ours(frame):
        moved = tl.track_points(first, frame, starts, levels=5, device=device)
        return score(moved.positions.numpy(), moved.found)

    options = {"winSize": (21, 21), "maxLevel": 4}
    ends, there, _ = cv2.calcOpticalFlowPyrLK(first, second, starts, None, **options)
    back, again, _ = cv2.calcOpticalFlowPyrLK(second, first, ends, None, **options)
    returned = np.linalg.norm(back - starts, axis=1) < 0.5
    their_share, their_median, their_mean = score(
        ends, returned & (there & again).ravel().astype(bool)
    )
    share, median, mean = ours(second)
    assert share > their_share
    assert median < their_median
    assert mean < their_mean
    assert ours(np.rint(0.9 * second).astype(np.uint8))[0] > share - 0.01
