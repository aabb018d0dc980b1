"""AR, beside OpenCV's conventions and on its sample pictures."""

import gzip
import os
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from support import framework, write_cube

import trilume as tl

K = np.array([[400, 0, 159.5], [0, 400, 119.5], [0, 0, 1]])
CORNERS = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * [0.0995, 0.0745, 0]
RVECS = np.array([[2.5, 0.3, 0.2], [2.52, 0.33, 0.2], [2.54, 0.36, 0.2]])
TVEC = np.array([0.01, 0.02, 0.42])


@pytest.fixture(scope="module")
def picture():
    blocks = np.kron(np.random.default_rng(0).random((15, 20)), np.ones((10, 10)))
    return np.asarray(tl.image.gaussian(blocks, 1.2) * 255).astype(np.uint8)


def pixels_of(points, rvec):
    seen = (Rotation.from_rotvec(rvec).apply(points) + TVEC) @ K.T
    return seen[:, :2] / seen[:, 2:]


@pytest.fixture(scope="module")
def frames(picture):
    def frame(rvec):
        axes = np.column_stack([Rotation.from_rotvec(rvec).as_matrix()[:, :2], TVEC])
        to_metres = [[0.001, 0, -0.0995], [0, -0.001, 0.0745], [0, 0, 1]]
        gray = np.asarray(tl.image.warp(picture, K @ axes @ to_metres, (320, 240)))
        return np.dstack([gray] * 3)

    return np.array([frame(rvec) for rvec in RVECS])


def test_a_frame_at_a_time(picture, frames, cube):
    augmenter = tl.Augmenter(picture, cube, focal=400, color="#ff0000", device=cube.device)
    assert augmenter.target_size == pytest.approx((0.2, 0.15))
    for frame, rvec in zip(frames, RVECS, strict=True):
        seen = augmenter.update(frame)
        assert_allclose(seen.corners, pixels_of(CORNERS, rvec), atol=0.1)
        assert_allclose(seen.rvec, rvec, atol=3e-3)
        assert_allclose(
            seen.matrix[:3, :3], Rotation.from_rotvec(seen.rvec).as_matrix(), atol=1e-12
        )
        assert_allclose(seen.matrix[:3, 3], TVEC, atol=3e-4)
    x, y = seen.project([0, 0, 0.1]).round().astype(int)
    assert_allclose([x, y], pixels_of([[0, 0, 0.1]], rvec)[0], atol=1)
    assert seen.image.device == augmenter.device
    red, green, _ = seen.image[y, x].astype(int)
    assert red > green + 100

    for pose in (seen, (seen.rvec[:, None], seen.tvec)):
        assert_array_equal(augmenter.draw(frame, pose), seen.image)
    assert_allclose(augmenter.draw(frame, seen.matrix), seen.image, atol=40)
    for nothing in (None, ([np.nan] * 3, [np.nan] * 3)):
        assert_array_equal(augmenter.draw(frame, nothing), frame)
    own = frame.copy()
    assert augmenter.draw(own, seen, out=own) is own
    assert_array_equal(own, seen.image)

    lost = pickle.loads(pickle.dumps(augmenter.track(np.zeros_like(frame))))
    assert not lost.found
    assert np.isnan([*lost.corners.flat, *lost.rvec, *lost.tvec]).all()


def test_a_whole_video_from_arrays_and_from_files(picture, frames, device):
    write_cube("cube.obj")
    np.save("clip.npy", frames)
    tl.save_image("target.png", picture)
    from_arrays = tl.ar(frames, "a.y4m", target=picture, model="cube.obj", device=device)
    assert (from_arrays.frames, from_arrays.frames_found, from_arrays.losses) == (3, 3, 0)
    assert from_arrays.focal == pytest.approx(400, rel=0.02)
    assert_allclose(from_arrays.rvecs, RVECS, atol=0.01)
    assert_allclose(from_arrays.tvecs, [TVEC] * 3, atol=0.01)

    result = tl.ar("clip.npy", target="target.png", poses="p.npy", device=device)
    assert_array_equal(np.load("p.npy"), result.rows)
    assert_array_equal(result.corners, from_arrays.corners)
    options = {"model": "cube.obj", "target_height": 0.2 * 150 / 200, "device": device}
    tl.ar("clip.npy", "b.y4m", use_poses="p.npy", **options)
    assert Path("a.y4m").read_bytes() == Path("b.y4m").read_bytes()
    with pytest.raises(tl.FileError, match="never overwritten"):
        tl.ar("clip.npy", target="target.png", poses="clip.npy")


def test_a_recording_gets_one_focal_length_and_an_iterator_a_running_one(picture, frames, device):
    # The first frame faces the camera, and so shows nothing of the focal length.
    ahead = np.dstack([np.pad(picture, ((45, 45), (60, 60)))] * 3)
    clip = np.array([ahead, *frames])
    np.save("clip.npy", clip)
    for inputs in ("clip.npy", clip, list(clip)):
        result = tl.ar(inputs, "a.y4m", target=picture, device=device)
        assert result.focal == pytest.approx(400, rel=0.01)
        assert_array_equal(result.rows["focal"], [result.focal] * 4)
    assert tl.ar(iter(clip), target=picture, device=device).rows["focal"][0] == 0.9 * 320

    reader = tl.VideoReader("clip.npy", device=device)
    next(reader)
    assert tl.ar(reader, "rest.y4m", target=picture).frames == 3
    tl.ar(frames, "same.y4m", target=picture, device=device)
    assert Path("rest.y4m").read_bytes() == Path("same.y4m").read_bytes()


