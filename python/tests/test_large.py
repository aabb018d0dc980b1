"""Ten times the usual sizes, where offsets pass 32 bits. The benchmarks do the same for import,
photons and soft bodies."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import framework

import trilume as tl

pytestmark = pytest.mark.skipif(
    not os.environ.get("TRILUME_LONG_TESTS"), reason="needs TRILUME_LONG_TESTS, and a GPU of 80 GB"
)


@pytest.fixture
def torch(gpu):
    torch = framework("torch")
    torch.manual_seed(0)
    with torch.device(gpu):
        yield torch
    torch.cuda.empty_cache()
    tl.release_cached_memory()


def test_72_million_triangles(torch, gpu):
    scene = tl.Scene(tl.shapes.torus(1, 0.4, segments=9000, tube_segments=4000, device=gpu))

    def true_distance(points):
        return (points[:, [0, 2]].norm(dim=1) - 1).hypot(points[:, 1]) - 0.4

    # From the middle of the tube, so every ray must hit.
    origin = torch.tensor([1.0, 0, 0])
    directions = torch.randn(200_000_000, 3)
    t = torch.from_dlpack(scene.raycast(origin, directions).t)
    assert true_distance(origin + t[:, None] * directions).abs().max() < 1e-5

    points = torch.rand(10_000_000, 3) * 3 - 1.5
    found = torch.from_dlpack(scene.distance(points, signed=True).distance)
    assert (found - true_distance(points)).abs().max() < 1e-5

    camera = scene.make_camera(width=16384, height=12288, eye=[0, 9, 0], up=[0, 0, 1])
    picture = scene.render(camera, depth=True, samples=1)
    assert torch.from_dlpack(picture.depth).min().item() == pytest.approx(8.6, abs=1e-4)
    assert torch.from_dlpack(picture.color)[-1, -1].tolist() == [240, 241, 243]


def test_a_billion_vertices(torch):
    points = torch.rand(10**9, 3)
    moved = torch.from_dlpack(tl.transform_points(tl.translation([1, 2, 3]), points))
    assert torch.equal(moved, points + torch.tensor([1.0, 2, 3]))


@pytest.mark.parametrize(("kind", "channels"), [("float32", 1), ("uint8", 3)])
def test_images_of_a_billion_pixels(torch, kind, channels):
    image = torch.randint(0, 256, (30_000, 36_000, channels), dtype=getattr(torch, kind))
    corner = image[-200:, -200:].cpu().numpy()
    for work in (
        tl.image.gray,
        tl.image.halve,
        tl.image.transpose,
        lambda values: tl.image.gaussian(values, 2),
        lambda values: tl.image.gaussian(values, 30, radius=40),
        lambda values: tl.image.resize(values, (values.shape[1] // 4, values.shape[0] // 4)),
        lambda values: tl.image.warp(values, [[1, 0, -0.5], [0, 1, 0.25]]),
    ):
        last = torch.from_dlpack(work(image))[-30:, -30:].cpu().numpy()
        assert_allclose(last, np.asarray(work(corner))[-30:, -30:], atol=1e-3)


@pytest.mark.parametrize("side", [16_384, 26_000])
def test_large_products(torch, side):
    a, b = torch.randn(side, side), torch.randn(side, side)
    last = torch.from_dlpack(tl.matmul(a, b))[-64:, -64:]
    truth = a[-64:].double() @ b[:, -64:].double()
    assert (last - truth).norm() / truth.norm() < 5e-6


def test_tracking_100_000_features_in_85_megapixels(torch, gpu):
    frame = torch.from_dlpack(tl.image.gaussian(torch.rand(6912, 12288), 2))
    tracker = tl.Tracker(100_000, device=gpu)
    tracker.update(frame)
    tracks = tracker.update(frame.roll((3, -2), (0, 1)))
    steps = np.asarray(tracks.positions - tracks.previous)[np.asarray(tracks.ages) == 1]
    assert len(steps) > 99_000
    assert np.quantile(np.abs(steps - [-2, 3]), 0.99) < 0.02


def test_ar_in_8k_with_4_million_triangles(torch, gpu):
    blocks = torch.rand(30, 40).kron(torch.ones(100, 100))
    frame = torch.nn.functional.pad(blocks, (1800, 1880, 700, 620))
    ball = tl.shapes.sphere(1, segments=2000, device=gpu)
    augmenter = tl.Augmenter(blocks, ball, focal=7000, color=[1, 0, 0], device=gpu)
    for _ in range(2):
        seen = augmenter.update(frame)
        assert_allclose(seen.corners[[0, 2]], [[1800, 700], [5799, 3699]], atol=0.3)
    red, green, _ = seen.image[2200, 3800].astype(int)
    assert red > green + 100
