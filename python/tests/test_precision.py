"""Rays that start on a surface, and rays, points and meshes that are far away."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import CUBE_POSITIONS, CUBE_TRIANGLES, run_python

import trilume as tl

FAR = np.array([500000.123, 4000000.456, 0])


def command(line, device):
    run_python("-m", "trilume", *line.split(), "-o", "out.npz", "--device", device)
    return np.load("out.npz")


def write_cube(name, center=(0, 0, 0)):
    lines = [f"v {x} {y} {z}" for x, y, z in np.add(CUBE_POSITIONS, center, dtype=float).tolist()]
    lines += [f"f {a} {b} {c}" for a, b, c in np.add(CUBE_TRIANGLES, 1).tolist()]
    Path(name).write_text("\n".join(lines) + "\n")


def test_a_ray_passes_its_own_surface_unless_t_min_is_given(device):
    scene = tl.Scene(tl.shapes.sphere(1, device=device))
    points = scene.sample_surface(500).point.numpy()
    assert not scene.raycast_any(points, points).numpy().any()
    assert set(scene.raycast_count(points, -points).tolist()) == {1}
    assert scene.raycast_any(points, points, t_min=0).numpy().any()
    assert scene.raycast_any(points, points, intervals=[0, 9]).numpy().any()
    for keywords, hits in ({}, False), ({"t_min": 0}, True):
        tl.save_hits("hits.npz", scene, points, points, any=True, **keywords)
        assert np.load("hits.npz")["hit"].any() == hits


@pytest.mark.parametrize(
    ("column", "flag", "t"),
    [("t_max", "", 2), ("t_min", "", 0), ("t_max", "--t-min 0", 0)],
)
def test_the_command_passes_it_too(device, column, flag, t):
    write_cube("cube.obj")
    value = 9 if column == "t_max" else 0
    Path("rays.csv").write_text(f"x,y,z,dx,dy,dz,{column}\n0.5,0.25,1,0,0,-1,{value}\n")
    assert command(f"raycast cube.obj --rays rays.csv {flag}", device)["t"].tolist() == [t]


def test_float64_rays_from_far_away_hit(scene, device):
    way = np.array([1, 2, 3]) / np.sqrt(14)
    ranges = np.array([1e8, 1e12])
    origins = ranges[:, None] * way
    assert_allclose(scene.raycast(origins, -way).t, ranges, rtol=1e-7)
    tl.save_hits("hits.npz", scene, origins, -way, count=True)
    assert np.load("hits.npz")["crossings"].tolist() == [2, 2]
    write_cube("cube.obj")
    np.savetxt("rays.csv", np.hstack([origins, [-way] * 2]), delimiter=",")
    assert_allclose(command("raycast cube.obj --rays rays.csv", device)["t"], ranges, rtol=1e-7)


def test_a_distant_bundle_keeps_its_aim(scene, device):
    rays = tl.orthographic_rays(width=4, height=4, pixel_size=0.1, device=device)
    hits = scene.raycast_any(rays.translated([0, 0, -1e10]).rotated([10, 20, 30]))
    assert hits.numpy().all()


def test_meshes_far_apart_keep_their_detail(cube, device):
    scene = tl.Scene(cube, [np.eye(4), tl.translation(FAR)])
    assert scene.needs_float64
    assert scene.sample_surface(1).point.dtype == np.float64
    point = FAR + np.array([0, 1.1, 0])
    assert_allclose(scene.distance(point).distance, 0.1, rtol=1e-6)

    write_cube("cube.obj")
    write_cube("far.obj", FAR)
    np.savetxt("points.csv", [point], delimiter=",")
    found = command("distance cube.obj far.obj --points points.csv", device)
    assert_allclose(found["distance"], 0.1, rtol=1e-5)
    assert_allclose(found["point"][0] - FAR, [0, 1, 0], atol=1e-6)
