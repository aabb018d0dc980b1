"""Whole jobs, held to the command's own files and to closed forms."""

import json
import os
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, cube_distance, run_python, write_cube

import trilume as tl

SMALL = {"width": 12, "height": 8}
CAMERAS = {
    "width": 2,
    "height": 1,
    "normalization": [[0.5, 0, 0, 0], [0, 0.5, 0, 0], [0, 0, 0.5, 0], [0, 0, 0, 1]],
    "cameras": [
        {
            "K": [[2, 0, 0], [0, 2, 0], [0, 0, 1]],
            "world_to_camera": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3], [0, 0, 0, 1]],
        }
    ],
}

# Each batch's command line and its keywords. tests/pipeline/released has the manifest that release
# 0.1.0 wrote for it.
BATCHES = {
    "info": ("info --input-format obj", {"input_format": "obj"}),
    "convert": ("convert", {}),
    "convert_moved": (
        "convert --scale 0.1 --rotate 10,20,30 --translate 1,2,3 --weld --format ply --ascii"
        " --matrix 0,0.3,0,0,1,0,0,0,0,0,1,7",
        {
            "scale": 0.1,
            "rotate": [10, 20, 30],
            "translate": [1, 2, 3],
            "matrix": [[0, 0.3, 0, 0], [1, 0, 0, 0], [0, 0, 1, 7], [0, 0, 0, 1]],
            "weld": True,
            "format": "ply",
            "ascii": True,
        },
    ),
    "render": ("render --size 12x8", SMALL),
    "render_views": (
        "render --size 12x8 --views 24 --normalize --maps ids,color --transparent",
        {**SMALL, "views": 24, "normalize": True, "maps": ["ids", "color"], "transparent": True},
    ),
    "render_turntable": (
        "render --size 12x8 --turntable 2 --elevation 30 --distance 9 --up 0,0,1 --fov 40"
        " --look-at 0,0,0.1 --maps color --samples 2 --see-through --no-shadows --floor-height -2"
        " --background 102030 --instance-colors ff000080 --layers 3 --solid-maps --smooth-normals"
        " --no-floor-shadow --point-radius 0.1",
        {
            **SMALL,
            "views": 2,
            "orbit": "turntable",
            "elevation": 30,
            "distance": 9,
            "up": [0, 0, 1],
            "fov": 40,
            "look_at": [0, 0, 0.1],
            "maps": ["color"],
            "samples": 2,
            "layers": 3,
            "shading": "headlight",
            "opacity": 0.3,
            "shadows": False,
            "floor_height": -2,
            "background": "#102030",
            "instance_colors": ["#ff000080"],
            "solid_maps": True,
            "smooth_normals": True,
            "floor_shadow": False,
            "point_radius": 0.1,
        },
    ),
    "render_cameras": ("render --use-cameras given.json", {"cameras": "given.json"}),
    "distance_samples": (
        "distance --samples 50 --seed 5 --shares 1,2,1 --normals --signed --normalize",
        {"samples": 50, "seed": 5, "shares": [1, 2, 1], "normals": True}
        | {"signed": True, "normalize": True},
    ),
    "distance_grid": (
        "distance --grid 3,4,5 --box -2,-2,-2,2,2,2 --sign winding --max-distance 1.5",
        {"grid": [3, 4, 5], "box": [[-2] * 3, [2] * 3], "sign": "winding", "max_distance": 1.5},
    ),
}


def command(line, device="cpu", status=0):
    return run_python("-m", "trilume", *line.split(), "--device", device, "--json", status=status)


def each(name, source, out_dir, **more):
    line, keywords = BATCHES[name]
    return getattr(tl, f"{line.split()[0]}_each")(source, out_dir, **(keywords | more))


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


