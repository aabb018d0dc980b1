"""Data frames are read by the labels of their columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import framework

import trilume as tl
from trilume import photon as ph


def frame(columns):
    return framework("pandas").DataFrame(columns)


def test_points_and_rays_go_by_their_axes(device):
    scene = tl.Scene(tl.shapes.box([2, 4, 6], device=device))
    points = frame({"z": [5.0], "y": [0.0], "x": [0.0]})
    assert_allclose(scene.distance(points).distance.numpy(), [2])
    hits = scene.raycast(points, frame({"dz": [-1.0], "dx": [0.0], "dy": [0.0]}))
    assert_allclose(hits.t.numpy(), [2])
    assert_array_equal(tl.Mesh(points, device=device).positions.numpy(), [[0, 0, 5]])
    assert_array_equal(tl.asarray(points).numpy(), [[5, 0, 0]])
    numbered = frame({"x0": [0.0], "x1": [0.0], "x2": [5.0]})
    assert_allclose(scene.distance(numbered).distance.numpy(), [2])
    with pytest.raises(tl.ArgumentError, match="give them in one unit"):
        scene.distance(frame({"x_m": [1.0], "y_m": [1.0], "z_ft": [1.0]}))


def test_photons_take_the_units_of_labels(device):
    def hits(lengths, placements, time):
        water = ph.Material(1, absorption_length=lengths)
        box = tl.shapes.box([2000, 2000, 2000], device=device)
        wall = ph.PlainSurface(detect=1)
        solid = ph.Solid(box, water, ph.VACUUM, wall, sensor=True, placements=placements)
        light = ph.GivenPhotons([0, 0, 0], [1, 0, 0], 400, time=time, copies=500)
        return ph.Detector([solid], device=device).propagate(light, seed=1).hits.time.numpy()

    expected = hits([[310, 1000], [620, 4000]], [[250, 0, 0]], [2000.0])
    found = hits(
        frame({"L [m]": [4, 1], "energy [eV]": [1239.841984 / 620, 1239.841984 / 310]}),
        frame({"y [cm]": [0], "x [cm]": [25], "z [cm]": [0]}),
        frame({"t (us)": [2.0]})["t (us)"],
    )
    assert len(expected) > 100
    assert_allclose(found, expected)
    assert_allclose(expected, 2000 + 1250 / 299.792458)
    with pytest.raises(tl.ArgumentError, match="there is no column rx"):
        hits(np.inf, frame({name: [0] for name in ["x", "y", "z", "id", "gain", "rz"]}), [0.0])
