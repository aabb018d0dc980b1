"""Image kernels and the matrix product, against SciPy and NumPy in float64."""

import pickle

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
from scipy import ndimage

import trilume as tl

RANDOM = np.random.default_rng(0)
MODES = {"reflect": "mirror", "replicate": "nearest", "constant": "constant", "wrap": "wrap"}


def noise(shape, dtype=np.float32):
    return (RANDOM.random(shape) * 255).astype(dtype)


def assert_near(found, truth):
    assert found.shape == truth.shape
    if found.dtype.kind == "u":
        np.testing.assert_allclose(found, truth.clip(0, np.iinfo(found.dtype).max), atol=0.501)
    else:
        np.testing.assert_allclose(found, truth, rtol=1e-5, atol=1e-3)


@pytest.mark.parametrize("border", MODES)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_filters_match_scipy(device, border, dtype):
    pixels = noise((62, 76, 3), dtype)
    image, wide = tl.asarray(pixels, device=device), pixels.astype(float)
    mode = MODES[border]
    blurred = tl.image.gaussian(image, 1.5, border=border)
    assert (blurred.dtype, blurred.device) == (dtype, device)
    assert_near(blurred, ndimage.gaussian_filter(wide, (1.5, 1.5, 0), radius=5, mode=mode))
    assert_near(
        tl.image.box(image, 4, 3, border=border), ndimage.uniform_filter(wide, (3, 4, 1), mode=mode)
    )
    kernel = RANDOM.random((2, 5)) / 5
    truth = ndimage.correlate(wide, kernel[..., None], mode=mode)
    assert_near(tl.image.correlate(image, kernel, border=border), truth)
    gray = tl.asarray(pixels[..., 0], device=device)
    slopes = [ndimage.sobel(wide[..., 0], axis, mode=mode) for axis in (1, 0)]
    assert_near(tl.image.sobel(gray, "x", border=border), slopes[0])
    assert_near(tl.image.gradient_magnitude(gray, border=border), np.hypot(*slopes))


def test_derivatives_have_their_scale(device):
    ramp = tl.asarray(np.outer(np.arange(30), np.full(30, 2)), device=device)
    assert tl.image.gaussian_derivative(ramp, "y", 2)[15, 15] == pytest.approx(2)
    assert tl.image.scharr(ramp, "y")[15, 15] == 64
    assert tl.image.separable(ramp, [1], np.array([-1, 0, 1]))[15, 15] == 4


def test_any_view_of_an_array_is_read_rightly():
    whole = noise((3, 20, 30, 4), np.uint8)
    for view in (
        whole[1, 2:9, 3:8],
        whole[::2, :5],
        whole[0, ::-1],
        whole[0, :, ::2, 2::-1],
        whole[0, :1, :, :1],
    ):
        assert np.array_equal(tl.image.transpose(view), np.swapaxes(view, -2, -3))
    assert np.array_equal(tl.image.transpose(whole[0, ..., 0].T), whole[0, ..., 0])
    assert tl.image.gray(whole).shape == (3, 20, 30, 1)
    assert tl.image.box(np.eye(3, dtype=bool), 1).dtype == np.uint8


def test_results_go_to_out():
    image, out = noise((9, 9)), np.empty((9, 9), np.float32)
    assert tl.image.box(image, 3, out=out) is out
    assert_near(out, ndimage.uniform_filter(image.astype(float), 3, mode="mirror"))
    with pytest.raises(tl.ArgumentError, match="overlaps"):
        tl.image.box(image, 3, out=image)


def test_geometry(device):
    pixels = noise((40, 60))
    image = tl.asarray(pixels, device=device)
    assert_near(tl.image.resize(image, (20, 10)), pixels.reshape(10, 4, 20, 3).mean((1, 3)))
    levels = tl.image.pyramid(image, 4)
    assert [level.shape for level in levels] == [(40, 60), (20, 30), (10, 15), (5, 8)]
    taps = np.array([1, 4, 6, 4, 1]) / 16
    assert_near(levels[1], ndimage.correlate(pixels, np.outer(taps, taps), mode="mirror")[::2, ::2])
    moved = tl.image.warp(image, [[1, 0, 2.5], [0, 1, -1.25]], border="replicate")
    assert_near(moved, ndimage.shift(pixels, (-1.25, 2.5), order=1, mode="nearest"))


def test_filter_is_the_commands_twin(device):
    pixels = noise((31, 17, 3), np.uint8)
    PIL.Image.fromarray(pixels).save("a.png")
    np.savetxt("k.csv", [[0, 0.5], [0.25, 0]], delimiter=",")
    found = tl.filter("a.png", gray=True, box=3, kernel="k.csv", transpose=True, device=device)
    gray = np.floor(pixels @ [299, 587, 114] / 1000 + 0.5)
    mean = ndimage.uniform_filter(gray, 3, mode="mirror")
    assert_near(found, ndimage.correlate(mean, np.loadtxt("k.csv", delimiter=","), mode="mirror").T)


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [("a.png", (5, 7), np.uint16), ("a.pgm", (5, 7), np.uint16), ("a.ppm", (5, 7, 3), np.uint8)],
)
def test_files_agree_with_pillow(device, name, shape, dtype):
    pixels = RANDOM.integers(0, np.iinfo(dtype).max, shape, dtype)
    tl.save_image(name, pixels)
    with PIL.Image.open(name) as picture:
        assert np.array_equal(picture, pixels)
    loaded = tl.load_image(name, dtype=None, device=device)
    assert loaded.dtype == dtype
    assert np.array_equal(loaded, pixels)