def test_corners_a_calibration_and_a_soft_body(frames, cube):
    soft = {"soft": True, "material": tl.softbody.preset("foam", young=2e3), "spacing": 0.02}
    corners = pixels_of(CORNERS, RVECS[0])
    options = {"corners": corners, "calibration": tl.Calibration(K), "target_width": 0.199}
    result = tl.ar(frames, "a.y4m", model=cube, device=cube.device, **options, **soft)
    assert result.target_size == pytest.approx((0.199, 0.149))
    assert_allclose(result.rvecs, RVECS, atol=3e-3)


def test_bad_arguments(picture, frames):
    with pytest.raises(tl.ArgumentError, match="too little texture"):
        tl.Augmenter(np.zeros((99, 99)))
    with pytest.raises(TypeError, match="no option 'focus'"):
        tl.Augmenter(picture, focus=400)
    with pytest.raises(tl.ArgumentError, match="need soft=True"):
        tl.Augmenter(picture, tl.shapes.box(1), loose=True)
    with pytest.raises(tl.ArgumentError, match="size needs a model"):
        tl.Augmenter(picture, size=1)
    with pytest.raises(tl.ArgumentError, match="target or corners, not both"):
        tl.Augmenter(picture, corners=np.zeros((4, 2)))
    with pytest.raises(tl.ArgumentError, match="give target, corners or use_poses"):
        tl.ar(frames)
    with pytest.raises(tl.ArgumentError, match="use_poses takes the place of corners"):
        tl.ar(frames, corners=np.zeros((4, 2)), use_poses="p.csv")
    with pytest.raises(tl.ArgumentError, match="distortion must have 4, 5, 8"):
        tl.Calibration(K, [0.1, 0, 0])
    with pytest.raises(tl.ArgumentError, match="K must be"):
        tl.Calibration(K.T)
    with pytest.raises(tl.ArgumentError, match="no image"):
        _ = tl.Augmenter(picture).track(frames[0]).image
    with pytest.warns(tl.TrilumeWarning, match="not found in any of the 3 frames"):
        assert tl.ar(frames[:, :, ::-1], target=picture).found.tolist() == [False] * 3


def test_floats_up_to_255_draw_one_warning(picture, frames, device):
    floats = tl.asarray(frames[0].astype(np.float32), device=device)
    augmenter = tl.Augmenter(picture, device=device)
    with pytest.warns(tl.TrilumeWarning, match="divide by 255"):
        augmenter.update(floats)
    assert augmenter.update(floats).found
    assert tl.Augmenter(picture, device=device).update(frames[0] / np.float32(255)).found


def test_a_still_gives_a_still(picture, frames, cube):
    tl.save_image("still.png", frames[0])
    options = {"target": picture, "model": cube, "focal": 400, "device": cube.device}
    assert tl.ar("still.png", "out.png", **options).frames_found == 1
    assert np.array_equal(tl.load_image("out.png"), tl.Augmenter(**options).update(frames[0]).image)
    with pytest.raises(TypeError, match=r"take its \.image"):
        np.asarray(next(tl.VideoReader("still.png")))


@pytest.mark.parametrize("name", ["camera.yml", "camera.xml", "camera.json"])
def test_opencv_reads_our_poses_and_we_its_calibrations(name, picture, frames):
    cv2 = framework("cv2")
    distortion = np.array(
        [0.1, -0.2, 0.003, -0.002, 0.1, 0.02, 0.01, 0.03, 1e-3, 2e-3, -1e-3, 3e-3]
    )
    storage = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    storage.write("camera_matrix", K)
    storage.write("distortion_coefficients", distortion[None])
    storage.release()
    assert_array_equal(tl.load_calibration(name).distortion, distortion)

    grid = np.dstack(np.meshgrid(np.arange(320.0), np.arange(240.0))).reshape(-1, 1, 2)
    ideal = cv2.undistortPoints(grid, K, distortion, P=K).reshape(240, 320, 2).astype(np.float32)
    bent = cv2.remap(frames[0], ideal, None, cv2.INTER_CUBIC)
    seen = tl.Augmenter(picture, calibration=name).track(bent)
    assert_allclose(seen.rvec, RVECS[0], atol=3e-3)
    expected = cv2.projectPoints(CORNERS, seen.rvec, seen.tvec, K, distortion)[0][:, 0]
    assert_allclose(seen.project(CORNERS), expected, atol=1e-9)
    assert_allclose(seen.corners, expected, atol=0.1)


@pytest.fixture
def samples():
    folder = Path(os.environ.get("TRILUME_TEST_OPENCV_DOC", "/usr/share/doc/opencv-doc"))
    if not (folder / "examples/data/graf1.png").exists():
        pytest.skip("needs the Debian package opencv-doc")
    return folder


def test_the_graf_pair(samples, device):
    data = samples / "examples/data"
    numbers = (data / "H1to3p.xml").read_text().split("<data>")[1].split("</data>")[0].split()
    truth = [[0, 0, 1], [799, 0, 1], [799, 639, 1], [0, 639, 1]] @ np.array(numbers, float).reshape(
        3, 3
    ).T
    seen = tl.Augmenter(data / "graf1.png", device=device).track(tl.load_image(data / "graf3.png"))
    assert np.linalg.norm(seen.corners - truth[:, :2] / truth[:, 2:], axis=1).mean() < 1.5


def test_a_real_box_is_held_throughout(samples, device):
    Path("box.mp4").write_bytes(gzip.decompress((samples / "opencv4/html/box.mp4.gz").read_bytes()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*ffmpeg decoded it")
        result = tl.ar("box.mp4", corners=[364, 12, 595, 68, 560, 178, 298, 100], device=device)
    assert result.frames_found == result.frames == 455
    assert result.focal == pytest.approx(640, rel=0.05)
