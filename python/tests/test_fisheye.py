"""Fisheye lenses and calibration files, beside OpenCV's."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import framework

import trilume as tl

K = np.array([[260, 0, 321.5], [0, 262, 238.0], [0, 0, 1]])
D = np.array([-0.04, 0.02, -0.006, 0.001])
CORNERS = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * [0.0995, 0.0745, 0]
RVEC = np.array([2.7, 0.2, -0.9])
TVEC = np.array([0.2, 0.03, 0.22])


@pytest.fixture(scope="module")
def picture():
    blocks = np.kron(np.random.default_rng(0).random((15, 20)), np.ones((10, 10)))
    return np.asarray(tl.image.gaussian(blocks, 1.2) * 255).astype(np.uint8)


@pytest.fixture(scope="module")
def frame(picture):
    cv2 = framework("cv2")
    grid = np.dstack(np.meshgrid(np.arange(640.0), np.arange(480.0))).reshape(-1, 1, 2)
    axes = np.column_stack([cv2.Rodrigues(RVEC)[0][:, :2], TVEC])
    to_plane = axes @ [[0.001, 0, -0.0995], [0, -0.001, 0.0745], [0, 0, 1]]
    on_plane = cv2.fisheye.undistortPoints(grid, K, D)
    places = cv2.perspectiveTransform(on_plane, np.linalg.inv(to_plane)).reshape(480, 640, 2)
    return cv2.remap(picture, places.astype(np.float32), None, cv2.INTER_CUBIC)


def pixels_of(points, seen, alpha=0.0):
    pixels, _ = framework("cv2").fisheye.projectPoints(
        points[:, None], seen.rvec, seen.tvec, K, D, alpha=alpha
    )
    return pixels[:, 0]


def test_the_pose_and_the_model_agree_with_opencv(picture, frame, cube):
    camera = tl.Calibration(K, D, lens="fisheye")
    augmenter = tl.Augmenter(picture, cube, calibration=camera, color="#f00000", device=cube.device)
    seen = augmenter.update(frame)
    assert_allclose(seen.rvec, RVEC, atol=5e-3)
    assert_allclose(seen.tvec, TVEC, atol=5e-4)
    assert_allclose(seen.corners, pixels_of(CORNERS, seen), atol=0.3)
    assert_allclose(seen.project(CORNERS), pixels_of(CORNERS, seen), atol=1e-9)

    rgb = np.asarray(seen.image).astype(int)
    rows, columns = np.nonzero(rgb[..., 0] > rgb[..., 1] + 40)
    steps = np.linspace(-0.05, 0.05, 11)
    box = pixels_of(np.stack(np.meshgrid(steps, steps, steps + 0.05), -1).reshape(-1, 3), seen)
    assert_allclose([columns.min(), rows.min()], box.min(axis=0), atol=1.5)
    assert_allclose([columns.max(), rows.max()], box.max(axis=0), atol=1.5)


def test_skew_is_opencvs_alpha():
    skewed = K + np.array([[0, 2.6, 0], [0, 0, 0], [0, 0, 0]])
    camera = pickle.loads(pickle.dumps(tl.Calibration(skewed, D, lens="fisheye")))
    assert_array_equal(camera.K, skewed)
    assert_array_equal(camera.distortion, D)
    seen = tl.Sighting(True, np.zeros((4, 2)), RVEC, TVEC, camera, 0)
    assert_allclose(seen.project(CORNERS), pixels_of(CORNERS, seen, alpha=0.01), atol=1e-9)


def test_a_file_needs_its_lens_and_code_does_not(picture, frame):
    Path("camera.json").write_text(f'{{"K": {K.tolist()}, "D": {D.tolist()}}}')
    with pytest.raises(tl.ParseError, match="--lens fisheye"):
        tl.Augmenter(picture, calibration="camera.json")
    result = tl.ar([frame], target=picture, calibration="camera.json", lens="fisheye")
    assert_allclose(result.rvecs[0], RVEC, atol=5e-3)
    assert tl.load_calibration("camera.json", lens="pinhole").lens == "pinhole"
    assert tl.Calibration(K, D).lens == "pinhole"
    with pytest.raises(tl.ArgumentError, match="lens contradicts"):
        tl.Augmenter(picture, calibration=tl.Calibration(K, D), lens="fisheye")
    with pytest.raises(tl.ArgumentError, match="4 numbers for a fisheye"):
        tl.Calibration(K, [*D, 0.1], lens="fisheye")


@pytest.mark.parametrize("name", ["camera.yml", "camera.xml", "camera.json"])
@pytest.mark.parametrize("query", ["", "?base64"])
def test_whatever_file_storage_writes_is_read(name, query):
    cv2 = framework("cv2")
    storage = cv2.FileStorage(name + query, cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.writeComment("flags: +fix_skew")
    storage.write("fisheye_model", 1)
    storage.write("camera_matrix", K)
    storage.write("distortion_coefficients", D[:, None].astype(np.float32))
    storage.write("image_points", np.ones((3, 50, 2), np.float32))
    storage.release()
    camera = tl.load_calibration(name)
    assert (camera.lens, camera.size) == ("fisheye", (640, 480))
    assert_array_equal(camera.K, K)
    assert_allclose(camera.distortion, D, rtol=1e-7)
