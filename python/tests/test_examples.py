"""The example programs, and the examples in docstrings."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROOT, cube_distance, framework, run_python, write_cube

import trilume as tl

EXAMPLES = ROOT / "examples" / "python"


def documented():
    yield "trilume", tl.__doc__
    for name in tl.__all__:
        thing = getattr(tl, name)
        if thing.__module__ != "trilume":
            continue
        yield name, thing.__doc__
        if inspect.isclass(thing):
            for method, function in vars(thing).items():
                if inspect.isfunction(function):
                    yield f"{name}.{method}", function.__doc__


DOCSTRINGS = {name: text for name, text in documented() if ">>>" in (text or "")}


@pytest.mark.parametrize("name", DOCSTRINGS)
def test_docstring(name):
    write_cube("cube.obj")
    cube = tl.load("cube.obj")
    names = {"np": np, "tl": tl, "cube": cube, "scene": tl.Scene(cube)}
    test = doctest.DocTestParser().get_doctest(DOCSTRINGS[name], names, name, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0


def test_depth_views():
    Path("models/boxes").mkdir(parents=True)
    write_cube("models/boxes/cube.obj")
    Path("models/bad.obj").write_text("v 1\n")
    output = run_python(
        EXAMPLES / "depth_views.py", "models", "views", "--views=3", "--size=32", status=1
    )
    assert "1 of 2 models" in output
    assert "bad.obj:1" in output
    views = np.load("views/boxes/cube.obj.npz")
    assert views["normals"].shape == (3, 32, 32, 3)
    for depth, lens, pose in zip(views["depth"], views["K"], views["world_to_camera"], strict=True):
        rows, columns = np.nonzero(np.isfinite(depth))
        seen = np.linalg.inv(lens) @ [columns, rows, np.ones(len(rows))] * depth[rows, columns]
        points = np.linalg.inv(pose @ views["normalization"]) @ [*seen, np.ones(len(rows))]
        assert len(rows) > 100
        assert_allclose(cube_distance(points[:3].T), 0, atol=1e-4)


def test_sdf_dataset():
    framework("torch")
    write_cube("cube.obj")
    output = run_python(EXAMPLES / "sdf_dataset.py", "cube.obj", "--steps=200")
    first, last = map(float, re.findall(r"\d+\.\d+", output))
    assert last < min(first / 2, 0.03)


def test_lidar_scan():
    write_cube("cube.obj")
    run_python(EXAMPLES / "lidar_scan.py", "cube.obj", "scan.csv", "--copies=4", "--scans=2")
    scan = np.genfromtxt("scan.csv", delimiter=",", names=True)
    assert set(scan["instance"]) == {0, 1, 2, 3, 4}
    assert_allclose(scan["z"][scan["instance"] == 0], 0, atol=1e-4)
    second = scan[scan["instance"] == 2]
    from_axis = np.hypot(second["x"], second["y"] - 6)
    assert 1.499 < from_axis.min() < from_axis.max() < 1.501 * 2**0.5
