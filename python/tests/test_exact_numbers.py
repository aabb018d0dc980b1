"""Surveys and timestamps keep their digits from loading to saving."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import trilume as tl

SURVEY = (
    "x,y,z,t\n100000.123,200000.456,10,1700000000123456789\n"
    "160000.128,260000.461,12,1700000000123456790\n"
)


@pytest.mark.parametrize(
    "copy",
    [
        lambda m: m,
        lambda m: pickle.loads(pickle.dumps(m)),
        lambda m: m.replace(up=(0, 1, 0)),
        lambda m: m.to("cpu").welded(),
    ],
)
def test_a_copy_keeps_the_digits(copy, device):
    Path("in.csv").write_text(SURVEY)
    copy(tl.load("in.csv", device=device)).save("out.csv")
    assert Path("out.csv").read_text() == SURVEY


def test_float64_survey_arrays_are_saved_whole(device):
    points = np.random.default_rng(0).uniform(1e5, 2e5, (50, 3))
    mesh = tl.Mesh(points, device=device)
    mesh.save("out.xyz")
    assert np.array_equal(np.loadtxt("out.xyz"), points)
    assert np.array_equal(mesh.coordinates().numpy(), points)


def test_converting_keeps_any_digits(device):
    points = np.random.default_rng(0).normal(size=(50, 3))
    Path("in").mkdir()
    np.savetxt("in/a.xyz", points)
    tl.convert("in/a.xyz", "one.xyz", device=device)
    tl.convert_each("in", "out", device=device)
    tl.load("in/a.xyz", precision="exact", device=device).save("saved.xyz")
    for name in ("one.xyz", "out/a.xyz", "saved.xyz"):
        assert np.array_equal(np.loadtxt(name), points)
