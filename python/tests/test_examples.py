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


def documented(module):
    yield module.__name__, module.__doc__
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            yield from documented(thing)
        elif getattr(thing, "__module__", None) == module.__name__:
            yield f"{module.__name__}.{name}", thing.__doc__
            for method in vars(thing) if inspect.isclass(thing) else ():
                if inspect.isroutine(vars(thing)[method]):
                    yield f"{module.__name__}.{name}.{method}", getattr(thing, method).__doc__


DOCSTRINGS = {name: text for name, text in documented(tl) if ">>>" in (text or "")}


@pytest.mark.parametrize("name", DOCSTRINGS)
def test_docstring(name):
    write_cube("cube.obj")
    cube = tl.load("cube.obj")
    names = {"np": np, "tl": tl, "ph": tl.photon, "cube": cube, "scene": tl.Scene(cube)}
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


def test_cherenkov_ring():
    output = run_python(EXAMPLES / "cherenkov_ring.py", "ring.png", "--size=160")
    degrees = float(re.search(r"at (\S+) degrees", output)[1])
    assert degrees == pytest.approx(np.degrees(np.arccos(1 / 0.999 / 1.339)), abs=1)
    assert tl.load_image("ring.png").shape[:2] == (100, 160)


def test_light_map():
    run_python(EXAMPLES / "light_map.py", "map.npz", "--cell=500")
    visibility = np.load("map.npz")["visibility"]
    assert visibility.shape == (4, 6, 3, 8)
    # The cell is the same when it is mirrored in y and z, which reverses the tiles.
    sums = visibility.sum(axis=0) * 1e4
    mirrored = sums[::-1, ::-1, ::-1]
    assert np.all(np.abs(sums - mirrored) < 4.5 * np.sqrt(sums + mirrored))
    assert visibility[0, 0, 0].argmax() == 0


def test_vertex_fit():
    output = run_python(EXAMPLES / "vertex_fit.py", "--at", "-700", "500", "300")
    found = np.array(re.search(r"\[(.*)\]", output)[1].split(), float)
    assert np.linalg.norm(found - [-700, 500, 300]) < 100


def test_the_sample_room_is_drawn():
    room = ROOT / "examples" / "scenes" / "room.toml"
    detector = tl.photon.load_experiment(room).detector
    camera = detector.make_camera(width=32, height=24, eye=[0, -1450, -200], look_at=[0, 0, -450])
    red, _, blue = detector.render_hybrid([0, 0, 800], camera).exitance.numpy().mean(axis=(0, 1))
    assert red > blue > 0


def test_ar_jelly():
    output = run_python(
        EXAMPLES / "ar_jelly.py", "jelly.y4m", "--picture=jelly.png", "--seconds=0.2"
    )
    assert float(re.search(r"within (\S+) mm", output)[1]) < 2
    red, green, _ = np.asarray(tl.load_image("jelly.png"))[240, 320].astype(int)
    assert red > 2 * green