def same_bytes(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()


@pytest.fixture
def models():
    Path("in/sub").mkdir(parents=True)
    for name in ["in/a.obj", "in/b.obj", "in/sub/c.obj"]:
        write_cube(name)
    Path("given.json").write_text(json.dumps(CAMERAS))


@pytest.mark.parametrize("name", BATCHES)
@pytest.mark.usefixtures("models")
def test_python_and_the_command_resume_each_others_folders(name, device):
    line = f"{BATCHES[name][0]} --each in --out-dir"
    result = each(name, "in", "python", device=device)
    assert result == tl.BatchResult(3, 3, 0, 0, Path("python/manifest.jsonl"))
    command(f"{line} command", device)
    assert files_in("python") == files_in("command")

    for folder in ["python", "command"]:
        next(Path(folder).glob("b.*")).unlink()
    assert each(name, "in", "command", device=device).skipped == 2
    assert json.loads(command(f"{line} python", device))["skipped"] == 2
    assert files_in("python") == files_in("command")


@pytest.mark.parametrize("name", BATCHES)
def test_a_released_manifest_resumes_and_is_written_again(name):
    released = ROOT / f"tests/pipeline/released/{name}.jsonl"
    if not released.exists():
        pytest.skip("needs the tests/ folder of a checkout")
    header, record = released.read_text().splitlines()
    Path("given.json").write_text(json.dumps(CAMERAS))
    for folder in ["in", "old"]:
        Path(folder).mkdir()
    write_cube("in/cube.obj")
    os.utime("in/cube.obj", (10**9, 10**9))
    shutil.copy(released, "old/manifest.jsonl")
    Path("old", json.loads(record)["output"]).write_bytes(bytes(json.loads(record)["output_bytes"]))

    if name == "distance_samples":
        # That release's default signs could be wrong, so its models are done again, once.
        assert each(name, "in", "old", device="cpu").skipped == 0
        assert np.load("old/cube.npz")["distance"].min() < 0
        assert each(name, "in", "old", device="cpu").skipped == 1
        header = header.replace('"auto"', '"shells"')
    else:
        assert each(name, "in", "old", device="cpu").skipped == 1
        assert same_bytes("old/manifest.jsonl", released)
    assert each(name, "in", "new", device="cpu").manifest.read_text().splitlines()[0] == header
    with pytest.raises(tl.FileError, match="other options"):
        each(name, "in", "old", input_format="stl", device="cpu")


@pytest.mark.usefixtures("models")
def test_a_setting_that_a_manifest_lacks_has_its_default():
    manifest = each("render_views", "in", "out", views=2, device="cpu").manifest
    header, *records = manifest.read_text().splitlines()

    def resume(stored, **options):
        settings = dict(reversed(json.loads(header)["settings"].items())) | stored
        settings = {key: value for key, value in settings.items() if value != "lacking"}
        lines = [json.dumps({"settings": settings, "trilume_manifest": 1}), *records]
        manifest.write_text("\n".join(lines))
        return each("render_views", "in", "out", **({"views": 2} | options), device="cpu")

    assert resume({"layers": "lacking", "fov": "lacking"}).skipped == 3
    assert resume({"solid_maps": False}).skipped == 3
    for stored, options in [
        ({"layers": "lacking"}, {"layers": 9}),
        ({"views": "lacking"}, {"views": 24}),
        ({"solid_maps": True}, {}),
        ({"from_a_later_release": 1}, {}),
        ({}, {"floor_height": 0}),
    ]:
        with pytest.raises(tl.FileError, match="other options"):
            resume(stored, **options)


@pytest.mark.usefixtures("models")
def test_shards_and_lists_of_paths_give_the_same_files(device):
    each("distance_samples", "in", "whole", device=device)
    paths = sorted(Path("in").rglob("*.obj"))
    parts = [each("distance_samples", paths, "parts", shard=(i, 2), device=device) for i in (0, 1)]
    assert [(part.done, part.manifest.name) for part in parts] == [
        (2, "manifest-0-of-2.jsonl"),
        (1, "manifest-1-of-2.jsonl"),
    ]
    assert all(same_bytes(f"whole/{name}.npz", f"parts/{name}.npz") for name in ["a", "b", "sub/c"])
    saved = np.load("parts/sub/c.npz")
    assert np.allclose(saved["distance"], cube_distance(saved["query"] * 2) / 2, atol=1e-6)


@pytest.mark.usefixtures("models")
def test_a_bad_model_warns_and_stops_nothing():
    Path("in/a.obj").write_text("v 0 0 0\nf 1 2 3\n")
    Path("in/b.obj").write_text("mtllib gone.mtl\nv 0 0 0\n")
    with pytest.warns(tl.TrilumeWarning) as caught:
        result = tl.info_each("in", "out")
    assert [str(warning.message).split(":")[0] for warning in caught] == ["in/a.obj", "in/b.obj"]
    assert (result.done, result.failed) == (2, 1)
    assert json.loads(Path("out/sub/c.json").read_text())["area"] == 24


@pytest.mark.usefixtures("models")
def test_an_interrupted_batch_blames_no_model_and_resumes(device):
    stages = []

    def interrupt(stage, _):
        stages.append(stage)
        raise KeyboardInterrupt

    with tl.progress(interrupt), pytest.raises(KeyboardInterrupt):
        each("render", "in", "out", device=device)
    assert stages == ["files"]
    assert "failed" not in Path("out/manifest.jsonl").read_text()
    each("render", "in", "out", device=device)
    each("render", "in", "whole", device=device)
    assert files_in("out") == files_in("whole")


@pytest.mark.parametrize(
    ("function", "options", "error", "message"),
    [
        (tl.render_each, {"samples": 4}, tl.ArgumentError, "needs color in `maps`"),
        (tl.render_each, {"color": True}, TypeError, "list 'color' in maps"),
        (tl.render_each, {"maps": []}, tl.ArgumentError, "`maps` is empty"),
        (tl.render_each, {"veiws": 2}, TypeError, "there is no 'veiws'"),
        (tl.render_each, {"cameras": "given.json", "views": 2}, tl.ArgumentError, "the place of"),
        (tl.render_each, {"cameras": []}, tl.ArgumentError, "no cameras"),
        (tl.distance_each, {}, tl.ArgumentError, "give one of"),
        (tl.distance_each, {"grid": 4, "seed": 1}, tl.ArgumentError, "need `samples`"),
        (tl.distance_each, {"grid": 0}, tl.ArgumentError, "grid must be at least 1"),
        (tl.distance_each, {"samples": 4, "shares": [0] * 3}, tl.ArgumentError, "shares must"),
        (tl.convert_each, {"scale": 0}, tl.ArgumentError, "singular"),
        (tl.info_each, {"shard": (2, 2)}, tl.ArgumentError, "shard"),
    ],
)
@pytest.mark.usefixtures("models")
def test_bad_options_are_refused_before_anything_is_written(function, options, error, message):
    with pytest.raises(error, match=message):
        function("in", "out", **options)
    assert not Path("out").exists()


def test_camera_files_are_the_commands(scene):
    write_cube("cube.obj")
    line = "render cube.obj --views 3 --size 12x8 --normalize --depth d.npy --cameras a.json"
    command(line, scene.device)
    cameras = tl.load_cameras("a.json")
    assert cameras.normalization.tolist() == tl.scaling(0.5).tolist()
    tl.save_cameras("b.json", cameras)
    assert same_bytes("a.json", "b.json")
    tl.save_cameras("b.json", cameras[:1] + cameras.copy()[1:])
    assert same_bytes("a.json", "b.json")
    with pytest.raises(tl.ArgumentError, match="different normalizations"):
        cameras + tl.CameraSet(cameras)
    moved = tl.Scene(scene.meshes[0].transformed(cameras.normalization))
    assert np.array_equal(moved.render(cameras, color=False, depth=True).depth, np.load("d.npy"))

    given = tl.Camera(4, 2, 5, 6, 1.5, 0.5, tl.translation([0, 0, 3]))
    tl.save_cameras("c.json", iter([given]))
    saved = json.loads(Path("c.json").read_text())
    assert saved["cameras"][0]["K"] == [[5, 0, 1.5], [0, 6, 0.5], [0, 0, 1]]
    assert (saved["cameras"][0]["eye"], saved["normalization"]) == ([0, 0, -3], np.eye(4).tolist())
    with pytest.raises(tl.ArgumentError, match="camera 1: its size"):
        tl.save_cameras("c.json", [given, cameras[0]])
    with pytest.raises(tl.FileError, match=r"must end in \.json"):
        tl.save_cameras("cube.obj", cameras)


def test_the_sample_mix_is_the_commands(scene):
    write_cube("cube.obj")
    command("distance cube.obj --samples 400 --seed 3 --shares 1,2,1 --normals -o a.npz")
    mix, saved = scene.sample_mix(400, seed=3, shares=[1, 2, 1], normals=True), np.load("a.npz")
    assert np.array_equal(mix.point, saved["query"])
    assert np.array_equal(mix.normal, saved["normal"])
    assert (mix.counts, mix.sigma, mix.box) == ((100, 200, 100), 0.02, ((-1.1,) * 3, (1.1,) * 3))
    on, near, _ = np.split(cube_distance(np.asarray(mix.point)), [100, 300])
    assert np.abs(on).max() < 1e-6
    assert near.std() == pytest.approx(0.02, rel=0.2)
    assert scene.sample_mix(0).normal is None


@pytest.mark.parametrize("shift", [0, 4e8])
def test_one_scenes_files_are_the_commands(device, shift):
    warnings.filterwarnings("ignore", ".*too far from zero")
    tl.shapes.box(2, device="cpu").transformed(tl.translation([shift, 0, 0])).save("box.obj")
    scene = tl.Scene(tl.load("box.obj", device=device))
    points = np.random.default_rng(0).uniform(-2, 2, (3, 4, 3))
    origins = points + np.array([shift, 0, 0])
    np.save("points.npy", origins)
    np.save("rays.npy", np.concatenate([origins, -points], axis=-1))

    def check(line, save, *arguments, name="out.npz", **options):
        command(f"{line} box.obj -o command_{name}", device)
        save(name, scene, *arguments, **options)
        assert same_bytes(name, f"command_{name}"), line

    check("render --views 3 --seed 2 --size 12x8", tl.save_views, views=3, seed=2, **SMALL)
    check("render --maps color --size 12x8", tl.save_views, maps=["color"], **SMALL)
    for mode in ["count", "any", "all"]:
        line = f"raycast --rays rays.npy --t-max 1 --{mode}"
        check(line, tl.save_hits, origins, -points, t_max=1, **{mode: True})
    check("raycast --rays rays.npy", tl.save_hits, origins, -points, name="out.csv")
    check("distance --grid 3 --padding 0.5", tl.save_distances, grid=3, padding=0.5)
    check("distance --samples 20 --sign auto", tl.save_distances, samples=20, sign="auto")
    check("distance --points points.npy --signed", tl.save_distances, origins, signed=True)
    assert np.allclose(np.load("out.npz")["distance"], cube_distance(points), atol=1e-6)


def test_a_restart_does_again_only_what_the_first_release_got_wrong():
    warnings.filterwarnings("ignore", ".*does not keep")
    Path("in").mkdir()
    tl.save_image("in/a.png", np.zeros((2, 2, 3), np.uint8))
    libraries = {
        "plain": "Kd 1 0 0\nnewmtl n\nKd 0.8 0.8 0.8\nmap_Kd a.png\nTr 0",
        "tinted": "map_Kd a.png\nKd 1 0 0",
        "scan": "\ttr  1.000",
        "masked": "map_d a.png",
        "cased": "map_Kd A.PNG",
    }
    for name, statements in libraries.items():
        Path(f"in/{name}.mtl").write_text(f"newmtl m\n{statements}\n")
        corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
        Path(f"in/{name}.obj").write_text(f"mtllib {name}.mtl\n{corners}usemtl m\nf 1/1 2/1 3/1\n")
    box = tl.shapes.box([1, 1, 1])
    box.save("in/box.ply")
    box.replace(face_attributes={"label": np.arange(12)}).save("in/labels.ply")
    assert tl.convert_each("in", "out", format="ply").done == 7

    manifest = Path("out/manifest.jsonl")
    records = [json.loads(line) for line in manifest.read_text().splitlines()]
    for record in records[1:]:
        del record["readers"], record["written"]
        if record["output"] == "cased.ply":
            record["warnings"] = ["in/cased.mtl:2: cannot find the texture in/A.PNG"]
    manifest.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records))
    outputs = [Path("out", record["output"]) for record in records[1:]]
    for path in outputs:
        os.utime(path, (1, 1))
    assert tl.convert_each("in", "out", format="ply").done == 5
    assert [path.stem for path in outputs if path.stat().st_mtime == 1] == ["box", "plain"]
    assert tl.convert_each("in", "out", format="ply").done == 0
