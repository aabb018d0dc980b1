import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import CUBE_POSITIONS, cube_distance

import trilume as tl


def test_hits_name_the_place_that_they_reach(scene):
    directions = np.random.default_rng(0).normal(size=(500, 3))
    hits = scene.raycast([0, 0, 0], directions)
    assert_allclose(hits.t, 1 / np.abs(directions).max(axis=1), rtol=1e-5)
    corners = scene.meshes[0].positions[scene.meshes[0].triangles[hits.triangle.numpy()]]
    weights = np.column_stack([1 - np.sum(hits.uv, axis=1), hits.uv])
    assert_allclose(
        np.einsum("nc,nca->na", weights, corners), hits.t[:, None] * directions, atol=1e-5
    )


def test_intervals_and_skips(scene):
    ray = [0.25, 0.5, 5], [[0, 0, -1]] * 2
    assert scene.raycast(*ray, t_min=4.5).t.tolist() == [6, 6]
    assert scene.raycast(*ray, intervals=[[0, 3], [5, 9]]).t.tolist() == [np.inf, 6]
    assert scene.raycast(*ray, skip_triangles=scene.raycast(*ray).triangle).t.tolist() == [6, 6]
    assert scene.raycast_count(*ray, t_max=5).tolist() == [1, 1]
    assert scene.raycast_any(*ray, intervals=[0, 3]).tolist() == [False, False]
    assert scene.raycast_all(*ray).hits.t.tolist() == [4, 6, 4, 6]
    with pytest.raises(
        tl.ArgumentError, match=r"skip_triangles has the shape \(3,\), where \(2,\)"
    ):
        scene.raycast(*ray, skip_triangles=[0, 1, 2])
    with pytest.raises(TypeError, match="t_max must be a number"):
        scene.raycast(*ray, t_max=np.inf * 1j)


def test_distances_and_grids(scene):
    axes = np.linspace(-2, 1.5, 4), np.linspace(-0.3, 3, 5), np.linspace(0.1, 2, 6)
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    box, truth = [points[0, 0, 0], points[-1, -1, -1]], cube_distance(points)
    assert_allclose(scene.distance(points).distance, np.abs(truth), atol=1e-6)
    assert_allclose(scene.distance(points, sign="winding").distance, truth, atol=1e-6)
    assert_allclose(scene.distance_grid((4, 5, 6), box=box, signed=True), truth, atol=1e-6)
    assert_array_equal(scene.contains_grid((4, 5, 6), box=box), truth < 0)
    assert_array_equal(scene.contains(points, sign="visibility"), truth < 0)
    assert_array_equal(
        np.isinf(scene.distance(points, max_distance=0.7).distance), np.abs(truth) > 0.7
    )
    with pytest.raises(tl.ArgumentError, match="signed is False, but sign is"):
        scene.distance(points, signed=False, sign="winding")
    assert scene.choose_sign_rule() == "crossings"
    with pytest.raises(tl.ArgumentError, match="sign must be one of 'auto', 'crossings'"):
        scene.contains(points, sign="parity")


def test_samples(scene):
    assert_allclose(cube_distance(scene.sample_surface(100).point), 0, atol=1e-6)
    near = cube_distance(scene.sample_near_surface(5000, 0.01).point)
    assert np.std(near) == pytest.approx(0.01, rel=0.1)
    anywhere = scene.sample_box(5000, seed=3)
    assert 1.09 < np.abs(anywhere).max() <= np.float32(1.1)
    assert_array_equal(scene.sample_box(5, seed=3, first=10), anywhere[10:15])
    assert not np.array_equal(scene.sample_box(5, seed=4), anywhere[:5])
    with pytest.raises(TypeError, match="seed must be an integer"):
        scene.sample_box(5, seed=None)


def test_instances_move_and_survive_pickling(cube):
    small = cube.transformed(tl.scaling(0.5)).to("cpu")
    scene = tl.Scene([cube, small], [tl.translation([x, 0, 0]) for x in (0, 3, 6)], [1, 0, 1])
    origins = [[0, 0, 5], [3, 0, 5], [6, 0, 5]]
    assert scene.raycast(origins, [0, 0, -1]).t.tolist() == [4.5, 4, 4.5]
    scene.set_transforms(tl.translation([0, 0, 1]) @ scene.transforms)
    with pytest.raises(tl.ArgumentError, match="instance 0 is singular"):
        scene.set_transforms([tl.scaling(0)] * 3)
    copy = pickle.loads(pickle.dumps(scene))
    assert copy.raycast(origins, [0, 0, -1]).t.tolist() == [3.5, 3, 3.5]
    assert repr(copy) == f"<Scene on {cube.device}: 2 meshes, 3 instances, 36 triangles>"
    with pytest.raises(tl.ArgumentError, match="transforms has 3 rows"):
        tl.Scene([cube, small], scene.transforms)


def test_a_refused_refit_loses_nothing(scene):
    with pytest.raises(tl.ArgumentError, match="not finite"):
        scene.refit(np.full((8, 3), np.nan))
    assert_array_equal(scene.meshes[0].positions, CUBE_POSITIONS)
    assert float(scene.raycast([0, 0, 5], [0, 0, -1]).t) == 4


def test_empty_scenes(device):
    for scene in tl.Scene([], device=device), tl.Scene(tl.Mesh([], device=device)):
        assert scene.device == device
        assert int(scene.raycast([0, 0, 0], [0, 0, 1]).triangle) == -1
        assert float(scene.distance([0, 0, 0], signed=True).distance) == np.inf


def test_sensors(scene):
    lidar = tl.lidar_rays([0, 30], azimuth_steps=8, device=scene.device)
    level = np.array([1, 2**0.5] * 4)
    assert_allclose(scene.raycast(lidar).t, [level, level / np.cos(np.pi / 6)], rtol=1e-5)
    turned = lidar.rotated([0, 0, 90], center=[0.25, 0.25, 0])
    assert_allclose(scene.raycast(turned).t[0, ::2], [1, 1.5, 1, 0.5], rtol=1e-5)
    rays = tl.orthographic_rays(
        width=3, height=1, pixel_size=1.5, world_to_camera=tl.translation([0, 0, 3])
    )
    assert scene.raycast(rays).t.tolist() == [[np.inf, 2, np.inf]]