def test_a_picture_with_alpha_is_weighted_by_it_and_a_bare_array_on_request(device):
    pixels = noise((20, 30, 4), np.uint8)
    PIL.Image.fromarray(pixels).save("a.png")
    alpha = pixels[..., 3:].astype(float)

    def blur(values):
        return ndimage.gaussian_filter(values, (1, 1, 0), radius=3, mode="mirror")

    truth = np.dstack([blur(pixels[..., :3] * alpha) / blur(alpha), blur(alpha)])
    picture = tl.load_image("a.png", device=device)
    with tl.VideoReader("a.png", device=device) as video:
        frame = next(video).image
    for same in (
        picture,
        frame,
        picture.to("cpu"),
        pickle.loads(pickle.dumps(picture)),
        tl.image.transpose(tl.image.transpose(picture)),
        tl.image.pyramid(pixels, 2, alpha=True)[0],
        tl.image.box(pixels[None], 1, alpha=True)[0],
        tl.image.resize(picture, (30, 20), out=tl.asarray(pixels * 0, device=device)),
    ):
        assert_near(tl.image.gaussian(same, 1), truth)
    assert_near(tl.filter("a.png", gaussian=1, device=device), truth)
    assert_near(tl.image.gaussian(pixels, 1, alpha=True), truth)
    for plain in (tl.image.gaussian(pixels, 1), tl.filter(picture, gaussian=1, alpha=False)):
        assert not plain.has_alpha
        assert_near(plain, blur(pixels.astype(float)))
    assert tl.image.halve(tl.image.warp(picture, np.eye(3))).has_alpha
    assert not tl.image.gray(picture).has_alpha


def test_a_rendering_knows_that_it_has_alpha(device):
    scene = tl.Scene(tl.shapes.box(1, device=device))
    camera = scene.make_camera(width=8, height=8)
    assert scene.render(camera, transparent=True).color.has_alpha
    assert scene.render([camera], transparent=True).color[0].has_alpha
    assert not scene.render(camera).color.has_alpha


def test_a_png_is_turned_upright_as_pillow_turns_it():
    picture = PIL.Image.fromarray(noise((3, 5, 3), np.uint8))
    for turn in range(1, 9):
        exif = PIL.Image.Exif()
        exif[0x112] = turn
        picture.save("a.png", exif=exif)
        with PIL.Image.open("a.png") as stored:
            assert np.array_equal(tl.load_image("a.png"), PIL.ImageOps.exif_transpose(stored))


def test_bad_images_are_refused():
    with pytest.raises(tl.ArgumentError, match=r"channels on the last axis; not \(3, 9, 9\)"):
        tl.image.gaussian(noise((3, 9, 9)), 1)
    with pytest.raises(tl.ArgumentError, match="sigma must be above 0"):
        tl.filter(noise((9, 9)), gaussian=0)
    with pytest.raises(tl.ArgumentError, match="border"):
        tl.filter(noise((9, 9)), box=3, border="mirror")
    with pytest.raises(tl.ArgumentError, match="kernel must be a matrix"):
        tl.image.correlate(noise((9, 9)), [1, 2, 1])


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((70, 33), (33, 91)),
        ((5,), (5,)),
        ((4, 5), (5,)),
        ((5,), (3, 5, 2)),
        ((900, 3, 3), (900, 3, 3)),
        ((4, 4), (50, 4, 4)),
        ((2, 1, 3, 4), (5, 4, 2)),
        ((3, 0), (0, 2)),
        ((0, 3), (3, 2)),
        ((0, 3, 3), (3, 3)),
    ],
)
def test_matmul_has_numpys_shapes(device, left, right):
    a, b = RANDOM.normal(size=left), RANDOM.normal(size=right).astype(np.float32)
    product = tl.matmul(a, b, device=device)
    assert (product.dtype, product.device) == (np.float32, device)
    assert_near(product, np.asarray(a @ b))


def test_matmul_reads_views_and_refuses_misfits():
    a = noise((3, 40, 50)) / 255
    for left, right in (
        (a[0].T, a[1]),
        (a[::-1, ::2], a[2, :, ::-1].T),
        (np.broadcast_to(a[0, 0], (4, 50)), a[0].T),
    ):
        assert_near(tl.matmul(left, right), left.astype(float) @ right)
    with pytest.raises(tl.ArgumentError, match=r"\(40, 50\) and \(40, 50\) do not fit"):
        tl.matmul(a[0], a[1])
    square = np.eye(3, dtype=np.float32)
    with pytest.raises(tl.ArgumentError, match="overlaps"):
        tl.matmul(square, square, out=square)
