"""Every way to load a model keeps to its folder, and takes an asset root."""

import subprocess
from pathlib import Path

import pytest

import trilume as tl

SCENES = {
    "soft.toml": 'duration = 0\n[[bodies]]\nmesh = "in/a.obj"\n'
    'spacing = 0.5\nmaterial = "rubber"\n',
    "light.toml": '[[solids]]\nmesh = "in/a.obj"\ninside = "vacuum"\noutside = "vacuum"\n'
    '[[sources]]\ntype = "isotropic"\nposition = [0, 0, 0]\nphotons = 1\nwavelength = 400\n',
}


@pytest.fixture(autouse=True)
def _model(cube):
    for name in ("in", "library"):
        Path(name).mkdir()
    cube.save("in/a.obj")
    Path("in/a.obj").write_text(
        "mtllib ../library/a.mtl\nusemtl m\n" + Path("in/a.obj").read_text()
    )
    Path("library/a.mtl").write_text("newmtl m\nKd 1 0 0\n")
    for name, text in SCENES.items():
        Path(name).write_text(text)


@pytest.mark.filterwarnings("error:.*outside the model's folder")
@pytest.mark.parametrize(
    "load",
    [
        lambda _, **root: tl.load("in/a.obj", **root),
        lambda _, **root: list(tl.load_many(["in/a.obj"], **root)),
        lambda _, **root: tl.info("in/a.obj", **root),
        lambda out, **root: tl.convert("in/a.obj", f"{out}.obj", **root),
        lambda out, **root: tl.info_each("in", out, **root),
        lambda _, **root: tl.softbody.load_world("soft.toml", **root),
        lambda _, **root: tl.simulate("soft.toml", **root),
        lambda _, **root: tl.photons("light.toml", **root),
    ],
)
def test_functions(load):
    with pytest.warns(tl.TrilumeWarning, match="outside the model's folder"):
        load("without")
    load("with", asset_root="library")


@pytest.mark.parametrize("command", ["info in/a.obj", "simulate soft.toml", "photons light.toml"])
def test_commands(command):
    def errors(*more):
        words = [Path(tl.__file__).parent / "bin/trilume", *command.split(), *more]
        return subprocess.run(words, capture_output=True, text=True, check=True).stderr

    assert "--asset-root" in errors()
    assert "--asset-root" not in errors("--asset-root", "library")
